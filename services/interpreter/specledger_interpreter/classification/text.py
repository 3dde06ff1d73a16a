"""A document in the forms that classification looks at."""

import re
from functools import cached_property
from itertools import islice

from specledger_common.document import ParsedDocument, Table
from specledger_interpreter.classification.head import before_clauses, head_of
from specledger_interpreter.classification.parties import find_parties
from specledger_interpreter.classification.titles import find_title
from specledger_interpreter.passages import passages
from specledger_interpreter.vocabulary import cue, opens_with, says

_MOST_LINES = 4000
_SENTENCE_END = re.compile(r"(?<=[\w)%]{2}[.!?])(?<! No\.)\s+(?=[A-ZА-Я][^A-ZА-Я\d])")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.\d])|[$£€] ?\d|\d[ ,]\d{3}\b")
_SIGNATURE = re.compile(r"_{6,}|/s/|М\.\s?П\.")


class Text:
    def __init__(self, document: ParsedDocument) -> None:
        self.warnings, self.is_paged = document.warnings, bool(document.pages)
        self._blocks = document.blocks
        self.head = head_of(document)
        self.title = find_title(self.head)
        self.top = before_clauses(self.head, self.title.line if self.title else 0)
        everything = list(islice(passages(document), _MOST_LINES))
        self.lines = [passage.text for passage in everything]
        self.parties = find_parties(self.head, everything)

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for line in self.lines[:300] for sentence in _SENTENCE_END.split(line)]

    def says(self, name: str) -> bool:
        return any(says(line, name) for line in self.lines[:300])

    @cached_property
    def amending(self) -> list[str]:
        """Sentences that change a contract here and now, unlike "if it is terminated"."""
        found = ((s, cue("document.amends").search(s)) for s in self.sentences[:80])
        return [s for s, verb in found if verb and not says(s[: verb.end()], "document.supposing")]

    @cached_property
    def keeps_the_rest(self) -> bool:
        """ "Nothing else changes", unlike "if a term is void, the others stand"."""
        found = ((s, cue("document.rest").search(s)) for s in self.sentences[:80])
        return any(rest and not _is_supposed(s, rest) for s, rest in found)

    @cached_property
    def has_priced_table(self) -> bool:
        return any(isinstance(block, Table) and _is_priced(block) for block in self._blocks)

    @cached_property
    def is_mutual(self) -> bool:
        """Both sides agree in words, act together, or sign."""
        return self.says("document.agreed") or self.signatures > 1 or self._act_together()

    def _act_together(self) -> bool:
        """ "Alder Ltd and Birch Ltd" are the subject of a sentence."""
        names = [re.escape(party.name) for party in self.parties[:2]]
        both = re.compile(r"\.?(?: \([^()]{3,30}\))? (?:and|и) ".join(names) + r"\.? [a-zа-я]")
        return len(names) > 1 and any(map(both.search, self.head)) and not self.says("letter.form")

    @property
    def signatures(self) -> int:
        """Annexes may follow them."""
        marked = sum(map(_places_to_sign, self.lines[-25:]))
        return max(marked, sum(opens_with(line, "document.signs") for line in self.lines))


def _places_to_sign(line: str) -> int:
    """Two may share a line, with words between them."""
    parts = _SIGNATURE.split(line)
    is_shared = len(parts) == 3 and len(line) < 200 and not says(line, "date.word")
    return 2 if is_shared and sum(map(str.isalpha, parts[1])) > 3 else min(len(parts) - 1, 1)


def _is_supposed(sentence: str, found: re.Match[str]) -> bool:
    lead = sentence[: found.start()].rpartition(";")[2]
    return says(lead, "document.supposing") or says(sentence, "document.severing")


def _is_priced(table: Table) -> bool:
    rows = (" ".join(cell.text for cell in row) for row in table.rows[:20] if len(row) > 1)
    return sum(len(row) < 400 and _AMOUNT.search(row) is not None for row in rows) > 1
