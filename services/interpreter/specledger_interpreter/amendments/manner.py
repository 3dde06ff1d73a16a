"""Whether the text bears out a model that says of a sentence that it changes no line."""

from specledger_common.lines import Line
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.hints import VERBS, Hints
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.value import Value

_SIGNS_OF_CHANGE = (
    *(action for action in ACTIONS if action != "set"), *FIELDS, "free", "extra", "lapsing",
    "temporary", "back", "closing", "row", "spec", "total",
)  # fmt: skip


def is_of_manner(parts: list[Facts], hints: Hints) -> bool:
    """It says how, when or by whom, and has no verb and no figure that could change a line."""
    tokens = parts[0].statement.passage.tokens
    places = [at for facts in parts for at in facts.statement.places]
    hinted = set[str]().union(*(hints.get(at, ()) for at in places))
    values = [value for facts in parts for value in facts.values]
    lines = [line for facts in parts for line in facts.targets.lines]

    def has(*cues: str) -> bool:
        return any(facts.statement.has(*cues) for facts in parts)

    has_a_clock = any(":" in tokens[at].text[1:-1] for at in places)
    has_a_bound = bool(values) and has("within", "limit")
    is_bounded = has_a_clock or has_a_bound or has("weekday")
    return (
        (is_bounded or "manner" in hinted)
        and (is_bounded or not has("not"))
        and not has(*_SIGNS_OF_CHANGE)
        and hinted.isdisjoint(set(VERBS) - {"set"})
        and not any(tokens[at].days or tokens[at].quote for at in places)
        and all(_measures_no_line(value, lines) for value in values)
    )


def _measures_no_line(value: Value, lines: list[Line]) -> bool:
    """It counts something else than any of the lines is counted in."""
    unit = value.unit
    if value.kind != "count" or unit is None or unit in ("name", "piece", "pack") or not lines:
        return False
    return all(
        line.unit
        and unit not in units_of(line.unit)
        and key_of(unit.lstrip("?")) not in keys_of(f"{line.unit} {line.name}")
        and (value.is_time or value.role == "plain")
        for line in lines
    )
