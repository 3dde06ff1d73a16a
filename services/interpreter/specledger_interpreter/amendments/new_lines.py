"""The fields of a line that a statement brings in: its place, quantity, price and dates."""

from datetime import date
from decimal import Decimal
from typing import Any

from specledger_common.lines import Line, LineValues
from specledger_interpreter.amendments.effects import neighbour
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.sections import described_section
from specledger_interpreter.amendments.support import is_in
from specledger_interpreter.amendments.timing import timing_of
from specledger_interpreter.amendments.values import Value

_STARTS = ("приступ", "начать", "начина", "начн", "старт", "start", "begin", "commenc")


def line_values(facts: Facts, name: str, former: Line | None = None) -> LineValues:
    """A new line's fields. What the statement leaves out is carried over from `former`."""
    timing = timing_of(facts.statement)
    fields: dict[str, Any] = _placing(facts) | {
        "name": name,
        "date_start": timing.since or _day_of_starting(facts),
        "date_end": timing.until if timing.since else None,
    }
    model = former or neighbour(fields["section"], facts.index)
    fields |= _counts(facts, model)
    if (
        former
        and fields.get("qty") is None
        and any(v.each or v.field == "price" for v in facts.values)
    ):
        fields["qty"] = former.qty
    fields |= _money(facts, fields, model)
    for field in ("qty", "price", "periods") if former else ():
        if fields.get(field) is None and (field != "price" or fields.get("sum") is None):
            fields[field] = getattr(former, field)
    if former and fields.get("price") is None and fields.get("sum") is None:
        fields["sum"] = former.sum
    return LineValues(**fields)


def _placing(facts: Facts) -> dict[str, Any]:
    statement, index = facts.statement, facts.index
    period = next((t.variant("period") for t in statement.tokens if t.has("period")), None)
    section = index.live(described_section(statement, index))
    if not section and period and len(index.by_section) > 1:
        section = [line for line in index.live() if line.billing_period == period]
    heading = section[-1].section if section else None
    free = [
        m.label
        for m in statement.mentions
        if m.label and not any(heading in (None, line.section) for line in index.live(m.lines))
    ]
    tokens = statement.passage.tokens
    after_code = [
        at + 1
        for at in statement.where("code")
        if at + 1 < len(tokens) and not tokens[at + 1].has("code")
    ]
    code = (
        statement.passage.text[tokens[after_code[0]].start :]
        .lstrip(":№# ")
        .split(" ")[0]
        .rstrip(".,;)")
        if after_code
        else None
    )
    return {
        "section": heading,
        "number": free[0] if free else None,
        "billing_period": period,
        "code": code or None,
    }


def _counts(facts: Facts, model: Line | None) -> dict[str, Any]:
    counts = [
        value
        for value in facts.values
        if value.kind in ("count", "bare") and (not value.incidental or value.amount == 1)
    ]
    months = [value for value in facts.values if value.unit == "month" and value.kind == "count"]
    if months and (len(counts) > len(months) or (model and model.periods)):
        counts = [value for value in counts if value not in months]
    else:
        months = []
    counts = [value for value in counts if not value.is_time or not value.incidental]
    counts.sort(key=lambda value: (value.incidental, value.field != "qty", value.role == "old"))
    fields: dict[str, Any] = {
        "periods": months[0].amount if months and model and model.periods else None
    }
    if counts:
        unit = facts.statement.passage.tokens[counts[0].at + 1 : counts[0].at + 2]
        fields |= {
            "qty": counts[0].amount,
            "unit": unit[0].text if unit and unit[0].has("unit") else None,
        }
    return fields


def _money(facts: Facts, fields: dict[str, Any], model: Line | None) -> dict[str, Any]:
    money = [
        value
        for value in facts.values
        if value.kind == "money" and value.field != "tax" and value.role != "old"
    ]
    money = money or [
        value for value in facts.values if value.kind == "money" and value.field != "tax"
    ]
    if any(value.basis == "net" for value in money):
        money = [value for value in money if value.basis != "gross"]
    if not money:
        return {"price": Decimal(0)} if facts.statement.has("free") else {}
    qty = fields.get("qty")
    prices = [value for value in money if value.each or value.field not in ("sum", "total")]
    first = min(prices, key=lambda value: not value.each) if prices else money[0]
    found: dict[str, Any] = {"currency": first.currency, "tax_basis": first.basis}
    if model and model.currency and is_in(first, model.currency):
        found["currency"] = model.currency
    if model and model.tax_basis == "exempt":
        found["tax_basis"] = "exempt"
    amount = -first.amount if _is_credit(first, facts) else first.amount
    if qty is None and (not prices or (model and model.price is None)):
        return found | {"sum": amount}
    if not prices or (
        first.field == "cost"
        and not first.each
        and len(money) == 1
        and qty not in (None, 1)
        and not first.period
    ):
        return found | {"sum": amount}
    if qty is None and model and model.qty is not None and not first.unit:
        found["qty"] = qty = Decimal(1)
    if qty is None and model and model.sum is not None and not (first.each or first.unit):
        # Among lump sums, a fee is the line's price and its sum alike.
        found["sum"] = amount
    return found | {"price": amount} | _sum_among(money, first, qty, fields, facts)


def _is_credit(value: Value, facts: Facts) -> bool:
    figure = facts.statement.passage.tokens[value.at].figure
    return figure is not None and (figure.value < 0 or facts.statement.has("credit"))


def _sum_among(
    money: list[Value], price: Value, qty: Decimal | None, fields: dict[str, Any], facts: Facts
) -> dict[str, Any]:
    """A stated sum that is the product over so many months gives their number too."""
    months = [
        value.amount for value in facts.values if value.unit == "month" and value.kind == "count"
    ]
    for value in money if qty else ():
        for periods in months:
            if value is not price and value.amount == price.amount * (qty or 1) * periods:
                return {"sum": value.amount, "periods": periods}
    sums = [value for value in money if value is not price and value.field == "sum"]
    return {"sum": sums[0].amount} if sums and qty else {}


def _day_of_starting(facts: Facts) -> date | None:
    """ "Приступить к которой следует 1 апреля"."""
    tokens = facts.statement.tokens
    start = next((at for at, t in enumerate(tokens) if t.text.lower().startswith(_STARTS)), None)
    days = [t.days[0] for t in tokens[start:][:7] if t.days] if start is not None else []
    return days[0] if days else None
