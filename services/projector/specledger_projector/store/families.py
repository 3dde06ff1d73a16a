"""Loads a family's facts and stored state, and remembers the families last worked on."""

import random
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row

from specledger_common.commands import CommandDecided
from specledger_common.events import Event, Message
from specledger_common.log import unreverted
from specledger_common.messages import OpsBlocked, OpsProposed
from specledger_common.operations import Evidence, Operation
from specledger_projector.ledger.entries import Entry
from specledger_projector.ledger.family import Family
from specledger_projector.ledger.planning import Memo, Outcome
from specledger_projector.ledger.reconciling import Contract, Placed, Standing, Stored
from specledger_projector.ledger.reviews import Review
from specledger_projector.store.documents import document_of
from specledger_projector.store.transaction import Transaction

_FACTS: dict[str, type[Message]] = {k.TYPE: k for k in (OpsProposed, OpsBlocked, CommandDecided)}
_CONTRACT = TypeAdapter(Contract)
# In lines and documents; a line costs about 5 kB with its operation and its log entry.
_CACHE_WEIGHT = 12_000


@dataclass
class Loaded:
    family: Family
    stored: Stored = field(default_factory=Stored)
    memo: Memo = field(default_factory=Memo)
    # The words that each contract is found by, where this replica wrote them.
    words: dict[str, str] = field(default_factory=dict)

    @classmethod
    def empty(cls, tenant: str, key: str) -> "Loaded":
        return cls(Family(tenant, key))

    @property
    def weight(self) -> int:
        answers = self.family.answers.values()
        return sum(len(answer.proposal.operations) + 4 for answer in answers) + 4


class FamilyCache:
    """An entry holds only for the version that it was saved with, so any replica may write."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], tuple[str, int, Loaded]] = {}
        self._weight = 0

    def take(self, tenant: str, key: str, version: str | None) -> Loaded | None:
        """Removes the entry: it comes back only if the transaction that changes it commits."""
        if (tenant, key) not in self._entries:
            return None
        saved_version, weight, loaded = self._entries.pop((tenant, key))
        self._weight -= weight
        return loaded if saved_version == version else None

    def put(self, version: str, loaded: Loaded) -> None:
        weight = loaded.weight
        # A large batch visits its families in turn, so dropping the oldest would always miss.
        while self._entries and self._weight + weight > _CACHE_WEIGHT:
            self._weight -= self._entries.pop(random.choice(list(self._entries)))[1]
        self._entries[loaded.family.tenant, loaded.family.key] = version, weight, loaded
        self._weight += weight


def load_families(tx: Transaction, tenant: str, keys: Collection[str]) -> dict[str, Loaded]:
    """The caller holds their locks."""
    loaded = {key: Loaded.empty(tenant, key) for key in keys}
    if not keys:
        return loaded

    def rows(table: str, columns: str = "*", condition: str = "TRUE") -> list[Row[Any]]:
        query = f"SELECT {columns} FROM {table} WHERE tenant = %s AND family = ANY(%s)"
        return list(tx.connection.exec_driver_sql(f"{query} AND {condition}", (tenant, list(keys))))

    for row in rows("documents"):
        loaded[row.family].family.file(document_of(row))
        outcome = Outcome(row.status, row.reason, row.duplicate_of, tuple(row.warnings))
        loaded[row.family].stored.documents[row.id] = Placed(row.contract_id, row.position, outcome)
    for row in rows("facts", "family, id, type, time, body"):
        data = _FACTS[row.type].model_validate_json(row.body)
        loaded[row.family].family.learn(Event(tenant, data, row.id, row.time))
    for row in rows("contracts"):
        values = {each.name: row._mapping[each.name] for each in fields(Contract)}
        loaded[row.family].stored.contracts[row.id] = _CONTRACT.validate_python(values)
    for row in rows("review_items", condition="closed_at IS NULL"):
        loaded[row.family].stored.reviews[row.id] = _review_of(row)
    return loaded


def load_standing(tx: Transaction, contract: str) -> Standing:
    query = "SELECT * FROM spec_events WHERE contract_id = %s ORDER BY seq"
    log = tx.connection.exec_driver_sql(query, (contract,))
    return [(row.seq, _entry_of(row)) for row in unreverted(log)]


def _entry_of(row: Row[Any]) -> Entry:
    values = {each.name: row._mapping[each.name] for each in fields(Entry)}
    values["evidence"] = row.evidence and Evidence.model_validate(row.evidence)
    return Entry(**values)


def _review_of(row: Row[Any]) -> Review:
    """Only compared with the wanted items, which alone know their root and source."""
    operation = Operation.model_validate(row.operation)
    candidates = tuple(row.contracts)
    return Review(row.id, "", row.kind, "", row.document, operation, row.contract_id, candidates)
