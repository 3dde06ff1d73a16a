"""`doctor`'s trial of the model, `specledger eval`, and a blocked file through the whole stack."""

import json
import subprocess

import pytest
import structlog

from specledger import Client
from specledger.commands.model import try_model
from tests.model.made import NEW_LINE, amendment, contract, hard_clause, rightly
from tests.model.mock import NO_CHANGE, Raw, changes
from tests.servers import SPECLEDGER, environment, running_up
from tests.waiting import until

RIGHT = changes({"action": "set", "lines": ["LB"], "field": "qty", "amount": 15})
CABLES = [{"name": f"Cable assembly type {n + 1}", "price": 100 + n} for n in range(5)]


@pytest.mark.parametrize(
    ("answer", "verdict", "words"),
    [
        (RIGHT, "ok", "rightly"),
        (NO_CHANGE, "note", "misread"),
        ("Hello!", "fault", "not JSON"),
        (Raw(401), "fault", "SPECLEDGER_LLM_API_KEY"),
    ],
)
def test_doctor_tries_the_model_with_a_known_clause(mock, monkeypatch, answer, verdict, words):
    monkeypatch.setenv("SPECLEDGER_LLM_URL", mock.url)
    monkeypatch.setenv("SPECLEDGER_LLM_MODEL", "mock")
    monkeypatch.setattr(structlog, "configure", lambda **_: None)
    mock.script(answer)
    found, detail = try_model()
    assert (found, words in detail) == (verdict, True)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("MODEL", "m", "SPECLEDGER_LLM_URL"),
        ("URL", "http://127.0.0.1:1", "SPECLEDGER_LLM_MODEL"),
        ("API", "other", "SPECLEDGER_LLM_API"),
    ],
)
def test_doctor_names_the_setting_that_is_wrong(monkeypatch, name, value, words):
    monkeypatch.setenv(f"SPECLEDGER_LLM_{name}", value)
    verdict, detail = try_model()
    assert (verdict, words in detail) == ("fault", True)


def write_chain(root, number, clause, new_lines):
    folder = root / number
    folder.mkdir()
    steps = []
    for (name, data), kind, lines in (
        (contract(number), "contract", CABLES),
        (amendment(number, clause), "amendment", CABLES + new_lines),
    ):
        (folder / name).write_bytes(data)
        steps.append({"file": name, "kind": kind, "lines": lines})
    (folder / "expected.json").write_text(json.dumps({"contract": number, "steps": steps}))


def evaluate(tmp_path, *arguments, **settings):
    command, env = [SPECLEDGER, "eval", *arguments], environment(tmp_path / "home", **settings)
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_eval_tells_right_from_flagged_and_from_silently_wrong(mock, tmp_path):
    mock.answer = rightly
    write_chain(tmp_path, "E-1", hard_clause(10), [{"name": NEW_LINE, "qty": "10"}])
    write_chain(tmp_path, "E-2", "Item 9 is deleted.", [])
    write_chain(tmp_path, "E-3", hard_clause(11), [{"name": NEW_LINE, "qty": "12"}])
    done = evaluate(tmp_path, tmp_path, "--json", llm_url=mock.url, llm_model="mock")
    score = json.loads(done.stdout)
    assert [step["verdict"] for step in score["steps"][1::2]] == [
        "right",
        "flagged",
        "silently_wrong",
    ]
    assert (done.returncode, score["right"], score["usage"]["calls"]) == (1, 4, len(mock.calls))
    assert not (tmp_path / "home").exists()


def test_eval_gives_no_score_in_an_outage_and_does_not_promise_to_resume(mock, tmp_path):
    mock.script(Raw(503))
    write_chain(tmp_path, "E-1", hard_clause(), [])
    done = evaluate(tmp_path, tmp_path, llm_url=mock.url, llm_model="mock", llm_retry_wait_s=0)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.strip().endswith("no score. The model's server answered 503.")


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        (None, "No folder"),
        ("{", "expected.json: "),
        ('{"contract": "1", "steps": [{"file": "a.pdf", "kind": "other"}]}', "a.pdf"),
    ],
)
def test_eval_says_what_is_wrong_with_a_folder(tmp_path, expected, words):
    if expected:
        (tmp_path / "expected.json").write_text(expected)
    done = evaluate(tmp_path, tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True)


async def test_a_file_is_blocked_in_an_outage_and_then_applies_by_itself(mock, tmp_path):
    mock.script(Raw(503))
    model = {"llm_url": mock.url, "llm_model": "mock", "llm_retry_wait_s": 0, "llm_breaker_s": 1}
    easy = amendment("B-2", "The quantity of item 1 is increased to 5.")
    with running_up(tmp_path, **model) as stack, Client(stack.url, stack.token) as client:
        files = [contract("B-1"), amendment("B-1", hard_clause()), contract("B-2"), easy]
        report = client.wait(client.submit(files).id)
        assert [file.status for file in report.files] == [
            "applied",
            "blocked",
            "applied",
            "applied",
        ]
        await until(lambda: client.operations().model.name == "mock")
        assert client.operations().model.state == "blocked"
        mock.answer = rightly
        await until(lambda: client.batch(report.id).counts == {"applied": 4})
        assert client.contract(report.files[0].contract).lines[-1].name == NEW_LINE
