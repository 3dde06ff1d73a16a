"""Gives columns their roles, from their headings and from which two multiply to a third."""

from dataclasses import dataclass, field
from itertools import combinations, permutations, product

from specledger_interpreter.tables.arithmetic import multiplies_to
from specledger_interpreter.tables.contents import is_a_total
from specledger_interpreter.tables.headings import MONEY_KINDS
from specledger_interpreter.tables.naming import Naming
from specledger_interpreter.tables.types import ColumnRoles
from specledger_interpreter.terms import USUAL_TAX_RATES, billing_period_of
from specledger_interpreter.vocabulary import says

UNCLEAR = "The table has amounts, but it is not clear what its columns mean."

_TWO_SETS = "The table has more than one set of prices or quantities."
_MOST_CANDIDATES = 6
_COUNTS = ("qty", "measure", "periods", "unit")


@dataclass
class Layout:
    roles: ColumnRoles
    # The columns of a before-and-after table's old values, and of its differences.
    before: ColumnRoles = field(default_factory=dict)
    change: ColumnRoles = field(default_factory=dict)
    doubt: str | None = None
    # "Quantity | Cost" does not say whether the cost is of one or of all.
    sum_may_be_price: bool = False
    # The column of the item that a row renames or replaces.
    old_name: int | None = None
    # A role's second column, where each row fills only one: "one-off fee" and "monthly fee".
    other: ColumnRoles = field(default_factory=dict)


class Columns(Naming):
    def layout(self) -> Layout | None:
        """None where the table prices nothing."""
        roles = self._text_roles()
        free = [column for column in self.numeric if column not in roles.values()]
        if "unit" in roles and roles["unit"] in self.numeric:
            free.append(roles["unit"])
        current = [c for c in free if self.headings[c].state not in ("before", "change")]
        layout = Layout(roles, self._in_state(free, "before"), self._in_state(free, "change"))
        layout.old_name = self._old_name(roles)
        found = self._by_arithmetic(current, layout)
        if (not found or layout.doubt) and (in_parts := self._by_price_parts(current)):
            found, layout.doubt = in_parts, None
        found = found or self._against_headings(current)
        found = found and self._with_count(current, self._net_twins(current, found))
        found = found or self._with_price(current, self._by_headings(current, layout), layout)
        if roles.get("unit") in found.values():
            del roles["unit"]
        roles |= found
        self._pair_old_cost(layout)
        self._adopt_unchanged(layout)
        if not (roles.keys() & {"price", "sum"} or layout.before or layout.change):
            layout.change = self._percent_change()
        self._add_tax_columns(roles, [column for column in current if column not in found.values()])
        has_money = roles.keys() & {"price", "sum", "deduct"} or layout.change.keys() - {"qty"}
        is_new_count = "qty" in roles and self.headings[roles["qty"]].state == "after"
        changes_count = is_new_count or "qty" in layout.change or "qty" in layout.before
        return layout if has_money or changes_count else None

    def listing(self) -> Layout | None:
        """The columns of a list of items with no prices."""
        roles = self._text_roles()
        if counts := self._of_kind(self.numeric, "qty"):
            roles["qty"] = counts[0]
        if not any(heading.text for heading in self.headings) and 0 in self.numeric:
            roles["number"] = 0
        elif "name" not in roles or self.headings[roles["name"]].kind not in ("name", "item"):
            return None
        return Layout(roles, old_name=self._old_name(roles)) if "name" in roles else None

    def _percent_change(self) -> ColumnRoles:
        for column in filter(self._is_percent, self.numeric):
            heading = self.headings[column]
            if heading.kind in ("discount", "price", None) and (
                heading.state == "change" or heading.kind == "discount"
            ):
                return {"percent": column}
        return {}

    def _in_state(self, free: list[int], state: str) -> ColumnRoles:
        columns = [column for column in free if self.headings[column].state == state]
        roles: ColumnRoles = {}
        for column in sorted(columns, key=lambda c: self.headings[c].basis == "gross"):
            kind = self.headings[column].kind
            if kind is None and state == "before" and not roles and not self._is_money(column):
                kind = "qty"
            elif kind == "money" or (kind is None and self._is_money(column)):
                kind = "price" if state == "before" and "price" not in roles else "sum"
            if not self._is_percent(column) and kind in ("qty", "measure", "price", "sum"):
                roles.setdefault("qty" if kind == "measure" else kind, column)
        return roles

    def _pair_old_cost(self, layout: Layout) -> None:
        """An old "cost" is a sum where the new one is."""
        old, new = layout.before.get("price"), layout.roles.get("sum")
        if old is None or new is None or "sum" in layout.before or "price" not in layout.roles:
            return
        kinds = [self.headings[column].kind for column in (old, new, layout.roles["price"])]
        if kinds[:2] == ["money", "money"] and self.headings[new].state == "after":
            is_price_new = self.headings[layout.roles["price"]].state == "after"
            if not (is_price_new and kinds[2] == "money"):
                layout.before["sum"] = layout.before.pop("price")

    def _adopt_unchanged(self, layout: Layout) -> None:
        """A "current quantity" with no other beside it is simply the quantity."""
        for role in list(layout.before):
            if role not in layout.roles and role not in layout.change:
                if role != "sum" or not layout.roles.keys() & layout.before.keys():
                    layout.roles[role] = layout.before.pop(role)
            elif says(self.headings[layout.before[role]].text, "column.undiscounted"):
                del layout.before[role]
        if layout.change.keys() == {"sum"} and not layout.before and "sum" not in layout.roles:
            layout.roles["sum"] = layout.change.pop("sum")

    def _by_arithmetic(self, current: list[int], layout: Layout) -> ColumnRoles | None:
        current = [column for column in current if not self._is_percent(column)]
        counts = self._of_kind(current, *_COUNTS, "item", "span", None)[:_MOST_CANDIDATES]
        prices = self._of_kind(current, *MONEY_KINDS, None)[-_MOST_CANDIDATES:]
        fits = []
        for qty, price, total in product(counts, prices, prices):
            for periods in () if self._straddle_tax(price, total) else (None, *counts):
                columns = [column for column in (qty, price, total, periods) if column is not None]
                if len(set(columns)) == len(columns) and (hits := self._hits(*columns)):
                    roles = dict(zip(("qty", "price", "sum", "periods"), columns, strict=False))
                    fits.append((self._rank(roles, hits), roles))
        if not fits:
            return None
        rank, best = max(fits, key=lambda fit: fit[0])
        rivals = [roles for other, roles in fits if other[:-1] == rank[:-1]]
        if totalled := self._only_totalled(rivals):
            return totalled
        for rival in rivals:
            if {rival["price"], rival["sum"]} - set(best.values()):
                if self._is_taxed(rival["sum"], best["sum"]):
                    return rival
                layout.doubt = _TWO_SETS
        return best

    def _straddle_tax(self, price: int, total: int) -> bool:
        """A net price that gives the gross sum, beside a net sum, shows a slip and not a pair."""
        ours, theirs = self.headings[price], self.headings[total]
        return {ours.basis, theirs.basis} == {"net", "gross"} and any(
            (self.headings[c].kind, self.headings[c].basis) == (theirs.kind, ours.basis)
            for c in self.numeric
            if c != price
        )

    def _net_twins(self, current: list[int], roles: ColumnRoles) -> ColumnRoles:
        """Net columns that fail to multiply out are not passed over for gross ones that do."""
        twins = {}
        for role in ("price", "sum"):
            own = self.headings[roles[role]]
            net = [c for c in self._of_kind(current, own.kind) if self.headings[c].basis == "net"]
            if own.basis == "gross" and len(net) == 1:
                twins[role] = net[0]
        return roles | twins if len(set(twins.values())) == 2 else roles

    def _with_count(self, current: list[int], roles: ColumnRoles) -> ColumnRoles:
        """A price for one unit goes with the quantity, even if the months alone give the sum."""
        counts = [c for c in self._of_kind(current, "qty", "unit") if c not in roles.values()]
        is_of_months = self.headings[roles["qty"]].kind == "periods" and "periods" not in roles
        is_for_one = says(self.headings[roles["price"]].text, "column.of_one")
        if len(counts) == 1 and is_of_months and is_for_one:
            return roles | {"qty": counts[0], "periods": roles["qty"]}
        return roles

    def _with_price(self, current: list[int], roles: ColumnRoles, layout: Layout) -> ColumnRoles:
        """However it is headed, the price is what gives the sum with the count and the months."""
        if "price" in roles or not roles.keys() >= {"qty", "periods", "sum"}:
            return roles
        for column in sorted(set(current) - set(roles.values())):
            if self._hits(roles["qty"], column, roles["sum"], roles["periods"]) == len(self.sample):
                layout.sum_may_be_price = False
                return roles | {"price": column}
        return roles

    def _only_totalled(self, rivals: list[ColumnRoles]) -> ColumnRoles | None:
        """Of two sets of prices for one period, the agreed one is that which is added up."""
        columns = {roles["sum"] for roles in rivals}
        terms = {
            (billing_period_of(self.headings[c].text), self.headings[c].basis) for c in columns
        }
        totals = [row for row in self.body[-4:] if is_a_total(self.grid, row)]
        added = {c for c in columns for row in totals if self.grid.figure(row, c)}
        if len(columns) < 2 or len(terms) > 1 or len(added) != 1:
            return None
        chosen = next(roles for roles in rivals if roles["sum"] in added)
        is_taxed = any(self._is_taxed(other, chosen["sum"]) for other in columns - added)
        return None if is_taxed else chosen

    def _against_headings(self, current: list[int]) -> ColumnRoles | None:
        """Columns that multiply out on every row are the figures, whatever they are headed."""
        current = [c for c in current[-_MOST_CANDIDATES:] if not self._is_percent(c)]
        for qty, price, total in permutations(current, 3):
            is_telling = any(figure and figure.value > 1 for figure in self.figures[qty])
            is_in_order = total > max(qty, price) and not self._has_currency(qty)
            is_money = self.headings[qty].kind in MONEY_KINDS or self.headings[price].kind == "qty"
            is_priced = any(self.headings[c].kind in (*MONEY_KINDS, "tax") for c in (price, total))
            is_priced = is_priced or (self._is_money(price) and self._is_money(total))
            is_index = self.headings[qty].kind == "factor" and self.headings[total].kind == "price"
            is_likely = is_telling and is_in_order and is_priced and not (is_money or is_index)
            is_tax = self.headings[price].kind == "tax" and bool(self._of_kind(current, "price"))
            is_likely = is_likely and not (is_tax or self._straddle_tax(price, total))
            if is_likely and self._hits(qty, price, total) == len(self.sample):
                return {"qty": qty, "price": price, "sum": total}
        return None

    def _by_price_parts(self, current: list[int]) -> ColumnRoles | None:
        """An estimate may price labour and materials apart, and give one total for both."""
        money = self._of_kind(current, *MONEY_KINDS)[-_MOST_CANDIDATES:]
        for qty, columns in product(self._of_kind(current, "qty"), combinations(money, 3)):
            rows = zip(*(self.figures[column] for column in (qty, *columns)), strict=True)
            tried = [
                multiplies_to(q.value, a.value + b.value, s.value)
                for q, a, b, s in rows
                if q and a and b and s
            ]
            if sum(tried) * 2 > len(tried):
                return dict(
                    zip(("qty", "price", "price_part", "sum"), (qty, *columns), strict=True)
                )
        return None

    def _rank(self, roles: ColumnRoles, hits: int) -> tuple[object, ...]:
        heading = {role: self.headings[column] for role, column in roles.items()}
        crossed = heading["price"].kind == "sum" or heading["sum"].kind == "price"
        agreed = sum(heading[role].kind == role for role in ("qty", "price"))
        agreed += "periods" in roles and heading["periods"].kind == "periods"
        is_net = "gross" not in (heading["price"].basis, heading["sum"].basis)
        is_final = sum(column.state == "after" for column in heading.values())
        is_money = (self._has_currency(roles["price"]), self._is_money(roles["price"]))
        position = (is_money, roles["sum"], -roles["qty"])
        return (not crossed, is_net, hits, is_final, agreed, ("periods" not in roles, *position))

    def _by_headings(self, current: list[int], layout: Layout) -> ColumnRoles:
        current = [column for column in current if not self._is_percent(column)]
        money = self._of_kind(current, "money")
        money += [c for c in self._of_kind(current, None, "item") if self._has_currency(c)]
        pools = {
            "qty": self._of_kind(current, "qty") or self._measures(current, layout),
            "price": self._of_kind(current, "price"),
            "sum": self._of_kind(current, "sum"),
            "periods": self._of_kind(current, "periods", "span"),
        }
        if money and not pools["price"] and not pools["sum"]:
            is_rate = "unit" in layout.roles and not pools["qty"]
            was_price = "price" in layout.before
            pools["price" if is_rate or was_price or self._is_rate(money[0]) else "sum"] = money
        elif money and (pools["qty"] or self._are_equal(pools["price"], money)):
            pools["sum" if pools["price"] else "price"] += money
        elif pools["price"] and not pools["sum"] and not layout.before:
            # A rental beside a price for each copy: either would be half of what is paid.
            rentals = [c for c in money if self.headings[c].basis != "gross"]
            layout.doubt = layout.doubt or (
                _TWO_SETS if self._are_apart(rentals, pools["price"]) else None
            )
        if pools["periods"] and not pools["qty"] and pools["sum"]:
            pools["qty"] = pools.pop("periods")
        if pools["price"] and not pools["qty"] and not pools["sum"] and not layout.before:
            pools["qty"] = self._unheaded_count(current, pools["price"][0], layout)
        elif pools["price"] and pools["sum"] and not pools["qty"] and not layout.before:
            # It should multiply out, and a row that does not will be asked about.
            pools["qty"] = self._unheaded_count(current, pools["price"][0], layout)[:1]
        chosen = {role: self._preferred(role, pool, layout) for role, pool in pools.items() if pool}
        is_vague = "sum" in chosen and self.headings[chosen["sum"]].kind != "sum"
        if is_vague and "qty" in chosen and "price" not in chosen and not layout.doubt:
            layout.sum_may_be_price = any(f and f.value != 1 for f in self.figures[chosen["qty"]])
        return chosen | self._new_values_like_old(current, layout, chosen)

    def _measures(self, current: list[int], layout: Layout) -> list[int]:
        """A weight only describes the item, where the table is of new prices or has its units."""
        found = self._of_kind(current, "measure", "unit")
        unit = layout.roles.get("unit")
        prices = (self.headings[column].text for column in self._of_kind(current, "price"))
        has_units = unit is not None and unit not in self.numeric
        has_units = has_units or any(says(text, "column.per_other") for text in prices)
        if "price" in layout.before or has_units:
            return [c for c in found if not says(self.headings[c].text, "column.weight")]
        return found

    def _new_values_like_old(
        self, current: list[int], layout: Layout, chosen: ColumnRoles
    ) -> ColumnRoles:
        """ "Old price | New": a bare "new" is of the kind that the old column is."""
        bare = [c for c in self._of_kind(current, None) if self.headings[c].state == "after"]
        lacking = [role for role in layout.before if role not in chosen]
        is_single = len(bare) == len(lacking) == 1 and bare[0] not in chosen.values()
        return {lacking[0]: bare[0]} if is_single else {}

    def _are_equal(self, prices: list[int], money: list[int]) -> bool:
        """A lump sum may be printed as both the price and the cost."""
        values = ([f and f.value for f in self.figures[column]] for column in prices + money[:1])
        return len(prices) == 1 and next(values) == next(values)

    def _are_apart(self, money: list[int], prices: list[int]) -> bool:
        """Some column of money is not the price over again, with tax or for a longer time."""
        for column in money:
            pairs = zip(self.figures[prices[0]], self.figures[column], strict=True)
            ratios = {round(b.value / a.value, 2) for a, b in pairs if a and b and a.value}
            if len(ratios) != 1 or len(self.sample) == 1:
                return True
        return False

    def _unheaded_count(self, current: list[int], price: int, layout: Layout) -> list[int]:
        """ "Guards | Monthly rate": figures beside a price count something, or describe it."""
        if measured := [c for c in self._of_kind(current, None) if self._is_priced_by(c, price)]:
            return measured
        spare = [
            column
            for column in self._of_kind(current, None, "item")
            if column
            and self.headings[column].text
            and not self._is_money(column)
            and not says(self.headings[column].text, "column.attribute")
        ]
        counted = [c for c in spare if says(self.headings[c].text, "column.counted")]
        if spare and not counted and spare[0] < price:
            layout.doubt = UNCLEAR
        return counted

    def _preferred(self, role: str, pool: list[int], layout: Layout) -> int:
        def rank(column: int) -> tuple[bool, bool, bool]:
            heading = self.headings[column]
            return heading.state == "after", heading.basis != "gross", heading.kind == "sum"

        best = max(pool, key=rank)
        rivals = [c for c in pool if rank(c) == rank(best) and not self._is_taxed(best, c)]
        rivals = [column for column in rivals if self.figures[column] != self.figures[best]]
        if len(rivals) == 1 and role != "qty" and self._take_turns(best, rivals[0]):
            layout.other[role] = rivals[0]
        elif rivals:
            layout.doubt = _TWO_SETS
        return best

    def _add_tax_columns(self, roles: ColumnRoles, spare: list[int]) -> None:
        for column in self._of_kind(spare, "tax"):
            is_rate = self._is_percent(column) or all(
                figure.value in (0, *USUAL_TAX_RATES) for figure in self.figures[column] if figure
            )
            roles["tax_rate" if is_rate else "tax"] = column
        for column in self._of_kind(spare, *MONEY_KINDS, None):
            heading = self.headings[column]
            if "sum" in roles and heading.basis == "net" and self._is_taxed(column, roles["sum"]):
                roles.setdefault("sum_net", column)
                continue
            for role in ("sum", "price"):
                is_gross = (
                    heading.basis == "gross"
                    and (heading.kind == "price") == (role == "price")
                    and self.headings[roles.get(role, column)].basis != "gross"
                )
                if role in roles and (self._is_taxed(roles[role], column) or is_gross):
                    roles.setdefault(f"{role}_gross", column)
                    break
