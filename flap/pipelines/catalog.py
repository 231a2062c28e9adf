"""A job's experiment: its task's stages, then those of its extensions and metrics."""

from pathlib import Path

from flap.config.settings import Job
from flap.errors import InputError
from flap.pipelines.experiment import Experiment
from flap.pipelines.measuring import with_metrics
from flap.pipelines.registry.lookup import added, task_of
from flap.pipelines.registry.records import Extension
from flap.report.comparison import SPLIT_TITLES

_KEPT = ("model", "predictions", "tables")


def experiment_of(job: Job) -> Experiment:
    task = task_of(job)
    experiment = task.experiment(job)
    if not isinstance(experiment, Experiment):
        raise InputError(f"the function of the task {task.name} must return its Experiment")
    experiment.graph.stamp(task.source)
    for split, predictions in experiment.predictions.items():
        if split not in SPLIT_TITLES or split not in experiment.examples:
            raise InputError(f"predictions for {split}: score `valid` or `test`, with its examples")
        experiment.outputs.setdefault(f"predictions/{split}.txt", predictions)
        experiment.metrics.setdefault(split, [])
    if "test" in experiment.predictions and (kind := Path(experiment.examples["test"].path).suffix):
        kept = f"predictions/test.{task.kept_examples}{kind}"
        experiment.outputs.setdefault(kept, experiment.examples["test"])
    for extension in added(job, Extension):
        with experiment.graph.made_by(extension.source):
            extension.add(job, experiment)
    for path in experiment.outputs:
        if Path(path).parts[0] not in _KEPT or ".." in Path(path).parts:
            raise InputError(f"the output {path} must be in {'/ or '.join(_KEPT)}/")
    return with_metrics(job, experiment)
