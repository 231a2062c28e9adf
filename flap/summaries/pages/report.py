"""The content of a summaries run's report."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from flap.files.text import read_lines
from flap.games.reading import read_games
from flap.pipelines.graph import Part
from flap.report.content import Browser, Curve, Report, Score, ScoreRow, ScoreTable
from flap.report.pretraining_table import pretraining_table
from flap.store.cache import Result
from flap.store.files import read_json
from flap.summaries.job import SummaryJob
from flap.summaries.metrics import HEADINGS, SELECTOR_HEADINGS
from flap.summaries.pages.examples import game_example, marked_text
from flap.summaries.seasons import in_season

OWN_EXTRACTOR = (
    "RG, CS and CO come from flap's own extractor. They compare with one another, and not with"
    " published figures."
)
SELECTED = "Chosen by the selector: the bluer, the surer."

_SPLITS = ("valid", "test")


_DECODED = Part("decode-test", "summaries.txt")


def summaries_report(
    job: SummaryJob,
    results: Mapping[str, Result],
    texts: Part = _DECODED,
    season: Sequence[Path] = (),
) -> Report:
    notes, tables = [], []
    if "score-test" in results:
        tables += [_summary_scores(split, results) for split in _SPLITS[::-1]]
        notes.append(OWN_EXTRACTOR)
        if job.target == "cells":
            notes.append("With target=cells the table fills in each number: RG is high by design.")
        if "unchecked-test" in results:
            notes.append(
                "The checker chose among the writer's candidates, so it finds next to nothing in"
                " them. The row without the checker shows the writer alone."
            )
        if job.decode.threshold:
            notes.append(
                f"F had the cells that score at least {100 * job.decode.threshold:g}. The shading"
                " and the selector's scores are at the selector's own threshold."
            )
        if job.decode.phrasebook:
            notes.append("With decode.phrasebook the model chooses among its training sentences.")
    tables.append(_selector_scores(job, results))
    if "score-pretrain" in results:
        tables.append(pretraining_table([results["score-pretrain"].folder]))
    return Report(
        title="game summaries" if "score-test" in results else "content selection",
        notes=notes,
        score_tables=tables,
        curves=_curves(job, results),
        browser=_browser(results, texts, season),
    )


def _summary_scores(split: str, results: Mapping[str, Result]) -> ScoreTable:
    """Shows every score that any system has. Stages that were cached long ago have fewer."""
    systems = read_json(results[f"score-{split}"].folder / "table.json")
    for stage in {f"{kind}-{split}" for kind in ("unchecked", "seasonless", "season")} & {*results}:
        for name, row in read_json(results[stage].folder / "table.json").items():
            systems[name] = {key: systems.get(name, {}).get(key, {}) | row[key] for key in row}
    present = [key for system in systems.values() for key in system["intervals"]]
    keys = list(dict.fromkeys([*HEADINGS, *present]))
    rows = []
    for name, system in sorted(systems.items()):
        values, intervals = system["scores"], system["intervals"]
        scores = [Score(values[k], tuple(intervals[k])) if k in intervals else None for k in keys]
        rows.append(ScoreRow(name, scores))
    columns = [HEADINGS.get(key) or key.replace("_", " ").capitalize() for key in keys]
    return ScoreTable(f"Summaries on {split}", columns, rows)


def _selector_scores(job: SummaryJob, results: Mapping[str, Result]) -> ScoreTable:
    rows = []
    for split in _SPLITS:
        scores = read_json(results[f"select-{split}"].folder / "scores.json")
        rows.append(ScoreRow(split, [Score(scores[key]) for key in SELECTOR_HEADINGS]))
    labels = "the official tuples" if job.labels == "tuples" else "our extractor's labels"
    caption = f"The {job.selector.kind} selector, against {labels}"
    return ScoreTable(caption, list(SELECTOR_HEADINGS.values()), rows)


def _curves(job: SummaryJob, results: Mapping[str, Result]) -> list[Curve]:
    curves = []
    for stage, title in ("pretrain", "Pretraining"), ("finetune", "Fine-tuning"), ("dpo", "DPO"):
        if stage in results and "loss" in results[stage].curves:
            curves.append(Curve(f"{title}: loss", "step", {"train": results[stage].curves["loss"]}))
    if "finetune" in results:
        bleu = results["finetune"].curves["valid/bleu"]
        basis = "of single sentences" if job.target == "plan" else f"with {job.train.records} F"
        curves.append(Curve(f"Fine-tuning: BLEU {basis}", "step", {"valid": bleu}))
    if "lengths" in results:
        by_length = read_json(results["lengths"].folder / "scores.json")
        for key, heading in HEADINGS.items():
            points = [(int(minimum), scores[key]) for minimum, scores in by_length.items()]
            curves.append(Curve(f"{heading} by length", "minimum length", {"valid": points}))
    return curves


def _browser(results: Mapping[str, Result], decoded: Part, season: Sequence[Path]) -> Browser:
    games = in_season(read_games(results["games"].folder / "test.json"), season)
    selections = read_lines(results["select-test"].folder / "records.jsonl")
    texts = read_lines(decoded.locate(results)) if decoded.stage in results else None
    examples = []
    for index, game in enumerate(games):
        records = json.loads(selections[index])["records"]
        selection = {(each["entity"], each["attribute"]): each["score"] for each in records}
        marked = [marked_text("Model", game, texts[index])] if texts else []
        if game.summary:
            marked.append(marked_text("Reference", game, game.summary))
        examples.append(game_example(game, marked, selection))
    return Browser("Test games", examples, shading=SELECTED)
