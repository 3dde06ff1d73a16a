"""The settled parts of a document as its proposal: operations, and questions for a person."""

from decimal import Decimal
from typing import Any

from specledger_common.lines import Line, LineValues
from specledger_common.operations import Operation
from specledger_common.reading import Proposal
from specledger_common.specification import NotApplicable
from specledger_interpreter.amendments.arithmetic import Unworkable
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.checksums import Sum
from specledger_interpreter.amendments.findings import Option
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.settling import Part, Trial, apply_option

_MOST_CANDIDATES = 8
# Working out what each question would do costs a pass over the lines.
_PREVIEW_BUDGET_LINES = 200_000


def propose(parts: list[Part], trial: Trial, lines: list[Line]) -> Proposal:
    replaced_at = max(
        (at for at, option in enumerate(trial.choice) if option and option.replaces_all),
        default=None,
    )
    known = {line.name_hash for line in lines}
    operations = [
        _signed(operation, parts[at], known)
        for at in range(replaced_at or 0, len(parts))
        for operation in trial.operations[at]
    ]
    warnings = list(dict.fromkeys(warning for part in parts for warning in part.finding.warnings))
    previews = _Previews(trial.sums.after, known)
    questions = [
        previews.question(parts[at], trial.failures.get(at))
        for at, option in enumerate(trial.choice)
        if option is None
    ]
    for part, reason, gap, firm in _unmet_totals(parts, trial):
        if firm and (questions or gap is None):
            warnings.append(reason)
        else:
            questions.append(
                Operation(action="UNRESOLVED", reason=reason, evidence=part.evidence, at_stake=gap)
            )
    return Proposal(
        mode="partial" if replaced_at is None else "full_replace",
        operations=operations + questions,
        warnings=warnings,
    )


def _signed(operation: Operation, part: Part, known: set[str]) -> Operation:
    details: dict[str, Any] = {}
    # A table's operations cite their own rows.
    if operation.evidence is None or not part.is_table:
        details["evidence"] = part.evidence
    if operation.reader != part.finding.reader:
        details["reader"] = part.finding.reader
    if part.timing and operation.effective is None and not operation.from_start:
        details |= {"effective": part.timing.since, "from_start": part.timing.from_start}
    if operation.action == "ADD" and operation.target_hash and operation.target_hash not in known:
        details["target_hash"] = None
    return operation.model_copy(update=details) if details else operation


def _unmet_totals(parts: list[Part], trial: Trial) -> list[tuple[Part, str, Decimal | None, bool]]:
    sums = trial.sums
    if sums.before and not sums.after:
        return _remainders(parts, trial)
    failed = sums.unmet_among([claim for _, claim in trial.claims])
    unmet: dict[int, tuple[Part, str, Decimal | None, bool]] = {}
    for at, claim in trial.claims:
        value = sums.unmet(claim)
        if value is None or claim.is_idle or claim not in failed:
            continue
        if claim.hinges_on_old and value is claim.values[0]:
            continue
        if not claim.firm:
            unmet[at] = (
                parts[at],
                f"It states {value.text}, which is no sum of lines and may price something new.",
                value.amount,
                False,
            )
        elif sums.total.count and sums.total.count * 2 > len(sums.after):
            reason = (
                f"It states a total of {value.text}, but the lines add up to {sums.total.own:,.2f}."
            )
            unmet[at] = parts[at], reason, abs(value.amount - sums.total.own), True
        else:
            unmet[at] = (
                parts[at],
                f"The stated total of {value.text} could not be checked: the lines have no sums.",
                None,
                True,
            )
    return list(unmet.values())


def _remainders(parts: list[Part], trial: Trial) -> list[tuple[Part, str, Decimal | None, bool]]:
    """What is paid on termination is no sum of lines, but a section's sum may mean it stays."""
    return [
        (
            parts[at],
            f"It states a total of {value.text}, but the lines add up to 0.00.",
            value.amount,
            True,
        )
        for at, claim in trial.claims
        for value in claim.values[:1]
        if trial.sums.is_a_former_part(value.amount)
    ]


class _Previews:
    """What each open part would do to the specification as the document otherwise leaves it."""

    def __init__(self, lines: list[Line], known: set[str]) -> None:
        self.lines, self.known, self.budget = lines, known, _PREVIEW_BUDGET_LINES

    def question(self, part: Part, failure: str | None) -> Operation:
        finding = part.finding
        suggested, at_stake = self._preview(finding.options[0], part)
        single = {
            only: option for option in reversed(finding.options) if (only := _only_line(option))
        }
        candidates = list(
            dict.fromkeys(
                [
                    *([only] if (only := _only_line(finding.options[0])) else []),
                    *finding.candidates,
                    *reversed(single),
                ]
            )
        )[:_MOST_CANDIDATES]
        alternatives = {
            name_hash: self._preview(single[name_hash], part)[0]
            for name_hash in candidates
            if name_hash in single
        }
        return Operation(
            action="UNRESOLVED",
            reason=failure or finding.problem or finding.doubt,
            evidence=part.evidence,
            reader=finding.reader,
            values=LineValues(name=finding.printed_name),
            suggested=[_signed(operation, part, self.known) for operation in finding.unbound]
            or suggested,
            candidates=candidates,
            alternatives={
                name_hash: ops
                for name_hash, ops in alternatives.items()
                if ops and len(candidates) > 1
            },
            at_stake=at_stake,
        )

    def _preview(self, option: Option, part: Part) -> tuple[list[Operation], Decimal | None]:
        self.budget -= len(self.lines)
        if not option.steps or self.budget < 0:
            return [], None
        index = LineIndex(self.lines)
        try:
            operations = apply_option(option, index)
        except (Unworkable, NotApplicable):
            # The question's reason already says why it cannot be applied.
            return [], None
        if option.replaces_all:
            operations = [
                Operation(action="DELETE", target_hash=line.name_hash, evidence=part.evidence)
                for line in self.lines
            ] + operations
        at_stake = abs(Sum(index.live(), less=self.lines).own)
        return [_signed(operation, part, self.known) for operation in operations], at_stake or None


def _only_line(option: Option) -> str | None:
    lines = {
        name_hash
        for step in option.steps
        if isinstance(step, Change) and not step.all_but
        for name_hash in step.lines
    }
    return lines.pop() if len(lines) == 1 else None
