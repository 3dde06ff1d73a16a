"""Statements that say how a line is to be performed: by when, to what standard, packed how."""

import re

from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import atoms_of, key_of
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.value import TIME_UNITS, Value

_CLOCK = re.compile(r"\b\d\d?:\d\d\b|\b\d\d? ?[ap]\.?m\b|\bnoon\b|\bдо \d\d? часов")
_PROPERTIES = ("power", "second", "degree", "minute")
_SIGNS_OF_CHANGE = (
    *(action for action in ACTIONS if action not in ("set", "replace")),
    "price", "cost", "sum", "total", "extra", "back", "only", "spec", "row",
)  # fmt: skip


def sets_terms(facts: Facts) -> bool:
    """It has a deadline, a limit or a measure, and no figure or word that fits a line's own."""
    statement = facts.statement
    if _moves_a_period(facts) or _edits_a_clause(facts) or _swaps_a_detail(facts):
        return True
    if _moves_a_property(facts):
        return True
    if statement.has(*_SIGNS_OF_CHANGE) or not all(_is_foreign(v, facts) for v in facts.figures):
        return False
    has_a_deadline = _CLOCK.search(facts.words) or any(
        value.incidental and (value.is_time or value.kind == "percent") for value in facts.values
    )
    if statement.has("replace") and not (has_a_deadline and statement.has("duty", "free", "modal")):
        return False
    if statement.has("lapsing") and not _CLOCK.search(facts.words):
        return False
    has_a_measure = bool(facts.figures) and not statement.has("set", "qty")
    return bool(has_a_deadline or has_a_measure or (facts.figures and statement.has("limit")))


def _edits_a_clause(facts: Facts) -> bool:
    """Words are added to a clause of the contract, with no amount or count among them."""
    statement = facts.statement
    is_added = (
        bool(statement.references("article"))
        and statement.has("add")
        and not statement.has(
            "delete", "void", "end", "spec", "row", "annex", "price", "cost", "qty", "not"
        )
    )
    is_of_time = all(value.unit in ("minute", "day") for value in facts.figures)
    return is_added and is_of_time and statement.has("wording", "duty", "limit")


def _swaps_a_detail(facts: Facts) -> bool:
    """One address or country takes another's place, and neither quotation is a line."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    first = next((at for at in statement.places if tokens[at].quote), None)
    if first is None or facts.figures or not statement.has("replace") or statement.has("wording"):
        return False
    is_a_line = any(tokens[mention.first].quote for mention in statement.mentions)
    return not is_a_line and any(at < first for at in statement.where("topic", "place"))


def _moves_a_period(facts: Facts) -> bool:
    """ "From 30 to 45 days", of a line that is neither counted in time nor has 30 of anything."""
    lines, figures = facts.targets.lines[:5], facts.figures
    if not lines or not figures or facts.statement.has("delete", "void", "end", "add", "replace"):
        return False
    olds = {value.amount for value in figures if value.role == "old"}
    is_of_months = bool(olds) and not any(line.periods for line in lines)
    units = TIME_UNITS if is_of_months else ("minute", "hour", "day", "week")
    return all(value.unit in units for value in figures) and all(
        line.qty not in olds
        and (olds or line.unit)
        and units_of(line.unit).isdisjoint((*TIME_UNITS, "shift"))
        and (olds or units_of(line.unit))
        for line in lines
    )


def _is_foreign(value: Value, facts: Facts) -> bool:
    tokens, lines = facts.statement.passage.tokens, facts.targets.lines[:5]
    before = tokens[max(value.at - 2, 0) : value.at]
    if value.kind == "money" or value.role in ("old", "by", "either"):
        return False
    if value.kind == "percent":
        return not value.sign and not facts.statement.has("tax", "set")
    is_bounded = any(token.has("limit", "threshold") for token in before)
    # "По 500 экз." is so many to a pack.
    is_shared_out = value.kind == "count" and [t.text for t in before[-1:]] == ["по"]
    is_in_another_unit = all(
        units_of(x.unit) - {"piece"} and value.unit not in units_of(x.unit) for x in lines
    )
    if is_shared_out and lines and is_in_another_unit and any(t.has("unit:pack") for t in before):
        return True
    if is_bounded or is_shared_out:
        return (
            bool(lines) and all(value.amount * 2 < (line.qty or 0) for line in lines)
        ) or _is_a_measure(value, facts)
    return _is_a_measure(value, facts)


def _is_a_measure(value: Value, facts: Facts) -> bool:
    """It is in a known unit that no named line is counted in."""
    lines = facts.targets.lines[:5]
    is_known = value.unit in ("millimetre", "minute", "hour", "kilometre", "power")
    return (
        is_known
        and bool(lines)
        and all(
            line.unit and units_of(line.unit).isdisjoint((value.unit, "shift", "day"))
            for line in lines
        )
    )


def _moves_a_property(facts: Facts) -> bool:
    """Its seconds, amps or percentage are what the thing is like, and are not in its name."""
    statement, lines, figures = facts.statement, facts.targets.lines[:5], facts.figures
    if not lines or not figures or statement.has("delete", "void", "end", "add", "rename", "tax"):
        return False
    if statement.has("price", "cost", "sum", "qty", "discount") and not statement.has(
        "without", "keep"
    ):
        return False
    own = {key_of(atom) for line in lines for atom in atoms_of(line.name)}
    units = frozenset[str]().union(*(units_of(f"{line.unit} {line.name}") for line in lines))
    return all(
        (v.unit in _PROPERTIES and v.unit not in units and all(x.unit for x in lines))
        or (
            v.kind == "percent"
            and v.role in ("old", "to")
            and any(t.doubt for t in facts.targets.named)
        )
        for v in figures
    ) and own.isdisjoint(f"{v.amount:f}" for v in figures if v.role == "old")
