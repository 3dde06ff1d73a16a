"""Clauses that are read rightly, changed so that the words alone no longer settle them."""

import re
from collections import Counter
from functools import cache

from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.lemmas import analyse
from tests.interpreter.wording import FOLDER, Case, judge, load_cases, read

ONE_LINE = re.compile(r"(\d+) (?:gone|qty=[\d.]+|price=[\d.]+)")
UNKNOWN_VERBS = {"en": "frobbed", "ru": "оформляется"}
OPENINGS = {
    "en": ("With the deposit now paid, ", "Delivery dates are unchanged, but "),
    "ru": ("С учётом полученного аванса ", "Срок поставки не меняется, но "),
}


@cache
def changes_of_one_line():
    """Each with its language and the place of its line."""
    return [
        (case, language, int(found[1]) - 1)
        for language in ("en", "ru")
        for case in load_cases(FOLDER / f"blind-{language}.txt")
        if "¶" not in case.text and (found := ONE_LINE.fullmatch(case.expected))
    ]


def verdicts(cases):
    return Counter(judge(case, read(case.text, case.lines)) for case in cases)


def test_a_clause_about_a_line_that_is_not_there_is_nearly_always_asked_about():
    counts = verdicts(
        Case([*case.lines[:at], *case.lines[at + 1 :]], case.text, "ask")
        for case, _, at in changes_of_one_line()
    )
    assert counts.total() > 450
    assert counts["SILENT"] <= 0.05 * counts.total()


def with_an_unknown_verb(text, language):
    verbs = [
        token
        for token in tokenize(text)
        if token.has("up", "down", "delete", "void") and not token.quote
        if analyse(token.text).part == "verb" or token.text.endswith("ed")
    ]
    if len(verbs) != 1:
        return None
    return f"{text[: verbs[0].start]}{UNKNOWN_VERBS[language]}{text[verbs[0].end :]}"


def test_a_clause_whose_verb_is_in_no_word_list_is_nearly_always_followed_or_asked_about():
    counts = verdicts(
        Case(case.lines, text, case.expected)
        for case, language, _ in changes_of_one_line()
        if (text := with_an_unknown_verb(case.text, language))
    )
    assert counts.total() > 100
    assert counts["SILENT"] <= 0.05 * counts.total()


def test_a_remark_about_a_deposit_or_a_deadline_does_not_hide_the_change_after_it():
    counts = verdicts(
        Case(
            case.lines,
            f"{OPENINGS[language][at % 2]}{case.text[0].lower()}{case.text[1:]}",
            case.expected,
        )
        for at, (case, language, _) in enumerate(changes_of_one_line())
        if case.text[1].islower()
    )
    assert counts["right"] > 0.9 * counts.total() > 400
    assert counts["SILENT"] <= 0.005 * counts.total()
