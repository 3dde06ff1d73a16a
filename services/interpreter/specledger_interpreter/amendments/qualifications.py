"""A sentence that changes nothing itself, but holds back or narrows what the others change."""

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.settling import Part

_CONDITION = "The change depends on a condition, and the document does not show that it is met."
_EXCEPTION = "It makes an exception that could not be placed."
_PART = "It ends a part of the contract, and which part is not clear."


def doubt_the_qualified(readings: list[ClauseReading], parts: list[Part]) -> None:
    idle = [
        facts
        for reading in readings
        for facts, finding in zip(reading.facts, reading.findings, strict=True)
        if not finding.steps
    ]
    is_awaited = any(map(_sets_a_condition, idle))
    is_narrowed = any(map(_singles_out_a_site, idle))
    goes_on = any(map(_lets_a_line_go_on, idle))
    for finding in (part.finding for part in parts if part.finding.steps):
        sweeps = [s for s in finding.steps if isinstance(s, Change) and s.all_but and not s.lines]
        if is_awaited:
            finding.problem = finding.problem or _CONDITION
        if is_narrowed and any(sweep.field for sweep in sweeps):
            finding.doubt = finding.doubt or _EXCEPTION
        if (is_narrowed or goes_on) and any(sweep.kind == "delete" for sweep in sweeps):
            finding.problem = finding.problem or _PART


def _sets_a_condition(facts: Facts) -> bool:
    """ "This Amendment is conditional on", "пункт 1 вступает в силу после согласования"."""
    statement, tokens = facts.statement, facts.statement.tokens
    is_of_itself = any(t.has("amendment", "point", "changes") for t in tokens[:2])
    if not is_of_itself or statement.has("void", "keep") or any(t.days for t in tokens):
        return False
    is_put_off = statement.has("not") and statement.has("since") and statement.has("until")
    is_only_signed = statement.has("signing")
    return (statement.has("precedent") or is_put_off) and not is_only_signed


def _singles_out_a_site(facts: Facts) -> bool:
    """ "This applies to Leeds only", "исключение — склад"."""
    statement = facts.statement
    is_local = any(token.is_site for token in statement.tokens)
    is_apart = statement.has("topic", "logistics") or facts.figures or facts.targets.named
    is_spared = statement.keeps and statement.has("price", "cost")
    return is_local and statement.has("only", "except") and not (is_apart or is_spared)


def _lets_a_line_go_on(facts: Facts) -> bool:
    statement = facts.statement
    goes_on = any(t.text.lower().startswith(("continu", "продолжа")) for t in statement.tokens)
    is_named = any(not target.doubt for target in facts.targets.named)
    return goes_on and is_named and not statement.has("topic", "not")
