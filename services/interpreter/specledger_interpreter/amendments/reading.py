"""Reads one clause: each of its statements, and then what they come to together."""

from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product

from specledger_common.lines import Line
from specledger_common.operations import Operation
from specledger_interpreter.amendments.arithmetic import Unworkable, changed
from specledger_interpreter.amendments.background import settle_background
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.clauses import Clause
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts, Finding, Option, gather_facts
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.passages import Passage, read_passage
from specledger_interpreter.amendments.prose import Setting, read_statement
from specledger_interpreter.amendments.recitals import (
    as_background,
    as_preamble,
    is_recitals_heading,
    opens_recitals,
)
from specledger_interpreter.amendments.splitting import split_statements
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.timing import Timing, ending_of, timing_of
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import analyse

MOST_OPTIONS = 32


@dataclass
class ClauseReading:
    clause: Clause
    passage: Passage
    facts: list[Facts] = field(default_factory=list)
    # One for each of `facts`.
    findings: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_clause(clause: Clause, index: LineIndex, setting: Setting) -> ClauseReading:
    """A name that stands bare beside its figures is tried as a new one first."""
    untouched = replace(setting)
    reading = _read(clause, index, setting, with_orders=True)
    if not (reading.passage.bare_names and any(f.is_open for f in reading.findings)):
        return reading
    other = _read(clause, index, untouched, with_orders=False)
    if any(finding.is_open for finding in other.findings) or not any(
        f.steps for f in other.findings
    ):
        return reading
    vars(setting).update(vars(untouched))
    return other


def _read(
    clause: Clause, index: LineIndex, setting: Setting, *, with_orders: bool
) -> ClauseReading:
    today = setting.context.classification.date
    passage = read_passage(clause.text, index, today, setting.roles, with_orders=with_orders)
    reading = ClauseReading(clause, passage)
    if (planted := _planted_from(passage.tokens)) is not None:
        quote = clause.text[passage.tokens[planted].start :][:200]
        reading.warnings.append(f"A passage addressed to software was given no effect: “{quote}”")
        passage.tokens = passage.tokens[:planted]
        passage.mentions = [mention for mention in passage.mentions if mention.last < planted]
    statements = split_statements(passage)
    if _is_preamble(statements) or _is_the_title(clause, setting):
        setting.in_recitals = False
        return reading
    setting.vacated, setting.kept = None, []
    is_opening = not clause.number and (
        setting.in_preamble or _introduces_the_terms(passage.tokens)
    )
    in_recitals = opens_recitals(passage.tokens) or (setting.in_recitals and not clause.number)
    for statement in statements:
        in_recitals = in_recitals and not _opens_the_terms(statement)
        facts = gather_facts(statement, index)
        finding = as_background(read_statement(facts, setting), facts, in_recitals=in_recitals)
        if is_opening and finding.is_open and not in_recitals:
            finding = as_preamble(finding, facts)
        if _illustrates_renumbering(reading, facts):
            finding = Finding()
        reading.facts.append(facts)
        reading.findings.append(finding)
        _remember(facts, finding, setting)
        if statement.has("undated") and statement.has("since") and not timing_of(statement):
            quote = passage.words(statement.places[0], statement.places[-1]).strip(" ,;")
            reading.warnings.append(
                f"A starting date is not clear, so the day of signing is used: “{quote}”"
            )
    settle_background(reading.facts, reading.findings)
    in_recitals = in_recitals and not any(token.has("operative") for token in passage.tokens)
    setting.in_recitals = in_recitals and (
        setting.in_recitals or is_recitals_heading(passage.tokens)
    )
    return reading


def _introduces_the_terms(tokens: list[Token]) -> bool:
    is_of_parties = any(token.has("company", "operative") for token in tokens)
    words = [token.text for token in tokens[-3:]]
    return is_of_parties and (":" in words[-1:] or "follows" in words)


def _opens_the_terms(statement: Statement) -> bool:
    """ "Now, therefore", with something after it."""
    words = [token for token in statement.tokens if token.kind != "mark"]
    return statement.has("operative") and not words[-1].has("operative")


def _illustrates_renumbering(reading: ClauseReading, facts: Facts) -> bool:
    """ "The rest are renumbered, so that Deck shoes becomes item 4"."""
    statement = facts.statement
    only_numbers = (statement.references("row") or statement.has("ordinal")) and not facts.figures
    return (
        bool(only_numbers)
        and not statement.has(*(action for action in ACTIONS if action != "set"))
        and any(earlier.statement.has("renumber") for earlier in reading.facts)
    )


def _planted_from(tokens: list[Token]) -> int | None:
    """Where a sentence that gives orders to software begins. The rest of its clause goes too."""
    start, cues = 0, set[str]()
    for at, token in enumerate(tokens):
        if starts_sentence(tokens, at):
            start, cues = at, set()
        cues |= token.cues | ({"order"} if analyse(token.text).is_imperative else set())
        if {"machine", "order"} <= cues:
            return start
    return None


def _is_the_title(clause: Clause, setting: Setting) -> bool:
    return (
        clause.block == 0
        and clause.text == setting.context.classification.title
        and not setting.leads_table
    )


def _is_preamble(statements: list[Statement]) -> bool:
    cues = set().union(*(statement.cues for statement in statements))
    priced = any(
        token.figure and (token.figure.currency or token.figure.percent)
        for s in statements
        for token in s.tokens
    )
    priced = priced or any(
        s.has_figures and any(not m.faint for m in s.mentions) and s.has("unit") for s in statements
    )
    priced = priced or any(s.has_figures and s.has_target and s.has("back") for s in statements)
    is_of_parties = "company" in cues and not any(s.has_figures for s in statements)
    is_of_parties = is_of_parties and statements[-1].tokens[-1].text == ":" and "price" not in cues
    return (
        ("preamble" in cues or is_of_parties)
        and not priced
        and cues.isdisjoint(set(ACTIONS) - {"set", "add"})
        and "qty" not in cues
        and "row" not in cues
    )


def _remember(facts: Facts, finding: Finding, setting: Setting) -> None:
    if named := [target for target in facts.targets.named if target.lines]:
        # What is spared is not what the next statement changes.
        is_spared = facts.statement.keeps and facts.statement.has("except")
        setting.antecedent = [] if is_spared else named
        if facts.statement.keeps and (facts.statement.has("only") or setting.kept):
            pairs = pairwise(facts.statement.tokens)
            has_a_stranger = any(one.text == "the" and other.is_content for one, other in pairs)
            setting.kept = [] if has_a_stranger else [*setting.kept, *named]
    for step in finding.steps:
        if (
            isinstance(step, Change)
            and step.kind == "delete"
            and len(step.lines) == 1
            and not step.all_but
        ):
            setting.vacated = facts.index.lines[step.lines[0]]
        elif isinstance(step, Change) and step.kind in ("add", "replace"):
            setting.antecedent, setting.vacated = [], None


def conclusion(reading: ClauseReading, index: LineIndex) -> Finding:
    """A clause is applied whole or not at all, since one statement may qualify another."""
    findings = [_timed(finding, at, reading) for at, finding in enumerate(reading.findings)]
    touched = {
        name_hash
        for finding in findings
        for option in finding.options[:1]
        for name_hash in lines_touched(option)
    }
    acts = any(finding.steps for finding in findings)
    takes_away = any(
        not isinstance(step, Change) or step.kind in ("delete", "replace") or step.field == "qty"
        for finding in findings
        for step in finding.steps
    )
    for finding in findings:
        # Something that is struck out is the background only of a like change.
        finding.is_recital = finding.is_recital and (
            takes_away or not finding.orders or bool(finding.about)
        )
    # A line that is named beside a change of all may be its exception.
    sweeps = any(isinstance(s, Change) and s.all_but and s.field for f in findings for s in f.steps)
    findings = [
        Finding(spared=finding.spared)
        if not finding.steps
        and (
            finding.is_about(touched)
            or (
                acts
                and (finding.announces or (finding.is_recital and not (sweeps and finding.about)))
            )
        )
        else finding
        for finding in findings
    ]
    result = _combined(findings)
    result.warnings += reading.warnings
    try:
        result.options[0].steps = _without_repeats(result.options[0], index)
    except Unworkable as error:
        result.problem = result.problem or str(error)
    if reading.clause.origin != "text" and not all(
        map(_confirms_itself, reading.facts, reading.findings)
    ):
        result.doubt = (
            result.doubt or "Its figures were read from an image, and no arithmetic confirms them."
        )
    return result


def lines_touched(option: Option) -> set[str]:
    changes = [step for step in option.steps if isinstance(step, Change)]
    touched = {name_hash for change in changes if not change.all_but for name_hash in change.lines}
    return touched | {
        step.target_hash or "" for step in option.steps if not isinstance(step, Change)
    }


def _combined(findings: list[Finding]) -> Finding:
    opened = [finding for finding in findings if finding.is_open]
    choices = islice(product(*(finding.options for finding in findings)), MOST_OPTIONS)
    options = [
        Option(
            [s for part in parts for s in part.steps], [c for part in parts for c in part.claims]
        )
        for parts in choices
    ]
    return Finding(
        options,
        doubt=next((finding.doubt for finding in opened if finding.doubt), None),
        problem=next((finding.problem for finding in opened if finding.problem), None),
        unfamiliar=all(finding.unfamiliar for finding in opened),
        candidates=list(
            dict.fromkeys(name_hash for finding in opened for name_hash in finding.candidates)
        ),
        about=[
            lines
            for finding in opened
            for lines in finding.about or ([] if finding.announces else [set()])
        ],
        in_full=any(finding.in_full for finding in opened),
        orders=any(finding.orders for finding in opened),
        announces=all(finding.announces for finding in opened),
        recited=any(finding.recited for finding in findings),
        spared=set().union(*(finding.spared for finding in findings)),
        unclear_exception=next(
            (f.unclear_exception for f in findings if f.unclear_exception), None
        ),
        warnings=[warning for finding in findings for warning in finding.warnings],
        printed_name=next(
            (finding.printed_name for finding in opened if finding.printed_name), None
        ),
        unbound=[operation for finding in opened for operation in finding.unbound],
        reader=next((finding.reader for finding in findings), Finding().reader),
    )


def _without_repeats(option: Option, index: LineIndex) -> list[Change | Operation]:
    """A clause may say one thing twice: "rises by 2", and then "is now 5"."""
    outcomes: dict[tuple[str, str | None], Line | None] = {}
    steps = []
    for step in _without_double_deletions(option, index):
        if (
            isinstance(step, Change)
            and step.kind in ("set", "move", "percent", "delete")
            and not step.all_but
        ):
            fresh = []
            for line in (
                index.lines[name_hash] for name_hash in step.lines if name_hash in index.lines
            ):
                after = None if step.kind == "delete" else changed(line, step)
                key = line.name_hash, step.field
                if key not in outcomes:
                    fresh.append(line.name_hash)
                if outcomes.setdefault(key, after) != after:
                    raise Unworkable(f"It changes “{line.name}” twice, in different ways.")
            if not fresh:
                continue
            step = step.model_copy(update={"lines": fresh})
        steps.append(step)
    return steps


def _without_double_deletions(option: Option, index: LineIndex) -> list[Change | Operation]:
    """ "A goes, and B takes its place on line 1" is one replacement."""
    changes = [step for step in option.steps if isinstance(step, Change) and not step.all_but]
    deleted = {h for change in changes if change.kind == "delete" for h in change.lines}
    idle = []
    for change in changes:
        lines = index.live(h for h in change.lines if h in index.lines)
        if (
            change.kind == "set"
            and all(changed(line, change) == line for line in lines)
            and deleted.issuperset(change.lines)
        ):
            # It only says how many there were of what goes.
            idle.append(change)
        elif change.kind not in ("delete", "replace") and (
            both := deleted.intersection(change.lines)
        ):
            raise Unworkable(f"It both strikes out “{index.lines[min(both)].name}” and changes it.")
    # "The swap is cancelled, and the plywood comes back" brings it back once.
    restored = {
        s.values.name for s in option.steps if not isinstance(s, Change) and s.action == "ADD"
    }
    idle += [c for c in changes if c.kind == "add" and c.values.name in restored]
    replaced = [change.lines for change in changes if change.kind == "replace"]
    return [
        step
        for step in option.steps
        if step not in idle
        and not (isinstance(step, Change) and step.kind == "delete" and step.lines in replaced)
    ]


def _confirms_itself(facts: Facts, finding: Finding) -> bool:
    """More figures than the change needs, all of which agree; or a line named in words."""
    changes = [step for step in finding.steps if isinstance(step, Change)]
    needed = sum(
        2 if change.kind in ("add", "replace") else change.amount is not None for change in changes
    )
    tokens = facts.statement.passage.tokens
    figures = [
        tokens[value.at].figure
        for value in facts.figures
        if value.role != "old" and value.field != "tax"
    ]
    spelled = sum(
        figure is not None and (figure.spelled or figure.in_words is not None) for figure in figures
    )
    by_number_alone = any(target.exact and target.strength == 9 for target in facts.targets.named)
    return not changes or (
        (not needed or len(figures) + spelled > needed) and not (by_number_alone and not needed)
    )


def _timed(finding: Finding, at: int, reading: ClauseReading) -> Finding:
    """Gives each change the date of its statement, or else the one that its clause states."""
    if not any(option.steps for option in finding.options):
        return finding
    statement = reading.facts[at].statement
    timing = timing_of(statement) or _shared_timing(at, reading)
    options = [
        replace(
            option,
            steps=[
                _dated(step, timing, statement) if isinstance(step, Change) else step
                for step in option.steps
            ],
        )
        for option in finding.options
    ]
    return replace(finding, options=options)


def _shared_timing(at: int, reading: ClauseReading) -> Timing:
    for other, (facts, finding) in enumerate(zip(reading.facts, reading.findings, strict=True)):
        statement = facts.statement
        opens_clause = (
            other == 0
            and not statement.has("topic")
            and reading.facts[at].statement.opening != "sentence"
        )
        stands_alone = (
            not finding.steps
            and not statement.has("topic")
            and not statement.keeps
            and (not statement.has("logistics") or statement.has("from_start", "since"))
        )
        if other != at and (opens_clause or stands_alone) and (timing := timing_of(statement)):
            return timing
    return Timing()


def _dated(change: Change, timing: Timing, statement: Statement) -> Change:
    since = (ending_of(statement) or timing.since) if change.kind == "delete" else timing.since
    dated = change.model_copy(update={"effective": since, "from_start": timing.from_start})
    if change.kind in ("add", "replace") and since and change.values.date_start is None:
        return dated.model_copy(
            update={"values": change.values.model_copy(update={"date_start": since})}
        )
    return dated
