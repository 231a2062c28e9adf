"""The stage of any metric that has a `count`, and its place in a run's folder and report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from flap.config.settings import Job
from flap.errors import InputError
from flap.files.text import read_lines
from flap.pipelines.experiment import Experiment
from flap.pipelines.graph import Part, Recipe
from flap.pipelines.registry.lookup import metrics_of, own_settings, task_of
from flap.pipelines.registry.records import Metric
from flap.report.comparison import SPLIT_TITLES
from flap.report.content import Report, ScoreRow, ScoreTable
from flap.report.statistics import Floats, Resampled, estimate
from flap.runtime.stage import Stage
from flap.store.cache import Result
from flap.store.files import file_digest, json_digest, read_versioned, write_json

FORMAT = 1
MEASURED = "metric.json"


@dataclass(frozen=True)
class Measured:
    """A score with its resamples, so that runs compare without running the metric's code."""

    name: str
    heading: str
    description: str
    basis: str
    """Stands for the examples, and the metric's version and settings."""
    source: str
    """The digest of its plug-in's code, which may hold much else."""
    resampled: Resampled


def with_metrics(job: Job, experiment: Experiment) -> Experiment:
    task, measured = task_of(job), {}
    for split, predictions in experiment.predictions.items():
        for metric in (each for each in metrics_of(job) if each.count):
            version, source = (
                (metric.version, metric.source, task.source),
                metric.source or task.source,
            )
            function = partial(_measure, replace(metric, source=source), task.read_examples)
            part = measured[split, metric.name] = experiment.graph.add(
                f"{metric.name}-{split}",
                Recipe(function, version, "driver", name=f"metric-{metric.name}"),
                examples=experiment.examples[split],
                predictions=predictions,
                settings=list(own_settings(job, metric)),
            )
            experiment.metrics[split].append(part / "scores.json")
            experiment.outputs[f"predictions/{split}.{metric.name}.{MEASURED}"] = part / MEASURED
    if not measured:
        return experiment
    return replace(experiment, report=partial(_report, experiment.report, measured))


def read_measured(path: Path) -> Measured:
    return _measured(read_versioned(path, FORMAT))


def measure_lines(job: Job, metric: Metric, examples: Path, lines: Sequence[str]) -> Measured:
    """As its stage would."""
    task = task_of(job)
    metric, settings = (
        replace(metric, source=metric.source or task.source),
        own_settings(job, metric),
    )
    return _measured(_score(metric, task.read_examples, examples, lines, settings))


def _measured(stored: Mapping[str, Any]) -> Measured:
    name = stored["name"]
    values, samples = (np.array([stored[key]], np.float64) for key in ("value", "samples"))
    resampled = Resampled({name: values}, {name: samples}, stored["examples"])
    about = {key: stored[key] for key in ("name", "heading", "description", "basis", "source")}
    return Measured(**about, resampled=resampled)


def _measure(
    metric: Metric,
    read_examples: Callable[[Path], Sequence[Any]],
    stage: Stage,
    examples: Path,
    predictions: Path,
    settings: list[Any],
) -> None:
    stored = _score(metric, read_examples, examples, read_lines(predictions), settings)
    write_json(stage.out / MEASURED, {"format": FORMAT, **stored})
    write_json(stage.out / "scores.json", {metric.name: stored["value"]})


def _score(
    metric: Metric,
    read_examples: Callable[[Path], Sequence[Any]],
    examples: Path,
    lines: Sequence[str],
    settings: Sequence[Any],
) -> dict[str, Any]:
    assert metric.count
    read = read_examples(examples)
    if not lines or len(read) != len(lines):
        raise InputError(f"{metric.name}: {len(lines):,} predictions for {len(read):,} examples")
    counts = [
        metric.count(example, line, *settings) for example, line in zip(read, lines, strict=True)
    ]
    found = estimate([_as_rows(metric, counts)], partial(_aggregate, metric, len(lines)))
    [value], [samples] = found.values[metric.name], found.samples[metric.name]
    return {
        "name": metric.name,
        "heading": metric.heading or metric.name,
        "description": metric.description,
        "basis": json_digest(
            [file_digest(examples), metric.version, [s.for_key() for s in settings]]
        ),
        "source": metric.source,
        "examples": len(lines),
        "value": _plain(value),
        "samples": list(map(_plain, samples)),
    }


def _as_rows(metric: Metric, counts: Sequence[Any]) -> Floats:
    try:
        rows = np.array(counts, np.float64).reshape(len(counts), -1)
    except (TypeError, ValueError):
        rows = np.array([[np.nan]])
    if not np.isfinite(rows).all():
        raise InputError(f"{metric.name}: `count` must give numbers, as many for each example")
    if metric.aggregate is None and rows.shape[1] != 1:
        raise InputError(f"{metric.name}: `count` gives several numbers, so it needs `aggregate`")
    return rows


def _aggregate(metric: Metric, examples: int, sums: Floats) -> dict[str, float]:
    try:
        value = metric.aggregate(*sums.tolist()) if metric.aggregate else sums[0] / examples
    except ZeroDivisionError:  # A resample may have no example of the kind that it counts.
        value = np.nan
    return {metric.name: float(value)}


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _report(
    own: Callable[[Mapping[str, Result]], Report],
    parts: Mapping[tuple[str, str], Part],
    results: Mapping[str, Result],
) -> Report:
    found = {key: read_measured((part / MEASURED).locate(results)) for key, part in parts.items()}
    columns = {each.name: each.heading for each in found.values()}
    rows = [
        ScoreRow(split, [found[split, name].resampled.score(name) for name in columns])
        for split in SPLIT_TITLES
        if any(split == each for each, _ in found)
    ]
    report = own(results)
    caption = "More scores" if report.score_tables else "Scores"
    meanings = {each.heading: each.description for each in found.values()}
    table = ScoreTable(caption, list(columns.values()), rows, definitions=meanings)
    return replace(report, score_tables=[*report.score_tables, table])
