"""The pipeline for each kind of job."""

from collections.abc import Callable
from typing import Any

from flap.config.settings import Job
from flap.headlines.job import HeadlineJob
from flap.headlines.paper.job import NpPaperJob
from flap.headlines.paper.systems import np_paper
from flap.headlines.stages.pipeline import headlines
from flap.pipelines.experiment import Experiment
from flap.summaries.job import SummaryJob
from flap.summaries.paper.job import FlapPaperJob
from flap.summaries.paper.systems import flap_paper
from flap.summaries.stages.pipeline import summaries

_PIPELINES: dict[type[Job], Callable[[Any], Experiment]] = {
    SummaryJob: summaries,
    HeadlineJob: headlines,
    FlapPaperJob: flap_paper,
    NpPaperJob: np_paper,
}


def experiment_of(job: Job) -> Experiment:
    return _PIPELINES[type(job)](job)
