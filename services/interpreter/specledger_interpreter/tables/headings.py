"""What a column's heading says that the column holds."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from specledger_common.currencies import find_currency
from specledger_common.lines import TaxBasis
from specledger_interpreter.terms import billing_period_of, tax_basis_of
from specledger_interpreter.vocabulary import cue, first_said, opens_with, says

MONEY_KINDS = ("price", "sum", "money")

_REMARK = re.compile(r"[(,+]")
_STATES = ("before", "after")
_BROKEN_WORD = re.compile(
    r"(?<=[^\W\d_]{2})[-\u00ad]\s?(?=[а-яё]{3}|[а-яё]{2}\b(?<!во))|(?<=[a-z])(?:- |\u00ad)"
)
# In order of precedence: "start of the service" is a date, and not the service.
_TEXT_KINDS = (
    "action", "billing", "currency", "classifier", "start", "end", "span", "unit", "code",
    "section", "name", "details", "measure", "item",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    # A cue of the vocabulary's `column` group, or `tax`.
    kind: str | None = None
    basis: TaxBasis | None = None
    # `before`, `after` or `change`.
    state: str | None = None


@lru_cache(maxsize=4096)
def read_heading(*levels: str) -> Heading:
    """`levels` are the headings over one column, from the top. The lowest says most."""
    levels = tuple(_BROKEN_WORD.sub("", level) for level in levels)
    text = " ".join(levels)
    kind, lowest = _kind(text), _kind(levels[-1]) if len(levels) > 1 else None
    if lowest == "sum" and _kind(levels[0]) in ("qty", "price"):
        kind = _kind(levels[0]) if not says(levels[0], "column.money") or kind == "price" else "sum"
    elif lowest == "unit" and (kind in MONEY_KINDS or tax_basis_of(text)):
        kind = "price"
    elif lowest in ("qty", "price", "sum", "unit", "name", "tax") and kind not in (
        "tax",
        "ignored",
    ):
        kind = lowest
    basis = next(filter(None, map(tax_basis_of, reversed(levels))), None)
    return Heading(text, kind, basis, first_said(text, "state", ("after", "before", "change")))


def with_kind_from(caption: str, headings: list[Heading]) -> list[Heading]:
    """Bare "was" and "now" columns hold whatever the sentence above them speaks of."""
    if {heading.state for heading in headings} <= {None, "before"}:
        # "Plan" is an old figure only beside a new one.
        return [h if h.kind else replace(h, state=None) for h in headings]
    if any(heading.state and heading.kind for heading in headings):
        return headings
    kinds = [kind for kind in ("qty", "price") if says(caption, f"column.{kind}")]
    if len(kinds) != 1:
        return headings
    return [replace(h, kind=kinds[0]) if h.state and not h.kind else h for h in headings]


def as_old_and_new(headings: list[Heading]) -> list[Heading]:
    """Takes each two like columns for the old figure and the new."""
    alike = defaultdict(list)
    for at, heading in enumerate(headings):
        if heading.kind in ("qty", *MONEY_KINDS):
            alike[heading.kind, heading.basis, billing_period_of(heading.text)].append(at)
    pairs = [pair for pair in alike.values() if len(pair) == 2]
    states = {at: state for pair in pairs for at, state in zip(pair, _STATES, strict=True)}
    return [replace(h, state=states.get(at, h.state)) for at, h in enumerate(headings)]


def _kind(text: str) -> str | None:
    if opens_with(text, "column.number"):
        return "ignored" if says(text, "column.reference") else "number"
    if cue("column.unit").fullmatch(text):
        return "unit"
    if opens_with(text, "column.deduct"):
        return "deduct"
    is_included_tax = tax_basis_of(text) == "gross" and not opens_with(text, "column.sum")
    if opens_with(text, "row.tax") and is_included_tax and not says(text, "column.price"):
        return "tax"
    if says(text, "tax.word") and not tax_basis_of(text):
        # "Price (VAT 20%)" is a price, and "amount of VAT" is not.
        lead = _REMARK.split(text, 1)[0]
        is_remark = not says(lead, "tax.word") and not opens_with(lead, "column.bare_rate")
        return (is_remark and _figure_kind(lead)) or "tax"
    if opens_with(text, "column.code") and not says(text, "column.name"):
        return "classifier" if says(text, "column.classifier") else "code"
    if opens_with(text, "column.name") and not _names_something_else(text):
        return "action" if says(text, "column.action") else _naming(text)
    return _figure_kind(text) or first_said(text, "column", _TEXT_KINDS) or _bare_basis(text)


def _naming(text: str) -> str:
    return "billing" if says(text, "column.billing") else "name"


def _names_something_else(text: str) -> bool:
    """ "Name of the country", but not "name of the goods, and their country"."""
    other = cue("column.ignored").search(text)
    return other is not None and len(text[: other.start()].split()) <= 1


def _figure_kind(text: str) -> str | None:
    money = first_said(text, "column", ("sum", "price", "money"))
    count = cue("column.qty").search(text)
    if opens_with(text, "column.ledger") or (says(text, "column.ignored") and not money):
        return "ignored"
    if says(text, "column.discount") and not says(text, "column.price") and not _is_net_of(text):
        return "discount"
    if opens_with(text, "column.factor") or says(text, "column.billing"):
        return "billing" if says(text, "column.billing") else "factor"
    priced = says(text, "column.price") or says(text, "column.money")
    if says(text, "column.periods") and not money:
        return "periods"
    # "Объём финансирования, руб." is an amount.
    is_of_money = count and find_currency(text) and not says(text, "column.price")
    if count and not is_of_money and (not priced or count.start() == 0):
        return "qty"
    if money == "sum" and not priced and says(text, "column.measure"):
        return "measure"
    if money and says(text, "column.per_unit"):
        return "price"
    return money


def _is_net_of(text: str) -> bool:
    return says(text, "state.after")


def _bare_basis(text: str) -> str | None:
    return "money" if tax_basis_of(text) else None
