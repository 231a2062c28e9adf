"""The content of a tables run's report."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from flap.config.settings import Job
from flap.files.text import read_lines
from flap.report.content import Browser, Curve, Report, Score, ScoreRow, ScoreTable
from flap.report.pretraining_table import pretraining_table
from flap.store.cache import Result
from flap.store.files import read_json
from flap.tables.metrics import HEADINGS, SELECTOR_HEADINGS
from flap.tables.pages.examples import marked_reference, marked_text, table_browser, table_example
from flap.tables.reading import read_tables
from flap.tables.stages.scoring import MODEL, VERIFIED
from flap.tables.table import Cell

MOST_CELLS_SHOWN = 500_000
"""Of all the examples together, so that a browser can open the page."""

_SPLITS = ("test", "valid")
_STAGES = {"pretrain": "Pretraining", "finetune": "Fine-tuning", "dpo": "DPO"}
_SYSTEMS = (
    "The verified texts are the model's, after the checker. The template uses no model: it states"
    " the title, and the first, highest and lowest rows."
)
_QUESTIONS = {
    "MAX": "Which of some rows has the highest value in a column?",
    "EXCEED": "Which of them are above a given number?",
    "SORT": "What is the rows' order, from the lowest value to the highest?",
}


def tables_report(job: Job, results: Mapping[str, Result]) -> Report:
    scores = [_text_scores(split, results) for split in _SPLITS if f"score-{split}" in results]
    has_texts = bool(scores)
    if selected := [split for split in _SPLITS if f"select-{split}" in results]:
        scores.append(_selector_scores(selected, results))
    if "score-pretrain" in results:
        answers = pretraining_table([results["score-pretrain"].folder])
        scores.append(replace(answers, definitions=_QUESTIONS))
    browser, notes = _browser(results)
    return Report(
        title="texts from tables" if has_texts else "cell selection",
        notes=[_SYSTEMS] * has_texts + notes,
        score_tables=scores,
        curves=list(_curves(results)),
        browser=browser,
    )


def _text_scores(split: str, results: Mapping[str, Result]) -> ScoreTable:
    systems = read_json(results[f"score-{split}"].folder / "table.json")
    rows = [
        ScoreRow(name, [Score(own["scores"][k], tuple(own["intervals"][k])) for k in HEADINGS])
        for name, own in systems.items()
    ]
    return ScoreTable(f"Texts on {split}", list(HEADINGS.values()), rows)


def _selector_scores(splits: list[str], results: Mapping[str, Result]) -> ScoreTable:
    rows = []
    for split in splits:
        scores = read_json(results[f"select-{split}"].folder / "scores.json")
        rows.append(ScoreRow(split, [Score(scores[key]) for key in SELECTOR_HEADINGS]))
    caption = "The selector, against the cells that the references state"
    return ScoreTable(caption, list(SELECTOR_HEADINGS.values()), rows)


def _curves(results: Mapping[str, Result]) -> Iterator[Curve]:
    """The loss, and whatever was measured on `valid`."""
    for stage, title in _STAGES.items():
        for key, points in results[stage].curves.items() if stage in results else ():
            split, _, name = key.rpartition("/")
            # Pretraining has a curve for each kind of question, and its own table of them.
            if key == "loss" or (split == "valid" and stage != "pretrain"):
                heading = HEADINGS.get(name, name)
                yield Curve(f"{title}: {heading}", "step", {split or "train": points})


def _browser(results: Mapping[str, Result]) -> tuple[Browser, list[str]]:
    tables = read_tables(results["tables"].folder / "test.jsonl")
    scored, selected = results.get("score-test"), results.get("select-test")
    texts = read_json(scored.folder / "texts.json") if scored else None
    selections = read_lines(selected.folder / "cells.jsonl") if selected else None
    examples, room = [], MOST_CELLS_SHOWN
    for index, table in enumerate(tables):
        if (room := room - len(table.rows) * len(table.header)) < 0:
            break
        marked = [marked_text("Model", table, texts[MODEL][index])] if texts else []
        if texts and texts[VERIFIED][index] != texts[MODEL][index]:
            marked.append(marked_text("Model, verified", table, texts[VERIFIED][index]))
        cells = json.loads(selections[index])["cells"] if selections else ()
        selection = {Cell(each["row"], each["column"]): each["score"] for each in cells}
        examples.append(table_example(table, [*marked, marked_reference(table)], selection))
    cut = (
        f"The page has the first {len(examples):,} of {len(tables):,} test tables. All are scored."
    )
    return table_browser("Test tables", examples, bool(selections)), [cut] * (room < 0)
