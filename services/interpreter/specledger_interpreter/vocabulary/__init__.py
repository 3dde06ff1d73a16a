"""Each language's words for tables, totals and kinds of document.

A folder is a language. In its files each key is a cue, and its value lists regular expressions
that match from the start of a word, ignoring case. All languages are tried at once, since many
documents are bilingual.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_CYRILLIC = re.compile("[а-яА-Я]")
# Typists leave the dots off «ё». It may stand alone or in a character class.
_YO = re.compile(r"ё|(?<!\\)\[[^\[\]]*\]")
_LATIN = re.compile("[a-zA-Z]")


@cache
def _entries() -> dict[str, list[str]]:
    entries: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted(Path(__file__).parent.glob("*/*.toml")):
        for group, cues in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for name, patterns in cues.items():
                entries[f"{group}.{name}"] += patterns
    return dict(entries)


@cache
def cue(name: str) -> re.Pattern[str]:
    """The pattern for a cue such as `column.price`."""
    patterns = _YO.sub(_with_plain_e, "|".join(_entries()[name]))
    return re.compile(rf"(?<![^\W\d_])(?:{patterns})", re.IGNORECASE)


def _with_plain_e(found: re.Match[str]) -> str:
    return "[её]" if found[0] == "ё" else found[0].replace("ё", "её")


def says(text: str, name: str) -> bool:
    return cue(name).search(text) is not None


def opens_with(text: str, name: str) -> bool:
    return cue(name).match(text) is not None


def first_said(text: str, group: str, names: Iterable[str]) -> str | None:
    """The first of `names` whose cue in `group` the text has."""
    return next((name for name in names if says(text, f"{group}.{name}")), None)


def language_of(text: str) -> str | None:
    """Russian text is full of Latin brand names, so a fifth in Cyrillic makes it Russian."""
    cyrillic, latin = len(_CYRILLIC.findall(text)), len(_LATIN.findall(text))
    return None if not cyrillic + latin else "ru" if cyrillic * 4 >= latin else "en"


def warm_up() -> None:
    for name in _entries():
        cue(name)
