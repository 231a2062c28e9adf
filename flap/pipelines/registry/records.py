"""The records through which the engine knows a task, a metric, a model family, a stage, a reader.

A module registers one by holding it in a variable. docs/extending.md has an example of each.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flap.config.settings import Job, Settings
from flap.pipelines.counts import Comparison
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Node, Part, Recipe
from flap.pipelines.predictors import Checker, Loading, Predictor
from flap.store.files import read_json, write_json

if TYPE_CHECKING:
    from flap.pipelines.estimates.training import Estimator


@dataclass(frozen=True)
class Signal:
    """The curve of the last training stage that ASHA compares."""

    stage: str
    curve: str
    sign: int = 1
    """-1 where lower is better."""
    averaged: bool = False
    """A training curve is noisy, so its mean since the last rung counts. Else the best so far."""


@dataclass(frozen=True)
class Entry:
    """What every record has."""

    name: str
    task: str | None = field(default=None, kw_only=True)
    """The only task that it serves. Default: that of any job that names its plug-in."""
    settings: type[Settings] | None = field(default=None, kw_only=True)
    """Its own keys, which become the job's group `name`. Each needs a default."""
    source: str = field(default="", kw_only=True)
    """The digest of its plug-in's code, which the loader sets."""


@dataclass(frozen=True)
class Metric(Entry):
    """A score. With `count`, it gets a stage, an interval, paired tests and sweeps."""

    count: Callable[..., float | Sequence[float]] | None = None
    """`count(example, prediction)`: one or several numbers, which add up over examples.

    With `settings`, it is given those too. None if another stage writes the score.
    """
    aggregate: Callable[..., float] | None = None
    """The score, given the sum of each of those numbers. Default: the mean of the only one."""
    heading: str = ""
    description: str = ""
    lower_is_better: bool = False
    version: int = 1
    """For one of flap's own, raise it when `count` changes. A plug-in's code is in its key."""


@dataclass(frozen=True)
class Family(Entry):
    """A kind of model, chosen by the job's `target` or `systems`. Both functions add stages."""

    train: Callable[[Any, Experiment], Part | None]
    """`train(job, experiment)`: the model, which is kept as the run's `model/FOLDER`."""
    predict: Callable[[Any, Experiment, Any, str], Part]
    """`predict(job, experiment, model, split)`: a file with one prediction a line."""
    signal: Signal | None = None
    heading: str = ""
    folder: str = ""
    """Default: its name."""


@dataclass(frozen=True)
class Extension(Entry):
    """More stages for a task's graph."""

    add: Callable[[Any, Experiment], None]
    """`add(job, experiment)` adds to its `graph`, and to its `outputs` or `metrics`."""


@dataclass(frozen=True)
class Reader(Entry):
    """A format of data, for `--data FILE` or a folder with `train`, `valid` and `test` in it."""

    suffix: str
    read: Callable[..., Sequence[Any]]
    """`read(path)`: the task's examples. With `settings`, it is given those too."""


@dataclass(frozen=True)
class Task(Entry):
    """A kind of experiment, chosen by the job's `task`."""

    job: type[Job]
    experiment: Callable[[Any], Experiment]
    metrics: Sequence[Metric] = ()
    read_examples: Callable[[Path], Sequence[Any]] = read_json
    """Reads a file of `Experiment.examples`, for a metric's `count`."""
    write_examples: Callable[[Path, Any], None] = write_json
    """Stores what a `Reader` gives, in a form that the task reads."""

    families: Sequence[Family] = ()
    family_key: str | None = None
    """The job's key that names them."""
    kept_family: Callable[[Any], str | None] = lambda job: None
    """The family whose scores are the run's."""
    signal: Signal | None = None
    """For a task without families."""

    score_names: Callable[[Any, Experiment], list[str]] | None = None
    """Which of its own scores a job has on `valid`. Default: all of `metrics`."""
    validation_basis: Callable[[Any], list[object]] = lambda job: []
    """The settings that decide which examples are in `valid`. A sweep may not change them."""
    main_scores: Sequence[str] = ()
    comparisons: Sequence[Comparison] = ()
    estimators: Mapping[Recipe, "Estimator"] = field(default_factory=dict)
    check: Callable[[Sequence[Node]], None] = lambda stages: None
    """For a dry run: raise `InputError` if these stages' inputs won't do, as a wrong kind of model.

    That the examples and the models' files can be read is checked for every task.
    """
    kept_examples: str = "examples"
    """The run keeps its test split as `predictions/test.NAME.SUFFIX`, to score other outputs."""
    usage: Callable[[Path], Sequence[str]] = lambda model: []
    """For an export's card: paragraphs on how to use a `model/`. Empty for another task's."""
    load: Callable[[Path, Loading], Predictor | None] | None = None
    """`load(model, loading)`: a run's `model/`, for use on new rows. None for another task's."""
    checker: Checker | None = None
    """For a server to mark a text's claims."""

    prepare: Callable[[Any], None] = lambda job: None
    """For a real run: fetch the little that its graph depends on, such as a model's config."""

    file_keys: Sequence[str] = ("data.path",)
    """The keys that name files, which `flap submit` sends."""
    model_keys: Sequence[str] = ()
    secrets: Callable[[Any], list[str]] = lambda job: []
    """The environment variables that a submitted job needs."""


def headings(metrics: Sequence[Metric]) -> dict[str, str]:
    return {metric.name: metric.heading or metric.name for metric in metrics}
