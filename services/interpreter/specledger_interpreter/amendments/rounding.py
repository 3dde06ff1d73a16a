"""How a document says that a worked-out price is rounded."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise, takewhile
from typing import Literal

from specledger_common.lines import CENT
from specledger_interpreter.amendments.cues import FIELDS
from specledger_interpreter.amendments.tokens import Token

# Any other amount is a price, which must not be hidden with the words of rounding.
_STEPS = {Decimal(digit).scaleb(power) for digit in (1, 5, 25) for power in range(-3, 4)}


@dataclass(frozen=True)
class Rounding:
    step: Decimal | None
    way: Literal["nearest", "down", "up"]
    # It names a step that is not known.
    is_unclear: bool = False


def take_rounding(tokens: list[Token]) -> Rounding | None:
    """Reads "rounded down to the nearest 10 roubles", and hides its words and figure."""
    cues = ("round", "round_up", "round_down")
    for before, token in pairwise(tokens):
        if (
            token.text.startswith("round")
            and not token.text.endswith(("ed", "ing"))
            and (before.figure or before.has("determiner", "each", "name", "ordinal"))
        ):
            # "$22 a round".
            token.cues = frozenset({"unit", "unit:piece"})
    first = next((at for at, token in enumerate(tokens) if token.has(*cues)), None)
    if first is None:
        return None
    if not tokens[first].text.isascii() and not any(t.has("round", "step") for t in tokens):
        # "Корректируется в меньшую сторону" is a fall.
        for token in (token for token in tokens if token.has(*cues)):
            token.cues = frozenset({"up" if token.has("round_up") else "down"})
        return None
    phrase: list[Token] = []
    for token in tokens[first : first + 18]:
        is_next = (
            len(phrase) > 3
            and token.has(*FIELDS, "total", "name", "except")
            and any(t.has("step") or t.figure for t in phrase)
        )
        if (
            token.text in ";.)"
            or (token.figure and token.figure.percent)
            or is_next
            or (token.has("logistics", "topic") and "," in (t.text for t in phrase[-2:]))
            or (token.figure and token.figure.currency and token.figure.value not in _STEPS)
            or (token.text[0].isupper() and phrase and phrase[-1].text.endswith("."))
        ):
            break
        phrase.append(token)
    # A remark in brackets ("50 копеек и более — вверх") names no other step.
    plain = list(takewhile(lambda t: t.text != "(", phrase))
    if any(token.has("if") for token in phrase):
        # "Отбрасываются, если их меньше 50": the figure is where it turns.
        plain = [token for token in phrase if not token.figure and not token.has("step:0.01")]
    step = _rounding_step(plain) or _rounding_step(phrase)
    named = [after for token, after in pairwise(phrase) if token.text in ("nearest", "до")]
    is_unclear = bool(named) and (step is None or named[0].text.lower() in ("half", "quarter"))
    is_unclear = is_unclear or _turns_elsewhere(phrase)
    rounding = Rounding(step, _rounding_way(phrase), is_unclear)
    for token in phrase:
        if token.kind != "mark":
            token.kind, token.cues, token.figure = "word", frozenset({"aside", "round"}), None
    return rounding


def _rounding_step(phrase: list[Token]) -> Decimal | None:
    named = [Decimal(step) for token in phrase if (step := token.variant("step"))]
    figure = next((token.figure for token in phrase if token.figure), None)
    if figure is None:
        return named[0] if named else None
    if figure.currency:
        return figure.value or None
    # "two decimal places", "50 копеек"
    return CENT if figure.value == 2 else figure.value * (named[0] if named else 1) or None


def _rounding_way(phrase: list[Token]) -> Literal["nearest", "down", "up"]:
    # "Five and above go up" is the ordinary rule.
    if any(
        t.text.lower() in ("half", "halves") or t.has("threshold", "portion", "if") for t in phrase
    ):
        return "nearest"
    cues = {cue for token in phrase for cue in token.cues}
    return "up" if "round_up" in cues else "down" if "round_down" in cues else "nearest"


def _turns_elsewhere(phrase: list[Token]) -> bool:
    """A rule with an "if" is the ordinary one only where it turns at a half."""
    halves = [t.figure.value in (5, 50, Decimal("0.5")) for t in phrase if t.figure]
    return any(token.has("if") for token in phrase) and not (halves and all(halves))
