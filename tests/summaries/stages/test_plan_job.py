"""`rotowire-plan`, on a tiny BART that stands in for the pretrained one."""

import pytest

import flap
from flap.errors import InputError
from flap.models.seq2seq.tokenizer import new_tokenizer
from flap.pipelines.jobs import load_job


def save_tiny_bart(games, folder):
    from flap.models.seq2seq.model import new_bart
    from flap.models.seq2seq.settings import ModelSettings

    tokenizer = new_tokenizer([game.summary for game in games], 600)
    size = ModelSettings(width=32, heads=2, encoder_layers=1, decoder_layers=4)
    new_bart(size, tokenizer.get_vocab_size()).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


@pytest.mark.slow
@pytest.mark.long
def test_it_runs_on_two_workers_and_its_folder_writes_the_same(league, tmp_path, monkeypatch):
    save_tiny_bart(league["train"], tmp_path / "bart")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    overrides = [
        "data.simulate={train: 24, valid: 2, test: 2}",
        f"model.pretrained={tmp_path / 'bart'}",
        "selector={rounds: 5, min_child_weight: 1}",
        "plan.planner.rounds=3",
        "train={epochs: 3, learning_rate: 0.01, validate_every: 3, validation: {max_length: 20}}",
        "decode={beams: 1, max_length: 20, precision: float32}",
        "resources={workers: 2, threads: 1}",
    ]
    run = flap.run("rotowire-plan", overrides, storage=tmp_path / "runs", quiet=True)
    assert {"bleu", "unchecked_bleu", "selector_f1"} <= set(run.metrics["test"])
    assert "without the checker" in run.report.read_text()
    games = flap.simulate({"train": 24, "valid": 2, "test": 2}, seed=1)["test"]
    predictions = run.folder / "predictions"
    plans = "\n".join(flap.plan_summaries(run.folder, games))
    assert plans == (predictions / "test.plans.txt").read_text()
    unchecked = flap.summarize(run.folder, games, ["decode.plan.check=false"])
    assert unchecked == (predictions / "test.unchecked.txt").read_text().splitlines()


def test_a_change_of_plan_or_choice_trains_nothing_again():
    from flap.pipelines.catalog import experiment_of
    from flap.pipelines.graph import outline

    usual, changed = (
        outline(experiment_of(load_job("rotowire-plan", overrides)).graph)
        for overrides in ([], ["decode.plan.stories=1"])
    )
    again = {name.partition("-")[0] for name in usual if usual[name] != changed[name]}
    assert again == {"decode", "score", "unchecked"}


def test_settings_of_the_other_targets_are_refused():
    with pytest.raises(InputError, match=r"pretrain\.epochs: target=plan has no use for it"):
        load_job("rotowire-plan", ["pretrain.epochs=1"])


def test_a_run_without_a_planner_has_no_plans(league, tmp_path):
    (tmp_path / "selector").mkdir()
    with pytest.raises(InputError, match="has no planner"):
        flap.plan_summaries(tmp_path, league["test"])
