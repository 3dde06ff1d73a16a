"""Rows that no rule marks: in borderless tables, and in ruled ones that rule only the columns."""

from itertools import pairwise

from specledger_parser.pdf.columns import main_columns, split_at_edges
from specledger_parser.pdf.grid import Grid, Row, Span
from specledger_parser.pdf.headers import align_header
from specledger_parser.pdf.rows import Piece, Tier, baseline, key_column, tiers_to_rows
from specledger_parser.pdf.sheet import SAME_LINE, Line, Rule, Sheet, extent, line_of
from specledger_parser.pdf.strips import Strip
from specledger_parser.pdf.wrapping import FIGURE, wrapped_amount

WIDE_RULE = 0.6  # The share of a table's width that a rule between rows covers.


def strips_to_grid(
    strips: list[Strip], edges: list[float], sheet: Sheet, rules: list[Rule]
) -> Grid:
    tiers = _with_numbers_whole([_tier(strip, edges) for strip in strips])
    wide = [r.at for r in rules if r.end - r.start > WIDE_RULE * (edges[-1] - edges[0])]
    sides = _column_sides(tiers, edges)
    rows = [row for group in tiers_to_rows(tiers, wide) for row in _rows(group, sides, sheet)]
    grid = Grid(edges, rows, sheet, False, strips[0].line.top, strips[-1].line.bottom)
    align_header(grid, strips)
    return grid


def _tier(strip: Strip, edges: list[float]) -> Tier:
    tier: Tier = []
    for part in (part for s in strip.segments for part in split_at_edges(s, edges)):
        first, last = main_columns(part, edges)
        if tier and first <= tier[-1].last:
            tier[-1] = Piece(tier[-1].first, last, line_of(tier[-1].line.words + part.words))
        else:
            tier.append(Piece(first, last, part))
    return tier


def _with_numbers_whole(tiers: list[Tier]) -> list[Tier]:
    """Joins each wrapped amount on its first line, or its tail would pass for another row's."""
    heads: dict[int, tuple[Tier, int]] = {}
    whole: list[Tier] = []
    for tier in tiers:
        kept: Tier = []
        for piece in tier:
            home, index = heads.get(piece.last, ([], 0))
            may_wrap = home and (len(home[index].line.text) > 3 or _is_half_row(home, tier))
            if may_wrap and (amount := wrapped_amount(home[index].line, piece.line)):
                home[index] = home[index]._replace(line=amount)
            else:
                heads[piece.last] = kept, len(kept)
                kept.append(piece)
        whole += [kept] if kept else []
    return whole


def _is_half_row(*tiers: Tier) -> bool:
    """12 above 500,00 may be two rows' figures, but not where one stands alone beside a row."""
    fewer, more = sorted(sum(bool(FIGURE.fullmatch(p.line.text)) for p in tier) for tier in tiers)
    return fewer == 1 and more > 2


def _column_sides(tiers: list[Tier], edges: list[float]) -> list[tuple[float, float]]:
    """How far each column's text reaches, which is all that is known of its width."""
    columns: list[list[Line]] = [[] for _ in edges[1:]]
    for piece in (piece for tier in tiers for piece in tier if piece.first == piece.last):
        columns[piece.first].append(piece.line)
    bounds = zip(columns, pairwise(edges), strict=True)
    sides = [extent(lines)[::2] if lines else sides for lines, sides in bounds]
    if len(sides) == 2 and key_column(tiers) is None:  # The parties' details, in equal halves.
        half = sides[1][0] - sides[0][0] - 2 * tiers[0][0].line.size
        return [(left, max(right, left + half)) for left, right in sides]
    return sides


def _rows(tiers: list[Tier], sides: list[tuple[float, float]], sheet: Sheet) -> list[Row]:
    """One row, or two where a header's title spans the titles below it."""
    pieces = [piece for tier in tiers for piece in tier]
    lower: list[Piece] = []
    for title in (piece for piece in pieces if piece.first < piece.last):
        below = [p for p in pieces if title.first <= p.first == p.last <= title.last]
        below = [piece for piece in below if piece.line.base > title.line.base]
        paired = [a.line.base for a, b in pairwise(below) if a.line.base == b.line.base]
        lower += [piece for piece in below if paired and piece.line.base >= paired[0]]
    if not lower:
        return [_row(pieces, sides, sheet)]
    first = _row([piece for piece in pieces if piece not in lower], sides, sheet)
    second = _row([piece for piece in pieces if piece in lower], sides, sheet)
    for span in second:
        span.covered = not span.lines
    return [first, second]


def _row(pieces: list[Piece], sides: list[tuple[float, float]], sheet: Sheet) -> Row:
    _, top, _, bottom = extent(piece.line for piece in pieces)
    row: Row = []
    for column, (left, right) in enumerate(sides):
        if not row or column > row[-1].last:
            row.append(Span(column, column, [], (left, top, right, bottom), sheet))
        span = row[-1]
        for piece in (piece for piece in pieces if piece.first == column):
            span.lines.append(piece.line)
            span.last = max(span.last, piece.last)
            span.rect = (min(span.rect[0], piece.line.x0), top, sides[span.last][1], bottom)
        span.lines.sort(key=lambda line: line.base)
    return row


def split_tall_rows(grid: Grid) -> None:
    """Where rules part the columns but not the items, one ruled row holds all the items."""
    counts = [_stacked_items(row) for row in grid.rows]
    if sum(count for count in counts if count > 1) <= 2 * max(counts.count(1) - 1, 0):
        return
    rows = zip(grid.rows, counts, strict=True)
    grid.rows = [part for row, count in rows for part in (_split(row) if count > 1 else [row])]


def _stacked_items(row: Row) -> int:
    """How many figures each column of figures holds, if two or more columns hold as many."""
    if sum(len(span.lines) > 1 for span in row) < 3:
        return int(sum(bool(FIGURE.fullmatch(span.text)) for span in row) > 1)
    counts = [sum(bool(FIGURE.fullmatch(line.text)) for line in span.lines) for span in row]
    figures = sorted(count for count in counts if count)
    if len(figures) < 2:
        return 0
    count = figures[-2]
    named = any(len(span.lines) >= count > 2 * n for span, n in zip(row, counts, strict=True))
    return count if named and (count > 3 or figures[0] == count) else figures[0]


def _split(row: Row) -> list[Row]:
    pieces = [Piece(span.first, span.last, line) for span in row for line in span.lines]
    tiers: list[Tier] = []
    for piece in sorted(pieces, key=lambda piece: piece.line.base):
        if tiers and piece.line.base - baseline(tiers[-1]) <= SAME_LINE * piece.line.size:
            tiers[-1] = sorted([*tiers[-1], piece], key=lambda piece: piece.first)
        else:
            tiers.append([piece])
    return [_part_of(row, group) for group in tiers_to_rows(_with_numbers_whole(tiers), [])]


def _part_of(row: Row, tiers: list[Tier]) -> Row:
    pieces = [piece for tier in tiers for piece in tier]
    _, top, _, bottom = extent(piece.line for piece in pieces)
    return [
        Span(
            span.first,
            span.last,
            [piece.line for piece in pieces if piece.first == span.first],
            (span.rect[0], top, span.rect[2], bottom),
            span.sheet,
        )
        for span in row
    ]
