"""Signs that a figure which reads as a line's new value is something else."""

from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.values import Value


def is_of_the_reason(value: Value, facts: Facts) -> bool:
    """It counts something in a reason, where one word happens to be a line's too."""
    after = facts.statement.passage.tokens[value.at + 1 : value.at + 2]
    is_weak = all(target.strength == 1 for target in facts.targets.named)
    return is_weak and any(token.has("aside") and not token.has("round") for token in after)


def is_overruled(value: Value, change: Change, line: Line, facts: Facts) -> bool:
    """The present figure follows it, with no word that makes it a former one."""
    if change.kind != "set" or value.role != "plain" or change.field not in ("qty", "price"):
        return False
    present = getattr(line, change.field)
    return value.amount != present and any(
        (other.kind, other.role, other.amount) == (value.kind, "plain", present)
        for other in facts.figures
        if other.at > value.at and other.field != "tax" and not other.basis
    )


def keeps_its_price(value: Value, line: Line, values: list[Value]) -> bool:
    """So many "at" the present price come to an amount, which is then no new price."""
    return (
        not value.each
        and value.kind == "money"
        and any(
            count.kind == "count"
            and rate.each
            and rate.role == "plain"
            and rate.amount == line.price
            for count, rate in pairwise(values)
            if rate.at < value.at
        )
    )
