"""The stage that scores one system on one split: alone, and with each of our additions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.text import read_lines
from flap.headlines import scores
from flap.headlines.article import OPERATORS, Article
from flap.headlines.prompting.completions import Filled, Written
from flap.headlines.prompting.predicting import (
    Completions,
    choose_answers,
    choose_headlines,
    prediction_json,
    ranker_answers,
)
from flap.headlines.prompting.prompts import Derived
from flap.headlines.reading import read_articles
from flap.headlines.score_files import write_predictions, write_references
from flap.headlines.settings import HeadlineScoreSettings
from flap.headlines.stages.counts import as_matrix, count_lines, defined_scores, encode_on_workers
from flap.headlines.stages.models import read_completions
from flap.headlines.stages.proofreading import read_proofread
from flap.headlines.stages.ranker import read_candidates
from flap.models.prompts import Completion
from flap.models.settings import GenerationSettings, Subtask
from flap.pipelines.graph import Recipe, recipe
from flap.report.statistics import bootstrap_intervals
from flap.runtime.stage import Stage
from flap.store.files import write_json

REFERENCES = "references"
PREFERENCE = "derivable preferred"
_CHECKER_VERSION = 2

Predictions = Sequence[Filled | Written]


@recipe(name="score", version=(2, scores.SCORER_VERSION))
def score(
    stage: Stage,
    system: str,
    subtask: Subtask,
    articles: Path,
    completions: Path | None,
    candidates: Path | None,
    generation: GenerationSettings | None,
    settings: HeadlineScoreSettings,
    encoders: list[Path],
    texts: Path | None = None,
    proofread: Path | None = None,
) -> None:
    """`table.json` has a row for the system alone, then one for each addition, which add up.

    `scores.json` and the predictions are those of the last row. `encoders` is only for the key.
    """
    rows = read_articles(articles)
    ranked = read_candidates(candidates) if candidates else []
    variants: dict[str, Predictions]
    if texts:
        if len(lines := read_lines(texts)) != len(rows):
            raise InputError(f"{system}: {len(lines):,} predictions for {len(rows):,} articles")
        start = "ANSWER: " if subtask == "fill" else ""
        written = [[Completion(start + line)] for line in lines]
        variants = _variants(subtask, rows, written, GenerationSettings(), [])
    elif completions is None or generation is None:
        variants = {"": ranker_answers(ranked, system)}
    else:
        variants = _variants(subtask, rows, read_completions(completions), generation, ranked)
    if proofread:
        variants["filler"] = read_proofread(proofread, rows)
    table = [
        {"addition": addition, **_scored(stage, subtask, rows, predictions, settings)}
        for addition, predictions in variants.items()
    ]
    _, kept = variants.popitem()
    signature = {}
    if subtask == "headline":
        write_references(stage.out / REFERENCES, scores.references_of(rows))
        signature = {"signature": scores.signature(settings)}
    elif completions:
        _note_faults(stage, [row for row in kept if isinstance(row, Filled)])
    write_predictions(stage.out / "predictions.txt", _lines(kept))
    details = "".join(json.dumps(prediction_json(row)) + "\n" for row in kept)
    (stage.out / "predictions.jsonl").write_text(details, encoding="utf-8")
    write_json(stage.out / "scores.json", table[-1]["scores"] | signature)
    write_json(stage.out / "alone.json", {f"{system}_accuracy": table[0]["scores"]["accuracy"]})
    write_json(stage.out / "table.json", table)


def with_checker(generation: GenerationSettings) -> Recipe:
    """`score` for headlines. Unless the checker chooses among beams, it changes only `flagged`."""
    unchanged = score.version if generation.candidates == 1 else None
    return replace(score, version=(score.version, _CHECKER_VERSION), extends=unchanged)


def _variants(
    subtask: Subtask,
    rows: Sequence[Article],
    completions: Completions,
    settings: GenerationSettings,
    ranked: Sequence[Sequence[Derived]],
) -> dict[str, Predictions]:
    first = [beams[:1] for beams in completions]
    variants: dict[str, Predictions] = {}
    if subtask == "headline":
        variants[""] = choose_headlines(rows, first)
        if settings.candidates > 1:
            variants[PREFERENCE] = choose_headlines(rows, completions)
        return variants
    variants[""] = choose_answers(rows, first)
    if settings.calculator:
        variants["calculator"] = choose_answers(rows, first, calculator=True)
    if settings.candidates > 1:
        variants[PREFERENCE] = choose_answers(rows, completions, settings.calculator)
    if settings.fallback:
        variants["fallback"] = choose_answers(rows, completions, settings.calculator, ranked)
    return variants


def _note_faults(stage: Stage, answers: Sequence[Filled]) -> None:
    if unread := sum(row.source in ("fallback", "none") for row in answers):
        stage.note(f"Outputs with no answer that can be read: {unread:,} of {len(answers):,}.")
    if errors := [row.calculation_error for row in answers if row.calculation_error]:
        stage.note(
            f"Calculations that can't be executed: {len(errors):,} of {len(answers):,}."
            f" The first: {errors[0]}"
        )


def _lines(predictions: Predictions) -> list[str]:
    return [row.headline if isinstance(row, Written) else row.answer or "" for row in predictions]


def _scored(
    stage: Stage,
    subtask: Subtask,
    rows: Sequence[Article],
    outputs: Predictions,
    settings: HeadlineScoreSettings,
) -> dict[str, Any]:
    counts = count_lines(subtask, rows, _lines(outputs), settings, encode_on_workers(stage))
    for row, output in zip(counts, outputs, strict=True):
        if isinstance(output, Written):
            row["flagged"] = float(output.flagged)
    columns, matrix = as_matrix(counts)
    intervals = bootstrap_intervals(matrix, partial(defined_scores, columns), seed=0)
    judged = {name: sum(f"judged/{name}" in row for row in counts) for name in OPERATORS}
    return {"scores": scores.aggregate(counts), "intervals": intervals, "operator_rows": judged}
