"""Whether the amounts that an amendment states are sums of its lines, before or after it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import product

from specledger_common.lines import CENT, Line, computed_sum
from specledger_interpreter.amendments.arithmetic import own_basis, tax_factor
from specledger_interpreter.amendments.findings import Claim
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.terms import USUAL_TAX_RATES

# Russian totals may take the new rate for granted.
_RATE_RAISED_IN_2026 = Decimal("1.2")
_GENERAL_RATES = (Decimal(20), Decimal(22))
# A price by the day or the hour is no recurring charge, with a total of its own.
_UNITS_OF_WORK = ("hour", "day")
_LONGEST_TERM_MONTHS = 120
_MOST_MONTHS_OF_CHANGE = 36


@dataclass(frozen=True)
class Rates:
    """How freely a claim's words let tax be added to a sum, or taken out of it."""

    stated: list[Decimal]
    may_guess: bool
    may_be_tax: bool
    # It speaks of tax. A bare total is tried only with the general rates.
    is_taxed: bool = True

    @classmethod
    def of(cls, claim: Claim) -> "Rates":
        of_tax = any(value.field == "tax" for value in claim.values)
        is_taxed = of_tax or any(value.basis for value in claim.values)
        stated = [value.amount for value in claim.rates]
        return cls(stated, claim.firm or is_taxed, of_tax or len(claim.values) > 1, is_taxed)

    @property
    def guessed(self) -> Iterable[Decimal]:
        return () if not self.may_guess else USUAL_TAX_RATES if self.is_taxed else _GENERAL_RATES


class Sum:
    """Some lines added up, on each tax basis that can be worked out."""

    def __init__(
        self, lines: Iterable[Line] = (), less: Iterable[Line] = (), *, monthly: bool = False
    ) -> None:
        self.parts: defaultdict[tuple[str | None, Decimal | None], Decimal] = defaultdict(Decimal)
        self.count = 0
        for sign, group in ((1, lines), (-1, less)):
            for line in group:
                amount = computed_sum(line) if line.sum is None else line.sum
                if amount is not None:
                    self.parts[own_basis(line), tax_factor(line)] += (
                        sign * amount / (line.periods or 1 if monthly else 1)
                    )
                    self.count += 1

    @property
    def own(self) -> Decimal:
        return sum(self.parts.values(), Decimal(0))

    def meets(self, amount: Decimal, rates: Rates) -> bool:
        if not self.count:
            return False
        slack = CENT * min(1 + self.count, 100)
        return abs(abs(self.own) - amount) <= CENT or any(
            abs(abs(form) - amount) <= slack for form in self.taxed(rates)
        )

    def taxed(self, rates: Rates) -> Iterator[Decimal]:
        """Net, gross and the tax itself: at the lines' own rates, then at each other rate."""
        is_known = all(own not in (None, _RATE_RAISED_IN_2026) for _, own in self.parts)
        for rate in (
            None,
            *rates.stated,
            *(() if is_known else rates.guessed),
        ):
            for assumed in ("net", "gross"):
                net = gross = Decimal(0)
                for (basis, own), amount in self.parts.items():
                    factor = (own or Decimal(1)) if rate is None else 1 + rate / 100
                    # A price printed with its tax does not change with the rate unless told to.
                    is_gross = (basis or assumed) == "gross"
                    held = factor if basis == assumed == "gross" else own or factor
                    factor = held if basis == "gross" else factor
                    part = amount / held if is_gross else amount
                    net, gross = net + part, gross + part * factor
                yield from (
                    form
                    for form in (net, gross, (gross - net) * rates.may_be_tax)
                    if form not in (0, self.own)
                )


class Checksums:
    def __init__(self, before: list[Line], after: list[Line]) -> None:
        self.before, self.after = before, after

    def unmet(self, claim: Claim) -> Value | None:
        """The first amount of the claim that is no sum of these lines."""
        rates = Rates.of(claim)
        now = [
            value
            for value in claim.values
            if _may_be_new(value, claim) and self._is_after(value, claim, rates)
        ]
        rest = [value.amount for value in claim.values if value not in now]
        if len(rest) > 1 and any(value.amount == sum(rest) for value in now):
            # The total, and how it is split between years or sources of funds.
            return None
        for value in claim.values:
            may_be_former = value.role == "old" or bool(now) or not claim.firm
            if (
                value.amount
                and value not in now
                and not (may_be_former and self._is_former(value, claim, rates))
            ):
                return value
        return None

    def confirms(self, claim: Claim) -> bool:
        """It is met, and by the lines as they are after the document."""
        rates = Rates.of(claim)
        return self.unmet(claim) is None and any(
            _may_be_new(v, claim) and self._is_after(v, claim, rates) for v in claim.values
        )

    def is_of_a_part(self, claim: Claim) -> bool:
        """It names no section, and yet only some of the lines add up to it."""
        rates = Rates.of(claim)
        return (
            not (claim.section or any(value.period for value in claim.values))
            and all(not self.total.meets(value.amount, rates) for value in claim.values)
            and any(
                part.meets(value.amount, rates)
                for part in self._after[1:]
                for value in claim.values
            )
        )

    def recalls(self, claim: Claim) -> bool:
        """It is the total as it stood, which a recital or a running account may give."""
        rates = Rates.of(claim)
        return not claim.kept and all(
            _is_total(value.amount, self.before, claim, rates, self._before)
            or self._is_after(value, claim, rates)
            for value in claim.values
        )

    def unmet_among(self, claims: list[Claim]) -> list[Claim]:
        """A former total is no contradiction beside a new one that is met."""
        unmet = [claim for claim in claims if self.unmet(claim)]
        if unmet and any(claim.firm and self.confirms(claim) for claim in claims):
            return [claim for claim in unmet if claim.firm and not self.recalls(claim)]
        return unmet

    def is_a_former_part(self, amount: Decimal) -> bool:
        """It is what the lines came to without one of their sections."""
        sections = {line.section for line in self.before}
        rests = (Sum(x for x in self.before if x.section != section) for section in sections)
        return any(rest.count and rest.own == amount for rest in rests)

    def gaps(self, claim: Claim) -> set[Decimal]:
        """What the lines may yet have to gain for an amount of the claim to be their total."""
        rates = {Decimal(0), *Rates.of(claim).stated, *USUAL_TAX_RATES}
        factors = {1 + rate / 100 for rate in rates} | {f for _, f in self.total.parts if f}
        moved = self.total.own - self._before[0].own
        gaps = set()
        for value, factor, months in product(claim.values, factors, (1, 12)):
            amount = value.amount / factor / months
            gaps |= {amount - part.own for part in self._after}
            gaps |= set() if value.role == "to" else {amount - moved, -amount - moved}
        return gaps

    @cached_property
    def total(self) -> Sum:
        return Sum(self.after)

    def _is_former(self, value: Value, claim: Claim, rates: Rates) -> bool:
        if _is_total(value.amount, self.before, claim, rates, self._before):
            return True
        went = self._changed[1]
        return any(
            Sum(lines).meets(value.amount, rates) for lines in [went, *([x] for x in went[:50])]
        )

    @cached_property
    def _changed(self) -> tuple[list[Line], list[Line]]:
        """The lines that differ, as they came and as they went."""
        old = {line.name_hash: line for line in self.before}
        new = {line.name_hash: line for line in self.after}
        return (
            [line for line in self.after if old.get(line.name_hash) != line],
            [line for line in self.before if new.get(line.name_hash) != line],
        )

    def _is_after(self, value: Value, claim: Claim, rates: Rates) -> bool:
        # A figure that is said to rise or fall is not met by lines that stand still.
        has_not_moved = value.sign and value.role == "to" and self.before == self.after
        if has_not_moved or self._is_left_as_it_was(value, claim):
            return False
        if _is_total(value.amount, self.after, claim, rates, self._after):
            return True
        if value.field == "price" and any(line.price == value.amount for line in self._changed[0]):
            # "Цена единицы дополнительно поставляемого товара".
            return True
        if value.role == "to" or self._goes_the_other_way(value):
            return False
        # One line's sum is not explained by a tax that nothing mentions.
        rates = rates if rates.is_taxed or value.role == "by" else replace(rates, may_guess=False)
        return any(part.meets(value.amount, rates) for part in self._differences) or (
            value.role == "by" and self._is_months_of_change(value.amount, rates)
        )

    def _goes_the_other_way(self, value: Value) -> bool:
        step = self._differences[0].own
        return value.role == "by" and value.sign * step < 0 and abs(step) == value.amount

    def _is_left_as_it_was(self, value: Value, claim: Claim) -> bool:
        """The former total is not the new one less some tax, after a rise by just that rate."""
        is_former = value.amount == self._before[0].own != self.total.own
        return is_former and claim.firm and value.role != "by" and not (value.basis or claim.rates)

    def _is_months_of_change(self, amount: Decimal, rates: Rates) -> bool:
        """A monthly charge that moves changes the contract's value by so many months of it."""
        step = self._differences[0]
        is_monthly = any(line.billing_period == "month" and not line.periods for line in self.after)
        months = range(2, _MOST_MONTHS_OF_CHANGE + 1) if is_monthly and step.own else ()
        return any(step.meets(amount / count, rates) for count in months)

    @cached_property
    def _before(self) -> list[Sum]:
        return _sums(self.before)

    @cached_property
    def _after(self) -> list[Sum]:
        return _sums(self.after)

    @cached_property
    def _differences(self) -> list[Sum]:
        """The document's net effect, what it adds, what it takes away, and each line's part."""
        old = {line.name_hash: line for line in self.before}
        new = {line.name_hash for line in self.after}
        came, went = self._changed
        sums = [Sum(came, went), Sum(came, went, monthly=True), Sum(came)]
        sums += [
            Sum(line for line in came if line.name_hash not in old),
            Sum(line for line in went if line.name_hash not in new),
        ]
        for line in came[:50]:
            sums += [
                Sum([line]),
                Sum([line], [old[line.name_hash]] if line.name_hash in old else []),
            ]
        gone = [line for line in went if line.name_hash not in new]
        return sums + [Sum([line]) for line in gone[:50] if len(self.before) > 1]


def _may_be_new(value: Value, claim: Claim) -> bool:
    """An amount is surely a former one only beside the amount that takes its place."""
    others = (other for other in claim.values if other.field != "tax")
    return value.role != "old" or all(other.role == "old" for other in others)


def _sums(lines: list[Line]) -> list[Sum]:
    groups: defaultdict[tuple[str, str | None], list[Line]] = defaultdict(list)
    for line in lines:
        for group in (
            ("section", line.section),
            ("period", None if line.billing_period in _UNITS_OF_WORK else line.billing_period),
            ("currency", line.currency),
        ):
            groups[group].append(line)
    parts = [group for group in groups.values() if len(group) < len(lines)]
    monthly = [Sum(lines, monthly=True)] if any(line.periods for line in lines) else []
    return [Sum(lines), *monthly, *map(Sum, parts)]


def _is_total(
    amount: Decimal, lines: list[Line], claim: Claim, rates: Rates, sums: list[Sum]
) -> bool:
    section = {line.section for line in lines if line.name_hash in claim.section}
    if len(section) == 1 and len(claim.values) == 1 and section != {None}:
        sums = [sums[0], Sum(line for line in lines if line.section in section)]
    return any(part.meets(amount, rates) for part in sums) or _is_over_a_term(amount, lines, rates)


def _is_over_a_term(amount: Decimal, lines: list[Line], rates: Rates) -> bool:
    """A year of monthly lines, or a whole number of their months plus the one-off lines."""
    if any(line.periods for line in lines):
        return False
    monthly = Sum(line for line in lines if line.billing_period == "month")
    rest = Sum(line for line in lines if line.billing_period != "month")
    if not monthly.own:
        return rest.meets(amount / 12, rates) or rest.meets(amount * 12, rates)
    factors = {
        Decimal(1),
        *(1 + rate / 100 for rate in rates.stated),
        *(factor for _, factor in monthly.parts if factor),
    }
    terms = ((amount / factor - once) / monthly.own for factor in factors for once in (0, rest.own))
    return any(
        1 <= round(term) <= _LONGEST_TERM_MONTHS
        and abs(term - round(term)) * monthly.own <= CENT * round(term)
        for term in terms
    )
