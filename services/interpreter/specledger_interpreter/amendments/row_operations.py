"""The operations for each way of taking a table's rows."""

from collections.abc import Iterable, Iterator
from typing import Any

from specledger_common.folding import fold_name
from specledger_common.lines import Line, LineValues, computed_sum
from specledger_common.operations import Operation
from specledger_interpreter.amendments.arithmetic import with_figures
from specledger_interpreter.amendments.effects import neighbour, next_number, update
from specledger_interpreter.amendments.findings import Option
from specledger_interpreter.amendments.index import number_of
from specledger_interpreter.amendments.matching import is_shortened, match_rows
from specledger_interpreter.amendments.row_values import without_tax
from specledger_interpreter.amendments.rows import FIGURES, Rows
from specledger_interpreter.amendments.spelling import is_reordered, is_respelled
from specledger_interpreter.tables import PricedRow
from specledger_interpreter.totals import as_flat_fee

_TERMS = ("unit", "date_start", "date_end", "tax_rate", "tax_basis", "currency", "code")
# What a restated row keeps from its line where the new table leaves it out.
_KEPT = (*_TERMS, "billing_period")
_SHARED = ("currency", "tax_basis", "tax_rate")


def whole(rows: Rows) -> Option:
    steps = []
    has_sections = len(rows.index.by_section) > 1
    above = rows.matched[min(rows.matched)] if rows.matched else None
    for at, row in enumerate(rows.rows):
        line = rows.matched.get(at)
        # A new row stands among its neighbours, and is taxed as they are.
        above = line or above
        kept = {name: getattr(above, name, None) for name in (_KEPT if line else _SHARED)}
        kept |= {"section": above.section} if above and has_sections else {}
        values = _like(row.values, line or (rows.live[0] if rows.live else None))
        stated = values.stated()
        if values.sum is None and (total := computed_sum(row.values)) is not None:
            kept["sum"] = total
        is_zeroed = line is not None and line.qty and values.qty == 0 and not values.sum
        if rows.marks.get(at) != "delete" and not is_zeroed:
            steps.append(
                Operation(
                    action="ADD",
                    target_hash=line.name_hash if line else None,
                    values=LineValues(**kept | stated) if kept.keys() - stated else values,
                    evidence=row.evidence,
                    beside_namesake=True,
                )
            )
    return Option(list(steps), replaces_all=True)


def added(rows: Rows, heading: str | None = None) -> Option:
    """Every row is a new line, but for those that the prose has already added."""
    struck, fresh = [], []
    for at, row in enumerate(rows.rows):
        line = rows.matched.get(at)
        if line and rows.marks.get(at) == "delete":
            struck.append(_deletion(rows, line, row))
        elif line is None or line.name_hash in rows.original:
            fresh.append(row)
    return Option([*struck, *_additions(rows, fresh, beside=True, heading=heading)])


def upserted(rows: Rows, gone: Iterable[Line] = (), *, by_marks: bool = False) -> Option:
    """With `by_marks`, a row marked "add" or "remove" moves its line's quantity by its own."""
    gone = list({line.name_hash: line for line in gone}.values())
    steps: list[Operation | None] = [_deletion(rows, line, None) for line in gone]
    new = [
        row
        for at, row in enumerate(rows.rows)
        if at not in rows.matched and rows.marks.get(at) != "delete"
    ]
    for at, line in sorted(rows.matched.items()):
        row, mark = rows.rows[at], rows.marks.get(at)
        if by_marks and mark and row.values.qty and not row.before:
            steps.append(_moved(rows, row, line, 1 if mark == "add" else -1))
        elif mark == "delete" or (row.values.qty == 0 and not row.values.sum):
            steps.append(_deletion(rows, line, row))
        elif _is_another(rows, row, line, mark):
            steps += _additions(rows, [row], beside=True)
        else:
            rows.rows[at] = without_tax(row, line, rows.introduction)
            steps.append(_restatement(rows, rows.rows[at], line))
    like = next(iter(gone + rows.vacated), None)
    beside = any(row.values.section for row in new) or bool(rows.sections)
    return Option([*filter(None, steps), *_additions(rows, new, beside=beside, like=like)])


def increased(rows: Rows, sign: int = 1) -> Option:
    """Each row that repeats a line adds its quantity to it."""
    moves = (_moved(rows, rows.rows[at], line, sign) for at, line in rows.matched.items())
    return Option([*filter(None, moves), *_additions(rows, rows.unmatched, beside=False)])


def deleted(rows: Rows) -> Option:
    already = match_rows(rows.rows, rows.vacated)[0]
    struck = ((at, line) for at, line in rows.matched.items() if at not in already)
    return Option([_deletion(rows, line, rows.rows[at]) for at, line in struck])


def _is_another(rows: Rows, row: PricedRow, line: Line, mark: str | None) -> bool:
    """The row says that it is added, or it starts after its namesake has ended."""
    start, end = row.values.date_start, line.date_end
    is_later = start is not None and end is not None and start > end
    return not row.before and (is_later or (mark == "add" and line.name_hash in rows.original))


def _moved(rows: Rows, row: PricedRow, line: Line, sign: int) -> Operation | None:
    values = row.values
    if values.qty is None and values.sum and line.sum and line.qty is None:
        moved = with_figures(line, {"sum": line.sum + values.sum * sign})
        return update(line, moved, evidence=row.evidence)
    if not values.qty or line.qty is None or values.price not in (None, line.price):
        return None
    qty = line.qty + (values.qty if sign > 0 else -abs(values.qty))
    if qty <= 0:
        return _deletion(rows, line, row) if qty == 0 else None
    return update(line, with_figures(line, {"qty": qty}), evidence=row.evidence)


def _deletion(rows: Rows, line: Line, row: PricedRow | None) -> Operation:
    evidence = row.evidence if row else rows.introduction.tables[0].evidence
    return Operation(action="DELETE", target_hash=line.name_hash, evidence=evidence)


def _restatement(rows: Rows, row: PricedRow, line: Line) -> Operation | None:
    stated = row.values.stated()
    figures = {name: stated[name] for name in FIGURES if name in stated}
    terms: dict[str, Any] = {name: stated[name] for name in _TERMS if name in stated}
    is_renamed = row.before is not None and row.before.name is not None
    name = row.values.name or ""
    is_same = _squeezed(name) == _squeezed(line.name) or is_respelled(name, line.name)
    # "York to Leeds" has only the words of "Leeds to York", but is another name.
    is_short = is_shortened(name, line.name) and not is_reordered(name, line.name)
    if is_renamed or not (is_same or is_short):
        terms["name"] = row.values.name
    if row.values.number and len(rows.matched) == len(rows.live):
        terms["number"] = row.values.number
    effective = row.effective
    if line.date_start and "date_start" in terms and len(rows.matched) < len(rows.live):
        # The line began earlier, so this is the day from which the new figures hold.
        effective = effective or terms.pop("date_start") if figures else effective
    after = with_figures(line, figures).model_copy(update=terms)
    return update(line, after, evidence=row.evidence, effective=effective)


def _additions(
    rows: Rows,
    new: list[PricedRow],
    *,
    beside: bool,
    heading: str | None = None,
    like: Line | None = None,
) -> Iterator[Operation]:
    index = rows.index
    cited = rows.live[-1].section if rows.sections and rows.live else None
    section = heading or (like.section if like else cited)
    model = like or neighbour(section, index) or neighbour(None, index)
    shared = {name: getattr(model, name, None) for name in ("section", *_SHARED)}
    shared |= {"date_start": rows.introduction.timing.since}
    shared |= {"section": heading} if heading else {}
    number = like.number if like and len(new) == 1 else None
    number = number or (None if heading else next_number(section, index))
    has_one_heading = heading and len(rows.introduction.tables) == 1
    for row in new:
        stated = _like(row.values, model).stated()
        stated |= {"section": heading} if has_one_heading else {}
        # A table of new rows often counts from 1 again, and the parties then count on.
        is_in_place = not heading and not like and row.values.section in (None, shared["section"])
        is_taken = is_in_place and _is_taken(rows, row.values, shared["section"])
        if number and (is_taken or "number" not in stated):
            stated["number"], number = number, _following(number)
        values = LineValues(**shared | {"sum": computed_sum(row.values)} | stated)
        yield Operation(action="ADD", values=values, evidence=row.evidence, beside_namesake=beside)


def _squeezed(name: str) -> str:
    return fold_name(name).replace(" ", "")


def _like(values: LineValues, line: Line | None) -> LineValues:
    """Among flat fees, a lone amount is one too."""
    is_lone = values.qty is None and values.unit is None and None in (values.price, values.sum)
    if not is_lone or line is None:
        return values
    is_among_sums = line.qty is None and line.sum is not None
    # No rate is below zero, so a credit is a sum.
    if values.price and (values.price < 0 or (is_among_sums and line.price is None)):
        return values.model_copy(update={"price": None, "sum": values.price})
    return as_flat_fee(values) if is_among_sums and line.price == line.sum else values


def _is_taken(rows: Rows, values: LineValues, section: str | None) -> bool:
    holders = rows.index.live(rows.index.numbered(number_of(values)))
    return any(line.section == section for line in holders) and len(rows.matched) < len(rows.live)


def _following(number: str) -> str | None:
    head, dot, last = number.rpartition(".")
    return f"{head}{dot}{int(last) + 1}" if last.isdecimal() else None
