"""A run's folder: `STORAGE/NAME`."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from flap.errors import InputError
from flap.store.files import file_digest, read_json, read_versioned, write_json

FORMAT = 1
MANIFEST, JOB, METRICS, REPORT = "manifest.json", "job.yaml", "metrics.json", "report.html"
LOG, TENSORBOARD = "ray.log", "tensorboard"
_RESULTS = ("model", "predictions", "tables", JOB, METRICS, REPORT)
SWEEP = "sweep.json"
_DRAFT = ".draft"


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: Path

    @property
    def metrics(self) -> dict[str, dict[str, Any]]:
        return read_json(self.folder / METRICS)

    @property
    def manifest(self) -> dict[str, Any]:
        return read_versioned(self.folder / MANIFEST, FORMAT)

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    def checked(self, name: str) -> Path:
        """One of its files, which must be as the run wrote it."""
        path, files = self.folder / name, self.manifest.get("files")
        if not isinstance(files, dict) or file_digest(path) != files.get(name):
            raise InputError(f"{path}: differs from the run's manifest. Run its job again.")
        return path


@dataclass(frozen=True)
class Listed:
    name: str
    folder: Path
    state: Literal["finished", "unfinished", "unreadable"]
    """An unfinished run is still going, or was stopped, or failed."""
    metrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    problem: str | None = None


def list_runs(storage: str | Path = "runs") -> list[Listed]:
    """The runs in a storage folder, by name. Of a sweep, only the winner is a run."""
    root = storage_folder(storage)
    if root.is_file():
        raise InputError(f"{storage}: storage is a folder, and this is a file")
    listed = []
    for folder in sorted(root.glob("[!.]*/")):
        if (folder / MANIFEST).exists():
            try:
                metrics = read_json(Run(folder).checked(METRICS))
                listed.append(Listed(folder.name, folder, "finished", metrics))
            except InputError as error:
                listed.append(Listed(folder.name, folder, "unreadable", problem=str(error)))
        elif _has_begun(folder) and not (folder / SWEEP).exists():
            listed.append(Listed(folder.name, folder, "unfinished"))
    return listed


def finished_run(run: str | Path) -> Run:
    folder = Path(run).expanduser()
    if not (folder / MANIFEST).exists():
        _refuse_unfinished(run, folder)
        raise InputError(f"{run}: not a run's folder, as it has no {MANIFEST}")
    return Run(folder.resolve())


def storage_folder(storage: str | Path) -> Path:
    if re.match(r"[a-z0-9]{2,}:/", str(storage)):
        raise InputError(f"{storage}: storage is a folder. On a cluster, use a shared mount.")
    return Path(storage).expanduser().resolve()


def run_folder(storage: Path, name: str) -> Path:
    """Where a run goes. It may replace an earlier run of that name, and nothing else."""
    if not re.fullmatch(r"\w[\w .+=,@()-]{0,99}", name):
        raise InputError(f"{name!r} can't name a run. Use --name, with letters, digits, - and _.")
    folder = storage / name
    if storage.exists() and not storage.is_dir():
        raise InputError(f"{storage}: storage is a folder, and this is a file")
    if (folder / MANIFEST).exists():
        read_versioned(folder / MANIFEST, FORMAT)
    elif folder.is_file() or (
        not (folder / _DRAFT).exists() and any((folder / each).exists() for each in _RESULTS)
    ):
        raise InputError(f"{folder} is in the way, and is not a run. Choose another --name.")
    return folder


def is_current(folder: Path, fingerprint: str) -> bool:
    """Whether the folder holds, undamaged, the run with this fingerprint."""
    try:
        manifest = Run(folder).manifest
        return manifest["fingerprint"] == fingerprint and all(
            file_digest(folder / name) == digest for name, digest in manifest["files"].items()
        )
    except (InputError, KeyError):
        return False


def new_draft(folder: Path) -> Path:
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    return draft


def publish(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Put the draft in place of any earlier run. Only a whole run has a manifest."""
    draft = folder / _DRAFT
    (folder / MANIFEST).unlink(missing_ok=True)
    for name in _RESULTS:
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        if (draft / name).exists():
            (draft / name).replace(folder / name)
    write_json(folder / MANIFEST, {"format": FORMAT, **manifest})
    draft.rmdir()


def model_folder(run: str | Path) -> Path:
    """The `model/` of a run's folder. That folder itself, moved anywhere, will do too."""
    folder = Path(run).expanduser()
    if (folder / MANIFEST).exists():
        read_versioned(folder / MANIFEST, FORMAT)
        return folder / "model"
    _refuse_unfinished(run, folder)
    return folder


def _refuse_unfinished(run: str | Path, folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{run}: no such folder. RUN is a run's folder, such as runs/quickstart.")
    if (folder / SWEEP).exists():
        raise InputError(f"{run} is a sweep. Once it ends, its winner's run is {folder}-best.")
    if _has_begun(folder):
        raise InputError(f"{run}: this run hasn't finished. Run the same command again to go on.")


def _has_begun(folder: Path) -> bool:
    return any((folder / each).exists() for each in (LOG, TENSORBOARD, _DRAFT))
