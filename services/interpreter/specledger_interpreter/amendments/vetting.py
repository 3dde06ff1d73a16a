"""What a model's changes to one statement must meet, beyond what the verifier asks of any reader.

Code takes names from the text and proposes each change once. A model need not do either, and must
not talk code out of a fault that code has found.
"""

from dataclasses import replace
from decimal import Decimal

from specledger_common.folding import fold_name
from specledger_common.lines import Line, LineValues, computed_sum
from specledger_interpreter.amendments.arithmetic import Unworkable, changed
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.doubtful_additions import counts_by_another_line
from specledger_interpreter.amendments.effects import lines_of
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.index import LineIndex
from specledger_interpreter.amendments.names import quoted_names, unquoted_name
from specledger_interpreter.amendments.new_lines import line_values
from specledger_interpreter.amendments.removals import DELETING
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.support import units_of
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.amendments.verifier import verify
from specledger_interpreter.lemmas import analyse, lemma

# Smaller quantities are too often equal by chance for an old value to single out a line.
_TELLING_QUANTITY = 10
_WITHIN_A_NAME = ",()-–/"
# The vocabulary knows the "warranty" of "Extended warranty" and the "box" of "Bento box".
_NOUNS = ("topic", "logistics", "unit", "qty", "cost")


def vetted(changes: list[Change], facts: Facts, own: Finding) -> Finding:
    """`own` is what code made of the statement."""
    if not changes:
        return _without_changes(facts, own)
    finding = vetted_alone(changes, facts)
    if finding.steps and not _is_blind(own, facts):
        standing = _standing_problem(changes, own)
        if own.about and not own.steps:
            # Code only suggested the change, so a total may still confirm it.
            finding.doubt = finding.doubt or standing
        else:
            finding.problem = finding.problem or standing
        finding.doubt = finding.doubt or _standing_doubt(changes, own, facts)
    return finding


def vetted_alone(changes: list[Change], facts: Facts) -> Finding:
    """Whatever code made of the statement."""
    if line := _struck_and_changed(changes, facts.index):
        return Finding(problem=f"It both strikes out “{line.name}” and changes it.")
    finding = verify(changes, _anchored_by_quantity(changes, facts))
    # No total shows that a new name was left out.
    drops_name = facts.statement.has("rename") and not any(c.values.name for c in changes)
    if finding.doubt and (drops_name or not all(_a_total_can_confirm(c, facts) for c in changes)):
        finding.problem = finding.problem or finding.doubt
    finding.problem = finding.problem or _fault(changes, facts)
    return finding


def name_span(name: str, statement: Statement) -> list[int] | None:
    """The positions at which the statement prints the name."""
    span = _span_of(fold_name(name), statement.tokens)
    return statement.places[span] if span else None


def overlap(changes: list[Change], index: LineIndex) -> str | None:
    """A change to "all lines" that is given twice would be applied twice."""
    sweeps = [change for change in changes if change.all_but and change.field]
    reached = [(c.field, line.name_hash) for c in sweeps for line in lines_of(c, index)]
    return "The model changes the same lines twice." if len(set(reached)) < len(reached) else None


def _struck_and_changed(changes: list[Change], index: LineIndex) -> Line | None:
    struck = [
        line for c in changes if c.kind in ("delete", "replace") for line in lines_of(c, index)
    ]
    altered = {line.name_hash for c in changes if c.field for line in lines_of(c, index)}
    return next((line for line in struck if line.name_hash in altered), None)


def _is_blind(own: Finding, facts: Facts) -> bool:
    """Code saw no line named, and merely tried the figures on each."""
    tries = [
        isinstance(step, Change) and step.field is not None and len(step.lines) == 1
        for step in own.steps
    ]
    return own.is_open and not facts.targets.named and bool(tries) and all(tries)


def _without_changes(facts: Facts, own: Finding) -> Finding:
    """ "Changes no line" is believed only of words with no figure, no line and no sign of one."""
    if own.steps:
        unread = "The model did not account for all of the clause."
        return replace(own, doubt=own.doubt or unread, options=[Option()])
    acts = facts.statement.has("delete", "void", "end", "up", "down")
    is_stray = own.is_recital and not (facts.figures or facts.targets.named or acts)
    return Finding() if is_stray else own


def _standing_problem(changes: list[Change], own: Finding) -> str | None:
    """Code's problem stands where it read the same change, or one that no model can express."""
    steps = [step for option in own.options for step in option.steps]
    ours = {(step.kind, *step.lines) for step in steps if isinstance(step, Change)}
    is_same = any((c.kind, *c.lines) in ours and not c.values.name for c in changes)
    return own.problem if is_same or not all(isinstance(s, Change) for s in steps) else None


def _standing_doubt(changes: list[Change], own: Finding, facts: Facts) -> str | None:
    if not own.is_open and not own.steps and not any(option.claims for option in own.options):
        return "The rules find that this changes no line."
    if own.announces and not own.steps:
        # Code doubts that the statement orders anything at all.
        return own.doubt
    deletes = any(change.kind == "delete" for change in changes)
    is_risky = deletes or any(_may_be_a_batch(change, facts) for change in changes)
    return own.doubt if own.steps and (is_risky or not own.unfamiliar) else None


def _may_be_a_batch(change: Change, facts: Facts) -> bool:
    """ "25 tonnes have been supplied" tells of a part of the quantity."""
    lines = lines_of(change, facts.index) if change.field == "qty" else []
    is_less = any((change.amount or 0) < (line.qty or 0) for line in lines)
    is_of_a_part = facts.statement.has("supply", "logistics", "threshold", "ordinal", "portion")
    return change.kind == "set" and is_less and is_of_a_part


def _a_total_can_confirm(change: Change, facts: Facts) -> bool:
    """A total shows how much changed, but not which line or field where two come to the same."""
    if change.kind in ("add", "renumber", "tax_rate"):
        return True
    if change.kind == "rename" or (change.amount is not None and not _fits_figure(change, facts)):
        return False
    named = {line.name_hash for line in facts.targets.lines}
    if change.kind == "delete" and not named and not facts.statement.has(*DELETING):
        return False
    if change.all_but or (named and not named.issuperset(change.lines)):
        return change.all_but
    rivals = facts.targets.lines or facts.index.live()
    moves = {line.name_hash: _move_of_sum(line, change) for line in rivals}
    others = {move for name_hash, move in moves.items() if name_hash not in change.lines}
    return all(moves.get(name_hash) not in {None, *others} for name_hash in change.lines)


def _fits_figure(change: Change, facts: Facts) -> bool:
    source = [value for value in facts.values if value.amount == abs(change.amount or 0)]
    if change.kind == "percent":
        of_quantity = change.field == "qty"
        return any(v.kind == "percent" and (v.field == "qty") == of_quantity for v in source)
    kinds = ("money",) if change.field in ("price", "sum") else ("count", "bare")
    return any(value.kind in kinds for value in source)


def _move_of_sum(line: Line, change: Change) -> Decimal | None:
    def sum_of(values: Line) -> Decimal:
        return values.sum or computed_sum(values) or Decimal(0)

    if change.amount is None or change.field is None:
        return -sum_of(line) or None
    try:
        return sum_of(changed(line, change)) - sum_of(line) or None
    except Unworkable:
        return None


def _fault(changes: list[Change], facts: Facts) -> str | None:
    tokens = facts.statement.tokens
    if wrong := next((t for t in tokens if t.figure and t.figure.words_disagree), None):
        return f"The digits and the words of “{wrong.text}” differ."
    summed = [line for c in changes if c.field == "sum" for line in lines_of(c, facts.index)]
    if rated := next((line for line in summed if line.price and line.sum is None), None):
        return f"The model gives a sum to “{rated.name}”, which has only a rate."
    if whole := _whole_taken_for_its_part(changes, facts):
        return f"It is not clear what {whole} stands for."
    if all(change.field for change in changes) and _gives_way(facts):
        return "It also speaks of a replacement or a new name that could not be placed."
    if unsure := next((c.values.sum for c in changes if _may_be_a_price(c.values, facts)), None):
        return f"It is not clear what {unsure:f} stands for."
    names = [change.values.name for change in changes if change.values.name]
    if any(change.kind == "add" for change in changes) and counts_by_another_line(facts):
        return "It counts the new line by another line."
    if len(set(map(fold_name, names))) < len(names):
        return "The model gives one name to two lines."
    unclear = next((name for name in names if not _is_whole_name(name, facts)), None)
    return unclear and f"It does not set off the new line's name, which seems to be “{unclear}”."


def _whole_taken_for_its_part(changes: list[Change], facts: Facts) -> str | None:
    """ "Of the two gates, only one is installed" does not set their number to two."""
    tokens = facts.statement.passage.tokens
    taken = {change.amount for change in changes if (change.kind, change.field) == ("set", "qty")}
    for value in (value for value in facts.values if value.amount in taken):
        before = range(max(value.at - 2, 0), value.at)
        if any(tokens[at].has("among") and starts_sentence(tokens, at) for at in before):
            return value.text
    return None


def _may_be_a_price(new: LineValues, facts: Facts) -> bool:
    """The model takes for the sum of several units what code would take for the price of one."""
    if new.price is not None or new.sum is None or new.qty in (None, 1):
        return False
    return line_values(facts, new.name or "").price == new.sum


def _gives_way(facts: Facts) -> bool:
    """ "Instead of the buffet lunch", with no old figure in between."""
    tokens = facts.statement.passage.tokens
    leads = (tokens[max(target.first - 2, 0) : target.first] for target in facts.targets.named)
    return any(
        any(token.has("instead") for token in lead) and not any(token.figure for token in lead)
        for lead in leads
    )


def _is_whole_name(name: str, facts: Facts) -> bool:
    """It is marked off in the text, or else runs from one clear boundary to another."""
    wanted = fold_name(name)
    seen = [*quoted_names(facts), unquoted_name(facts)]
    known = [line.name for target in facts.targets.named for line in target.gone]
    if wanted in map(fold_name, [*known, *(each.text for each in seen if each and each.marked)]):
        return True
    tokens = facts.statement.tokens
    span = _span_of(wanted, tokens)
    if span is None:
        return False
    first = tokens[span.start]
    if first.quote:
        quoted = [token for token in tokens if token.quote == first.quote and token.kind != "mark"]
        return quoted == [token for token in tokens[span] if token.kind != "mark"]
    if any(token.has(*ACTIONS) or token.quote for token in tokens[span]):
        return False
    before, after = tokens[: span.start][::-1], tokens[span.stop :]
    # A capital in the middle of a sentence opens a name.
    opens = first.text.istitle() and bool(before) and before[0].text.islower()
    return analyse(wanted.split()[0]).nominative and not (
        (_goes_on(before) and not opens) or _goes_on(after) or _goes_on_in_digits(after)
    )


def _span_of(wanted: str, tokens: list[Token]) -> slice | None:
    """A Russian name may stand there in any grammatical case."""

    def base(text: str) -> str:
        return " ".join(word if word.isascii() else lemma(word) for word in text.split())

    wanted, words = base(wanted), [base(fold_name(token.text)) for token in tokens]
    for first in (at for at, word in enumerate(words) if word and wanted.startswith(word)):
        for last in range(first, len(words)):
            if " ".join(filter(None, words[first : last + 1])) == wanted:
                return slice(first, last + 1)
    return None


def _goes_on(beside: list[Token]) -> bool:
    """The nearest word on this side may be a part of the name."""
    word = next((token for token in beside if token.text not in _WITHIN_A_NAME), None)
    if word is None or word.kind != "word":
        return False
    if word is beside[0] and word.text.isascii() and word.has(*_NOUNS):
        return True
    return word.has("name") or (word.is_content and analyse(word.text).part != "verb")


def _goes_on_in_digits(after: list[Token]) -> bool:
    """The "4 dock" of "Thunderbolt 4 dock" counts nothing."""
    if len(after) < 2 or after[0].kind not in ("label", "figure"):
        return False
    figure = after[0].figure
    return figure is None or (not figure.currency and after[1].is_content)


def _anchored_by_quantity(changes: list[Change], facts: Facts) -> Facts:
    """A line called by another name is the only one with the stated old quantity, in that unit."""
    change, live = changes[0], facts.index.live()
    if len(changes) > 1 or change.field != "qty" or facts.targets.named or change.all_but:
        return facts
    if any(token.quote or token.has("name") for token in facts.statement.tokens):
        return facts
    units = {(value.unit or "").lstrip("?") for value in facts.values}
    for old in (value for value in facts.values if value.role == "old" and value.kind != "money"):
        lines = [line for line in live if line.qty == old.amount >= _TELLING_QUANTITY]
        if len(lines) == 1 and _is_unit(lines[0].unit, units):
            target = Target(old.text, old.at, old.at, lines, [])
            return replace(facts, targets=replace(facts.targets, named=[target]))
    return facts


def _is_unit(unit: str | None, stated: set[str]) -> bool:
    spellings = units_of(unit) | {analyse(unit).stem} if unit else frozenset()
    return any(word in spellings or analyse(word).stem in spellings for word in stated if word)
