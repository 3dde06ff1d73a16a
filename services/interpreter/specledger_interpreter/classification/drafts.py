"""Whether a document is a draft or a blank form.

A blank date or number alone makes nothing a draft: signed contracts often have them.
"""

import re

from specledger_interpreter.classification.text import Text
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import opens_with, says

_BLANK = re.compile(r"_{4,}|\[[^\]]{0,40}\]")
_BLANK_NUMBER = re.compile(r"\s*(?:№|No\.?|#)\s*(?:_+(?![_\d])|\[\D{0,12}\])", re.IGNORECASE)
_GAP = re.compile(r"[$£€] ?[_\[]|__ ?(?:руб|шт|%)|\[(?:[^\W\d_]+ [^\]]{3,80}|TB[CD]|[●•?])\]")
_PLACEHOLDER = re.compile(
    r"\[(?!(?i:reserved|sign|seal|intention|remainder))[^\W\d_][^\]\d]{2,40}\]"
    r"|[$£€] ?_{2}|__ ?(?:руб|шт|%)"
)
_EMPTY_FIELD = re.compile(
    r"(?i)[^:]*(?:number|item|work|price|quantity|amount|номер|позиция|цена|количество)[^:]*: ?_+"
)
_QUOTED = re.compile(r"^The pages[^“\"«]*[“\"«]([^”\"»]+)")
_FIGURE = re.compile(r"\d[.,]\d\d\b(?![.\d])")


def marked_as(text: Text, title: Title | None) -> str | None:
    """`draft` or `template`, where the title, a stamp, a header or a watermark says so."""
    at = title.line if title else 0
    heading = text.head[at][:160] if title else ""
    if says(heading, "document.draft_note"):
        return "draft"
    if says(heading, "document.template_note"):
        return "template"
    marks = [line.lstrip("[(*-–— ") for line in text.head[: at + 3] if len(line) < 200]
    # A watermark comes as a warning that quotes it, and a running header as the last line.
    marks += [quoted for warning in text.warnings for quoted in _QUOTED.findall(warning)]
    marks += [line for line in text.lines[-2:] if len(line) < 60 and text.is_paged]
    stamps = {
        line
        for line in [*marks, *text.top[: at + 6]]
        if len(line) < 120 and not says(line, "document.final")
    }
    if any(says(line, "document.not_final") for line in stamps):
        return "draft"
    notes = [*text.top[: at + 16], *text.lines[-6:]]
    if any(opens_with(line.lstrip("[(* "), "document.unsettled") for line in notes):
        return "draft"
    refusals = (s for s in text.sentences[:60] if says(s, "document.unsigned"))
    if any(not says(sentence, "document.conditional") for sentence in refusals):
        return "draft"
    if _is_all_placeholders(text):
        return "template"
    kinds = (
        s for mark in marks for s in ("draft", "template") if opens_with(mark, f"document.{s}")
    )
    return next(kinds, None)


def _is_all_placeholders(text: Text) -> bool:
    """Blanks stand where its figures should, and it has none."""
    gaps = sum(len(_PLACEHOLDER.findall(line)) for line in text.lines[:60])
    has_figures = text.has_priced_table or any(_FIGURE.search(line[6:]) for line in text.lines)
    gaps += sum(_EMPTY_FIELD.fullmatch(line) is not None for line in text.lines[:60])
    return gaps > 2 and not has_figures and len(text.lines) < 60


def is_blank_form(text: Text) -> bool:
    blanks = sum(len(_BLANK.findall(line)) for line in text.top if len(line) > 80)
    if blanks < 2 or len(text.parties) > 1:
        return False
    return not any(_FIGURE.search(line[6:]) for line in text.lines)


def has_gaps(text: Text, title: Title) -> bool:
    """A drafter's note stands in it, or both its number and an amount are left blank."""
    if any(says(line, "document.drafting") for line in text.head if "[" in line):
        return True
    is_unnumbered = _BLANK_NUMBER.match(text.head[title.line], title.end)
    return bool(is_unnumbered) and any(map(_GAP.search, text.lines))
