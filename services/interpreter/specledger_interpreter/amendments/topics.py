"""Whether a statement is about a penalty, a deposit or the like, or only mentions one."""

from specledger_common.lines import Line
from specledger_interpreter.amendments.accounting import is_explained
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import QUOTES
from specledger_interpreter.lemmas import analyse


def is_other_topic(facts: Facts) -> bool:
    """The penalty, the deposit or the warranty is what the statement is about."""
    statement = facts.statement
    named = {at for target in facts.targets.named for at in range(target.first, target.last + 1)}
    topics = [at for at in statement.where("topic") if at not in named]
    if _is_a_forfeit(facts):
        return True
    if not topics or _outweighs_a_topic(facts, topics[0]):
        return False
    is_named = any(not target.doubt for target in facts.targets.named)
    if is_named and not statement.has("mishap") and stands_apart(facts, "topic"):
        return False
    if not facts.figures and not statement.has("delete", "void", "end", "factor"):
        return True
    if not facts.figures and not facts.targets.named and statement.tokens[0].has("mishap"):
        return True
    figure = min((value.at for value in facts.figures), default=statement.places[-1])
    tokens = statement.passage.tokens
    subjects = [at for at in statement.where("price", "qty", "cost", "total") if at < figure]
    if statement.has("up", "down") and statement.is_about_all:
        subjects += statement.where("price", "cost")
    names = [target.first for target in facts.targets.named if _is_acted_on(target, facts)]
    if not subjects and not names:
        return True
    first = min(subjects + names)
    governing = [at for at in topics if _governs(facts, at, first, figure)]
    return bool(governing) and all(
        any(
            abs(at - topic) <= 1 + tokens[min(at, topic) + 1].has("of", "in")
            for topic in governing
            if topic != at
        )
        for at in subjects
    )


def stands_apart(facts: Facts, *cues: str) -> bool:
    """Commas part every word with these cues from a line and its verb of change."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    first = facts.targets.named[0].first
    commas = [
        at for at in statement.places if tokens[at].text in ",;" and not tokens[at].has("name")
    ]
    start = max((at for at in commas if at < first), default=statement.places[0])
    end = min((at for at in commas if at > first), default=statement.places[-1])
    phrase = tokens[start : end + 1]
    has_a_verb = tokens[end].text == ";" and any(analyse(t.text).part == "verb" for t in phrase)
    return (has_a_verb or any(t.has(*ACTIONS, "extra", "only") for t in phrase)) and not any(
        t.has(*cues) for t in phrase
    )


def _outweighs_a_topic(facts: Facts, topic: int) -> bool:
    """It acts on the specification itself, ends the contract, or quotes a line's own figure."""
    statement = facts.statement
    of_a_clause = statement.references("article")
    tokens = statement.passage.tokens
    if not facts.figures and any(
        tokens[at + 1].text in QUOTES for at in statement.where("topic") if at + 1 < len(tokens)
    ):
        # "Страну происхождения «Индия» заменить на «Россия»".
        return False
    if (
        statement.has("add", "delete", "void", "replace")
        and statement.has("spec", "row")
        and not of_a_clause
        and (
            facts.figures
            or facts.targets.named
            or statement.has("spec")
            or not statement.references("section")
        )
    ):
        return True
    if statement.has("contract") and any(
        at < topic or statement.has("early") for at in statement.where("end")
    ):
        return True
    if statement.has("end") and statement.has("whole") and statement.has("early"):
        return True
    money = [value for value in facts.values if value.kind == "money"]
    brings_in = statement.has("add") and not (
        of_a_clause or statement.has("contract", "section", "point")
    )
    sells = statement.has("supply", "logistics") and any(value.period == "month" for value in money)
    tops_up = all(statement.passage.tokens[value.at - 1].has("by") for value in money)
    if money and ((brings_in and not tops_up) or sells) and not statement.has("mishap"):
        return True
    if changes_a_named_line(facts) or _orders_something_new(facts, topic):
        return True
    if topic == statement.places[0] or (
        topic <= statement.places[0] + 6 and tokens[topic].text in ("stock", "buffer", "safety")
    ):
        return False
    olds = [value for value in facts.values if value.role == "old" and not value.is_time]
    return any(
        is_explained(value, line, None) for value in olds for line in facts.targets.lines[:5]
    )


def changes_a_named_line(facts: Facts) -> bool:
    """It sets a count in the line's own unit, or says that the line is not to be supplied."""
    statement = facts.statement
    lines = [line for t in facts.targets.named if not t.doubt for line in t.lines[:5]]
    if lines and _moves_its_price(facts, lines):
        return True
    if not lines or statement.has("mishap"):
        return False
    if (
        statement.has("quota")
        and facts.figures
        and all(v.kind in ("count", "bare") and not v.is_time for v in facts.figures)
    ):
        return statement.has("up", "down", "set")
    units = {"name"}.union(*(units_of(line.unit) for line in lines)) - {
        "day",
        "week",
        "month",
        "year",
    }
    counts = any(value.kind == "count" and value.unit in units for value in facts.figures)
    unsupplied = statement.has("unsupplied") or (
        statement.has("delete") and statement.has("supply")
    )
    return unsupplied or (counts and statement.has("set", "up", "down", "add", "extra", "quota"))


def _moves_its_price(facts: Facts, lines: list[Line]) -> bool:
    """ "In place of the penalty, the price of steel falls to" a figure near the present one."""
    tokens = facts.statement.passage.tokens
    is_its_price = any(
        token.has("price", "cost")
        for t in facts.targets.named
        for token in tokens[max(t.first - 3, 0) : t.last + 2]
    )
    statement = facts.statement
    is_agreed = any(
        tokens[at].has("and") and any(t.text == "pay" for t in tokens[at : at + 5])
        for at in range(max(statement.where("topic"), default=0), statement.places[-1])
    )
    if is_agreed and not statement.has("mishap"):
        return any(
            v.each and x.price and abs(v.amount / x.price - 1) * 4 < 1
            for v in facts.figures
            for x in lines
        )
    return is_its_price and any(
        value.role == "to" and line.price and line.price / 2 < value.amount < line.price * 2
        for value in facts.figures
        for line in lines
        if value.kind == "money"
    )


def _orders_something_new(facts: Facts, topic: int) -> bool:
    """The topic's word is only a part of a name, as in "Advanced threat protection"."""
    token, money = (
        facts.statement.passage.tokens[topic],
        [v for v in facts.figures if v.kind == "money"],
    )
    is_name = token.text.istitle() and topic > facts.statement.places[0]
    return is_name and facts.statement.has("put", "add", "extra") and any(v.each for v in money)


def _is_acted_on(target: Target, facts: Facts) -> bool:
    is_plain = not target.doubt or target.is_faint
    counts = any(value.unit in ("piece", "name") or value.each for value in facts.figures)
    return is_plain and (
        target.strength > 1 or counts or facts.statement.has(*ACTIONS, "is", "extra")
    )


def _governs(facts: Facts, topic: int, subject: int, figure: int) -> bool:
    """In "to settle the dispute, the price falls" the dispute is only the occasion."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if tokens[topic].has("mishap") and facts.figures:
        return True
    if topic > subject:
        return (topic <= figure + 1 and bool(facts.figures)) or topic <= subject + 2
    opening = next(
        token for token in statement.tokens if token.kind == "word" and not token.has("and")
    )
    is_fronted = opening.has("in", "at", "by", "to", "from", "each", "fronting")
    is_parted = any(token.text == "," for token in tokens[topic:subject])
    in_passing = any(
        token.has("from", "fronting", "gross") for token in tokens[max(topic - 2, 0) : topic]
    )
    return not (is_fronted or is_parted or in_passing)


def _is_a_forfeit(facts: Facts) -> bool:
    """ "The charge for a lost sheet" is many times the price of washing it."""
    statement, lines = facts.statement, facts.targets.lines[:5]
    if not statement.has("mishap") or statement.has("delete", "void", "end", "add", "replace"):
        return False
    mishaps = statement.where("mishap")
    is_its_own = any(0 < t.first - at < 3 for t in facts.targets.named for at in mishaps)
    return (
        is_its_own
        and bool(facts.figures)
        and all(
            v.kind == "money" and v.amount > 3 * (x.price or 0)
            for v in facts.figures
            for x in lines
        )
    )
