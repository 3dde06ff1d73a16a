"""What a statement leaves out because the one before it has said it: the kind, or the site."""

from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import atoms_of, key_of, keys_of
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse


def of_the_same_kind(lines: list[Line], first: int, last: int, statement: Statement) -> list[Line]:
    """In "левых пожарных дверей 18, правых 13" the second name leaves out what the first said."""
    tokens = statement.passage.tokens
    earlier = [m for m in statement.passage.mentions if m.last < first and not (m.faint or m.exact)]
    is_clipped = all(analyse(t.text).part == "adjective" for t in tokens[first : last + 1])
    if not (earlier and is_clipped) or statement.opening == "sentence":
        return lines
    said = {key_of(atom) for at in earlier[-1].hits for atom in atoms_of(tokens[at].text)}
    scores = [len(said & {*keys_of(x.name), *map(key_of, atoms_of(x.name))}) for x in lines]
    return [line for line, score in zip(lines, scores, strict=True) if score == max(scores)]


def pointed_back_to(statement: Statement) -> list[Token]:
    """The words before a "там же" or an "at that location", among which the site is named."""
    points_back = any(
        (one.has("pronoun", "same") and other.has("place", "site")) or one.text in ("там", "there")
        for one, other in pairwise(statement.tokens)
    )
    return statement.passage.tokens[: statement.places[0]] if points_back else []
