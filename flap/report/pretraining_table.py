"""Pretraining's accuracy beside the best guess, for a run's report and the paper's tables."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from flap.report.content import Score, ScoreRow, ScoreTable
from flap.store.files import read_json

_ROWS = {"model": "The model", "guess": "Best guess without the table"}


def pretraining_table(folders: Sequence[Path]) -> ScoreTable:
    """`folders` has the scoring stage's result for each seed, and the table their mean."""
    by_seed = [read_json(folder / "table.json") for folder in folders]
    kinds, rows = list(by_seed[0]["model"]), []
    for key, label in _ROWS.items():
        by_type = [fmean(seed[key][kind] for seed in by_seed) for kind in kinds]
        rows.append(ScoreRow(label, [Score(each) for each in (fmean(by_type), *by_type)]))
    caption = "Pretraining: exact answers on valid, in percent"
    return ScoreTable(caption, ["Mean", *kinds], rows)
