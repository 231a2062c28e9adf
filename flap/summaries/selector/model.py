"""A trained selector: its scores for a game's cells, and its threshold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.models.selecting import DEFAULT_THRESHOLD, load_booster, predict
from flap.report.overlap import aggregate_selections
from flap.summaries.selector.classifiers import Forest, Svm, load_classifier
from flap.summaries.selector.files import DESCRIPTION, Kind, read_files, write_files
from flap.summaries.selector.files import FORMAT_VERSION as FORMAT_VERSION
from flap.summaries.selector.record_features import (
    DATE_FEATURES,
    FEATURE_NAMES,
    Floats,
    cell_labels,
    record_features,
)
from flap.summaries.selector.table_features import (
    FEATURE_COUNT,
    LABEL_COUNT,
    filled_slots,
    table_features,
)

if TYPE_CHECKING:
    from xgboost import Booster

_GAMES_AT_ONCE = 512


@dataclass(frozen=True)
class Selector:
    kind: Kind
    threshold: float
    boosters: tuple[Booster, ...]
    blocks: tuple[tuple[int, ...], ...] = ()
    """The labels that each booster or classifier predicts. A label in no block scores 0."""
    classifiers: tuple[Svm | Forest, ...] = ()
    """For `svm` and `forest`, which have no boosters."""


def record_selector(booster: Booster, threshold: float = DEFAULT_THRESHOLD) -> Selector:
    """The selector of a booster trained on `record_features`."""
    return Selector("record", threshold, (booster,))


def table_selector(
    blocks: Sequence[Sequence[int]],
    fitted: Sequence[bytes],
    threshold: float = DEFAULT_THRESHOLD,
    kind: Kind = "table",
) -> Selector:
    """The selector of `label_blocks`, and of `fit_block`, `fit_svm` or `fit_forest` on each."""
    labels = tuple(map(tuple, blocks))
    if kind == "table":
        return Selector(kind, threshold, tuple(map(load_booster, fitted)), labels)
    return Selector(kind, threshold, (), labels, tuple(load_classifier(kind, c) for c in fitted))


def save_record_selector(folder: Path, booster: Booster, threshold: float) -> None:
    description = {"kind": "record", "threshold": threshold, "feature_names": _names(booster)}
    write_files(folder, description, [bytes(booster.save_raw("ubj"))])


def save_table_selector(
    folder: Path,
    blocks: Sequence[Sequence[int]],
    fitted: Sequence[bytes],
    threshold: float,
    kind: Kind = "table",
) -> None:
    write_files(folder, {"kind": kind, "threshold": threshold, "blocks": blocks}, fitted)


def load_selector(folder: Path) -> Selector:
    description, boosters = read_files(folder)
    kind, threshold = description["kind"], description["threshold"]
    try:
        if kind == "record":
            selector = record_selector(load_booster(boosters[0]), threshold)
        else:
            selector = table_selector(description["blocks"], boosters, threshold, kind)
    except ValueError:
        raise InputError(f"{folder}: holds a {kind} model that can't be read") from None
    if not _fits_its_features(selector):
        raise InputError(f"{folder}: its boosters don't match {DESCRIPTION}. Train it again.")
    return selector


def cell_scores(selector: Selector, games: Sequence[Game]) -> list[list[float]]:
    """For each game, the chance of a mention for each of `game.records()`."""
    scores_of = _predict_records if selector.kind == "record" else _predict_table
    scores = chain.from_iterable(
        scores_of(selector, games[start : start + _GAMES_AT_ONCE]).tolist()
        for start in range(0, len(games), _GAMES_AT_ONCE)
    )
    return [list(islice(scores, len(game.records()))) for game in games]


def select(selector: Selector, games: Sequence[Game]) -> list[list[tuple[Record, float]]]:
    """For each game, the records that score at or above the threshold, in the table's order."""
    return [
        [cell for cell in zip(game.records(), scores, strict=True) if cell[1] >= selector.threshold]
        for game, scores in zip(games, cell_scores(selector, games), strict=True)
    ]


def selected_records(
    folder: Path, games: Sequence[Game], threshold: float | None = None
) -> list[list[Record]]:
    """By a stored selector, at its own threshold unless one is given."""
    return records_selected_by(load_selector(folder), games, threshold)


def records_selected_by(
    selector: Selector, games: Sequence[Game], threshold: float | None = None
) -> list[list[Record]]:
    selections = select(replace(selector, threshold=threshold or selector.threshold), games)
    return [[record for record, _ in selection] for selection in selections]


def selector_scores(
    selector: Selector, games: Sequence[Game], labels: Sequence[Sequence[Record]]
) -> dict[str, float]:
    """Precision, recall and F1 over all the games' cells together, from 0 to 100."""
    return aggregate_selections(selection_counts(selector, games, labels).sum(axis=0))


def selection_counts(
    selector: Selector, games: Sequence[Game], labels: Sequence[Sequence[Record]]
) -> NDArray[np.int64]:
    """For each game, its cells that are both selected and stated, selected, and stated."""
    rows = []
    for game, scores, records in zip(games, cell_scores(selector, games), labels, strict=True):
        selected = np.array(scores) >= selector.threshold
        stated = cell_labels([game], [records]) == 1
        rows.append([(selected & stated).sum(), selected.sum(), stated.sum()])
    return np.array(rows, np.int64).reshape(-1, 3)


def _predict_records(selector: Selector, games: Sequence[Game]) -> Floats:
    [booster] = selector.boosters
    return predict(booster, *record_features(games, dated=_names(booster) != FEATURE_NAMES))


def _names(booster: Booster) -> tuple[str, ...]:
    return FEATURE_NAMES + DATE_FEATURES * (booster.num_features() > len(FEATURE_NAMES))


def _predict_table(selector: Selector, games: Sequence[Game]) -> Floats:
    features = table_features(games)
    scores = np.zeros((len(games), LABEL_COUNT), np.float32)
    for block, predicted in zip(selector.blocks, _block_scores(selector, features), strict=True):
        scores[:, block] = predicted.reshape(len(games), len(block))
    return scores[filled_slots(features)]


def _block_scores(selector: Selector, features: Floats) -> list[Floats]:
    if selector.kind == "table":
        return [booster.inplace_predict(features) for booster in selector.boosters]
    return [classifier.predict(features) for classifier in selector.classifiers]


def _fits_its_features(selector: Selector) -> bool:
    if selector.kind == "record":
        [booster] = selector.boosters
        names = _names(booster)
        named = set(booster.feature_names or names)
        return booster.num_features() == len(names) and named == set(names)
    if any(booster.num_features() != FEATURE_COUNT for booster in selector.boosters):
        return False
    scores = _block_scores(selector, np.zeros((1, FEATURE_COUNT), np.float32))
    return [each.size for each in scores] == list(map(len, selector.blocks))
