"""What a "not" denies."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import analyse


def negate(tokens: list[Token]) -> None:
    """A change denied is a thing kept, and a supply denied may be a deletion."""
    _deny_nouns(tokens)
    for at, token in enumerate(tokens):
        if not token.has("not") or (token.has("number") and _is_number(tokens, at + 1)):
            continue
        if at + 1 < len(tokens) and tokens[at + 1].figure:
            # "Не 120, а 165", "five, not three".
            token.cues = frozenset({"instead"})
            continue
        if at + 1 < len(tokens) and tokens[at + 1].has("option") and not token.text.isascii():
            # "Не может быть поставлено" grants no option.
            tokens[at + 1].cues = frozenset({"lapsing"})
        if _denies_a_name_or_consent(tokens, at):
            token.cues = frozenset({"denied"})
            continue
        reach = 9 if token.text.lower() in ("no", "neither", "nor", "none", "nothing") else 4
        verbs = [
            t
            for t in _phrase_after(tokens, at + 1, reach)
            if t.has(*ACTIONS, "supply", "extra", "buy")
        ]
        if not verbs and at and token.text == "no" and tokens[at - 1].has("supply"):
            # "Need no revision".
            tokens[at - 1].cues = frozenset({"keep"})
        if not verbs and at and tokens[at - 1].has(*ACTIONS, "supply"):
            verbs = [tokens[at - 1]]
        if any(v.has("up", "down", "set") for v in verbs) and _leads_to_a_figure(tokens, at):
            token.cues = frozenset({"denied"})
        for verb in verbs:
            earlier = takewhile(
                lambda place: (
                    not starts_sentence(tokens, place + 1) and tokens[place].text not in ";:"
                ),
                range(at - 1, max(at - 7, -1), -1),
            )
            of_a_move = any(tokens[place].has("up", "down", "changes") for place in earlier)
            verb.cues = frozenset(
                {"keep" if of_a_move or verb.has(*ACTIONS, "extra") else "unsupplied"}
            )
        for verb in _phrase_after(tokens, at + 1, 3) if not verbs else ():
            if verb.has("keep", "extend", "logistics"):
                verb.cues = frozenset({"lapsing"})
        if not verbs and any(
            t.figure for t in takewhile(lambda t: t.text not in ",;.", tokens[at : at + 6])
        ):
            token.cues = frozenset({"denied"})


def _denies_a_name_or_consent(tokens: list[Token], at: int) -> bool:
    """ "But not the desks", "is not accepted"."""
    words = [t for t in tokens[at + 1 : at + 3] if not t.has("determiner") and t.text != "be"]
    is_plain_not = tokens[at].text.lower() in ("not", "не")
    is_of_all = any(t.has("all", "others", "goods") for t in tokens[max(at - 3, 0) : at])
    if is_plain_not and is_of_all and any(t.has("name") for t in _phrase_after(tokens, at + 1, 3)):
        # "Everything not labelled organic".
        return not any(t.has(*ACTIONS, "supply", "keep") for t in tokens[at + 1 : at + 3])
    return is_plain_not and bool(words) and words[0].has("name", "assent")


def _leads_to_a_figure(tokens: list[Token], at: int) -> bool:
    phrase = takewhile(lambda t: t.text not in ",;.(" and not t.has("and"), tokens[at : at + 7])
    return any(one.has("to", "by") and other.figure for one, other in pairwise(phrase))


def _is_number(tokens: list[Token], at: int) -> bool:
    return at < len(tokens) and (
        tokens[at].kind in ("figure", "label") or tokens[at].text.isupper()
    )


def _phrase_after(tokens: list[Token], first: int, reach: int) -> list[Token]:
    phrase = []
    for at, token in enumerate(tokens[first : first + reach], first):
        if token.text == "," and all(t.has(*ACTIONS) for t in tokens[at - 1 : at + 2 : 2]):
            # "Added, removed or altered".
            continue
        if (
            token.text in ",;.:()"
            or token.kind == "figure"
            or (token.has("and") and token.text not in ("or", "или"))
        ):
            break
        phrase.append(token)
    return phrase


def _deny_nouns(tokens: list[Token]) -> None:
    """ "Without renumbering", "перенумерация не производится", "indexation does not apply"."""
    for at, token in enumerate(tokens):
        is_a_noun = token.has("up", "down") and analyse(token.text).part != "verb"
        if not (is_a_noun or token.has("renumber")):
            continue
        is_without = any(t.has("without") for t in _phrase_before(tokens, at))
        after = _phrase_after(tokens, at + 1, 5)
        is_not_done = token.has("renumber") and any(
            one.has("not") and not other.has("name", "keep") for one, other in pairwise(after)
        )
        if is_without or is_not_done:
            # The denial is spent on it.
            for word in (token, *(after if is_not_done else ())):
                is_its_own = word is token or word.has("not", "supply", "logistics")
                word.cues = frozenset({"plain"}) if is_its_own else word.cues


def _phrase_before(tokens: list[Token], at: int) -> list[Token]:
    before = reversed(tokens[max(at - 2, 0) : at])
    return list(takewhile(lambda t: t.has("without", "plain", "others"), before))
