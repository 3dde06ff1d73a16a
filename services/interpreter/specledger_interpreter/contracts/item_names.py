"""The name of what a sentence prices, as a table would print it."""

import re
from collections.abc import Iterable

from specledger_interpreter.lemmas import analyse, morphology
from specledger_interpreter.passages import Passage
from specledger_interpreter.vocabulary import cue, opens_with, says

LONGEST_NAME = 200

_QUOTED = re.compile(r"[«“\"]([^«»“”\"]{3,150})[»”\"]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_ARTICLE = re.compile(r"(?:[Tt]he|[Aa]n?|[Oo]ne|[Ee]ach) (?=\w)")
_PAUSE = re.compile(r"[,;:] |(?<=\w{3})\. | \(")
_OPENING_PASSAGES = 30


def item_name(words: str, *, is_listed: bool) -> str | None:
    """From the words before the figures. None where they are a sentence, or name only a price."""
    words = words.strip(" ,:—–-")
    is_about = says(words, "party.role") or says(words, "prose.pricing")
    if (quoted := _QUOTED.fullmatch(words)) or (is_about and (quoted := _QUOTED.search(words))):
        return quoted[1]
    if (price := cue("prose.price_of").match(words)) and not is_listed:
        return as_name(words[price.end() :], ("accs", "gent") if " за " in price[0] else ("gent",))
    if sold := cue("prose.sold").search(words):
        return as_name(words[: sold.start()])
    is_a_price = opens_with(words, "prose.bare_price") or (
        not is_listed and opens_with(words, "prose.pricing")
    )
    is_a_name = _WORD.search(words) and not (is_a_price or _is_a_sentence(words))
    return words[:LONGEST_NAME] if is_a_name else None


def as_name(words: str, cases: tuple[str, ...] = ()) -> str | None:
    """Words from within a sentence, which stand in one of `cases` if they are Russian."""
    words = words.strip(" ,.;:—–-")
    words = words[found.end() :] if (found := _ARTICLE.match(words)) else words
    if not _WORD.search(words) or _is_a_sentence(words) or opens_with(words, "prose.generic"):
        return None
    if quoted := _QUOTED.fullmatch(words):
        return quoted[1]
    heads = (_in_nominative(words.split(" "), case) for case in cases if not words.isascii())
    return next(filter(None, heads), words)[:LONGEST_NAME]


def name_opening(words: str) -> str | None:
    """The object with which the rest of a sentence opens."""
    return as_name(cue("prose.subject_end").split(_PAUSE.split(words)[0])[0], ("accs",))


def subject_of(passages: Iterable[Passage]) -> str | None:
    """What the opening clauses say is to be done, for a price that names nothing itself."""
    for _, passage in zip(range(_OPENING_PASSAGES), passages, strict=False):
        if duty := cue("prose.undertakes").search(passage.text):
            rest = passage.text[duty.end() :]
            if name := name_opening(rest):
                return name[0].upper() + name[1:]
    return None


def _is_a_sentence(words: str) -> bool:
    if says(words, "prose.verb") or cue("party.role").fullmatch(words.removeprefix("The ")):
        return True
    russian = (word for word in _WORD.findall(words) if not word.isascii())
    return any(analyse(word).part == "verb" for word in russian)


def _in_nominative(words: list[str], case: str) -> str | None:
    """The adjectives and the noun that they agree with, if all of them stand in this case."""
    for at, word in enumerate(words):
        parses = morphology().parse(word)
        fitting = [
            p for p in parses if p.tag.case == case and p.tag.POS in ("NOUN", "ADJF", "PRTF")
        ]
        form = fitting[0].inflect({"nomn"}) if fitting else None
        if form is None:
            return None
        words[at] = form.word.capitalize() if word.istitle() else form.word
        if form.tag.POS == "NOUN":
            return " ".join(words)
    return None
