"""Items that a contract prices in a sentence or a list, with no table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from specledger_common.amounts import DecimalMark
from specledger_interpreter.contracts.items import BULLET, COUNT_AT, Item, read_item
from specledger_interpreter.passages import Passage
from specledger_interpreter.tables import PricedRow
from specledger_interpreter.totals import money_in, sentences
from specledger_interpreter.vocabulary import says

_CLAUSE = re.compile(r"(?:\d+\.)+ ")
# Between the items of a list that is written as one sentence.
_ITEM_END = re.compile(r";(?: and| и)? |(?:,| and)? (?=\([a-zа-я]\) )")
_AND = re.compile(r"(?:,? (?:and|и|а также)|,) (?=[$£€]?\d)")
_BARE_ROW = re.compile(r"(?=.*[^\W\d_]{3}).{3,150} \d[\d ,]{0,15}[.,]\d\d")
_DOUBT = "This sentence may price an item, and no table lists it."


@dataclass(frozen=True)
class _Found:
    item: Item
    passage: Passage
    # Its passage's place among all of them.
    at: int
    is_listed: bool
    is_pricing: bool


def priced_sentences(
    passages: Iterable[Passage], mark: DecimalMark, *, are_all: bool = False
) -> Iterator[PricedRow]:
    """A row has a problem unless it is plainly a named item in a list, or multiplies out.

    Where the passages `are_all` that prices anything, items that stand together are a list too.
    """
    found = list(_items_in(passages, mark))
    named = [each for each in found if each.item.is_named and not each.item.has_spare]
    named = [each for each in named if each.item.is_entry or each.is_pricing]
    in_runs = {id(each) for pair in pairwise(named) if pair[1].at - pair[0].at < 2 for each in pair}
    for each in found:
        item = each.item
        is_listed = each.is_listed or (are_all and id(each) in in_runs)
        if is_listed or item.confirmed or each.is_pricing or id(each) in in_runs:
            is_plain = item.is_named and not item.has_spare
            is_sure = is_plain and (item.confirmed or (is_listed and each.passage.origin == "text"))
            problem = None if is_sure else _DOUBT
            yield PricedRow(item.values, each.passage.evidence, None, problem, item.confirmed)


def stray_amounts(passages: Iterable[Passage], mark: DecimalMark) -> Iterator[PricedRow]:
    """Any amount that is no fine or limit, for a contract that seems to price nothing."""
    for each in _items_in(passages, mark):
        yield PricedRow(each.item.values, each.passage.evidence, problem=_DOUBT)


def bare_amounts(passages: Iterable[Passage]) -> list[Passage]:
    """Short lines that end in an amount with no currency: the rows of a table that was not seen."""
    found = [p for p in passages if p.row is None and _BARE_ROW.fullmatch(p.text)]
    return found if len(found) > 1 else []


def _items_in(passages: Iterable[Passage], mark: DecimalMark) -> Iterator[_Found]:
    lead = ""
    for at, passage in enumerate(passages):
        if _is_sibling(passage.text, lead):
            lead = ""
        in_list = says(lead, "prose.pricing") or says(lead, "column.item")
        for sentence in sentences(passage) if not says(lead, "prose.aside") else ():
            if money_in(sentence, mark) and not says(sentence, "prose.aside"):
                parts = _listed(sentence, mark)
                is_listed = in_list or bool(parts) or BULLET.match(sentence) is not None
                is_pricing = says(sentence, "prose.pricing") or says(sentence, "prose.deal")
                for part in parts or _joined(sentence, mark):
                    if item := read_item(part, mark, is_listed=is_listed):
                        is_counted = COUNT_AT.search(part) is not None
                        yield _Found(item, passage, at, is_listed, is_pricing or is_counted)
        if passage.text.endswith(":"):
            lead = passage.text
        elif not (BULLET.match(passage.text) or passage.text.endswith(";")):
            lead = lead if lead and money_in(passage.text, mark) else ""


def _listed(sentence: str, mark: DecimalMark) -> list[str]:
    """ "Rates: town, 500; country, 900" is a list, if each of its parts has an amount."""
    lead, colon, rest = sentence.partition(": ")
    items = _ITEM_END.split(rest)
    is_list = colon and len(items) > 1 and not money_in(lead, mark)
    return items if is_list and all(money_in(item, mark) for item in items) else []


def _joined(sentence: str, mark: DecimalMark) -> list[str]:
    """ "10 desks at £300 and 20 chairs at £100" is two items, if each part names one."""
    parts = _AND.split(sentence)
    items = (read_item(part, mark, is_listed=False) for part in parts)
    return parts if len(parts) > 1 and all(i and i.is_named for i in items) else [sentence]


def _is_sibling(text: str, lead: str) -> bool:
    """A numbered clause that is no item of the list: a whole sentence, not numbered under it."""
    ours, theirs = _CLAUSE.match(text), _CLAUSE.match(lead)
    if ours is None or (theirs and ours[0].startswith(theirs[0].rstrip())):
        return False
    return theirs is not None or not any(
        mark in text for mark in (" — ", " – ", " - ", ": ", " at ")
    )
