"""PostgreSQL's tables. The projector writes them and the gateway reads them.

`facts` is the record and `spec_events` the history; every other table follows from those two.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Identity,
    Index,
    Integer,
    MetaData,
    Numeric,
    SmallInteger,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

metadata = MetaData()
Time = DateTime(timezone=True)

# `files.progress`. A file only ever moves up, in whatever order its facts come.
ANNOUNCED, BLOCKED, REJECTED, READ = range(4)
# `files.status` of an archive whose members are files of their own.
UNPACKED = "unpacked"


def key(name: str) -> Column[Any]:
    return Column(name, Text, primary_key=True)


def required(name: str, kind: Any = Text, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=text(default) if default else None)


def stamp(name: str) -> Column[Any]:
    return Column(name, Time, nullable=False, server_default=func.now())


# One row. `replay` is `requested` or `running` while the projector reads its stream again.
ledger = Table("ledger", metadata, key("epoch"), Column("replay", Text))

facts = Table(
    "facts",
    metadata,
    key("tenant"),
    key("id"),
    required("type"),
    required("key"),
    required("time", Time),
    required("version", SmallInteger),
    # The message as JSON. Text, since `jsonb` refuses some of what a file's name may hold.
    required("body"),
    # Set on the facts that a contract's fold reads: answers and accepted commands.
    Column("family", Text),
    Index("facts_by_family", "tenant", "family", postgresql_where=text("family IS NOT NULL")),
)

files = Table(
    "files",
    metadata,
    key("tenant"),
    key("id"),
    required("batch"),
    required("path"),
    required("submitted_at", Time),
    required("position", ARRAY(Integer)),
    Column("parent", Text),
    # The SHA-256 of its bytes: their blob, and the id of its document.
    Column("document", Text),
    # A `messages.File`.
    required("record", JSONB),
    required("progress", SmallInteger),
    # The time of the fact that set `progress`. Of two such facts the earlier stands.
    required("progress_at", Time),
    Column("stage", Text),
    Column("parsed", Text),
    Column("classification", JSONB),
    # For an archive, the paths in it that are not documents.
    Column("skipped", JSONB),
    required("status"),
    Column("reason", Text),
    # The path of the first file.
    Column("duplicate_of", Text),
    required("resubmitted", SmallInteger, "0"),
    Index("files_by_batch", "tenant", "batch", "progress"),
    Index("files_by_document", "tenant", "document"),
    Index("files_by_status", "status", "tenant", "submitted_at"),
)

# Accepted commands that concern one document: withdraw, restore, move and start.
document_commands = Table(
    "document_commands",
    metadata,
    key("tenant"),
    key("document"),
    key("command"),
    required("placement", JSONB),
)

documents = Table(
    "documents",
    metadata,
    key("tenant"),
    key("id"),
    # As first given.
    required("path"),
    required("batch"),
    required("submitted_at", Time),
    required("parsed"),
    required("kind"),
    # A `reading.Classification`, with what the submitter or an operator said laid over it.
    required("classification", JSONB),
    # The rest of what the fold knows of it.
    required("filing", JSONB),
    required("withdrawn", Boolean),
    Column("family", Text),
    Column("contract_id", Text),
    # Its place among the contract's documents, withdrawn and duplicate ones included.
    Column("position", Integer),
    required("status", Text, "'processing'"),
    Column("reason", Text),
    Column("duplicate_of", Text),
    required("warnings", JSONB, "'[]'"),
    # The contract's date, by which an amendment with no number finds it.
    Column("meeting_day", Date),
    Index("documents_by_day", "tenant", "meeting_day", "kind"),
    Index("documents_by_family", "tenant", "family"),
    Index("documents_by_contract", "contract_id"),
    Index("documents_by_status", "tenant", "status"),
)

# All contracts and documents of one folded number: the unit of locking and of folding.
families = Table(
    "families",
    metadata,
    key("tenant"),
    key("key"),
    # Changes with every write, so a replica knows whether what it remembers still holds.
    required("version"),
    # The batch, or the replay, that the fold waits for.
    Column("held_by", Text),
    Column("held_at", Time),
    Column("questions", ARRAY(Text)),
    Column("asked_at", Time),
    Index("families_held", "held_by", postgresql_where=text("held_by IS NOT NULL")),
    Index("families_asking", "asked_at", postgresql_where=text("asked_at IS NOT NULL")),
)

contracts = Table(
    "contracts",
    metadata,
    key("id"),
    required("tenant"),
    # `folding.fold_number` of the number, where there is one.
    required("family"),
    Column("number", Text),
    Column("date", Date),
    # Lists of `reading.Party`, of `sums.Total`, and of sentences.
    required("parties", JSONB),
    required("totals", JSONB),
    required("warnings", JSONB),
    required("line_count", Integer),
    required("open_reviews", Integer),
    # A refold is under way, and the lines are still the old ones. `blocked`: it waits for a model.
    required("pending", Boolean),
    required("blocked", Boolean),
    required("archived", Boolean),
    # Its documents have all moved elsewhere. The row stays for its log, and is never shown.
    required("gone", Boolean),
    # The last `seq`; then how many entries stand, and the digest that chains them.
    required("seq", Integer),
    required("depth", Integer),
    required("tip"),
    # The documents whose effect the log holds, in order.
    required("applied", ARRAY(Text)),
    required("updated_at", Time),
    Index("contracts_by_family", "tenant", "family"),
    Index("contracts_by_change", "tenant", "archived", "updated_at", "id"),
    Index("contracts_to_review", "tenant", "updated_at", postgresql_where=text("open_reviews > 0")),
)

contract_search = Table(
    "contract_search",
    metadata,
    key("contract_id"),
    required("tenant"),
    # `search.search_words` of its number, parties and lines' names, joined by spaces.
    required("words"),
    Index(
        "contract_search_by_words",
        "words",
        postgresql_using="gin",
        postgresql_ops={"words": "gin_trgm_ops"},
        postgresql_with={"gin_pending_list_limit": 128},
    ),
)

# Each row is a `log.LogEntry`.
spec_events = Table(
    "spec_events",
    metadata,
    key("contract_id"),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    required("tenant"),
    Column("supplement_id", Text),
    required("action"),
    Column("target_hash", Text),
    Column("name", Text),
    required("new_values", JSONB),
    required("old_values", JSONB),
    Column("effective", Date),
    Column("evidence", JSONB),
    required("reader"),
    Column("comment", Text),
    Column("resolved_by", Text),
    Column("reverts", Integer),
    required("created_at", Time),
    # Chains this entry to those that stood before it; unset on an undo.
    Column("digest", Text),
)

spec_current = Table(
    "spec_current",
    metadata,
    key("contract_id"),
    key("name_hash"),
    # The `seq` of its ADD: lines are in this order.
    required("position", Integer),
    # The effective date of its last change.
    Column("effective", Date),
    required("name"),
    *(Column(name, Text) for name in ("details", "number", "code", "section", "unit")),
    *(Column(name, Numeric) for name in ("qty", "price", "periods", "sum")),
    *(Column(name, Numeric) for name in ("price_gross", "sum_gross", "tax_rate")),
    *(Column(name, Text) for name in ("currency", "tax_basis", "billing_period")),
    Column("date_start", Date),
    Column("date_end", Date),
)

review_items = Table(
    "review_items",
    metadata,
    key("tenant"),
    key("id"),
    required("family"),
    Column("contract_id", Text),
    Column("document", Text),
    # `clause`: what it changes. `copy`: a second file differs. `filing`: where it belongs.
    required("kind"),
    required("reason"),
    # An UNRESOLVED `operations.Operation`: the quote, the suggestion and the candidate lines.
    required("operation", JSONB),
    # For `filing`, the contracts that it may belong to.
    required("contracts", ARRAY(Text)),
    required("at_stake", Numeric),
    required("opened_at", Time),
    Column("closed_at", Time),
    Column("resolved_by", Text),
    Index("review_items_by_family", "tenant", "family"),
    Index("review_items_open", "tenant", "at_stake", postgresql_where=text("closed_at IS NULL")),
)

commands = Table(
    "commands",
    metadata,
    key("tenant"),
    key("id"),
    required("kind"),
    required("actor"),
    required("issued_at", Time),
    # A `commands.Command`.
    required("command", JSONB),
    # Unset until there is a verdict.
    Column("accepted", Boolean),
    Column("reason", Text),
    Column("contract_id", Text),
    Index("commands_by_contract", "contract_id"),
    Index("commands_undecided", "issued_at", postgresql_where=text("accepted IS NULL")),
)

api_keys = Table(
    "api_keys",
    metadata,
    key("tenant"),
    key("id"),
    # Unset only while a replay has met the revocation and not yet the key.
    Column("name", Text),
    Column("role", Text),
    Column("secret_hash", Text, unique=True),
    Column("created_by", Text),
    Column("created_at", Time),
    Column("revoked_at", Time),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("subject"),
    required("body"),
    stamp("created_at"),
    Column("sent_at", Time),
    Index("outbox_unsent", "id", postgresql_where=text("sent_at IS NULL")),
)
