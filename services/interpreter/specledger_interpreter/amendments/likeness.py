"""A line that the words only hint at, and that a price much like its own bears out."""

from decimal import Decimal

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.kinship import has_its_root
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.value import Value

_MOST_LINES = 60
_NEAR = Decimal("1.25")
_FAR = 2


def by_root(statement: Statement, values: list[Value], index: LineIndex) -> list[Target]:
    """ "Час кузовщика" is that of "Кузовные работы"."""
    if len(index.lines) > _MOST_LINES or statement.has("topic", "add", "put", "extra", "name"):
        return []
    tokens = statement.passage.tokens
    words = [at for at in statement.places if tokens[at].is_content]
    for at in words if len(words) < 3 else ():
        kin = [line for line in index.live() if has_its_root(tokens[at].text, line.name)]
        if len(kin) == 1 and _is_near(kin[0], values):
            return [Target(tokens[at].text, at, at, kin, [])]
    return []


def by_price(lines: list[Line], values: list[Value]) -> list[Line]:
    """The one of them whose price the new one is near, where it is far from all the others'."""
    near = [line for line in lines if _is_near(line, values)]
    others = [line for line in lines if line not in near and _is_near(line, values, _FAR)]
    return near if len(near) == 1 and not others else []


def _is_near(line: Line, values: list[Value], ratio: Decimal | int = _NEAR) -> bool:
    prices = [v.amount for v in values if v.kind == "money" and v.role in ("plain", "to")]
    present = line.price or Decimal(0)
    return len(prices) == 1 and present / ratio < prices[0] < present * ratio
