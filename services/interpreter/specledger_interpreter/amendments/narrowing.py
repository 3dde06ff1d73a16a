"""Chooses among the lines that fit a name equally well."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import (
    LineIndex,
    atoms_of,
    key_of,
    keys_of,
    pair_key,
)
from specledger_interpreter.amendments.kinship import has_word
from specledger_interpreter.amendments.likeness import by_price
from specledger_interpreter.amendments.periods import is_of_period
from specledger_interpreter.amendments.qualifiers import (
    among_those_said,
    by_size,
    of_the_same_kind,
    pointed_back_to,
)
from specledger_interpreter.amendments.sections import cited_section
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.values import Value

# How long "второе полугодие" or "the third quarter" is.
_MONTHS = {"полу": 6, "half": 6, "квар": 3, "quar": 3}


def narrow(target: Target, statement: Statement, values: list[Value], index: LineIndex) -> None:
    """Tells namesakes apart by section, site, date, present value and billing period."""
    _check_section(target, statement, index)
    if len(target.lines) > 1 and (chosen := by_size(target.lines, target.first, statement)):
        target.lines, target.every = chosen, False
    if target.every:
        target.lines = among_those_said(target.lines, statement)
        return
    whole = statement.passage.tokens
    cut = min((at for at in statement.where("except") if at > target.last), default=len(whole))
    if left_out := [token for token in whole[cut : cut + 4] if token.is_site]:
        # "Cleaning, other than at Hull".
        there = _by_context(target.lines, left_out)
        target.lines = [line for line in target.lines if line not in there] or target.lines
    own = [token for token in statement.tokens if not token.has("aside")]
    for tokens in (own, statement.tokens, pointed_back_to(statement), _lead_of(statement, whole)):
        if len(target.lines) > 1:
            target.lines = _by_context(target.lines, tokens)
    if len(target.lines) > 1:
        target.lines = of_the_same_kind(target.lines, target.first, target.last, statement)
    days = [token for token in statement.tokens if token.days]
    stated = {value.amount for value in values if value.role == "old"}
    periods = {token.variant("period") for token in statement.tokens} - {None}
    first_months = {
        (int(one.variant("ordinal") or 0) - 1) * _MONTHS[other.text[:4]] + 1
        for one, other in pairwise(statement.tokens)
        if one.has("ordinal") and other.text[:4] in _MONTHS
    }
    tests: list[Callable[[Line], bool]] = [
        lambda line: not stated.isdisjoint((line.qty, line.price, line.sum, line.price_gross)),
        lambda line: any(
            _starts_on(line, token) or is_of_period(line, token) for token in days[:1]
        ),
        lambda line: line.billing_period in periods,
        lambda line: line.date_start is not None and line.date_start.month in first_months,
    ]
    earlier = [m for m in statement.passage.mentions if m.last < target.first and m.faint]
    hinted = [*(mention for mention in statement.mentions if mention.aside), *earlier[-1:]]
    asides = set().union(*(mention.lines for mention in hinted))
    if statement.has("pronoun"):
        tests.append(lambda line: line.name_hash in asides)
    for test in tests:
        if len(target.lines) > 1:
            target.lines = [line for line in target.lines if test(line)] or target.lines
    # A word that was not understood does single one out, and the price shows which.
    if len(target.lines) > 2 and target.doubt and (priced := by_price(target.lines, values)):
        target.lines, target.is_handled = priced, True


def _context_keys(tokens: Iterable[Token]) -> set[str]:
    words = [
        token
        for token in tokens
        if token.kind != "mark" and not token.has("plain", "and", "in", "by", "from", "at")
    ]
    keys = {key_of(token.text) for token in words if token.kind == "word" and len(token.text) > 2}
    atoms = [
        atom
        for token in tokens
        if token.kind not in ("mark", "date")
        for atom in atoms_of(token.text)
    ]
    return keys | {pair_key(*pair) for pair in pairwise(atoms)}


def _lead_of(statement: Statement, tokens: list[Token]) -> list[Token]:
    """A site named before any line holds for the statements after it."""
    first = min((m.first for m in statement.passage.mentions if not m.faint), default=0)
    return tokens[:first]


def _starts_on(line: Line, token: Token) -> bool:
    if line.date_start is None:
        return False
    is_year = token.has("vague") and token.text[0].isdigit()
    return line.date_start.year == token.days[0].year if is_year else line.date_start in token.days


def _by_context(lines: list[Line], tokens: list[Token]) -> list[Line]:
    said = _context_keys(tokens)
    sites = [token.text for token in tokens if token.is_site]
    scores = [
        len(said & (keys_of(line.section or "") | keys_of(line.details or "")))
        + sum(has_word(line.section or "", site) for site in sites)
        for line in lines
    ]
    return (
        [line for line, score in zip(lines, scores, strict=True) if score == max(scores)]
        if any(scores)
        else lines
    )


def _check_section(target: Target, statement: Statement, index: LineIndex) -> None:
    section = cited_section(statement.references("section", "spec", "annex"), index)
    if section and target.lines:
        inside = [line for line in target.lines if line.name_hash in section]
        if not inside and not statement.has("add"):
            target.doubt = (
                f"“{target.words}” is not in the part of the specification that the clause names."
            )
        target.lines = inside or target.lines
