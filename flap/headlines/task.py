"""Articles to headlines, or to the number in a headline's blank, as the engine sees it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from flap.arguments import checked
from flap.headlines import metrics
from flap.headlines.article import OPERATORS
from flap.headlines.export import usage
from flap.headlines.job import HeadlineJob
from flap.headlines.reading import read_articles, write_articles
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.stages.checks import check_stages
from flap.headlines.stages.counts import (
    count_outputs,
    count_predictions,
    estimate_headlines,
    left_out_notes,
)
from flap.headlines.stages.estimates import ESTIMATORS
from flap.headlines.stages.families import FAMILIES
from flap.headlines.stages.pipeline import headlines
from flap.headlines.using import CHECKER, load
from flap.models.settings import Subtask
from flap.pipelines.counts import Comparison, Counts
from flap.pipelines.experiment import Experiment
from flap.pipelines.registry.records import Task, headings
from flap.report.statistics import Resampled
from flap.store.runs import Run


def _score_names(job: HeadlineJob, experiment: Experiment) -> list[str]:
    own = (
        metrics.ACCURACIES
        + metrics.ROUGE * (job.subtask == "headline")
        + metrics.BERTSCORE * job.scores.bertscore
        + metrics.MOVERSCORE * job.scores.moverscore
    )
    alone = [f"{system}_accuracy" for system in job.scored_systems]
    return [*headings(own), *alone, *(f"accuracy/{operator}" for operator in OPERATORS)]


def _comparison(subtask: Subtask, file: str, caption: str) -> Comparison:
    columns = headings(metrics.AGAINST_REFERENCES)
    counts, notes = partial(_recounted, subtask), partial(_notes, subtask)
    outputs = partial(_counted, subtask)
    return Comparison(file, caption, columns, "row", counts, estimate_headlines, notes, outputs)


def _counted(subtask: Subtask, job: Any, articles: Path, lines: Sequence[str]) -> Counts | None:
    if job.subtask != subtask:
        return None
    plain = [" ".join(line.split()) for line in lines]  # As a run's own are stored.
    return count_outputs(subtask, articles, plain, HeadlineScoreSettings())


def _recounted(subtask: Subtask, run: Run, job: Mapping[str, Any], split: str) -> Counts | None:
    articles = f"predictions/{split}.articles.json"
    if job.get("subtask") != subtask or articles not in run.manifest["files"]:
        return None
    predictions = run.checked(f"predictions/{split}.txt")
    return count_predictions(subtask, run.checked(articles), predictions, HeadlineScoreSettings())


def _notes(
    subtask: Subtask, first_rows: Mapping[str, Resampled], jobs: Sequence[Mapping[str, Any]]
) -> list[str]:
    notes = left_out_notes(first_rows)
    if subtask == "fill" and any(job.get("generation.fallback") for job in jobs):
        notes.append(
            "With generation.fallback, the ranker answers where the model's text has none."
        )
    return notes


HEADLINES = Task(
    "headlines",
    HeadlineJob,
    headlines,
    metrics.METRICS,
    read_articles,
    checked(write_articles),
    families=FAMILIES,
    family_key="systems",
    kept_family=lambda job: job.kept_system,
    score_names=_score_names,
    validation_basis=lambda job: [job.data.path, job.data.columns, job.data.limit.valid, job.seed],
    main_scores=("accuracy", "reasoning_accuracy", "rougeL"),
    comparisons=(
        _comparison("headline", "headlines", "Headlines"),
        _comparison("fill", "fill", "Fill-in"),
    ),
    estimators=ESTIMATORS,
    check=check_stages,
    kept_examples="articles",
    usage=usage,
    load=load,
    checker=CHECKER,
    file_keys=("data.path", "data.extra"),
    model_keys=("model.name", "bart.name", "filler.name"),
    secrets=lambda job: sorted(
        {each.api_key_variable for each in (job.teacher, job.endpoint) if each.url}
    ),
)
