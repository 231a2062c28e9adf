"""A ranker as a folder of JSON files."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from flap.errors import InputError
from flap.headlines.ranker.features import FEATURE_NAMES
from flap.headlines.ranker.lexicon import Lexicon
from flap.headlines.ranker.model import Ranker
from flap.headlines.ranker.table import Featurizer
from flap.headlines.ranker.usage import Usage
from flap.textfiles import read_text

FORMAT_VERSION = 1
FEATURIZER_FILE = "featurizer.json"
BOOSTER_FILE = "booster.json"


def save_ranker(ranker: Ranker, folder: Path) -> None:
    save_featurizer(ranker.featurizer, folder)
    (folder / BOOSTER_FILE).write_bytes(ranker.booster.save_raw("json"))


def load_ranker(folder: Path) -> Ranker:
    import xgboost

    featurizer, path = load_featurizer(folder), folder / BOOSTER_FILE
    trees = json.dumps(_read_json(path))
    try:
        booster = xgboost.Booster(model_file=bytearray(trees, "ascii"))
    except xgboost.core.XGBoostError:
        raise InputError(f"{path}: not an XGBoost model") from None
    if booster.num_features() != len(FEATURE_NAMES):
        raise InputError(
            f"{path}: trained on {booster.num_features()} features, not {len(FEATURE_NAMES)}"
        )
    return Ranker(featurizer, booster)


def save_featurizer(featurizer: Featurizer, folder: Path) -> None:
    stored = {
        "format_version": FORMAT_VERSION,
        "features": FEATURE_NAMES,
        "usage": asdict(featurizer.usage),
        "cues": featurizer.lexicon.cues.tolist(),
        "weights": featurizer.lexicon.weights.tolist(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FEATURIZER_FILE).write_text(json.dumps(stored, separators=(",", ":")), "utf-8")


def load_featurizer(folder: Path) -> Featurizer:
    path = folder / FEATURIZER_FILE
    stored = _read_json(path)
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path}: format version {version}, but only {FORMAT_VERSION} can be read")
    if stored.get("features") != list(FEATURE_NAMES):
        raise InputError(f"{path}: made for other features than this version's. Train it again.")
    try:
        lexicon = Lexicon(
            np.array(stored["cues"], np.uint32), np.array(stored["weights"], np.float32)
        )
        usage = Usage(**stored["usage"])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: damaged ({error})") from None
    if lexicon.cues.shape != lexicon.weights.shape:
        raise InputError(f"{path}: damaged (cues and weights differ in number)")
    return Featurizer(usage, lexicon)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict):
        raise InputError(f"{path}: damaged (not a JSON object)")
    return stored
