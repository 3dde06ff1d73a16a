"""Whether a sentence bears out the lines that a model chose, and the figure that it gave each."""

from dataclasses import replace
from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.hints import VERBS
from specledger_interpreter.amendments.loosening import Sentence, is_transfer, unread_words
from specledger_interpreter.amendments.removals import DELETING
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.vetting import name_span
from specledger_interpreter.amendments.witnesses import (
    Witness,
    are_a_section,
    own_words,
    single_out,
    witnesses,
)
from specledger_interpreter.lemmas import analyse


def are_named(sentence: Sentence, facts: Facts, chosen: list[Witness], seen: list[Witness]) -> bool:
    others = [one for one in seen if one not in chosen]
    if chosen and len(sentence.changes) == 1 and are_a_section(chosen, others):
        return not unread_words(facts, facts.statement.places)
    several = _speaks_of_several(facts.statement)
    unanchored = [one for one in chosen if not _is_anchored(one, facts)]
    return (
        single_out(chosen, others, takes_several=several)
        and all(_is_more_than_a_word(one, facts) for one in chosen)
        and (several or _stand_apart(chosen, facts))
        and not (several and len(chosen) == 1)
        and all(_are_a_pair(at, chosen) for at in facts.statement.where("both"))
        and (several or all(_are_listed(change, chosen, facts) for change in sentence.changes))
        and not any(_has_a_stranger(one, facts, sentence) for one in unanchored)
        and _are_in_order(sentence, facts, chosen)
        and not any(_repeats_a_line(change, sentence) for change in sentence.changes)
    )


def _is_more_than_a_word(one: Witness, facts: Facts) -> bool:
    """The "day" of "call it a day" does not name the day pass."""
    is_seen = any(one.line.name_hash in m.lines and not m.faint for m in facts.statement.mentions)
    return is_seen or one.exact or one.share >= 0.5


def _speaks_of_several(statement: Statement) -> bool:
    """ "Both", "all" or "each of", but not the "each" of a unit price."""
    return any(
        token.has("all") and (not token.has("each") or after.has("of"))
        for token, after in pairwise(statement.tokens)
    )


def _are_a_pair(both: int, chosen: list[Witness]) -> bool:
    """Two chosen lines follow the word "both", unless it looks back at them."""
    return sum(max(one.words) > both for one in chosen) != 1


def _stand_apart(chosen: list[Witness], facts: Facts) -> bool:
    """The two words of "blog posts" do not name two lines."""
    tokens = facts.statement.passage.tokens
    starts = sorted(min(own_words(one, chosen)) for one in chosen)
    return all(
        any(not token.has("name") and not token.is_content for token in tokens[first + 1 : second])
        for first, second in pairwise(starts)
    )


def _are_listed(change: Change, chosen: list[Witness], facts: Facts) -> bool:
    """An "and" or a comma stands between any two lines of one change."""
    tokens = facts.statement.passage.tokens
    own = [own_words(one, chosen) for one in chosen if one.line.name_hash in change.lines]
    return all(
        any(token.has("and") or token.text == "," for token in tokens[first:second])
        for first, second in pairwise(sorted(map(min, own)))
    )


def _repeats_a_line(change: Change, sentence: Sentence) -> bool:
    """The new name is no more than some words of a line that is there already."""
    span = name_span(change.values.name or "", sentence.statement)
    if change.kind != "add" or span is None:
        return False
    words = {at for at in span if sentence.tokens[at].kind != "mark"}
    name = replace(sentence.statement, places=sorted(words))
    return any(
        one.share == 1 or words <= one.words
        for one in witnesses(name, sentence.index, set()).values()
    )


def _is_anchored(one: Witness, facts: Facts) -> bool:
    present = (one.line.price, one.line.sum, one.line.qty if (one.line.qty or 0) >= 10 else None)
    return any(value.role == "old" and value.amount in present for value in facts.values)


def _has_a_stranger(one: Witness, facts: Facts, sentence: Sentence) -> bool:
    """A word beside the name, or a site, that the line does not have may make it another thing."""
    tokens = facts.statement.passage.tokens
    places = [at for at in facts.statement.places if at not in one.words | sentence.new_names]
    beside = {at + step for at in one.name if not one.exact for step in (-1, 1)}
    for at in one.name:
        beside |= {of - 1 for of in (at - 1, at - 2) if of > 0 and tokens[of].has("of")}
    mentions = [m for m in facts.statement.mentions if one.line.name_hash in m.lines]
    told = {mention.stranger for mention in mentions}
    # Where code found the name by itself, it has already weighed the words beside it.
    weighed = {at + step for mention in mentions for at in mention.hits for step in range(-3, 2)}
    marked = [
        at
        for at in places
        if not (tokens[at].has("name", "for", "in") or sentence.is_hinted(at, *VERBS, "same"))
        and analyse(tokens[at].text).part != "verb"
        and (
            tokens[at].text in told
            or (tokens[at].quote and tokens[at].kind == "word")
            or (tokens[at].kind == "label" and (at in beside or one.share < 1))
        )
    ]
    near = [
        at
        for at in places
        if at in beside - weighed or (_may_be_a_site(at, tokens) and not one.exact)
    ]
    quotes = {tokens[at].quote for at in one.name} - {0}
    is_misquoted = any(tokens[at].quote in quotes and len(tokens[at].text) > 3 for at in places)
    return is_misquoted or bool(marked or unread_words(facts, near))


def _may_be_a_site(at: int, tokens: list[Token]) -> bool:
    is_placed = any(token.has("in", "at", "for", "by") for token in tokens[max(at - 3, 0) : at])
    return is_placed and tokens[at].text[0].isupper()


def _are_in_order(sentence: Sentence, facts: Facts, chosen: list[Witness]) -> bool:
    """Several lines take the figures and the verbs in the order in which they are named."""
    by_hash = {one.line.name_hash: min(own_words(one, chosen)) for one in chosen}
    placed = [
        (_anchor(change, sentence, facts), sorted(by_hash[h] for h in change.lines))
        for change in sentence.changes
        if change.lines
    ]
    if is_transfer(sentence.changes):
        return all(_is_its_way(c, by_hash[c.lines[0]], facts) for c in sentence.changes)
    anchors = [anchor for anchor, _ in placed]
    return len(set(anchors)) == len(anchors) and all(
        one == other or one[-1] < other[0] for (_, one), (_, other) in pairwise(sorted(placed))
    )


def _anchor(change: Change, sentence: Sentence, facts: Facts) -> int:
    if change.amount is not None:
        return min((v.at for v in facts.values if v.amount == abs(change.amount)), default=-1)
    if change.values.name:
        return min(name_span(change.values.name, sentence.statement) or [-1])
    return min(facts.statement.where(*DELETING), default=-1)


def _is_its_way(change: Change, at: int, facts: Facts) -> bool:
    """ "From" stands before the line that loses, and "to" before the line that gains."""
    for token in reversed(facts.statement.passage.tokens[max(at - 4, 0) : at]):
        word = token.text.lower()
        if (token.has("from", "among") and word != "of") or word == "out":
            return (change.amount or 0) < 0
        if token.has("to", "onto") or word == "into":
            return (change.amount or 0) > 0
    return False
