"""CSV, with semicolons, commas or tabs, perhaps with prose above and below the table."""

import csv
import io
import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise

from specledger_common.document import Block, Cell
from specledger_common.errors import Refused
from specledger_parser.formats.context import Context
from specledger_parser.formats.shapes import is_figure, number_text, without_binary_tail
from specledger_parser.formats.sheets.layout import sheet_blocks
from specledger_parser.formats.spacing import cell_text

_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[^\r\n]*\r?\n')
# Sure signs that a piece between commas is not one value: the line is laid out in another way.
_OTHER_LAYOUT = re.compile(r"\d {2,}\S|\S {2,}\d|[\t|│]|\d;|;\d")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[Ee][+-]\d\d?")
_SAMPLE = 64 * 1024


def read_delimited(text: str, context: Context) -> list[Block] | None:
    """The blocks, or None where the text is not delimited values."""
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    delimiter = hint[1] if hint else _delimiter(text[:_SAMPLE])
    if delimiter is None:
        return None
    context.check_cells(text.count(delimiter) + text.count("\n"))
    records = [_rejoin_prose(record, delimiter) for record in _records(text, delimiter)]
    if delimiter != "\t":
        _refuse_overflow(records, delimiter)
    width = max(map(len, records), default=0)
    context.count_cells(width * len(records))
    padded = (record + [""] * (width - len(record)) for record in records)
    return sheet_blocks([[_cell(value) for value in record] for record in padded])


def _cell(value: str) -> Cell:
    """Programs export a number with an exponent, though no document prints one."""
    text = cell_text(value)
    if _EXPONENT.fullmatch(text):
        return Cell(number_text(Decimal(text.replace(",", "."))))
    return Cell(without_binary_tail(text))


def _records(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text.replace("\0", "").rstrip("\x1a"), newline="").readlines()
    is_padded = f'{delimiter} "' in text and f'{delimiter}"' not in text
    csv.field_size_limit(max(len(text), _SAMPLE))
    records, at = [], 0
    while at < len(lines):
        rest = (lines[index] for index in range(at, min(at + 200, len(lines))))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=is_padded)
        try:
            records.append(next(reader))
            at += reader.line_num
        except csv.Error:
            # A quote that opens a name, and not a field, must not swallow the lines after it.
            records.append(_loose_record(lines[at].rstrip("\r\n"), delimiter))
            at += 1
    return records


def _loose_record(line: str, delimiter: str) -> list[str]:
    mark = re.escape(delimiter)
    fields = re.finditer(rf'(?:^|{mark})(?: *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))', line)
    values = [field[2] if field[1] is None else field[1].replace('""', '"') for field in fields]
    return ["", *values] if line.startswith(delimiter) and values[0] else values


def _delimiter(sample: str) -> str | None:
    """Of those that fit, the one that gives most rows the same width as the first."""

    def regularity(delimiter: str) -> int:
        widths = [len(row) for row in _records(sample, delimiter) if _is_row(row, delimiter)]
        return widths.count(widths[0])

    return max((each for each in ";\t," if _fits(sample, each)), key=regularity, default=None)


def _fits(sample: str, delimiter: str) -> bool:
    if delimiter not in sample:
        return False
    records = [record for record in _records(sample, delimiter) if any(record)]
    rows = [record for record in records if _is_row(record, delimiter)]
    width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
    if not any(is_figure(value.strip()) for row in rows for value in row):
        return False
    if delimiter == ";":
        return len(rows) >= 2 and (width > 2 or count == len(records))
    if delimiter == ",":
        if count == len(records):
            return count >= 2 and _has_header(rows)
        # Sentences with decimal commas pass for rows, but stand apart and under no wide header.
        has_run = any(_is_row(a, ",") and _is_row(b, ",") for a, b in pairwise(records))
        return width > 2 and has_run and _has_header([row for row in rows if len(row) > 2])
    # Prose with a table set by tabs is plain text, whose wrapped lines are to be joined.
    return count >= 2 and len(rows) >= 0.7 * len(records)


def _has_header(rows: list[list[str]]) -> bool:
    return any(all(filled := [not is_figure(v) for v in row if v]) and filled[1:] for row in rows)


def _is_row(record: list[str], delimiter: str) -> bool:
    if len(record) < 2 or _is_prose(record, delimiter):
        return False
    return delimiter != "," or not any(_OTHER_LAYOUT.search(value.strip()) for value in record)


def _is_prose(record: list[str], delimiter: str) -> bool:
    """A sentence that merely has the delimiter in it: before a space, at its end, or in `10,50`."""
    if delimiter == "\t" or len(record) < 2:
        return False
    if sum(is_figure(value.strip()) for value in record) * 3 > len(record) and len(record) > 2:
        return False
    has_words = any(len(value.split()) > 3 for value in record)
    return has_words and all(
        after.startswith(" ")
        or (not after and index == len(record) - 2)
        or (before[-1:].isdigit() and after[:1].isdigit() and delimiter == ",")
        for index, (before, after) in enumerate(pairwise(record))
    )


def _rejoin_prose(record: list[str], delimiter: str) -> list[str]:
    return [delimiter.join(record)] if _is_prose(record, delimiter) else record


def _refuse_overflow(records: list[list[str]], delimiter: str) -> None:
    """A delimiter in an unquoted value moves every later value into the wrong column."""
    header: list[str] = []
    for number, record in enumerate(records, 1):
        if not any(is_figure(value.strip()) for value in record):
            header = record if sum(map(bool, record)) > 2 else header
        elif header and any(map(str.strip, record[len(header) :])):
            raise Refused(
                "failed",
                f"Row {number} has {len(record)} values, but the header has {len(header)}. "
                f'Put quotes around each value that holds "{delimiter}", or send it as XLSX.',
            )
