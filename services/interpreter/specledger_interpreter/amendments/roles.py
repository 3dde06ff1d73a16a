"""What a document calls its parties: "Питомник", "the Hirer". Such a word names no line."""

import re
from collections.abc import Iterable

from specledger_interpreter.amendments.clauses import Clause
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import lemma

_OPENING_CLAUSES = 8
_FIRM = re.compile(r"\b(?:[А-Я]{2,5} [«\"]|ИП |Ltd|Limited|LLC|LLP|Inc|plc|Corp|GmbH)")
_DEFINED = re.compile(
    r"(?:\(|\bthe |дальнейшем|далее|\bкак|[—–-] )(?:the)? ?[«“\"]?"
    r"([A-ZА-Я][a-zа-яё]{3,})[»”\"]?(?=[),]| в лице)"
)


def roles_in(clauses: Iterable[Clause]) -> frozenset[str]:
    opening = (clause.text for clause, _ in zip(clauses, range(_OPENING_CLAUSES), strict=False))
    defined = (_DEFINED.findall(text) for text in opening if _FIRM.search(text))
    return frozenset(lemma(word) for words in defined for word in words)


def hide_roles(tokens: list[Token], roles: frozenset[str]) -> None:
    for token in tokens if roles else ():
        is_free = token.is_content and not token.cues and not token.quote
        if is_free and token.text.istitle() and lemma(token.text) in roles:
            token.cues = frozenset({"plain"})
