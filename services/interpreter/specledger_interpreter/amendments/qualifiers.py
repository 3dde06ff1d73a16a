"""Tells lines of one kind apart by words outside the name: a size, or what was said before."""

from decimal import Decimal
from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import atoms_of, key_of, keys_of
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse


def of_the_same_kind(lines: list[Line], first: int, last: int, statement: Statement) -> list[Line]:
    """In "левых пожарных дверей 18, правых 13" the second name leaves out what the first said."""
    tokens = statement.passage.tokens
    earlier = [m for m in statement.passage.mentions if m.last < first and not (m.faint or m.exact)]
    is_clipped = all(analyse(t.text).part == "adjective" for t in tokens[first : last + 1])
    if not earlier or statement.opening == "sentence":
        return lines
    if not is_clipped:
        return _differing_only_in(tokens[first : last + 1], lines, earlier, tokens) or lines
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


def among_those_said(lines: list[Line], statement: Statement) -> list[Line]:
    """ "Цены муки первого и второго сортов" are not those of every flour."""
    words = [token for token in statement.tokens if token.has("ordinal") or token.is_content]
    is_plain = not statement.has("except", "not", "denied", "keep")
    said = {key_of(token.text) for token in words if len(token.text) > 3 and is_plain}
    return [line for line in lines if said & keys_of(line.name)] or lines


def by_size(lines: list[Line], first: int, statement: Statement) -> list[Line]:
    """ "The smaller inverter", where the names differ in one number."""
    before = statement.passage.tokens[max(first - 5, statement.places[0]) : first]
    way = next((token for token in before if token.has("lesser", "greater")), None)
    names = [list(map(key_of, atoms_of(line.name))) for line in lines]
    if way is None:
        return []
    columns = [column for column in zip(*names, strict=False) if len(set(column)) > 1]
    is_alike = len(columns) == 1 == len({len(name) for name in names})
    if not is_alike or not all(cell[0].isdigit() for cell in columns[0]):
        return lines
    sizes = [Decimal(cell) for cell in columns[0]]
    wanted = min(sizes) if way.has("lesser") else max(sizes)
    return [line for line, size in zip(lines, sizes, strict=True) if size == wanted]


def _differing_only_in(
    words: list[Token], lines: list[Line], earlier: list[Mention], tokens: list[Token]
) -> list[Line]:
    """ "1.5 mm sheets cost £152 in grade 304 and £217 in grade 316"."""
    said = [*words, *(tokens[at] for mention in earlier for at in mention.hits)]
    keys = {key_of(atom) for token in said for atom in atoms_of(token.text)}
    names = [set(map(key_of, atoms_of(line.name))) for line in lines]
    shared = set.intersection(*names)
    is_of_one_kind = any(key_of(tokens[at].text) in shared for at in earlier[-1].hits)
    fitting = [line for line, name in zip(lines, names, strict=True) if name - shared <= keys]
    has_a_number = any(token.text[0].isdigit() for token in words)
    return fitting if is_of_one_kind and has_a_number else []
