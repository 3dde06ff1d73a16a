"""Pairs a table's rows with the lines that they restate."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import lru_cache

from specledger_common.folding import fold_name, fold_number
from specledger_common.lines import Line, LineValues
from specledger_interpreter.amendments.index import LineIndex, atoms_of, key_of
from specledger_interpreter.amendments.mentions import find_mentions
from specledger_interpreter.amendments.spelling import is_mistyped, is_reordered, is_respelled
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.tables import PricedRow

# With more unmatched rows than this, a table is a new list and no loose spelling of the old.
_MOST_LOOSE_ROWS = 200
_MOST_SPELLINGS = 2500


def match_rows(rows: list[PricedRow], lines: list[Line]) -> tuple[dict[int, Line], set[int]]:
    """Each row's line by the row's position, and the rows that had to pick among namesakes."""
    row_keys, line_keys = [_keys(row.values) for row in rows], [_keys(line) for line in lines]
    matched: dict[int, Line] = {}
    taken: set[int] = set()
    guessed: set[int] = set()
    for key in _LADDER:
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place, keys in enumerate(line_keys):
            if place not in taken:
                free[key(keys)].append(place)
        for at, keys in enumerate(row_keys):
            if (
                at not in matched
                and (wanted := key(keys)) is not None
                and (places := free.get(wanted))
            ):
                guessed |= {at} if len(places) > 1 else set()
                taken.add(places[0])
                matched[at] = lines[places.popleft()]
        if len(matched) == len(rows) or len(taken) == len(lines):
            return matched, guessed
    left = [line for place, line in enumerate(lines) if place not in taken]
    return matched | _by_spelling(rows, matched, left), guessed


def _by_spelling(
    rows: list[PricedRow], matched: dict[int, Line], lines: list[Line]
) -> dict[int, Line]:
    left = [at for at in range(len(rows)) if at not in matched]
    found: dict[int, Line] = {}
    for at in left if len(left) * len(lines) <= _MOST_SPELLINGS else ():
        fitting = [line for line in lines if _is_misspelt(rows[at].values, line)]
        if len(fitting) == 1 and fitting[0] not in found.values():
            found[at] = fitting[0]
    return found


def _is_misspelt(values: LineValues, line: Line) -> bool:
    """A slip of a letter counts only under the line's own number or price."""
    if values.code and line.code:
        return False
    has_its_price = not values.number and values.price is not None and values.price == line.price
    name, has_its_number = values.name or "", _number(values) == _number(line) != ""
    if is_respelled(name, line.name) or (has_its_number and is_reordered(name, line.name)):
        return True
    return (has_its_number or has_its_price) and is_mistyped(name, line.name)


def match_loosely(
    rows: list[PricedRow], matched: dict[int, Line], index: LineIndex
) -> dict[int, Line]:
    """Rows that shorten a line's name, or reword it under the line's own number."""
    left = [at for at in range(len(rows)) if at not in matched]
    taken = {line.name_hash for line in matched.values()}
    found: dict[int, Line] = {}
    for at in left if len(left) <= _MOST_LOOSE_ROWS else ():
        values = rows[at].values
        fitting = [line for line in _fitting(values, index) if line.name_hash not in taken]
        fitting = [line for line in fitting if _number(line) == _number(values)] or fitting
        if len(fitting) == 1:
            found[at] = fitting[0]
            taken.add(fitting[0].name_hash)
    return found


def is_shortened(name: str, of: str) -> bool:
    return {key_of(atom) for atom in atoms_of(name)} <= {key_of(atom) for atom in atoms_of(of)}


def resembles(values: LineValues, line: Line) -> bool:
    """They share half the words of the shorter name."""
    ours, theirs = _words(values.name or ""), _words(line.name)
    return len(ours & theirs) * 2 >= max(min(len(ours), len(theirs)), 1)


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    return frozenset(key_of(atom) for atom in atoms_of(name) if len(atom) > 2)


def _fitting(values: LineValues, index: LineIndex) -> list[Line]:
    name = values.name or ""
    mentions = find_mentions(tokenize(name), name, index)
    return [
        line
        for mention in mentions[:1]
        for line in index.live(mention.lines)[:50]
        if is_shortened(name, line.name)
    ]


def _number(values: LineValues) -> str:
    return (values.number or "").strip(" .)№#")


def _keys(values: LineValues) -> dict[str, Hashable]:
    return {
        "name": fold_name(values.name or "").replace(" ", ""),
        "code": fold_number(values.code) if values.code else None,
        "number": _number(values) or None,
        "section": values.section,
        "start": values.date_start,
        "price": values.price,
        "details": values.details,
    }


def _by(*names: str, may_lack: tuple[str, ...] = ()) -> Callable[[dict[str, Hashable]], Hashable]:
    def key(keys: dict[str, Hashable]) -> Hashable:
        return (
            None
            if any(keys[name] is None for name in names)
            else tuple(keys[name] for name in names + may_lack)
        )

    return key


# The surest evidence first.
_LADDER = (
    _by("name", "code", "number"),
    _by("name", "code"),
    _by("name", "number", "section", may_lack=("start",)),
    _by("name", "section", may_lack=("start", "details")),
    _by("name", "start"),
    _by("name", "number"),
    _by("name", "details"),
    _by("name", "price"),
    _by("name"),
    _by("code"),
)
