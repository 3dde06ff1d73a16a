"""The bounds of the noun phrase that stands just before some figures, or just after a count."""

from dataclasses import dataclass

from specledger_interpreter.amendments.cues import FIELDS
from specledger_interpreter.amendments.declension import in_nominative
from specledger_interpreter.amendments.tokens import QUOTES, Token, tokenize
from specledger_interpreter.lemmas import analyse, cases_of

_LONGEST = 18
# They join a name to its figures.
_LINKS = ("priced", "estimated", "charged", "allowed", "billed", "valued", "rated", "payable")
_PREPOSITIONS = ("in", "by", "at", "from", "to", "unto", "fronting", "among", "each", "instead")
# No name has these words in it.
_FOREIGN = (
    "spec", "contract", "annex", "amendment", "pronoun", "this", "new", "extra", "modal", "same",
    "total", "determiner", "not", "price", "sum", "all", "row", "keep", "reason", "is",
    "company",
)  # fmt: skip
_BEFORE_FIGURES = (*FIELDS, *_PREPOSITIONS, "breakdown", "measure", "of", "determiner", "same")


@dataclass(frozen=True)
class Phrase:
    first: int
    last: int
    # As a table would print it, but for its first letter.
    text: str


def is_a_name(text: str) -> bool:
    """ "НДС не облагается" and "Цена Контракта составляет" are sentences, and name nothing."""
    tokens = [token for token in tokenize(text) if token.kind == "word"]
    is_a_sentence = any(_is_a_verb(token) and token.cues for token in tokens)
    is_run_on = bool(tokens) and (
        tokens[-1].text.lower() in _LINKS
        or (tokens[-1].has("put", "add") and tokens[-1].text.endswith("s") and len(tokens) == 2)
    )
    return not (
        is_a_sentence
        or is_run_on
        or any(token.has("tax", "total") and not text.isascii() for token in tokens[:1])
    )


def russian_before(tokens: list[Token], text: str, start: int, figures: int) -> Phrase | None:
    last = _last_word(tokens, start, figures)
    stops = (at for at in range(last, start - 1, -1) if _ends_a_lead(tokens, at))
    for first in range(next(stops, start - 1) + 1, last + 1):
        if cases := _cases_of_a_name(tokens, first):
            return _declined(tokens, text, first, last, cases)
    return None


def russian_after(tokens: list[Token], text: str, count: int, price: int) -> Phrase | None:
    """ "Один диван офисный стоимостью": after other counts a noun takes the genitive."""
    figure = tokens[count].figure
    if figure is None or figure.value != 1 or not tokens[count + 1].is_content:
        return None
    return _declined(tokens, text, count + 1, _last_word(tokens, count, price), ("nomn", "accs"))


def english_after(tokens: list[Token], text: str, count: int, price: int) -> Phrase | None:
    """ "26 nr Hardwood window boards at", "40 rolls of vapor barrier at"."""
    first = count + 1
    is_counted_in = any(token.has("of") for token in tokens[first + 1 : first + 2])
    first += 2 * is_counted_in
    if (
        any(t.text in _LINKS for t in tokens[first + 1 : first + 2])
        and tokens[first].text.islower()
    ):
        # "250 attendances priced at".
        return None
    while first < price and _is_a_lead(tokens[first]):
        first += 1
    last = first
    while last + 1 < price and not _ends_an_english_name(tokens, last + 1):
        last += 1
    if first >= price or (last == first and tokens[first].text.islower() and not is_counted_in):
        return None
    is_a_unit = tokens[first].text.islower() and tokens[last].text.endswith("ed")
    return None if is_a_unit else _phrase(tokens, text, first, _without_a_code(tokens, first, last))


def english_before(tokens: list[Token], text: str, start: int, figures: int) -> Phrase | None:
    """From its capital letter, or else from the verb or the article before it."""
    last = _last_word(tokens, start, figures)
    first = last
    while first > start and not _opens_an_english_name(tokens, first):
        first -= 1
    if first and tokens[first - 1].figure and tokens[first].text.islower():
        return None
    commas = [at for at in range(first, last) if tokens[at].text == ","]
    if commas and all(token.has("plain") for token in tokens[first : commas[0]]):
        # "For the avoidance of doubt, ...".
        first = start = commas[0] + 1
    is_opened = first > start and _opens_an_english_name(tokens, first)
    is_listed = first == start and not any(t.has(*_FOREIGN) for t in tokens[start : last + 1])
    return _phrase(tokens, text, first, last) if is_opened or is_listed else None


def _is_a_lead(token: Token) -> bool:
    is_a_unit = token.has("unit") and token.text.islower()
    return is_a_unit or token.has("extra", "new", "of", "determiner", "number")


def _ends_an_english_name(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if token.text == ",":
        return not (tokens[at + 1].figure and tokens[at + 2].has("unit"))
    is_a_word = token.has("at", "for", "opener", "modal", "is", "from", "to", "sum", "and")
    is_a_word = is_a_word or token.has("extra")
    return token.text in (";", ":", *_LINKS) or (is_a_word and token.text != "x")


def _opens_an_english_name(tokens: list[Token], at: int) -> bool:
    token, before = tokens[at], tokens[at - 1]
    if before.text in ":;—–" or before.text in QUOTES or before.text in ("a", "an", "the"):
        return token.kind != "mark"
    is_capital = token.text[0].isupper() and not token.text.isupper()
    is_after_a_verb = before.has("supply", "add", "put", "replace") and before.text != "also"
    is_after_a_verb = is_after_a_verb and (is_capital or not token.cues)
    return is_after_a_verb or (is_capital and (before.text.islower() or before.text == ","))


def _last_word(tokens: list[Token], start: int, figures: int) -> int:
    """The last token before the words that lead up to the figures."""
    last = figures - 1
    while last > start and (
        (tokens[last].kind == "mark" and tokens[last].text not in ")+")
        or tokens[last].has(*_BEFORE_FIGURES)
        or (tokens[last].has("unit") and tokens[last - 1].text in ",|—–")
        or tokens[last].text in _LINKS
        or _is_a_link(tokens, last)
        or (tokens[last].has("plain", "intent", "is") and analyse(tokens[last].text).part != "verb")
    ):
        last -= 1
    labelled = (
        at
        for at in range(start + 1, last)
        if tokens[at].text == "," and tokens[at + 1].has("qty", "measure", "price", "cost")
    )
    last = min((at - 1 for at in labelled if last - at < 5), default=last)
    # The "fee" of "Call-out fee, 10 at" is the name's own.
    while last + 2 < figures and tokens[last + 1].has(*FIELDS) and tokens[last + 1].text.isascii():
        last += 1
    return _without_a_code(tokens, start, last)


def _without_a_code(tokens: list[Token], first: int, last: int) -> int:
    """Leaves off a closing "(ref. HD-2)" or ", арт. 4410"."""
    for at in range(last - 1, max(last - 8, first), -1):
        if tokens[at].text in ",(":
            code = tokens[at + 1 : last + 1]
            is_bare = code[0].text.isupper() and code[-1].text == ")" and code[-2].kind == "label"
            return at - 1 if code[0].has("code", "row", "section") or is_bare else last
    return last


def _ends_a_lead(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    is_between_digits = (
        0 < at < len(tokens) - 1 and tokens[at - 1].end == token.start == tokens[at + 1].start - 1
    )
    if token.kind == "mark":
        return token.text in ":;—–" and not is_between_digits
    return (
        (token.text in ("и", "а") and tokens[at - 1].text.endswith((")", ".")))
        or _is_a_verb(token)
        or (token.has("add") and token.text.endswith("ив"))
    )


def _is_a_verb(token: Token) -> bool:
    return token.kind == "word" and analyse(token.text).part == "verb" and not token.has("unit")


def _cases_of_a_name(tokens: list[Token], at: int) -> tuple[str, ...]:
    """The cases that a name opening here may stand in. Empty where none opens here."""
    token = tokens[at]
    is_nominal = token.is_content or token.has("unit", "topic", "logistics", "label", "number")
    if token.kind != "word" or not is_nominal or token.has(*_FOREIGN, "goods", "supply"):
        return ()
    before = tokens[max(at - 3, 0) : at]
    if any(t.has("goods") for t in before[-2:-1]) and before[-1].text == "по":
        return ("datv",)
    if before and (before[-1].text.startswith("услуг") or before[-1].text == "счет"):
        return ("gent",)
    lead = [t for t in before if analyse(t.text).part != "adjective" or t.cues][-1:]
    if any(t.text == "на" for t in lead) and any(t.has("replace") for t in before):
        return ("accs",)
    is_dependent = any(
        t.has(*_PREPOSITIONS) or (analyse(t.text).part == "noun" and t.text.islower()) for t in lead
    )
    is_added_with = any(t.has("add", "replace") for t in before)
    cases = ("nomn", "accs", "ablt") if is_added_with else ("nomn", "accs")
    is_a_party = token.text.istitle() and at > 0 and _is_a_verb(tokens[at + 1])
    return () if is_dependent or is_a_party or cases_of(token.text).isdisjoint(cases) else cases


def _declined(
    tokens: list[Token], text: str, first: int, last: int, cases: tuple[str, ...]
) -> Phrase | None:
    phrase = _phrase(tokens, text, first, last)
    name = phrase and in_nominative(phrase.text, cases)
    return Phrase(first, last, name) if name else None


def _phrase(tokens: list[Token], text: str, first: int, last: int) -> Phrase | None:
    words = tokens[first : last + 1]
    marks = [token.text for token in words]
    if not 0 < len(words) <= _LONGEST or marks.count("(") != marks.count(")"):
        return None
    if sum(mark in QUOTES for mark in marks) % 2 or ": " in text[words[0].start : words[-1].end]:
        return None
    if any(
        t.kind in ("date", "reference")
        or t.has(*_FOREIGN)
        or (t.has("plain") and t.text.istitle() and t is not words[0])
        or (t.figure and t.figure.currency)
        for t in words
    ):
        return None
    return Phrase(first, last, text[words[0].start : words[-1].end])


def _is_a_link(tokens: list[Token], at: int) -> bool:
    """The "budgeted" of ", budgeted at 360 hours"."""
    is_a_participle = tokens[at].text.islower() and tokens[at].text.endswith("ed")
    return is_a_participle and tokens[at - 1].text == "," and tokens[at + 1].text in ("at", "for")
