import pytest

from flap.tables.table import Cell, Table
from flap.tables.values import Amount, amounts, name_columns, spoken


def table(*lines, title=""):
    header, *rows = (tuple(line.split("|")) for line in lines)
    return Table("t", title, header, tuple(rows))


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1,234.5", Amount(1234.5)),
        ("12%", Amount(12, is_percent=True)),
        ("$3.2bn", Amount(3.2, 1e9)),
        ("(45)", Amount(-45)),
        ("$(4.5)", Amount(-4.5)),
        ("\u22123", Amount(-3)),
        ("2015*", Amount(2015)),
        ("1.234,5", Amount(1234.5)),
        ("1 200€", Amount(1200)),
        ("12,34,567", Amount(1234567)),
        ("5 crore", Amount(5, 1e7)),
        ("12 mm", Amount(12)),
        ("-2.5°C", Amount(-2.5)),
        *((text, None) for text in ("", "-", "3-1", "2019/20", "1.2.3", "nan", "1e999", "Q1")),
    ],
)
def test_a_cell_is_read(text, amount):
    assert amounts(table("Item|Value", f"a|{text}")).get(Cell(0, 1)) == amount


def test_a_column_shows_its_decimal_commas():
    found = amounts(table("Item|German|English", "a|1,234|1,234", "b|3,5|3.5"))
    assert (found[Cell(0, 1)].value, found[Cell(0, 2)].value) == (1.234, 1234)


@pytest.mark.parametrize(
    ("title", "heading", "row", "scale"),
    [
        ("Sales (in million euros)", "2019", "North", 1e6),
        ("Users (in 1,000s)", "Users", "North", 1e3),
        ("", "Revenue ($m)", "North", 1e6),
        ("", "Revenue (bn)", "North", 1e9),
        ("", "Units (000s)", "North", 1e3),
        ("", "Sales in crore", "North", 1e7),
        ("", "2019", "Revenue (£m)", 1e6),
        ("Results ($ millions)", "2019", "EPS", 1),
        ("Cases per million people", "Cases per 100,000", "North", 1),
        ("Towns", "Height (m)", "Over 5 million", 1),
    ],
)
def test_a_scale_is_found(title, heading, row, scale):
    assert amounts(table(f"Item|{heading}", f"{row}|7", title=title))[Cell(0, 1)].scale == scale


def test_a_year_has_no_scale():
    found = amounts(table("Year|Sales", "2019|5", title="Sales (in millions)"))
    assert [spoken(amount) for amount in found.values()] == ["2019", "5 million"]


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (("Year|Sales", "2019|5", "2020*|6"), (0,)),
        (("Pos|Team|Pts", "1|Ashby|9", "2|Corvale|6", "3|Dunmore|3"), (1,)),
        (("Home|Away|Score", "Ashby|Corvale|1-0", "Dunmore|Elsham|2-2"), (0, 1)),
        (("Player|Team|Goals", "Okoro|Ashby|9", "Lind|Ashby|6"), (0,)),
        (("City|Month|Rain", "Ashby|May|9", "Ashby|June|6", "Corvale|May|3"), (0, 1)),
        (("Height|Weight", "170|65", "182|80", "165|71"), ()),
        (("Item|Value",), ()),
    ],
)
def test_the_columns_that_name_a_row(lines, columns):
    assert name_columns(table(*lines)) == columns


@pytest.mark.parametrize(
    ("amount", "words"),
    [
        (Amount(2432.3, 1e6), "2.43 billion"),
        (Amount(91817, 1e3), "91.82 million"),
        (Amount(5763), "5,763"),
        (Amount(11, is_percent=True), "11 percent"),
        (Amount(-2.675), "-2.68"),
    ],
)
def test_an_amount_is_spoken(amount, words):
    assert spoken(amount) == words
