import asyncio
from datetime import timedelta

from specledger_common.commands import Choice, Resolve, Restore, Withdraw
from specledger_common.messages import DocumentRejected
from specledger_projector.admin.verifying import verify
from tests.projector.rig import TENANT
from tests.projector.scripts import amendment, contract
from tests.waiting import until

BASE = contract("add rack 2 100", "add port 1 10")
FIRST = amendment(1, "price rack 200")
SECOND = amendment(2, "raise rack 5", "delete port")


async def test_a_dashboard_can_follow_a_late_amendment_from_the_events_alone(rig, engine):
    async with rig.projector():
        for script in (BASE, SECOND, FIRST):
            await rig.submit(script)
    assert rig.lines() == ["rack 2 205"]
    events = await rig.feed("ops.applied")
    assert [(e["path"], e["undo"], e["first_seq"], e["last_seq"]) for e in events] == [
        ("contract", False, 1, 2),
        ("amendment 2", False, 3, 4),
        ("amendment 2", True, 5, 6),
        ("amendment 1", False, 7, 7),
        ("amendment 2", False, 8, 9),
    ]
    after = [e["totals_after"][0]["amount"] for e in events]
    assert after == ["210.00", "210.00", "210.00", "410.00", "410.00"]
    assert [e["totals_before"] for e in events[1:]] == [e["totals_after"] for e in events[:-1]]
    assert verify(engine, rig.blobs, stuck_after=timedelta(0)) == []


async def test_a_shuffled_batch_is_read_once_and_in_order(rig):
    async with rig.projector(hold_quiet_s=60, sweep_s=60):
        *early, last = await rig.announce(SECOND, BASE, FIRST)
        for file in early:
            await rig.classify(file)
        await until(lambda: len(rig.query("SELECT FROM documents")) == 2)
        await rig.classify(last)
        await rig.settle()
    assert [q.document for q in rig.questions] == [BASE.id, FIRST.id, SECOND.id]


async def test_an_amendment_with_no_number_belongs_to_the_one_contract_of_its_parties_and_day(
    rig, engine
):
    twin = contract("add desk 1 1", of="D-2", path="twin")
    async with rig.projector():
        await rig.submit(amendment(1, "price rack 200", of=None))
        await rig.submit(BASE)
        assert "rack 2 200" in rig.lines()
        await rig.submit(twin)
        assert ("amendment 1", "waiting") in rig.statuses()
        assert "rack 2 100" in rig.lines()
        await rig.command(Withdraw(documents=[twin.id]))
    assert "rack 2 200" in rig.lines()
    assert ("amendment 1", "applied") in rig.statuses()
    assert verify(engine, rig.blobs, stuck_after=timedelta(0)) == []


async def test_a_slow_file_holds_up_its_batch_only_for_a_while(rig):
    async with rig.projector(hold_quiet_s=0.2, sweep_s=60):
        quick, _ = await rig.announce(BASE, FIRST)
        await rig.classify(quick)
        await until(rig.lines)
    assert rig.statuses() == [("contract", "applied"), ("amendment 1", "processing")]


async def test_the_same_bytes_under_another_name_change_nothing(rig):
    async with rig.projector():
        await rig.submit(BASE)
        await rig.submit(BASE, path="copy\0.docx")
    assert rig.statuses() == [("contract", "applied"), ("copy\ufffd.docx", "duplicate")]
    assert rig.query("SELECT duplicate_of FROM files WHERE status = 'duplicate'") == [("contract",)]
    assert len(await rig.feed("ops.applied")) == 1


async def test_tenants_share_no_document_and_no_contract(rig):
    async with rig.projector():
        await rig.submit(BASE)
        await rig.submit(BASE, tenant="other")
        await rig.command(Withdraw(documents=[BASE.id]), tenant="other")
    assert [status for _, status in rig.statuses()] == ["applied", "withdrawn"]
    assert rig.lines() == ["rack 2 100", "port 1 10"]


async def test_a_withdrawn_file_that_comes_again_is_applied_not_a_duplicate(rig):
    async with rig.projector():
        await rig.submit(BASE, FIRST)
        await rig.command(Withdraw(documents=[FIRST.id]))
        await rig.submit(FIRST)
        assert not (await rig.command(Restore(documents=[FIRST.id]))).accepted
    assert [status for _, status in rig.statuses()] == ["applied", "withdrawn", "applied"]


async def test_a_late_rejection_does_not_undo_a_file_that_was_read(rig):
    async with rig.projector():
        read, broken = await rig.announce(BASE, FIRST)
        await rig.classify(read)
        for file in (read, broken):
            rejection = DocumentRejected(file=file, status="failed", reason="Slow.", stage="parser")
            await rig.bus.publish(TENANT, rejection)
        await rig.settle()
    assert [status for _, status in rig.statuses()] == ["applied", "failed"]


async def test_a_blocked_document_resumes_by_itself(rig):
    async with rig.projector():
        await rig.submit(BASE)
        rig.model_is_down = True
        await rig.submit(FIRST, SECOND)
        assert [status for _, status in rig.statuses()] == ["applied", "blocked", "blocked"]
        rig.model_is_down = False
        await until(lambda: rig.lines() == ["rack 2 205"])


async def test_two_replicas_give_two_operators_one_winner(rig):
    async with rig.projector(), rig.projector():
        await rig.submit(BASE, amendment(1, "doubt cabinet 150"))
        ((review,),) = rig.query("SELECT id FROM review_items")
        lines = rig.query("SELECT name_hash FROM spec_current ORDER BY position")
        orders = [Resolve(review=review, choice=Choice(how="bind", line=h)) for (h,) in lines]
        verdicts = await asyncio.gather(*map(rig.command, orders, ["ann", "bob"]))
    (winner,) = [each.actor for each in verdicts if each.accepted]
    assert [v.reason for v in verdicts if not v.accepted] == [
        f"{winner} has already settled this item."
    ]
    assert sum(line.endswith(" 150") for line in rig.lines()) == 1
    assert [e["resolved_by"] for e in await rig.feed("review.closed")] == [winner]


async def test_a_long_specification_is_announced_in_parts_that_need_no_blob(rig):
    async with rig.projector():
        await rig.submit(contract(*(f"add item{n} 1 {n}" for n in range(3000))))
    parts = await rig.feed("ops.applied")
    assert [change["seq"] for part in parts for change in part["changes"]] == [*range(1, 3001)]
    assert len(parts) == parts[0]["parts"] > 1
