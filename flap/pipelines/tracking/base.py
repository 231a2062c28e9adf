"""What trackers share. Once one has begun, a server that fails costs a warning, never the run."""

import logging
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

from flap.store import runs
from flap.store.cache import Result

KEPT_FILES = (runs.JOB, runs.METRICS, runs.REPORT)
log = logging.getLogger(__package__)


class BaseTracker(ABC):
    """One run at a service."""

    def __init__(self, service: str, name: str) -> None:
        self._service, self._name = service, name
        self._lock, self._warned = threading.RLock(), False
        self._logged: set[tuple[str, str, int]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        interrupted = kind is not None and issubclass(kind, KeyboardInterrupt)
        self.end("FINISHED" if not kind else "KILLED" if interrupted else "FAILED")

    def add(self, group: str, step: int, values: Mapping[str, Any]) -> None:
        with self._lock:
            new = {
                name: value
                for name, value in values.items()
                if isinstance(value, int | float) and math.isfinite(value)
                if (group, name, step) not in self._logged
            }
            self._logged.update((group, name, step) for name in new)
        with self._forgiven():
            self._add_points(group, step, new)

    def add_run(self, run: runs.Run, results: Mapping[str, Result]) -> None:
        """With the points that weren't seen being made, as of a cached or a resumed stage."""
        for stage, result in results.items():
            for name, curve in result.curves.items():
                for step, value in curve:
                    self.add(stage, step, {name: value})
        for split, scores in run.metrics.items():
            self.add(split, 0, scores)
        with self._forgiven():
            self._add_files(run)

    def add_trials(self, trials: Sequence[Any]) -> None:
        """A sweep's trials, each as a run inside this one."""
        for trial in trials:
            with self._forgiven():
                child = self._child(f"{self._name} trial {trial.number}", trial.values)
                child.add("valid", 0, trial.scores)
                child.end({"finished": "FINISHED", "failed": "FAILED"}.get(trial.state, "KILLED"))

    @abstractmethod
    def end(self, status: str) -> None:
        """`status` is FINISHED, FAILED or KILLED."""

    @abstractmethod
    def _add_points(self, group: str, step: int, values: Mapping[str, float]) -> None: ...

    @abstractmethod
    def _add_files(self, run: runs.Run) -> None: ...

    @abstractmethod
    def _child(self, name: str, settings: Mapping[str, Any]) -> "BaseTracker": ...

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._warned:
                log.warning("%s will lack part of this run: %s", self._service, cause(error))
            self._warned = True


def cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
