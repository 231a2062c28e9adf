"""Weights & Biases."""

import os
from collections.abc import Mapping
from typing import Any

from flap.config.jobs import dotted
from flap.errors import InputError
from flap.pipelines.tracking.base import KEPT_FILES, BaseTracker, cause
from flap.store import runs

VARIABLES = ("WANDB_API_KEY", "WANDB_BASE_URL", "WANDB_ENTITY", "WANDB_MODE")
"""A submitted job needs the key, and those that say where it may be sent."""

# It gets what MLflow does, and nothing of the machine, the code or the terminal.
_SETTINGS: dict[str, Any] = {
    "console": "off",
    "silent": True,
    "disable_git": True,
    "save_code": False,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}


class WandbTracker(BaseTracker):
    """A sweep's trials share its `group`."""

    def __init__(
        self, project: str, name: str, settings: Mapping[str, Any], group: str = ""
    ) -> None:
        super().__init__("W&B", name)
        self._project = project
        self._with_axis: set[str] = set()
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        try:
            from wandb import Settings, init
        except ImportError:
            raise InputError(
                "--wandb needs the extra of that name: pip install '.[wandb]'"
            ) from None
        try:
            self._run = init(
                project=project,
                name=name,
                group=group or name,
                config=dict(dotted(settings)),
                reinit="create_new",  # A sweep's own run stays open beside its winner's.
                settings=Settings(**_SETTINGS),
            )
        except Exception as error:  # Its errors share no base class with pydantic's.
            raise InputError(f"--wandb: {cause(error)}") from None

    def end(self, status: str) -> None:
        with self._forgiven():
            self._run.finish(exit_code={"FINISHED": 0, "FAILED": 1}.get(status, 255))

    def _add_points(self, group: str, step: int, values: Mapping[str, float]) -> None:
        if not values:
            return
        # W&B's own step may never fall, but each stage counts from its start.
        axis = f"{group}/step"
        with self._lock:
            if group not in self._with_axis:
                self._with_axis.add(group)
                self._run.define_metric(axis, hidden=True)
                self._run.define_metric(f"{group}/*", step_metric=axis)
            self._run.log({axis: step} | {f"{group}/{key}": each for key, each in values.items()})

    def _add_files(self, run: runs.Run) -> None:
        from wandb import Artifact

        self._run.summary["flap.run"] = run.location
        artifact = Artifact(f"report-{self._run.id}", "report")
        for name in KEPT_FILES:
            artifact.add_file(str(run.folder / name))
        self._run.log_artifact(artifact)

    def _child(self, name: str, settings: Mapping[str, Any]) -> "WandbTracker":
        return WandbTracker(self._project, name, settings, group=self._name)
