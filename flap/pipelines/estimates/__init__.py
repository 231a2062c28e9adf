"""What a job will take: steps, memory, disk and hours, known before it starts."""

from flap.pipelines.estimates.stages import estimate
from flap.pipelines.estimates.totals import describe, disk_needed
from flap.pipelines.estimates.training import Estimate

__all__ = ["Estimate", "describe", "disk_needed", "estimate"]
