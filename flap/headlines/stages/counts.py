"""A headline system's predictions as counts that can be resampled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from flap.errors import InputError
from flap.files.text import read_lines
from flap.headlines import scores
from flap.headlines.article import Article
from flap.headlines.reading import read_articles
from flap.headlines.settings import HeadlineScoreSettings
from flap.models.settings import Subtask
from flap.pipelines.counts import Counts
from flap.pipelines.graph import Recipe
from flap.report.statistics import Floats, Resampled, estimate
from flap.runtime.stage import Stage
from flap.store.files import file_digest


def placed(scoring: Recipe, settings: HeadlineScoreSettings) -> Recipe:
    """With an encoder, scoring needs workers. The stage's key is the same."""
    return replace(scoring, needs="accelerators") if settings.encoders else scoring


def encode_on_workers(stage: Stage) -> scores.RunEncoders:
    def load(device: str, threads: int) -> Callable[[scores.EncoderWork], list[scores.Counts]]:
        import torch

        torch.set_num_threads(threads)
        return lambda work: work.counts(device)

    def run(works: Sequence[scores.EncoderWork]) -> list[list[scores.Counts]]:
        from flap.runtime.sharding import map_batches

        return map_batches(load, works, stage)

    return run if stage.placement.workers else scores.encode_here


def count_predictions(
    subtask: Subtask,
    articles: Path,
    predictions: Path,
    settings: HeadlineScoreSettings,
    run_encoders: scores.RunEncoders = scores.encode_here,
) -> Counts:
    lines = read_lines(predictions)
    return count_outputs(subtask, articles, lines, settings, predictions, run_encoders)


def count_outputs(
    subtask: Subtask,
    articles: Path,
    lines: Sequence[str],
    settings: HeadlineScoreSettings,
    source: object = "outputs",
    run_encoders: scores.RunEncoders = scores.encode_here,
) -> Counts:
    rows = read_articles(articles)
    if len(rows) != len(lines):
        raise InputError(f"{source}: {len(lines):,} lines for {len(rows):,} articles")
    columns, matrix = as_matrix(count_lines(subtask, rows, lines, settings, run_encoders))
    return Counts(f"{subtask} {file_digest(articles)}", matrix, columns)


def count_lines(
    subtask: Subtask,
    rows: Sequence[Article],
    lines: Sequence[str],
    settings: HeadlineScoreSettings,
    run_encoders: scores.RunEncoders = scores.encode_here,
) -> list[scores.Counts]:
    if subtask == "fill":
        return scores.answer_counts(rows, lines)
    return scores.headline_counts(scores.references_of(rows), lines, settings, run_encoders)


def as_matrix(counts: Sequence[scores.Counts]) -> tuple[list[str], Floats]:
    columns = sorted({name for row in counts for name in row})
    return columns, np.array([[row.get(name, 0) for name in columns] for row in counts], np.float64)


def defined_scores(columns: Sequence[str], total: Floats) -> dict[str, float]:
    found = scores.aggregate([dict(zip(columns, total.tolist(), strict=True))])
    return {name: value for name, value in found.items() if value is not None}


def estimate_headlines(by_seed: Sequence[Counts]) -> Resampled:
    # Which counts there are depends on the references alone.
    [columns] = {tuple(counts.columns) for counts in by_seed}
    return estimate([counts.rows for counts in by_seed], partial(defined_scores, columns))


def left_out_notes(by_group: Mapping[str, Resampled]) -> list[str]:
    return [
        f"{group}: accuracy leaves out the {count:,} references without exactly one number."
        for group, each in by_group.items()
        if (count := round(each.values.get("left_out", [0])[0]))
    ]
