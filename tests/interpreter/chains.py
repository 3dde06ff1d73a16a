"""Runs contract chains through the parser and the reader, with no bus, and judges each step.

python -m tests.interpreter.chains FOLDER [GLOB]
"""

import json
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import takewhile
from pathlib import Path

from specledger_common.choices import completed
from specledger_common.errors import Refused
from specledger_common.folding import fold_name, fold_number
from specledger_common.lines import LineValues
from specledger_common.operations import Operation
from specledger_common.reading import Context, EarlierAmendment, Proposal
from specledger_common.specification import Specification
from specledger_interpreter.classification import classify
from specledger_interpreter.reader import read_document
from specledger_parser.formats import parse_bytes
from specledger_parser.ocr import OcrNeeded
from specledger_projector.ledger.adopting import adopted
from specledger_projector.ledger.filing import Document, family_of
from specledger_projector.ledger.grouping import group_documents

CHAINS = Path(__file__).parents[1] / "chains"


@dataclass
class Step:
    path: Path
    expected: dict
    # `right`, `flagged`, `SILENT`, or `scan` where the file needs OCR.
    verdict: str
    notes: list[str] = field(default_factory=list)
    document: object = None
    context: Context | None = None
    proposal: Proposal | None = None


def chain_folders(root=CHAINS, pattern="*/*"):
    return sorted(file.parent for file in root.glob(f"{pattern}/expected.json"))


@cache
def run_chain(folder):
    """Each step up to the first scan. A review left open flags every later step too."""
    case = json.loads((folder / "expected.json").read_text("utf-8"))
    chain, steps = _Chain(case["contract"]), []
    for expected in case["steps"]:
        steps.append(chain.take(folder / expected["file"], expected))
        if steps[-1].verdict == "scan":
            break
    return steps


def after(proposal, lines, document="document"):
    specification = Specification(lines)
    for line in specification.live() if proposal.mode == "full_replace" else ():
        specification.apply(Operation(action="DELETE", target_hash=line.name_hash))
    for operation in proposal.operations:
        if operation.action != "UNRESOLVED":
            specification.apply(operation, document)
    return specification


def reasons(proposal):
    return [
        f"{op.reason} << {op.evidence.quote[:200]}"
        for op in proposal.operations
        if op.action == "UNRESOLVED"
    ]


def differences(lines, wanted):
    spare, missing = list(lines), []
    for row in wanted:
        fitting = [line for line in spare if _fits(line, row)]
        if fitting:
            spare.remove(
                max(fitting, key=lambda line: fold_name(line.name) == fold_name(row["name"]))
            )
        else:
            missing.append(f"missing {row}")
    return missing + [
        f"extra {line.name} {line.qty} {line.price} {line.sum} {line.date_start}" for line in spare
    ]


class _Chain:
    def __init__(self, number):
        self.number = number
        self.lines, self.open, self.history, self.filed = [], [], [], []

    def take(self, path, expected):
        try:
            document = parse_bytes(path.read_bytes())
        except OcrNeeded:
            return Step(path, expected, "scan")
        except Refused as refusal:
            self.open.append(str(refusal))
            return Step(path, expected, "flagged", list(self.open))
        classification = classify(document)
        context = Context(
            classification=classification, lines=self.lines, earlier=self._earlier(classification)
        )
        proposal = (
            read_document(document, context)
            if classification.kind in ("contract", "amendment")
            else Proposal()
        )
        asked = reasons(proposal) + [classification.reason] * (classification.kind == "unknown")
        self.open += asked + self._misfiled(path.name, classification)
        before, self.lines = self.lines, list(after(proposal, self.lines, path.name).lines.values())
        self.history.append((path.name, classification, before, self.lines))
        wrong = differences([line for line in self.lines if not line.deleted], expected["lines"])
        if (classification.kind == "other") != (expected["kind"] == "other"):
            wrong.append(f"taken for {classification.kind}")
        elif classification.kind != "unknown":
            wrong += self._misnamed(classification, expected)
        if expected["needs_person"]:
            verdict, notes = ("right", []) if asked else ("SILENT", [expected["why"]])
        else:
            verdict, notes = (
                "flagged" if self.open else "SILENT" if wrong else "right",
                self.open + wrong,
            )
        return Step(path, expected, verdict, notes, document, context, proposal)

    def _misfiled(self, name, said):
        """Why the projector would leave the document waiting, or apart from its contract."""
        if said.kind not in ("contract", "amendment"):
            return []
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=len(self.filed))
        names = dict.fromkeys(("id", "path", "parsed", "holder", "batch"), name)
        family = family_of(name, said)
        self.filed.append(
            Document(
                **names,
                submitted_at=at,
                read_at=at,
                position=[],
                classification=said,
                family=family,
            )
        )
        for each in adopted(self.filed):
            if each.id == name:
                self.filed[-1], family = each, each.family
        kin = [document for document in self.filed if document.family == family]
        groups, strays = group_documents("tenant", family, kin, ())
        is_stray = any(stray.document.id == name for stray in strays)
        if is_stray or len(groups) > 1 or family != self.filed[0].family:
            parties = [party.name for party in said.parties]
            return [f"waiting: {name} cites {said.contract_number} {said.contract_date} {parties}"]
        return []

    def _misnamed(self, said, expected):
        """The date decides the order in which amendments apply."""
        wrong = []
        if said.kind == "contract" and fold_number(said.number or "") != fold_number(self.number):
            wrong.append(f"numbered {said.number}, not {self.number}")
        if said.kind != expected["kind"]:
            wrong.append(f"taken for {said.kind}")
        if said.kind == "amendment" and str(said.date) != expected["date"]:
            wrong.append(f"dated {said.date}, not {expected['date']}")
        return wrong

    def _earlier(self, classification):
        """What the projector would send: the inverse of each earlier amendment."""
        now = {line.name_hash: line for line in self.lines}
        found = []
        for name, earlier, before, then in self.history[1:] if classification.cancels else ():
            old = {line.name_hash: line for line in before}
            changed = [line for line in then if old.get(line.name_hash) != line]
            undo = [_inverse(old.get(line.name_hash), line, now) for line in changed]
            since = [
                line.name
                for line in changed
                if _differs_again(old.get(line.name_hash), line, now[line.name_hash])
            ]
            found.append(
                EarlierAmendment(
                    document=name,
                    number=earlier.number,
                    date=earlier.date,
                    undo=undo,
                    changed_since=since,
                )
            )
        return found


def _inverse(old, new, now):
    if old is None or old.deleted:
        return Operation(action="DELETE", target_hash=new.name_hash)
    fields = {
        name: value
        for name, value in old.stated().items()
        if new.deleted or getattr(new, name) != value
    }
    has_moved = not new.deleted and now[new.name_hash].sum != new.sum
    operation = Operation(
        action="ADD" if new.deleted else "UPDATE",
        target_hash=new.name_hash,
        values=LineValues(**{k: v for k, v in fields.items() if not (has_moved and "sum" in k)}),
    )
    return completed(operation, now) if has_moved else operation


def _differs_again(old, then, now):
    amended = [
        name
        for name in ("name", "qty", "price", "deleted")
        if old is None or getattr(old, name) != getattr(then, name)
    ]
    return any(getattr(then, name) != getattr(now, name) for name in amended)


def _fits(line, row):
    figures = all(
        row.get(key) is None or getattr(line, key) == Decimal(row[key])
        for key in ("qty", "price", "sum")
    )
    starts = not row.get("date_start") or str(line.date_start) == row["date_start"]
    return figures and starts and _same_name(line.name, row["name"])


def _same_name(got, wanted):
    """Equal but for spacing, or for the case endings of long words."""
    ours, theirs = fold_number(got).split("-"), fold_number(wanted).split("-")
    if "".join(ours) == "".join(theirs):
        return True
    same_digits = re.findall(r"\d+", got) == re.findall(r"\d+", wanted)
    return same_digits and len(ours) == len(theirs) and all(map(_same_word, ours, theirs))


def _same_word(got, wanted):
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(got, wanted, strict=False))))
    return got == wanted or (
        min(len(got), len(wanted)) >= 5 and shared >= max(len(got), len(wanted)) - 2
    )


def main(root, pattern="*"):
    counts = Counter()
    for folder in chain_folders(Path(root), pattern):
        for step in run_chain(folder):
            counts[step.verdict] += 1
            if step.verdict in ("flagged", "SILENT"):
                print(
                    f"{step.verdict}: {folder.name}/{step.path.name}", *step.notes[:5], sep="\n    "
                )
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return counts["SILENT"] > 0 or not counts


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
