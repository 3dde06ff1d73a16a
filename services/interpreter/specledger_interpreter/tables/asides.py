"""Tables with amounts that are not the specification: schedules, forms and second printings."""

import re
from collections import Counter
from decimal import Decimal

from specledger_common.folding import fold_name
from specledger_interpreter.tables.types import Aside, PricedTable
from specledger_interpreter.totals import Sums, meets
from specledger_interpreter.vocabulary import opens_with, says

_MOST_COMPARED = 30
_SHARE = re.compile(r"(?:^|\| )(\d\d?(?:[.,]\d+)?) ?%(?: \||$)")


def aside_of(table: PricedTable, titles: list[str]) -> Aside | None:
    """What the table's own words say. `titles` are the paragraphs just above it."""
    has_units = any(row.values.qty is not None and row.values.price for row in table.rows)
    heading = titles[-1] if titles and _is_heading(titles[-1]) else ""
    words = " | ".join([*table.headings, heading])
    is_form = (
        opens_with(title.lstrip('(«"“'), "table.form") for title in filter(_is_heading, titles)
    )
    if any(is_form):
        return "form"
    if has_units:
        return None
    if any(says(text, "table.limits") for text in table.headings):
        return "penalties"
    is_itemised = says(words, "column.item") or any(row.values.price for row in table.rows)
    if says(words, "table.funding") and not is_itemised:
        return "schedule"
    if says(words, "table.schedule") or lists_payments(table) or _shares_out(table):
        return "schedule"
    return "penalties" if says(words, "table.penalties") else None


def lists_payments(table: PricedTable) -> bool:
    names = [row.values.name or "" for row in table.rows]
    return len(names) > 1 and all(opens_with(name, "row.instalment") for name in names)


def _shares_out(table: PricedTable) -> bool:
    """Each row is some percent of a price, and together they are all of it."""
    shares = [_SHARE.search(row.evidence.quote) for row in table.rows]
    percents = [Decimal(share[1].replace(",", ".")) for share in shares if share]
    return len(percents) == len(shares) > 1 and sum(percents) == 100


def _is_heading(text: str) -> bool:
    """A short line that is no sentence. One that ends in "2025 г." is none."""
    return len(text) < 120 and not (text.endswith(".") and text[-4:-1].isalpha())


def mark_repeats(tables: list[PricedTable]) -> None:
    """Of two tables that hold the same lines, or split the same total, the fuller one is kept."""
    kept: list[_Print] = []
    candidates = [_Print(table) for table in tables if not table.aside and table.rows]
    for candidate in sorted(candidates, key=lambda printed: printed.rank, reverse=True):
        if any(candidate.repeats(other) for other in kept[:_MOST_COMPARED]) or (
            len(kept) > 1 and candidate.summarises(kept)
        ):
            candidate.table.aside = "repeat"
        else:
            kept.append(candidate)


class _Print:
    def __init__(self, table: PricedTable) -> None:
        self.table = table
        lines = [row.values for row in table.rows]
        self.sums = Sums.of(lines)
        self.has_units = any(line.qty is not None and line.price for line in lines)
        self.has_sums = any(line.sum for line in lines)
        self.figures = Counter((line.qty, line.price, line.sum) for line in lines)
        self.prices = {price for line in lines for price in (line.price, line.price_gross) if price}
        self.names = {fold_name(line.name or "")[:12] for line in lines}
        self.is_copy = says(table.caption, "table.copy")
        is_specification = says(table.caption, "table.specification")
        self.rank = (
            self.has_units,
            self.has_sums,
            not self.is_copy,
            is_specification,
            -table.block,
        )

    def repeats(self, other: "_Print") -> bool:
        ours, theirs = self.table.caption, other.table.caption
        if ours != theirs and says(ours, "table.site") and says(theirs, "table.site"):
            return False
        same_total = bool(self.sums.printed) and meets(
            self.sums.printed, other.sums, (), may_add_tax=self.names == other.names
        )
        same_names = self.names <= other.names
        if same_total and (same_names or (self.figures == other.figures and len(self.names) > 1)):
            return True
        if same_total and other.has_units:
            return not self.has_units or (self.is_copy and self.prices <= other.prices)
        is_extract = self.is_copy or (other.has_sums and not self.has_sums)
        return is_extract and same_names and self.prices <= other.prices

    def summarises(self, others: list["_Print"]) -> bool:
        whole = sum((other.sums.printed for other in others), Decimal(0))
        return not self.has_units and self.sums.printed == whole
