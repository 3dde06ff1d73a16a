"""Remakes `spec_current` from `spec_events`, writing only the rows that differ."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
import psycopg
from sqlalchemy import Connection, Engine

from specledger_common.lines import LINE_FIELDS
from specledger_common.log import unreverted
from specledger_projector.store.transaction import Lock, transaction

# Few enough that a document waits only a moment for its contract's lock.
CONTRACTS_AT_ONCE = 50
COLUMNS = ("contract_id", "name_hash", "position", "effective", *LINE_FIELDS)
EVENTS = """
    SELECT contract_id, seq, action, target_hash, effective::text, reverts, new_values::text
    FROM spec_events WHERE contract_id = ANY(%s) ORDER BY contract_id, seq
"""
_TYPED = ("contract_id", "name_hash", "position")
_CURRENT = "SELECT {} FROM spec_current WHERE contract_id = ANY(%s)".format(
    ", ".join(name if name in _TYPED else f'"{name}"::text' for name in COLUMNS)
)

LineRow = tuple[Any, ...]
_decode = msgspec.json.Decoder().decode


class BrokenLog(ValueError):
    """An event changes a line, or takes back an event, that is not there."""


@dataclass(frozen=True)
class Comparison:
    events: int
    # Rows that the fold gives and the table lacks, and the other way about.
    missing: set[LineRow]
    extra: set[LineRow]


@dataclass(frozen=True)
class Rebuilt:
    contracts: int
    events: int
    lines_mended: int


def rebuild(engine: Engine) -> Rebuilt:
    with engine.connect() as connection:
        rows = connection.exec_driver_sql("SELECT tenant, family, id FROM contracts").all()
    # Two at a time: one folds while PostgreSQL works for the other.
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda some: _rebuild_some(engine, some), in_chunks(rows)))
    with engine.begin() as connection:
        strays = connection.exec_driver_sql(
            "DELETE FROM spec_current WHERE contract_id NOT IN (SELECT id FROM contracts)"
        ).rowcount
    return Rebuilt(len(rows), sum(each[0] for each in done), sum(each[1] for each in done) + strays)


def in_chunks(rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (rows[at : at + CONTRACTS_AT_ONCE] for at in range(0, len(rows), CONTRACTS_AT_ONCE))


def compare(connection: Connection, contracts: list[str]) -> Comparison:
    with driver_of(connection).cursor() as cursor:
        events = cursor.execute(EVENTS, (contracts,)).fetchall()
        present = set(cursor.execute(_CURRENT, (contracts,)).fetchall())
    wanted = {row for _, log in groupby(events, itemgetter(0)) for row in _fold(list(log))}
    return Comparison(len(events), wanted - present, present - wanted)


def driver_of(connection: Connection) -> psycopg.Connection[Any]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def _rebuild_some(engine: Engine, contracts: Sequence[Any]) -> tuple[int, int]:
    with transaction(engine) as tx:
        tx.lock(Lock.FAMILY, ((each.tenant, each.family) for each in contracts))
        found = compare(tx.connection, [each.id for each in contracts])
        with driver_of(tx.connection).cursor() as cursor:
            cursor.executemany(
                "DELETE FROM spec_current WHERE contract_id = %s AND name_hash = %s",
                [row[:2] for row in found.extra],
            )
            columns = ", ".join(f'"{name}"' for name in COLUMNS)
            with cursor.copy(f"COPY spec_current ({columns}) FROM STDIN") as copy:
                for row in sorted(found.missing, key=itemgetter(0, 1)):
                    copy.write_row(row)
    return found.events, len({row[:2] for row in found.missing | found.extra})


def _fold(log: list[Any]) -> list[LineRow]:
    contract = log[0][0]
    lines: dict[str, list[Any]] = {}
    for _, seq, action, target, effective, _, values in unreverted(
        log, itemgetter(1), itemgetter(5)
    ):
        if not target:
            continue
        if action == "ADD":
            lines[target] = [seq, effective, _decode(values)]
        elif target not in lines:
            raise BrokenLog(f"Contract {contract}: event {seq} changes a line that is not there.")
        elif action == "UPDATE":
            line = lines[target]
            line[1] = effective
            line[2].update(_decode(values))
        else:
            del lines[target]
    return [
        (contract, name_hash, position, effective, *map(fields.get, LINE_FIELDS))
        for name_hash, (position, effective, fields) in lines.items()
    ]
