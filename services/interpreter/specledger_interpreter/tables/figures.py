"""One row's figures: settled where they are ambiguous, and checked against each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product

from specledger_common.amounts import DecimalMark, Figure, parse_amount
from specledger_common.lines import CENT, to_cents
from specledger_interpreter.tables.arithmetic import ONE, multiplies_to, with_tax
from specledger_interpreter.terms import USUAL_TAX_RATES

FIGURE_ROLES = ("qty", "price", "periods", "sum", "price_gross", "sum_gross", "tax_rate")
_BOTH = re.compile(r"(?:→|->|=>) ?(?P<new>.+)|\((?:was|previously|было|ранее):? (?P<old>.+)\)")
_MONTHS = re.compile(r"(?<![\d.,])\d{1,2}(?![\d.,%]| %)")


@dataclass(slots=True)
class Hints:
    """What may explain a sum that is not plainly quantity times price."""

    periods: list[Decimal] = field(default_factory=list)
    tax_rate: Decimal | None = None
    sum_may_be_gross: bool = False
    # The price is for so many units, or for so many of the sum's periods, or is in pence.
    divisors: list[Decimal] = field(default_factory=list)


@dataclass(slots=True)
class Settled:
    values: dict[str, Decimal]
    confirmed: bool = False
    problem: str | None = None


def settle(figures: dict[str, Figure], hints: Hints) -> Settled:
    values = {role: figures[role].value for role in FIGURE_ROLES if role in figures}
    if any(figure.words_disagree for figure in figures.values()):
        return Settled(values, problem="an amount in words differs from its digits")
    if not ("qty" in values and "price" in values and "sum" in values):
        return Settled(values)
    readings = product(*(figures[role].readings for role in ("qty", "price", "sum")))
    for qty, price, total in readings:
        reading = values | {"qty": qty, "price": price, "sum": total}
        if (found := next(_explanations(reading, figures, hints), None)) is not None:
            return Settled(reading | found, confirmed=True)
    times = f" × {values['periods']:f}" if "periods" in values else ""
    factors = f"{values['qty']:f} × {values['price']:f}{times}"
    return Settled(values, problem=f"{factors} is not the printed {values['sum']:f}")


def old_and_new(figure: Figure, mark: DecimalMark) -> tuple[Decimal, Figure] | None:
    """From one cell: "80 → 90", or "90 (was 80)"."""
    found = _BOTH.fullmatch(figure.suffix)
    other = parse_amount(found["new"] or found["old"], mark) if found else None
    if found is None or other is None or other.suffix:
        return None
    return (figure.value, other) if found["new"] else (other.value, replace(figure, suffix=""))


def numbers_in(heading: str) -> list[Decimal]:
    """The 12 of "cost for 12 months"."""
    return [Decimal(number) for number in _MONTHS.findall(heading) if int(number) > 1]


def _explanations(
    values: dict[str, Decimal], figures: dict[str, Figure], hints: Hints
) -> Iterator[dict[str, Decimal]]:
    """The fields to correct, for each way in which the figures agree."""
    price, total = values["price"], values["sum"]
    count = values["qty"] * values.get("periods", ONE)
    if multiplies_to(count, price, total):
        yield {}
    if any(multiplies_to(count / divisor, price, total) for divisor in hints.divisors):
        yield {}
    if total < 0 and multiplies_to(-count, price, total):
        yield {"qty": -values["qty"]}
    if discount := figures.get("discount"):
        # The price that counts is the one paid, so that a later change of quantity keeps it.
        off = abs(discount.value)
        by_amount = () if discount.percent or not count else (price - off, price - off / count)
        for paid in (price * (1 - off / 100), *by_amount):
            if multiplies_to(count, to_cents(paid), total):
                yield {"price": to_cents(paid)}
    if "periods" not in values:
        yield from ({"periods": n} for n in hints.periods if multiplies_to(count * n, price, total))
    yield from _with_tax_added(values, figures.get("tax"), hints, count)


def _with_tax_added(
    values: dict[str, Decimal], tax: Figure | None, hints: Hints, count: Decimal
) -> Iterator[dict[str, Decimal]]:
    price, total = values["price"], values["sum"]
    if tax and multiplies_to(count, price, total - tax.value):
        yield {"sum": total - tax.value, "sum_gross": total}
    stated = values.get("tax_rate") or hints.tax_rate
    for rate in (stated,) if stated else USUAL_TAX_RATES:
        is_taxed = abs(with_tax(count * price, rate) - total) <= CENT * (1 + abs(count) / 2)
        if is_taxed and (hints.sum_may_be_gross or "tax_rate" in values):
            yield {"sum": to_cents(count * price), "sum_gross": total, "tax_rate": rate}
