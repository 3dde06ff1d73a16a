"""Every figure in a statement must be an old value, a new one, or the difference between them."""

from decimal import Decimal

from specledger_common.lines import CENT, Line, LineValues, computed_sum
from specledger_interpreter.amendments.arithmetic import Unworkable, on_every_basis, tax_factor
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.values import Value

# A line before and after.
Pair = tuple[LineValues | None, LineValues | None]

_ZERO = Decimal(0)
_TWINS_APART = 8
_USUAL_RATES = tuple(Decimal(rate) / 100 for rate in (5, 7, 10, 15, 18, 19, 20, 21, 22, 23))


def is_explained(value: Value, before: LineValues | None, after: LineValues | None) -> bool:
    """`before` is None for a new line, and `after` for a deleted one."""
    if value.kind == "percent":
        return _explains_percent(value, before, after)
    fields = {"money": ("price", "sum"), "count": ("qty",), "bare": ("qty", "price", "sum")}[
        value.kind
    ]
    if value.is_time:
        fields = ("qty", "periods")
    return any(_meets(value, field, before, after) for field in fields)


def unexplained(values: list[Value], used: set[int], pairs: list[Pair]) -> list[Value]:
    line = next((before or after for before, after in pairs), None)
    left = [
        value
        for value in values
        if value.at not in used and not is_beside_the_point(value, line) and not _fits(value, pairs)
    ]
    placed = [value for value in values if value.kind == "money" and value not in left]
    return [value for value in left if not any(_is_taxed_form(value, other) for other in placed)]


def may_be_a_total(value: Value) -> bool:
    is_no_price = not value.each and value.role != "old" and value.field != "price"
    return value.kind == "money" and (is_no_price or value.field == "total")


def is_a_twin(value: Value, used: list[Value]) -> bool:
    """ "£120 with tax (£110 without)": the second amount is the same price, and no total."""
    return value.field is None and any(
        price.basis
        and value.basis not in (None, price.basis)
        and abs(value.at - price.at) <= _TWINS_APART
        and value.amount < 2 * price.amount
        for price in used
    )


def is_loose(value: Value) -> bool:
    """A number that claims to be no figure of the line, so a total may show that it is none."""
    return value.kind != "money" and value.role == "plain" and value.field is None


def _fits(value: Value, pairs: list[Pair]) -> bool:
    olds = [pair for pair in pairs if pair[0]]
    if value.role == "old" and len(olds) > 1 and value.field != "total":
        return all(is_explained(value, *pair) for pair in olds)
    return any(is_explained(value, *pair) for pair in pairs)


def _is_taxed_form(value: Value, other: Value) -> bool:
    """The same amount with or without tax, or its tax, at one of the usual rates."""
    if value.kind != "money" or not (
        value.field == "tax" or value.basis not in (None, other.basis)
    ):
        return False
    small, large = sorted((value.amount, other.amount))
    if value.field == "tax":
        shares = [share for rate in _USUAL_RATES for share in (rate, rate / (1 + rate))]
        return any(abs(other.amount * share - value.amount) <= CENT for share in shares)
    is_in_order = (value.basis == "gross") == (value.amount == large)
    return is_in_order and any(abs(small * (1 + rate) - large) <= CENT for rate in _USUAL_RATES)


def is_beside_the_point(value: Value, line: LineValues | None) -> bool:
    """A count of something else, given with no "from", "to" or "by": a deadline, a temperature."""
    if value.incidental:
        return True
    if value.kind != "count" or value.field == "qty" or value.role not in ("plain", "either"):
        return False
    return value.unit in ("day", "week") and (
        line is None
        or line.qty is None
        or (line.unit is not None and (value.is_span or value.unit not in units_of(line.unit)))
    )


def _meets(value: Value, field: str, before: LineValues | None, after: LineValues | None) -> bool:
    old, new = _forms(value, field, before), _forms(value, field, after)
    allowed: list[Decimal] = []
    if value.role != "by":
        allowed += old.values() if value.role != "to" and not (value.is_kept and after) else ()
        allowed += new.values() if value.role != "old" or before is None else ()
    if value.role not in ("old", "to"):
        allowed += [abs(new.get(basis, _ZERO) - old.get(basis, _ZERO)) for basis in old | new]
    slack = CENT if (field in ("price", "sum") and value.basis) or value.field == "tax" else 0
    return any(abs(abs(amount) - value.amount) <= slack for amount in allowed)


def _forms(value: Value, field: str, line: LineValues | None) -> dict[str, Decimal]:
    amount = getattr(line, field, None)
    if line is None or amount is None:
        return {}
    if field in ("qty", "periods"):
        return {field: amount}
    forms = on_every_basis(line, amount)
    if (printed := getattr(line, f"{field}_gross")) is not None:
        forms["gross"] = printed
    wanted = (
        ("tax", "gross", "net")
        if value.field == "tax"
        else (value.basis,)
        if value.basis
        else ("net", "gross")
    )
    return {basis: amount for basis, amount in forms.items() if basis in wanted}


def _explains_percent(value: Value, before: LineValues | None, after: LineValues | None) -> bool:
    if value.field == "tax":
        return (
            all(tax_factor(line) in (None, 1 + value.amount / 100) for line in (after,) if line)
            or before is None
        )
    if before is None or after is None:
        return False
    precision = Decimal(1).scaleb(int(value.amount.as_tuple().exponent)) / 2
    pairs = ((getattr(before, field), getattr(after, field)) for field in ("price", "qty", "sum"))
    return any(
        old and new is not None and abs(abs(new / old - 1) * 100 - value.amount) <= precision
        for old, new in pairs
    )


def kin_fields(change: Change, line: Line) -> list[str]:
    """The fields that a stated old value of this change is compared with."""
    field = "sum" if change.field == "price" and line.price is None else change.field or "sum"
    return (
        [field, f"{field}_gross", "tax_rate", "tax_basis"] if field in ("price", "sum") else [field]
    )


def _is_swapped(value: Value, values: LineValues) -> bool:
    if value.kind == "money":
        as_sum_only = (
            value.each
            and value.amount == values.sum != values.price
            and values.qty not in (None, 1)
        )
        return value.amount == values.qty not in (values.price, values.sum, 1) or as_sum_only
    return value.kind == "count" and value.amount == values.price not in (
        values.qty,
        values.periods,
    )


def why_unexplained(value: Value, pairs: list[Pair]) -> str:
    line = next((before for before, _ in pairs if before), None)
    if value.role != "old" or line is None:
        return (
            f"The figure {value.text} does not agree with the "
            "rest of the clause, or could not be placed."
        )
    present = (
        (line.price if line.price is not None else line.sum) if value.kind == "money" else line.qty
    )
    shown = "none" if present is None else f"{present:f}"
    return (
        f"It gives {value.text} as the present value for "
        f"“{line.name}”, but the specification has {shown}."
    )


def check_new_figures(values: LineValues, former: list[Line], facts: Facts, used: set[int]) -> None:
    """Raises `Unworkable` unless a new line's figures are the clause's own, and multiply out."""
    stated = {value.amount for value in facts.values}
    product = computed_sum(values)
    for field in ("qty", "price", "sum"):
        amount = getattr(values, field)
        implied = {"qty": 1, "sum": product, "price": 0 if facts.statement.has("free") else None}
        carried = [implied[field], *(getattr(line, field) for line in former)]
        if amount is not None and abs(amount) not in stated and amount not in carried:
            raise Unworkable(f"The amount {amount:f} is not in the clause.")
    for value in facts.figures:
        if value.at not in used and _is_swapped(value, values):
            raise Unworkable(f"It is not clear what {value.text} stands for.")
    if values.price is None and values.sum is None:
        raise Unworkable(f"It gives no price for “{values.name}”.")
    if (
        product is not None
        and values.sum is not None
        and abs(product - values.sum) > (values.qty or 0) * (values.periods or 1) / 200
    ):
        raise Unworkable(
            f"Quantity times price is {product:f}, but the clause says {values.sum:f}."
        )
