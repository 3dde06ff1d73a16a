"""Dates as people write them, in one cell or in prose.

`03/04/2025` has two readings. Both are kept, the likelier first. Dots mean that the day is first.
"""

import re
from dataclasses import dataclass
from datetime import date

_MONTH_NAMES = (
    "январ[ьяе]|янв|january|jan",
    "феврал[ьяе]|февр?|february|feb",
    "март[ае]?|мар|march|mar",
    "апрел[ьяе]|апр|april|apr",
    "ма[йяе]|may",
    "июн[ьяе]?|june?",
    "июл[ьяе]?|july?",
    "август[ае]?|авг|august|aug",
    "сентябр[ьяе]|сент?|september|sept?",
    "октябр[ьяе]|окт|october|oct",
    "ноябр[ьяе]|нояб?|november|nov",
    "декабр[ьяе]|дек|december|dec",
)
# A pattern with no groups, for use inside others. It is to be matched ignoring case.
MONTH = rf"(?:{'|'.join(_MONTH_NAMES)})(?![^\W\d_])"

_MONTH_NUMBER = re.compile("|".join(f"({names})" for names in _MONTH_NAMES), re.IGNORECASE)
_YEAR = r"(?:19|20)[0-9]{2}"
_YEAR_WORD = r"(?:\s?(?:года?\b|г\b\.?))?"
_ORDINAL = r"(?:st|nd|rd|th|-?го|-?е)?"
_UNITS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = (
    "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth "
    "nineteenth twentieth"
)
_LATE = " ".join(f"twenty-{unit}" for unit in _UNITS.split()) + " thirtieth thirty-first"
_DAYS = {word: day for day, word in enumerate(f"{_UNITS} {_TEENS} {_LATE}".split(), 1)}
_HAS_DATE = re.compile(r"(?:19|20)[0-9]{2}|[0-9][./-][0-9]{1,2}[./-][0-9]|[0-9][-/][A-Za-z]{3}[-/]")
_DATE = re.compile(
    rf"(?<![0-9])(?<![0-9][.,/-])(?:"
    rf"(?<![^\W\d_]/)(?P<iso>{_YEAR}(?:-[0-9]{{2}}-|/[01][0-9]/)[0-9]{{2}})(?!/[0-9])"
    rf"(?:[T ]00:00(?::00)?)?"
    rf"|[«\"“](?P<form_day>[0-9]{{1,2}})[»\"”][ .]*(?P<form_month>[01][0-9])[ .]+"
    rf"(?P<form_year>{_YEAR})"
    rf"|(?P<a>[0-9]{{1,2}})(?P<sep>[./-])(?P<b>[0-9]{{1,2}})(?P=sep)"
    rf"(?P<y>(?:(?<=\.) )?{_YEAR}|[0-9]{{2}})"
    rf"(?![0-9]|[./][0-9])"
    # "V3-DEC-58" is a code.
    rf"|(?:[«\"“„][\s_]*)?(?!(?<=[a-z])[0-9]+-)(?P<day>[0-9]{{1,2}}){_ORDINAL}"
    rf"[\s_]*[»\"”“]?[\s_/-]*"
    rf"(?:day\s+)?(?:of\s+)?(?P<month>{MONTH})\.?[\s_,/-]*(?P<year>{_YEAR}|(?<=[-/])[0-9]{{2}})"
    rf"|\b(?P<us_month>{MONTH})\.?[\s-]+(?P<us_day>[0-9]{{1,2}}){_ORDINAL}(?: ?,\s*|\s+|-)"
    rf"(?P<us_year>{_YEAR})"
    rf"|\b(?P<nth>[a-z]{{3,9}}(?:-[a-z]{{3,5}})?(?:st|nd|rd|th)) day of (?P<nth_month>{MONTH}),? "
    rf"(?P<nth_year>{_YEAR})"
    rf")(?![0-9]){_YEAR_WORD}"
    # The second day of a range such as 01.02.2025-31.03.2025.
    rf"|(?<=[0-9]{{4}}-)(?P<until>[0-9]{{2}}\.[0-9]{{2}}\.{_YEAR}){_YEAR_WORD}",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class FoundDate:
    readings: tuple[date, ...]
    start: int
    end: int

    @property
    def value(self) -> date:
        return self.readings[0]

    @property
    def ambiguous(self) -> bool:
        return len(self.readings) > 1


def find_dates(text: str, *, day_first: bool = True) -> list[FoundDate]:
    """Every full date in prose, in order. `day_first` orders the readings of `03/04/2025`."""
    if not _HAS_DATE.search(text):
        return []
    found = ((_readings(match, day_first), match) for match in _DATE.finditer(text))
    return [FoundDate(days, match.start(), match.end()) for days, match in found if days]


def parse_date(text: str, *, day_first: bool = True) -> FoundDate | None:
    """The date that is all that a cell holds, or None."""
    found = find_dates(text, day_first=day_first)
    if len(found) == 1 and not (text[: found[0].start] + text[found[0].end :]).strip(" \n\t."):
        return found[0]
    return None


def month_number(word: str) -> int | None:
    found = _MONTH_NUMBER.fullmatch(word)
    return found.lastindex if found else None


def _readings(match: re.Match[str], day_first: bool) -> tuple[date, ...]:
    if match["iso"]:
        return _existing(*match["iso"].replace("/", "-").split("-"))
    if match["form_day"]:
        return _existing(match["form_year"], match["form_month"], match["form_day"])
    if match["nth"]:
        day = _DAYS.get(match["nth"].lower(), 0)
        return _existing(match["nth_year"], str(month_number(match["nth_month"])), str(day))
    if match["until"]:
        return _existing(*match["until"].split(".")[::-1])
    if match["month"]:
        return _existing(match["year"], str(month_number(match["month"])), match["day"])
    if match["us_month"]:
        return _existing(match["us_year"], str(month_number(match["us_month"])), match["us_day"])
    return _numeric(match["a"], match["sep"], match["b"], match["y"].strip(), day_first)


def _numeric(a: str, separator: str, b: str, year: str, day_first: bool) -> tuple[date, ...]:
    # 1.2.10 is a clause, and 32.50.13 a product code.
    if len(year) == 2 and separator != "/" and (len(a) < 2 or len(b) < 2 or int(year) > 49):
        return ()
    european, american = _existing(year, b, a), _existing(year, a, b)
    if separator == "." or european == american:
        return european
    return european + american if day_first else american + european


def _existing(year: str, month: str, day: str) -> tuple[date, ...]:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return (date(century + int(year), int(month), int(day)),)
    except ValueError:
        return ()
