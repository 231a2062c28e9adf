"""The trackers that a command names."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from flap.pipelines.tracking.base import BaseTracker
from flap.pipelines.tracking.mlflow_runs import Tracker
from flap.pipelines.tracking.wandb_runs import WandbTracker


@dataclass(frozen=True)
class Tracking:
    mlflow: str | None = None
    wandb: str | None = None

    def begin(self, stack: ExitStack, name: str, settings: Mapping[str, Any]) -> list[BaseTracker]:
        """A run in each, which ends with `stack`."""
        trackers: list[BaseTracker] = []
        if self.mlflow:
            trackers.append(stack.enter_context(Tracker(self.mlflow, name, settings)))
        if self.wandb:
            trackers.append(stack.enter_context(WandbTracker(self.wandb, name, settings)))
        return trackers
