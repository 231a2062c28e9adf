"""What `flap predict` reads and writes, without Ray."""

import gzip
import json
import lzma
import tracemalloc

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import flap
from flap.errors import InputError
from flap.headlines.using import article_inputs
from flap.serving import reading
from flap.serving.outputs import Output
from flap.store.shards import PartFolder, shards_in
from flap.summaries.using import INPUTS as GAMES
from tests.serving.conftest import article, json_lines, written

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
    monkeypatch.setattr(reading, "MAX_LINE_BYTES", 5000)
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


def test_a_folder_has_its_files_but_no_hidden_ones(tmp_path):
    for name in "b.jsonl", "day=1/a.jsonl", "_SUCCESS", ".git/x.json":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [each.name for each in shards_in(tmp_path)[0]] == ["b.jsonl", "day=1/a.jsonl"]


def output(folder, part_rows=2, **changes):
    return Output(PartFolder(folder), {"input": "a", "format": "jsonl"} | changes, part_rows)


def test_an_output_goes_on_with_its_whole_parts_and_only_for_the_same_input(tmp_path):
    first = output(tmp_path)
    for part in 2, 0, 1, 0:
        first.add((0, part), [{"id": f"{part}\ud800"}, {"id": 9, "error": "bad"}])
    cut = tmp_path / "part-00000-0000001.jsonl"
    cut.write_bytes(cut.read_bytes()[:-3])
    with pytest.raises(InputError, match="differ in their input"):
        output(tmp_path, input="b")
    second = output(tmp_path, part_rows=5)
    assert (second.done, second.part_rows, second.is_finished) == ({(0, 0), (0, 2)}, 2, False)
    second.add((0, 1), [{"id": "1\ud800"}])
    second.finish()
    assert [row["id"] for row in written(tmp_path)] == ["0\ud800", 9, "1\ud800", "2\ud800", 9]
    assert (output(tmp_path).tally.rows, output(tmp_path).tally.errors) == (5, 2)


def test_parquet_has_the_same_columns_in_every_file(tmp_path):
    parts = output(tmp_path, format="parquet")
    parts.add((0, 0), [{"id": 1, "chance": 1, "others": []}])
    parts.add((0, 1), [{"id": "b", "error": "bad"}])
    parts.add((1, 0), [{"id": 3, "chance": 0.5, "others": [{"answer": "7"}]}])
    parts.finish()
    frame = pd.read_parquet(tmp_path)
    assert (list(frame), list(frame.id)) == (["id", "chance", "others", "error"], ["1", "b", "3"])
    assert (frame.chance[2], list(frame.others[2]), frame.error[1]) == (
        0.5,
        [{"answer": "7"}],
        "bad",
    )
    assert not list(tmp_path.rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.jsonl out", "no such file"),
        ("in taken", "already exists"),
        ("in in/a.jsonl/..", "lies inside"),
        ("taken out", "has no file of JSON"),
        ("in out resources.gpu=1", "Did you mean resources.gpus?"),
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
