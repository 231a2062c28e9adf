"""MLflow and W&B, for those who have them: settings, curves as they grow, scores and the report."""

from flap.pipelines.tracking.base import log
from flap.pipelines.tracking.chosen import Tracking
from flap.pipelines.tracking.mlflow_runs import Tracker

__all__ = ["Tracker", "Tracking", "log"]
