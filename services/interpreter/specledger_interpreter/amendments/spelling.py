"""Whether two names differ only as one typist's differs from another's."""

import re

from specledger_common.folding import fold_name
from specledger_interpreter.vocabulary import opens_with

_LOOK_ALIKES = str.maketrans("авекмнорстху", "abekmhopctxy")
_REMARK = re.compile(r"(.+?) ?\(([^()]+)\)\W*")
_CUT_WORD = re.compile(r"([^\W\d_]{3,})\.")
# Shorter words that differ by a letter are often different words.
_SHORTEST_MISTYPED = 7


def is_respelled(name: str, of: str) -> bool:
    """It has look-alike letters, words cut short with a dot, or a remark such as "(revised)"."""
    remark = _REMARK.fullmatch(name)
    if remark and opens_with(remark[2], "purpose.changed_row"):
        name = remark[1]
    ours, theirs = _words(name), _words(of)
    cut = {word for found in _CUT_WORD.findall(name) for word in _words(found)}
    return len(ours) == len(theirs) and all(
        own == other or (own in cut and other.startswith(own))
        for own, other in zip(ours, theirs, strict=True)
    )


def is_mistyped(name: str, of: str) -> bool:
    """One long word has a letter too many, too few, wrong or out of turn, after its first."""
    ours, theirs = _words(name), _words(of)
    unlike = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(unlike) != 1:
        return False
    short, long = sorted(unlike[0], key=len)
    if len(long) < _SHORTEST_MISTYPED or not (short + long).isalpha() or short[0] != long[0]:
        return False
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    is_swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return is_swapped or long[at + 1 :] in (short[at:], short[at + 1 :])


def is_reordered(name: str, of: str) -> bool:
    return sorted(_words(name)) == sorted(_words(of))


def _words(name: str) -> list[str]:
    return fold_name(name).translate(_LOOK_ALIKES).split()
