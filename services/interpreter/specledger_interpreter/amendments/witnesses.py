"""Whether a sentence's words point at the lines that a model chose, more than at any other."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from specledger_common.folding import fold_number
from specledger_common.lines import Line
from specledger_interpreter.amendments.index import LineIndex, atoms_of, key_of
from specledger_interpreter.amendments.lexicon import find_cues
from specledger_interpreter.amendments.mention import NEVER
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import lemma

# "Телячий" and "телята" share no stem, but they begin alike.
_SHARED_LETTERS = 4
_SMALL_WORDS = (*NEVER, "of", "in", "by", "to", "from", "each", "all", "for")


@dataclass(frozen=True)
class Witness:
    """The positions of the words that point at one line."""

    line: Line
    name: frozenset[int]
    # Words of its section, its details or its year.
    setting: frozenset[int]
    # How much of its name is there, from 0 to 1.
    share: float
    # By row number or code.
    exact: bool

    @property
    def words(self) -> frozenset[int]:
        return self.name | self.setting


def witnesses(statement: Statement, index: LineIndex, skipped: set[int]) -> dict[str, Witness]:
    """By each live line's hash. The `skipped` positions hold figures and new names."""
    tokens = statement.passage.tokens
    said = {at: tokens[at] for at in statement.places if at not in skipped}
    return {line.name_hash: _witness(line, said, statement) for line in index.live()}


def single_out(chosen: list[Witness], others: list[Witness], *, takes_several: bool) -> bool:
    """Each chosen line has a word that no other has, and no other is named as well as it is."""
    taken = frozenset[int]().union(*(one.words for one in chosen))
    weakest = min((1 if one.exact else one.share for one in chosen), default=1)
    return (
        all(one.name and (one.exact or all(_beats(one, o) for o in others)) for one in chosen)
        and all(_stands_beside(*pair, takes_several) for pair in permutations(chosen, 2))
        and not any(_is_left_out(other, taken, weakest, takes_several) for other in others)
    )


def _is_left_out(other: Witness, taken: frozenset[int], weakest: float, several: bool) -> bool:
    """It has words that no chosen line has, and too many for them to be there by chance."""
    own = other.name - taken
    is_named = other.exact or len(own) > 1 or other.share >= min(weakest, 0.5)
    return bool(own) and (is_named or several)


def are_a_section(chosen: list[Witness], others: list[Witness]) -> bool:
    """They are all of one section, which alone is named, and none of them is named by itself."""
    section = chosen[0].line.section
    shared = frozenset.intersection(*(one.setting for one in chosen))
    return (
        len(chosen) > 1
        and all(one.line.section == section for one in chosen)
        and all(shared - other.words and other.line.section != section for other in others)
        and bool(others)
        and not any(other.setting - shared for other in others)
        and all(one.name <= shared | chosen[0].name & chosen[-1].name for one in chosen)
    )


def own_words(one: Witness, among: list[Witness]) -> frozenset[int]:
    """Those that tell it from the others, or else all of them."""
    return one.words.difference(*(o.words for o in among if o is not one)) or one.words


def _beats(one: Witness, other: Witness) -> bool:
    if other.setting - one.words and not one.name - other.name:
        return False
    return bool(one.words - other.words) or (
        one.words == other.words and one.share == 1 > other.share
    )


def _stands_beside(one: Witness, other: Witness, takes_several: bool) -> bool:
    """It has a word of its own, or else the two share a name and both are meant."""
    return one.exact or bool(one.words - other.words) or (takes_several and one.name == other.name)


def _witness(line: Line, said: dict[int, Token], statement: Statement) -> Witness:
    words = _words_of(line.name)
    # "500 x 300" is not "400 x 300".
    known = {key_of(atom) for atom in atoms_of(f"{line.name} {line.section} {line.details}")}
    said = {
        at: token
        for at, token in said.items()
        if token.kind != "label"
        or _is_code(token, line)
        or known.issuperset(map(key_of, atoms_of(token.text)))
    }
    hits = {word: {at for at, token in said.items() if _is_word(token, word)} for word in words}
    initials = {at for at, token in said.items() if _abbreviates(token.text, line.name)}
    cited = {
        at
        for mention in statement.mentions
        if mention.exact and mention.lines == {line.name_hash}
        for at in mention.hits
    } | {at for at, token in said.items() if _is_code(token, line)}
    around = _words_of(f"{line.section or ''} {line.details or ''}")
    around += (str(line.date_start.year),) if line.date_start else ()
    setting = {at for at, token in said.items() if any(_is_word(token, w) for w in around)}
    share = 1.0 if initials else sum(map(bool, hits.values())) / max(len(words), 1)
    has_a_word = initials or any(found for word, found in hits.items() if word.isalpha())
    name = cited.union(initials, *(hits.values() if has_a_word else ()))
    return Witness(line, frozenset(name), frozenset(setting), share, bool(cited))


@lru_cache(maxsize=4096)
def _words_of(text: str) -> tuple[str, ...]:
    atoms = atoms_of(text)
    return tuple(
        atom
        for atom in atoms
        if atom[0].isdigit()
        or (len(atom) > 2 and find_cues([atom.lower()])[0].isdisjoint(_SMALL_WORDS))
        or (atom.isupper() and atom is not atoms[0])
    )


def _is_word(token: Token, word: str) -> bool:
    if token.kind == "mark" or token.kind == "reference":
        return False
    if token.kind == "date":
        return token.has("vague") and str(token.days[0].year) == word and token.text[0].isdigit()
    return any(_are_alike(atom, word) for atom in atoms_of(token.text))


@lru_cache(maxsize=100_000)
def _are_alike(one: str, other: str) -> bool:
    if len(one) <= 2 or len(other) <= 2 or not (one.isalpha() and other.isalpha()):
        return key_of(one) == key_of(other) and one.isupper() == other.isupper()
    if key_of(one) == key_of(other) or lemma(one) == lemma(other):
        return True
    shared = max(_SHARED_LETTERS, min(len(one), len(other)) - 2)
    return not one.isascii() and one[:shared].lower() == other[:shared].lower()


def _abbreviates(letters: str, name: str) -> bool:
    """ "ЭКГ" for "Электрокардиограмма": its first letter, and then others in their order."""
    if not (letters.isupper() and letters.isalpha() and 3 <= len(letters) <= 5):
        return False
    rest = iter(name.upper())
    is_one_word = len(_words_of(name)) == 1
    return is_one_word and name[0].upper() == letters[0] and all(c in rest for c in letters)


def _is_code(token: Token, line: Line) -> bool:
    return len(line.code or "") > 3 and fold_number(token.text) == fold_number(line.code or "")
