"""A discount that a contract's text grants on the prices of its tables."""

from collections.abc import Iterator
from decimal import Decimal

from specledger_common.amounts import DecimalMark, find_amounts
from specledger_common.lines import Line, LineValues, computed_sum, to_cents
from specledger_common.operations import Operation
from specledger_common.specification import Specification
from specledger_interpreter.passages import Passage
from specledger_interpreter.totals import Sums, sentences
from specledger_interpreter.vocabulary import says


def discount_question(
    prose: list[Passage], mark: DecimalMark, additions: list[Operation]
) -> Operation | None:
    """The lines keep their printed prices meanwhile, and the question suggests the lower ones."""
    for passage, percent in _granted(prose, mark):
        specification = Specification()
        lines = [specification.apply(addition) for addition in additions]
        suggested = [
            Operation(
                action="UPDATE",
                target_hash=line.name_hash,
                values=_discounted(line, 1 - percent / 100),
                evidence=passage.evidence,
            )
            for line in lines
            if line.price or line.sum
        ]
        return Operation(
            action="UNRESOLVED",
            reason=f"The text grants a discount of {percent:f}%, which the table may not include.",
            evidence=passage.evidence,
            suggested=suggested,
            at_stake=to_cents(Sums.of(lines).printed * percent / 100),
        )
    return None


def _granted(prose: list[Passage], mark: DecimalMark) -> Iterator[tuple[Passage, Decimal]]:
    """Not one that has to be earned, or that the printed prices already allow for."""
    for passage in (each for each in prose if says(each.text, "contract.discount")):
        for sentence in sentences(passage):
            percents = [figure.value for figure in find_amounts(sentence, mark) if figure.percent]
            is_moot = says(sentence, "contract.earned") or says(sentence, "contract.allowed_for")
            is_granted = says(sentence, "contract.discount") and says(sentence, "contract.grants")
            if percents and is_granted and not is_moot:
                yield passage, abs(percents[0])


def _discounted(line: Line, factor: Decimal) -> LineValues:
    names = ("price", "sum", "price_gross", "sum_gross")
    figures = {name: to_cents(old * factor) for name in names if (old := getattr(line, name))}
    total = computed_sum(line.model_copy(update=figures))
    is_product = total is not None and line.sum == computed_sum(line)
    return LineValues.model_validate(figures | ({"sum": total} if is_product else {}))
