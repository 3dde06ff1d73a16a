"""Two printings of the same rows, as they were and as they become, joined into one table."""

from dataclasses import replace
from decimal import Decimal

from specledger_common.lines import Line, LineValues, computed_sum
from specledger_interpreter.amendments.index import number_of
from specledger_interpreter.amendments.matching import match_rows
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.tables import PricedRow, PricedTable
from specledger_interpreter.tables.reading import ONE_OR_ALL
from specledger_interpreter.totals import Sums, amount_of
from specledger_interpreter.vocabulary import opens_with, says

_MOST_BLOCKS_BETWEEN = 4
_LONGEST_LABEL = 5
_NOTHING = {"qty": Decimal(0), "sum": None}


def changing_tables(priced: list[PricedTable], lines: list[Line]) -> list[PricedTable]:
    """The tables that may change a line, each with the old values that the document gives."""
    result: list[PricedTable] = []
    for table in priced:
        if table.aside in (None, "struck"):
            is_sequel = result and _is_former(result[-1], table)
            fitted = _without_present_total(_with_rows_paired(_fitted(table, lines)), lines)
            result.append(_joined(result.pop(), table) if is_sequel else fitted)
    return result


def _fitted(table: PricedTable, lines: list[Line]) -> PricedTable:
    """Of two columns of prices, the first is the old one if it has the present prices."""
    if table.problem == ONE_OR_ALL:
        return _as_line_totals(table, [line for line in lines if not line.deleted])
    other = table.as_changes
    if other is None:
        return table
    found = match_rows(other.rows, [line for line in lines if not line.deleted])[0]
    olds = ((other.rows[at].before, line) for at, line in found.items())
    fits = all(
        before and all(getattr(line, name) == value for name, value in before.stated().items())
        for before, line in olds
    )
    return other if found and fits else table


def _as_line_totals(table: PricedTable, lines: list[Line]) -> PricedTable:
    """The amounts are for all, where the lines' own prices give them."""
    found = match_rows(table.rows, lines)[0]
    pairs = ((table.rows[at].values, line) for at, line in found.items())
    fits = all(
        row.sum == computed_sum(line.model_copy(update={"qty": row.qty})) for row, line in pairs
    )
    return replace(table, problem=None, unclear=False) if found and fits else table


def _with_rows_paired(table: PricedTable) -> PricedTable:
    """Each line may be printed twice, in a row marked "was" and in the row below it."""
    olds, news = table.rows[::2], table.rows[1::2]
    are_pairs = len(olds) == len(news) > 0 and all(
        old.values.name == new.values.name
        and _is_marked(old, "before")
        and _is_marked(new, "after")
        for old, new in zip(olds, news, strict=True)
    )
    if not are_pairs:
        return table
    rows = [replace(new, before=old.values) for old, new in zip(olds, news, strict=True)]
    return replace(table, rows=rows)


def _is_marked(row: PricedRow, state: str) -> bool:
    cells = (cell for cell in row.evidence.quote.split(" | ") if cell != row.values.name)
    return any(opens_with(cell, f"state.{state}") for cell in cells)


def _without_present_total(table: PricedTable, lines: list[Line]) -> PricedTable:
    """Whatever its label, a bare amount that all the present lines add up to is no line."""
    live = [line for line in lines if not line.deleted]
    sums = Sums.of(live)
    for at, row in enumerate(table.rows if len(live) > 1 else ()):
        is_bare = row.values.qty is None and row.values.unit is None and not row.values.number
        is_below = any(total.after == at for total in table.totals)
        if is_bare and is_below and amount_of(row.values) in (sums.printed, sums.gross):
            return replace(table, rows=table.rows[:at])
    return table


def _is_former(table: PricedTable, following: PricedTable) -> bool:
    label, next_label = (each.caption.rpartition("\n")[2] for each in (table, following))
    tokens = tokenize(label)
    if len(tokens) <= _LONGEST_LABEL and any(t.has("old", "same", "before") for t in tokens):
        return not says(next_label, "purpose.added")
    is_next = following.block - table.block <= _MOST_BLOCKS_BETWEEN
    is_replaced = opens_with(next_label, "purpose.successor")
    return is_next and is_replaced and len(table.rows) == len(following.rows)


def _joined(former: PricedTable, table: PricedTable) -> PricedTable:
    known = {(number_of(row.values), row.values.name): row.values for row in former.rows}
    named = {row.values.name: row.values for row in former.rows}
    olds = [
        known.get((number_of(row.values), row.values.name)) or named.get(row.values.name)
        for row in table.rows
    ]
    if len(former.rows) == len(table.rows) and not any(olds):
        olds = [row.values for row in former.rows]
    rows = [
        replace(row, before=old or LineValues()) for row, old in zip(table.rows, olds, strict=True)
    ]
    kept = {id(old) for old in olds}
    # A row that only the old printing has is struck out, which a quantity of none says too.
    gone = [
        replace(row, values=row.values.model_copy(update=_NOTHING), before=row.values)
        for row in former.rows
        if id(row.values) not in kept
    ]
    problem = table.problem or former.problem
    return replace(table, block=former.block, rows=rows + gone, problem=problem)
