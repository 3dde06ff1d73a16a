"""What reading a table gives."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from specledger_common.lines import LineValues
from specledger_common.operations import Evidence

# Why a table with amounts is not part of the specification.
Aside = Literal["repeat", "schedule", "penalties", "form", "struck"]
# A column's index for each of: name, number, code, unit, qty, price, periods, sum.
ColumnRoles = dict[str, int]


@dataclass(slots=True)
class PricedRow:
    values: LineValues
    evidence: Evidence
    # What a before-and-after table says that the line had.
    before: LineValues | None = None
    # Why a person must look at it, as one sentence.
    problem: str | None = None
    # Its figures multiply out, or add up to a stated total.
    confirmed: bool = False
    # In a before-and-after table, the day from which the new values hold.
    effective: date | None = None
    # In such a table, by how much the line's sum moves.
    difference: Decimal | None = None
    # Where only differences are given: by how much qty, price or sum moves, or by what `percent`.
    steps: dict[str, Decimal] | None = None
    # Its old and new figures stand under headings that do not say what they are.
    is_vague: bool = False


@dataclass(slots=True)
class TotalRow:
    label: str
    amounts: list[Decimal]
    evidence: Evidence
    # How many of the table's lines stand above it.
    after: int
    met: bool = False
    # It is the sum of every line above it, and not of a section.
    covers_all: bool = False
    # It is the contract's sum after the table's rows, by the arithmetic of the totals above it.
    closes_account: bool = False


@dataclass(slots=True)
class PricedTable:
    block: int
    evidence: Evidence
    caption: str = ""
    headings: list[str] = field(default_factory=list)
    rows: list[PricedRow] = field(default_factory=list)
    totals: list[TotalRow] = field(default_factory=list)
    problem: str | None = None
    aside: Aside | None = None
    # Its columns could not be told apart. A caller may read it again with `ColumnRoles`.
    unclear: bool = False
    # It has two sets of figures; this is how it reads if the first is old and the second new.
    as_changes: "PricedTable | None" = None
    # A row of dots stands for rows that are left out.
    is_abridged: bool = False
