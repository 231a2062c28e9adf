"""The pipeline for each kind of job."""

from collections.abc import Callable
from typing import Any

from flap.config.headline_job import HeadlineJob
from flap.config.settings import Job
from flap.config.summaries import SummaryJob
from flap.pipelines.experiment import Experiment
from flap.pipelines.headlines.pipeline import headlines
from flap.pipelines.summaries.pipeline import summaries

_PIPELINES: dict[type[Job], Callable[[Any], Experiment]] = {
    SummaryJob: summaries,
    HeadlineJob: headlines,
}


def experiment_of(job: Job) -> Experiment:
    return _PIPELINES[type(job)](job)
