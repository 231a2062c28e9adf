"""Ray Data and Ray Serve, traced. tests/cluster kills their processes."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.runtime.tracing import assert_only_loopback_and_home_left_alone, run_traced
from tests.serving.conftest import article, json_lines, nets, table, written

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("on-ray")
    (shards := folder / "shards").mkdir()
    (shards / "a.jsonl").write_text(json_lines(map(article, range(6))) + "{oops\n")
    (shards / "b.jsonl").write_text('{"text": "3 nets", "x": ' + "[" * 600 + "]" * 600 + "}\n")
    pd.DataFrame(map(article, range(6, 16))).to_csv(shards / "c.csv.gz", index=False)
    (folder / "check.json").write_text(json.dumps({"rows": [table(1)]}))
    script = Path(__file__).with_name("on_ray.py")
    assert run_traced(folder, [sys.executable, script, runs / "ranker"]).stderr == ""
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return json.loads((folder / "found.json").read_text())


def test_data_and_serve_contact_only_loopback_and_listen_only_there(folder, found):
    assert {address.removeprefix("::ffff:") for address in found["listening"]} == {"127.0.0.1"}
    assert_only_loopback_and_home_left_alone(folder)


def test_each_row_is_there_once_and_a_second_try_redoes_only_what_is_missing(folder, found):
    rows = written(folder / "out")
    good = [(row["id"], row["answer"]) for row in rows if "error" not in row]
    assert good == [(f"a{number}", nets(number)) for number in range(16)]
    errors = {row["id"]: row["error"] for row in rows if "error" in row}
    assert list(errors) == ["a.jsonl:7", "b.jsonl:1"]
    assert errors["a.jsonl:7"].startswith("a.jsonl, line 7: ")
    tallies = [
        [found[n][key] for key in ("rows", "errors", "resumed")] for n in ("first", "second")
    ]
    assert (tallies, found["untouched"]) == ([[18, 2, 0], [18, 2, 14]], True)


def test_a_finished_output_needs_no_ray_and_takes_no_other_input(folder, runs, cli, monkeypatch):
    monkeypatch.setattr("flap.serving.predicting.connect_for_data", None)
    printed = cli("predict", runs / "ranker", folder / "shards", folder / "out")
    assert printed.out == f"Rows in {folder / 'out'}: 18, 2 with an error\n"
    other = "predict", runs / "ranker", folder / "shards/a.jsonl", folder / "out"
    assert "differ in their input" in cli(*other, status=2).err


def test_the_server_answers_each_client_with_its_own_rows(found):
    answers = [(row["id"], row["answer"]) for each in found["answers"] for row in each["results"]]
    assert answers == [(f"a{number}", nets(number)) for number in range(6)]
    assert found["health"] == {"status": "ok", "replicas": {"ranker": 1}}
    assert found["checked"]["results"][0]["claims"][0]["verdict"] == "supported"


def test_the_server_refuses_a_large_body_and_whatever_a_full_queue_cannot_take(found):
    assert found["too_large"] == 413
    assert found["held_up"] == [200] * 5 + [503]
