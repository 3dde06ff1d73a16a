"""Reads a new quantity or price by trying each figure in each part, and keeping what verifies."""

from dataclasses import replace
from decimal import Decimal
from itertools import islice, product

from specledger_common.lines import Line
from specledger_interpreter.amendments.arithmetic import changed, on_every_basis, own_basis
from specledger_interpreter.amendments.changes import Basis, Change, Field
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.scope import scope_of
from specledger_interpreter.amendments.support import can_be
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.amendments.verifier import verify

_MOST_READINGS = 48
# With no line named, so many are tried against a stated total.
MOST_RIVALS = 24


def read_figures(facts: Facts) -> Finding | None:
    """None where no figure can be a change."""
    named = facts.targets.named
    if in_turn := _respectively(facts):
        return in_turn
    groups = _line_groups(facts)
    findings = [finding for lines in groups if (finding := _best(facts, lines))]
    if not findings:
        return None
    findings.sort(key=_rank)
    best = findings[0]
    if not named and not best.is_open and any(not other.is_open for other in findings[1:]):
        best.doubt = "It names no line of the specification."
    if best.is_open:
        best.options += [
            option for other in findings[1:] if not other.problem for option in other.options
        ]
        best.candidates = [line.name_hash for target in named for line in target.lines]
    return best


def read_group_change(facts: Facts) -> Finding | None:
    """An indexation or a discount of every line, or of a section."""
    steps = [value for value in facts.figures if value.kind == "percent" and value.field != "tax"]
    steps = steps or [
        value
        for value in facts.figures
        if value.role == "by" and value.each and facts.statement.has("all")
    ]
    if not steps or not steps[0].sign:
        return _one_count_for_all(facts)
    value = steps[0]
    if value.field == "total" and any(other.kind == "money" for other in facts.values):
        return None
    change = Change(
        kind="percent" if value.kind == "percent" else "move",
        field="qty" if value.field == "qty" else "price",
        amount=value.sign * value.amount,
        basis=value.basis if value.kind == "money" else None,
    )
    return _for_its_scope(change, facts)


def _one_count_for_all(facts: Facts) -> Finding | None:
    """ "The number of sites under every service becomes 6"."""
    figures, statement = facts.figures, facts.statement
    tokens = statement.passage.tokens
    is_of_all = any(
        t.has("goods", "row") for at in statement.where("all") for t in tokens[at : at + 3]
    )
    if len(figures) != 1 or figures[0].field != "qty" or figures[0].role not in ("to", "plain"):
        return None
    is_alike = len({line.qty for line in facts.index.live()}) == 1
    change = Change(kind="set", field="qty", amount=figures[0].amount)
    return _for_its_scope(change, facts) if is_of_all and is_alike else None


def _for_its_scope(change: Change, facts: Facts) -> Finding | None:
    scope = scope_of(facts, change)
    if scope.lines is None:
        return None
    chosen = [
        line.name_hash
        for line in facts.index.live()
        if (line.name_hash in scope.lines) != scope.whole
    ]
    return verify([change.model_copy(update={"lines": chosen, "all_but": scope.whole})], facts)


def _respectively(facts: Facts) -> Finding | None:
    """ "A and B become 5 and 7 respectively"."""
    named, figures = facts.targets.named, facts.figures
    if (
        not facts.statement.has("respectively")
        or not 1 < len(named) == len(figures)
        or any(len(t.lines) != 1 for t in named)
    ):
        return None
    changes = []
    for target, value in zip(named, figures, strict=True):
        value.role, value.sign = figures[0].role, figures[0].sign
        own = _best(
            replace(facts, values=[value], targets=replace(facts.targets, named=[target])),
            target.lines,
        )
        changes += [step for step in (own.steps if own else ()) if isinstance(step, Change)]
    return verify(changes, facts)


def _line_groups(facts: Facts) -> list[list[Line]]:
    """Each choice of lines that the statement may be about."""
    named = [target for target in facts.targets.named if target.lines]
    if not facts.targets.named:
        stated = {value.amount for value in facts.values if value.role == "old"}
        live = facts.index.live()
        lines = (
            [line for line in live if not stated.isdisjoint((line.qty, line.price, line.sum))]
            if stated
            else live
        )
        return [[line] for line in lines] if len(lines) <= MOST_RIVALS else []
    choices = [
        [target.lines] if target.every else [[line] for line in target.lines[:MOST_RIVALS]]
        for target in named
    ]
    groups = [
        [line for part in parts for line in part]
        for parts in islice(product(*choices), MOST_RIVALS)
    ]
    if len(named) == 1 and 1 < len(named[0].lines) <= MOST_RIVALS and not named[0].every:
        groups.append(named[0].lines)
    if len(named) > 1 and any(target.doubt for target in named):
        groups += [target.lines[:1] for target in named]
    return [group for group in groups if group]


def _best(facts: Facts, lines: list[Line]) -> Finding | None:
    findings = sorted((verify(changes, facts) for changes in _readings(facts, lines)), key=_rank)
    if not findings:
        return None
    best = findings[0]
    rivals = _distinct(
        [
            finding
            for finding in findings
            if _rank(finding) == _rank(best) or (best.doubt and not finding.problem)
        ],
        lines[0],
    )
    if len(rivals) > 1 and not best.problem:
        best.doubt = best.doubt or "Its figures can be read in more than one way."
        best.options = [finding.options[0] for finding in rivals]
    return best


def _rank(finding: Finding) -> tuple[int, int, int]:
    unplaced = sum(len(claim.values) for claim in finding.options[0].claims)
    return 2 if finding.problem else 1 if finding.doubt else 0, unplaced, len(finding.steps)


def _distinct(findings: list[Finding], line: Line) -> list[Finding]:
    outcomes: dict[tuple[Decimal | None, ...], Finding] = {}
    for finding in findings:
        after = line
        for step in finding.steps if not finding.problem else ():
            assert isinstance(step, Change)
            after = changed(after, step)
        outcomes.setdefault((after.qty, after.price, after.sum), finding)
    return list(outcomes.values())


def _readings(facts: Facts, lines: list[Line]) -> list[list[Change]]:
    """At most one change of the quantity, one of the periods and one of the money."""
    line, hashes = lines[0], [line.name_hash for line in lines]
    parts = [_changes(facts, field, line, hashes) for field in ("qty", "periods", "price", "sum")]
    money = parts[2] + (
        parts[3]
        if line.sum is not None and line.price != line.sum and line.price is not None
        else []
    )
    combinations = product([*parts[0], None], [*parts[1], None], [*money, None])
    readings = [
        [change for change in changes if change] for changes in islice(combinations, _MOST_READINGS)
    ]
    return [changes for changes in readings if changes and not _shares_a_figure(changes, facts)]


def _shares_a_figure(changes: list[Change], facts: Facts) -> bool:
    amounts = [abs(change.amount or Decimal(0)) for change in changes]
    stated = [value.amount for value in facts.values]
    return any(amounts.count(amount) > max(stated.count(amount), 1) for amount in amounts)


def _changes(facts: Facts, field: Field, line: Line, hashes: list[str]) -> list[Change]:
    changes = []
    for value in sorted(
        facts.figures,
        key=lambda value: (
            value.basis not in (None, own_basis(line) or "net"),
            value.kind == "percent",
        ),
    ):
        basis = _basis(value, facts, line) if field in ("price", "sum") else None
        for kind, amount in (
            ("set", value.amount),
            ("move", value.sign * value.amount),
            ("percent", value.sign * value.amount),
        ):
            change = Change(kind=kind, lines=hashes, field=field, amount=amount, basis=basis)
            if can_be(value, change, line) and _is_worth_trying(value, change, facts, line):
                changes.append(change)
    return changes or _by_factor(facts, field, hashes)


def _is_worth_trying(value: Value, change: Change, facts: Facts, line: Line) -> bool:
    if change.kind == "percent":
        return change.field == ("qty" if value.field == "qty" else "price")
    others = [
        other
        for other in facts.figures
        if other is not value and other.kind == value.kind and other.role != "old"
    ]
    if (
        change.kind == "set"
        and value.role == "plain"
        and value.amount == getattr(line, change.field or "sum")
        and others
    ):
        return False
    # Where both are given, the figure on the line's own basis is the one that counts.
    own = own_basis(line) or "net"
    return value.basis in (None, own) or not any(other.basis == own for other in others)


def _basis(value: Value, facts: Facts, line: Line) -> Basis | None:
    """An old value that is the line's gross price shows that the new one is gross too."""
    if value.basis or line.price is None or own_basis(line) != "net":
        return value.basis
    gross = on_every_basis(line, line.price).get("gross")
    return (
        "gross"
        if gross != line.price and any(v.role == "old" and v.amount == gross for v in facts.values)
        else None
    )


def _by_factor(facts: Facts, field: Field, hashes: list[str]) -> list[Change]:
    statement = facts.statement
    factor = next(
        (token.variant("factor") for token in statement.tokens if token.has("factor")), None
    )
    if factor is None or field != (
        "price" if statement.has("price", "cost") and not statement.has("qty") else "qty"
    ):
        return []
    percent = (
        Decimal(-50) if factor == "2" and statement.has("down") else Decimal(factor) * 100 - 100
    )
    return (
        []
        if factor == "3" and statement.has("down")
        else [Change(kind="percent", lines=hashes, field=field, amount=percent)]
    )
