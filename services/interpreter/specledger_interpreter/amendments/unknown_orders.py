"""A statement whose verb is in no word list, but whose shape is that of a change."""

from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.names import is_heading, is_known, quoted_names
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.verb_shapes import unknown_verbs

_LISTS = ("order", "fee", "заказа", "заявки", "расчета", "расчёта", "ассортимента", "поставки")


def unknown_order(facts: Facts) -> Finding | None:
    """For a statement in which nothing was found to do or to ask."""
    statement = facts.statement
    if statement.has("mishap", "if", "option", "unreal", "refusal", "preamble"):
        return None
    verbs = unknown_verbs(statement)
    is_a_change = _moves_prices(facts) or (
        verbs
        and (
            _takes_from_the_list(facts, verbs)
            or _ends_the_contract(statement, verbs)
            or _acts_on_a_row(facts, verbs)
            or _gives_a_name(facts, verbs)
        )
    )
    if not is_a_change:
        return None
    named = [target for target in facts.targets.named if target.lines]
    return Finding(
        doubt="It announces a change, but none could be read.",
        candidates=[line.name_hash for line in facts.targets.lines],
        about=[{line.name_hash for line in target.lines} for target in named],
        announces=not named and not facts.figures,
    )


def _moves_prices(facts: Facts) -> bool:
    statement, tokens = facts.statement, facts.statement.passage.tokens
    steps = [v for v in facts.figures if v.kind == "percent" and v.field != "tax"]
    if not steps or statement.has(
        "topic", "limit", "keep", "within", "logistics", "when", "denied", "foreign"
    ):
        return False
    is_by = tokens[steps[0].at - 1].has("by") and statement.has("price", "cost")
    return is_by or any(not target.doubt for target in facts.targets.named)


def _takes_from_the_list(facts: Facts, verbs: list[int]) -> bool:
    tokens = facts.statement.passage.tokens
    return any(
        tokens[at].text.lower() in ("from", "из", "off")
        and any(t.has("spec", "annex") or t.text.lower() in _LISTS for t in tokens[at + 1 : at + 3])
        and any(abs(verb - at) < 4 for verb in verbs)
        for at in facts.statement.places
    )


def _ends_the_contract(statement: Statement, verbs: list[int]) -> bool:
    """Whatever is done to the contract "by mutual consent" or "in its entirety" may end it."""
    tokens = statement.passage.tokens
    is_its_verb = any(abs(verb - at) < 4 for verb in verbs for at in statement.where("contract"))
    is_final = any(t.has("early", "whole") and not t.has("aside") for t in statement.tokens)
    is_kept = statement.has("keep", "remain", "extend", "restate", "duty", "amendment")
    is_of_a_topic = any(at < verbs[0] for at in statement.where("topic", "logistics"))
    return is_its_verb and is_final and not (is_kept or is_of_a_topic or tokens[-1].text == ":")


def _acts_on_a_row(facts: Facts, verbs: list[int]) -> bool:
    """A row is itself the subject or the object, and not what something is said "по"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    rows = [at for at in statement.where("row") if tokens[at].labels]
    is_direct = any(not (at and tokens[at - 1].has("at", "in", "of", "fronting")) for at in rows)
    is_near = any(abs(verb - at) < 5 for verb in verbs for at in rows)
    return is_direct and is_near and not statement.has("keep", "remain", "renumber", "numbering")


def _gives_a_name(facts: Facts, verbs: list[int]) -> bool:
    tokens = facts.statement.passage.tokens
    new = [n for n in quoted_names(facts) if not (is_known(n, facts) or is_heading(n, facts))]
    follows = any(
        name.first - verb == 1
        or (name.first - verb == 2 and tokens[verb + 1].text in ("as", "как"))
        for name in new
        for verb in verbs
    )
    return follows and any(target.first < verbs[-1] for target in facts.targets.named)
