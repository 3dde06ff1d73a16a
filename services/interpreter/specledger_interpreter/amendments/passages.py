"""A clause's tokens, with names, reasons and negations set apart from what it orders."""

from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import islice

from specledger_common.amounts import Figure
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.idioms import blank_rows, read_idioms
from specledger_interpreter.amendments.index import LineIndex, key_of
from specledger_interpreter.amendments.kinship import has_word
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.mentions import find_mentions
from specledger_interpreter.amendments.negation import negate
from specledger_interpreter.amendments.orders import Order, find_orders
from specledger_interpreter.amendments.reasons import hide_reasons
from specledger_interpreter.amendments.references import with_references
from specledger_interpreter.amendments.roles import hide_roles
from specledger_interpreter.amendments.rounding import Rounding, take_rounding
from specledger_interpreter.amendments.side_phrases import hide_side_phrases
from specledger_interpreter.amendments.tokens import Token, starts_sentence, tokenize
from specledger_interpreter.lemmas import analyse

_MOST_SITES = 50
_NAME = frozenset({"name"})
# A quotation of only such words is a column's heading, a figure or a defined term.
_NO_NAME = (
    *FIELDS, "total", "tax", "net", "gross", "plain", "unit", "each", "spec", "contract",
    "amendment", "since", "from", "to", "at", "period", "number", "goods", "annex", "in", "of",
)  # fmt: skip


@dataclass
class Passage:
    text: str
    tokens: list[Token]
    mentions: list[Mention]
    rounding: Rounding | None = None
    # The names that stand without quotation marks, by the number of quotation that each is given.
    bare_names: dict[int, str] = field(default_factory=dict)

    def words(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last].end]


def read_passage(
    text: str,
    index: LineIndex,
    today: date | None,
    roles: frozenset[str] = frozenset(),
    *,
    with_orders: bool = True,
) -> Passage:
    tokens = with_references(tokenize(text, today))
    hide_roles(tokens, frozenset(role for role in roles if key_of(role) not in index.by_word))
    blank_rows(tokens)
    _drop_false_quotes(tokens)
    orders = find_orders(tokens, text, index) if with_orders else []
    names = _quote_orders(tokens, orders)
    _mark_sites(tokens, index)
    mentions = [
        mention
        for mention in find_mentions(tokens, text, index)
        if mention.exact or not any(_is_of_its_figures(mention, order, tokens) for order in orders)
    ]
    _hide_names(tokens, mentions)
    hide_reasons(tokens, mentions)
    _hide_history(tokens)
    for token in tokens:
        # "Банки" are jars as well as banks.
        token.cues = token.cues - {"topic"} if token.has("unit") else token.cues
    read_idioms(tokens, mentions)
    _next_in_number(tokens, mentions, index)
    negate(tokens)
    hide_side_phrases(tokens)
    _free_exceptions(tokens)
    _multipliers_as_percent(tokens)
    return Passage(text, tokens, mentions, take_rounding(tokens), names)


def _quote_orders(tokens: list[Token], orders: list[Order]) -> dict[int, str]:
    names = dict(enumerate((order.name.text for order in orders), len(tokens)))
    for number, order in zip(names, orders, strict=True):
        for token in tokens[order.name.first : order.name.last + 1]:
            token.quote = number
    return names


def _is_of_its_figures(mention: Mention, order: Order, tokens: list[Token]) -> bool:
    """The "tests" of "2 tests at $1,850 per test" are no other line."""
    is_near = order.figures.start <= mention.first <= order.figures.stop + 1
    return is_near and len(mention.hits) == 1 and not tokens[mention.first].quote


def _next_in_number(tokens: list[Token], mentions: list[Mention], index: LineIndex) -> None:
    """ "A third lift is added", where there are two, adds one more."""
    for mention in (m for m in mentions if m.first and len(m.lines) == 1 and not m.exact):
        token = tokens[mention.first - 1]
        counts = {line.qty for line in index.live(mention.lines)}
        ordinal = int(token.variant("ordinal") or 0)
        is_added = any(
            t.has("add", "put", "supply")
            for t in tokens[max(mention.first - 6, 0) : mention.last + 4]
        )
        if (
            ordinal > 1
            and counts == {ordinal - 1}
            and is_added
            and not any(t.has("not", "delete", "void") for t in tokens)
        ):
            token.kind, token.cues = "figure", frozenset()
            token.figure = Figure((Decimal(ordinal),), token.start, token.end, spelled=True)
            tokens[mention.first - 2].cues = frozenset({"to", "set"})


def _free_exceptions(tokens: list[Token]) -> None:
    """What follows "all is unchanged except" is a statement of its own."""
    keeps = False
    for at, token in enumerate(tokens):
        if starts_sentence(tokens, at) or token.has(*ACTIONS) or _opens_a_clause(tokens, at):
            keeps = False
        keeps = keeps or token.has("keep")
        is_changed_after = any(t.has("whose") for t in tokens[at : at + 9]) and any(
            t.has("remain") for t in tokens[max(at - 5, 0) : at]
        )
        if (keeps or is_changed_after) and token.has("except"):
            token.cues = frozenset({"and"})


def _multipliers_as_percent(tokens: list[Token]) -> None:
    """A factor of 1.05 is a rise of 5%, and "уменьшить в два раза" a fall of 50%."""
    for at, token in enumerate(tokens):
        if (
            token.figure is None
            or token.figure.currency
            or token.figure.percent
            or not token.figure.value
        ):
            continue
        before, factor = tokens[max(at - 4, 0) : at], min(token.figure.readings)
        times = [
            t
            for t in tokens[at + 1 : at + 2]
            if t.has("times") and before and before[-1].has("in") and not t.text.isascii()
        ]
        if times and any(t.has("down") for t in tokens):
            factor = 1 / factor
        elif not times and not (any(t.has("coefficient") for t in before) and factor < 3):
            continue
        if at and factor != 1:
            token.figure = replace(
                token.figure, readings=(abs(factor - 1) * 100,), percent=True, in_words=None
            )
            tokens[at - 1].cues = frozenset({"by", "of_prices", "up" if factor > 1 else "down"})


def _hide_history(tokens: list[Token]) -> None:
    """The service "added by Amendment 1" or "ранее исключённая" is only being described."""
    for at, token in enumerate(tokens):
        if token.has("delete", "void", "end") and _is_told_of(tokens, at):
            token.cues = frozenset({"plain"})
        if not token.has(*ACTIONS) or token.has("void", "restate"):
            continue
        cited = token.text.endswith("ed") and any(
            t.labels and t.has("amendment") for t in tokens[at + 2 : at + 4]
        )
        is_epithet = [t.text for t in tokens[max(at - 2, 0) : at]] == ["the", "one"] or (
            token.text.endswith("ed")
            and token.has("replace")
            and 0 < at < len(tokens) - 1
            and tokens[at - 1].has("determiner")
            and tokens[at + 1].is_content
        )
        # "The upgrade that Change 01 introduced".
        is_relative = (
            token.has("add")
            and token.text.endswith("ed")
            and at > 1
            and (
                tokens[at - 1].kind in ("label", "reference")
                and any(t.text in ("that", "which") for t in tokens[max(at - 4, 0) : at])
            )
        )
        if is_epithet or is_relative:
            token.cues = frozenset({"plain"})
            continue
        completes = any(t.has("deem") for t in tokens[max(at - 8, 0) : at + 2] if t is not token)
        if (cited and tokens[at + 1].has("by", "in", "plain")) or (
            (analyse(token.text).part == "participle" or token.has("plain") or _is_set_by(token))
            and not completes
        ):
            token.cues = frozenset({"plain", "added"} if token.has("add") else {"plain"})


def _is_told_of(tokens: list[Token], at: int) -> bool:
    """ "The withdrawn collection", "снятые строки" and "until the term ends" end nothing."""
    token, before, after = tokens[at], tokens[max(at - 4, 0) : at], tokens[at + 1 : at + 2]
    if not token.text.isascii():
        is_an_epithet = analyse(token.text).part in ("adjective", "participle")
        is_before_a_noun = any(analyse(t.text).part == "noun" and t.text.islower() for t in after)
        is_deemed = any(
            t.has("deem", "void") and t is not token for t in tokens[max(at - 8, 0) : at + 2]
        )
        return is_an_epithet and is_before_a_noun and not is_deemed
    if token.has("end") and any(
        t.text in ("until", "till", "after", "before") for t in before[:-1]
    ):
        return not any(t.text == "," or t.days for t in before)
    if before and before[-1].text == "," and any(t.has("old") for t in after):
        # ", removed earlier,".
        return True
    is_a_participle = token.text.endswith(("ed", "wn")) and bool(before and after)
    return is_a_participle and before[-1].text == "the" and after[0].kind == "word"


def _mark_sites(tokens: list[Token], index: LineIndex) -> None:
    """Words that only one section's heading has."""
    headings = list(islice(index.by_section, _MOST_SITES))
    for token in tokens if len(headings) > 1 else ():
        if token.is_content or token.has("label") or (token.quote and token.kind == "word"):
            token.is_site = sum(has_word(heading, token.text) for heading in headings) == 1


def _is_set_by(token: Token) -> bool:
    """ "По ценам, установленным Контрактом"."""
    return token.has("set") and analyse(token.text).part == "adjective" and not token.has("restate")


def _drop_false_quotes(tokens: list[Token]) -> None:
    names = {
        t.quote
        for t in tokens
        if t.quote and t.kind == "word" and len(t.text) > 1 and not t.has(*_NO_NAME)
    }
    for at, token in enumerate(tokens):
        opens = token.quote and (at == 0 or tokens[at - 1].quote != token.quote)
        if opens and any(t.has("topic", "article", "column") for t in tokens[max(at - 1, 0) : at]):
            names.discard(token.quote)
    for token in tokens:
        if token.quote not in names:
            token.quote = 0


def _hide_names(tokens: list[Token], mentions: list[Mention]) -> None:
    """The "Remove" of "Remove existing partitions" orders nothing."""
    named = {
        at
        for mention in mentions
        if not mention.faint and not (mention.exact and tokens[mention.last].has("row"))
        for at in mention.hits
    }
    for at, token in enumerate(tokens):
        if token.quote or at in named:
            token.cues, token.is_site = _NAME, token.is_site and at not in named
            if token.kind in ("figure", "date"):
                token.kind, token.figure = "label", None


def _opens_a_clause(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    return token.text in ("but", "но") or (
        token.text in ("and", "а") and tokens[at - 1].text == ","
    )
