"""Finds the loose words of `words/hints.toml` in a clause."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse

# The kinds of hint that each token is a part of, by its position.
Hints = dict[int, set[str]]

VERBS = ("up", "down", "set", "delete", "add", "rename")
_PATTERN_WORD = re.compile(r"[^\W_]+\*?")


def find_hints(tokens: list[Token]) -> Hints:
    places = [at for at, token in enumerate(tokens) if token.text not in "-."]
    found = defaultdict(set)
    for kind, phrase in _phrases():
        for start in range(len(places) - len(phrase) + 1):
            if _answers_to(tokens[places[start]], phrase[0]):
                span = places[start : start + len(phrase)]
                if all(map(_answers_to, (tokens[at] for at in span), phrase)):
                    for at in span:
                        found[at].add(kind)
    return dict(found)


def _answers_to(token: Token, pattern: str) -> bool:
    if token.kind != "word" or token.quote:
        return False
    word = token.text.lower().replace("ё", "е")
    if pattern.endswith("*"):
        return word.startswith(pattern[:-1])
    return pattern == word or pattern in analyse(word).lemmas


@cache
def _phrases() -> list[tuple[str, list[str]]]:
    languages = tomllib.loads((files(__package__) / "words" / "hints.toml").read_text("utf-8"))
    return [
        (kind, _PATTERN_WORD.findall(phrase))
        for kinds in languages.values()
        for kind, phrases in kinds.items()
        for phrase in phrases.split(",")
    ]
