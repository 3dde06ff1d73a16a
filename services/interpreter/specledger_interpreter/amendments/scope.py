"""The lines that a statement means without naming them: all, all but some, or one section."""

from dataclasses import dataclass
from itertools import pairwise

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.sections import described_section, points_to_a_place
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.tokens import QUOTES, Token
from specledger_interpreter.lemmas import analyse

_FOR = ("для", "на", "for", "on")


@dataclass
class Scope:
    # None where the statement is about no group of lines.
    lines: set[str] | None = None
    # It means the whole specification, less the exceptions.
    whole: bool = False
    doubt: str | None = None


def scope_of(facts: Facts, change: Change) -> Scope:
    if change.kind not in ("percent", "delete", "move", "set") or any(
        not t.doubt for t in facts.targets.named
    ):
        return Scope()
    scope = _group(facts, change)
    if scope.lines is None:
        return scope
    for target in facts.targets.excepted:
        scope.lines -= {line.name_hash for line in target.lines}
        unclear = len(target.lines) != 1 and not target.every
        scope.doubt = scope.doubt or (
            f"The exception “{target.words}” fits {len(target.lines)} lines." if unclear else None
        )
    if facts.statement.has("except") and not facts.targets.excepted:
        scope.doubt = "It makes an exception that could not be placed."
    return scope


def _group(facts: Facts, change: Change) -> Scope:
    statement, index = facts.statement, facts.index
    cut = min(statement.where("except"), default=statement.places[-1] + 1)
    section = {line.name_hash for line in index.live(described_section(statement, index))}
    if section and change.kind != "set":
        sites = [at for at in statement.places if statement.passage.tokens[at].is_site]
        is_exception = (
            not any(at < cut for at in sites + statement.where("section", "period", "name"))
            and statement.has("except")
            and not points_to_a_place(statement)
        )
        if not is_exception:
            is_sure = change.kind == "percent" or _means_the_whole_section(facts, section)
            return Scope(
                section, doubt=None if is_sure else "It may or may not mean a whole section."
            )
    everything = {line.name_hash for line in index.live()}
    if (
        statement.refers_back
        and not statement.has("spec", "annex", "contract")
        and len(everything) > 2
    ):
        return Scope()
    if change.kind == "delete":
        ends = statement.has("end", "void") and statement.has("contract")
        return (
            Scope(everything, True)
            if ends
            or (
                statement.has("all") and statement.has("row", "goods") and not statement.refers_back
            )
            or (statement.has("others") and facts.targets.excepted)
            else Scope()
        )
    if not statement.has("all", "others") and not (
        change.kind == "percent" and statement.has("price", "cost", "down", "qty")
    ):
        return Scope()
    return _narrowed_by_period(facts, Scope(everything, True, _qualifier_doubt(facts, cut)))


def _means_the_whole_section(facts: Facts, section: set[str]) -> bool:
    """It cites the section, or names nothing but what its heading does."""
    statement = facts.statement
    if statement.references("section", "spec", "annex") or _quotes_a_heading(statement):
        return True
    heading = keys_of(facts.index.lines[min(section)].section or "")
    things = [
        token.text
        for token in statement.tokens
        if (token.is_content or token.has("name", "logistics", "topic"))
        and token.kind == "word"
        and not token.has("place", "supply")
        and analyse(token.text).part in (None, "noun", "adjective")
    ]
    return (
        statement.has("all", "whole", "partly", "place", "contract", "spec")
        and not statement.has("portion")
        and all(key_of(word) in heading for word in things)
    )


def _narrowed_by_period(facts: Facts, scope: Scope) -> Scope:
    """ "All monthly charges" leaves the one-off ones alone."""
    tokens = facts.statement.passage.tokens
    fields = facts.statement.where("price", "cost", "goods")
    periods = {
        tokens[at].variant("period")
        for at in facts.statement.where("period")
        if any(0 < field - at <= 2 for field in fields)
    }
    # "Day rates" is one phrase.
    periods |= {
        t.variant("period") for t in facts.statement.tokens if t.text in ("rate", "rates")
    } - {None}
    live = facts.index.live()
    fitting = {
        line.name_hash
        for line in live
        if line.billing_period in periods or periods & units_of(line.unit) & {"day", "hour"}
    }
    if fitting and len(fitting) < len(live):
        return Scope(fitting, False, scope.doubt)
    if periods and not fitting and len(facts.index.by_section) > 1:
        scope.doubt = "It is not clear which lines are billed for that period."
    return scope


def _qualifier_doubt(facts: Facts, cut: int) -> str | None:
    statement = facts.statement
    # Where the lines have no headings, "Section 1" is the clause that holds them all.
    parts = [
        t for t in statement.references("section") if facts.index.by_section or t.text != "Section"
    ]
    if (
        parts or (statement.references("section") and not statement.has("all"))
    ) and not statement.references("article"):
        return "The part of the specification that it names could not be found."
    if points_to_a_place(statement) or _quotes_a_heading(statement):
        return "The part of the specification that it names could not be found."
    if named := facts.targets.named:
        return f"It may mean every line, or only “{named[0].words}”."
    tokens = statement.passage.tokens
    subjects = [at for at in statement.where("price", "cost", "qty", "all") if at < cut]
    words = [_qualifier(tokens, at) for at in subjects] + _restrictions(statement, subjects)
    for word in words:
        if word and not _is_in_every_name(word, facts):
            return (
                f"It may mean only the lines to do with “{word}”, and which those are is not clear."
            )
    return None


def _restrictions(statement: Statement, subjects: list[int]) -> list[str]:
    """The "last" of "the last two items", the "dairy" of "for dairy, prices rise"."""
    tokens = statement.passage.tokens
    some = [
        tokens[at].text
        for at in statement.where("last", "ordinal", "portion")
        if any(t.has("row", "goods") for t in tokens[at + 1 : at + 3])
        and not tokens[at].has("others")
    ]
    fronted = [
        tokens[at].text
        for at in range(statement.places[0] + 1, min(subjects, default=0))
        if tokens[at].is_content
        and not tokens[at].text.istitle()
        and _is_a_kind_of_goods(tokens, at)
    ]
    governed = [
        tokens[at].text
        for at in statement.places[1:]
        if not statement.has("all", "others")
        if tokens[at].is_content
        and tokens[at - 1].text.lower() in _FOR
        and not tokens[at].text.istitle()
    ]
    return some + fronted + governed


def _is_a_kind_of_goods(tokens: list[Token], at: int) -> bool:
    before, after = tokens[at - 1], tokens[at + 1]
    if before.has("goods"):
        return at > 1 and tokens[at - 2].has("for", "by", "at")
    return before.has("for", "in", "by", "at") and (after.has("goods", "row") or after.text == ",")


def _qualifier(tokens: list[Token], at: int) -> str | None:
    """The "dairy" of "dairy prices" or "prices of dairy goods"."""
    if (
        at
        and tokens[at - 1].is_content
        and not tokens[at - 1].has("frequency")
        and analyse(tokens[at - 1].text).part in (None, "adjective")
    ):
        return tokens[at - 1].text
    for token, after in pairwise(tokens[at + 1 : at + 6]):
        if token.text.isupper() and after.kind == "label":
            # An article code.
            return token.text
        if token.is_content and not token.has("frequency"):
            return token.text if analyse(token.text).part in (None, "adjective", "noun") else None
        if not token.has("of", "in", "by", "each", "at", "all", "goods") and token.text != "the":
            break
    return None


def _is_in_every_name(word: str, facts: Facts) -> bool:
    return all(key_of(word) in keys_of(line.name) for line in facts.index.live())


def _quotes_a_heading(statement: Statement) -> bool:
    pairs = pairwise(statement.tokens)
    return any(word.has("section") and mark.text in QUOTES for word, mark in pairs)
