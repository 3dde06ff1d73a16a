"""Turns one row of a table into a line."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from specledger_common.amounts import Figure
from specledger_common.currencies import find_currency
from specledger_common.lines import CENT, LineValues, to_cents
from specledger_common.operations import Evidence
from specledger_interpreter.tables.arithmetic import ONE
from specledger_interpreter.tables.columns import Layout
from specledger_interpreter.tables.figures import (
    FIGURE_ROLES,
    Hints,
    Settled,
    numbers_in,
    old_and_new,
    settle,
)
from specledger_interpreter.tables.grid import Grid, Part
from specledger_interpreter.tables.headings import MONEY_KINDS
from specledger_interpreter.tables.spans import dates_in
from specledger_interpreter.tables.types import PricedRow
from specledger_interpreter.terms import billing_period_of, tax_basis_of, tax_rate_of
from specledger_interpreter.totals import amount_of
from specledger_interpreter.vocabulary import opens_with, says

_PERIODS_IN = {("month", "year"): 12, ("month", "quarter"): 3, ("quarter", "year"): 4}
_PERIODS_IN |= {("week", "year"): 52}
_YEAR = re.compile(r"[ ./]20[2-4]\d\b")
_ANOTHER_FIGURE = re.compile(
    r"→|->|=>|\((?:was|было)|(?:\b(?:at|по|x|х)|[@×]) \W?\d", re.IGNORECASE
)
_BATCH = re.compile(r"(?:per|за|/) ?(1[ ,]?000|100)\b", re.IGNORECASE)
_SHEET_ERROR = re.compile(r"nan|-?inf(?:inity)?|#[\w/]+[!?]?|#+", re.IGNORECASE)
_UNEVEN_TAX = "the figures with tax do not agree with those without"
_MOST_TAX = Decimal("1.3")
_ILLEGIBLE = "\ufffd"
_NO_VALUE = " -–—xхXХ*"


class LineReader:
    def __init__(
        self, grid: Grid, part: Part, layout: Layout, block: int, caption: str, day_first: bool
    ) -> None:
        self.grid, self.layout, self.roles = grid, layout, layout.roles
        self.part, self.block, self.day_first = part, block, day_first
        self.heading = {role: part.headings[at].text for role, at in self.roles.items()}
        self.headings = part.headings
        olds = (part.headings[column].kind for column in layout.before.values())
        self.is_vague = bool(layout.before) and not any(kind in ("qty", "price") for kind in olds)
        self.in_thousands = {
            role for role, text in self.heading.items() if says(text, "column.thousands")
        } - {"qty"}
        self.figure_roles = [
            (role, self.roles[role])
            for role in (*FIGURE_ROLES, "tax", "discount", "deduct", "price_part", "sum_net")
            if role in self.roles
        ]
        self.figure_columns = [
            column
            for column, heading in enumerate(part.headings)
            if heading.kind in ("qty", *MONEY_KINDS) or column in dict(self.figure_roles).values()
        ]
        self.shared = self._shared_terms(part, caption)
        self.hints = self._hints(part)
        self.qty_is_time = says(self.heading.get("qty", ""), "period.unit")
        self.sum_recurs = billing_period_of(self.heading.get("sum", "")) is not None or (
            billing_period_of(self.heading.get("qty", "")) is not None
        )

    def text(self, row: int, role: str) -> str:
        if role not in self.roles:
            return ""
        column = self.roles[role]
        return self.grid.text[self.grid.source_row(row, column)][column]

    def evidence(self, row: int, *, with_columns: bool = True) -> Evidence:
        cells = self.grid.cells[row]
        boxes = [cell.box for cell in cells if cell.box]
        return Evidence(
            quote=" | ".join(self.grid.filled(row)),
            block=self.block,
            row=row,
            page=next((cell.page for cell in cells if cell.page), None),
            box=(*boxes[0][:2], *boxes[-1][2:]) if boxes else None,
            columns=self.roles if with_columns else {},
        )

    def line(self, row: int, name: str, section: dict[str, Any]) -> PricedRow:
        figures = self._figures(row)
        before = self._values_in(row, self.layout.before)
        for role in ("qty", "price", "sum"):
            if role in figures and (pair := old_and_new(figures[role], self.grid.mark)):
                before[role], figures[role] = pair
        fields = self.shared | section | self._words(row, figures) | self._dates(row)
        settled = settle(figures, self._row_hints(fields))
        steps = self._steps(row, before, settled)
        problem = (
            self._apply_changes(row, before, settled)
            or (steps and "the figures are differences, and the new values are not given")
            or settled.problem
            or self._unread_figure(row, figures)
            or self._ambiguity(self._unvouched(row, figures), settled)
            or self._lost_count(row, settled.values)
            or _uneven_tax(settled.values, figures.get("sum_net"))
        )
        fields |= settled.values | self._own_sum(row, settled.values)
        if "sum_net" in figures and "sum" in fields:
            fields |= _net_of_tax(fields, figures["sum_net"].value)
        if "sum_gross" in fields or "price_gross" in fields:
            fields["tax_basis"] = "net"
        elif self.hints.sum_may_be_gross and "price" not in fields:
            fields["tax_basis"] = "gross"
        if "sum" in fields and self._counts_time(fields.get("unit", "")):
            fields.pop("billing_period", None)
        effective = fields.pop("date_start", None) if self.layout.before else None
        return PricedRow(
            LineValues(name=name, **fields),
            self.evidence(row),
            self._before(row, before),
            problem and f"In the row “{name}”, {problem}.",
            settled.confirmed,
            effective,
            self._difference(row, before, settled),
            steps or None,
            self.is_vague,
        )

    def _before(self, row: int, figures: dict[str, Decimal]) -> LineValues | None:
        column = self.layout.old_name
        name = "" if column is None else self.grid.text[row][column].strip(_NO_VALUE)
        if figures or name:
            return LineValues.model_validate({**figures, "name": name or None})
        return LineValues() if self.layout.before else None

    def _steps(self, row: int, before: dict[str, Decimal], now: Settled) -> dict[str, Decimal]:
        """The differences that have neither an old value nor a new one beside them."""
        steps = {}
        for role, column in self.layout.change.items():
            figure, heading = self.grid.figure(row, column), self.headings[column].text
            if figure and role not in before and role not in now.values:
                falls = says(heading, "direction.down") and not says(heading, "direction.up")
                steps[role] = -abs(figure.value) if falls else figure.value
        return {} if steps.keys() == {"sum"} and (before or "qty" in now.values) else steps

    def _difference(self, row: int, before: dict[str, Decimal], now: Settled) -> Decimal | None:
        if (printed := self._values_in(row, self.layout.change).get("sum")) is not None:
            return printed
        old, new = LineValues(**now.values | {"sum": None} | before), LineValues(**now.values)
        return amount_of(new) - amount_of(old) if before else None

    def _counts_time(self, unit: str) -> bool:
        """Twelve months at a monthly price make a sum for the year, which does not recur."""
        return not self.sum_recurs and (self.qty_is_time or opens_with(unit, "period.unit"))

    def _shared_terms(self, part: Part, caption: str) -> dict[str, Any]:
        money = [self.heading[role] for role in ("price", "sum") if role in self.heading]
        every = " | ".join(heading.text for heading in part.headings)
        bases = [part.headings[self.roles[r]].basis for r in ("price", "sum") if r in self.roles]
        has_periods = "periods" in self.roles and "sum" in self.roles
        counted = "" if has_periods else self.heading.get("qty", "")
        timed = [*money, counted, caption.rpartition("\n")[2]]
        terms = {
            "currency": find_currency(every) or find_currency(caption),
            "tax_basis": next(filter(None, bases), None) or tax_basis_of(caption),
            "tax_rate": tax_rate_of(every) or tax_rate_of(caption),
            "billing_period": next(filter(None, map(billing_period_of, timed)), None),
        }
        return {name: value for name, value in terms.items() if value is not None}

    def _hints(self, part: Part) -> Hints:
        total = self.heading.get("sum", "")
        pair = (billing_period_of(self.heading.get("price", "")), billing_period_of(total))
        periods = numbers_in(total) + [Decimal(n) for p, n in _PERIODS_IN.items() if p == pair]
        is_gross = "sum" in self.roles and part.headings[self.roles["sum"]].basis == "gross"
        price = self.heading.get("price", "")
        divisors = [Decimal(n) for p, n in _PERIODS_IN.items() if p == pair[::-1]]
        divisors += [Decimal(re.sub(r"\D", "", batch)) for batch in _BATCH.findall(price)]
        divisors += [Decimal(100)] * says(price, "column.hundredths")
        return Hints(periods, self.shared.get("tax_rate"), is_gross, divisors)

    def _row_hints(self, fields: dict[str, Any]) -> Hints:
        start, end = fields.get("date_start"), fields.get("date_end")
        if not (start and end):
            return self.hints
        months = Decimal(round((end - start).days / 30.44))
        periods = [*self.hints.periods, months, *([months / 12] * (months % 12 == 0))]
        return replace(self.hints, periods=periods)

    def _figures(self, row: int) -> dict[str, Figure]:
        grid = self.grid
        found = (
            (role, grid.figure(row if "sum" in role else grid.source_row(row, column), column))
            for role, column in self.figure_roles
        )
        figures = {role: figure for role, figure in found if figure}
        figures |= {role: figure for role, (_, figure) in self._in_other_columns(row).items()}
        for role in figures.keys() & self.in_thousands:
            readings = tuple(value * 1000 for value in figures[role].readings)
            figures[role] = replace(figures[role], readings=readings)
        for extra, role in (("price_part", "price"), ("deduct", "sum")):
            if part := figures.pop(extra, None):
                value = -abs(part.value) if extra == "deduct" else part.value
                value += figures[role].value if role in figures else 0
                figures[role] = replace(part, readings=(value,))
        return figures

    def _in_other_columns(self, row: int) -> dict[str, tuple[int, Figure]]:
        found = ((role, at, self.grid.figure(row, at)) for role, at in self.layout.other.items())
        return {role: (at, figure) for role, at, figure in found if figure and figure.value}

    def _own_sum(self, row: int, values: dict[str, Decimal]) -> dict[str, Decimal]:
        """The sum of a row that prints none, where it is not quantity times price."""
        if "sum" in values or "price" not in values:
            return {}
        if says(self.text(row, "sum"), "row.free"):
            return {"sum": Decimal(0)}
        if "qty" in values and self.hints.divisors and "periods" not in values:
            return {"sum": to_cents(values["qty"] * values["price"] / self.hints.divisors[-1])}
        return {}

    def _values_in(self, row: int, roles: dict[str, int]) -> dict[str, Decimal]:
        found = ((role, self.grid.figure(row, column)) for role, column in roles.items())
        return {role: figure.value for role, figure in found if figure and not figure.percent}

    def _words(self, row: int, figures: dict[str, Figure]) -> dict[str, Any]:
        money = figures.get("price") or figures.get("sum")
        headings = (self.headings[at].text for at, _ in self._in_other_columns(row).values())
        billing = self.text(row, "billing") or next(headings, money.suffix if money else "")
        words = {
            "number": self.text(row, "number").rstrip(".)").removesuffix(".00"),
            "code": self.text(row, "code").strip(" -–—"),
            "details": self.text(row, "details"),
            "section": self.text(row, "section"),
            "unit": self.text(row, "unit") or (figures["qty"].suffix if "qty" in figures else ""),
            "currency": (money and money.currency)
            or ("currency" in self.roles and find_currency(self.text(row, "currency"))),
            "tax_basis": money and tax_basis_of(money.suffix.replace("+", "plus ")),
            "billing_period": billing and billing_period_of(billing),
        }
        return {name: value for name, value in words.items() if value}

    def _dates(self, row: int) -> dict[str, Any]:
        dates: dict[str, Any] = {}
        for role in ("span", "start", "end"):
            text = self.text(row, role)
            found = dates_in(text, day_first=self.day_first) if text else []
            if len(found) == 2:
                dates |= {"date_start": found[0].value, "date_end": found[1].value}
            elif len(found) == 1:
                is_end = role == "end" or says(text[: found[0].start], "row.until")
                dates["date_end" if is_end else "date_start"] = found[0].value
        return dates or self._start_in_words(row)

    def _start_in_words(self, row: int) -> dict[str, Any]:
        """A name or a note may say "from 1 March 2025"."""
        for text in self.grid.text[row]:
            found = dates_in(text, day_first=self.day_first) if _YEAR.search(text) else []
            if len(found) == 2 and found[1].start - found[0].end <= len(" through "):
                return {"date_start": found[0].value, "date_end": found[1].value}
            if found and says(text[: found[0].start][-20:], "row.since"):
                return {"date_start": found[0].value}
        return {}

    def _apply_changes(self, row: int, before: dict[str, Decimal], settled: Settled) -> str | None:
        """Works out a new value from the old one and the difference, where only those are given."""
        values = settled.values
        for role, change in self._values_in(row, self.layout.change).items():
            if role in before and role in values:
                if abs(values[role] - before[role]) != abs(change):
                    return "the old value, the change and the new value do not agree"
            elif role in before:
                heading = self.headings[self.layout.change[role]].text
                falls = says(heading, "direction.down") and not says(heading, "direction.up")
                values[role] = before[role] + (-abs(change) if falls else change)
        for role in (before.keys() & self.roles.keys()) - values.keys():
            text = self.text(row, role)
            if opens_with(text, "row.gone") or (role == "qty" and text in ("-", "–", "—")):
                values["qty"] = Decimal(0)
            elif role != "qty" and says(text, "row.free"):
                values[role] = Decimal(0)
            elif text.strip(_NO_VALUE) and not says(text, "row.same"):
                return f"“{text[:60]}” is not one amount"
        return None

    def _unread_figure(self, row: int, figures: dict[str, Figure]) -> str | None:
        if any(_ILLEGIBLE in self.grid.text[row][column] for column in self.figure_columns):
            return "a figure is illegible"
        for role in ("qty", "price", "sum"):
            text = "" if role in figures else self.text(row, role).strip(_NO_VALUE)
            # On a scan, letters where a figure belongs are more likely misread than meant.
            is_misread = self.grid.origin != "text" and text and not says(text, "row.free")
            if is_misread or any(map(str.isdigit, text)) or _SHEET_ERROR.fullmatch(text):
                return f"“{text[:60]}” is not one amount"
            if role != "qty" and role in figures and figures[role].percent:
                return "a percentage stands in place of an amount"
            if role in figures and _is_a_range(figures[role].suffix):
                return f"“{self.text(row, role)[:60]}” is not one amount"
        return None

    def _lost_count(self, row: int, values: dict[str, Decimal]) -> str | None:
        """It may have slipped into the cell beside its own."""
        is_lacking = "qty" in self.roles and not self.text(row, "qty") and not self.layout.before
        price, total = values.get("price"), values.get("sum")
        most = abs(price or Decimal(0)) * values.get("periods", ONE) * _MOST_TAX
        if is_lacking and price and total and abs(total) > most:
            return "the sum is not the price, and there is no quantity"
        return None

    def _unvouched(self, row: int, figures: dict[str, Figure]) -> dict[str, Figure]:
        """An old value that is written alike is held against the line, which settles both."""
        old = ((role, self.grid.figure(row, at)) for role, at in self.layout.before.items())
        vouched = {role for role, figure in old if figure and figure.ambiguous}
        return {role: figure for role, figure in figures.items() if role not in vouched}

    def _ambiguity(self, figures: dict[str, Figure], settled: Settled) -> str | None:
        if settled.confirmed:
            return None
        for role, figure in figures.items():
            is_grouped = figure.value == max(figure.readings, key=abs)
            is_settled = self.grid.mark_is_proven and (is_grouped or role == "qty")
            if figure.ambiguous and not is_settled and not (is_grouped and self.grid.mark == "."):
                return f"a figure may be {figure.readings[0]:f} or {figure.readings[1]:f}"
        return None


def _net_of_tax(fields: dict[str, Any], net: Decimal) -> dict[str, Decimal]:
    """For a row whose only price includes tax, and whose sum is given both ways."""
    figures = {"sum": net, "sum_gross": fields["sum"]}
    if fields.get("price") and fields["sum"]:
        price = to_cents(fields["price"] * net / fields["sum"])
        figures |= {"price": price, "price_gross": fields["price"]}
    return figures


def _is_a_range(suffix: str) -> bool:
    """What follows a figure is another one: "to 50", "→ 45"."""
    if opens_with(suffix.removeprefix("+").lstrip(), "tax.word"):
        return False
    is_garbled = suffix[:1] in ".," and suffix.lstrip(".,")[:1].isdigit()
    return (
        is_garbled or opens_with(suffix, "row.range") or _ANOTHER_FIGURE.search(suffix) is not None
    )


def _uneven_tax(values: dict[str, Decimal], net: Figure | None) -> str | None:
    """Tax adds the same share to the sum as to the price, within the rounding of both."""
    price, total = values.get("price"), values.get("sum")
    price_gross, sum_gross = values.get("price_gross"), values.get("sum_gross")
    if net and net.value and total and not 1 <= total / net.value <= _MOST_TAX:
        return _UNEVEN_TAX
    if not (price and total and price_gross and sum_gross):
        return None
    slack = max(2 * CENT, abs(price_gross) / 200)
    is_even = abs(abs(price * sum_gross / total) - abs(price_gross)) <= slack
    return None if is_even else _UNEVEN_TAX
