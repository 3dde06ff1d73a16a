"""An amendment's tables as parts of its reading: each is decided, and held against the totals."""

from collections.abc import Iterator
from dataclasses import replace

from specledger_common.operations import Operation
from specledger_common.reading import Context
from specledger_common.specification import NotApplicable
from specledger_interpreter.amendments.checksums import Checksums
from specledger_interpreter.amendments.findings import Claim, Finding, Option
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.introductions import Introduction, introductions
from specledger_interpreter.amendments.purposes import decide
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.row_operations import increased, upserted
from specledger_interpreter.amendments.rows import Rows
from specledger_interpreter.amendments.settling import Part, apply_option
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.amendments.updating import WHOLE_OR_SOME
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.tables import PricedTable
from specledger_interpreter.tables.types import TotalRow
from specledger_interpreter.vocabulary import says

_MOST_LINES_RETRIED = 500


def read_restatements(
    tables: list[PricedTable], readings: list[ClauseReading], index: LineIndex, context: Context
) -> Iterator[Part]:
    """The caller applies each part before it asks for the next."""
    found = introductions(tables, readings)
    for introduction in found:
        if not introduction.rows:
            table = introduction.tables[0]
            yield Part(table.evidence, Finding(problem=table.problem), is_table=True)
            continue
        rows = Rows(introduction, index, context)
        finding = decide(rows, context.classification)
        if finding.warnings:
            yield Part(introduction.tables[0].evidence, finding, is_table=True)
            continue
        problems = (table.problem for table in introduction.tables if table.problem)
        finding.problem = finding.problem or next(problems, None)
        claims = _running_totals(introduction)
        # New lines have a time of their own, and nothing that would come back after it.
        only_adds = all(
            step.action == "ADD" for step in finding.steps if isinstance(step, Operation)
        )
        is_for_a_time = introduction.has("temporary") and (
            finding.options[0].replaces_all or not only_adds
        )
        if introduction.has("option", "if", "proviso") or is_for_a_time:
            reason = "The table may apply only on a condition, or for a time."
            finding.doubt = finding.doubt or reason
        elif len(found) == 1 and not finding.is_open:
            _reopen_if_totals_differ(finding, rows, claims)
        finding.covers = {line.name_hash for line in rows.matched.values()}
        for option in finding.options:
            option.claims = claims
        for part in _apart_from_bad_rows(finding, rows):
            yield replace(part, timing=introduction.timing)


def _running_totals(introduction: Introduction) -> list[Claim]:
    """A table may close with the contract's new sum, whether or not that is the sum of its rows."""
    return [
        Claim([Value(0, f"{total.amounts[-1]:,f}", total.amounts[-1], "money", "to")], firm=True)
        for total in introduction.tables[-1].totals[-1:]
        if total.amounts and (total.closes_account or _is_the_contracts(total))
    ]


def _is_the_contracts(total: TotalRow) -> bool:
    cues = {cue for token in tokenize(total.label) for cue in token.cues}
    if not says(total.label, "row.running") or cues & {"old", "tax", "up", "down", "changes"}:
        return False
    return (
        says(total.label, "document.contract") if total.met else bool(cues & {"total", "contract"})
    )


def _reopen_if_totals_differ(finding: Finding, rows: Rows, own: list[Claim]) -> None:
    """Where the words do not say "replaces all" or "only these", a stated total may."""
    intro, option = rows.introduction, finding.options[0]
    is_plain = not (option.replaces_all or rows.have_old_values or rows.marks or intro.named)
    if not (is_plain and rows.matched and rows.missing) or len(rows.live) > _MOST_LINES_RETRIED:
        return
    stated = (found.options[0].claims for reading in intro.readings for found in reading.findings)
    claims = [claim for group in (own, *stated) for claim in group if claim.firm]
    if not claims or _meets(option, rows, claims):
        return
    others = (upserted(rows, rows.missing), increased(rows), increased(rows, -1))
    if fitting := [other for other in others if _meets(other, rows, claims)]:
        finding.options += fitting
        finding.doubt = WHOLE_OR_SOME


def _meets(option: Option, rows: Rows, claims: list[Claim]) -> bool:
    index = LineIndex(rows.index.lines.values())
    try:
        apply_option(option, index)
    except NotApplicable:
        # The caller meets the same error when it applies the option, and asks about it.
        return False
    sums = Checksums([line for line in rows.original.values() if not line.deleted], index.live())
    return not sums.unmet_among(claims)


def _apart_from_bad_rows(finding: Finding, rows: Rows) -> Iterator[Part]:
    """A row that contradicts itself goes to a person, and the sound rows are applied."""
    evidence = rows.introduction.tables[0].evidence
    faults = list(rows.faults())
    if faults and (finding.is_open or finding.options[0].replaces_all):
        finding.problem = finding.problem or faults[0][1]
    if not faults or finding.is_open:
        yield Part(evidence, finding, is_table=True)
        return
    held: dict[tuple[int | None, int | None], list[Operation]] = {
        (row.evidence.block, row.evidence.row): [] for row, _ in faults
    }
    sound: list[Operation] = []
    for step in finding.steps:
        assert isinstance(step, Operation) and step.evidence is not None
        held.get((step.evidence.block, step.evidence.row), sound).append(step)
    rest = Option(list(sound), finding.options[0].claims)
    yield Part(evidence, replace(finding, options=[rest]), is_table=True)
    for row, reason in faults:
        steps = held[row.evidence.block, row.evidence.row]
        yield Part(row.evidence, Finding([Option(list(steps))], problem=reason), is_table=True)
