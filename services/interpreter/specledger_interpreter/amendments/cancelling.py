"""An amendment that cancels an earlier one."""

import re

from specledger_common.document import ParsedDocument
from specledger_common.folding import fold_number
from specledger_common.reading import Citation, Context, EarlierAmendment
from specledger_interpreter.amendments.clauses import split_clauses
from specledger_interpreter.amendments.findings import Facts, Finding, Option
from specledger_interpreter.amendments.lexicon import find_cues
from specledger_interpreter.amendments.references import with_references
from specledger_interpreter.amendments.timing import timing_of
from specledger_interpreter.amendments.tokens import Token, starts_sentence, tokenize

_WORD = re.compile(r"[^\W_]+")


def cancelled_amendments(document: ParsedDocument) -> list[Citation]:
    """The earlier amendments that the document may cancel. The reading decides whether it does."""
    large = {at for at, block in enumerate(document.blocks) if len(getattr(block, "rows", ())) > 60}
    found: list[Citation] = []
    for version in split_clauses(document, large):
        for clause in version:
            may_cancel = not clause.is_row and _may_cancel(clause.text)
            tokens = with_references(tokenize(clause.text)) if may_cancel else []
            if any(token.has("void", "end") for token in tokens):
                found += [citation for citation in citations(tokens) if citation not in found]
    return found


def _may_cancel(text: str) -> bool:
    """A quick look at the words alone, since few clauses do."""
    cues = frozenset[str]().union(*find_cues(_WORD.findall(text.lower().replace("ё", "е"))))
    return "amendment" in cues and not cues.isdisjoint(("void", "end"))


def citations(tokens: list[Token]) -> list[Citation]:
    found = []
    for at, token in enumerate(tokens):
        if not token.has("amendment") or any(
            other.has("this") for other in tokens[max(at - 2, 0) : at]
        ):
            continue
        # Its subject may stand before its date: "о пересмотре цен от 25.02.2025".
        subject = not token.labels and any(t.text in ("о", "об") for t in tokens[at + 1 : at + 2])
        dated = [
            place
            for place in range(at + 1, min(at + 6, len(tokens)))
            if tokens[place].has("citing")
        ]
        first = dated[0] if subject and dated else at + 1
        after = tokens[first : first + 2]
        day = (
            after[1].days[0]
            if len(after) == 2 and after[0].has("citing", "of") and after[1].days
            else None
        )
        labels: tuple[str | None, ...] = token.labels or ((None,) if day else ())
        found += [
            Citation(number=label, date=day if len(labels) == 1 else None) for label in labels
        ]
    return found


def read_cancellation(facts: Facts, context: Context) -> Finding | None:
    statement = facts.statement
    cited = citations(statement.tokens) if statement.has("void", "end") else []
    if not cited and is_of_one_just_cited(facts):
        cited = citations(statement.passage.tokens[: statement.places[0]])[-1:]
    cited = [
        one for one in cited if one.number is None or one.number != context.classification.number
    ]
    if not cited or _voids_something_else(facts):
        return None
    earlier = [_find(citation, context.earlier) for citation in cited]
    if None in earlier:
        missing = cited[earlier.index(None)]
        return Finding(
            problem=(
                f"It cancels amendment {missing.number or missing.date}, "
                "which is not among this contract's documents."
            )
        )
    return _undoing([amendment for amendment in earlier if amendment], facts)


def is_of_one_just_cited(facts: Facts) -> bool:
    """ "Оно отменяется", "it is hereby withdrawn"."""
    statement, tokens = facts.statement, facts.statement.passage.tokens
    if statement.has("void") and statement.opening == "comma" and not facts.targets.named:
        # "Соглашение № 2 подписано ошибочно и считается недействительным".
        start = max(at for at in range(statement.places[0]) if starts_sentence(tokens, at))
        is_its_subject = tokens[start].has("amendment") and bool(tokens[start].labels)
        if is_its_subject and not any(token.is_content for token in statement.tokens):
            return True
    return not facts.targets.named and any(
        token.text.lower() in ("оно", "он", "it")
        for at in facts.statement.where("void")
        for token in tokens[max(at - 3, facts.statement.places[0]) : at]
    )


def _voids_something_else(facts: Facts) -> bool:
    """ "The contract, as varied by Amendment 1, is terminated"."""
    tokens = facts.statement.tokens
    first = next(
        (token for token in tokens if token.has("amendment", "contract") and not token.has("this")),
        None,
    )
    named = facts.targets.named and min(target.first for target in facts.targets.named) < min(
        facts.statement.where("amendment"), default=0
    )
    history = any(token.has("added") for token in tokens)
    return bool(named and history) or (
        first is not None and first.has("contract") and facts.statement.has("end")
    )


def _find(citation: Citation, earlier: list[EarlierAmendment]) -> EarlierAmendment | None:
    fitting = [
        amendment
        for amendment in earlier
        if (
            citation.number is None
            or fold_number(citation.number) == fold_number(amendment.number or "")
        )
        and (citation.date is None or amendment.date in (None, citation.date))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _undoing(amendments: list[EarlierAmendment], facts: Facts) -> Finding:
    statement, timing = facts.statement, timing_of(facts.statement)
    when = {"effective": timing.since, "from_start": timing.from_start}
    steps = [
        op.model_copy(update=when) for amendment in reversed(amendments) for op in amendment.undo
    ]
    finding = Finding([Option(list(steps))])
    named = {
        line.name_hash for target in facts.targets.named for line in target.lines + target.gone
    }
    spared = {
        line.name_hash for target in facts.targets.excepted for line in target.lines + target.gone
    }
    kept = [
        op
        for op in steps
        if op.target_hash not in spared and (not named or op.target_hash in named)
    ]
    if len(kept) != len(steps):
        finding.options = [Option(list(kept)), Option(list(steps))]
        if not kept or not (
            statement.has("partly", "except") or statement.references("point", "article")
        ):
            finding.doubt = "It is not clear whether it cancels the whole of the earlier amendment."
    elif (
        not named
        and len(steps) > 1
        and (statement.references("point", "article", "row") or statement.has("partly", "except"))
    ):
        finding.options += [Option([step]) for step in steps]
        finding.doubt = (
            "It cancels a part of an earlier amendment, and "
            "which lines that part changed is not known."
        )
    if changed_since := [name for amendment in amendments for name in amendment.changed_since]:
        finding.problem = (
            f"It cancels an amendment, but “{changed_since[0]}” has been changed again since."
        )
    if statement.has("proviso", "temporary"):
        finding.problem = "The cancellation depends on a condition, or holds only for a time."
    return finding
