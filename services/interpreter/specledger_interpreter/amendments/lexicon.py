"""The cues that words carry, from the plain data in `words/`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

from specledger_interpreter.lemmas import analyse

LANGUAGES = ("ru", "en")
NO_CUES: frozenset[str] = frozenset()

_PATTERN_WORD = re.compile(r"[^\W_]+\*?|[/#№@×&]")


@dataclass
class _Node:
    cues: frozenset[str] = NO_CUES
    following: dict[str, "_Node"] = field(default_factory=dict)


def find_cues(words: list[str]) -> list[frozenset[str]]:
    """Each word's cues: those of the longest phrase that it is part of. "" breaks a phrase."""
    found = [NO_CUES] * len(words)
    start = 0
    while start < len(words):
        cues, length = _longest_phrase(words, start)
        found[start : start + length] = [cues] * length
        start += length
    return found


@cache
def name_prefixes() -> tuple[str, ...]:
    lists = (_words_of(language)["names"]["prefixes"] for language in LANGUAGES)
    return tuple(prefix for text in lists for prefix in re.findall(r"\w+", text))


def _longest_phrase(words: list[str], start: int) -> tuple[frozenset[str], int]:
    nodes, best = [_phrases()[0]], (NO_CUES, 1)
    for at in range(start, len(words)):
        forms = _forms(words[at])
        nodes = [node.following[form] for node in nodes for form in forms if form in node.following]
        if not nodes:
            break
        if cues := NO_CUES.union(*(node.cues for node in nodes)):
            best = cues, at - start + 1
    return best


@lru_cache(maxsize=100_000)
def _forms(word: str) -> tuple[str, ...]:
    """The pattern words that this word answers to."""
    if not word:
        return ()
    known = _phrases()[1]
    lemmas = analyse(word).lemmas
    # "Передаётся" does not begin as its infinitive does.
    whole = {word, *lemmas[:1]} if analyse(word).part == "verb" else {word}
    prefixes = (each[:size] + "*" for each in whole for size in range(3, min(len(each), 20) + 1))
    return tuple(form for form in {word, *lemmas, *prefixes} if form in known)


@cache
def _words_of(language: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "words" / f"{language}.toml").read_text("utf-8"))


@cache
def _phrases() -> tuple[_Node, set[str]]:
    root, known = _Node(), set()
    for language in LANGUAGES:
        for group, entries in _words_of(language).items():
            for name, phrases in entries.items() if group != "names" else ():
                cues = {name} if group == "cues" else {group, f"{group}:{name}"}
                for phrase in phrases.split(","):
                    node = root
                    for word in _PATTERN_WORD.findall(phrase):
                        node = node.following.setdefault(word, _Node())
                        known.add(word)
                    node.cues |= cues
    return root, known
