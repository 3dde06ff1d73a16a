"""One pass over a document's clauses and tables, each read against what came before it."""

from collections.abc import Callable
from dataclasses import replace

from specledger_common.folding import fold_name
from specledger_common.lines import Line
from specledger_common.operations import Operation
from specledger_common.reading import Context
from specledger_common.specification import NotApplicable
from specledger_interpreter.amendments.arithmetic import Unworkable
from specledger_interpreter.amendments.changes import Basis, Change
from specledger_interpreter.amendments.clauses import Clause
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.introductions import leads_of
from specledger_interpreter.amendments.prose import Setting
from specledger_interpreter.amendments.qualifications import doubt_the_qualified
from specledger_interpreter.amendments.reading import (
    ClauseReading,
    conclusion,
    lines_touched,
    read_clause,
)
from specledger_interpreter.amendments.removals import is_termination
from specledger_interpreter.amendments.restating import read_restatements
from specledger_interpreter.amendments.roles import roles_in
from specledger_interpreter.amendments.rounding import Rounding
from specledger_interpreter.amendments.settling import Part, apply_option
from specledger_interpreter.amendments.tax_rates import fixed_basis, is_only_a_tax_rate
from specledger_interpreter.amendments.timing import Timing, timing_of
from specledger_interpreter.tables import PricedTable

# Gives a second opinion on a clause: its reading, code's conclusion, and the clause before it.
Consult = Callable[[ClauseReading, Finding, str], Finding]


class Walk:
    def __init__(self, clauses: list[Clause], tables: list[PricedTable], context: Context) -> None:
        self.clauses, self.tables, self.context = clauses, tables, context
        self._begin()

    def _begin(self) -> None:
        self.index = LineIndex(self.context.lines)
        self.readings: list[ClauseReading] = []
        self.parts: list[Part] = []
        self.moves: set[object] = set()

    def run(self, consult: Consult | None = None, fixed: Basis | None = None) -> list[Part]:
        setting = Setting(
            self.context,
            fixed,
            has_table=bool(self.tables),
            roles=roles_in(self.clauses, self.context.classification.parties),
        )
        leads = {at for table in self.tables for at in leads_of(self.clauses, table)}
        first_numbered = next((at for at, clause in enumerate(self.clauses) if clause.number), 0)
        for at, clause in enumerate(self.clauses):
            setting.in_preamble = at < first_numbered
            setting.leads_table, inherited = at in leads, setting.antecedent
            reading = read_clause(clause, self.index, setting)
            if setting.antecedent is inherited:
                setting.antecedent = []
            finding = conclusion(reading, self.index)
            if consult and reading.facts:
                finding = consult(reading, finding, self.clauses[at - 1].text if at else "")
            self.readings.append(reading)
            self._keep(Part(clause.evidence, self._unless_repeated(finding)))
        if fixed is None and (found := self._fixed_basis()):
            self._begin()
            return self.run(consult, found)
        for part in read_restatements(self.tables, self.readings, self.index, self.context):
            self._keep(part)
        self._resolve_recitals()
        self._doubt_a_mixed_ending()
        self._doubt_a_double_addition()
        self._doubt_a_kept_price()
        self._date_parts()
        self._complete_indexations()
        self._drop_settled_questions()
        doubt_the_qualified(self.readings, self.parts)
        return self.parts

    def _unless_repeated(self, finding: Finding) -> Finding:
        """Two clauses that move one figure by the same step may well tell of one move."""
        moves = {_move_of(step) for step in finding.steps} - {None}
        if not finding.recited and not moves.isdisjoint(self.moves):
            finding.doubt = (
                finding.doubt or "It may only repeat a change made by an earlier clause."
            )
            finding.options.append(Option(claims=finding.options[0].claims))
        self.moves |= set() if finding.recited else moves
        return finding

    def _resolve_recitals(self) -> None:
        """A change that a recital tells of stands only where the document makes no other."""
        acting = [
            p for p in self.parts if (p.finding.steps or p.is_table) and not p.finding.recited
        ]
        touched = set().union(
            *(lines_touched(p.finding.options[0]) | p.finding.covers for p in acting)
        )
        adds = any(_adds(step) for part in acting for step in part.finding.steps)
        for part in self.parts if acting else ():
            finding = part.finding
            if not finding.recited:
                continue
            if lines_touched(finding.options[0]) <= touched and (
                adds or not any(map(_adds, finding.steps))
            ):
                part.finding = Finding()
            else:
                finding.doubt = finding.doubt or "A recital tells of a change that no clause makes."
                finding.options.append(Option())

    def _doubt_a_mixed_ending(self) -> None:
        """A document that ends everything has no reason to reprice or add a line as well."""
        changes = any(c.field or c.kind in ("add", "replace") for c in self._changes())
        for part in self.parts if changes else ():
            if any(_ends_everything(step) for step in part.finding.steps):
                part.finding.problem = (
                    "It ends the contract, and yet the document changes its lines."
                )

    def _doubt_a_double_addition(self) -> None:
        """Two parts that add one line at one price tell of one addition."""
        seen: set[object] = set()
        for part in self.parts:
            own = {_line_added_by(step) for step in part.finding.steps if _adds(step)}
            if own & seen and not part.finding.is_open:
                part.finding.doubt = "It may only repeat a change made by an earlier clause."
                part.finding.options.append(Option(claims=part.finding.options[0].claims))
            seen |= own

    def _doubt_a_kept_price(self) -> None:
        """One clause holds a price at its figure, with no date, and another changes it."""
        kept = {
            line.name_hash: line.name
            for reading in self.readings
            for facts, finding in zip(reading.facts, reading.findings, strict=True)
            if _holds_a_price(facts) and not finding.steps
            for line in facts.targets.lines[:1]
        }
        for part in self.parts if kept else ():
            for step in part.finding.steps:
                is_set = isinstance(step, Change) and (step.kind, step.field) == ("set", "price")
                for name_hash in kept.keys() & getattr(step, "lines", ()) if is_set else ():
                    part.finding.problem = (
                        f"It changes “{kept[name_hash]}” twice, in different ways."
                    )

    def _keep(self, part: Part) -> None:
        self.parts.append(part)
        if part.finding.is_open or part.finding.recited:
            return
        # Later clauses still speak of the prices and row numbers that stood before the document.
        option = part.finding.options[0]
        steps = [
            step
            for step in option.steps
            if not (isinstance(step, Change) and (step.kind == "renumber" or _is_indexation(step)))
        ]
        try:
            apply_option(replace(option, steps=steps), self.index)
        except (Unworkable, NotApplicable) as error:
            part.finding.problem = str(error)

    def _changes(self) -> list[Change]:
        return [
            step for part in self.parts for step in part.finding.steps if isinstance(step, Change)
        ]

    def _fixed_basis(self) -> Basis | None:
        if not any(change.kind == "tax_rate" for change in self._changes()):
            return None
        found = (fixed_basis(facts) for reading in self.readings for facts in reading.facts)
        return min(filter(None, found), key=lambda basis: basis != "net", default=None)

    def _date_parts(self) -> None:
        """A clause that changes nothing may say when the document, or some clauses of it, apply."""
        general = Timing()
        by_number: dict[str, Timing] = {}
        for reading, part in zip(self.readings, self.parts, strict=False):
            for facts in reading.facts if not part.finding.steps else ():
                statement = facts.statement
                timing = timing_of(statement)
                if not timing or facts.targets.named or statement.has("topic", "extend"):
                    continue
                if labels := [
                    label
                    for token in statement.references("point", "article")
                    for label in token.labels
                ]:
                    by_number |= (
                        dict.fromkeys(labels, timing)
                        if statement.has("this", "amendment") or not statement.has("contract")
                        else {}
                    )
                elif statement.has(
                    "this", "amendment", "changes", "price", "spec"
                ) and not statement.has("total"):
                    general = general or timing
        numbers = [clause.number for clause in self.clauses]
        for at, part in enumerate(self.parts):
            number = (numbers[at] if at < len(numbers) else None) or ""
            part.timing = (
                part.timing
                or by_number.get(number)
                or by_number.get(number.split(".")[0])
                or general
            )

    def _complete_indexations(self) -> None:
        """Rounding and exceptions may stand in other clauses than the percentage."""
        rounding = next((r.passage.rounding for r in self.readings if r.passage.rounding), None)
        repriced = self._repriced()
        spared = set().union(*(part.finding.spared for part in self.parts))
        unclear = next(
            (p.finding.unclear_exception for p in self.parts if p.finding.unclear_exception), None
        )
        for at, part in enumerate(self.parts):
            if not any(
                isinstance(step, Change) and step.kind in ("percent", "move")
                for option in part.finding.options
                for step in option.steps
            ):
                continue
            own = self.readings[at].passage.rounding or rounding
            for option in part.finding.options:
                option.steps = [
                    _completed(step, own, spared, repriced) if isinstance(step, Change) else step
                    for step in option.steps
                ]
            if own and own.is_unclear:
                part.finding.doubt = (
                    part.finding.doubt or "It is not clear how the prices are rounded."
                )
            if unclear and any(
                isinstance(step, Change) and _is_indexation(step) for step in part.finding.steps
            ):
                part.finding.doubt = (
                    part.finding.doubt or f"The exception “{unclear}” fits several lines."
                )

    def _repriced(self) -> set[str]:
        """The lines that the document adds, or gives a price of their own."""
        known = {line.name_hash for line in self.context.lines}
        named = [c for c in self._changes() if not c.all_but and c.field in ("price", "sum")]
        tabled = [lines_touched(part.finding.options[0]) for part in self.parts if part.is_table]
        return {h for change in named for h in change.lines}.union(
            self.index.lines.keys() - known, *tabled
        )

    def _drop_settled_questions(self) -> None:
        options = [
            part.finding.options[0] for part in self.parts if part.finding.steps or part.is_table
        ]
        covered = set().union(*(part.finding.covers for part in self.parts))
        touched = covered.union(*map(lines_touched, options))
        before: list[Line] = [line for line in self.context.lines if not line.deleted]
        last = max(
            (
                part.evidence.block or 0
                for part in self.parts
                if part.finding.steps or part.is_table
            ),
            default=0,
        )
        has_ended = bool(before) and not self.index.live()
        is_repriced = bool(covered) and all(
            line.name_hash in covered or self.index.lines[line.name_hash].deleted for line in before
        )
        for part in self.parts:
            finding = part.finding
            if is_repriced and finding.steps and is_only_a_tax_rate(finding.options[0]):
                # The tables give every price, so it no longer matters which one the rate moves.
                finding.doubt = None
            is_told_elsewhere = (
                (
                    finding.is_about(covered if finding.orders else touched)
                    and (not finding.in_full or (part.evidence.block or 0) < last)
                )
                or (finding.announces and options)
                or has_ended
            )
            if finding.is_open and not finding.steps and not part.is_table and is_told_elsewhere:
                part.finding = Finding(
                    [Option(claims=finding.options[0].claims)], warnings=finding.warnings
                )
        is_quiet = not options and not any(part.finding.is_open for part in self.parts)
        if before and self.parts and is_quiet and is_termination(self.context.classification):
            ending = Option([Change(kind="delete", all_but=True)])
            reason = "Its title speaks of termination, but no clause that ends it could be read."
            self.parts.append(Part(self.parts[0].evidence, Finding([ending], problem=reason)))


def _move_of(step: Change | Operation) -> object:
    if not isinstance(step, Change) or step.kind not in ("move", "percent"):
        return None
    return step.field, step.amount, step.all_but, tuple(step.lines), step.effective


def _adds(step: Change | Operation) -> bool:
    return step.kind in ("add", "replace") if isinstance(step, Change) else step.action == "ADD"


def _ends_everything(step: Change | Operation) -> bool:
    return isinstance(step, Change) and step.kind == "delete" and step.all_but and not step.lines


def _is_indexation(change: Change) -> bool:
    return change.all_but and change.kind in ("percent", "move")


def _completed(
    change: Change, rounding: Rounding | None, spared: set[str], repriced: set[str]
) -> Change:
    if change.kind == "percent" and rounding:
        change = change.model_copy(update={"round_to": rounding.step, "rounding": rounding.way})
    if change.field != "price":
        return change
    if _is_indexation(change):
        return change.model_copy(update={"lines": sorted({*change.lines, *spared, *repriced})})
    if change.kind == "percent" and len(change.lines) > 1:
        # "The other rows stay as they were" does not undo a change of each line by name.
        lines = [name_hash for name_hash in change.lines if name_hash not in spared]
        return change.model_copy(update={"lines": lines or change.lines})
    return change


def _line_added_by(step: Change | Operation) -> object:
    values = step.values
    return fold_name(values.name or ""), values.qty, values.price, values.section, values.date_start


def _holds_a_price(facts: Facts) -> bool:
    statement = facts.statement
    is_dated = any(token.days for token in statement.passage.tokens)
    is_priced = statement.has("price") and any(value.kind == "money" for value in facts.figures)
    is_of_one = len(facts.targets.lines) == 1 and not statement.has("same", "old", "topic")
    return statement.has("keep") and is_priced and is_of_one and not is_dated
