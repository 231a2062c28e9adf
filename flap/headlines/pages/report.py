"""The content of a headline run's report."""

import json
from collections.abc import Mapping
from typing import Any

from flap.files.text import read_lines
from flap.headlines.article import OPERATORS
from flap.headlines.job import HeadlineJob
from flap.headlines.metrics import METRICS
from flap.headlines.pages.examples import VERDICTS, filled_example, written_example
from flap.headlines.reading import read_articles
from flap.headlines.stages.families import NAMES, marked_candidates
from flap.pipelines.registry.lookup import family_named
from flap.pipelines.registry.records import headings
from flap.report.comparison import SPLIT_TITLES
from flap.report.content import Browser, Curve, Report, Score, ScoreRow, ScoreTable
from flap.store.cache import Result
from flap.store.files import read_json

HEADINGS = headings(METRICS)

Rows = Mapping[str, Mapping[str, Any]]
"""Each table row's name, and its scores and intervals."""


def headlines_report(job: HeadlineJob, results: Mapping[str, Result]) -> Report:
    splits = [split for split in ("test", "valid") if split in job.splits]
    tables, notes = [], []
    for split in splits:
        rows = _rows(job, results, split)
        first = next(iter(rows.values()))
        counts = first["scores"]
        operators = {
            f"accuracy/{name}": f"{name} ({first['operator_rows'][name]:,})" for name in OPERATORS
        }
        tables.append(_table(f"Scores on {split}, {counts['rows']:,} rows", HEADINGS, rows))
        tables.append(_table(f"Accuracy on {split}, by operator (rows)", operators, rows))
        if counts["left_out"]:
            notes.append(
                f"Accuracy on {split} leaves out the references without exactly one number:"
                f" {counts['left_out']:,} of {counts['rows']:,}."
            )
    if len(rows) > len(job.scored_systems):
        notes.append("A row with a + has that addition and those above it, on the same outputs.")
    if {"ranker", "wide-ranker"} & results.keys():
        notes.append("The ranker learns from all of train and mine, whatever their limits.")
    if job.subtask == "headline":
        notes.append("Flagged is the share of headlines with a number that can't be derived.")
    if marked_candidates(job):
        but = " but the endpoint's" * ("endpoint" in job.systems)
        notes.append(
            f"Every prompt{but} lists the ranker's best candidates, which a model can copy."
        )
    return Report(
        title="numbers for headlines' blanks" if job.subtask == "fill" else "headlines",
        notes=notes,
        score_tables=[table for table in tables if table.columns],
        curves=_curves(results),
        browser=_browser(job, results, splits[0]),
    )


def _name(job: HeadlineJob, system: str) -> str:
    return family_named(job, system).heading or system


def _rows(job: HeadlineJob, results: Mapping[str, Result], split: str) -> Rows:
    return {
        " + ".join(filter(None, [_name(job, system), row["addition"]])): row
        for system in job.scored_systems
        for row in read_json(results[f"score-{system}-{split}"].folder / "table.json")
    }


def _table(caption: str, columns: Mapping[str, str], rows: Rows) -> ScoreTable:
    # Which scores apply depends on the references alone, so any row will do.
    keys = [key for key in columns if next(iter(rows.values()))["scores"].get(key) is not None]
    return ScoreTable(
        caption,
        [columns[key] for key in keys],
        [
            ScoreRow(name, [Score(row["scores"][k], tuple(row["intervals"][k])) for k in keys])
            for name, row in rows.items()
        ],
    )


def _curves(results: Mapping[str, Result]) -> list[Curve]:
    curves = []
    # The two models' steps differ in size, so each is shown as a share of its training.
    losses = {
        NAMES[stage]: [(100 * step / points[-1][0], loss) for step, loss in points]
        for stage in ("sft", "bart")
        if stage in results and (points := results[stage].curves["loss"])
    }
    if losses:
        curves.append(Curve("Fine-tuning: loss per token", "percent of the steps", losses))
    if "dpo" in results and (dpo := results["dpo"].curves):
        curves.append(Curve("DPO: loss", "step", {"train": dpo["loss"]}))
        curves.append(Curve("DPO: reward margin", "step", {"train": dpo["reward_margin"]}))
    return curves


def _browser(job: HeadlineJob, results: Mapping[str, Result], split: str) -> Browser:
    articles = read_articles(results["articles"].folder / f"{split}.json")
    lines = {
        _name(job, system): read_lines(
            results[f"score-{system}-{split}"].folder / "predictions.jsonl"
        )
        for system in job.scored_systems
    }
    example = filled_example if job.subtask == "fill" else written_example
    examples = [
        example(article, {name: json.loads(own[index]) for name, own in lines.items()})
        for index, article in enumerate(articles)
    ]
    shading = "An operand of a calculation."
    return Browser(f"{SPLIT_TITLES[split]} articles", examples, VERDICTS, "wrong answer", shading)
