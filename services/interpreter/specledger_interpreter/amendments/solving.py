"""Finds the readings of a document's open clauses under which its lines meet its stated total."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from math import prod

from specledger_common.lines import CENT, Line
from specledger_common.specification import NotApplicable
from specledger_interpreter.amendments.arithmetic import Unworkable
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.checksums import Checksums, Sum
from specledger_interpreter.amendments.findings import Claim, Finding, Option
from specledger_interpreter.amendments.guesses import guesses
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.reading import ClauseReading, conclusion, lines_touched
from specledger_interpreter.amendments.rounding import Rounding
from specledger_interpreter.amendments.settling import Part, Trial, apply_option
from specledger_interpreter.amendments.walk import Consult

_MOST_COMBINATIONS = 20_000
_MOST_SOLUTIONS = 24
# Each guess costs a pass over the lines.
_BUDGET_LINES = 60_000


@dataclass
class _Guess:
    # The clause and the statement that it reads; None for a table, which settles by itself.
    place: tuple[int, int] | None
    option: Option
    # What it adds to the sum of the lines.
    step: Decimal


def solutions(parts: list[Part], readings: list[ClauseReading], trial: Trial) -> list[Consult]:
    """Each way to close every open clause that moves the lines by what a stated total needs."""
    slots = _slots(parts, readings, trial)
    if not slots or not 0 < prod(map(len, slots)) <= _MOST_COMBINATIONS:
        return []
    stated = _needed_steps([claim for _, claim in trial.claims], trial.sums)
    own = {id(g): _needed_steps(g.option.claims, trial.sums) for slot in slots for g in slot}
    lines, found, budget = trial.sums.after, [], _BUDGET_LINES
    for chosen in product(*slots):
        needed = stated.union(*(own[id(guess)] for guess in chosen))
        step = sum((guess.step for guess in chosen), Decimal(0))
        if needed and _overlap(chosen):
            budget -= len(lines)
            after = _after([guess.option for guess in chosen], lines)
            needed, step = needed if after else set(), Sum(after or (), less=lines).own
        if budget < 0:
            return []
        is_met = any(abs(step - one) <= CENT * len(lines) for one in needed)
        if is_met and not _cancel_out(chosen):
            found.append(_reading_as(chosen, readings))
    return found if len(found) <= _MOST_SOLUTIONS else []


def _slots(parts: list[Part], readings: list[ClauseReading], trial: Trial) -> list[list[_Guess]]:
    """The choices for each statement of an open clause, and for each open table."""
    if not any(_states_money(reading) for reading in readings):
        return []
    choices: list[tuple[tuple[int, int] | None, list[Option]]] = []
    for at in (at for at, option in enumerate(trial.choice) if option is None):
        if at >= len(readings):
            choices.append((None, [] if parts[at].finding.problem else parts[at].finding.options))
        elif readings[at].clause.origin != "text":
            return []
        else:
            choices += _of_clause(at, readings[at], parts[at].finding)
    lines = trial.sums.after
    if sum(len(options) for _, options in choices) * len(lines) > _BUDGET_LINES:
        return []
    rounding = next((r.passage.rounding for r in readings if r.passage.rounding), None)
    return [list(_weighed(place, options, lines, rounding)) for place, options in choices]


def _states_money(reading: ClauseReading) -> bool:
    return any(value.kind == "money" for facts in reading.facts for value in facts.values)


def _of_clause(
    at: int, reading: ClauseReading, whole: Finding
) -> Iterator[tuple[tuple[int, int], list[Option]]]:
    # A clause that is open for a reason of the document's own is not for a guess to close.
    is_its_own = any(finding.is_open for finding in reading.findings) and not whole.recited
    for place, (facts, finding) in enumerate(zip(reading.facts, reading.findings, strict=True)):
        options = guesses(facts, finding, reading) if finding.is_open else finding.options[:1]
        yield (at, place), options if is_its_own else []


def _weighed(
    place: tuple[int, int] | None,
    options: list[Option],
    lines: list[Line],
    rounding: Rounding | None,
) -> Iterator[_Guess]:
    """One guess for each outcome, less those that cannot be applied."""
    seen = set()
    for option in (_rounded(option, rounding) for option in options):
        if (after := _after([option], lines)) is None:
            continue
        outcome = tuple((line.name, line.qty, line.price, line.sum) for line in after)
        claimed = tuple(value.at for claim in option.claims for value in claim.values)
        if (outcome, claimed) not in seen:
            seen.add((outcome, claimed))
            yield _Guess(place, option, Sum(after, less=lines).own)


def _after(options: list[Option], lines: list[Line]) -> list[Line] | None:
    """None where they cannot be applied, which leaves the clause its own question."""
    index = LineIndex(lines)
    try:
        for option in options:
            apply_option(option, index)
    except (Unworkable, NotApplicable):
        return None
    return index.live()


def _rounded(option: Option, rounding: Rounding | None) -> Option:
    update = {"round_to": rounding.step, "rounding": rounding.way} if rounding else {}
    steps = [
        step.model_copy(update=update)
        if isinstance(step, Change) and step.kind == "percent"
        else step
        for step in option.steps
    ]
    return replace(option, steps=steps)


def _needed_steps(claims: list[Claim], sums: Checksums) -> set[Decimal]:
    return {step for claim in claims for step in sums.gaps(claim)}


def _cancel_out(chosen: tuple[_Guess, ...]) -> bool:
    """A total says nothing of two guesses that undo each other."""
    steps = {guess.step for guess in chosen if guess.step}
    return any(-step in steps for step in steps)


def _overlap(chosen: tuple[_Guess, ...]) -> bool:
    """Two changes of one line do not add up to what they do together."""
    acting = [guess.option for guess in chosen if guess.option.steps]
    touched = [line for option in acting for line in lines_touched(option) if line]
    sweeps = any(isinstance(s, Change) and s.all_but for option in acting for s in option.steps)
    return len(set(touched)) < len(touched) or (sweeps and len(acting) > 1)


def _reading_as(chosen: tuple[_Guess, ...], readings: list[ClauseReading]) -> Consult:
    def consult(reading: ClauseReading, own: Finding, before: str) -> Finding:
        taken = [
            Finding([replace(guess.option)], spared=reading.findings[guess.place[1]].spared)
            for guess in chosen
            if guess.place and readings[guess.place[0]].clause is reading.clause
            if guess.place[1] < len(reading.findings)
        ]
        if not taken or len(taken) != len(reading.findings):
            return own
        finding = conclusion(replace(reading, findings=taken), reading.facts[0].index)
        # It stays in doubt, so that it stands only if the totals do need it.
        return replace(finding, doubt=own.problem or own.doubt)

    return consult
