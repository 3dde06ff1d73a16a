"""Reads a line that is added, restored, replaced or renamed in prose."""

import re
from dataclasses import replace

from specledger_common.folding import fold_name
from specledger_common.lines import Line, LineValues
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.cues import FIELDS
from specledger_interpreter.amendments.effects import neighbour
from specledger_interpreter.amendments.figures import read_figures
from specledger_interpreter.amendments.findings import Facts, Finding
from specledger_interpreter.amendments.names import (
    Name,
    is_heading,
    is_known,
    quoted_names,
    unquoted_name,
)
from specledger_interpreter.amendments.new_lines import line_values
from specledger_interpreter.amendments.noun_phrases import is_a_name
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import tokenize
from specledger_interpreter.amendments.verifier import verify
from specledger_interpreter.lemmas import analyse

_QUOTED = re.compile(r'[«“"]([^«»“”"]+)[»”"]')
_SWAPS = ("replace", "instead", "rename", "restate")


def read_new_name(facts: Facts, vacated: Line | None) -> Finding | None:
    """None where the statement names nothing new. `vacated` was deleted earlier in the clause."""
    statement = facts.statement
    if restored := _restored(facts):
        return restored
    name = _new_name(facts)
    money = [value for value in facts.values if value.kind == "money"]
    if name is None or (
        money
        and facts.targets.named
        and not quoted_names(facts)
        and all(value.role == "by" for value in money)
    ):
        return None
    if not is_a_name(name.text):
        return None
    names_a_line = any(target.lines and not target.doubt for target in facts.targets.named)
    facts = without(name, facts)
    former = [target for target in facts.targets.named if target.lines]
    is_priced = any(value.kind == "money" for value in facts.values) or statement.has("free")
    is_quoted = any(token.quote for token in statement.passage.tokens[name.first : name.last + 1])
    if not (is_priced or is_quoted or statement.has("rename", "wording")):
        if not statement.has("replace") or statement.has("logistics"):
            return None
        name.marked = False
    if not (is_priced or is_quoted or statement.has("rename")) and statement.has("instead"):
        name.marked = False
    deletes = statement.has("delete", "void") and statement.has("add", "put")
    becomes = (
        is_quoted
        and statement.has("set", "wording")
        and former[:1]
        and former[0].first < name.first
    )
    swaps = (
        statement.has("replace", "restate")
        or _is_instead_of_a_thing(facts)
        or (statement.has("rename") and not statement.has("add"))
    )
    if former and (
        swaps or deletes or ((becomes or statement.has("wording")) and not statement.has("add"))
    ):
        return _unsure_of(name, _succession(facts, name, former))
    if not is_priced or (not name.marked and names_a_line):
        return None
    is_moved = bool(money) and all(value.role in ("to", "old") for value in money)
    if not is_quoted and is_moved and statement.has("up", "down") and not statement.has("add"):
        return None
    if not is_quoted and _adds_to_a_clause(facts):
        is_aside = any(token.has("topic") for token in statement.passage.tokens)
        return Finding() if is_aside else None
    if statement.has("add", "put", "extra", "again", "replace", "instead") or not former:
        return _unsure_of(name, _addition_or_swap(facts, name, vacated))
    return None


def _is_instead_of_a_thing(facts: Facts) -> bool:
    """ "239 000 вместо 212 500" swaps two figures, and no lines."""
    olds = [value.at for value in facts.values if value.role == "old" and value.unit != "name"]
    places = facts.statement.where("instead")
    if not places:
        return facts.statement.has("instead")
    after = facts.statement.passage.tokens[places[-1] + 1 : places[-1] + 4]
    is_of_a_figure = any(t.has(*FIELDS) for t in after) and not any(t.has("name") for t in after)
    return not is_of_a_figure and not any(0 < old - places[-1] <= 2 for old in olds)


def _adds_to_a_clause(facts: Facts) -> bool:
    """An amount alone, in words that are added to a clause and not to the specification."""
    cues = {cue for token in facts.statement.passage.tokens for cue in token.cues}
    is_an_amount = all(v.kind == "money" and not v.each and not v.period for v in facts.figures)
    return (
        is_an_amount
        and "article" in cues
        and cues.isdisjoint(("spec", "annex", "row", "goods", "table"))
    )


def without(name: Name, facts: Facts) -> Facts:
    """The facts, less the figures and mentions that are parts of the new name."""
    span = range(name.first, name.last + 1)
    targets = replace(facts.targets, named=[t for t in facts.targets.named if t.first not in span])
    return replace(
        facts, values=[value for value in facts.values if value.at not in span], targets=targets
    )


def _new_name(facts: Facts) -> Name | None:
    statement = facts.statement
    quoted = [name for name in quoted_names(facts) if not is_heading(name, facts)]
    if new := [
        name for name in quoted if not is_known(name, facts) or _is_priced_anew(name, facts)
    ]:
        return new[-1] if statement.has(*_SWAPS) else new[0]
    if len(quoted) == 2 and statement.has(*_SWAPS, "wording"):
        return quoted[1]
    is_retitled = statement.has("wording") and statement.has("set") and not facts.figures
    if (
        (statement.has("replace", "rename", "instead") or is_retitled)
        and facts.targets.named
        and not quoted[1:]
    ):
        return _successor(facts)
    if (
        statement.has("restate")
        and not quoted
        and any(target.exact for target in facts.targets.named)
    ):
        # A restated row prints its name again, and that may be a new one.
        name = unquoted_name(facts, after=max(statement.where("restate"), default=0))
        if name and statement.passage.tokens[name.first].has(*FIELDS):
            return None
        return name if name and name.marked and not is_known(name, facts) else None
    is_total = statement.has("total") and all(
        value.kind in ("money", "percent") for value in facts.figures
    )
    if (
        quoted
        or is_total
        or not (
            statement.has("add", "put", "extra", "replace", "instead") or _gives_a_free_row(facts)
        )
    ):
        return None
    name = unquoted_name(facts)
    return name if name and (not is_known(name, facts) or _is_priced_anew(name, facts)) else None


def _gives_a_free_row(facts: Facts) -> bool:
    """ "New item 6, Base repair, 310 at $68", where there is no item 6."""
    is_free = any(m.label and not m.lines for m in facts.statement.mentions)
    return is_free and facts.statement.has("new") and len(facts.figures) > 1


def _is_priced_anew(name: Name, facts: Facts) -> bool:
    """An added "Cable" at its own price is not more of "Cable, armoured"."""
    prices = {line.price for line in facts.targets.lines}
    money = [
        value for value in facts.values if value.kind == "money" and value.role in ("plain", "to")
    ]
    adds = facts.statement.has("add") and not facts.statement.has("up", "down", "set", *_SWAPS)
    return (
        adds
        and name.marked
        and bool(money)
        and money[0].field != "total"
        and all(v.amount not in prices for v in money)
    )


def _successor(facts: Facts) -> Name | None:
    """The unquoted new name in "A is replaced by B", or in "B instead of A"."""
    statement, old = facts.statement, facts.targets.named[0]
    is_of_figures = {"old", "to"} <= {value.role for value in facts.values}
    is_instead = any(
        v.role == "old" and v.at - at in range(1, 5)
        for at in statement.where("instead")
        for v in facts.values
    )
    if (
        (is_of_figures or is_instead)
        and not statement.has("wording")
        and not (statement.has("rename") and statement.has("and"))
    ):
        return None
    name = unquoted_name(
        facts, after=max(old.last, min(statement.where("replace", "rename", "instead"), default=0))
    )
    lead = statement.passage.tokens[max(name.first - 3, 0) : name.first] if name else []
    if name and not is_known(name, facts) and not any(token.has("code") for token in lead):
        return name
    name = unquoted_name(facts)
    return name if name and name.last < old.first and statement.has("instead") else None


def _unsure_of(name: Name, finding: Finding) -> Finding:
    if name.marked or finding.is_open:
        return finding
    reason = f"It does not set off the new line's name, which seems to be “{name.text}”."
    # A total shows that a line came, but not that one stray word is its name.
    is_likely = analyse(name.text.split()[0]).nominative and not (
        name.first == name.last and any(getattr(step, "lines", None) for step in finding.steps)
    )
    is_likely = is_likely and not any(token.has(*FIELDS) for token in tokenize(name.text))
    return replace(finding, doubt=reason, problem=None if is_likely else reason, unfamiliar=True)


def _restored(facts: Facts) -> Finding | None:
    gone = [target for target in facts.targets.named if target.gone and not target.lines]
    if (
        len(gone) != 1
        or not facts.statement.has("add", "again", "put")
        or any(t.lines for t in facts.targets.named)
    ):
        return None
    target = gone[0]
    is_another = target.doubt or (
        target.exact and any(not is_known(n, facts) for n in quoted_names(facts))
    )
    if is_another and not (
        facts.statement.has("again") and not facts.statement.has("name") and target.exact
    ):
        return None
    if len({fold_name(line.name) for line in target.gone}) > 1:
        return None
    line = target.gone[-1]
    stated = line_values(facts, line.name, line)
    carried = {
        name: getattr(line, name)
        for name in ("code", "unit", "section", "billing_period", "details")
    }
    return verify([Change(kind="add", values=LineValues(**carried | stated.stated()))], facts)


def _addition(facts: Facts, name: str, vacated: Line | None) -> Finding:
    values = line_values(facts, name, vacated)
    if vacated:
        values = LineValues(
            **{"number": vacated.number, "section": vacated.section} | values.stated()
        )
    beside = facts.statement.has("row") and facts.statement.has("add") and values.number is not None
    finding = verify([Change(kind="add", values=values, beside_namesake=beside)], facts)
    model = neighbour(values.section, facts.index)
    is_counted = any(value.kind in ("count", "bare") for value in facts.values) or vacated
    if (
        not is_counted
        and any(v.each and not v.period for v in facts.figures)
        and values.qty == 1
        and _has_a_stray_number(facts)
    ):
        finding.doubt = finding.doubt or f"It gives no quantity for “{name}”."
    if (
        model
        and model.periods
        and values.periods is None
        and values.sum is None
        and values.billing_period not in (None, "once")
    ):
        longer = Change(kind="add", values=values.model_copy(update={"periods": model.periods}))
        finding.options.insert(0, verify([longer], facts).options[0])
        finding.doubt = finding.doubt or f"It does not say for how many months “{name}” is added."
    return finding


def _succession(facts: Facts, name: Name, former: list[Target]) -> Finding:
    statement = facts.statement
    lines = [line for target in former for line in target.lines[:1]]
    hashes = [line.name_hash for line in lines]
    priced = any(value.kind == "money" or value.role != "old" for value in facts.figures)
    is_renaming = statement.has("rename", "wording") or not (
        priced or statement.has(*_SWAPS, "delete", "void")
    )
    # "Слова ... заменить словами ..., цифры ... цифрами ..." edits one row.
    is_edited = statement.has("wording") and all(v.role in ("old", "to") for v in facts.figures)
    if is_renaming and priced and statement.has("extra", "add", "put") and not is_edited:
        return Finding(problem=f"It does not say that “{name.text}” is a new line.")
    if is_renaming and (
        is_edited or not (priced and statement.has("replace", "instead", "restate"))
    ):
        renaming = Change(
            kind="rename", lines=hashes, values=LineValues(name=_reworded(lines[0], name, facts))
        )
        figures = read_figures(facts) if priced else None
        changes = [
            *(step for step in (figures.steps if figures else ()) if isinstance(step, Change)),
            renaming,
        ]
    else:
        changes = [
            Change(kind="replace", lines=hashes, values=line_values(facts, name.text, lines[0]))
        ]
    finding = verify(changes, facts)
    if len(former) > 1 and not all(target.exact for target in former):
        finding.doubt = (
            finding.doubt
            or f"It is not clear that both “{former[0].words}” and “{former[1].words}” go."
        )
    finding.candidates = [line.name_hash for target in former for line in target.lines]
    return finding


def _reworded(line: Line, name: Name, facts: Facts) -> str:
    """ "Слово «синяя» заменить словом «чёрная»" changes a part of the name."""
    passage = facts.statement.passage
    others = _QUOTED.findall(passage.text[: passage.tokens[name.first].start])
    part = others[-1] if others and facts.statement.has("replace", "instead") else None
    is_part = part and part in line.name and part != line.name and not name.text[0].isupper()
    return line.name.replace(part, name.text, 1) if part and is_part else name.text


def _addition_or_swap(facts: Facts, name: Name, vacated: Line | None) -> Finding:
    """What comes "in its place" takes that of a line just struck out, or named in the reason."""
    statement = facts.statement
    if not statement.has("replace", "instead"):
        return _addition(facts, name.text, None)
    asides = [m for m in statement.passage.mentions if m.aside and m.last < name.first]
    lines = facts.index.live(h for mention in asides for h in mention.lines)
    if vacated or not lines:
        return _addition(facts, name.text, vacated)
    mention = asides[0]
    words = statement.passage.words(mention.first, mention.last)
    former = Target(words, mention.first, mention.last, lines, [], strength=len(mention.hits))
    former.doubt = None if mention.whole else f"It is not clear that “{words}” names a line."
    facts = replace(facts, targets=replace(facts.targets, named=[former]))
    return _succession(facts, name, [former])


def _has_a_stray_number(facts: Facts) -> bool:
    """It was taken for a label, and may be the count."""
    return any(
        (token.kind == "label" and not token.quote) or (token.labels and token.has("spec"))
        for token in facts.statement.tokens
    )
