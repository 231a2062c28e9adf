"""The records that apply to a job."""

from collections.abc import Sequence
from typing import TypeVar

from flap.config.settings import Job
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part
from flap.pipelines.registry.loading import SHIPPED, shipped_task
from flap.pipelines.registry.records import Entry, Family, Metric, Task
from flap.pipelines.registry.schemas import RECORDS

E = TypeVar("E", bound=Entry)


def added(job: Job, kind: type[E]) -> list[E]:
    """What its plug-ins add."""
    return [each for each in getattr(type(job), RECORDS, ()) if isinstance(each, kind)]


def task_of(job: Job) -> Task:
    name = job.model_dump(include={"task"})["task"]
    own = [task for task in added(job, Task) if task.name == name]
    return own[0] if own else shipped_task(name)


def shipped_tasks() -> list[Task]:
    return list(map(shipped_task, SHIPPED))


def metrics_of(job: Job) -> list[Metric]:
    return [*task_of(job).metrics, *added(job, Metric)]


def family_named(job: Job, name: str) -> Family:
    return next(f for f in (*task_of(job).families, *added(job, Family)) if f.name == name)


def own_settings(job: Job, entry: Entry) -> Sequence[object]:
    """The last argument of its function, if it has settings."""
    return [getattr(job, entry.name)] if entry.settings else []


def train_family(family: Family, job: Job, experiment: Experiment) -> Part | None:
    with experiment.graph.made_by(family.source):
        return family.train(job, experiment)


def predict_with(
    family: Family, job: Job, experiment: Experiment, model: Part | None, split: str
) -> Part:
    with experiment.graph.made_by(family.source):
        return family.predict(job, experiment, model, split)
