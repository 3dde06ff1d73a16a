"""A table's cells as text and figures, and its division into headings and bodies."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from specledger_common.amounts import DecimalMark, Figure, parse_amount
from specledger_common.document import Table
from specledger_interpreter.tables.headings import Heading, read_heading
from specledger_interpreter.vocabulary import says

_LONGEST_FIGURE = 200
_LONGEST_HEADING = 220
_MOST_HEADING_ROWS = 4
_SAMPLE = 60
_KEY_KINDS = {"qty", "price", "sum", "money"}
_NUMBERED_NAME = re.compile(r"\d{1,3}[.)] [A-ZА-Я][a-zа-я]")
_HYPHENATED = re.compile(r"-[^\W\d_]+ [^\W\d_]")
_FOOTNOTE = re.compile(r"[*†‡¹²³⁴⁵]+\)?|\[\d\]|<\*+>")
_ODD_MARK = re.compile(r"(?<=\d)·(?=\d\d\b)|(?<=\d)\.[-–—](?=$| )")
_SPACED_COMMA = re.compile(r"(\d[\d ]*), (\d\d)")
_LEAST_BATCH = 100
_YEAR = re.compile(r"20\d\d\b\D*")


class Grid:
    def __init__(self, table: Table, mark: DecimalMark) -> None:
        self.cells, self.origin = table.rows, table.origin
        self.text = [[" ".join(cell.text.split()) for cell in row] for row in table.rows]
        self.width = len(self.text[0]) if self.text else 0
        self.mark = mark
        self._figures: dict[str, Figure | None] = {"": None}
        self.mark_is_proven = self._settle_mark()

    def figure(self, row: int, column: int) -> Figure | None:
        text = self.text[row][column]
        if text not in self._figures:
            self._figures[text] = self._parse(text)
        return self._figures[text]

    def source_row(self, row: int, column: int) -> int:
        """The row in which a cell that is merged downwards has its text."""
        while row and self.cells[row][column].merged == "up":
            row -= 1
        return row

    def filled(self, row: int) -> list[str]:
        return [text for text in self.text[row] if text]

    def numbers_the_columns(self, row: int) -> bool:
        texts = [text.strip("().") for text in self.filled(row)]
        if len(texts) < 3 or texts[0] not in ("1", "А", "A"):
            return False
        digits = sum(len(text) <= 2 or "=" in text for text in texts)
        return digits == len(texts) and (texts[1] in ("2", "Б", "B", "1", "3"))

    def _parse(self, text: str) -> Figure | None:
        is_a_name = len(text) > _LONGEST_FIGURE or _NUMBERED_NAME.match(text)
        figure = None if is_a_name else parse_amount(_with_plain_mark(text), self.mark)
        if figure and _FOOTNOTE.fullmatch(figure.suffix):
            return replace(figure, suffix="")
        if figure is None or figure.currency:
            return figure
        # "24 port switch with a rack kit" and "14-inch laptop" are names, and "thousand" a unit.
        is_a_unit = figure.spelled and " " not in text and figure.value >= _LEAST_BATCH
        is_a_name = len(figure.suffix) > 22 or _HYPHENATED.match(figure.suffix)
        return None if is_a_unit or is_a_name else figure

    def _settle_mark(self) -> bool:
        """Takes the decimal mark from the cells that prove it. Row numbers such as 1.2 do not."""
        figures = (
            self.figure(row, column)
            for row in range(min(len(self.text), _SAMPLE))
            for column in range(1, self.width)
        )
        votes = Counter(figure.mark for figure in figures if figure and figure.mark)
        if votes and (mark := votes.most_common(1)[0][0]) != self.mark:
            self.mark, self._figures = mark, {"": None}
        return bool(votes)


@dataclass
class Part:
    """A run of rows under one set of headings. Most tables are one part."""

    headings: list[Heading]
    body: list[int]
    title: str = ""

    @property
    def has_headings(self) -> bool:
        return any(heading.kind for heading in self.headings)


def split_parts(grid: Grid) -> list[Part]:
    parts = [Part([read_heading("")] * grid.width, [])]
    row = 0
    while row < len(grid.text):
        if not _opens_headings(grid, row, is_first=len(parts) == 1):
            if not grid.numbers_the_columns(row):
                parts[-1].body.append(row)
            row += 1
            continue
        rows = _heading_rows(grid, row)
        headings = _headings(grid, rows)
        if headings != parts[-1].headings:
            above = grid.filled(row - 1) if row else []
            parts.append(Part(headings, [], above[0] if len(above) == 1 else ""))
        row = rows[-1] + 1
    return parts[1:] or parts


def _has_figures(grid: Grid, row: int) -> bool:
    return any(
        (figure := grid.figure(row, column))
        and not _YEAR.fullmatch(grid.text[row][column])
        and not figure.percent
        and not (figure.suffix and read_heading(figure.suffix).kind in ("price", "sum"))
        for column in range(grid.width)
    )


def _opens_headings(grid: Grid, row: int, *, is_first: bool) -> bool:
    texts = grid.filled(row)
    if len(texts) < 2 or _has_figures(grid, row):
        return False
    kinds = [read_heading(text).kind for text in texts if len(text) <= _LONGEST_HEADING]
    known = {kind for kind in kinds if kind and kind != "ignored"}
    if not is_first:
        is_terse = "name" in known and all(len(text.split()) <= 2 for text in texts)
        has_both = bool(known & _KEY_KINDS) and bool(known & {"name", "item"})
        # "Materials | unit | cost price" is a row: headings open alike, in capitals or not.
        is_mixed = texts[0][0].isupper() and all(text[0].islower() for text in texts[1:])
        return has_both and (len(known) >= 3 or is_terse) and not is_mixed
    if len(texts) == 2 and max(map(len, texts)) > 60:
        return False
    if row == 0 and len(texts) > 2 and kinds[:1] in (["name"], ["item"]) and len(texts[0]) < 20:
        return True
    if row == 0 and _heads_figures(grid):
        return True
    has_state = any(read_heading(text).state for text in texts if len(text) <= 40)
    return len(known) >= 2 or bool(row == 0 and (known & _KEY_KINDS or (known and has_state)))


def _heads_figures(grid: Grid) -> bool:
    """Words in every cell, over two columns of figures, are headings even if none is known."""
    if len(grid.text) < 2 or not all(grid.text[0]):
        return False
    below = sum(grid.figure(1, column) is not None for column in range(1, grid.width))
    is_named = any(read_heading(text).kind in ("name", "item") for text in grid.text[0])
    is_terse = is_named and all(len(text.split()) <= 4 for text in grid.text[0])
    return below > (not is_terse) and not any(says(text, "row.free") for text in grid.text[0])


def _heading_rows(grid: Grid, first: int) -> list[int]:
    rows = [first]
    for row in range(first + 1, min(len(grid.text), first + _MOST_HEADING_ROWS)):
        texts = grid.filled(row)
        hangs = any(cell.merged == "up" for cell in grid.cells[row])
        is_indented = not any(grid.text[row][:2]) or (not grid.text[row][0] and len(texts) > 1)
        known = [h for text in texts if (h := read_heading(text)).kind or h.state or h.basis]
        if grid.numbers_the_columns(row) or (_has_figures(grid, row) and not hangs):
            break
        if not (hangs or (is_indented and known and len(known) * 2 >= len(texts))):
            break
        rows.append(row)
    return rows


def _headings(grid: Grid, rows: list[int]) -> list[Heading]:
    levels = [_spread(grid, row, rows[-1]) for row in rows]
    return [
        read_heading(*dict.fromkeys(level[column] for level in levels if level[column]))
        for column in range(grid.width)
    ]


def _spread(grid: Grid, row: int, last: int) -> list[str]:
    """A heading that spans columns belongs to each of them."""
    texts = list(grid.text[row])
    for column in range(1, grid.width):
        merged = grid.cells[row][column].merged
        is_over_a_pair = row < last and all(grid.text[row + 1][column - 1 : column + 1])
        if not texts[column] and (merged == "left" or (merged is None and is_over_a_pair)):
            texts[column] = texts[column - 1]
    return texts


def _with_plain_mark(text: str) -> str:
    """Typists write "12·50", "60.-" and "386, 40"."""
    if spaced := _SPACED_COMMA.fullmatch(text):
        return f"{spaced[1]},{spaced[2]}"
    return _ODD_MARK.sub(lambda mark: "." if mark[0] == "·" else "", text)
