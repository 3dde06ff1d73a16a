"""A sample of the corpus, read with a real model that is too small to be right."""

from collections import Counter
from random import Random
from time import monotonic

import pytest
from prometheus_client import REGISTRY

from specledger_common.llm.client import Session
from specledger_interpreter.model.assistant import open_assistant
from specledger_interpreter.settings import InterpreterSettings
from tests.interpreter.chains import reasons
from tests.model.ollama import MODEL, running_ollama
from tests.model.test_corpus import amendments, verdict

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
# A call takes seconds on one core, so the samples are of short amendments to short specifications.
MOST_LINES, MOST_BLOCKS = 8, 20
LEFT_IN_FRESH_CHAINS, EVERY_CLAUSE = 12, 8


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with running_ollama(tmp_path_factory.mktemp("ollama")) as url:
        yield url


def outcomes():
    (calls,) = (metric for metric in REGISTRY.collect() if metric.name == "specledger_model_calls")
    totals = (s for s in calls.samples if s.labels["model"] == MODEL and s.name.endswith("_total"))
    return Counter({sample.labels["outcome"]: int(sample.value) for sample in totals})


async def score(url, steps, every_clause):
    settings = InterpreterSettings(
        llm_url=url,
        llm_model=MODEL,
        llm_api="ollama",
        llm_every_clause=every_clause,
        llm_context_tokens=6144,
        llm_answer_tokens=150,
        llm_timeout_s=900,
    )
    verdicts, before, start = Counter(), outcomes(), monotonic()
    async with open_assistant(settings) as assistant:
        for step in steps:
            proposal = await assistant.read(Session(settings), step.document, step.context)
            verdicts[verdict(step, proposal)] += 1
    calls = outcomes() - before
    print(f"\nsteps: {dict(verdicts)}; calls: {dict(calls)}; {monotonic() - start:.0f} s")
    assert calls["ok"] + calls["invalid"], "the model gave no reply to judge"
    return verdicts


def sample(steps, size):
    short = [
        step
        for step in steps
        if len(step.context.lines) <= MOST_LINES and len(step.document.blocks) <= MOST_BLOCKS
    ]
    return Random(0).sample(short, size)


def left_by_code(pattern):
    return [step for step in amendments(pattern) if reasons(step.proposal)]


async def test_none_is_silently_wrong_where_it_reads_what_code_left(ollama):
    steps = left_by_code("corpus/*") + sample(left_by_code("fresh-*/*"), LEFT_IN_FRESH_CHAINS)
    assert not (await score(ollama, steps, every_clause=False))["SILENT"]


async def test_none_is_silently_wrong_where_it_reads_every_clause(ollama):
    steps = sample(amendments("corpus/*"), EVERY_CLAUSE)
    assert not (await score(ollama, steps, every_clause=True))["SILENT"]
