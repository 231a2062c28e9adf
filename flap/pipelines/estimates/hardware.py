"""What a stage runs on, and the seconds that its arithmetic takes there."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from flap.config.settings import Resources
from flap.errors import InputError
from flap.pipelines.estimates.work import Work
from flap.runtime.placement import Machine, Needs, place

UNKNOWN_GPU = "GPU"
SECONDS_TO_START = 15
"""Of a stage's workers."""

# The makers' figures for dense 16-bit arithmetic.
_PEAK_TFLOPS = {
    "H200": 989,
    "H100": 989,
    "L40S": 362,
    "A100": 312,
    "V100": 125,
    "A10": 125,
    "L4": 121,
    "T4": 65,
}
_ASSUMED_GPU = "A100"
_CORE_TFLOPS = 0.08
"""Two 256-bit multiply-adds a cycle, at 2.5 GHz."""
_GPU_SHARE, _CPU_SHARE = 0.3, 0.5
_SECONDS_A_PASS = 0.001


@dataclass(frozen=True)
class Hardware:
    workers: int
    """0 for a stage on the driver."""
    cores: int
    gpu: str = ""
    """The model of each worker's GPU, if it has one."""

    def __str__(self) -> str:
        count, unit = (self.workers, self.gpu) if self.gpu else (self.cores, "core")
        return f"{count} {unit}{'s' * (count != 1)}" if self.workers else "the driver"

    @property
    def units(self) -> int:
        return self.workers if self.gpu else self.cores

    def is_like(self, other: "Hardware") -> bool:
        """Their numbers may differ."""
        models = {self.gpu, other.gpu}
        return len(models) == 1 or (UNKNOWN_GPU in models and "" not in models)

    def seconds(self, work: Work) -> float:
        peak, share = self._rate()
        arithmetic = work.flops / (self.units * peak * 1e12 * share)
        return SECONDS_TO_START + arithmetic + work.passes * _SECONDS_A_PASS / max(self.workers, 1)

    def assumptions(self) -> str:
        peak, share = self._rate()
        unit = f"one {self.gpu}" if self.gpu else "one core"
        if self.gpu and self.gpu not in _PEAK_TFLOPS:
            unit = f"one {_ASSUMED_GPU}, as your GPUs' own peak isn't known here"
        return (
            f"Arithmetic assumes {share:.0%} of a peak of {peak:g} TFLOP/s for {unit}, plus"
            f" {1000 * _SECONDS_A_PASS:g} ms a layer a batch and {SECONDS_TO_START} s to start."
        )

    def _rate(self) -> tuple[float, float]:
        if not self.gpu:
            return _CORE_TFLOPS, _CPU_SHARE
        return _PEAK_TFLOPS.get(self.gpu, _PEAK_TFLOPS[_ASSUMED_GPU]), _GPU_SHARE


def hardware_for(needs: Needs, resources: Resources, machines: Sequence[Machine] = ()) -> Hardware:
    """Without `machines`: on this one, or on a cluster that is just large enough."""
    if needs == "driver":
        return Hardware(0, 1)
    try:
        placed = place(needs, resources, machines or [Machine(os.cpu_count() or 1, resources.gpus)])
    except InputError:
        cores = max(resources.workers or 2, resources.gpus) * (resources.threads or 1)
        placed = place(needs, resources, [Machine(cores, resources.gpus)])
    return Hardware(placed.workers, placed.cpus, local_gpu() if placed.gpu else "")


@cache
def local_gpu() -> str:
    """Asked of the driver's tool, since torch takes seconds to load."""
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return UNKNOWN_GPU
    name = listed.stdout.partition("\n")[0].strip()
    known = (word for word in re.findall(r"\w+", name) if word in _PEAK_TFLOPS)
    return next(known, name or UNKNOWN_GPU)
