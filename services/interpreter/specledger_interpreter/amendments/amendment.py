"""Reads a whole amendment: code first, then a model for what code left."""

from dataclasses import dataclass

from specledger_common.document import ParsedDocument
from specledger_common.operations import Evidence, Operation
from specledger_common.reading import Context, Proposal
from specledger_interpreter.amendments.answers import with_model
from specledger_interpreter.amendments.changes import AskModel
from specledger_interpreter.amendments.clauses import Clause, split_clauses
from specledger_interpreter.amendments.editions import changing_tables
from specledger_interpreter.amendments.findings import Finding
from specledger_interpreter.amendments.proposals import propose
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.settling import Trial, settle
from specledger_interpreter.amendments.solving import solutions
from specledger_interpreter.amendments.walk import Consult, Walk
from specledger_interpreter.tables import PricedTable

_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Model:
    ask: AskModel
    every_clause: bool
    shortlist: int


@dataclass
class _Version:
    """The document as read in one of its languages."""

    clauses: list[Clause]
    trial: Trial
    proposal: Proposal
    # The readings of open clauses that a stated total has chosen.
    solution: Consult | None = None

    @property
    def questions(self) -> list[Operation]:
        return [
            operation for operation in self.proposal.operations if operation.action == "UNRESOLVED"
        ]


def read_amendment(
    document: ParsedDocument, priced: list[PricedTable], context: Context, model: Model | None
) -> Proposal:
    tables = changing_tables(priced, context.lines)
    blocks = {table.block for table in priced}
    versions = [_read(clauses, tables, context) for clauses in split_clauses(document, blocks)]
    best = min(
        versions, key=lambda version: (len(version.questions), -len(version.proposal.operations))
    )
    if model and (model.every_clause or best.questions):
        best = _read(best.clauses, tables, context, _consulting(model, best))
    questions = _unread_pages(document) + [
        _disagreement(other, best) for other in versions if _disagrees(other, best)
    ]
    questions += [question for other in versions for question in _untranslated(other, best)]
    return best.proposal.model_copy(update={"operations": best.proposal.operations + questions})


def _read(
    clauses: list[Clause],
    tables: list[PricedTable],
    context: Context,
    consult: Consult | None = None,
) -> _Version:
    walk = Walk(clauses, tables, context)
    parts = walk.run(consult)
    trial = settle(parts, context.lines)
    version = _Version(clauses, trial, propose(parts, trial, context.lines), consult)
    if consult or None not in trial.choice:
        return version
    tried = (_read(clauses, tables, context, one) for one in solutions(parts, walk.readings, trial))
    solved = [other for other in tried if not other.questions]
    return solved[0] if len({other.trial.outcome for other in solved}) == 1 else version


def _consulting(model: Model, version: _Version) -> Consult:
    left, trial = [question.evidence for question in version.questions], version.trial
    # Every clause was settled and yet a total is not met, so code may have overlooked one.
    is_short = None not in trial.choice and any(
        c.firm and trial.sums.unmet(c) for _, c in trial.claims
    )

    def consult(reading: ClauseReading, own: Finding, before: str) -> Finding:
        solved = version.solution(reading, own, before) if version.solution else own
        if solved is not own:
            return solved
        is_sentence = len(reading.clause.text.split()) >= _FEWEST_WORDS
        only_totals = not own.is_open and any(claim.firm for claim in own.options[0].claims)
        has_figures = any(v.field != "total" for facts in reading.facts for v in facts.values)
        if is_short and has_figures and not own.steps:
            return with_model(reading, own, before, model.ask, model.shortlist, is_suspect=True)
        if (reading.clause.evidence in left and not only_totals) or (
            model.every_clause and is_sentence and not own.is_open
        ):
            return with_model(reading, own, before, model.ask, model.shortlist)
        return own

    return consult


def _disagrees(other: _Version, best: _Version) -> bool:
    def figures(version: _Version) -> list[tuple[object, ...]]:
        return [line[1:] for line in version.trial.outcome]

    is_whole = (
        other.clauses is not best.clauses and not other.questions and other.proposal.operations
    )
    return bool(is_whole) and not best.questions and figures(other) != figures(best)


def _untranslated(other: _Version, best: _Version) -> list[Operation]:
    """Questions about numbered clauses or deletions that only the other language has."""
    numbers = {clause.number for clause in best.clauses} | {None}
    alone = [clause.evidence for clause in other.clauses if clause.number not in numbers]
    touched = {operation.target_hash for operation in best.proposal.operations}
    return [
        question
        for question in other.questions
        if (len(numbers) > 1 and question.evidence in alone)
        or (
            not best.questions
            and any(
                op.action == "DELETE" and op.target_hash not in touched for op in question.suggested
            )
        )
    ]


def _disagreement(other: _Version, best: _Version) -> Operation:
    ours = [(operation.target_hash, operation.values) for operation in best.proposal.operations]
    differing = [
        op for op in other.proposal.operations if (op.target_hash, op.values) not in ours
    ] or other.proposal.operations
    reason = "The Russian and the English text of the amendment say different things."
    return Operation(
        action="UNRESOLVED", reason=reason, evidence=differing[0].evidence, suggested=differing
    )


def _unread_pages(document: ParsedDocument) -> list[Operation]:
    return [
        Operation(
            action="UNRESOLVED",
            reason=f"Page {page} could not be read, and may change a line.",
            evidence=Evidence(quote=f"Page {page}", page=page),
        )
        for page in document.unread_pages
    ]
