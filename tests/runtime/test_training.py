"""Real Ray Train and DeepSpeed. Workers start slowly, so each group runs several trainings."""

import os
import sys
import threading
import time
from dataclasses import replace

import pytest

from flap.config.settings import Resources
from flap.errors import InputError, StageError
from flap.runtime.cluster import connect
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage, StoppedEarlyError
from flap.store.files import read_json, write_json
from flap.summaries.generator.targets import training_targets
from flap.summaries.job import TrainSettings
from flap.summaries.scores import stated_records

pytestmark = pytest.mark.slow

# Five games in batches of three: unequal shares, and micro-steps with nothing for one worker.
SETTINGS = TrainSettings(
    epochs=3,
    batch_tokens=1500,
    learning_rate=3e-3,
    dropout=0,
    attention_dropout=0,
    validation={"min_length": 0, "max_length": 8},
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with connect(None, tmp_path_factory.mktemp("ray") / "ray.log"):
        yield


def wait_until_asked_to_save():
    from flap.store.checkpoints import running_timers

    while all(timer._due_at for timer in running_timers):
        time.sleep(0.05)


def new_stage(folder, workers, notices, stop_seconds=300):
    resources = Resources(micro_batch_tokens=400, stop_seconds=stop_seconds)
    places = folder / "out", folder / "scratch"
    return Stage(*places, resources, Placement(workers, 1), lambda *_: None, print, notices.append)


def stopped_by(file, stage):
    def raise_if_stopped():
        if file.exists():
            raise StoppedEarlyError

    return replace(stage, raise_if_stopped=raise_if_stopped)


@pytest.fixture(scope="module")
def trained(cluster, league, tiny_base, tmp_path_factory):
    """The folder with each training's results, and the notices that reached the driver."""
    from flap.runtime.training import train_on_workers

    folder, base, notices = tmp_path_factory.mktemp("trained"), tiny_base("cells"), []
    games = [(game, stated_records(game, game.summary)) for game in league["train"][:6]]
    texts = training_targets(league["train"], "cells").sentences[:5]

    noisy = SETTINGS.model_copy(update={"dropout": 0.2})

    def train(worker, name, settings=SETTINGS, die_at=None, stop_at=None, **resources):
        from flap.runtime.loop import fit
        from flap.summaries.generator.finetuning import Finetuning

        def report(step, _total, metrics):
            if worker.rank == 0:
                write_json(folder / name / f"step-{step}.json", metrics)
            if worker.rank == 1 and step == die_at and not (folder / "died").exists():
                (folder / "died").touch()
                os._exit(1)
            if worker.rank == 0 and step == stop_at:
                (folder / "stop").touch()
                wait_until_asked_to_save()
            if stop_at and step > stop_at:
                threading.Event().wait()  # Only the stop can end them.

        stage = replace(
            worker.stage,
            out=folder / name,
            scratch=folder / f"{name}-scratch",
            resources=worker.stage.resources.model_copy(update=resources),
            report=report,
        )
        task = Finetuning(base, games[:5], texts, games[5:], settings, 1, 2)
        fit(task, settings, 1, replace(worker, stage=stage))

    def on_two(worker):
        train(worker, "killed", noisy, die_at=4, checkpoint_seconds=0)
        train(worker, "undisturbed", noisy)
        train(worker, "two")
        train(worker, "moved", checkpoint_seconds=0)
        train(worker, "zero-3", zero_stage=3)
        train(worker, "stopped", noisy, stop_at=2)

    def on_one(worker):
        train(worker, "one")
        train(worker, "moved")
        train(worker, "diverged", SETTINGS.model_copy(update={"learning_rate": 1e30}))

    with pytest.raises(StoppedEarlyError):
        train_on_workers(on_two, stopped_by(folder / "stop", new_stage(folder, 2, notices)))
    train_on_workers(lambda worker: train(worker, "stopped", noisy), new_stage(folder, 2, notices))
    with pytest.raises(StageError, match="Lower the learning rate"):
        train_on_workers(on_one, new_stage(folder, 1, notices))
    return folder, notices


def losses(folder):
    steps = len(list(folder.glob("step-*.json")))
    assert steps >= 6
    return [read_json(folder / f"step-{step + 1}.json")["loss"] for step in range(steps)]


def logits(folder):
    import torch

    from flap.models.seq2seq.model import TableToText, load_bart

    bart = load_bart(folder / "model")
    assert bart.lm_head.weight is bart.get_input_embeddings().weight
    streams = torch.arange(300, 330).reshape(1, 3, 10)
    return TableToText(bart).logits(streams, streams[:, 0] > 0, streams[:, 1]).detach().numpy()


@pytest.mark.parametrize("name", ["two", "zero-3"])
def test_workers_and_zero_stages_change_neither_the_loss_nor_the_model(name, trained):
    folder, _ = trained
    alone = losses(folder / "one")
    assert alone[-1] < alone[0] - 0.3
    assert losses(folder / name) == pytest.approx(alone, abs=1e-4)
    assert logits(folder / name) == pytest.approx(logits(folder / "one"), abs=1e-3)


def test_a_killed_worker_goes_on_from_the_checkpoint_to_the_same_model(trained):
    folder, notices = trained
    assert notices[0].startswith("A worker has failed")
    assert notices[1] == "Going on from the checkpoint at step 3."
    assert losses(folder / "killed") == losses(folder / "undisturbed") != losses(folder / "two")
    assert (logits(folder / "killed") == logits(folder / "undisturbed")).all()


def test_a_stopped_training_saves_its_step_and_goes_on_to_the_same_model(trained):
    folder, notices = trained
    assert notices[2] == "Going on from the checkpoint at step 2."
    assert losses(folder / "stopped") == losses(folder / "undisturbed")
    assert (logits(folder / "stopped") == logits(folder / "undisturbed")).all()


def test_a_training_that_does_not_save_in_time_is_stopped_anyway(cluster, tmp_path):
    from flap.runtime.training import train_on_workers

    def hang(_worker):
        from flap.store.checkpoints import CheckpointTimer

        timer = CheckpointTimer(600)
        (tmp_path / "stop").touch()
        threading.Event().wait()
        timer.restart()

    with pytest.raises(StoppedEarlyError):
        train_on_workers(hang, stopped_by(tmp_path / "stop", new_stage(tmp_path, 1, [], 1)))


def test_workers_are_forked_warm_and_get_their_threads(trained, tmp_path):
    import ray

    from flap.runtime.sharding import map_batches

    if ray.cluster_resources().get("GPU"):
        pytest.skip("workers are not forked beside a GPU")
    cores = int(ray.cluster_resources()["CPU"])
    stage = replace(new_stage(tmp_path, 1, []), placement=Placement(1, cores))

    def load(*_):
        return lambda _: sys.modules["torch"].get_num_threads()

    assert map_batches(load, [1], stage) == [cores]


def test_a_checkpoint_of_other_workers_restarts_the_stage_with_a_notice(trained):
    folder, notices = trained
    assert "worker count and ZeRO stage changed" in notices[-1]
    assert losses(folder / "moved") == losses(folder / "one")


def test_stopped_and_failed_trainings_hold_no_cores(trained):
    import ray

    assert {group["state"] for group in ray.util.placement_group_table().values()} == {"REMOVED"}


def test_a_batch_that_never_ends_can_be_stopped(cluster, tmp_path):
    from flap.runtime.sharding import map_batches

    def hang(_batch):
        (tmp_path / "stop").touch()
        threading.Event().wait()

    with pytest.raises(StoppedEarlyError):
        map_batches(lambda *_: hang, [1], stopped_by(tmp_path / "stop", new_stage(tmp_path, 1, [])))


def test_batches_come_back_once_each_and_in_order_though_a_worker_dies(cluster, tmp_path):
    from flap.runtime.sharding import map_batches

    def square(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2

    assert map_batches(lambda *_: square, range(5), new_stage(tmp_path, 2, [])) == [0, 1, 4, 9, 16]
    assert (tmp_path / "died").exists()


def test_after_ctrl_c_a_leftover_thread_starts_no_other_ray(cluster, tmp_path, monkeypatch):
    import ray
    from ray._private import auto_init_hook

    monkeypatch.setattr(auto_init_hook, "enable_auto_connect", True)
    with pytest.raises(KeyboardInterrupt), connect(None, tmp_path / "ray.log"):
        raise KeyboardInterrupt
    # As if the connection had closed. A real start here would look beyond loopback.
    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray, "init", lambda: pytest.fail("a default Ray was started"))
    assert ray.get(ray.put(1)) == 1


def test_a_workers_complaint_about_input_reaches_the_user_as_it_is(cluster, tmp_path):
    from flap.runtime.sharding import map_batches

    def load(*_):
        raise InputError("no such model")

    with pytest.raises(InputError, match=r"^no such model$"):
        map_batches(load, [1], new_stage(tmp_path, 2, []))


def test_a_workers_fallback_is_a_notice_and_a_note_once(cluster, tmp_path):
    from flap.models.seq2seq.fast_engine import where_it_runs
    from flap.runtime.sharding import map_batches
    from flap.runtime.training import train_on_workers

    def broken():
        raise OSError("no cuBLAS")

    def fall_back(*_):
        return where_it_runs(broken, "auto") or abs

    for spread in (
        lambda stage: map_batches(fall_back, [1, 2, 3], stage),
        lambda stage: train_on_workers(fall_back, stage),
    ):
        notices, notes = [], []
        spread(replace(new_stage(tmp_path, 1, notices), note=notes.append))
        assert (
            notices == notes == ["CTranslate2 can't run here (no cuBLAS), so transformers decodes."]
        )
