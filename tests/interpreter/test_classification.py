import json

import pytest

from specledger_interpreter.classification import classify
from specledger_interpreter.vocabulary import says
from specledger_parser.formats import parse_bytes
from specledger_parser.ocr import OcrNeeded
from tests.interpreter.chains import chain_folders
from tests.interpreter.typed import typed

# Each head, then: kind, series, number, date, contract number, contract date.
HEADS = {
    """Приложение № 4 к извещению о закупке
    ГОСУДАРСТВЕННЫЙ КОНТРАКТ № 0373200041525000123
    г. Москва «___» ______ 2025 г.""": "contract - 0373200041525000123 - 0373200041525000123 -",
    """МУНИЦИПАЛЬНЫЙ КОНТРАКТ
    НА РЕМОНТ ДОРОГИ № 12-ЭА""": "contract - 12-ЭА - 12-ЭА -",
    """Контракт № ______
    ИКЗ 252770100000077010100100120013250244""": "contract - - - - -",
    """Exhibit 10.12
    SUPPLY AGREEMENT
    This Agreement is entered into as of March 3, 2021.""": "contract - - 2021-03-03 - 2021-03-03",
    """Order Form
    |Order Form #|Q-48211
    It is governed by the Master Agreement dated May 2, 2024.""": "contract - Q-48211 - Q-48211 -",
    """Order Form No. 2
    under Master Services Agreement No. MSA-77 dated 1 May 2024
    Date: 3 June 2025""": "amendment order_form 2 2025-06-03 MSA-77 2024-05-01",
    """ДОПОЛНИТЕЛЬНОЕ СОГЛАШЕНИЕ
    № 4 от 12 августа 2025 г.
    к контракту на поставку продуктов
    от 10 января 2025 г. № 03-25""": "amendment amendment 4 2025-08-12 03-25 2025-01-10",
    """CHANGE ORDER
    |CHANGE ORDER NUMBER:|004|DATE:|08/14/2025
    |CONTRACT NUMBER:|C-25|CONTRACT DATE:|01/10/2025
    """: "amendment change_order 004 2025-08-14 C-25 2025-01-10",
    """Приложение № 3 к Договору № 12/25
    Спецификация № 2""": "amendment specification 2 - 12/25 -",
    """Спецификация № 1 (редакция 2)
    к Договору № 12/25""": "amendment specification - - 12/25 -",
    """Изменение № 1 к Спецификации № 2 от 01.03.2025 к Договору № 88 от 10.01.2025
    г. Уфа 07.07.2025""": "amendment amendment 1 2025-07-07 88 2025-01-10",
    "This Second Addendum amends Lease No. L-204.": "amendment amendment 2 - L-204 -",
    """Extension and Price Agreement
    to Supply Agreement No. 2025/14""": "amendment amendment - - 2025/14 -",
}
LETTER = "Уважаемый Иван Иванович!\nПо договору № 5 сообщаем. "
KINDS = {
    "ПРОЕКТ\nДополнительное соглашение № 2 к договору № 5": "other",
    "Дополнительное соглашение № 2 к договору № 5\nПроект: Жилой дом": "amendment",
    "Invoice 77 for Change Order 2\nContract No. 5": "other",
    "Акт сверки по договору № 5": "other",
    LETTER + "Офис закрыт 31 декабря. Цены остаются без изменений.": "other",
    LETTER + "Предлагаем повысить цены на 5%.": "other",
    LETTER + "В соответствии с п. 4.2 цены повышаются на 5%.": "amendment",
    LETTER + "Цены повышаются на 5%.": "unknown",
    "Change Request 4\nAgreement No. 5\nStatus: Approved": "amendment",
    "Change Request 4\nAgreement No. 5\nApproved by: ________": "unknown",
    "Schedule 2 (revised)\nAgreement No. 5": "amendment",
    "Some notes from Tuesday.": "unknown",
}


@pytest.mark.parametrize("head", HEADS)
def test_a_head_gives_the_kind_the_numbers_and_the_dates(head):
    said = classify(typed(head))
    fields = (said.kind, said.series, said.number, said.date)
    cited = (said.contract_number, said.contract_date)
    assert " ".join(str(field or "-") for field in fields + cited) == HEADS[head]


@pytest.mark.parametrize("text", KINDS)
def test_only_what_surely_changes_nothing_is_other(text):
    said = classify(typed(text))
    assert said.kind == KINDS[text]
    assert bool(said.reason) == (said.kind != "amendment")


def test_a_draft_watermark_makes_a_draft():
    warning = "The pages carry a watermark: «DRAFT»."
    said = classify(typed("Amendment No. 2 to Agreement No. 5", warnings=[warning]))
    assert (said.series, said.warnings) == ("draft", [warning])


def test_each_party_gets_the_tax_id_in_its_own_column():
    said = classify(
        typed("""
        Договор № 5
        ООО «Альфа» (Заказчик) и Акционерное общество «Бета» (Поставщик) заключили договор.
        |Поставщик|Заказчик
        |АО «Бета»¶ИНН/КПП 7702000000/770201001|ООО «Альфа»¶ИНН 7701000000
        """)
    )
    assert [(party.role, party.tax_id) for party in said.parties] == [
        ("заказчик", "7701000000"),
        ("поставщик", "7702000000"),
    ]


@pytest.mark.parametrize("folder", chain_folders(pattern="corpus/*"), ids=lambda path: path.name)
def test_every_text_document_of_the_corpus_is_classified_as_labelled(folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    for step in expected["steps"]:
        try:
            said = classify(parse_bytes((folder / step["file"]).read_bytes()))
        except OcrNeeded:
            continue
        labelled = (step["kind"], expected["contract"], step["date"])
        assert (said.kind, said.contract_number, str(said.date)) == labelled


@pytest.mark.parametrize(
    ("parties", "day", "is_guessed"),
    [
        ("Alder Pty Ltd sells at $5 plus GST.", "2025-04-03", False),
        ("Alder, Inc. sells at $5.", "2025-03-04", False),
        ("Alder, Inc. sells from 25/04/2025.", "2025-04-03", False),
        ("Alder sells at $5.", "2025-03-04", True),
    ],
)
def test_the_order_of_day_and_month_follows_evidence_or_is_warned_of(parties, day, is_guessed):
    said = classify(typed(f"Amendment 1 to Contract No. 5\nDate: 03/04/2025\n{parties}"))
    assert (str(said.date), bool(said.warnings)) == (day, is_guessed)


def test_a_letter_with_an_unread_page_is_not_ignored():
    said = classify(typed(LETTER + "Направляем документы.", unread_pages=[2]))
    assert said.kind == "unknown"


def test_a_description_of_a_party_is_not_a_party():
    text = "Agreement\nAlder, Inc., a Delaware Corporation under the laws of the State of Ohio"
    said = classify(typed(f"{text}, and Birch LLC agree."))
    assert [party.name for party in said.parties] == ["Alder, Inc", "Birch LLC"]


@pytest.mark.parametrize("word", ["заключён", "заключен"])
def test_a_cue_matches_with_or_without_the_dots_of_yo(word):
    assert says(word, "date.verb")
