"""Statements that change no line: what stays, what only may happen, penalties and deadlines."""

from dataclasses import replace

from specledger_interpreter.amendments.accounting import is_beside_the_point, is_explained
from specledger_interpreter.amendments.cancelling import citations, is_of_one_just_cited
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.findings import Claim, Facts, Finding, Option
from specledger_interpreter.amendments.performance import sets_terms
from specledger_interpreter.amendments.sections import described_section
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.topics import (
    changes_a_named_line,
    is_other_topic,
    stands_apart,
)
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.lemmas import is_plural


def read_aside(facts: Facts) -> Finding | None:
    """None where the statement may change a line."""
    statement = facts.statement
    if _did_not_happen(facts):
        return Finding()
    if _is_hypothetical(facts):
        priced = (
            facts.figures
            and (facts.targets.named or statement.has("price"))
            and not statement.has("topic")
        )
        quote = statement.passage.words(statement.places[0], statement.places[-1]).strip(" ,;")
        return Finding(
            warnings=[f"An option or a condition changes no line for now: “{quote}”"]
            if priced
            else []
        )
    if _voids_an_amendment(facts) or any(
        t.quote in statement.passage.bare_names for t in statement.tokens
    ):
        return None
    if _gives_another_name(facts):
        return None
    if statement.keeps and not facts.figures and facts.targets.lines:
        return _kept(facts)
    is_limit = statement.has("limit") and not statement.has(*ACTIONS, *FIELDS, "total")
    is_limit = is_limit and (
        not facts.targets.named
        or statement.has("goods", "logistics", "put")
        or not _counts_the_line(facts)
    )
    is_limit = is_limit and not changes_a_named_line(facts)
    if is_limit or is_other_topic(facts) or _is_logistics(facts) or _prices_nothing(facts):
        return Finding()
    if (
        _keeps_a_discount(facts)
        or _recalls_the_present(facts)
        or sets_terms(facts)
        or _voids_former_prices(facts)
    ):
        return Finding()
    is_a_step = any(v.kind == "percent" and v.field != "tax" for v in facts.figures)
    if is_a_step and not (statement.has("keep") or facts.targets.named):
        # The "remaining" of "3% is applied to each remaining price".
        return None
    return _kept(facts) if statement.keeps else None


def claim_of(facts: Facts, *, kept: bool = False) -> Claim | None:
    statement = facts.statement
    # "Of which so much in 2025" splits the total in a way that the lines need not show.
    parts = min(statement.where("breakdown"), default=statement.places[-1])
    money = [v for v in facts.values if v.kind == "money" and (v.at <= parts or v.field == "tax")]
    if not money:
        return None
    whole = statement.has(
        "contract", "spec", "all", "others", "period", "section", "goods"
    ) and not any(v.each for v in money)
    is_bare = statement.has("cost", "sum") and not any(
        token.is_content for token in statement.tokens
    )
    firm = (
        statement.has("total", "due")
        or is_bare
        or (whole and statement.has("cost", "sum", "price", "is"))
    )
    rates = [value for value in facts.values if value.kind == "percent"]
    return Claim(money, firm, described_section(statement, facts.index), rates, kept)


def _voids_an_amendment(facts: Facts) -> bool:
    """The amendment itself goes, and not a penalty or a deadline that it brought."""
    statement = facts.statement
    cited = [at for at in statement.where("amendment") if statement.passage.tokens[at].labels]
    if cited and statement.has("void") and statement.has("whole"):
        return not statement.has("mishap")
    if not cited and is_of_one_just_cited(facts):
        return bool(citations(statement.passage.tokens[: statement.places[0]]))
    return (
        bool(cited)
        and statement.has("void")
        and all(at >= cited[0] for at in statement.where("topic", "logistics"))
    )


def _counts_the_line(facts: Facts) -> bool:
    """ "At least 16 seats" does not count minibuses that are hired by the day."""
    lines = facts.targets.lines[:5]
    units = {None, "name"}.union(*(units_of(line.unit) for line in lines))
    return any(v.kind != "count" or v.unit in units for v in facts.figures) or not all(
        line.unit for line in lines
    )


def _prices_nothing(facts: Facts) -> bool:
    """Each amount is one already paid, or a threshold, and no line is named."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if statement.has("paid") and not statement.has(*ACTIONS, "extra", "only", "price", "modal"):
        return True
    if not facts.figures or facts.targets.named or statement.has("total", "add", "extra", "price"):
        return False
    if statement.has("waiver") and not statement.has("row", "spec", *ACTIONS):
        present = {figure for line in facts.index.live() for figure in (line.price, line.sum)}
        return all(v.kind == "money" and v.amount not in present for v in facts.figures)
    money = [value for value in facts.figures if value.kind == "money"]
    is_threshold = all(value.at and tokens[value.at - 1].has("threshold") for value in money)
    return (
        bool(money) and not any(v.each for v in money) and (statement.has("paid") or is_threshold)
    )


def _gives_another_name(facts: Facts) -> bool:
    """A line, a word for its name, and a name in quotes that is nearly a line's."""
    tokens, named = facts.statement.passage.tokens, facts.targets.named
    is_new = any(target.doubt and tokens[target.first].quote for target in named)
    return is_new and facts.statement.has("wording") and any(not t.doubt for t in named)


def _keeps_a_discount(facts: Facts) -> bool:
    statement = facts.statement
    verbs = [token for token in statement.tokens if token.has(*ACTIONS, "keep", "remain")]
    is_kept = len(verbs) > 1 and verbs[0].has("discount")
    return is_kept and all(verb.has("keep", "remain") for verb in verbs[1:])


def _voids_former_prices(facts: Facts) -> bool:
    """ "Прежние цены не применяются", after the clause has given new ones."""
    statement = facts.statement
    is_after_new = any(t.figure for t in statement.passage.tokens[: statement.places[0]])
    is_of_former = statement.has("void") and statement.has("same", "old") and statement.has("price")
    return (
        is_of_former
        and is_after_new
        and not facts.targets.named
        and all(v.role == "old" for v in facts.figures)
    )


def _recalls_the_present(facts: Facts) -> bool:
    """ "The Customer currently has 100 seats", and so it has."""
    statement, lines = facts.statement, facts.targets.lines[:5]
    if not facts.figures or statement.has(*ACTIONS, "extra", "instead"):
        return False
    if statement.has("remain") and statement.has("pronoun") and not lines:
        named = facts.index.live(h for m in statement.passage.mentions for h in m.lines)[:5]
        return all(any(is_explained(v, line, line) for line in named) for v in facts.figures)
    return all(
        v.role == "old" and any(is_explained(v, line, None) for line in lines)
        for v in facts.figures
    )


def _is_hypothetical(facts: Facts) -> bool:
    """A right or an "if" that comes first. One that trails a change is a proviso."""
    statement = facts.statement
    tokens = statement.passage.tokens
    # "Is entitled to 45 seats" and "exercises its option" grant no option.
    conditions = [at for at in statement.where("option", "if") if not statement.has("exercise")]
    if conditions and any(t.figure for t in tokens[conditions[-1] + 1 : conditions[-1] + 2]):
        return False
    if not conditions or (
        any(value.role == "old" for value in facts.values) and facts.targets.named
    ):
        return False
    if facts.figures and statement.has("now"):
        return False
    orders = [value.at for value in facts.figures] + statement.where("delete", "void", "end")
    if _is_parted_from_the_order(facts, conditions[-1], orders):
        return False
    return conditions[0] < min(orders, default=conditions[0] + 1) or not (
        facts.targets.named or statement.has("price")
    )


def _is_parted_from_the_order(facts: Facts, condition: int, orders: list[int]) -> bool:
    """In "the Customer can do this itself, so the line is removed" the removal is no option."""
    tokens = facts.statement.passage.tokens
    between = tokens[condition : facts.statement.places[-1] + 1] if orders else []
    return not facts.statement.has("if") and any(
        token.has("so")
        or (token.has("and", "pronoun") and any(t.has("is") for t in between[at + 1 : at + 5]))
        for at, token in enumerate(between)
    )


def _is_logistics(facts: Facts) -> bool:
    """When, where and how things are delivered, with no price and no new quantity."""
    statement = facts.statement
    if not statement.has("logistics", "extend") or statement.has(
        "again", "rename", "factor", "free"
    ):
        return False
    if facts.targets.named and (
        _has_two_names(facts) or stands_apart(facts, "logistics", "extend")
    ):
        return False
    if statement.has("void") and statement.has("amendment") and not statement.has("term"):
        return False
    if statement.has("lapsing") and facts.targets.named:
        return False
    if statement.has("extra") and not facts.figures and facts.targets.named:
        return False
    if statement.has("delete", "void", "end", "add", "replace", "unsupplied", "restate") and (
        facts.targets.named or statement.has("row", "spec", "contract", "goods")
    ):
        return False
    is_of_time = bool(facts.figures) and all(v.is_time and not v.field for v in facts.figures)
    return all(_is_of_delivery(value, facts) for value in facts.figures) and (
        is_of_time or not (statement.has("up", "down", "set") and statement.has("price", "qty"))
    )


def _has_two_names(facts: Facts) -> bool:
    """A line's name in quotes and another beside it, whatever else is said."""
    tokens = facts.statement.passage.tokens
    quoted = any(tokens[target.first].quote for target in facts.targets.named if not target.doubt)
    is_strange = any(t.doubt and tokens[t.first].quote for t in facts.targets.named)
    known = {tokens[mention.first].quote for mention in facts.statement.mentions}
    return quoted and (
        is_strange or any(t.quote and t.quote not in known for t in facts.statement.tokens)
    )


def _is_of_delivery(value: Value, facts: Facts) -> bool:
    lines = facts.targets.lines
    if value.kind in ("money", "percent"):
        return value.kind == "percent" and not facts.statement.has(*FIELDS, "up", "down", "tax")
    if value.is_time:
        counted = any(
            line.periods
            if value.unit == "month" and "month" not in units_of(line.unit)
            else value.unit in (units_of(line.unit) if line.unit else ("hour",))
            for line in lines
        )
        return not counted or (
            value.role == "plain"
            and (value.is_span or not (value.unit == "hour" or facts.statement.has("now", "sum")))
        )
    if not lines:
        return value.field != "qty" and (
            value.role == "plain" or value.unit not in ("piece", "name")
        )
    is_batch = (
        value.role == "plain" and value.field != "qty" and value.amount <= (lines[0].qty or 0)
    )
    return is_batch and any(
        token.days or token.has("within", "label", "ordinal") for token in facts.statement.tokens
    )


def _kept(facts: Facts) -> Finding | None:
    """What is said to stay must be what the specification has."""
    statement, lines = facts.statement, facts.targets.lines
    goes_on = any(t.text.lower().startswith("продолжа") for t in statement.tokens)
    only_quantity = statement.has("qty") or (goes_on and not facts.figures)
    only_quantity = only_quantity and not statement.has("price", "cost")
    finding = Finding(spared=set() if only_quantity else {line.name_hash for line in lines})
    if lines and statement.has("price", "cost"):
        faint = [mention for mention in statement.mentions if mention.faint]
        finding.spared |= {h for m in faint if len(m.lines) == 1 for h in m.lines}
    if unclear := [
        target
        for target in facts.targets.named
        if len(target.lines) > 1 and not (target.every or is_plural(target.words.split()[-1]))
    ]:
        finding.unclear_exception = unclear[0].words
    if statement.has("price", "cost") and not lines:
        finding.spared = described_section(statement, facts.index)
    if _keeps_no_others(facts):
        rest = Change(kind="delete", lines=[line.name_hash for line in lines], all_but=True)
        reason = "It strikes something out, but names no line of the specification."
        return Finding([Option([rest]), Option()], reason, is_recital=True)
    figures = [
        value
        for value in facts.figures
        if not is_beside_the_point(value, None)
        and not (value.is_time and _is_of_delivery(replace(value, role="to"), facts))
    ]
    if lines and not all(
        any(is_explained(value, line, line) for line in lines) for value in figures
    ):
        # "Keeps three cabinets" may well be a change.
        if any(value.kind != "money" for value in figures) or not statement.has("remain"):
            return None
        finding.options = [Option(claims=[claim] if (claim := claim_of(facts, kept=True)) else [])]
        finding.doubt = (
            f"It says that “{lines[0].name}” stays as it is, but gives "
            "a figure that the specification does not have."
        )
    elif (
        not lines
        and statement.has("is")
        and any(v.field in ("price", "qty") and v.kind != "percent" for v in figures)
    ):
        return None
    elif not lines and statement.has("total", "due") and (claim := claim_of(facts, kept=True)):
        finding.options = [Option(claims=[claim])]
    return finding


def _did_not_happen(facts: Facts) -> bool:
    """ "Would have risen to", "выросла бы до", and a proposal that is turned down."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if statement.has("now", "so", "instead", "void", "from_start"):
        return False
    is_unreal = any(tokens[at - 1].text not in ("хотя", "если") for at in statement.where("unreal"))
    moves = statement.where("up", "down")
    is_refused = any(
        tokens[at].has("intent", "paper") and not tokens[at].has("refusal")
        for refusal in statement.where("refusal")
        for at in range(refusal, min(moves, default=0))
    )
    is_once = len(facts.figures) < 3 and len(statement.where(*ACTIONS, "is")) < 3
    return (is_unreal or "unreal" in statement.inherited or is_refused) and is_once


def _keeps_no_others(facts: Facts) -> bool:
    """ "Only the desks are kept" may strike out the rest, where nothing else says what goes."""
    statement = facts.statement
    is_told = any(token.has("delete", "void", "end") for token in statement.passage.tokens)
    is_of_lines = bool(facts.targets.lines) and not (facts.figures or statement.has(*FIELDS))
    is_kept = any(t.has("keep", "remain") and not t.text.startswith("un") for t in statement.tokens)
    return (
        statement.has("only") and is_kept and is_of_lines and not (is_told or statement.has("not"))
    )
