"""The title of a document whose heading misleads or is unfamiliar, from what its text does."""

from itertools import chain

from specledger_interpreter.classification.citations import (
    citations,
    codes_in_prose,
    loose_codes,
    unclaimed_codes,
)
from specledger_interpreter.classification.leaning import (
    DECISIVE,
    founding_topics,
    introduces_changes,
    leaning,
)
from specledger_interpreter.classification.letters import changes_in
from specledger_interpreter.classification.numbers import SIGN, codes_in, signed_number
from specledger_interpreter.classification.records import as_record
from specledger_interpreter.classification.text import Text
from specledger_interpreter.classification.titles import (
    Title,
    counted_name_end,
    heading_beside,
    is_a_heading_of_change,
)
from specledger_interpreter.vocabulary import cue, says

_HEADING_REACH = 8
_LONGEST_COUNT = 2
_LONGEST_HEADING = 100


def title_of(text: Text) -> Title | None:
    title = text.title
    if (title is None or title.series == "letter") and (letter := _as_engagement(text)):
        return letter
    if record := as_record(text):
        return record
    if title is None:
        return _of_untitled(text)
    if _is_below_the_preamble(text, title) and (found := _of_untitled(text)):
        return found
    other = _instead_of_contract(text, title) or _counted_paper(text, title)
    return other or _by_its_deeds(text, title) or _under_another(text, title) or title


def first_cited(text: Text) -> str | None:
    cited = (each.number for each in citations(text.head))
    loose = chain(loose_codes(text.top[:10]), unclaimed_codes(text.top[:3]))
    return next(chain(cited, loose, codes_in_prose(text.top[:_HEADING_REACH])), None)


def _is_below_the_preamble(text: Text, title: Title) -> bool:
    """There it heads an annex or opens a clause, and the true title is unfamiliar."""
    names = [party.name for party in text.parties[:2]]
    long = ((at, line) for at, line in enumerate(text.head) if len(line) > _LONGEST_HEADING)
    preamble = next((at for at, line in long if all(n in line for n in names)), title.line)
    is_of_itself = says(text.head[title.line][: title.end], "document.self")
    return len(names) > 1 and 0 < preamble < title.line and not is_of_itself


def _instead_of_contract(text: Text, title: Title) -> Title | None:
    """What looks like a contract's title may only cite it, beside the true heading."""
    heading = heading_beside(title, text.head)
    paper = _informing(text, title.line) if title.series == "contract" else None
    if (heading is None and paper is None) or text.says("document.itself"):
        return None
    if paper or heading is None:
        return paper
    is_plain = says(text.head[heading], "title.amending")
    return Title("amendment", heading, 0) if is_plain or _does_amend(text) else None


def _by_its_deeds(text: Text, title: Title) -> Title | None:
    """A contract's name over a text that only changes things cites that contract."""
    if title.series not in ("contract", "order_form") or not text.is_mutual:
        return None
    line = text.head[title.line]
    above = [at for at in range(title.line) if _is_a_heading(text.head[at])]
    is_hinted = says(line[title.end :], "title.reissue") or any(
        is_a_heading_of_change(text.head[at]) for at in (*above[-2:], title.line)
    )
    # An order under a master agreement is dependent already, and numbered in its own series.
    is_an_order = title.series == "order_form" and not is_hinted
    is_cited = bool(above) and any(map(str.isdigit, line)) and not founding_topics(text)
    is_told = text.keeps_the_rest or introduces_changes(text)
    is_doubted = is_hinted or is_cited or is_told or not text.has_priced_table
    if is_an_order or not is_doubted or leaning(text) + (is_hinted or is_cited) < DECISIVE:
        return None
    return _as_change(text, max(above, default=title.line))


def _under_another(text: Text, title: Title) -> Title | None:
    """An "agreement" with no number, made under a contract with one, is a paper of that."""
    if title.series != "contract" or not text.is_mutual or leaning(text) < 1:
        return None
    cited = list(citations(text.top[: title.line + 4]))
    is_under = bool(cited) and not _has_a_number(text.head[title.line])
    is_under = is_under and all(each.is_outer and not each.is_remote for each in cited)
    return Title("amendment", title.line, title.end) if is_under else None


def _as_engagement(text: Text) -> Title | None:
    """A letter that is itself the contract, under the number in its subject line."""
    if not text.says("founding.letter") or text.amending or text.keeps_the_rest:
        return None
    numbered = (at for at, line in enumerate(text.top[:15]) if _heads_a_deal(line))
    at = next(numbered, None)
    return Title("contract", at, 0) if at is not None and leaning(text) < 1 else None


def _heads_a_deal(line: str) -> bool:
    is_heading = len(line) < 120 and not says(line, "title.changing")
    return is_heading and any(unclaimed_codes([line])) and not says(line, "document.link")


def _counted_paper(text: Text, title: Title) -> Title | None:
    """ "Contract Administrator's Instruction No. 1" is one of the papers of the contract below."""
    line = text.head[title.line]
    end = counted_name_end(line)
    if title.series != "contract" or end is None or end <= title.end:
        return None
    below = citations(text.top[title.line + 1 : title.line + 5])
    cites = any(len(each.number) > _LONGEST_COUNT and not each.is_outer for each in below)
    is_subject = says(line[title.end : end], "document.subject") or not line.isascii()
    return Title("amendment", title.line, end) if cites and not is_subject else None


def _as_change(text: Text, at: int, series: str = "amendment") -> Title:
    return Title(series, at, counted_name_end(text.head[at]) or 0)


def _is_a_heading(line: str) -> bool:
    return len(line) < 80 and not (says(line, "party.suffix") or says(line, "party.form"))


def _of_untitled(text: Text) -> Title | None:
    headings = enumerate(text.top[:_HEADING_REACH])
    changing = next((at for at, line in headings if is_a_heading_of_change(line)), None)
    if text.says("letter.form"):
        return Title("letter", changing or 0, 0)
    cites = first_cited(text) is not None
    # A notice of one side is not numbered "Revision 2".
    if cites and changing is not None and counted_name_end(text.top[changing]):
        return _as_change(text, changing)
    if cites and len(text.parties) > 1 and (end := _counted_under(text.top[0])):
        return Title("amendment", 0, end)
    if text.is_mutual or (text.keeps_the_rest and len(text.parties) > 1):
        most = -DECISIVE if changing is not None else 0 if changes_in(text) else 1
        is_new = leaning(text) <= most
        if is_new and (contract := _as_contract(text)):
            return contract
        is_dependent = (cites or text.keeps_the_rest) and leaning(text) > -DECISIVE
        return _as_amendment(text, changing) if is_dependent else None
    if changing is None and leaning(text) < 0 and (contract := _as_contract(text)):
        return contract
    if changes_in(text):
        return None
    claim = Title("letter", 0, 0) if cites and text.says("letter.claim") else None
    return _informing(text, _HEADING_REACH // 2) or claim


def _counted_under(line: str) -> int | None:
    """Where "Instruction" ends in "Instruction 1 under contract 5"."""
    link = cue("document.annexed").search(line) if len(line) < _LONGEST_HEADING else None
    return counted_name_end(line[: link.start()].rstrip()) if link else None


def _as_amendment(text: Text, changing: int | None) -> Title | None:
    heading = "" if changing is None else text.top[changing]
    is_annexed = any(says(line[:160], "document.annexed") for line in text.top[:_HEADING_REACH])
    is_agreed_annex = (is_annexed or heading) and text.says("document.agreed")
    if not (says(heading, "title.amending") or _does_amend(text) or is_agreed_annex):
        return None
    return Title("termination" if says(heading, "letter.ending") else "amendment", changing or 0, 0)


def _as_contract(text: Text) -> Title | None:
    """Two parties agree under a number of their own, cite no contract and change nothing."""
    has_terms = text.signatures > 1 or founding_topics(text) > 0 or text.says("founding.itself")
    is_a_deal = len(text.parties) > 1 or (text.has_priced_table and has_terms)
    if not is_a_deal or text.amending:
        return None
    headings = enumerate(text.top[:3])
    at = next((at for at, line in headings if len(line) < 100 and _has_a_number(line)), None)
    if at is None or says(text.top[at], "document.citing"):
        return None
    if says(text.top[at], "founding.about"):
        return None
    # Its own annexes cite it, further down.
    if any(citations(text.top)) or any(c.number not in text.top[at] for c in citations(text.head)):
        return None
    if _only_cites(text) and leaning(text) >= 0:
        return None
    return Title("contract", at - 1 if at and SIGN.match(text.top[at]) else at, 0)


def _has_a_number(line: str) -> bool:
    return any(codes_in(line)) or len(signed_number(line) or "") > _LONGEST_COUNT


def _informing(text: Text, reach: int) -> Title | None:
    """A summary or a statement that nobody agrees to."""
    at = next((at for at, line in enumerate(text.top[:reach]) if _heads_a_record(line)), None)
    return None if at is None or text.is_mutual or text.amending else Title("paper", at, 0)


def _heads_a_record(line: str) -> bool:
    if len(line) >= 80 or line.endswith(".") or ":" in line or not says(line, "title.informing"):
        return False
    return not (says(line, "party.suffix") or says(line, "title.amending"))


def _does_amend(text: Text) -> bool:
    is_told = _only_cites(text) or text.amending or changes_in(text) or leaning(text) > 0
    return text.keeps_the_rest or (text.is_mutual and bool(is_told))


def _only_cites(text: Text) -> bool:
    """An amendment speaks of "the Agreement", and a contract of "this Agreement"."""
    return text.says("document.the_contract") and not text.says("document.itself")
