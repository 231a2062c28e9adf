"""Running the sides of a benchmark in turn, each in its own process, and comparing their times."""

import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from flap.runtime.stage import CPU_WORKER_ENVIRONMENT


@dataclass(frozen=True)
class Options:
    folder: Path
    size: int
    rounds: int
    threads: int
    device: str
    shape: str | None
    peak_tflops: float | None


@dataclass
class Turn:
    """One round of one side. It starts and stops its own clock, to leave its loading out."""

    seconds: float = 0
    cpu_seconds: float = 0
    peak_mib: int = 0
    peak_gpu_mib: int = 0
    results: dict[str, Any] = field(default_factory=dict)

    def start(self) -> None:
        self._started = _now()

    def stop(self) -> None:
        wall, cpu = _now()
        self.seconds, self.cpu_seconds = wall - self._started[0], cpu - self._started[1]


Side = Callable[[Options, Turn], None]
Turns = Mapping[str, Sequence[Turn]]


def take_turns(sides: Mapping[str, Side], options: Options, as_workers: bool = True) -> Turns:
    """The order turns round at each round, so that a drift in the machine's load favours none.

    A turn's process ends before the next starts, since two sides may not fit in memory together.
    With `as_workers`, every side gets the environment that flap gives its CPU workers.
    """
    turns: dict[str, list[Turn]] = {name: [] for name in sides}
    tuned = as_workers and options.device == "cpu"
    for number in range(options.rounds):
        for name in reversed(list(sides)) if number % 2 else sides:
            with (
                patch.dict(os.environ, CPU_WORKER_ENVIRONMENT if tuned else {}),
                ProcessPoolExecutor(1, get_context("spawn")) as process,
            ):
                turn = process.submit(_take_turn, sides[name], options).result()
            turns[name].append(turn)
            print(f"{name}: {turn.seconds:.2f} s, {turn.cpu_seconds:.2f} of CPU", file=sys.stderr)
    return turns


def compare(turns: Turns, peer_share: float = 1) -> dict[str, Any]:
    """`spread` is the lowest and highest ratio of a round. The peer may do a share of the work."""
    ours = turns["ours"]
    peer = [Turn(t.seconds / peer_share, t.cpu_seconds / peer_share) for t in turns["peer"]]
    ratios = [other.seconds / own.seconds for own, other in zip(ours, peer, strict=True)]
    figures: dict[str, Any] = {
        "ratio": ratio(peer, ours),
        "cpu_ratio": round(sum(t.cpu_seconds for t in peer) / sum(t.cpu_seconds for t in ours), 2),
        "spread": [round(min(ratios), 2), round(max(ratios), 2)],
    }
    for name, own in turns.items():
        figures[f"{name}_seconds"] = round(seconds(own), 2)
        figures[f"{name}_cpu_seconds"] = round(median(turn.cpu_seconds for turn in own), 2)
        figures[f"{name}_peak_mib"] = max(turn.peak_mib for turn in own)
        if gpu := max(turn.peak_gpu_mib for turn in own):
            figures[f"{name}_peak_gpu_mib"] = gpu
    return figures | {"load": round(os.getloadavg()[1], 1)}


def seconds(turns: Sequence[Turn]) -> float:
    return median(turn.seconds for turn in turns)


def ratio(peer: Sequence[Turn], ours: Sequence[Turn]) -> float:
    return round(seconds(peer) / seconds(ours), 2)


def throughput(ours: Sequence[Turn], options: Options) -> dict[str, float]:
    """From the `tokens` and `flops` of the results, neither of which counts padding."""
    results, taken = ours[0].results, seconds(ours)
    tflops = results["flops"] / taken / 1e12
    figures = {"tokens_per_second": round(results["tokens"] / taken, 1), "tflops": round(tflops, 4)}
    if options.peak_tflops:
        figures["share_of_peak"] = round(tflops / options.peak_tflops, 4)
    return figures


def losses_agree(turns: Turns, tolerance: float) -> dict[str, Any]:
    """Step by step, relative to the loss."""
    ours, peer = (turns[name][0].results["losses"] for name in ("ours", "peer"))
    gap = max(abs(own / other - 1) for own, other in zip(ours, peer, strict=True))
    return {"agree": gap < tolerance, "loss_gap": float(f"{gap:.1e}")}


def _take_turn(side: Side, options: Options) -> Turn:
    side(options, turn := Turn())
    # Not `getrusage`, whose peak starts at the parent's.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    turn.peak_mib = max(turn.peak_mib, int(peak) // 1024)
    if cuda := _cuda():
        turn.peak_gpu_mib = cuda.max_memory_allocated() // 2**20
    return turn


def _now() -> tuple[float, float]:
    if cuda := _cuda():
        cuda.synchronize()
    return time.perf_counter(), time.process_time()


def _cuda() -> Any:
    torch = sys.modules.get("torch")
    return torch.cuda if torch and torch.cuda.is_initialized() else None
