"""A line's name, printed in full, whatever its figures and small words may mean."""

from specledger_interpreter.amendments.index import LineIndex, atoms_of, key_of
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import Token

_MOST_LINES = 60
_FEWEST_WORDS = 3


def with_literal_names(
    mentions: list[Mention], tokens: list[Token], text: str, index: LineIndex
) -> list[Mention]:
    """One whole mention in place of the pieces that such a name was found in."""
    lowered = text.lower().replace("\u00a0", " ")
    for mention in [m for m in mentions if len(m.lines) <= _MOST_LINES and not m.whole]:
        names = {index.lines[name_hash].name.lower() for name_hash in mention.lines}
        for name in sorted(names, key=len, reverse=True):
            hits = _span_of(name, lowered, tokens, mention) if mention in mentions else []
            if hits and len(name.split()) >= _FEWEST_WORDS:
                lines = {h for h in mention.lines if index.lines[h].name.lower() == name}
                rest = [other for other in mentions if set(other.hits).isdisjoint(hits)]
                mentions = [*rest, Mention(hits, lines, whole=True, head=mention.head)]
    return mentions


def _span_of(name: str, text: str, tokens: list[Token], mention: Mention) -> list[int]:
    """The tokens of the name, where nothing after it may go on to make it another."""
    place = tokens[mention.first].start
    start = text.find(name, max(place - len(name), 0), place + len(name))
    hits = [at for at, token in enumerate(tokens) if 0 <= start <= token.start < start + len(name)]
    if not hits or tokens[hits[0]].start != start or tokens[hits[-1]].end > start + len(name) + 1:
        return []
    beside = [*tokens[max(hits[0] - 1, 0) : hits[0]], *tokens[hits[-1] + 1 : hits[-1] + 2]]
    quote = tokens[hits[0]].quote
    is_longer = any(
        t.is_content or t.kind == "label" or (quote and t.quote == quote and t.text == ",")
        for t in beside
    )
    return [] if is_longer else hits


def plain_names(tokens: list[Token], index: LineIndex, taken: set[int]) -> list[Mention]:
    """Whole names such as "Договорная работа", no word of which would name a line alone."""
    if len(index.lines) > _MOST_LINES:
        return []
    said = [key_of(token.text) if token.kind == "word" else "" for token in tokens]
    found: dict[tuple[int, ...], set[str]] = {}
    for line in index.lines.values():
        name = [key_of(atom) for atom in atoms_of(line.name)]
        for at in range(len(said)) if len(name) > 1 else ():
            hits = tuple(range(at, at + len(name)))
            if said[at] == name[0] and said[at : hits[-1] + 1] == name and taken.isdisjoint(hits):
                found.setdefault(hits, set()).add(line.name_hash)
    return [Mention(list(hits), lines, whole=True, head=lines) for hits, lines in found.items()]
