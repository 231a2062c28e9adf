"""What `flap predict` writes, and how it ends, without Ray."""

import gzip
import json
from contextlib import nullcontext

import pandas as pd
import pytest

from flap.errors import InputError, StageError
from flap.pipelines.predictors import Predictor
from flap.serving import predicting
from flap.serving.answering import numbered
from flap.serving.models import Model
from flap.serving.outputs import Output
from flap.store.shards import PartFolder
from tests.serving.conftest import article, json_lines, written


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
    ("ids", "texts"),
    [([{}], ["{}"]), ([2**60 + 1, 1.5], [str(2**60 + 1), "1.5"]), ([1.5, [{}]], ["1.5", "[{}]"])],
)
def test_what_parquet_cannot_hold_is_text(ids, texts, tmp_path):
    parts = output(tmp_path, format="parquet")
    for number, each in enumerate(ids):
        parts.add((0, number), [{"id": each, "count": 3}])
    parts.finish()
    assert pd.read_parquet(tmp_path).values[:, :2].tolist() == [[text, 3] for text in texts]


@pytest.mark.parametrize(
    ("format", "lost", "kept"),
    [("jsonl", [1], [2]), ("jsonl", [0, 1, 2], []), ("parquet", [1], [])],
)
def test_a_finished_output_that_has_lost_rows_is_repaired(format, lost, kept, tmp_path):
    def fill(parts):
        for part in range(3):
            parts.add((0, part), [{"id": 2 * part}, {"id": 2 * part + 1}])
        parts.finish()
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    whole = fill(output(tmp_path, format=format))
    assert output(tmp_path, format=format).is_finished
    files = sorted(tmp_path.glob("part-*"))
    files[0].write_text('{"id": 0}\n')
    for part in lost:
        files[part].unlink()
    again = output(tmp_path, format=format)
    assert again.done == {(0, part) for part in kept} and not (tmp_path / "_SUCCESS").exists()
    assert fill(again) == whole


@pytest.mark.slow
def test_files_that_are_cut_short_are_all_named_and_get_no_success(
    runs, ranker, cli, tmp_path, monkeypatch
):
    def work_here(wanted, shards, read, parts, *_):
        for number, shard in enumerate(shards):
            for chunk in read((number, shard, ())):
                parts.add(*predicting._answered(ranker, chunk))

    monkeypatch.setattr(predicting, "connect_for_data", lambda *_: nullcontext())
    monkeypatch.setattr(predicting, "_work", work_here)
    (given := tmp_path / "in").mkdir()
    (given / "a.jsonl").write_text("{oops\n" + json_lines([article(1)]))
    (given / "b.json").write_text(f"[{json.dumps(article(2))}, oops, {json.dumps(article(3))}]")
    (given / "c.jsonl.gz").write_bytes(gzip.compress(json_lines([article(4)]).encode())[:30])
    (given / "d.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (given / "e.csv").write_text('id,text\n1,"open\n2,lost\n')
    for _ in "first", "finished already":
        said = cli("predict", runs / "ranker", given, tmp_path / "out", status=2).err
        heading, *files = said[said.index("flap: ") :].splitlines()
        assert "has 2 answers, and no _SUCCESS" in heading
        assert [each.split()[0][:-1] for each in files] == [
            "b.json",
            "c.jsonl.gz",
            "d.xlsx",
            "e.csv",
        ]
        assert not (tmp_path / "out/_SUCCESS").exists()
    assert [row["id"] for row in written(tmp_path / "out") if "answer" in row] == ["a1", "a2"]


def test_a_models_failure_says_which_rows_and_that_a_rerun_goes_on(tmp_path):
    class Task:
        checker = None

    def fail(rows):
        raise RuntimeError("CUDA error:\nout of memory")

    said = r"among row 1 to row 3: RuntimeError: CUDA error: out of memory\. .* command goes on"
    with pytest.raises(StageError, match=said):
        predicting._answered(Model(tmp_path, Task, Predictor(fail)), ((0, 0), numbered([1, 2, 3])))
