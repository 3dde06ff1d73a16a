"""Weighs a mention: how much of the name is there, and whether a word beside it is foreign."""

import re
from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import (
    LineIndex,
    atoms_of,
    key_of,
    keys_of,
    measure_key,
)
from specledger_interpreter.amendments.lexicon import find_cues
from specledger_interpreter.amendments.mention import NEVER, Mention
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import analyse, cases_of

_HAS_IT = {"with": True, "с": True, "со": True, "without": False, "no": False, "без": False}
_ARTICLES = ("a", "an", "the")
_MOST_LINES = 300
_DISCONTINUED = re.compile(r"(?:снят|снимаем)\w+ с (?:производства|продажи|поддержки)")
_PURPOSE = re.compile(r" (?:для|под|к|с|со|for|with) ")


def judge(mention: Mention, tokens: list[Token], index: LineIndex) -> None:
    """Weighs how much of the name is there, and what stands beside it."""
    said = {key_of(atom) for at in mention.hits for atom in atoms_of(tokens[at].text)}
    if len(mention.lines) > _MOST_LINES:
        return
    opposed = {h: _opposed_word(mention, tokens, index.lines[h].name) for h in mention.lines}
    if all(opposed.values()):
        mention.stranger = min(filter(None, opposed.values()), default=None)
        return
    mention.lines = {name_hash for name_hash, word in opposed.items() if not word}
    mention.lines = _not_run_on(tokens, mention, index) or mention.lines
    complete = {
        name_hash for name_hash in mention.lines if _words(index.lines[name_hash].name) <= said
    }
    mention.whole = bool(complete) and not tokens[mention.last].text.endswith("ed")
    is_marked = tokens[mention.first].quote or (mention.whole and len(mention.hits) > 1)
    mention.faint = not is_marked and all(
        (tokens[at].cues and not tokens[at].is_content) or _is_a_finite_verb(tokens[at])
        for at in mention.hits
    )
    mention.faint = mention.faint and not (
        _heads_its_names(mention, tokens, index) or _is_counted_in_its_unit(mention, tokens, index)
    )
    quote = next((tokens[at].quote for at in mention.hits if tokens[at].quote), 0)
    left_out = [
        token.text
        for at, token in enumerate(tokens if quote else ())
        if token.quote == quote
        and at not in mention.hits
        and token.kind != "mark"
        and not token.has(*NEVER, "in", "of", "by", "from", "each", "number")
        and token.text.lower() not in "xх"
    ]
    if left_out:
        mention.stranger = left_out[0]
    elif not (quote and complete):
        line = index.lines[min(complete or mention.lines)]
        name = line.name
        mention.stranger = _stranger(mention, tokens, name, complete=bool(complete))
        if mention.stranger and _is_its_own_word(mention, tokens, line):
            mention.stranger = None
        mention.faint = mention.faint or _is_mere_modifier(mention, tokens, name)
    if quote and not complete and not mention.stranger and len(mention.hits) > 1:
        mention.lines = _with_these_words_together(mention, tokens, index) or mention.lines
    if complete and not mention.stranger and (quote or not _is_plural(tokens, mention)):
        mention.lines = complete
    elif len(mention.hits) == 1 and not mention.stranger and not _is_plural(tokens, mention):
        mention.lines = _headed_by(tokens[mention.first].text, mention.lines, index)


def _headed_by(word: str, lines: set[str], index: LineIndex) -> set[str]:
    """ "Ноутбук" is the laptop, and not the "Док-станция для ноутбука"."""
    key, names = key_of(word), {name_hash: index.lines[name_hash].name for name_hash in lines}
    own = {h for h, name in names.items() if key in keys_of(_PURPOSE.split(name)[0])}
    return own or lines


def _is_mere_modifier(mention: Mention, tokens: list[Token], name: str) -> bool:
    """ "The office" is not "Office chair", though "the support fee" is "Support plan"."""
    token, after = tokens[mention.first], tokens[mention.last + 1 : mention.last + 2]
    if (
        len(mention.hits) > 1
        or not (token.text.isascii() and token.text.islower())
        or token.text.endswith(("s", "ing"))
    ):
        return False
    words = [
        key_of(atom)
        for atom in re.split(r"[,(]| (?:of|for|and|with|in|at|to) ", name)[0].split()
        if atom.isalpha()
    ]
    is_followed = any(
        t.is_content or t.has("unit", "price", "cost", "qty", "goods", "row", "put") for t in after
    )
    return (
        key_of(token.text) in words[:-1]
        and not is_followed
        and not any(
            t.figure or t.has("price", "cost", "qty", "spec", "annex", "factor") for t in tokens
        )
    )


def _is_a_finite_verb(token: Token) -> bool:
    return analyse(token.text).part == "verb" and token.text.endswith(
        ("ит", "ет", "ют", "ят", "ся")
    )


def _is_plural(tokens: list[Token], mention: Mention) -> bool:
    return any(token.has("all") for token in tokens[max(mention.first - 3, 0) : mention.first])


def _words(name: str) -> set[str]:
    return {key_of(atom) for atom in atoms_of(name) if len(atom) > 2 or atom[0].isdigit()}


def _stranger(mention: Mention, tokens: list[Token], name: str, *, complete: bool) -> str | None:
    """A word that qualifies the mention, where the name has another word or none."""
    known = keys_of(name)
    before, after = mention.first - 1, mention.last + 1
    if before >= 0 and tokens[before].text.lower() == "non" and "non" not in name.lower():
        return tokens[before].text
    if word := _other_end(mention, tokens, name) or _rest_of_a_code(mention, tokens, name):
        return word
    if 0 < after < len(tokens) - 1 and tokens[after].text == "для":
        after += 1
    for at in range(max(before, 0), min(after + 1, len(tokens))):
        token = tokens[at]
        if at in mention.hits or starts_sentence(tokens, max(at, min(at + 1, mention.first))):
            continue
        if token.kind == "label" and not tokens[at - 1].has("number", "label", "code"):
            return token.text
        if token.text in ("II", "III", "IV") and token.text not in atoms_of(name):
            return token.text
        sizes = [hit for hit in mention.hits if 0 < hit - at < 3 and tokens[hit].text[0].isdigit()]
        is_a_measure = sizes and (sizes[0] == at + 1 or token.text.endswith(("ой", "ом", "ью")))
        if mention.first < at and is_a_measure:
            # "Кран грузоподъёмностью 25 т".
            continue
        if (
            at - 1 in mention.hits
            and tokens[at - 1].text.isdecimal()
            and _is_its_measure(tokens, at, name)
        ):
            continue
        if at < mention.first and _is_a_rival_word(token, name):
            return token.text
        is_service = (
            at < mention.first
            and token.has("logistics")
            and not token.has("supply", "term")
            and not token.text.isascii()
        )
        if (
            (token.is_content or is_service)
            and len(token.text) > 2
            and not (token.has("generic", "kind") or token.is_site)
            and key_of(token.text) not in known
        ):
            part = analyse(token.text).part
            if part == "noun" and at < mention.first and _ends_a_phrase(tokens, at):
                continue
            if part is None and _displaces(at, mention, tokens, name):
                return token.text
            if part == "adjective" or (part == "noun" and not (complete and at > mention.last)):
                return token.text
    return _governor(mention, tokens)


def _is_its_own_word(mention: Mention, tokens: list[Token], line: Line) -> bool:
    """The stranger is the line's unit, what it is counted in, or two of its words run together."""
    word, unit = (mention.stranger or "").lower(), (line.unit or "").lower().strip(".")
    if word[0].isdigit():
        return False
    if (
        mention.whole
        and tokens[mention.last - 1].text == "("
        and tokens[mention.last].text.isupper()
    ):
        # It spells out the acronym that follows in brackets.
        return any(token.text == word for token in tokens[mention.first : mention.last])
    if word.startswith(("обслуживан", "техобслуживан")) and "ТО" in atoms_of(line.name):
        return True
    if len(unit) > 2 and (word.startswith(unit) or key_of(word) == key_of(unit)):
        return True
    before, after = tokens[max(mention.first - 1, 0)], tokens[mention.last + 1 : mention.last + 2]
    if word.isascii():
        is_counted = before.figure is not None or (before.has("each") and len(mention.hits) > 1)
        return is_counted and any(token.text == word for token in after)
    parts = [atom.lower() for atom in atoms_of(line.name)]
    beside = [t.text.lower() for t in tokens[max(mention.first - 3, 0) : mention.last + 3]]
    if any(
        word in (one, other) and part.startswith(one[:3] + other[:4])
        for one, other in pairwise(beside)
        for part in parts
        if len(one) > 5 and len(other) > 3
    ):
        # "Химическая чистка" is "Химчистка".
        return True
    if mention.stranger and mention.stranger.istitle() and word[:-1] in parts:
        return True
    if not word.isascii() and any(len(part) > 5 and word.startswith(part) for part in parts):
        # "Переводчика".
        return True
    is_cut = len(word) > 3 and any(part.startswith(word) for part in parts)
    if is_cut or word.startswith(tuple(re.findall(r"\b([а-я]{2,5})\.", line.name))):
        return True
    return any(word.startswith(one[:3] + other[:4]) for one, other in pairwise(parts))


def _is_a_rival_word(token: Token, name: str) -> bool:
    """ "Monthly cleaning" is not "Nightly cleaning", nor "first-line" "second-line"."""
    kinds = token.cues & {"frequency", "ordinal"}
    if not kinds or key_of(token.text) in keys_of(name):
        return False
    return any(kinds & cues for cues in find_cues(name.lower().split()))


def _displaces(at: int, mention: Mention, tokens: list[Token], name: str) -> bool:
    """With no parts of speech to go by: the name has another word in this very place."""
    words = [key_of(atom) for atom in atoms_of(name.split(",")[0])]
    said = {key_of(tokens[hit].text) for hit in mention.hits}
    is_modifier = (
        0 < at < mention.first
        and any(token.has("determiner") for token in tokens[max(at - 2, 0) : at])
        and (tokens[at - 1].has("determiner") or tokens[at - 1].is_content)
    )
    if is_modifier and any(
        atom.isalpha() and len(atom) > 3 and key_of(atom) not in said for atom in atoms_of(name)
    ):
        return True
    if at < mention.first and tokens[at].text.istitle() and not starts_sentence(tokens, at):
        return (
            tokens[mention.first].text.islower()
            or key_of(tokens[mention.first].text) not in words[:1]
        )
    if at < mention.first:
        return key_of(tokens[mention.first].text) not in words[:1] and not tokens[at].text.endswith(
            "ed"
        )
    return at < mention.last or key_of(tokens[mention.last].text) in words[:-1]


def _governor(mention: Mention, tokens: list[Token]) -> str | None:
    """The "colour" of "the colour of the chairs", the "setup" of "the setup fee for cabinets"."""
    at = mention.first - 1
    while at > 0 and tokens[at].has("plain", "each", "all"):
        at -= 1
    if at < 1 or not tokens[at].has("of", "in") or not tokens[at].text.isascii():
        return None
    is_charge = at > 1 and tokens[at - 1].has("cost")
    word = tokens[at - 1 - is_charge]
    if at > 1 and (tokens[at - 2].has("all", "each") or tokens[at - 2].figure):
        # "Both sizes of", "all kinds of".
        return None
    is_thing = (word.is_content and not word.has("generic")) or word.text.lower() == "delivery"
    return word.text if is_thing and (is_charge or tokens[at].has("of")) else None


def _with_these_words_together(mention: Mention, tokens: list[Token], index: LineIndex) -> set[str]:
    """«Полевик, ВР» is the end of "Гербицид Полевик, ВР", and not "Полевик Экстра, ВР"."""
    said = [key_of(atom) for at in mention.hits for atom in atoms_of(tokens[at].text)]
    names = {h: list(map(key_of, atoms_of(index.lines[h].name))) for h in mention.lines}
    ending = {h for h, name in names.items() if name[-len(said) :] == said}
    is_split = all(
        name[at : at + len(said)] != said
        for h, name in names.items()
        if h not in ending
        for at in range(len(name))
    )
    return ending if is_split else set()


def _ends_a_phrase(tokens: list[Token], at: int) -> bool:
    """In "по спискам периодический осмотр" the name is in a case that hangs on no noun."""
    is_free = cases_of(tokens[at + 1].text.lower()) <= {"nomn", "accs"}
    phrase = " ".join(token.text.lower() for token in tokens[max(at - 2, 0) : at + 1])
    is_discontinued = _DISCONTINUED.fullmatch(phrase) is not None
    return is_discontinued or (is_free and not analyse(tokens[at].text).nominative)


def _heads_its_names(mention: Mention, tokens: list[Token], index: LineIndex) -> bool:
    """ "За офисы", where the lines are "Офис № 201" and "Офис № 214", is no address."""
    token, before = tokens[mention.first], tokens[max(mention.first - 1, 0)]
    names = [index.lines[name_hash].name for name_hash in mention.lines]
    is_head = all(key_of(token.text) in keys_of(name.split()[0]) for name in names)
    return is_head and token.has("label") and before.text == "за"


def _opposed_word(mention: Mention, tokens: list[Token], name: str) -> str | None:
    """The "without" of "chairs without arms", where the name has "with arms"."""
    said = _parts([token.text for token in tokens[mention.first : mention.last + 1]])
    named = _parts(atoms_of(name))
    opposed = (w for key, w in said.items() if key in named and _HAS_IT[w] != _HAS_IT[named[key]])
    return next(opposed, None)


def _parts(words: list[str]) -> dict[str, str]:
    """What a thing comes with or without, each with the word that says which."""
    pairs = pairwise(word.lower() for word in words if word not in _ARTICLES)
    return {key_of(part): word for word, part in pairs if word in _HAS_IT}


def _is_its_measure(tokens: list[Token], at: int, name: str) -> bool:
    """The "литровых" of "19-литровых", where the name has "19 л"."""
    return measure_key(tokens[at - 1].text, tokens[at].text) in keys_of(name)


def _other_end(mention: Mention, tokens: list[Token], name: str) -> str | None:
    """The "Пермь" of "Казань — Пермь", where the line is "Казань — Самара"."""
    after = tokens[mention.last + 1 : mention.last + 3]
    if len(after) < 2 or after[0].text not in ("—", "–", "-", "to") or not after[1].text.istitle():
        return None
    goes_on = re.search(rf"{re.escape(tokens[mention.last].text)} ?(?:[—–-]|to) ?[A-ZА-Я]", name)
    return after[1].text if goes_on and key_of(after[1].text) not in keys_of(name) else None


def _not_run_on(tokens: list[Token], mention: Mention, index: LineIndex) -> set[str]:
    """ "Type B" is not "Type B1", nor "HB-1050" "HB-1050G"."""
    last, after = tokens[mention.last], tokens[mention.last + 1 : mention.last + 2]
    is_a_code = last.text.isupper() or (last.text.isdecimal() and len(last.text) > 2)
    if (
        not is_a_code
        or len(mention.lines) < 2
        or any(t.start == last.end for t in after if t.kind != "mark")
    ):
        return set()
    run_on = re.compile(rf"(?<![^\W_]){re.escape(last.text)}(?![xх])[A-ZА-Я\d]")
    return {h for h in mention.lines if not run_on.search(index.lines[h].name)}


def _rest_of_a_code(mention: Mention, tokens: list[Token], name: str) -> str | None:
    """The "2,5" of "3х2,5", where the line is "3х1,5"."""
    own = set(map(key_of, atoms_of(name)))
    for one, other in pairwise(tokens[mention.last : mention.last + 3]):
        if one.end != other.start or other.kind == "mark":
            break
        if other.text[0].isdigit() and key_of(other.text) not in own:
            return other.text
    return None


def _is_counted_in_its_unit(mention: Mention, tokens: list[Token], index: LineIndex) -> bool:
    """ "Saturday runs", of the one line that has "Saturday" and is counted in runs."""
    after = tokens[mention.last + 1 : mention.last + 2]
    unit = index.lines[min(mention.lines)].unit or ""
    is_plural = any(t.text.endswith("s") and key_of(t.text) in keys_of(unit) for t in after)
    return len(mention.lines) == 1 and is_plural
