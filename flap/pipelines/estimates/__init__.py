"""What a job's training will take: steps, memory and disk, known before it starts."""

from flap.pipelines.estimates.stages import estimate
from flap.pipelines.estimates.totals import describe, disk_needed
from flap.pipelines.estimates.training import Estimate

__all__ = ["Estimate", "describe", "disk_needed", "estimate"]
