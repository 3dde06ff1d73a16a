"""Reads so many units, or so much of a lump sum, that pass from one line to another."""

from dataclasses import replace

from specledger_interpreter.amendments.changes import Change, Field
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.targets import Targets
from specledger_interpreter.amendments.verifier import verify

# How many words may stand between the preposition and the name.
_REACH = 3


def read_transfer(facts: Facts) -> Finding | None:
    """ "Move 60 hours from A to B". Any other count in it must be what a line then comes to."""
    counts = facts.figures
    kinds = {value.kind for value in counts} - {"bare"}
    if not facts.statement.has("transfer") or kinds not in ({"count"}, {"money"}):
        return None
    source, receiver = _after(facts, "from"), _after(facts, "to", "onto")
    if not source or not receiver or source.lines == receiver.lines:
        return None
    if kinds == {"money"} and (source.lines[0].qty or receiver.lines[0].qty or len(counts) > 1):
        return None
    field: Field = "qty" if kinds == {"count"} else "price"
    step = replace(counts[0], role="by", unit="name" if field == "qty" else None)
    values = [replace(step, sign=-1), replace(step, sign=1)]
    values += [replace(value, role="to", sign=0) for value in counts[1:]]
    changes = [
        Change(kind="move", field=field, lines=[end.lines[0].name_hash], amount=sign * step.amount)
        for end, sign in ((source, -1), (receiver, 1))
    ]
    return verify(changes, replace(facts, values=values, targets=Targets([source, receiver])))


def _after(facts: Facts, *prepositions: str) -> Target | None:
    """The one line that is named just after such a preposition."""
    tokens = facts.statement.passage.tokens

    def follows(mention: Mention) -> bool:
        near = reversed(tokens[max(mention.first - _REACH, 0) : mention.first])
        word = next((token for token in near if token.has("from", "to", "onto")), None)
        return word is not None and word.has(*prepositions) and not mention.stranger

    mention = next(filter(follows, facts.statement.mentions), None)
    lines = facts.index.live(mention.lines) if mention else []
    if mention is None or len(lines) != 1:
        return None
    words = facts.statement.passage.words(mention.first, mention.last)
    return Target(words, mention.first, mention.last, lines, [])
