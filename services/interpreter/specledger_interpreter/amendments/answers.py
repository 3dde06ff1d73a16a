"""Asks a model about one clause, and believes only what the verifier can see in the text."""

from dataclasses import replace

from specledger_common.folding import fold_name
from specledger_common.lines import Line, LineValues
from specledger_interpreter.amendments.arithmetic import Unworkable
from specledger_interpreter.amendments.changes import AskModel, Change, ClauseAnswer, ClauseQuestion
from specledger_interpreter.amendments.corroboration import corroborated
from specledger_interpreter.amendments.effects import operations_of
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.index import LineIndex, key_of
from specledger_interpreter.amendments.new_lines import line_values
from specledger_interpreter.amendments.reading import ClauseReading, conclusion, lines_touched
from specledger_interpreter.amendments.vetting import overlap, vetted

_DISAGREES = "The model reads this clause otherwise than the rules do."


def with_model(
    reading: ClauseReading,
    own: Finding,
    before: str,
    ask: AskModel,
    shortlist: int,
    *,
    is_suspect: bool = False,
) -> Finding:
    """`own` is what code made of the clause. Where that is certain, only a total overturns it.

    A suspect clause is one that code passed over, in a document whose total is not met.
    """
    index = reading.facts[0].index
    lines = _shortlist(reading, own, index, shortlist)
    answer = ask(
        ClauseQuestion(
            clause=reading.clause.text,
            before=before,
            language=reading.clause.language,
            lines=lines,
            line_count=len(index.live()),
        )
    )
    if answer.failure:
        return _noting(own, answer.failure)
    assigned = _assigned(answer, reading)
    theirs = _concluded(
        list(map(vetted, assigned, reading.facts, reading.findings)), answer, reading
    )
    if own.is_open and theirs.is_open and (findings := corroborated(assigned, reading)):
        second = _concluded(findings, answer, reading)
        theirs = second if not second.is_open or (theirs.problem and not second.problem) else theirs
    theirs.spared = own.spared
    if own.is_open:
        return _settled_or_suggested(own, theirs, index)
    if is_suspect and theirs.steps and not theirs.problem and _is_pinned(theirs, reading):
        return replace(theirs, options=[theirs.options[0], *own.options], doubt=_DISAGREES)
    if theirs.is_open or not theirs.steps or _effect(theirs, index) == _effect(own, index):
        return own
    return replace(own, options=[*own.options, theirs.options[0]], doubt=_DISAGREES)


def _concluded(findings: list[Finding], answer: ClauseAnswer, reading: ClauseReading) -> Finding:
    index = reading.facts[0].index
    finding = conclusion(replace(reading, findings=findings), index)
    problem = finding.problem or overlap(answer.changes, index)
    return replace(finding, reader=answer.reader, problem=problem)


def _is_pinned(theirs: Finding, reading: ClauseReading) -> bool:
    """With a free choice of line, some figure or other would meet the total by chance."""
    named = {line.name_hash for facts in reading.facts for line in facts.targets.lines}
    return not theirs.doubt or lines_touched(theirs.options[0]) <= named


def _settled_or_suggested(own: Finding, theirs: Finding, index: LineIndex) -> Finding:
    if not theirs.is_open:
        return theirs
    if not theirs.steps or (theirs.problem and own.steps):
        return own
    # An unsupported answer is the first candidate, and a stated total may yet confirm it.
    rivals = [option for option in own.options if option.steps and not own.problem]
    candidates = [
        name_hash
        for step in theirs.steps
        if isinstance(step, Change)
        for name_hash in step.lines
        if name_hash in index.lines
    ]
    return replace(
        theirs,
        options=theirs.options + rivals,
        candidates=list(dict.fromkeys(candidates + own.candidates)),
        about=own.about,
        announces=False,
        orders=own.orders,
        printed_name=own.printed_name,
        unbound=own.unbound,
    )


def _noting(own: Finding, failure: str) -> Finding:
    return replace(
        own,
        problem=own.problem and f"{own.problem} {failure}",
        doubt=own.doubt and f"{own.doubt} {failure}",
    )


def _shortlist(reading: ClauseReading, own: Finding, index: LineIndex, size: int) -> list[Line]:
    """Every live line if they fit; else those named, then those sharing a rare word or a price."""
    live = index.live()
    if len(live) <= size:
        return live
    scores = dict.fromkeys(
        own.candidates
        + [line.name_hash for facts in reading.facts for line in facts.targets.lines],
        10.0,
    )
    for key in {key_of(token.text) for token in reading.passage.tokens if token.kind == "word"}:
        for name_hash in index.by_word.get(key, ()):
            scores[name_hash] = scores.get(name_hash, 0) + 1 / len(index.by_word[key])
    stated = {value.amount for facts in reading.facts for value in facts.values}
    best = sorted(live, key=lambda line: -scores.get(line.name_hash, 0) - (line.price in stated))
    return index.live(line.name_hash for line in best[:size])


def _assigned(answer: ClauseAnswer, reading: ClauseReading) -> list[list[Change]]:
    """Each change goes to the statement that it fits best."""
    assigned: list[list[Change]] = [[] for _ in reading.facts]
    for change in answer.changes:
        at = max(range(len(reading.facts)), key=lambda each: _fit(change, reading.facts[each]))
        assigned[at].append(_completed(change, reading.facts[at]))
    return assigned


def _fit(change: Change, facts: Facts) -> int:
    amounts = {
        abs(amount)
        for amount in (change.amount, change.values.price, change.values.sum)
        if amount is not None
    }
    statement = facts.statement
    words = fold_name(statement.passage.words(statement.places[0], statement.places[-1]))
    return (
        4 * any(value.amount in amounts for value in facts.values)
        + 2 * any(line.name_hash in change.lines for line in facts.targets.lines)
        + 2 * (bool(change.values.name) and fold_name(change.values.name or "") in words)
        + (change.kind == "delete" and statement.has("delete", "void", "end", "unsupplied"))
    )


def _completed(change: Change, facts: Facts) -> Change:
    """Keeps only what the verifier checks. Dates, sections and the tax basis come from the text."""
    basis = next(
        (
            v.basis
            for v in facts.values
            if v.kind == "money" and v.amount == abs(change.amount or 0)
        ),
        None,
    )
    values = LineValues(name=change.values.name)
    if change.kind in ("add", "replace") and change.values.name:
        former = (
            facts.index.lines.get(change.lines[0])
            if change.kind == "replace" and change.lines
            else None
        )
        seen = line_values(facts, change.values.name, former).stated()
        said = {name: getattr(change.values, name) for name in ("qty", "price", "sum")}
        carried = {
            name: getattr(former, name)
            for name in ("qty", "price")
            if former and said[name] is None
        }
        values = LineValues(**seen | said | carried)
    lines = [] if change.kind == "add" else list(dict.fromkeys(change.lines))
    return Change(
        kind=change.kind,
        lines=lines,
        all_but=change.all_but,
        field=change.field,
        amount=change.amount,
        basis=basis,
        values=values,
    )


def _effect(finding: Finding, index: LineIndex) -> list[tuple[object, ...]] | None:
    working = LineIndex(index.lines.values())
    try:
        for step in finding.steps:
            for operation in operations_of(step, working) if isinstance(step, Change) else [step]:
                working.apply(operation)
    except (Unworkable, ValueError):
        return None
    return [(fold_name(line.name), line.qty, line.price, line.sum) for line in working.live()]
