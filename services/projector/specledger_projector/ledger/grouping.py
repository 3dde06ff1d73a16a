"""From the documents of one number to contracts: namesakes are told apart by date and parties."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date

from specledger_common.reading import Party
from specledger_common.values import digest
from specledger_projector.ledger import parties
from specledger_projector.ledger.filing import NUMBERLESS, Document

# An amendment may cite the day of signing or the day of effect; a namesake is a year away.
DATE_TOLERANCE_DAYS = 45
_UNIQUE_DIGITS = 4


@dataclass
class Group:
    id: str
    # The contract's own files, or what an operator started it from. The first gave the id.
    founders: list[Document]
    amendments: list[Document] = field(default_factory=list)
    # Parties that amendments brought in.
    newcomers: list[Party] = field(default_factory=list)
    # The ids that it had, or would have, with another founder first.
    ids: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    @property
    def live(self) -> bool:
        return not all(founder.withdrawn for founder in self.founders)

    @property
    def head(self) -> Document:
        """The founder that says most reliably what the contract is."""
        return min(
            self.founders,
            key=lambda each: (
                each.withdrawn,
                each.classification.kind != "contract",
                each.founds,
                each.classification.scanned,
            ),
        )

    @property
    def date(self) -> date | None:
        dates = (each.classification.contract_date for each in (self.head, *self.founders))
        return next(filter(None, dates), None)

    @property
    def parties(self) -> list[Party]:
        return [*self.head.classification.parties, *self.newcomers]


@dataclass(frozen=True)
class Stray:
    """A document with no contract: none fits, or several do."""

    document: Document
    fitting: list[Group]


def group_documents(
    tenant: str, family: str, documents: Iterable[Document], apart: Collection[str]
) -> tuple[list[Group], list[Stray]]:
    """`apart` holds the documents that a person has said are no copy of another."""
    groups: list[Group] = []
    rest = []
    for document in sorted(documents, key=lambda each: (each.read_at, each.id)):
        if document.classification.kind == "contract" or document.founds:
            _found(groups, digest(tenant, family, document.id), document, document.id in apart)
        else:
            rest.append(document)
    strays = []
    for document in sorted(rest, key=lambda d: (d.classification.date or date.max, d.arrival)):
        fitting = _fitting(groups, document)
        if len(fitting) == 1:
            _attach(fitting[0], document)
        else:
            strays.append(Stray(document, fitting))
    return groups, strays


def _found(groups: list[Group], id: str, document: Document, apart: bool) -> None:
    same = [] if apart else [g for g in groups if document.pinned in g.ids or _fits(g, document)]
    same.sort(key=lambda group: document.pinned not in group.ids)
    if not same:
        same = [Group(id, [])]
        groups.extend(same)
    same[0].founders.append(document)
    same[0].ids.add(id)


def _fitting(groups: list[Group], document: Document) -> list[Group]:
    if pinned := [group for group in groups if document.pinned in group.ids]:
        return pinned
    fitting = [group for group in groups if _fits(group, document)]
    if not fitting and document.named:
        fitting = groups
    if not fitting and _needs_no_date(document):
        fitting = [group for group in groups if _same_parties(group, document)]
    if len(fitting) > 1:
        fitting = [group for group in fitting if group.live] or fitting[:1]
    if len(fitting) > 1 and (cited := document.classification.contract_date):
        fitting = [group for group in fitting if group.date == cited] or fitting
    return fitting


def _fits(group: Group, document: Document) -> bool:
    said = document.classification
    if said.contract_date and (own := group.date):
        # With no number, the date is all that tells two contracts of the same parties apart.
        numberless = (document.family or "").startswith(NUMBERLESS)
        if abs((said.contract_date - own).days) > (0 if numberless else DATE_TOLERANCE_DAYS):
            return False
    return _same_parties(group, document)


def _needs_no_date(document: Document) -> bool:
    """Two firms use "No. 15" again each year, but not a long number.

    With no date of its own, the one that it seems to cite may be that, so its place is in doubt.
    """
    said = document.classification
    digits = sum(char.isdigit() for char in said.contract_number or "")
    return digits >= _UNIQUE_DIGITS and said.date is not None and len(said.parties) > 1


def _same_parties(group: Group, document: Document) -> bool:
    said = document.classification
    scanned = said.scanned or group.head.classification.scanned
    return not parties.differ(said.parties, group.parties, scanned=scanned)


def _attach(group: Group, document: Document) -> None:
    group.amendments.append(document)
    said = document.classification
    if document.withdrawn or said.kind != "amendment":
        return
    if not said.scanned and len(said.parties) > len(group.head.classification.parties):
        group.newcomers += parties.strangers(said.parties, group.parties, scanned=False)
    is_numbered = group.head.classification.contract_number is not None
    if is_numbered and not (said.contract_number or document.named):
        group.warnings.append(f"{document.path} names no number, and is filed by parties and date.")
    if said.contract_date and group.date and said.contract_date != group.date:
        group.warnings.append(
            f"{document.path} gives the contract's date as {said.contract_date}, not {group.date}."
        )
