"""The pipeline for each kind of job."""

from collections.abc import Callable
from typing import Any

from flap.config.headline_job import HeadlineJob
from flap.config.papers import FlapPaperJob, NpPaperJob
from flap.config.settings import Job
from flap.config.summaries import SummaryJob
from flap.pipelines.experiment import Experiment
from flap.pipelines.headlines.pipeline import headlines
from flap.pipelines.papers.flap_paper import flap_paper
from flap.pipelines.papers.np_paper import np_paper
from flap.pipelines.summaries.pipeline import summaries

_PIPELINES: dict[type[Job], Callable[[Any], Experiment]] = {
    SummaryJob: summaries,
    HeadlineJob: headlines,
    FlapPaperJob: flap_paper,
    NpPaperJob: np_paper,
}


def experiment_of(job: Job) -> Experiment:
    return _PIPELINES[type(job)](job)
