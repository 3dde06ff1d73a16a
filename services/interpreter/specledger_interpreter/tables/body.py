"""Walks a table's rows, telling lines from sections, totals and notes."""

import re
from decimal import Decimal
from typing import Any

from specledger_common.lines import LineValues
from specledger_interpreter.tables.accounts import account_start
from specledger_interpreter.tables.arithmetic import multiplies_to
from specledger_interpreter.tables.grid import Grid
from specledger_interpreter.tables.lines import LineReader
from specledger_interpreter.tables.types import PricedRow, PricedTable, TotalRow
from specledger_interpreter.terms import USUAL_TAX_RATES, billing_period_of
from specledger_interpreter.totals import amount_of
from specledger_interpreter.vocabulary import cue, opens_with, says

# A mistyped total is seldom less than the true one by more than this factor.
_SHORTFALL = Decimal("1.5")
_LONGEST_LABEL = 120
_WORD = re.compile(r"[^\W\d_]{3,}")
_SIGNATURE = "______"
_LONGEST_CHANGE_ORDER = 100
_NUMBERED_NAME = re.compile(r"(\d{1,3}(?:\.\d{1,2})*)[.)] (.+)")
_MONEY_ROLES = ("price", "price_part", "sum", "deduct")


class Body:
    def __init__(self, reader: LineReader, table: PricedTable) -> None:
        self.reader, self.table = reader, table
        self.grid, self.roles = reader.grid, reader.roles
        layout = reader.layout
        self.money = [self.roles[role] for role in _MONEY_ROLES if role in self.roles]
        self.telling = [*self.money, *layout.before.values(), *layout.change.values()]
        self.telling += layout.other.values()
        self.titles: list[str] = []
        self.outer: list[str] = []
        self.title_run = 0
        self.section: dict[str, Any] = {}
        # The running sum of the lines, and what it was wherever a group of lines began.
        self.running = Decimal(0)
        self.starts: dict[Decimal, int] = {self.running: 0}

    def is_carried_on_by(self, grid: Grid, first: int) -> bool:
        """A table that is cut at a page break says so at the foot, or at the top of the rest."""
        foot = [total.label for total in self.table.totals if total.after == len(self.table.rows)]
        figures = (grid.figure(first, column) for column in self.money)
        is_brought = any(figure and figure.value == self.running for figure in figures)
        is_bare = len(grid.filled(first)) < len(self.roles)
        return (is_brought and is_bare) or any(says(label, "row.carried") for label in foot)

    def read_on(self, reader: LineReader, rows: list[int]) -> None:
        """The rest of the table, which has the same columns."""
        self.reader, self.grid = reader, reader.grid
        self.read(rows)

    def read(self, rows: list[int]) -> None:
        account = self._account([row for row in rows if self.grid.filled(row)])
        for row in rows:
            texts = self.grid.filled(row)
            if texts and all(text.strip("<[(«»)]>") in ("…", "...", "* * *") for text in texts):
                self.table.is_abridged = True
            elif row in account:
                self._add_total(row, self._label(row))
                self.table.totals[-1].closes_account = row == account[-1]
            elif texts and not self._repeats_the_header(row):
                self._take(row)
        _take_numbers_from_names(self.table.rows)
        self.table.rows[:] = _without_parents(self.table)

    def _repeats_the_header(self, row: int) -> bool:
        headings = [heading.text for heading in self.reader.part.headings]
        return self.reader.part.has_headings and list(self.grid.text[row]) == headings

    def _account(self, rows: list[int]) -> list[int]:
        if len(rows) > _LONGEST_CHANGE_ORDER:
            return []
        amounts = [self._amount(row) for row in rows]
        are_bare = [not (self._has(row, "qty") or self._has(row, "number")) for row in rows]
        start = account_start(amounts, are_bare)
        return [] if start is None else rows[start:]

    def _take(self, row: int) -> None:
        label = self._label(row)
        if self._is_total(row, label):
            self._add_total(row, label)
        elif self._is_priced(row) or self._is_unpriced_line(row):
            self._add_line(row, label)
        elif len(self.grid.filled(row)) <= 2 and label and not self._is_note(row, label):
            self._open_section(row)

    def _own(self, row: int, role: str) -> str:
        return self.grid.text[row][self.roles[role]] if role in self.roles else ""

    def _has(self, row: int, role: str) -> bool:
        return role in self.roles and self.grid.figure(row, self.roles[role]) is not None

    def _label(self, row: int) -> str:
        """The row's name, or else its first words."""
        words = (
            text
            for column, text in enumerate(self.grid.text[row])
            if sum(map(str.isalpha, text[:20])) > 2 and not self.grid.figure(row, column)
        )
        own = self._own(row, "name")
        # "VAT | 20%" may put its rate in the column of names.
        return next(words, own) if not own or (own.endswith("%") and len(own) < 7) else own

    def _is_priced(self, row: int) -> bool:
        return any(self.grid.figure(row, column) for column in self.telling)

    def _is_total(self, row: int, label: str) -> bool:
        if self._has(row, "qty") and self._has(row, "price") and self._own(row, "name"):
            is_a_word = label.rstrip(": ").isalpha() and opens_with(label, "row.total")
            return is_a_word and not self._multiplies_out(row)
        is_numbered = self._own(row, "number")[:1].isdigit()
        is_named = len(label) <= _LONGEST_LABEL * 2 and (
            opens_with(label, "row.total") or self._is_tax(row, label)
        )
        is_like_a_line = len(label.split()) > 1 and (is_numbered or self._is_counted_once(row))
        if is_named and not (is_like_a_line and not self._says_total_outright(label)):
            return True
        if (self._has(row, "price") and "sum" in self.roles) or not self._amount(row):
            return False
        if not label and not self.reader.text(row, "name"):
            return True
        if not is_numbered and not self._has(row, "qty") and self._is_in_an_account():
            return True
        return self._sums_up(row, is_named, is_numbered)

    def _multiplies_out(self, row: int) -> bool:
        """So does the total of one row, which repeats it."""
        qty, price = (self.grid.figure(row, self.roles[role]) for role in ("qty", "price"))
        amount = self._amount(row)
        is_product = qty and price and multiplies_to(qty.value, price.value, amount)
        return bool(is_product) and amount != self.running

    def _is_tax(self, row: int, label: str) -> bool:
        """ "VAT health check" is a service, unless its amount is the tax on the rows above."""
        name = cue("row.tax").match(label)
        if name is None:
            return False
        words = _WORD.findall(label[name.end() :])
        if "%" in label or not self._amount(row) or all(says(w, "row.of_tax") for w in words):
            return True
        rates = (rate / share for rate in USUAL_TAX_RATES for share in (100, 100 + rate))
        return any(abs(self.running * rate - self._amount(row)) < 1 for rate in rates)

    def _is_counted_once(self, row: int) -> bool:
        """A total's count is of all the rows above, so it is more than one."""
        return self._own(row, "qty") == "1" and len(self.table.rows) > 1

    def _says_total_outright(self, label: str) -> bool:
        """ "Total with VAT" is no line even under a number, but "Total station hire" is."""
        return "qty" in self.roles and (
            says(label, "tax.word") or says(label, "row.summing") or says(label, "row.section")
        )

    def _is_in_an_account(self) -> bool:
        """Below the rows' own total stands a greater one, such as the original contract sum."""
        last = [t for t in self.table.totals[-4:] if t.after == len(self.table.rows) and t.amounts]
        return bool(last) and any(
            says(total.label, "row.former") and total.amounts[-1] != self.running for total in last
        )

    def _follows_from_totals(self, row: int) -> bool:
        """Under the total come the same with tax added, or for a longer time, or how it is paid."""
        above = [total for total in self.table.totals[-4:] if total.after == len(self.table.rows)]
        amount = self._amount(row)
        with_tax = {self.running + part for total in above for part in total.amounts}
        if not above or not self.running:
            return False
        label = self._label(row)
        times, rest = divmod(amount, self.running)
        is_timed = times == 12 or says(label, "period.unit") or says(label, "row.term")
        is_multiple = times > 1 and not rest and is_timed
        return amount in with_tax or is_multiple or opens_with(label, "row.settling")

    def _amount(self, row: int) -> Decimal:
        column = self.roles.get("sum", self.roles.get("price"))
        figure = None if column is None else self.grid.figure(row, column)
        return figure.value if figure else Decimal(0)

    def _sums_up(self, row: int, is_named: bool, is_numbered: bool) -> bool:
        """Whatever its label, a row that repeats the sum of the lines above is their total."""
        if not is_numbered and not self._has(row, "qty") and self._follows_from_totals(row):
            return True
        start = self.starts.get(self.running - self._amount(row))
        if start is None or (is_numbered and not is_named):
            return False
        is_unlike_a_line = self.roles.keys() >= {"price", "sum"} or not self._own(row, "name")
        is_last = row == len(self.grid.text) - 1 and len(self.table.rows) - start > 2
        is_worded = len(self.table.rows) - start > 1 and says(self._label(row), "row.summing")
        is_worded = is_worded and not self._has(row, "qty") and self._closes_the_rows(row)
        is_spanned = any(cell.merged == "left" for cell in self.grid.cells[row])
        return is_named or is_unlike_a_line or is_last or is_worded or is_spanned

    def _closes_the_rows(self, row: int) -> bool:
        """Nothing follows it but tax."""
        return row + 1 == len(self.grid.text) or opens_with(self._label(row + 1), "row.tax")

    def _is_unpriced_line(self, row: int) -> bool:
        if _SIGNATURE in self._own(row, "name"):
            return False
        if "name" not in self.roles and self._label(row):
            return any(self.grid.text[row][column] for column in self.money)
        if not self._own(row, "name"):
            return self._has(row, "qty") and self._shares_only_its_price(row)
        if not self.money and len(self.grid.filled(row)) > 1:
            return True
        texts = [self.grid.text[row][column] for column in self.money]
        is_numbered = bool(self._own(row, "number")) or "number" not in self.roles
        if any(texts) or self._own(row, "action") or (self._has(row, "qty") and is_numbered):
            return True
        # One word across the figures' columns: "included", "deleted".
        last = max(at for at, text in enumerate(self.grid.text[row]) if text)
        is_spanned = any(self.grid.cells[row][column].merged == "left" for column in self.money)
        return is_numbered and is_spanned and last > self.roles["name"]

    def _shares_only_its_price(self, row: int) -> bool:
        return [self.grid.cells[row][column].merged for column in self.money] == ["up"]

    def _is_note(self, row: int, label: str) -> bool:
        hangs = any(cell.merged == "up" for cell in self.grid.cells[row])
        is_indented = not self.grid.text[row][0] and not self._own(row, "name")
        is_aside = label[0].islower() and "." not in label[:4] and not says(label, "table.site")
        is_remark = opens_with(label, "row.note") or len(label) > _LONGEST_LABEL * 2
        is_in_one_cell = not any(cell.merged for cell in self.grid.cells[row])
        is_property = is_in_one_cell and ": " in label and not says(label, "row.section")
        return hangs or is_indented or is_aside or is_remark or is_property

    def _open_section(self, row: int) -> None:
        """Titles that stand together nest. A later one replaces the innermost."""
        self.title_run += 1
        title = " ".join(self.grid.filled(row)).rstrip(":")
        if self.title_run == 1:
            self.outer, self.titles = self.titles, []
        self.titles.append(title)
        path = " / ".join(self.outer[: -self.title_run] + self.titles)
        period = billing_period_of(title)
        self.section = {"section": path} | ({"billing_period": period} if period else {})
        self.starts.setdefault(self.running, len(self.table.rows))

    def _add_total(self, row: int, label: str) -> None:
        figures = [self.grid.figure(row, column) for column in range(self.grid.width)]
        first = min(self.money, default=0)
        amounts = [f.value for f in figures[first:] if f and not f.percent]
        evidence = self.reader.evidence(row, with_columns=False)
        self.table.totals.append(TotalRow(label, amounts, evidence, len(self.table.rows)))
        self.starts.setdefault(self.running, len(self.table.rows))

    def _add_line(self, row: int, label: str) -> None:
        if self.title_run:
            self.titles, self.title_run = self.outer[: -self.title_run] + self.titles, 0
        name = self.reader.text(row, "name") or label
        name = "" if name == self._own(row, "unit") else name
        if destination := self.reader.text(row, "destination"):
            name = f"{name} – {destination}"
        line = self.reader.line(row, name or self._name_above(), self.section)
        self._carry_section_down(line)
        if self.table.rows and _is_component(line.values, self.table.rows[-1].values):
            return
        line.problem = line.problem or self._oddity(row, name, line)
        self.table.rows.append(line)
        self.running += amount_of(line.values)

    def _carry_section_down(self, line: PricedRow) -> None:
        """A site may be named only in the first row of its group."""
        if "section" in self.roles and self.table.rows and line.values.section is None:
            section = self.table.rows[-1].values.section
            line.values = line.values.model_copy(update={"section": section})

    def _name_above(self) -> str:
        return (self.table.rows[-1].values.name if self.table.rows else None) or "?"

    def _oddity(self, row: int, name: str, line: PricedRow) -> str | None:
        if not name:
            return "A row has amounts but no name."
        if "\ufffd" in name:
            return f"The name “{name}” is partly illegible."
        is_bare = line.values.qty is None and not self._own(row, "number")[:1].isdigit()
        # Among lump sums a fixed credit is a line, since there is no unit price that it could move.
        is_a_credit = "qty" not in self.roles and "%" not in name and amount_of(line.values) < 0
        if is_bare and opens_with(name, "row.adjustment") and not is_a_credit:
            return f"The row “{name}” adjusts the total, and may change the prices above it."
        if is_bare and line.values.price is None and self._may_be_the_total(row):
            return f"The row “{name}” may be the table's total, but the rows do not add up to it."
        return None

    def _may_be_the_total(self, row: int) -> bool:
        """A last, large, bare amount under rows that all multiply out."""
        above = [line.values for line in self.table.rows]
        is_unlike = len(above) > 1 and all(line.qty is not None for line in above)
        is_large = 0 < self.running <= self._amount(row) * _SHORTFALL
        is_last = self._closes_the_rows(row) and not self._own(row, "unit")
        return "price" in self.roles and is_unlike and is_large and is_last


def _take_numbers_from_names(rows: list[PricedRow]) -> None:
    """ "1. Desk", where the table has no column for the numbers."""
    found = [_NUMBERED_NAME.fullmatch(row.values.name or "") for row in rows]
    if all(found) and not any(row.values.number for row in rows):
        for row, parts in zip(rows, filter(None, found), strict=True):
            row.values = row.values.model_copy(update={"number": parts[1], "name": parts[2]})


def _is_component(row: LineValues, above: LineValues) -> bool:
    """ "Of which...", or an unpriced 1.2 under a priced 1."""
    is_unpriced = row.price is None and row.sum is None and above.price is not None
    is_under = above.number is not None and (row.number or "").startswith(f"{above.number}.")
    return opens_with(row.name or "", "row.part") or (is_unpriced and is_under)


def _without_parents(table: PricedTable) -> list[PricedRow]:
    """A row whose sum is that of its sub-rows would count twice. The priced side is kept."""
    rows, dropped = table.rows, set[int]()
    for at, parent in enumerate(rows):
        if children := _children(rows, at):
            if parent.values.price is not None and parent.values.qty is not None:
                dropped.update(children)
                continue
            dropped.add(at)
            for child in children:
                section = {"section": parent.values.name}
                rows[child].values = rows[child].values.model_copy(update=section)
    for total in table.totals if dropped else ():
        total.after -= sum(at < total.after for at in dropped)
    return [row for at, row in enumerate(rows) if at not in dropped]


def _children(rows: list[PricedRow], at: int) -> range | None:
    parent = rows[at].values
    prefix = f"{parent.number}." if parent.number else None
    end, total = at + 1, Decimal(0)
    while end < len(rows):
        child = rows[end].values
        is_numbered_under = bool(prefix and (child.number or "").startswith(prefix))
        if not is_numbered_under and not (parent.price is None and child.price is not None):
            break
        is_grandchild = is_numbered_under and "." in (child.number or "")[len(prefix or "") :]
        total += 0 if is_grandchild else child.sum or 0
        end += 1
    is_evident = end - at > 2 or (end - at == 2 and rows[at + 1].values.number != parent.number)
    return range(at + 1, end) if is_evident and parent.sum and total == parent.sum else None
