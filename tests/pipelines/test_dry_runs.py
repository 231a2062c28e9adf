"""What a dry run refuses, and the hours that it gives."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import flap
from flap.models.shapes import SHIPPED, Bart, Causal
from flap.pipelines.estimates.examples import Lengths
from flap.pipelines.estimates.hardware import Hardware, local_gpu
from flap.pipelines.estimates.hours import hours_of
from flap.pipelines.estimates.speeds import Load, Speed, SpeedRecorder, read_speeds
from flap.pipelines.estimates.work import Work, forward_flops
from flap.store.cache import Result
from tests.pipelines.test_estimates import BART, MISTRAL, built

GAMES = "run rotowire-selector --data games"
QLORA = "run numhg-headline-cpu --data news.csv model.name=mistral model.max_length=128"


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def without_a_summary(path):
    games = flap.read_games(path)
    flap.write_games(path, [games[0], replace(games[1], summary=None)])


@pytest.mark.parametrize(
    ("command", "file", "damage", "reason"),
    [
        (GAMES, "games/test.json", Path.unlink, "test"),
        (GAMES, "games/test.json", cut_short, "games/test.json"),
        (GAMES, "games/valid.json", without_a_summary, "game 2, summary"),
        ("sweep selector --data games", "games/valid.json", cut_short, "games/valid.json"),
        ("run rotowire-plan --data games data.season=[news.csv]", "", None, "news.csv"),
        ("run numhg-ranker --data news.csv", "news.csv", lambda p: p.write_text("a\n1\n"), "text"),
        ("run rotowire model.pretrained=mistral train.label_smoothing=0.1", "", None, "smoothing"),
        (f"run rotowire model.pretrained={MISTRAL} train.precision=bf16", "", None, "precision"),
        ("run rotowire model.pretrained=games", "", None, "no config.json"),
        ("run rotowire model.pretrained=news.csv", "", None, "this is a file"),
        ("run rotowire model.pretrained=./absent/bart", "", None, "neither a folder nor"),
        ("run rotowire model.trim.encoder_layers=7", "", None, "has only 6"),
        ("run numhg-bart bart.name=mistral", "", None, "needs an encoder"),
        (f"run numhg-fill model.name={BART}", "", None, "needs a causal model"),
        (f"{QLORA} model.max_length=999999", "", None, "positions"),
        (QLORA, "mistral/config.json", lambda p: p.write_text("[]"), "no model_type"),
        (QLORA, "mistral/model.safetensors", cut_short, "weights can't be read"),
        (QLORA, "mistral/model.safetensors", Path.unlink, "no safetensors"),
        (QLORA, "mistral/tokenizer.json", cut_short, "not a tokenizer"),
        (QLORA, "mistral/tokenizer.json", Path.unlink, "has no tokenizer"),
        ("sweep qlora search.model.name={grid:[a/b,games]}", "", None, "no config.json"),
    ],
)
@pytest.mark.slow
def test_what_cannot_be_used_exits_with_2(command, file, damage, reason, released, cli):
    if damage:
        damage(Path(file))
    arguments = [each.replace(":[", ": [") for each in command.split()]
    printed = cli(*arguments, "--storage", "new", "--dry-run", status=2)
    assert (printed.out, Path("new").exists()) == ("", False)
    assert reason in printed.err


@pytest.mark.slow
def test_a_sound_job_passes_and_counts_its_decoding(released, cli):
    plan = json.loads(cli(*QLORA.split(), "--storage", "new", "--dry-run", "--json").out)
    stages = {each["stage"]: each for each in plan["time"]["stages"]}
    assert {"sft", "mistakes", "dpo", "predict-dpo-test"} <= set(stages)
    assert {*stages, *plan["time"]["not_counted"]} == set(plan["cached"])
    assert plan["hours"] == pytest.approx(sum(each["hours"] for each in stages.values()))
    assert (plan["gpu_hours"], plan["remarks"], plan["missing"]) == (0, [], None)


def test_no_data_and_a_model_on_the_hub_are_only_remarks(cli, tmp_path):
    job = "rotowire", "data.fetch=null", "model.pretrained=nobody/nothing"
    printed = cli("run", *job, "--storage", tmp_path, "--dry-run").out
    assert "# nobody/nothing isn't here yet" in printed
    assert "# Before it can run: this job needs games" in printed


@pytest.mark.parametrize("content", ["[{", "[]"])
def test_a_plugins_data_is_checked_too(content, rounding_job, cli):
    Path("rounding/data/train.json").write_text(content)
    assert "data/train.json" in cli("run", *rounding_job, "--dry-run", status=2).err


def test_a_finished_run_gives_later_ones_their_speeds(rounding_job, cli):
    def planned():
        return json.loads(cli("run", *rounding_job, "most_digits=3", "--dry-run", "--json").out)

    assert (planned()["hours"], "learn" in planned()["time"]["not_counted"]) == (None, True)
    cli("run", *rounding_job)
    Path("runs/.speeds/9.json").write_text('{"format": 1, "speeds": [3]}')
    time = planned()["time"]
    assert (time["not_counted"], {each["basis"] for each in time["stages"]}) == ([], {"measured"})
    assert "in the run rounding, with other settings" in time["stages"][0]["rests_on"]
    count = len(read_speeds(Path("runs")))
    cli("run", *rounding_job)  # All is cached, so nothing is measured.
    assert len(read_speeds(Path("runs"))) == count


def test_a_resumed_stage_is_no_measure_of_speed():
    result = Result("key", Path(), {}, 5, (), {"loss": [(1, 2.0), (90, 1.0)]}, cached=False)
    assert SpeedRecorder({"sft": 1})._ran_whole("sft", result)
    assert not SpeedRecorder({"sft": 90})._ran_whole("sft", result)


def test_a_speed_is_scaled_by_work_and_only_on_like_hardware():
    load = Load("sft", "", Hardware(2, 8, "H100"), Work(1e19), 0)
    speeds = [Speed(load, 3600, "before")]

    def stage(**changes):
        [found] = hours_of({"sft": replace(load, **changes)}, speeds).stages
        return found.basis, pytest.approx((found.hours, found.gpu_hours), rel=0.01)

    assert stage(work=Work(3e19)) == ("measured", (3, 6))
    assert stage(hardware=Hardware(8, 32, "GPU")) == ("measured", (0.25, 2))
    gpu_hours = 1e19 / (0.3 * 312e12) / 3600
    assert stage(hardware=Hardware(2, 8, "A100")) == ("arithmetic", (gpu_hours / 2, gpu_hours))
    assert stage(hardware=Hardware(2, 8))[0] == stage(kind="dpo")[0] == "arithmetic"


def test_a_stage_without_an_estimator_is_scaled_by_its_data():
    load = Load("labels", "", Hardware(0, 1), None, 1000)
    [found] = hours_of({"labels": replace(load, data_bytes=6000)}, [Speed(load, 600, "a")]).stages
    assert found.hours == pytest.approx(1)
    assert found.rests_on == "10 min 0 s on the driver in the run a, times 6 for its data's size"


@pytest.mark.parametrize(("name", "model"), [("NVIDIA A100-SXM4-80GB", "A100"), ("B1", "B1")])
def test_the_gpus_model_is_read(name, model, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{name}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert local_gpu.__wrapped__() == model


@pytest.mark.slow
def test_a_sweeps_hours_grow_with_its_trials(cli, tmp_path):
    def hours(trials):
        printed = cli(
            "sweep", "qlora", f"trials={trials}", "--storage", tmp_path, "--dry-run", "--json"
        )
        return {
            each["stage"]: each["gpu_hours"] for each in json.loads(printed.out)["time"]["stages"]
        }

    few, many = hours(2), hours(6)
    assert many["sft"] == pytest.approx(3 * few["sft"])
    assert many["predict-sft-test"] == few["predict-sft-test"] > 0


@pytest.mark.slow
def test_a_sweep_that_has_trials_goes_by_them(released, cli):
    plan = flap.plan_sweep("sweep.yaml")
    seconds = [trial.seconds for trial in plan.trials]
    trials = next(s for s in replace(plan, due=[3, 4, 5]).forecast().time.stages if s.times == 3)
    assert (trials.basis, trials.hours) == ("measured", pytest.approx(1.5 * sum(seconds) / 3600))


@pytest.mark.slow
@pytest.mark.parametrize("name", [BART, MISTRAL])
def test_the_flops_are_those_that_torch_counts(name):
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    layers = (
        {"encoder_layers": 1, "decoder_layers": 2} if name == BART else {"num_hidden_layers": 2}
    )
    config = SHIPPED[name] | layers
    with torch.device("meta"):
        model = built(config, attn_implementation="eager")
        source, target = torch.full((1, 200), 5), torch.full((1, 100), 5)
        inputs = {"input_ids": source, "decoder_input_ids": target}
        if name != BART:
            inputs = {"input_ids": torch.cat([source, target], 1), "logits_to_keep": 100}
        with FlopCounterMode(display=False) as counter:
            model.eval()(**inputs)
    shape = (Bart if name == BART else Causal)(**config)
    counted = counter.get_total_flops()
    assert sum(forward_flops(shape, Lengths(200, 100))) == pytest.approx(counted, rel=0.01)
