"""A phrase about a deposit or a deadline, beside an order: it does not make the order one too."""

from collections.abc import Iterator
from itertools import pairwise

from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import analyse, cases_of

_ASIDE = frozenset({"aside"})
_SUBJECTS = ("topic", "logistics")
_OPENERS = ("fronting", "opener", "without", "at", "from", "in", "for")
# With one of these the phrase may be a condition of the order, or a part of it.
_OF_THE_ORDER = (
    "mishap", "if", "option", "proviso", "temporary", "name", "row", "spec", "amendment", "price",
    "qty", "total", "except", "extend", "limit", "quota", "free", "section", "article",
)  # fmt: skip
_LINKS = ("and", "but", "и", "но")
_LONGEST_OBJECT = 5


def hide_side_phrases(tokens: list[Token]) -> None:
    starts = [at for at in range(len(tokens)) if starts_sentence(tokens, at)]
    for start, stop in pairwise([*starts, len(tokens)]):
        sentence = tokens[start:stop]
        for span in (*_fronted(sentence), *_kept(sentence)):
            phrase = sentence[span.start : span.stop]
            rest = sentence[: span.start] + sentence[span.stop :]
            if _is_beside_the_point(phrase) and _orders(rest):
                for token in phrase:
                    if token.kind == "word" and not token.has("since", "from_start"):
                        token.cues = _ASIDE


def _fronted(sentence: list[Token]) -> Iterator[range]:
    """ "With the deposit paid, ...", "Спор исчерпан, и ...", "Для снятия претензии цена ..."."""
    cuts = (at for at, t in enumerate(sentence) if t.text in (",", "but") and not t.has("name"))
    cut = next(cuts, None)
    is_opened = sentence[0].has(*_OPENERS) or sentence[0].text == "Как"
    if is_opened and not sentence[0].text.isascii():
        last = next((at for at, t in enumerate(sentence[:cut]) if t.has("topic")), None)
        if last is not None and last < _LONGEST_OBJECT:
            yield range(_end_of_object(sentence, last))
    if cut and (is_opened or any(t.text in _LINKS for t in sentence[cut : cut + 2])):
        yield range(cut)


def _kept(sentence: list[Token]) -> Iterator[range]:
    """ "With no change to the payment terms", "при сохранении гарантии"."""
    for at, token in enumerate(sentence):
        if token.text.lower() not in ("with", "without", "без", "при"):
            continue
        after = sentence[at + 1 : at + _LONGEST_OBJECT + 1]
        last = next((place for place, t in enumerate(after, at + 1) if t.has(*_SUBJECTS)), None)
        if last and (after[0].has("keep") or after[0].text in ("affecting", "altering")):
            yield range(at, _end_of_object(sentence, last))


def _end_of_object(sentence: list[Token], last: int) -> int:
    """Takes in the rest of "payment terms" and of "порядка оплаты"."""
    after = sentence[last + 1 : last + 2]
    hangs_on = any(
        token.cues == sentence[last].cues
        or (
            analyse(token.text).part == "noun"
            and "gent" in cases_of(token.text)
            and (token.has("cost") or analyse(sentence[last].text).part == "adjective")
        )
        for token in after
    )
    return last + 1 + hangs_on


def _is_beside_the_point(phrase: list[Token]) -> bool:
    is_awaited = not any(token.has("topic") for token in phrase)
    has_its_own = any(
        t.figure
        or t.quote
        or t.is_site
        or t.has(*_OF_THE_ORDER)
        or (t.has("when", "later") and t.text.isascii() and is_awaited)
        or (t.has(*ACTIONS) and not t.has("now"))
        for t in phrase
    )
    return any(token.has(*_SUBJECTS) for token in phrase) and not has_its_own


def _orders(rest: list[Token]) -> bool:
    if any(token.has("topic") for token in rest[:4]):
        return False
    is_named = any(token.has("name", "row", "all", "price", "contract") for token in rest)
    acts = any(token.has(*ACTIONS) for token in rest)
    return (is_named and acts) or (
        any(token.has("name") for token in rest) and any(token.figure for token in rest)
    )
