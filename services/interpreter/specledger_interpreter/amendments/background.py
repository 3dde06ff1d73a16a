"""Statements that only lead up to their neighbour's change, or tell of it a second time."""

from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.companions import names_its_purpose
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.findings import Facts, Finding


def settle_background(facts: list[Facts], findings: list[Finding]) -> None:
    """Empties each open finding that a settled one in its own sentence accounts for."""
    _doubt_half_a_transfer(facts, findings)
    _doubt_a_stray_step(facts, findings)
    first = next((at for at, found in enumerate(findings) if found.steps and not found.is_open), 0)
    for at in range(first):
        is_earlier = any(
            later.statement.opening == "sentence" for later in facts[at + 1 : first + 1]
        )
        if is_earlier and findings[at].is_open and _is_small_talk(facts[at]):
            findings[at] = Finding()
    for at, finding in enumerate(findings):
        if not finding.steps or finding.is_open:
            continue
        statement = facts[at].statement
        if any(
            isinstance(s, Change) and s.kind == "delete" and s.all_but and not s.lines
            for s in finding.steps
        ):
            # Once everything has gone, it no longer matters what else does.
            for other, (theirs, found) in enumerate(zip(facts, findings, strict=True)):
                if found.is_open and not (theirs.figures or theirs.statement.has("except", "keep")):
                    findings[other] = Finding()
        if at and statement.opening != "sentence" and findings[at - 1].is_open:
            is_first = facts[at - 1].statement.opening == "sentence"
            if _leads_up(
                facts[at - 1],
                is_said=statement.has("so"),
                is_first=is_first,
                is_and=statement.has("is"),
            ):
                findings[at - 1] = Finding()
        deleted = {h for s in finding.steps if _is_a_deletion(s) for h in getattr(s, "lines", ())}
        for other in (at - 1, at + 1):
            is_beside = 0 <= other < len(findings) and findings[other].is_open
            if is_beside and (
                _tells_of(deleted, facts[other], is_later=other > at)
                or _strikes_the_same(deleted, findings[other])
            ):
                findings[other] = Finding()


def _is_small_talk(facts: Facts) -> bool:
    """An opening sentence that has one word of some line's name, and neither figure nor order."""
    statement, mentions = facts.statement, facts.statement.mentions
    is_slight = all(len(m.hits) == 1 and not (m.whole or m.exact) for m in mentions)
    orders = statement.has(
        "delete",
        "void",
        "end",
        "unsupplied",
        "lapsing",
        "not",
        "replace",
        "rename",
        "spec",
        "row",
        "factor",
    )
    return is_slight and not (facts.figures or orders)


def _is_a_deletion(step: object) -> bool:
    return isinstance(step, Change) and step.kind == "delete" and not step.all_but


def _leads_up(facts: Facts, *, is_said: bool, is_first: bool, is_and: bool) -> bool:
    """ "We have taken one more floor, so cleaning rises to 5" orders only the second thing."""
    statement = facts.statement
    if any(value.role in ("old", "to") for value in facts.values) or statement.has("row"):
        return False
    if is_said:
        return all(target.doubt for target in facts.targets.named) and not statement.has("spec")
    is_past = any(
        t.text == "been" or t.text.endswith(("ен", "ён", "ена", "ены")) for t in statement.tokens
    )
    if is_first and is_past and facts.targets.named:
        return all(names_its_purpose(t, facts) for t in facts.targets.named if t.lines)
    # "With two more partners in scope, ...": it counts something that no line does.
    is_fronted = is_first and statement.tokens[0].has("fronting") and not statement.has("is")
    is_fronted = is_fronted or (
        is_first and is_and and not statement.has(*ACTIONS, "put", "supply")
    )
    is_foreign = all((value.unit or "?").startswith("?") for value in facts.figures)
    return is_fronted and is_foreign and not statement.mentions


def _tells_of(deleted: set[str], facts: Facts, *, is_later: bool) -> bool:
    """ "The analysers are scrapped, and their calibration is dropped" strikes out one line."""
    statement, named = facts.statement, facts.targets.named
    is_of_them = bool(named) and all(
        deleted.intersection(line.name_hash for line in target.lines) for target in named
    )
    if not is_of_them or facts.figures or any(token.quote for token in statement.tokens):
        return False
    is_a_remark = is_later and statement.opening == "comma" and statement.has("modal")
    is_vague = any(len(target.lines) > 1 for target in named)
    return statement.has("pronoun") if is_vague else is_a_remark and not statement.has("and")


def _strikes_the_same(deleted: set[str], finding: Finding) -> bool:
    """Its one reading strikes out just the lines that its neighbour lists by number."""
    steps = [step for option in finding.options for step in option.steps]
    is_one = len(steps) == 1 and _is_a_deletion(steps[0]) and not finding.problem
    return is_one and len(deleted) > 1 and set(getattr(steps[0], "lines", ())) == deleted


def _doubt_half_a_transfer(facts: list[Facts], findings: list[Finding]) -> None:
    """In "80 hours come off A and go to B", B cannot be left as it was."""
    for at, later in enumerate(facts[1:], 1):
        falls = [s for s in findings[at - 1].steps if isinstance(s, Change) and s.kind == "move"]
        statement = later.statement
        is_joined = statement.opening == "comma" and statement.tokens[0].has("and")
        if not (falls and is_joined) or findings[at].steps or statement.keeps:
            continue
        if other := [m for m in statement.mentions if m.lines.isdisjoint(falls[0].lines)]:
            words = statement.passage.words(other[0].first, other[0].last)
            findings[at].doubt = findings[at].doubt or (
                f"It also names “{words}”, and it is not clear what happens to that line."
            )


def _doubt_a_stray_step(facts: list[Facts], findings: list[Finding]) -> None:
    """A rise with no subject of its own is that of the line before it."""
    for at, own in enumerate(facts[1:], 1):
        statement, named = own.statement, facts[at - 1].targets.named
        is_bare = not any(
            t.is_content or t.has("topic", "logistics", "total", "sum", "cost", "tax", "name")
            for t in statement.tokens
        )
        is_a_step = statement.has("up", "down") and any(v.role == "by" for v in own.figures)
        is_idle = not (findings[at].steps or findings[at].is_open)
        if is_bare and is_a_step and is_idle and named and statement.opening != "sentence":
            findings[at].doubt = f"It names no line, and may mean “{named[0].words}”."
