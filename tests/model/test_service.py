"""The interpreter on a real NATS, with a mock model."""

import threading
from contextlib import asynccontextmanager
from functools import partial

import pytest

from specledger_common.document import (
    Paragraph,
    ParsedDocument,
    decode_document,
    encode_document,
)
from specledger_common.events import now
from specledger_common.llm.status import read_status
from specledger_common.messages import DocumentParsed, File, OpsRequested, Question
from specledger_common.pages import answering_pages
from specledger_common.reading import Classification, Context, Proposal
from specledger_common.settings import ServiceSettings
from specledger_interpreter import service
from specledger_interpreter.settings import InterpreterSettings
from tests.ingest.serving import TENANT, serving
from tests.interpreter.wording import make_document, make_lines, questions
from tests.model.made import NEW_LINE, hard_clause, rightly
from tests.model.mock import NO_CHANGE, PROMPT_TOKENS, UNSURE, Raw
from tests.waiting import until

LINES = make_lines("1 | | Forklift hire | unit | 4 | 780", "2 | | Stocktaking | visit | 2 | 650")
EASY = "The quantity of item 1 is increased to 5."
HEARD = ("ops.proposed", "ops.blocked", "document.classified", "document.rejected")


@pytest.fixture
def interpreter(nats_url, tmp_path, mock):
    @asynccontextmanager
    async def start(**given):
        given = {"url": mock.url, "model": "mock", "retry_wait_s": 0, "breaker_s": 1} | given
        settings = InterpreterSettings(**{f"llm_{name}": value for name, value in given.items()})
        own = ServiceSettings(
            home=tmp_path, nats_url=nats_url, shutdown_grace_s=0, retry_delays_s=[0.01]
        )
        serve = partial(service.serve, settings=settings)
        async with serving("interpreter", serve, own, *HEARD) as served:
            yield served

    return start


async def request(served, text, *, lines=LINES, reading=0, parsed=None):
    parsed = parsed or served.runtime.blobs.put(TENANT, encode_document(make_document(text)))
    message = OpsRequested(
        question=Question(family="1", document=parsed, fingerprint="f", reading=reading),
        parsed=parsed,
        context=Context(classification=Classification(kind="amendment"), lines=lines),
        contract="c",
    )
    await served.runtime.bus.publish(TENANT, message)


async def proposal(served):
    kind, data = await served.next()
    assert kind == "ops.proposed", data
    return Proposal.model_validate(data["proposal"])


async def classified(served, document):
    blobs = served.runtime.blobs
    sha256, parsed = blobs.put(TENANT, b"scan"), blobs.put(TENANT, encode_document(document))
    file = File(id="f", batch="b", path="f", submitted_at=now(), sha256=sha256)
    await served.runtime.bus.publish(TENANT, DocumentParsed(file=file, parsed=parsed))
    return (await served.next())[1]


async def test_with_no_model_a_hard_clause_goes_to_review(interpreter, mock):
    async with interpreter(model=None) as served:
        await request(served, hard_clause())
        assert len(questions(await proposal(served))) == 1
        assert await read_status(served.runtime.bus) is None
    assert not mock.calls


async def test_only_the_clause_that_code_left_is_paid_for_and_only_once(interpreter, mock):
    mock.answer = rightly
    async with interpreter() as served:
        for cached in (False, True):
            await request(served, f"{EASY} ¶ {hard_clause()}")
            read = await proposal(served)
            assert [(op.action, op.reader) for op in read.operations] == [
                ("UPDATE", "rules"),
                ("ADD", "mock"),
            ]
            assert [(c.prompt_version, c.prompt_tokens, c.cached) for c in read.calls] == [
                ("clause.v1", PROMPT_TOKENS, cached)
            ]
    assert [call.data["clause"] for call in mock.calls] == [hard_clause()]


async def test_a_setting_sends_every_clause(interpreter, mock):
    mock.script(NO_CHANGE)
    async with interpreter(every_clause=True) as served:
        await request(served, EASY)
        assert (await proposal(served)).operations[0].values.qty == 5
    assert [call.data["clause"] for call in mock.calls] == [EASY]


async def test_an_unusable_reply_is_a_review_item_until_it_is_read_again(interpreter, mock):
    mock.script("Certainly!")
    async with interpreter() as served:
        await request(served, hard_clause())
        assert "was not JSON" in questions(await proposal(served))[0].reason
        mock.answer = rightly
        await request(served, hard_clause(), reading=1)
        assert (await proposal(served)).operations[0].values.name == NEW_LINE


async def test_past_a_documents_cap_the_remaining_clauses_go_to_review(interpreter, mock):
    mock.script(UNSURE)
    async with interpreter(document_tokens=10) as served:
        await request(served, f"{hard_clause(1)} ¶ {hard_clause(2)}")
        assert "one document may take" in questions(await proposal(served))[1].reason
    assert len(mock.calls) == 1


async def test_a_prompt_that_overflows_loses_lines_and_never_words(interpreter, mock):
    overflow = Raw(400, {"error": {"code": "context_length_exceeded"}})
    mock.answer = lambda call: overflow if len(call.data["lines"]) > 5 else UNSURE
    lines = make_lines(
        *(f"{n} | | Bolt M{n} | pcs | 5 | 2" for n in range(1, 20)),
        "20 | | Stocktaking | visit | 2 | 650",
    )
    clause = "The Client washes its hands of stocktaking."
    async with interpreter() as served:
        await request(served, clause, lines=lines)
        await proposal(served)
    last = mock.calls[-1].data
    assert (last["clause"], last["lines"][-1]["name"]) == (clause, "Stocktaking")
    assert (len(last["lines"]), last["lines_not_shown"]) == (5, 15)


async def test_an_outage_blocks_only_what_needs_the_model_and_it_resumes(interpreter, mock):
    mock.script(Raw(503))
    async with interpreter() as served:
        bus, health = served.runtime.bus, served.runtime.health
        await request(served, hard_clause())
        kind, data = await served.next()
        assert (kind, "503" in data["reason"]) == ("ops.blocked", True)
        assert "503" in (await health.report()).details["model"]

        async def is_shown_as_down():
            status = await read_status(bus)
            return status and status.name == "mock" and status.breaker != "closed"

        await until(is_shown_as_down)
        await request(served, EASY)
        assert (await proposal(served)).operations[0].values.qty == 5
        mock.answer = rightly
        assert (await proposal(served)).operations[0].values.name == NEW_LINE
        assert (await health.report()).status == "ok"


async def test_a_spent_day_blocks(interpreter, mock):
    mock.answer = rightly
    async with interpreter(daily_tokens=10) as served:
        await request(served, hard_clause(1))
        await proposal(served)
        await request(served, hard_clause(2))
        kind, data = await served.next()
    assert (kind, "00:00 UTC" in data["reason"], len(mock.calls)) == ("ops.blocked", True, 1)


async def test_a_slow_model_holds_up_nothing_else_and_its_work_outlives_a_stop(interpreter, mock):
    released = threading.Event()
    mock.answer = lambda _: released.wait() and UNSURE
    async with interpreter(concurrency=2) as served:
        for qty in range(2, 22):
            await request(served, hard_clause(qty))
        await until(lambda: mock.in_flight == 2)
        await request(served, EASY)
        assert (await proposal(served)).operations[0].values.qty == 5
    released.set()
    await until(lambda: not any(t.name.startswith("model") for t in threading.enumerate()))
    async with interpreter(model=None) as served:
        asked = 0
        # The stop may cut off the easy clause's acknowledgement, so it may be read once more.
        for _ in range(21):
            asked += bool(questions(await proposal(served)))
            if asked == 20:
                break
        assert asked == 20


async def test_a_reading_that_keeps_failing_is_answered_with_the_failure(interpreter, monkeypatch):
    monkeypatch.setattr(service, "read_document", lambda *_, **__: 1 / 0)
    async with interpreter() as served:
        await request(served, EASY)
        assert "ZeroDivisionError" in (await proposal(served)).failure
        await request(served, "", parsed="0" * 64)
        assert "no longer in the store" in (await proposal(served)).failure


async def test_the_model_is_asked_what_an_unknown_document_is(interpreter, mock):
    mock.script({"kind": "amendment", "contract_number": "77"})
    async with interpreter() as served:
        data = await classified(served, make_document("Forklifts, 6 of them, from May."))
    assert data["classification"]["kind"] == "unknown"
    assert "takes it for an amendment" in data["classification"]["reason"]


async def draw(data, page, side):
    return f"page {page} at {side}".encode()


async def test_a_vision_model_reads_the_page_that_ocr_could_not(interpreter, mock):
    mock.script({"blocks": [{"text": EASY}], "complete": True})
    title = Paragraph("Amendment No. 1 to Supply Agreement No. 77", page=1)
    document = ParsedDocument("pdf", [title, Paragraph("Signed", page=3)], 3, unread_pages=[2])
    async with (
        interpreter(model=None, vision_model="eye", image_px=800) as served,
        answering_pages(served.runtime.bus, draw),
    ):
        parsed = (await classified(served, document))["parsed"]
        stored = decode_document(served.runtime.blobs.get(TENANT, parsed))
        await request(served, "", parsed=parsed)
        asked = questions(await proposal(served))
    assert (stored.blocks[1], stored.unread_pages) == (Paragraph(EASY, 2, origin="vision"), [])
    assert mock.calls[0].body["model"] == "eye"
    assert (
        mock.calls[0]
        .body["messages"][1]["content"][1]["image_url"]["url"]
        .endswith("cGFnZSAyIGF0IDgwMA==")
    )
    assert [question.evidence.page for question in asked] == [2]


async def test_a_scan_is_not_ignored_on_a_vision_models_word(interpreter, mock):
    mock.script({"blocks": [{"text": "INVOICE No. 12"}], "complete": True})
    async with interpreter(vision_model="eye") as served, answering_pages(served.runtime.bus, draw):
        data = await classified(served, ParsedDocument("pdf", [], 1, unread_pages=[1]))
    assert (data["classification"]["kind"], data["classification"]["series"]) == (
        "unknown",
        "invoice",
    )


async def test_a_scan_that_the_vision_model_cannot_read_either_is_unrecognized(interpreter, mock):
    mock.script({"blocks": [{"text": "Amend"}], "complete": False})
    async with interpreter(vision_model="eye") as served, answering_pages(served.runtime.bus, draw):
        data = await classified(served, ParsedDocument("pdf", [], 1, unread_pages=[1]))
    assert (data["status"], "eye could not read" in data["reason"]) == ("unrecognized", True)
