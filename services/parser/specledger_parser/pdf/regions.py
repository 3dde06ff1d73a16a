"""Finds, among the lines outside ruled tables, the stretches that are set in columns."""

from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from specledger_parser.pdf.columns import columns_of, overlap, strips_to_edges
from specledger_parser.pdf.sheet import Line, Rule, line_of
from specledger_parser.pdf.strips import Strip
from specledger_parser.pdf.wrapping import FIGURE, MARKER

BLOCK_GAP = 1.5  # Ems of white that end a stretch, unless the same columns go on below.
WIDEST_ROW_GAP = 4.0  # Ems.
WRAP_PITCH = 1.45  # Ems between the baselines of a wrapped cell.
LONGEST_HEADING = 2  # Lines of a heading that spans a table's columns.
TALLEST_HEADER = 3  # Lines of a header above the first that has most of its titles.
PROSE_WORDS = 3.2  # Words a line, on average, in a column of running text.


@dataclass
class Region:
    start: int
    stop: int
    edges: list[float] = field(default_factory=list)


def find_regions(strips: list[Strip], rules: list[Rule]) -> list[Region]:
    regions: list[Region] = []
    for region in _stretches(strips):
        if regions and _is_same_table(strips, regions[-1], region):
            regions[-1].stop = region.stop
        else:
            regions.append(region)
    for parting in (_apart_from_signatures, _at_each_header):
        regions = [part for region in regions for part in parting(strips, region)]
    regions = [region for region in regions if _may_be_rows(strips[region.start : region.stop])]
    for region in regions:
        region.edges = strips_to_edges(strips[region.start : region.stop])
    regions = [region for region in regions if not _is_text(strips, region)]
    for index, region in enumerate(regions):
        floor = regions[index - 1].stop if index else 0
        ceiling = regions[index + 1].start if index + 1 < len(regions) else len(strips)
        _take_in_wrapped_lines(strips, region, range(floor, ceiling), rules)
    return regions


def _apart_from_signatures(strips: list[Strip], region: Region) -> list[Region]:
    """Two columns of words may stand just above a table of many, and are no part of it."""
    places = range(region.start, region.stop)
    wide = next((at for at in places if len(strips[at].segments) > 2), region.start)
    has_items = any(strips[at].figures > 1 for at in range(wide, region.stop))
    near = range(max(region.start + 1, wide - TALLEST_HEADER), wide + 1)
    if not (has_items and near):
        return [region]
    cut = max(near, key=lambda at: (round(_white(strips[at - 1], strips[at]), 1), at))
    parted = [at for at in places if len(strips[at].phrases) > 1]
    above = [at for at in parted if at < cut]
    if len(above) < 2 or any(strips[at].figures for at in above):
        return [region]
    if _is_drawn_among(strips[above[-1]], strips[cut : wide + 1]):
        return [region]
    return [Region(region.start, above[-1] + 1), Region(parted[len(above)], region.stop)]


def _at_each_header(strips: list[Strip], region: Region) -> list[Region]:
    """A header under rows of figures opens another table, whose columns are its own."""
    parts, last = [Region(region.start, region.stop)], None
    for at in range(region.start, region.stop - 1):
        strip = strips[at]
        are_titles = _is_header(strip) and not any(s.text[0].islower() for s in strip.segments)
        if last is not None and are_titles and _heads_figures(strips, at, last, region.stop):
            parts[-1].stop = last + 1
            parts.append(Region(at, region.stop))
            last = None
        elif strip.figures and len(strip.phrases) > 1:
            last = at
    return parts


def _heads_figures(strips: list[Strip], at: int, last: int, stop: int) -> bool:
    """Only a caption stands above it, and a title over each of the figures below."""
    between, header = strips[last + 1 : at], strips[at]
    below = next((s for s in strips[at + 1 : min(at + 4, stop)] if s.figures), None)
    if below is None or any(len(strip.phrases) > 1 for strip in between):
        return False
    is_new = len(header.segments) == len(below.segments)
    return is_new and not _is_drawn_among(header, [strips[last]])


def _white(above: Strip, below: Strip) -> float:
    return (below.line.top - above.line.bottom) / below.line.size


def _fits(strip: Strip, model: Strip) -> bool:
    """No part of the strip reaches over two of the model's."""
    return all(sum(overlap(s, other) for other in model.phrases) < 2 for s in strip.segments)


def _stretches(strips: list[Strip]) -> list[Region]:
    regions: list[Region] = []
    for index in (i for i, strip in enumerate(strips) if len(strip.phrases) > 1):
        run = strips[regions[-1].stop - 1 : index + 1] if regions else []
        close = all(_white(above, below) < BLOCK_GAP for above, below in pairwise(run))
        if run and close and all(_fits(s, run[0]) and _fits(s, run[-1]) for s in run[1:-1]):
            regions[-1].stop = index + 1
        else:
            regions.append(Region(index, index + 1))
    return regions


def _is_same_table(strips: list[Strip], upper: Region, lower: Region) -> bool:
    run = strips[upper.stop - 1 : lower.start + 1]
    white = max(_white(above, below) for above, below in pairwise(run))
    if white > WIDEST_ROW_GAP:
        return False
    above, below = strips[upper.start : upper.stop][-30:], strips[lower.start : lower.stop]
    model, first = max(above, key=_fullness), max(below, key=_fullness)
    widest = max(model, first, key=_fullness)
    spanning = [strip.line for strip in run[1:-1] if not _fits(strip, widest)]
    if not spanning:
        solid = white < BLOCK_GAP and widest.figures > 1
        return solid or _has_same_columns(model, first) or _is_total(first, model)
    in_table = len(model.segments) > 2 and first.figures > 0 and not _is_header(below[0])
    follows = _has_same_columns(model, first) or (not model.figures and white < BLOCK_GAP)
    return in_table and follows and is_heading(spanning)


def _fullness(strip: Strip) -> tuple[int, int]:
    return strip.figures, len(strip.segments)


def _is_header(strip: Strip) -> bool:
    return len(strip.segments) > 2 and not strip.figures


def is_heading(lines: list[Line]) -> bool:
    """Whether lines between two rows may be a section's title, and not a clause of the text."""
    end, numbered = lines[-1].text[-1], MARKER.match(lines[0].text)
    clause = end in ":;" or (end == "." and numbered)
    short = len(lines[-1].words) <= 4 and not numbered
    return len(lines) <= LONGEST_HEADING and (short or not clause)


def _has_same_columns(model: Strip, strip: Strip) -> bool:
    ours, theirs = model.segments, strip.segments
    if len(ours) == len(theirs) > 2:
        return all(a.x0 < b.x1 for a, b in zip(ours, theirs[1:], strict=False)) and all(
            b.x0 < a.x1 for a, b in zip(ours[1:], theirs, strict=False)
        )
    few, many = sorted((ours, theirs), key=len)
    aligned = sum(any(_is_aligned(a, b) for b in many) for a in few)
    return aligned >= len(few) - (len(few) > 3) and 2 * len(few) > len(many)


def _is_aligned(a: Line, b: Line) -> bool:
    return min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x0 + a.x1 - b.x0 - b.x1) / 2) < 2.5


def _is_total(strip: Strip, model: Strip) -> bool:
    last = strip.segments[-1]
    return bool(FIGURE.fullmatch(last.text)) and _is_aligned(last, model.segments[-1])


def _may_be_rows(strips: list[Strip]) -> bool:
    parted = [strip for strip in strips if len(strip.phrases) > 1]
    if len(parted) > 1:
        return True
    # A row alone on its page, or a header alone at the foot of one.
    cells = parted[0].phrases
    lower = sum(cell.text[0].islower() for cell in cells)
    return len(cells) > (2 if parted[0].figures > 1 else 3) and 3 * lower <= len(cells)


def _is_text(strips: list[Strip], region: Region) -> bool:
    """One column, or one and the markers of a list."""
    if len(region.edges) != 3:
        return len(region.edges) < 3
    segments = (s for strip in strips[region.start : region.stop] for s in strip.segments)
    return all(MARKER.fullmatch(s.text) for s in segments if s.x1 < region.edges[1])


def _take_in_wrapped_lines(
    strips: list[Strip], region: Region, free: range, rules: list[Rule]
) -> None:
    inside = strips[region.start : region.stop]
    edges, size = region.edges, len(inside)
    loose = side_by_side_gutter(inside, edges) is not None

    def belongs(strip: Strip, neighbour: Strip) -> bool:
        upper, lower = sorted((strip.line, neighbour.line), key=lambda line: line.base)
        if _is_drawn_among(strip, inside):
            return True
        if any(first != last for first, last in (columns_of(s, edges) for s in strip.segments)):
            return False
        if any(upper.base < rule.at < lower.base - 0.5 * lower.size for rule in wide):
            return False
        pitch = (lower.base - upper.base) / lower.size
        if abs(upper.size - lower.size) > 0.1 * lower.size or pitch > WRAP_PITCH + loose:
            return False
        column = [s for other in inside for s in other.segments if overlap(s, strip.segments[-1])]
        return any(_is_aligned(s, strip.segments[-1]) and s.bold == strip.line.bold for s in column)

    wide = [rule for rule in rules if rule.end - rule.start > 0.6 * (edges[-1] - edges[0])]
    while region.start - 1 in free and belongs(strips[region.start - 1], strips[region.start]):
        region.start -= 1
    while region.stop in free and belongs(strips[region.stop], strips[region.stop - 1]):
        region.stop += 1
    if region.stop - region.start > size:
        region.edges = strips_to_edges(strips[region.start : region.stop])


def _is_drawn_among(strip: Strip, inside: list[Strip]) -> bool:
    """Tables are mostly drawn cell by cell, so a cell's lines come between those of its row."""
    near = inside[-3:] if strip.line.base > inside[-1].line.base else inside[:3]
    orders = [word.order for other in near for word in other.line.words]
    distance = min(abs(strip.line.base - other.line.base) for other in near)
    return min(orders) < strip.line.words[0].order < max(orders) and distance < 8 * strip.line.size


def side_by_side_gutter(strips: list[Strip], edges: list[float]) -> float | None:
    """Where two columns of running text meet, if that is what the strips are."""
    phrases = [phrase for strip in strips for phrase in strip.phrases]
    pairs = [strip.phrases for strip in strips if len(strip.phrases) == 2]
    if len(pairs) < 2 or sum(len(strip.phrases) > 2 for strip in strips) > len(pairs) / 2:
        return None
    left, right = min(p.x0 for p in phrases), max(p.x1 for p in phrases)
    middle = (left + right) / 2
    gutter = min(edges, key=lambda edge: abs(edge - middle))
    if abs(gutter - middle) > 0.12 * (right - left):
        return None
    return gutter if all(_is_prose(side) for side in split_sides(strips, gutter)) else None


def split_sides(strips: list[Strip], gutter: float) -> tuple[list[Line], list[Line]]:
    left = ([word for word in strip.line.words if word.x0 < gutter] for strip in strips)
    right = ([word for word in strip.line.words if word.x0 >= gutter] for strip in strips)
    return [line_of(words) for words in left if words], [line_of(words) for words in right if words]


def _is_prose(lines: list[Line]) -> bool:
    if not lines:
        return False
    worded = sum(word.text[0].isalpha() for line in lines for word in line.words)
    width = max(line.x1 for line in lines) - min(line.x0 for line in lines)
    filled = median(line.x1 - line.x0 for line in lines) > 0.6 * width
    wraps = any(line.text[0].islower() for line in lines)
    return filled and wraps and worded >= PROSE_WORDS * len(lines)
