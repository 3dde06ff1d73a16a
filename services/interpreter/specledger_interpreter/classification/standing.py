"""Whether a document titled as a contract or an order stands alone, or changes another."""

import re

from specledger_common.folding import fold_number
from specledger_interpreter.classification.citations import Cited, citations
from specledger_interpreter.classification.numbering import Numbering
from specledger_interpreter.classification.numbers import signed_number
from specledger_interpreter.classification.text import Text
from specledger_interpreter.classification.titles import Title
from specledger_interpreter.vocabulary import cue, opens_with, says

_LONGEST_COUNT = 2
_OPENING = 12
_COUNT = re.compile(r" (?:No\.? ?|#)?\d\d?(?: |$)", re.IGNORECASE)


def stands_alone(text: Text, title: Title, numbering: Numbering) -> bool:
    if title.series == "contract":
        return not (_is_annexed(text, title, numbering) or _amends(text, title, numbering))
    if title.series == "order_form":
        return _is_a_lone_order(text, title, numbering)
    # A bare "Соглашение № 5" is an amendment only if there is a contract to amend.
    is_bare = cue("title.bare").fullmatch(text.head[title.line][: title.end])
    if is_bare and opens_with(numbering.rest.lstrip(" №0123456789"), "document.citing"):
        return False
    return bool(is_bare) and not any(says(line, "document.contract") for line in text.head)


def _is_annexed(text: Text, title: Title, numbering: Numbering) -> bool:
    name = text.head[title.line][: title.end]
    if says(name, "document.annexed") and text.amending:
        return True
    rest = [line.strip(" ,(") for line in [numbering.rest, *numbering.below[:1]]]
    if says(name, "document.restated") and numbering.cited():
        return True
    is_annexed = says(rest[0][:120], "document.annexed") or opens_with(rest[-1], "document.annexed")
    return is_annexed and not says(name, "document.base")


def _amends(text: Text, title: Title, numbering: Numbering) -> bool:
    """A "Settlement Agreement" or a "Pricing Agreement" is told by what it does."""
    heading = text.head[title.line][:120]
    if says(heading[: title.end], "document.base") and not heading.isascii():
        return False
    # Whatever a "соглашение" is about, one that cites a "договор" belongs to it.
    if opens_with(heading, "title.bare"):
        cites = (c for c in citations(text.head[: len(text.top) + 3]) if not c.is_remote)
        return any(says(cited.name, "document.base") for cited in cites)
    # "Supplementary Services Agreement 2" beside "Contract LM/7730".
    if _COUNT.match(numbering.rest):
        cited = (c for c in citations([heading, *numbering.below[:4]]) if not c.is_outer)
        if any(len(each.number) > _LONGEST_COUNT for each in cited) and text.amending:
            return True
    if signed_number(heading):
        return False
    own = numbering.of_contract()
    if says(heading, "title.changing"):
        others = citations(text.head[title.line + 1 :])
        return bool(text.amending) or any(_is_another(cited, own) for cited in others)
    # Under a plain title only the opening counts, and a new contract may end an old one.
    opening = [sentence for sentence in text.amending if sentence in text.sentences[:_OPENING]]
    return any(
        own in (None, cited.number) and _is_another(cited, None) for cited in citations(opening)
    )


def _is_another(cited: Cited, own: str | None) -> bool:
    if says(cited.lead, "document.this_one") or cited.is_remote:
        return False
    return cited.number != own or says(cited.lead, "document.link")


def _is_a_lone_order(text: Text, title: Title, numbering: Numbering) -> bool:
    """An order form is a contract, unless it is one of several under a master agreement."""
    heading = text.head[title.line]
    if says(heading, "title.with_contract"):
        return True
    under_contract = any(says(c.name, "document.base_name") for c in citations(numbering.below[:4]))
    if says(heading, "document.restated") or (under_contract and says(heading, "title.changing")):
        return False
    number = numbering.of_amendment(None)
    after = [numbering.rest, *text.head[title.line + 1 :]]
    linked = [line for line in after[:25] if says(line, "document.link")]
    if number is None and says(numbering.rest[:120], "document.annexed") and numbering.cited():
        return False
    if number is None:
        return not any(opens_with(line.strip(), "document.citing") for line in linked[:2])
    is_one_of_many = len(number) <= _LONGEST_COUNT
    masters = {
        fold_number(cited.number)
        for cited in citations([*linked, *after[:8], *text.head[: title.line]])
        if is_one_of_many or not says(f"{cited.lead}{cited.name} {cited.number}", "document.public")
    }
    has_master = any(says(line, "document.contract") for line in linked)
    return not (masters - {fold_number(number)} or (is_one_of_many and has_master))
