"""Words that mean one thing alone, and another beside a figure, a name or a colon."""

from dataclasses import replace
from itertools import pairwise

from specledger_interpreter.amendments.cues import FIELDS
from specledger_interpreter.amendments.figure_idioms import (
    TWO,
    coded_numbers,
    counted_lines,
    figures_as_text,
    fractions,
    idle_numbers,
    new_row_numbers,
    one_and_a_half,
    same_number,
)
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import QUOTES, Token
from specledger_interpreter.lemmas import analyse

_CONTRACTS = ("lease", "hire", "tenancy", "rental", "licence", "license", "deal", "retainer")
_LONGEST_LABEL = 10
_NO_LABEL = (
    *FIELDS,
    "total",
    "tax",
    "spec",
    "annex",
    "row",
    "contract",
    "modal",
    "is",
    "name",
    "add",
)


def read_idioms(tokens: list[Token], mentions: list[Mention]) -> None:
    _units_given_back(tokens)
    _comparisons(tokens)
    figures_as_text(tokens)
    _struck_and_inserted(tokens)
    _deleted_and_restated(tokens, mentions)
    _closed_lines(tokens, mentions)
    coded_numbers(tokens)
    new_row_numbers(tokens)
    _listed_names(tokens)
    _taken_off(tokens)
    idle_numbers(tokens)
    counted_lines(tokens, mentions)
    same_number(tokens)
    one_and_a_half(tokens)
    fractions(tokens)
    _contracts_by_kind(tokens)


def blank_rows(tokens: list[Token]) -> None:
    """A row "replaced with [Reserved]" or "left blank" is deleted."""
    blanks = [token for token in tokens if token.has("blank")]
    quotes = {token.quote for token in blanks} - {0}
    is_a_name = any(t.quote in quotes and t.kind == "word" and not t.has("blank") for t in tokens)
    is_set_off = quotes or (len(blanks) > 1 and blanks[0].text.isascii())
    if is_set_off and not is_a_name and any(token.has("row") and token.labels for token in tokens):
        for token in tokens:
            token.quote = 0 if token.quote in quotes else token.quote
            token.cues = (
                frozenset({"delete"}) if token.has("blank", "replace", "restate") else token.cues
            )


def _comparisons(tokens: list[Token]) -> None:
    for at, (token, after) in enumerate(pairwise(tokens)):
        if token.figure and after.has("limit") and after.text == "more":
            # "$6 more than today" sets no limit.
            after.cues, tokens[at + 2].cues = frozenset({"extra"}), frozenset({"plain"})
        if token.text == "против" and not (after.figure or after.has("old", "same")):
            token.cues = frozenset({"plain"})
        if at == 0 and token.has("new") and after.text == ":":
            token.cues = frozenset({"add"})
        if token.text.lower() in ("the", "this") and after.text.lower() in (
            "order",
            "hire",
            "lease",
        ):
            # A noun, which brings nothing in.
            after.cues -= {"put", "buy"}
            after.cues = after.cues or frozenset({"plain"})
        if token.text.lower() in ("плюс", "минус", "minus", "plus") and not token.has(
            "net", "limit"
        ):
            is_a_step = after.figure is not None and not any(
                t.figure for t in tokens[max(at - 3, 0) : at]
            )
            way = "up" if token.text.lower() in ("плюс", "plus") else "down"
            token.cues = frozenset({way, "by"} if is_a_step else {"plain"})
        if token.text in ("leave", "leaves") and after.text == "the":
            is_a_list = any(t.has("spec", "contract", "qty") for t in tokens[at + 2 : at + 4])
            token.cues = frozenset({"delete"}) if is_a_list else token.cues
        if token.text == "longer" and after.has("frequency", "weekday"):
            # "Quarterly, and no longer monthly".
            tokens[at - 1].cues = token.cues = frozenset({"plain"})
        is_deducted = token.text.startswith("deduct") and after.figure is not None
        if is_deducted and any(t.has("price") for t in tokens[at : at + 6]):
            token.cues = frozenset({"down", "by"})
        if token.has("topic") and after.has("unit:piece") and not token.has("mishap"):
            # "E-signature seats".
            token.cues = frozenset() if token.text.isascii() else token.cues
        if token.text in ("scheduled", "contracted") and after.figure:
            token.cues = frozenset({"old"})
        is_a_subject = any(t.has("modal") for t in tokens[at + 2 : at + 3])
        if after.text in ("drop", "drops") and (token.text == "per" or is_a_subject):
            after.cues = frozenset({"unit", "unit:piece"})
        if after.text == "longer" and token.has("unit"):
            after.cues = frozenset({"extra"})
        if token.has("twice"):
            token.kind, token.figure = "figure", replace(TWO, spelled=True)


def _struck_and_inserted(tokens: list[Token]) -> None:
    """Deleting "800" and inserting "950" deletes and adds no line."""
    verbs = [
        (token, place)
        for at, token in enumerate(tokens)
        if token.has("delete", "add", "replace") and (place := _quoted_figure_after(tokens, at))
    ]
    for (struck, old), (inserted, new) in pairwise(verbs):
        if struck.has("delete") and not inserted.has("delete") and old < new:
            struck.cues, inserted.cues = frozenset({"plain"}), frozenset({"set"})
            tokens[old - 1].cues, tokens[new - 1].cues = frozenset({"from"}), frozenset({"to"})
            for token in tokens[old:]:
                token.cues = frozenset({"plain"}) if token.has("replace") else token.cues


def _quoted_figure_after(tokens: list[Token], verb: int) -> int | None:
    """Only such words as "the unit price of" or "in its place" may stand between."""
    for at in range(verb + 1, min(verb + 10, len(tokens) - 1)):
        if tokens[at].text in QUOTES and tokens[at + 1].figure:
            return at + 1
        if tokens[at].is_content or tokens[at].figure or tokens[at].has("name", "row", "and"):
            break
    return None


def _closed_lines(tokens: list[Token], mentions: list[Mention]) -> None:
    """A route that is closed is deleted. An office that is closed may only be a reason."""
    for mention in mentions:
        is_a_kind = any(t.has("goods") for t in tokens[max(mention.first - 2, 0) : mention.first])
        is_a_kind = is_a_kind or any(t.has("goods") for t in tokens[mention.last + 1 :][:1])
        if not (mention.aside or mention.faint) and (
            mention.exact or len(mention.hits) > 1 or is_a_kind
        ):
            for token in tokens[max(mention.first - 2, 0) : mention.last + 4]:
                is_a_verb = analyse(token.text).part not in ("adjective", "participle")
                token.cues = (
                    frozenset({"delete"}) if token.has("closing") and is_a_verb else token.cues
                )


def _listed_names(tokens: list[Token]) -> None:
    """The words of a new name before its colon order nothing: "Nurse call rough-in: ADD $5,160"."""
    for at, (token, verb) in enumerate(pairwise(tokens)):
        if token.text != ":" or not verb.has("add", "credit") or at > _LONGEST_LABEL:
            continue
        label = tokens[:at]
        if any(t.is_content for t in label) and not any(
            t.figure or t.has(*_NO_LABEL) for t in label
        ):
            verb.cues |= {"add"}
            for word in label:
                word.cues = frozenset()


def _units_given_back(tokens: list[Token]) -> None:
    """To return six of them is to have six fewer; to return the equipment says less."""
    for token, after in pairwise(tokens):
        if token.has("back") and after.figure and not after.figure.currency:
            token.cues = frozenset({"delete"})
    for before, token in pairwise(tokens):
        if token.has("back") and before.has("is") and any(t.figure for t in tokens[:2]):
            token.cues = frozenset({"delete"})
        if token.has("number") and before.figure and token.text.lower() == "nos":
            token.cues = frozenset({"unit", "unit:piece"})
    for token, link, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        # "Drops from 5 to 3", but "is dropped from the order".
        if token.text.lower().startswith("drop") and link.has("from") and not after.figure:
            token.cues, link.cues = frozenset({"delete"}), frozenset({"from", "since"})


def _taken_off(tokens: list[Token]) -> None:
    for token, after in pairwise(tokens):
        if token.text in ("put", "puts") and after.figure and after.figure.percent:
            token.cues = frozenset({"up", "of_prices"})
        if token.figure and token.figure.currency and after.text in ("comes", "come"):
            for word in tokens[tokens.index(after) :][:2]:
                word.cues = frozenset({"down", "of_prices"}) if word.has("delete") else word.cues
        if token.figure and after.text == "off":
            after.cues = frozenset({"down", "of_prices"})


def _deleted_and_restated(tokens: list[Token], mentions: list[Mention]) -> None:
    """A row "deleted and replaced with the following" is restated, and its words renamed."""
    verb = next((at for at, token in enumerate(tokens) if token.has("delete")), None)
    if verb is None:
        return
    joins = [at for at in range(verb, min(verb + 6, len(tokens) - 4)) if tokens[at].text == "and"]
    after = tokens[joins[0] + 1 :] if joins else []
    rows = {h for m in mentions if m.exact and m.first < verb for h in m.lines}
    is_again = any(m.whole and m.first > verb and m.lines <= rows for m in mentions)
    if after and after[0].has("replace", "restate") and is_again:
        tokens[verb].cues, tokens[joins[0]].cues = frozenset({"plain"}), frozenset({"plain"})
        after[0].cues = frozenset({"restate"})
        after[1].cues -= {"replace"}
    elif after and after[1].has("wording") and after[2].quote and any(t.has("add") for t in after):
        tokens[verb].cues, tokens[joins[0]].cues = frozenset({"replace"}), frozenset({"plain"})
        for token in after:
            token.cues = frozenset({"plain"}) if token.has("add", "is") else token.cues


def _contracts_by_kind(tokens: list[Token]) -> None:
    """The "lease" of "the lease is terminated" is the contract."""
    for at, token in enumerate(tokens[1:], 1):
        is_it = token.text.lower() in _CONTRACTS and tokens[at - 1].text.lower() in ("the", "this")
        rest = [t for t in tokens[at + 1 : at + 5] if not t.has("is", "modal", "plain")]
        if is_it and not token.has("name") and rest and rest[0].has("end"):
            token.cues = frozenset({"contract"})
