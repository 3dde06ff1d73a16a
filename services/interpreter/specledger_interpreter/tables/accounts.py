"""The running account under a change order's rows: the sum before, the changes, the sum after."""

from decimal import Decimal

_FEWEST_ROWS = 3
_MOST_ROWS = 6


def account_start(amounts: list[Decimal], are_bare: list[bool]) -> int | None:
    """Where it starts, whatever its labels are. A bare row has no number and no quantity.

    Its last amount is the sum of its others, and one of those is the sum of the rows above it.
    """
    for size in range(_FEWEST_ROWS, _MOST_ROWS + 1):
        start = len(amounts) - size
        if start < 1 or not all(are_bare[start:]):
            break
        *steps, last = amounts[start:]
        change = sum(amounts[:start], Decimal(0))
        # A subtotal, an extra and a total also add up, but the subtotal comes first.
        if change in steps[1:] and last == sum(steps) and max(steps) > abs(change) > 0:
            return start
    return None
