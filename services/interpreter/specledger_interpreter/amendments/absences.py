"""A statement that changes something as a line is changed, where no line has that name."""

from itertools import pairwise

from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.names import is_heading, is_known, quoted_names
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.unread import unnamed
from specledger_interpreter.amendments.value import Value

# Fewer than this may as well be copies, staff or reports.
_FEWEST_GOODS = 10
_ORDERS = ("order", "заказа", "расчета", "расчёта", "поставки")


def about_a_missing_line(facts: Facts) -> Finding | None:
    """For a statement in which nothing was found to do or to ask."""
    statement, named = facts.statement, facts.targets.named
    if statement.has("mishap", "if", "option", "unreal", "refusal") or (
        any(target.lines and not target.doubt for target in named)
    ):
        return None
    if _is_like_a_lines_price(facts):
        return unnamed(Finding(doubt="unnamed"), facts)
    if words := _missing_row(facts) or _renamed(facts):
        return Finding(problem=f"It names “{words}”, which is not in the specification.")
    if _may_cancel_a_paper(facts) or _takes_back_a_move(facts):
        return Finding(
            doubt="It is not clear whether it cancels the whole of the earlier amendment."
        )
    if statement.has("limit") or statement.references("article"):
        return None
    if _moves_a_count(facts) or _orders_more(facts):
        return unnamed(Finding(doubt="unnamed"), facts)
    if _strikes_from_the_order(facts):
        reason = "It strikes something out, but names no line of the specification."
        return Finding(doubt=reason, announces=statement.has("pronoun", "same", "old"))
    return None


def _missing_row(facts: Facts) -> str | None:
    statement = facts.statement
    is_changed = facts.figures and statement.has("up", "down", "set")
    is_changed = is_changed or (statement.has("wording") and bool(quoted_names(facts)))
    rows = (t.words for t in facts.targets.named if t.exact and not (t.lines or t.gone))
    return next(rows, None) if is_changed and not statement.has("renumber", "add") else None


def _renamed(facts: Facts) -> str | None:
    statement = facts.statement
    names = [name for name in quoted_names(facts) if not is_heading(name, facts)]
    if not names or statement.has("company", "article", "point", "place", "topic"):
        return None
    is_renamed = statement.has("rename") and statement.has("goods", "title", "rebranding")
    is_renamed = is_renamed or (statement.has("title") and statement.has("set", "replace"))
    is_swapped = len(names) > 1 and statement.has("set", "rename") and statement.has("goods")
    is_there = any(is_known(name, facts) for name in names)
    return names[0].text if (is_renamed or is_swapped) and not is_there else None


def _moves_a_count(facts: Facts) -> bool:
    statement = facts.statement
    counts = [value for value in facts.figures if _counts_things(value)]
    if statement.has("quota") and any(value.role in ("by", "to") for value in facts.figures):
        return not any(v.kind in ("money", "percent") for v in facts.figures)
    if statement.has("topic") or not any(token.is_content for token in statement.tokens):
        return False
    if any(map(_is_a_code, pairwise(statement.tokens))) and statement.has("supply", "logistics"):
        return any(
            v.kind in ("count", "bare") and not v.is_time and v.amount >= _FEWEST_GOODS
            for v in facts.figures
        )
    if statement.has("factor") and not statement.has("term", "keep", "within"):
        return True
    is_supplied = statement.has("supply") and not any(t.days for t in statement.tokens)
    is_moved = {"old", "to"} <= {v.role for v in counts} and statement.has("instead", *ACTIONS)
    return is_moved or (is_supplied and any(value.amount >= _FEWEST_GOODS for value in counts[:1]))


def _counts_things(value: Value) -> bool:
    return value.kind == "count" and not value.is_time and value.unit not in ("second", "degree")


def _orders_more(facts: Facts) -> bool:
    """So many more, or so many at the specification's price."""
    statement = facts.statement
    if statement.has("topic", "extend", "term", "keep", "free"):
        return False
    is_priced = statement.has("price") or any(t.text == "цене" for t in statement.tokens)
    is_priced = is_priced and statement.has("spec", "same", "old")
    is_ordered = statement.has("put", "supply", "buy")
    is_more = any(v.kind == "count" and v.role == "by" and v.unit != "day" for v in facts.figures)
    is_counted = bool(facts.figures) or statement.has("ordinal")
    return is_ordered and (is_more or (is_priced and is_counted and statement.has("put", "extra")))


def _strikes_from_the_order(facts: Facts) -> bool:
    statement = facts.statement
    if statement.has("topic", "amendment", "keep") or not statement.has(
        "delete", "void", "unsupplied"
    ):
        return False
    words = [token for token in statement.tokens if not token.has("determiner", "this")]
    return statement.has("code") or any(map(_is_from_the_order, pairwise(words)))


def _is_from_the_order(pair: tuple[Token, Token]) -> bool:
    one, other = pair
    is_an_order = other.has("spec", "buy", "contract") or other.text.lower() in _ORDERS
    return one.has("from", "among") and is_an_order


def _may_cancel_a_paper(facts: Facts) -> bool:
    statement = facts.statement
    cited = [at for at in statement.where("amendment") if statement.passage.tokens[at].labels]
    is_this = statement.has("this") or statement.references("article", "point")
    is_brought = any(statement.passage.tokens[at - 1].has("added", "plain") for at in cited)
    is_its_subject = cited[:1] and not any(
        t.is_content or t.has("in", "by", "fronting", "unto", "to")
        for t in statement.passage.tokens[statement.places[0] : cited[0]]
    )
    is_denied = bool(is_its_subject) and any(
        t.has("not", "denied", "delete", "end") and not t.has("number") for t in statement.tokens
    )
    is_voided = statement.has("void") or (is_denied and not statement.has("topic", "logistics"))
    return bool(cited) and is_voided and not (is_this or is_brought or statement.keeps)


def _is_like_a_lines_price(facts: Facts) -> bool:
    """So much for each of the very unit that a line is priced in, and about as much."""
    if facts.statement.keeps:
        return False
    rates = [v for v in facts.figures if v.kind == "money" and v.each and v.role != "old"]
    hinted = {name_hash for mention in facts.statement.mentions for name_hash in mention.lines}
    return any(
        line.price != rate.amount
        and abs(rate.amount / line.price - 1) * 4 < 1
        and (line.name_hash in hinted or (rate.unit or rate.period) in units_of(line.unit))
        for rate in rates
        for line in facts.index.live()
        if line.price
    )


def _is_a_code(pair: tuple[Token, Token]) -> bool:
    one, other = pair
    is_joined = one.end + 1 == other.start and one.text.isupper() and len(one.text) > 1
    return (
        is_joined
        and (other.text.isupper() or other.kind == "label")
        and not one.has("label", "plain")
    )


def _takes_back_a_move(facts: Facts) -> bool:
    """ "The increase agreed last year is annulled"."""
    statement = facts.statement
    voids = statement.where("void")
    moves = [at for at in statement.where("up", "down", "changes") if voids and at < voids[0]]
    is_past = statement.has("old", "assent", "added", "amendment", "past")
    return bool(moves) and is_past and not statement.has("topic", "paper", "intent", "this")
