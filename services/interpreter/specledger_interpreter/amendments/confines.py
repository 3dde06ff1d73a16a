"""What a statement confines its change to, or keeps it from: the lines changed must agree."""

import re
from itertools import pairwise

from specledger_common.dates import MONTH, month_number
from specledger_common.lines import Line
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.kinship import has_word
from specledger_interpreter.amendments.periods import is_of_period
from specledger_interpreter.amendments.tokens import Token

_NUMBERED = re.compile(r"№ ?(\d+)")
_MONTH = re.compile(rf"\b(?:{MONTH})", re.IGNORECASE)
_RELATIVE = (
    "after", "before", "following", "preceding", "below", "up", "после", "начиная", "ниже", "выше",
)  # fmt: skip
_EXCEPTION = "It makes an exception that could not be placed."


def outside_its_bounds(facts: Facts, changes: list[Change], lines: list[Line]) -> str | None:
    if all(change.kind in ("add", "renumber", "tax_rate") for change in changes):
        return None
    if _points_to_another_row(facts):
        return "It changes a quantity or a price, but names no line of the specification."
    if len(lines) == 1 and (
        word := _other_number(facts, lines[0]) or _other_period(facts, lines[0])
    ):
        return (
            f"The clause says “{word}” beside “{lines[0].name}”, so it "
            "may mean something that is not in the specification."
        )
    return _unplaced_exception(facts, lines) or _other_site(facts, lines)


def _points_to_another_row(facts: Facts) -> bool:
    """ "The line after it", "в следующей за ней позиции"."""
    tokens = facts.statement.passage.tokens
    rows = [at for at in facts.statement.where("row") if not tokens[at].labels]
    numbered = [at for at in facts.statement.where("row") if tokens[at].labels]
    for at in rows:
        # "All items after item 2", "the items below it", "позиции начиная с третьей".
        words = [token.text.lower() for token in tokens[at + 1 : at + 3]]
        is_a_row = any(t.has("row", "pronoun", "ordinal") for t in tokens[at + 2 : at + 5])
        if words[:1] and words[0] in _RELATIVE and is_a_row and (numbered or words[0] != "below"):
            return True
    return any(
        (one.has("later") or one.text == "за") and other.has("pronoun")
        for at in rows
        for one, other in pairwise(tokens[max(at - 2, 0) : at + 3])
    )


def _unplaced_exception(facts: Facts, lines: list[Line]) -> str | None:
    statement, excepted = facts.statement, facts.targets.excepted
    if statement.has("excluding") and not excepted:
        return _EXCEPTION
    if not statement.has("except"):
        return None
    changed = {line.name_hash for line in lines}
    is_overridden = any(line.name_hash in changed for t in excepted for line in t.lines)
    is_of_several = len(facts.targets.named) > 1 or statement.has("all") or len(lines) > 1
    is_postfixed = any(token.text == "excepted" for token in statement.tokens)
    return _EXCEPTION if is_overridden or is_postfixed or (is_of_several and not excepted) else None


def _other_site(facts: Facts, lines: list[Line]) -> str | None:
    """It names one site, and a line that it would change is at another."""
    statement = facts.statement
    tokens = statement.passage.tokens
    cut = min(statement.where("except", "reason"), default=len(tokens))
    sites = [
        tokens[at].text
        for at in statement.places
        if at < cut and tokens[at].is_site and not tokens[at].has("aside")
    ]
    proper = [site for site in sites if site[0].isupper()]
    if (
        lines
        and len(facts.index.by_section) > 1
        and not proper
        and _names_a_place(statement.tokens)
    ):
        return "The part of the specification that it names could not be found."
    is_placed = proper or any(_is_a_whereabouts(tokens, at) for at in statement.places if at < cut)
    for line in lines if is_placed and sites else ():
        if not any(has_word(line.section or "", site) for site in sites):
            return f"“{line.name}” is not in the part of the specification that the clause names."
    return None


def _names_a_place(tokens: list[Token]) -> bool:
    """ "На складе в Домодедове", "at the Leeds depot"."""
    places = [
        at
        for at, token in enumerate(tokens)
        if token.has("site", "place") and not token.has("logistics")
        if any(t.has("in", "at", "by", "fronting") for t in tokens[max(at - 3, 0) : at])
    ]
    beside = (token for at in places for token in tokens[max(at - 1, 1) : at + 3])
    return any(t.kind == "word" and not t.cues and t.text.istitle() and t.text[1:] for t in beside)


def _other_number(facts: Facts, line: Line) -> str | None:
    """ "Офис № 305", where the line is "Помещение № 12"."""
    own = _NUMBERED.findall(line.name)
    tokens = facts.statement.tokens
    said = [
        number.text
        for thing, sign, number in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if thing.has("label", "name", "site") and sign.text == "№"
    ]
    return said[0] if own and said and set(said).isdisjoint(own) else None


def _other_period(facts: Facts, line: Line) -> str | None:
    """ "Between January and March", where the line is for "October to December"."""
    own = {month_number(found[0]) for found in _MONTH.finditer(line.name) if len(found[0]) > 3}
    said = [
        token
        for before, token in pairwise(facts.statement.tokens)
        if token.has("vague") and not token.text[0].isdigit() and not before.has("since", "until")
    ]
    is_elsewhere = len(own) > 0 and own.isdisjoint(token.days[0].month for token in said)
    is_inside = len(own) == 2 and any(is_of_period(line, token) for token in said)
    return said[0].text if said and is_elsewhere and not is_inside else None


def _is_a_whereabouts(tokens: list[Token], at: int) -> bool:
    """A heading's word after a preposition or a name: "at the primary school", "лифты роддома"."""
    before = [token for token in tokens[max(at - 2, 0) : at] if not token.has("determiner")]
    is_led = any(token.has("in", "at", "by", "fronting", "name") for token in before[-1:])
    return tokens[at].is_site and is_led and not tokens[at].has("aside")
