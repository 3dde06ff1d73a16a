"""A second look at a statement's figures, whatever its words were taken for."""

from dataclasses import replace
from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.accounting import is_explained
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.value import Value
from specledger_interpreter.lemmas import analyse

_MOST_LINES = 5


def may_hide_a_change(facts: Facts) -> bool:
    """It seems to be about something else, and yet it moves a figure like a named line's own."""
    statement = facts.statement
    lines = [line for t in facts.targets.named if not t.is_faint for line in t.lines[:_MOST_LINES]]
    if lines and _ends_in_an_order(facts):
        return True
    if not lines or statement.has("mishap", "if"):
        return False
    if not statement.has("limit", "option", "paid") and any(
        _is_like_its_quantity(value, line, facts) for value in facts.figures for line in lines
    ):
        return True
    if statement.keeps:
        return False
    if statement.has("option"):
        is_bare = len(facts.figures) == 1 and not statement.has(*ACTIONS, "extra", "put")
        return is_bare and any(_is_like_its_price(facts.figures[0], line) for line in lines)
    tokens = statement.passage.tokens
    if statement.has("wording") and any(
        t.doubt and tokens[t.first].quote for t in facts.targets.named
    ):
        return True
    if _strikes_a_line(facts) or _takes_from_the_list(facts):
        return True
    if statement.has("transfer") and len(lines) > 1 and statement.has("from"):
        return any(_counts(value, lines[0]) for value in facts.figures)
    moves = statement.has("up", "down", "factor")
    return any(
        ((moves or (value.field, value.role) == ("qty", "to")) and _counts(value, line))
        or _is_like_its_price(value, line)
        or (moves and value.kind == "money" and value.each and value.role in ("by", "either"))
        or (value.kind == "percent" and value.sign != 0 and not statement.has("topic", "tax"))
        for value in facts.figures
        for line in lines
    )


def is_a_priced_order(facts: Facts) -> bool:
    """So many, and so much for each, with no line named: whatever the verb, it may be a new one."""
    figures = facts.figures
    return not facts.targets.named and any(
        count.kind == "count"
        and price.kind == "money"
        and 0 < price.at - count.at <= 4
        and price.period == count.unit is not None
        for count, price in pairwise(figures)
    )


def only_recalls(facts: Facts) -> bool:
    """It has no verb of change, and each of its figures is a present one of its lines."""
    lines = facts.targets.lines[:_MOST_LINES]
    if not facts.figures or facts.statement.has(*ACTIONS, "extra", "put", "so"):
        return False
    return all(
        any(is_explained(replace(value, role="old"), line, None) for line in lines)
        for value in facts.figures
    )


def _strikes_a_line(facts: Facts) -> bool:
    """A verb of deletion stands right before a line's name."""
    tokens = facts.statement.passage.tokens
    return any(
        not target.doubt and target.strength > 1 and tokens[at].has("delete")
        for target in facts.targets.named
        for at in range(max(target.first - 2, facts.statement.places[0]), target.first)
    )


def _counts(value: Value, line: Line) -> bool:
    if value.kind not in ("count", "bare"):
        return False
    is_its_own = value.unit in units_of(line.unit) and value.unit != "day"
    return is_its_own or value.unit in (None, "name", "piece") or value.unit.startswith("?")


def _is_like_its_quantity(value: Value, line: Line, facts: Facts) -> bool:
    """It is near the quantity, with no date to make it one batch of it."""
    is_counted = _counts(value, line) or (value.unit in ("week", "hour") and not line.unit)
    if not line.qty or not is_counted or value.role in ("by", "old") or value.amount == line.qty:
        return False
    is_dated = any(token.days or token.has("within") for token in facts.statement.tokens)
    return line.qty * 2 < value.amount * 3 < line.qty * 6 and not is_dated


def _is_like_its_price(value: Value, line: Line) -> bool:
    if value.kind != "money" or not line.price or value.amount == line.price:
        return False
    return abs(value.amount / line.price - 1) * (4 if value.each else 6) < 1


def adds_to_some_line(facts: Facts) -> bool:
    """So many more in the unit of a line, "at the same rate", whatever else it speaks of."""
    statement = facts.statement
    steps = [v for v in facts.figures if v.kind == "count" and v.role == "by" and v.unit]
    if not steps or statement.has("mishap", "if", "option", "term", "within"):
        return False
    units = {unit for line in facts.index.live() for unit in units_of(line.unit)}
    is_priced = statement.has("same") and statement.has("price")
    return any(v.unit in units and (is_priced or not v.is_time) for v in steps)


def _takes_from_the_list(facts: Facts) -> bool:
    """Whatever the verb, something happens to a line "из Спецификации"."""
    tokens = facts.statement.passage.tokens
    return any(
        tokens[at].text == "из"
        and any(t.has("spec", "annex") for t in tokens[at + 1 : at + 3])
        and any(analyse(t.text).part == "verb" and not t.cues for t in tokens[at : at + 5])
        for at in facts.statement.places
    )


def _ends_in_an_order(facts: Facts) -> bool:
    """Whatever it opens with, its last clause names a line and changes it."""
    tokens = facts.statement.tokens
    links = [
        at
        for at, (one, other) in enumerate(pairwise(tokens))
        if one.text == "," and other.has("and")
    ]
    return any(
        any(token.has("name") for token in rest)
        and any(token.has(*ACTIONS) for token in rest)
        and not any(t.has("topic", "logistics", "if", "option", "keep", "unreal") for t in rest)
        for rest in (tokens[at:] for at in links if at)
    )
