"""What the parts of gpu.py share: the time limit, the device's peak, and how figures are given."""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch

GIB = 2**30
# Nominal, for dense products in 16 bits. The first name that fits counts.
_PEAK_TFLOPS = {
    "H100 PCIe": 756,
    "H100 NVL": 835,
    "H200 NVL": 835,
    "H100": 989,
    "H200": 989,
    "A100": 312,
    "L40S": 362,
    "V100-SXM2": 125,
}
_WARM_UP_STEPS = 2


class Step(NamedTuple):
    """Neither `tokens` nor `flops` counts padding."""

    ended: float
    tokens: int
    flops: int
    loss: float


@dataclass(frozen=True)
class Bench:
    part: str
    folder: Path
    tiny: bool
    peak_tflops: float | None
    until: float
    """When the part should end, by `time.monotonic`."""

    @property
    def device(self) -> str:
        return "cpu" if self.tiny else "cuda"

    def after(self, share: float, most: float = torch.inf) -> float:
        """When that share of the time left is over, or `most` seconds."""
        return now() + min(most, share * (self.until - now()))

    def has(self, libraries: Sequence[str], for_what: str) -> bool:
        missing = [name for name in libraries if not find_spec(name)]
        if missing:
            say(part=self.part, skipped=for_what, for_want_of=missing)
        return not missing

    def say_training(self, steps: Sequence[Step], dtype: Any, estimate: float, **more: Any) -> None:
        """The first steps allocate and compile, so they don't count."""
        if len(steps) <= _WARM_UP_STEPS:
            raise TimeoutError(f"there was time for only {len(steps)} steps")
        if not all(0 < step.loss < torch.inf for step in steps):
            raise ArithmeticError(f"the losses were {[step.loss for step in steps]}")
        counted, memory = steps[_WARM_UP_STEPS:], self._memory()
        seconds = steps[-1].ended - steps[_WARM_UP_STEPS - 1].ended
        tflops = sum(step.flops for step in counted) / seconds / 1e12
        peak, source = self._peak(dtype)
        say(
            part=self.part,
            measured="training",
            **more,
            precision=str(dtype).removeprefix("torch."),
            steps=len(steps),
            first_and_last_loss=[round(steps[0].loss, 3), round(steps[-1].loss, 3)],
            tokens_per_second=round(sum(step.tokens for step in counted) / seconds),
            tflops=float(f"{tflops:.3g}"),
            share_of_peak=float(f"{tflops / peak:.3g}"),
            peak=f"{peak:.3g} TFLOPS, {source}",
            **memory,
            estimated_gib=round(estimate / GIB, 2),
        )

    def say_decoding(self, decode: Callable[[], int], **more: Any) -> None:
        """`decode` gives the number of tokens that it wrote."""
        if not self.tiny:
            torch.cuda.reset_peak_memory_stats()
        started = now()
        tokens = decode()
        speed = round(tokens / (now() - started))
        say(part=self.part, measured="decoding", **more, tokens_per_second=speed, **self._memory())

    def _memory(self) -> dict[str, float]:
        """`used_gib` is what the estimate is for. A paged optimiser is not among the tensors."""
        if self.tiny:
            return {"used_gib": round(psutil.Process().memory_info().rss / GIB, 2)}
        free, total = torch.cuda.mem_get_info()
        return {
            "peak_tensors_gib": round(torch.cuda.max_memory_allocated() / GIB, 2),
            "used_gib": round((total - free) / GIB, 2),
        }

    def _peak(self, dtype: Any) -> tuple[float, str]:
        if self.peak_tflops:
            return self.peak_tflops, "as given"
        if dtype != torch.float32 and self._listed_peak:
            return self._listed_peak, "nominal"
        width, rounds = (256, 4) if self.tiny else (8192, 10)
        matrix = torch.randn(width, width, dtype=dtype, device=self.device)
        matrix @ matrix
        started = now()
        for _ in range(rounds):
            matrix @ matrix
        return 2 * width**3 * rounds / (now() - started) / 1e12, "measured on a matrix product"

    @cached_property
    def _listed_peak(self) -> float | None:
        name = "" if self.tiny else torch.cuda.get_device_name()
        fitting = (peak for known, peak in _PEAK_TFLOPS.items() if known in name)
        return None if "MIG" in name else next(fitting, None)


def now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.monotonic()


def describe_machine(tiny: bool) -> dict[str, Any]:
    versions = {name: version(name) for name in ("torch", "transformers", "peft")}
    if tiny:
        return {"device": "cpu", **versions}
    gpu = torch.cuda.get_device_properties(0)
    return {"device": gpu.name, "gib": round(gpu.total_memory / GIB), **versions}


_results = sys.stdout


def keep_standard_output() -> None:
    """For `say` alone. What libraries print goes to standard error."""
    global _results
    _results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)


def say(**figures: Any) -> None:
    print(json.dumps(figures), file=_results, flush=True)
