"""Decides which readings stand: a stated total may confirm a doubtful one, or choose among them."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice, product

from specledger_common.lines import Line
from specledger_common.operations import Evidence, Operation
from specledger_common.specification import NotApplicable
from specledger_interpreter.amendments.arithmetic import Unworkable
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.checksums import Checksums
from specledger_interpreter.amendments.effects import operations_of
from specledger_interpreter.amendments.findings import Claim, Finding, Option
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.tax_rates import is_only_a_tax_rate
from specledger_interpreter.amendments.timing import Timing

_MOST_TRIALS = 64
_MOST_STEPS_TRIED = 6
# Each trial costs a pass over the lines, so a long specification gets fewer.
_TRIAL_BUDGET_LINES = 40_000


@dataclass
class Part:
    """A clause or a table, and what was found in it."""

    evidence: Evidence
    finding: Finding
    timing: Timing = field(default_factory=Timing)
    is_table: bool = False


# The option taken for each part, or None where the part is left to a person.
Choice = list[Option | None]


@dataclass
class Trial:
    choice: Choice
    operations: list[list[Operation]]
    failures: dict[int, str]
    sums: Checksums

    @property
    def claims(self) -> list[tuple[int, Claim]]:
        return [
            (at, claim)
            for at, option in enumerate(self.choice)
            if option
            for claim in option.claims
        ]

    @property
    def is_confirmed(self) -> bool:
        """Every stated total is met, and one of them by the lines as they now are."""
        claims = [claim for _, claim in self.claims]
        unmet = any(claim.firm for claim in self.sums.unmet_among(claims))
        return not self.failures and not unmet and any(map(self.sums.confirms, claims))

    @property
    def outcome(self) -> tuple[tuple[str, Decimal | None, Decimal | None, Decimal | None], ...]:
        return tuple((line.name_hash, line.qty, line.price, line.sum) for line in self.sums.after)


def settle(parts: list[Part], lines: list[Line]) -> Trial:
    certain: Choice = [None if part.finding.is_open else part.finding.options[0] for part in parts]
    doubtful = [
        at for at, part in enumerate(parts) if part.finding.doubt and not part.finding.problem
    ]
    has_totals = any(option.claims for part in parts for option in part.finding.options)
    confirmed = _confirmed(parts, lines, certain, doubtful) if doubtful and has_totals else None
    return confirmed or try_out(parts, certain, lines)


def _confirmed(
    parts: list[Part], lines: list[Line], certain: Choice, doubtful: list[int]
) -> Trial | None:
    """The one outcome that meets the totals, where leaving a doubtful change out does not."""
    limit = max(4, min(_MOST_TRIALS, _TRIAL_BUDGET_LINES // (len(lines) + 1)))
    combinations = list(islice(product(*(parts[at].finding.options for at in doubtful)), limit + 1))
    if len(combinations) > limit:
        return None
    trials = []
    for options in combinations:
        taken = dict(zip(doubtful, options, strict=True))
        trial = try_out(parts, [taken.get(at, option) for at, option in enumerate(certain)], lines)
        if trial.is_confirmed:
            trials.append(trial)
    if len({trial.outcome for trial in trials}) != 1:
        return None
    best = trials[0]
    if not any(best.operations) and all(best.sums.is_of_a_part(c) for _, c in best.claims):
        # The lines that it leaves out may be the very ones that an unread clause strikes out.
        return None
    idle = [
        at for at in doubtful[:limit] if best.operations[at] and _is_idle(at, best, parts, lines)
    ]
    return (
        try_out(
            parts, [None if at in idle else option for at, option in enumerate(best.choice)], lines
        )
        if idle
        else best
    )


def _is_idle(at: int, trial: Trial, parts: list[Part], lines: list[Line]) -> bool:
    """The totals are met without it too, so they say nothing about it."""
    option = trial.choice[at]
    assert option is not None
    # A new rate that leaves the prices alone is confirmed by a total that stays.
    if is_only_a_tax_rate(option):
        return False
    amounts = [s for s in option.steps if isinstance(s, Change) and s.field][:_MOST_STEPS_TRIED]
    lesser = [[], *([s for s in option.steps if s is not step] for step in amounts)]
    trials = (
        try_out(
            parts,
            [*trial.choice[:at], Option(steps, option.claims), *trial.choice[at + 1 :]],
            lines,
        )
        for steps in lesser
    )
    return any(
        other.is_confirmed and (not steps or other.outcome != trial.outcome)
        for steps, other in zip(lesser, trials, strict=True)
    )


def try_out(parts: list[Part], choice: Choice, lines: list[Line]) -> Trial:
    index = LineIndex(lines)
    before = index.live()
    operations: list[list[Operation]] = [[] for _ in parts]
    failures = {}
    for at, option in enumerate(choice):
        if option and option.steps:
            try:
                operations[at] = apply_option(option, index)
            except (Unworkable, NotApplicable) as error:
                failures[at] = str(error)
    if failures:
        rest = try_out(
            parts, [None if at in failures else option for at, option in enumerate(choice)], lines
        )
        return replace(rest, failures=failures | rest.failures)
    return Trial(choice, operations, {}, Checksums(before, index.live()))


def apply_option(option: Option, index: LineIndex) -> list[Operation]:
    for line in index.live() if option.replaces_all else ():
        index.apply(Operation(action="DELETE", target_hash=line.name_hash))
    operations = []
    for step in option.steps:
        for operation in operations_of(step, index) if isinstance(step, Change) else [step]:
            index.apply(operation)
            operations.append(operation)
    return operations
