"""A job's experiment: its task's stages, then those of its extensions and metrics."""

from flap.config.settings import Job
from flap.pipelines.experiment import Experiment
from flap.pipelines.measuring import with_metrics
from flap.pipelines.registry.lookup import added, task_of
from flap.pipelines.registry.records import Extension


def experiment_of(job: Job) -> Experiment:
    task = task_of(job)
    experiment = task.experiment(job)
    experiment.graph.stamp(task.source)
    for extension in added(job, Extension):
        with experiment.graph.made_by(extension.source):
            extension.add(job, experiment)
    return with_metrics(job, experiment)
