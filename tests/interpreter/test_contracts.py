import pytest

from tests.interpreter.typed import contract, shown

TABLE = """
|№|Наименование|Кол-во|Цена|Сумма
|1|Стол|2|300,00|600,00
|2|Стул|4|100,00|400,00
"""


@pytest.mark.parametrize(
    ("clause", "basis", "rate"),
    [
        ("Цена Контракта — 1 000,00 руб., в том числе НДС 20% — 166,67 руб.", "gross", 20),
        ("Цена Договора составляет 1 220 руб. с НДС 22%.", "net", 22),
        ("Цена Договора — 1 000 (одна тысяча) рублей, НДС не облагается.", "exempt", None),
    ],
)
def test_the_total_gives_the_lines_their_currency_and_tax(clause, basis, rate):
    lines, questions = contract(clause + TABLE)
    assert {(x.currency, x.tax_basis, x.tax_rate) for x in lines} == {("RUB", basis, rate)}
    assert not questions


def test_lines_that_miss_the_total_are_applied_and_asked_about():
    lines, (question,) = contract("Цена Договора составляет 1 450,00 руб." + TABLE)
    assert (len(lines), question.at_stake) == (2, 450)


@pytest.mark.parametrize(
    "clause",
    [
        "Максимальное значение цены договора составляет 500 000,00 руб.",
        "Штраф 1000 рублей, если цена Контракта не превышает 3 млн рублей.",
        "Обеспечение исполнения Контракта — 5% цены Контракта, что составляет 50,00 руб.",
    ],
)
def test_limits_fines_and_securities_are_not_totals(clause):
    lines, questions = contract(clause + TABLE)
    assert (len(lines), questions) == (2, [])


def test_payment_schedules_and_forms_add_no_lines():
    schedule = "График оплаты\n|Период|Сумма\n|I полугодие|300,00\n|II полугодие|200,00\n"
    form = "ФОРМА\n|Товар|Кол-во|Цена|Сумма\n|Пример|1|5,00|5,00"
    lines, questions = contract(TABLE + schedule + form)
    assert ([line.name for line in lines], questions) == (["Стол", "Стул"], [])


def test_milestones_are_the_lines_where_nothing_else_is():
    lines, _ = contract("|Milestone|Due date|Fee\n|Discovery|May|$10,000\n|Build|June|$40,000")
    assert list(map(shown, lines)) == ["Discovery: - - 10000", "Build: - - 40000"]


def test_a_priced_table_that_the_total_leaves_out_is_asked_about():
    extra = "Прочее\n|Товар|Кол-во|Цена|Сумма\n|Шкаф|1|77,00|77,00"
    lines, (question,) = contract("Цена Договора — 1 000,00 руб." + TABLE + extra)
    assert (len(lines), question.suggested[0].values.name) == (2, "Шкаф")


def test_a_list_in_prose_gives_lines():
    lines, questions = contract("""
        2.1 The Supplier shall supply the following:
        (a) 3 x Scissor lift at £120.00 each, total £360.00;
        (b) Delivery and collection: £95.00.
        3.1 Delay damages are £50.00 a day.
    """)
    assert list(map(shown, lines)) == [
        "Scissor lift: 3 120.00 360.00",
        "Delivery and collection: - 95.00 95.00",
    ]
    assert not questions


@pytest.mark.parametrize(
    "clause",
    ["Стоимость работ составляет 96 000 рублей.", "Арендная плата составляет 96 000 руб. в месяц."],
)
def test_a_price_with_no_item_is_suggested_as_one_line(clause):
    lines, (question,) = contract(clause)
    assert (lines, question.suggested[0].values.sum) == ([], 96000)


def test_an_unread_page_opens_a_review():
    _, (question,) = contract(TABLE, unread_pages=[3])
    assert question.evidence.page == 3


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Товар:\n1) Бумага — 10 пачек × 350 руб. = 3 500 руб.", ["Бумага: 10 350 3500"]),
        ("Товар:\nа) стол, 2 шт. по 300 руб., на сумму 600 руб.", ["стол: 2 300 600"]),
        (
            "It supplies: (a) 10 docks at $120.00 each; and (b) setup for $500.00.",
            ["docks: 10 120.00 1200.00", "setup: - 500.00 500.00"],
        ),
        (
            "Поставщик поставляет 10 столов по 300 руб. и 20 стульев по 100 руб.",
            ["Столы: 10 300 3000.00", "Стулья: 20 100 2000.00"],
        ),
        (
            "The Client shall pay £900 per month for cleaning and £40 per visit for gritting.",
            ["Cleaning: - 900 900", "Gritting: - 40 -"],
        ),
        (
            "Стоимость уборки офиса — 450 руб. в месяц.\nСтоимость мойки окон — 80 руб. за выезд.",
            ["Уборка офиса: - 450 450", "Мойка окон: - 80 -"],
        ),
        ("|Cleaning|£450\n|Gritting|£120", ["Cleaning: - 450 450", "Gritting: - 120 120"]),
        ("(a) Unit 4, 1,200 sq ft at £12.50, £15,000 a year", ["Unit 4: 1200 12.50 15000"]),
    ],
)
def test_a_list_gives_lines_however_it_is_set_out(text, wanted):
    lines, questions = contract(text)
    assert (list(map(shown, lines)), questions) == (wanted, [])


@pytest.mark.parametrize(
    "text",
    [
        "The forklift is sold for £12,000.",
        "The price is twelve thousand pounds.",
        "Цена договора составляет сто двадцать тысяч рублей.",
        "Арендатор вносит 50 000 рублей ежемесячно.",
        "Monthly retainer: USD 4,000",
        "The Builder shall re-roof the barn in the Schedule for £18,500.",
        TABLE + "Сборка — 200 руб.",
        "Товар:\n- Стол, цена 300 руб., всего 4 шт.",
        "Уборка офиса 30 000,00\nМытьё окон 5 000,00",
        "|Contract Sum|£12,000.00",
        TABLE + "Кроме того, Покупатель оплачивает сборку стоимостью 200 руб.",
        TABLE + "The Customer shall also pay an installation fee of £200.00.",
    ],
)
def test_a_price_outside_a_table_is_never_dropped_in_silence(text):
    assert contract(text)[1]


@pytest.mark.parametrize(
    "clause",
    [
        "Общая стоимость одной партии должна быть не менее 5 000 руб.",
        "Общая сумма НДС 166,67 руб.",
        "The total price of the previous contract was £900.00.",
        "The Contract Price for the three-year term is £3,000.00.",
        "The annual contract value is £12,000.00.",
    ],
)
def test_a_total_of_something_else_or_of_a_longer_term_raises_no_question(clause):
    assert not contract(clause + TABLE)[1]


def test_a_total_for_years_that_the_lines_do_not_meet_is_asked_about():
    assert contract("The Contract Price for the three-year term is £4,000.00." + TABLE)[1]


def test_a_lump_sum_is_suggested_under_the_name_of_the_work():
    _, (question,) = contract("""
        1. The Contractor shall carry out the repair of the roof (the "Works").
        2. The Contract Sum is £48,000.00.
    """)
    assert shown(question.suggested[0].values) == "Repair of the roof: - - 48000.00"


def test_a_framework_contract_has_amounts_and_no_price():
    text = "Товар поставляется по спецификациям.\nЗа курение на складе Поставщик платит 5 000 руб."
    assert contract(text) == ([], [])


def test_a_passing_charge_in_a_framework_contract_is_no_line():
    text = "Goods are bought by order forms.\nA returned payment attracts a fee of £35.00."
    assert contract(text) == ([], [])


def test_a_discount_on_a_whole_table_is_asked_about_with_the_lower_prices():
    lines, (question,) = contract(TABLE + "Покупателю предоставляется скидка 10% на весь товар.")
    assert [line.price for line in lines] == [300, 100]
    assert [(op.values.price, op.values.sum) for op in question.suggested] == [
        (270, 540),
        (90, 360),
    ]


@pytest.mark.parametrize(
    "clause",
    [
        "A 2% discount applies to all invoices paid within 10 days.",
        "All prices are net of a 10% discount.",
        "При заказе свыше 100 штук предоставляется скидка 5%.",
        "Предоставлена скидка 5%. Цена Договора составляет 1 000 руб.",
    ],
)
def test_a_discount_that_is_earned_or_already_counted_raises_no_question(clause):
    assert not contract(TABLE + clause)[1]


def test_a_price_for_all_of_it_is_the_total_and_names_no_item():
    assert not contract(TABLE + "The Customer will pay 1,000.00 USD for all of it.")[1]
    (question,) = contract(TABLE + "The Customer will pay 1,300.00 USD for all of it.")[1]
    assert "the contract states 1300.00" in question.reason


def test_a_mistyped_total_under_an_unfamiliar_label_is_not_applied_as_a_line():
    table = "|Item|Qty|Price|Value\n|Desk|2|300.00|600.00\n|Chair|4|100.00|400.00\n"
    lines, (question,) = contract(table + "|Season worth|||1,100.00")
    assert len(lines) == 2 and "may be the table's total" in question.reason
    lines, questions = contract(table + "|Carriage|||90.00")
    assert len(lines) == 3 and not questions
