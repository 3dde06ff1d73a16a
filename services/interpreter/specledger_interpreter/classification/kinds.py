"""The verdict on what a document is: by its title, checked against what its text does."""

from typing import NamedTuple

from specledger_common.reading import Kind
from specledger_interpreter.classification.drafts import has_gaps, is_blank_form, marked_as
from specledger_interpreter.classification.leaning import DECISIVE, leaning
from specledger_interpreter.classification.letters import letter_kind
from specledger_interpreter.classification.text import Text
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import opens_with, says

_PAPERS = {
    "invoice": "It is an invoice or a delivery paper, which changes no contract.",
    "act": "It is an act, certificate or report, which changes no contract.",
    "paper": "It is neither a contract nor an amendment.",
    "draft": "It is marked as a draft.",
    "template": "It is a blank form.",
}
_NO_TITLE = "It has no title or opening that says whether it is a contract or an amendment."
_AT_ODDS = "Its title is not an amendment's, but its text changes a contract."


class Verdict(NamedTuple):
    kind: Kind
    series: str | None = None
    reason: str | None = None


UNREAD = Verdict("unknown", None, "It seems to change nothing, but a page could not be read.")


def verdict_on_untitled(text: Text) -> Verdict:
    if mark := marked_as(text, None):
        return Verdict("other", mark, _PAPERS[mark])
    if _only_informs(text):
        return Verdict("other", "paper", _PAPERS["paper"])
    return Verdict("unknown", None, _NO_TITLE)


def verdict_on(text: Text, title: Title, *, is_alone: bool, contract: str | None) -> Verdict:
    """`contract` is the number of the contract that it is, or that it cites."""
    mark = marked_as(text, title)
    if title.series in _PAPERS:
        return _of_paper(text, title, is_settled=bool(contract) and not mark)
    if mark == "draft" and is_alone and contract and _has_both_tax_ids(text):
        return Verdict(
            "unknown", None, "It is marked as a draft, but is filled in like a contract."
        )
    if series := mark or ("template" if not contract and is_blank_form(text) else None):
        return Verdict("other", series, _PAPERS[series])
    return Verdict("contract") if is_alone else _of_dependent(text, title)


def _of_paper(text: Text, title: Title, *, is_settled: bool) -> Verdict:
    heading = text.head[title.line][:80]
    is_named = says(heading, "title.amending") and not opens_with(heading, "title.record")
    does_amend = text.amending or text.keeps_the_rest or is_named
    if is_settled and title.series != "invoice" and does_amend and text.is_mutual:
        if any(opens_with(line, "title.record") for line in text.top[: title.line + 1]):
            return Verdict("unknown", None, _AT_ODDS)
        return Verdict("amendment", "protocol")
    return Verdict("other", title.series, _PAPERS[title.series])


def _of_dependent(text: Text, title: Title) -> Verdict:
    if has_gaps(text, title):
        return Verdict(
            "unknown", None, "It has blanks where its terms should be, and may be a draft."
        )
    if title.series == "request":
        return _of_request(text)
    is_bilateral = text.is_mutual and text.signatures > 1 and not text.says("letter.form")
    # "Re:" may head an agreement, which has no greeting and opens with both parties.
    has_preamble = any(says(line, "document.agreed") for line in text.top[:12])
    is_agreed = has_preamble and not text.says("letter.form") and not text.says("letter.asking")
    if title.series == "letter" and (is_agreed or (is_bilateral and leaning(text) >= DECISIVE)):
        return Verdict("amendment", "letter")
    if title.series == "letter" or _only_writes_of_it(text):
        kind, reason = letter_kind(text)
        return Verdict(kind, "letter", reason)
    is_list = title.series in ("annex", "specification")
    if (is_list or title.series == "order_form") and _only_informs(text):
        return Verdict("other", "paper", _PAPERS["paper"])
    if is_list and not any(says(line, "document.contract") for line in text.head):
        return Verdict("unknown", None, "It is an annex or a list that names no contract.")
    return Verdict("amendment", "amendment" if title.series == "contract" else title.series)


def _of_request(text: Text) -> Verdict:
    if text.says("document.refused"):
        return Verdict("other", "draft", "It requests a change that has not been approved.")
    if text.says("document.approved") or text.says("document.agreed"):
        return Verdict("amendment", "change_order")
    return Verdict("unknown", None, "It requests a change, and does not show that it was approved.")


def _only_writes_of_it(text: Text) -> bool:
    """A covering letter or a request has the amendment's name for its subject."""
    if not any(says(line, "letter.form") for line in [*text.top[:15], *text.lines[-6:]]):
        return text.says("letter.asking") and not (text.is_mutual or text.amending)
    is_about = text.says("letter.enclosure") or text.says("letter.asking")
    return is_about and not text.amending


def _only_informs(text: Text) -> bool:
    """One side's price list, or its request for a delivery."""
    return text.says("document.one_sided") and not (text.is_mutual or text.amending)


def _has_both_tax_ids(text: Text) -> bool:
    return sum(bool(party.tax_id) for party in text.parties) > 1
