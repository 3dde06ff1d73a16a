"""One item in a sentence: its name, and which of the figures are its quantity, price and sum."""

import re
from dataclasses import dataclass
from typing import Any

from specledger_common.amounts import DecimalMark, Figure, find_amounts
from specledger_common.lines import LineValues, computed_sum
from specledger_interpreter.contracts.item_names import (
    LONGEST_NAME,
    as_name,
    item_name,
    name_opening,
)
from specledger_interpreter.tables.arithmetic import multiplies_to
from specledger_interpreter.terms import billing_period_of, tax_basis_of, tax_rate_of
from specledger_interpreter.totals import money_in
from specledger_interpreter.vocabulary import cue, opens_with, says

BULLET = re.compile(
    r"(?:[-–—•·*▪●]|\(?[a-zа-я]\)|\([ivx]+\)|\(?\d*\)"
    r"|(?i:item|line|позиция) (?:№ ?)?\d+ ?[.:–—-])\s*"
)
_LEADING_COUNT = re.compile(r"\d[\d,]* (?:[x×] )?(?=[^\W\d_]{3})")
COUNT_AT = re.compile(r",? (?=\d[\d,.]* (?:[^\W\d_]+\.? ){0,3}(?:по|at|[x×х@]) )")
_LABEL = re.compile(r".{3,}?(?: [—–-] |: |\.{3,})")
_MOST_FIGURES = 8


@dataclass(frozen=True)
class Item:
    values: LineValues
    is_named: bool
    # It multiplies out.
    confirmed: bool
    # It has a figure that was given no place.
    has_spare: bool
    # It is set out as an entry: a name, then a dash or a count, then the price.
    is_entry: bool


def read_item(text: str, mark: DecimalMark, *, is_listed: bool) -> Item | None:
    """None for a total or a tax. The text has an amount of money."""
    bullet = BULLET.match(text)
    text = text[bullet.end() :] if bullet else text
    money = money_in(text, mark)[:_MOST_FIGURES]
    if not money or opens_with(text, "row.total") or opens_with(text, "row.tax"):
        return None
    money = [f for f in money if not says(text[: f.start][-25:], "tax.word")] or money
    numbers = [f for f in find_amounts(text, mark) if not (f.currency or f.percent)]
    supplies = cue("prose.supplies").search(text, 0, money[0].start)
    leading = _LEADING_COUNT.match(text, supplies.end() if supplies else 0, money[0].start)
    start = leading.end() if leading else 0
    end = _name_end(text, start, money[0])
    counts = [f for f in numbers if f.start >= end or (leading and f.start == leading.start())]
    figures = _multiplied(counts, money)
    if not figures and (figures := _multiplied(numbers[:_MOST_FIGURES], money)):
        end = min(end, *(f.start for f in numbers if f.value == figures["qty"]))
    words = cue("prose.name_tail").sub("", text[start:end].rstrip(" ,:—–-."))
    if leading:
        name = as_name(words, ("nomn", "gent"))
    else:
        name = item_name(words, is_listed=is_listed or bool(bullet)) or _paid_for(text, money)
    confirmed = bool(figures)
    if name and not is_listed and name.split()[0].islower():
        name = name[0].upper() + name[1:]
    values = LineValues(
        name=name or words[:LONGEST_NAME] or text[:LONGEST_NAME],
        currency=money[0].currency,
        tax_basis=tax_basis_of(text),
        tax_rate=tax_rate_of(text),
        billing_period=billing_period_of(text),
        **figures or _unconfirmed(text, counts, money[0]),
    )
    has_spare = any(figure.words_disagree for figure in money) or (
        not confirmed and (len(money) > 1 or _has_a_spare_count(counts, money[0]))
    )
    is_entry = _LABEL.match(text, 0, money[0].start) or COUNT_AT.search(text, 0, money[0].end)
    return Item(values, name is not None, confirmed, has_spare, bool(is_entry or leading))


def _paid_for(text: str, money: list[Figure]) -> str | None:
    """ "Shall pay £1,800 a month for office cleaning"."""
    link = cue("prose.paid_for").match(text[money[-1].end :].lstrip())
    return name_opening(link.string[link.end() :]) if link else None


def _has_a_spare_count(counts: list[Figure], price: Figure) -> bool:
    """A second count may be the quantity. So may one after the price, but for "per 1 hour"."""
    return len(counts) > 1 or any(c.start > price.start and c.value != 1 for c in counts)


def _name_end(text: str, start: int, first: Figure) -> int:
    """At the first link that a figure follows."""
    # A cue starts only after a gap, so a colon is moved onto the space that follows it.
    spaced = text.replace(": ", " :")
    ends = [
        link.start()
        for link in cue("prose.link").finditer(spaced, start, first.end)
        if re.match(r"\s*[^\s\w]?(?:[A-Z]{3} )?\d", text[link.end() : link.end() + 9])
        or not text[link.end() : first.start].strip()
    ]
    counted = COUNT_AT.search(text, start, first.end)
    return min([*ends[:1], counted.start() if counted else first.start])


def _multiplied(counts: list[Figure], money: list[Figure]) -> dict[str, Any]:
    for count in counts:
        for price in money:
            for total in money:
                if total is not price and multiplies_to(count.value, price.value, total.value):
                    return {"qty": count.value, "price": price.value, "sum": total.value}
    return {}


def _unconfirmed(text: str, counts: list[Figure], price: Figure) -> dict[str, Any]:
    after = text[price.end :].lstrip()
    is_rate = opens_with(after, "prose.each")
    if counts and counts[0].start < price.start:
        between = text[counts[0].end : price.start]
        if says(between, "prose.for_all") and not is_rate:
            return {"qty": counts[0].value, "sum": price.value}
        values = LineValues(qty=counts[0].value, price=price.value)
        return values.stated() | {"sum": computed_sum(values)}
    recurs = cue("prose.recurs").match(after) is not None
    return dict.fromkeys(("price",) if is_rate and not recurs else ("price", "sum"), price.value)
