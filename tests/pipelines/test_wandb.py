"""W&B's real client, offline. Its records are read back from the files that it would sync."""

import json
import sys
from pathlib import Path

import pytest

import flap
from flap.pipelines import running
from flap.pipelines.tracking.wandb_runs import WandbTracker
from flap.sweeps.records import Trial
from tests.pipelines.test_tracking import short_experiment

pytestmark = pytest.mark.slow
_BLOCK, _HEADER = 2**15, 7


@pytest.fixture(scope="module", autouse=True)
def offline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wandb")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("WANDB_MODE", "offline")
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        for kind in "DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR":
            patch.setenv(f"WANDB_{kind}", str(folder))
        patch.setattr(running, "experiment_of", short_experiment)
        yield
        from wandb import teardown

        teardown()


def records_in(path):
    """The file is a LevelDB log of protocol buffers."""
    from wandb.proto.wandb_internal_pb2 import Record

    content, at, pieces = path.read_bytes(), _HEADER, b""
    while at + _HEADER <= len(content):
        size, kind = int.from_bytes(content[at + 4 : at + 6], "little"), content[at + 6]
        pieces += content[at + _HEADER : at + _HEADER + size]
        at += _HEADER + size
        at += -at % _BLOCK if -at % _BLOCK < _HEADER else 0
        if kind in (1, 4):  # A whole record, or the last piece of one.
            yield Record.FromString(pieces)
            pieces = b""


def logged(name):
    from wandb import teardown

    teardown()  # Its service writes the files' ends.
    for path in Path("wandb").glob("offline-run-*/*.wandb"):
        by_kind = {}
        for record in records_in(path):
            kind = record.WhichOneof("record_type")
            by_kind.setdefault(kind, []).append(getattr(record, kind))
        if by_kind["run"][0].display_name == name:
            return by_kind
    raise AssertionError(f"no run is called {name}")


def values(items):
    return {each.key or ".".join(each.nested_key): json.loads(each.value_json) for each in items}


def test_settings_curves_scores_and_the_report_arrive(cli):
    cli("run", "quickstart", "seed=6", "--name", "fresh", "--wandb", "numbers")
    run = logged("fresh")
    assert (run["run"][0].project, values(run["run"][0].config.update)["seed"]) == ("numbers", 6)
    history = [values(each.item) for each in run["history"]]
    curve = [(row["learn/step"], row["learn/loss"]) for row in history if "learn/loss" in row]
    assert (curve, history[-1]["test/bleu"]) == ([(1, 6), (2, 3), (3, 2)], 12.5)
    assert "report.html" in [each.path for each in run["artifact"][0].manifest.contents]
    assert run["exit"][0].exit_code == 0


def test_a_failed_run_is_marked_so():
    with pytest.raises(flap.StageError):
        flap.run("quickstart", ["seed=0"], name="broken", wandb="numbers", quiet=True)
    assert logged("broken")["exit"][0].exit_code == 1


def test_trials_are_in_their_sweeps_group():
    with WandbTracker("numbers", "depths", {}) as sweep:
        sweep.add_trials([Trial(number=1, values={"a.b": 3}, state="finished", scores={"co": 4})])
        sweep.add("test", 0, {"co": 5})
    trial = logged("depths trial 1")
    assert (trial["run"][0].run_group, values(trial["history"][0].item)["valid/co"]) == (
        "depths",
        4,
    )
    assert values(logged("depths")["history"][0].item)["test/co"] == 5


def test_a_bad_project_or_a_missing_extra_is_refused_before_any_stage(cli, tmp_path, monkeypatch):
    command = "run", "quickstart", "--storage", tmp_path, "--wandb"
    assert "--wandb: " in cli(*command, "a/b?", status=2).err
    monkeypatch.setitem(sys.modules, "wandb", None)
    assert "pip install '.[wandb]'" in cli(*command, "numbers", status=2).err
    assert not list(tmp_path.iterdir())
