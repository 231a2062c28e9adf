import json

import pytest
import yaml

from flap.pipelines.counts import write_counts
from flap.store import runs
from flap.store.files import folder_digests, write_json
from tests.cli.test_summaries import flap  # noqa: F401


@pytest.fixture
def command(flap):  # noqa: F811
    return flap


@pytest.fixture
def make_run(tmp_path):
    """A selector's run that is right in `hits` of the 4 cells of each of 12 games."""

    def make(name, hits, basis="games", **settings):
        folder = tmp_path / "runs" / name
        draft = runs.new_draft(folder)
        write_counts(draft / "predictions/test.records.counts.json", basis, [[hits, 4, 4]] * 12)
        (draft / runs.JOB).write_text(
            yaml.safe_dump({"seed": 1, "selector": {"depth": 2}} | settings)
        )
        write_json(draft / runs.METRICS, {"test": {"selector_f1": 25.0 * hits}})
        runs.publish(folder, {"files": folder_digests(draft)})
        return f"runs/{name}"

    return make


def f1_rows(command, *folders):
    status, output, _ = command("report", *folders, "--json")
    assert status == 0
    return {
        row["system"]: row for row in map(json.loads, output.splitlines()) if row["score"] == "F1"
    }


def test_runs_are_tested_against_the_first_and_seeds_are_pooled(command, make_run):
    deep = {"selector": {"depth": 5}}
    folders = make_run("a", 1), make_run("b", 2, **deep), make_run("c", 4, seed=2, **deep)
    rows = f1_rows(command, *folders)
    assert {name: row["value"] for name, row in rows.items()} == {"a": 25, "b, c": 75}
    assert (rows["a"]["p_value"], rows["a"]["spread"]) == (None, None)
    assert rows["b, c"]["p_value"] < 0.01
    assert rows["b, c"]["spread"] == pytest.approx(1250**0.5)
    settings = {name: row["settings"] for name, row in rows.items()}
    assert settings == {"a": {"seed": 1, "selector.depth": 2}, "b, c": {"selector.depth": 5}}
    table = "| seed | 1 | 1 | 2 |\n| selector.depth | 2 | 5 | 5 |\n"
    assert command("report", *folders)[1].endswith(f"| :-- | :-- | :-- | :-- |\n{table}\n")


def test_differing_settings_stay_text_in_every_format(command, make_run, tmp_path):
    folders = make_run("a", 1, note="=<b>_|&", bonus=-0.5), make_run("b", 2, bonus=1)
    assert command("report", *folders, "--out", "out")[0] == 0
    for file, expected in {
        "report.html": "<td>=&lt;b&gt;_|&amp;</td><td>n/a</td>",
        "settings.html": "<td>=&lt;b&gt;_|&amp;</td>",
        "settings.csv": "setting,a,b\nbonus,-0.5,1\nnote,'=<b>_|&,n/a\n",
        "settings.md": r"| note | =\<b\>\_\|\& | n/a |",
        "settings.tex": r"{=\textless{}b\textgreater{}\_\textbar{}\&} & {n/a}",
    }.items():
        assert expected in (tmp_path / "out" / file).read_text()


def test_a_key_that_an_earlier_release_lacked_has_its_default(command, make_run):
    old = make_run("old", 1, task="summaries")
    same = make_run("same", 1, task="summaries", model={"primed": False})
    assert "Settings that differ" not in command("report", old, same)[1]
    primed = make_run("primed", 1, task="summaries", model={"primed": True})
    assert "| model.primed | false | true |" in command("report", old, primed)[1]


def test_a_repeat_with_the_same_seed_is_not_another_seed(command, make_run):
    assert list(f1_rows(command, make_run("a", 1), make_run("b", 1))) == ["a", "b"]


def test_runs_on_other_games_are_not_paired(command, make_run):
    rows = f1_rows(command, make_run("a", 1), make_run("b", 3, basis="other games"))
    assert rows["a"]["group"] != rows["b"]["group"]
    assert rows["b"]["p_value"] is None


def test_out_gets_four_formats_but_is_never_a_run(command, make_run, tmp_path):
    folder = make_run("a", 1)
    assert command("report", folder, "--out", "out")[0] == 0
    formats = {f"selectors.{suffix}" for suffix in ("html", "md", "csv", "tex")}
    assert set(folder_digests(tmp_path / "out")) == {"report.html", *formats}
    status, _, errors = command("report", folder, "--out", folder)
    assert (status, "is a run's folder" in errors) == (2, True)


@pytest.mark.parametrize(
    ("folder", "message"),
    [
        ("absent", "no such folder"),
        ("runs", "not a run's folder"),
        ("runs/stopped", "hasn't finished"),
        ("runs/edited", "differs from the run's manifest"),
    ],
)
def test_what_is_not_a_whole_run_is_refused(command, make_run, tmp_path, folder, message):
    runs.new_draft(tmp_path / "runs/stopped")
    (tmp_path / make_run("edited", 1) / "predictions/test.records.counts.json").write_text("[]")
    status, output, errors = command("report", folder)
    assert (status, output) == (2, "")
    assert message in errors


def test_runs_lists_each_state_and_nothing_else(command, make_run, tmp_path):
    assert "no runs" in command("runs")[2]
    make_run("good", 3)
    (tmp_path / make_run("bad", 1) / runs.MANIFEST).write_text("{")
    runs.new_draft(tmp_path / "runs/stopped")
    runs.new_draft(tmp_path / "runs/.stages")
    (tmp_path / "runs/notes").mkdir()
    for name in ("sweep.json", runs.LOG):
        write_json(tmp_path / "runs/a-sweep" / name, {})
    bad, good, stopped = command("runs")[1].splitlines()
    assert bad.startswith("bad      unreadable") and "damaged JSON" in bad
    assert good == "good     finished    test: selector_f1 75.00"
    assert stopped == "stopped  unfinished"
    listed = json.loads(command("runs", "--json")[1].splitlines()[1])
    assert (listed["state"], listed["metrics"]) == ("finished", {"test": {"selector_f1": 75}})
