"""Drives the pure ledger as the projector does: facts in, a log and statuses out."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count

from specledger_common.commands import Choice, Command, CommandDecided, Move, Resolve
from specledger_common.events import Event, event_of
from specledger_common.messages import DocumentClassified, File, OpsProposed
from specledger_common.reading import Context
from specledger_projector.ledger.adopting import adopted
from specledger_projector.ledger.entries import fold_fields
from specledger_projector.ledger.family import Family, family_of_fact
from specledger_projector.ledger.filing import (
    ReadFile,
    documents_named,
    file_document,
    placements_of,
)
from specledger_projector.ledger.judging import judge_filing, judge_in_family
from specledger_projector.ledger.planning import Memo, plan_family
from specledger_projector.ledger.reconciling import Stored, reconcile
from tests.projector.scripts import read

TENANT = "t"


class Desk:
    def __init__(self):
        self.facts = {}
        self.scripts = {}
        self.files = defaultdict(dict)
        self.placements = defaultdict(dict)
        self.documents = {}
        self.families = {}
        self.stored = defaultdict(Stored)
        self.memos = defaultdict(Memo)
        self.questions = {}
        # For each contract, (entry, the seq that it reverts); an entry's seq is its index plus 1.
        self.logs = defaultdict(list)
        self.answers_given = 0
        self._ticks = count()

    def tick(self):
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._ticks))

    def submission(self, script, contract=None):
        at = self.tick()
        self.scripts[script.id] = script
        file = File(
            id=f"f{at:%H%M%S}",
            batch="b",
            path=script.path,
            submitted_at=at,
            sha256=script.id,
            contract=contract,
        )
        said = DocumentClassified(file=file, parsed=script.id, classification=script.classification)
        return Event(TENANT, said, time=at)

    def submit(self, *scripts, contract=None, answer=True):
        for script in scripts:
            self.deliver(self.submission(script, contract))
            if answer:
                self.answer_all()
        return self

    def deliver(self, fact):
        self.facts[fact.id] = fact
        data, touched, keys = fact.data, set(), set()
        if isinstance(data, DocumentClassified):
            touched.add(data.file.sha256)
            read_file = ReadFile(data.file, data.parsed, data.classification, fact.time)
            self.files[data.file.sha256][data.file.id] = read_file
        if isinstance(data, CommandDecided):
            for id, placement in placements_of(data).items():
                touched.add(id)
                self.placements[id][placement.command] = placement
        if key := family_of_fact(data):
            self._family(key).learn(fact)
            keys.add(key)
        filed = {
            id: file_document(id, self.files[id].values(), self.placements[id].values())
            for id in touched
            if self.files[id]
        }
        filed |= {each.id: each for each in adopted((self.documents | filed).values())}
        for id, new in filed.items():
            old, self.documents[id] = self.documents.get(id), new
            for key in {new.family, old and old.family} - {None}:
                self._family(key).file(new)
                keys.add(key)
        for key in keys:
            self._fold(key)

    def asked(self):
        return [asking for each in self.questions.values() for asking in each]

    def answer_to(self, asking):
        self.answers_given += 1
        context = Context(
            classification=asking.document.classification,
            lines=list(asking.before.specification.lines.values()),
            earlier=asking.earlier,
        )
        proposal = read(self.scripts[asking.document.id], context)
        answer = OpsProposed(question=asking.question, proposal=proposal)
        return Event(TENANT, answer, time=self.tick())

    def answer_all(self):
        while asked := self.asked():
            self.deliver(self.answer_to(asked[0]))

    def command(self, order, actor="ann", comment=None, answer=True):
        at = self.tick()
        command = Command(
            id=f"c{at:%H%M%S}", issued_at=at, actor=actor, order=order, comment=comment
        )
        if documents_named(order):
            statuses = {id: self.status(self.scripts[id]) for id in self.documents}
            target = self._family_of(order.contract) if isinstance(order, Move) else None
            verdict = judge_filing(command, self.documents, statuses, target)
        else:
            key = self._family_of(order.review if isinstance(order, Resolve) else order.contract)
            family = self._family(key or next(iter(self.families)))
            verdict = judge_in_family(command, family, plan_family(family))
        self.deliver(event_of(TENANT, verdict))
        if answer:
            self.answer_all()
        return verdict

    def resolve(self, review, how, actor="ann", **choice):
        return self.command(Resolve(review=review.id, choice=Choice(how=how, **choice)), actor)

    def contracts(self):
        every = (each for stored in self.stored.values() for each in stored.contracts.values())
        return [each for each in every if not each.gone]

    @property
    def contract(self):
        (only,) = self.contracts()
        return only

    def reviews(self):
        return [review for stored in self.stored.values() for review in stored.reviews.values()]

    def placed(self, script):
        return self.stored[self.documents[script.id].family].documents.get(script.id)

    def status(self, script):
        placed = self.placed(script)
        return placed.outcome.status if placed else "ignored"

    def fields(self, contract=None):
        standing = self.standing((contract or self.contract).id)
        return fold_fields((e.action, e.target_hash, e.new_values) for _, e in standing)

    def lines(self, contract=None):
        return [f"{f['name']} {f.get('qty')} {f['price']}" for f in self.fields(contract).values()]

    def hash_of(self, name):
        return next(key for key, fields in self.fields().items() if fields["name"] == name)

    def standing(self, contract):
        log = self.logs[contract]
        reverted = {reverts for _, reverts in log}
        numbered = enumerate(log, 1)
        return [(seq, e) for seq, (e, reverts) in numbered if not reverts and seq not in reverted]

    def _family(self, key):
        return self.families.setdefault(key, Family(TENANT, key))

    def _family_of(self, id):
        found = (key for key, s in self.stored.items() if id in s.contracts or id in s.reviews)
        return next(found, None)

    def _fold(self, key):
        family = self._family(key)
        plan = plan_family(family, self.memos[key])
        changes = reconcile(family, plan, self.stored[key], self.standing)
        self.questions[key] = [asking for _, asking in changes.asking]
        for rewrite in changes.rewrites:
            log = self.logs[rewrite.contract.id]
            for run in rewrite.runs:
                assert run.first_seq == len(log) + 1
                log += zip(run.entries, run.reverts or [None] * len(run.entries), strict=True)
