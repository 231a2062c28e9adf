"""The training loop and the decoder on one CUDA device. They need DeepSpeed, but not Ray."""

import os

import pytest

from flap.config.settings import Resources
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage, Worker
from flap.summaries.job import DecodeSettings, TrainSettings
from flap.summaries.scores import stated_records

pytestmark = [pytest.mark.gpu, pytest.mark.slow]


@pytest.fixture(scope="module", autouse=True)
def process_group(cuda, tmp_path_factory):
    import torch

    os.environ |= {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
    torch.cuda.set_device(0)
    meeting = tmp_path_factory.mktemp("group") / "file"
    torch.distributed.init_process_group("nccl", f"file://{meeting}", rank=0, world_size=1)
    yield
    torch.distributed.destroy_process_group()


@pytest.mark.parametrize(
    ("precision", "zero_stage"), [("auto", 2), ("fp16", 2), ("fp32", 0), ("auto", 3)]
)
def test_training_learns_and_its_model_decodes_as_on_cpu(
    precision, zero_stage, league, tiny_base, tmp_path
):
    from flap.runtime.loop import fit
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.targets import training_targets
    from flap.summaries.generator.writing import load_writer

    train, valid = (
        [(game, stated_records(game, game.summary)) for game in league[split]]
        for split in ("train", "valid")
    )
    search = {"min_length": 0, "max_length": 60, "phrasebook": True, "plan_penalty": 2}
    settings = TrainSettings(
        epochs=20,
        batch_tokens=2048,
        learning_rate=5e-3,
        clip_norm=1,
        precision=precision,
        validate_every=20,
        validation=search,
    )
    targets = training_targets(league["train"], "cells").sentences
    task = Finetuning(tiny_base("cells"), train, targets, valid, settings, 1, 4)
    losses = []
    stage = Stage(
        tmp_path / "out",
        tmp_path / "scratch",
        Resources(gpus=1, zero_stage=zero_stage, micro_batch_tokens=1024, checkpoint_seconds=1),
        Placement(1, 1, gpu=True),
        lambda _done, _total, metrics: losses.append(metrics["loss"]),
        print,
        print,
    )

    fit(task, settings, 1, Worker(stage, 0, 1, "cuda:0"))

    assert losses[-1] < losses[0] / 3
    decode = DecodeSettings(**search, beams=2)
    on_gpu, on_cpu = (
        load_writer(stage.out / "model", decode, device, 1)(valid) for device in ("cuda", "cpu")
    )
    assert all(on_gpu)
    assert on_gpu == on_cpu
