"""Words that a line's name has too, but that stand for a party, a title, a unit or a verb."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.index import (
    LineIndex,
    key_of,
    keys_of,
)
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse

_STREETS = ("Road", "Street", "Avenue", "Lane", "Way", "Drive")


def is_a_doer(mention: Mention, tokens: list[Token]) -> bool:
    """ "The utility has dropped its demand" is not about the "Utility transformer"."""
    after = tokens[mention.last + 1 : mention.last + 4]
    if len(mention.hits) > 1 or mention.whole or len(after) < 3:
        return False
    return (
        after[0].text == "has"
        and after[1].text.endswith("ed")
        and after[2].has("determiner", "pronoun")
    )


def is_a_title(mention: Mention, tokens: list[Token]) -> bool:
    """ "Договор хранения" and "the Cleaning Agreement" name the contract."""
    first = tokens[mention.first]
    if first.text.isascii():
        after = tokens[mention.last + 1 : mention.last + 2]
        is_numbered = mention.first > 0 and tokens[mention.first - 1].kind == "label"
        if is_numbered and len(mention.hits) == 1 and any(t.text in _STREETS for t in after):
            return True
        rest = takewhile(lambda t: t.text.istitle(), tokens[mention.last + 1 : mention.last + 3])
        return first.text.istitle() and any(t.has("contract") for t in rest)
    is_before_it = any(t.has("contract") for t in tokens[mention.last + 1 : mention.last + 2])
    if is_before_it and len(mention.hits) == 1 and analyse(first.text).part == "adjective":
        return True
    before = tokens[max(mention.first - 1, 0)]
    is_genitive = not analyse(first.text).nominative or first.text.endswith(("ия", "ки", "ды"))
    is_subject = before.has("contract") and analyse(before.text).nominative
    is_subject = is_subject or (before.has("spec") and before.text.istitle() and not mention.whole)
    return is_subject and is_genitive and len(mention.hits) == 1 and first.text.islower()


def is_a_unit(
    mention: Mention, named: list[Mention], tokens: list[Token], index: LineIndex
) -> bool:
    """ "500 bales" of shavings are not the line that has "bale" in its name."""
    at = mention.first
    is_per = at and tokens[at - 1].text == "per" and len(mention.hits) == 1 and not mention.whole
    if is_per and any(other.first < at and not other.faint for other in named):
        return True
    if (
        len(mention.hits) > 1
        or not at
        or not (tokens[at - 1].figure or tokens[at - 1].text in ("a", "per"))
    ):
        return False
    key = key_of(tokens[at].text)
    if not any(key in keys_of(line.unit or "") for line in index.live(mention.lines)[:5]):
        return False
    is_of_another = any(one.has("of") and other.text.istitle() for one, other in pairwise(tokens))
    return is_of_another or any(
        not other.faint
        and other.lines.isdisjoint(mention.lines)
        and not any(t.text == "." for t in tokens[min(at, other.first) : max(at, other.first)])
        for other in named
    )


def is_the_verb_stands(mention: Mention, tokens: list[Token]) -> bool:
    """ "Amendment 1 stands"."""
    is_it = len(mention.hits) == 1 and tokens[mention.first].text in ("stand", "stands")
    return is_it and tokens[mention.first - 1].has("amendment", "contract", "price")
