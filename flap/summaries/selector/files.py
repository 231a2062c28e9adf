"""A selector's folder: `selector.json`, and the models whose checksums it holds."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from flap.errors import InputError
from flap.files.text import read_text
from flap.models.selecting import DESCRIPTION, read_booster
from flap.summaries.selector.record_features import DATE_FEATURES, FEATURE_NAMES
from flap.summaries.selector.table_features import LABEL_COUNT

FORMAT_VERSION = 2
"""Version 2 adds the date to a `record` selector. Any other selector is written as version 1."""

_DATED = [*FEATURE_NAMES, *DATE_FEATURES]
_MAX_DESCRIPTION_BYTES = 2**20

Kind = Literal["record", "table", "svm", "forest"]


def write_files(folder: Path, description: dict[str, Any], boosters: Sequence[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(boosters):
        _booster_path(folder, description["kind"], number).write_bytes(content)
    checksums = [hashlib.sha256(content).hexdigest() for content in boosters]
    version = 2 if list(description.get("feature_names", ())) == _DATED else 1
    description = {"format_version": version, **description, "booster_sha256": checksums}
    (folder / DESCRIPTION).write_text(json.dumps(description) + "\n", encoding="utf-8")


def read_files(folder: Path) -> tuple[dict[str, Any], list[bytes]]:
    description = _read_description(folder / DESCRIPTION)
    return description, [
        read_booster(_booster_path(folder, description["kind"], number), checksum)
        for number, checksum in enumerate(description["booster_sha256"])
    ]


def is_selector_of_games(folder: Path) -> bool:
    return (folder / DESCRIPTION).is_file() and "booster_sha256" in read_text(folder / DESCRIPTION)


def _booster_path(folder: Path, kind: Kind, number: int) -> Path:
    if kind in ("svm", "forest"):
        return folder / f"{kind}-{number}.safetensors"
    return folder / f"booster-{number}.ubj"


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
        "format_version": fields.get("format_version") in range(1, FORMAT_VERSION + 1),
        "kind": kind in get_args(Kind),
        "threshold": isinstance(threshold, int | float) and 0 <= threshold <= 1,
        "feature_names": kind != "record"
        or fields.get("feature_names") in (list(FEATURE_NAMES), _DATED),
        "blocks": kind == "record" or (isinstance(blocks, list) and all(map(_is_block, blocks))),
        "booster_sha256": isinstance(checksums, list) and len(checksums) == booster_count,
    }


def _is_block(block: object) -> bool:
    return isinstance(block, list) and all(
        type(label) is int and 0 <= label < LABEL_COUNT for label in block
    )
