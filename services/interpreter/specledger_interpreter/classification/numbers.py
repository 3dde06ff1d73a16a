"""Reads a number at a place in a line: after "No.", after a paper's name, or as a bare code."""

import re
from collections.abc import Iterator

from specledger_common.dates import find_dates, parse_date
from specledger_interpreter.vocabulary import opens_with, says

SIGN = re.compile(
    # Letters that are joined to a code, as in "N2-REF-17", are part of it.
    r"(?:№|#|(?<![^\W_])(?<!\w[-/])(?!\w+[-/](?-i:[\dA-Z]+\b)(?<!/no))"
    r"(?:n[oº°r]\b\.?|no(?=\d)|n(?= \d| [а-яa-z]+[\d/-])"
    r"|(?:number|numbered|reference|номер|id|identifier)\b|(?:ref|num)\b\.?)"
    r"|(?<=[а-я] )no?(?=\d))"
    r"(?:\s*(?:no\b(?![-/])\.?|number|#|№|договора|контракта))?[\s:.]*(?:[-–—] )?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[_«\"“]*([^\W_](?:[\w./\\–—‑-]*[^\W_])?)_*")
_JOINT = re.compile(r" ?[/–‑-] ?| ")
_LETTER_OR_ROMAN = re.compile(r"[A-ZА-Д]|[IVX]{1,5}")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_RUSSIAN = "первое второе третье четвертое пятое шестое седьмое восьмое девятое десятое"
_WORD_NUMBERS = {
    word: str(number)
    for words in (_ORDINALS, _CARDINALS, _RUSSIAN)
    for number, word in enumerate(words.split(), 1)
}
# A lost space joins a preposition to the number: "№31от 5 мая".
_GLUED = re.compile(r"(?<=\d)(?:от |к (?=[дДкК]о))")
_NTH = re.compile(r"(\d\d?)(?:st|nd|rd|th)", re.IGNORECASE)
_PERIOD = re.compile(r"(?:FY ?)?20\d\d(?:[-–/](?:20)?[2-4]\d)?|\d\d/\d\d|(?:COVID|EX)-[\d.]+")
# "AB" in "Supply Terms AB 2025-09".
_PREFIX = re.compile(r"(?:^|(?<=[a-z-] ))(?!NO|PO|SOW|REF)[A-Z]{2,3} $")
_CODE = re.compile(r"(?<![\w$£€/.,-])[^\W_]+(?:[/.–‑-][^\W_]+)*")


def number_at(text: str, start: int) -> str | None:
    """The number that starts here, with its inner spaces: "CAT 2025-09". None for a blank."""
    first = _TOKEN.match(text, start)
    if first is None or "__" in first[1] or re.match(r"[/-]_", text[first.end() :]):
        return None
    end = first.end(1)
    while (joint := _JOINT.match(text, end)) and (token := _TOKEN.match(text, joint.end())):
        if not _continues(text[first.start(1) : end], joint[0], token[1], text[joint.end() :]):
            break
        end = token.end(1)
    number = text[first.start(1) : end]
    if glued := _GLUED.search(text, first.start(1), end + 4):
        number = number[: glued.start() - first.start(1)]
    return number if any(map(str.isdigit, number)) else None


def signed_number(line: str) -> str | None:
    """The number after the first "No." that is not a school's, a lot's or a law's."""
    for sign in SIGN.finditer(line):
        number = number_at(line, sign.end())
        is_things = says(line[: sign.start()].rstrip()[-30:], "document.numbered_thing")
        if not (number and (number.upper().endswith("-ФЗ") or (is_things and number.isdigit()))):
            return number
    return None


def count_at(text: str, start: int) -> str | None:
    """An amendment's number, which may be "B", "II" or "Two"."""
    token = _TOKEN.match(text, start)
    if token is None or any(day.start == start for day in find_dates(text[: start + 30])):
        return None
    if _LETTER_OR_ROMAN.fullmatch(token[1]) and not re.match(
        r" [A-ZА-Я]{2}(?<!TO)", text[token.end() :]
    ):
        return token[1]
    return _WORD_NUMBERS.get(token[1].lower()) or number_at(text, start)


def ordinal_in(words: str) -> str | None:
    """ "Second Amendment", "2nd Addendum"."""
    for word in words.lower().replace("ё", "е").split():
        nth = _NTH.fullmatch(word)
        if nth or (word in _WORD_NUMBERS and word not in _CARDINALS.split()):
            return nth[1] if nth else _WORD_NUMBERS[word]
    return None


def codes_in(text: str) -> Iterator[str]:
    """What can only be a reference, even with no "No." before it: "WM/CT/6604", "CW2291044"."""
    days = find_dates(text)
    for found in _CODE.finditer(text):
        code = found[0]
        digits = sum(map(str.isdigit, code))
        if digits < 2 or len(code) < 5 or any(d.start <= found.start() < d.end for d in days):
            continue
        is_shaped = any(map(str.isupper, code)) or "/" in code or "-" in code
        if (is_shaped or (code.isdigit() and digits > 5)) and not is_no_number(code):
            prefix = _PREFIX.search(text, 0, found.start())
            yield prefix[0] + code if prefix and code[0].isdigit() else code


def is_no_number(text: str) -> bool:
    """ "Cleaning Contract 2025-2027", "Agreement 10.01.2025" and "Контракт 44-ФЗ" have none."""
    is_term = re.fullmatch(r"\d+-(?:ФЗ|year|month|day|hour)s?", text, re.IGNORECASE)
    return bool(is_term or (_PERIOD.fullmatch(text) and _spans_years(text)) or parse_date(text))


def _spans_years(text: str) -> bool:
    """2025/26 is a financial year, and 2025/44 a number."""
    years = re.fullmatch(r"(?:20)?(\d\d)[-–/](?:20)?(\d\d)", text)
    return years is None or 0 < int(years[2]) - int(years[1]) <= (1 if len(text) < 9 else 10)


def _continues(number: str, joint: str, token: str, rest: str) -> bool:
    if token != token.upper() or (opens_with(token + " ", "document.stop") and token.isalpha()):
        return False
    if any(day.start == 0 for day in find_dates(rest[:30])):
        return False
    has_digits = any(map(str.isdigit, token))
    if not any(map(str.isdigit, number)):
        return number.isupper() and len(number) <= 8 and has_digits
    after = rest[len(token) :].lstrip()
    is_last = not after or opens_with(after, "document.dated")
    return joint.strip() == "/" or (len(token) <= 3 and is_last)
