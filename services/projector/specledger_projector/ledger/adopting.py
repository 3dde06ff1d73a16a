"""An amendment that cites no number finds its contract by the parties and the contract's date."""

from collections.abc import Iterable, Sequence
from datetime import date

from specledger_projector.ledger import parties
from specledger_projector.ledger.filing import Document, family_of


def is_seeking(document: Document) -> bool:
    said = document.classification
    is_placed = document.named or document.pinned or document.founds or said.contract_number
    return said.kind == "amendment" and not is_placed and meeting_day(document) is not None


def meeting_day(document: Document) -> date | None:
    """The contract's date, for a contract and for an amendment that may be seeking one."""
    said = document.classification
    may_meet = said.kind == "contract" or (said.kind == "amendment" and not said.contract_number)
    return said.contract_date if may_meet and len(said.parties) > 1 else None


def adopted(documents: Iterable[Document]) -> list[Document]:
    """The seeking amendments, each in its family. `documents` are all those of their days."""
    every = list(documents)
    contracts = [each for each in every if each.classification.kind == "contract"]
    return [
        each.model_copy(update={"family": _family(each, contracts)})
        for each in every
        if is_seeking(each)
    ]


def _family(amendment: Document, contracts: Sequence[Document]) -> str | None:
    """With two contracts that fit, it waits for a person."""
    fitting = [each for each in contracts if _fits(each, amendment)]
    families = {each.family for each in fitting if not each.withdrawn}
    families = families or {each.family for each in fitting}
    if len(families) == 1:
        return families.pop()
    return family_of(amendment.id, amendment.classification)


def _fits(contract: Document, amendment: Document) -> bool:
    ours, theirs = contract.classification, amendment.classification
    return meeting_day(contract) == meeting_day(amendment) and (
        parties.shared(theirs.parties, ours.parties, scanned=ours.scanned or theirs.scanned) > 1
    )
