"""The product's training loop in this process, under DeepSpeed, with a clock on its steps."""

import os
import tempfile
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from harness import Options, Turn
from shapes import bart_flops

from flap.config.settings import Optimization, Resources
from flap.runtime.loop import IGNORED_LABEL, Training, fit
from flap.runtime.placement import Placement
from flap.runtime.stage import Stage, Worker

SEED = 1


class _Timed:
    """A task whose clock runs from its first batch to its validation, which is skipped."""

    goal, validation_rows = None, 0

    def __init__(self, task: Training, turn: Turn) -> None:
        self.model, self.sizes, self.notes = task.model, task.sizes, task.notes
        self._task, self._turn = task, turn
        turn.results |= {"losses": [], "tokens": 0, "flops": 0}

    def batch(self, examples: Any, epoch: int) -> dict[str, torch.Tensor]:
        results = self._turn.results
        if not results["tokens"]:
            self._turn.start()
        batch = self._task.batch(examples, epoch)
        source, target = int(batch["mask"].sum()), int((batch["labels"] != IGNORED_LABEL).sum())
        results["tokens"] += source + target
        results["flops"] += 3 * bart_flops(self.model.bart.config, source, target)
        return batch

    def predict(self, *_: Any) -> list[Any]:
        self._turn.stop()
        return []

    def evaluate(self, *_: Any) -> dict[str, float]:
        return {}

    def save(self, *_: Any) -> None:
        pass


def timed_fit(task: Training, settings: Optimization, options: Options, turn: Turn) -> None:
    folder, gpu = Path(tempfile.mkdtemp(dir=options.folder)), options.device == "cuda"
    if not dist.is_initialized():
        os.environ |= {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
        os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
        os.environ["DS_ACCELERATOR"] = options.device
        backend = "nccl" if gpu else "gloo"
        dist.init_process_group(backend, f"file://{folder}/group", rank=0, world_size=1)

    def report(_step: int, _steps: int, metrics: Any) -> None:
        turn.results["losses"].append(metrics["loss"])

    placement = Placement(1, options.threads, gpu)
    stage = Stage(folder / "out", folder / "scratch", Resources(), placement, report, print, print)
    fit(_Timed(task, turn), settings, SEED, Worker(stage, 0, 1, "cuda:0" if gpu else "cpu"))
