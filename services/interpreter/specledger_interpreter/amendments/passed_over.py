"""Words that a reading of figures passed over, and that may make it another reading."""

from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.verb_shapes import unknown_verbs
from specledger_interpreter.lemmas import analyse


def word_passed_over(facts: Facts, changes: list[Change]) -> str | None:
    if not changes or not all(change.field for change in changes):
        return None
    return _undirected_factor(facts) or _between_its_lines(facts) or _another_thing(facts, changes)


def _undirected_factor(facts: Facts) -> str | None:
    """ "Вдвое" may as well halve."""
    words = [
        t.text for t in facts.statement.tokens if t.has("factor") and t.text.startswith("вдво")
    ]
    is_told = facts.statement.has("up", "down") or bool(facts.figures)
    return words[0] if words and not is_told else None


def _between_its_lines(facts: Facts) -> str | None:
    """Two names share one figure only as a list, which has no verb in it."""
    tokens, named = facts.statement.passage.tokens, facts.targets.named
    verbs = unknown_verbs(facts.statement)
    for one, other in pairwise(named if len(facts.figures) == 1 else ()):
        between = range(one.last + 1, other.first)
        is_opposed = bool(verbs) and any(tokens[at].text == "а" for at in between)
        if is_opposed or any(at in verbs or tokens[at].has(*ACTIONS) for at in between):
            return other.words
    return None


def _another_thing(facts: Facts, changes: list[Change]) -> str | None:
    """Both figures are set anew, after several words of no line's name."""
    statement, named = facts.statement, facts.targets.named
    is_an_order = {(c.kind, c.field) for c in changes} == {("set", "qty"), ("set", "price")}
    if not (is_an_order and named) or any(value.role != "plain" for value in facts.figures):
        return None
    known = frozenset[str]().union(
        *(keys_of(f"{x.name} {x.unit}") for x in facts.targets.lines[:5])
    )
    words = statement.passage.tokens[named[0].last + 1 : facts.figures[-1].at]
    for one, other in pairwise(words):
        is_foreign = all(t.is_content and key_of(t.text) not in known for t in (one, other))
        parts = {analyse(one.text).part, analyse(other.text).part}
        is_a_name = parts == {"noun", "adjective"} or (one.text.isascii() and one.text.istitle())
        if is_foreign and is_a_name and not (one.is_site or other.is_site):
            return f"{one.text} {other.text}"
    return None
