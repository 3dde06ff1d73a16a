"""Whether printed figures multiply out, within what their rounding allows."""

from decimal import Decimal

from specledger_common.lines import CENT

ONE = Decimal(1)
_HALF = Decimal("0.5")
_MOST_ROUNDING = Decimal("0.02")


def multiplies_to(count: Decimal, price: Decimal, total: Decimal) -> bool:
    """A price rounded to the cent may be half a cent out on every unit."""
    gap = abs(count * price - total)
    if gap <= CENT:
        return True
    step = min(CENT, ONE.scaleb(_exponent(price)))
    # On a price of a few cents, half a cent would excuse a wrong quantity.
    rounding = min(abs(count) * step * _HALF, abs(total) * _MOST_ROUNDING)
    return gap <= rounding + (_HALF if _exponent(total) >= 0 else CENT)


def with_tax(amount: Decimal, rate: Decimal) -> Decimal:
    return amount * (1 + rate / 100)


def _exponent(amount: Decimal) -> int:
    exponent = amount.as_tuple().exponent
    return exponent if isinstance(exponent, int) else 0
