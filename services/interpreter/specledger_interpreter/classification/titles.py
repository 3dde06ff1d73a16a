"""Which line of a document's head is its title, and of what series."""

import re
from dataclasses import dataclass
from itertools import chain

from specledger_interpreter.classification.head import before_clauses
from specledger_interpreter.classification.numbers import SIGN
from specledger_interpreter.lemmas import analyse
from specledger_interpreter.vocabulary import cue, opens_with, says

_LONGEST_TITLE = 400
_TITLE_REACH = 4
_FORM_REACH = 10
# In order of precedence: "Amendment to Order Form" is an amendment.
_SERIES = (
    "protocol", "invoice", "act", "paper", "termination", "request", "change_order",
    "amendment", "order_form", "specification", "annex", "letter", "contract",
)  # fmt: skip
_CHANGES = ("amendment", "termination", "change_order", "request", "protocol")
_SUBJECTS = ("invoice", "act", "paper", "specification", "letter")
# These often stand above the true title: "Exhibit 10.1", "Contract No. 5".
_YIELDING = ("annex", "letter", "contract")
_REFERENCE = re.compile(r"\W*(?:no\b|#|ref|number|id\b|\S*\d)", re.IGNORECASE)
_FIELD = re.compile(r"[^:\d]{0,14}: ")
_COUNTED = re.compile(
    r"([A-ZА-Я]\D{4,40}?) (?:(?:N[oO]?\.?|№|#) ?\d\d?\b(?![-/.]\w)|(?:\d\d?|[A-Z])(?:$|(?=, )))"
)
# "Instrument No. 2 to Supply Agreement 5" is one of the contract's papers.
_COUNTED_PAPER = re.compile(
    r"(?i)([a-z ]{4,40}?) (?:no\.? ?|#)?(?:\d\d?|one|two|three) (?:to|under|[-–—]) "
)
_TO = re.compile(r" (?:to|under|against) ", re.IGNORECASE)
_RUSSIAN_WORD = re.compile("[а-яё]{4,}")
_PART = re.compile(r" [-–—|/] |[:,;.] ")
_SENTENCE = re.compile(r"(?i:this|the|these|please|we|all|any|each|for|whereas|our|your)\b")


@dataclass(frozen=True)
class Title:
    series: str
    # Its line in the head, and where in that line the words that name the series end.
    line: int
    end: int


def find_title(head: list[str]) -> Title | None:
    best: Title | None = None
    for at, line in enumerate(before_clauses(head)[:40]):
        if best and not _may_yield(best, head):
            break
        other = _as_title(at, line)
        if other and other.series == "contract":
            other = _later_part(other, line) or other
        if other and (best is None or _outranks(other, best, head)):
            best = other
    return best or _title_from_opening(head)


def heading_beside(title: Title, head: list[str]) -> int | None:
    """ "Contract No. 5" by "Revised Rates" or "Instruction No. 4" may only cite the contract."""
    line = head[title.line]
    if title.series != "contract" or not any(map(str.isdigit, line)):
        return None
    above = range(max(0, title.line - 2), title.line) if not line.isupper() else ()
    below = [at for at in (title.line + 1,) if at < len(head) and _is_counted(head[at])]
    changing = (at for at in (*above, *below) if is_a_heading_of_change(head[at]))
    return next(chain(changing, (at for at in above if _is_counted(head[at]))), None)


def counted_name_end(line: str) -> int | None:
    """Where "Instruction" ends in "Instruction No. 4"."""
    found = _COUNTED.match(line)
    return found.end(1) if found and not says(found[1][-12:], "document.contract") else None


def _is_counted(line: str) -> bool:
    found = _COUNTED.match(line)
    if found is None or opens_with(line, "title.annex") or says(found[0], "document.registry"):
        return False
    return not (says(found[1], "document.numbered_thing") or says(found[1], "title.grouping"))


def is_a_heading_of_change(line: str) -> bool:
    is_a_name = says(line, "party.suffix") or says(line, "party.form")
    is_heading = len(line) < 100 and not (is_a_name or line[0].islower() or line[-1] == ".")
    is_heading = is_heading and not says(line, "document.tender")
    return is_heading and says(line, "title.changing")


def _title_from_opening(head: list[str]) -> Title | None:
    """ "This Amendment No. 2 is made...", or "... заключили настоящий договор"."""
    for at, line in enumerate(head[:25]):
        if word := cue("document.this").search(line):
            for series in ("change_order", "amendment", "order_form", "contract"):
                found = cue(f"title.{series}").match(line, word.end())
                # "Настоящее соглашение" is as often an amendment as a contract.
                is_clear = found and not cue("title.bare").fullmatch(found[0])
                if found and is_clear and _is_set_as_a_title(found[0], line):
                    return Title(series, at, found.end())
    return None


def _as_title(at: int, line: str) -> Title | None:
    start = len(line) - len(line.lstrip('«"“*#[( '))
    is_running_text = line[start : start + 1].islower() or bool(_SENTENCE.match(line, start))
    is_running_text = is_running_text or _is_a_russian_sentence(line)
    if len(line) > _LONGEST_TITLE or is_running_text or opens_with(line, "document.citing"):
        return None
    if part := cue("title.part").match(line, start):
        inner = _as_title(at, line[part.end() :])
        if inner and inner.series in ("order_form", *_CHANGES):
            return Title(inner.series, at, part.end() + inner.end)
    for series in _SERIES:
        found = cue(f"title.{series}").match(line, start)
        # "Invoice" or "Notice" may only say what an agreement is about.
        if found and series in _SUBJECTS and cue("title.of_contract").match(line, found.end() + 1):
            continue
        if found and series == "contract" and says(found[0], "title.cites"):
            return None
        if found and (series == "letter" or _is_set_as_a_title(found[0], line)):
            return Title(series, at, found.end())
    return None


def _later_part(title: Title, line: str) -> Title | None:
    """ "Supply Agreement 5: Second Amendment"."""
    counted = _COUNTED_PAPER.match(line, 0, title.end)
    if counted and not says(counted[1], "title.grouping"):
        return Title("amendment", title.line, counted.end(1))
    if linked := cue("title.attached").match(line):
        return Title("amendment", title.line, linked.end())
    if (to := _TO.search(line, 0, title.end)) and _names_a_change(line[: to.start()]):
        return Title("amendment", title.line, to.start())
    # What stands before a dash may be the office's name.
    for joint in _PART.finditer(line) if len(line) < 160 else ():
        inner = _as_title(title.line, line[joint.end() :])
        is_a_number = any(sign.end() == joint.end() for sign in SIGN.finditer(line))
        if inner and inner.series in _CHANGES and not is_a_number:
            return Title(inner.series, title.line, joint.end() + inner.end)
    return None


def _names_a_change(words: str) -> bool:
    """ "Agreed changes" or "Revision A", before "to the Hire Contract"."""
    if says(words, "document.contract") or opens_with(words, "title.grouping"):
        return False
    return says(words, "title.changing") or _COUNTED.fullmatch(words) is not None


def _is_set_as_a_title(opening: str, line: str) -> bool:
    """ "Acme Ltd agrees a variation" holds the word, but in a sentence."""
    plain = [word for word in opening.split() if len(word) > 3 and word.islower()]
    return not opening.isascii() or len(plain) < 2 or (len(line) < 80 and not line.endswith("."))


def _is_a_russian_sentence(line: str) -> bool:
    """ "Договор продлевается до июня." opens with a title's word."""
    words = [word for word in line.split()[:6] if _RUSSIAN_WORD.fullmatch(word)]
    return line.endswith(".") and any(analyse(word).part == "verb" for word in words)


def _may_yield(title: Title, head: list[str]) -> bool:
    return title.series in _YIELDING or _is_a_field(title, head)


def _is_a_field(title: Title, head: list[str]) -> bool:
    """ "Quote No: 55" names a paper, which need not be this one."""
    return title.series != "letter" and bool(_FIELD.match(head[title.line], title.end))


def _outranks(other: Title, best: Title, head: list[str]) -> bool:
    distance, line = other.line - best.line, head[other.line]
    if any(len(between) > 200 for between in head[best.line + 1 : other.line]):
        return False
    if best.series == "annex":
        return _outranks_annex(other, best, head)
    if best.series == "letter":
        return other.series in (*_CHANGES, "invoice") and distance <= 8 and line[-1] != "."
    is_heading = not (_is_a_field(other, head) or _is_bare_reference(other, head))
    if _is_a_field(best, head) or _is_bare_reference(best, head):
        is_plain = line.isupper() or not any(map(str.isdigit, line))
        is_plain = is_plain and other.series not in ("annex", "specification")
        if is_heading and is_plain and distance <= _FORM_REACH and len(line) < 100:
            return True
    if best.series != "contract":
        return False
    if other.series in _CHANGES:
        is_numbered = bool(_REFERENCE.match(line, other.end))
        return distance <= _TITLE_REACH and len(line) < 100 and (is_heading or is_numbered)
    if not _is_bare_reference(best, head):
        return False
    return distance <= 2 and other.series in ("invoice", "act", "order_form", "letter")


def _outranks_annex(other: Title, annex: Title, head: list[str]) -> bool:
    distance = other.line - annex.line
    above = " ".join(head[annex.line : min(annex.line + 2, other.line)])
    cites_contract = says(above, "document.contract") and not says(above, "document.tender")
    cites_contract = cites_contract or (_is_bare_reference(other, head) and distance == 1)
    if other.series == "annex" or (other.series == "contract" and cites_contract):
        return False
    return distance <= _TITLE_REACH or not cites_contract


def _is_bare_reference(title: Title, head: list[str]) -> bool:
    """In English, "Agreement No. 5" more often cites a contract than heads one."""
    line = head[title.line]
    is_bare = title.series == "contract" and title.end <= len("subcontract") and line.isascii()
    is_labelled = _REFERENCE.match(line, title.end) and not line.isupper()
    return title.series == "contract" and bool(
        (is_bare and is_labelled) or _is_a_field(title, head)
    )
