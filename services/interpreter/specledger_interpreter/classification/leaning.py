"""Whether a text reads like a whole bargain or like a change to one, whatever its title is."""

import re

from specledger_interpreter.classification.letters import changes_in
from specledger_interpreter.classification.text import Text
from specledger_interpreter.vocabulary import says

# A leaning of this much outweighs a title.
DECISIVE = 2

_CLAUSE_NUMBER = re.compile(r"\(?[\d.]+\)?\s")
_OPENING = 14
_MOST_SENTENCES = 20
_TOPICS = ("payment", "duration", "liability", "law")


def leaning(text: Text) -> int:
    """Above zero towards a change, and below it towards a contract."""
    # An amendment comes to the point, while a contract's later clauses speak of changes too.
    opening = text.sentences[:_OPENING]
    orders = sum(map(_orders_a_change, opening))
    towards_change = 2 * text.keeps_the_rest + min(orders, 2) + (not text.has_priced_table)
    towards_change += 2 * introduces_changes(text)
    is_a_list = text.has_priced_table and not towards_change
    is_long = sum(sentence.endswith(".") for sentence in text.sentences) > _MOST_SENTENCES
    return (
        towards_change
        - founding_topics(text)
        - is_a_list
        - is_long
        - 2 * text.says("document.itself")
    )


def founding_topics(text: Text) -> int:
    """How many of the matters that every contract settles it deals with."""
    plain = set(text.sentences) - set(changes_in(text))
    return sum(any(says(s, f"founding.{topic}") for s in plain) for topic in _TOPICS)


def _orders_a_change(sentence: str) -> bool:
    """Here and now, with a figure: a contract only provides for changes."""
    words = _CLAUSE_NUMBER.sub("", sentence, 1) if _CLAUSE_NUMBER.match(sentence) else sentence
    is_provision = says(words, "document.supposing") or says(words, "founding.recurring")
    is_change = says(words, "letter.change") and says(words, "letter.subject")
    return is_change and not is_provision and any(map(str.isdigit, words))


def introduces_changes(text: Text) -> bool:
    """ "These lines now read:"."""
    leads = (sentence for sentence in text.sentences[:_OPENING] if sentence.endswith(":"))
    return any(says(sentence, "founding.superseded") for sentence in leads)
