"""A table that gives new values for some rows, and the signs that it may mean something else."""

from collections.abc import Iterator
from decimal import Decimal

from specledger_common.lines import Line
from specledger_interpreter.amendments.findings import Finding, Option
from specledger_interpreter.amendments.index import number_of
from specledger_interpreter.amendments.matching import resembles
from specledger_interpreter.amendments.row_operations import deleted, increased, upserted, whole
from specledger_interpreter.amendments.rows import Rows
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.vocabulary import opens_with, says

WHOLE_OR_SOME = (
    "It is not clear whether the table is the whole specification or only some of its rows."
)
STEP_OR_VALUE = "It is not clear whether the table gives the new quantities or the differences."
_PRICE_OR_STEP = "It is not clear whether the table gives the new prices or the differences."
_NO_PURPOSE = "The text does not say what the table is for."
_SWAPS = ("replace", "instead", "delete", "void", "unsupplied")
_TELLING = ("set", "is", "up", "down", "put", "rename", "changes", "price", "qty", "cost")
_LISTS = ("spec", "annex", "row", "restate")
# A "new price" below this share of the old is more likely a difference or a discount.
_LEAST_PRICE = Decimal("0.35")
# Prices "from one day to another" that hold for less than this are an offer, and then lapse.
_SHORTEST_TERM_DAYS = 88

# A reason to doubt, with the other readings that it suggests.
_Doubt = tuple[str, list[Option]]


def updated(rows: Rows, *, is_of_rows: bool = False) -> Finding:
    intro = rows.introduction
    rows.complete()
    is_of_rows = is_of_rows or intro.says("some") or intro.is_said_anywhere("unlisted_stay")
    absent = _absent(rows, intro.named)
    perhaps = _absent(rows, intro.perhaps_named) if intro.has(*_SWAPS) else []
    is_swapped = intro.has(*_SWAPS) or intro.says("instead")
    gone = [line for line in absent if is_swapped or rows.has_number_of(line)]
    are_all_meant = len(perhaps) == 2 and intro.says("both")
    gone += [line for line in perhaps if are_all_meant or rows.has_number_of(line)]
    gone = gone or ([] if absent or perhaps else _succeeded(rows))
    finding = Finding([upserted(rows, gone)])
    if (intro.says("bring") or _are_inserted(rows)) and not rows.matched and not gone:
        # "After row 4, insert" names a row only to say where.
        absent = []
    if cited := [line for line in absent if line not in gone and intro.cites_rows]:
        finding.problem = f"The text names “{cited[0].name}”, but the table has no row for it."
    if perhaps and rows.new and not gone and not rows.vacated:
        finding.options[:0] = [upserted(rows, [line]) for line in perhaps[:8]]
        finding.doubt = f"It is not clear that the table takes the place of “{perhaps[0].name}”."
    if absent and rows.unmatched and not gone and not intro.has("add", "extra", "put"):
        finding.options.append(upserted(rows, absent))
        finding.doubt = f"It is not clear that the table takes the place of “{absent[0].name}”."
    doubts = [
        *_of_terms(rows),
        *_of_matching(rows, bool(gone)),
        *_of_figures(rows),
        *_of_amounts(rows),
        *([] if is_of_rows or gone else _of_extent(rows)),
        *_of_purpose(rows, finding),
    ]
    for reason, others in doubts:
        finding.doubt = finding.doubt or reason
        finding.options += others
    if finding.doubt and not rows.are_partial and not rows.sections and not is_of_rows:
        finding.options.append(whole(rows))
    return finding


def twin_reason(line: Line) -> str:
    return (
        f"“{line.name}” is already in the specification, and "
        "the table may add to it, change it or repeat it."
    )


def part_reason(line: Line) -> str:
    return f"It strikes out “{line.name}”, but with another quantity than the specification's."


def _absent(rows: Rows, lines: list[Line]) -> list[Line]:
    missing = {line.name_hash for line in rows.missing}
    return [line for line in lines if line.name_hash in missing]


def _succeeded(rows: Rows) -> list[Line]:
    """ "Instead:", over rows that each have the number of a line and much of its name."""
    intro = rows.introduction
    is_told = intro.has("instead") or any(
        opens_with(w, "purpose.in_place") for w in intro.sentences
    )
    if not is_told or intro.cites_rows or rows.vacated or rows.count_from_one:
        return []
    found = [
        line
        for row in rows.new
        for line in rows.missing
        if number_of(row.values) == number_of(line) != "" and resembles(row.values, line)
    ]
    return found if len(found) == len(rows.new) else []


def _of_matching(rows: Rows, takes_a_place: bool) -> Iterator[_Doubt]:
    if rows.guessed:
        yield f"The row “{rows.rows[min(rows.guessed)].values.name}” fits more than one line.", []
    if rows.new and not (takes_a_place or _announces_new_rows(rows)):
        name = rows.new[0].values.name
        yield (
            f"“{name}” is not in the specification, and the text does not say that it is added.",
            [],
        )
    marked = [at for at in rows.matched if at in rows.marks and not rows.rows[at].before]
    for line in rows.twins([at for at in marked if rows.marks[at] == "add"])[:1]:
        yield twin_reason(line), [upserted(rows, by_marks=True)]
    for at in marked:
        qty, line = rows.rows[at].values.qty, rows.matched[at]
        if rows.marks[at] == "delete" and qty and abs(qty) != line.qty:
            yield part_reason(line), [upserted(rows, by_marks=True)]
            break


def _announces_new_rows(rows: Rows) -> bool:
    intro = rows.introduction
    if intro.has("add", "again", "put", "extra") or intro.says("bring") or not rows.missing:
        return True
    if intro.has(*_SWAPS) and rows.vacated:
        return True
    if intro.has(*_SWAPS) or ((intro.cites_rows or intro.named) and not _are_inserted(rows)):
        return False
    # Rows that carry on the specification's own numbering cannot be slips for its lines.
    is_of_figures = intro.has("qty", "up", "down") or (
        intro.has("price") and intro.has("changes", "set")
    )
    if all(rows.continues_numbers(row.values) for row in rows.new) and not is_of_figures:
        return rows.are_strangers or all(row.values.sum for row in rows.new)
    # A change order lists extras and credits, with no need to say so.
    is_ordered = rows.series == "change_order"
    # So does any other paper that announces whole rows, none of which is a line as yet.
    is_counted = all(row.values.qty and row.values.price for row in rows.new) and not rows.matched
    is_announced = any(words.endswith(":") for words in intro.sentences) and not intro.has("price")
    is_plain = not (is_of_figures or intro.has("restate", "whole", "changes") or intro.says("anew"))
    takes_a_place = any(map(rows.has_number_of, rows.missing)) and not rows.count_from_one
    is_listed = is_plain and (is_ordered or (is_counted and is_announced)) and not takes_a_place
    return is_listed and rows.are_strangers and all(row.values.sum for row in rows.new)


def _are_inserted(rows: Rows) -> bool:
    """ "After row 5, put rows 6 and 7" names a row only to say where."""
    are_next = all(rows.continues_numbers(row.values) for row in rows.rows)
    return are_next and rows.introduction.says("after") and not rows.matched


def _of_figures(rows: Rows) -> Iterator[_Doubt]:
    """New values must go the way that the text says, and be of the size of the old."""
    intro = rows.introduction
    pairs = [
        (rows.rows[at].values, rows.original.get(line.name_hash, line))
        for at, line in rows.matched.items()
        if not rows.rows[at].before and at not in rows.marks
    ]
    counts = [(row.qty, line.qty) for row, line in pairs if row.qty and line.qty]
    prices = [(row.price, line.price) for row, line in pairs if row.price and line.price]
    rises, falls = (
        intro.has("up") and not intro.has("down"),
        intro.has("down") and not intro.has("up"),
    )
    is_repriced = any(new != old for new, old in prices)
    is_final = intro.says("to") or intro.has("restate")
    if rises and counts and not is_repriced and all(new <= old for new, old in counts):
        yield STEP_OR_VALUE, [increased(rows)]
    elif falls and not is_final and not is_repriced and any(new * 2 <= old for new, old in counts):
        yield STEP_OR_VALUE, [increased(rows, -1)]
    elif not counts and prices and all(new < old * _LEAST_PRICE for new, old in prices):
        yield _PRICE_OR_STEP, []


def _of_amounts(rows: Rows) -> Iterator[_Doubt]:
    """A lone amount against a line is as often what a change order adds to it, or takes off."""
    intro = rows.introduction
    headings = (heading for table in intro.tables for heading in table.headings)
    is_headed = any(says(text, "state.change") or says(text, "column.deduct") for text in headings)
    is_ordered = rows.series == "change_order" and not (intro.says("to") or intro.has("restate"))
    for at, line in rows.matched.items():
        row = rows.rows[at]
        amount = row.values.sum
        if (
            amount
            and line.sum
            and row.values.qty is None
            and not row.before
            and at not in rows.marks
        ):
            is_small = amount / line.sum < _LEAST_PRICE
            is_signed = "| +" in row.evidence.quote
            if amount != line.sum and (is_small or is_signed or is_headed or is_ordered):
                yield _PRICE_OR_STEP, [increased(rows)]
                return


def _of_terms(rows: Rows) -> Iterator[_Doubt]:
    """A price for another period, another unit or a special case does not replace the line's."""
    intro = rows.introduction
    for values, line in rows.pairs:
        periods = {values.billing_period, line.billing_period}
        units = [units_of(unit) for unit in (values.unit, line.unit) if unit]
        is_another_unit = len(units) == 2 and all(units) and not set(units[0]) & set(units[1])
        is_another = is_another_unit or (None not in periods and len(periods) > 1)
        if is_another and values.qty is None and values.price not in (None, line.price):
            yield f"“{values.price}” seems to be in another unit than “{line.name}”.", []
    has_dates = any(values.date_start for values, _ in rows.pairs)
    is_special = intro.says("special") and not (intro.named or rows.have_old_values)
    days = [token.days[0] for token in intro.tokens if token.days]
    is_brief = len(days) == 2 and 0 < (days[1] - days[0]).days < _SHORTEST_TERM_DAYS
    is_special = is_special or (
        is_brief and all(line.date_end != days[1] for _, line in rows.pairs)
    )
    if rows.matched and (is_special or (intro.has("extend") and has_dates)):
        yield "The table may apply only on a condition, or for a time.", [Option()]


def _of_extent(rows: Rows) -> Iterator[_Doubt]:
    """A table of changes has no reason to repeat a row unchanged, or to number its rows anew."""
    intro = rows.introduction
    is_restated = intro.has("restate") and intro.has("spec") and not intro.has("row", "partly")
    if rows.missing and rows.have_old_values and rows.untouched and is_restated:
        yield WHOLE_OR_SOME, [upserted(rows, rows.missing)]
    is_swept = intro.says("sweeping") and not intro.has("price", "qty", "row", "changes")
    if rows.missing and is_swept and not (rows.have_old_values or rows.are_partial or intro.named):
        yield WHOLE_OR_SOME, [upserted(rows, rows.missing)]
    if not rows.missing or rows.have_old_values or intro.named or intro.has("partly") or rows.marks:
        return
    is_most = len(rows.matched) * 2 >= len(rows.live) and not rows.skip_numbers
    is_of_figures = intro.has("row", "price", "qty") or rows.are_partial
    repeats = 0 < len(rows.untouched) < len(rows.rows) and not rows.are_partial
    is_like_a_list = repeats and (rows.count_afresh or is_most) and not intro.cites_rows
    is_totalled = any(total.covers_all for table in intro.tables for total in table.totals)
    is_like_a_list = is_like_a_list or (is_totalled and rows.count_afresh and not is_of_figures)
    if is_like_a_list or (is_most and not is_of_figures):
        yield WHOLE_OR_SOME, [upserted(rows, rows.missing)]


def _of_purpose(rows: Rows, finding: Finding) -> Iterator[_Doubt]:
    intro = rows.introduction
    is_evident = rows.have_old_values or rows.marks or (rows.new and _announces_new_rows(rows))
    headings = (heading for table in intro.tables for heading in table.headings)
    is_evident = is_evident or any(opens_with(heading, "state.after") for heading in headings)
    is_evident = is_evident or (intro.says("replaces") and not rows.unmatched)
    is_told = intro.has(*_TELLING, *_LISTS, *_SWAPS, "add", "again", "extra") or not rows.missing
    is_planned = intro.has("intent") and not (rows.have_old_values and intro.says("outcome"))
    is_denied = (is_planned or intro.has("refusal")) and not intro.has("set", "restate", "replace")
    if finding.steps and (is_denied or intro.says("wish") or not (is_told or is_evident)):
        yield _NO_PURPOSE, [Option()]
    # Some rows, printed just as they are: they are singled out for something.
    is_idle = rows.missing and len(rows.untouched) == len(rows.rows) and not finding.steps
    if is_idle and not intro.has("keep", "remain", "renumber", "rename"):
        yield _NO_PURPOSE, [deleted(rows)]
