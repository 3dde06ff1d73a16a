"""Whether the words beside a figure support taking it as this field of this line."""

import re
from decimal import Decimal
from functools import lru_cache
from math import log

from specledger_common.lines import Line, LineValues
from specledger_interpreter.amendments.arithmetic import field_name
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.amendments.value import TIME_UNITS, TWO_DECIMALS, Value

# A figure that moves further than this, with no old value stated, may be some other figure.
_PLAUSIBLE_RATIO = 3
_PER = re.compile(r", (?:per |за |(?=\w{1,4}$))")
_MULTIPLES = ("дюжин", "десятк", "сот", "dozen", "gross", "score")
_NEAR_RATIO = 1.3
_MOST_FALL = 5
_DOLLARS = ("USD", "AUD", "CAD", "NZD", "SGD", "HKD")


def can_be(value: Value, change: Change, line: Line) -> bool:
    """The figure's kind and its preposition allow the change."""
    if change.kind == "percent":
        is_a_step = value.field != "tax" and value.role not in ("old", "to")
        return value.kind == "percent" and is_a_step and _has_sign(value, change)
    kinds = ("money", "bare") if change.field in ("price", "sum") else ("count", "bare")
    if value.kind not in kinds or value.field == "tax" or value.is_span or value.is_kept:
        return False
    if (value.kind == "count" and _counts_periods(value, line)) != (change.field == "periods"):
        return False
    if change.kind == "move":
        return value.role in ("by", "either") and _has_sign(value, change)
    return value.role in ("to", "plain", "either") and change.amount == value.amount


def contradiction(value: Value, change: Change, before: Line, after: Line) -> str | None:
    field = _field_of(change, before)
    old, new = getattr(before, field), getattr(after, field)
    if value.currency and before.currency and not is_in(value, before.currency):
        return (
            f"The amount is in {value.currency}, and “{before.name}” "
            f"is priced in {before.currency}."
        )
    if change.kind == "move" and change.field != "qty" and old and not new:
        # A total cannot tell a price of nothing from a deletion.
        return "It does not say in so many words that the line goes."
    if old is not None and value.sign and value.role != "plain" and (new - old) * value.sign <= 0:
        move = "a rise" if value.sign > 0 else "a fall"
        return (
            f"It speaks of {move}, but the {field_name(field)} of "
            f"“{before.name}” is now {old:f} and would be {new:f}."
        )
    return None


def is_near(change: Change, line: Line) -> bool:
    """It sets a price so like the present one that it is hardly that of something else."""
    present = getattr(line, _field_of(change, line))
    is_a_price = change.kind == "set" and change.field == "price"
    return is_a_price and 0 < _distance(change.amount or Decimal(0), present) < log(_NEAR_RATIO)


def is_in(value: Value, currency: str) -> bool:
    """A bare "$" is the contract's own dollar, and "cents" may be those of a euro."""
    if value.currency == "USD" and "US" not in value.text.upper():
        return currency in _DOLLARS or (
            currency == "EUR" and "$" not in value.text and "cent" in value.text
        )
    return value.currency == currency


def misgiving(value: Value, change: Change, line: Line, *, anchored: bool) -> str | None:
    """`anchored` means that the clause also states this field's present value."""
    if change.kind == "percent":
        wanted = {"qty": "qty", "total": None}.get(value.field or "", "price")
        return None if change.field == wanted else f"It is not clear what changes by {value.text}."
    if _is_other_unit(value, change, line, anchored):
        return f"“{value.text}” seems to be in another unit than “{line.name}”."
    if value.is_part and value.role == "either":
        return f"It is not clear whether “{line.name}” changes to {value.text} or by it."
    if (
        value.kind == "bare"
        and value.role == "plain"
        and not value.announced
        and _distance(value.amount, getattr(line, _field_of(change, line))) > log(2)
    ):
        return f"It is not clear what {value.text} stands for."
    present = getattr(line, _field_of(change, line))
    is_a_sum = value.field in ("total", "sum") and line.qty not in (None, 1) and not value.each
    is_remote = change.kind == "set" and _distance(value.amount, present) > log(_PLAUSIBLE_RATIO)
    is_remote = is_remote or (
        change.kind == "move" and bool(present) and value.amount > abs(present or 0)
    )
    is_led_to = value.role == "to" and _distance(value.amount, present) < log(_MOST_FALL * 2)
    is_loose = (is_a_sum or is_remote) and change.field == "price" and not is_led_to
    if anchored and not is_loose:
        return None
    is_far = value.is_onto and _distance(value.amount, present) > log(_PLAUSIBLE_RATIO)
    if is_far or (value.role == "either" and not _is_only_plausible(value, change, present)):
        return f"It is not clear whether “{line.name}” changes to {value.text} or by it."
    if change.field in ("price", "sum"):
        return _money_misgiving(value, change, line, present)
    if (
        value.kind == "bare"
        and change.kind == "set"
        and _distance(value.amount, line.price) < _distance(value.amount, line.qty) > log(1.5)
    ):
        return f"It is not clear whether {value.text} is a quantity or a price."
    if value.role == "plain" and not value.announced and _distance(value.amount, present) >= log(2):
        return f"It does not say that {value.text} is the new quantity of “{line.name}”."
    is_wild = (
        line.qty and change.kind == "set" and _distance(value.amount, line.qty) > log(_MOST_FALL)
    )
    is_told = value.sign or (value.role, value.field) == ("plain", "qty")
    if is_wild and (not is_told or _distance(value.amount, line.qty) > log(_MOST_FALL**3)):
        return f"It does not say that {value.text} is the new quantity of “{line.name}”."
    if line.qty is None and value.field != "qty":
        return f"“{line.name}” has had no quantity until now."
    return None


def carried_quantity_misgiving(
    new: LineValues, replaced: list[Line], values: list[Value]
) -> str | None:
    """A successor with no quantity of its own is priced either by the unit or as a whole."""
    if not replaced or replaced[0].qty in (None, 1) or any(v.amount == new.qty for v in values):
        return None
    is_alike = new.qty == replaced[0].qty and _distance(
        new.price or Decimal(0), replaced[0].price
    ) <= log(_PLAUSIBLE_RATIO)
    return None if is_alike or new.price is None else f"It gives no quantity for “{new.name}”."


@lru_cache(maxsize=1024)
def units_of(text: str | None) -> frozenset[str]:
    return frozenset(
        cue[5:] for token in tokenize(text or "") for cue in token.cues if cue.startswith("unit:")
    )


def _field_of(change: Change, line: Line) -> str:
    return (
        "sum"
        if change.field == "price" and line.price is None and line.qty is None
        else change.field or "sum"
    )


def _has_sign(value: Value, change: Change) -> bool:
    return change.amount == value.sign * value.amount != 0


def _counts_periods(value: Value, line: Line) -> bool:
    return value.unit == "month" and line.periods is not None


def _is_other_unit(value: Value, change: Change, line: Line, anchored: bool) -> bool:
    own = units_of(line.unit)
    if change.field in ("price", "sum"):
        billed = "month" if line.periods else line.billing_period
        other_period = (
            value.period
            and value.period not in (billed, line.billing_period, *own)
            and billed not in (None, "once")
        )
        measures = value.unit not in (None, "piece", "pack", *own) and own - {"piece", "pack"}
        is_of_two = value.unit == "pair" and own <= {"piece"} and line.unit is not None
        return not anchored and bool(
            (other_period and change.field == "price") or measures or is_of_two
        )
    unit = value.unit
    if unit in (None, "name", "piece", *own) or change.field == "periods":
        return (
            unit == "piece" and bool(own & {"pack", "tonne", "kilogram", "pair"}) and not anchored
        )
    assert unit is not None
    if unit == "pack" and own <= {"piece"} and value.field == "qty":
        # Canisters and boxes are counted in pieces, unless the figure is far off.
        return not anchored and _distance(value.amount, line.qty) > log(2)
    if unit.startswith("?"):
        return not (
            anchored
            or (value.field == "qty" and not unit[1:].startswith(_MULTIPLES))
            or (
                line.unit is None
                and (value.is_more or value.announced)
                and _is_plausible(value, change, line)
            )
            or unit[1:].lower().startswith((line.unit or "?").lower().rstrip("."))
            or (value.role == "to" and _distance(value.amount, line.qty) < log(_NEAR_RATIO))
            or key_of(unit[1:]) in keys_of(f"{line.name} {line.unit}")
        )
    if not own and unit in units_of(_PER.split(line.name)[-1]) and _PER.search(line.name):
        return False
    if unit in units_of(line.name) and unit != "pack":
        # "from 2 to 3 kW" is about the name, even if there are two of them.
        return value.field != "qty" or bool(own)
    return not anchored and bool(
        own
        or (line.unit and unit != "pack")
        or (unit in TIME_UNITS and value.field != "qty" and unit != "hour" and not value.is_more)
    )


def _is_plausible(value: Value, change: Change, line: Line) -> bool:
    if change.kind == "move":
        return value.amount <= (line.qty or 0)
    return _distance(value.amount, line.qty) <= log(_PLAUSIBLE_RATIO)


def _distance(amount: Decimal, other: Decimal | None) -> float:
    return abs(log(abs(amount / other))) if amount and other else float("inf")


def _is_only_plausible(value: Value, change: Change, present: Decimal | None) -> bool:
    if not present:
        return change.kind == "set"
    limit = log(2)
    reaches = (value.amount - present) * value.sign > 0 and _distance(
        value.amount, present
    ) <= limit
    moves = (
        _distance(present + value.sign * value.amount, present) < limit and value.amount < present
    )
    return reaches != moves and reaches == (change.kind == "set")


def _money_misgiving(
    value: Value, change: Change, line: Line, present: Decimal | None
) -> str | None:
    unclear = (
        f"It is not clear whether {value.text} is the price "
        f"of one unit of “{line.name}” or its sum."
    )
    has_no_sign_of_money = not (value.currency or value.field or TWO_DECIMALS.search(value.text))
    if change.kind == "move" and has_no_sign_of_money:
        return f"It is not clear whether {value.text} is a quantity or a price."
    is_near = value.each and _distance(value.amount, present) < log(1.3)
    if value.kind == "bare" and line.qty not in (None, 1) and not is_near:
        return f"It is not clear whether {value.text} is a quantity or a price."
    if (
        change.kind == "set"
        and present
        and value.amount
        and _distance(value.amount, present) > log(_PLAUSIBLE_RATIO)
    ):
        return (
            f"{value.text} is far from the present {field_name(_field_of(change, line))} "
            f"of “{line.name}”, {present:f}."
        )
    if (
        change.kind == "move"
        and present
        and value.amount > abs(present)
        and line.qty not in (None, 1)
    ):
        return unclear
    if value.field == "total" and change.field == "price":
        return unclear
    if line.price is None or line.sum is None or line.price == line.sum:
        return None
    for_one = (
        value.each
        or value.field == "price"
        or (value.period is not None and (line.qty == 1 or value.period in units_of(line.unit)))
    )
    if change.kind == "move":
        # A step too small to be made to the whole sum.
        for_one = for_one or (
            value.field is None
            and (value.amount * 200 < line.sum or value.amount * 8 < line.price)
            and value.amount * 2 < line.price
        )
        return (
            None
            if (for_one if change.field == "price" else value.field in ("sum", "total"))
            else unclear
        )
    to_price, to_sum = _distance(value.amount, line.price), _distance(value.amount, line.sum)
    if change.field == "sum":
        return (
            None
            if not value.each and to_sum < to_price / 2 and value.field in ("sum", "cost")
            else unclear
        )
    return (
        None
        if value.each or to_price < to_sum * (2 if for_one else 0.5) or not value.amount
        else unclear
    )
