"""What a statement takes over from the one before it, and when the two are one."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.index import key_of
from specledger_interpreter.amendments.phrases import (
    are_dated,
    before_a_closing_remark,
    has_an_unknown_verb,
    has_money,
    is_aside,
    stands_alone,
    starts_with_name,
)
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.lemmas import analyse

CONDITIONS = ("option", "if")


def with_inheritance(statements: list[Statement]) -> list[Statement]:
    for previous, statement in pairwise(statements):
        verbs = [
            t
            for t in before_a_closing_remark(statement)
            if t.has(*ACTIONS, "is", "keep", "remain", "put") and not t.has("total")
        ]
        is_the_same = any(t.has("same") for t in statement.tokens[-2:]) and not statement.has_target
        if statement.opening == "sentence" or verbs or is_aside(statement):
            continue
        if is_the_same and statement.has(*FIELDS):
            continue
        if statement.passage.bare_names and previous.has("add", "extra", "put"):
            statement.inherited = frozenset({"put"})
            continue
        if statement.references("amendment") and any(t.is_content for t in statement.tokens):
            continue
        is_a_line = any(mention.whole or not mention.stranger for mention in statement.mentions)
        if (
            is_a_line or previous.has("delete", "void", "end", "up", "down")
        ) and has_an_unknown_verb(statement):
            continue
        passed: tuple[str, ...] = (
            *ACTIONS,
            "is",
            "put",
            "extra",
            "keep",
            "remain",
            "supply",
            "unreal",
            *(() if statement.has(*FIELDS) else FIELDS),
        )
        if (
            statement.has("fronting", "not")
            and statement.opening == "comma"
            and not statement.has("name")
        ):
            continue
        if is_a_line and statement.has("qty"):
            # "A gets five more, and the number of B is 14".
            passed = tuple(cue for cue in passed if cue not in ("add", "extra"))
        statement.inherited = frozenset(cue for cue in passed if previous.has(cue))
    return statements


def with_continuations(statements: list[Statement]) -> list[Statement]:
    """ "Add “X”. The quantity is 3. The price is £5." is one statement."""
    result: list[Statement] = []
    for statement in statements:
        if result and _continues(result[-1], statement):
            result[-1].extend(statement)
        else:
            result.append(statement)
    return result


def _continues(previous: Statement, statement: Statement) -> bool:
    if statement.has("denied") and not (statement.has_target or statement.has_figures):
        # "This is not accepted."
        return not statement.has("topic")
    gives_its_number = all(
        m.label and not m.lines for m in statement.mentions
    ) and not statement.has("name")
    if (
        (statement.has_target and not (gives_its_number and statement.has("pronoun")))
        or not (previous.has_target or previous.has("add"))
        or previous.keeps
    ):
        return False
    if statement.opening == "semicolon" and starts_with_name(statement):
        return False
    if (
        statement.keeps
        or statement.is_about_all
        or statement.has("topic", "amendment", *CONDITIONS)
    ):
        return False
    if statement.has("void") and statement.has("same", "old") and statement.has("price"):
        return False
    if statement.has("remain") and are_dated(previous, statement):
        return False
    if statement.has("total", "contract") or previous.has("topic", *CONDITIONS):
        return False
    if stands_alone(previous, statement) or _changes_the_subject(previous, statement):
        return False
    if statement.has("extend") and not has_money(statement):
        return False
    if statement.has_figures:
        return statement.has(*FIELDS, "pronoun", "unit:piece") or has_money(statement)
    starts = (
        statement.has("since") and previous.has("add", "again", "put") and not statement.has("this")
    )
    return starts or (
        not statement.has("not")
        and statement.has(*(action for action in ACTIONS if action not in ("up", "down")))
        and statement.has("pronoun", "row")
        and not statement.has("renumber")
    )


def _changes_the_subject(previous: Statement, statement: Statement) -> bool:
    """A new sentence with a subject of its own, after one that named a line only in passing."""
    is_passing = all(m.faint or m.stranger for m in previous.mentions) and not previous.has(
        *ACTIONS, "put", "extra", "name" if any(t.quote for t in previous.tokens) else "row"
    )
    subject = takewhile(lambda t: not t.has(*ACTIONS, "is", *FIELDS), statement.tokens)
    if statement.opening != "sentence":
        return False
    is_done = previous.has_target and (
        previous.has_figures or previous.has("delete", "void", "end", "rename")
    )
    return (is_passing and any(t.is_content for t in subject)) or (
        is_done and not previous.has("add", "put", "replace") and _names_another_thing(statement)
    )


def _names_another_thing(statement: Statement) -> bool:
    """It has a noun that its clause has not had, other than what a figure counts."""
    tokens = statement.passage.tokens
    earlier = {key_of(token.text) for token in tokens[: statement.places[0]]}
    return not statement.has("pronoun", "this") and any(
        token.is_content
        and key_of(token.text) not in earlier
        and not (before.figure or before.has("each"))
        and (
            analyse(token.text).part == "noun"
            or (token.text.isascii() and before.has("determiner", "for", "of"))
        )
        for before, token in pairwise(tokens[statement.places[0] - 1 : statement.places[-1] + 1])
    )
