from datetime import date

import pytest

from specledger_common.commands import Move, Start, Withdraw
from specledger_common.reading import Classification, Party
from specledger_projector.ledger.parties import differ
from tests.projector.desk import Desk
from tests.projector.scripts import Script, amendment, contract

BASE = contract("add rack 2 100")
OTHERS = ("Alder Ltd", "Cedar GmbH")
NAMESAKE = contract("add rack 9 100", parties=OTHERS, path="namesake")


def all_lines(desk):
    return sorted(desk.lines(each) for each in desk.contracts())


def test_case_dashes_and_look_alikes_do_not_split_a_contract():
    desk = Desk().submit(BASE, amendment(1, "price rack 1", of="с–1"))
    assert desk.lines() == ["rack 2 1"]


def test_namesakes_with_other_parties_stay_apart():
    desk = Desk().submit(BASE, NAMESAKE, amendment(1, "price rack 1", parties=OTHERS))
    assert all_lines(desk) == [["rack 2 100"], ["rack 9 1"]]


def test_an_amendment_to_next_years_namesake_waits_and_the_contract_says_so():
    later = amendment(1, "price rack 1", signed=date(2026, 1, 10))
    desk = Desk().submit(BASE, later)
    assert (desk.status(later), desk.lines()) == ("waiting", ["rack 2 100"])
    assert "is not applied" in desk.contract.warnings[0]


def test_a_long_number_and_the_same_parties_outweigh_another_date():
    citing = amendment(1, "price rack 1", of="C-2025-17", signed=date(2025, 6, 1))
    desk = Desk().submit(contract("add rack 2 100", of="C-2025-17"), citing)
    assert desk.lines() == ["rack 2 1"]
    assert "gives the contract's date as 2025-06-01" in desk.contract.warnings[0]


def test_an_amendment_that_fits_two_contracts_waits_for_a_move():
    vague = amendment(1, "price rack 1", parties=())
    desk = Desk().submit(BASE, NAMESAKE, vague)
    (review,) = desk.reviews()
    assert (desk.status(vague), len(review.candidates)) == ("needs_review", 2)
    desk.command(Move(document=vague.id, contract=desk.placed(NAMESAKE).contract))
    assert (all_lines(desk), desk.reviews()) == ([["rack 2 100"], ["rack 9 1"]], [])


def test_a_party_that_an_assignment_brings_in_is_known_to_later_amendments():
    assignment = amendment(1, parties=("Alder Ltd", "Birch LLC", "Cedar GmbH"))
    desk = Desk().submit(BASE, assignment, amendment(2, "price rack 1", parties=OTHERS))
    assert desk.lines() == ["rack 2 1"]


def test_documents_with_no_number_meet_by_their_parties_and_date():
    desk = Desk().submit(contract("add rack 2 100", of=None), amendment(1, "qty rack 5", of=None))
    assert desk.lines() == ["rack 5 100"]


def test_an_amendment_with_no_number_waits_where_it_gives_no_date_or_another_party():
    undated = amendment(1, "qty rack 5", of=None, signed=None)
    foreign = amendment(2, "qty rack 6", of=None, parties=OTHERS)
    desk = Desk().submit(BASE, undated, foreign)
    assert (desk.status(undated), desk.status(foreign)) == ("waiting", "waiting")


def test_a_submitter_may_name_the_contract():
    desk = (
        Desk().submit(BASE).submit(amendment(1, "qty rack 5", of=None, signed=None), contract="C-1")
    )
    assert desk.lines() == ["rack 5 100"]


def test_moving_a_misfiled_amendment_undoes_it_where_it_was():
    misfiled = amendment(1, "qty rack 5")
    desk = Desk().submit(BASE, contract("add rack 1 7", of="D-2"), misfiled)
    desk.command(Move(document=misfiled.id, number="D-2"))
    assert all_lines(desk) == [["rack 2 100"], ["rack 5 7"]]


def test_a_contract_started_from_an_amendment_keeps_its_id_when_the_base_turns_up():
    adding = amendment(1, "add port 1 10")
    desk = Desk().submit(adding)
    desk.command(Start(document=adding.id))
    id = desk.contract.id
    assert desk.lines() == ["port 1 10"]
    desk.submit(BASE)
    assert (desk.contract.id, desk.lines()) == (id, ["rack 2 100", "port 1 10"])


def test_a_list_of_lines_can_stand_in_for_a_lost_contract():
    sheet = Script("lines.xlsx", Classification(kind="unknown"), ("add rack 2 100",))
    desk = Desk().submit(amendment(1, "qty rack 5"), sheet)
    desk.command(Start(document=sheet.id, number="C-1"))
    assert (desk.lines(), desk.reviews()) == (["rack 5 100"], [])


def test_an_unclear_document_that_names_a_contract_opens_a_review_on_it():
    unclear = Script("note", Classification(kind="unknown", contract_number="C-1"), ())
    desk = Desk().submit(BASE, unclear)
    assert desk.contract.open_reviews == 1
    desk.resolve(desk.reviews()[0], "dismiss")
    assert (desk.status(unclear), desk.contract.open_reviews) == ("ignored", 0)


@pytest.mark.parametrize("number", [1, None])
def test_a_second_file_that_agrees_is_a_duplicate(number):
    first = amendment(1, "raise rack 5")
    scan = amendment(number, "raise rack 5", on=first.classification.date, path="s", scanned=True)
    desk = Desk().submit(BASE, first, scan)
    assert desk.lines() == ["rack 2 105"]
    assert desk.placed(scan).outcome[::2] == ("duplicate", "amendment 1")


@pytest.mark.parametrize(
    ("how", "price", "statuses"),
    [
        ("dismiss", 105, ["applied", "duplicate"]),
        ("accept", 107, ["duplicate", "applied"]),
        ("add", 112, ["applied", "applied"]),
    ],
)
def test_a_second_file_that_differs_is_a_persons_choice(how, price, statuses):
    files = amendment(1, "raise rack 5"), amendment(1, "raise rack 7", path="signed")
    desk = Desk().submit(BASE, *files)
    (review,) = desk.reviews()
    assert "2 × 107" in review.reason
    assert desk.lines() == ["rack 2 105"]
    desk.resolve(review, how)
    assert (desk.lines(), desk.reviews()) == ([f"rack 2 {price}"], [])
    assert [desk.status(each) for each in files] == statuses


def test_withdrawing_the_first_file_lets_the_second_apply():
    second = contract("add rack 2 100", path="scan")
    desk = Desk().submit(BASE, second)
    desk.command(Withdraw(documents=[BASE.id]))
    assert (desk.status(second), desk.lines()) == ("applied", ["rack 2 100"])


@pytest.mark.parametrize(
    ("one", "other", "differs"),
    [
        ("ООО «Ромашка»", 'Общество с ограниченной ответственностью "Ромашка"', False),
        ("ИП Кедров Пётр Ильич", "Индивидуальный предприниматель Кедров П. И.", False),
        ("МБОУ «Школа № 5»", "МБОУ «Школа № 6»", True),
        ("МБОУ «СОШ № 5»", "МБОУ «Средняя общеобразовательная школа № 5»", False),
        ("ООО «Торговый дом Альфа»", "ООО «ТД Омега»", True),
        ("ООО «Ромашка»/7701", "ООО «Ромашка»/7702", True),
        ("ООО «Ромашка»/7701", "АО «Лютик»/7701", False),
    ],
)
def test_parties_are_compared_by_tax_id_and_then_by_their_own_words(one, other, differs):
    def sides(text):
        name, _, tax_id = text.partition("/")
        return [Party(name="АО «Заказчик»"), Party(name=name, tax_id=tax_id or None)]

    assert differ(sides(one), sides(other)) == differs
