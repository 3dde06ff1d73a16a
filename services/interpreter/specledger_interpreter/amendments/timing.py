"""When a change takes effect, and whether it lasts."""

from dataclasses import dataclass
from datetime import date, timedelta

from specledger_common.lines import Line
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.periods import is_of_period
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token


@dataclass(frozen=True)
class Timing:
    since: date | None = None
    until: date | None = None
    from_start: bool = False

    def __bool__(self) -> bool:
        return self.since is not None or self.from_start


def timing_of(statement: Statement) -> Timing:
    since = until = None
    for at in statement.places:
        token = statement.passage.tokens[at]
        role = _date_role(statement, at) if token.days else None
        if role == "since":
            since = since or token.days[0]
        elif role == "after":
            since = since or _last_day(token) + timedelta(days=1)
        elif role == "until":
            until = until or _last_day(token)
    return Timing(since, until, statement.has("from_start") and since is None)


def ending_of(statement: Statement) -> date | None:
    """The first day without the thing that the statement ends."""
    timing = timing_of(statement)
    if timing.since:
        return timing.since
    tokens = statement.passage.tokens
    days = [
        tokens[at].days[0]
        for at in statement.places
        if tokens[at].days and _date_role(statement, at) != "citation"
    ]
    return days[0] + timedelta(days=1) if days else None


def temporary_reason(facts: Facts, changes: list[Change], lines: list[Line]) -> str | None:
    """A line has one price at a time, so a change that will lapse needs a person."""
    statement = facts.statement
    if all(
        change.kind in ("add", "replace", "rename", "renumber", "tax_rate") for change in changes
    ):
        return None
    reason = "The change seems to hold only for a time, or for part of the quantity."
    timing = timing_of(statement)
    if lines and all(_is_its_whole_term(line, timing) for line in lines):
        return None
    if statement.has("temporary"):
        return reason
    days = [token for token in statement.tokens if token.days][:2]
    if len(days) == 2 and lines and all(is_of_period(line, day) for line in lines for day in days):
        return None
    deleting = all(change.kind == "delete" for change in changes)
    if deleting and timing.since and timing.until and timing.until <= timing.since:
        # The day from which it is gone, and its last day.
        return None
    if timing.until and (timing.since or not (deleting or statement.has("logistics", "extend"))):
        to_the_end = all(
            line.date_end is not None and line.date_end <= timing.until for line in lines
        )
        return None if to_the_end else reason
    tokens = statement.passage.tokens
    spans = [
        tokens[at]
        for at in statement.places
        if tokens[at].has("vague") and _date_role(statement, at) == "during"
    ]
    own = {(line.date_start.year, line.date_start.month) for line in lines if line.date_start}
    months = [token for token in spans if not token.text[0].isdigit()]
    return (
        reason
        if any((token.days[0].year, token.days[0].month) not in own for token in months)
        else None
    )


def _is_its_whole_term(line: Line, timing: Timing) -> bool:
    since, until = timing.since, timing.until
    if since is None or until is None or line.date_start != since:
        return False
    months = (until.year - since.year) * 12 + until.month - since.month + 1
    return line.date_end == until or (line.date_end is None and line.periods == months)


def _date_role(statement: Statement, at: int) -> str | None:
    tokens = statement.passage.tokens
    before = [
        token for token in tokens[max(at - 5, statement.places[0]) : at] if token.kind != "mark"
    ][::-1]
    after = tokens[at + 1 : at + 3]
    if not before:
        return "until" if any(token.has("until") for token in after[1:]) else None
    if before[0].has("citing") or (before[0].kind == "reference" and before[0].has("amendment")):
        return "citation"
    if before[0].has("of") and any(token.has("amendment", "contract") for token in before[:3]):
        return "citation"
    if before[0].has("later"):
        return "after"
    if before[0].has("since"):
        return "since"
    if (
        before[0].has("until")
        or before[0].days
        or any(token.has("until") and not token.has("to") for token in before)
    ):
        return "until"
    if any(token.has("since") and not token.has("from") for token in before):
        return "since"
    is_a_day = before[0].text == "on" and not tokens[at].has("vague")
    if (
        is_a_day
        and statement.has("new", "add", "again")
        and not statement.has("logistics", "contract")
    ):
        # "A new lane opens on 1 December".
        return "since"
    return "during" if before[0].has("in", "by", "each") else None


def _last_day(token: Token) -> date:
    day = token.days[0]
    if not token.has("vague"):
        return day
    if token.text[0].isdigit():
        return day.replace(month=12, day=31)
    return (day + timedelta(days=31)).replace(day=1) - timedelta(days=1)
