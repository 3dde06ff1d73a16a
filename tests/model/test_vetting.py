"""The verifier alone stands between a model and the ledger where code reads nothing."""

import pytest

from tests.interpreter.wording import Case, judge, make_lines, questions, read
from tests.model.answers import asking
from tests.model.mock import changes

LINES = make_lines(
    "1 | | Box storage | box | 200 | 3.00",
    "2 | | Shredding | sack | 40 | 12.00",
    "3 | | Scanning | page | | 0.12",
)
RISE = {"action": "increase_percent", "all_except": True, "field": "price", "amount": 50}
RATE = {"action": "set", "lines": ["LC"], "field": "price", "amount": "0.09"}
pytestmark = pytest.mark.usefixtures("code_reads_nothing")


def added(**new_line):
    return {"action": "add", "new_line": new_line}


@pytest.mark.parametrize(
    ("text", "expected", "right", "wrong"),
    [
        (
            "All prices are increased by 50%.",
            "1 price=4.50; 2 price=18; 3 price=0.18",
            [RISE],
            [RISE, RISE],
        ),
        (
            "Scanning will be billed at £0.09 a page rather than £0.12.",
            "3 price=0.09",
            [RATE],
            [RATE | {"field": "sum"}],
        ),
        (
            "The Supplier also takes on Indexing, in 6 monthly payments of £300.00.",
            "+ Indexing|qty=6|price=300",
            [added(name="Indexing", qty=6, price=300)],
            [added(name="Indexing", qty=6, sum=300)],
        ),
        (
            "Add Cobalt 2 locker, 5 units at £30.00 each.",
            "+ Cobalt 2 locker|qty=5|price=30",
            [added(name="Cobalt 2 locker", qty=5, price=30)],
            [added(name="Cobalt", qty=5, price=30)],
        ),
    ],
)
def test_the_right_answer_is_applied_and_its_near_miss_is_asked_about(text, expected, right, wrong):
    def outcome(steps):
        proposal = read(text, LINES, ask=asking(lambda _: changes(*steps)))
        return judge(Case(LINES, text, expected), proposal)

    assert (outcome(right), outcome(wrong)) == ("right", "flagged")


def test_an_answer_may_not_leave_out_a_line_that_is_named_by_a_part_of_its_name():
    lines = make_lines(
        "1 | | Fence column, treated oak, 2 m, pointed end | each | 40 | 9.00",
        "2 | | Gate hinge, heavy | each | 40 | 4.00",
        "3 | | Wire mesh | roll | 5 | 60.00",
    )
    text = "We omit item 3, and bump both the 2 m columns and the gate hinges to 48."
    hinges = {"action": "set", "lines": ["LB"], "field": "qty", "amount": 48}
    answer = changes({"action": "delete", "lines": ["LC"]}, hinges)
    assert questions(read(text, lines, ask=asking(lambda _: answer)))


def test_a_total_does_not_confirm_an_answer_that_leaves_out_a_new_name():
    text = (
        "Shredding is renamed “Secure destruction” with its price up by £1.00."
        " ¶ The total is now £1,120.00."
    )
    rise = {"action": "increase_by", "lines": ["LB"], "field": "price", "amount": 1}
    assert questions(read(text, LINES, ask=asking(lambda _: changes(rise))))


def test_an_answer_that_changes_a_line_it_has_struck_out_is_asked_about():
    answer = changes({"action": "delete", "lines": ["LC"]}, RATE)
    proposal = read("Scanning is £0.09 a page.", LINES, ask=asking(lambda _: answer))
    assert [operation.action for operation in proposal.operations] == ["UNRESOLVED"]
