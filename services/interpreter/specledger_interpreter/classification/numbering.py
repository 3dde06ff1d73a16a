"""A document's own number and its contract's. Candidates come best attested first."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from specledger_common.dates import find_dates
from specledger_common.folding import fold_number
from specledger_interpreter.classification.citations import (
    Cited,
    citations,
    codes_in_prose,
    distant_numbers,
    labelled_numbers,
    loose_codes,
    unclaimed_codes,
)
from specledger_interpreter.classification.numbers import (
    SIGN,
    codes_in,
    count_at,
    ordinal_in,
    signed_number,
)
from specledger_interpreter.classification.papers import papers_in
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import cue, opens_with, says

_NEAR = 16
_SHORT = 160
_LISTS = ("specification", "annex", "order_form")
_GAP = re.compile(r"[\s:(#–—-]*")
_COUNT = re.compile(r"\d{1,2}")
_LAST_COUNT = re.compile(r"[ #](\d\d?|[A-Z])$")
_YEAR = re.compile(r"20\d\d(?:[-/]\d\d+)?")


class Numbering:
    def __init__(self, head: list[str], top: list[str], lines: list[str], title: Title):
        self.head, self.top, self.lines, self.title = head, top, lines, title
        self.heading = head[title.line]
        self.rest = self.heading[title.end :]
        self.below = top[title.line + 1 : title.line + _NEAR]
        self.near = [line for line in [*self.below, *top[: title.line]] if len(line) < _SHORT]

    def of_contract(self) -> str | None:
        """The number of a document that is itself the contract."""
        return next(filter(None, self._contracts_own()), None)

    def of_amendment(self, contract: str | None) -> str | None:
        """A revised edition has none, lest it be taken for a copy of the first."""
        around = " ".join(line[:120] for line in [self.heading, *self.below[:1]])
        if self.title.series == "letter" or says(
            self.heading[: self.title.end], "document.restated"
        ):
            return None
        if self.title.series in _LISTS and says(around, "document.revision"):
            return None
        taken = fold_number(contract or "")
        return next((n for n in self._amendments_own() if n and fold_number(n) != taken), None)

    def cited(self) -> str | None:
        """The number of the contract that a dependent document belongs to."""
        is_order = self.title.series == "order_form" and not says(self.heading, "document.restated")
        own = self.of_amendment(None) if is_order else None
        after = [self.rest, *self.head[self.title.line + 1 :]]
        # A citation may be broken before its number.
        joined = [f"{a} {b}" for a, b in pairwise(after[:5]) if len(a) < 200 and _runs_on(b)]
        near = [self.heading, *after[1:3], *self.head[: self.title.line], *joined, *self.below]
        found = [each for each in citations(near) if each.number != own]
        count = _count_after(self.heading, self.title.end)
        if best := min(found, key=lambda each: (each.number == count, _rank(each)), default=None):
            return best.number
        later = (each.number for each in citations([*after[3:], *self.lines]))
        loose = loose_codes([self.rest, *self.near]) if self.title.series != "order_form" else ()
        counted = next(filter(None, self._amendments_own(labelled=False)), None)
        numbers = chain(later, loose, self._last_resort())
        return next((number for number in numbers if number not in (own, counted)), None)

    def _last_resort(self) -> Iterator[str]:
        """An amendment has a contract, so a number that nothing else claims is likely to be its."""
        if self.title.series not in ("amendment", "termination", "change_order", "protocol"):
            return
        if link := cue("document.link").search(self.rest):
            linked = self.rest[link.end() :]
            yield from filter(None, [signed_number(linked), *codes_in(linked)])
        yield from distant_numbers(self.top)
        # The contract's subject may name other papers: "на разработку приложения № 5-А".
        for line in self.below[:1]:
            if opens_with(line, "document.annexed") and len(SIGN.findall(line)) == 1:
                yield from codes_in(signed_number(line) or "")
        # A contract with no number is cited by its date.
        others = [self.rest, *self.top[: self.title.line], *self.top[self.title.line + 1 :]]
        yield from unclaimed_codes([self.heading])
        if not any(_dates_a_contract(line) for line in others):
            yield from unclaimed_codes([*self.below[:4], *self.top[: self.title.line]])
            yield from codes_in_prose(self.head[:_NEAR])

    def _contracts_own(self) -> Iterator[str | None]:
        opening = cue("document.not_own").split(self.rest[:300])[0]
        is_first_order = self.title.series == "order_form" and len(signed_number(opening) or "") < 2
        yield None if is_first_order else signed_number(opening)
        named = self._plain(citations([self.heading[: self.title.end] + opening]))
        yield from (number for number in named if len(number) > 1 or not is_first_order)
        if self.title.series == "order_form":
            yield from (n for n in self._amendments_own(labelled=False) if n and len(n) > 2)
        yield from self._plain(sorted(citations(self.near), key=_rank))
        yield from (signed_number(line) for line in self.below[:3] if line[:2] in ("№ ", "No"))
        subject = [line for line in self.below[:2] if _is_a_subject(line)]
        yield from (signed_number(cue("document.not_own").split(line)[0]) for line in subject)
        yield from self._plain(citations(self._annex_headings()))
        yield from labelled_numbers(self.near)
        yield from codes_in(self.heading[: self.title.end] + opening) if len(opening) < 99 else ()
        yield from (code for line in self.below[:2] for code in codes_in(line) if code == line)
        yield signed_number(opening)
        yield from (c.number for c in citations(self.head) if says(c.lead, "document.this_one"))
        yield from self._plain(citations(line for line in self.lines[-3:] if len(line) < 80))
        # The last choice: a code in a short line that names no other paper.
        yield from unclaimed_codes(
            line for line in self.below[:3] if len(line) < 50 and not papers_in(line)
        )
        # "This Agreement" may be all that says what it is, under a heading with its number.
        if says(self.heading[: self.title.end], "document.self"):
            yield from unclaimed_codes(self.top[: min(self.title.line, 2)])

    def _plain(self, found: Iterator[Cited] | list[Cited]) -> Iterator[str]:
        """ "Master Agreement No. 5" is the document's own where its title says "Master" too."""
        for each in found:
            word = each.lead.split()[-1].lower() if each.lead.split() else ""
            if not each.is_outer or (
                len(word) > 5 and word in self.heading[: self.title.end].lower()
            ):
                yield each.number

    def _annex_headings(self) -> list[str]:
        return [
            f"{line} {following[:80]}"
            for line, following in pairwise([*self.lines, ""])
            if len(line) < 120 and opens_with(line, "title.annex")
        ]

    def _amendments_own(self, *, labelled: bool = True) -> Iterator[str | None]:
        yield _count_after(self.heading, self.title.end)
        yield ordinal_in(self.heading[: self.title.end])
        yield _count_before(self.heading[: self.title.end])
        if self.title.series == "contract":
            return
        for line in [*self.below, *self.top[: self.title.line]]:
            this = cue("document.this").match(line)
            start = this.end() if this else 0
            named = cue(f"title.{self.title.series}").match(line[:200], start)
            is_a_clause = line.endswith(".") and len(line) > 45 and not this
            if named and not is_a_clause and not says(named[0], "document.earlier"):
                is_near = SIGN.match(line[named.end() :].lstrip()) or len(line) < 60 or this
                yield _count_after(line[: named.end() + 30], named.end()) if is_near else None
                yield ordinal_in(named[0]) if this else None
            if self.title.series not in _LISTS:
                for label in cue("document.own_number").finditer(line[:_SHORT]):
                    if not says(line[: label.start()][-25:], "document.earlier"):
                        yield _count_after(line[: label.end() + 30], label.end())
        first = self.below[0] if self.below else ""
        if SIGN.match(first) and not any(p.kind == "contract" for p in papers_in(self.rest)):
            yield signed_number(first[:30]) if not papers_in(first[:12]) else None
        if labelled:
            yield from (n for n in labelled_numbers(self.near) if says(n, "document.own_code"))


def _count_before(name: str) -> str | None:
    """ "Revision C", where the name of the series takes in its number."""
    found = _LAST_COUNT.search(name)
    return found[1] if found else None


def _dates_a_contract(line: str) -> bool:
    return any(p.kind == "contract" and find_dates(line[p.end :]) for p in papers_in(line))


def _count_after(line: str, end: int) -> str | None:
    """ "No. 2", "#2", "-II" or "Two" after a paper's name, and before another paper's."""
    rest = line[end:]
    others = papers_in(rest)
    sign = SIGN.search(rest, 0, others[0].start if others else 80)
    signs = list(SIGN.finditer(rest, 0, 160))
    # "Amendment to contract No. 12 of 10.01.2025 No. 3".
    if sign is None and len(signs) == 2 and _COUNT.fullmatch(rest, signs[1].end()):
        sign = signs[1] if len(others) == 1 else None
    gap = _GAP.match(rest)
    bare = count_at(rest, gap.end() if gap else 0)
    if (
        bare
        and not _YEAR.fullmatch(bare)
        and not (sign and sign.start() <= len(gap[0] if gap else ""))
    ):
        return bare
    is_anothers = sign and says(rest[: sign.start()], "document.link")
    return count_at(rest, sign.end()) if sign and not is_anothers else None


def _is_a_subject(line: str) -> bool:
    """The title may run on with what the contract is for, and end in its number."""
    is_run_on = (
        line[:1].islower()
        and not opens_with(line, "document.link")
        and not line.startswith(("г.", "с.", "п."))
    )
    return is_run_on or opens_with(line, "document.subject")


def _runs_on(line: str) -> bool:
    return line[:1].islower() or line[:1] == "№" or line.startswith(("No", "NO", "ОТ", "#"))


def _rank(cited: Cited) -> tuple[bool, bool, bool]:
    """A subcontract outranks the contract above it, and a master its "Order Form No. 2"."""
    is_order = len(cited.number) <= 2 and not says(cited.name, "document.base_name")
    return cited.is_remote, is_order, not says(cited.name, "document.base")
