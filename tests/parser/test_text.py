import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specledger_common.errors import Refused
from tests.parser.building import read

HEADER = ["№", "Товар", "Кол-во", "Цена"]
ROWS = [HEADER, ["1", "Бумага офисная", "10", "1 250,50"], ["2", "Ручка", "5", "20,00"]]
TYPED = {
    "tabs": "№\tТовар\tКол-во\tЦена\n1\tБумага офисная\t10\t1 250,50\n2\tРучка\t5\t20,00",
    "markdown": """
| № | Товар | Кол-во | Цена |
|---|---|--:|--:|
| 1 | Бумага офисная | 10 | 1 250,50 |
| 2 | Ручка | 5 | 20,00 |""",
    "boxes": """
┌───┬─────────┬────────┬──────────┐
│ № │ Товар   │ Кол-во │ Цена     │
├───┼─────────┼────────┼──────────┤
│ 1 │ Бумага  │     10 │ 1 250,50 │
│   │ офисная │        │          │
├───┼─────────┼────────┼──────────┤
│ 2 │ Ручка   │      5 │    20,00 │
└───┴─────────┴────────┴──────────┘""",
    "spaces": """
№  Товар     Кол-во      Цена
-----------------------------
1  Бумага        10  1 250,50
   офисная
2  Ручка          5     20,00""",
    "semicolons": "№;Товар;Кол-во;Цена\n1;Бумага офисная;10;1 250,50\n2;Ручка;5;20,00",
    "commas": '№,Товар,Кол-во,Цена\n1,Бумага офисная,10,"1 250,50"\n2,Ручка,5,"20,00"',
}


@pytest.mark.parametrize("kind", TYPED)
def test_a_table_is_found_among_prose_however_it_is_typed(kind):
    before, after = "Договор № 5", "Цена договора составляет 12 605,00 руб., без НДС."
    assert read(f"{before}\n\n{TYPED[kind]}\n\n{after}\n") == [before, ROWS, after]


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp866"],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_encoding_and_the_line_ends_change_nothing(encoding, newline):
    assert read(TYPED["semicolons"].replace("\n", newline).encode(encoding)) == [ROWS]


def test_western_text_is_not_taken_for_russian():
    assert read("Café service: £5".encode("cp1252")) == ["Café service: £5"]


def test_wrapped_lines_are_joined_and_clauses_kept_apart():
    lines = [
        "1. Стороны договорились изложить в новой редакции условие п.",
        "2.1 Договора и установить цену на бумагу офисную в размере",
        "250 руб. за пачку, считая с первого числа следующего месяца.",
        "2. Срок прежний.",
    ]
    assert read("\n".join(lines)) == [" ".join(lines[:3]), lines[3]]


def test_prose_with_commas_and_semicolons_is_no_table():
    lines = ["Цена бумаги равна 10,50 руб., ручки 5,20 руб.;", "Цена стола равна 7,10, стула 3,00;"]
    assert read("\n".join(lines)) == lines


def test_decimal_commas_in_prose_do_not_make_the_file_csv():
    total = "Товар стоит 12 605,00 руб., в эту сумму входит НДС 2 100,83 руб."
    text = f"{total}\n\n{TYPED['tabs']}\n\nАдреса, реквизиты и подписи\n"
    assert read(text) == [total, ROWS, "Адреса, реквизиты и подписи"]


@pytest.mark.parametrize("gap", [" | ", "\t", "    "])
def test_a_table_of_two_columns_is_found(gap):
    rows = [["Service", "Fee"], ["Payroll", "£900.00"], ["Returns", "£400.00"]]
    typed = "\n".join(gap.join(row) for row in rows)
    assert read(f"Fees:\n{typed}\nThey are net.\n") == ["Fees:", rows, "They are net."]


@pytest.mark.parametrize("gap", [" | ", "\t"])
def test_empty_cells_keep_their_places(gap):
    rows = [HEADER, ["Склад", "", "", ""], *ROWS[1:], ["", "", "", "12 605,00"]]
    prose = ["Договор № 5", "Срок поставки прежний.", "Цена окончательна."]
    assert read("\n".join([*prose, *map(gap.join, rows)])) == [*prose, rows]


def test_a_second_header_opens_a_second_table():
    first = [["Item", "Qty", "Fee"], ["Desk", "100", "500"]]
    second = [["Work", "Day", "Fee"], ["Move", "200", "900"]]
    one, two = ("\n".join("   ".join(row) for row in rows) for rows in (first, second))
    assert read(f"{one}\n\nPart B\n\n{two}\n") == [first, "Part B", second]


def test_a_section_heading_stays_inside_its_table():
    text = "Товар;Кол-во;Цена\nСтол;1;5\n\nСклад № 2;;\nСтул;2;3\nПодписи сторон;;"
    rows = [
        ["Товар", "Кол-во", "Цена"],
        ["Стол", "1", "5"],
        ["Склад № 2", "", ""],
        ["Стул", "2", "3"],
    ]
    assert read(text) == [rows, "Подписи сторон"]


def test_an_unquoted_decimal_comma_is_refused_and_not_shifted():
    with pytest.raises(Refused, match="Row 3 has 4 values, but the header has 3"):
        read("Item,Qty,Price\nDesk,1,5\nChair,2,10,50\n")


def test_a_stray_quote_swallows_no_row():
    [rows] = read('sep=;\nТовар;Кол-во;Цена\n"Снегурочка" А4;1;5\n"Стул;2;3\nСтол;4;1,5E+03\n')
    assert rows[1:] == [['"Снегурочка" А4', "1", "5"], ['"Стул', "2", "3"], ["Стол", "4", "1500"]]


words = st.text('абвXyz,;"', min_size=1, max_size=6).map(lambda text: f"Я{text}")
lines = st.tuples(st.lists(words, min_size=1, max_size=5).map(" ".join), st.integers(1, 999))


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(st.lists(lines, min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from(".,"))
def test_what_a_spreadsheet_writes_as_csv_is_read_back(items, delimiter, mark):
    rows = [HEADER, *([str(n), name, str(q), f"{q}{mark}50"] for n, (name, q) in enumerate(items))]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    assert read(buffer.getvalue()) == [rows]


@pytest.mark.parametrize(
    ("exported", "meant"),
    [
        ("74,90000000000001", "74.9"),
        ("0.30000000000000004", "0.3"),
        ("1234.5599999999999", "1234.56"),
        ("1.00000001", "1.00000001"),
        ("\x1b[31m5\x1b[0m", "5"),
    ],
)
def test_what_an_exporting_program_adds_to_a_value_is_dropped(exported, meant):
    assert read(f"Item;Qty;Price\nLamp;1;{exported}\n")[0][1] == ["Lamp", "1", meant]
