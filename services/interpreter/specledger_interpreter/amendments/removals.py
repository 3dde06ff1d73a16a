"""Reads a deletion, or the end of the whole contract."""

from itertools import islice, pairwise, product, takewhile

from specledger_common.reading import Classification
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.figures import MOST_RIVALS
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.scope import scope_of
from specledger_interpreter.amendments.sections import points_to_a_place
from specledger_interpreter.amendments.timing import ending_of
from specledger_interpreter.amendments.tokens import Token, tokenize
from specledger_interpreter.amendments.verifier import verify

DELETING = ("delete", "void", "end", "unsupplied")
# An end further off than this, with no word of ending early, is the contract's ordinary term.
_NOTICE_DAYS = 100


def read_deletion(facts: Facts) -> Finding | None:
    named = facts.targets.named
    if not any(target.lines for target in named):
        return None
    choices = [
        [target.lines] if target.every else [[line] for line in target.lines[:MOST_RIVALS]]
        for target in named
        if target.lines
    ]
    groups = [
        [line.name_hash for part in parts for line in part]
        for parts in islice(product(*choices), MOST_RIVALS)
    ]
    if len(groups) > 1:
        groups.append([line.name_hash for line in facts.targets.lines])
    findings = [
        verify([Change(kind="delete", lines=list(dict.fromkeys(group)))], facts) for group in groups
    ]
    finding = findings[0]
    finding.options = [each.options[0] for each in findings]
    finding.candidates = [line.name_hash for line in facts.targets.lines]
    if not finding.is_open and (word := _limiting_word(facts)):
        finding.doubt, finding.unfamiliar = (
            f"It may end only a part of the line: it says “{word}”.",
            True,
        )
    return finding


def _limiting_word(facts: Facts) -> str | None:
    """ "The porter no longer works on Fridays" does not strike the porter out."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if statement.has("spec", "annex", "row", "contract") or any(
        t.is_site for t in statement.tokens
    ):
        return None
    verb = min(statement.where(*DELETING), default=statement.places[-1])
    for at in range(verb + 1, statement.places[-1] + 1):
        if tokens[at].text in ",;.:(" or tokens[at].has("and", "reason"):
            break
        if (tokens[at].is_content or tokens[at].has("weekday")) and any(
            token.has("in", "at", "by") for token in tokens[at - 2 : at]
        ):
            return tokens[at].text
    for at in range(
        max(statement.places[0], facts.targets.named[0].last) + 1,
        verb if statement.has("unsupplied") else 0,
    ):
        if (tokens[at].is_content or tokens[at].has("weekday")) and tokens[at - 1].has(
            "in", "at", "by"
        ):
            return tokens[at].text
    return None


def read_ending(facts: Facts, classification: Classification) -> Finding | None:
    """The contract, a whole section or all but some lines."""
    statement = facts.statement
    scope = scope_of(facts, Change(kind="delete"))
    if (
        scope.lines is None
        or _is_of_a_clause(facts)
        or statement.has("replace", "restate", "wording")
    ):
        return None
    if (
        scope.whole
        and not (statement.has("row") or facts.targets.excepted)
        and not _ends_contract(facts, classification)
    ):
        return None
    chosen = [
        line.name_hash
        for line in facts.index.live()
        if (line.name_hash in scope.lines) != scope.whole
    ]
    finding = verify([Change(kind="delete", lines=chosen, all_but=scope.whole)], facts)
    if scope.whole and not statement.has("end", "void") and _has_a_qualifier(facts):
        finding.problem = "It ends a part of the contract, and which part is not clear."
    if scope.whole and _is_confined(facts, classification) and not facts.targets.excepted:
        finding.problem = "It ends a part of the contract, and which part is not clear."
    return finding


def ends_the_contract_itself(facts: Facts) -> bool:
    """The contract is what ends, and a line is named only in the reason or in a later remark."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    verbs, contracts = statement.where("end"), statement.where("contract")
    if not (verbs and contracts) or statement.has("partly", "regarding", "row", "spec", "except"):
        return False
    end = next((at for at in statement.places if at > verbs[0] and tokens[at].text in ",;"), 10**6)
    start = min(verbs[0], contracts[0])
    is_its_own = any(
        start < t.first < end or not _is_in_a_reason(t.first, start, tokens)
        for t in facts.targets.named
    )
    return statement.has("early", "whole") and contracts[0] < end and not is_its_own


def _is_in_a_reason(at: int, verb: int, tokens: list[Token]) -> bool:
    return at > verb or (at > 0 and tokens[at - 1].has("aside", "reason"))


def _has_a_qualifier(facts: Facts) -> bool:
    """The "на причале № 1" of "все работы на причале № 1"."""
    tokens = facts.statement.passage.tokens
    after = (tokens[at + 1 : at + 5] for at in facts.statement.where("all"))
    phrases = (
        takewhile(lambda t: t.kind != "mark" and not t.has(*DELETING), each) for each in after
    )
    return not facts.targets.excepted and any(t.is_content for words in phrases for t in words)


def _is_confined(facts: Facts, classification: Classification) -> bool:
    """Something in it or in the title points to a part: a site, a stage, "in respect of"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    is_of_some = any(
        not any(t.has("all", "contract", "topic", "portion", "others") for t in tokens[at : at + 6])
        for at in statement.where("regarding")
    )
    is_local = any(token.is_site for token in statement.tokens) and not statement.has("both")
    is_local = is_local or points_to_a_place(statement)
    if not statement.has("contract") and not statement.has("both"):
        # "The school leaves, and every line under it falls away".
        is_local = is_local or any(token.is_site for token in tokens[: statement.places[0]])
    cites = any(token.has("stage") for token in statement.references("section", "stage"))
    is_titled = any(token.has("partly") for token in tokenize(classification.title or ""))
    is_in_part = any(a.has("pronoun", "this") and b.has("portion") for a, b in pairwise(tokens))
    return statement.has("partly") or is_of_some or is_local or cites or is_titled or is_in_part


def _is_of_a_clause(facts: Facts) -> bool:
    """ "Clause 9 of the Agreement is cancelled", but not "the Agreement ends under clause 9"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if any(
        tokens[at].has("early") and tokens[at + 1].has("contract")
        for at in statement.where("end")
        if at + 1 < len(tokens)
    ):
        return False
    whole = max(statement.where("contract", "all"), default=statement.places[-1])
    cited = [at for at in statement.where("article", "point") if at <= whole]
    return any(not (at and tokens[at - 1].has("fronting")) for at in cited)


def is_termination(classification: Classification) -> bool:
    return any(token.has("ending") for token in tokenize(classification.title or ""))


def _ends_contract(facts: Facts, classification: Classification) -> bool:
    statement, tokens = facts.statement, facts.statement.passage.tokens
    verb = statement.where("end", "void", "delete")[:1]
    if (
        not verb
        or any(t.has("extend") for t in tokens)
        or (
            tokens[verb[0]].text == "end"
            and tokens[verb[0] + 1 :][:1]
            and tokens[verb[0] + 1].has("of", "logistics")
        )
    ):
        return False
    is_taken_from_it = any(
        t.text.lower() in ("from", "из")
        for at in statement.where("contract")
        for t in tokens[max(at - 2, verb[0]) : at]
    )
    if is_taken_from_it and not statement.has("all"):
        # "The hats are withdrawn from this Contract".
        return False
    if statement.has("early") or is_termination(classification):
        return True
    subject = next(
        (
            t
            for t in statement.tokens
            if (t.is_content and not t.text.istitle())
            or t.has("contract", "logistics", "all", "topic")
        ),
        None,
    )
    ending, signed = ending_of(statement), classification.date
    is_soon = ending is None or signed is None or (ending - signed).days <= _NOTICE_DAYS
    return is_soon and subject is not None and subject.has("contract", "all")
