"""Finds a new line's name that is not in quotes: it stands beside "so many at so much".

The name is then marked as if it were quoted, and the clause is read as any other.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from specledger_interpreter.amendments.index import LineIndex, head_word, key_of, keys_of
from specledger_interpreter.amendments.noun_phrases import (
    Phrase,
    english_after,
    english_before,
    russian_after,
    russian_before,
)
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.amendments.value import TWO_DECIMALS
from specledger_interpreter.lemmas import analyse, is_cyrillic

_REACH = 14
_MOST_LINES = 200
_BRINGS_IN = ("add", "extra", "put", "replace", "instead")
_MOVES = ("up", "down", "old", "rename", "again", "mishap", "if", "option", "limit")


@dataclass(frozen=True)
class Order:
    name: Phrase
    # The positions of its count and its price, and of all between them.
    figures: range


def find_orders(tokens: list[Token], text: str, index: LineIndex) -> list[Order]:
    orders: list[Order] = []
    for count, price in _counts_and_prices(tokens):
        start = max(_sentence_start(tokens, count), orders[-1].figures.stop if orders else 0)
        name = _name(tokens, text, start, count, price)
        if name and _is_new(name, tokens, range(_sentence_start(tokens, count), price), index):
            orders.append(Order(name, range(min(count, price), max(count, price) + 1)))
    return orders


def _sentence_start(tokens: list[Token], at: int) -> int:
    return next(place for place in range(at, -1, -1) if starts_sentence(tokens, place))


def _counts_and_prices(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """Each price that follows a count, or that a quantity follows."""
    passed = -1
    for at, token in enumerate(tokens):
        if at <= passed or not _is_money(token):
            continue
        before = range(at - 1, max(at - _REACH, passed, _sentence_start(tokens, at) - 1), -1)
        counts = [place for place in before if _is_a_count(tokens, place)]
        after = range(at + 1, min(at + _REACH, len(tokens)))
        counts = counts or [p for p in after if _is_a_count(tokens, p) and _is_told(tokens, p)]
        if counts:
            passed = max(at, counts[0])
            yield counts[0], at


def _is_money(token: Token) -> bool:
    has_cents = token.figure is not None and TWO_DECIMALS.search(token.text) is not None
    return has_cents or (token.figure is not None and bool(token.figure.currency))


def _is_a_count(tokens: list[Token], at: int) -> bool:
    """It is set off from the words before it, as the "200 л" of "бочка 200 л" is not."""
    token, after = tokens[at], tokens[at + 1 : at + 3]
    if not at or token.figure is None or token.figure.currency or token.figure.percent:
        return False
    before = tokens[at - 1]
    is_of_one = token.figure.value == 1 and before.has("each", "price", "cost", "for")
    is_a_measure = any(t.has("unit:power", "unit:millimetre", "unit:month") for t in after[:1])
    is_set_off = before.kind == "mark" or before.cues or analyse(before.text).part in ("verb", None)
    is_a_deadline = before.has("within") and any(t.has("unit:day", "unit:hour") for t in after)
    return bool(is_set_off) and not (token.quote or is_of_one or is_a_measure or is_a_deadline)


def _is_told(tokens: list[Token], at: int) -> bool:
    return any(token.has("qty") for token in tokens[max(at - 3, 0) : at])


def _name(tokens: list[Token], text: str, start: int, count: int, price: int) -> Phrase | None:
    first = min(count, price)
    is_parted = any(token.text == ";" or token.has("modal") for token in tokens[count + 6 : price])
    if is_parted or any(token.quote for token in tokens[max(start, first - 6) : price]):
        return None
    if is_cyrillic(text):
        return russian_before(tokens, text, start, first) or russian_after(
            tokens, text, count, price
        )
    return english_after(tokens, text, count, price) or english_before(tokens, text, start, first)


def _is_new(name: Phrase, tokens: list[Token], sentence: range, index: LineIndex) -> bool:
    """No line has all of its words, and the sentence brings something in or it is like no line."""
    around = [tokens[at] for at in sentence if not name.first <= at <= name.last]
    own = around[max(name.first - sentence.start - 8, 0) :]
    words = [t.text for t in tokens[name.first : name.last + 1] if t.is_content and len(t.text) > 2]
    is_corrected = any(
        word.has("instead", "not") and _is_money(after)
        for word, after in pairwise(tokens[sentence.stop : sentence.stop + 9])
    )
    has_its_own_word = any(
        not t.cues and t.kind == "word" for t in tokens[name.first : name.last + 1]
    )
    if not has_its_own_word or not words or is_corrected or any(t.has(*_MOVES) for t in own):
        return False
    postings = [index.by_word.get(key_of(word), set()) for word in words]
    if set.intersection(*postings):
        return False
    is_brought_in = any(token.has(*_BRINGS_IN) for token in around)
    is_repriced = any(t.has("set") for t in tokens[name.last : sentence.stop]) and tokens[
        sentence.stop - 1
    ].has("to")
    if is_repriced and not any(token.has("add") for token in around):
        return False
    if not is_brought_in and any(
        token.has("set", "price", "cost") for token in tokens[sentence.start : name.first]
    ):
        return False
    head = key_of(head_word(name.text) if name.text.isascii() else _first_noun(words))
    alike = [index.lines[h] for h in list(index.by_word.get(head, ()))[:_MOST_LINES]]
    figure = tokens[sentence.stop].figure
    if figure is not None and any(line.price == figure.value for line in alike):
        # More of a line at its own price, in other words than the specification's.
        return False
    shares = any(keys_of(line.name) >= {head, key_of(words[0])} for line in alike)
    return is_brought_in or not (shares or (alike and name.text[0].islower()))


def _first_noun(words: list[str]) -> str:
    return next((word for word in words if analyse(word).part == "noun"), words[0])
