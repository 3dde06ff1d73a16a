"""What a document calls its parties: "Питомник", "the Hirer". Such a word names no line."""

import re
from collections.abc import Iterable
from itertools import groupby

from specledger_common.folding import fold_name
from specledger_common.reading import Party
from specledger_interpreter.amendments.clauses import Clause
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import lemma

_OPENING_CLAUSES = 8
_FIRM = re.compile(r"\b(?:[А-Я]{2,5} [«\"]|ИП |Ltd|Limited|LLC|LLP|Inc|plc|Corp|GmbH)")
_QUOTED = re.compile(r"«([^«»]+)»")
_DEFINED = re.compile(
    r"(?:\(|\bthe |дальнейшем|далее|\bкак|[—–-] )(?:the)? ?[«“\"]?"
    r"([A-ZА-Я][a-zа-яё]{3,})[»”\"]?(?=[),]| в лице)"
)


def roles_in(clauses: Iterable[Clause], parties: Iterable[Party] = ()) -> frozenset[str]:
    """The defined terms, and the names in quotes that the parties go by."""
    names = (fold_name(name) for party in parties for name in _QUOTED.findall(party.name or ""))
    opening = (clause.text for clause, _ in zip(clauses, range(_OPENING_CLAUSES), strict=False))
    defined = (_DEFINED.findall(text) for text in opening if _FIRM.search(text))
    return frozenset(lemma(word) for words in defined for word in words).union(names)


def hide_roles(tokens: list[Token], roles: frozenset[str]) -> None:
    for quote, group in groupby(tokens if roles else (), key=lambda token: token.quote):
        words = list(group)
        if quote and fold_name(" ".join(token.text for token in words)) in roles:
            for token in words:
                token.cues, token.quote = frozenset({"plain"}), 0
    for token in tokens if roles else ():
        is_free = token.is_content and not token.cues and not token.quote
        if is_free and token.text.istitle() and lemma(token.text) in roles:
            token.cues = frozenset({"plain"})
