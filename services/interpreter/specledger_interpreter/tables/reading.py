"""Finds a document's priced tables."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from specledger_common.document import Paragraph, ParsedDocument, Table
from specledger_common.operations import Evidence
from specledger_interpreter.passages import Habits, habits_of
from specledger_interpreter.tables.asides import aside_of, mark_repeats
from specledger_interpreter.tables.body import Body
from specledger_interpreter.tables.checks import check_totals, flag_unconfirmed, leave_out_options
from specledger_interpreter.tables.columns import UNCLEAR, Columns, Layout
from specledger_interpreter.tables.contents import is_a_total
from specledger_interpreter.tables.grid import Grid, Part, split_parts
from specledger_interpreter.tables.headings import Heading, as_old_and_new, with_kind_from
from specledger_interpreter.tables.lines import LineReader
from specledger_interpreter.tables.turning import cite_whole, turned
from specledger_interpreter.tables.types import ColumnRoles, PricedTable
from specledger_interpreter.totals import as_flat_fee
from specledger_interpreter.vocabulary import opens_with, says

_ODD_PRICE = re.compile(r"\D{0,8}(?:\d|\ufffd)")
_TITLES = 4
_LARGE = 10_000
_LONGEST_CAPTION = 160
ONE_OR_ALL = "The table does not say whether its amounts are for one unit or for all."


def read_tables(
    document: ParsedDocument, roles: Mapping[int, ColumnRoles] | None = None
) -> list[PricedTable]:
    """Every table that prices something, in order. `roles` overrides the columns, by block."""
    reader = _Reader(document, habits_of(document), roles or {})
    for at, block in enumerate(document.blocks):
        if isinstance(block, Table):
            reader.read(at, block)
    mark_repeats(reader.tables)
    return reader.tables


class _Reader:
    def __init__(
        self, document: ParsedDocument, habits: Habits, roles: Mapping[int, ColumnRoles]
    ) -> None:
        self.blocks, self.habits, self.roles = document.blocks, habits, roles
        self.tables: list[PricedTable] = []
        self.last: Part | None = None
        self.bodies: dict[int, Body] = {}

    def read(self, at: int, block: Table) -> None:
        upright = turned(block)
        grid = Grid(upright or block, self.habits.mark)
        titles = list(self._titles(at))[::-1]
        for part in split_parts(grid) if grid.width > 1 else ():
            if not part.has_headings and self.last and self._continues(at, grid):
                part.headings = self.last.headings
            if self._read_on(at, grid, part):
                continue
            if table := self._priced(
                at, grid, part, [*titles, part.title] if part.title else titles
            ):
                if upright:
                    cite_whole(table, block)
                self.tables.append(table)
                self.last = part

    def _read_on(self, at: int, grid: Grid, part: Part) -> bool:
        """Adds the rows to the table above, if a page break cut them off from it."""
        whole = next((table for table in self.tables[::-1] if table.rows), None)
        body = self.bodies.get(id(whole))
        if whole is None or body is None or not (part.body and self._continues(at, grid)):
            return False
        if body.grid.width != grid.width:
            return False
        kinds = [[heading.kind for heading in each.headings] for each in (part, body.reader.part)]
        is_alike = sum(a != b for a, b in zip(*kinds, strict=True)) <= grid.width // 3
        if whole.unclear or not is_alike or not body.is_carried_on_by(grid, part.body[0]):
            return False
        part = replace(body.reader.part, body=part.body)
        layout, day_first = body.reader.layout, self.habits.day_first
        body.read_on(LineReader(grid, part, layout, at, whole.caption, day_first), part.body)
        whole.problem = None
        check_totals(whole, [table for table in self.tables if table is not whole])
        if grid.origin != "text":
            flag_unconfirmed(whole)
        _complete_flat_fees(whole, layout, part)
        # An empty table stands for the block, so that it is not read as prose.
        self.tables.append(replace(self._empty(at, grid, part, []), aside="repeat"))
        return True

    def _titles(self, at: int) -> Iterator[str]:
        for block in reversed(self.blocks[max(0, at - _TITLES) : at]):
            if not isinstance(block, Paragraph):
                return
            yield " ".join(block.text.split())

    def _continues(self, at: int, grid: Grid) -> bool:
        is_near = at - self.tables[-1].block <= _TITLES
        rows = range(min(len(grid.text), _TITLES))
        has_figures = any(grid.figure(row, at) for row in rows for at in range(1, grid.width))
        return is_near and has_figures and len(self.tables[-1].headings) == grid.width

    def _priced(self, at: int, grid: Grid, part: Part, titles: list[str]) -> PricedTable | None:
        lead = titles[-1] if titles else ""
        part.headings = with_kind_from(lead, part.headings)
        if _is_a_price_list(grid, part, lead):
            part.headings = [Heading("", "name"), Heading("", "money")]
        columns = Columns(grid, part)
        has_odd_prices = _has_odd_prices(grid, part)
        if not columns.sample and not has_odd_prices:
            return self._unpriced(at, grid, part, titles)
        layout = Layout(dict(self.roles[at])) if at in self.roles else columns.layout()
        table = self._empty(at, grid, part, titles)
        if layout and not part.has_headings and "qty" not in layout.roles and grid.width == 2:
            return None
        if layout and layout.roles.keys() & {"name", "number", "code"}:
            self._fill(table, grid, part, layout)
            if layout.sum_may_be_price and not any(total.met for total in table.totals):
                table = self._with_unit_prices(table, grid, part, layout)
            elif table.problem and layout.roles.keys() & {"qty", "price", "sum"} == {
                "qty",
                "price",
            }:
                table = self._with_line_totals(table, grid, part, layout)
            if not table.rows:
                return None
        elif layout or has_odd_prices or _looks_priced(columns):
            table.problem, table.unclear = UNCLEAR, True
        else:
            return self._unpriced(at, grid, part, titles)
        if layout and layout.doubt:
            table.as_changes = self._as_changes(table, grid, part)
        if at in self.roles and not all(row.confirmed for row in table.rows):
            table.problem = table.problem or UNCLEAR
        if grid.origin != "text":
            flag_unconfirmed(table)
        table.aside = aside_of(table, titles)
        if layout and not table.aside:
            _complete_flat_fees(table, layout, part)
        return table

    def _unpriced(self, at: int, grid: Grid, part: Part, titles: list[str]) -> PricedTable | None:
        """A list of names counts only where it renames them, or the words above strike them out."""
        lead = titles[-1] if titles else ""
        informs = says(lead, "purpose.history") or opens_with(lead, "purpose.reference")
        is_timetable = informs and part.has_headings
        points = lead.endswith(":") or says(lead, "purpose.listed") or says(lead, "purpose.struck")
        strikes = says(lead, "purpose.strike") and not says(lead, "purpose.replaces") and points
        renames = {"before", "after"} <= {heading.state for heading in part.headings}
        if not (is_timetable or strikes or renames):
            return None
        layout = Columns(grid, part, any_row=True).listing()
        if layout is None or not (is_timetable or strikes or layout.old_name is not None):
            return None
        table = self._empty(at, grid, part, titles)
        self._fill(table, grid, part, layout)
        if is_timetable:
            table.aside, table.rows = "schedule", []
        elif layout.old_name is None:
            table.aside = "struck"
        return table if is_timetable or table.rows else None

    def _as_changes(self, table: PricedTable, grid: Grid, part: Part) -> PricedTable | None:
        part = replace(part, headings=as_old_and_new(part.headings))
        layout = Columns(grid, part).layout()
        if layout is None or layout.doubt or not layout.before:
            return None
        other = replace(table, rows=[], totals=[])
        self._fill(other, grid, part, layout)
        if grid.origin != "text":
            flag_unconfirmed(other)
        return other

    def _fill(self, table: PricedTable, grid: Grid, part: Part, layout: Layout) -> None:
        reader = LineReader(grid, part, layout, table.block, table.caption, self.habits.day_first)
        body = self.bodies[id(table)] = Body(reader, table)
        body.read(part.body)
        table.problem, table.unclear = layout.doubt, layout.doubt is not None
        check_totals(table, self.tables)
        if table.problem and not layout.doubt:
            leave_out_options(table, self.tables)

    def _with_unit_prices(
        self, table: PricedTable, grid: Grid, part: Part, layout: Layout
    ) -> PricedTable:
        """Reads the one column of money as prices instead, if the total bears that out."""
        roles = {"price" if role == "sum" else role: at for role, at in layout.roles.items()}
        other = replace(table, rows=[], totals=[])
        self._fill(other, grid, part, replace(layout, roles=roles))
        if any(total.met for total in other.totals):
            return other
        return replace(table, problem=ONE_OR_ALL, unclear=True)

    def _with_line_totals(
        self, table: PricedTable, grid: Grid, part: Part, layout: Layout
    ) -> PricedTable:
        """A "price" is for the whole row where the total adds the column up as it stands."""
        if says(part.headings[layout.roles["price"]].text, "column.per_unit"):
            return table
        roles = {"sum" if role == "price" else role: at for role, at in layout.roles.items()}
        other = replace(table, rows=[], totals=[])
        self._fill(other, grid, part, replace(layout, roles=roles))
        return table if other.problem else other

    def _empty(self, at: int, grid: Grid, part: Part, titles: list[str]) -> PricedTable:
        headings = [heading.text for heading in part.headings]
        first = grid.cells[0][0]
        quote = " | ".join(filter(None, headings)) or " | ".join(grid.filled(0))
        evidence = Evidence(quote=quote, block=at, row=0, page=first.page, box=first.box)
        short = [
            title
            for title in titles[-2:]
            if len(title) <= _LONGEST_CAPTION and not says(title, "prose.total")
        ]
        return PricedTable(at, evidence, "\n".join(short), headings)


def _complete_flat_fees(table: PricedTable, layout: Layout, part: Part) -> None:
    """A fee with no quantity and no unit is both the item's price and its sum."""
    money = [part.headings[at] for role, at in layout.roles.items() if role in ("price", "sum")]
    if len(money) != 1 or layout.roles.keys() & {"qty", "unit"} or layout.before:
        return
    is_summed = any(total.met for total in table.totals)
    for row in table.rows:
        recurs = row.values.billing_period in ("month", "quarter", "year")
        cell = row.evidence.quote.rpartition(" | ")[2].lstrip("0123456789 ,.")
        is_per_unit = says(f"{money[0].text} {cell}", "column.per_unit")
        is_flat = money[0].kind == "money" or (money[0].kind == "price" and (is_summed or recurs))
        if (is_flat or recurs) and (not is_per_unit or row.values.sum is not None):
            row.values = as_flat_fee(row.values)


def _is_a_price_list(grid: Grid, part: Part, lead: str) -> bool:
    """Names and amounts with no headings, under words on prices. A form looks the same."""
    is_announced = says(lead, "prose.pricing") or says(lead, "table.specification")
    if part.has_headings or grid.width != 2 or not is_announced or says(lead, "prose.aside"):
        return False
    rows = [row for row in part.body if not opens_with(grid.text[row][0], "row.total")]
    figures = [grid.figure(row, 1) for row in rows]
    is_priced = all(f and (f.currency or f.value.as_tuple().exponent == -2) for f in figures)
    is_an_account = any(says(grid.text[row][0], "row.running") for row in part.body)
    return len(rows) > 1 and is_priced and not is_an_account


def _has_odd_prices(grid: Grid, part: Part) -> bool:
    """A price column holds digits that are no amount, such as a range."""
    prices = [at for at, heading in enumerate(part.headings) if heading.kind == "price"]
    texts = (grid.text[row][column] for row in part.body[:20] for column in prices)
    return any(_ODD_PRICE.match(text) and "%" not in text for text in texts)


def _looks_priced(columns: Columns) -> bool:
    """Some column with no telling heading is all figures with two decimals, or large ones."""
    for column in columns.numeric:
        figures = [figure for figure in columns.figures[column] if figure]
        has_cents = all(f.value.as_tuple().exponent == -2 and not f.suffix for f in figures)
        kind = columns.headings[column].kind
        is_totalled = any(is_a_total(columns.grid, row) for row in columns.body[-2:])
        is_large = is_totalled and all(figure.value >= _LARGE for figure in figures)
        if (
            column
            and (has_cents or is_large)
            and len(figures) > 1
            and kind in (None, "unit", "item", "name")
        ):
            return True
    return False
