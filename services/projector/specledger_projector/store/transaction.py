"""One transaction: its locks, its facts, and the messages that leave with it."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any

import msgspec
from sqlalchemy import Connection, Engine, event

from specledger_common import schema, tracing
from specledger_common.database import database_outage_as_unavailable, open_engine
from specledger_common.events import MESSAGE_VERSION, Event, Message, envelope_of, event_of, now
from specledger_projector.store import bulk

# Keys share this many locks, so that a command about thousands of documents fits the lock table.
_STRIPES = 1024


class Lock(IntEnum):
    """Taken in this order, and sorted within each kind, so replicas do not deadlock."""

    UPKEEP = 1
    OUTBOX = 2
    DOCUMENT = 3
    # A contract's date. Its value is out of turn so that the others keep theirs.
    DAY = 5
    FAMILY = 4


@dataclass
class Transaction:
    connection: Connection
    epoch: str
    replaying: bool
    now: datetime
    outgoing: list[Event[Any]] = field(default_factory=list)
    on_commit: list[Callable[[], None]] = field(default_factory=list)

    def lock(self, kind: Lock, keys: Iterable[tuple[str, str]]) -> None:
        """Locks (tenant, key) pairs until the transaction ends."""
        stripes = sorted(
            {zlib.crc32(f"{tenant}.{key}".encode()) % _STRIPES for tenant, key in keys}
        )
        if stripes:
            self.connection.exec_driver_sql(
                "SELECT pg_advisory_xact_lock(%s::int, s) FROM unnest(%s::int[]) AS s",
                (int(kind), stripes),
            )

    def publish(self, tenant: str, message: Message) -> None:
        self.outgoing.append(event_of(tenant, message))

    def keep_facts(
        self, events: Sequence[Event[Any]], family_of: Callable[[Any], str | None] = lambda _: None
    ) -> list[Event[Any]]:
        """Stores the facts, and returns those that were not known."""
        unique = {(each.tenant, each.id): each for each in reversed(events)}
        rows = [_fact_row(each, family_of(each.data)) for _, each in sorted(unique.items())]
        tail = "ON CONFLICT DO NOTHING RETURNING tenant, id"
        new = {tuple(row) for row in bulk.insert(self.connection, schema.facts, rows, tail)}
        return [each for key, each in reversed(unique.items()) if key in new]


def _fact_row(fact: Event[Any], family: str | None) -> bulk.Values:
    return {
        "tenant": fact.tenant,
        "id": fact.id,
        "type": fact.data.TYPE,
        "key": fact.data.key(),
        "time": fact.time,
        "version": MESSAGE_VERSION,
        "body": fact.data.model_dump_json(exclude_none=True),
        "family": family,
    }


def open_writer(url: str) -> Engine:
    engine = open_engine(url)

    @event.listens_for(engine, "connect")
    def look_up_by_index(connection: Any, _: object) -> None:
        # Every statement here finds a few rows by key, but a young table has no statistics, and
        # a plan made while it was empty would go on scanning it whole.
        connection.execute(
            "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
            "SET jit = off; SET plan_cache_mode = force_custom_plan"
        )
        connection.commit()

    return engine


@contextmanager
def transaction(engine: Engine) -> Iterator[Transaction]:
    with database_outage_as_unavailable(), engine.begin() as connection:
        epoch, replay = connection.exec_driver_sql("SELECT epoch, replay FROM ledger").one()
        work = Transaction(connection, epoch, replay is not None, now())
        yield work
        bulk.insert(connection, schema.outbox, [_outbox_row(each) for each in work.outgoing])
    for callback in work.on_commit:
        callback()


def _outbox_row(outgoing: Event[Any]) -> bulk.Values:
    envelope = envelope_of(outgoing, "projector")
    envelope.traceparent = tracing.current_parent()
    return {"subject": outgoing.subject, "body": msgspec.json.encode(envelope).decode()}
