"""A Russian name in the nominative, as a table would print it."""

from typing import Any

from specledger_interpreter.lemmas import morphology

_OBJECT_CASES = ("nomn", "accs", "ablt")
_ADJECTIVES = ("ADJF", "PRTF")


def in_nominative(name: str, cases: tuple[str, ...] = _OBJECT_CASES) -> str | None:
    """ "Мойку окон" gives "Мойка окон". None where its first noun stands in none of the cases."""
    words = name.split(" ")
    for case in cases:
        if head := _declined_head(words, case):
            declined = " ".join([*head, *words[len(head) :]])
            return declined if "ё" in name else declined.replace("ё", "е")
    return None


def _declined_head(words: list[str], case: str) -> list[str] | None:
    """The noun and the adjectives that agree with it, if all of them stand in this case."""
    head: list[str] = []
    has_its_noun = False
    nouns = (form for word in words if (form := _nominative(word.rstrip(","), case, ("NOUN",))))
    # "Кинологического" is masculine or neuter, as its noun is.
    gender = next((noun.tag.gender for noun in nouns if noun.tag.number == "sing"), None)
    for word in words:
        bare = word.rstrip(",")
        kinds = _ADJECTIVES if has_its_noun else ("NOUN", *_ADJECTIVES)
        form = _nominative(bare, case, kinds)
        if form is None:
            break
        if gender and form.tag.POS != "NOUN" and form.tag.number == "sing":
            form = form.inflect({gender}) or form
        head.append(word if case == "nomn" else form.word + word[len(bare) :])
        has_its_noun = has_its_noun or form.tag.POS == "NOUN"
        # An adjective after a genitive noun may belong to the next noun.
        if bare != word or (has_its_noun and case == "gent"):
            break
    return head if has_its_noun else None


def _nominative(word: str, case: str, kinds: tuple[str, ...]) -> Any:
    parses = morphology().parse(word)
    fitting = [parse for parse in parses if parse.tag.case == case and parse.tag.POS in kinds]
    return fitting[0].inflect({"nomn"}) if fitting else None
