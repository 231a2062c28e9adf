"""A ranker as a folder of JSON files, and its training table as Parquet."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from flap.errors import InputError
from flap.headlines.ranker.features import feature_names
from flap.headlines.ranker.lexicon import Lexicon
from flap.headlines.ranker.model import Ranker
from flap.headlines.ranker.table import FeatureTable, Featurizer
from flap.headlines.ranker.usage import Usage
from flap.store.files import read_json

# A ranker that isn't wide is stored as the first release stored it.
FORMAT_VERSION, WIDE_FORMAT_VERSION = 1, 2
FEATURIZER_FILE = "featurizer.json"
BOOSTER_FILE = "booster.json"
_ROW_FIELDS = ("query_ids", "labels", "answers", "calculations")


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
    if booster.num_features() != (wanted := len(feature_names(featurizer.wide))):
        raise InputError(f"{path}: trained on {booster.num_features()} features, not {wanted}")
    return Ranker(featurizer, booster)


def save_featurizer(featurizer: Featurizer, folder: Path) -> None:
    stored = {
        "format_version": WIDE_FORMAT_VERSION if featurizer.wide else FORMAT_VERSION,
        "features": feature_names(featurizer.wide),
        "usage": asdict(featurizer.usage),
        "cues": featurizer.lexicon.cues.tolist(),
        "weights": featurizer.lexicon.weights.tolist(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FEATURIZER_FILE).write_text(json.dumps(stored, separators=(",", ":")), "utf-8")


def load_featurizer(folder: Path) -> Featurizer:
    path = folder / FEATURIZER_FILE
    stored = _read_json(path)
    if (version := stored.get("format_version")) not in (FORMAT_VERSION, WIDE_FORMAT_VERSION):
        raise InputError(f"{path}: format version {version}, but only 1 and 2 can be read")
    wide = version == WIDE_FORMAT_VERSION
    if stored.get("features") != list(feature_names(wide)):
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
    return Featurizer(usage, lexicon, wide)


def save_table(table: FeatureTable, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = dict(zip(feature_names(table.is_wide), table.features.T, strict=True))
    columns |= {f"_{name}": getattr(table, name) for name in _ROW_FIELDS}
    about = {"format_version": str(FORMAT_VERSION), "queries": str(table.queries)}
    if table.is_wide:
        columns["_places"] = table.places
        about |= {"format_version": str(WIDE_FORMAT_VERSION), "origins": json.dumps(table.origins)}
    pq.write_table(pa.table(columns, metadata=about), path)


def load_table(path: Path) -> FeatureTable:
    import pyarrow.parquet as pq

    stored = pq.read_table(path)
    wide = "_places" in stored.column_names
    return FeatureTable(
        features=np.column_stack([stored[name].to_numpy() for name in feature_names(wide)]),
        query_ids=stored["_query_ids"].to_numpy(),
        labels=stored["_labels"].to_numpy(),
        answers=stored["_answers"].to_pylist(),
        calculations=stored["_calculations"].to_pylist(),
        queries=int(stored.schema.metadata[b"queries"]),
        places=stored["_places"].to_pylist() if wide else [],
        origins=json.loads(stored.schema.metadata.get(b"origins", "[]")),
    )


def _read_json(path: Path) -> dict[str, Any]:
    stored = read_json(path)
    if not isinstance(stored, dict):
        raise InputError(f"{path}: damaged (not a JSON object)")
    return stored
