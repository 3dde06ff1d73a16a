"""Base forms of Russian and English words, cached. They never go into a stored key."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

_CYRILLIC = re.compile("[а-яё]")
_RUSSIAN_SUFFIX = re.compile(
    "(?<=.{4})(?:ирование|ировать|ировка|ование|овать|овка|ение|ание|очный|ичный|ический|"
    "альный|ьный|[ое]в(?:ый|ой)|ск(?:ий|ой)|я?н{1,2}(?:ый|ой|ий)|[иыо]й|[аяие]ть(?:ся)?|"
    "ия|ие|[ое]к|ка|[аяоеьыий])$"
)
_ENGLISH_SUFFIX = re.compile(r"(?<=.{3})(?:ations?|ings?|ied|ies|ed|es|(?<!s)s|e|y)$")
_LIKELY = 0.08
_PROPER = {"Geox", "Surn", "Name", "Patr"}


class Word(NamedTuple):
    # Every likely dictionary form, the likeliest first.
    lemmas: tuple[str, ...]
    # What it shares with its derivatives: "серверный" and "сервер", "sweeping" and "sweeps".
    stem: str
    # `noun`, `adjective`, `verb`, `participle` or `other`; None where words do not show it.
    part: str | None
    nominative: bool = True
    is_imperative: bool = False


def is_cyrillic(word: str) -> bool:
    return _CYRILLIC.search(word) is not None


def lemma(word: str) -> str:
    return analyse(word).lemmas[0]


def stem(word: str) -> str:
    return analyse(word).stem


def other_stems(word: str) -> list[str]:
    """The stems of a Russian word's less likely readings."""
    lemmas = () if word.isascii() else analyse(word).lemmas[1:]
    return [_RUSSIAN_SUFFIX.sub("", form, 1) for form in lemmas]


@lru_cache(maxsize=100_000)
def analyse(word: str) -> Word:
    word = word.lower().replace("ё", "е")
    if not word.isalpha():
        return Word((word,), word, "other")
    return _russian(word) if is_cyrillic(word) else _english(word)


@lru_cache(maxsize=20_000)
def cases_of(word: str) -> frozenset[str]:
    """The grammatical cases that a Russian word may stand in."""
    return frozenset(str(parse.tag.case) for parse in morphology().parse(word) if parse.tag.case)


@lru_cache(maxsize=20_000)
def is_plural(word: str) -> bool:
    """It may be one, as "цены" may."""
    if word.isascii():
        return word.endswith("s") and not word.endswith("ss")
    return any(parse.tag.number == "plur" for parse in morphology().parse(word.lower())[:3])


def warm_up() -> None:
    """Loads the Russian dictionary now, and not within the first document."""
    morphology()


@cache
def morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


def _russian(word: str) -> Word:
    parses = morphology().parse(word)
    # "Ковров" is a town and a surname too.
    parses = [parse for parse in parses if not parse.tag.grammemes & _PROPER] or parses
    likely = [parses[0], *(parse for parse in parses[1:] if parse.score >= _LIKELY)]
    lemmas = tuple(dict.fromkeys(parse.normal_form.replace("ё", "е") for parse in likely))
    parts = {"NOUN": "noun", "ADJF": "adjective", "VERB": "verb", "INFN": "verb", "PRTS": "verb"}
    parts["PRTF"] = "participle"
    tag = parses[0].tag
    part = "other" if "Apro" in tag or "Anum" in tag else parts.get(str(tag.POS), "other")
    nominative = any(parse.tag.case in ("nomn", None) for parse in parses)
    is_imperative = all(parse.tag.mood == "impr" for parse in likely)
    return Word(lemmas, _RUSSIAN_SUFFIX.sub("", lemmas[0], 1), part, nominative, is_imperative)


def _english(word: str) -> Word:
    forms = []
    for ending, replacements in (("ies", "y"), ("ied", "y"), ("s", ""), ("es", "")):
        if word.endswith(ending) and len(word) > len(ending) + 1 and not word.endswith("ss"):
            forms.append(word[: -len(ending)] + replacements)
    for ending in ("ed", "ing"):
        if word.endswith(ending) and len(root := word[: -len(ending)]) > 2:
            forms += [root, root + "e", *([root[:-1]] if root[-1] == root[-2] else [])]
    root = re.sub(r"(?<=...)(.)\1$", r"\1", _ENGLISH_SUFFIX.sub("", word, 1))
    return Word((*forms, word), root, None)
