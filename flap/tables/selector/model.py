"""A trained selector: its scores for a table's cells, and its folder."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from flap.errors import InputError
from flap.models.selecting import DESCRIPTION, load_booster, predict, read_booster
from flap.store.files import read_versioned, write_json
from flap.tables.selector.features import FEATURE_NAMES, features_of, row_name
from flap.tables.table import Cell, Table
from flap.tables.values import name_columns

if TYPE_CHECKING:
    from xgboost import Booster

FORMAT = 1
_BOOSTER = "booster.ubj"
_TABLES_AT_ONCE = 256


@dataclass(frozen=True)
class Selector:
    booster: Booster
    threshold: float


class NamedCell(NamedTuple):
    """A cell in the form of a game's record, and its place."""

    entity: str
    attribute: str
    value: str
    row: int
    column: int


def cell_scores(booster: Booster, tables: Sequence[Table]) -> list[dict[Cell, float]]:
    """For each table, each cell's chance of being stated."""
    scored = []
    for start in range(0, len(tables), _TABLES_AT_ONCE):
        found = list(map(features_of, tables[start : start + _TABLES_AT_ONCE]))
        rows = np.concatenate([each.rows for each in found])
        scores = iter(predict(booster, rows, FEATURE_NAMES).tolist() if len(rows) else ())
        scored += [{cell: next(scores) for cell in each.cells} for each in found]
    return scored


def selected(scores: Mapping[Cell, float], threshold: float) -> set[Cell]:
    """Those that reach the threshold, or else the best one: a text should state something."""
    chosen = {cell for cell, score in scores.items() if score >= threshold}
    return chosen or set(sorted(scores, key=lambda cell: -scores[cell])[:1])


def selected_cells(
    selector: Selector, tables: Sequence[Table]
) -> list[list[tuple[NamedCell, float]]]:
    """For each table, the selected cells in its order, with their chances."""
    found = []
    for table, scores in zip(tables, cell_scores(selector.booster, tables), strict=True):
        naming = name_columns(table)
        found.append(
            [
                (
                    NamedCell(row_name(table, c.row, naming), table.header[c.column], table[c], *c),
                    scores[c],
                )
                for c in sorted(selected(scores, selector.threshold))
            ]
        )
    return found


def is_selector_of_tables(folder: Path) -> bool:
    return (folder / _BOOSTER).is_file()


def save_selector(selector: Selector, folder: Path) -> None:
    content = bytes(selector.booster.save_raw("ubj"))
    (folder / _BOOSTER).write_bytes(content)
    described = {"threshold": selector.threshold, "sha256": hashlib.sha256(content).hexdigest()}
    write_json(folder / DESCRIPTION, {"format": FORMAT, **described})


def load_selector(folder: Path) -> Selector:
    described = read_versioned(folder / DESCRIPTION, FORMAT)
    if not isinstance(described.get("threshold"), float):
        raise InputError(f"{folder / DESCRIPTION}: damaged. Train the selector again.")
    content = read_booster(folder / _BOOSTER, described.get("sha256"))
    return Selector(load_booster(content), described["threshold"])
