"""The top of a document as lines, with each field of a form as "label: value"."""

import re
from collections.abc import Iterator

from specledger_common.document import Block, Cell, Paragraph, ParsedDocument, Table
from specledger_interpreter.vocabulary import cue, opens_with, says

_HEAD_LINES = 70
_LONGEST_LABEL = 32
_LONGEST_FIELD_NAME = 50
_LONGEST_LINE = 3000
_MONEY = ("price", "sum", "money")
_SPACED_OUT = re.compile(r"(?<!\w)(?:[^\W\d_] ){4,}[^\W\d_](?!\w)")
_CLAUSE = re.compile(r"\d{1,2}\.(?:\d{1,2}\.?)?\s+\D")
_BOX_NUMBER = re.compile(r"^\d{1,2}[A-Za-z]?[.)] ?(?=[^\W\d_])")
_HINT = re.compile(r" ?\([^()]*\)(?=:?$)")
_MIXED = re.compile(r"[a-zA-Z][а-яА-Я]|[а-яА-Я][a-zA-Z]")
_LONG_WORD = re.compile(r"[^\W\d_]{6,}")
_LOOK_ALIKES = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
_AMOUNT = re.compile(r"\W?\d[\d ,\u00a0]*[.,]\d\d")
_DIGIT = re.compile(r"\d")


def head_of(document: ParsedDocument) -> list[str]:
    lines: list[str] = []
    for block in document.blocks:
        for line in _lines_of(block):
            if lines and _is_value_below(lines[-1], line):
                lines[-1] = _field(lines[-1], line)
            elif lines and _is_rest_of_title(lines[-1], line):
                lines[-1] += f" {line}"
            else:
                lines.append(line)
        if len(lines) >= _HEAD_LINES:
            break
    return lines[:_HEAD_LINES]


def before_clauses(head: list[str], start: int = 0) -> list[str]:
    """The lines down to the first numbered clause after `start`."""
    end = next((at for at in range(start + 1, len(head)) if _CLAUSE.match(head[at])), len(head))
    return head[:end]


def _lines_of(block: Block) -> Iterator[str]:
    if isinstance(block, Paragraph):
        yield from _split(block.text)
    elif not _has_prices(block):
        rows = [[_split(cell.text) for cell in row] for row in block.rows[:_HEAD_LINES]]
        while rows:
            row = rows.pop(0)
            if rows and _names_fields(row) and not _names_fields(rows[0], least=1):
                row = [above + below for above, below in zip(row, rows.pop(0), strict=True)]
                yield from (_field(cell[0], " ".join(cell[1:])) for cell in row if cell)
            else:
                yield from _row_lines([cell for cell in row if cell])


def _split(text: str) -> list[str]:
    lines = (" ".join(line[:_LONGEST_LINE].split()) for line in text.split("\n"))
    return [_respelled(line) if len(line) < 200 else line for line in lines if line]


def _respelled(line: str) -> str:
    """A title may be spaced out, or have a Latin letter typed in a Russian word."""
    line = _SPACED_OUT.sub(lambda word: word[0].replace(" ", ""), line)
    if not _MIXED.search(line):
        return line
    return _LONG_WORD.sub(
        lambda word: word[0] if word[0].isascii() else word[0].translate(_LOOK_ALIKES), line
    )


def _row_lines(cells: list[list[str]]) -> Iterator[str]:
    while cells:
        *lines, last = cells.pop(0)
        yield from map(_unboxed, lines)
        is_filled = bool(lines) and _is_field_name(lines[-1])
        if cells and not is_filled and _is_value_beside(_BOX_NUMBER.sub("", last), cells[0][0]):
            last = _field(last, cells[0].pop(0))
            cells = [cell for cell in cells if cell]
        yield _unboxed(last)


def _unboxed(line: str) -> str:
    """The number of a form's box is not that of a clause."""
    bare = _BOX_NUMBER.sub("", line)
    return bare if bare != line and _is_field_name(bare.partition(":")[0]) else line


def _field(label: str, value: str) -> str:
    label = _HINT.sub("", _BOX_NUMBER.sub("", label)).rstrip(":")
    return f"{label} {value}" if label.endswith(("№", "No.")) else f"{label}: {value}"


def _is_field_name(text: str) -> bool:
    if len(text) > _LONGEST_FIELD_NAME + 20:
        return False
    bare = _HINT.sub("", _BOX_NUMBER.sub("", text))
    is_short = len(bare) <= _LONGEST_FIELD_NAME and not _DIGIT.search(bare)
    return is_short and says(bare.rstrip(": "), "document.field")


def _names_fields(row: list[list[str]], least: int = 2) -> bool:
    """A row of labels, whose values stand in the row below."""
    cells = [" ".join(cell) for cell in row if cell]
    if least > 1 and any(_DIGIT.search(_BOX_NUMBER.sub("", cell)) for cell in cells):
        return False
    return sum(map(_is_field_name, cells)) >= least


def _is_value_below(label: str, value: str) -> bool:
    is_value = _DIGIT.search(value, 0, 14) and len(value) < 60 and not _CLAUSE.match(value)
    if label.endswith("№"):
        return True
    return bool(is_value and ":" not in value and _is_field_name(label))


def _is_rest_of_title(above: str, line: str) -> bool:
    """ "ПРОТОКОЛ" alone says nothing: the next line says of what."""
    return bool(cue("title.opening").fullmatch(above)) and opens_with(line, "document.runs_on")


def _is_value_beside(label: str, value: str) -> bool:
    if _is_field_name(label):
        return not _is_field_name(value)
    if len(label) > _LONGEST_LABEL or _DIGIT.search(label):
        return False
    is_translation = label.isascii() != value.isascii() and not says(label, "date.word")
    return bool(_DIGIT.search(value, 0, 12)) or not is_translation


def _has_amounts(row: list[Cell]) -> bool:
    return sum(_AMOUNT.fullmatch(cell.text) is not None for cell in row) > 1


def _has_prices(table: Table) -> bool:
    if not table.rows or len(table.rows[0]) < 3:
        return False
    if len(table.rows[0]) > 3 and all(_has_amounts(row) for row in table.rows[1:3] or [[]]):
        return True
    headings = [cell.text for cell in table.rows[0] if len(cell.text) < 60]
    return any(says(text, f"column.{kind}") for text in headings for kind in _MONEY) and not any(
        says(text, "document.contract") for text in headings
    )
