"""A system's counts for each example. They add up, so intervals and tests need nothing else."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flap.report.statistics import Aggregate, Floats, Resampled, estimate
from flap.store.files import read_versioned, write_atomically
from flap.store.runs import Run

FORMAT = 1
COUNTS = "counts.json"


@dataclass(frozen=True)
class Counts:
    basis: str
    """Stands for the examples and the scorer. Only counts of one basis can be paired."""
    rows: Floats
    columns: Sequence[str] = ()
    """Their names, where the scorer doesn't fix them."""


@dataclass(frozen=True)
class Comparison:
    """One of the tables of `flap report`."""

    file: str
    caption: str
    headings: Mapping[str, str]
    noun: str
    counts: Callable[[Run, Mapping[str, Any], str], Counts | None]
    """Takes a run, its settings by dotted key, and a split."""
    estimate: Callable[[Sequence[Counts]], Resampled]
    """Takes each seed's counts."""
    notes: Callable[[Mapping[str, Resampled], Sequence[Mapping[str, Any]]], list[str]] = (
        lambda first_rows, settings: []
    )
    count_lines: Callable[[Any, Path, Sequence[str]], Counts | None] | None = None
    """Scores a file of outputs, given a job, the file of its examples and a prediction for each."""


def stored_counts(suffix: str) -> Callable[[Run, Mapping[str, Any], str], Counts | None]:
    def counts(run: Run, settings: Mapping[str, Any], split: str) -> Counts | None:
        name = f"predictions/{split}.{suffix}"
        return read_counts(run.checked(name)) if name in run.manifest["files"] else None

    return counts


def summing(scores_of: Aggregate) -> Callable[[Sequence[Counts]], Resampled]:
    return lambda by_seed: estimate([counts.rows for counts in by_seed], scores_of)


def write_counts(path: Path, basis: str, rows: ArrayLike, columns: Sequence[str] = ()) -> None:
    content = {"basis": basis, "columns": columns, "rows": np.asarray(rows).tolist()}
    write_atomically(path, json.dumps({"format": FORMAT, **content}) + "\n")


def read_counts(path: Path) -> Counts:
    content = read_versioned(path, FORMAT)
    return Counts(content["basis"], np.array(content["rows"], np.float64), content["columns"])
