"""One figure of a statement, with what the words around it say of it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from specledger_interpreter.amendments.changes import Basis

# A `bare` number has nothing beside it to say what it counts.
ValueKind = Literal["money", "count", "percent", "bare"]
# `either` is a figure that a rise or a fall may reach or move by.
Role = Literal["old", "to", "by", "either", "plain"]

TIME_UNITS = ("minute", "hour", "day", "week", "month", "year")
TWO_DECIMALS = re.compile(r"[.,-]\d\d$")


@dataclass
class Value:
    at: int
    text: str
    amount: Decimal
    kind: ValueKind
    role: Role = "plain"
    # 1 in a rise, -1 in a fall.
    sign: int = 0
    # `price`, `cost`, `sum`, `qty`, `total` or `tax`: the nearest word that names a figure.
    field: str | None = None
    # Money for one unit.
    each: bool = False
    basis: Basis | None = None
    # What it counts or is paid for: a known unit, `name` for the line itself, or `?` and a word.
    unit: str | None = None
    period: str | None = None
    currency: str | None = None
    # It may count nothing: a deadline's days, "one of the stores", "the two items".
    incidental: bool = False
    # The words beside it say that it is the field's value, and not just some number of them.
    announced: bool = False
    # How long something lasts: "for three months".
    is_span: bool = False
    # It is said to stay: "at an unchanged £465".
    is_kept: bool = False
    # It may be a part or the whole, as the "two" of "two of the five vans".
    is_part: bool = False
    # So many are added or taken off, which is not said of a deadline.
    is_more: bool = False
    # "Изменить на 20" may mean to 20, or by it.
    is_onto: bool = False

    @property
    def is_time(self) -> bool:
        return self.kind == "count" and self.unit in TIME_UNITS
