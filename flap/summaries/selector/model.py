"""A trained selector: its folder, its scores for a game's cells, and its threshold."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.summaries.selector.classifiers import Forest, Svm, load_classifier
from flap.summaries.selector.record_features import (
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
from flap.textfiles import read_text

if TYPE_CHECKING:
    from xgboost import Booster

FORMAT_VERSION = 1
DEFAULT_THRESHOLD = 0.5

_DESCRIPTION = "selector.json"
_MAX_DESCRIPTION_BYTES = 2**20
_MAX_BOOSTER_BYTES = 2**31
_GAMES_AT_ONCE = 512

Kind = Literal["record", "table", "svm", "forest"]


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
        return Selector(kind, threshold, tuple(map(_booster, fitted)), labels)
    return Selector(kind, threshold, (), labels, tuple(load_classifier(kind, c) for c in fitted))


def save_record_selector(folder: Path, booster: Booster, threshold: float) -> None:
    description = {"kind": "record", "threshold": threshold, "feature_names": FEATURE_NAMES}
    _save(folder, description, [bytes(booster.save_raw("ubj"))])


def save_table_selector(
    folder: Path,
    blocks: Sequence[Sequence[int]],
    fitted: Sequence[bytes],
    threshold: float,
    kind: Kind = "table",
) -> None:
    _save(folder, {"kind": kind, "threshold": threshold, "blocks": blocks}, fitted)


def load_selector(folder: Path) -> Selector:
    description = _read_description(folder / _DESCRIPTION)
    kind, threshold = description["kind"], description["threshold"]
    boosters = [
        _read_booster(_booster_path(folder, kind, number), checksum)
        for number, checksum in enumerate(description["booster_sha256"])
    ]
    try:
        if kind == "record":
            selector = record_selector(_booster(boosters[0]), threshold)
        else:
            selector = table_selector(description["blocks"], boosters, threshold, kind)
    except ValueError:
        raise InputError(f"{folder}: holds a {kind} model that can't be read") from None
    if not _fits_its_features(selector):
        raise InputError(f"{folder}: its boosters don't match {_DESCRIPTION}. Train it again.")
    return selector


def cell_scores(selector: Selector, games: Sequence[Game]) -> list[list[float]]:
    """For each game, the chance of a mention for each of `game.records()`."""
    predict = _predict_records if selector.kind == "record" else _predict_table
    scores = chain.from_iterable(
        predict(selector, games[start : start + _GAMES_AT_ONCE]).tolist()
        for start in range(0, len(games), _GAMES_AT_ONCE)
    )
    return [list(islice(scores, len(game.records()))) for game in games]


def select(selector: Selector, games: Sequence[Game]) -> list[list[tuple[Record, float]]]:
    """For each game, the records that score at or above the threshold, in the table's order."""
    return [
        [cell for cell in zip(game.records(), scores, strict=True) if cell[1] >= selector.threshold]
        for game, scores in zip(games, cell_scores(selector, games), strict=True)
    ]


def choose_threshold(scores: Sequence[Sequence[float]], labels: ArrayLike) -> float:
    """The threshold with the best F1, given `cell_scores` and `cell_labels` of the same games."""
    flat = np.fromiter(chain.from_iterable(scores), np.float64)
    stated = np.asarray(labels, bool)
    assert flat.shape == stated.shape
    if not stated.any():
        return DEFAULT_THRESHOLD
    # Cells of equal score are selected together, so only distinct scores are candidates.
    distinct, group, sizes = np.unique(-flat, return_inverse=True, return_counts=True)
    hits = np.bincount(group, weights=stated).cumsum()
    best = int(np.argmax(hits / (sizes.cumsum() + stated.sum())))
    # Halfway to the next score down, so that rounding on another machine flips no cell.
    return float(-distinct[best : best + 2].mean())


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


def aggregate_selections(counts: ArrayLike) -> dict[str, float]:
    hits, selections, mentions = np.asarray(counts).tolist()
    return {
        "selector_precision": 100 * hits / max(selections, 1),
        "selector_recall": 100 * hits / max(mentions, 1),
        "selector_f1": 200 * hits / max(selections + mentions, 1),
    }


def _predict_records(selector: Selector, games: Sequence[Game]) -> Floats:
    [booster] = selector.boosters
    features, names = record_features(games)
    # A booster trained from a data frame names its columns, in an order of its own.
    columns = [names.index(name) for name in booster.feature_names or names]
    return booster.inplace_predict(features.take(columns, axis=1), validate_features=False)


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


def _booster(content: bytes) -> Booster:
    from xgboost import Booster

    return Booster(model_file=bytearray(content))


def _booster_path(folder: Path, kind: Kind, number: int) -> Path:
    if kind in ("svm", "forest"):
        return folder / f"{kind}-{number}.safetensors"
    return folder / f"booster-{number}.ubj"


def _save(folder: Path, description: dict[str, Any], boosters: Sequence[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(boosters):
        _booster_path(folder, description["kind"], number).write_bytes(content)
    checksums = [hashlib.sha256(content).hexdigest() for content in boosters]
    description = {"format_version": FORMAT_VERSION, **description, "booster_sha256": checksums}
    (folder / _DESCRIPTION).write_text(json.dumps(description) + "\n", encoding="utf-8")


def _read_description(path: Path) -> dict[str, Any]:
    try:
        description = json.loads(read_text(path, _MAX_DESCRIPTION_BYTES))
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not valid JSON, so the selector is damaged") from None
    fields = description if isinstance(description, dict) else {}
    version = fields.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path}: has format version {version}, and this flap reads {FORMAT_VERSION}. "
            "Upgrade flap."
        )
    for field, is_sound in _field_checks(fields).items():
        if not is_sound:
            raise InputError(f"{path}, {field}: missing or damaged. Train the selector again.")
    return fields


def _field_checks(fields: dict[str, Any]) -> dict[str, bool]:
    kind, threshold = fields.get("kind"), fields.get("threshold")
    blocks, checksums = fields.get("blocks"), fields.get("booster_sha256")
    booster_count = len(blocks) if kind != "record" and isinstance(blocks, list) else 1
    return {
        "format_version": fields.get("format_version") == FORMAT_VERSION,
        "kind": kind in get_args(Kind),
        "threshold": isinstance(threshold, int | float) and 0 <= threshold <= 1,
        "feature_names": kind != "record" or fields.get("feature_names") == list(FEATURE_NAMES),
        "blocks": kind == "record" or (isinstance(blocks, list) and all(map(_is_block, blocks))),
        "booster_sha256": isinstance(checksums, list) and len(checksums) == booster_count,
    }


def _is_block(block: object) -> bool:
    return isinstance(block, list) and all(
        type(label) is int and 0 <= label < LABEL_COUNT for label in block
    )


def _read_booster(path: Path, checksum: object) -> bytes:
    """XGBoost's parser can crash the process on a damaged file, so the checksum comes first."""
    try:
        content = path.read_bytes() if path.stat().st_size <= _MAX_BOOSTER_BYTES else b""
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    if not content or hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(f"{path}: differs from its checksum in {_DESCRIPTION}, so it is damaged")
    return content


def _fits_its_features(selector: Selector) -> bool:
    if selector.kind == "record":
        [booster] = selector.boosters
        names = booster.feature_names or FEATURE_NAMES
        return booster.num_features() == len(FEATURE_NAMES) and set(names) == set(FEATURE_NAMES)
    blank_table = np.zeros((1, FEATURE_COUNT), np.float32)
    return all(booster.num_features() == FEATURE_COUNT for booster in selector.boosters) and [
        scores.size for scores in _block_scores(selector, blank_table)
    ] == list(map(len, selector.blocks))
