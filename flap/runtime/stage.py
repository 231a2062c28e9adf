"""What a running stage is handed, on the driver and on its workers."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from flap.config.settings import Resources
from flap.runtime.placement import Placement
from flap.runtime.secrets import open_secrets
from flap.store.cache import fetch_inputs

OnStep = Callable[[int, int, Mapping[str, float]], None]
"""Takes the steps done, the steps in all, and any new points of the stage's curves."""

# glibc hands each large tensor back to the kernel, and the next one faults its pages in again.
# So a CPU worker keeps what it frees, in huge pages. Without its caches of small blocks, the free
# space between tensors can merge again.
_MALLOC = {
    "mmap_max": 0,
    "trim_threshold": 2**40,
    "arena_max": 1,
    "hugetlb": 1,
    "tcache_count": 0,
    "mxfast": 0,
}
_MOST_WARNINGS = 20
CPU_WORKER_ENVIRONMENT = {
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())
}


class StoppedEarlyError(Exception):
    """Ends a stage without a result: its run is stopping, or its trial is weak."""


@dataclass(frozen=True)
class Stage:
    out: Path
    """An empty folder. What the stage leaves here is its result."""
    scratch: Path
    """Survives a crash, and is removed when the stage finishes."""
    resources: Resources
    placement: Placement
    report: OnStep
    note: Callable[[str], None]
    """Tells the user something about the result, now and in the report."""
    notice: Callable[[str], None]
    """The released name of `show_status`."""
    stoppable: bool = False
    """Unused, since every stage can be stopped. Released programs may pass it."""
    inputs: Mapping[Path, str] = field(default_factory=dict)
    """The files that it takes from earlier stages, and their checksums."""
    raise_if_stopped: Callable[[], None] = lambda: None
    """For long work on the driver to call now and then, unless it calls `report`."""
    _warned: set[str] = field(default_factory=set)

    def warn(self, *texts: str) -> None:
        """Tell the user at once, and in the report. Several workers' same warning shows once."""
        for text in texts:
            if len(self._warned) >= _MOST_WARNINGS and text not in self._warned:
                text = f"Only the first {_MOST_WARNINGS} of its workers' warnings are shown."
            if text not in self._warned:
                self._warned.add(text)
                self.show_status(text)
                self.note(text)

    def show_status(self, text: str) -> None:
        """Tell the user something about this attempt only."""
        self.notice(text)


@dataclass(frozen=True)
class Worker:
    """One of a stage's training processes. Only rank 0's messages reach the user."""

    stage: Stage
    rank: int
    count: int
    device: str


def prepare_worker(inputs: Mapping[Path, str], threads: int | None = None) -> None:
    """The first call in a stage's new process, on whichever node."""
    gc.set_threshold(50_000)  # Or it would spend a sixth of its start collecting garbage.
    if threads and threads > 1:
        _use_threads(threads)
    open_secrets()
    fetch_inputs(inputs)


def keep_to_share(threads: int, has_gpu: bool) -> None:
    """The first call in a process whose model takes the device and the threads that it finds."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if not has_gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    prepare_worker({}, threads)


def _use_threads(count: int) -> None:
    """Libraries that the fork server has imported took one thread each."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(count)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(count)
