"""Reads one statement with code."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from specledger_common.lines import Line
from specledger_common.reading import Context
from specledger_interpreter.amendments.absences import about_a_missing_line
from specledger_interpreter.amendments.additions import read_new_name
from specledger_interpreter.amendments.asides import claim_of, read_aside
from specledger_interpreter.amendments.cancelling import read_cancellation
from specledger_interpreter.amendments.changes import Basis, Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.doubtful_additions import weigh_addition
from specledger_interpreter.amendments.effects import lines_of
from specledger_interpreter.amendments.figures import read_figures, read_group_change
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.index import key_of
from specledger_interpreter.amendments.removals import (
    DELETING,
    ends_the_contract_itself,
    read_deletion,
    read_ending,
)
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.support import is_near
from specledger_interpreter.amendments.suspicion import (
    adds_to_some_line,
    is_a_priced_order,
    may_hide_a_change,
    only_recalls,
)
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.targets import Targets
from specledger_interpreter.amendments.tax_rates import read_tax_rate
from specledger_interpreter.amendments.timing import timing_of
from specledger_interpreter.amendments.transfers import read_transfer
from specledger_interpreter.amendments.unknown_orders import unknown_order
from specledger_interpreter.amendments.unread import or_a_total, unnamed, unread
from specledger_interpreter.lemmas import analyse


@dataclass
class Setting:
    """What a statement's meaning depends on, beyond its own words."""

    context: Context
    fixed_basis: Basis | None = None
    # A priced table follows the clause, or stands anywhere in the document.
    leads_table: bool = False
    has_table: bool = False
    # What "it" or "the price" refers to: the lines last named.
    antecedent: list[Target] = field(default_factory=list)
    # The lines that the clause has said are the only ones to stay.
    kept: list[Target] = field(default_factory=list)
    # The line that the clause has just deleted.
    vacated: Line | None = None
    # The clause stands under a heading such as "Background".
    in_recitals: bool = False
    # It stands before the first numbered clause.
    in_preamble: bool = False
    # What the document calls its parties.
    roles: frozenset[str] = frozenset()


def read_statement(facts: Facts, setting: Setting) -> Finding:
    statement = facts.statement
    wrong = next((t for t in statement.tokens if t.figure and t.figure.words_disagree), None)
    if wrong and not statement.has("topic"):
        return Finding(problem=f"The digits and the words of “{wrong.text}” differ.")
    finding = read_aside(facts)
    if finding and not finding.is_open and may_hide_a_change(facts):
        return _suspected(facts, setting)
    if finding and not (finding.is_open or finding.warnings) and adds_to_some_line(facts):
        finding = None
    finding = finding or read_cancellation(facts, setting.context)
    if finding is None and setting.leads_table and _only_introduces(facts):
        return Finding()
    if finding is None:
        referring = _with_antecedent(facts, setting)
        finding = _read_change(referring, setting)
        if referring is not facts and (finding is None or finding.is_open) and _is_a_total(facts):
            finding = None
    finding = finding or unread(facts, setting.has_table)
    if finding.is_open and only_recalls(facts):
        about = [{line.name_hash for line in target.lines} for target in facts.targets.named]
        return Finding(doubt=finding.problem or finding.doubt, about=about)
    if not (finding.is_open or finding.steps or finding.warnings) and _prices_something(facts):
        finding.doubt = "It gives a quantity and a unit price, but no line could be made of them."
    is_idle = not (finding.is_open or finding.steps or finding.warnings or setting.leads_table)
    if is_idle and not any(claim.firm for claim in finding.options[0].claims):
        finding = about_a_missing_line(facts) or unknown_order(facts) or finding
    for option in finding.options if _renumbers(facts) and not setting.has_table else ():
        option.steps.append(Change(kind="renumber"))
    return finding


def _suspected(facts: Facts, setting: Setting) -> Finding:
    """A stated total may show whether it changes the line or not."""
    finding = _read_change(facts, setting)
    options = finding.options if finding and not finding.problem else []
    reason = (
        f"It speaks of “{facts.targets.named[0].words}”, and what it changes could not be read."
    )
    candidates = [line.name_hash for line in facts.targets.lines]
    return Finding([*options, Option()], reason, candidates=candidates)


def _prices_something(facts: Facts) -> bool:
    """Whatever else the words suggest, so many at so much each is what a line looks like."""
    if (facts.statement.keeps and facts.targets.named) or facts.statement.has("renumber"):
        return False
    if is_a_priced_order(facts) and not facts.statement.has("mishap", "topic"):
        return True
    counts = [
        value
        for value in facts.figures
        if value.kind != "money" and value.kind != "percent" and value.unit not in ("day", "week")
    ]
    return any(
        0 < price.at - count.at <= 6
        for count in counts
        for price in facts.figures
        if price.each and price.kind == "money"
    )


def _is_a_total(facts: Facts) -> bool:
    claim = claim_of(facts)
    return claim is not None and claim.firm and not facts.statement.has("pronoun")


def _only_introduces(facts: Facts) -> bool:
    """The table says what changes; its introduction only says how."""
    statement = facts.statement
    if any(
        value.kind == "money" or (value.unit in ("piece", "name") and value.role != "plain")
        for value in facts.figures
    ):
        return False
    if statement.has(*DELETING) and any(target.lines for target in facts.targets.named):
        return statement.has("restate", "replace")
    return statement.places[-1] == len(statement.passage.tokens) - 1 or (
        not facts.figures and not statement.has("rename")
    )


def _with_antecedent(facts: Facts, setting: Setting) -> Facts:
    statement = facts.statement
    antecedent = [_placed_in(statement, target) for target in setting.antecedent]
    if (
        setting.kept
        and statement.has("others")
        and statement.has(*DELETING)
        and not facts.targets.named
    ):
        return replace(facts, targets=replace(facts.targets, excepted=setting.kept))
    if statement.has("thereof") and statement.has(*DELETING) and not facts.targets.named:
        # "Договор в этой части расторгается".
        return replace(facts, targets=replace(facts.targets, named=antecedent))
    if statement.has("pronoun") and statement.opening != "sentence":
        facts = _narrowed_to(antecedent, facts)
    if (
        facts.targets.named
        or not antecedent
        or statement.is_about_all
        or statement.has("name", "total", "tax")
        or (statement.has("both") and any(token.is_site for token in statement.tokens))
        or (statement.has("contract") and not statement.has("row"))
    ):
        return facts
    refers = statement.has("pronoun", "this", "both", "each") and statement.has(
        "row", "goods", "price", "qty", "cost"
    )
    is_bare = not any(
        t.is_content or t.has("topic", "article", "point", "amendment") for t in statement.tokens
    )
    refers = refers or (
        is_bare
        and statement.has("pronoun")
        and statement.has("delete", "void")
        and statement.opening != "sentence"
    )
    if not (refers or (facts.figures and statement.has("price", "qty"))):
        return facts
    words = antecedent[0].words
    earlier = {key_of(t.text) for t in statement.passage.tokens[: statement.places[0]]}
    has_own_subject = any(t.is_content and key_of(t.text) not in earlier for t in statement.tokens)
    doubt = f"It names no line, and may mean “{words}”." if has_own_subject or not refers else None
    named = [replace(target, doubt=target.doubt or doubt) for target in antecedent]
    return replace(facts, targets=replace(facts.targets, named=named))


def _placed_in(statement: Statement, target: Target) -> Target:
    """A line named in the clause before has no place among this one's words."""
    passage, start = statement.passage, statement.places[0]
    is_here = any(m.first == target.first and m.last <= target.last for m in passage.mentions)
    is_here = is_here and target.last < len(passage.tokens)
    return target if is_here else replace(target, first=start, last=start, may_be_new=False)


def _narrowed_to(antecedent: list[Target], facts: Facts) -> Facts:
    """ "That seed" and "every such sample" are the one just named."""
    tokens, earlier = (
        facts.statement.passage.tokens,
        [line.name_hash for t in antecedent for line in t.lines],
    )
    named = [
        replace(
            target,
            lines=[line for line in target.lines if line.name_hash in earlier] or target.lines,
        )
        if len(earlier) == 1 and tokens[target.first - 1].has("pronoun")
        else target
        for target in facts.targets.named
    ]
    is_same = all(
        one.lines == other.lines for one, other in zip(named, facts.targets.named, strict=True)
    )
    return facts if is_same else replace(facts, targets=replace(facts.targets, named=named))


def _read_change(facts: Facts, setting: Setting) -> Finding | None:
    statement = facts.statement
    finding = (
        read_transfer(facts)
        or read_tax_rate(facts, setting.fixed_basis)
        or read_new_name(facts, setting.vacated)
    )
    if finding and finding.is_open and _has_no_name_to_give(facts):
        amounts = _read_amounts(facts)
        finding = amounts if amounts and amounts.steps and not amounts.is_open else finding
    if finding:
        return or_a_total(weigh_addition(finding, facts), facts)
    is_named = any(not target.doubt for target in facts.targets.named)
    if not is_named and (finding := read_group_change(facts)):
        return finding
    if is_named and ends_the_contract_itself(facts):
        facts, is_named = replace(facts, targets=Targets()), False
    if statement.has(*DELETING):
        if setting.has_table and not is_named and statement.has("same", "old", "edition"):
            # "The former tables no longer apply" only makes way for the new ones.
            return Finding()
        deletion = (
            read_deletion(facts)
            if is_named
            else read_ending(facts, setting.context.classification) or read_deletion(facts)
        )
        if deletion and not (
            deletion.is_open
            and facts.figures
            and facts.targets.named
            and (deletion.problem or statement.has("replace"))
        ):
            return deletion
        return ((facts.figures and _read_amounts(facts)) or None) or deletion
    is_of_numbers = all(v.text.isdecimal() and not (v.field or v.unit) for v in facts.figures)
    if _renumbers(facts) and is_of_numbers:
        return Finding()
    return _read_amounts(facts)


def _has_no_name_to_give(facts: Facts) -> bool:
    """It names a line beyond doubt, and what was taken for a new name is some stray word."""
    statement = facts.statement
    is_named = bool(facts.targets.named) and not any(t.doubt for t in facts.targets.named)
    is_marked = any(token.quote for token in statement.tokens) or statement.has(
        "add", "rename", "delete"
    )
    return is_named and not is_marked and any(value.role == "old" for value in facts.values)


def _numbers_a_new_line(facts: Facts) -> bool:
    """ "Он получает номер 6", where no present line is named, moves no other row."""
    pairs = pairwise(facts.statement.tokens)
    gives_one = any(word.has("renumber") and after.kind == "label" for word, after in pairs)
    return gives_one and not any(mention.lines for mention in facts.statement.mentions)


def _renumbers(facts: Facts) -> bool:
    statement = facts.statement
    is_restated = statement.has("restate") and not statement.has("renumber")
    is_of_clauses = statement.has("article") and not statement.has("row")
    if is_restated or is_of_clauses or statement.has("keep") or statement.references("point"):
        return False
    rows = [token.labels for token in statement.references("row")]
    if not rows and _numbers_a_new_line(facts):
        return False
    # "Позиции 3–6 считать позициями 2–5."
    moves_up = (
        len(rows) == 2
        and len(rows[0]) == len(rows[1])
        and statement.has("set")
        and not facts.figures
    )
    return (
        moves_up
        or statement.has("renumber")
        or (statement.has("numbering") and statement.has("set", "changes"))
    )


def _read_amounts(facts: Facts) -> Finding | None:
    statement = facts.statement
    if any(not target.lines for target in facts.targets.named):
        has_order = facts.figures or statement.has(*ACTIONS)
        if has_order and len(facts.targets.named) == 1 and not statement.has("total"):
            return None
    if not facts.targets.named and (
        statement.has("total", "name") or not _may_be_unnamed_change(facts)
    ):
        return None
    finding = read_figures(facts)
    if finding and finding.is_open and not facts.targets.named:
        finding = unnamed(finding, facts)
    if finding and not finding.is_open and not _is_announced(facts, finding):
        finding.doubt, finding.unfamiliar = (
            "It gives a figure for a line, but does not say that anything changes.",
            True,
        )
    return or_a_total(finding, facts) if finding else None


def _may_be_unnamed_change(facts: Facts) -> bool:
    is_of_one = any(value.amount == 1 and value.incidental for value in facts.values)
    if len(facts.index.lines) == 1 and facts.figures and facts.statement.has(*ACTIONS):
        return not facts.statement.has("contract")
    return any(
        not value.is_time
        and (
            (
                value.role in ("old", "to", "by")
                and value.kind != "money"
                and facts.statement.has(*ACTIONS, "extra", "instead")
            )
            or (value.kind == "money" and (value.role == "old" or value.each or is_of_one))
            or value.field in ("price", "qty")
        )
        for value in facts.figures
    )


def _is_announced(facts: Facts, finding: Finding) -> bool:
    changes = [step for step in finding.steps if isinstance(step, Change)]
    if all(is_near(c, line) for c in changes for line in lines_of(c, facts.index)):
        return True
    if facts.statement.has("keep", "remain") and all(v.unit == "name" for v in facts.figures):
        return True
    if facts.statement.has("factor", "set", "restate", "replace") or timing_of(facts.statement):
        return True
    # More than the whole quantity is no single batch of it.
    present = max((line.qty or 0 for line in facts.targets.lines), default=0)
    is_only = facts.statement.has("only") and facts.statement.has("modal", "supply", "put")
    has_a_verb = any(
        t.has("modal") or analyse(t.text).part == "verb" for t in facts.statement.tokens
    )
    if (facts.statement.has("put", "supply") or has_a_verb) and any(
        v.kind in ("count", "bare")
        and (v.amount > present or (is_only and not any(t.days for t in facts.statement.tokens)))
        for v in facts.figures
    ):
        return True
    return any(
        v.role != "plain"
        or v.announced
        or (v.kind == "money" and (v.each or facts.statement.has("is", "put")))
        for v in facts.figures
    )
