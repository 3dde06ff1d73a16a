"""The specification's lines, looked up by the words of their names, their codes and numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from specledger_common.folding import fold_number
from specledger_common.lines import Line, LineValues
from specledger_common.operations import Operation
from specledger_common.specification import Specification
from specledger_interpreter.amendments.lexicon import name_prefixes
from specledger_interpreter.lemmas import lemma, other_stems, stem

Postings = defaultdict[str, set[str]]

_ATOM = re.compile(
    r"[мm][23²³](?!\w)|[^\W\d_]+|(?<![\w-])\d{1,3}(?:[ \u00a0,]\d{3})+(?![\d.,;])|"
    r"\d+(?:[.,]\d+)?|%",
    re.IGNORECASE,
)
_TIMES = re.compile(r"(?<=\d)\s*[xх×*]\s*(?=\d)", re.IGNORECASE)
_GROUPED = re.compile(r"[ \u00a0,](?=\d{3}(?!\d))")


@lru_cache(maxsize=100_000)
def key_of(atom: str) -> str:
    """What a word or a number is matched by."""
    if atom[0].isdigit():
        digits = _GROUPED.sub("", atom).replace(",", ".")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return fold_number(atom) or atom if len(atom) <= 2 else stem(atom)


def lemma_key(word: str) -> str:
    """Tells "сливки" from "сливочное", which share a stem."""
    return f"={lemma(word)}"


def atoms_of(text: str) -> list[str]:
    return _ATOM.findall(_TIMES.sub(";", text))


def head_word(name: str) -> str:
    """What an English name is a kind of: the "cleaning" of "Office cleaning, daily"."""
    words = re.findall(r"[^\W\d_]{3,}", re.split(r"[,(]| (?:of|for|with|in|at|to) ", name)[0])
    return str(words[-1]) if words else name


def pair_key(first: str, second: str) -> str:
    return f"{key_of(first)}|{key_of(second)}"


def compound_key(first: str, second: str) -> str:
    """The same for "заработная плата" and "зарплата"."""
    return f"+{first[:3]}{second[:4]}".lower()


def measure_key(number: str, unit: str) -> str:
    """The same for "25 т" and "25 тонн"."""
    return f"{key_of(number)}#{key_of(unit[0])}"


def without_prefix(key: str) -> str | None:
    if not key.startswith(name_prefixes()):
        return None
    rest = key[len(max(filter(key.startswith, name_prefixes()), key=len)) :]
    return rest if len(rest) >= 4 else None


@lru_cache(maxsize=512)
def keys_of(text: str) -> frozenset[str]:
    """Words, neighbouring pairs, measures and initials. A number alone is no key."""
    atoms = atoms_of(text)
    keys = {key_of(atom) for atom in atoms if atom[0].isalpha()}
    keys.update(lemma_key(atom) for atom in atoms if len(atom) > 3 and not atom.isascii())
    # The dictionary may misread a word that it lacks, and a name prints it in its base form.
    keys.update(atom.lower() for atom in atoms if len(atom) > 5 and not atom.isascii())
    keys.update(other for atom in atoms if len(atom) > 3 for other in other_stems(atom))
    keys.update([short for key in keys if (short := without_prefix(key))])
    keys.update(key_of(short) for atom in atoms if (short := without_prefix(atom.lower())))
    for first, second in pairwise(atoms):
        keys.add(pair_key(first, second))
        if len(first) > 5 and len(second) > 3 and not first.isascii():
            keys.add(compound_key(first, second))
        if first[0].isdigit() and not second[0].isdigit():
            keys.add(measure_key(first, second))
    initials = "".join(atom[0] for atom in atoms if atom.isalpha() and len(atom) > 2).lower()
    keys.update(f"^{initials[at : at + size]}" for size in (2, 3, 4) for at in range(3))
    return frozenset(keys)


class LineIndex:
    """A working copy of the specification. Each look-up table is built when first needed."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.specification = Specification(lines)
        self.lines = self.specification.lines

    def live(self, hashes: Iterable[str] | None = None) -> list[Line]:
        """In the specification's order."""
        if hashes is None:
            return self.specification.live()
        found = [self.lines[name_hash] for name_hash in hashes]
        if len(found) > 1:
            found.sort(key=lambda line: self._places[line.name_hash])
        return [line for line in found if not line.deleted]

    def apply(self, operation: Operation) -> Line:
        line = self.specification.apply(operation)
        if operation.action == "ADD" or operation.values.name or operation.values.number:
            built = self.__dict__
            for table in ("by_word", "by_code", "by_number", "by_section"):
                for key in _KEYS[table](line) if table in built else ():
                    built[table][key].add(line.name_hash)
            if "_places" in built:
                self._places.setdefault(line.name_hash, len(self._places))
        return line

    @cached_property
    def by_word(self) -> Postings:
        return self._table("by_word")

    @cached_property
    def by_code(self) -> Postings:
        return self._table("by_code")

    @cached_property
    def by_number(self) -> Postings:
        return self._table("by_number")

    @cached_property
    def by_section(self) -> Postings:
        return self._table("by_section")

    def numbered(self, label: str) -> set[str]:
        """The lines that the parties see under a row number; by position where none is printed."""
        if self.by_number:
            padded = (label, *(label.lstrip("0").zfill(width) for width in range(5)))
            label = next((each for each in padded if each in self.by_number), label)
            found = self.by_number.get(label, ())
            if found:
                return {h for h in found if number_of(self.lines[h]) == label}
        place = int(label) - 1 if label.isdecimal() else -1
        if not 0 <= place < len(self.lines):
            return set()
        above = list(islice(self.lines.values(), place + 1))
        counted = not any(line.number or line.deleted for line in above) and (
            self.by_number or not any(line.deleted for line in self.lines.values())
        )
        return {above[-1].name_hash} if counted else set()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name_hash: place for place, name_hash in enumerate(self.lines)}

    def _table(self, name: str) -> Postings:
        table: Postings = defaultdict(set)
        for line in self.lines.values():
            for key in _KEYS[name](line):
                table[key].add(line.name_hash)
        return table


def number_of(line: LineValues) -> str:
    return (line.number or "").strip(" .)№#").removesuffix(".00")


def _name_keys(line: Line) -> Iterable[str]:
    return keys_of(line.name)


def _code_keys(line: Line) -> Iterable[str]:
    # A first column of "MT-46" holds codes, whatever its heading.
    is_code = not line.code and re.fullmatch(r"[^\W\d]{2,}-?\d+", number_of(line))
    return [fold_number(line.code or number_of(line))] if line.code or is_code else []


def _number_keys(line: Line) -> Iterable[str]:
    return [number_of(line)] if line.number else []


def _section_keys(line: Line) -> Iterable[str]:
    return [line.section] if line.section else []


_KEYS = {
    "by_word": _name_keys,
    "by_code": _code_keys,
    "by_number": _number_keys,
    "by_section": _section_keys,
}
