"""Words that stand for a word of a name without sharing its stem."""

import re
from itertools import takewhile

from specledger_common.number_words import NUMBER_WORDS
from specledger_interpreter.amendments.index import key_of, keys_of, measure_key
from specledger_interpreter.lemmas import analyse

_WORD = re.compile(r"[^\W\d_]+")
_NUMERALS = sorted((w for w in NUMBER_WORDS if w.endswith(("и", "х", "сорока"))), reverse=True)
_NUMERAL = re.compile("|".join(_NUMERALS))
_SHORTEST_ROOT = 4
_LONGEST_ENDING = 6
_PREFIXES = ("пере", "пред", "авто", "внут", "элек", "проф", "прод", "пром", "прои", "само")
# Only a long compound is known by its initials.
_SHORTEST_COMPOUND = 14


def is_akin(word: str, beside: list[str], name: str) -> bool:
    """`beside` is the word with its neighbours."""
    return any(
        is_derived(word, own) or _is_spelled_out(own, word, beside) for own in _WORD.findall(name)
    )


def is_derived(word: str, other: str) -> bool:
    """ "Телячий" and "телята": an adjective and a noun of one root."""
    letters = zip(word.lower(), other.lower(), strict=False)
    if word.isascii():
        # "Interpreters" and "interpreting", "suburban" and "suburbs".
        stems = [re.sub(r"(?:ers?|ors?|an|al|ing|s)$", "", each.lower()) for each in (word, other)]
        return stems[0] == stems[1] and len(stems[0]) > _SHORTEST_ROOT
    root = len(list(takewhile(lambda pair: pair[0] == pair[1], letters)))
    if root < _SHORTEST_ROOT or max(len(word), len(other)) - root > _LONGEST_ENDING:
        return False
    return {analyse(word).part, analyse(other).part} == {"noun", "adjective"}


def abbreviates(letters: str, name: str) -> bool:
    """ "ЭКГ" of "Электрокардиограмма"."""
    pattern = "[а-я]{3,}".join(letters.lower())
    words = (word for word in _WORD.findall(name.lower()) if len(word) >= _SHORTEST_COMPOUND)
    return len(letters) > 2 and any(re.match(pattern, word) for word in words)


def _is_spelled_out(acronym: str, word: str, beside: list[str]) -> bool:
    """ "Техническое обслуживание" for the "ТО" of a name."""
    if not (acronym.isupper() and 1 < len(acronym) < 4):
        return False
    runs = (beside[at : at + len(acronym)] for at in range(len(beside)))
    return any(
        word in run and "".join(one[0] for one in run if len(one) > 3).upper() == acronym
        for run in runs
    )


def has_word(heading: str, word: str) -> bool:
    return key_of(word) in keys_of(heading) or any(
        is_derived(word, own) or (len(own) > 4 and word.istitle() and word[:-1] == own[:-1])
        for own in _WORD.findall(heading)
    )


def shares_a_root(word: str, name: str) -> bool:
    """ "Ручная" and "вручную", "монтируемых" and "монтаж": enough only to tell namesakes apart."""
    root = word.lower()[:_SHORTEST_ROOT]
    if word.isascii() or len(word) <= _SHORTEST_ROOT or root in _PREFIXES:
        return False
    is_an_epithet = analyse(word).part in ("adjective", "participle")
    return is_an_epithet and any(
        own.startswith((root, f"в{root}")) and analyse(own).part != "adjective"
        for own in _WORD.findall(name.lower())
    )


def measure_in_a_word(word: str) -> str:
    """The key that "двадцатитонный" shares with "20 т", or none."""
    number, rest = 0, word.lower().replace("ё", "е")
    while found := _NUMERAL.match(rest):
        number, rest = number + NUMBER_WORDS[found[0]], rest[found.end() :]
    return measure_key(str(number), rest) if number and len(rest) > 4 else ""


def has_its_root(word: str, name: str) -> bool:
    """ "Эвакуатор" and "эвакуация", "physio" and "physiotherapy": only a price can bear it out."""
    root = word.lower()[: _SHORTEST_ROOT + 1 + word.isascii()]
    is_long = len(root) > _SHORTEST_ROOT and not root.startswith(_PREFIXES)
    return is_long and any(own.startswith(root) for own in _WORD.findall(name.lower()))
