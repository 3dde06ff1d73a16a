"""The `documents` table: each document's filing, worked out from its files and commands."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Row

from specledger_common import schema
from specledger_common.commands import CommandDecided
from specledger_common.messages import File
from specledger_common.reading import Classification
from specledger_projector.ledger.adopting import adopted, is_seeking, meeting_day
from specledger_projector.ledger.filing import (
    Document,
    Placement,
    ReadFile,
    file_document,
    placements_of,
)
from specledger_projector.store import bulk
from specledger_projector.store.transaction import Lock, Transaction


@dataclass(frozen=True)
class Refiling:
    old: Document | None
    new: Document

    @property
    def families(self) -> set[str]:
        return {each.family for each in (self.old, self.new) if each and each.family}


def record_placements(tx: Transaction, tenant: str, verdicts: Sequence[CommandDecided]) -> None:
    rows = [
        {"tenant": tenant, "document": id, "command": placement.command, "placement": placement}
        for verdict in verdicts
        for id, placement in placements_of(verdict).items()
    ]
    bulk.insert(tx.connection, schema.document_commands, rows, "ON CONFLICT DO NOTHING")


def refile(tx: Transaction, tenant: str, ids: Collection[str]) -> list[Refiling]:
    """The documents' filings as they are and as they should be. The caller holds their locks."""
    if not ids:
        return []
    wanted = tenant, list(ids)
    files: dict[str, list[ReadFile]] = defaultdict(list)
    for row in tx.connection.exec_driver_sql(
        """
        SELECT document, record, parsed, classification, progress_at FROM files
        WHERE tenant = %s AND document = ANY(%s) AND classification IS NOT NULL
        """,
        wanted,
    ):
        said = Classification.model_validate(row.classification)
        file = ReadFile(File.model_validate(row.record), row.parsed, said, row.progress_at)
        files[row.document].append(file)
    placements: dict[str, list[Placement]] = defaultdict(list)
    for row in tx.connection.exec_driver_sql(
        "SELECT document, placement FROM document_commands"
        " WHERE tenant = %s AND document = ANY(%s)",
        wanted,
    ):
        placements[row.document].append(Placement.model_validate(row.placement))
    old = {row.id: document_of(row) for row in load(tx, tenant, ids)}
    return [
        Refiling(old.get(id), file_document(id, read, placements[id])) for id, read in files.items()
    ]


def with_adoptions(tx: Transaction, tenant: str, refilings: Sequence[Refiling]) -> list[Refiling]:
    """Adds the amendments with no number whose contract has come, gone or become one of two.

    Whoever files a document that has a meeting day holds that day's lock.
    """
    filings = (each for refiling in refilings for each in (refiling.old, refiling.new) if each)
    days = {day for each in filings if (day := meeting_day(each))}
    tx.lock(Lock.DAY, ((tenant, str(day)) for day in days))
    stored = _of_days(tx, tenant, days, "amendment")
    # An amendment may have been adopted since it was read, before the lock was taken.
    found = {r.new.id: Refiling(stored.get(r.new.id, r.old), r.new) for r in refilings}
    present = stored | {id: refiling.new for id, refiling in found.items()}
    sought = {meeting_day(each) for each in present.values() if is_seeking(each)}
    contracts = _of_days(tx, tenant, days & sought, "contract")
    for document in adopted((contracts | present).values()):
        found[document.id] = Refiling(
            found[document.id].old if document.id in found else stored[document.id], document
        )
    return list(found.values())


def _of_days(
    tx: Transaction, tenant: str, days: Collection[date], kind: str
) -> dict[str, Document]:
    if not days:
        return {}
    rows = tx.connection.exec_driver_sql(
        "SELECT id, filing, classification FROM documents"
        " WHERE tenant = %s AND meeting_day = ANY(%s) AND kind = %s",
        (tenant, list(days), kind),
    )
    return {row.id: document_of(row) for row in rows}


def load(tx: Transaction, tenant: str, ids: Collection[str]) -> Sequence[Row[Any]]:
    return tx.connection.exec_driver_sql(
        "SELECT id, filing, classification, status, contract_id FROM documents"
        " WHERE tenant = %s AND id = ANY(%s)",
        (tenant, list(ids)),
    ).all()


def document_of(row: Row[Any]) -> Document:
    return Document.model_validate(row.filing | {"classification": row.classification})


def store(tx: Transaction, tenant: str, refilings: Sequence[Refiling]) -> None:
    """One that stays in its family keeps its place and status until the family is folded."""
    staying, entering = [], []
    for refiling in refilings:
        row = _row_of(tenant, refiling.new)
        if refiling.old and refiling.new.family and refiling.old.family == refiling.new.family:
            staying.append(row)
        else:
            entering.append(row | _unplaced(refiling.new))
    bulk.update(tx.connection, schema.documents, staying)
    bulk.upsert(tx.connection, schema.documents, entering)


def _row_of(tenant: str, document: Document) -> dict[str, Any]:
    return {
        "tenant": tenant,
        "id": document.id,
        "path": document.path,
        "batch": document.batch,
        "submitted_at": document.submitted_at,
        "parsed": document.parsed,
        "kind": document.classification.kind,
        "classification": document.classification,
        "filing": document.model_dump(mode="json", exclude={"classification"}),
        "withdrawn": document.withdrawn,
        "family": document.family,
        "meeting_day": meeting_day(document),
    }


def _unplaced(document: Document) -> dict[str, Any]:
    status, reason = "processing", None
    if document.family is None and document.withdrawn:
        status, reason = "withdrawn", "Taken out by an operator."
    elif document.family is None:
        status = "ignored"
        reason = document.classification.reason or "It is not a contract or an amendment."
    return {
        "contract_id": None,
        "position": None,
        "status": status,
        "reason": reason,
        "duplicate_of": None,
        "warnings": [] if document.family else document.classification.warnings,
    }
