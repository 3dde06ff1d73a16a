"""Which date is a document's own, and which is its contract's.

Each date gets a role from the words before it, and the best-attested role wins.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from specledger_common.dates import FoundDate, find_dates
from specledger_interpreter.classification.papers import (
    Paper,
    papers_in,
    sentence_start,
    without_definitions,
)
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import cue, opens_with, says

# `either` stands by the contract's number with no word that ties it: "Contract 5, 1 May".
# `loose` is a date that is labelled oddly or stands far down.
Role = Literal["own", "contract", "either", "effective", "loose"]

_DATELINE = 120
_DATELINE_REACH = 14
_TIE = 60
# A paper is signed, and takes effect, soon after the day that it bears.
_SOON = timedelta(days=60)
_PLACE = re.compile(r"г\. ?[\w -]{2,30},? |[A-ZА-Я][\w -]{2,25}, ")
_BLANK_DATE = re.compile(r"[«\"“]\s*_*\s*[»\"”]\s*[_\w]|__[ ,.]*20[\d_]")


@dataclass(frozen=True)
class Dates:
    own: date | None
    contract: date | None
    # The own date as it is printed, where its day and month could change places.
    guessed: str | None = None
    # It is the only date, and stands where the contract's might.
    is_borrowed: bool = False


@dataclass(frozen=True)
class _Clue:
    role: Role
    day: FoundDate
    text: str
    # Its line in the head.
    at: int = 0


@dataclass(frozen=True)
class Dating:
    head: list[str]
    # How many lines of the head stand above the first clause.
    top: int
    title: Title | None
    number: str | None
    day_first: bool
    has_cited_number: bool
    cited_number: str | None = None

    def read(self, lines: list[str], *, is_contract: bool) -> Dates:
        """`lines` is the whole text, for the dates beside the signatures."""
        found = self._first_of_each(is_contract)
        cited = found["contract"].day.value if "contract" in found else None
        chosen = found.get("own") or self._next_best(found, lines, cited)
        if chosen and not is_contract and self._is_history(chosen):
            later = self._in_the_preamble(chosen.day.value)
            chosen, cited = (later, cited or chosen.day.value) if later else (chosen, cited)
        if chosen is None and self._is_sole_date(found.get("contract"), lines):
            return Dates(cited, None, is_borrowed=True)
        if chosen is None and not is_contract:
            chosen = self._first_start(cited)
        if chosen is None:
            return Dates(None, cited or _value(found.get("either")))
        readings = [day for day in chosen.day.readings if not cited or day >= cited]
        own = readings[0] if readings else chosen.day.value
        earlier = _value(found.get("either"))
        if not cited and earlier and earlier < own and chosen.role == "own":
            cited = earlier
        if cited and cited > own:
            cited = None
        return Dates(own, cited, chosen.text if len(readings) > 1 else None)

    def _is_history(self, clue: _Clue) -> bool:
        """It stands in a sentence on how the contract was made."""
        line = self.head[clue.at]
        if line[clue.day.start : clue.day.end] != clue.text or len(line) <= _DATELINE:
            return False
        lead = line[min(sentence_start(line, clue.day.start), clue.day.start) : clue.day.start]
        return says(lead, "date.past") and not says(lead, "document.self")

    def _is_sole_date(self, clue: _Clue | None, lines: list[str]) -> bool:
        """ "Amendment 2 to Contract 5 dated 1 May", with no other date and no blank for one."""
        if clue is None or clue.at >= self.top or not self.has_cited_number:
            return False
        line = self.head[clue.at]
        is_alone = len(line) <= _DATELINE and len(find_dates(line)) == 1
        if not is_alone or not says(line, "date.ambiguous_tie"):
            return False
        return not any(says(text, "date.unfilled") for text in lines if len(text) < _DATELINE)

    def _first_of_each(self, is_contract: bool) -> dict[Role, _Clue]:
        found: dict[Role, _Clue] = {}
        for at in self._places():
            for clue in self._clues(at, is_contract):
                found.setdefault(clue.role, clue)
                if clue.role == "own" and not is_contract and self._is_in_own_box(at, found):
                    found["own"] = clue
            if "own" in found and (is_contract or "contract" in found):
                break
        return found

    def _is_in_own_box(self, at: int, found: dict[Role, _Clue]) -> bool:
        """A form has a "Date" under the contract's number, and another under its own."""
        kinds = [
            [paper.kind for paper in papers_in(self.head[line - 1])] if line else []
            for line in (found["own"].at, at)
            if line < self.top and found["own"].at < at
        ]
        return kinds == [["contract"], ["sibling"]]

    def _places(self) -> list[int]:
        """What stands above the title is a letterhead, but for a letter's date."""
        start = self.title.line if self.title and self.title.series != "letter" else 0
        return [*range(start, self.top), *range(start), *range(self.top, len(self.head))]

    def _next_best(
        self, found: dict[Role, _Clue], lines: list[str], cited: date | None
    ) -> _Clue | None:
        later = self._signed(lines) or found.get("effective")
        either = found.get("either")
        if any(map(_BLANK_DATE.search, self.head[: self.top])):
            return later
        loose = found.get("loose")
        if (
            either
            and loose
            and 0 < loose.at - either.at <= 2
            and loose.day.value > either.day.value
        ):
            return loose
        if either and (cited or not later or later.day.value - either.day.value <= _SOON):
            return either
        return later or loose or self._at_the_foot(lines) or self._in_the_preamble(cited)

    def _in_the_preamble(self, cited: date | None) -> _Clue | None:
        """In whatever words, the first new day in the opening is the day of its making."""
        clues = []
        for line in self.head[: min(self.top, _DATELINE_REACH)]:
            for day in find_dates(line, day_first=self.day_first):
                lead = line[min(sentence_start(line, day.start), day.start) : day.start]
                near = lead[-_TIE // 2 :].rstrip(" ,«")
                is_tied = says(near, "date.tie") or says(near, "document.contract")
                is_tied = is_tied and not says(near, "date.occasion")
                is_anothers = papers_in(near) and is_tied and not says(near, "document.self")
                if not (is_anothers or says(near, "date.foreign") or says(lead, "date.past")):
                    clues.append(_Clue("loose", day, line[day.start : day.end]))
        return next((clue for clue in clues if not cited or clue.day.value > cited), None)

    def _first_start(self, cited: date | None) -> _Clue | None:
        """With no other date, the day from which it applies keeps it in order."""
        for line in self.head:
            for day in find_dates(line, day_first=self.day_first):
                is_start = says(line[: day.start][-_TIE:].rstrip(" «"), "date.start")
                if is_start and not (cited and day.value <= cited):
                    return _Clue("effective", day, line[day.start : day.end])
        return None

    def _signed(self, lines: list[str]) -> _Clue | None:
        """The last of the dates beside the signatures."""
        clues = []
        for above, line in zip(["", *lines], lines, strict=False):
            for day in find_dates(line, day_first=self.day_first) if len(line) < 250 else ():
                if says((line[: day.start] or above[:40]).rstrip(" :_«"), "date.signed"):
                    clues.append(_Clue("loose", day, line[day.start : day.end]))
        return max(clues[-4:], key=lambda clue: clue.day.value, default=None)

    def _at_the_foot(self, lines: list[str]) -> _Clue | None:
        """A place and a date on a line of their own, by the signatures."""
        for line in lines[-_DATELINE_REACH:]:
            for day in find_dates(line, day_first=self.day_first):
                if _PLACE.fullmatch(line, 0, day.start) and day.end >= len(line) - 1:
                    return _Clue("loose", day, line[day.start : day.end])
        return None

    def _clues(self, at: int, is_contract: bool) -> Iterator[_Clue]:
        days = find_dates(self.head[at], day_first=self.day_first)
        line = without_definitions(self.head[at]) if days else ""
        papers = papers_in(line[: days[-1].start]) if days else []
        floor = 0
        for day in days:
            sentence = min(sentence_start(line, day.start), day.start)
            named = [p for p in papers if sentence <= p.start and p.end <= day.start]
            place = _Place(line, at, max(floor, sentence), day, named)
            if role := self._role(place, is_contract):
                cites = role == "own" and not named and self._follows_citation(place, papers)
                role = "either" if cites and not is_contract else role
                yield _Clue(role, day, line[day.start : day.end], at)
            floor = day.end

    def _role(self, place: "_Place", is_contract: bool) -> Role | None:
        paper, tie = place.nearest, place.tie
        if says(tie, "date.foreign"):
            return None
        # A contract is cited as made in the past, so what the parties do now is this paper.
        if place.at < self.top and says(tie, "date.present") and not is_contract:
            return "own"
        # "This Amendment to the Agreement is made on": the verb's subject owns the date.
        has_verb = says(place.line[place.tie_start : place.day.start], "date.verb")
        owner = self._owner(place.named[0] if has_verb and place.named else paper, place)
        if not is_contract and not has_verb and self._follows_cited_number(tie):
            owner = owner if owner == "self" else "contract"
        if owner == "contract" and is_contract:
            owner = "foreign" if paper and self._is_outer(paper, place) else "self"
        if says(tie, "date.effective") and not says(tie, "date.made_and_effective"):
            return self._effective(place, owner)
        # "Amendment 2 to No. 31 of 5 May": what it amends need not be named.
        is_linked = not has_verb and says(
            place.line[place.tie_start : place.day.start], "date.linked"
        )
        if owner == "self" and is_linked and not is_contract:
            return "either"
        if owner == "self":
            is_tied = has_verb or len(place.line) <= _DATELINE or says(tie, "date.tie")
            is_tied = is_tied or self._is_own_field(tie)
            return "own" if is_tied and (place.at < self.top or has_verb) else None
        if owner == "contract":
            return self._of_contract(place, has_verb)
        return None if owner else self._unowned(place, has_verb)

    def _follows_cited_number(self, tie: str) -> bool:
        """Whatever the contract is called, the date that is tied to its number is its own."""
        _, number, rest = tie.partition(self.cited_number or "\0")
        return bool(number) and opens_with(rest.strip(" ,"), "date.tie")

    def _effective(self, place: "_Place", owner: str | None) -> Role | None:
        if owner == "foreign" or (owner == "contract" and says(place.before, "date.recital")):
            return None
        return "effective" if place.at < self.top or owner == "self" else None

    def _of_contract(self, place: "_Place", has_verb: bool) -> Role | None:
        is_short = len(place.line) <= 2 * _DATELINE and place.at < self.top
        is_label = place.before.rstrip().endswith(":") and not any(map(str.isdigit, place.tie))
        if is_label or place.tie.lower() == "date" or says(place.tie, "date.tie"):
            is_field = not place.line.isupper() and place.tie.endswith("Dated")
            is_parted = is_short and (is_field or says(place.tie, "date.parted"))
            return "either" if is_parted or self._may_date_the_title(place) else "contract"
        if says(place.tie, "date.label") and is_short:
            return "own"
        if says(place.tie, "date.made") and not is_short:
            return "own" if opens_with(place.line, "document.self") else "contract"
        is_dateline = says(place.tie, "date.made") or _is_a_dateline(place.tie)
        if is_short and says(place.tie, "date.amended"):
            return "loose"
        return "either" if is_short and is_dateline else None

    def _may_date_the_title(self, place: "_Place") -> bool:
        """ "This Amendment to the Agreement, dated 1 May, is made between..."."""
        after = place.line[place.day.end :].lstrip(" ,")
        return opens_with(place.line, "document.self") and after.startswith(("is ", "by and"))

    def _unowned(self, place: "_Place", has_verb: bool) -> Role | None:
        if place.at >= self.top or says(place.before, "date.recital"):
            return None
        if has_verb or says(place.tie, "date.label") or says(place.tie, "date.made"):
            return "own"
        is_short = len(place.line) <= _DATELINE or place.day.start < 30
        if not is_short or not _is_a_dateline(place.tie):
            is_label = says(place.tie, "date.word") or not place.line.endswith((".", ";", ":"))
            return "loose" if is_short and is_label else None
        is_near = place.at <= (self.title.line if self.title else 0) + _DATELINE_REACH
        return "own" if is_near else "loose"

    def _follows_citation(self, place: "_Place", papers: list[Paper]) -> bool:
        """A bare "dated" after a citation may go on from it, if that has no date yet."""
        if not opens_with(place.tie.strip(), "date.tie"):
            return False
        above = place.line[: place.start] or (self.head[place.at - 1] if place.at else "")
        last = papers_in(above)[-1:]
        return bool(last) and last[0].kind == "contract" and not find_dates(above)

    def _owner(self, paper: Paper | None, place: "_Place") -> str | None:
        if paper is None:
            return None
        lead = place.line[min(sentence_start(place.line, paper.start), paper.start) : paper.start]
        if self.title and place.at == self.title.line and paper.start < self.title.end:
            is_citation = paper.kind == "contract" and paper.end < self.title.end - 30
            return "contract" if is_citation else "self"
        name = place.line[paper.start : paper.end].lower()
        heading = self.head[self.title.line][: self.title.end].lower() if self.title else ""
        # "Rider date", or "Rider dated" on a short line under the title "Rider 1".
        is_dateline = place.at < self.top and len(place.line) <= _DATELINE
        is_field = place.tie.lower() == "date" or (is_dateline and place.tie.lower() == "dated")
        is_field = is_field or (place.at < self.top and self._is_own_field(place.tie))
        is_labelled = is_field and heading.endswith(name) and paper.kind != "contract"
        if is_labelled or says(lead[-40:], "document.this_one"):
            return "self"
        if paper.kind != "sibling":
            return paper.kind
        # An annex to an amendment bears the amendment's date.
        if (
            self.title
            and self.title.series in ("annex", "specification")
            and says(name, "date.amendment")
        ):
            return "self" if says(lead, "document.linking") else "foreign"
        counts = {int(count) for count in re.findall(r"\d{1,9}", place.tie)}
        is_earlier = (
            counts and (self.number or "").isdecimal() and int(self.number or 0) not in counts
        )
        return "self" if opens_with(lead, "date.own_label") and not is_earlier else "foreign"

    def _is_own_field(self, tie: str) -> bool:
        """ "Number 3, Date", where 3 is this paper's number or the box is headed as its own."""
        counts = {int(count) for count in re.findall(r"\d{1,9}", tie)}
        is_own = (self.number or "").isdecimal() and counts == {int(self.number or 0)}
        return (is_own or opens_with(tie, "date.own_box")) and says(tie, "date.label")

    def _is_outer(self, paper: Paper, place: "_Place") -> bool:
        lead = place.line[place.start : paper.start]
        return not says(lead[-40:], "document.this_one") and says(lead[-60:], "document.outer")


@dataclass(frozen=True)
class _Place:
    """A date in its line. `start` is where its sentence, or the date before it, ends."""

    line: str
    at: int
    start: int
    day: FoundDate
    named: list[Paper]

    @property
    def before(self) -> str:
        return self.line[self.start : self.day.start]

    @property
    def nearest(self) -> Paper | None:
        return self.named[-1] if self.named and self.named[-1].start >= self.start else None

    @property
    def tie_start(self) -> int:
        return self.nearest.end if self.nearest else self.start

    @property
    def tie(self) -> str:
        """The words between the date and the paper that was last named."""
        text = " ".join(self.line[self.tie_start : self.day.start].split())
        return cue("date.filler").sub("", text[-_TIE:]).rstrip(" :«")


def _is_a_dateline(tie: str) -> bool:
    """A place, a number or nothing stands before the date, and no word of a sentence."""
    last = tie.rpartition(" ")[2]
    is_word = last.isalpha() and last.islower() and len(last) > 1
    return says(tie, "date.tie") or not (is_word or says(tie, "date.word"))


def _value(clue: _Clue | None) -> date | None:
    return clue.day.value if clue else None
