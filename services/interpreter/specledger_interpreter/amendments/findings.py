"""The outcome of reading a statement, a clause or a table."""

from dataclasses import dataclass, field
from decimal import Decimal

from specledger_common.lines import Line
from specledger_common.operations import RULES, Operation
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.targets import Targets, find_targets
from specledger_interpreter.amendments.values import Value, read_values


@dataclass
class Facts:
    """What code can see in a statement. Any reading of it is checked against these."""

    statement: Statement
    values: list[Value]
    targets: Targets
    index: LineIndex

    @property
    def words(self) -> str:
        places = self.statement.places
        return self.statement.passage.words(places[0], places[-1])

    @property
    def figures(self) -> list[Value]:
        """The values that must be accounted for."""
        return [value for value in self.values if not value.incidental]


def gather_facts(statement: Statement, index: LineIndex) -> Facts:
    values = read_values(statement)
    _mark_totals(values, statement, index)
    priced = any(value.kind == "money" or value.unit == "piece" for value in values)
    strikes = statement.has("delete", "void", "end", "free") and not statement.references(
        "article", "point", "section"
    )
    is_moved = statement.has("factor") or (
        statement.has("up", "down") and any(len(m.hits) > 1 for m in statement.mentions)
    )
    acts = (
        strikes
        or is_moved
        or (priced and statement.has("price", "cost", "qty", "up", "down", "set", "extra"))
    )
    targets = find_targets(statement, values, index, faint=acts)
    for value in values:
        if _is_in_thousands(value, targets.lines[:1]):
            value.amount = (value.amount / 1000).normalize() + 0
    return Facts(statement, values, targets, index)


def _is_in_thousands(value: Value, lines: list[Line]) -> bool:
    """ "135 тыс. шт." of a line that is itself counted in thousands."""
    is_scaled = value.kind == "count" and ("тыс" in value.text or "thousand" in value.text)
    return is_scaled and any(
        any(word in (line.unit or "") for word in ("тыс", "thousand", "000"))
        or (not line.unit and 0 < (line.qty or 0) * 200 < value.amount)
        for line in lines
    )


def _mark_totals(values: list[Value], statement: Statement, index: LineIndex) -> None:
    """An amount of about the sum of all the lines, and far above any one's, is their total."""
    money = [value for value in values if value.kind == "money" and value.field != "tax"]
    sums = [abs(line.sum or line.price or Decimal(0)) for line in index.live()] if money else []
    if len(sums) < 2 or statement.has("topic", "limit", "wording"):
        return
    total, largest = sum(sums), max(sums)
    for value in money[statement.has("add", "put", "extra", "replace", "instead") :]:
        is_about = total * 3 < value.amount * 4 < total * 6 and value.amount * 4 > largest * 5
        if is_about and value.role != "by" and not (statement.has_target and value is money[0]):
            value.field, value.each = "total", False
            statement.cues |= set() if statement.has_target else {"total"}


@dataclass
class Claim:
    """Amounts that some sum of lines has to meet."""

    values: list[Value]
    # The statement calls it a total. Otherwise it is only an amount that nothing else explains.
    firm: bool
    # The lines of the section that it names, if it names one.
    section: set[str] = field(default_factory=set)
    rates: list[Value] = field(default_factory=list)
    # It says that the total stays as it is.
    kept: bool = False
    # Nothing suggests that it prices anything, so it need not be met.
    is_idle: bool = False
    # Its first amount is replaced by the second, which is a total only if the first was one.
    hinges_on_old: bool = False


@dataclass
class Option:
    """One way to read it."""

    steps: list[Change | Operation] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    # Every live line goes before the steps are applied.
    replaces_all: bool = False


@dataclass
class Finding:
    # The likeliest first. There are several only where there is a doubt or a problem.
    options: list[Option] = field(default_factory=lambda: [Option()])
    # Why it needs a person, unless a stated total confirms exactly one option.
    doubt: str | None = None
    # Why it needs a person in any case.
    problem: str | None = None
    # Only the wording is unfamiliar, so a model that reads it the same way settles it.
    unfamiliar: bool = False
    candidates: list[str] = field(default_factory=list)
    # The lines that each thing it names may be. It falls away where all those are changed anyway.
    about: list[set[str]] = field(default_factory=list)
    # It has a verb of change, so only a table or its own clause can account for it.
    orders: bool = False
    # It gives a line's whole name, so it is no passing remark.
    in_full: bool = False
    # The lines that a table restates, changed or not.
    covers: set[str] = field(default_factory=set)
    # It may only give the background, so it falls away where its own clause makes a change.
    is_recital: bool = False
    # It tells of changes set out elsewhere, so it falls away where the document has some.
    announces: bool = False
    # Its changes stand in a recital, so they yield to a clause that makes them.
    recited: bool = False
    # Lines whose price it leaves alone, whatever else is indexed.
    spared: set[str] = field(default_factory=set)
    # Words that spare one of several lines, without saying which.
    unclear_exception: str | None = None
    warnings: list[str] = field(default_factory=list)
    reader: str = RULES
    # Where no line fits: the name as printed, and the new values for a line that a person picks.
    printed_name: str | None = None
    unbound: list[Operation] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return bool(self.problem or self.doubt)

    def is_about(self, touched: set[str]) -> bool:
        return bool(self.about) and all(lines & touched for lines in self.about)

    @property
    def steps(self) -> list[Change | Operation]:
        return self.options[0].steps
