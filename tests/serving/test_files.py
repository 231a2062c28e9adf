"""What `flap predict` reads, without Ray."""

import gzip
import json
import lzma
import pickle
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import flap
from flap.errors import InputError
from flap.files import streams
from flap.headlines.using import article_inputs
from flap.serving import reading
from flap.serving.answering import answers
from flap.store.shards import PartFolder, shards_in
from flap.summaries.using import INPUTS as GAMES
from flap.tables.using import INPUTS as TABLES
from tests.serving.conftest import article, json_lines, table

ARTICLES = article_inputs({}, "masked_headline")
ROWS = [article(n) | {"text": f'Café "{n}",\nand {n} nets.'} for n in range(30)]
FRAME = pd.DataFrame(ROWS)
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = FRAME.to_csv(index=False)
SAVED = {
    "bom.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf16.jsonl": LINES.encode("utf-16"),
    "lines.json": LINES.encode("cp1252"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.csv.xz": lzma.compress(CSV.encode()),
    "list.json": json.dumps(ROWS, indent=1).encode(),
    "list.jsonl": ("[\n" + ",\n".join(LINES.splitlines()) + "\n]").encode(),
    "wrapped.json": json.dumps({"articles": ROWS}).encode(),
    "columns.json": FRAME.to_json().encode(),
    "titled.csv": ("My news\n\n" + FRAME.to_csv(index=False, sep=";")).encode("utf-8-sig"),
    "mac.csv": CSV.replace("\n", "\r").encode(),
    "excel.tsv": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "rows.parquet": FRAME.to_parquet(index=False),
}


def read(path, content, inputs=ARTICLES):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(reading.rows_of(path, path.name, inputs))


def faults(rows):
    return [f"{row.place}: {row.content}" for row in rows if isinstance(row.content, InputError)]


def results(rows, inputs=ARTICLES):
    return answers(list(enumerate(rows, 1)), inputs.example, lambda found: [{}] * len(found), 8)


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_same_rows(name, tmp_path):
    assert [row.content for row in read(tmp_path / name, SAVED[name])] == ROWS


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\r\0")), max_size=6))
def test_no_line_of_junk_costs_another_row(tmp_path_factory, junk):
    lines = [json.dumps(ROWS[0])]
    for line in junk:
        lines += [line, json.dumps(ROWS[1])]
    rows = read(tmp_path_factory.getbasetemp() / "junk.jsonl", "\n".join(lines))
    assert [row.content for row in rows].count(ROWS[1]) == len(junk)


def test_a_bad_line_is_named_and_the_next_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE_BYTES", 5000)
    rows = read(tmp_path / "a.jsonl", f'{{"text": \n{"[" * 4000}\n{"x" * 12_000}\n{LINES}')
    assert [row.content for row in rows[3:]] == ROWS
    for fault, cause in zip(faults(rows), ("too soon", "too deeply", "limit"), strict=True):
        assert cause in fault
    rows = read(tmp_path / "a.csv", 'id,text\n1,a,b\n2\n3,"a"b\n4,fine\n5,"open\n6,lost\n')
    assert (rows[3].place, rows[3].content) == ("a.csv, line 5", {"id": "4", "text": "fine"})
    causes = ("line 2: 3 fields", "line 3: the row ends", "line 4: a quotation", "lines up to 7")
    for fault, cause in zip(faults(rows), causes, strict=True):
        assert cause in fault
    [row] = read(tmp_path / "a.tsv", 'id\ttext\n1\t"No," he said\n')
    assert row.content["text"] == '"No," he said'


@pytest.mark.parametrize(
    ("above", "line"),
    [
        (1, "The station said on Monday that it will drop its sports, news, and weather."),
        (14, "Sports, news, weather"),
    ],
)
def test_prose_with_a_columns_name_between_commas_is_no_header(above, line, tmp_path):
    lines = [*["35 nets tore."] * above, line, "In Ohio, 3 men, all brothers, won."]
    assert [row.content["text"] for row in read(tmp_path / "a.txt", "\n".join(lines))] == lines


@pytest.mark.parametrize(
    ("name", "text", "bad"),
    [
        ("a.json", '{oops\n{"text": "1"}\n{"text": "2"}', 0),
        ("a.jsonl", '[oops\n{"text": "1"}\n{"text": "2"}', 0),
        ("a.jsonl", '"1"\n{oops\n"2"', 1),
        ("a.json", '["1", 5, "2"]', 1),
        ("a.json", '[{"text": "1"}, {"text": "a", "text": "b"}, {"text": "2"}]', 1),
    ],
)
def test_one_bad_value_of_json_costs_no_other(name, text, bad, tmp_path):
    inputs = article_inputs({}, "text")
    rows = read(tmp_path / name, text, inputs)
    assert set(results([rows.pop(bad)], inputs)[0]) == {"id", "error"}
    assert [inputs.example(row.content).text for row in rows] == ["1", "2"]


def test_quotation_marks_join_no_rows_of_an_unquoted_tsv(tmp_path, caplog):
    unquoted = ['"We sold 19 boats, he began.', "35 nets tore.", 'The screen is 27"', "4 more"]
    quoted = ["It tore.\n\tSo did 3 more.", "And\n4 sank."]
    text = "id\ttext\n" + "".join(f"{n}\t{each}\n" for n, each in enumerate(unquoted))
    saved = pd.DataFrame({"id": [1, 2], "text": quoted}).to_csv(sep="\t", index=False)
    for content, texts in (text, unquoted), (saved, quoted):
        assert [row.content["text"] for row in read(tmp_path / "a.tsv", content)] == texts
        assert [each.text for each in flap.read_articles(tmp_path / "a.tsv")] == texts
        assert [row[1] for row in flap.read_tables(tmp_path / "a.tsv")[0].rows][-1].endswith(
            texts[-1][-5:]
        )
    assert "line 2: its quotation mark is read as text" in caplog.text


def test_a_row_too_deep_for_a_worker_is_that_rows_error(tmp_path):
    deep = '{"id": 5, "text": "3 nets", "x": ' + "[" * 600 + "]" * 600 + "}\n"
    rows = pickle.loads(pickle.dumps(read(tmp_path / "a.jsonl", deep + json_lines([article(1)]))))
    error = "a.jsonl, line 1: nested more than the limit of 32 deep"
    assert results(rows) == [{"id": 5, "error": error}, {"id": "a1"}]


def test_only_the_object_around_all_rows_has_a_format_version(tmp_path):
    rows = read(tmp_path / "a.jsonl", json_lines([article(1) | {"format_version": "2.1"}]))
    assert results(rows) == [{"id": "a1"}]
    assert flap.read_articles(tmp_path / "a.jsonl")[0].text == article(1)["text"]


def test_a_table_has_only_an_id_that_its_file_gave(tmp_path):
    wrapped = {"tables": [table(7), {"rows": 5}, table(1) | {"id": None}]}
    found = results(read(tmp_path / "a.json", json.dumps(wrapped), TABLES), TABLES)
    assert [(row["id"], "error" in row) for row in found] == [(7, False), (2, True), (3, False)]
    assert results(read(tmp_path / "q1.csv", "Year,N\n2019,5\n", TABLES), TABLES) == [{"id": 1}]


def test_a_file_that_breaks_off_says_so(tmp_path):
    packed = gzip.compress(json_lines(map(article, range(20_000))).encode())
    *rows, last = read(tmp_path / "a.jsonl.gz", packed[: len(packed) // 2])
    assert [row.content for row in rows] == list(map(article, range(len(rows)))) != []
    assert "The rest of the file is unread" in str(last.content)
    assert "not a whole Parquet" in faults(read(tmp_path / "a", SAVED["rows.parquet"][:99]))[0]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_large_file_is_never_held_whole(name, tmp_path):
    frame = pd.DataFrame([{"id": n, "text": "nets " * 1000} for n in range(2000)])
    text = frame.to_csv() if name == "a.csv" else frame.to_json(orient="records", lines=True)
    (tmp_path / name).write_text(text)
    tracemalloc.start()
    count = sum(1 for _ in reading.rows_of(tmp_path / name, name, ARTICLES))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < len(text) / 5


def test_a_box_scores_rows_become_games_with_their_ids(tmp_path):
    players = [("Herons", "Omar Vellowe", 31), ("Foxes", "Ivo Crane", 66)]
    box = [{"GAME_ID": n, "TEAM": t, "PLAYER": p, "PTS": s} for n in "ab" for t, p, s in players]
    for name, text in (
        ("b.csv", pd.DataFrame(box).to_csv(index=False)),
        ("b.jsonl", json_lines(box)),
    ):
        rows = [row.content for row in read(tmp_path / name, text, GAMES)]
        assert [row["id"] for row in rows] == ["a", "b"]
        assert list(map(GAMES.example, rows)) == flap.read_games(tmp_path / name)


def test_a_fault_in_one_game_of_a_box_score_costs_no_other(tmp_path):
    lines = [
        f"{n},{each}" for n in "abc" for each in ("Herons,Omar Vellowe,31", "Foxes,Ivo Crane,66")
    ]
    text = "\n".join(["GAME_ID,TEAM,PLAYER,PTS", *lines])
    a, _, c = read(tmp_path / "b.csv", text, GAMES)
    rows = read(tmp_path / "b.csv", text.replace("66\nc", "x\nc"), GAMES)
    assert (rows[0], rows[2]) == (a, c)
    _, bad, _ = results(rows, GAMES)
    assert bad["id"] == "b" and bad["error"].startswith("b.csv, row 2: line 5, PTS")
    # With a mistyped id, some game lacks a player, and nothing says which.
    [whole] = results(read(tmp_path / "b.csv", f"{text}\nd,Foxes,Al Moss,5", GAMES), GAMES)
    assert whole["unread"]


def test_a_folders_links_are_followed_and_what_is_left_out_is_named(tmp_path, monkeypatch):
    for name in "in/2024/a.csv", "in/_b.csv", "in/_SUCCESS", "other/c.csv":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name, target in ("1-latest", "2024"), ("2025", "../other"), ("2024/up", ".."):
        (tmp_path / "in" / name).symlink_to(target)
    said, listed = [], Path.iterdir
    shards, _ = shards_in(tmp_path / "in", said.append)
    assert [each.name for each in shards] == ["2024/a.csv", "2025/c.csv"]
    assert [text.split()[-1] for text in said] == ["1-latest", "2024/up", "_b.csv"]

    def unless_locked(folder):  # The tests may run as root, whom no mode keeps out.
        if folder.name == "2024":
            raise PermissionError(13, "Permission denied")
        return listed(folder)

    monkeypatch.setattr(Path, "iterdir", unless_locked)
    with pytest.raises(InputError, match="2024: can't be read: Permission denied"):
        shards_in(tmp_path / "in")


def test_a_folder_has_its_files_but_no_hidden_ones(tmp_path):
    for name in "b.jsonl", "day=1/a.jsonl", "_SUCCESS", ".git/x.json":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [each.name for each in shards_in(tmp_path)[0]] == ["b.jsonl", "day=1/a.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.jsonl out", "no such file"),
        ("in taken", "already exists"),
        ("in in/a.jsonl/..", "lies inside"),
        ("taken out", "has no file of JSON"),
        ("in out resources.gpu=1", "Did you mean resources.gpus?"),
        ("in out resources.zero_stage=3", "is for training"),
        ("in out seed=3", "seed: doesn't apply"),
        ("in out --part-rows 0", "at least 1"),
    ],
)
def test_a_mistake_shows_before_ray_starts(arguments, message, runs, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("flap.serving.predicting.connect_for_data", None)
    for name in "in/a.jsonl", "taken/mine.doc":
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(LINES)
    assert message in cli("predict", runs / "ranker", *arguments.split(), status=2).err


def test_a_second_writer_is_refused(tmp_path):
    with PartFolder(tmp_path).claimed(print), pytest.raises(InputError, match="is writing there"):
        PartFolder(tmp_path).claimed(print).__enter__()
