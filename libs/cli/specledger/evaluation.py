"""Scores a ledger on chains of documents whose right specifications are known."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import ValidationError
from rapidfuzz.distance import Levenshtein

from specledger.client import Client
from specledger_common.bus import describe_invalid
from specledger_common.folding import fold_number
from specledger_common.lines import LineValues
from specledger_common.values import Value
from specledger_common.views import ContractView, FileView

Verdict = Literal["right", "flagged", "silently_wrong"]

_QUIET = ("applied", "ignored")
_COMPARED = ("qty", "price", "sum", "date_start")
_SHORTEST_INFLECTED, _LONGEST_ENDING = 5, 2


class BadChain(ValueError):
    """A folder does not hold a chain that can be scored."""


class ModelBlocked(Exception):
    """A score would measure the outage, and not the model."""


class ExpectedLine(Value):
    name: str
    qty: Decimal | None = None
    price: Decimal | None = None
    sum: Decimal | None = None
    date_start: datetime.date | None = None


class Step(Value):
    file: str
    kind: Literal["contract", "amendment", "other"]
    needs_person: bool = False
    lines: list[ExpectedLine] = []


class Chain(Value):
    contract: str
    steps: list[Step]
    folder: Path = Path()


@dataclass(frozen=True)
class StepScore:
    chain: str
    file: str
    verdict: Verdict
    notes: list[str]


@dataclass(frozen=True)
class Score:
    steps: list[StepScore] = field(default_factory=list)
    # The model's calls, failures and tokens.
    usage: dict[str, int] = field(default_factory=dict)


def load_chains(root: Path, pattern: str = "*") -> list[Chain]:
    """`root` is one chain's folder, or holds several."""
    found = [root / "expected.json", *sorted(root.glob("*/expected.json"))]
    chains = [_load(path) for path in found if path.is_file() and path.parent.match(pattern)]
    if not any(chain.steps for chain in chains):
        raise BadChain(f"No folder named {pattern} with an expected.json is in {root}.")
    return chains


def _load(path: Path) -> Chain:
    try:
        chain = Chain.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise BadChain(f"{path}: {describe_invalid(error)}.") from error
    except OSError as error:
        raise BadChain(f"{path}: {error.strerror}.") from error
    for step in chain.steps:
        if not (path.parent / step.file).is_file():
            raise BadChain(f"{path} names {step.file}, which is not in its folder.")
    return chain.model_copy(update={"folder": path.parent.resolve()})


def score_chains(client: Client, chains: Sequence[Chain]) -> Score:
    """Submits every chain's first document, judges each, then the second, and so on."""
    score = Score()
    contracts: dict[str, ContractView] = {}
    for depth in range(max(len(chain.steps) for chain in chains)):
        wave = [(chain, chain.steps[depth]) for chain in chains if depth < len(chain.steps)]
        report = client.wait(client.submit([c.folder / step.file for c, step in wave]).id)
        if blocked := next((file for file in report.files if file.status == "blocked"), None):
            # The temporary ledger goes with this command, so nothing will resume.
            why = (blocked.reason or "").partition(" Reading resumes")[0]
            raise ModelBlocked(f"The model is not answering, so there is no score. {why}")
        contracts |= {fold_number(each.number or ""): each for each in report.contracts}
        for (chain, step), file in zip(wave, report.files, strict=True):
            verdict, notes = judge(step, file, contracts.get(fold_number(chain.contract)))
            score.steps.append(StepScore(chain.folder.name, step.file, verdict, notes))
    score.steps.sort(key=lambda step: step.chain)
    score.usage.update(client.operations().model.today)
    return score


def judge(step: Step, file: FileView, contract: ContractView | None) -> tuple[Verdict, list[str]]:
    asked = [review.reason for review in contract.review] if contract else []
    if file.status not in _QUIET and not asked:
        asked = [f"{file.status}: {file.reason}"]
    if step.needs_person:
        if file.status in _QUIET:
            return "silently_wrong", ["A person was needed, and was not asked."]
        return ("right", []) if file.status == "needs_review" else ("flagged", asked)
    if asked:
        return "flagged", asked
    wrong = differences(contract.lines if contract else [], step.lines)
    if (file.status == "ignored") != (step.kind == "other"):
        wrong.append(f"It was {file.status}, and its kind is {step.kind}.")
    if file.contract and file.status == "applied" and file.contract != (contract and contract.id):
        wrong.append("It went to another contract.")
    return ("silently_wrong" if wrong else "right"), wrong


def differences(lines: Sequence[LineValues], expected: Sequence[ExpectedLine]) -> list[str]:
    spare, notes = list(lines), []
    for wanted in expected:
        if fitting := [line for line in spare if _fits(line, wanted)]:
            spare.remove(min(fitting, key=lambda line: line.name != wanted.name))
        else:
            notes.append(f"Missing: {_described(wanted)}")
    return notes + [f"Extra: {_described(line)}" for line in spare]


def _fits(line: LineValues, wanted: ExpectedLine) -> bool:
    if any(getattr(wanted, name) not in (None, getattr(line, name)) for name in _COMPARED):
        return False
    ours, theirs = (fold_number(name or "").split("-") for name in (line.name, wanted.name))
    if "".join(ours) == "".join(theirs):
        return True
    return len(ours) == len(theirs) and all(map(_is_same_word, ours, theirs))


def _is_same_word(one: str, other: str) -> bool:
    """A long word may differ in its ending, or in one letter that OCR misread."""
    if min(len(one), len(other)) < _SHORTEST_INFLECTED or re.search(r"\d", one + other):
        return one == other
    stem = max(len(one), len(other)) - _LONGEST_ENDING
    return one[:stem] == other[:stem] or Levenshtein.distance(one, other) == 1


def _described(line: LineValues | ExpectedLine) -> str:
    return " | ".join(str(getattr(line, name) or "-") for name in ("name", *_COMPARED))
