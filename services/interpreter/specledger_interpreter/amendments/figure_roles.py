"""Whether a figure is an old value, a new one or a step, and which way it moves."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.amendments.value import Role
from specledger_interpreter.amendments.value import Value as Value
from specledger_interpreter.amendments.verb_shapes import unknown_verbs


def sign_of(statement: Statement, at: int, before: list[Token], after: list[Token]) -> int:
    tokens = statement.passage.tokens
    earlier = [
        tokens[place]
        for place in reversed(statement.places)
        # "С учётом сокращения квот" does not say which way the price goes.
        if place < at and (place + 3 >= at or not (place and tokens[place - 1].has("fronting")))
    ]
    if _has_its_own_verb(statement, at):
        return 0
    trailing = [token for token in after[:3] if not any(t.has("and") for t in after[:3])]
    has_plus = tokens[at].text.startswith("+") or (at and tokens[at - 1].text == "+")
    if has_plus and statement.has(*FIELDS):
        return 1
    for token in [*before[:2], *trailing, *earlier, *takewhile(lambda t: not t.has("and"), after)]:
        if token.has("up", "down"):
            return 1 if token.has("up") else -1
    return (
        1
        if "up" in statement.inherited or statement.has("extend")
        else -1
        if "down" in statement.inherited
        else 0
    )


def role_of(value: Value, statement: Statement, before: list[Token], after: list[Token]) -> Role:
    near = [
        token
        for token in before[:5]
        if not token.has("plain", "qty", "sum", "total") or token.has("by", "of", "old")
    ]
    nearest = near[0] if near else None
    if any(token.has("instead") for token in near[:3]) or (
        nearest and nearest.has("from", "old", "before")
    ):
        return "old"
    is_added_to = len(near) > 1 and near[1].has("add") and before[0].text == "the"
    if nearest and nearest.has("to") and is_added_to:
        # "15 are added to the 85".
        return "old"
    if nearest and nearest.has("to") and not any(token.has("extra") for token in after[:2]):
        return "to"
    if _is_step(value, statement, near, after):
        return "by"
    if nearest and nearest.has("by") and not nearest.has("sum"):
        if value.sign or not nearest.has("onto"):
            return "by"
        if statement.has("up", "down") and value.kind == "count":
            return "by"
        is_unsaid = bool(unknown_verbs(statement)) and not statement.has("is", "set", "replace")
        if value.kind != "money" and value.kind != "percent" and is_unsaid:
            # "Прирастает на 9 м".
            return "either"
        return "to" if statement.has("set", "replace") else "plain"
    own = _since_the_comma(statement, value.at, near[:4])
    since_same = list(takewhile(lambda token: not token.has("same", "old"), own))
    if value.sign and not since_same and any(token.has("by") for token in own[1:3]):
        # "На те же 400 м".
        return "by"
    if len(since_same) < len(own) and not any(
        t.has("set", "replace", "at", "up", "down") for t in since_same
    ):
        return "old"
    return _role_in_a_move(near, after) if value.sign else "plain"


def _since_the_comma(statement: Statement, at: int, near: list[Token]) -> list[Token]:
    """In "at the existing fee, for 50 in all" the 50 is nothing that exists."""
    tokens = statement.passage.tokens
    commas = [t.start for t in tokens[max(at - 6, 0) : at - 1] if t.text == ","]
    return [token for token in near if token.start > max(commas, default=-1)]


def _is_step(value: Value, statement: Statement, near: list[Token], after: list[Token]) -> bool:
    """ "two more cabinets", "исключить 2 шт.", "add £5 to the rate"."""
    is_a_span = value.is_time and any(t.has("whole", "all") or t.text == "for" for t in near[:1])
    if is_a_span and sum(token.figure is not None for token in statement.tokens) > 1:
        # "Ten are added for the entire 24 months".
        return False
    is_more = any(token.has("extra") for token in after[:1])
    if value.kind == "money" and [t.text for t in after[2:3]] in (["extra"], ["more"]):
        # "£9 a day extra".
        is_more = after[0].has("period", "each", "determiner")
    if value.kind == "money" and near and near[0].has("extra") and statement.has_target:
        is_more = not statement.has("add", "at") and near[0].text.isascii()
    if value.kind == "money" and near and near[0].has("add") and after and after[0].text == "to":
        # "Adds 45p to each copy".
        is_more = statement.has_target and any(token.has("each") for token in after[1:3])
    if value.kind == "money" and len(after) > 2 and after[0].text == "per":
        after = after[2:]
    if (
        value.kind == "money"
        and len(after) > 3
        and after[0].has("is")
        and after[1].has("add")
        and any(t.has("price", "cost", "sum") for t in after[2:6])
    ):
        # "85p is added to the price".
        value.sign = 1
        value.field = "price" if any(t.has("price", "cost") for t in after[2:6]) else "sum"
        return True
    if (
        value.kind == "money"
        and not is_more
        and not (
            statement.has("price", "cost")
            and near
            and near[0].has("add")
            and not statement.has("delete")
        )
    ):
        return False
    if near and near[0].text in ("making", "bringing", "leaving", "итого", "всего"):
        return False
    is_on_top = any(
        a.has("extra") and b.has("same", "old") for a, b in zip(after, after[2:], strict=False)
    )
    counted = sum(t.figure is not None and not t.figure.currency for t in statement.tokens)
    is_on_top = is_on_top or (
        counted == 1 and value.kind == "count" and _follows_an_also(statement, value)
    )
    if is_on_top or any(token.has("extra") for token in near[:3] + after[:2]):
        value.sign = -1 if _is_taken_away(value, statement) else 1
        return True
    counts = sum(t.figure is not None and not t.figure.currency for t in statement.tokens)
    is_all_added = (
        counts == 1
        and value.unit == "name"
        and statement.has("add")
        and bool(near)
        and not near[0].text.isascii()
    )
    if (
        value.sign
        or (value.kind == "bare" and value.field == "total")
        or (near and near[0].has("is", "remain", "at", "unto") and not is_all_added)
        or any(t.has("old", "same") for t in near[:2])
    ):
        return False
    if statement.has("replace", "rename", "restate", "instead") or (
        near and near[0].has("by") and statement.has("set")
    ):
        return False
    verbs = statement.where("add", "delete", "void", "end", "unsupplied", "credit")
    tokens = statement.passage.tokens
    if verbs and all(any(t.text == ";" for t in tokens[value.at : verb]) for verb in verbs):
        # "Достаточно 48; излишек снимается".
        return False
    value.sign = (
        1
        if statement.has("add")
        else -1
        if statement.has("delete", "void", "end", "unsupplied", "credit")
        else 0
    )
    return value.sign != 0


def _follows_an_also(statement: Statement, value: Value) -> bool:
    """ "Дополнительно поставить ... 500 м", in its own statement or in the one that it goes on."""
    start = 0 if "extra" in statement.inherited else statement.places[0]
    pairs = pairwise(statement.passage.tokens[start : value.at + 1])
    after = next((other for one, other in pairs if one.text.lower() == "дополнительно"), None)
    is_of_a_whole = statement.has("total", "qty") and not (after and after.has("unto"))
    return after is not None and not is_of_a_whole and not statement.has("set", "is")


def _is_taken_away(value: Value, statement: Statement) -> bool:
    """ "Two more are removed": only the verb of its own phrase counts."""
    tokens = statement.passage.tokens
    if any(token.text == "than" for token in tokens[value.at : value.at + 4]):
        # "Is cut four more times than".
        return False
    bounds = [
        at for at in statement.places if tokens[at].text in ",;" or starts_sentence(tokens, at)
    ]
    start = max((at for at in bounds if at <= value.at), default=statement.places[0])
    end = min((at for at in bounds if at > value.at), default=statement.places[-1])
    phrase = tokens[start : end + 1]
    has_own_verb = any(token.has(*ACTIONS, "put", "supply") for token in phrase)
    falls = ("delete", "void", "down")
    return any(t.has(*falls) for t in phrase) if has_own_verb else statement.has(*falls)


def _role_in_a_move(near: list[Token], after: list[Token]) -> Role:
    if near and near[0].has("at"):
        return "plain"
    if any(token.has("up", "down") for token in after[:2]):
        return "by"
    for position, token in enumerate(near):
        if token.has("up", "down"):
            return "by" if position and all(t.has("of") for t in near[:position]) else "either"
        if token.has("set", "is", "remain") and not token.has("of"):
            is_its_size = any(t.has("net") or t.text.endswith("ние") for t in near[position + 1 :])
            return "either" if is_its_size else "to"
    return "either"


def _has_its_own_verb(statement: Statement, at: int) -> bool:
    """In "gets cheaper by 780, and its quantity is brought to 114" the 114 is no fall."""
    tokens = statement.passage.tokens
    last = max((p for p in statement.places if p < at and tokens[p].figure), default=at)
    start = max((p for p in range(last, at) if tokens[p].has("and")), default=at)
    own = tokens[start : at + 3]
    is_set = any(t.has("set") for t in own) and any(t.has("qty", "price") for t in own)
    return start < at and is_set and not any(t.has("up", "down") for t in own)
