"""What a phrase is like: an aside, a priced one, or one that stands alone."""

from itertools import pairwise

from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse


def stands_alone(previous: Statement, statement: Statement) -> bool:
    """It names no line for sure, but has a verb, a figure and a subject of its own."""
    verbs = statement.where(*ACTIONS)
    if not (verbs and statement.has_figures) or statement.has("pronoun"):
        return False
    known = set().union(*(mention.lines for mention in previous.mentions))
    names_another = any(known.isdisjoint(m.lines) and not m.aside for m in statement.mentions)
    subject = statement.passage.tokens[statement.places[0] : verbs[0]]
    has_a_subject = any(t.labels and t.has("section", "spec") for t in subject) or (
        statement.opening == "semicolon" and any(t.is_content and not t.is_site for t in subject)
    )
    adds = statement.has("add") and any(
        t.text.istitle() and not t.has("plain", "spec", "add") for t in statement.tokens[1:]
    )
    is_done = previous.has_target and (previous.has_figures or previous.has("delete", "void"))
    return is_done and (names_another or adds or (has_a_subject and not statement.has("add")))


def is_aside(statement: Statement) -> bool:
    """It is about a penalty, a deadline or the like."""
    if statement.has("topic") and not _is_an_order(statement):
        return not statement.has_target or not statement.has(*ACTIONS)
    is_a_deadline = statement.has("term") and statement.has("unit:day", "unit:week", "unit:month")
    about_time = statement.has("logistics", "extend") and (statement.has_verb or is_a_deadline)
    return about_time and not (
        statement.has_target or statement.has(*FIELDS, "row", "spec") or has_money(statement)
    )


def has_money(statement: Statement) -> bool:
    return any(token.figure and token.figure.currency for token in statement.tokens)


def starts_with_name(phrase: Statement) -> bool:
    first = next((token for token in phrase.tokens if token.kind == "word"), None)
    return first is not None and first.is_content


def before_a_closing_remark(statement: Statement) -> list[Token]:
    """A verb past the figure and a comma is that of a remark: "B by 5%, as agreed"."""
    tokens = statement.tokens
    first = next((at for at, token in enumerate(tokens) if token.figure), len(tokens))
    return tokens[: next((at for at in range(first, len(tokens)) if tokens[at].text == ","), None)]


def has_an_unknown_verb(statement: Statement) -> bool:
    """The second half of "gives up A and receives B" does not borrow the first one's verb."""
    words = [token for token in before_a_closing_remark(statement) if token.kind == "word"]
    if any(word.has("extra", "modal", "supply", "new") for word in words):
        return True
    return any(
        analyse(word.text).part == "verb"
        or (
            word.text.isascii()
            and word.text.islower()
            and word.text.endswith(("s", "ed"))
            and not word.has("unit", "pronoun", "goods", "row", "reason", "aside", *FIELDS)
            and not before.has("determiner", "in", "at", "of")
            and len(word.text) > 3
        )
        for before, word in pairwise(words[:1] + words)
        if not word.has("name")
    )


def are_dated(*statements: Statement) -> bool:
    return all(any(token.days for token in statement.tokens) for statement in statements)


def _is_an_order(statement: Statement) -> bool:
    """So many at so much each, whatever the thing is called."""
    figures = [token.figure for token in statement.tokens if token.figure]
    counts = any(not figure.currency and not figure.percent for figure in figures)
    return counts and has_money(statement) and statement.has("put", "add") and statement.has("at")
