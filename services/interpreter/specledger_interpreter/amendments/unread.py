"""A statement in which no change was read: whether one may have been missed."""

from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from specledger_common.lines import LineValues
from specledger_common.operations import Operation
from specledger_interpreter.amendments.asides import claim_of
from specledger_interpreter.amendments.changes import Change, ChangeKind, Field
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.index import head_word, key_of, keys_of
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.names import is_heading, quoted_names, unquoted_name
from specledger_interpreter.amendments.recitals import is_narrative
from specledger_interpreter.amendments.removals import DELETING
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.lemmas import analyse

_SIGNS_OF_A_PRICE = (
    "price", "cost", "add", "put", "extra", "supply", "goods", "name", "row", "spec", "credit",
    "discount", "each", "for", "new", "delete",
)  # fmt: skip


def unread(facts: Facts, has_table: bool) -> Finding:
    """No change was read, so the question is whether one may have been missed."""
    statement, named = facts.statement, facts.targets.named
    figures = [v for v in facts.figures if not v.is_time and v.field != "tax"]
    if _is_a_file_reference(facts):
        return Finding()
    if named:
        return _unread_about_lines(facts, has_table, has_figures=bool(figures))
    if facts.targets.excepted and (figures or statement.has(*DELETING)):
        return Finding(problem="It makes an exception that could not be placed.")
    moves = [
        v
        for v in figures
        if v.kind != "money"
        and (
            v.field == "qty"
            or (v.sign and v.role != "plain")
            or (v.unit == "piece" and statement.has(*ACTIONS, "extra", "put"))
        )
    ]
    repriced = [
        v
        for v in figures
        if v.kind == "money"
        and statement.has(*ACTIONS, "instead")
        and (v.each or statement.has("name"))
        and not statement.has("total")
    ]
    if (moves or repriced) and not (
        statement.has("total") and all(v.kind == "percent" for v in moves)
    ):
        is_vague = not repriced and not statement.has("name", "qty", "price", "row", "spec")
        return unnamed(Finding(doubt="unnamed", problem=None if is_vague else "unnamed"), facts)
    if (
        statement.has("price")
        and not statement.has("tax", "gross", "net")
        and any(v.kind == "percent" for v in figures)
    ):
        return Finding(doubt="It announces a change, but none could be read.", announces=has_table)
    if claim := claim_of(facts):
        is_original = statement.has("original") and len(claim.values) == 1 and statement.has("told")
        claim.is_idle = is_original or not (claim.firm or _may_price_a_line(facts, claim.values))
        claim.hinges_on_old = _swaps_an_amount_in_a_clause(facts, claim.values)
        return Finding([Option(claims=[claim])])
    if (
        statement.has("is", "set", "supply", "put")
        and not statement.has("limit", "amendment")
        and any(_is_in_a_lines_unit(v, facts) for v in facts.figures)
    ):
        return unnamed(Finding(doubt="unnamed"), facts)
    return _unread_without_lines(facts, has_table)


def _swaps_an_amount_in_a_clause(facts: Facts, amounts: list[Value]) -> bool:
    statement = facts.statement
    own = {
        figure for line in facts.index.live() for figure in (line.price, line.sum, line.price_gross)
    }
    return (
        len(amounts) == 2
        and (statement.has("replace", "instead", "wording") or amounts[0].role == "old")
        and bool(statement.references("article", "section", "point"))
        and not statement.has(*FIELDS, "total", "each", "spec", "annex", "row", "name")
        and amounts[0].amount not in own
    )


def _may_price_a_line(facts: Facts, amounts: list[Value]) -> bool:
    """It has a word of buying, or an amount like that of a line or of them all."""
    if facts.statement.has(*_SIGNS_OF_A_PRICE) or any(v.each or v.period for v in amounts):
        return True
    live = facts.index.live()
    known = [figure for line in live for figure in (line.price or line.sum,) if figure]
    known.append(sum((line.sum or Decimal(0) for line in live), Decimal(0)))
    is_changed = facts.statement.has(*ACTIONS, "is", "instead")
    return not facts.statement.has_verb or (
        is_changed
        and any(figure / 2 <= v.amount <= figure * 2 for v in amounts for figure in known)
    )


def _is_in_a_lines_unit(value: Value, facts: Facts) -> bool:
    """ "Guard cover shall be 25 shifts" may be about a line by another name."""
    if value.kind in ("count", "bare") and value.unit is None:
        said = {key_of(token.text) for token in facts.statement.tokens if token.is_content}
        return any(said & keys_of(unit or "") for unit in {x.unit for x in facts.index.live()})
    if (
        value.kind != "count"
        or value.unit is None
        or value.unit in ("day", "week", "month", "year")
    ):
        return False
    units = {line.unit for line in facts.index.live()}
    word = key_of(value.unit[1:])
    return value.unit == "piece" or any(
        value.unit in units_of(unit) or word in keys_of(unit or "") for unit in units
    )


def _unread_about_lines(facts: Facts, has_table: bool, *, has_figures: bool) -> Finding:
    statement, named = facts.statement, facts.targets.named
    lines = [line.name_hash for target in named for line in target.lines]
    about = [{line.name_hash for line in target.lines + target.gone} for target in named]
    orders = statement.has(*(action for action in ACTIONS if action != "set"), "temporary", "extra")
    tokens = statement.passage.tokens
    in_full = any(
        (m.whole + (len(m.hits) > 1) + bool(tokens[m.first].quote)) > 1 for m in statement.mentions
    )
    if not lines:
        reason = f"It names “{named[0].words}”, which is not in the specification."
        if has_figures and statement.has("total") and (claim := claim_of(facts)):
            return Finding([Option(claims=[claim])])
        if has_figures or orders or statement.has("set") or (in_full and named[0].gone):
            return Finding(
                problem=reason,
                about=[] if has_figures else about,
                in_full=in_full and not orders,
                announces=has_table
                and not (has_figures or in_full)
                and not statement.has(*DELETING),
            )
        return Finding()
    reason = f"It speaks of “{named[0].words}”, and what it changes could not be read."
    if has_figures and not (_is_a_duty(facts) and all(v.kind == "bare" for v in facts.figures)):
        guesses = _guesses(facts)
        finding = Finding(
            [Option(), *guesses], reason, None if guesses else reason, candidates=lines
        )
        return or_a_total(finding, facts)
    if not orders and not statement.has_verb and _is_caption(statement.passage.tokens):
        return Finding()
    if _is_a_passing_word(facts) or _is_a_duty(facts):
        return Finding()
    is_vague = all(
        target.doubt or (target.strength < 2 and len(target.lines[0].name.split()) > 2)
        for target in named
        if target.lines
    )
    # A stated total may show that the line goes, or that nothing happens to it.
    may_settle = not in_full and (is_vague or _would_move_a_sum(facts))
    deletion = [Option([Change(kind="delete", lines=lines)])] if len(lines) == 1 else []
    return Finding(
        [Option(), *(deletion if may_settle else ())],
        announces=tokens[-1].text == ":" and not statement.has(*DELETING),
        doubt=reason,
        problem=None if may_settle else reason,
        candidates=lines,
        about=about,
        in_full=in_full,
        orders=statement.has(*ACTIONS) and not statement.has("reason", "intent", "purpose", "not"),
        is_recital=is_vague and not orders,
    )


def _guesses(facts: Facts) -> list[Option]:
    """All that one figure might do to one line, for a stated total to choose from."""
    lines, figures = facts.targets.lines, facts.figures
    if len(lines) != 1 or len(figures) != 1 or figures[0].role == "old" or not lines[0].sum:
        return []
    if facts.statement.has("temporary", "proviso", "if", "option", "rename", "replace"):
        return []
    value, hashes = figures[0], [lines[0].name_hash]
    field: Field = "price" if value.kind in ("money", "percent") else "qty"
    step: ChangeKind = "percent" if value.kind == "percent" else "move"
    readings: list[tuple[ChangeKind, Decimal]] = [
        (step, value.amount),
        (step, -value.amount),
        ("set", value.amount),
    ]
    return [
        Option([Change(kind=kind, lines=hashes, field=field, amount=amount, basis=value.basis)])
        for kind, amount in readings[: 2 if step == "percent" else 3]
    ]


_SIGNS_OF_CHANGE = (
    *ACTIONS, *FIELDS, "not", "lapsing", "temporary", "extra", "instead", "free", "spec", "row",
    "ending", "back", "until", "wording",
)  # fmt: skip


def _is_a_passing_word(facts: Facts) -> bool:
    """The "data" of "Subscriber data is hosted here" is one word of another phrase."""
    statement = facts.statement
    signs = [sign for sign in _SIGNS_OF_CHANGE if sign != "set"]
    tokens = statement.passage.tokens
    return not statement.has(*signs) and all(
        len(mention.hits) == 1
        and not (mention.whole or mention.exact or tokens[mention.first].quote)
        and (mention.faint or _is_of_another_phrase(mention, tokens, facts))
        for mention in statement.mentions
    )


def _is_of_another_phrase(mention: Mention, tokens: list[Token], facts: Facts) -> bool:
    word, after = tokens[mention.first], tokens[mention.first + 1 : mention.first + 2]
    if not word.text.isascii():
        # An adjective with another noun, or a noun that hangs on another.
        beside, own = analyse(mention.stranger or "").part, analyse(word.text)
        return beside == "noun" and (own.part != "noun" or not own.nominative)
    heads = {key_of(head_word(line.name)) for line in facts.index.live(mention.lines)[:20]}
    is_compound = any(t.is_content or t.has("place", "topic") for t in after)
    return key_of(word.text) not in heads and (is_compound or mention.stranger is not None)


def _is_a_duty(facts: Facts) -> bool:
    """It says how the work is done: "each officer must hold a licence"."""
    return facts.statement.has("duty") and not facts.statement.has(*_SIGNS_OF_CHANGE)


def _would_move_a_sum(facts: Facts) -> bool:
    """Whatever it may do to its lines would show in a total, as a new name would not."""
    statement = facts.statement
    is_titled = any(token.text.istitle() and token.is_content for token in statement.tokens[1:])
    may_rename = statement.has("rename", "replace", "wording", "restate", "instead") or (
        is_titled and statement.has("set")
    )
    quotes = {token.quote for token in statement.tokens} - {0}
    return (
        not may_rename
        and len(quotes)
        < 1 + any(m.whole and statement.passage.tokens[m.first].quote for m in statement.mentions)
        and all(line.sum for line in facts.targets.lines)
    )


def _unread_without_lines(facts: Facts, has_table: bool) -> Finding:
    statement = facts.statement
    of_specification = statement.has("spec", "row") or (
        statement.has("annex") and not statement.has("name")
    )
    if _brings_in_a_name(facts) and not has_table:
        return Finding(doubt="It announces a change, but none could be read.")
    if statement.references("article") and not statement.has(
        "spec", "row", "price", "goods", "early"
    ):
        return Finding()
    if statement.has(*DELETING) and not statement.has("restate", "replace"):
        if is_narrative(statement) and not statement.has("spec", "row", "goods", "name"):
            return Finding()
        reason = "It strikes something out, but names no line of the specification."
        is_the_rest = statement.has("others") and not any(t.is_content for t in statement.tokens)
        if (
            statement.has("spec", "row")
            or is_the_rest
            or (statement.has("name") and not statement.has("wording"))
        ):
            return Finding(problem=reason, announces=has_table and not statement.has("row", "name"))
        unnamed = (
            statement.has("goods", "annex", "qty")
            or (
                statement.has("void")
                and statement.has("citing", "number", "amendment")
                and not statement.has("this")
            )
            or any(
                facts.index.numbered(label)
                for token in statement.references("point")
                for label in token.labels
            )
            or any(t.is_content for t in statement.tokens)
        )
        is_recital = statement.has("modal", "told", "pronoun") or any(
            token.has(*DELETING)
            for token in statement.passage.tokens
            if token.start < statement.tokens[0].start or token.start > statement.tokens[-1].start
        )
        return (
            Finding(doubt=reason, is_recital=is_recital, announces=has_table, orders=True)
            if unnamed
            else Finding()
        )
    if statement.has("restate", "replace", "add") and of_specification:
        if _is_another_annex(facts):
            return Finding()
        reason = "It adds to or restates the specification, but no priced table or line was found."
        return Finding(
            problem=reason,
            announces=has_table
            or not statement.has("restate", "replace")
            or (statement.has("again") and statement.has("amendment")),
        )
    if statement.has("round") and not facts.figures:
        return Finding()
    if statement.has("up", "down") and statement.has("price", "cost", "qty", "total"):
        return Finding(
            doubt="It speaks of a rise or a fall, but not of how much.",
            is_recital=not statement.has("factor"),
            announces=has_table or statement.has("total"),
        )
    if (
        statement.has(*ACTIONS)
        and (of_specification or statement.has("price", "qty"))
        and not statement.has("purpose")
    ):
        is_particular = statement.has("factor") or any(
            not is_heading(name, facts)
            and not statement.passage.tokens[name.first - 1].has("spec", "annex")
            for name in quoted_names(facts)
        )
        reason = "It announces a change, but none could be read."
        return Finding(doubt=reason, announces=has_table or not is_particular)
    return Finding()


def _brings_in_a_name(facts: Facts) -> bool:
    """ "Will also furnish Telepsychiatry", with an amount later in the sentence."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    rest = takewhile(lambda token: token.text != ".", tokens[statement.places[-1] :])
    is_priced = any(token.figure and token.figure.currency for token in rest)
    is_brought = statement.has("add") or (statement.has("put", "extra") and statement.has("supply"))
    return is_priced and is_brought and unquoted_name(facts) is not None


def _is_another_annex(facts: Facts) -> bool:
    """ "Schedule 3 (Data Processing)" has a title of its own, with no word of prices in it."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if statement.has("price", "cost", "goods", "row"):
        return False
    titles = [
        tokens[at + 1 : at + 3] for at in statement.where("spec", "annex") if tokens[at].labels
    ]
    return any(
        len(title) == 2
        and title[0].text in '(«“",'
        and title[1].text[0].isupper()
        and not title[1].has("spec")
        for title in titles
    )


def unnamed(finding: Finding, facts: Facts) -> Finding:
    """Every line was tried, so only a total can choose; a person is offered the values alone."""
    reason = "It changes a quantity or a price, but names no line of the specification."
    stated = [v for v in facts.figures if v.role in ("to", "plain") and v.kind != "percent"]
    values = LineValues(
        **{"price" if value.kind == "money" else "qty": value.amount for value in reversed(stated)}
    )
    name = next(iter(quoted_names(facts)), None) or unquoted_name(facts)
    return replace(
        finding,
        doubt=reason,
        problem=finding.problem and reason,
        printed_name=name.text if name else None,
        unbound=[Operation(action="UPDATE", values=values)] if stated else [],
    )


def or_a_total(finding: Finding, facts: Facts) -> Finding:
    """An amount that fits no line that is named may be the total, which the sums will show."""
    claim = claim_of(facts)
    only_money = all(value.kind in ("money", "percent") or value.is_time for value in facts.figures)
    if (
        finding.is_open
        and claim
        and only_money
        and not any(v.each and not v.period for v in claim.values)
    ):
        as_total = Option(claims=[replace(claim, firm=True)])
        finding.options = (
            [as_total] if finding.problem and claim.firm else [*finding.options, as_total]
        )
        if finding.problem and claim.firm:
            finding.doubt, finding.problem = finding.problem, None
    return finding


def _is_caption(tokens: list[Token]) -> bool:
    """A heading, an address, or a place and a date: no sentence."""
    ends_in_a_date = tokens[-1].text.endswith(".") and len(tokens) > 4
    return tokens[-1].text not in (".", ";") and not ends_in_a_date


def _is_a_file_reference(facts: Facts) -> bool:
    """ "Our ref. 130/TM 1" numbers the paper, and no row."""
    statement = facts.statement
    is_headed = any(token.text.lower() == "ref" for token in statement.passage.tokens[:2])
    is_bare = not statement.has_verb and all(v.kind != "money" for v in facts.values)
    return is_headed and is_bare and not any(t.lines for t in facts.targets.named if t.exact)
