"""The columns that hold words: which names the item, and which number or describe it."""

import re

from specledger_interpreter.tables.contents import Contents
from specledger_interpreter.tables.headings import MONEY_KINDS
from specledger_interpreter.tables.types import ColumnRoles
from specledger_interpreter.vocabulary import opens_with, says

_CODE = re.compile(r"(?=.*\d)[A-ZА-Я][A-ZА-Я\d]*(?:[-/.]?[A-ZА-Я\d]){2,20}")
_PLAIN_ROLES = (
    "unit",
    "start",
    "end",
    "span",
    "section",
    "billing",
    "currency",
    "discount",
    "deduct",
    "action",
)


class Naming(Contents):
    def _text_roles(self) -> ColumnRoles:
        every = list(range(self.grid.width))
        roles = {kind: at[0] for kind in _PLAIN_ROLES if (at := self._of_kind(every, kind))}
        if "span" in roles and roles["span"] in self.numeric:
            del roles["span"]
        if codes := self._of_kind(every, "code") or self._of_kind(every, "classifier"):
            roles["code"] = codes[0]
        if numbers := self._of_kind(every, "number") or [0] * self._counts_rows():
            roles["number"] = numbers[0]
        if route := self._route():
            return {role: at for role, at in roles.items() if at not in route.values()} | route
        wordy = [c for c in every if c not in roles.values() and self._letters(c)]
        names = self._names(wordy)
        if not names and "section" in roles:
            names = [roles.pop("section")]
        elif not names and "action" in roles and self._tells_rows_apart(roles["action"]):
            # An "operation" that a warehouse charges for.
            names = [roles.pop("action")]
        elif not names and roles.get("unit") == 0 and self._tells_rows_apart(0):
            # A "unit" of a building.
            names = [roles.pop("unit")]
        if names:
            roles["name"] = names[0]
            if "code" not in roles and (codes := self._codes(set(wordy) - {names[0]})):
                roles["code"] = codes[0]
                wordy.remove(codes[0])
            if details := [c for c in self._of_kind(wordy, "details", "name") if c != names[0]]:
                roles["details"] = details[0]
        return roles

    def _codes(self, columns: set[int]) -> list[int]:
        """Under "Model", or any other heading, each row may have a code of its own."""
        texts = {c: [self.grid.text[row][c] for row in self.sample] for c in sorted(columns)}
        return [
            column
            for column in self._of_kind(list(texts), None, "details", "item", "name")
            if all(map(_CODE.fullmatch, texts[column]))
            and len(set(texts[column])) == len(self.sample)
        ]

    def _route(self) -> ColumnRoles:
        """Where no column names the item, "From" and "To" do so together."""
        first = self.grid.text[self.sample[0]] if self.sample else []
        worded = [at for at, text in enumerate(first) if text and not any(map(str.isdigit, text))]
        ends = {
            role: column
            for role, end in (("name", "origin"), ("destination", "destination"))
            for column in worded
            if opens_with(self.headings[column].text, f"column.{end}")
        }
        return ends if len(ends) == 2 and not self._of_kind(worded, "name", "item") else {}

    def _names(self, wordy: list[int]) -> list[int]:
        """Columns that may name the item, the likeliest first."""
        wordy = [c for c in wordy if c not in self.numeric or self.headings[c].kind == "name"]
        wordy = [column for column in wordy if not self._names_fields(column)]
        codes = [c for c in self._codes(set(wordy)) if self.headings[c].kind != "name"]
        wordy = [column for column in wordy if column not in codes] or wordy
        named = self._of_kind(wordy, "name", "item")
        # "Product | Description" names by the first. "Category | Description" and codes do not.
        telling = [column for column in named if self._tells_rows_apart(column)]
        if renamed := self._names_in_state(wordy, "after"):
            return renamed
        others = self._of_kind(wordy, None, "details", "measure", *MONEY_KINDS) or [
            column for column in wordy if says(self.headings[column].text, "column.item")
        ]
        return (
            telling[:1] if telling and len(named) > 1 and not self._is_labelled(named) else []
        ) or (
            self._of_kind(named, "name")
            or named
            or sorted(others, key=self._naming_rank, reverse=True)
        )

    def _naming_rank(self, column: int) -> tuple[bool, int]:
        """Details are longer than the name, but may open in lower case."""
        texts = [self.grid.text[row][column] for row in self.sample]
        return not all(text[:1].islower() for text in texts), self._letters(column)

    def _names_fields(self, column: int) -> bool:
        """ "Quantity" or "Price" in every row says what changes, and not of what."""
        return all(opens_with(self.grid.text[row][column], "column.field") for row in self.sample)

    def _names_in_state(self, columns: list[int], state: str) -> list[int]:
        """A bare "Substitute" over words heads names, if another column has the opposite ones."""
        worded = [c for c in columns if c not in self.numeric and self._letters(c)]
        stated = [c for c in self._of_kind(worded, "name", "item", None) if self.headings[c].state]
        is_paired = {"before", "after"} <= {self.headings[column].state for column in stated}
        is_paired = is_paired and bool(self.numeric)
        named = stated if is_paired else self._of_kind(columns, "name", "item")
        return [column for column in named if self.headings[column].state == state]

    def _is_labelled(self, named: list[int]) -> bool:
        """One heading says outright that it is the name of the item."""
        texts = (self.headings[column].text for column in self._of_kind(named, "name"))
        return any(says(text, "column.item") or not text.isascii() for text in texts)

    def _tells_rows_apart(self, column: int) -> bool:
        texts = [self.grid.text[row][column] for row in self.sample]
        has_words = any(sum(map(str.islower, text)) > 3 for text in texts)
        return has_words and len(set(texts)) == len(texts)

    def _letters(self, column: int) -> int:
        return sum(sum(map(str.isalpha, self.grid.text[row][column][:80])) for row in self.sample)

    def _counts_rows(self) -> bool:
        texts = [self.grid.text[row][0] for row in self.sample]
        is_short = all(len(text) <= 6 and sum(map(str.isalpha, text)) <= 1 for text in texts)
        return is_short and self.headings[0].kind in (None, "item", "name") and self.grid.width > 2

    def _old_name(self, roles: ColumnRoles) -> int | None:
        old = self._names_in_state(list(range(self.grid.width)), "before")
        if len(old) != 1 or roles.get("name", old[0]) == old[0]:
            return None
        if roles.get("details") == old[0]:
            del roles["details"]
        return old[0]
