from datetime import date

import pytest

from specledger_interpreter.tables import read_tables
from specledger_interpreter.tables.pictures import pictured_tables
from specledger_parser.formats.context import UNREAD_PICTURE
from tests.interpreter.typed import shown, typed

HEAD = "|№|Наименование|Кол-во|Цена|Сумма"
LAYOUTS = {
    "an operation with no fixed price": (
        """
        |№|Операция|Единица|Тариф, руб.
        |1|Хранение|сутки|24,00
        |2|Маркировка|шт.|по запросу
        |3|Погрузка|шт.|90,00
        """,
        ["Хранение: - 24.00 -", "Маркировка: - - -", "Погрузка: - 90.00 -"],
    ),
    "a row of words that headings use": (
        """
        |Service|Unit|Rate
        |Storage|pallet|24.00
        |Materials|unit|cost price
        |Loading|pallet|90.00
        """,
        ["Storage: - 24.00 -", "Materials: - - -", "Loading: - 90.00 -"],
    ),
    "amounts plus tax": (
        """
        |Work|Amount
        |Framing|£38,720.00 + VAT
        |Painting|£900.00 + VAT
        """,
        ["Framing: - - 38720.00", "Painting: - - 900.00"],
    ),
    "a raised decimal point": (
        """
        |Item|Qty|Price|Total
        |Bale|4|65·50|262·00
        """,
        ["Bale: 4 65.50 262.00"],
    ),
    "a space after the decimal comma": (
        """
        |Товар|Кол-во|Цена|Сумма
        |Ремень|40|386, 40|15 456, 00
        """,
        ["Ремень: 40 386.40 15456.00"],
    ),
    "a price in whole units under an odd heading": (
        """
        |Module|Licences|Per licence per month|Term (months)|Order value
        |Core|200|2|12|4,800
        |Payroll|10|5|12|600
        """,
        ["Core: 200 2 4800", "Payroll: 10 5 600"],
    ),
    "a price with a footnote": (
        """
        |Услуга|Кол-во|В месяц за ед.|Месяцев|За срок, без НДС
        |Оператор|8|700,00*|12|67 200,00
        |Запись|2|40,00|12|960,00
        """,
        ["Оператор: 8 700.00 67200.00", "Запись: 2 40.00 960.00"],
    ),
    "a number that is neither the row's nor a count": (
        """
        |Товар|№ чертежа|Цена, руб.|Ед.
        |Фланец|141|655,00|шт.
        |Втулка|325|90,00|шт.
        """,
        ["Фланец: - 655.00 -", "Втулка: - 90.00 -"],
    ),
    "a weight beside a price for each cylinder": (
        """
        |Gas|Weight, kg|Price per cylinder
        |Oxygen|40|65.00
        |Argon|31|90.00
        """,
        ["Oxygen: - 65.00 -", "Argon: - 90.00 -"],
    ),
    "figures that only describe the item": (
        """
        |Work|Cost centre|Fee|Payment days
        |Design|6219|900.00|30
        |Survey|6220|400.00|30
        """,
        ["Design: - 900.00 900.00", "Survey: - 400.00 400.00"],
    ),
    "an unfamiliar header printed again": (
        """
        |Article|Pieces|Each|Monthly
        |Sheet|10|2.00|20.00
        |Article|Pieces|Each|Monthly
        |Towel|5|3.00|15.00
        """,
        ["Sheet: 10 2.00 20.00", "Towel: 5 3.00 15.00"],
    ),
    "a lone name that opens with a number": (
        """
        |No.|Provision|Qty|Price|Total
        |1|24 hour cover|2|3.00|6.00
        """,
        ["24 hour cover: 2 3.00 6.00"],
    ),
    "a service named like a tax": (
        """
        |Work|Fee
        |Stock count|1,100.00
        |VAT health check|1,750.00
        """,
        ["Stock count: - 1100.00 1100.00", "VAT health check: - 1750.00 1750.00"],
    ),
    "a price for a thousand, by the unit's name": (
        """
        |Item|Unit|Price
        |Punnet|thousand|61.20
        """,
        ["Punnet: - 61.20 -"],
    ),
    "names that open with a size": (
        """
        |Code|Goods|Qty|Price
        |N1|14-inch laptop|2|9.00
        |M2|24 port switch|1|3.00
        """,
        ["14-inch laptop: 2 9.00 -", "24 port switch: 1 3.00 -"],
    ),
    "a lump sum as both price and cost": (
        """
        |Работа|Ед.|Объём|Цена|Стоимость
        |Съёмка|||185,00|185,00
        """,
        ["Съёмка: - 185.00 185.00"],
    ),
    "a running account under any labels": (
        """
        |No.|Work|Value
        |5|Deck|90.00
        |6|Scupper|10.00
        ||At award|900.00
        ||So far|0.00
        ||Today|100.00
        ||Now|1,000.00
        """,
        ["Deck: - - 90.00", "Scupper: - - 10.00"],
    ),
    "a total over the term, under any label": (
        """
        |Item|Qty|Price|Total
        |Desk|2|3.00|6.00
        |Per month|||6.00
        |Over 36 months|||216.00
        """,
        ["Desk: 2 3.00 6.00"],
    ),
    "how the total is paid": (
        """
        |Item|Qty|Price|Total
        |Desk|2|3.00|6.00
        |Total|||6.00
        |Deposit|||2.00
        |Balance|||4.00
        """,
        ["Desk: 2 3.00 6.00"],
    ),
    "the total of two fees, with no word for a total": (
        """
        |Phase|Fee
        |Design|10.00
        |Build|40.00
        |Both phases|50.00
        """,
        ["Design: - 10.00 10.00", "Build: - 40.00 40.00"],
    ),
    "a line whose name opens like a total": (
        """
        |№|Работа|Кол-во|Цена|Сумма
        |1|Обмер|2|3,00|6,00
        |2|Итоговый отчёт|||5,00
        """,
        ["Обмер: 2 3.00 6.00", "Итоговый отчёт: - - 5.00"],
    ),
    "a route in two columns": (
        """
        |Origin|Destination|Loads|Rate
        |Leeds|York|4|220.00
        """,
        ["Leeds – York: 4 220.00 -"],
    ),
    "numbers typed into the names": (
        """
        |Item|Qty|Price|Total
        |1. Desk|2|3.00|6.00
        |2. Lamp|1|1.00|1.00
        """,
        ["Desk: 2 3.00 6.00", "Lamp: 1 1.00 1.00"],
    ),
    "a count in the price's own unit": (
        """
        |Работа|Норма|Расценка
        |Покраска|120 м²|350 руб./м²
        """,
        ["Покраска: 120 350 -"],
    ),
    "a price that the total shows to be for the row": (
        """
        |Item|Quantity|Price
        |Desk|2|900.00
        |Chair|4|480.00
        |Total||1,380.00
        """,
        ["Desk: 2 - 900.00", "Chair: 4 - 480.00"],
    ),
    "a count under an unknown heading": (
        """
        |Course|Delegates|Fee per delegate
        |First aid|12|£90.00
        """,
        ["First aid: 12 90.00 -"],
    ),
    "a count headed like a row number": (
        """
        |No.|Vehicle|Number|Monthly rental each|Period (months)|Total
        |1|Van|14|£389.00|24|£130,704.00
        """,
        ["Van: 14 389.00 130704.00"],
    ),
    "a price for a thousand": (
        """
        |№|Наименование|Тираж, экз.|Цена за 1000 экз.|Сумма
        |1|Листовка|20 000|450,00|9 000,00
        """,
        ["Листовка: 20000 450.00 9000.00"],
    ),
    "a yearly rate and a monthly rent": (
        """
        |Помещение|Этаж|Площадь, кв. м|Ставка, руб./кв. м в год|Арендная плата в месяц
        |Офис 301|3|120|12 000,00|120 000,00
        """,
        ["Офис 301: 120 12000.00 120000.00"],
    ),
    "thousands of roubles": (
        """
        |Наименование|Кол-во|Цена, тыс. руб.|Сумма, тыс. руб.
        |Станок|2|1 250|2 500
        """,
        ["Станок: 2 1250000 2500000"],
    ),
    "a tax rate in the price's heading": (
        """
        |Услуга|Кол-во|Цена (НДС 20%)
        |Уборка|100|50,00
        """,
        ["Уборка: 100 50.00 -"],
    ),
    "a gross price and a net sum": (
        """
        |Наименование|Кол-во|Цена за ед. с НДС|Стоимость без НДС|НДС|Стоимость с НДС
        |Стол|10|1 200,00|10 000,00|2 000,00|12 000,00
        """,
        ["Стол: 10 1000.00 10000.00"],
    ),
    "one-off and monthly fees in turn": (
        """
        |Service|One-off fee|Monthly fee
        |Installation|500.00|
        |Broadband||80.00
        """,
        ["Installation: - 500.00 500.00", "Broadband: - 80.00 80.00"],
    ),
    "two sets of prices, one of them totalled": (
        """
        |Goods|Qty|Price A|Amount A|Price B|Amount B
        |Helium|2|400.00|800.00|485.00|970.00
        |Total|||800.00||
        """,
        ["Helium: 2 400.00 800.00"],
    ),
    "options that the total leaves out": (
        """
        |Service|Qty|Unit price|Total
        |Seats|100|20.00|2,000.00
        |Optional items
        |Training|2|500.00|1,000.00
        |Total|||2,000.00
        """,
        ["Seats: 100 20.00 2000.00"],
    ),
    "printed on its side": (
        """
        |Наименование|МФУ лазерное
        |Скорость печати|30
        |Количество, шт.|10
        |Цена за единицу, руб.|36 750,00
        """,
        ["МФУ лазерное: 10 36750.00 -"],
    ),
    "characteristics in sub-rows": (
        """
        |№ п/п|Наименование товара, страна происхождения|Характеристики|<|Кол-во|Цена|Стоимость
        |^|^|Наименование характеристики|Значение|^|^|^
        |1|2|3|4|5|6|7
        |1|Шприц|Объем|5|1000|11,00|11 000,00
        |^|^|Игла|1|^|^|^
        |ИТОГО:|<|<|<|1000|Х|11 000,00
        """,
        ["Шприц: 1000 11.00 11000.00"],
    ),
    "quantities by year": (
        """
        |№|Наименование|Количество|<|<|Цена|Сумма
        |^|^|2025|2026|Всего|^|^
        |1|Дрова|5|5|10|50,00|500,00
        """,
        ["Дрова: 10 50.00 500.00"],
    ),
    "labour and materials": (
        """
        |Наименование|Кол-во|Цена за единицу|<|Стоимость|<|Всего
        |^|^|работы|материалы|работы|материалы|^
        |Стяжка|100|500,00|400,00|50 000,00|40 000,00|90 000,00
        """,
        ["Стяжка: 100 900.00 90000.00"],
    ),
    "no headings": ("|1|Болт М8|шт|100|10,00|1 000,00", ["Болт М8: 100 10.00 1000.00"]),
    "names that look like totals and figures": (
        """
        |Item no.|Description|Qty|Unit price|Disc. %|Line total
        |10|Total station hire|4|250.00|10|900.00
        |20|24 port switch|1,000|1.50||1,500.00
        ||Sub-total||||2,400.00
        """,
        ["Total station hire: 4 225.00 900.00", "24 port switch: 1000 1.50 1500.00"],
    ),
    "add and deduct": (
        "|Item|Description|Add|Deduct\n|1|Footing|$4,000.00|\n|2|Canopy||$1,500.00",
        ["Footing: - - 4000.00", "Canopy: - - -1500.00"],
    ),
    "a kit's unpriced parts": (
        f"{HEAD}\n|1|Комплект|2|300,00|600,00\n|1.1|Стол|1||",
        ["Комплект: 2 300.00 600.00"],
    ),
    "a heading that carries its rows' sum": (
        f"{HEAD}\n|1|Мебель|||700,00\n|1.1|Стол|2|300,00|600,00\n|1.2|Стул|1|100,00|100,00",
        ["Стол: 2 300.00 600.00", "Стул: 1 100.00 100.00"],
    ),
    "a cost that the total shows to be for one": (
        "|Наименование|Кол-во|Стоимость\n|Стол|2|100,00\n|Стул|4|50,00\n|Итого||400,00",
        ["Стол: 2 100.00 -", "Стул: 4 50.00 -"],
    ),
    "an ambiguous figure that the row settles": (
        f"{HEAD}\n|1|Болт|1,500|2,00|3 000,00",
        ["Болт: 1500 2.00 3000.00"],
    ),
}
DOUBTS = {
    "wrong product": f"{HEAD}\n|1|Стол|2|300,00|700,00",
    "wrong total": f"{HEAD}\n|1|Стол|2|300,00|600,00\n||Итого|||900,00",
    "illegible": f"{HEAD}\n|1|Стол|\ufffd|300,00|600,00",
    "discount on all": f"{HEAD}\n|1|Стол|2|300,00|600,00\n||Скидка 5%|||30,00",
    "range": "|Service|Rate\n|Design|$100 - $150\n|Audit|$90",
    "one or all": "|Service|Qty|Monthly fee\n|Line|2|£300.00",
    "a price for each year": "|Role|Year 1|Year 2\n|Analyst|$100.00|$105.00",
    "ambiguous": "|Услуга|Цена\n|Уборка|1,250",
    "differences alone": "|Item|Change in quantity\n|Hosting|+5",
}


def only(text, **fields):
    (table,) = read_tables(typed(text, **fields))
    return table


def problems(table):
    return [problem for problem in (table.problem, *(r.problem for r in table.rows)) if problem]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_gives_its_lines_with_no_doubt(name):
    text, lines = LAYOUTS[name]
    table = only(text)
    assert ([shown(row.values) for row in table.rows], problems(table)) == (lines, [])


@pytest.mark.parametrize("name", DOUBTS)
def test_what_cannot_be_settled_is_a_problem(name):
    assert problems(only(DOUBTS[name]))


def test_a_row_keeps_its_terms_and_says_where_each_came_from():
    (row,) = only("""
        |No.|SKU|Service|Period|Qty|Monthly rate ex VAT|Total
        |Leeds office
        |7.|A-1|Line|1 March 2025 to 31 August 2025|2 ports|£10.00|£120.00
    """).rows
    assert row.values.stated() == {
        **{"name": "Line", "number": "7", "code": "A-1", "section": "Leeds office"},
        **{"unit": "ports", "qty": 2, "price": 10, "periods": 6, "sum": 120},
        **{"currency": "GBP", "tax_basis": "net", "billing_period": "month"},
        **{"date_start": date(2025, 3, 1), "date_end": date(2025, 8, 31)},
    }
    assert (row.evidence.row, row.evidence.columns["price"]) == (2, 5)


def test_net_is_the_line_and_gross_stands_beside_it():
    (row,) = only("""
        |Товар|Кол-во|Цена без НДС|Цена с НДС|Сумма без НДС|НДС 20%|Сумма с НДС
        |Стол|2|100,00|120,00|200,00|40,00|240,00
    """).rows
    line = row.values
    assert (line.price, line.price_gross, line.sum, line.sum_gross) == (100, 120, 200, 240)
    assert (line.tax_basis, line.tax_rate) == ("net", 20)


def test_a_sum_for_twelve_months_is_not_monthly():
    table = only("|Услуга|Стоимость в месяц|Кол-во месяцев|Сумма\n|ТО|5 000,00|12|60 000,00")
    assert table.rows[0].values.billing_period is None


def test_a_before_and_after_table_gives_old_values_and_the_day_of_the_change():
    (row,) = only("|Item|Old rate|New rate|Effective from\n|Hosting|$10|$12|1 July 2025").rows
    assert (row.before.price, row.values.price) == (10, 12)
    assert (row.effective, row.values.date_start) == (date(2025, 7, 1), None)


def test_a_scanned_figure_counts_only_where_arithmetic_confirms_it():
    assert not problems(only(f"{HEAD}\n|1|Стол|2|300,00|600,00", origin="ocr"))
    assert problems(only("|Услуга|Цена\n|Уборка|300,00", origin="ocr"))


def test_roles_from_a_caller_still_need_the_arithmetic():
    document = typed("|Name|Foo|Bar|Baz\n|Desk|2|3.00|6.00\n|Lamp|4|5.00|20.00")
    right, wrong = ({"name": 0, "qty": 1, "price": p, "sum": s} for p, s in ((2, 3), (3, 2)))
    assert not problems(read_tables(document, {0: right})[0])
    assert read_tables(document, {0: wrong})[0].problem


def test_identical_tables_for_two_sites_are_both_kept():
    rows = f"{HEAD}\n|1|Уборка|2|300,00|600,00\n"
    sites = read_tables(typed(f"Объект: ул. Мира\n{rows}Объект: ул. Труда\n{rows}"))
    copies = read_tables(typed(f"Техническое задание\n{rows}Спецификация\n{rows}"))
    assert [table.aside for table in sites + copies] == [None, None, "repeat", None]


def test_a_grand_total_is_checked_though_the_subtotal_above_it_is_met():
    sections = "|Раздел 1\n|1|Стол|2|300,00|600,00\n|Раздел 2\n|2|Стул|1|70,00|70,00\n"
    totals = "||Итого по разделу|||70,00\n||Всего|||{}"
    assert only(f"{HEAD}\n{sections}{totals.format('670,00')}").problem is None
    assert "900.00" in only(f"{HEAD}\n{sections}{totals.format('900,00')}").problem


@pytest.mark.parametrize("heading", ["Billing starts", "On hire", "Дата"])
def test_a_column_of_dates_gives_the_start_whatever_its_heading(heading):
    [table] = read_tables(typed(f"|Service|{heading}|Qty|Price\n|Backup|1 March 2025|2|55.00"))
    assert table.rows[0].values.date_start == date(2025, 3, 1)


def test_a_day_of_delivery_is_no_start():
    [table] = read_tables(typed("|Goods|Delivery by|Qty|Price\n|Desk|1 March 2025|2|55.00"))
    assert table.rows[0].values.date_start is None


@pytest.mark.parametrize("row", ["||each|2|5.00|10.00", "|Desk|each|2|#REF!|10.00"])
def test_a_row_with_no_name_or_a_broken_formula_is_asked_about(row):
    [table] = read_tables(typed(f"|Item|Unit|Qty|Price|Total\n|Chair|each|1|3.00|3.00\n{row}"))
    assert [bool(each.problem) for each in table.rows] == [False, True]


@pytest.mark.parametrize(
    ("text", "count"), [("The prices are in the table below.", 1), ("Payment is by transfer.", 0)]
)
def test_an_unread_picture_is_asked_about_where_the_text_points_to_a_table(text, count):
    document = typed(text, warnings=[UNREAD_PICTURE])
    assert len(list(pictured_tables(document, []))) == count


@pytest.mark.parametrize(
    "headings", ["Standard hours|Out of hours", "Monthly rental|Rate per copy"]
)
def test_two_unrelated_prices_for_one_item_are_asked_about(headings):
    [table] = read_tables(typed(f"|Item|{headings}\n|First|£60.00|£0.90\n|Second|£80.00|£0.70"))
    assert table.unclear


def test_a_column_of_codes_is_known_by_what_it_holds():
    text = "|Model|Description|Qty|Price\n|RS-75|Compressor|2|9.00\n|OW-20|Separator|1|3.00"
    assert [row.values.code for row in read_tables(typed(text))[0].rows] == ["RS-75", "OW-20"]


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        ("1 July to 30 September 2025", date(2025, 7, 1)),
        ("July 1 - September 30, 2025", date(2025, 7, 1)),
        ("с 1 июля по 30 сентября 2025 г.", date(2025, 7, 1)),
        ("01.07–30.09.2025", date(2025, 7, 1)),
        ("2–30 September 2025", date(2025, 9, 2)),
        ("1 November to 30 September 2025", date(2024, 11, 1)),
    ],
)
def test_the_start_of_a_span_borrows_its_year_from_the_end(cell, start):
    (row,) = read_tables(typed(f"|Item|Runs|Qty|Price\n|Spot|{cell}|2|9.00"))[0].rows
    assert (row.values.date_start, row.values.date_end) == (start, date(2025, 9, 30))


def test_a_table_that_is_carried_over_a_page_is_one_table():
    rows = "|1|Стол|2|3,00|6,00\n|Итого по странице|<|<|<|6,00\n\n"
    rest = "|С прошлого листа|<|<|<|6,00\n|2|Стул|4|1,00|4,00\n|Всего|<|<|<|10,00"
    table, _ = read_tables(typed(f"{HEAD}\n{rows}{HEAD}\n{rest}"))
    assert [(row.values.name, row.evidence.block) for row in table.rows] == [
        ("Стол", 0),
        ("Стул", 1),
    ]
    assert (table.problem, table.totals[-1].covers_all) == (None, True)


def test_a_site_is_carried_down_its_group():
    text = "|Site|Item|Qty|Price\n|Quay|Guard|2|9.00\n||Patrol|1|3.00\n|Yard|Guard|1|9.00"
    sections = [row.values.section for row in read_tables(typed(text))[0].rows]
    assert sections == ["Quay", "Quay", "Yard"]


@pytest.mark.parametrize(
    "text",
    [
        "|Title|Copies|Price|Total\n|Algebra|200|£24.99|£5,498.00",
        "|Item|Unit|Qty|Price|Total\n|Mat|each 9||5.00|45.00\n|Rug|each|2|3.00|6.00",
    ],
)
def test_a_row_whose_count_is_not_seen_to_give_its_sum_has_a_problem(text):
    assert read_tables(typed(text))[0].rows[0].problem
