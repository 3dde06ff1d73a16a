"""The lines of a section, a site or a separate document that a statement cites."""

from itertools import pairwise

from specledger_interpreter.amendments.headings import cited_section
from specledger_interpreter.amendments.index import (
    LineIndex,
    key_of,
    keys_of,
    pair_key,
)
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import QUOTES, starts_sentence

__all__ = ["cited_section", "described_section"]


def described_section(statement: Statement, index: LineIndex) -> set[str]:
    """The lines of the one section that the statement cites, or whose heading it echoes."""
    if cited := cited_section(statement.references("section", "spec", "annex"), index):
        return cited
    said = {
        key_of(token.text)
        for token in statement.tokens
        if token.is_content or token.has("period", "name", "label")
    }
    tokens = statement.passage.tokens
    # The numbers of "причал № 1" and "Alternate 1".
    pairs = pairwise(t for t in statement.tokens if t.kind != "mark" and not t.has("number"))
    said |= {
        pair_key(word.text, n.text) for word, n in pairs if n.text.isdecimal() and word.is_content
    }
    said |= _last_site(statement) if points_to_a_place(statement) else set()
    said |= {
        key_of(tokens[at + 2].text)
        for at in statement.where("section")
        if at + 2 < len(tokens) and tokens[at + 1].text in QUOTES
    }
    headings = list(index.by_section)
    shared = frozenset.intersection(*map(keys_of, headings)) if len(headings) > 1 else said
    scores = {heading: len(said & keys_of(heading) - shared) for heading in headings}
    best = [heading for heading, score in scores.items() if score == max(scores.values()) > 0]
    return set(index.by_section[best[0]]) if len(best) == 1 else set()


def points_to_a_place(statement: Statement) -> bool:
    """ "As the depot has closed, the services at that site end"."""
    pairs = pairwise(statement.tokens)
    return any(
        (one.has("pronoun", "this") and other.has("place", "site"))
        or (one.has("goods") and other.text in ("there", "там"))
        for one, other in pairs
    )


def _last_site(statement: Statement) -> set[str]:
    """The words of the sites that the nearest sentence with any names."""
    tokens, keys = statement.passage.tokens, set()
    for at in range(statement.places[-1], -1, -1):
        keys |= {key_of(tokens[at].text)} if tokens[at].is_site else set()
        if keys and starts_sentence(tokens, at):
            break
    return keys
