"""A "not", or a word as good as one, that stands in the very phrase which orders a change."""

from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse


def is_denied(facts: Facts, changes: list[Change]) -> bool:
    if not changes or all(change.kind in ("add", "renumber") for change in changes):
        return False
    amounts = {abs(change.amount) for change in changes if change.amount is not None}
    figures = [facts.statement.passage.tokens[v.at] for v in facts.figures if v.amount in amounts]
    return any(
        _denies_a_verb(phrase) or (any(t in figures for t in phrase) and _denies_a_move(phrase))
        for phrase in _phrases(facts.statement.tokens)
    )


def _phrases(tokens: list[Token]) -> list[list[Token]]:
    cuts = [
        at
        for at, token in enumerate(tokens)
        if not token.has("name") and (token.text in ",;:()." or token.has("and", "fronting"))
    ]
    return [tokens[start:stop] for start, stop in pairwise([0, *cuts, len(tokens)])]


def _denies_a_verb(phrase: list[Token]) -> bool:
    """ "Исключать запрещается", "without removing"."""
    is_without = any(a.has("without") and b.has("delete", "void") for a, b in pairwise(phrase))
    is_without = is_without and any(token.has("name", "row") for token in phrase)
    is_thwarted = any(t.has("thwart") for t in phrase) and any(t.has(*ACTIONS) for t in phrase)
    return is_without or is_thwarted


def _denies_a_move(phrase: list[Token]) -> bool:
    """ "Повышаться не будет", "the increase is postponed"."""
    has_a_not = any(t.has("not") and not t.has("number", "limit") for t in phrase)
    is_undone = has_a_not and any(t.has("keep", "lapsing") for t in phrase)
    is_undone = is_undone and not any(t.has("unsupplied", "delete", "void") for t in phrase)
    moves = [at for at in range(len(phrase)) if _names_a_move(phrase, at)]
    is_put_off = bool(moves) and any(t.has("delay", "void") for t in phrase[moves[0] + 1 :])
    return is_undone or is_put_off


def _names_a_move(phrase: list[Token], at: int) -> bool:
    token = phrase[at]
    is_a_noun = analyse(token.text).part == "noun" or (
        token.text.isascii()
        and any(t.has("determiner") for t in phrase[:at])
        and not any(t.has("is", "modal") for t in phrase[:at])
    )
    return token.has("up", "down") and is_a_noun
