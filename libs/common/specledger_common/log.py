"""A row of `spec_events`."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from operator import attrgetter
from typing import Any, TypeVar

from specledger_common.operations import Action, Evidence
from specledger_common.values import Value

# A line's fields as JSON: amounts and dates are strings, and null empties a field.
Fields = dict[str, Any]
Row = TypeVar("Row")


class LogEntry(Value):
    seq: int
    # The document; for a manual correction, unset.
    supplement_id: str | None = None
    action: Action
    target_hash: str | None = None
    # The line's name, so that a change can be shown alone.
    name: str | None = None
    # An ADD has every field in `new_values`, a DELETE in `old_values`, an UPDATE the changed ones.
    new_values: Fields = {}
    old_values: Fields = {}
    # Unset where no document gives a date: in force from the start.
    effective: date | None = None
    evidence: Evidence | None = None
    reader: str
    comment: str | None = None
    resolved_by: str | None = None
    # On an undo, the `seq` that it takes back. Its own action and values are the inverse.
    reverts: int | None = None
    created_at: datetime


def unreverted(
    log: Iterable[Row],
    seq_of: Callable[[Row], int] = attrgetter("seq"),
    reverts_of: Callable[[Row], int | None] = attrgetter("reverts"),
) -> list[Row]:
    """The entries that stand. Undos take back the newest first, so these fold in their order."""
    entries = list(log)
    reverted = set(map(reverts_of, entries)) - {None}
    if not reverted:
        return entries
    return [e for e in entries if reverts_of(e) is None and seq_of(e) not in reverted]
