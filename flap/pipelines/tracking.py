"""MLflow, for those who have it: settings, curves as they grow, scores and the report."""

import logging
import math
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

from flap.config.jobs import dotted
from flap.errors import InputError
from flap.store import runs
from flap.store.cache import Result

_SECONDS_BETWEEN_BATCHES = 10
log = logging.getLogger(__name__)


class Tracker:
    """One MLflow run. Once it has begun, a server that fails costs a warning, and never the run."""

    def __init__(self, uri: str, name: str, settings: Mapping[str, Any], parent: str = "") -> None:
        self._uri, self._name, self._client = uri, name, _client(uri)
        from mlflow.entities import Param

        self._points: list[tuple[str, int, float]] = []
        self._sent_at, self._lock, self._warned = time.monotonic(), threading.Lock(), False
        self._logged: set[tuple[str, int]] = set()
        try:
            self.id = self._client.create_run(
                _experiment(self._client),
                run_name=name,
                tags={"mlflow.parentRunId": parent} if parent else None,
            ).info.run_id
            params = [Param(_key(key), str(value)) for key, value in dotted(settings)]
            self._client.log_batch(self.id, params=params)
        except Exception as error:  # MLflow lets its stores' own errors through.
            raise InputError(f"--mlflow: {_cause(error)}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        interrupted = kind is not None and issubclass(kind, KeyboardInterrupt)
        self.end("FINISHED" if not kind else "KILLED" if interrupted else "FAILED")

    def end(self, status: str) -> None:
        self._send()
        with self._forgiven():
            self._client.set_terminated(self.id, status)

    def add(self, group: str, step: int, values: Mapping[str, Any]) -> None:
        with self._lock:
            for name, value in values.items():
                key = _key(f"{group}/{name}")
                is_number = isinstance(value, int | float) and math.isfinite(value)
                if is_number and (key, step) not in self._logged:
                    self._logged.add((key, step))
                    self._points.append((key, step, value))
        if time.monotonic() - self._sent_at >= _SECONDS_BETWEEN_BATCHES:
            self._send()

    def add_run(self, run: runs.Run, results: Mapping[str, Result]) -> None:
        """With the points that weren't seen being made, as of a cached or a resumed stage."""
        for stage, result in results.items():
            for name, curve in result.curves.items():
                for step, value in curve:
                    self.add(stage, step, {name: value})
        for split, scores in run.metrics.items():
            self.add(split, 0, scores)
        with self._forgiven():
            self._client.set_tag(self.id, "flap.run", run.location)
            for name in runs.JOB, runs.METRICS, runs.REPORT:
                self._client.log_artifact(self.id, str(run.folder / name))

    def add_trials(self, trials: Sequence[Any]) -> None:
        """A sweep's trials, each as a run inside this one."""
        for trial in trials:
            with self._forgiven():
                name = f"{self._name} trial {trial.number}"
                child = Tracker(self._uri, name, trial.values, parent=self.id)
                child.add("valid", 0, trial.scores)
                child.end({"finished": "FINISHED", "failed": "FAILED"}.get(trial.state, "KILLED"))

    def _send(self) -> None:
        from mlflow.entities import Metric

        with self._lock:
            points, self._points, self._sent_at = self._points, [], time.monotonic()
        now = int(time.time() * 1000)
        with self._forgiven():
            metrics = [Metric(key, value, now, step) for key, step, value in points]
            self._client.log_batch(self.id, metrics)

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._warned:
                log.warning("MLflow will lack part of this run: %s", _cause(error))
            self._warned = True


def _client(uri: str) -> Any:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    try:
        from mlflow import MlflowClient
    except ImportError:
        raise InputError("--mlflow needs the extra of that name: pip install '.[mlflow]'") from None
    try:
        return MlflowClient(uri)
    except Exception as error:
        raise InputError(f"--mlflow: {_cause(error)}") from None


def _experiment(client: Any) -> str:
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME", "flap")
    found = client.get_experiment_by_name(name)
    return str(found.experiment_id if found else client.create_experiment(name))


def _key(name: str) -> str:
    return re.sub(r"[^\w./ -]", "_", name)


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
