"""Every verb of change in a statement must have gone into its reading."""

from collections.abc import Set
from itertools import pairwise, takewhile

from specledger_interpreter.amendments.accounting import Pair
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.lemmas import analyse

UNPLACED_SWAP = "It also speaks of a replacement or a new name that could not be placed."


def unused_verb(facts: Facts, kinds: Set[str]) -> str | None:
    statement = facts.statement
    if statement.has("delete", "void", "end") and not _places_a_deletion(facts, kinds):
        return "It also speaks of a deletion that could not be placed."
    counts = [value for value in facts.figures if value.kind == "count"]
    only_adds = statement.has("add") and not statement.has("again", "set", "total")
    if kinds == {"set"} and only_adds and [value.role for value in counts] == ["plain"]:
        return f"It is not clear what {counts[0].text} stands for."
    lines = facts.targets.lines[:1]
    is_fewer = any(v.role == "plain" and v.amount < (x.qty or 0) for v in counts for x in lines)
    if kinds == {"set"} and statement.has("extra") and len(counts) == 1 and is_fewer:
        return f"It is not clear what {counts[0].text} stands for."
    if kinds <= {"set", "move", "percent"} and _swaps_in_a_name(statement):
        return UNPLACED_SWAP
    if word := _verb_between_lines(facts):
        return f"It also names “{word}”, and it is not clear what happens to that line."
    if word := _verb_of_its_figure(facts):
        return f"It may hold only in some cases: it says “{word}”."
    stays = [at for at in statement.where("keep") if _is_of_its_lines(facts, at)]
    if kinds == {"delete"} and stays:
        return "It speaks of more than a deletion."
    is_handed_back = any(t.text.startswith("возвраща") for t in statement.tokens)
    others = ("add", "up", "replace", "rename", *(() if is_handed_back else ("again",)))
    if kinds == {"delete"} and statement.has(*others):
        return "It speaks of more than a deletion."
    return None


def unused_direction(facts: Facts, pairs: list[Pair]) -> str | None:
    """It tells of a rise and of a fall in two phrases, and only one figure moves."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    rises, falls = statement.where("up"), statement.where("down")
    if not (rises and falls) or len(facts.figures) > 1 or len(pairs) != 1:
        return None
    first, second = sorted((rises[0], falls[0]))
    is_parted = any(token.has("and") for token in tokens[first:second])
    is_after_its_line = any(target.first < first for target in facts.targets.named)
    return (
        "It speaks of a rise or a fall, but not of how much."
        if is_parted and is_after_its_line
        else None
    )


def swaps_things(facts: Facts) -> bool:
    """Its clause puts something in a line's place, and it names what may not be that line."""
    tokens = facts.statement.passage.tokens
    swaps = any(
        token.has("replace", "instead")
        and not any(t.figure or t.has("old", "price") for t in tokens[max(at - 1, 0) : at + 3])
        for at, token in enumerate(tokens)
    )
    is_repriced = any(value.kind == "money" and value.role == "plain" for value in facts.figures)
    return swaps and is_repriced and any(target.doubt for target in facts.targets.named)


def _verb_between_lines(facts: Facts) -> str | None:
    """In "takes one more of A and gives up B" the figure is not B's."""
    statement, named = facts.statement, facts.targets.named
    if len(named) < 2 or statement.has("replace", "instead", "rename", "transfer", "add"):
        return None
    verbs = [at for at in statement.where("delete", "void", "up", "down") if at > named[0].last]
    first_figure = min((value.at for value in facts.figures), default=statement.places[-1])
    later = [t for t in named if verbs and first_figure < verbs[0] < t.first]
    return later[0].words if later else None


def _is_of_its_lines(facts: Facts, keep: int) -> bool:
    """The word of keeping is the first verb after the line's name."""
    named, verbs = facts.targets.named, facts.statement.where("delete", "void", "end", "unsupplied")
    return bool(named and verbs) and named[0].last < keep < verbs[0]


def _places_a_deletion(facts: Facts, kinds: Set[str]) -> bool:
    """A line goes, or some of its units do, or one figure makes way for another."""
    return (
        not kinds.isdisjoint(("delete", "replace", "add", "rename"))
        or (facts.statement.has("replace") and len(facts.figures) > 1)
        or any(v.role in ("old", "to") or (v.role == "by" and v.sign < 0) for v in facts.values)
    )


def _swaps_in_a_name(statement: Statement) -> bool:
    tokens = statement.passage.tokens
    return any(
        token.is_content or (bool(token.quote) and statement.has("rename"))
        for at in statement.where("replace", "rename")
        for token in takewhile(lambda t: not t.figure and t.text not in ",;.", tokens[at : at + 6])
    )


def _verb_of_its_figure(facts: Facts) -> str | None:
    """In "штукатурятся целиком, но окрашиваются на 610 м2" the figure is the second verb's."""
    tokens, named = facts.statement.passage.tokens, facts.targets.named
    between = tokens[named[-1].last + 1 : facts.figures[0].at] if named and facts.figures else []
    after = [other for one, other in pairwise(between) if one.text == "но" and other.is_content]
    verbs = (word.text for word in after if analyse(word.text).part == "verb")
    return next(verbs, None) or _subject_of_its_figure(facts)


def _subject_of_its_figure(facts: Facts) -> str | None:
    """In "бетон остаётся по 5 900, а раствор отпускается по 4 880" the second is no concrete."""
    tokens, named = facts.statement.passage.tokens, facts.targets.named
    known = frozenset[str]().union(
        *(keys_of(f"{x.name} {x.unit}") for x in facts.targets.lines[:5])
    )
    for first, second in pairwise(facts.figures if named else ()):
        between = tokens[first.at : second.at]
        link = next((at for at, token in enumerate(between) if token.has("and")), len(between))
        subject = list(takewhile(lambda token: not token.has("is", *ACTIONS), between[link:]))
        is_said = len(subject) < len(between[link:]) and named[-1].last < first.at
        things = [t.text for t in subject if t.is_content and key_of(t.text) not in known]
        is_a_figure = any(t.has(*FIELDS, "total", "pronoun", "tax") for t in subject)
        if is_said and things and not is_a_figure and first.kind == second.kind:
            return things[-1]
    return None
