"""The stage that scores one system on one split: alone, and with each of our additions."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flap.errors import InputError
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
from flap.headlines.stages.models import read_completions
from flap.headlines.stages.ranker import read_candidates
from flap.models.prompts import Completion
from flap.models.settings import GenerationSettings, Subtask
from flap.pipelines.graph import recipe
from flap.report.statistics import bootstrap_intervals
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.textfiles import read_lines

REFERENCES = "references"
PREFERENCE = "derivable preferred"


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
) -> None:
    """`table.json` has a row for the system alone, then one for each addition, which add up.

    `scores.json` and the predictions are those of the last row. `encoders` is only for the key.
    """
    rows = read_articles(articles)
    if texts and (count := len(read_lines(texts))) != len(rows):
        raise InputError(f"{system}: {count:,} predictions for {len(rows):,} articles")
    ranked = read_candidates(candidates) if candidates else []
    variants: dict[str, Sequence[Filled | Written]]
    if texts:
        variants = _variants(
            subtask, rows, _as_completions(texts, subtask), GenerationSettings(), []
        )
    elif completions is None or generation is None:
        variants = {"": ranker_answers(ranked)}
    else:
        variants = _variants(subtask, rows, read_completions(completions), generation, ranked)
    table = []
    for addition, predictions in variants.items():
        lines = [
            row.headline if isinstance(row, Written) else row.answer or "" for row in predictions
        ]
        if subtask == "fill":
            counts = scores.answer_counts(rows, lines)
        else:
            counts = scores.headline_counts(scores.references_of(rows), lines, settings)
            for row, prediction in zip(counts, predictions, strict=True):
                row["flagged"] = float(prediction.flagged)
        table.append({"addition": addition, **_summary(counts)})
    if subtask == "headline":
        write_references(stage.out / REFERENCES, scores.references_of(rows))
    elif completions:
        _note_faults(stage, [row for row in predictions if isinstance(row, Filled)])
    _write(stage.out, system, table, lines, predictions, subtask, settings)


def _as_completions(texts: Path, subtask: Subtask) -> Completions:
    start = "ANSWER: " if subtask == "fill" else ""
    return [[Completion(start + line)] for line in read_lines(texts)]


def _write(
    out: Path,
    system: str,
    table: list[dict[str, Any]],
    lines: Sequence[str],
    predictions: Sequence[Filled | Written],
    subtask: Subtask,
    settings: HeadlineScoreSettings,
) -> None:
    write_predictions(out / "predictions.txt", lines)
    details = "".join(json.dumps(prediction_json(row)) + "\n" for row in predictions)
    (out / "predictions.jsonl").write_text(details, encoding="utf-8")
    signature = {"signature": scores.signature(settings)} if subtask == "headline" else {}
    write_json(out / "scores.json", table[-1]["scores"] | signature)
    write_json(out / "alone.json", {f"{system}_accuracy": table[0]["scores"]["accuracy"]})
    write_json(out / "table.json", table)


def _variants(
    subtask: Subtask,
    rows: Sequence[Article],
    completions: Completions,
    settings: GenerationSettings,
    ranked: Sequence[Sequence[Derived]],
) -> dict[str, Sequence[Filled | Written]]:
    first = [beams[:1] for beams in completions]
    variants: dict[str, Sequence[Filled | Written]] = {}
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


def _summary(counts: Sequence[scores.Counts]) -> dict[str, Any]:
    judged = {name: sum(f"judged/{name}" in row for row in counts) for name in OPERATORS}
    return {"scores": _aggregate(counts), "intervals": _intervals(counts), "operator_rows": judged}


def _aggregate(counts: Sequence[scores.Counts]) -> scores.Scores:
    found = scores.aggregate(counts)
    if "flagged" in counts[0]:
        flagged, rows = (sum(row[name] for row in counts) for name in ("flagged", "rows"))
        found["flagged"] = 100 * flagged / rows
    return found


def _intervals(counts: Sequence[scores.Counts]) -> dict[str, tuple[float, float]]:
    names = sorted({name for row in counts for name in row})

    def aggregate(total: Any) -> dict[str, float]:
        found = _aggregate([dict(zip(names, total, strict=True))])
        return {name: value for name, value in found.items() if value is not None}

    matrix = [[row.get(name, 0) for name in names] for row in counts]
    return bootstrap_intervals(matrix, aggregate, seed=0)
