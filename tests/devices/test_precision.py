"""Every task of the training loop in bf16 beside float32, under DeepSpeed's own engine."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from flap.config.settings import Resources
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage, Worker
from flap.store.files import read_json, write_json
from tests.devices.tasks import TASKS, new_task

pytestmark = pytest.mark.slow

TRAINED = [name for name in TASKS if name != "phrasebook"]  # It differs only in decoding.


@pytest.fixture(scope="module")
def runs(bases, tmp_path_factory):
    """In one other process, as DeepSpeed keeps its device and its process group for good."""
    folder = tmp_path_factory.mktemp("precision")
    alone = {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1", "DS_ACCELERATOR": "cpu"}
    alone |= {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    alone |= {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, __file__, json.dumps(bases), folder]
    subprocess.run(command, env=os.environ | alone, check=True)
    return folder


@pytest.mark.parametrize("name", TRAINED)
def test_bf16_follows_float32_and_saves_its_master_weights(name, runs):
    import torch
    from safetensors.torch import load_file

    whole, half = (read_json(runs / name / each / "seen.json") for each in ("fp32", "bf16"))
    assert (whole["dtype"], half["dtype"]) == ("torch.float32", "torch.bfloat16")
    assert half["losses"] == pytest.approx(whole["losses"], rel=0.02)
    assert half["losses"][-1] < half["losses"][0]
    assert read_json(runs / name / "bf16/out/chosen.json")["scores"]
    saved = load_file(runs / name / "bf16/out/model/model.safetensors").values()
    assert {each.dtype for each in saved} == {torch.float32}
    assert any(not each.equal(each.bfloat16().float()) for each in saved)


@pytest.mark.parametrize("name", TASKS)
def test_a_model_in_bf16_decodes(name, bases):
    task, _ = new_task(name, bases)
    rows = range(task.validation_rows)
    scores = task.evaluate(task.predict(task.model.bfloat16().eval(), rows))
    assert scores and all(0 <= each <= 100 for each in scores.values())


def train(name, precision, bases, folder):
    from flap.runtime.loop import fit

    steps = {"epochs": 3, "max_steps": 3, "validate_every": 3, "learning_rate": 3e-3}
    task, settings = new_task(name, bases, precision=precision, attention_dropout=0, **steps)
    losses = []

    def report(_step, _steps, metrics):
        losses.append(metrics["loss"])

    places = folder / "out", folder / "scratch"
    stage = Stage(*places, Resources(), Placement(1, 1), report, print, print)
    fit(task, settings, 1, Worker(stage, 0, 1, "cpu"))
    dtype = str(next(task.model.parameters()).dtype)
    write_json(folder / "seen.json", {"losses": losses, "dtype": dtype})


if __name__ == "__main__":
    import torch.distributed as dist

    root = Path(sys.argv[2])
    dist.init_process_group("gloo", (root / "group").as_uri(), rank=0, world_size=1)
    for task_name in TRAINED:
        for each in "fp32", "bf16":
            train(task_name, each, json.loads(sys.argv[1]), root / task_name / each)
    dist.destroy_process_group()


@pytest.mark.parametrize(("has_bf16", "expected"), [(True, "bf16"), (False, "fp32")])
def test_fastest_is_bf16_only_on_a_cpu_that_has_it(has_bf16, expected, monkeypatch):
    import torch

    from flap.runtime.engine import choose_precision

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bf16})
    assert choose_precision("fastest", "cpu") == expected
    assert choose_precision("auto", "cpu") == "fp32"
