"""The contract numbers that lines cite, with what stands around each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from specledger_interpreter.classification.numbers import (
    SIGN,
    codes_in,
    is_no_number,
    number_at,
    signed_number,
)
from specledger_interpreter.classification.papers import (
    Paper,
    papers_in,
    sentence_end,
    without_definitions,
)
from specledger_interpreter.vocabulary import cue, opens_with, says

_REACH = 300
_LABEL_LINE = 160
_DIGIT = re.compile(r"\d")
_BARE = re.compile(r"[\s:(,]+(?:[-–—] )?(?=[A-ZА-Я0-9])")
# In Russian the subject may come between: "к договору поставки 45/П от...".
_AFTER_SUBJECT = re.compile(r"(?: [а-я-]{3,}){1,4} (?=[А-ЯA-Z\d])")
_NAME_LAST = re.compile(r"(?:[A-Z][a-z]{3,}|№|No\.) $")
_JOINT = re.compile(r"[A-ZА-Я].*[-/]|[-/].*[A-ZА-Я]")
_DIGITS = re.compile(r"[\d.]+")


@dataclass(frozen=True, slots=True)
class Cited:
    number: str
    # The contract's name, and the words that lead up to it.
    name: str
    lead: str

    @property
    def is_outer(self) -> bool:
        """A contract that this paper stands under or replaces, and so not the paper itself."""
        return says(self.lead, "document.outer") and not says(self.lead, "document.this_one")

    @property
    def is_remote(self) -> bool:
        """A contract of other parties, such as the prime contract above a subcontract."""
        return says(self.lead, "document.remote")


def citations(lines: Iterable[str]) -> Iterator[Cited]:
    for line in (without_definitions(line) for line in lines if _DIGIT.search(line)):
        papers = papers_in(line)
        for at, paper in enumerate(papers):
            if paper.kind == "contract" and (number := _number_of(paper, papers[at + 1 :], line)):
                floor = max(papers[at - 1].end if at else 0, paper.start - 60)
                yield Cited(number, line[paper.start : paper.end], line[floor : paper.start])


def labelled_numbers(lines: Iterable[str]) -> Iterator[str]:
    """ "Our ref: WH/0264" opening a line, unless it is a company's number or the like."""
    for line in lines:
        sign = SIGN.search(line, 0, 30) if len(line) < _LABEL_LINE else None
        if sign is None or len(line[: sign.start()].split()) > 2:
            continue
        is_anothers = papers_in(line[: sign.start()]) or says(
            line[: sign.end()], "document.registry"
        )
        if not is_anothers:
            yield from filter(None, [signed_number(line)])


def loose_codes(lines: Iterable[str]) -> Iterator[str]:
    """ "Amends Service Schedule SS-2025-14": a contract may go by any name, or by none."""
    for line in (line.strip(" ,(–—-") for line in lines if len(line) < 200):
        is_reference = opens_with(line, "document.citing") or opens_with(line, "document.about")
        for code in codes_in(line):
            lead = line[: line.index(code)]
            is_linked = not lead or is_reference or says(lead, "document.linking")
            if is_linked and not code.isdigit() and not _is_anothers(lead):
                yield code


def distant_numbers(lines: Iterable[str]) -> Iterator[str]:
    """ "The Agreement between A and B dated 1 May (No. 5)": the parties may come between."""
    for line in lines:
        named = cue("document.contract").search(line)
        for sign in SIGN.finditer(line, named.end()) if named else ():
            lead, number = line[: sign.end()], number_at(line, sign.end())
            is_count = len(number or "") < 3 and says(lead[-40:], "document.sibling")
            if number and not (
                is_count
                or _is_anothers(lead)
                or (says(lead[-30:], "party.suffix") and number.isdigit())
            ):
                yield number


def unclaimed_codes(lines: Iterable[str]) -> Iterator[str]:
    for line in (line for line in lines if len(line) < _LABEL_LINE):
        signed = signed_number(line) or ""
        codes = [signed] if len(signed) > 4 and signed in line else []
        codes += (code for code in codes_in(line) if not _DIGITS.fullmatch(code) or len(code) > 8)
        yield from (code for code in codes if not _is_an_id(line[: line.index(code)]))


def codes_in_prose(lines: Iterable[str]) -> Iterator[str]:
    """ "The order under EQ-207", "Engagement PAY/071": a sentence may cite it by any name."""
    for line in lines:
        for code in codes_in(line):
            lead = line[: line.index(code)]
            is_led = _NAME_LAST.search(lead[-30:]) or says(lead[-12:], "document.linking")
            if is_led and _JOINT.search(code) and not (_is_an_id(lead) or _is_anothers(lead)):
                yield code


def _is_an_id(lead: str) -> bool:
    """Of a company, an account or a procurement: never a contract's number."""
    return says(lead[-30:], "document.registered") or says(lead[-30:], "document.identifier")


def _is_anothers(lead: str) -> bool:
    last = papers_in(lead[-40:])[-1:]
    return any(paper.kind == "foreign" for paper in last) or says(lead[-25:], "document.registry")


def _number_of(paper: Paper, later: list[Paper], line: str) -> str | None:
    """A number stands before the next paper is named, and in the same sentence."""
    rest = line[paper.end : min(sentence_end(line, paper.end), paper.end + _REACH)]
    stops = [other.start - paper.end for other in later[:1] if not _is_within_name(other, line)]
    stops += [found.start() for found in [cue("document.parties").search(rest)] if found]
    reach = min([len(rest), *stops])
    whole = line[paper.end :]
    sign = SIGN.search(rest, 0, reach)
    if (bare := _bare_number(whole)) and not (sign and sign.start() <= whole.index(bare)):
        return bare
    if sign is None:
        is_label = len(line) < _LABEL_LINE and not line.endswith(".")
        codes = codes_in(rest[:reach]) if is_label else ()
        return next((c for c in codes if not _is_anothers(rest[: rest.index(c)])), None)
    if says(rest[: sign.end()][-30:], "document.registered"):
        return None
    if rest.isascii() and sign.start() > _REACH // 2:
        return None
    return signed_number(rest[:reach]) and signed_number(whole)


def _is_within_name(paper: Paper, line: str) -> bool:
    """ "договор на разработку сметы для школы № 5-А": the estimate is only its subject."""
    after = line[paper.end : paper.end + 12]
    is_subject = paper.kind != "contract" and not after.isascii() and after[:2].islower()
    return is_subject and not SIGN.search(after) and not opens_with(after[1:], "document.dated")


def _bare_number(rest: str) -> str | None:
    gap = _BARE.match(rest) or _AFTER_SUBJECT.match(rest)
    number = gap and number_at(rest, gap.end())
    is_a_count = " " in (number or "") and opens_with(number or "", "title.changing")
    if not gap or not number or is_no_number(number) or is_a_count:
        return None
    after = rest[rest.index(number) + len(number) :].lstrip(" ,")
    if opens_with(after, "document.dated") or (not after and ":" in gap[0]):
        return number
    if not after and number.isdigit() and len(number) > 2 and gap[0] == " ":
        return number
    # "Contract 150000.00 roubles" is a price, and "Agreement, 30 days" a term.
    may_be_amount = _DIGITS.fullmatch(number) and after[:1].isalpha() and len(number) < 8
    is_money = "." in number and _DIGITS.fullmatch(number) and after
    is_code = len(number) > 4 or (len(number) > 2 and not _DIGITS.fullmatch(number))
    return number if is_code and not (may_be_amount or is_money) else None
