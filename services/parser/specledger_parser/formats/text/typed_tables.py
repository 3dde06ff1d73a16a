"""Finds tables typed as lines of text: drawn with bars, set with tabs, or aligned with spaces."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from specledger_parser.formats.shapes import is_figure

Rows = list[list[str]]
Span = tuple[int, int]

_BAR = re.compile("[|│┃║¦]")
_RULE = re.compile(r"[\s+:|¦\u2500-\u257f=_-]*")
_ALIGNED_FIELD = re.compile(r"\S+(?:\s\S+)*")
# A table goes on past this many lines that are not rows: rules, headings, wrapped names.
_LONGEST_GAP = 4
_STROKE = re.compile("[-=_─━═]{3}")


@dataclass(frozen=True)
class _Kind:
    count_fields: Callable[[str], int]
    split: Callable[[Sequence[str]], Rows]


def split_tables(lines: Sequence[str], *, aligned: bool) -> Iterator[str | Rows]:
    """Each line that is prose, and each table. `aligned` suits only text of a fixed width."""
    kinds = (_BARRED, _TABBED, _ALIGNED) if aligned else (_BARRED, _TABBED)
    at = tried_to = 0
    while at < len(lines):
        kind = next((k for k in kinds if at >= tried_to and _opens(lines, at, k)), None)
        if kind:
            tried_to = _table_end(lines, at, kind)
            rows = kind.split(lines[at:tried_to])
            if _is_table(rows) or (kind is _BARRED and len(rows) > 1 and len(rows[0]) == 2):
                yield rows
                at = tried_to
                continue
        if not (_is_rule(lines[at]) and "_" not in lines[at]):
            yield lines[at]
        at += 1


def _opens(lines: Sequence[str], at: int, kind: _Kind) -> bool:
    """Two fields open a table only where the next line shows that they are columns."""
    count = kind.count_fields(lines[at])
    if count != 2:
        return count > 2
    below = next((line for line in lines[at + 1 : at + 3] if not _is_rule(line)), "")
    if kind.count_fields(below) != 2:
        return False
    if kind is _BARRED:
        return True
    is_heading = all(f[:1].isalpha() and len(f.split()) <= 6 for f in _fields(lines[at]))
    return is_heading and is_figure(_fields(below)[-1]) and not lines[at].rstrip().endswith(".")


def _fields(line: str) -> list[str]:
    return [field.strip() for field in re.split(r"\t|\s{2,}", line.strip())]


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and _STROKE.search(line) is not None


def _table_end(lines: Sequence[str], start: int, kind: _Kind) -> int:
    end = start + 1
    least = min(3, kind.count_fields(lines[start]))
    for at in range(end, len(lines)):
        line, is_next = lines[at], at == end
        if _is_rule(line):
            end += is_next
        elif kind is _BARRED and (_BAR.match(line.lstrip()) or kind.count_fields(line) >= least):
            if any(not _is_rule(between) for between in lines[end:at]):
                break
            end = at + 1
        elif kind is not _BARRED and _is_next_header(lines[start:end], line, kind, is_next):
            break
        elif kind is not _BARRED and _is_row(line, kind, is_next):
            end = at + 1
        elif is_next and kind is _ALIGNED and line[:1].isspace() and line.strip()[:1].islower():
            end += 1
        elif at - end >= _LONGEST_GAP or line.rstrip().endswith((":", ".")):
            break
    return end


def _is_next_header(above: Sequence[str], line: str, kind: _Kind, is_next: bool) -> bool:
    if is_next or kind.count_fields(line) < 3 or _has_figure(_fields(line)):
        return False
    return any(_has_figure(_fields(row)) for row in above)


def _is_row(line: str, kind: _Kind, is_next: bool) -> bool:
    fields = _fields(line)
    count = kind.count_fields(line)
    is_padded = line.endswith("\t\t") or ("\t\t" in line and is_figure(fields[-1]))
    if kind is _TABBED and is_next and count and is_padded:
        return True
    if count > 2:
        return is_next or any(map(is_figure, fields))
    return count == 2 and (is_figure(fields[-1]) or (is_next and line[:1].isspace()))


def _is_table(rows: Rows) -> bool:
    return len(rows) > 1 and any(is_figure(text) for row in rows for text in row[1:])


def _count_barred(line: str) -> int:
    return 0 if _is_rule(line) else len(_BAR.split(line.strip().strip("|│┃║¦")))


def _split_barred(lines: Sequence[str]) -> Rows:
    lines = _with_left_edge(lines)
    widest = max((line for line in lines if not _is_rule(line)), key=lambda x: len(_bars(x)))
    groups: list[Rows] = [[]]
    for line in lines:
        if _is_rule(line):
            groups.append([])
        else:
            groups[-1].append(_barred_cells(line, _bars(widest)))
    groups = [group for group in groups if group]
    # Where rules part all the rows, whatever stands between two rules is one row.
    is_ruled = len(groups) > 1 and all(_is_one_row(group) for group in groups)
    if is_ruled and len(groups) > 2:
        return [_joined(group) for group in groups]
    if len(groups) > 1 and not any(map(_has_figure, groups[0])):
        groups[0] = [_joined(groups[0])]
    return _unwrapped([row for group in groups for row in group])


def _with_left_edge(lines: Sequence[str]) -> Sequence[str]:
    """Where most rows have no bar at the left, one that has begins with an empty cell."""
    edges = [bool(_BAR.match(line.lstrip())) for line in lines if not _is_rule(line)]
    if sum(edges) * 2 > len(edges):
        return lines
    return [line if _is_rule(line) else f"|{line}" for line in lines]


def _bars(line: str) -> list[int]:
    """Where the line's cells are parted, its two ends included."""
    bars = [bar.start() for bar in _BAR.finditer(line)]
    before = [] if _BAR.match(line.lstrip()) else [-1]
    after = [] if _BAR.match(line.rstrip()[-1:]) else [len(line)]
    return before + bars + after


def _barred_cells(line: str, columns: list[int]) -> list[str]:
    bars = _bars(line)
    texts = [line[left + 1 : right].strip() for left, right in pairwise(bars)]
    if len(bars) < len(columns) and set(bars[:-1]) <= set(columns):
        by_bar = dict(zip(bars, texts, strict=False))
        return [by_bar.get(bar, "") for bar in columns[:-1]]
    return texts + [""] * (len(columns) - len(bars))


def _has_figure(row: list[str]) -> bool:
    return any(map(is_figure, row))


def _is_one_row(rows: Rows) -> bool:
    return all(sum(map(is_figure, column)) <= 1 for column in zip(*rows, strict=True))


def _joined(rows: Rows) -> list[str]:
    return [" ".join(filter(None, column)) for column in zip(*rows, strict=True)]


def _unwrapped(lines: Rows) -> Rows:
    """Joins a line to the row above where it only carries that row's words on."""
    rows: Rows = []
    for line in lines:
        first = next(filter(None, line), "")
        is_carried_on = first[:1].islower() or first[:1] in '(«"'
        is_figures_only = all(is_figure(text) for text in line[2:] if text)
        if (
            rows
            and first
            and is_carried_on
            and (
                not _has_figure(line)
                or (is_figures_only and not _has_figure(rows[-1][1:]) and rows[1:])
            )
        ):
            rows[-1] = _joined([rows[-1], line])
        elif first:
            rows.append(line)
    return rows


def _count_tabbed(line: str) -> int:
    return sum(bool(field.strip()) for field in line.split("\t")) if "\t" in line else 0


def _split_tabbed(lines: Sequence[str]) -> Rows:
    rows = [
        [field.strip() for field in line.rstrip().split("\t")]
        for line in lines
        if line.strip() and not _is_rule(line)
    ]
    packed = [list(filter(None, row)) for row in rows]
    width = max(map(len, packed))
    # Where full rows differ in their tabs, tabs were typed until the column looked right.
    if len({len(row) for row, texts in zip(rows, packed, strict=True) if len(texts) == width}) > 1:
        rows = [row[:1] + [""] * (width - len(row)) + row[1:] for row in packed]
    return rows


def _count_aligned(line: str) -> int:
    return 0 if _is_rule(line) else len(_ALIGNED_FIELD.findall(line.expandtabs()))


def _split_aligned(lines: Sequence[str]) -> Rows:
    fields = [
        list(_ALIGNED_FIELD.finditer(line.expandtabs())) for line in lines if not _is_rule(line)
    ]
    width = max(map(len, fields))
    columns = [
        (min(field.start() for field in column), max(field.end() for field in column))
        for column in zip(*(line for line in fields if len(line) == width), strict=True)
    ]
    return _unwrapped([_placed(line, columns) for line in fields])


def _placed(fields: list[re.Match[str]], columns: list[Span]) -> list[str]:
    if len(fields) == len(columns):
        return [field[0] for field in fields]
    row = [""] * len(columns)
    for field in fields:
        overlaps = [min(end, field.end()) - max(start, field.start()) for start, end in columns]
        index = overlaps.index(max(overlaps))
        row[index] = f"{row[index]}\n{field[0]}".strip()
    return row


_BARRED = _Kind(_count_barred, _split_barred)
_TABBED = _Kind(_count_tabbed, _split_tabbed)
_ALIGNED = _Kind(_count_aligned, _split_aligned)
