"""MLflow."""

import os
import re
import time
from collections.abc import Mapping
from typing import Any

from flap.config.jobs import dotted
from flap.errors import InputError
from flap.pipelines.tracking.base import KEPT_FILES, BaseTracker, cause
from flap.store import runs

_SECONDS_BETWEEN_BATCHES = 10


class Tracker(BaseTracker):
    """One MLflow run."""

    def __init__(self, uri: str, name: str, settings: Mapping[str, Any], parent: str = "") -> None:
        super().__init__("MLflow", name)
        self._uri, self._client = uri, _client(uri)
        from mlflow.entities import Param

        self._points: list[tuple[str, int, float]] = []
        self._sent_at = time.monotonic()
        try:
            self.id = self._client.create_run(
                _experiment(self._client),
                run_name=name,
                tags={"mlflow.parentRunId": parent} if parent else None,
            ).info.run_id
            params = [Param(_key(key), str(value)) for key, value in dotted(settings)]
            self._client.log_batch(self.id, params=params)
        except Exception as error:  # MLflow lets its stores' own errors through.
            raise InputError(f"--mlflow: {cause(error)}") from None

    def end(self, status: str) -> None:
        with self._forgiven():
            self._send()
        with self._forgiven():
            self._client.set_terminated(self.id, status)

    def _add_points(self, group: str, step: int, values: Mapping[str, float]) -> None:
        with self._lock:
            self._points += [(_key(f"{group}/{name}"), step, each) for name, each in values.items()]
        if time.monotonic() - self._sent_at >= _SECONDS_BETWEEN_BATCHES:
            self._send()

    def _add_files(self, run: runs.Run) -> None:
        self._client.set_tag(self.id, "flap.run", run.location)
        for name in KEPT_FILES:
            self._client.log_artifact(self.id, str(run.folder / name))

    def _child(self, name: str, settings: Mapping[str, Any]) -> "Tracker":
        return Tracker(self._uri, name, settings, parent=self.id)

    def _send(self) -> None:
        from mlflow.entities import Metric

        with self._lock:
            points, self._points, self._sent_at = self._points, [], time.monotonic()
        now = int(time.time() * 1000)
        metrics = [Metric(key, value, now, step) for key, step, value in points]
        self._client.log_batch(self.id, metrics)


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
        raise InputError(f"--mlflow: {cause(error)}") from None


def _experiment(client: Any) -> str:
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME", "flap")
    found = client.get_experiment_by_name(name)
    return str(found.experiment_id if found else client.create_experiment(name))


def _key(name: str) -> str:
    return re.sub(r"[^\w./ -]", "_", name)
