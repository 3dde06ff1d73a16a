import os

import pytest

from specledger_interpreter.amendments import reading
from specledger_interpreter.amendments.findings import Finding
from specledger_interpreter.amendments.prose import read_statement
from tests.model.mock import mock_model


@pytest.fixture(autouse=True)
def no_model_of_the_developers(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SPECLEDGER_LLM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def mock():
    with mock_model() as running:
        yield running


@pytest.fixture
def code_reads_nothing(monkeypatch):
    def only_totals(facts, setting):
        is_total = facts.statement.has("total")
        return read_statement(facts, setting) if is_total else Finding(problem="Unread.")

    monkeypatch.setattr(reading, "read_statement", only_totals)
