"""Every tabular format gives what its CSV gives."""

import csv
import io
import json
from datetime import date, time, timedelta

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import flap
from flap.errors import InputError
from flap.files import rows, workbooks
from flap.files.tables import read_tables
from flap.games.reading import games_from_rows, read_games

BOX = """\
Date,Player,Team,Home,MP,PTS,FG%
2021-11-02,Omar Vellowe,Herons,True,38:12,24,0.455
2021-11-02,Lars Doveby,Herons,True,,,
2021-11-02,Kofi Ashowe,Foxes,False,12:40,19,1.0
"""
NEWS = (
    'text,cloze,answer\n"Rain fell, 3 days | nights.",____ Wet Days,3\nIt hit 6.5.,A ____ Quake,6.5'
)
ORIENTATIONS = ("records", "columns", "index", "split", "table")
WRITERS = {
    "a.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1, index=False),
    "a.parquet": pd.DataFrame.to_parquet,
    "a.csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "a.jsonl.bz2": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    **{
        f"{each}.json": lambda frame, path, each=each: frame.to_json(path, orient=each)
        for each in ORIENTATIONS
    },
    "fenced.md": lambda frame, path: path.write_text(f"```csv\n{frame.to_csv()}```\n"),
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    "inside.json": lambda frame, path: path.write_text(
        json.dumps({"week": 3, "tags": ["a"], "rows": frame.to_dict("records")})
    ),
}


def saved(path, content):
    path.write_text(content)
    return path


def workbook(path, sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    change(book)
    book.save(path)
    return path


@pytest.fixture
def games(tmp_path):
    return read_games(saved(tmp_path / "box.csv", BOX))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("text", "read"), [(BOX, read_games), (NEWS, flap.read_articles)], ids="ga"
)
def test_what_pandas_writes(tmp_path, name, text, read):
    clean = saved(tmp_path / "clean.csv", text)
    WRITERS[name](pd.read_csv(clean, dtype={"answer": str}), tmp_path / name)
    assert read(tmp_path / name) == read(clean)


def test_a_workbooks_own_types_and_merged_cells(tmp_path, games, caplog):
    day = date(2021, 11, 2)
    lines = [
        ["Week 3"],
        BOX.splitlines()[0].split(","),
        [day, "Omar Vellowe", "Herons", True, timedelta(hours=38, minutes=12), 24, 0.455],
        [day, "Lars Doveby", None, True],
        [day, "Kofi Ashowe", "Foxes", False, time(12, 40), 19, 1],
    ]

    def change(book):
        book["Box"].merge_cells("C3:C4")
        book["Old"].sheet_state = "hidden"

    path = workbook(tmp_path / "a.xlsx", {"Notes": [["Hi"]], "Box": lines, "Old": lines}, change)
    assert read_games(path) == games
    assert "hidden or lack the header: 'Notes', 'Old'" in caplog.text
    lines[3][2], lines[4][5] = "Herons", "many"
    with pytest.raises(InputError, match="sheet 'Box', row 5, PTS: \"many\""):
        read_games(workbook(path, {"Box": lines}))


def test_a_sheet_or_a_markdown_table_for_each_team(tmp_path):
    clean = read_games(saved(tmp_path / "a.csv", "Player,Team,PTS\nAl,Herons,9\nBo,Foxes,7"))
    header = ["Player", "PTS"]
    sheets = {"Herons": [header, ["Al", 9]], "Foxes": [header, ["Bo", 7]]}
    assert read_games(workbook(tmp_path / "a.xlsx", sheets)) == clean
    page = (
        "# Week 3\n\n| Q1 | Q2 |\n|--|--|\n| 1 | 2 |\n\n## Herons\n\nThey won.\n\n"
        "| **Player** | PTS |\n|:--|--:|\n| [Al](al.html) | **9** |\n\n"
        "**Foxes**\n\nPlayer | PTS\n--- | ---\nBo | 7\n\nSource: us\n"
    )
    assert read_games(saved(tmp_path / "a.md", page)) == clean
    with pytest.raises(InputError, match="line 19: 3 fields, but the header has 2"):
        read_games(saved(tmp_path / "a.md", page.replace("Bo | 7", "Bo | 7 | 2")))


def test_articles_in_markdown_keep_their_blanks_and_bars(tmp_path):
    page = "|text|cloze|answer|\n|-|-|-|\n|Rain fell, 3 days \\| nights.|____ Wet Days|3|"
    clean = flap.read_articles(saved(tmp_path / "a.csv", NEWS))
    assert flap.read_articles(saved(tmp_path / "a.md", page)) == clean[:1]


def test_inner_objects_and_a_title_above_a_frames_header(tmp_path):
    sides = [("Al", "Herons", 9), ("Bo", "Foxes", 7)]
    flat = games_from_rows([{"player": p, "team": t, "pts": n} for p, t, n in sides])
    nested = [{"player": {"name": p}, "team": t, "stats": {"pts": n}} for p, t, n in sides]
    assert games_from_rows(nested) == flat
    titled = pd.DataFrame([("player", "team", "pts"), *sides], columns=["Week 3", "b", "c"])
    assert games_from_rows(titled) == flat


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_cut_or_foreign_table_is_refused(tmp_path, name):
    WRITERS[name](pd.DataFrame({"fruit": ["fig"], "price": [3]}), path := tmp_path / name)
    with pytest.raises(InputError, match=r"no header row names .*fruit, price"):
        read_games(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a whole"):
        read_games(path)


def test_a_stray_cell_far_away_is_refused_before_memory_is_reserved(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"A": [["x"]]}, lambda b: b["A"].cell(2**20, 2**14, 1))
    with pytest.raises(InputError, match="Remove stray cells"):
        read_games(path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.zip", "records.json"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS"])
def test_a_table_has_limits(tmp_path, monkeypatch, name, limit):
    WRITERS[name](pd.read_csv(io.StringIO(BOX)), tmp_path / name)
    monkeypatch.setattr(rows, limit, 2)
    with pytest.raises(InputError, match="more than the limit of 2"):
        read_games(tmp_path / name)


def test_a_workbook_has_a_limit_once_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 2**20)
    path = workbook(tmp_path / "a.xlsx", {"A": [[f"{n}{'x' * 30_000}"] for n in range(40)]})
    with pytest.raises(InputError, match="may unpack to 1 MiB"):
        read_games(path)


CELLS = st.text('ab ,;|\t"\n', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.lists(CELLS, min_size=2, max_size=2)), st.sampled_from(",;|\t"))
def test_any_cells_survive_any_separator_under_a_title(cells, separator):
    # With tabs and line breaks in its cells, a row can look just like several unquoted ones.
    assume(separator != "\t" or not any({"\t", "\n"} <= set("".join(row)) for row in cells))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([["text"], [], ["text", "id"], *cells])
    [table] = read_tables(text.getvalue(), "a", lambda names: "text" in names)
    assert (table.header.place, [row.cells for row in table.rows]) == ("line 3", cells)


KEYS = st.sampled_from(
    ["data", "columns", "text", "player", "pts", "resultSets", "homeTeam", "game"]
)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("read", [read_games, flap.read_articles])
@given(value=st.dictionaries(KEYS, VALUES, max_size=3) | st.lists(VALUES, max_size=3))
def test_any_json_is_read_or_refused(tmp_path_factory, read, value):
    path = saved(tmp_path_factory.getbasetemp() / "any.json", json.dumps(value))
    try:
        assert read(path)
    except InputError as error:
        assert str(error).startswith(str(path))
