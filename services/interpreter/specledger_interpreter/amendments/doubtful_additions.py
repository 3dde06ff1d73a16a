"""A name with a count and a price that is, for all that, no new line, or not with those figures."""

from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.tokens import Token


def weigh_addition(finding: Finding, facts: Facts) -> Finding:
    change = next((s for s in finding.steps if isinstance(s, Change) and s.values.name), None)
    if change is None or change.kind not in ("add", "replace") or finding.problem:
        return finding
    name = change.values.name
    if change.kind == "add" and _is_not_ordered(facts):
        finding.doubt = f"It does not say that “{name}” is a new line."
        finding.options.append(Option())
    elif counts_by_another_line(facts):
        finding.problem = f"It gives no quantity for “{name}”."
    elif step := _price_that_is_a_step(change, facts):
        finding.problem = f"It is not clear what {step} stands for."
    elif change.kind == "replace" and (part := _partial_swap(change, facts)):
        part.claims = finding.options[0].claims
        finding.options.insert(0, part)
        finding.doubt = "It may strike out only some of the line's quantity."
    return finding


def _is_not_ordered(facts: Facts) -> bool:
    statement = facts.statement
    is_denied = any(
        one.has("not") and not one.has("number") and _is_of_ordering(other)
        for one, other in pairwise(statement.tokens)
    )
    is_elsewhere = statement.has("lapsing", "elsewhere", "thwart", "delay")
    return (is_denied or is_elsewhere) and not statement.has("add", "replace", "instead")


def _is_of_ordering(token: Token) -> bool:
    return token.has("put", "unsupplied") or token.text in ("added", "included", "включается")


def counts_by_another_line(facts: Facts) -> bool:
    """ "Two for each cabinet", "в том же количестве, что и столы"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    lines = {target.first for target in facts.targets.named if target.lines and not target.doubt}
    counts = [value for value in facts.values if value.kind in ("count", "bare")]
    is_per_line = any(
        tokens[at].has("each") and at + 1 in lines
        for value in counts
        for at in range(value.at + 1, min(value.at + 4, len(tokens)))
        if not any(token.figure for token in tokens[value.at + 1 : at])
    )
    is_the_same = statement.has("same") and statement.has("qty") and not counts
    return is_per_line or (
        is_the_same and not statement.has("replace", "instead", "again", "restate")
    )


def _price_that_is_a_step(change: Change, facts: Facts) -> str | None:
    """ "Is replaced by B for an extra £20 each"."""
    steps = (v for v in facts.figures if v.kind == "money" and v.role == "by")
    own = (value.text for value in steps if value.amount == change.values.price)
    return next(own, None) if change.kind == "replace" else None


def _partial_swap(change: Change, facts: Facts) -> Option | None:
    """ "Five chairs are replaced", where there are twenty."""
    tokens, line = facts.statement.passage.tokens, facts.index.lines[change.lines[0]]
    first = next((t.first for t in facts.targets.named if line in t.lines and not t.exact), None)
    count = change.values.qty
    if first is None or count is None or not count < (line.qty or 0):
        return None
    is_counted = any(v.amount == count and 0 < first - v.at < 4 for v in facts.figures)
    if not (is_counted or any(token.has("portion") for token in tokens[max(first - 3, 0) : first])):
        return None
    fewer = Change(kind="move", field="qty", lines=change.lines[:1], amount=-count)
    return Option([fewer, Change(kind="add", values=change.values)])
