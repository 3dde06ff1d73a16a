"""Whether two documents are between the same parties."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.fuzz import ratio

from specledger_common.folding import fold_name
from specledger_common.reading import Party

# Part of a numberless contract's stored key, so a word may never be added or removed.
_LEGAL_FORMS = frozenset(
    [
        *("ооо", "оао", "зао", "пао", "ао", "ип", "общество", "ограниченной", "ответственностью"),
        *("акционерное", "публичное", "открытое", "закрытое", "индивидуальный", "предприниматель"),
        *("llc", "llp", "lp", "ltd", "limited", "inc", "incorporated", "corp", "corporation"),
        *("co", "company", "plc", "gmbh", "pty", "jsc", "the", "and"),
    ]
)
_QUOTED = re.compile(r"[«\"“](.+)[»\"”]")
_CYRILLIC = re.compile("[а-я]")
_SAME_SPELLING = 88


@lru_cache(maxsize=4096)
def own_words(name: str) -> tuple[str, ...]:
    """A name without its legal form and initials."""
    quoted = _QUOTED.search(name)
    words = fold_name(quoted[1] if quoted else name).split()
    kept = [w for w in words if w not in _LEGAL_FORMS and (len(w) > 1 or w.isdigit())]
    return tuple(kept or words)


def differ(ours: Sequence[Party], theirs: Sequence[Party], *, scanned: bool = False) -> bool:
    """True only on evidence: each side has a party that the other lacks."""
    if max(len(ours), len(theirs)) < 2:
        return False
    return bool(strangers(ours, theirs, scanned) and strangers(theirs, ours, scanned))


def shared(ours: Sequence[Party], theirs: Sequence[Party], *, scanned: bool = False) -> int:
    """How many of `ours` are shown to be among `theirs`."""
    return sum(any(_same(party, other, scanned) for other in theirs) for party in ours)


def strangers(parties: Sequence[Party], known: Sequence[Party], scanned: bool) -> list[Party]:
    # Names in another alphabet cannot be compared, so only tax ids could tell them apart.
    comparable = _has_cyrillic(parties) == _has_cyrillic(known) or all(
        party.tax_id for party in (*parties, *known)
    )
    if not comparable:
        return []
    return [party for party in parties if not any(_same(party, k, scanned) for k in known)]


def _has_cyrillic(parties: Sequence[Party]) -> bool:
    return any(_CYRILLIC.search(party.name) for party in parties)


def _same(one: Party, other: Party, scanned: bool) -> bool:
    if one.tax_id and other.tax_id:
        if one.tax_id == other.tax_id:
            return True
        # OCR misreads a digit more often than two firms share a name.
        if not scanned:
            return False
    ours, theirs = own_words(one.name), own_words(other.name)
    ours, theirs = _shortened(ours, theirs), _shortened(theirs, ours)
    if set(ours) <= set(theirs) or set(theirs) <= set(ours):
        return True
    same_digits = [w for w in ours if w.isdigit()] == [w for w in theirs if w.isdigit()]
    return same_digits and ratio(" ".join(ours), " ".join(theirs)) >= _SAME_SPELLING


def _shortened(words: tuple[str, ...], like: tuple[str, ...]) -> tuple[str, ...]:
    """ "Торговый дом Альфа" as "ТД Альфа", where the other name has it so."""
    for short in like:
        at = "".join(word[0] for word in words).find(short)
        if at >= 0 and len(short) > 1 and short.isalpha():
            words = (*words[:at], short, *words[at + len(short) :])
    return words
