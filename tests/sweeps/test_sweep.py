"""The shipped spaces on real Ray, with tiny models and two workers a trial."""

import csv
import json
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import SimpleNamespace

import numpy as np
import pytest

import flap
from flap.config.settings import Resources
from flap.pipelines.catalog import experiment_of
from flap.pipelines.jobs import load_job
from flap.runtime.cluster import connect
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage
from flap.sweeps.objectives import score_names
from flap.sweeps.spaces import as_overrides
from tests.headlines.conftest import harbour_news, tiny_mistral, tiny_tokenizer  # noqa: F401
from tests.headlines.stages.conftest import news  # noqa: F401

pytestmark = pytest.mark.slow

TWO_WORKERS = "resources={gpus: 0, workers: 2, threads: 1}"
LENGTHS = [0, 10, 20, 30, 40, 50]
BART = [
    "job=quickstart",
    TWO_WORKERS,
    "data.simulate={train: 16, valid: 3, test: 2}",
    "selector.rounds=3",
    "model={width: 32, encoder_layers: 1, decoder_layers: 1, primed: false, row_names: false}",
    "decode={phrasebook: true, plan_penalty: 2}",
    "pretrain.epochs=0",
    "train={epochs: 12, batch_tokens: 2048, warmup_steps: 2, validate_every: 6}",
    "train.validation.max_length=60",
    f"decode={{beams: 1, max_length: 60, min_lengths: {LENGTHS}}}",
    "trials=2",
    "search.train.learning_rate=null",
    "search.selector.depth={grid: [3, 4]}",
    # One learns, and one all but stands still.
    "search.train.learning_rate={grid: [0.02, 1e-9]}",
]


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    out, err = sys.stdout, sys.stderr
    with connect("local", folder / "ray.log"), redirect_stdout(out), redirect_stderr(err):
        yield folder


def live_placement_groups():
    import ray

    return [
        each for each in ray.util.placement_group_table().values() if each["state"] != "REMOVED"
    ]


def finished_stages(storage, name):
    return sorted(path.parent.name for path in storage.glob(f".stages/{name}/*/manifest.json"))


def test_a_trial_that_dies_holding_every_core_starves_no_other(storage):
    from flap.runtime.tuning import run_trials

    def trial(settings, line):
        import ray

        group = ray.util.placement_group([{"CPU": ray.cluster_resources()["CPU"]}])
        placed = group.wait(timeout_seconds=20)
        if settings["dies"]:
            os._exit(1)
        line.send({"placed": placed})

    due, events = [(1, {"dies": True}), (2, {"dies": False})], []
    director = SimpleNamespace(
        next_trial=lambda: due.pop(0) if due else None,
        hear=lambda _number, message: events.append(message),
        close=events.append,
    )
    run_trials(trial, director, at_once=1)
    assert events == [1, {"placed": True}, 2]
    assert live_placement_groups() == []


def test_boosting_that_fails_frees_its_cores(storage):
    from flap.runtime.boosting import boost

    stage = Stage(storage, storage / "boost", Resources(restarts=0), Placement(1, 1), *[print] * 3)
    rows = np.eye(2, dtype=np.float32)
    with pytest.raises(RuntimeError, match="retries"):
        boost(rows, ["a", "b"], rows[0], {"objective": "unknown"}, 1, stage)
    assert live_placement_groups() == []


@pytest.fixture(scope="module")
def bart(storage):
    done = flap.sweep("bart", BART, storage=storage, quiet=True)
    stages = {path.name: finished_stages(storage, path.name) for path in storage.glob(".stages/*")}
    return done, stages, live_placement_groups()


def test_bart_stops_its_weak_trial_and_leaves_no_placement_group(bart):
    done, _, groups = bart
    finished, stopped = done.trials
    assert (finished.state, stopped.state) == ("finished", "stopped")
    assert stopped.reports[0][0] == pytest.approx(50, abs=5)
    assert stopped.reports[0][1] < finished.reports[0][1]
    assert done.best == finished and not stopped.scores
    assert groups == []


def test_a_stopped_stage_is_not_cached(bart, storage):
    done, stages, _ = bart
    assert stages["finetune"] == [done.best.stages["finetune"]]
    again = flap.plan(
        done.folder / "best.yaml", as_overrides(done.trials[1].values), storage=storage
    )
    assert again.cached["selector"] and not again.cached["finetune"]
    assert not list(storage.glob(".stages/finetune/*/scratch"))
    assert len(list(storage.glob(".stages/finetune/*/attempt-*"))) == 1


def test_boosting_runs_inside_a_trial_and_its_score_comes_back(bart):
    done, stages, _ = bart
    assert "selector" in flap.plan_sweep("bart", BART, storage=done.folder.parent).per_trial
    assert stages["selector"] == [done.best.stages["selector"]]
    assert done.best.scores["selector_f1"] == done.run.metrics["valid"]["selector_f1"] > 0


def test_only_the_winner_is_scored_on_test(bart):
    done, stages, _ = bart
    assert not [name for trial in done.trials for name in trial.stages if "test" in name]
    assert len(stages["labels"]) == 1 and len(stages["score"]) == 2
    ran = [name for name, stage in done.run.manifest["stages"].items() if not stage["cached"]]
    assert {"select-test", "decode-test", "score-test"} <= set(ran) and "finetune" not in ran
    assert done.run.metrics["valid"]["bleu"] == done.best.scores["bleu"]


@pytest.mark.long
def test_the_scores_that_a_space_may_name_are_those_of_a_trial(bart, qlora):
    for done in bart[0], qlora:
        job = load_job(str(done.folder / "best.yaml"))
        known = set(score_names(job, experiment_of(job)))
        assert known >= set(done.best.scores) - {"rows", "left_out", "flagged"}
        assert {name for name in known if "/" not in name} <= set(done.run.metrics["valid"])


def test_a_finished_sweep_runs_nothing_again(bart, storage, monkeypatch):
    done, _, _ = bart
    monkeypatch.setattr("flap.pipelines.executor.connect", None)
    assert flap.sweep("bart", BART, storage=storage, quiet=True) == done
    assert all(flap.plan(done.folder / "best.yaml", storage=storage).cached.values())
    with (done.folder / "trials.csv").open() as file:
        assert [row["state"] for row in csv.DictReader(file)] == ["finished", "stopped"]
    assert "stopped at" in done.report.read_text()


def test_six_trials_stopped_at_three_end_with_six(bart, storage):
    settings = [
        f"job={bart[0].folder / 'best.yaml'}",
        "metric=[bleu, rg_precision]",
        f"decode={{max_length: 60, min_lengths: {LENGTHS}}}",
        f"search.decode.min_length.grid={LENGTHS}",
    ]
    three = flap.sweep("decode-length", [*settings, "trials=3"], storage=storage, quiet=True)
    # The record that a kill during the third trial leaves.
    [third] = three.folder.glob("trials/*/00003.json")
    third.write_text(json.dumps(json.loads(third.read_text()) | {"state": "running", "scores": {}}))
    six = flap.sweep("decode-length", settings, storage=storage, quiet=True)

    assert [trial.values["decode.min_length"] for trial in six.trials] == LENGTHS
    assert {trial.state for trial in six.trials} == {"finished"}
    assert six.trials[:2] == three.trials[:2] and six.trials[2].scores == three.trials[2].scores
    assert {trial.stages["finetune"] for trial in six.trials} == {bart[0].best.stages["finetune"]}
    assert len(finished_stages(storage, "draft")) == 1
    assert six.front[0] == six.best and live_placement_groups() == []
    assert "Scores by decode.min_length" in six.report.read_text()
    assert (six.folder / "scores.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture(scope="module")
def qlora(storage, news, tiny_mistral):  # noqa: F811
    settings = [
        "job=numhg-headline-cpu",
        TWO_WORKERS,
        "splits=[valid]",
        f"model={{name: {os.path.relpath(tiny_mistral.name, storage)}, max_length: 256}}",
        "data={columns: {text: Report}, limit: {train: 12, mine: 3, valid: 2}}",
        "sft={epochs: 8, batch_size: 6}",
        "generation={candidates: 1, max_new_tokens: 12}",
        "trials=2",
        "search.sft.learning_rate={grid: [0.01, 1e-9]}",
    ]
    with chdir(storage):  # The model's path is relative to it.
        return flap.sweep("qlora", settings, data=news, storage=".", quiet=True)


@pytest.mark.long
def test_qlora_stops_its_weak_trial_and_leaves_no_placement_group(qlora, storage):
    finished, stopped = qlora.trials
    assert (finished.state, stopped.state) == ("finished", "stopped")
    assert [percent for percent, _ in finished.reports] == [25, 50]
    assert [percent for percent, _ in stopped.reports] == [25]
    assert finished_stages(storage, "sft") == [finished.stages["sft"]]
    assert live_placement_groups() == []
