"""The dates in a cell, where the first of two may borrow its month or year from the second."""

import re
from dataclasses import replace
from datetime import date

from specledger_common.dates import FoundDate, find_dates

_UNTIL = r"(?: ?[-–—] ?| (?:to|until|through|till|по|до) )"
_OPENING = re.compile(
    rf"(?<![\w.])(\d\d?(?:st|nd|rd|th)?(?: [^\W\d_]{{3,9}}\.?|[./]\d\d?\.?)?"
    rf"|[A-Z][a-z]{{2,8}}\.? \d\d?(?:st|nd|rd|th)?){_UNTIL}$"
)


def dates_in(text: str, *, day_first: bool = True) -> list[FoundDate]:
    """ "1 July to 30 September 2025" has two."""
    found = find_dates(text, day_first=day_first)
    opening = _OPENING.search(text, 0, found[0].start) if len(found) == 1 else None
    start = _completed(opening[1], found[0].value, day_first) if opening else None
    if opening is None or start is None:
        return found
    return [replace(found[0], readings=(start,), start=opening.start(), end=opening.end(1)), *found]


def _completed(words: str, end: date, day_first: bool) -> date | None:
    """The last such day before the end."""
    if words.isdecimal():
        return end.replace(day=int(words)) if 0 < int(words) < end.day else None
    joint = next((mark for mark in "./" if mark in words and " " not in words), " ")
    for year in (end.year, end.year - 1):
        found = find_dates(f"{words.rstrip('.')}{joint}{year}", day_first=day_first)
        if found and found[0].value <= end:
            return found[0].value
    return None
