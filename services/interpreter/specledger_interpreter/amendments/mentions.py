"""Which lines a clause names: by the words of a name, by article code, or by row number."""

import re

from specledger_interpreter.amendments.false_mentions import (
    is_a_doer,
    is_a_title,
    is_a_unit,
    is_the_verb_stands,
)
from specledger_interpreter.amendments.index import (
    LineIndex,
    atoms_of,
    compound_key,
    key_of,
    lemma_key,
    measure_key,
    pair_key,
    without_prefix,
)
from specledger_interpreter.amendments.kinship import (
    abbreviates,
    is_akin,
    measure_in_a_word,
    shares_a_root,
)
from specledger_interpreter.amendments.literals import plain_names, with_literal_names
from specledger_interpreter.amendments.mention import NEVER, Mention
from specledger_interpreter.amendments.numbered import (
    by_code,
    by_row,
    glossing_rows,
    stages_as_rows,
)
from specledger_interpreter.amendments.strangers import judge
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import lemma, other_stems

# Words of these kinds are common in names too, but alone they name a line only faintly.
_FAINT = (
    "topic",
    "logistics",
    "unit",
    "label",
    "spec",
    "section",
    "wording",
    "machine",
    "supply",
    "intent",
)
_VERBS = (
    "up",
    "down",
    "set",
    "is",
    "add",
    "delete",
    "void",
    "replace",
    "instead",
    "rename",
    "keep",
    "remain",
)
_DIMENSIONS = ("диаметром", "диаметра", "размером", "размера", "сечением", "size", "gauge")
_LONGEST_GAP = 3
_MOST_AKIN = 60
_ORDINALS: dict[str, tuple[str, ...]] = {
    "1": ("1", "I", "первый", "first"),
    "2": ("2", "II", "второй", "second"),
    "3": ("3", "III", "третий", "third"),
    "4": ("4", "IV", "четвертый", "fourth"),
}


def find_mentions(tokens: list[Token], text: str, index: LineIndex) -> list[Mention]:
    stages_as_rows(tokens, index)
    exact = by_row(tokens, index) + by_code(tokens, text, index)
    taken = {at for mention in exact for at in mention.hits}
    named = _Finder(tokens, index, taken).mentions()
    for mention in named:
        judge(mention, tokens, index)
    named = with_literal_names(named, tokens, text, index)
    plain = plain_names(tokens, index, taken.union(*(m.hits for m in named if not m.faint)))
    spelled = {at for mention in plain for at in mention.hits}
    named = plain + [mention for mention in named if spelled.isdisjoint(mention.hits)]
    if glosses := glossing_rows(named, tokens, index):
        exact += glosses
        rows = {name_hash for gloss in glosses for name_hash in gloss.lines}
        named = [m for m in named if m.last > glosses[0].first or rows.isdisjoint(m.lines)]
    named = [
        mention
        for mention in named
        if not (
            is_a_unit(mention, named, tokens, index)
            or is_a_title(mention, tokens)
            or is_a_doer(mention, tokens)
            or is_the_verb_stands(mention, tokens)
        )
    ]
    return sorted(exact + named, key=lambda mention: mention.first)


class _Finder:
    """Grows each mention word by word, for as long as some one line has all of its words."""

    def __init__(self, tokens: list[Token], index: LineIndex, taken: set[int]) -> None:
        self.tokens, self.postings, self.taken = tokens, index.by_word, taken
        self.lines = index.lines
        self.spoken = [
            at for at, t in enumerate(tokens) if t.kind != "mark" and t.text.lower() not in "xх"
        ]
        self.place = {at: place for place, at in enumerate(self.spoken)}

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        for at in self.spoken:
            if at in self.taken:
                continue
            mention = self._sibling(found[-1], at) if found else None
            if mention := mention or self._opened(at):
                self._grow(mention, 1)
                self._grow(mention, -1)
                found.append(mention)
        return found

    def _opened(self, at: int) -> Mention | None:
        token = self.tokens[at]
        if token.kind == "figure" or (
            token.kind == "word" and len(token.text) < 3 and not token.text.isupper()
        ):
            return None
        if token.has(*NEVER) or (len(token.text) < 2 and token.kind == "word"):
            return None
        lines = self._fitting(at, None) or self._abbreviated(at)
        if not lines:
            return None
        self.taken.add(at)
        return Mention([at], lines, head=lines)

    def _abbreviated(self, at: int) -> set[str]:
        token = self.tokens[at]
        is_short = (
            token.is_content and not token.text.isascii() and _may_be_initials(self.tokens, at)
        )
        if not is_short or len(self.lines) > _MOST_AKIN:
            return set()
        return {h for h, line in self.lines.items() if abbreviates(token.text, line.name)}

    def _sibling(self, previous: Mention, at: int) -> Mention | None:
        """The "20 ml" of "syringes 5 ml and 20 ml"."""
        between = self.tokens[previous.last + 1 : at]
        if not 0 < len(between) <= 2 or not any(t.has("and") or t.text == "," for t in between):
            return None
        if len(previous.head) == len(previous.lines) or self.tokens[at].cues:
            return None
        lines = self._fitting(at, previous.head) - previous.lines
        if not lines:
            return None
        self.taken.add(at)
        return Mention([at], lines, head=previous.head)

    def _grow(self, mention: Mention, step: int) -> None:
        at, gap = mention.hits[-1 if step > 0 else 0] + step, 0
        while 0 <= at < len(self.tokens) and gap <= _LONGEST_GAP and at not in self.taken:
            token = self.tokens[at]
            if starts_sentence(self.tokens, at + (step < 0)) or token.text in ";:":
                break
            edge = self.tokens[mention.hits[-1 if step > 0 else 0]]
            if gap and token.quote != edge.quote:
                break
            if at in self.place and (
                lines := self._fitting(at, mention.lines) or self._akin(at, mention.lines)
            ):
                mention.lines, gap = lines, 0
                mention.hits = sorted([*mention.hits, at])
                self.taken.add(at)
            elif _ends_a_name(self.tokens, at):
                break
            else:
                gap += token.kind == "word"
            at += step

    def _akin(self, at: int, among: set[str]) -> set[str]:
        """The lines whose names have this word in another form, or as a letter of an acronym."""
        token, after = self.tokens[at], self.tokens[at + 1 : at + 2]
        if len(among) > _MOST_AKIN:
            return set()
        if (
            token.text.isdecimal()
            and len(token.text) > 3
            and at - 1 in self.taken
            and not any(t.has("unit") for t in after)
        ):
            # "Подшипник 23140".
            return {h for h in among if token.text in atoms_of(self.lines[h].name)}
        if len(among) > 1 and _is_a_size(self.tokens, at):
            key = key_of(token.text)
            return {h for h in among if key in map(key_of, atoms_of(self.lines[h].name))}
        if (
            token.text == "cut"
            and at - 1 in self.taken
            and not any(t.has("by", "to", "from") for t in after)
        ):
            # "Each grass cut".
            return {h for h in among if "cutting" in self.lines[h].name.lower()}
        if not token.is_content:
            return set()
        beside = [token.text for token in self.tokens[max(at - 2, 0) : at + 3]]
        word = self.tokens[at].text
        akin = {h for h in among if is_akin(word, beside, self.lines[h].name)}
        alike = {h for h in among if shares_a_root(word, self.lines[h].name)}
        return akin or (alike if len(alike) < len(among) else set())

    def _fitting(self, at: int, among: set[str] | None) -> set[str]:
        """The lines, among those still possible, that have this token."""
        best: set[str] = set()
        for key in self._keys(at):
            lines = self.postings.get(key)
            if lines and (narrowed := lines if among is None else lines & among):
                best = (best & narrowed or best) if best else narrowed
        return best

    def _keys(self, at: int) -> list[str]:
        token = self.tokens[at]
        if token.kind in ("date", "reference") or (token.figure and token.figure.currency):
            return []
        if token.kind == "word" and (
            token.is_content or (token.has(*_FAINT) and not token.has(*NEVER))
        ):
            key = key_of(token.text)
            letters = token.text.removesuffix("s").lower()
            initials = [f"^{letters}"] if _may_be_initials(self.tokens, at) else []
            return (
                [key, lemma_key(token.text)]
                if key in self.postings
                else [
                    without_prefix(key) or "",
                    *other_stems(token.text),
                    *initials,
                    _place_of(token.text),
                    measure_in_a_word(token.text),
                    compound_key(token.text[:3], token.text[3:]),
                ]
            )
        return self._pair_keys(at)

    def _pair_keys(self, at: int) -> list[str]:
        """A number or a common word counts only beside its neighbour in the name."""
        token, place = self.tokens[at], self.place[at]
        own = atoms_of(token.text)
        if not own:
            return []
        keys = [measure_key(own[0], own[1])] if len(own) > 1 and own[0][0].isdigit() else []
        if token.figure and token.figure.percent:
            return keys
        forms = list(_ORDINALS.get(token.variant("ordinal") or token.text, ()))
        for word in self.tokens[at + 1 : at + 2] if forms else ():
            # "Во втором полугодии" is "II полугодие", and "the second day" is "day 2".
            keys += [pair_key(form, word.text) for form in forms]
            keys += [pair_key(word.text, forms[0])] if token.has("ordinal") else []
        if at and self.tokens[at - 1].has("code"):
            keys += [pair_key(word, own[0]) for word in ("арт", "артикул", "art", "ref")]
        for side in (place - 1, place + 1):
            other = self.tokens[self.spoken[side]] if 0 <= side < len(self.spoken) else None
            if (
                other is None
                or other.kind in ("date", "reference")
                or not (atoms := atoms_of(other.text))
            ):
                continue
            follows_on = side < place and self.spoken[side] in self.taken and not token.cues
            is_small = other.has("plain", "by", "to", "from", "at", "in", "of")
            if is_small and not follows_on and (token.cues or side < place):
                continue
            if side < place:
                keys.append(pair_key(atoms[-1], own[0]))
            elif own[-1][0].isdigit() and other.kind == "word":
                keys.append(measure_key(own[-1], atoms[0]))
            else:
                keys.append(pair_key(own[-1], atoms[0]))
        return keys


def _may_be_initials(tokens: list[Token], at: int) -> bool:
    """Capitals that are neither part of a code nor of a heading in capitals."""
    beside = [token for token in tokens[max(at - 1, 0) : at + 2] if token is not tokens[at]]
    is_alone = not any(token.text.isupper() or token.kind == "label" for token in beside)
    letters = tokens[at].text.removesuffix("s")
    return letters.isupper() and len(letters) > 1 and is_alone


def _is_a_size(tokens: list[Token], at: int) -> bool:
    """ "Диаметром 63 мм", "size 10"."""
    figure = tokens[at].figure
    is_measured = any(token.has("unit:millimetre") for token in tokens[at + 1 : at + 2])
    is_announced = at > 0 and tokens[at - 1].text.lower() in _DIMENSIONS
    return figure is not None and not figure.currency and (is_measured or is_announced)


def _ends_a_name(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    opens_a_phrase = token.has("qty", "price") and tokens[at - 1].text == ","
    is_a_number = token.kind in ("figure", "reference", "date")
    return opens_a_phrase or is_a_number or token.has("and", "to", "all", "except", *_VERBS)


def _place_of(word: str) -> str:
    """ "Боровск" of "боровский", "вокзал" of "вокзальный"."""
    base = lemma(word)
    return re.sub("(?<=ск)ий$|(?<=л)ьный$", "", base) if len(base) > 7 else ""
