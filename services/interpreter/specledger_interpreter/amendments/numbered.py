"""The lines that a clause names by row number or by article code."""

import re

from specledger_common.folding import fold_number
from specledger_interpreter.amendments.headings import cited_section
from specledger_interpreter.amendments.index import (
    LineIndex,
    number_of,
    pair_key,
)
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import Token

_CODE = re.compile(r"\w[\w./-]*\w")


def stages_as_rows(tokens: list[Token], index: LineIndex) -> None:
    """ "Task 400" and "четвёртый этап" are rows where each is a lump sum under no such heading."""
    for token in tokens:
        if token.has("stage") and token.labels and not cited_section([token], index):
            lines = [line for label in token.labels for line in index.live(index.numbered(label))]
            is_named = pair_key(token.text, token.labels[0]) in index.by_word
            if (lines or not token.has("section")) and all(
                line.qty in (None, 1) for line in lines or index.live()[:20]
            ):
                token.cues = frozenset({"row", "stage"} if is_named else {"row"})


def by_row(tokens: list[Token], index: LineIndex) -> list[Mention]:
    return _last_rows(tokens, index) + [
        Mention([at], _rows_of(token, label, tokens, index), exact=True, label=label)
        for at, token in enumerate(tokens)
        if token.has("row")
        for label in _with_those_after(token, tokens[at + 1 : at + 2], index)
    ]


def _with_those_after(token: Token, after: list[Token], index: LineIndex) -> list[str]:
    """ "Items 3 onwards", "позиция 2 и последующие"."""
    if not token.labels or not any(other.has("onward") for other in after):
        return list(token.labels)
    numbers = [number_of(line) or str(at) for at, line in enumerate(index.lines.values(), 1)]
    live = [n for n, line in zip(numbers, index.lines.values(), strict=True) if not line.deleted]
    last = token.labels[-1]
    return [*token.labels, *(live[live.index(last) + 1 :] if last in live else ())]


def by_code(tokens: list[Token], text: str, index: LineIndex) -> list[Mention]:
    mentions = []
    for found in _CODE.finditer(text) if index.by_code else ():
        if found[0].islower() and found[0].isalpha():
            continue
        if lines := index.by_code.get(fold_number(found[0])):
            hits = [at for at, t in enumerate(tokens) if found.start() <= t.start < found.end()]
            before = tokens[max(hits[0] - 3, 0) : hits[0]] if hits else []
            announced = any(t.has("code") for t in before) or (
                len(found[0]) > 3 and any(t.has("goods", "number") for t in before[-1:])
            )
            if hits and (announced or not re.fullmatch(r"[\d.,]+", found[0])):
                mentions.append(Mention(hits, set(lines), exact=True))
    return mentions


def glossing_rows(named: list[Mention], tokens: list[Token], index: LineIndex) -> list[Mention]:
    """ "Окраска (п. 2.5)" gives a row, where the row of that number has that name."""
    for at, token in enumerate(tokens):
        if not (token.has("glossing") and token.has("point")):
            continue
        before = {h for m in named if 0 < at - m.last < 8 for h in m.lines}
        rows = {label: index.numbered(label) for label in token.labels}
        # "По пункту 1.2 принять цену".
        before = before if at > 1 else set(index.lines)
        if all(len(lines) == 1 and lines <= before for lines in rows.values()):
            token.cues = frozenset({"row"})
            return [Mention([at], rows[label], exact=True, label=label) for label in rows]
    return []


def _rows_of(token: Token, label: str, tokens: list[Token], index: LineIndex) -> set[str]:
    if not index.by_number and label.isdecimal():
        parts = [t for t in tokens if t.labels and t.has("spec", "section", "annex")]
        section = cited_section(parts, index)
        if section and len(lines := index.live(section)) == len(section):
            return {line.name_hash for line in lines[int(label) - 1 : int(label)]}
    named = index.by_word.get(pair_key(token.text, label)) if token.has("stage") else None
    return set(named or index.numbered(label))


def _last_rows(tokens: list[Token], index: LineIndex) -> list[Mention]:
    """ "The last row", "the last two rows", "две последние строки"."""
    found = []
    for at, token in enumerate(tokens[:-1]):
        row = at + 1 + (tokens[at + 1].figure is not None)
        if not (token.has("last") and row < len(tokens) and tokens[row].has("row", "title")):
            continue
        is_struck = any(t.has("delete") for t in tokens[max(at - 3, 0) : at + 4])
        if not is_struck and any(t.has("add", "again", "put") or t.quote for t in tokens):
            continue
        count = tokens[at + 1].figure or (tokens[at - 1].figure if at else None)
        tokens[row].cues = frozenset({"row"})
        lines = index.live()[-int(count.value if count and count.spelled else 1) :]
        for number in tokens[row : row + 8]:
            if number.figure and number.text in map(number_of, lines):
                # "(4 и 5)" only gives their numbers.
                number.kind, number.figure = "label", None
        found += [
            Mention(
                [at, row],
                {line.name_hash},
                exact=True,
                label=(line.number or "last") if count else None,
            )
            for line in lines
        ]
    return found
