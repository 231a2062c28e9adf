"""A run's folder: `STORAGE/NAME`."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from flap.errors import InputError
from flap.store import mirror
from flap.store.cache import STAGES
from flap.store.files import file_digest, read_json, read_versioned
from flap.store.folders import SharedFolder
from flap.store.locations import shown

FORMAT = 1
MANIFEST, JOB, METRICS, REPORT = "manifest.json", "job.yaml", "metrics.json", "report.html"
LOG, TENSORBOARD = "ray.log", "tensorboard"
_RESULTS = ("model", "predictions", "tables", JOB, METRICS, REPORT)
SWEEP = "sweep.json"
_DRAFT = ".draft"
_BEGUN = {LOG, TENSORBOARD, _DRAFT}
_RAYS_COPY, _SUBMITTED = "working_dir_files", "RAY_JOB_CONFIG_JSON_ENV_VAR"


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: Path
    """For a run in a bucket, its working copy."""

    @property
    def location(self) -> str:
        """The folder, or its URI."""
        return shown(self.folder)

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
        mirror.pull(path)
        if not isinstance(files, dict) or file_digest(path) != files.get(name):
            raise InputError(f"{shown(path)}: differs from the run's manifest. Run its job again.")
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
    """List the runs in a storage folder. Of a sweep, only the winner is a run.

    Args:
        storage: The folder or URI that holds runs and the stage cache.

    Returns:
        Each run's `name`, `folder`, `state` and `metrics`, in the order of their names.
    """
    root = mirror.locate(storage)
    if mirror.is_file(root):
        raise InputError(f"{storage}: storage is a folder, and this is a file")
    listed = []
    for folder in (root / name for name in mirror.children(root) if not name.startswith(".")):
        if mirror.pull_file(folder / MANIFEST):
            try:
                metrics = read_json(Run(folder).checked(METRICS))
                listed.append(Listed(folder.name, folder, "finished", metrics))
            except InputError as error:
                listed.append(Listed(folder.name, folder, "unreadable", problem=str(error)))
        elif _BEGUN & (names := set(mirror.children(folder))) and SWEEP not in names:
            listed.append(Listed(folder.name, folder, "unfinished"))
    return listed


def finished_run(run: str | Path) -> Run:
    """Of a run in a bucket, all but the model is downloaded."""
    folder = mirror.locate(run)
    if not mirror.pull_file(folder / MANIFEST):
        _refuse_unfinished(run, folder)
        raise InputError(f"{run}: not a run's folder, as it has no {MANIFEST}")
    for name in set(_RESULTS) - {"model"}:
        mirror.pull(folder / name)
    return Run(folder)


def storage_folder(storage: str | Path) -> Path:
    folder = mirror.locate(storage)
    is_relative = not mirror.remote_of(folder) and not Path(storage).expanduser().is_absolute()
    if _RAYS_COPY in folder.parts or (is_relative and _SUBMITTED in os.environ):
        raise InputError(
            f"the results would go to {folder}, where Ray runs the job for now. Give a submitted"
            " job --storage: an absolute path that every node shares, or an s3:// or gs:// URI."
        )
    return folder


def run_folder(storage: Path, name: str) -> Path:
    """Where a run goes. It may replace an earlier run of that name, and nothing else."""
    if not re.fullmatch(r"\w[\w .+=,@()-]{0,99}", name):
        raise InputError(f"{name!r} can't name a run. Use --name, with letters, digits, - and _.")
    if mirror.is_file(storage):
        raise InputError(f"{shown(storage)}: storage is a folder, and this is a file")
    folder = SharedFolder(storage / name)
    folder.holds("run", MANIFEST, FORMAT, () if _DRAFT in folder.names() else _RESULTS)
    return folder.path


def logs_kept(folder: Path) -> AbstractContextManager[None]:
    """While this is open, a bucket gets the log and the curves as they grow."""
    if not (folder / LOG).exists():
        mirror.pull_file(folder / LOG)
    return mirror.pushing([folder / LOG, folder / TENSORBOARD])


def is_current(folder: Path, fingerprint: str) -> bool:
    """Whether the folder holds, undamaged, the run with this fingerprint."""
    if not mirror.pull_file(folder / MANIFEST):
        return False
    try:
        manifest = Run(folder).manifest
        if manifest["fingerprint"] != fingerprint:
            return False
        for name in _RESULTS:
            mirror.pull(folder / name)
        return all(file_digest(folder / name) == each for name, each in manifest["files"].items())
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
    mirror.save_json(draft / MANIFEST, {})  # Until the end, it shows that the folder is ours.
    mirror.remove(folder / MANIFEST)
    for name in _RESULTS:
        mirror.remove(folder / name)
        if (draft / name).exists():
            (draft / name).replace(folder / name)
            mirror.push(folder / name)
    mirror.save_json(folder / MANIFEST, {"format": FORMAT, **manifest})
    mirror.remove(draft)


def model_folder(run: str | Path) -> Path:
    """The `model/` of a run's folder. That folder itself, moved anywhere, will do too."""
    folder = mirror.locate(run)
    if mirror.pull_file(folder / MANIFEST):
        read_versioned(folder / MANIFEST, FORMAT)
        mirror.pull(folder / METRICS)
        folder /= "model"
    else:
        _refuse_unfinished(run, folder)
    mirror.pull(folder)
    return folder


def metrics_beside(run: str | Path) -> dict[str, dict[str, Any]]:
    """The scores that go with `model_folder(run)`. A model that has left its run has none."""
    path = mirror.locate(run) / METRICS
    return read_json(path) if path.is_file() else {}


def _refuse_unfinished(run: str | Path, folder: Path) -> None:
    names = set(mirror.children(folder))
    if not names and (mirror.remote_of(folder) or not folder.is_dir()):
        raise InputError(f"{run}: no such folder. RUN is a run's folder, such as runs/quickstart.")
    if STAGES in names:
        raise InputError(f"{run} holds runs. Name one of them: `flap runs --storage {run}`.")
    if SWEEP in names:
        winner = f"{str(run).rstrip('/')}-best"
        raise InputError(f"{run} is a sweep. Once it ends, its winner's run is {winner}.")
    if names & _BEGUN:
        raise InputError(f"{run}: this run hasn't finished. Run the same command again to go on.")
