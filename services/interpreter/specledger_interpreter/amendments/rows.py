"""A table's rows beside the specification, and what the comparison shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from specledger_common.lines import Line, LineValues
from specledger_common.reading import Context
from specledger_interpreter.amendments.arithmetic import field_name
from specledger_interpreter.amendments.index import LineIndex, number_of
from specledger_interpreter.amendments.introductions import Introduction
from specledger_interpreter.amendments.matching import match_loosely, match_rows, resembles
from specledger_interpreter.amendments.placing import in_section, named_sections, placed_rows
from specledger_interpreter.amendments.row_values import (
    against_percentage,
    with_differences_added,
    with_field_of_old_value,
    with_lone_amount_placed,
)
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.tables import PricedRow
from specledger_interpreter.vocabulary import opens_with, says

FIGURES = ("qty", "price", "periods", "sum", "price_gross", "sum_gross")
_MOST_MARKED_ROWS = 200
_SIGNED = re.compile(r"\| [+−-]\d[\d ,.]* \|")


class Rows:
    def __init__(self, introduction: Introduction, index: LineIndex, context: Context) -> None:
        self.introduction, self.index = introduction, index
        self.original = {line.name_hash: line for line in context.lines}
        self.rows, self.live = placed_rows(introduction, index), index.live()
        self.marks = self._take_marks()
        self.matched: dict[int, Line] = {}
        self.guessed: set[int] = set()
        # The headings of the sections that the table is confined to, if it is.
        self.sections: set[str] = set()
        self.are_all_named = False
        self._match()
        self.series = context.classification.series
        if introduction.has("section") and (titled := self._own_sections()):
            self.confine(titled)
        elif (named := named_sections(introduction, index)) and not self._reaches_beyond(named):
            self.confine(named)

    def confine(self, sections: set[str]) -> None:
        inside = [line for line in self.index.live() if line.section in sections]
        if len(inside) < len(self.live):
            self.sections, self.live = sections, inside
            self._match()
        is_listed = any(t.has("and") or len(t.labels) > 1 for t in self.introduction.tokens)
        self.are_all_named = is_listed and len(inside) == len(self.index.live())

    def complete(self) -> None:
        """For a table of some rows: finds shortened names, and works out the new values."""
        found = match_loosely(self.rows, self.matched, self.index)
        within = {line.name_hash for line in self.live}
        self.matched |= {at: line for at, line in found.items() if line.name_hash in within}
        for at, line in self.matched.items():
            was = self.original.get(line.name_hash, line)
            row = with_field_of_old_value(self.rows[at], was)
            row = with_differences_added(row, was, self.introduction)
            self.rows[at] = with_lone_amount_placed(row, was)

    @property
    def pairs(self) -> list[tuple[LineValues, Line]]:
        return [(self.rows[at].values, line) for at, line in self.matched.items()]

    @property
    def unmatched(self) -> list[PricedRow]:
        return [row for at, row in enumerate(self.rows) if at not in self.matched]

    @property
    def new(self) -> list[PricedRow]:
        """Rows with no line, which do not say themselves that they are added."""
        return [
            row
            for at, row in enumerate(self.rows)
            if at not in self.matched and self.marks.get(at) != "add" and not _had_nothing(row)
        ]

    @property
    def missing(self) -> list[Line]:
        matched = {line.name_hash for line in self.matched.values()}
        return [line for line in self.live if line.name_hash not in matched]

    @property
    def untouched(self) -> list[Line]:
        """Lines that the table repeats as they were before the document."""
        return [
            line
            for values, line in self.pairs
            if line == self.original.get(line.name_hash) and agrees(values, line)
        ]

    @property
    def cover_all(self) -> bool:
        return len(self.live) > 1 and not self.missing

    @property
    def have_old_values(self) -> bool:
        return any(row.before or row.steps for row in self.rows)

    @property
    def are_partial(self) -> bool:
        """The table lacks a column that the lines have, so it cannot stand in for them."""
        pairs = [(values, line) for values, line in self.pairs if line.qty is not None]
        return any(
            pairs and all(getattr(row, name) is None and getattr(line, name) for row, line in pairs)
            for name in ("qty", "price")
        )

    @property
    def are_signed(self) -> bool:
        return any(
            _SIGNED.search(self.rows[at].evidence.quote) or (self.rows[at].values.qty or 0) < 0
            for at, line in self.matched.items()
            if (line.qty or 0) >= 0 and (line.price or 0) >= 0
        )

    def are_headed(self, *kinds: str) -> bool:
        """A heading such as "Additional units" or "Reduction", or the text, says so."""
        return any(map(self.introduction.says, kinds)) or all(
            "qty" in (columns := row.evidence.columns)
            and any(opens_with(table.headings[columns["qty"]], f"column.{k}") for k in kinds)
            for table in self.introduction.tables
            for row in table.rows[:1]
        )

    @property
    def are_steps(self) -> bool:
        """Signs, a heading or the text show that the quantities are differences."""
        if self.have_old_values or not any(values.qty for values, _ in self.pairs):
            return False
        headings = [
            tokenize(heading) for table in self.introduction.tables for heading in table.headings
        ]
        of_a_change = any(
            0 < len(tokens) < 5
            and tokens[0].has("changes", "up", "down", "extra")
            and any(t.has("qty") for t in tokens)
            for tokens in headings
        )
        told = self.introduction.has("up", "down") and self.introduction.says("by")
        return self.are_signed or self.are_headed("extra", "fewer") or of_a_change or told

    @property
    def skip_numbers(self) -> bool:
        numbers = [number_of(row.values) for row in self.rows]
        return all(map(str.isdecimal, numbers)) and int(numbers[-1]) > len(numbers)

    @property
    def count_from_one(self) -> bool:
        numbers = [number_of(row.values) for row in self.rows]
        return numbers == [str(number) for number in range(1, len(numbers) + 1)]

    @property
    def keep_their_numbers(self) -> bool:
        """Rows that repeat lines stand under the lines' own numbers, and do not count from 1."""
        are_same = all(number_of(row) == number_of(line) != "" for row, line in self.pairs)
        return are_same and not self.count_from_one

    @property
    def count_afresh(self) -> bool:
        is_moved = any(number_of(row) != number_of(line) for row, line in self.pairs)
        return is_moved and self.count_from_one

    @property
    def are_known(self) -> bool:
        """Some row is a line that is there, or that the prose has just struck out."""
        return bool(self.matched or match_rows(self.rows, self.vacated)[0] or not self.vacated)

    @property
    def are_strangers(self) -> bool:
        """No new row can be a line that the table leaves out, under another spelling."""
        return not any(resembles(row.values, line) for row in self.new for line in self.missing)

    @cached_property
    def vacated(self) -> list[Line]:
        return [
            line
            for line in self.original.values()
            if not line.deleted and self.index.lines[line.name_hash].deleted
        ]

    def twins(self, places: list[int]) -> list[Line]:
        """Lines that added rows repeat, with no new number, site or date to set them apart."""
        found = ((self.rows[at].values, self.matched[at]) for at in places if at in self.matched)
        return [
            line
            for values, line in found
            if line.name_hash in self.original and not self._stands_apart(values, line)
        ]

    def continues_numbers(self, values: LineValues) -> bool:
        number = number_of(values)
        taken = (int(label) for label in self.index.by_number if label.isdecimal())
        return number.isdecimal() and int(number) > max(taken, default=int(number))

    def gives_away(self, line: Line) -> bool:
        """Its rows count from 1 and reach the number of this line, which is not among them."""
        return number_of(line).isdecimal() and int(number_of(line)) <= len(self.rows)

    def has_number_of(self, line: Line) -> bool:
        return any(number_of(row.values) == number_of(line) != "" for row in self.unmatched)

    def faults(self) -> Iterator[tuple[PricedRow, str]]:
        has = self.introduction.has
        is_whole = has("restate") and not has("row", "delete", "void")
        struck = match_rows(self.rows, self.vacated)[0]
        for at, row in enumerate(self.rows):
            name, line = row.values.name, self.matched.get(at)
            if reason := row.problem or (line and self._disagreement(row, line)):
                yield row, reason
            elif line:
                continue
            elif self.marks.get(at) == "delete":
                if at not in struck and not (is_whole and _is_emptied(row)):
                    yield row, f"It strikes out “{name}”, which is not in the specification."
            elif at in struck and is_whole:
                yield row, f"The text strikes out “{name}”, but the table still has it."
            elif row.before and any(row.before.stated().get(name) for name in FIGURES):
                yield row, f"The table changes “{name}”, which is not in the specification."

    def _take_marks(self) -> dict[int, str]:
        """A row's own cell, or the title above it, may say "added" or "исключить"."""
        marks = {}
        for at, row in enumerate(self.rows if len(self.rows) <= _MOST_MARKED_ROWS else ()):
            title = row.values.section or ""
            if title not in self.index.by_section and (mark := self._mark_of_title(title)):
                self.rows[at], marks[at] = in_section(row, None), mark
            if mark := _mark_in(row) or ("delete" if _is_emptied(row) else None):
                marks[at] = mark
        return marks

    def _mark_of_title(self, title: str) -> str | None:
        if says(title, "purpose.struck"):
            return "delete"
        is_restated = self.introduction.has("restate", "replace")
        return "add" if says(title, "purpose.added") and not is_restated else None

    def _match(self) -> None:
        """A row under a heading that the specification has can only be a line under it."""
        lines: defaultdict[str | None, list[Line]] = defaultdict(list)
        for line in self.live:
            lines[line.section].append(line)
        groups: defaultdict[str | None, list[int]] = defaultdict(list)
        for at, row in enumerate(self.rows):
            groups[row.values.section if row.values.section in lines else None].append(at)
        self.matched, self.guessed = {}, set()
        for section in sorted(groups, key=lambda heading: heading is None):
            places, taken = groups[section], {line.name_hash for line in self.matched.values()}
            free = lines[section] if section else [x for x in self.live if x.name_hash not in taken]
            found, guessed = match_rows([_as_it_was(self.rows[at]) for at in places], free)
            self.matched |= {places[at]: line for at, line in found.items()}
            self.guessed |= {places[at] for at in guessed}

    def _own_sections(self) -> set[str]:
        """The headings that the table repeats from the specification, if every row has one."""
        titles = {row.values.section or "" for row in self.rows}
        is_of_all = self.introduction.has("delete", "void") or self.introduction.says("whole")
        return titles if titles <= self.index.by_section.keys() and not is_of_all else set()

    def _reaches_beyond(self, sections: set[str]) -> bool:
        """A cited heading may be the whole annex's, and an echoed word may be chance."""
        if any(row.values.section in self.index.by_section.keys() - sections for row in self.rows):
            return True
        inside = [line for line in self.live if line.section in sections]
        outside = [line for line in self.live if line.section not in sections]
        found = match_rows(self.rows, inside)[0]
        left = [row for at, row in enumerate(self.rows) if at not in found]
        beyond = match_rows(left, outside)[0]
        if self.introduction.has("add") and not self.introduction.has("restate", "replace"):
            return False
        is_copied = any(agrees(left[at].values, line) for at, line in beyond.items())
        return is_copied or (len(beyond) * 2 > len(outside) and (len(beyond) > 1 or not found))

    def _stands_apart(self, values: LineValues, line: Line) -> bool:
        has_new_number = bool(number_of(values)) and not self.index.live(
            self.index.numbered(number_of(values))
        )
        start = values.date_start or self.introduction.timing.since
        is_another = any(
            ours and theirs and ours != theirs
            for ours, theirs in (
                (values.code, line.code),
                (values.section, line.section),
                (start, line.date_start),
            )
        )
        return has_new_number or is_another or self.introduction.says("new_place")

    def _disagreement(self, row: PricedRow, line: Line) -> str | None:
        original = self.original.get(line.name_hash, line)
        for name in ("qty", "price", "sum"):
            was, now = getattr(row.before, name, None), getattr(row.values, name)
            ours = getattr(original, name)
            if was is not None and was not in (ours, getattr(original, f"{name}_gross", None)):
                return (
                    f"It gives {was:f} as the present {field_name(name)} of "
                    f"“{line.name}”, but the specification has {ours}."
                )
            told = getattr(line, name)
            if name != "sum" and ours != told and now not in (None, told, line.price_gross):
                return (
                    f"The text makes the {field_name(name)} of “{line.name}” "
                    f"{told:f}, and the table {now:f}."
                )
        is_told = original.price != line.price
        return None if is_told else against_percentage(row, original, self.introduction)


def agrees(values: LineValues, line: Line) -> bool:
    """Every figure that the row gives is the line's, and it has the line's dates."""
    names = ("qty", "price", "periods", "sum", "date_start", "date_end", "tax_rate")
    return all(getattr(values, name) in (None, getattr(line, name)) for name in names)


def _is_emptied(row: PricedRow) -> bool:
    """It has no figures, and its name says that it is struck out."""
    values = row.values
    is_bare = values.qty is None and values.price is None and values.sum is None
    return is_bare and says((values.name or "").partition("(")[2], "row.gone")


def _had_nothing(row: PricedRow) -> bool:
    return row.before is not None and not any(row.before.stated().get(name) for name in FIGURES)


def _as_it_was(row: PricedRow) -> PricedRow:
    """A row that renames or replaces an item is matched by the old name and the old price."""
    if row.before is None:
        return row
    old = {name: value for name in ("name", "price") if (value := getattr(row.before, name))}
    return PricedRow(row.values.model_copy(update=old), row.evidence)


def _mark_in(row: PricedRow) -> str | None:
    rest = " ".join(row.evidence.quote.split())
    for own in (row.values.name, row.values.details, row.before and row.before.name):
        rest = rest.replace(own or "\0", "")
    words = " ".join(
        word for word in rest.split() if len(word) > 2 and word.strip(".,()").isalpha()
    )
    cues = {cue for token in tokenize(words) for cue in token.cues}
    is_new = "add" in cues or says(words, "purpose.new_row")
    return "delete" if cues & {"delete", "void"} else "add" if is_new else None
