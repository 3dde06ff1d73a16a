import random
from itertools import pairwise

import pytest
from reportlab.platypus import PageBreak, Spacer
from reportlab.platypus import Table as Laid

from tests.parser.pdf.making import (
    CLAUSE,
    EDGES,
    GRID,
    ROWS,
    drawn,
    flowed,
    paragraphs,
    read,
    ruled,
    table,
    tables,
    text,
    write_rows,
)

ALL = ((0, 0), (-1, -1))
BORDERS = {
    "grid": GRID,
    "inner": [("INNERGRID", *ALL, 0.5, "black")],
    "rows": [("LINEBELOW", *ALL, 0.5, "black")],
    "columns": [
        ("BOX", *ALL, 0.5, "black"),
        ("LINEAFTER", *ALL, 0.5, "black"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"),
    ],
    "header": [("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
    "box": [("BOX", *ALL, 0.5, "black")],
    "stripes": [("ROWBACKGROUNDS", *ALL, ["white", "lightgrey"])],
    "none": [],
}
WORDS = "copper cable with steel armour for outdoor use and two spare cores in grey sheath"


def items(count, seed=1):
    rng, rows = random.Random(seed), [ROWS[0]]
    for number in range(1, count + 1):
        name = " ".join(["Item", *rng.choices(WORDS.split(), k=rng.choice([1, 3, 9, 16]))])
        quantity, price = rng.choice([1, 12, 300]), rng.randint(100, 99_999) / 100
        rows.append([str(number), name, str(quantity), f"{price:,.2f}", f"{quantity * price:,.2f}"])
    return rows


def with_margins(canvas, document):
    canvas.drawString(72, 810, "Supply agreement 14/2025")
    canvas.drawString(280, 30, f"Page {document.page}")


@pytest.mark.parametrize("valign", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("borders", BORDERS)
def test_a_table_is_whole_across_pages_however_it_is_ruled_and_aligned(borders, valign):
    rows = items(45, seed=borders + valign)
    laid = table(rows, [*BORDERS[borders], ("VALIGN", *ALL, valign)], repeatRows=valign == "TOP")
    document = read(flowed(text(CLAUSE), Spacer(0, 12), laid, decorate=with_margins))
    assert document.pages > 1
    assert tables(document) == [rows]
    assert paragraphs(document) == ["Supply agreement 14/2025", CLAUSE]


@pytest.mark.parametrize("borders", ["grid", "rows", "none"])
def test_a_row_split_by_the_page_break_is_one_row(borders):
    rows = [*ROWS, ["4", f"Item {WORDS} {WORDS} {WORDS}", "1", "9.00", "9.00"], ["5", *ROWS[1][1:]]]
    laid = table(rows, [*BORDERS[borders], ("VALIGN", *ALL, "TOP")], splitInRow=1, splitByRow=0)
    document = read(flowed(Spacer(0, 575), laid))
    assert tables(document) == [rows]
    assert [row[0].page for row in document.blocks[0].rows[-2:]] == [1, 2]


@pytest.mark.parametrize("draw", [ruled, write_rows])
def test_a_row_alone_on_the_last_page_joins_its_table(draw):
    data = drawn(lambda c: draw(c, ROWS[:3], top=130), lambda c: draw(c, ROWS[3:], top=780))
    assert tables(read(data)) == [ROWS]


def test_a_table_with_a_header_of_its_own_is_not_joined_to_the_one_before():
    other = [["Ref", "Milestone", "Week", "Share", "Payment"], ["1", "Start", "1", "10%", "5.00"]]
    assert tables(read(flowed(table(ROWS), PageBreak(), table(other)))) == [ROWS, other]


@pytest.mark.parametrize("style", [GRID, []])
def test_rows_that_two_clauses_quote_stay_with_their_clauses(style):
    clauses = ["1. Line 1 shall read as follows:", "2. The following line is deleted:"]
    first, second = table(ROWS[1:2], style), table(ROWS[2:3], style)
    document = read(flowed(text(clauses[0]), first, text(clauses[1]), second))
    assert (paragraphs(document), tables(document)) == (clauses, [ROWS[1:2], ROWS[2:3]])


def test_merged_cells_say_where_their_text_is():
    rows = [["No.", "Item", "Price", "", "Sum"], ["", "", "Old", "New", ""], ROWS[1]]
    spans = [("SPAN", (c, 0), (c, 1)) for c in (0, 1, 4)] + [("SPAN", (2, 0), (3, 0))]
    assert tables(read(flowed(table(rows, GRID + spans)))) == [
        [["No.", "Item", "Price", "<", "Sum"], ["^", "^", "Old", "New", "^"], ROWS[1]]
    ]


def as_word_draws_it(canvas):
    """Each side of each cell is a thin filled rectangle, with a dot at the corners."""
    for y in range(700, 619, -20):
        for left, right in pairwise(EDGES):
            canvas.rect(left + 0.5, y, right - left - 0.5, 0.5, stroke=0, fill=1)
        for x in EDGES:
            canvas.rect(x, y, 0.5, 0.5, stroke=0, fill=1)
            if y < 700:
                canvas.rect(x, y + 0.5, 0.5, 19.5, stroke=0, fill=1)
    write_rows(canvas)


def with_a_dark_header(canvas):
    ruled(canvas, [[""], *ROWS[1:]])
    canvas.rect(EDGES[0], 680, EDGES[-1] - EDGES[0], 20, stroke=0, fill=1)
    canvas.setFillGray(1)
    write_rows(canvas, ROWS[:1])


def with_double_borders(canvas):
    for row in range(4):
        for left, right in pairwise(EDGES):
            canvas.rect(left + 1, 681 - 20 * row, right - left - 2, 18)
    write_rows(canvas)


def in_a_scaled_form(canvas):
    canvas.beginForm("table")
    canvas.setFont("Helvetica", 10)
    ruled(canvas)
    canvas.endForm()
    canvas.translate(40, 90)
    canvas.scale(0.8, 0.8)
    canvas.doForm("table")


def overprinted(canvas):
    ruled(canvas)
    canvas.translate(0.3, 0)
    write_rows(canvas)


def in_a_page_frame(canvas):
    canvas.rect(20, 20, 555, 800)
    ruled(canvas)


def column_by_column(canvas):
    for column, x in enumerate(EDGES[:-1]):
        write_rows(canvas, [[row[column]] for row in ROWS], edges=[x])


def letter_by_letter(canvas):
    ruled(canvas, [[""]] * 4)
    for index, row in enumerate(ROWS):
        for x, cell in zip(EDGES, row, strict=False):
            for at, letter in enumerate(cell):
                canvas.drawString(x + 4 + canvas.stringWidth(cell[:at]), 686 - 20 * index, letter)


def in_typewriter_text(canvas):
    canvas.setFont("Courier", 10)
    for index, row in enumerate(ROWS):
        canvas.drawString(50, 700 - 12 * index, "{:<5}{:<16}{:>5}{:>11}{:>11}".format(*row))


@pytest.mark.parametrize(
    "draw",
    [
        as_word_draws_it,
        with_a_dark_header,
        with_double_borders,
        in_a_scaled_form,
        overprinted,
        in_a_page_frame,
        column_by_column,
        letter_by_letter,
        in_typewriter_text,
    ],
)
def test_the_way_a_table_is_drawn_does_not_change_it(draw):
    document = read(drawn(draw))
    assert (tables(document), paragraphs(document), document.warnings) == ([ROWS], [], [])


def test_cells_that_almost_touch_are_parted_by_their_rule():
    def draw(canvas):
        canvas.grid([50, 100, 150], [700, 680, 660])
        for y, (left, right) in ((686, ("Qty", "Price")), (666, ("12", "35.00"))):
            canvas.drawRightString(99.6, y, left)
            canvas.drawString(100.4, y, right)

    assert tables(read(drawn(draw))) == [[["Qty", "Price"], ["12", "35.00"]]]


def test_a_header_set_sideways_is_read():
    def draw(canvas):
        canvas.grid([50, 200, 240], [700, 640, 620])
        write_rows(canvas, [["Item", ""], ["Rack rental", "2"]], top=660, edges=[50, 200])
        canvas.rotate(90)
        canvas.drawString(645, -215, "Number of")
        canvas.drawString(645, -227, "units")

    assert tables(read(drawn(draw))) == [[["Item", "Number of units"], ["Rack rental", "2"]]]


def test_words_and_numbers_that_a_narrow_cell_breaks_are_rejoined():
    rows = [["Description", "Monthly rate", "Amount"], ["Maintenance", "1,234,567.80", "12 500,00"]]
    assert tables(read(flowed(table(rows, widths=(55, 52, 48))))) == [rows]


def test_two_figures_in_one_cell_stay_two():
    rows = [["Item", "Price"], ["Rack rental", "100.00<br/>120.00"]]
    assert tables(read(flowed(table(rows, widths=(100, 45)))))[0][1][1] == "100.00\n120.00"


def test_justified_cells_of_a_borderless_table_make_no_columns():
    rows = items(12)
    laid = table(rows, [("VALIGN", *ALL, "TOP")], widths=(35, 110, 45, 75, 85), align=4)
    assert tables(read(flowed(laid))) == [rows]


def test_a_table_whose_header_alone_has_its_columns_ruled_keeps_them():
    style = [("BOX", *ALL, 0.5, "black"), *BORDERS["rows"], ("GRID", (0, 0), (-1, 0), 0.5, "black")]
    assert tables(read(flowed(table(ROWS, style)))) == [ROWS]


def test_a_currency_sign_at_the_far_side_of_its_cell_stays_with_its_amount():
    def draw(canvas):
        write_rows(canvas, [["Item", "Amount"], ["Rack", "$"], ["Power", "$"]], edges=[50, 200])
        canvas.drawRightString(290, 666, "2,001.00")
        canvas.drawRightString(290, 646, "350.00")

    assert tables(read(drawn(draw)))[0][1:] == [["Rack", "$ 2,001.00"], ["Power", "$ 350.00"]]


def test_a_ruled_box_that_heads_every_page_does_not_cut_a_table():
    def letterhead(canvas, document):
        ruled(canvas, [["Acme Ltd", f"Page {document.page}"]], top=820, edges=[72, 400, 520])

    rows = items(40)
    assert tables(read(flowed(table(rows), decorate=letterhead))) == [rows]


def test_a_footnote_between_the_parts_of_a_table_does_not_cut_it():
    def first(canvas):
        ruled(canvas, ROWS[:3], top=190)
        canvas.drawString(50, 100, "1 Prices include delivery to the site.")

    document = read(drawn(first, lambda canvas: ruled(canvas, ROWS[3:], top=780)))
    assert tables(document) == [ROWS]
    assert paragraphs(document) == ["1 Prices include delivery to the site."]


def set_right(rows, widths):
    """Titles flush left over figures flush right, with no borders."""
    aligned = [("ALIGN", (2, 1), (-1, -1), "RIGHT")]
    return Laid(rows, colWidths=widths, style=aligned)


def test_titles_set_left_belong_to_the_figures_set_right_under_them():
    assert tables(read(flowed(set_right(ROWS, (35, 150, 90, 90, 90))))) == [ROWS]


def test_signatures_just_above_a_borderless_table_are_no_part_of_it():
    parties = table([["Owner", "Hirer"], ["Alder Ltd", "Birch Ltd"]], [], widths=(215, 215))
    document = read(flowed(parties, Spacer(0, 3), text("Schedule"), table(ROWS, [])))
    assert tables(document)[-1] == ROWS


def test_two_borderless_tables_in_a_row_keep_their_own_columns():
    stages = [["Stage", "Share", "Payment"], ["Start", "50%", "10.00"], ["End", "50%", "10.00"]]
    document = read(flowed(table(ROWS, []), table(stages, [], widths=(130, 150, 150))))
    assert tables(document) == [ROWS, stages]
