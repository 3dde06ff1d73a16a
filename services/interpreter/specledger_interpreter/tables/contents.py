"""What a table's columns hold, judged from a sample of its rows."""

from dataclasses import replace
from decimal import Decimal
from itertools import product

from specledger_common.amounts import Figure
from specledger_interpreter.tables.arithmetic import ONE, multiplies_to, with_tax
from specledger_interpreter.tables.grid import Grid, Part
from specledger_interpreter.tables.headings import MONEY_KINDS, Heading
from specledger_interpreter.tables.spans import dates_in
from specledger_interpreter.terms import USUAL_TAX_RATES
from specledger_interpreter.vocabulary import first_said, opens_with, says

_SAMPLE = 16
_STATES = ("before", "change", "after")


class Contents:
    def __init__(self, grid: Grid, part: Part, *, any_row: bool = False) -> None:
        self.grid, self.headings = grid, part.headings
        self.sample = _sample(grid, part.body, any_row)
        self.body = part.body
        self.headings = [self._as_filled(at, heading) for at, heading in enumerate(part.headings)]
        self.figures = [
            [grid.figure(row, column) for row in self.sample] for column in range(grid.width)
        ]
        self._mark_old_and_new()
        self.numeric = [column for column in range(grid.width) if self._is_numeric(column)]

    def _mark_old_and_new(self) -> None:
        """Whatever they are headed, the figures on either side of a change are old and new."""
        for at in range(1, self.grid.width - 1):
            three = self.headings[at - 1 : at + 2]
            rows = list(zip(*self.figures[at - 1 : at + 2], strict=True))
            adds_up = all(a and b and c and a.value + b.value == c.value for a, b, c in rows)
            if rows and adds_up and three[1].state == "change" and not three[2].state:
                kinds = (h.kind for h in three if h.kind in ("qty", "measure", "price"))
                kind = next(kinds, None if not self._is_money(at) else three[2].kind)
                for column, state in zip(range(at - 1, at + 2), _STATES, strict=True):
                    self.headings[column] = replace(self.headings[column], kind=kind, state=state)

    def _as_filled(self, column: int, heading: Heading) -> Heading:
        """What a column holds overrules its heading: "Billing starts" is a date."""
        rows = [row for row in self.sample if self.grid.text[row][column].strip("-–—")]
        if rows and heading.kind == "span" and all(self._has_cents(row, column) for row in rows):
            return replace(heading, kind="money")
        if rows and heading.kind == "item" and all(self._in_currency(row, column) for row in rows):
            is_a_rate = says(heading.text, "column.per_unit")
            return replace(heading, kind="price" if is_a_rate else "money")
        if not rows or heading.kind in ("start", "end", "span", "name", "item", "code"):
            return heading
        figures = [self.grid.figure(row, column) for row in rows]
        is_all_money = all(self._in_currency(row, column) for row in rows)
        if is_all_money and heading.kind not in (
            None,
            "tax",
            "discount",
            "deduct",
            "ignored",
            "unit",
            *MONEY_KINDS,
        ):
            return replace(heading, kind="money")
        if heading.kind == "unit" and all(self._has_cents(row, column) for row in rows):
            return replace(heading, kind="price")
        if all(_is_a_date(self.grid.text[row][column]) for row in rows):
            kind = first_said(heading.text, "column", ("start", "end", "due")) or "span"
            return replace(heading, kind="ignored" if kind == "due" else kind)
        signs = {self.grid.text[row][column][0] for row in rows}
        is_signed = "+" in signs and signs <= set("+-−")
        if is_signed and heading.kind == "price" and not heading.state:
            return replace(heading, state="change")
        is_a_count = heading.kind == "billing" or (
            heading.kind == "number" and self._follows_a_name(column)
        )
        if is_a_count and all(figure and not figure.currency for figure in figures):
            return replace(heading, kind="measure")
        return heading

    def _follows_a_name(self, column: int) -> bool:
        texts = self.grid.text[self.sample[0]][:column]
        return any(sum(map(str.islower, text)) > 1 for text in texts)

    def _in_currency(self, row: int, column: int) -> bool:
        figure = self.grid.figure(row, column)
        return figure is not None and figure.currency is not None

    def _has_cents(self, row: int, column: int) -> bool:
        figure = self.grid.figure(row, column)
        return figure is not None and figure.value.as_tuple().exponent == -2 and not figure.suffix

    def _is_numeric(self, column: int) -> bool:
        if any(_is_a_date(self.grid.text[row][column]) for row in self.sample[:2]):
            return False
        texts = (self.grid.text[row][column].strip("-–—") for row in self.sample)
        filled = sum(bool(text) and not opens_with(text, "row.free") for text in texts)
        figures = sum(figure is not None for figure in self.figures[column])
        if self._opens_names(column):
            return False
        is_named = self.headings[column].kind in (*MONEY_KINDS, "qty")
        return figures > 0 and (is_named or figures * 2 > filled)

    def _opens_names(self, column: int) -> bool:
        """ "24 hour cover" is no figure where it is the first thing in its row to have words."""
        found = [figure for figure in self.figures[column] if figure]
        if any(figure.currency or not figure.suffix for figure in found):
            return False
        kind = self.headings[column].kind
        is_first = self.sample and not self._follows_a_name(column)
        return kind in ("name", "item", None) and bool(is_first)

    def _of_kind(self, columns: list[int], *kinds: str | None) -> list[int]:
        return [column for column in columns if self.headings[column].kind in kinds]

    def _is_taxed(self, net: int, gross: int) -> bool:
        pairs = [(a, b) for a, b in zip(self.figures[net], self.figures[gross], strict=True) if a]
        taxed = [
            any(
                abs(with_tax(a.value, rate) - b.value) <= Decimal("0.02")
                for rate in USUAL_TAX_RATES
            )
            for a, b in pairs
            if b and a.value
        ]
        says_tax = any(says(heading.text, "tax.word") for heading in self.headings)
        return says_tax and sum(taxed) * 2 > len(taxed)

    def _is_percent(self, column: int) -> bool:
        heading = self.headings[column]
        is_headed = "%" in heading.text and not any(map(str.isdigit, heading.text))
        return is_headed or all(figure.percent for figure in self.figures[column] if figure)

    def _has_currency(self, column: int) -> bool:
        return any(figure and figure.currency for figure in self.figures[column])

    def _is_money(self, column: int) -> bool:
        rows = (row for row in self.sample if self.grid.figure(row, column))
        return all(self._has_cents(row, column) for row in rows) or self._has_currency(column)

    def _is_rate(self, column: int) -> bool:
        suffixes = (figure.suffix for figure in self.figures[column] if figure)
        return any(suffix.startswith("/") or says(suffix, "column.per_unit") for suffix in suffixes)

    def _is_priced_by(self, column: int, price: int) -> bool:
        """ "120 m²" beside "350 per m²"."""
        pairs = list(zip(self.figures[column], self.figures[price], strict=True))
        return all(a and b and a.suffix and b.suffix.endswith(a.suffix) for a, b in pairs)

    def _hits(self, qty: int, price: int, total: int, periods: int | None = None) -> int:
        """How many rows multiply out, if at least half of those with the figures do."""
        extra = self.figures[periods] if periods is not None else [None] * len(self.sample)
        rows = zip(self.figures[qty], self.figures[price], self.figures[total], extra, strict=True)
        tried = [_multiplies(q, p, s, m) for q, p, s, m in rows if q and p and s and s.value]
        return sum(tried) if sum(tried) * 2 >= len(tried) else 0

    def _take_turns(self, one: int, other: int) -> bool:
        rows = (row for row in self.body if not is_a_total(self.grid, row))
        pairs = ((self.grid.figure(row, one), self.grid.figure(row, other)) for row in rows)
        return not any(a and b and a.value and b.value for a, b in pairs)


def _multiplies(qty: Figure, price: Figure, total: Figure, periods: Figure | None) -> bool:
    times = periods.value if periods else ONE
    readings = product(qty.readings, price.readings, total.readings)
    return any(multiplies_to(q * times, p, s) for q, p, s in readings)


def _is_a_date(text: str) -> bool:
    days = dates_in(text) if len(text) < 60 else []
    return bool(days) and sum(day.end - day.start for day in days) * 2 > len(text)


def is_a_total(grid: Grid, row: int) -> bool:
    texts = grid.filled(row)
    is_short = 0 < len(texts) < grid.width
    return is_short and (opens_with(texts[0], "row.total") or opens_with(texts[0], "row.tax"))


def _sample(grid: Grid, body: list[int], any_row: bool) -> list[int]:
    """Rows that look like lines: some figure past the first column, and no word of a total."""
    sample: list[int] = []
    for row in body:
        texts = grid.filled(row)
        if len(texts) < 2 or not (
            any_row or any(grid.figure(row, at) for at in range(1, grid.width))
        ):
            continue
        is_sub_row = sum(cell.merged == "up" for cell in grid.cells[row]) * 2 >= grid.width
        # A label across the first columns, unlike the rows above, is a total's.
        is_across = sample and grid.cells[row][1].merged == "left" and grid.text[sample[0]][1]
        if not (is_sub_row or is_across or is_a_total(grid, row)):
            sample.append(row)
        if len(sample) == _SAMPLE:
            break
    return sample
