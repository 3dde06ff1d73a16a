"""Reads a contract: its tables, the prose that prices an item, and its total."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any

from specledger_common.document import ParsedDocument, Table
from specledger_common.folding import fold_name
from specledger_common.lines import LineValues, computed_sum
from specledger_common.operations import Evidence, Operation
from specledger_common.reading import Context, Proposal
from specledger_interpreter.contracts.checksum import (
    is_firm,
    is_met,
    lines_of,
    tables_meet,
    tables_that_meet,
)
from specledger_interpreter.contracts.discounts import discount_question
from specledger_interpreter.contracts.item_names import subject_of
from specledger_interpreter.contracts.prose import bare_amounts, priced_sentences, stray_amounts
from specledger_interpreter.passages import Passage, habits_of, passages
from specledger_interpreter.tables import PricedRow, PricedTable, read_tables
from specledger_interpreter.tables.asides import lists_payments
from specledger_interpreter.tables.columns import UNCLEAR
from specledger_interpreter.terms import tax_basis_of, tax_rate_of
from specledger_interpreter.totals import StatedTotal, Sums, stated_totals
from specledger_interpreter.vocabulary import opens_with, says

_MOST_DOUBTFUL_SENTENCES = 5
_LONGEST_ENTRY = 50
_AMOUNT = re.compile(r"\W?\d[\d\s,]*[.,]\d\d")
_MOST_WORDS_IN_A_TITLE = 7


def read_contract(
    document: ParsedDocument, context: Context, tables: list[PricedTable] | None = None
) -> Proposal:
    """`tables` is for a caller that has already read them, with its own column roles."""
    contract = _Contract(document, read_tables(document) if tables is None else tables, context)
    operations = [*contract.operations(), *_unread_pages(document)]
    operations = operations or list(_unread_table(document, contract.found))
    return Proposal(operations=operations, warnings=contract.warnings)


class _Contract:
    def __init__(self, document: ParsedDocument, found: list[PricedTable], context: Context):
        self.title = context.classification.title
        self.mark = habits_of(document).mark
        self.found = found
        self.prose = list(passages(document, {table.block for table in found}))
        self.totals = list(stated_totals(self.prose, self.mark))
        if not found and not self.totals:
            self.totals = list(stated_totals(_fields(self.prose), self.mark))
        self.warnings: list[str] = []
        # Priced milestones are the specification where nothing else is.
        self.tables = [table for table in found if not table.aside] or [
            table
            for table in found
            if table.aside == "schedule" and table.rows and not lists_payments(table)
        ]
        self.entries = list(_with_fields_joined(self.prose))
        self.is_all_prose = not self.tables and not any(
            says(passage.text, "contract.framework") for passage in self.prose
        )
        self.met = self._choose_tables()
        self.is_proven = self.met is not None and tables_meet(self.met, self.tables)

    def operations(self) -> Iterator[Operation]:
        shared = self._shared_terms()
        tabled = [
            operation
            for table in self.tables
            for operation in self._of_table(table, shared | self._section_of(table))
        ]
        yield from tabled
        additions = [operation for operation in tabled if operation.action == "ADD"]
        if not any(table.rows for table in self.tables):
            yield from self._of_prose(shared)
        elif not self.is_proven and (asked := discount_question(self.prose, self.mark, additions)):
            yield asked
        elif self.met is None:
            yield from self._unmet_total(shared)
        for total in self.totals:
            if any(figure.words_disagree for figure in total.figures):
                self.warnings.append(
                    f"The total in words differs from its digits, {total.amount:f}."
                )

    def _choose_tables(self) -> StatedTotal | None:
        """The stated total may show that a table is no part of the price, or is no repeat."""
        with_repeats = [table for table in self.found if table.aside in (None, "repeat")]
        for tables in (self.tables, with_repeats):
            for total in self.totals:
                if tables and tables_meet(total, tables):
                    self.tables = [table for table in tables if table.rows]
                    return total
        for total in self.totals[:1]:
            if chosen := tables_that_meet(total, self.tables) or tables_that_meet(
                total, [table for table in self.found if any(r.values.sum for r in table.rows)]
            ):
                self._leave_out_all_but(chosen)
                return total
        return None

    def _leave_out_all_but(self, chosen: list[PricedTable]) -> None:
        names = {fold_name(line.name or "") for line in lines_of(chosen)}
        for table in self.tables:
            is_new = any(fold_name(row.values.name or "") not in names for row in table.rows)
            has_sums = any(row.values.sum for row in table.rows)
            is_the_specification = says(table.caption, "table.specification")
            if any(table is other for other in chosen) or not has_sums:
                continue
            if is_new or is_the_specification:
                table.problem = "The contract's total leaves this table out, though it has prices."
                table.unclear = True
                chosen.append(table)
        self.tables = sorted(chosen, key=lambda table: table.block)

    def _of_table(self, table: PricedTable, shared: dict[str, Any]) -> Iterator[Operation]:
        additions = [_addition(row, shared) for row in table.rows]
        is_proven = self.is_proven
        if table.problem and is_proven and not table.unclear:
            self.warnings.append(f"{table.problem} The contract's own total agrees with the rows.")
        if table.problem and table.unclear and not is_proven:
            yield _question(table.problem, table.evidence, additions)
            return
        for row, addition in zip(table.rows, additions, strict=True):
            yield _question(row.problem, row.evidence, [addition]) if row.problem else addition
        if table.problem and not is_proven and not any(row.problem for row in table.rows):
            yield _question(table.problem, table.evidence, [])
        elif not is_proven and table is self.tables[-1]:
            yield from _unmet_last_row(table)

    def _of_prose(self, shared: dict[str, Any]) -> Iterator[Operation]:
        rows = self._prose_rows() or self._strays()
        if not self.is_all_prose and not self.totals:
            # Its prices come in later papers, and a passing charge is none of them.
            rows = [row for row in rows if not row.problem or _is_the_bargain(row)]
        if rows and self.totals and is_met(self.totals[0], [row.values for row in rows]):
            rows = [row for row in rows if row.values.sum or not row.problem]
        elif self.totals and not self.totals[0].is_ceiling:
            yield from (_addition(row, shared) for row in rows if not row.problem)
            yield self._total_without_lines(self.totals[0], shared)
            return
        yield from (_addition(row, shared) for row in rows if not row.problem)
        for row in [row for row in rows if row.problem][:_MOST_DOUBTFUL_SENTENCES]:
            yield _question(row.problem or "", row.evidence, [_addition(row, shared)])
        for passage in bare_amounts(self.prose)[:1] if not rows else ():
            reason = "These lines may be a price list, but they could not be read as a table."
            yield _question(reason, passage.evidence, [])

    def _prose_rows(self) -> list[PricedRow]:
        stated = {total.amount for total in self.totals}
        quotes = {total.evidence.quote for total in self.totals}
        # A total will show whether the items are the contract's.
        are_all = self.is_all_prose or (not self.tables and any(map(is_firm, self.totals)))
        return [
            row
            for row in priced_sentences(self.entries, self.mark, are_all=are_all)
            if row.confirmed
            or row.evidence.quote not in quotes
            or (row.values.sum or row.values.price) not in stated
        ]

    def _strays(self) -> list[PricedRow]:
        """A contract that leaves its prices to no later paper must have one somewhere."""
        is_priceless = self.is_all_prose and not self.totals
        return list(stray_amounts(self.entries, self.mark)) if is_priceless else []

    def _total_without_lines(self, total: StatedTotal, shared: dict[str, Any]) -> Operation:
        name = subject_of(self.prose) or self.title or "Contract price"
        values = LineValues(name=name, sum=total.amount)
        whole = _addition(PricedRow(values, total.evidence), shared)
        reason = f"The contract states a price of {total.amount:f}, but no lines that add up to it."
        return _question(reason, total.evidence, [whole], total.amount)

    def _unmet_total(self, shared: dict[str, Any]) -> Iterator[Operation]:
        lines = lines_of(self.tables)
        firm = [total for total in self.totals if is_firm(total)]
        is_rate_card = all(line.sum is None and line.qty is None for line in lines)
        if not firm or is_rate_card:
            yield from self._beside_tables(shared)
            return
        extra = [row for row in self._prose_rows() if row.values.sum]
        for rows in ([row] for row in extra) if len(extra) > 1 else ():
            if is_met(firm[0], [*lines, rows[0].values]):
                extra = rows
        completes = bool(extra) and is_met(firm[0], [*lines, *(row.values for row in extra)])
        suggested = [_addition(row, shared) for row in extra if completes]
        if completes and not any(row.problem for row in extra):
            yield from suggested
        elif not any(row.problem for table in self.tables for row in table.rows):
            added, stated = Sums.of(lines).printed, firm[0].amount
            reason = f"The lines add up to {added:f}, but the contract states {stated:f}."
            yield _question(reason, firm[0].evidence, suggested, abs(stated - added))

    def _beside_tables(self, shared: dict[str, Any]) -> Iterator[Operation]:
        """With no total to say whether the tables are all, a plainly priced item is asked about."""
        known = {amount for line in lines_of(self.tables) for amount in (line.price, line.sum)}
        below = {table.block + 1 for table in self.tables}
        last = [p for p in self.prose if p.block in below and len(p.text) < _LONGEST_ENTRY]
        rows = [
            row
            for row in self._prose_rows()
            if not row.problem or says(row.evidence.quote, "contract.extra")
        ]
        for row in rows or stray_amounts((p for p in last if p.row is None), self.mark):
            if (row.values.sum or row.values.price) not in known:
                reason = f"The text prices “{row.values.name}”, which no table lists."
                yield _question(reason, row.evidence, [_addition(row, shared)])

    def _section_of(self, table: PricedTable) -> dict[str, Any]:
        title = table.caption.rpartition("\n")[2]
        is_a_clause = title.endswith(".") and len(title.split()) > _MOST_WORDS_IN_A_TITLE
        is_titled = title and len(self.tables) > 1 and not is_a_clause
        return {"section": title.rstrip(":.")} if is_titled else {}

    def _shared_terms(self) -> dict[str, Any]:
        """Currency and tax, from the total and from the first clause on tax."""
        total = self.met or next(iter(self.totals), None)
        labels = [row.label for table in self.tables for row in table.totals]
        clause = next((p.text for p in self.prose if _is_about_tax(p)), "")
        rates = [total and total.rate, *map(tax_rate_of, labels), tax_rate_of(clause)]
        return {
            "currency": total and total.figures[0].currency,
            "tax_basis": self._tax_basis(total, clause),
            "tax_rate": next(filter(None, rates), None),
            "billing_period": total.period if total and self._is_plain_sum(total) else None,
        }

    def _is_plain_sum(self, total: StatedTotal) -> bool:
        return total.amount == Sums.of(lines_of(self.tables)).printed

    def _tax_basis(self, total: StatedTotal | None, clause: str) -> str | None:
        if total and total.basis and self._is_plain_sum(total):
            return total.basis
        if total and total is self.met and total.basis == "gross":
            return "net"
        for row in (row for table in self.tables for row in table.totals):
            if basis := tax_basis_of(row.label):
                is_of_rows = row.met or opens_with(row.label, "row.tax")
                return basis if is_of_rows else None
            if opens_with(row.label, "row.tax") and any(row.amounts):
                return "net"
        return tax_basis_of(clause)


def _fields(prose: list[Passage]) -> Iterator[Passage]:
    """A form gives the price in the cell beside its label."""
    for label, value in pairwise(prose):
        if label.row is not None and (label.block, label.row) == (value.block, value.row):
            yield replace(label, text=f"{label.text} {value.text}")


def _with_fields_joined(prose: list[Passage]) -> Iterator[Passage]:
    """A table of two columns and no headings is a list of names and prices."""
    for (_, row), group in groupby(prose, key=lambda passage: (passage.block, passage.row)):
        cells = list(group)
        if row is not None and [cell.column for cell in cells] == [0, 1]:
            yield replace(cells[0], text=f"{cells[0].text.rstrip(':')}: {cells[1].text}")
        else:
            yield from cells


def _is_the_bargain(row: PricedRow) -> bool:
    quote = row.evidence.quote
    return row.confirmed or says(quote, "prose.deal") or says(quote, "prose.the_price")


def _is_about_tax(passage: Passage) -> bool:
    return says(passage.text, "tax.word") and tax_basis_of(passage.text) is not None


def _addition(row: PricedRow, shared: dict[str, Any]) -> Operation:
    values = row.values
    known = shared | {"sum": computed_sum(values)} if values.sum is None else shared
    lacking = {k: v for k, v in known.items() if v is not None and getattr(values, k) is None}
    values = values.model_copy(update=lacking) if lacking else values
    return Operation(action="ADD", values=values, evidence=row.evidence)


def _question(
    reason: str, evidence: Evidence, suggested: list[Operation], at_stake: Decimal | None = None
) -> Operation:
    if at_stake is None and suggested:
        at_stake = Sums.of([operation.values for operation in suggested]).printed
    return Operation(
        action="UNRESOLVED",
        reason=reason,
        evidence=evidence,
        suggested=suggested,
        at_stake=at_stake,
    )


def _unmet_last_row(table: PricedTable) -> Iterator[Operation]:
    """In an amendment "Contract total" may cover more than the table. Here it may not."""
    last = [row for row in table.totals if row.after == len(table.rows) and row.amounts]
    stated = [row for row in last if not opens_with(row.label, "row.tax")]
    if stated and not any(row.met for row in last) and not any(r.problem for r in table.rows):
        reason = f"The lines do not add up to the table's total, {stated[0].amounts[-1]:f}."
        yield _question(reason, stated[0].evidence, [])


def _unread_table(document: ParsedDocument, found: list[PricedTable]) -> Iterator[Operation]:
    """A contract that gave no line is suspect if a table of it has a column of amounts."""
    set_aside = {table.block for table in found if table.aside in ("penalties", "form")}
    for at, block in enumerate(document.blocks):
        rows = block.rows if isinstance(block, Table) and at not in set_aside else []
        if sum(any(_AMOUNT.fullmatch(cell.text) for cell in row[1:]) for row in rows) > 1:
            quote = " | ".join(cell.text for cell in rows[0])
            yield _question(UNCLEAR, Evidence(quote=quote, block=at, row=0), [])
            return


def _unread_pages(document: ParsedDocument) -> Iterator[Operation]:
    for page in document.unread_pages:
        evidence = Evidence(quote=f"Page {page}", page=page)
        yield _question(f"Page {page} could not be read, and may hold lines.", evidence, [])
