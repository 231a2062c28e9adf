"""A trained selector: its folder, its scores for a game's cells, and its threshold."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from flap.errors import InputError
from flap.games.game import Game, Record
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


@dataclass(frozen=True)
class Selector:
    kind: Literal["record", "table"]
    threshold: float
    boosters: tuple[Booster, ...]
    blocks: tuple[tuple[int, ...], ...] = ()
    """For `table`, the labels that each booster predicts. A label in no block scores 0."""


def record_selector(booster: Booster, threshold: float = DEFAULT_THRESHOLD) -> Selector:
    """The selector of a booster trained on `record_features`."""
    return Selector("record", threshold, (booster,))


def table_selector(
    blocks: Sequence[Sequence[int]], boosters: Sequence[bytes], threshold: float = DEFAULT_THRESHOLD
) -> Selector:
    """The selector of `label_blocks` and of what `fit_block` returned for each."""
    return Selector("table", threshold, tuple(map(_booster, boosters)), tuple(map(tuple, blocks)))


def save_record_selector(folder: Path, booster: Booster, threshold: float) -> None:
    description = {"kind": "record", "threshold": threshold, "feature_names": FEATURE_NAMES}
    _save(folder, description, [bytes(booster.save_raw("ubj"))])


def save_table_selector(
    folder: Path, blocks: Sequence[Sequence[int]], boosters: Sequence[bytes], threshold: float
) -> None:
    _save(folder, {"kind": "table", "threshold": threshold, "blocks": blocks}, boosters)


def load_selector(folder: Path) -> Selector:
    description = _read_description(folder / _DESCRIPTION)
    threshold = description["threshold"]
    boosters = [
        _read_booster(_booster_path(folder, number), checksum)
        for number, checksum in enumerate(description["booster_sha256"])
    ]
    try:
        if description["kind"] == "record":
            selector = record_selector(_booster(boosters[0]), threshold)
        else:
            selector = table_selector(description["blocks"], boosters, threshold)
    except ValueError:
        raise InputError(f"{folder}: holds a booster that XGBoost can't read") from None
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
    scores = np.fromiter(chain.from_iterable(cell_scores(selector, games)), np.float64)
    selected, stated = scores >= selector.threshold, cell_labels(games, labels) == 1
    hits, selections, mentions = (
        int(cells.sum()) for cells in (selected & stated, selected, stated)
    )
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
    for block, booster in zip(selector.blocks, selector.boosters, strict=True):
        scores[:, block] = booster.inplace_predict(features).reshape(len(games), len(block))
    return scores[filled_slots(features)]


def _booster(content: bytes) -> Booster:
    from xgboost import Booster

    return Booster(model_file=bytearray(content))


def _booster_path(folder: Path, number: int) -> Path:
    return folder / f"booster-{number}.ubj"


def _save(folder: Path, description: dict[str, Any], boosters: Sequence[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(boosters):
        _booster_path(folder, number).write_bytes(content)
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
    booster_count = len(blocks) if kind == "table" and isinstance(blocks, list) else 1
    return {
        "format_version": fields.get("format_version") == FORMAT_VERSION,
        "kind": kind in ("record", "table"),
        "threshold": isinstance(threshold, int | float) and 0 <= threshold <= 1,
        "feature_names": kind != "record" or fields.get("feature_names") == list(FEATURE_NAMES),
        "blocks": kind != "table" or (isinstance(blocks, list) and all(map(_is_block, blocks))),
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
    return all(
        booster.num_features() == FEATURE_COUNT
        and booster.inplace_predict(blank_table).size == len(block)
        for block, booster in zip(selector.blocks, selector.boosters, strict=True)
    )
