"""Everything that an unsettled statement might do to the lines that it names.

The words only rule readings out here. It takes a stated total to choose one: see `solving`.
"""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product

from specledger_common.lines import Line
from specledger_interpreter.amendments.accounting import is_loose
from specledger_interpreter.amendments.changes import Change, ChangeKind, Field
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Claim, Facts, Finding, Option
from specledger_interpreter.amendments.names import is_known, quoted_names, unquoted_name
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.removals import DELETING
from specledger_interpreter.amendments.sections import described_section
from specledger_interpreter.amendments.value import Value
from specledger_interpreter.amendments.verifier import verify

_MOST_LINES = 8
_MOST_GUESSES = 300
# No total shows whether a condition is met, or what a line is to be called.
_BEYOND_A_TOTAL = ("temporary", "proviso", "if", "option")
_OF_NAMES = ("rename", "replace", "wording")


def guesses(facts: Facts, own: Finding, reading: ClauseReading) -> list[Option]:
    """Empty where the statement is at fault, or says what no total can show."""
    if _is_beyond_a_total(facts):
        return []
    options = [] if own.problem else list(own.options)
    readings = [changes] if own.problem and (changes := _own_changes(facts, own)) else []
    if not (_may_give_a_name(facts, own) or _is_borne_out(facts, own)):
        readings += islice(_readings(facts, _groups(facts, reading)), _MOST_GUESSES)
        # A line that is named in full is no background, and may change in what no total shows.
        options += [] if own.in_full and not facts.figures else _as_nothing(facts)
    return options + [option for changes in readings if (option := _checked(changes, facts))]


def _is_beyond_a_total(facts: Facts) -> bool:
    statement = facts.statement
    return bool(
        statement.has(*_BEYOND_A_TOTAL)
        or facts.targets.problem
        or any(token.figure and token.figure.words_disagree for token in statement.tokens)
    )


def _may_give_a_name(facts: Facts, own: Finding) -> bool:
    return (
        facts.statement.has(*_OF_NAMES)
        or any(step.values.name for step in own.steps)
        or any(not target.lines for target in facts.targets.named)
        or any(not is_known(name, facts) for name in quoted_names(facts))
    )


def _own_changes(facts: Facts, own: Finding) -> list[Change]:
    """What code made of it, where some figure was in the way and every new name is set off."""
    changes = [step for step in own.steps if isinstance(step, Change)]
    seen = [*quoted_names(facts), unquoted_name(facts)]
    known = {line.name for target in facts.targets.named for line in target.gone}
    known |= {name.text for name in seen if name and name.marked}
    names = {change.values.name for change in changes if change.values.name}
    is_sound = len(changes) == len(own.steps) and names <= known
    return changes if is_sound else []


def _groups(facts: Facts, reading: ClauseReading) -> list[list[str]]:
    """Each line named, all of them, and a section. With none named, those of its clause."""
    mentions = facts.statement.mentions or reading.passage.mentions
    fitting = [facts.index.live(mention.lines) for mention in mentions]
    named = [lines for lines in fitting if 0 < len(lines) <= _MOST_LINES]
    groups: list[list[Line]] = [[line] for lines in named for line in lines]
    groups += [*named, *map(list, islice(product(*named), _MOST_LINES))]
    groups += [facts.targets.lines, [line for lines in named for line in lines]]
    groups.append(facts.index.live(described_section(facts.statement, facts.index)))
    distinct = {tuple(sorted({line.name_hash for line in group})) for group in groups}
    return [list(hashes) for hashes in sorted(distinct) if hashes]


def _readings(facts: Facts, groups: list[list[str]]) -> Iterator[list[Change]]:
    figures = [value for value in facts.values if value.role != "old" and value.field != "tax"]
    for lines in [[], *groups] if any(value.kind == "percent" for value in figures) else ():
        for value in (value for value in figures if value.kind == "percent"):
            yield from ([change] for change in _changes(value, "price", lines, all_but=True))
    for lines in groups:
        if _may_strike_out(facts):
            yield [Change(kind="delete", lines=lines)]
        counts = [(v, change) for v in figures for change in _changes(v, "qty", lines)]
        prices = [(v, change) for v in figures for change in _changes(v, "price", lines)]
        yield from ([change] for _, change in counts + prices)
        yield from (
            [count, price]
            for (one, count), (other, price) in product(counts, prices)
            if one is not other
        )


def _may_strike_out(facts: Facts) -> bool:
    statement = facts.statement
    is_told = statement.has(*DELETING, "not", "lapsing", "back") or not facts.figures
    return is_told and not statement.has("add", "again", "up", "extra")


def _changes(
    value: Value, field: Field, lines: list[str], *, all_but: bool = False
) -> Iterator[Change]:
    if value.kind == ("money" if field == "qty" else "count"):
        return
    if value.kind == "percent" and (value.field == "qty") != (field == "qty"):
        return
    step: ChangeKind = "percent" if value.kind == "percent" else "move"
    ways: list[tuple[ChangeKind, Decimal]] = []
    # So much each, with no word of a rise, is a new line's price as likely as a step.
    is_a_rate = value.role == "plain" and value.each and value.field and not value.sign
    if (value.role != "to" or value.is_onto) and not is_a_rate:
        ways += [(step, sign * value.amount) for sign in ((value.sign,) if value.sign else (1, -1))]
    if step == "move" and value.role != "by":
        ways.append(("set", value.amount))
    basis = value.basis if field == "price" and step == "move" else None
    for kind, amount in ways:
        yield Change(
            kind=kind, lines=lines, all_but=all_but, field=field, amount=amount, basis=basis
        )


def _checked(changes: list[Change], facts: Facts) -> Option | None:
    """The verifier has no objection once the figures that a total can vouch for are set aside."""
    used = {
        abs(amount)
        for change in changes
        for amount in (change.amount, change.values.qty, change.values.price, change.values.sum)
        if amount is not None
    }
    spare = [value for value in facts.values if value.amount not in used]
    totals = [value for value in spare if _may_be_a_total(value, facts)]
    idle = [value for value in spare if is_loose(value) or _is_a_year(value)]
    values = [value for value in facts.values if value not in totals + idle]
    finding = verify(changes, replace(facts, values=values))
    if finding.problem:
        return None
    return Option(list(changes), finding.options[0].claims + _claims(totals, facts))


def _as_nothing(facts: Facts) -> list[Option]:
    """It only gives the background or a total, if its lines have sums that would show a change."""
    totals = [value for value in facts.figures if _may_be_a_total(value, facts)]
    rest = [value for value in facts.figures if value not in totals and value.field != "tax"]
    orders = facts.statement.has(*(action for action in ACTIONS if action != "set"))
    if (orders and not totals) or not all(line.sum for line in facts.targets.lines):
        return []
    is_idle = all(is_loose(value) and value.unit not in ("name", "piece") for value in rest)
    return [Option(claims=_claims(totals, facts))] if is_idle else []


def _may_be_a_total(value: Value, facts: Facts) -> bool:
    """Whatever it is called, it is far more than any named line's price."""
    prices = [line.price for line in facts.targets.lines if line.price]
    is_large = all(value.amount > 2 * price for price in prices)
    return value.kind == "money" and value.role != "old" and value.field != "tax" and is_large


def _is_a_year(value: Value) -> bool:
    return value.text.isdecimal() and 2000 < value.amount < 2050 and value.role == "plain"


def _claims(totals: list[Value], facts: Facts) -> list[Claim]:
    rates = [value for value in facts.values if value.kind == "percent" and value.field == "tax"]
    return [Claim(totals, firm=True, rates=rates)] if totals else []


def _is_borne_out(facts: Facts, own: Finding) -> bool:
    """Code's reading accounts for a line's own sum, which another would take for a step."""
    has_a_sum = any(value.kind == "money" and value.field == "sum" for value in facts.figures)
    return has_a_sum and bool(own.steps) and not (own.problem or own.options[0].claims)
