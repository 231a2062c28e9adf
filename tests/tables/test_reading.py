import csv
import gzip
import json
from dataclasses import asdict, replace
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.tables.reading import read_tables, write_tables
from flap.tables.simulator import simulate_tables, write_as_files
from flap.tables.table import Table
from flap.tables.values import amounts

HEADER = ("Team", "Goals", "Points")
ROWS = (("Norbury", "12", "20"), ("Eastwick", "9", ""))
CSV = "Team,Goals,Points\nNorbury,12,20\nEastwick,9,\n"
RECORD = {"id": "a", "title": "League", "header": HEADER, "rows": ROWS, "summary": "Norbury lead."}


@pytest.fixture
def read(tmp_path):
    def read(content, name="spring_league.csv"):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tables(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("content", "title"),
    [
        (CSV, "spring league"),
        (CSV.replace(",", "\t"), "spring league"),
        (CSV.replace("\n", "\r\n").encode("utf-16"), "spring league"),
        (gzip.compress(CSV.encode(), mtime=0), "spring league"),
        ("sep=;\n" + CSV.replace(",", ";"), "spring league"),
        (CSV.replace("9,", "9"), "spring league"),
        (CSV + "Team,Goals,Points\n,,\n", "spring league"),
        ("League\n\n" + CSV, "League"),
        ("League,,\nin May,,\n,,\n" + CSV, "League in May"),
        ("League, in May\n" + CSV, "League, in May"),
        ("League, in May\n" + CSV.replace(",", ";"), "League, in May"),
        ("League,,,\n" + "".join(f",{line}\n" for line in CSV.split()), "League"),
        ("# League\n|Team|Goals|Points|\n|-|-|-|\n|Norbury|12|20|\n|Eastwick|9||\n", "League"),
    ],
)
def test_a_csv_file_is_one_table(read, content, title):
    assert read(content) == [Table("spring_league", title, HEADER, ROWS)]


@pytest.mark.parametrize(
    ("content", "header", "rows"),
    [
        (",2020\nSales,5\n", ("", "2020"), (("Sales", "5"),)),
        ("Sales, 2024\nShop,Sold\nx,1\ny,2\n", ("Shop", "Sold"), (("x", "1"), ("y", "2"))),
        ("A,B\nx,none\ny,1\nz,2\n", ("A", "B"), (("x", "none"), ("y", "1"), ("z", "2"))),
        ("Sales\n5\n6\n", ("Sales",), (("5",), ("6",))),
        ("Year;Sales, net\n2020;1,5\n", ("Year", "Sales, net"), (("2020", "1,5"),)),
        ("A,B,C\nx\ny,1,2\n", ("A", "B", "C"), (("x", "", ""), ("y", "1", "2"))),
        ("A,B\nx,1,2\ny,3,4\n", ("A", "B", ""), (("x", "1", "2"), ("y", "3", "4"))),
        ("A,B\nx,1,note\ny,3\n", ("A", "B", ""), (("x", "1", "note"), ("y", "3", ""))),
    ],
)
def test_odd_shapes_keep_every_cell(read, content, header, rows):
    [table] = read(content)
    assert (table.header, table.rows) == (header, rows)


def test_a_row_longer_than_the_header_is_reported(read, caplog):
    read("Year,Sales\n2020,950\n2021,1,250\n")
    assert "line 3: more cells than the header" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        RECORD,
        [RECORD],
        {"tables": [RECORD]},
        RECORD | {"rows": [["Norbury", 12, 20], ["Eastwick", 9, None]]},
        RECORD | {"rows": [["Norbury", 12, 20], ["Eastwick", 9]]},
        RECORD | {"header": None, "rows": [dict(zip(HEADER, row, strict=True)) for row in ROWS]},
        RECORD | {"rows": [{"Points": 20, "Team": "Norbury", "Goals": 12}, ["Eastwick", 9]]},
    ],
)
def test_forms_of_json(read, content):
    assert read(content, "a.json") == [Table(**RECORD)]


def test_ids_are_text_and_numbers_keep_their_spelling(read, caplog):
    line = '{"header": ["x"], "rows": [[1.50]], "source": "?"'
    tables = read(f'{line}, "id": 7}}\n{line}}}\n', "a.jsonl")
    assert [(each.id, each.rows) for each in tables] == [("7", (("1.50",),)), ("2", (("1.50",),))]
    assert "fields left out: source" in caplog.text


def test_a_number_with_an_exponent_is_a_number(read):
    [table] = read("Name,Size\nA,1.2E+04\nB,2e-05\n")
    assert [amount.size for amount in amounts(table).values()] == [12000, 0.00002]


def test_parquet_has_tables_or_is_one(tmp_path):
    pq.write_table(pa.Table.from_pylist([RECORD]), tmp_path / "a.parquet")
    assert read_tables(tmp_path / "a.parquet") == [Table(**RECORD)]
    pq.write_table(pa.table({"Day": [date(2020, 1, 2)], "Rain": [1.5]}), tmp_path / "b.parquet")
    [table] = read_tables(tmp_path / "b.parquet")
    assert table == Table("b", "b", ("Day", "Rain"), (("2020-01-02", "1.5"),))


def test_each_sheet_is_a_table(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    for name, rows in {
        "A": [["League"], HEADER, *ROWS],
        "B": [["Day", "Rain"], [date(2020, 1, 2), 1.5]],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    (tmp_path / "book.txt").write_text("One.\n\nTwo.\n")
    assert read_tables(tmp_path / "book.xlsx") == [
        Table("book/A", "League", HEADER, ROWS, "One."),
        Table("book/B", "book, B", ("Day", "Rain"), (("2020-01-02", "1.5"),), "Two."),
    ]
    assert "notes and no table: 'Sheet'" in caplog.text


def test_a_folder_pairs_tables_with_texts_and_names_the_rest(tmp_path, caplog):
    tables = simulate_tables(3)
    write_as_files(tmp_path, tables)
    (tmp_path / f"{tables[0].id}.txt").rename(tmp_path / "stray.txt")
    (tmp_path / f"{tables[0].id}.md").write_text("Sales **rose**.\n")
    assert read_tables(tmp_path) == [replace(tables[0], summary="Sales rose."), *tables[1:]]
    assert "stray.txt" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "Team,Goals\n", "a header and at least one row"),
        ("a.csv", 'A,B\n"x,1\n', "line 2: a quotation mark"),
        ("a.csv", "id,header,rows\n1,[],[]\n", "has a table in each row"),
        ("a.csv", "a," * 1001 + "\n" + "1," * 1001, "limit of 1,000"),
        ("a.csv", "a,b,c,d,e,f,g,h,i,j\n" + "1,2,3,4,5,6,7,8,9,0\n" * 10_001, "100,000 cells"),
        ("a.json", "[]", "has no tables"),
        ("a.json", "[1]", "table 1: expected an object"),
        ("a.json", {"header": ["x"]}, "line 1, rows: missing"),
        ("a.json", {"rows": [[1]]}, "header: missing"),
        ("a.json", RECORD | {"rows": []}, "no cells"),
        ("a.json", RECORD | {"rows": [[1], 2]}, "row 2: expected a list"),
        ("a.json", RECORD | {"rows": [[[1]]]}, "row 1: expected a text or a number"),
        ("a.json", RECORD | {"title": "\ud800"}, "title: .* half of a character"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


CELLS = st.text(st.sampled_from("ab1 ,;\"'\n|é\u2028"), min_size=1, max_size=5).map("x{}x".format)
GRIDS = st.integers(2, 4).flatmap(
    lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=3, max_size=5, unique=True)
)


@given(GRIDS)
def test_what_is_written_is_read_back(tmp_path_factory, grid):
    folder = tmp_path_factory.mktemp("round")
    table = Table("a", "a", grid[0], tuple(grid[1:]))
    write_tables(folder / "a.jsonl", [table])
    stored = (folder / "a.jsonl").read_bytes()
    assert json.loads(stored).keys() == asdict(table).keys()
    assert read_tables(folder / "a.jsonl") == [table]
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(grid)
    write_tables(folder / "a.jsonl", read_tables(folder / "a.csv"))
    assert (folder / "a.jsonl").read_bytes() == stored
