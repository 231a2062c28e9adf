"""What is compared: runs, and files with one prediction a line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flap.config.jobs import dotted
from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text
from flap.store import runs
from flap.store.files import json_digest
from flap.store.locations import is_uri

PLACES = ("data.path", "data.summaries", "plugins")
"""These say only where files were. The manifest has their checksums."""


@dataclass(frozen=True, eq=False)
class ReadRun:
    name: str
    run: runs.Run
    settings: Mapping[str, Any]
    """By dotted key. Read as they are, so that a run of another release compares too."""

    @property
    def checksums(self) -> dict[str, Any]:
        files = sorted(self.run.manifest.get("data", {}).values())
        code = self.run.manifest.get("plugins", [])
        return {"data": json_digest(files)[:8], "plugins": [each[:8] for each in code]}

    @property
    def method(self) -> dict[str, Any]:
        """What decides its scores, the seed aside."""
        settings = {
            key: value
            for key, value in self.settings.items()
            if key not in ("seed", *PLACES) and not key.startswith("resources.")
        }
        return settings | self.checksums


@dataclass(frozen=True, eq=False)
class Outputs:
    name: str
    path: Path


System = ReadRun | Outputs


def read_systems(sources: Sequence[str | Path]) -> list[System]:
    found = list(dict.fromkeys(map(_located, sources)))
    if not any(isinstance(each, runs.Run) for each in found):
        reason = ", on whose test split the files are scored" * bool(found)
        raise InputError(f"name at least one run's folder{reason}")
    paths = [each if isinstance(each, Path) else each.folder for each in found]
    distinct = len({path.name for path in paths}) == len(paths)
    names = [path.name if distinct else str(path) for path in paths]
    return [
        Outputs(name, each) if isinstance(each, Path) else ReadRun(name, each, settings_of(each))
        for name, each in zip(names, found, strict=True)
    ]


def settings_of(run: runs.Run) -> dict[str, Any]:
    path = run.checked(runs.JOB)
    return dict(dotted(parse_yaml(read_text(path, MAX_BYTES), str(path))))


def is_in_row(name: str, row: str) -> bool:
    """A row of several seeds lists its runs."""
    return f", {name}, " in f", {row}, "


def _located(source: str | Path) -> runs.Run | Path:
    path = Path(source).expanduser()
    if is_uri(source) or path.is_dir():
        return runs.finished_run(source)
    if not path.exists() and path.suffix:
        raise InputError(f"{source}: no such file or folder")
    return path if path.exists() else runs.finished_run(source)
