"""Undoes line wrapping: where a paragraph ends, and what stood at each break within it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import msgspec

from specledger_parser.pdf.dictionary import is_russian_word
from specledger_parser.pdf.sheet import Line

LOOSEST_LEADING = 2.35  # Ems between the baselines of a double-spaced paragraph.
PARAGRAPH_GAP = 0.2  # Ems beyond the usual leading that set paragraphs apart.
INDENT = 0.8  # Ems.

MARKER = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,2}(?:\.\d{1,2})+|\(?[a-zа-я]\)|\(\w{1,4}\)|[IVX]+\."
    r"|[A-Z]\.|[-–—•·▪●○■*])(?=\s|$)"
)
# A date, an amount, a code or a ratio: digits, with no word among them but a currency's.
FIGURE = re.compile(
    r"[-−–+(]?(?:[$€£₽]|USD|EUR|GBP)? ?[-−(]?\d[\d ,.'’=/-]*\)? ?"
    r"(?:[%$€£₽]|руб\.?|р\.|USD|EUR|RUB|GBP)?"
)
_WHOLE_NUMBER = re.compile(
    r"[-−(]?[$€£]?(?:\d{1,3}([ ,.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d{1,6})?|\d+(?:[.,]\d{1,6})?)\)?"
)
_BEGUN = re.compile(r"[-−]?[$€£]?\d[\d ,.]*")
_ENDED = re.compile(r"\d[.,]\d\d$")
_DECIMALS = re.compile(r"[.,]\d")
_DATE = re.compile(r"\d\d[./]\d\d[./]\d{4}|\d{4}-\d\d-\d\d")
_CITES = re.compile(
    r"(?:\b(?:пп?|ст|ч|разд|прил|No|Nos|cl|sec|para|art)\.|№"
    r"|\b(?:clause|section|paragraph)s?|\b(?:(?:под)?пункт|раздел|стать|позици|строк)\w*)$",
    re.IGNORECASE,
)
# The ends of English words that are not words themselves.
_ENDINGS = re.compile(
    r"(?:[b-z]|e[dr]|ly|ty|al|nt|ce|ng|ry|re|te|le|se|ve|ns|nce|ure|ive|ies|ted|ter"
    r"|[a-z]?(?:ity|tion|sion)|ion|ing|ent|ment|ance|ence|ware)s?|es"
)
RUNS_ON = re.compile(r"[a-zа-яё]+(?:[ ,-]|\.?$)")
_UNITS = {"m", "g", "l", "h", "t", "x"}
_CODE = re.compile(r"(?=.*\d)[A-ZА-Я\d][A-ZА-Я\d./_-]{5,}")
_LAST_LETTERS, _FIRST_LETTERS = re.compile(r"[^\W\d_]+$"), re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_LONG_FIGURE = re.compile(r"\d.{2,}")
_WHOLE_GROUPS = re.compile(r"[-−]?\d{1,3}( \d{3})*")


@dataclass(frozen=True)
class Measure:
    """The room that lines had, and the distance between those of one paragraph."""

    left: float
    right: float
    leading: float = LOOSEST_LEADING


def lines_to_paragraphs(lines: Sequence[Line], measure: Measure) -> list[list[Line]]:
    paragraphs = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        pitch = (line.base - above.base) / max(line.size, above.size)
        if pitch <= measure.leading + PARAGRAPH_GAP and continues(paragraphs[-1], line, measure):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def continues(paragraph: Sequence[Line], line: Line, measure: Measure) -> bool:
    """Whether `line` is the paragraph's next line, leaving the distance between them aside."""
    above = paragraph[-1]
    cites = line.text[0].isdigit() and bool(_CITES.search(above.words[-1].text))
    closed = above.text[-1] in ".;:!?" and not cites
    if abs(above.size - line.size) > 0.15 * line.size:
        return False
    # "8 ч." ends a clause as well as it cites one.
    opens_sentence = len(line.words) > 1 and line.words[1].text.istitle()
    is_next = (opens_sentence or not cites) and _is_next_item(paragraph, line)
    if MARKER.match(line.text) and (closed or is_next):
        return False
    runs_on = not closed and line.text[0].islower()
    if not is_full(above, line, measure):
        share = (above.x1 - above.x0) / max(measure.right - measure.left, 1)
        if cites or MARKER.match(line.text):
            return cites and share > 0.6
        # The right margin is only a guess, so a long line that stops in mid-sentence runs on.
        unfinished = not closed and len(above.words) > 8 and above.bold == line.bold
        return (runs_on and share > 0.6) or (unfinished and share > 0.8)
    if runs_on:
        return True
    if above.bold != line.bold and (closed or all(word.bold for word in above.words)):
        return False
    return not (closed and _is_indented(paragraph, line))


def is_full(above: Line, line: Line, measure: Measure) -> bool:
    """Whether the first word of `line` had no room on the line above."""
    room = measure.right - above.x1
    centred = abs(above.x0 + above.x1 - line.x0 - line.x1) < line.size
    if abs(above.x0 - line.x0) > 0.5 and (centred or abs(above.x1 - line.x1) < 0.5):
        indented = room < 1 and above.x0 - measure.left < 5 * line.size
        room += 0 if indented else above.x0 - measure.left
    return room < _first_unit_width(line) + 0.5 * line.size


def _first_unit_width(line: Line) -> float:
    """Amounts and short words are often tied to the next word by no-break spaces."""
    words, last = line.words, 0
    while last + 1 < len(words) and (words[last].text in "№§" or words[last].text.isdigit()):
        last += 1
    return words[last].x1 - line.x0


def _is_next_item(paragraph: Sequence[Line], line: Line) -> bool:
    first = paragraph[0]
    ours, theirs = MARKER.match(first.text), MARKER.match(line.text)
    if not (ours and theirs):
        return False
    if ours[0] == theirs[0]:
        return abs(first.x0 - line.x0) < 1
    before, after = (_DIGITS.findall(found[0]) for found in (ours, theirs))
    return bool(before) and after in ([*before[:-1], str(int(before[-1]) + 1)], [*before, "1"])


def _is_indented(paragraph: Sequence[Line], line: Line) -> bool:
    above, first = paragraph[-1], paragraph[0]
    if len(paragraph) > 1:
        return abs(line.x0 - above.x0) > INDENT * line.size
    hanging = len(first.words) > 1 and abs(line.x0 - first.words[1].x0) < 1
    return line.x0 - above.x0 > INDENT * line.size and not hanging


def paragraph_text(lines: Sequence[Line], measure: Measure) -> str:
    text = lines[0].text
    for above, line in pairwise(lines):
        text = _joined(text, above, line, measure)
    return text.replace("\xad", "-")


def cell_text(lines: Sequence[Line], measure: Measure) -> str:
    if len(lines) < 2:
        return lines[0].text.replace("\xad", "-") if lines else ""
    paragraphs = [[lines[0]]]
    for above, line in pairwise(lines):
        if _wraps_in_cell(paragraphs[-1], line, measure) and above.base != line.base:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return "\n".join(paragraph_text(paragraph, measure) for paragraph in paragraphs)


def _wraps_in_cell(paragraph: list[Line], line: Line, measure: Measure) -> bool:
    above = paragraph[-1]
    if line.base - above.base > LOOSEST_LEADING * line.size:
        return False
    if above.text[-1].isdigit() and _DECIMALS.match(line.text):
        return True
    if FIGURE.fullmatch(above.text) and FIGURE.fullmatch(line.text):
        return is_full(above, line, measure) and _number_joint(above.text, line.text) is not None
    lower = RUNS_ON.match(line.text) and above.text[-1] not in ";:"
    return bool(lower) or continues(paragraph, line, measure)


def _joined(text: str, above: Line, line: Line, measure: Measure) -> str:
    last = above.words[-1]
    if last.text[-1] in "-\xad" and len(last.text) > 1 and not last.spaced:
        return (text[:-1] if _is_hyphenation(last.text, line.text) else text) + line.text
    if last.text[-1].isdigit() and _DECIMALS.match(line.text):
        return text + line.text
    if last.spaced:
        return f"{text} {line.text}"
    if FIGURE.fullmatch(text) and FIGURE.fullmatch(line.text):
        joint = _number_joint(text, line.text)
        return text + (" " if joint is None else joint) + line.text
    tied = last.text[-1] in "/–—" and len(last.text) > 1
    return text + ("" if tied or _is_broken_word(above, line, measure) else " ") + line.text


def _number_joint(head: str, tail: str) -> str | None:
    """What joins the two parts of a wrapped number. None where they are two numbers."""
    if _DATE.fullmatch(head + tail) or head[-1] == "-":
        return ""
    if _is_complete(head) and _LONG_FIGURE.fullmatch(tail):
        return None
    bare = tail.rstrip("%$€£₽ руб.")
    joints = (" ", "") if _WHOLE_GROUPS.fullmatch(head) else ("",)
    return next((joint for joint in joints if _WHOLE_NUMBER.fullmatch(head + joint + bare)), None)


def _is_complete(amount: str) -> bool:
    return bool(_ENDED.search(amount) and _WHOLE_NUMBER.fullmatch(amount))


def wrapped_amount(head: Line, tail: Line) -> Line | None:
    """The two lines as one, where the upper is an amount and the lower is the end of it."""
    if not (head.text[-1] in "0123456789,." and tail.base - head.base < 1.7 * tail.size):
        return None
    if not (_BEGUN.fullmatch(head.text) and _ENDED.search(head.text + tail.text)):
        return None
    joint = _number_joint(head.text, tail.text)
    if joint is None or _is_complete(head.text):
        return None
    return msgspec.structs.replace(head, text=head.text + joint + tail.text)


def _is_hyphenation(word: str, rest: str) -> bool:
    head, tail = _LAST_LETTERS.search(word[:-1]), _FIRST_LETTERS.match(rest)
    if not (head and tail and tail[0].islower()):
        return False
    if head[0].isascii():
        return word[-1] == "\xad" or bool(_ENDINGS.fullmatch(tail[0]))
    return is_russian_word(head[0] + tail[0])


def _is_broken_word(above: Line, line: Line, measure: Measure) -> bool:
    """A word is cut only when it is wider than its column, and only where the line is full."""
    last, first = above.words[-1], line.words[0]
    room = measure.right - measure.left
    letter = (first.x1 - first.x0) / len(first.text)
    too_wide = (last.x1 - last.x0) + (first.x1 - first.x0) > room - 1
    if not too_wide or room - (above.x1 - above.x0) > 1.6 * letter + 1:
        return False
    if _CODE.fullmatch(last.text + first.text) and len(above.words) == 1:
        return True
    head, tail = _LAST_LETTERS.search(last.text), _FIRST_LETTERS.match(first.text)
    if not (head and tail):
        return first.text[0] in ".,;:)»"
    if tail[0][0].isupper() and head[0][-1].islower():
        return False
    if head[0].isascii() or tail[0].isascii():
        ending = _ENDINGS.fullmatch(tail[0].lower()) and tail[0] not in _UNITS
        return bool(ending or (tail[0] == "on" and head[0].endswith(("ti", "si"))))
    if is_russian_word(head[0] + tail[0]):
        return True
    abbreviated = first.text[len(tail[0]) :][:1] in (".", "/") or tail[0].isupper()
    return not (abbreviated or is_russian_word(head[0]) or is_russian_word(tail[0]))
