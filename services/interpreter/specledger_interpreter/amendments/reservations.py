"""Words that limit a change which otherwise reads well: to some units, a rule, a wish, the past."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.circumstances import circumstance
from specledger_interpreter.amendments.denials import is_denied
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.tokens import Token


def reservation(facts: Facts, changes: list[Change]) -> str | None:
    statement = facts.statement
    kinds = {change.kind for change in changes}
    if _is_not_ordered(facts) or is_denied(facts, changes):
        return "It may state a limit, a wish or a denial, and not a change."
    if kinds & {"percent", "move"} and (reason := _of_a_step(facts, changes)):
        return reason
    if kinds == {"delete"} and _deletes_some_units(facts):
        return "It may strike out only some of the line's quantity."
    if any(change.field == "price" for change in changes) and _prices_some_units(facts, changes):
        return "The price may be for only some of the line's quantity."
    is_set = any(change.kind == "set" and change.field == "qty" for change in changes)
    is_of_a_part = any(
        a.has("citing", "of") and b.has("portion") for a, b in pairwise(statement.tokens)
    )
    if is_set and is_of_a_part and all(value.role == "plain" for value in facts.figures):
        return "It may strike out only some of the line's quantity."
    if is_set and statement.has("outstanding") and len(facts.figures) == 1:
        return "The change seems to hold only for a time, or for part of the quantity."
    if statement.has("past") and statement.has("old") and not statement.has("now", "instead"):
        return "It may only recall an earlier change."
    return circumstance(facts, changes)


def _withdraws_a_move(facts: Facts) -> bool:
    """ "Withdraws its notice raising the price", "отзывает заявление об отказе от услуги"."""
    tokens = facts.statement.passage.tokens
    return any(
        token.has("up", "down", "paper")
        for at in facts.statement.where("void", "delete")
        for token in takewhile(
            lambda t: t.text not in ",;.:(" and not t.has("and", "name"), tokens[at + 1 : at + 4]
        )
    )


def _is_not_ordered(facts: Facts) -> bool:
    """ "Proposes to raise", but not "as proposed, the price is raised"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    first = min((value.at for value in facts.figures), default=0)
    if (
        statement.has("denied", "unlike")
        or any(not _is_the_cause(facts, at) for at in statement.where("refusal"))
        or _withdraws_a_move(facts)
        or any(at < first for at in statement.where("limit"))
    ):
        return True
    return any(
        token.figure or token.has("delete", "void", "end")
        for at in statement.where("intent")
        if not tokens[at].has("old") and not _is_granted(tokens, at)
        if not (tokens[at].text == "планируется" and statement.has("instead"))
        for token in takewhile(lambda t: t.text not in ",;." and not t.has("and"), tokens[at:])
    )


def _is_granted(tokens: list[Token], at: int) -> bool:
    """ "Accepts the request to raise", "has been negotiated down"."""
    is_done = tokens[at].text == "negotiated" and tokens[at - 1].text == "been"
    before = tokens[max(at - 7, 0) : at]
    return is_done or (
        any(t.has("grants") for t in before) and not any(t.has("not") for t in before)
    )


def _of_a_step(facts: Facts, changes: list[Change]) -> str | None:
    statement = facts.statement
    if statement.has("yearly", "formula"):
        return "It may set a rule for working out prices, and not change them now."
    last = max((value.at for value in facts.figures if value.kind == "percent"), default=10**6)
    tokens = statement.passage.tokens
    moves = [
        tokens[at]
        for at in statement.where("up", "down", "set")
        if at < last + 3 and tokens[at].text != "off" and not tokens[at - 1].has("later")
    ]
    if len(moves) > 1 and moves[0].has("discount") and not moves[1].has("discount", "now"):
        return "It changes a discount, and the prices before that discount are not known."
    has_deadline = any(value.is_time and value.incidental for value in facts.values)
    if any(change.kind == "percent" for change in changes) and (
        statement.has("mishap") or (has_deadline and statement.has("discount"))
    ):
        return "It may be a term of payment, and not a change of prices."
    return None


def _deletes_some_units(facts: Facts) -> bool:
    statement, tokens = facts.statement, facts.statement.passage.tokens
    for target in facts.targets.named:
        before = tokens[max(target.first - 3, statement.places[0]) : target.first]
        is_dated = any(
            one.has("for") and other.days
            for one, other in zip(tokens[target.last :], tokens[target.last + 1 :], strict=False)
        )
        is_some = any(t.has("portion") for t in before) or any(
            t.has("ordinal") for t in before[-1:]
        )
        if (
            not target.exact
            and (is_some or is_dated)
            and any(line.qty not in (None, 1) or line.sum is None for line in target.lines)
        ):
            return True
    return False


def _prices_some_units(facts: Facts, changes: list[Change]) -> bool:
    """ "Seats above 100 cost…", "10 more at another price", "10 of the 50 are priced at…"."""
    tokens = facts.statement.passage.tokens
    counts = [value for value in facts.figures if value.kind in ("count", "bare")]
    if any(value.at and tokens[value.at - 1].has("threshold") for value in counts):
        return True
    prices = [value for value in facts.figures if value.kind == "money"]
    if any(value.role != "plain" for value in prices) or facts.statement.has("set", "restate"):
        return False
    lines = facts.targets.lines
    repriced = any(c.field == "price" and c.amount != line.price for c in changes for line in lines)
    is_fewer = any(
        value.role == "plain" and not value.announced and value.amount < (line.qty or 0)
        for value in counts
        for line in lines
        if not value.is_time
    )
    return repriced and (is_fewer or any(c.kind == "move" and c.field == "qty" for c in changes))


def _is_the_cause(facts: Facts, refusal: int) -> bool:
    """ "Consent was refused for item 2, which is therefore omitted"."""
    later = facts.statement.passage.tokens[refusal : facts.statement.places[-1] + 1]
    return any(one.has("so") and other.has("delete") for one, other in pairwise(later))
