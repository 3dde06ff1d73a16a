"""The one check of a statement's changes, whether code or a model proposed them.

A problem always needs a person. A doubt does unless a stated total then adds up.
"""

from itertools import pairwise

from specledger_common.folding import fold_name
from specledger_common.lines import Line, LineValues, computed_sum
from specledger_interpreter.amendments.accounting import (
    Pair,
    check_new_figures,
    is_a_twin,
    is_explained,
    is_loose,
    kin_fields,
    may_be_a_total,
    unexplained,
    why_unexplained,
)
from specledger_interpreter.amendments.arithmetic import Unworkable, changed
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.companions import (
    listed_stranger,
    miscounted_rows,
    missing_twin,
    names_its_purpose,
)
from specledger_interpreter.amendments.confines import outside_its_bounds
from specledger_interpreter.amendments.effects import lines_of, neighbour
from specledger_interpreter.amendments.findings import Claim, Facts, Finding, Option
from specledger_interpreter.amendments.implied import is_implied
from specledger_interpreter.amendments.kinship import has_word
from specledger_interpreter.amendments.misreadings import (
    is_of_the_reason,
    is_overruled,
    keeps_its_price,
)
from specledger_interpreter.amendments.noun_phrases import is_a_name
from specledger_interpreter.amendments.passed_over import word_passed_over
from specledger_interpreter.amendments.reservations import reservation
from specledger_interpreter.amendments.scope import scope_of
from specledger_interpreter.amendments.support import (
    can_be,
    carried_quantity_misgiving,
    contradiction,
    is_near,
    misgiving,
)
from specledger_interpreter.amendments.timing import temporary_reason
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.amendments.verbs import (
    UNPLACED_SWAP,
    swaps_things,
    unused_direction,
    unused_verb,
)
from specledger_interpreter.lemmas import lemma

_AMOUNT_KINDS = ("set", "move", "percent")


def verify(changes: list[Change], facts: Facts) -> Finding:
    check = _Check(facts)
    try:
        for change in changes:
            check.take(change)
        check.finish(changes)
    except Unworkable as error:
        check.finding.problem = str(error)
    check.finding.options[0].steps = list(changes)
    return check.finding


class _Check:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.statement = facts, facts.statement
        self.finding = Finding([Option()])
        # Each line before and after, by hash; a new line by its name.
        self.pairs: dict[str, Pair] = {}
        self.used: set[int] = set()

    def doubt(self, reason: str | None) -> None:
        self.finding.doubt = self.finding.doubt or reason

    def take(self, change: Change) -> None:
        lines = lines_of(change, self.facts.index)
        if not lines and change.kind not in ("add", "renumber") and not change.all_but:
            raise Unworkable("It names no line of the specification.")
        if change.kind in _AMOUNT_KINDS:
            self._amount(change, lines)
        elif change.kind == "tax_rate":
            self._tax_rate(change, lines)
        elif change.kind == "renumber":
            self._needs("renumber", "It does not say that the lines are numbered afresh.")
        elif change.kind == "rename":
            self._rename(change, lines)
        if change.kind in ("delete", "replace"):
            self._deletion(change, lines)
        if change.kind in ("add", "replace"):
            self._addition(change, lines)
        if change.kind not in ("add", "renumber", "tax_rate"):
            self._targets(change, lines)

    def finish(self, changes: list[Change]) -> None:
        if self.facts.targets.problem and any(change.kind != "add" for change in changes):
            raise Unworkable(self.facts.targets.problem)
        self._figures_accounted()
        self._lines_accounted(changes)
        self.doubt(unused_verb(self.facts, {change.kind for change in changes}))
        if all(change.kind in _AMOUNT_KINDS for change in changes) and swaps_things(self.facts):
            raise Unworkable(UNPLACED_SWAP)
        self._sums_divide(changes)
        if self.statement.has("proviso", "if", "option") and not self.statement.has("exercise"):
            raise Unworkable(
                "The change depends on a condition, and the document does not show that it is met."
            )
        lines = [before for before, _ in self.pairs.values() if isinstance(before, Line)]
        if reason := temporary_reason(self.facts, changes, lines):
            raise Unworkable(reason)
        self.doubt(missing_twin(self.facts, lines) or miscounted_rows(self.facts, changes))
        self.doubt(outside_its_bounds(self.facts, changes, lines))
        self.doubt(unused_direction(self.facts, list(self.pairs.values())))
        self.doubt(reservation(self.facts, changes))
        if word := word_passed_over(self.facts, changes):
            self.doubt(f"It is not clear what {word} stands for.")

    def _sums_divide(self, changes: list[Change]) -> None:
        """A line's sum gives its price only where nothing else changes, and it divides evenly."""
        if any(change.field == "sum" for change in changes):
            for _, after in self.pairs.values():
                if (
                    after
                    and computed_sum(after) is not None
                    and (len(changes) > 1 or computed_sum(after) != after.sum)
                ):
                    self.doubt(f"It is not clear what price the sum for “{after.name}” stands for.")

    def _needs(self, cue: str, reason: str) -> None:
        if not self.statement.has(cue):
            raise Unworkable(reason)

    def _amount(self, change: Change, lines: list[Line]) -> None:
        if change.amount is None or change.field is None:
            raise Unworkable("It does not say what changes, or by how much.")
        source = [value for value in self.facts.values if value.amount == abs(change.amount)]
        for line in lines:
            if change.all_but and line.price is None and line.sum is None:
                continue
            before = self.pairs.get(line.name_hash, (line, line))[1]
            assert isinstance(before, Line)
            after = changed(before, change)
            self.pairs[line.name_hash] = line, after
            if not self._is_factor(change):
                self._figure(change, source, line, after)

    def _is_factor(self, change: Change) -> bool:
        """ "Doubled" is a rise of 100% with no figure in the text."""
        factors = {token.variant("factor") for token in self.statement.tokens} - {None}
        stated = change.kind == "percent" and change.amount is not None
        return stated and any(
            float(factor or 0) * 100 - 100 in (change.amount, 0) or _halves(factor, change)
            for factor in factors
        )

    def _figure(self, change: Change, source: list[Value], line: Line, after: Line) -> None:
        if not source:
            raise Unworkable(f"The amount {change.amount:f} is not in the clause.")
        value = next((value for value in source if can_be(value, change, line)), None)
        if value is None:
            self.doubt(f"It is not clear what {source[0].text} stands for.")
            value = source[0]
        self.used.add(value.at)
        if is_of_the_reason(value, self.facts) or is_overruled(value, change, line, self.facts):
            self.doubt(f"It is not clear what {value.text} stands for.")
        if change.field in ("price", "sum") and keeps_its_price(value, line, self.facts.values):
            raise Unworkable(why_unexplained(value, []))
        if reason := contradiction(value, change, line, after):
            raise Unworkable(reason)
        if value.basis and value.kind != "percent" and change.basis != value.basis:
            raise Unworkable(f"{value.text} is given {value.basis}.")
        if (
            change.kind == "percent"
            and change.field == "price"
            and line.qty
            and not self._is_of_prices()
        ):
            self.doubt(f"It is not clear what changes by {value.text}.")
        self.doubt(misgiving(value, change, line, anchored=self._is_anchored(change, line)))

    def _is_of_prices(self) -> bool:
        """ "Is cut by 20%" may as well be said of the quantity."""
        return any(
            token.has(
                "price", "cost", "sum", "discount", "of_prices", "round", "coefficient", "total"
            )
            or (token.figure and token.figure.currency)
            for token in self.statement.passage.tokens
        )

    def _is_anchored(self, change: Change, line: Line) -> bool:
        only = LineValues(**{name: getattr(line, name) for name in kin_fields(change, line)})
        others = [
            v
            for v in self.facts.values
            if v.amount != abs(change.amount or 0) and v.kind != "percent"
        ]
        if any(
            (value.role == "old" or (value.role == "plain" and not value.is_time))
            and is_explained(value, only, None)
            for value in others
        ):
            return True
        # "By 20, to 80" gives the present value too.
        after = changed(line, change)
        roles = {
            v.role
            for v in self.facts.values
            if v.kind != "percent"
            and is_explained(
                v,
                only,
                LineValues(**{name: getattr(after, name) for name in kin_fields(change, line)}),
            )
        }
        return roles >= {"by", "to"}

    def _tax_rate(self, change: Change, lines: list[Line]) -> None:
        self._needs("tax", "It does not speak of tax.")
        rates = [value for value in self.facts.values if value.kind == "percent"]
        if not any(value.amount == change.amount and value.role != "old" for value in rates):
            raise Unworkable("The new tax rate is not in the clause.")
        self.used.update(value.at for value in rates)
        self.pairs.update({line.name_hash: (line, changed(line, change)) for line in lines})

    def _name(self, name: str | None, former: str = "") -> str:
        """Its words are the clause's own, and its figures are no amounts."""
        passage, wanted = self.statement.passage, fold_name(name or "")
        kept = set(fold_name(former).split())
        own = " ".join(word for word in wanted.split() if word not in kept)
        if not wanted or not any(
            _is_said(words, passage.text) for words in (wanted, own or wanted)
        ):
            raise Unworkable("The new name is not in the clause.")
        if not is_a_name(name or ""):
            raise Unworkable(
                f"It does not set off the new line's name, which seems to be “{name}”."
            )
        start = passage.text.lower().find((name or "").lower())
        inside = range(start, start + len(name or "")) if start >= 0 else range(0)
        self.used.update(
            value.at for value in self.facts.values if passage.tokens[value.at].start in inside
        )
        return wanted

    def _rename(self, change: Change, lines: list[Line]) -> None:
        if len(lines) != 1 or self._name(change.values.name, lines[0].name) == fold_name(
            lines[0].name
        ):
            raise Unworkable("It is not clear which line gets which name.")
        if not self.statement.has("rename", "wording", "replace", "instead", "set"):
            self.doubt("It does not say that the line is renamed.")
        self.pairs.setdefault(lines[0].name_hash, (lines[0], lines[0]))

    def _deletion(self, change: Change, lines: list[Line]) -> None:
        words = ("delete", "void", "end", "unsupplied") + (
            ("replace", "instead", "restate", "set") if change.kind == "replace" else ()
        )
        if not self.statement.has(*words):
            self.doubt("It does not say in so many words that the line goes.")
        if (
            change.kind == "delete"
            and self.statement.has("wording", "discount")
            and not self.statement.has("spec")
            and (
                self.statement.has("discount") or not all(m.whole for m in self.statement.mentions)
            )
        ):
            self.doubt("It may strike out a word or a discount, and not the line.")
        self.pairs.update({line.name_hash: (line, None) for line in lines})

    def _addition(self, change: Change, replaced: list[Line]) -> None:
        values, index = change.values, self.facts.index
        earlier = [
            line
            for target in self.facts.targets.named
            for line in target.gone
            if line.name == values.name
        ]
        name = fold_name(values.name or "") if earlier else self._name(values.name)
        check_new_figures(values, [*replaced, *earlier], self.facts, self.used)
        self.doubt(carried_quantity_misgiving(values, replaced, self.facts.values))
        is_free = any(m.label and not m.lines for m in self.statement.mentions)
        is_of_a_row = self.statement.has("restate", "rename", "replace", "delete", "void")
        if (
            is_free
            and is_of_a_row
            and not (replaced or self.statement.has("add", "put", "new", "since"))
        ):
            raise Unworkable(f"It names row {values.number}, which is not in the specification.")
        model = replaced[0] if replaced else neighbour(values.section, index)
        tax = {"tax_rate": model.tax_rate, "tax_basis": model.tax_basis} if model else {}
        self.pairs[name] = None, LineValues(**tax | {"sum": computed_sum(values)} | values.stated())
        twins = [
            line
            for line in self.facts.targets.lines
            if fold_name(line.name) == name and line not in replaced
        ]
        if any(
            line.date_start == values.date_start and values.section in (None, line.section)
            for line in twins
        ):
            if not change.beside_namesake:
                self.doubt(f"“{values.name}” is already in the specification.")
        elif not replaced and not self.statement.has(
            "add", "again", "put", "extra", "replace", "instead"
        ):
            self._unannounced_addition(values)

    def _unannounced_addition(self, values: LineValues) -> None:
        moves = self.statement.has("up", "down", "set", "delete") or any(
            v.role == "old" for v in self.facts.values
        )
        tokens = self.statement.tokens
        is_called_new = any(
            token.has("new")
            and not token.has("set")
            and (not tokens[at + 1].has("price", "cost", "qty") or self.statement.has("row"))
            and any(t.quote for t in tokens[at + 2 : at + 5])
            for at, token in enumerate(tokens[:-1])
        )
        if (values.number or is_called_new) and not any(v.role == "old" for v in self.facts.values):
            return
        if (
            moves
            or not any(value.kind in ("count", "bare") for value in self.facts.values)
            or any(not target.doubt for target in self.facts.targets.named if target.lines)
        ):
            self.doubt(f"It does not say that “{values.name}” is a new line.")

    def _targets(self, change: Change, lines: list[Line]) -> None:
        scope = scope_of(self.facts, change)
        chosen = {line.name_hash for line in lines}
        if scope.lines is not None and chosen == scope.lines:
            return self.doubt(scope.doubt)
        for line in lines:
            target = next(
                (t for t in self.facts.targets.named if any(line is other for other in t.lines)),
                None,
            )
            anchored = change.kind in _AMOUNT_KINDS and self._is_anchored(change, line)
            if target is None:
                if not is_implied(line, change, self.facts, anchored=anchored):
                    self.doubt(f"Nothing in the clause shows that it means “{line.name}”.")
            elif len(target.lines) > 1 and not (
                target.every and chosen >= {other.name_hash for other in target.lines}
            ):
                self.doubt(
                    f"“{target.words}” fits {len(target.lines)} lines, "
                    "and the clause does not say which."
                )
            elif change.field == "qty" and not anchored and names_its_purpose(target, self.facts):
                self.doubt(f"It is not clear that “{target.words}” names a line.")
            elif not anchored and not self._has_its_figures(change, line):
                is_borne_out = is_near(change, line) or (
                    change.field == "qty" and target.strength > 1
                )
                self.doubt(None if target.is_handled and is_borne_out else target.doubt)
        return None

    def _has_its_figures(self, change: Change, line: Line) -> bool:
        """A new quantity comes with the sum that it makes at the line's own price."""
        after = self.pairs[line.name_hash][1] if change.field == "qty" else None
        money = {value.amount for value in self.facts.values if value.kind == "money"}
        return after is not None and after.sum in money and after.qty != 1

    def _figures_accounted(self) -> None:
        pairs = list(self.pairs.values())
        left = unexplained(self.facts.values, self.used, pairs)
        used = [value for value in self.facts.values if value.at in self.used]
        totals = [value for value in left if may_be_a_total(value) and not is_a_twin(value, used)]
        for value in left:
            if is_loose(value):
                self.doubt(why_unexplained(value, pairs))
            elif value not in totals:
                raise Unworkable(why_unexplained(value, pairs))
        if totals:
            firm = any(value.field == "total" for value in totals)
            self.finding.options[0].claims.append(Claim(totals, firm))

    def _lines_accounted(self, changes: list[Change]) -> None:
        names = " ".join(fold_name(change.values.name or "") for change in changes)
        adds = any(change.kind == "add" for change in changes)
        for target in self.facts.targets.named:
            is_quoted = self.statement.passage.tokens[target.first].quote
            if target.may_be_new and is_quoted and not names.strip():
                raise Unworkable(UNPLACED_SWAP)
            if (
                any(line.name_hash in self.pairs for line in target.lines)
                or fold_name(target.words) in names
            ):
                continue
            if adds and (
                target.exact or target.doubt or not target.lines or len(target.words.split()) == 1
            ):
                continue
            if not target.lines and not (target.exact and names):
                raise Unworkable(f"It names {target.words}, which is not in the specification.")
            if target.lines and not any(change.all_but for change in changes):
                self.doubt(
                    f"It also names “{target.words}”, and it is "
                    "not clear what happens to that line."
                )
        self._quotes_accounted(names)
        if not names.strip() and (word := listed_stranger(self.facts)):
            self.doubt(f"It also names “{word}”, which is not in the specification.")

    def _quotes_accounted(self, names: str) -> None:
        passage = self.statement.passage
        named = {
            passage.tokens[at].quote for mention in self.statement.mentions for at in mention.hits
        }
        # "СХПК «Колхоз Луч»" is a party.
        named |= {
            other.quote
            for one, other in pairwise(passage.tokens)
            if _is_an_acronym(one) or (one.labels and one.has("annex"))
        }
        for token in self.statement.tokens:
            if (
                token.quote
                and token.kind == "word"
                and token.quote not in named
                and fold_name(token.text) not in names
            ):
                if not any(
                    fold_name(token.text) in fold_name(heading) or has_word(heading, token.text)
                    for heading in self.facts.index.by_section
                ):
                    self.doubt(
                        f"The name in quotes, with “{token.text}”, is not in the specification."
                    )
                return


def _is_an_acronym(token: Token) -> bool:
    return (
        len(token.text) > 2 and token.text.isupper() and not (token.quote or token.text.isascii())
    )


def _halves(factor: str | None, change: Change) -> bool:
    """ "Уменьшить вдвое"."""
    return factor == "2" and change.amount == -50


def _is_said(name: str, text: str) -> bool:
    """The folded name stands in the text, in whatever grammatical case."""
    said = fold_name(text)
    if f" {name} " in f" {said} " or name.isascii():
        return f" {name} " in f" {said} "
    return f" {' '.join(map(lemma, name.split()))} " in f" {' '.join(map(lemma, said.split()))} "
