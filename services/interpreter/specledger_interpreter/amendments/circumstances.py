"""Words that a reading did not use, and that may confine it to some occasions or some goods."""

from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse

_ORDERS = (
    "up",
    "down",
    "set",
    "replace",
    "instead",
    "restate",
    "rename",
    "new",
    "factor",
    "assent",
)
_PREPOSITIONS = ("in", "at", "each", "by", "fronting")


def circumstance(facts: Facts, changes: list[Change]) -> str | None:
    if all(change.kind in ("add", "rename", "renumber", "tax_rate") for change in changes):
        return None
    if _speaks_of_all_and_one(facts) and not any(change.all_but for change in changes):
        return f"It may mean every line, or only “{facts.targets.named[0].words}”."
    word = _occasion(facts) or (_qualifier(facts) if _only_states(facts, changes) else None)
    return f"It may hold only in some cases: it says “{word}”." if word else None


def _speaks_of_all_and_one(facts: Facts) -> bool:
    """In "all rates, sparing the porter, rise" the line may be the exception."""
    tokens, named = facts.statement.passage.tokens, facts.targets.named
    is_one_word = len(named) == 1 and named[0].strength == len(named[0].lines) == 1
    if is_one_word and any(
        one.has("all") and not one.has("each", "both") and other.has("price")
        for one, other in pairwise(facts.statement.tokens)
    ):
        return True
    return bool(named) and any(
        tokens[at + 1].has("goods", "row", "price", "cost")
        and any(token.text in ",(" for token in tokens[at : min(at + 5, named[0].first)])
        and not any(
            token.text == ":" or token.has("up", "down", "set")
            for token in tokens[at : named[0].first]
        )
        for at in facts.statement.where("all")
        if at + 1 < named[0].first
    )


def _occasion(facts: Facts) -> str | None:
    """ "When the wing opens", "при самовывозе"; but not "при той же цене"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    for at in statement.where("when"):
        if any(target.first < at < target.last for target in facts.targets.named):
            continue
        after = next((t for t in tokens[at + 1 : at + 4] if not t.has("determiner", "when")), None)
        if (
            after
            and not after.days
            and not after.has("keep", "same", "price", "qty", "total", "tax", "pronoun")
        ):
            return tokens[at].text
    opening = statement.tokens[0]
    is_awaited = opening.text == "После" and any(map(_is_future, statement.tokens))
    return opening.text if is_awaited else None


def _is_future(token: Token) -> bool:
    return token.has("up", "down") and token.text.endswith(("ится", "атся", "ятся"))


def _only_states(facts: Facts, changes: list[Change]) -> bool:
    """It gives a figure with no word of change, as a surcharge or a special rate is given."""
    statement = facts.statement
    is_dated = any(token.days for token in statement.tokens)
    return (
        all(change.kind == "set" for change in changes)
        and not (statement.has(*_ORDERS) or is_dated)
        and not any(value.role == "old" for value in facts.values)
    )


def _qualifier(facts: Facts) -> str | None:
    """A word of no line's name, which stands after a preposition or beside the name."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    texts = (
        text for line in facts.targets.lines[:5] for text in (line.name, line.unit, line.details)
    )
    known = frozenset[str]().union(*(keys_of(text or "") for text in texts))
    units = {at for value in facts.values for at in range(value.at + 1, value.at + 3 + value.each)}
    # "За саженец", after the tax.
    units |= {at + 1 for at in statement.where("each") if at and tokens[at - 1].has("net", "gross")}
    prices = any(value.kind == "money" for value in facts.figures)
    short = tuple(x.unit[:-1] for x in facts.targets.lines[:5] if x.unit and x.unit.endswith("."))
    for at in statement.places:
        token = tokens[at]
        if token.text.lower().startswith(short) and min(map(len, short)) > 2:
            continue
        is_unread = (
            token.is_content or token.has("weekday", "mishap") or (prices and token.has("extra"))
        )
        if (
            is_unread
            and not (
                token.is_site
                or (token.has("site") and tokens[at + 1 :][0:1] and tokens[at + 1].is_site)
            )
            and at not in units
            and key_of(token.text) not in known
            and _qualifies(tokens, at, prices=prices)
        ):
            return token.text
    return _one_consignment(facts)


def _qualifies(tokens: list[Token], at: int, *, prices: bool) -> bool:
    token = tokens[at]
    if analyse(token.text).part in ("verb", "other") or token.text.endswith(("ly", "ed")):
        return False
    before = [t for t in tokens[max(at - 2, 0) : at] if not t.has("determiner")][-1:]
    is_a_ground = any(
        t.text.lower() in ("учетом", "учётом", "цене", "согласно")
        for t in tokens[max(at - 3, 0) : at]
    )
    if token.has("generic") or is_a_ground:
        return False
    if prices and any(t.has(*_PREPOSITIONS) for t in before):
        return True
    is_charged = at > 0 and tokens[at - 1].text in ("charge", "charges", "bill", "pay", "pays")
    if prices and is_charged and any(t.figure for t in tokens[at + 1 : at + 2]):
        # "Will charge parents $5.00".
        return True
    is_verb = token.text.isascii() and token.text.endswith("s")
    follows = token.text.isascii() and at > 0 and tokens[at - 1].has("name")
    precedes = any(t.has("name", "price") for t in tokens[at + 1 : at + 2])
    return prices and not is_verb and (follows or precedes)


def _one_consignment(facts: Facts) -> str | None:
    """ "Each delivery is 10 tonnes", "для заявки № 17 цена составляет"."""
    tokens = facts.statement.passage.tokens
    for at in facts.statement.where("logistics", "put"):
        before, after = tokens[max(at - 1, 0)], tokens[at + 1 : at + 4]
        is_a_rate = any(value.kind == "money" and value.at + 2 == at for value in facts.figures)
        is_counted = any(value.kind == "count" for value in facts.figures) and before.has("each")
        is_counted = is_counted and not is_a_rate
        is_for = before.has("for", "fronting") and before.text.lower() in ("for", "для")
        if is_counted or (is_for and not any(t.has("name") for t in after)):
            return tokens[at].text
    return None
