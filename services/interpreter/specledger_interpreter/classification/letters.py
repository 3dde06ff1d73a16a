"""Whether a letter changes the contract, might, or does not."""

import re

from specledger_common.dates import find_dates
from specledger_common.reading import Kind
from specledger_interpreter.classification.text import Text
from specledger_interpreter.vocabulary import opens_with, says

_AMOUNT = re.compile(r"\d ?%|\d[.,]\d\d\b(?!\.\d)|[$£€₹] ?\d|\d ?(?:руб|per ?cent|процент)")
_NO_CHANGE = "It is a letter that changes no price or quantity."
_PROPOSES = "It is a letter that only proposes a change."
_NOT_BINDING = "It is a letter about a change, and does not show that the change is binding."


def letter_kind(text: Text) -> tuple[Kind, str | None]:
    changes = changes_in(text)
    firm = [sentence for sentence in changes if not says(sentence, "letter.proposal")]
    if text.says("letter.countersigned") or _is_signed_by_both(text):
        return _countersigned(text, firm)
    if text.says("letter.denial") and not (firm and text.says("letter.right")):
        return "other", _NO_CHANGE
    if firm and text.says("document.agreed") and not text.says("letter.asking"):
        return "amendment", None
    if not changes and not text.amending:
        is_priced = any(map(_states_a_new_price, text.sentences))
        return ("unknown", _NOT_BINDING) if is_priced else ("other", _NO_CHANGE)
    # A subject line names the change, and does not say whether it is made or asked for.
    stated = [sentence for sentence in firm if not _is_a_heading(sentence)]
    if text.says("letter.asking") or (text.says("letter.proposal") and not stated):
        is_imposed = stated and text.says("letter.right")
        return ("unknown", _NOT_BINDING) if is_imposed else ("other", _PROPOSES)
    is_definite = text.amending or any(
        _AMOUNT.search(s) or says(s, "letter.ending") for s in stated
    )
    if not is_definite and (text.says("letter.enclosure") or text.says("letter.claim")):
        return "other", _NO_CHANGE
    if text.amending or (stated and text.says("letter.right") and not text.says("letter.claim")):
        return "amendment", None
    is_told = any(says(sentence, "letter.decided") for sentence in stated)
    if text.says("letter.proposal") and not is_told:
        return "other", _PROPOSES
    return "unknown", _NOT_BINDING


def changes_in(text: Text) -> list[str]:
    return [sentence for sentence in text.sentences if _speaks_of_a_change(sentence)]


def _countersigned(text: Text, firm: list[str]) -> tuple[Kind, str | None]:
    """Both sides do not sign a letter to no purpose, whatever its verbs are."""
    is_offer = text.says("letter.asking") and all(map(_is_a_heading, firm))
    if is_offer and not _is_accepted(text.lines):
        return "unknown", _NOT_BINDING
    return "amendment", None


def _is_signed_by_both(text: Text) -> bool:
    """Each party is named at the foot, by a place to sign."""
    foot = " ".join(text.lines[-10:])
    named = [party for party in text.parties if party.name in foot]
    is_signed = text.signatures > 1 and len(named) > 1
    return is_signed and any(opens_with(line, "letter.signing") for line in text.lines[-10:])


def _states_a_new_price(sentence: str) -> bool:
    """No verb of change is needed: "From 1 May the rate is £9"."""
    if not _AMOUNT.search(sentence) or says(sentence, "letter.proposal"):
        return False
    is_kept = says(sentence, "letter.unchanged") or says(sentence, "letter.claim")
    return says(sentence, "letter.priced") and says(sentence, "letter.henceforth") and not is_kept


def _is_accepted(lines: list[str]) -> bool:
    """The place for the other side's consent is filled in."""
    places = (at for at, line in enumerate(lines) if says(line, "letter.countersigned"))
    start = max(places, default=max(0, len(lines) - 8))
    return any(find_dates(line) or "/s/" in line for line in lines[start : start + 8])


def _is_a_heading(sentence: str) -> bool:
    return (
        len(sentence) < 140
        and not sentence.endswith((".", ":", ";"))
        and (not _AMOUNT.search(sentence))
    )


def _speaks_of_a_change(sentence: str) -> bool:
    if says(sentence, "letter.threat"):
        return False
    if says(sentence, "letter.unchanged") and not _AMOUNT.search(sentence):
        return False
    is_change = says(sentence, "letter.change") and says(sentence, "letter.subject")
    if is_change and says(sentence, "letter.details") and not _AMOUNT.search(sentence):
        return says(sentence, "letter.priced")
    return is_change or says(sentence, "letter.ending")
