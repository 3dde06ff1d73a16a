"""Cuts lines at the gaps that may part cells, and not at those that justification made."""

from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from specledger_parser.pdf.sheet import Line, Word, line_of
from specledger_parser.pdf.wrapping import FIGURE, LOOSEST_LEADING, MARKER

CELL_GAP = 0.75  # Ems of white that may part two cells.
BARE_CELL_GAP = 0.45  # The same where the line has space glyphs, and none stands in the gap.
SCANNED_CELL_GAP = 0.62
ROW_LINES = 10  # Lines, up and down, among which the rest of a row is looked for.
WIDEST_JUSTIFIED = 4.0  # Ems to which justification stretches a space.

_SIGNS = {"$", "£", "€"}


class Strip(NamedTuple):
    """A line, and its parts that wide gaps set apart."""

    line: Line
    segments: list[Line]
    # The same, with each list marker joined to its text.
    phrases: list[Line]
    figures: int = 0  # How many of the segments are figures.


def lines_to_strips(lines: list[Line], *, scanned: bool) -> list[Strip]:
    """Uses the order of drawing too: most programs finish a cell before they begin the next."""
    if scanned:
        return [line_to_strip(line, scanned=True) for line in lines]
    words = sorted([word for line in lines for word in line.words], key=attrgetter("order"))
    following = {word.order: after for word, after in pairwise(words)}
    has_spaces = sum(word.spaced for word in words) * 3 > len(words)
    strips = []
    for index, line in enumerate(lines):
        segments = _segments(line, following, scanned=False, has_spaces=has_spaces)
        if len(segments) > 1:
            near = lines[max(index - ROW_LINES, 0) : index + ROW_LINES]
            segments = _with_cell_lines_joined(segments, following, near)
        strips.append(_strip(line, segments))
    return strips


def line_to_strip(line: Line, *, scanned: bool = False) -> Strip:
    return _strip(line, _segments(line, {}, scanned=scanned))


def _strip(line: Line, segments: list[Line]) -> Strip:
    if len(segments) == 1:
        return Strip(line, segments, segments)
    figures = sum(bool(FIGURE.fullmatch(segment.text)) for segment in segments)
    return Strip(line, segments, _with_markers_joined(segments), figures)


def _segments(
    line: Line, following: dict[int, Word], *, scanned: bool, has_spaces: bool = False
) -> list[Line]:
    words = line.words
    size = line.size
    gaps = [(right.x0 - left.x1) / size for left, right in pairwise(words)]
    if not gaps or max(gaps) < BARE_CELL_GAP:
        return [line]
    # In typewriter text a plain space is 0.6 em wide, and there is no narrower gap.
    tight = not scanned and (min(gaps) < BARE_CELL_GAP or max(gaps) > WIDEST_JUSTIFIED)
    # Where a page has spaces as glyphs, justification stretches those, and leaves no bare gaps.
    wide = (word for word, gap in zip(words, gaps, strict=False) if gap > BARE_CELL_GAP)
    is_uneven = max(gaps) > 2 * min(gap for gap in gaps if gap >= BARE_CELL_GAP)
    is_ragged = has_spaces and is_uneven and not any(word.spaced for word in wide)
    least = SCANNED_CELL_GAP if scanned else CELL_GAP

    def parts(index: int) -> bool:
        left, right = words[index : index + 2]
        if left.text in _SIGNS and FIGURE.fullmatch(right.text) and not _ends_amount(words, index):
            return False  # Accountants set the sign at the far side of its cell.
        if is_ragged and gaps[index] > SCANNED_CELL_GAP:
            return True
        if gaps[index] <= (BARE_CELL_GAP if tight and not left.spaced else least):
            return False
        drawn_apart = following.get(left.order, right).base > left.base + left.size / 2
        return drawn_apart or not _is_stretched(words, gaps, index, 0.3 if scanned else 0.12)

    cuts = [index + 1 for index, gap in enumerate(gaps) if gap > BARE_CELL_GAP and parts(index)]
    bounds = pairwise([0, *cuts, len(words)])
    return [line_of(words[start:stop]) for start, stop in bounds] if cuts else [line]


def _ends_amount(words: list[Word], index: int) -> bool:
    return index > 0 and words[index].x0 - words[index - 1].x1 < BARE_CELL_GAP * words[index].size


def _with_cell_lines_joined(
    segments: list[Line], following: dict[int, Word], near: list[Line]
) -> list[Line]:
    """Where drawing goes on below an earlier segment, all from there on was one cell's line."""
    joined: list[Line] = []
    for segment in segments:
        joined.append(segment)
        after = following.get(segment.words[-1].order)
        if after is None or not 0.5 < (after.base - segment.base) / segment.size < LOOSEST_LEADING:
            continue
        start = next((i for i, s in enumerate(joined[:-1]) if abs(s.x0 - after.x0) < 0.6), None)
        if start is not None:
            whole = line_of([word for part in joined[start:] for word in part.words])
            joined[start:] = [whole] if _is_within_a_row(whole, near) else joined[start:]
    return joined


def _is_within_a_row(cell_line: Line, near: list[Line]) -> bool:
    """A cell to its right was drawn later yet no lower, or one to its left earlier yet lower."""
    orders, base = [word.order for word in cell_line.words], cell_line.base + 0.7 * cell_line.size
    return orders == sorted(orders) and any(
        (last.x0 > cell_line.x1 and last.order > orders[-1] and last.base < base)
        or (first.x1 < cell_line.x0 and first.order < orders[0] and first.base > base)
        for first, last in ((line.words[0], line.words[-1]) for line in near)
    )


def _is_stretched(words: list[Word], gaps: list[float], index: int, tolerance: float) -> bool:
    """Justification widens all the spaces of a line alike, save the no-break ones."""
    if gaps[index] > WIDEST_JUSTIFIED:
        return False
    alike = [index]
    for way in (range(index - 1, -1, -1), range(index + 1, len(gaps))):
        for other in way[:4]:
            if abs(gaps[other] - gaps[index]) <= tolerance:
                alike.append(other)
            elif gaps[other] > gaps[index] or _is_between_words(words, other):
                break
    texts = [words[i].text for i in {j for i in alike for j in (i, i + 1)}]
    running = sum(text[0].islower() or (text.isupper() and len(alike) > 3) for text in texts)
    figures = sum(bool(FIGURE.fullmatch(text)) for text in texts)
    return len(alike) > 1 and running > (figures / 2 if len(alike) > 3 else figures)


def _is_between_words(words: list[Word], index: int) -> bool:
    return words[index].text[-1].isalpha() and words[index + 1].text[0].isalpha()


def _with_markers_joined(segments: list[Line]) -> list[Line]:
    phrases = segments[:1]
    for segment in segments[1:]:
        marker = phrases[-1]
        near = segment.x0 - marker.x1 < 5 * segment.size
        if near and MARKER.fullmatch(marker.text) and not FIGURE.fullmatch(segment.text):
            phrases[-1] = line_of(marker.words + segment.words)
        else:
            phrases.append(segment)
    return phrases
