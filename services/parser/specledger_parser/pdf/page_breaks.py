"""Makes a table whole across a page break: its columns, its repeated header, its split row."""

import re
from bisect import bisect_right
from itertools import pairwise

import msgspec

from specledger_parser.pdf.grid import Grid, Row, Span
from specledger_parser.pdf.wrapping import FIGURE, is_full

SAME_EDGE = 4.0  # Points.
HEADER_ROWS = 5

_TOTAL = re.compile(r"(итого|всего|(grand |sub-?)?total)\b", re.IGNORECASE)
_HEADING = re.compile(r"(раздел|этап|лот|section|part|phase|lot)\b|[IVX]+\.|.*:$", re.IGNORECASE)
_YEAR = re.compile(r"20\d\d")


def join_tables(table: Grid, rest: Grid, foot: list[Row], head: list[Row]) -> bool:
    """Appends `rest` to `table` if it goes on from there.

    `foot` and `head` are rows that stood between them, before and after the page break.
    """
    fitted = _fit_ruled(table, rest) if table.ruled and rest.ruled else _fit_unruled(table, rest)
    if fitted is None:
        return False
    edges, rows = fitted
    repeated = _repeated_rows(table.rows, rows)
    # A title above a header is the title of a new table.
    if _starts_anew(table, rows, repeated) or (repeated and head):
        return False
    if repeated and foot and _texts(rows[min(repeated, len(rows) - 1)])[:1] == ["1"]:
        return False
    places = [edges.index(edge) for edge in table.edges]
    if len(edges) > len(table.edges):
        table.rows, table.edges = _moved(table.rows, places), edges
    table.rows += _moved(foot, places)
    append_rows(table, _moved(head, places))
    append_rows(table, rows[repeated:])
    table.bottom = rest.bottom
    return True


def append_rows(table: Grid, rows: list[Row]) -> None:
    if rows and _is_split_row(table, rows[0]):
        _mend_row(table, rows[0])
        rows = rows[1:]
    table.rows += rows


def has_ended(table: Grid) -> bool:
    return any(_TOTAL.match(span.text) for span in table.rows[-1])


def numbering_goes_on(table: Grid, rest: Grid) -> bool:
    body = rest.rows[_repeated_rows(table.rows, rest.rows) :]
    before, after = _numbers(table.rows[-6:])[-2:], _numbers(body[:3])[:1]
    return len(before + after) == 3 and all(b == a + 1 for a, b in pairwise(before + after))


def _numbers(rows: list[Row]) -> list[int]:
    return [int(text) for row in rows if (text := row[0].text.rstrip(".")).isdecimal()]


def is_tail(table: Grid, row: Row) -> bool:
    """Whether text that begins a page, with no table below it, is the end of the last row."""
    span = row[0]
    set_in = span.first == span.last and (span.first > 0 or span.text[0].islower())
    return set_in and _is_split_row(table, row)


def _fit_ruled(table: Grid, rest: Grid) -> tuple[list[float], list[Row]] | None:
    """The borders of one must be among the other's, as merged cells may hide some on a page."""
    shift = table.edges[0] - rest.edges[0]  # Facing pages have mirrored margins.
    theirs = [edge + shift for edge in rest.edges]
    tolerance = SAME_EDGE * (3 if "ocr" in (table.sheet.origin, rest.sheet.origin) else 1)
    if len(theirs) == len(table.edges):
        pairs = zip(theirs, table.edges, strict=True)
        if all(abs(a - b) <= tolerance for a, b in pairs) or _repeated_rows(table.rows, rest.rows):
            return table.edges, rest.rows
    new = [
        edge for edge in theirs if abs(table.edges[_nearest(table.edges, edge)] - edge) > tolerance
    ]
    shared = len(theirs) - len(new)
    if abs(theirs[-1] - table.edges[-1]) > tolerance or shared < 3:
        return None
    if new and shared < 0.75 * max(len(theirs), len(table.edges)) and shared < len(table.edges):
        return None
    edges = sorted(table.edges + new)
    places = [_nearest(edges, edge) for edge in theirs]
    return (edges, _moved(rest.rows, places)) if len(set(places)) == len(places) else None


def _fit_unruled(table: Grid, rest: Grid) -> tuple[list[float], list[Row]] | None:
    """Each column of `rest` must fall into a column of its own."""
    if len(table.edges) == len(rest.edges) and _repeated_rows(table.rows, rest.rows):
        return table.edges, rest.rows
    ours, theirs = _filled_columns(table), _filled_columns(rest)
    if len(theirs) == len(ours) == len(rest.edges) - 1 > 3 and _are_alike(table, rest):
        rows = [[_placed(s, ours[s.first], ours[s.last]) for s in row] for row in rest.rows]
        return table.edges, rows
    narrow = [span for row in rest.rows for span in row if span.first == span.last]
    middles = {span.first: (span.rect[0] + span.rect[2]) / 2 for span in narrow}
    inner = table.edges[1:-1]
    places = [
        bisect_right(inner, middles.get(column, (left + right) / 2))
        for column, (left, right) in enumerate(pairwise(rest.edges))
    ]
    if table.ruled != rest.ruled and len(places) != len(inner) + 1:
        return None
    has_figures = any(FIGURE.fullmatch(span.text) for span in narrow)
    if len(set(places)) < len(places) or not (has_figures or len(places) == len(inner) + 1):
        return None
    rows = [[_placed(s, places[s.first], places[s.last]) for s in row] for row in rest.rows]
    return table.edges, rows


def _filled_columns(grid: Grid) -> list[int]:
    items = (row for row in grid.rows[-20:] if not _is_header(row))
    return sorted({s.first for row in items for s in row if s.lines and s.first == s.last})


def _are_alike(table: Grid, rest: Grid) -> bool:
    """Their fullest rows have figures in the same places."""
    rows = (max(grid.rows[-20:], key=_figure_places) for grid in (table, rest))
    ours, theirs = map(_figure_places, rows)
    return ours == theirs and ours[0] > 1


def _figure_places(row: Row) -> tuple[int, list[bool]]:
    places = [bool(FIGURE.fullmatch(span.text)) for span in row if span.lines]
    return sum(places), places


def _nearest(edges: list[float], edge: float) -> int:
    return min(range(len(edges)), key=lambda index: abs(edges[index] - edge))


def _placed(span: Span, first: int, last: int) -> Span:
    return msgspec.structs.replace(span, first=first, last=last)


def _moved(rows: list[Row], places: list[int]) -> list[Row]:
    return [[_placed(s, places[s.first], places[s.last + 1] - 1) for s in row] for row in rows]


def _texts(row: Row) -> list[str]:
    return [span.text.replace(" ", "") for span in row if span.lines]


def _is_header(row: Row) -> bool:
    texts = _texts(row)
    numbering = texts == [str(number) for number in range(1, len(texts) + 1)]
    amounts = [text for text in texts if FIGURE.fullmatch(text) and not _YEAR.fullmatch(text)]
    return len(texts) > 1 and (numbering or not amounts)


def _repeated_rows(rows: list[Row], rest: list[Row]) -> int:
    header = []
    for row in rows[:HEADER_ROWS]:
        if len(_texts(row)) > 1 and not _is_header(row):
            break
        header.append(_texts(row))
    count = 0
    while count < len(rest) and _is_repeat(rest[count], header, first=count == 0):
        count += 1
    return count


def _is_repeat(row: Row, header: list[list[str]], *, first: bool) -> bool:
    texts = _texts(row)
    if texts in header:
        return len(texts) > 1 or (first and texts == header[0])
    return len(texts) > 2 and texts[0] == "1" and _is_header(row)


def _starts_anew(table: Grid, rows: list[Row], repeated: int) -> bool:
    """A header of its own begins another table; so does the same one, if numbering restarts."""
    last = table.rows[-1]
    if repeated:
        restarts = repeated < len(rows) and _texts(rows[repeated])[:1] in (["1"], ["1."])
        return restarts and has_ended(table)
    figures = {span.first for span in last if FIGURE.fullmatch(span.text)}
    titles = [span for span in rows[0] if span.lines and span.first in figures]
    return _is_header(rows[0]) and any(span.text[0].isupper() for span in titles)


def _is_split_row(table: Grid, row: Row) -> bool:
    """The two halves fill different columns of figures, and the text of one runs on."""
    above = {(span.first, span.last): span for span in _completed(table.rows[-1], row)}
    filled = [span for span in row if span.lines]
    if not filled or any((span.first, span.last) not in above for span in filled):
        return False
    pairs = [(above[s.first, s.last], s) for s in filled if above[s.first, s.last].lines]
    if any(_TOTAL.match(span.text) for span in filled) or not _texts(table.rows[-1]):
        return False
    if any(a.lines[-1].bold != b.lines[0].bold for a, b in pairs):
        return False
    numbered = filled[0].first == 0
    doubled = [b for a, b in pairs if FIGURE.fullmatch(a.text) and FIGURE.fullmatch(b.text)]
    runs_on = any(b.text[0].islower() and len(b.text) > 6 for _, b in pairs)
    figures_above = sum(bool(FIGURE.fullmatch(span.text)) for span in above.values())
    worded = {b.first for a, b in pairs if not FIGURE.fullmatch(a.text) and len(filled) == 1}
    figures_below = sum(bool(FIGURE.fullmatch(s.text)) for s in filled if s.first not in worded)
    if doubled:
        return runs_on and not numbered and 2 * len(doubled) < figures_above
    if figures_above > 1 and not figures_below:
        return not _HEADING.match(filled[0].text) and not (numbered and _is_numbered(above))
    if not pairs or runs_on:
        return True
    if figures_below:  # They are centred, or stand at the foot of their row.
        return figures_above < 2 and not _is_header(table.rows[-1]) and _is_begun(table, pairs)
    return len(pairs) < len(_texts(table.rows[-1])) and not numbered


def _completed(row: Row, model: Row) -> Row:
    """The row, with an empty span wherever it has none and the model has one."""
    taken = {column for span in row for column in range(span.first, span.last + 1)}
    lacking = [msgspec.structs.replace(s, lines=[]) for s in model if s.first not in taken]
    return sorted(row + lacking, key=lambda span: span.first)


def _is_begun(table: Grid, pairs: list[tuple[Span, Span]]) -> bool:
    """The upper half is an item's name, and not a heading in the same column."""
    above, below = pairs[0]
    wraps = len(above.lines) > 1 or is_full(above.lines[-1], below.lines[0], table.measure(below))
    return not _HEADING.match(above.text) and (wraps or not table.ruled)


def _is_numbered(row: dict[tuple[int, int], Span]) -> bool:
    return bool(FIGURE.fullmatch(next(iter(row.values())).text))


def _mend_row(table: Grid, row: Row) -> None:
    table.rows[-1] = _completed(table.rows[-1], row)
    for span in (span for span in row if span.lines):
        owners = (s for r in reversed(table.rows) for s in r if s.first == span.first)
        owner = next(s for s in owners if not s.covered)
        if owner.lines:
            _append_lines(owner, span)
        else:
            owner.lines, owner.rect, owner.sheet = span.lines, span.rect, span.sheet


def _append_lines(owner: Span, span: Span) -> None:
    """Moves the lines to where they would have stood on a longer page."""
    last, first = owner.lines[-1], span.lines[0]
    down, right = last.base + 1.2 * last.size - first.base, owner.rect[0] - span.rect[0]
    owner.lines = owner.lines + [line.moved(right, down) for line in span.lines]
