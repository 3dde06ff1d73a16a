"""Records one tenant's new facts and all their effects, inside the caller's transaction."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from specledger_common.commands import CommandDecided, CommandIssued
from specledger_common.events import Event
from specledger_common.messages import DocumentClassified
from specledger_projector.ledger.family import family_of_fact
from specledger_projector.ledger.filing import placements_of
from specledger_projector.store import commands, documents, files
from specledger_projector.store.families import FamilyCache
from specledger_projector.store.folding import Folded, News, fold_families
from specledger_projector.store.transaction import Lock, Transaction


def record(tx: Transaction, cache: FamilyCache, tenant: str, events: Sequence[Event[Any]]) -> None:
    facts = tx.keep_facts(events, family_of_fact)
    messages = [fact.data for fact in facts]
    verdicts = [each for each in messages if isinstance(each, CommandDecided)]
    commanded = {id for verdict in verdicts for id in placements_of(verdict)}
    read = {m.file.sha256 for m in messages if isinstance(m, DocumentClassified) and m.file.sha256}
    touched = read | commanded

    tx.lock(Lock.DOCUMENT, ((tenant, id) for id in touched))
    files.record_progress(tx, tenant, facts)
    issued = [each.command for each in messages if isinstance(each, CommandIssued)]
    commands.record_issued(tx, tenant, issued)
    commands.record_verdicts(tx, tenant, verdicts)
    documents.record_placements(tx, tenant, verdicts)
    refilings = documents.with_adoptions(tx, tenant, documents.refile(tx, tenant, touched))
    changed = [each for each in refilings if each.old != each.new]
    news = _news(tx, tenant, changed, facts, commanded)

    # A duplicate changes no family, but its status must not be read while that one is folded.
    keys = news.keys() | {key for each in refilings for key in each.families}
    tx.lock(Lock.FAMILY, ((tenant, key) for key in keys))
    documents.store(tx, tenant, changed)
    folded = fold_families(tx, cache, tenant, news) if news else Folded(replayed=tx.replaying)
    touched |= {each.new.id for each in changed}
    files.follow_documents(tx, tenant, touched | folded.documents, replayed=folded.replayed)


def refold(
    tx: Transaction, cache: FamilyCache, tenant: str, keys: Sequence[str], *, ask_again: bool
) -> None:
    """Folds families that were held, or whose questions were lost."""
    tx.lock(Lock.FAMILY, ((tenant, key) for key in keys))
    news = {key: News(urgent=True, ask_again=ask_again) for key in keys}
    folded = fold_families(tx, cache, tenant, news)
    files.follow_documents(tx, tenant, folded.documents, replayed=folded.replayed)


def _news(
    tx: Transaction,
    tenant: str,
    changed: Sequence[documents.Refiling],
    facts: Sequence[Event[Any]],
    commanded: set[str],
) -> dict[str, News]:
    news: dict[str, News] = defaultdict(News)
    unfinished = files.unfinished_batches(tx, tenant, {each.new.batch for each in changed})
    for refiling in changed:
        document = refiling.new
        for key in refiling.families:
            news[key].documents.append(document)
            news[key].urgent |= document.id in commanded
            if document.batch in unfinished:
                news[key].awaited_batch = document.batch
    for fact in facts:
        if family := family_of_fact(fact.data):
            news[family].facts.append(fact)
            news[family].urgent |= isinstance(fact.data, CommandDecided)
    return news
