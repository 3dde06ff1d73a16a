"""What each figure of a statement is: money or a count, an old value, a new one or a step."""

from itertools import pairwise, takewhile

from specledger_interpreter.amendments.changes import Basis
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.figure_links import link, settle_kind
from specledger_interpreter.amendments.figure_roles import role_of, sign_of
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.amendments.value import TIME_UNITS, TWO_DECIMALS, ValueKind
from specledger_interpreter.amendments.value import Value as Value

_FARTHEST_PART = 5
_MOST_ROWS_COUNTED = 20


def read_values(statement: Statement) -> list[Value]:
    tokens = statement.passage.tokens
    values = [_value(statement, at) for at in statement.places if tokens[at].figure]
    for first, second in pairwise(values):
        link(first, second, statement)
    for at, value in enumerate(values):
        value.incidental = value.incidental or _is_a_frequency(value, values[at + 1 :], tokens)
        settle_kind(
            value, follows_a_count=any(o.kind != "money" and o.role != "old" for o in values[:at])
        )
    for first, second in pairwise(values):
        if first.incidental and first.amount == 1 and second.kind == "money":
            # "Стоимость одной розетки".
            second.each = second.each or first.field in ("price", "cost")
    for first, second in pairwise(value for value in values if not value.incidental):
        between = tokens[first.at : second.at]
        is_stated = second.role == "to" and not any(t.has("up", "down", "to") for t in between)
        if is_stated and first.kind != second.kind and first.role == "to":
            # "Rises to 30,000, at which the price is £1.78".
            second.sign = 0
    for first, second in pairwise(values):
        if _is_one_out_of(first, second, tokens):
            second.incidental = False
    if len(values) > 1 and _sets_the_scene(values[0], values[1:], statement):
        values[0].incidental = True
    return values


def _is_one_out_of(whole: Value, part: Value, tokens: list[Token]) -> bool:
    """ "Of the five lamps, one is needed": that "one" is a count, and no article."""
    is_among = any(token.has("among") for token in tokens[max(whole.at - 2, 0) : whole.at])
    is_near = part.at - whole.at <= _FARTHEST_PART
    is_priced = any(token.has("price", "cost", "each") for token in tokens[whole.at : part.at])
    return is_among and is_near and not is_priced and whole.kind == part.kind == "count"


def _sets_the_scene(value: Value, later: list[Value], statement: Statement) -> bool:
    """ "With two more schools joining, ...": it counts something else, before any line is named."""
    tokens = statement.passage.tokens
    named = min((m.first for m in statement.mentions if not m.faint), default=0)
    end = min(named, later[0].at)
    marks = {token.text for token in tokens[value.at : end]}
    is_foreign = value.kind == "count" and (value.unit or "?").startswith("?")
    is_parted = ":" in marks or ("," in marks and is_foreign and not statement.has("transfer"))
    return is_parted and value.text.isalpha()


def _follows_a_bare_also(statement: Statement, at: int) -> bool:
    """ "In addition," may only join two sentences, and add nothing to the figure."""
    tokens, extras = statement.passage.tokens, statement.where("extra")
    is_parted = len(extras) in (1, 2) and extras[-1] + 1 < at and tokens[extras[-1] + 1].text == ","
    return is_parted and not statement.has("add", "up", "down", "delete")


def _is_a_frequency(value: Value, later: list[Value], tokens: list[Token]) -> bool:
    """ "Twice a week, which makes 104 visits"."""
    after = tokens[value.at + 1 : value.at + 4]
    is_often = any(t.variant("period") == "week" or t.text == "weekly" for t in after)
    return (
        is_often
        and value.kind != "money"
        and any(other.kind == "count" and other.amount > 10 * value.amount for other in later)
    )


def _value(statement: Statement, at: int) -> Value:
    token = statement.passage.tokens[at]
    assert token.figure is not None
    figure = token.figure
    before, after = _neighbours(statement, at, -1), _neighbours(statement, at, 1)
    kind: ValueKind = "percent" if figure.percent else "money" if figure.currency else "bare"
    value = Value(at, token.text, abs(figure.value), kind, currency=figure.currency)
    value.field = _field(statement, before, after)
    if (
        kind == "bare"
        and value.field == "cost"
        and token.text.isdecimal()
        and any(t.has("qty") for t in before)
    ):
        # "The headcount that we charge for is 77".
        value.field = "qty"
    if kind == "percent":
        value.field = _field_of_percent(value, statement, before, after)
    value.basis = _basis(_own_phrase(statement, at, before), after)
    value.period = next((t.variant("period") for t in after[:6] + before if t.has("period")), None)
    if kind == "bare":
        _read_unit(value, after)
    if value.kind == "bare" and token.text.isdecimal() and after and after[0].text == "in":
        # "For 50 in all".
        value.field = "qty" if after[0].has("total", "sum") else value.field
    value.sign = sign_of(statement, at, before, after)
    value.role = role_of(value, statement, before, after)
    if value.kind != "count":
        _read_rate(value, _own_phrase(statement, at, before), after)
    value.incidental = _is_incidental(value, token, before, after)
    # "Ещё по двум программам:" counts the items of the list.
    counts_a_list = value.text.isalpha() and any(
        t.text == ":" for t in statement.passage.tokens[at + 2 : at + 4]
    )
    value.incidental = value.incidental or (
        counts_a_list and value.role != "to" and statement.has("add", "put", "extra")
    )
    is_listed = statement.opening == "comma" and not statement.inherited.isdisjoint(("is", "set"))
    value.announced = (
        value.field is not None
        or (is_listed and not any(t.is_content for t in statement.tokens))
        or any(t.has("set", "is", "remain", "restate", "rename") for t in before[:3])
    )
    is_a_label = at > 0 and statement.passage.tokens[at - 1].text == ":" and value.field == "total"
    if (
        value.role == "to"
        and (
            is_a_label
            or statement.tokens[0].has("net")
            or (statement.tokens[1:2] and statement.tokens[1].has("net"))
        )
        and not (before and before[0].has("to"))
    ):
        # "Net addition to the Contract Sum: ...".
        value.role = "either" if value.sign else "plain"
    said = [token for token in before[:3] if not token.has("price", "cost", "of")]
    is_of_the_price = bool(said) and (said[0] is before[0] or said[0].text == "unchanged")
    value.is_kept = is_of_the_price and said[0].has("keep") and value.kind == "money"
    value.is_span = (
        value.unit in TIME_UNITS
        and value.role == "plain"
        and value.field != "qty"
        and any(t.has("in", "by") for t in before[:3])
        and not any(t.has("sum") for t in after[:3])
    )
    if value.role == "by" and value.kind != "money" and _follows_a_bare_also(statement, at):
        value.role, value.is_part = "either", True
    value.is_onto = value.role == "to" and bool(before) and before[0].has("onto")
    value.is_more = (
        value.role in ("by", "to")
        and statement.has("add", "extra", "delete", "up", "down")
        and not statement.has("logistics", "extend", "topic")
    )
    return value


def _neighbours(statement: Statement, at: int, step: int) -> list[Token]:
    """The tokens on one side, nearest first, as far as the next figure or the phrase's end."""
    tokens, found = statement.passage.tokens, []
    at += step
    while statement.places[0] <= at <= statement.places[-1] and not starts_sentence(
        tokens, at + (step < 0)
    ):
        token = tokens[at]
        if (
            token.figure
            or token.text == ";"
            or (token.text == "," and step > 0 and not _goes_on(tokens, at))
        ):
            break
        is_in_a_name = token.text == "/" and at > 0 and tokens[at - 1].has("name")
        if token.kind != "mark" or (token.cues and not is_in_a_name):
            found.append(token)
        at += step
    return found


def _own_phrase(statement: Statement, at: int, before: list[Token]) -> list[Token]:
    """Leaves out the words that trail the previous figure: "за штуку без НДС, на сумму …"."""
    tokens = statement.passage.tokens
    earlier = (tokens[place].figure for place in statement.places if place < at)
    if not any(figure and figure.currency for figure in earlier):
        return before
    start = max(
        (t.start for t in tokens[:at] if t.text in ",(" or t.has("and", "sum", "total")), default=0
    )
    return [token for token in before if token.start >= start]


def _goes_on(tokens: list[Token], comma: int) -> bool:
    """ "100 руб., включая НДС"."""
    return comma + 1 < len(tokens) and tokens[comma + 1].has("net", "gross")


def _field(statement: Statement, before: list[Token], after: list[Token]) -> str | None:
    near = [
        token
        for token in before[:6]
        if not token.has("at", "is", "by", "of", "plain", "from", "to")
    ]
    has_own_basis = any(token.has("net", "gross") for token in after[:1])
    if near and (
        near[0].has("tax")
        or (near[0].has("gross", "net") and _names_tax_amount(before) and not has_own_basis)
    ):
        return "tax"
    if after and after[0].has("tax"):
        return "tax"
    for token in [*before, *(after[1:4] if after and after[0].text == "off" else ())]:
        if token.has("discount") and statement.has("qty"):
            return "total" if statement.has("total") else "price"
        if token.text in ("Заказу", "Заказе", "Заказа"):
            continue
        if token.text == "amount" and any(t.has("price") for t in before):
            # "The price is set in the amount of".
            continue
        if token.has("total", *FIELDS):
            return next(
                name for name in ("sum", "total", "price", "qty", "cost") if token.has(name)
            )
    return next((name for name in FIELDS if name in statement.inherited), None)


def _field_of_percent(
    value: Value, statement: Statement, before: list[Token], after: list[Token]
) -> str | None:
    words = [token for token in before[:4] if not token.has("at", "price", "of")]
    if words and words[0].has("gross", "net") and not statement.has("up", "down"):
        return "tax"
    is_of_supply = (
        any(
            t.has("supply", "generic") or t.text.lower() in ("order", "закупка")
            for t in statement.tokens[:4]
        )
        or statement.has("qty")
        or (statement.has("buy") and any(t.text in ("more", "less", "fewer") for t in after[:1]))
    )
    is_of_supply = is_of_supply and value.field is None and not statement.has("of_prices")
    if value.field == "total" and any(
        a.has("all") and b.text == "цены" for a, b in pairwise(statement.tokens)
    ):
        return "price"
    if any(token.has("qty") for token in after[:4]) and after[0].has("citing", "of"):
        return "qty"
    return "qty" if is_of_supply and not statement.has("price", "cost", "discount") else value.field


def _names_tax_amount(before: list[Token]) -> bool:
    """ "в том числе НДС 500" gives the tax, but "цена с НДС 600" the price."""
    phrase = [token for token in before[:5] if token.has("gross", "net")]
    return before[0].has("gross", "net", "of") and phrase[-1].text.lower() not in (
        "с",
        "без",
        "net",
        "gross",
    )


def _basis(before: list[Token], after: list[Token]) -> Basis | None:
    own = list(takewhile(lambda token: not token.has("and"), after[:7]))
    # "Без НДС до 100, с НДС до 120": what leads up to the next figure is that one's.
    is_the_next = bool(own) and own[-1].has("to") and any(t.has("net", "gross") for t in before[:8])
    for token in [*(() if is_the_next else own), *before[:8]]:
        if token.has("net", "gross"):
            return "net" if token.has("net") else "gross"
    return None


def _read_unit(value: Value, after: list[Token]) -> None:
    following = [token for token in after[:5] if not token.has("extra", "new")]
    if not following or following[0].has("period") or following[0].kind == "date":
        return
    noun = following[0]
    if noun.is_content and len(following) > 1 and following[1].has("unit", "name"):
        noun = following[1]
    if noun.has("unit", "name") or (noun.is_content and not TWO_DECIMALS.search(value.text)):
        value.kind = "count"
        value.unit = "name" if noun.has("name") else noun.variant("unit") or f"?{noun.text}"


def _read_rate(value: Value, before: list[Token], after: list[Token]) -> None:
    per = next(
        (
            at
            for at, token in enumerate(after[:4])
            if token.has("each") or (at == 0 and token.text in ("a", "an"))
        ),
        None,
    )
    if per is not None and not after[per].has("period"):
        value.each = True
        value.unit = next(
            (token.variant("unit") for token in after[per : per + 3] if token.has("unit")), None
        )
    # "Час перевода", "a bag of beans".
    names_a_unit = any(
        one.has("name", "of") and other.has("unit") for one, other in pairwise(before)
    )
    if names_a_unit and any(token.has("unit:pair") for token in before):
        value.unit = "pair"
    single = names_a_unit or any(
        token.has("each") and token.text.lower() != "за" and not token.has("period")
        for token in before
    )
    is_at = bool(before and before[0].has("at")) and not any(t.has("quota") for t in before[:2])
    value.each = value.each or single or is_at


def _is_incidental(value: Value, token: Token, before: list[Token], after: list[Token]) -> bool:
    if value.kind in ("money", "percent"):
        return value.kind == "percent" and any(t.has("limit") for t in before[:2])
    if value.unit in TIME_UNITS and any(other.has("within") for other in before[:2]):
        return True
    noun = after[: 1 + value.text.isalpha()]
    # "The two items", "one more service".
    counts_rows = any(
        t.has("row", "point", "matter") or (t.has("goods") and value.amount == 1) for t in noun
    )
    if (
        counts_rows
        and value.amount <= _MOST_ROWS_COUNTED
        and value.field != "qty"
        and not any(t.has("unit") for t in noun[:1])
    ):
        return True
    if (
        value.amount == 1
        and value.field in ("price", "cost")
        and value.kind == "count"
        and not any(t.has("to", "by") for t in before[:1])
    ):
        # "Цена 1 тонны", "the fee for one cabinet".
        return True
    assert token.figure is not None
    is_one = token.figure.spelled and value.amount == 1
    if is_one and token.text in ("одной", "одного") and before and before[0].has("name"):
        # "Хранение одной паллеты".
        return True
    acted_on = (
        value.role in ("to", "by", "old")
        or value.field == "qty"
        or any(t.has(*ACTIONS, "remain") for t in before[:1])
        # "Only one" with no noun after it counts what was named before.
        or (any(t.has("only") for t in before[:1]) and not any(t.is_content for t in after[:1]))
    )
    return (is_one and not acted_on) or (
        value.amount == 1 and any(other.has("each", "for") for other in before[:1])
    )
