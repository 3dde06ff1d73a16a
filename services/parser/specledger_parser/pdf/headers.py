"""A borderless table's header, where its titles do not stand over their figures."""

from itertools import pairwise, takewhile

import msgspec

from specledger_parser.pdf.columns import overlap
from specledger_parser.pdf.grid import Grid, Row, Span
from specledger_parser.pdf.sheet import Line, extent
from specledger_parser.pdf.strips import Strip
from specledger_parser.pdf.wrapping import FIGURE


def align_header(grid: Grid, strips: list[Strip]) -> None:
    """Titles set left over figures set right fall a column short, or two into one column.

    Where there are as many titles as filled columns, they belong together in order.
    """
    header = list(takewhile(_is_of_titles, grid.rows))
    body = grid.rows[len(header) :]
    bases = {line.base for row in header for span in row for line in span.lines}
    titles = _cells([part for s in strips if s.line.base in bases for part in s.segments])
    filled = sorted({s.first for row in body for s in row if s.lines and s.first == s.last})
    has_figures = any(FIGURE.fullmatch(span.text) for row in body[:3] for span in row)
    if not has_figures or len(titles) != len(filled) or not _are_near(titles, filled, grid.edges):
        return
    spans = [Span(at, at, lines, extent(lines), grid.sheet) for at, lines in enumerate(titles)]
    as_found = [(span.first, span.last) for span in header[0] if span.lines]
    if len(header) == 1 and as_found == [(column, column) for column in filled]:
        return
    grid.rows = [spans, *(_within(row, filled) for row in body)]
    grid.edges = [grid.edges[0], *(grid.edges[column] for column in filled[1:]), grid.edges[-1]]


def _is_of_titles(row: Row) -> bool:
    """A section's title stands alone in its row."""
    texts = [span.text for span in row if span.lines]
    is_alone = len(texts) == 1 and row[0].lines and row[0].last > 0
    return not (is_alone or any(map(FIGURE.fullmatch, texts)))


def _cells(segments: list[Line]) -> list[list[Line]]:
    """A cell's lines are drawn in turn, each under the last."""
    cells: list[list[Line]] = []
    for segment in sorted(segments, key=lambda line: line.words[0].order):
        above = cells[-1][-1] if cells else None
        if above and segment.base > above.base and overlap(above, segment):
            cells[-1].append(segment)
        else:
            cells.append([segment])
    return cells


def _are_near(titles: list[list[Line]], filled: list[int], edges: list[float]) -> bool:
    """They go from left to right, and none is further off than the column beside its own."""
    places = [extent(lines)[::2] for lines in titles]
    last = len(edges) - 1
    return all(a[1] <= b[0] for a, b in pairwise(places)) and all(
        right > edges[max(column - 1, 0)] and left < edges[min(column + 2, last)]
        for (left, right), column in zip(places, filled, strict=True)
    )


def _within(row: Row, kept: list[int]) -> Row:
    """The row without the columns that no row fills."""
    result: Row = []
    for span in row:
        places = [at for at, column in enumerate(kept) if span.first <= column <= span.last]
        if places:
            result.append(msgspec.structs.replace(span, first=places[0], last=places[-1]))
        elif span.lines and result:
            result[-1].lines = result[-1].lines + span.lines
    return result or row[:1]
