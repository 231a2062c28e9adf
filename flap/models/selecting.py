"""What content selectors share: their trees and their threshold."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.errors import InputError

if TYPE_CHECKING:
    from xgboost import Booster

Floats = NDArray[np.float32]

DEFAULT_THRESHOLD = 0.5
DESCRIPTION = "selector.json"
_MAX_BOOSTER_BYTES = 2**31


def choose_threshold(scores: Sequence[Sequence[float]], labels: ArrayLike) -> float:
    """The threshold with the best F1, given each table's scores, and all their cells' labels."""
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


def predict(booster: Booster, features: Floats, names: Sequence[str]) -> Floats:
    # A booster trained from a data frame names its columns, in an order of its own.
    columns = [names.index(name) for name in booster.feature_names or names]
    return booster.inplace_predict(features.take(columns, axis=1), validate_features=False)


def load_booster(content: bytes) -> Booster:
    from xgboost import Booster

    return Booster(model_file=bytearray(content))


def read_booster(path: Path, checksum: object) -> bytes:
    """XGBoost's parser can crash the process on a damaged file, so the checksum comes first."""
    try:
        content = path.read_bytes() if path.stat().st_size <= _MAX_BOOSTER_BYTES else b""
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    if not content or hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(f"{path}: differs from its checksum in {DESCRIPTION}, so it is damaged")
    return content
