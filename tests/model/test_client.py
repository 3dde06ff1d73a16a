"""The client, against a mock server: each API's rules, and each kind of failure."""

import asyncio
import base64
import json
import socket
import threading
import time
from contextlib import AsyncExitStack
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import REGISTRY
from pydantic import BaseModel, ValidationError, field_validator

from specledger_common import streams
from specledger_common.blobs import FolderBlobs
from specledger_common.bus import connect
from specledger_common.counters import Counters
from specledger_common.errors import Blocked, Postponed
from specledger_common.llm.accounts import Account
from specledger_common.llm.client import Session
from specledger_common.llm.failures import Overflow, Unanswered
from specledger_common.llm.prompts import FENCE_CLOSE, FENCE_OPEN, Prompt, fence
from specledger_common.llm.requests import Request
from specledger_common.llm.schemas import parse_answer, strict_schema
from specledger_common.llm.server import Server, open_http
from specledger_common.llm.settings import ModelSettings
from tests.model.mock import COMPLETION_TOKENS, PROMPT_TOKENS, Raw, openai_body

PROMPT = Prompt("fruit.v1", "Name the fruit.")
APPLE = {"fruit": "apple"}
CALL_TOKENS = PROMPT_TOKENS + COMPLETION_TOKENS


class Basket(BaseModel):
    weight: Decimal

    @field_validator("weight")
    @classmethod
    def _weighs_something(cls, weight):
        if weight <= 0:
            raise ValueError("a basket weighs something")
        return weight


class Fruit(BaseModel):
    fruit: Literal["apple", "pear"]
    baskets: list[Basket] | None = None


def error(status, message="", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


class Asker:
    def __init__(self, settings, http, account):
        self.server = Server(settings.llm_model, settings, http)
        self.session = Session(settings, account)

    async def __call__(self, text="a red one", prompt=PROMPT, **options):
        request = Request(prompt, {"text": text}, Fruit, **options)
        return (await self.session.ask(self.server, request)).fruit

    def counted(self, outcome):
        labels = {"model": self.server.model, "outcome": outcome}
        return REGISTRY.get_sample_value("specledger_model_calls_total", labels) or 0


@pytest.fixture
async def asker(mock, request):
    async with AsyncExitStack() as stack:

        async def make(account=None, **given):
            given = {"url": mock.url, "model": request.node.name, "retry_wait_s": 0} | given
            settings = ModelSettings(**{f"llm_{name}": value for name, value in given.items()})
            return Asker(settings, await stack.enter_async_context(open_http(settings)), account)

        yield make


@pytest.fixture
async def account_of(nats_url, tmp_path):
    await streams.provision(nats_url)
    async with connect("interpreter", nats_url, blobs := FolderBlobs(tmp_path)) as bus:
        yield lambda tenant: Account(tenant, blobs, Counters(bus))


@pytest.mark.parametrize(
    ("api", "given", "path"),
    [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/a/chat/completions?api-version=1", "/a/chat/completions?api-version=1"),
        ("ollama", "", "/api/chat"),
        ("ollama", "/v1", "/api/chat"),
        ("ollama", "/proxy/api/", "/proxy/api/chat"),
    ],
)
async def test_the_url_may_give_any_part_of_the_path(mock, asker, api, given, path):
    mock.script(APPLE)
    ask = await asker(api=api, url=mock.url + given, api_key="secret")
    assert await ask() == "apple"
    assert (mock.calls[0].path, mock.calls[0].headers["Authorization"]) == (path, "Bearer secret")
    assert ask.session.calls[0].model_dump(exclude={"model"}) == {
        "prompt_version": "fruit.v1",
        "prompt_tokens": PROMPT_TOKENS,
        "completion_tokens": COMPLETION_TOKENS,
        "cached": False,
    }


async def test_ollama_is_told_neither_to_stream_nor_to_cut(mock, asker):
    mock.script(APPLE)
    await (await asker(api="ollama", context_tokens=9000))(images=[b"png"])
    body = mock.calls[0].body
    assert (body["stream"], body["truncate"], body["shift"]) == (False, False, False)
    assert (body["format"], body["options"]["num_ctx"]) == (strict_schema(Fruit), 9000)
    assert body["messages"][1]["images"] == [base64.b64encode(b"png").decode()]


async def test_openai_gets_a_strict_schema_and_images_as_data_urls(mock, asker):
    mock.script(APPLE)
    await (await asker())(images=[b"png"])
    body = mock.calls[0].body
    schema = body["response_format"]["json_schema"]["schema"]
    basket = schema["properties"]["baskets"]["anyOf"][0]["items"]
    assert (schema["required"], basket["required"]) == (["fruit", "baskets"], ["weight"])
    assert schema["additionalProperties"] is basket["additionalProperties"] is False
    assert body["messages"][1]["content"][1]["image_url"]["url"] == "data:image/png;base64,cG5n"


async def test_a_reasoning_model_is_spared_the_parameters_that_it_names(mock, asker):
    def answer(call):
        named = next((name for name in ("max_tokens", "temperature") if name in call.body), None)
        return error(400, "Unsupported parameter.", param=named) if named else APPLE

    mock.answer = answer
    ask = await asker()
    assert await asyncio.gather(ask("one"), ask("two")) == ["apple", "apple"]
    mock.calls.clear()
    await ask("three")
    assert [call.body["max_completion_tokens"] for call in mock.calls] == [4096]


@pytest.mark.parametrize("taken", ["json_object", None])
async def test_a_server_without_schemas_gets_the_schema_in_the_prompt(mock, asker, taken):
    def answer(call):
        if call.body.get("response_format", {}).get("type") != taken:
            return error(400, "This response_format type is unavailable now")
        return APPLE

    mock.answer = answer
    assert await (await asker())() == "apple"
    instructions = mock.calls[-1].body["messages"][0]["content"]
    assert "json" in instructions and json.dumps(strict_schema(Fruit)) in instructions


@pytest.mark.parametrize(
    "text",
    ['```json\n{"fruit": "pear"}\n```', '<think>{"fruit": "apple"}?</think> {"fruit": "pear"}'],
)
def test_thoughts_and_code_marks_are_not_part_of_the_answer(text):
    assert parse_answer(text, Fruit).fruit == "pear"


@pytest.mark.parametrize(
    ("bad", "outcome"),
    [("An apple.", "failed"), ("   ", "failed"), ({"fruit": "plum"}, "invalid"), ([], "invalid")],
)
async def test_an_unusable_reply_gets_one_repair(mock, asker, bad, outcome):
    ask = await asker()
    mock.script(bad, APPLE)
    assert await ask() == "apple"
    assert mock.calls[1].text.startswith(f"{mock.calls[0].text}\nTry again. The model's reply")
    assert ask.session.calls[0].prompt_tokens == 2 * PROMPT_TOKENS
    mock.script(bad)
    with pytest.raises(Unanswered) as raised:
        await ask()
    assert (raised.value.outcome, len(mock.calls)) == (outcome, 4)
    assert (ask.counted(outcome), ask.counted("ok")) == (3, 1)


@pytest.mark.parametrize(("weight", "is_spelt_out"), [(0, False), ("heavy", True)])
async def test_a_repair_spells_out_the_schema_only_if_it_was_ignored(
    mock, asker, weight, is_spelt_out
):
    mock.script(APPLE | {"baskets": [{"weight": weight}]}, APPLE)
    await (await asker())()
    assert "baskets.0.weight" in mock.calls[1].text
    assert ("additionalProperties" in mock.calls[1].text) == is_spelt_out


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (Raw(200, openai_body(None, refusal="No.")), "declined"),
        (Raw(200, openai_body('{"fruit": "apple"}', "content_filter")), "declined"),
        (Raw(200, openai_body('{"fruit": "apple"}', "length")), "truncated"),
        (Raw(200, openai_body('{"fruit": "apple"}', prompt_tokens=2)), "overflow"),
        (error(400, type="exceed_context_size_error"), "overflow"),
        (error(400, code="context_length_exceeded"), "overflow"),
        (Raw(400, {"error": "the input length exceeds the context length"}), "overflow"),
        (error(400, "Images are not supported."), "rejected"),
    ],
)
async def test_what_another_try_cannot_mend_is_tried_once(mock, asker, response, outcome):
    mock.script(response)
    ask = await asker()
    with pytest.raises(Unanswered) as raised:
        await ask()
    assert (raised.value.outcome, len(mock.calls), ask.counted(outcome)) == (outcome, 1, 1)
    assert ask.server.status().breaker == "closed"


async def test_a_prompt_that_cannot_fit_is_not_sent(mock, asker):
    with pytest.raises(Overflow):
        await (await asker(context_tokens=600, answer_tokens=100))("word " * 500)
    assert not mock.calls


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (error(429), "rate_limited"),
        (error(500), "server_error"),
        (Raw(503, "<html>"), "server_error"),
        (Raw(200, "<html>"), "server_error"),
    ],
)
async def test_a_passing_outage_costs_up_to_three_tries(mock, asker, response, outcome):
    mock.script(response, response, APPLE)
    ask = await asker()
    assert await ask() == "apple"
    assert (ask.counted(outcome), ask.server.status().reason) == (2, None)


async def test_a_timeout_and_a_dead_port_are_told_apart(mock, asker):
    released = threading.Event()
    mock.answer = lambda _: released.wait() and APPLE
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        slow = await asker(timeout_s=0.05)
        dead = await asker(url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for ask, words in ((slow, "no reply within"), (dead, "cannot be reached")):
            with pytest.raises(Postponed, match=words):
                await ask()
    released.set()
    assert (slow.counted("timeout"), dead.counted("unreachable")) == (3, 3)


async def test_five_failures_in_a_row_open_the_breaker_until_a_call_works(mock, asker):
    mock.script(error(500, "Out of memory"))
    ask = await asker(breaker_s=1)
    with pytest.raises(Postponed) as first:
        await ask()
    assert (type(first.value), len(mock.calls)) == (Postponed, 3)
    for _ in range(2):
        with pytest.raises(Blocked, match="Out of memory") as blocked:
            await ask()
    assert (len(mock.calls), ask.server.status().breaker) == (5, "open")
    mock.script(APPLE)
    await asyncio.sleep(blocked.value.retry_after_s)
    assert (await ask(), ask.server.status().breaker) == ("apple", "closed")


async def test_retry_after_is_honoured_and_milliseconds_come_first(mock, asker):
    mock.script(error(429, headers={"retry-after-ms": 200, "Retry-After": 900}), APPLE)
    ask, started = await asker(), time.monotonic()
    assert await ask() == "apple"
    assert time.monotonic() - started >= 0.2
    mock.script(error(429, headers={"Retry-After": 900}))
    with pytest.raises(Blocked) as blocked:
        await ask()
    assert (blocked.value.retry_after_s, len(mock.calls)) == (pytest.approx(900, abs=60), 3)


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error(401, "Incorrect key: sk-sec***"), "SPECLEDGER_LLM_API_KEY"),
        (error(404, "No such model for sk-secret"), "the model's name"),
        (error(429, code="insufficient_quota"), "no credit"),
        (Raw(307, headers={"Location": "/elsewhere"}), "SPECLEDGER_LLM_URL"),
    ],
)
async def test_a_fault_of_the_setup_blocks_at_once_and_says_what_to_do(
    mock, asker, response, advice
):
    mock.script(response)
    with pytest.raises(Blocked, match=advice) as blocked:
        await (await asker(api_key="sk-secret"))()
    assert len(mock.calls) == 1 and "sk-" not in blocked.value.reason


async def test_calls_in_flight_are_limited(mock, asker):
    together = threading.Barrier(3, timeout=30)
    mock.answer = lambda _: (together.wait(), APPLE)[1]
    ask = await asker(concurrency=3)
    await asyncio.gather(*(ask(str(number)) for number in range(9)))
    assert mock.most_in_flight == 3


async def test_an_answer_is_cached_by_tenant_model_prompt_text_and_image(mock, asker, account_of):
    mock.script(APPLE)
    await (await asker(account_of("a")))()
    again = await asker(account_of("a"))
    assert (await again(), len(mock.calls), again.session.calls[0].cached) == ("apple", 1, True)
    await again("a green one")
    await again(prompt=Prompt("fruit.v2", "Name it."))
    await again(images=[b"png"])
    await (await asker(account_of("a"), model="another"))()
    await (await asker(account_of("b")))()
    assert len(mock.calls) == 6
    today = await account_of("a").counters.today("model", "a")
    assert today == {"tokens": 5 * CALL_TOKENS, "calls": 5, "failures": 0}


async def test_a_failure_is_paid_for_once_a_round(mock, asker, account_of):
    mock.script("An apple.", "An apple.", APPLE)
    ask = await asker(account_of("a"))
    for _ in range(2):
        with pytest.raises(Unanswered, match="not JSON"):
            await ask()
    assert len(mock.calls) == 2
    ask.session.round = 1
    assert await ask() == "apple"


async def test_a_documents_cap_leaves_the_rest_unanswered(mock, asker):
    mock.script(APPLE)
    ask = await asker(document_tokens=2 * CALL_TOKENS)
    assert [await ask("one"), await ask("two")] == ["apple", "apple"]
    with pytest.raises(Unanswered, match="one document"):
        await ask("three")
    assert len(mock.calls) == 2


async def test_a_days_cap_binds_every_replica_but_no_other_tenant(mock, asker, account_of):
    mock.script(APPLE)
    one, other = [await asker(account_of("a"), daily_tokens=CALL_TOKENS) for _ in range(2)]
    await one("first")
    with pytest.raises(Blocked, match="SPECLEDGER_LLM_DAILY_TOKENS"):
        await other("second")
    assert await other("first") == "apple"
    assert await (await asker(account_of("b"), daily_tokens=CALL_TOKENS))("second") == "apple"


MARKERS = [FENCE_OPEN, FENCE_CLOSE, "<|im_end|>", "[/INST]", '"}', "\\", "\n", "\ud800 "]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKERS) | st.text(max_size=5)).map("".join))
def test_no_text_can_close_its_fence_and_none_is_lost(text):
    data = {"text": text, "lines": [{"name": text}]}
    inside = fence(data).removeprefix(FENCE_OPEN).removesuffix(FENCE_CLOSE)
    assert "<" not in inside and "[/INST]" not in inside
    assert json.loads(inside.encode()) == data


def test_half_a_setup_is_refused_without_showing_the_key():
    with pytest.raises(ValidationError, match="SPECLEDGER_LLM_URL") as raised:
        ModelSettings(llm_model="m", llm_api_key="sk-secret")
    assert "secret" not in str(raised.value)
