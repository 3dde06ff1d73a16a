"""Columns that only white space marks: segments to gutters, gutters to edges."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import groupby, pairwise
from statistics import median_high

from specledger_parser.pdf.sheet import Line, line_of
from specledger_parser.pdf.strips import Strip
from specledger_parser.pdf.wrapping import FIGURE

_GROUPED = re.compile(r"-?\d{1,3}(?: \d{3})+(?:[.,]\d+)?")


def overlap(one: Line, other: Line) -> bool:
    return one.x0 < other.x1 and other.x0 < one.x1


def strips_to_edges(strips: list[Strip]) -> list[float]:
    """The table's two sides, and between them the middle of each gutter."""
    segments = [segment for strip in strips for segment in strip.segments]
    left, right = min(s.x0 for s in segments), max(s.x1 for s in segments)
    edges = [left, *_gutters(strips), right]
    while (index := _needless_edge(edges, segments)) is not None:
        del edges[index]
    return _by_full_rows(strips, edges) or edges


def _by_full_rows(strips: list[Strip], edges: list[float]) -> list[float] | None:
    """Rows with every cell filled show the columns, where titles and totals have blurred them."""
    count = max((len(strip.segments) for strip in strips if strip.figures > 1), default=0)
    full = [s.segments for s in strips if len(s.segments) == count and s.figures > 1]
    places = {tuple(columns_of(segment, edges) for segment in row) for row in full}
    is_clear = len(places) == 1 and all(
        len({*row}) == count and all(first == last for first, last in row) for row in places
    )
    if not full or is_clear:
        return None
    columns = list(zip(*full, strict=True))
    gaps = [(max(s.x1 for s in a), min(s.x0 for s in b)) for a, b in pairwise(columns)]
    if any(left >= right for left, right in gaps):
        return None
    segments = [segment for strip in strips for segment in strip.segments]
    return [edges[0], *(_least_crossed(gap, segments) for gap in gaps), edges[-1]]


def _least_crossed(gap: tuple[float, float], segments: list[Line]) -> float:
    """Of equal places, the last: a long name reaches further right than the full rows' do."""
    left, right = gap
    inside = [s for s in segments if s.x0 < right and s.x1 > left]
    stops = sorted({left, right, *(x for s in inside for x in (s.x0, s.x1) if left < x < right)})
    middles = [(a + b) / 2 for a, b in pairwise(stops)]
    return min(reversed(middles), key=lambda x: sum(s.x0 < x < s.x1 for s in inside))


def _gutters(strips: list[Strip]) -> list[float]:
    """Places that fewer segments cross than on either side, and that most lines leave open."""
    steps: Counter[float] = Counter()
    for strip in strips:
        for segment in strip.segments:
            steps[round(segment.x0, 1)] += 1
            steps[round(segment.x1, 1)] -= 1
    changes = sorted(step for step in steps.items() if step[1])
    dips = [(x0 + x1) / 2 for (x0, down), (x1, up) in pairwise(changes) if down < 0 < up]
    return [x for x in dips if _is_gutter(x, strips)]


def _is_gutter(x: float, strips: list[Strip]) -> bool:
    """Headings and totals may cross a gutter, but the rows of items seldom do."""
    crossing, leaving = [], []
    for strip in strips:
        if any(segment.x0 < x < segment.x1 for segment in strip.segments):
            crossing.append(strip)
        elif strip.line.x0 < x < strip.line.x1:
            leaving.append(strip)
    if not crossing:
        return True
    # Figures centred beside a wrapped name stand on a line of their own, which shows nothing.
    bases = [strip.line.base for strip in crossing]
    leaving = [strip for strip in leaving if not _is_staggered(strip.line, bases)]
    if len(leaving) < 2:
        return False
    figures = median_high(strip.figures for strip in leaving)
    segments = median_high(len(strip.segments) for strip in leaving)

    def is_item(strip: Strip) -> bool:
        among = leaving[0].line.base < strip.line.base < leaving[-1].line.base
        like = strip.figures >= figures and (among or strip.figures > 1 or not figures)
        return like or len(strip.segments) >= segments

    return 3 * sum(map(is_item, crossing)) <= len(leaving)


def _is_staggered(line: Line, bases: list[float]) -> bool:
    index = bisect_right(bases, line.base)
    return 0 < index < len(bases) and bases[index] - bases[index - 1] < 1.6 * line.size


def columns_of(segment: Line, edges: list[float]) -> tuple[int, int]:
    first = bisect_right(edges, segment.x0 + 0.1, 1, len(edges) - 1) - 1
    return first, max(first, bisect_right(edges, segment.x1 - 0.1, 1, len(edges) - 1) - 1)


def main_columns(segment: Line, edges: list[float]) -> tuple[int, int]:
    """The same, less a column into which the segment only just reaches."""
    first, last = columns_of(segment, edges)
    reach = min(segment.size, (segment.x1 - segment.x0) / 4)
    first += first < last and edges[first + 1] - segment.x0 < reach
    return first, last - (first < last and segment.x1 - edges[last] < reach)


def _needless_edge(edges: list[float], segments: list[Line]) -> int | None:
    """Neighbours that never stand side by side are one column, as is a header set off centre."""
    columns: list[list[Line]] = [[] for _ in edges[1:]]
    for segment in segments:
        first, last = columns_of(segment, edges)
        if first == last:
            columns[first].append(segment)
    needless = [
        (-sum(_reaches_well_over(s, edges[index]) for s in segments), _distance(left, right), index)
        for index, (left, right) in enumerate(pairwise(columns), 1)
        if not _side_by_side(left, right)
    ]
    return min(needless)[-1] if needless else None


def _reaches_well_over(segment: Line, edge: float) -> bool:
    return segment.x0 + 1 < edge < segment.x1 - 1 and not segment.bold


def _distance(left: list[Line], right: list[Line]) -> float:
    return min(s.x0 for s in right) - max(s.x1 for s in left) if left and right else 0.0


def _side_by_side(left: list[Line], right: list[Line]) -> bool:
    if min(len(left), len(right)) > 3:
        return True
    return any(abs(a.base - b.base) < 0.9 * a.size for a in left for b in right)


def split_at_edges(segment: Line, edges: list[float]) -> list[Line]:
    """Parts cells that stand closer than a cell gap, where the other rows show a gutter."""
    first, last = columns_of(segment, edges)
    places = [columns_of(line_of([word]), edges) for word in segment.words] if first < last else []
    if not places or any(start != end for start, end in places):
        return [segment]
    pairs = groupby(zip(places, segment.words, strict=True), key=lambda pair: pair[0])
    parts = [line_of([word for _, word in group]) for _, group in pairs]
    return parts if all(_are_apart(a, b) for a, b in pairwise(parts)) else [segment]


def _are_apart(left: Line, right: Line) -> bool:
    if right.x0 - left.x1 > 0.4 * left.size:
        return True
    is_one_amount = left.words[-1].spaced and _GROUPED.fullmatch(f"{left.text} {right.text}")
    return not is_one_amount and bool(FIGURE.fullmatch(left.text) or FIGURE.fullmatch(right.text))
