"""A row's figures as the new values of its line: differences added, and tax taken out."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from specledger_common.lines import CENT, Line, LineValues, to_cents
from specledger_interpreter.amendments.arithmetic import (
    Unworkable,
    changed,
    field_name,
    own_basis,
    tax_factor,
)
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.introductions import Introduction
from specledger_interpreter.tables import PricedRow
from specledger_interpreter.terms import tax_basis_of
from specledger_interpreter.totals import amount_of
from specledger_interpreter.vocabulary import says

_ROUND_STEPS = tuple(map(Decimal, ("100", "10", "1", "0.5", "0.1", "0.05")))
_FIELDS = ("qty", "price", "sum")


def with_field_of_old_value(row: PricedRow, line: Line) -> PricedRow:
    """Under a bare "was" and "now", the old figure shows which of the line's is meant."""
    stated = row.before.stated() if row.before and row.is_vague else {}
    if len(stated) != 1:
        return row
    ((guessed, old),) = stated.items()
    fitting = [name for name in _FIELDS if getattr(line, name) == old]
    if not fitting or guessed in fitting:
        return row
    if "qty" in fitting and len(fitting) > 1:
        problem = f"It is not clear which figure of “{line.name}” the row changes."
        return replace(row, problem=row.problem or problem)
    moved = {guessed: None, fitting[0]: getattr(row.values, guessed)}
    before = LineValues.model_validate({fitting[0]: old})
    return replace(row, values=row.values.model_copy(update=moved), before=before)


def with_differences_added(row: PricedRow, line: Line, introduction: Introduction) -> PricedRow:
    steps = row.steps or _told_price_step(row, introduction)
    if not steps or row.values.price not in (None, line.price, steps.get("price")):
        return row
    if "qty" in steps and line.price and steps.get("price") == steps["qty"] * line.price:
        # "Effect on price" is on the price of the contract.
        steps = {"qty": steps["qty"], "sum": steps["price"]}
    falls = introduction.has("down") and not introduction.has("up")
    after = line
    try:
        for role, step in steps.items():
            if role != "sum" or len(steps) == 1:
                after = changed(after, _change(role, -abs(step) if falls else step, introduction))
    except Unworkable as error:
        return replace(row, problem=str(error))
    moved = abs(amount_of(after) - amount_of(line))
    if "sum" in steps and abs(moved - abs(steps["sum"])) > Decimal("0.01"):
        return row
    figures = {name: getattr(after, name) for name in _FIELDS}
    before = LineValues(qty=line.qty, price=line.price)
    problem = None if row.steps else row.problem
    return replace(
        row, values=row.values.model_copy(update=figures), before=before, problem=problem
    )


def with_lone_amount_placed(row: PricedRow, line: Line) -> PricedRow:
    """A "fee" with no quantity beside it is the line's price or its sum, whichever it is like."""
    values, amount = row.values, row.values.price
    if not (amount and amount == values.sum and values.qty is None and line.price and line.sum):
        return row
    if min(amount, line.price, line.sum) < 0:
        return row
    gaps = {name: abs((amount / getattr(line, name)).ln()) for name in ("price", "sum")}
    near, far = sorted(gaps, key=lambda name: gaps[name])
    if line.price != line.sum and gaps[near] * 2 > gaps[far]:
        problem = "The table does not say whether its amounts are for one unit or for all."
        return replace(row, problem=row.problem or problem)
    return replace(row, values=values.model_copy(update={far: None}))


def against_percentage(row: PricedRow, line: Line, introduction: Introduction) -> str | None:
    """Why a new price is not what the document's own percentage makes of the old."""
    new, old = row.values.price, line.price
    if not new or not old or new in (old, line.price_gross) or row.steps:
        return None
    # A round price may have been rounded to just that.
    steps = (step for step in _ROUND_STEPS if new % step == 0 and step * 20 <= new)
    slack = next(steps, CENT)
    factors = {Decimal(1), tax_factor(line) or Decimal(1)}
    results = [old * (1 + step / 100) for step in introduction.percentages]
    if not results or any(abs(r * f - new) < slack + CENT for r in results for f in factors):
        return None
    return (
        f"The text makes the {field_name('price')} of “{line.name}” "
        f"{to_cents(results[0]):f}, and the table {new:f}."
    )


def without_tax(row: PricedRow, line: Line, introduction: Introduction) -> PricedRow:
    """A row that gives only prices with tax, for a line that is priced without."""
    values = row.values
    basis = values.tax_basis or _told_basis(introduction)
    is_same = values.price is not None and line.price in (
        values.price,
        getattr(row.before, "price", None),
    )
    if basis != "gross" or own_basis(line) != "net" or is_same or not (values.price or values.sum):
        return row
    factor = 1 + values.tax_rate / 100 if values.tax_rate is not None else tax_factor(line)
    if factor is None:
        problem = f"The table includes tax, “{line.name}” is priced without, and no rate is known."
        return replace(row, problem=row.problem or problem)
    figures: dict[str, Any] = {"tax_basis": "net"}
    for name in ("price", "sum"):
        if (gross := getattr(values, name)) is not None:
            figures |= {name: to_cents(gross / factor), f"{name}_gross": gross}
    before = row.before and row.before.model_copy(update=_net_of(row.before, line))
    return replace(row, values=values.model_copy(update=figures), before=before)


def _net_of(before: LineValues, line: Line) -> dict[str, Decimal]:
    factor = tax_factor(line) or Decimal(1)
    stated = before.stated()
    return {name: to_cents(stated[name] / factor) for name in ("price", "sum") if name in stated}


def _told_basis(introduction: Introduction) -> str | None:
    """From the introduction, or from a sentence on the prices just under the table."""
    last = introduction.tables[-1].block
    below = [
        facts.words
        for reading in introduction.readings
        for facts in reading.facts
        if reading.clause.block == last + 1
        and facts.statement.has("price")
        and not any(value.kind == "money" for value in facts.values)
    ]
    return next(filter(None, map(tax_basis_of, [*introduction.sentences, *below])), None)


def _told_price_step(row: PricedRow, introduction: Introduction) -> dict[str, Decimal]:
    """ "Prices rise by the following amounts"."""
    amount = row.values.price or row.values.sum
    is_told = introduction.has("up", "down") and introduction.says("by")
    is_of_prices = any(says(words, "prose.pricing") for words in introduction.sentences)
    is_alone = row.values.qty is None and row.before is None
    return {"price": amount} if amount and is_told and is_of_prices and is_alone else {}


def _change(role: str, step: Decimal, introduction: Introduction) -> Change:
    if role != "percent":
        return Change.model_validate({"kind": "move", "field": role, "amount": step})
    change = Change(kind="percent", field="price", amount=step)
    for reading in introduction.readings:
        if rounding := reading.passage.rounding:
            return change.model_copy(update={"round_to": rounding.step, "rounding": rounding.way})
    return change
