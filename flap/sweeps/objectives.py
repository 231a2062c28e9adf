"""What a job can be judged by: its validation scores, and what it reports while it trains."""

from flap.config.settings import Job
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.lookup import added, family_named, metrics_of, shipped_tasks, task_of
from flap.pipelines.registry.records import Metric, Signal


def sign_of(metric: str, job: Job | None = None) -> int:
    """-1 for a score where lower is better. `unchecked_NAME` and its like follow NAME."""
    known = metrics_of(job) if job else [m for task in shipped_tasks() for m in task.metrics]
    lower = {each.name: each.lower_is_better for each in known}
    return -1 if lower.get(metric, lower.get(metric.partition("_")[2])) else 1


def signal_of(job: Job) -> Signal | None:
    """None if the last training is boosting, which reports nothing on its way."""
    task = task_of(job)
    family = task.kept_family(job)
    return family_named(job, family).signal if family else task.signal


def validation_basis(job: Job) -> list[object]:
    """The settings that decide which examples are in `valid`."""
    return task_of(job).validation_basis(job)


def score_names(job: Job, experiment: Experiment) -> list[str]:
    """The scores that the job's `metrics.json` can have for `valid`."""
    if "valid" not in experiment.metrics:
        return []
    task, more = task_of(job), added(job, Metric)
    own = task.score_names(job, experiment) if task.score_names else []
    written = [each.name for each in (more if own else metrics_of(job)) if not each.count]
    counted = [each.name for each in metrics_of(job) if each.count and experiment.predictions]
    return [*own, *written, *counted]
