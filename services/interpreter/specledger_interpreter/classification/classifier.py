"""Says what a document is, and which contract it belongs to."""

from specledger_common.document import ParsedDocument
from specledger_common.reading import Classification
from specledger_interpreter.amendments import cancelled_amendments
from specledger_interpreter.classification.dating import Dates, Dating
from specledger_interpreter.classification.deeds import first_cited, title_of
from specledger_interpreter.classification.kinds import UNREAD, verdict_on, verdict_on_untitled
from specledger_interpreter.classification.numbering import Numbering
from specledger_interpreter.classification.standing import stands_alone
from specledger_interpreter.classification.text import Text
from specledger_interpreter.passages import Habits, habits_of


def classify(document: ParsedDocument) -> Classification:
    text, habits = Text(document), habits_of(document)
    title = title_of(text)
    if title is None:
        number, cited, is_alone = None, first_cited(text), False
        verdict = verdict_on_untitled(text)
    else:
        numbering = Numbering(text.head, text.top, text.lines, title)
        is_alone = stands_alone(text, title, numbering)
        cited = numbering.of_contract() if is_alone else numbering.cited()
        number = cited if is_alone else numbering.of_amendment(cited)
        verdict = verdict_on(text, title, is_alone=is_alone, contract=cited)
    if verdict.kind == "other" and document.unread_pages:
        verdict = UNREAD
    dating = Dating(text.head, len(text.top), title, number, habits.day_first, bool(cited), cited)
    dates = dating.read(text.lines, is_contract=is_alone)
    return Classification(
        **verdict._asdict(),
        title=text.head[title.line][:200] if title else None,
        number=number,
        date=dates.own,
        contract_number=cited,
        contract_date=dates.own if is_alone else dates.contract,
        parties=text.parties,
        language=habits.language,
        cancels=cancelled_amendments(document) if verdict.kind == "amendment" else [],
        scanned=any(block.origin != "text" for block in document.blocks),
        warnings=[*document.warnings, *_date_warnings(dates, habits)],
    )


def _date_warnings(dates: Dates, habits: Habits) -> list[str]:
    if dates.is_borrowed:
        return [f"Its only date, {dates.own}, is taken for its own, but may be the contract's."]
    if not dates.guessed or habits.is_order_known:
        return []
    return [
        f"Nothing shows whether the day or the month is first in {dates.guessed}. "
        f"It is read as {dates.own}."
    ]
