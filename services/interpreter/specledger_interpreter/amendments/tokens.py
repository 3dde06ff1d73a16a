"""A clause as tokens: words with their cues, figures, dates and punctuation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import takewhile
from typing import Literal

from specledger_common.amounts import DecimalMark, Figure, find_amounts
from specledger_common.dates import MONTH, find_dates, month_number
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.lexicon import NO_CUES, find_cues
from specledger_interpreter.amendments.relative_dates import relative_dates
from specledger_interpreter.lemmas import analyse, is_cyrillic

# A `label` is a number that counts nothing: "42U", "No. 218". A `reference` is "items 4 to 6".
Kind = Literal["word", "figure", "label", "date", "reference", "mark"]


# These cues only colour a word: the "half" of "half cabinet" still tells one line from another.
_ALSO_IN_NAMES = frozenset(
    {
        "portion",
        "threshold",
        "frequency",
        "duty",
        "recital",
        "place",
        "back",
        "opener",
        "quota",
        "closing",
        "blank",
        "assent",
        "undated",
        "twice",
        "new",
        "paper",
        "stage",
        "generic",
        "kind",
        "transfer",
        "namely",
        "site",
        "delay",
        "signing",
    }
)


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    cues: frozenset[str] = NO_CUES
    figure: Figure | None = None
    # A date's readings, the likelier first. A bare year or month has its first day.
    days: tuple[date, ...] = ()
    labels: tuple[str, ...] = ()
    # The number of the outermost quotation that it stands in, from 1.
    quote: int = 0
    # It tells one section's heading from the others.
    is_site: bool = False

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    def variant(self, group: str) -> str | None:
        """`tonne` for a word with the cue `unit:tonne`."""
        return min(
            (c[len(group) + 1 :] for c in self.cues if c.startswith(f"{group}:")), default=None
        )

    @property
    def is_content(self) -> bool:
        """A word that the vocabulary does not know, so perhaps part of a name."""
        return self.kind == "word" and self.cues <= _ALSO_IN_NAMES


QUOTES = '«»"“”„‟'
_ATOM = re.compile(r"[мm][23²³](?!\w)|[^\W\d_]+|\d+(?:[.,]\d+)*|\S", re.IGNORECASE)
_KOPECKS = re.compile(r"-(\d\d)(?![\w-]|[.,]\d)")
_COINS = re.compile(r"(?:(?P<RUB> ?коп(?:е\w+|\.)?)|(?P<GBP>p| pence)|(?P<USD>¢| cents?))(?!\w)")
_DIGIT = re.compile(r"\d")
_GLUED = re.compile(r"-?([^\W\d_]+)")
_PARTIAL_DATE = re.compile(
    rf"(?<![\w.,])(?:«?(?P<day>\d\d?)(?:st|nd|rd|th|-?го)?»?\s+(?:of\s+)?)?(?P<month>{MONTH})"
    rf"(?:\s+(?P<year>20\d\d)(?:\s?(?:года?\b|г\b\.?))?"
    rf"|\s+(?P<late>\d\d?)(?:st|nd|rd|th)?\b(?![.,]\d))?"
    rf"|(?:(?<=\bin )|(?<=throughout )|(?<=during )|"
    rf"(?<=\bthe )|(?<=\bfor )|(?<=\byear )|(?<=\bof )|(?<=\bFY )|(?=20\d\d (?:год"
    rf"|г\.)))(?P<alone>20[23]\d)\b(?![.,]\d)(?: (?:год\w*|г\.))?",
    re.IGNORECASE,
)
# Times of day, telephone numbers, dimensions, and the numbers of documents and accounts.
_NO_AMOUNT = re.compile(
    r"\b\d\d?:\d\d\b|(?:\+\d{1,2}|\b8)[ -]?\(?\d{3,4}\)?(?:[ -]\d{2,4}){2,3}\b(?![.,]\d| ?руб)"
    r"|(?<![£$€\d.,])\d+(?:[.,]\d)?(?:[xх×*]\d+(?:[.,]\d)?)+(?![\d.,]*\d)"
    r"|\d+(?: [xх×] \d+)+(?= ?(?:[мmсc][мm]))"
    r"|(?<![\w./-])(?:[A-ZА-Я]+/){0,4}[\w.-]{0,30}(?:\w/\d|\d/[A-ZА-Я]|[A-ZА-Я][.-]\d)[\w./-]*"
    r"|(?<=\bч\. )\d\d?(?= ст)|\b\d\d?(?:\.\d\d)?(?= ?[ap]\.?m\b)"
    r"|\b\d\d?(?=(?:-?го)? (?:числа|утра|вечера|экземплярах)\b)"
    r"|\b(?:ул|пер|пр|наб)\. ?[А-Я][\w-]+,? \d{1,3}\b(?! ?(?:шт|руб|\d))"
    r"|\b\d{1,4}(?= (?:[A-Z][a-z]+ ){1,2}(?:Road|Street|Avenue|Lane|Way|Drive|Boulevard)\b)"
    r"|(?:№|No\.) ?[A-ZА-Я]+ \d[\w./-]*"
    r"|(?<=\s)\d\d(?:\.\d)?(?=[\"″] [a-zа-я])|\b\d\d:\d\d:\d\d\b"
    r"|(?<![\d£$€.,])(?<!\d )(?:\d{9,}|0\d+)(?![\d.,]*\d| ?(?:руб|₽|коп))"
)
_DOCUMENT_NUMBER = re.compile(
    r"(?:[Aa]greement|[Cc]ontract|[Дд]оговор\w*|[Кк]онтракт\w*)(?: [а-я]+){0,3} (?:№|[Nn]o\.|#)? ?"
    r"([A-ZА-Я\d][\w.]*(?:[/-][\w.]+)+)"
)
# The 2 of "Amendment 2 of May 3" is no day.
_NUMBER_BEFORE_A_DATE = re.compile(r"\b\d\d?(?= of [A-Z][a-z]+ \d\d?\b)")
# "С 1 по 30 сентября".
_FIRST_DAY = re.compile(r"\b(?:с|from) (\d\d?) (?:по|to) ", re.IGNORECASE)
_ABBREVIATION = re.compile(
    r"(?:[гдп]|ул|пп|арт|поз|стр|ст|корп|им|пер|пр|nos?|cat|st|ref|excl|incl|sl|sr)$"
)
_AUXILIARIES = ("shall", "will", "must", "may", "is", "are")
_ORDINAL_ENDINGS = ("-й", "-ю", "-я", "-ой", "-ую", "-го", "-ый", "-ий")
_NOT_IN_COMPOUNDS = (
    *ACTIONS, "only", "in", "to", "by", "from", "plain", "put", "since", "keep", "not", "and",
)  # fmt: skip
_LONGEST_NAME = 24


def tokenize(text: str, today: date | None = None) -> list[Token]:
    """`today` gives a year to "1 July"."""
    tokens = _with_quotes(list(_scan(text, _spans(text, today))), text)
    words = [t.text.lower().replace("ё", "е") if t.kind in ("word", "mark") else "" for t in tokens]
    spoken = [at for at, word in enumerate(words) if not _is_inner_mark(tokens, at, text)]
    _silence_compounds(tokens, words)
    for at, cues in zip(spoken, find_cues([words[at] for at in spoken]), strict=True):
        tokens[at].cues = NO_CUES if _is_letter_label(tokens, at) else cues or tokens[at].cues
    kept = [tokens[at] for at in spoken]
    _mark_companies(kept)
    _mark_proper_names(kept, text)
    for before, token, after in zip(kept, kept[1:], [*kept[2:], *kept[-1:]], strict=False):
        if before.figure and token.text == "hours" and token.has("logistics"):
            # "45 hours of" are no opening hours.
            token.cues, after.cues = frozenset({"unit", "unit:hour"}), frozenset({"of", "among"})
        if token.text == "May" and before.has("in", "of", "from", "to", "for", "by"):
            token.kind, token.cues, token.days = "date", frozenset({"vague"}), (_may(today),)
    return kept


def _silence_compounds(tokens: list[Token], words: list[str]) -> None:
    """The halves of "add-on" and "read-only" order nothing, unless the whole is a known phrase."""
    for at, word in enumerate(words[1:-1], 1):
        if word != "-" or tokens[at - 1].end + 1 != tokens[at + 1].start:
            continue
        halves = [words[at - 1], words[at + 1]]
        alone = [find_cues([half])[0] for half in halves]
        if all(half.isascii() and half.isalpha() for half in halves) and find_cues(halves) == alone:
            for place, cues in zip((at - 1, at + 1), alone, strict=True):
                words[place] = words[place] if cues.isdisjoint(_NOT_IN_COMPOUNDS) else ""


def _may(today: date | None) -> date:
    return date(today.year if today else 2000, 5, 1)


def _spans(text: str, today: date | None) -> dict[int, Token]:
    """Figures and dates by where they start; a date wins over a figure."""
    mark: DecimalMark = "," if is_cyrillic(text) else "."
    found = {
        figure.start: Token(
            "figure", text[figure.start : figure.end], figure.start, figure.end, figure=figure
        )
        for figure in find_amounts(text, mark, spelled=True)
    }
    has_digits = _DIGIT.search(text) is not None
    for match in _NO_AMOUNT.finditer(text) if has_digits else ():
        for number in re.finditer(r"\+?\d+(?:[.,]\d+)?", match[0]):
            start, end = match.start() + number.start(), match.start() + number.end()
            found[start] = Token("label", number[0], start, end)
    unnumbered = _NUMBER_BEFORE_A_DATE.sub(lambda number: "N" * len(number[0]), text)
    for match in _PARTIAL_DATE.finditer(unnumbered):
        if day := _partial_date(match, today or date(2000, 1, 1)):
            vague = NO_CUES if match["day"] or match["late"] else frozenset({"vague"})
            found[match.start()] = Token("date", match[0], *match.span(), vague, days=(day,))
    for full in find_dates(unnumbered, day_first="$" not in text) if has_digits else ():
        found[full.start] = Token(
            "date", text[full.start : full.end], full.start, full.end, days=full.readings
        )
    for first in _FIRST_DAY.finditer(text) if has_digits else ():
        last = found.get(first.end())
        if last and last.days and 0 < int(first[1]) <= last.days[0].day:
            day = last.days[0].replace(day=int(first[1]))
            found[first.start(1)] = Token("date", first[1], *first.span(1), days=(day,))
    for (start, end), day in relative_dates(text, today):
        found[start] = Token("date", text[start:end], start, end, days=(day,))
    return found


def _partial_date(match: re.Match[str], today: date) -> date | None:
    if match["alone"]:
        return date(int(match["alone"]), 1, 1)
    name, day = match["month"], match["day"] or match["late"]
    unsure = name.lower() == "may" or len(name) < 4 or (name.isascii() and name.islower())
    if unsure and not (match["year"] or (day and name != "may")):
        return None
    month = month_number(name) or 1
    # With no year it is the coming one, unless that month has only just gone by.
    year = int(match["year"] or today.year + (month < today.month - 3) - (month > today.month + 9))
    try:
        return date(year, month, int(day or 1))
    except ValueError:
        return None


def _scan(text: str, spans: dict[int, Token]) -> Iterator[Token]:
    position = 0
    while atom := _ATOM.search(text, position):
        token = spans.get(atom.start())
        if token is None:
            kind: Kind = (
                "word" if atom[0][0].isalpha() else "label" if atom[0][0].isdigit() else "mark"
            )
            token = Token(kind, atom[0].translate({178: "2", 179: "3"}), *atom.span())
        elif token.figure:
            token = _in_context(token, token.figure, text)
        position = token.end
        yield token


def _in_context(token: Token, figure: Figure, text: str) -> Token:
    if not figure.currency and (coins := _COINS.match(text, token.end)):
        currency = next(code for code, word in coins.groupdict().items() if word)
        money = replace(figure, readings=(figure.value / 100,), currency=currency, in_words=None)
        return replace(token, text=text[token.start : coins.end()], end=coins.end(), figure=money)
    if figure.currency == "INR" and token.text.endswith("RS"):
        # A bearing's "2RS".
        number = token.text[:-2]
        return Token("label", number, token.start, token.start + len(number))
    if figure.currency or figure.percent or figure.spelled:
        return token
    if kopecks := _KOPECKS.match(text, token.end):
        priced = replace(figure, readings=(figure.value + Decimal(f"0.{kopecks[1]}"),))
        return replace(
            token, text=text[token.start : kopecks.end()], end=kopecks.end(), figure=priced
        )
    glued = _GLUED.match(text, token.end)
    if glued and glued[0] in _ORDINAL_ENDINGS:
        return replace(token, kind="label", figure=None, end=glued.end())
    after_letters = re.search(r"\w-$", text[max(token.start - 2, 0) : token.start])
    if after_letters or (glued and "unit" not in find_cues([glued[1].lower()])[0]):
        return replace(token, kind="label", figure=None)
    return token


def _with_quotes(tokens: list[Token], text: str) -> list[Token]:
    """Numbers the quotations that may be names. A restated clause in quotes is read as prose."""
    opened: list[int] = []
    pairs = []
    for at, token in enumerate(tokens):
        if token.kind == "mark" and (token.text in QUOTES or token.text in "‘’"):
            before = text[token.start - 1 : token.start]
            if token.text in "«„‘" or (token.text in '"“' and before in " \n\t(:«["):
                opened.append(at)
            elif opened and token.text == '"' and tokens[opened[-1]].text == "«":
                continue
            elif opened and not (token.text == "’" and tokens[opened[-1]].text != "‘"):
                pairs.append((opened.pop(), at))
    # «Модуль «Архив» leaves out one closing mark.
    pairs += [(first, last) for first in opened for _, last in pairs if 0 < last - first < 12][:1]
    number = 0
    for first, last in sorted(pairs):
        inside = tokens[first + 1 : last]
        is_prose = any(map(_is_money, inside)) or _is_sentence(inside)
        if (
            not tokens[first].quote
            and not is_prose
            and sum(t.kind == "word" for t in inside) <= _LONGEST_NAME
        ):
            number += 1
            for token in tokens[first : last + 1]:
                token.quote = number
    return tokens


def _is_money(token: Token) -> bool:
    figure = token.figure
    return figure is not None and bool(figure.currency or re.search(r"\d\d[.,]\d\d$", token.text))


def _is_sentence(inside: list[Token]) -> bool:
    words = [analyse(t.text) for t in inside if t.kind == "word" and t.text != "см"]
    has_verb = any(word.part == "verb" or word.lemmas[-1] in _AUXILIARIES for word in words)
    return len(words) > 4 and (has_verb or (inside[-1].text == "." and len(inside[-2].text) > 3))


def _is_inner_mark(tokens: list[Token], at: int, text: str) -> bool:
    """The hyphen of "cross-connect" and the dot of "шт." part nothing."""
    token = tokens[at]
    if token.kind != "mark" or not 0 < at < len(tokens) - 1:
        return False
    before, after = tokens[at - 1], tokens[at + 1]
    if token.text in "-'’":
        return (
            before.end == token.start
            and after.start == token.end
            and "word" in (before.kind, after.kind)
        )
    if token.text != "." or before.kind != "word":
        return False
    is_initial = (
        len(before.text) <= 2 and after.text == "No" and text[after.end : after.end + 1] == "."
    )
    is_whole_word = (len(before.text) > 4 or before.text.isascii()) and before.text.islower()
    may_open = after.text[0].isupper() or (
        is_whole_word and (after.text in QUOTES or after.figure is not None)
    )
    opens_sentence = may_open and text[token.end].isspace() and not is_initial
    return not opens_sentence or _ABBREVIATION.fullmatch(before.text.lower()) is not None


def _is_letter_label(tokens: list[Token], at: int) -> bool:
    """The "А" of "40 А" or "А4", and "ТО", are no conjunctions."""
    token = tokens[at]
    if token.kind != "word" or len(token.text) > 2 or not token.text.isupper():
        return False
    if len(token.text) == 2:
        return token.text in ("ТО", "ПО", "IT")
    glued = at + 1 < len(tokens) and tokens[at + 1].start == token.end
    return glued or (
        at > 0 and tokens[at - 1].text not in ".:;«“" and not tokens[at - 1].text.endswith(".")
    )


def _mark_proper_names(tokens: list[Token], text: str) -> None:
    """ "Ростов" is no rise, and the "MS" of "Agreement No. MS/47" names no line."""
    numbers = [found.span(1) for found in _DOCUMENT_NUMBER.finditer(text)]
    for at, token in enumerate(tokens):
        if token.text == "SOW":
            token.cues = frozenset({"spec"})
        if token.text == "Lease" and any(t.has("number") for t in tokens[at + 1 : at + 2]):
            token.cues = frozenset({"contract"})
        if any(start <= token.start < end for start, end in numbers) and token.kind in (
            "word",
            "mark",
        ):
            token.cues = frozenset({"plain"}) if token.kind == "word" else NO_CUES
        is_proper = token.text.istitle() and not token.text.isascii() and at > 0
        if is_proper and token.has("up", "down") and tokens[at - 1].kind == "word":
            token.cues = NO_CUES


def _mark_companies(tokens: list[Token]) -> None:
    """A party's name may share words with a line's."""
    for at, token in enumerate(tokens):
        if not token.has("company"):
            continue
        quote = tokens[at + 1].quote if at + 1 < len(tokens) else 0
        name = [other for other in tokens[at + 1 : at + 12] if quote and other.quote == quote]
        for other in reversed(tokens[max(at - 6, 0) : at]) if token.text.isascii() else ():
            if not (other.text[0].isupper() or other.text in ",&"):
                break
            name.append(other)
        # The defined term after it: Ltd (the "Builder").
        term = (
            [t for t in tokens[at + 1 : at + 6] if t.quote]
            if tokens[at + 1 : at + 2] and tokens[at + 1].text == "("
            else []
        )
        for other in name + term:
            other.cues, other.quote = frozenset({"plain"}), 0
            if other.figure:
                other.kind, other.figure = "word", None


def starts_sentence(tokens: list[Token], at: int) -> bool:
    if at == 0:
        return True
    before, token = tokens[at - 1], tokens[at]
    if before.quote and before.quote == token.quote:
        return False
    is_closing = before.text in '"”' and at > 1 and tokens[at - 2].end + 1 == before.start
    if is_closing and before.quote and token.text.istitle():
        # The full stop stood inside the quotation.
        return True
    # An amount or a date takes in the dot of "руб." and "г.".
    swallowed = (
        before.kind != "mark"
        and before.text.endswith(".")
        and (token.text[0].isupper() or token.text in "«“")
    )
    if swallowed and before.days and token.has("plain") and not _has_had_a_verb(tokens, at):
        # "С 1 ноября 2025 г. Исполнитель ...".
        return False
    return before.text in (".", "!", "?") or (
        swallowed and (not token.text.isupper() or token.text in "ВСК")
    )


def _has_had_a_verb(tokens: list[Token], at: int) -> bool:
    words = takewhile(lambda token: token.text not in ".;", reversed(tokens[max(at - 30, 0) : at]))
    return any(
        word.figure or word.text in "—–" or analyse(word.text).part == "verb" for word in words
    )
