"""An amendment's priced tables, and what the prose around each says that it is for."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from specledger_common.lines import Line
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.clauses import Clause
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of
from specledger_interpreter.amendments.reading import ClauseReading
from specledger_interpreter.amendments.timing import Timing, timing_of
from specledger_interpreter.amendments.tokens import Token, tokenize
from specledger_interpreter.tables import PricedRow, PricedTable
from specledger_interpreter.vocabulary import opens_with, says

_PURPOSES = ("add", "again", "restate", "replace", "instead", "delete", "void")
_LISTS = ("spec", "annex", "row", "section", "price", "goods", "restate")
_WEAK_PURPOSES = ("set", "up", "down", "put", "extra", "rename")
_TELLING = (
    "whole", "strike", "bring", "reference", "history", "stands_as", "anew", "beside", "extra",
    "fewer", "replaces",
)  # fmt: skip
# How many blocks above its table a sentence may stand and still introduce it.
_REACH = 3
_LONGEST_CAPTION = 60


@dataclass
class Introduction:
    """The statements that introduce one table, or several that stand together."""

    facts: list[Facts]
    tables: list[PricedTable]
    # Every clause of the document.
    readings: list[ClauseReading] = field(default_factory=list)

    def has(self, *cues: str) -> bool:
        return any(facts.statement.has(*cues) for facts in self.facts)

    def says(self, purpose: str) -> bool:
        return any(says(words, f"purpose.{purpose}") for words in self.sentences)

    def is_said_anywhere(self, purpose: str) -> bool:
        return any(says(reading.clause.text, f"purpose.{purpose}") for reading in self.readings)

    @cached_property
    def sentences(self) -> list[str]:
        """A preamble has no statements, though it may run on to the table."""
        above = self.tables[0].block - 1
        leads = (r.clause.text for r in self.readings if r.clause.block == above and not r.facts)
        return [facts.words for facts in self.facts] or [t for t in leads if t.endswith(":")]

    @cached_property
    def percentages(self) -> list[Decimal]:
        """By how many percent it, or an indexation of every line, says that prices move."""
        told = [
            value.sign * value.amount
            for facts in self.facts
            if facts.statement.has("price", "cost") and not facts.statement.has("tax", "total")
            for value in facts.figures
            if value.kind == "percent" and value.role == "by" and value.sign
        ]
        steps = (step for each in self.readings for found in each.findings for step in found.steps)
        changes = (step for step in steps if isinstance(step, Change) and step.all_but)
        told += [
            c.amount for c in changes if c.kind == "percent" and c.field == "price" and c.amount
        ]
        return [] if self.says("about") else told

    @property
    def tokens(self) -> list[Token]:
        return [token for facts in self.facts for token in facts.statement.tokens]

    @property
    def rows(self) -> list[PricedRow]:
        return [row for table in self.tables for row in table.rows]

    @property
    def named(self) -> list[Line]:
        """The lines that it names beyond doubt."""
        targets = [
            target for facts in self.facts for target in facts.targets.named if not target.doubt
        ]
        return [target.lines[0] for target in targets if len(target.lines) == 1]

    @property
    def perhaps_named(self) -> list[Line]:
        """The lines that it names in other words than their own, or among namesakes."""
        targets = [target for facts in self.facts for target in facts.targets.named]
        return [
            line
            for target in targets
            if target.doubt or len(target.lines) > 1
            for line in target.lines
        ]

    @property
    def voids_the_old(self) -> bool:
        """It sets aside the specification itself, or its earlier versions."""
        statements = [
            facts.statement for facts in self.facts if facts.statement.has("void", "delete")
        ]
        return any(
            (s.has("edition", "same", "old") and not s.has("row", "goods"))
            or (s.has("void") and s.has("spec", "annex") and not s.has("row", "goods"))
            for s in statements
        )

    @property
    def cites_rows(self) -> bool:
        return any(facts.statement.references("row") for facts in self.facts)

    @property
    def timing(self) -> Timing:
        return next(filter(None, (timing_of(facts.statement) for facts in self.facts)), Timing())


def leads_of(clauses: list[Clause], table: PricedTable) -> set[int]:
    """The places of the sentence that introduces the table, and of a caption just above it."""
    near = [at for at, clause in enumerate(clauses) if 0 < table.block - clause.block <= _REACH]
    sentences = [at for at in near if _is_a_sentence(clauses[at])]
    captions = [at for at in near[-1:] if _is_a_caption(clauses[at], table)]
    return {*sentences[-1:], *captions}


def introductions(tables: list[PricedTable], readings: list[ClauseReading]) -> list[Introduction]:
    found: list[Introduction] = []
    start = -1
    for table in tables:
        between = [reading for reading in readings if start < reading.clause.block < table.block]
        facts = _introducing(between, table)
        above = facts + (found[-1].facts if found and len(between) < 2 else [])
        is_restated = any(each.statement.has("restate", "replace") for each in above)
        caption = _captioning(between, table, is_restated)
        facts = caption or facts
        is_sequel = not facts or not any(_is_a_sentence(reading.clause) for reading in between)
        # A calculation or a timetable that follows a specification is no part of it.
        is_working = bool(found) and _is_working(table) and not _is_working(found[-1].tables[0])
        if is_working and is_sequel:
            found.append(Introduction([], [table], readings))
        elif found and is_sequel and not caption:
            found[-1].tables.append(table)
        else:
            later = [reading for reading in readings if reading.clause.block > table.block]
            facts = facts or (_announcing(later, table) if len(tables) == 1 else [])
            found.append(Introduction(facts, [table], readings))
        start = table.block
    return found


def _is_working(table: PricedTable) -> bool:
    return opens_with(table.caption.rpartition("\n")[2], "table.copy")


def _is_a_sentence(clause: Clause) -> bool:
    """A numbered clause may run on into its table with no colon."""
    runs_on = clause.number is not None and len(clause.text) > _LONGEST_CAPTION
    return (clause.text.endswith((".", ":")) or runs_on) and not clause.is_row


def _is_a_caption(clause: Clause, table: PricedTable) -> bool:
    is_short = len(clause.text) <= _LONGEST_CAPTION and not clause.is_row
    return is_short and clause.block + 1 == table.block and not _is_a_sentence(clause)


def _captioning(between: list[ClauseReading], table: PricedTable, is_restated: bool) -> list[Facts]:
    """ "Items removed" says all that there is to say of the table under it."""
    if not between or not _is_a_caption(between[-1].clause, table):
        return []
    text, facts = between[-1].clause.text, between[-1].facts
    is_telling = any(says(text, f"purpose.{kind}") for kind in ("struck", "reference", "history"))
    # Under a sentence that restates, "Additional work" is only the title of a section.
    return facts if is_telling or (says(text, "purpose.added") and not is_restated) else []


def _introducing(between: list[ClauseReading], table: PricedTable) -> list[Facts]:
    """The sentence just above the table; failing that, whatever announces an attachment."""
    sentences = [reading for reading in between if _is_a_sentence(reading.clause)]
    if not sentences or sentences[-1].clause.block + _REACH < table.block:
        return _announcing(between, table)
    last = sentences[-1]
    lead = [facts for facts in last.facts if _gives_a_purpose(facts)]
    # "The quantities below" can only be the table's.
    points = says(last.clause.text, "purpose.pointing")
    points = points and last.clause.block + 1 == table.block
    is_leading = points or any(facts.statement.has(*_PURPOSES) for facts in lead)
    if last.clause.text.endswith(".") and not is_leading:
        return _announcing(between, table)
    # A statement that has made its own change says nothing more of the table.
    spent = [facts for facts, found in zip(last.facts, last.findings, strict=True) if found.steps]
    own = [
        facts
        for facts in last.facts
        if _is_telling(facts) or not (facts.statement.keeps or _is_apart(facts, lead, spent))
    ]
    has_purpose = any(
        facts.statement.has(*_PURPOSES, *_WEAK_PURPOSES) or _is_telling(facts) for facts in own
    )
    return own if has_purpose else own + _announcing(between, table)


def _is_apart(facts: Facts, lead: list[Facts], spent: list[Facts]) -> bool:
    """A sentence of its own that has made its change, or leaves the table to another."""
    if not facts.words.endswith(".") or facts.statement.opening != "sentence":
        return False
    has_another = any(other is not facts for other in lead)
    is_idle = has_another and not any(facts is other for other in lead)
    return is_idle or any(facts is other for other in spent)


def _is_telling(facts: Facts) -> bool:
    return any(says(facts.words, f"purpose.{kind}") for kind in _TELLING)


def _announcing(readings: list[ClauseReading], table: PricedTable) -> list[Facts]:
    """Statements about a list, by that word or by the table's own title."""
    caption = tokenize(table.caption.rpartition("\n")[2][:_LONGEST_CAPTION])
    title = {key_of(token.text) for token in caption if token.is_content}
    return [
        facts
        for reading in readings
        for facts, finding in zip(reading.facts, reading.findings, strict=True)
        if not finding.steps
        and _gives_a_purpose(facts)
        and not facts.statement.has("total")
        and (facts.statement.has(*_LISTS) or _points_to(facts, title))
    ]


def _points_to(facts: Facts, title: set[str]) -> bool:
    words = (key_of(token.text) for token in facts.statement.tokens if token.is_content)
    is_named = says(facts.words, "purpose.attached") or not title.isdisjoint(words)
    return is_named and facts.statement.has(*_PURPOSES) and not facts.targets.named


def _gives_a_purpose(facts: Facts) -> bool:
    statement = facts.statement
    is_aside = statement.keeps or (statement.has("topic") and not statement.has("spec", "annex"))
    return (
        statement.has(*_PURPOSES, *_WEAK_PURPOSES)
        and not is_aside
        and not any(v.kind == "money" for v in facts.values)
    )
