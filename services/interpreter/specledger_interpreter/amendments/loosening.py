"""A sentence as code would see it if it knew the loose words that a model's answer rests on."""

from dataclasses import dataclass, field, replace

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.effects import lines_of
from specledger_interpreter.amendments.findings import Facts, gather_facts
from specledger_interpreter.amendments.hints import Hints
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.value import Value
from specledger_interpreter.amendments.witnesses import Witness
from specledger_interpreter.lemmas import analyse

# What else the vocabulary takes a hinted word for: the "not" of "not renewed" denies no change.
_OVERRULED = frozenset(
    {"logistics", "topic", "lapsing", "back", "closing", "extend", "not", "until", "since", "keep"}
)


@dataclass
class Sentence:
    """Neighbouring statements that code left open or that the model changes something by."""

    statement: Statement
    index: LineIndex
    hints: Hints
    changes: list[Change]
    # The positions of the names that the model brings in.
    new_names: set[int] = field(default_factory=set)

    @property
    def tokens(self) -> list[Token]:
        return self.statement.passage.tokens

    def is_hinted(self, at: int, *kinds: str) -> bool:
        return not self.hints.get(at, set()).isdisjoint(kinds)


def loosened(sentence: Sentence, parts: list[Facts], chosen: list[Witness]) -> Facts:
    """The sentence as code would see it if it knew the hints, and the chosen lines' words."""
    named = frozenset[int]().union(*(one.words for one in chosen))
    tokens = [
        replace(token, cues=_cues(at, sentence, is_named=at in named))
        for at, token in enumerate(sentence.tokens)
    ]
    passage = replace(sentence.statement.passage, tokens=tokens)
    whole = gather_facts(replace(sentence.statement, passage=passage), sentence.index)
    apart = [gather_facts(replace(f.statement, passage=passage), f.index) for f in parts]
    return replace(whole, values=[value for facts in apart for value in facts.values])


def _cues(at: int, sentence: Sentence, *, is_named: bool) -> frozenset[str]:
    token, hinted = sentence.tokens[at], sentence.hints.get(at, set())
    kinds = {change.kind for change in sentence.changes}
    if is_named:
        return frozenset({"name"}) if token.is_content else token.cues
    if at in sentence.new_names:
        return frozenset() if token.kind == "word" else token.cues
    if token.has("add") and kinds == {"move"} and sentence.changes[0].field != "qty":
        return frozenset({"up"})
    if token.has(*ACTIONS):
        return token.cues
    # A word that may mean either a fall or a deletion is taken as the answer takes it.
    verbs = hinted & {"up", "down", "set"}
    verbs = (hinted & kinds & {"delete", "add", "rename"}) or verbs or hinted & {"delete"}
    if verbs:
        return frozenset(verbs | (token.cues - _OVERRULED))
    follows_a_figure = at > 0 and sentence.tokens[at - 1].figure is not None
    is_filler = "same" in hinted and token.is_content and not follows_a_figure
    # "All rentals" may be fewer than all lines.
    sweeps = any(change.all_but for change in sentence.changes)
    return frozenset({"plain"}) if is_filler and not sweeps else token.cues


def unread_words(facts: Facts, places: list[int]) -> list[Token]:
    """Words that may name or qualify a thing, and that neither a line nor the vocabulary has."""
    tokens = facts.statement.passage.tokens
    units = {value.at + 1 for value in facts.values}
    return [
        tokens[at]
        for at in places
        if tokens[at].is_content
        and at not in units
        and not tokens[at].has("place")
        and analyse(tokens[at].text).part not in ("verb", "other")
    ]


def is_transfer(changes: list[Change]) -> bool:
    is_pair = len(changes) == 2 and all(c.kind == "move" and len(c.lines) == 1 for c in changes)
    one, other = changes[0], changes[-1]
    return is_pair and one.field == other.field and one.amount == -(other.amount or 0)


def bearing_values(facts: Facts, sentence: Sentence, chosen: list[Witness]) -> list[Value]:
    """The values that the verifier must place. The answer itself shows what the others are."""
    changes = sentence.changes
    used = {abs(change.amount) for change in changes if change.amount is not None}
    for change in changes:
        used |= {abs(f) for f in (change.values.qty, change.values.price, change.values.sum) if f}
    named = frozenset[int]().union(sentence.new_names, *(one.words for one in chosen))
    values = [
        value
        for value in facts.values
        if value.amount in used
        or not (
            value.at in named or _is_in_the_lead(value, facts) or _tallies(value, changes, facts)
        )
    ]
    if is_transfer(changes) and not facts.statement.has("up", "down"):
        ways = [replace(v, role="by", sign=s) for v in values if v.amount in used for s in (1, -1)]
        return ways + [value for value in values if value.amount not in used]
    return values


def _is_in_the_lead(value: Value, facts: Facts) -> bool:
    """ "With two more schools joining, ..." counts no line's units."""
    tokens, places = facts.statement.passage.tokens, facts.statement.places
    comma = next((at for at in places if tokens[at].text == ","), places[0])
    lead = tokens[places[0] : comma]
    return (
        value.at < comma
        and (value.unit or "").startswith("?")
        and lead[0].has("fronting", "opener", "because")
        and not any(token.has("name", "row") for token in lead)
    )


def _tallies(value: Value, changes: list[Change], facts: Facts) -> bool:
    """It is a changed quantity as it was or will be, or else the number of the changed lines."""
    if value.currency or value.kind == "percent":
        return False
    tokens = facts.statement.passage.tokens
    before = tokens[max(value.at - 2, 0) : value.at]
    for change in changes:
        lines = lines_of(change, facts.index)
        if any(token.has("all") for token in before) and value.amount == len(lines) > 1:
            return True
        for line in lines if change.field == "qty" or change.kind == "delete" else ():
            is_all = any(token.has("all") for token in before) or change.field
            if value.amount == line.qty and value.role not in ("to", "by") and is_all:
                return value.kind != "count" or value.role != "old"
    return False
