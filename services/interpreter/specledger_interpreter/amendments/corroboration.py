"""A second look at a model's answer, where the verifier lacked only code's own way with words.

Code must find a reading; to check one takes less. So the clause is taken a sentence at a time,
loose words count as the verbs that they hint at, and a line is named where the sentence's words
point at it more than at any other. The same verifier then judges the answer on those facts.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from specledger_interpreter.amendments.arithmetic import Unworkable, changed
from specledger_interpreter.amendments.asides import read_aside
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.choices import are_named
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.effects import lines_of
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.hints import VERBS, Hints, find_hints
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.loosening import (
    Sentence,
    bearing_values,
    is_transfer,
    loosened,
    unread_words,
)
from specledger_interpreter.amendments.manner import is_of_manner
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.removals import DELETING
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.targets import Targets
from specledger_interpreter.amendments.tokens import starts_sentence
from specledger_interpreter.amendments.vetting import name_span, vetted_alone
from specledger_interpreter.amendments.witnesses import Witness, witnesses

# Any of these may make the sentence something other than an order that holds from now on.
_HEDGES = (
    "foreign", "mishap", "paid", "weekday", "threshold", "portion", "lapsing", "past", "formula",
    "breakdown", "respectively",
)  # fmt: skip
# Each line of the specification is compared with each word.
_MOST_LINES = 300


def corroborated(assigned: list[list[Change]], reading: ClauseReading) -> list[Finding] | None:
    """A finding for each statement, or None where the text does not bear the answer out."""
    if len(reading.facts[0].index.lines) > _MOST_LINES:
        return None
    hints, findings = find_hints(reading.passage.tokens), list(reading.findings)
    for group in _groups(assigned, reading):
        parts, own = [reading.facts[at] for at in group], [findings[at] for at in group]
        changes = [assigned[at] for at in group]
        found = _changed(changes, parts, own, hints) if any(changes) else _left(parts, own, hints)
        if found is None:
            return None
        for at, finding in zip(group, found, strict=True):
            findings[at] = finding
    return findings


def _left(parts: list[Facts], own: list[Finding], hints: Hints) -> list[Finding] | None:
    """The model changes nothing by this sentence."""
    is_settled = any(finding.steps and not finding.is_open for finding in own)
    if not is_settled and is_of_manner(parts, hints):
        return [Finding() for _ in own]
    # What else is said of a line would fall away once the model had changed that line.
    return None if any(finding.steps or finding.about for finding in own) else own


def _changed(
    assigned: list[list[Change]], parts: list[Facts], own: list[Finding], hints: Hints
) -> list[Finding] | None:
    changes, index = [change for each in assigned for change in each], parts[0].index
    places = sorted(at for facts in parts for at in facts.statement.places)
    sentence = Sentence(replace(parts[0].statement, places=places), index, hints, changes)
    if not any(finding.is_open or finding.steps for finding in own):
        return None
    try:
        finding = _judged(sentence, parts) if all(_agrees(f, changes, index) for f in own) else None
    except Unworkable:
        return None  # The first look has already put the fault into words.
    if finding is None:
        return None
    options = [Option(list(each)) for each in assigned]
    options[0].claims = finding.options[0].claims
    return [replace(finding, options=[option]) for option in options]


def _groups(assigned: list[list[Change]], reading: ClauseReading) -> Iterator[list[int]]:
    tokens = reading.passage.tokens
    starts = [at for at in range(len(tokens)) if starts_sentence(tokens, at)]

    def sentence_of(each: int) -> int:
        return sum(start <= reading.facts[each].statement.places[0] for start in starts)

    def is_active(each: int) -> bool:
        own = reading.findings[each]
        return bool(assigned[each] or own.is_open or own.steps)

    def is_idle(each: int) -> bool:
        own, facts = reading.findings[each], reading.facts[each]
        stays = facts.statement.keeps or own.options[0].claims or facts.figures
        return not is_active(each) and bool(stays)

    for _, members in groupby(range(len(reading.facts)), sentence_of):
        group = [each for each in members if not is_idle(each)]
        if any(is_active(each) for each in group):
            yield group


def _agrees(own: Finding, changes: list[Change], index: LineIndex) -> bool:
    """What code has settled in the sentence, the model reads the same way."""
    steps = [step for step in own.steps if isinstance(step, Change)]
    if len(steps) < len(own.steps):
        return False
    return own.is_open or _outcomes(steps, index) <= _outcomes(changes, index)


def _outcomes(changes: list[Change], index: LineIndex) -> set[tuple[object, ...]]:
    found: set[tuple[object, ...]] = set()
    for change in changes:
        if change.kind in ("add", "replace", "renumber"):
            found.add((change.values.name, change.values.qty, change.values.price))
        for line in lines_of(change, index) if change.kind != "add" else ():
            value = getattr(changed(line, change), change.field) if change.field else None
            name = change.values.name if change.kind == "rename" else None
            found.add((line.name_hash, change.field, value, name))
    return found


def _judged(sentence: Sentence, parts: list[Facts]) -> Finding | None:
    for name in filter(None, (change.values.name for change in sentence.changes)):
        if (span := name_span(name, sentence.statement)) is None:
            return None
        sentence.new_names.update(span)
    used = {abs(change.amount) for change in sentence.changes if change.amount is not None}
    figures = {v.at for facts in parts for v in facts.values if v.amount in used or v.currency}
    seen = witnesses(sentence.statement, sentence.index, figures | sentence.new_names)
    chosen = [seen[h] for h in dict.fromkeys(h for c in sentence.changes for h in c.lines)]
    facts = loosened(sentence, parts, chosen)
    if not any(change.all_but for change in sentence.changes):
        if not are_named(sentence, facts, chosen, list(seen.values())):
            return None
        facts = replace(facts, targets=Targets([_target(one, sentence) for one in chosen]))
    facts = replace(facts, values=bearing_values(facts, sentence, chosen))
    if _is_hedged(sentence, facts) or not _has_its_verbs(sentence, facts):
        return None
    finding = vetted_alone(sentence.changes, facts)
    return None if finding.problem else finding


def _target(one: Witness, sentence: Sentence) -> Target:
    first, last = min(one.words), max(one.words)
    words = sentence.statement.passage.words(first, last)
    return Target(words, first, last, [one.line], [], one.exact, strength=len(one.words))


def _is_hedged(sentence: Sentence, facts: Facts) -> bool:
    statement = facts.statement
    recalls = statement.has("old", "told") and all(v.role != "old" for v in facts.values)
    if statement.has(*_HEDGES) or recalls or statement.references("amendment") or read_aside(facts):
        return True
    # Code tracks a denial only to the verbs that it knows.
    if statement.has("not") and any(sentence.is_hinted(at, *VERBS) for at in statement.places):
        return True
    amounts = {value.amount for value in facts.figures}
    if any(c.amount is not None and abs(c.amount) not in amounts for c in sentence.changes):
        return True
    if not all(_may_sweep(change, facts) for change in sentence.changes if change.all_but):
        return True
    if all(change.kind != "delete" for change in sentence.changes):
        return not statement.has(*ACTIONS, "extra", "instead", "put", "is", "price")
    places = _phrases_of_a_deletion(facts)
    is_apart = any(t.first not in places and t.last not in places for t in _struck(sentence, facts))
    return is_apart or bool(unread_words(facts, places))


def _struck(sentence: Sentence, facts: Facts) -> list[Target]:
    """The lines that go by their own names, and not as a whole section."""
    gone = {h for c in sentence.changes if c.kind == "delete" and not c.all_but for h in c.lines}
    return [t for t in facts.targets.named if len(gone) == 1 and t.lines[0].name_hash in gone]


def _may_sweep(change: Change, facts: Facts) -> bool:
    """Only prices move for every line at once, and only where the sentence says "all"."""
    is_a_move = change.field == "price" and change.kind != "set"
    return is_a_move and facts.statement.has("all")


def _phrases_of_a_deletion(facts: Facts) -> list[int]:
    """With no figure to check it by, a deletion stands only where its every word is known."""
    tokens, places = facts.statement.passage.tokens, facts.statement.places
    breaks = [at for at in places if tokens[at].text in ",;:"]
    phrases = [list(g) for _, g in groupby(places, lambda at: sum(b <= at for b in breaks))]
    return [
        at for phrase in phrases if any(tokens[at].has(*DELETING) for at in phrase) for at in phrase
    ]


def _has_its_verbs(sentence: Sentence, facts: Facts) -> bool:
    """No word of adding, replacing or renaming is left without a change of that kind."""
    kinds = {change.kind for change in sentence.changes}
    statement = facts.statement
    hinted = any(sentence.is_hinted(at, "rename") for at in statement.places)
    swaps = "replace" in kinds or {"add", "delete"} <= kinds or is_transfer(sentence.changes)
    return (
        (not (statement.has("rename") or hinted) or "rename" in kinds)
        and (not statement.has("replace") or swaps or "rename" in kinds)
        and (not statement.has("instead") or swaps or "add" not in kinds)
        and (not statement.has("add") or not kinds.isdisjoint(("add", "replace", "move", "set")))
        and (not statement.has(*DELETING) or not kinds <= {"add", "rename"})
        and (not statement.has("up", "down") or not kinds <= {"add", "rename", "delete"})
        and not statement.has("renumber", "again", "restate")
    )
