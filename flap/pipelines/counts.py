"""A system's counts for each example. They add up, so intervals and tests need nothing else."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from flap.report.statistics import Floats
from flap.store.files import read_versioned, write_atomically

FORMAT = 1
COUNTS = "counts.json"


@dataclass(frozen=True)
class Counts:
    basis: str
    """Stands for the examples and the scorer. Only counts of one basis can be paired."""
    rows: Floats
    columns: Sequence[str] = ()
    """Their names, where the scorer doesn't fix them."""


def write_counts(path: Path, basis: str, rows: ArrayLike, columns: Sequence[str] = ()) -> None:
    content = {"basis": basis, "columns": columns, "rows": np.asarray(rows).tolist()}
    write_atomically(path, json.dumps({"format": FORMAT, **content}) + "\n")


def read_counts(path: Path) -> Counts:
    content = read_versioned(path, FORMAT)
    return Counts(content["basis"], np.array(content["rows"], np.float64), content["columns"])
