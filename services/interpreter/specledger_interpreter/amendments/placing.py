"""Which sections of the specification a table, or each of its rows, belongs to."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache

from specledger_interpreter.amendments.index import LineIndex, key_of
from specledger_interpreter.amendments.introductions import Introduction
from specledger_interpreter.amendments.references import with_references
from specledger_interpreter.amendments.sections import cited_section
from specledger_interpreter.amendments.tokens import Token, tokenize
from specledger_interpreter.tables import PricedRow, PricedTable
from specledger_interpreter.vocabulary import says

_LONGEST_TITLE = 100
_MOST_SECTIONS = 200
_PAUSES = frozenset("(),;.")
_WITH_PLACE = re.compile(r"(.{3,}?)(?: \((.+)\)|(?:,| [-–—]) ([^,]+))")


def named_sections(introduction: Introduction, index: LineIndex) -> set[str]:
    """The headings that the introduction cites, or whose own words it echoes."""
    tokens = _without_what_stays(introduction.tokens)
    # "Section 2 of Appendix 1": the narrowest reference that is found decides.
    for kind in ("section", "spec", "annex"):
        if cited := _cited([token for token in tokens if token.labels and token.has(kind)], index):
            return cited
    headings, said = _headings(index), _keys(tokens)
    counts = Counter(key for heading in headings for key in _keys_of(heading))
    scores = {
        heading: sum(counts[key] == 1 for key in said & _keys_of(heading)) for heading in headings
    }
    best = max(scores.values(), default=0) if len(headings) > 1 else 0
    is_a_list = any(token.has("and") for token in tokens)
    found = {h for h, score in scores.items() if score and (score == best or is_a_list)}
    return found if best and (is_a_list or len(found) == 1) else set()


def _without_what_stays(tokens: list[Token]) -> list[Token]:
    """ "(Table 1 is unchanged)" names a section that is not meant."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        parts[-1].append(token)
        if token.text in _PAUSES:
            parts.append([])
    kept = [p for p in parts if not says(" ".join(token.text for token in p), "purpose.kept")]
    return [token for part in kept for token in part] or tokens


def new_heading(introduction: Introduction, index: LineIndex) -> str | None:
    """ "Specification No. 3", where the others are headed so and there is none by that number."""
    references = [token for token in introduction.tokens if token.labels and token.has("spec")]
    if len(references) != 1 or _cited(references, index):
        return None
    for heading in _headings(index):
        tokens = with_references(tokenize(heading))
        if tokens and tokens[0].labels and tokens[0].has("spec"):
            return f"{heading.split()[0]} {references[0].labels[0]}"
    return None


def placed_rows(introduction: Introduction, index: LineIndex) -> list[PricedRow]:
    """The rows, each under the specification's own spelling of its section."""
    headings, known = _headings(index), dict[str, str | None]()
    names = {line.name for line in index.live()} if len(headings) > 1 else set()
    rows = []
    for table in introduction.tables:
        caption = _caption_of(table)
        for row in table.rows:
            title = row.values.section or caption
            if title not in known:
                known[title] = _same_heading(title, headings)
            own = caption if len(introduction.tables) > 1 else None
            section = known[title] or row.values.section or own or None
            rows.append(_with_place_from_name(in_section(row, section), headings, names))
    return rows


def _with_place_from_name(row: PricedRow, headings: list[str], names: set[str]) -> PricedRow:
    """ "Cleaning (York)" is the line "Cleaning" under the heading "York depot"."""
    parts = _WITH_PLACE.fullmatch(row.values.name or "") if names else None
    if parts is None or parts[0] in names or parts[1] not in names:
        return row
    section = _same_heading(parts[2] or parts[3], headings)
    values = row.values.model_copy(update={"name": parts[1], "section": section})
    return replace(row, values=values) if section else row


def in_section(row: PricedRow, section: str | None) -> PricedRow:
    if section == row.values.section:
        return replace(row)
    return replace(row, values=row.values.model_copy(update={"section": section}))


def section_by_position(introduction: Introduction, index: LineIndex) -> str | None:
    """ "Table 2" or "the second table", where the headings carry no numbers."""
    tokens, headings = introduction.tokens, _headings(index)
    labels = [label for token in tokens if token.has("section") for label in token.labels]
    labels += filter(None, (token.variant("ordinal") for token in tokens))
    place = int(labels[0]) if len(labels) == 1 and labels[0].isdecimal() else 0
    return headings[place - 1] if 0 < place <= len(headings) else None


def _cited(references: list[Token], index: LineIndex) -> set[str]:
    return {line.section for line in index.live(cited_section(references, index)) if line.section}


def _headings(index: LineIndex) -> list[str]:
    return list(index.by_section)[:_MOST_SECTIONS]


def _caption_of(table: PricedTable) -> str:
    title = table.caption.rpartition("\n")[2]
    is_a_sentence = title.endswith((":", ".")) and len(title.split()) > 8
    is_a_sentence = is_a_sentence or (title.endswith(".") and says(title, "purpose.kept"))
    return "" if len(title) > _LONGEST_TITLE or is_a_sentence else title.rstrip(":.")


def _same_heading(title: str, headings: list[str]) -> str | None:
    if not title or title in headings:
        return title or None
    ours = _keys_of(title)
    fitting = [
        heading
        for heading in headings
        if ours and (theirs := _keys_of(heading)) and (ours <= theirs or theirs <= ours)
    ]
    return fitting[0] if len(fitting) == 1 else None


@lru_cache(maxsize=1024)
def _keys_of(heading: str) -> frozenset[str]:
    tokens = with_references(tokenize(heading))
    labels = {f"{key_of(t.text[:4])}#{label}" for t in tokens for label in t.labels}
    return _keys(tokens) | labels | {f"#{token.text}" for token in tokens if token.kind == "label"}


def _keys(tokens: list[Token]) -> frozenset[str]:
    words = (t for t in tokens if t.is_content or (t.kind == "word" and t.has("period", "name")))
    return frozenset(key_of(token.text) for token in words if len(token.text) > 2)
