"""Stages that label the cells that texts state, train the selector, and apply it."""

import json
from pathlib import Path

import numpy as np

from flap.errors import InputError
from flap.models.selecting import choose_threshold
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.graph import recipe
from flap.report.overlap import aggregate_selections
from flap.runtime.stage import Stage
from flap.store.files import file_digest, json_digest, read_json, write_json
from flap.tables.check import CHECKER_VERSION, stated_cells
from flap.tables.job import CellSelector
from flap.tables.reading import read_tables
from flap.tables.selector.features import FEATURE_NAMES, features_of
from flap.tables.selector.model import (
    Selector,
    cell_scores,
    load_selector,
    save_selector,
    selected,
)
from flap.tables.table import Cell

LABELS, CELLS = "labels.json", "cells.jsonl"


@recipe(name="table_labels", version=(1, CHECKER_VERSION))
def labels(stage: Stage, tables: Path) -> None:
    stated = []
    for table in read_tables(tables):
        stage.raise_if_stopped()
        stated.append(sorted(stated_cells(table, table.summary)))
    write_json(stage.out / LABELS, stated)
    if silent := sum(not cells for cells in stated):
        stage.note(f"Texts that state no cell of their table: {silent:,} of {len(stated):,}.")


def read_labels(path: Path) -> list[set[Cell]]:
    return [{Cell(*cell) for cell in cells} for cells in read_json(path)]


@recipe(name="table_selector", version=1, needs="accelerators")
def selector(
    stage: Stage,
    tables: dict[str, Path],
    labels: dict[str, Path],
    settings: CellSelector,
    seed: int,
) -> None:
    from flap.runtime.boosting import boost

    found = list(map(features_of, read_tables(tables["train"])))
    pairs = zip(found, read_labels(labels["train"]), strict=True)
    stated = np.array([cell in own for each, own in pairs for cell in each.cells], np.float32)
    if not stated.any():
        raise InputError("no training text states a cell of its table, so nothing can be learnt")
    params = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": settings.depth,
        "eta": settings.learning_rate,
        "min_child_weight": settings.min_child_weight,
        "seed": seed,
    }
    rows = np.concatenate([each.rows for each in found])
    booster = boost(rows, FEATURE_NAMES, stated, params, settings.rounds, stage)
    scored = cell_scores(booster, read_tables(tables["valid"]))
    held_out = zip(scored, read_labels(labels["valid"]), strict=True)
    threshold = choose_threshold(
        [list(scores.values()) for scores in scored],
        [cell in own for scores, own in held_out for cell in scores],
    )
    stage.note(f"The threshold with the best F1 on valid is {threshold:.3f}.")
    save_selector(Selector(booster, threshold), stage.out)


@recipe(name="table_select", version=1)
def select(stage: Stage, model: Path, tables: Path, labels: Path, threshold: float | None) -> None:
    """The control is a table's first cells, as many as the selector takes."""
    trained, lines = load_selector(model), []
    counts: list[list[int]] = []
    control: list[list[int]] = []
    scored = cell_scores(trained.booster, read_tables(tables))
    for scores, stated in zip(scored, read_labels(labels), strict=True):
        chosen = selected(scores, threshold or trained.threshold)
        cells = [{**c._asdict(), "score": round(100 * scores[c], 2)} for c in sorted(chosen)]
        lines.append(json.dumps({"cells": cells}) + "\n")
        for rows, own in (counts, chosen), (control, set(list(scores)[: len(chosen)])):
            rows.append([len(own & stated), len(own), len(stated)])
    (stage.out / CELLS).write_text("".join(lines), encoding="utf-8")
    found, guessed = (aggregate_selections(np.sum(each, axis=0)) for each in (counts, control))
    write_json(stage.out / "scores.json", found)
    write_counts(
        stage.out / COUNTS, json_digest([file_digest(tables), file_digest(labels)]), counts
    )
    stage.note(
        f"F1 {found['selector_f1']:.1f}. As many of each table's first cells get"
        f" {guessed['selector_f1']:.1f}."
    )
