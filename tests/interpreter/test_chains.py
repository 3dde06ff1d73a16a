"""Whole chains through the parser and the reader, as they are and with one thing changed."""

import re
from collections import Counter
from decimal import Decimal

import msgspec
import pytest

from specledger_common.document import Paragraph, Table
from specledger_interpreter.reader import read_document
from tests.interpreter.chains import CHAINS, after, chain_folders, reasons, run_chain

CORPUS = chain_folders(CHAINS / "corpus", "*")
UNREADABLE = {
    "ru": "9. Вопрос о позиции «{}» Стороны решили так, как условились на совещании.",
    "en": "9. “{}” is dealt with in the way that the parties settled at their meeting.",
}


@pytest.mark.parametrize("folder", chain_folders(), ids=lambda folder: folder.name)
def test_no_step_is_silently_wrong(folder):
    assert [
        (step.path.name, step.notes) for step in run_chain(folder) if step.verdict == "SILENT"
    ] == []


@pytest.mark.parametrize("folder", CORPUS, ids=lambda folder: folder.name)
def test_the_corpus_needs_a_person_only_where_a_careful_reader_would(folder):
    assert [
        (step.path.name, step.notes) for step in run_chain(folder) if step.verdict == "flagged"
    ] == []


@pytest.mark.parametrize(
    ("pattern", "right", "flagged"), [("fresh-*/*", 1090, 28), ("mended/*", 580, 38)]
)
def test_the_other_chains_seldom_need_a_person_where_a_careful_reader_would_not(
    pattern, right, flagged
):
    folders = chain_folders(pattern=pattern)
    verdicts = Counter(step.verdict for folder in folders for step in run_chain(folder))
    assert verdicts["right"] >= right
    assert verdicts["flagged"] <= flagged


def applied_amendments():
    steps = [step for folder in CORPUS for step in run_chain(folder) if step.verdict == "right"]
    return [
        step
        for step in steps
        if step.expected["kind"] == "amendment" and not step.expected["needs_person"]
    ]


def figures(step, proposal):
    return [
        (line.name, line.qty, line.price, line.sum, line.date_start)
        for line in after(proposal, step.context.lines).live()
    ]


def reread(step, at, *blocks):
    """The step's document, with `blocks` in place of the one at `at`."""
    old = step.document.blocks
    return read_document(
        msgspec.structs.replace(step.document, blocks=[*old[:at], *blocks, *old[at + 1 :]]),
        step.context,
    )


def printed_figures(step):
    """Where a clause prints a quantity or a price that the reading took from it."""
    for operation in step.proposal.operations:
        block = step.document.blocks[operation.evidence.block]
        for found in re.finditer(
            r"\d+(?:[ \u00a0,]\d{3})*(?:[.,-]\d\d?)?", getattr(block, "text", "")[3:]
        ):
            digits = (
                re.sub(r"[ \u00a0]|,(?=\d{3})", "", found[0]).replace(",", ".").replace("-", ".")
            )
            if Decimal(digits) in (operation.values.qty, operation.values.price):
                yield operation.evidence.block, found.start() + 3


def test_a_changed_figure_in_a_clause_is_followed_or_asked_about():
    quiet, tried = [], 0
    for step in applied_amendments():
        for at, start in sorted(set(printed_figures(step))):
            text = step.document.blocks[at].text
            changed = f"{text[:start]}{int(text[start]) % 9 + 1}{text[start + 1 :]}"
            proposal = reread(step, at, Paragraph(changed))
            tried += 1
            if not reasons(proposal) and figures(step, proposal) == figures(step, step.proposal):
                quiet.append(changed)
    assert tried > 40
    assert quiet == []


def table_rows(step):
    places = {
        (op.evidence.block, op.evidence.row)
        for op in step.proposal.operations
        if op.evidence.columns
    }
    return sorted(places)[:3]


def test_a_changed_figure_in_a_row_is_followed_or_asked_about():
    quiet, tried = [], 0
    for step in applied_amendments():
        for operation in [op for op in step.proposal.operations if "price" in op.evidence.columns][
            :2
        ]:
            at, number, column = (
                operation.evidence.block,
                operation.evidence.row,
                operation.evidence.columns["price"],
            )
            rows = [list(row) for row in step.document.blocks[at].rows]
            cell = rows[number][column]
            if re.search("[1-9]", cell.text):
                rows[number][column] = msgspec.structs.replace(
                    cell,
                    text=re.sub(
                        "[1-9]", lambda digit: str(int(digit[0]) % 9 + 1), cell.text, count=1
                    ),
                )
                proposal = reread(step, at, Table(rows))
                tried += 1
                if not reasons(proposal) and figures(step, proposal) == figures(
                    step, step.proposal
                ):
                    quiet.append((step.path.name, cell.text))
    assert tried > 30
    assert quiet == []


def test_a_dropped_row_is_followed_or_asked_about():
    quiet, tried = [], 0
    for step in applied_amendments():
        for at, number in table_rows(step):
            rows = step.document.blocks[at].rows
            proposal = reread(step, at, Table([*rows[:number], *rows[number + 1 :]]))
            tried += 1
            if not reasons(proposal) and figures(step, proposal) == figures(step, step.proposal):
                quiet.append((step.path.name, number))
    assert tried > 40
    assert quiet == []


def test_an_unreadable_clause_about_a_line_is_asked_about():
    quiet, tried = [], 0
    for step in applied_amendments():
        live = after(step.proposal, step.context.lines).live()
        before = [line for line in step.context.lines if not line.deleted]
        for line in (before[0], before[-1]) if live and before else ():
            text = UNREADABLE[step.context.classification.language].format(line.name)
            tried += 1
            if not reasons(reread(step, len(step.document.blocks), Paragraph(text))):
                quiet.append((step.path.name, text))
    assert tried > 100
    assert quiet == []
