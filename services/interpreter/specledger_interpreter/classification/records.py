"""Papers that tell of what was done, owed or offered. They often have a priced table too."""

import re

from specledger_interpreter.classification.leaning import DECISIVE, founding_topics, leaning
from specledger_interpreter.classification.letters import changes_in
from specledger_interpreter.classification.text import Text
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import opens_with, says

_REACH = 3
_LONGEST_HEADING = 100
# A heading's name ends at its number, its date or what it is about.
_NAME_END = re.compile(r",| [-–—(№#]| no\b| \S*\d| (?:for|under|по|к|за|от) ", re.IGNORECASE)


def as_record(text: Text) -> Title | None:
    """By its heading or by its words, where it neither makes a contract nor changes one."""
    title = text.title
    if title and title.series not in ("contract", "protocol", "change_order"):
        return None
    if text.amending or text.keeps_the_rest or text.says("document.itself"):
        return None
    headings = text.top[: title.line + 2 if title else _REACH]
    at = next((at for at, line in enumerate(headings) if _names_a_record(line)), None)
    if at is not None and title and title.series != "contract":
        return Title("paper", at, 0) if says(headings[at], "title.listing") else None
    # A title that opens the document is believed against its words.
    is_titled = title is not None and (title.line == 0 or title.series != "contract")
    is_told = not is_titled and text.says("document.performed") and not text.says("document.agreed")
    cites = any(says(line, "document.contract") for line in text.top)
    if (at is None and not is_told) or founding_topics(text) > (cites or not text.is_mutual):
        return None
    least = 1 if at is None else DECISIVE
    may_change = text.is_mutual and (leaning(text) >= least or changes_in(text))
    return None if may_change else Title("paper", at or 0, 0)


def _names_a_record(line: str) -> bool:
    is_a_firm = says(line, "party.suffix") or says(line, "party.form")
    if len(line) > _LONGEST_HEADING or line.endswith(".") or is_a_firm:
        return False
    if says(line, "title.listing"):
        return True
    name = _NAME_END.split(line)[0]
    is_named = says(name, "title.recording") or opens_with(line, "title.recording")
    return is_named and not says(name, "title.amending") and not says(name, "title.agreeing")
