"""Numbers that count nothing, and words that stand for a number."""

from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, takewhile

from specledger_common.amounts import find_amounts
from specledger_common.number_words import word_value
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import QUOTES, Token

TWO = next(iter(find_amounts("2", ".")))
_HALVES = {"полтысячи": Decimal(500), "полсотни": Decimal(50), "полтонны": Decimal("0.5")}
_SHARES: dict[str, int | Decimal] = {
    "quarter": 25,
    "fifth": 20,
    "tenth": 10,
    "четверть": 25,
    "треть": Decimal(100) / 3,
    "third": Decimal(100) / 3,
}


def new_row_numbers(tokens: list[Token]) -> None:
    """ "Are renumbered 2 to 4", "в редакции 2"."""
    for at, token in enumerate(tokens):
        reach = 4 if token.has("renumber") else 1 if token.text.startswith("редакци") else 0
        rest = takewhile(lambda t: t.text not in ";.", tokens[at + 1 : at + 1 + reach])
        for number in rest:
            if number.figure and number.text.isdecimal() and not number.figure.currency:
                number.kind, number.figure = "label", None


def coded_numbers(tokens: list[Token]) -> None:
    """The 3 of "SFIA 3" counts nothing."""
    for code, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_code = code.is_content and code.text.isupper() and len(code.text) > 2
        is_a_model = code.is_content and code.text.istitle() and code.text.isascii()
        is_a_model = is_a_model and after.text.islower() and (after.is_content or after.has("name"))
        if is_a_model and code is not tokens[0] and token.figure and len(token.text) == 1:
            token.kind, token.figure = "label", None
        is_a_title = code.text.istitle() and code is not tokens[0] and not code.has("plain")
        is_numbered = (is_a_title or (code.is_content and not code.cues)) and after.has(
            "is", "delete", "void", "end"
        )
        if is_numbered and code.text.isascii() and token.figure and token.text.isdecimal():
            # "Job 5 lapses", "Alternate 1 is struck".
            token.kind, token.figure = "label", None
        if is_code and token.figure and token.text.isdecimal() and after.kind == "mark":
            token.kind, token.figure = "label", None


def figures_as_text(tokens: list[Token]) -> None:
    """In "число «60» заменить числом «66»" the word names no quantity."""
    for token, after in pairwise(tokens):
        if token.text.lower().startswith("числ") and after.text in QUOTES:
            token.cues = frozenset({"plain"})
    quoted = [
        at for at, t in enumerate(tokens) if t.figure and at > 1 and tokens[at - 1].text in QUOTES
    ]
    for old, new in pairwise(quoted):
        if tokens[new - 2].text in ("цифрами", "числом", "цифрой") and new - old < 8:
            tokens[old - 1].cues, tokens[new - 1].cues = frozenset({"from"}), frozenset({"to"})


def idle_numbers(tokens: list[Token]) -> None:
    """ "One another", "all four rates" and "каждому из двух" give no quantity."""
    for at, token in enumerate(tokens[1:-1], 1):
        if not (token.figure and token.figure.spelled and not token.figure.currency):
            continue
        before, after = tokens[at - 1], tokens[at + 1]
        is_one = token.figure.value == 1 and (
            after.text in ("another", "out") or (before.text == "the" and after.text.endswith("ed"))
        )
        is_each = any(t.has("each") for t in tokens[max(at - 3, 0) : at - 1]) and any(
            t.has("among") for t in tokens[max(at - 2, 0) : at]
        )
        is_all = before.has("all") and not before.has("each") and not after.has("name", "unit")
        if is_one or is_each or is_all or before.text == "per":
            token.kind, token.figure, token.cues = "word", None, frozenset({"plain"})
        if is_each:
            token.cues = frozenset({"all"})


def counted_lines(tokens: list[Token], mentions: list[Mention]) -> None:
    """ "The two cable lines", where just two lines are cables, means both."""
    for mention in (mention for mention in mentions if mention.first > 1):
        article, number = tokens[mention.first - 2 : mention.first]
        is_all = (
            number.figure and number.figure.spelled and number.figure.value == len(mention.lines)
        )
        if is_all and len(mention.lines) > 1 and article.text.lower() == "the":
            number.kind, number.figure, number.cues = "word", None, frozenset({"all"})


def same_number(tokens: list[Token]) -> None:
    """ "Cut to the same number" and "на столько же" repeat the last count."""
    last, way = None, "by"
    for at, token in enumerate(tokens[:-1]):
        if token.figure and not token.figure.currency:
            last = token.figure
            way = "to" if at and tokens[at - 1].has("to") else "by"
        is_same = token.has("same") and (tokens[at + 1].has("number") or token.text == "столько")
        if last and is_same and any(t.has(way) for t in tokens[max(at - 2, 0) : at]):
            token.kind, token.figure, token.cues = "figure", last, frozenset()
            tokens[at + 1].cues = frozenset({"name"})


def one_and_a_half(tokens: list[Token]) -> None:
    for token, after in pairwise(tokens):
        word = token.text.lower()
        if word in _HALVES:
            token.kind, token.figure = (
                "figure",
                replace(TWO, readings=(_HALVES[word],), spelled=True),
            )
        share = Decimal(word_value(word.partition("процентн")[0]) or 0)
        if "процентн" in word and share and after.has("up", "down"):
            # "Десятипроцентная скидка".
            token.kind, token.figure = "figure", replace(TWO, readings=(share,), percent=True)
        if word in ("полтора", "полторы") and after.text.startswith("рубл"):
            token.kind, after.cues = "figure", frozenset({"plain"})
            token.figure = replace(TWO, readings=(Decimal("1.5"),), currency="RUB", spelled=True)
        elif token.text.lower() in ("полтора", "полторы", "полутора"):
            figure = after.figure or TWO
            value = figure.value * 3 / 2 if after.figure else Decimal("1.5")
            holder = after if after.figure else token
            token.cues = frozenset({"plain"}) if after.figure else token.cues
            holder.kind, holder.figure = "figure", replace(figure, readings=(value,), spelled=True)


def fractions(tokens: list[Token]) -> None:
    """ "By a quarter" is by 25%, and "a single visit" is one."""
    for at, token in enumerate(tokens[1:], 1):
        share = _SHARES.get(token.text)
        if share and any(word.has("by") for word in tokens[max(at - 2, 0) : at]):
            token.kind, token.cues = "figure", frozenset()
            token.figure = replace(TWO, readings=(Decimal(share),), percent=True)
            tokens[at - 1].cues = frozenset({"by"})
        elif token.text == "half" and [t.text for t in tokens[at + 1 : at + 2]] in (["a"], ["an"]):
            if any(t.has("unit") for t in tokens[at + 2 : at + 3]):
                token.kind, token.cues = "figure", frozenset()
                token.figure = replace(TWO, readings=(Decimal("0.5"),))
                tokens[at + 1].cues = tokens[at + 2].cues
        elif token.text == "single" and token.is_content and at > 1 and tokens[at - 2].has("to"):
            token.kind, token.figure = "figure", replace(TWO, readings=(Decimal(1),))
