"""Words that stand as verbs do, though no word list has them."""

from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse

_BEFORE_A_PARTICIPLE = ("is", "are", "be", "been", "hereby", "stands", "now")
_BEFORE_A_VERB = ("shall", "will", "hereby", "parties", "to")


def unknown_verbs(statement: Statement) -> list[int]:
    tokens = statement.passage.tokens
    return [at for at in statement.places if tokens[at].is_content and _is_a_verb(tokens, at)]


def _is_a_verb(tokens: list[Token], at: int) -> bool:
    word = tokens[at].text
    if not word.isascii():
        return analyse(word).part == "verb"
    before = [token.text.lower() for token in tokens[max(at - 2, 0) : at]]
    if word.endswith("ed"):
        return any(other in _BEFORE_A_PARTICIPLE for other in before)
    return word.islower() and any(other in _BEFORE_A_VERB for other in before[-1:])
