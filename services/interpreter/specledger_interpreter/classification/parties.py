"""The parties that a document names, with their roles and tax ids."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache

from specledger_common.folding import fold_name
from specledger_common.reading import Party
from specledger_interpreter.passages import Passage
from specledger_interpreter.vocabulary import cue, says

_MOST_PARTIES = 2
_PREAMBLE_REACH = 15
_LINES_ABOVE_TAX_ID = 12
_ID = re.compile(r"[\s:.№#]*((?:[A-Z]{2} ?)?\d[\d-]{6,13}\d)(?!\d)")


@cache
def _names() -> re.Pattern[str]:
    form, person, authority, suffix = (
        f"(?i:{cue(f'party.{name}').pattern})" for name in ("form", "person", "authority", "suffix")
    )
    capitalised = r"(?!(?i:and|between|the|by|this|parties|whereas)\b)[A-Z][\w'’-]*"
    return re.compile(
        rf"(?P<form>{form})[^«\"“,;()]{{0,120}}?[«\"“]"
        rf"(?P<quoted>[^«»\"“”]{{2,120}}(?:(?<= )[«\"“](?=\w)[^»\"”]{{2,80}})?)[»\"”]"
        rf"|{person} (?P<person>[А-ЯЁ][а-яё-]+(?: [А-ЯЁ](?:[а-яё]+|\.)){{0,2}}(?:[А-ЯЁ]\.)?)"
        rf"|(?=[A-ZА-Я]){authority}"
        rf"|\b{capitalised}(?: (?:& )?{capitalised}){{0,6}},? (?=[A-Z]|plc){suffix}"
    )


def find_parties(head: list[str], everything: Iterable[Passage]) -> list[Party]:
    """The first two that the head names. A line that names two is preferred, being the preamble."""
    named = [list(_parties_in(line)) for line in head]
    preamble = next((found for found in named if len(found) >= _MOST_PARTIES), [])
    parties: dict[str, Party] = {}
    others = (
        (key, party)
        for line, found in zip(head, named, strict=True)
        for key, party in found
        if not _is_a_third_party(party, line)
    )
    for key, party in [*preamble, *others]:
        if len(parties) < _MOST_PARTIES:
            parties.setdefault(key, party)
    parties |= {key: party for key, party in _former_names(head) if key not in parties}
    ids = _tax_ids(parties, everything)
    return [party.model_copy(update={"tax_id": ids.get(key)}) for key, party in parties.items()]


def _is_a_third_party(party: Party, line: str) -> bool:
    """Outside the preamble, a firm may be where the money goes, or who makes the goods."""
    lead = line[: line.find(party.name)][-40:]
    return says(party.name, "party.bank") or says(lead, "party.third")


def _former_names(head: list[str]) -> Iterator[tuple[str, Party]]:
    """A renamed or replaced party is listed under both names, so that its contract is found."""
    for line in (line for line in head[:_PREAMBLE_REACH] if "(" in line or len(line) > 80):
        word = cue("party.formerly").search(line)
        if name := word and _names().search(line, word.end(), word.end() + 150):
            yield (
                fold_name(name["quoted"] or name["person"] or name[0]),
                Party(name=name[0].strip()),
            )


def _parties_in(line: str) -> Iterator[tuple[str, Party]]:
    """Each with the words by which it is known again, whatever its legal form is shortened to."""
    found = list(_names().finditer(line))
    role_leads = bool(found) and says(line[: found[0].start()][-20:], "party.role")
    for at, name in enumerate(found):
        core = name["quoted"] or name["person"] or name[0]
        before = line[max(0, name.start() - 25) : name.start()]
        after = line[name.end() : found[at + 1].start() if at + 1 < len(found) else None]
        role = cue("party.role").search(before if role_leads else after[:200])
        is_bank = says(f"{before} {core}", "party.bank") and role is None
        is_alias = (
            at > 0 and "(" in before and ")" not in before and len(before.split("(")[-1]) < 24
        )
        # "a Delaware Corporation" and "the laws of the State of Ohio" describe a party.
        is_description = says(line[: name.start()][-40:], "party.describing")
        is_description |= role is None and before.endswith(", ") and says(name[0], "party.place")
        if not (is_bank or is_alias or is_description) and not cue("party.role").fullmatch(core):
            yield fold_name(core), Party(name=name[0].strip(), role=role and role[0].lower())


def _tax_ids(parties: dict[str, Party], everything: Iterable[Passage]) -> dict[str, str]:
    """An id belongs to the party named nearest above it in the same column."""
    ids: dict[str, str] = {}
    above: defaultdict[int | None, deque[str]] = defaultdict(
        lambda: deque(maxlen=_LINES_ABOVE_TAX_ID)
    )
    for passage in everything:
        lines = above[passage.column]
        for label in cue("party.tax_id").finditer(passage.text):
            number = _ID.match(passage.text, label.end())
            owner = _nearest(parties, [*lines, passage.text[: label.start()]]) if number else None
            if number and owner and number[1] not in ids.values():
                ids.setdefault(owner, number[1])
        if len(ids) == len(parties):
            break
        lines.append(passage.text)
    return ids


def _nearest(parties: dict[str, Party], lines: list[str]) -> str | None:
    for at, line in enumerate(reversed(lines)):
        folded = fold_name(line)
        named = sorted(
            (folded.rfind(key), key)
            for key, party in parties.items()
            if key in folded or folded == party.role
        )
        if named:
            return named[-1][1] if at == 0 or len(named) == 1 else None
    return None
