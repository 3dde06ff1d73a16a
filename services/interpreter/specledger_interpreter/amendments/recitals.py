"""Statements that give the background. They order nothing, but may point to a missed order."""

from dataclasses import replace

from specledger_interpreter.amendments.accounting import is_explained
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse

_LONGEST_LABEL = 5
_PRESENT = ("is", "are", "be", "been", "shall", "will", "hereby", "agreed")


def opens_recitals(tokens: list[Token]) -> bool:
    """ "WHEREAS", or a label such as "Background:" or "Reason for change"."""
    if tokens and tokens[0].has("whereas"):
        return True
    for at, token in enumerate(tokens[:_LONGEST_LABEL]):
        if not token.has("recital"):
            return at > 0 and token.text in ":."
    return 0 < len(tokens) < _LONGEST_LABEL


def is_recitals_heading(tokens: list[Token]) -> bool:
    return opens_recitals(tokens) and all(t.has("recital") or t.kind == "mark" for t in tokens)


def as_background(finding: Finding, facts: Facts, *, in_recitals: bool) -> Finding:
    """The finding as it stands once the statement is known for background, if it is."""
    is_history = _recalls_an_amendment(facts) and (in_recitals or _gives_the_present(facts))
    if is_history or (in_recitals and facts.statement.has("told") and not facts.figures):
        return Finding()
    if _is_of_a_market(facts):
        reason = "It may give a price elsewhere, and not that of a line."
        return (
            Finding(doubt=reason, announces=True)
            if finding.steps and facts.targets.named
            else Finding()
        )
    if not (in_recitals or _tells_of_the_world(facts)):
        return finding
    named = [target for target in facts.targets.named if not target.doubt]
    changes = [step for step in finding.steps if isinstance(step, Change)]
    if changes and not finding.is_open:
        return replace(finding, recited=True)
    if named and finding.is_open:
        about = [{line.name_hash for line in target.lines + target.gone} for target in named]
        problem = finding.problem or finding.doubt
        return Finding(problem=problem, about=about, announces=not facts.figures)
    if finding.is_open and (finding.steps or not facts.targets.named):
        return Finding(doubt=finding.problem or finding.doubt, announces=True)
    return Finding()


def as_preamble(finding: Finding, facts: Facts) -> Finding:
    """What cannot be read in an opening paragraph yields to the clauses, unless it names a line."""
    is_priced = any(
        value.kind == "percent" or (value.amount > 10 and value.kind == "money")
        for value in facts.figures
    )
    solid = [target for target in facts.targets.named if not target.doubt and target.strength > 1]
    if is_priced or (solid and (facts.figures or facts.statement.has(*ACTIONS))):
        return finding
    return Finding(doubt=finding.problem or finding.doubt, announces=True)


def _recalls_an_amendment(facts: Facts) -> bool:
    statement = facts.statement
    if statement.has("void", "end", "this", "purpose", "intent") or (
        statement.has("now") and facts.figures
    ):
        return False
    cites = bool(statement.references("amendment"))
    return (cites and (statement.has("old") or _is_past(statement))) or (
        statement.has("old") and statement.has("contract") and statement.has("told")
    )


def _gives_the_present(facts: Facts) -> bool:
    lines = facts.targets.lines[:5]
    return bool(facts.figures) and all(
        any(is_explained(replace(value, role="old"), line, None) for line in lines)
        for value in facts.figures
    )


def _is_of_a_market(facts: Facts) -> bool:
    """An index or a list price is what moves, and not what a price moves by."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    foreign = statement.where("foreign")
    if not foreign or statement.has("row", "spec", "goods", "delete", "add", "so"):
        return False
    if statement.has("price", "cost") or len(facts.figures) > 2:
        return False
    is_subject = not any(value.at < foreign[0] for value in facts.figures)
    return (
        is_subject and not any(t.text == "," for t in tokens[foreign[0] : statement.places[-1]])
    ) or any(
        tokens[at].has("up", "down") and tokens[at + 1].text == "in"
        for at in range(statement.places[0], foreign[0])
    )


def _tells_of_the_world(facts: Facts) -> bool:
    """ "Fuel prices rose by 14%": something else has moved, and already."""
    statement = facts.statement
    if statement.has("spec", "row", "contract", "name", "total", "all", "now"):
        return False
    is_of_lines = any(v.kind in ("count", "bare") or v.each for v in facts.figures)
    has_subject = any(t.is_content or t.has("topic") for t in statement.tokens)
    moves = any(_is_past_verb(token) for token in statement.tokens if token.has("up", "down"))
    return moves and has_subject and not is_of_lines and not facts.targets.named


def is_narrative(statement: Statement) -> bool:
    """Its only verbs tell what someone has done: "has withdrawn the field", "не закупались"."""
    words = [token for token in statement.tokens if token.kind == "word"]
    if verbs := [word for word in words if analyse(word.text).part == "verb"]:
        return all(map(_is_past_verb, verbs)) and not statement.has(
            "is", "operative", "delete", "void", "end"
        )
    texts = {word.text for word in words}
    is_of_the_parties = any(word.has("plain") and word.text.istitle() for word in words[1:3])
    is_perfect = not texts.isdisjoint(("has", "have")) and texts.isdisjoint(_PRESENT)
    return is_perfect and not is_of_the_parties and "parties" not in texts


def _is_past(statement: Statement) -> bool:
    words = statement.tokens
    is_passive = any(token.text.lower() in ("is", "are", "be") for token in words)
    return not is_passive and any(
        _is_past_verb(token) or token.text.endswith("ed") for token in words if token.kind == "word"
    )


def _is_past_verb(token: Token) -> bool:
    is_russian = analyse(token.text).part == "verb" and token.text.endswith(_PAST_ENDINGS)
    return is_russian or token.has("told")


_PAST_ENDINGS = ("л", "ла", "ло", "ли", "лся", "лась", "лось", "лись", "рос")
