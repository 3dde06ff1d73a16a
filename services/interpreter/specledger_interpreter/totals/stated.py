"""Amounts in a contract's prose that are stated as its total."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from specledger_common.amounts import DecimalMark, Figure, find_amounts
from specledger_common.lines import BillingPeriod, TaxBasis
from specledger_common.operations import Evidence
from specledger_interpreter.passages import Passage
from specledger_interpreter.terms import billing_period_of, tax_basis_of, tax_rate_of
from specledger_interpreter.vocabulary import cue, says

_SENTENCE_END = re.compile(
    r"(?<=[a-zа-я)]{4}[.;])\s+(?=[A-ZА-Я])|(?<=%\.)\s+|(?<=руб\.)\s+(?=[А-Я])"
)
_FIGURE = re.compile(r"\d|рубл|евро\b|доллар|dollars|pounds|euros|rupees", re.IGNORECASE)
_IN_WORDS = re.compile(r"[^\W\d_] (?:рубл|евро\b|доллар|dollars|pounds|euros|rupees)", re.I)
_POUNDS = " pounds"
_CLAUSE_NUMBER = re.compile(r"[\d.]*\s*")


@dataclass(frozen=True)
class StatedTotal:
    # The sentence's amounts: it may give the total both without tax and with it.
    figures: list[Figure]
    evidence: Evidence
    basis: TaxBasis | None
    rate: Decimal | None
    period: BillingPeriod | None
    # A limit on what may be ordered, which the lines need not reach.
    is_ceiling: bool

    @property
    def amount(self) -> Decimal:
        return self.figures[0].value


def sentences(passage: Passage) -> list[str]:
    number = _CLAUSE_NUMBER.match(passage.text)
    text = passage.text[number.end() if number else 0 :]
    return _SENTENCE_END.split(text) if _FIGURE.search(text) else []


def money_in(sentence: str, mark: DecimalMark) -> list[Figure]:
    """Amounts in words alone count only where there is none in digits."""
    found = [figure for figure in find_amounts(sentence, mark) if figure.currency]
    if found or not _IN_WORDS.search(sentence):
        return found
    spelled = (_in_pounds(f, sentence) for f in find_amounts(sentence, mark, spelled=True))
    return [figure for figure in spelled if figure.currency]


def _in_pounds(figure: Figure, sentence: str) -> Figure:
    """Digits before "pounds" are as often a weight."""
    rest = sentence[figure.end :].lower()
    if figure.spelled and rest.startswith(_POUNDS) and not rest.startswith(f"{_POUNDS} of"):
        return replace(figure, currency="GBP", end=figure.end + len(_POUNDS))
    return figure


def stated_totals(passages: Iterable[Passage], mark: DecimalMark) -> Iterator[StatedTotal]:
    for passage in passages:
        if not says(passage.text, "prose.total"):
            continue
        for sentence in sentences(passage):
            subject = cue("prose.total").search(sentence)
            figures = money_in(sentence, mark) if subject else []
            if subject and figures and _is_the_subject(sentence, subject, figures[0]):
                yield StatedTotal(
                    figures,
                    passage.evidence,
                    tax_basis_of(sentence),
                    tax_rate_of(sentence),
                    billing_period_of(sentence[: figures[0].end + 20]),
                    says(sentence[: figures[0].start], "prose.ceiling"),
                )


def _is_the_subject(sentence: str, subject: re.Match[str], figure: Figure) -> bool:
    """ "A fine of 5,000 if the contract price is under 3 million" states no total."""
    lead = sentence[: figure.start]
    return subject.start() < figure.start and not says(lead, "prose.aside")
