"""A run's folder: `STORAGE/NAME`."""

import os
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from flap.config.yaml_text import MAX_BYTES, parse_yaml
from flap.errors import InputError
from flap.files.text import read_text
from flap.store import mirror
from flap.store.cache import STAGES
from flap.store.checksums import check_model, read_checksums, write_checksums
from flap.store.files import (
    file_digest,
    folder_digests,
    follow_umask,
    json_digest,
    read_json,
    read_versioned,
)
from flap.store.folders import SharedFolder
from flap.store.live.records import OWN, OWN_LOG, read_record
from flap.store.locations import shown

FORMAT = 1
MANIFEST, JOB, METRICS, REPORT = "manifest.json", "job.yaml", "metrics.json", "report.html"
LOG, TENSORBOARD = "ray.log", "tensorboard"
_RESULTS = ("model", "predictions", "tables", JOB, METRICS, REPORT)
SWEEP, TRIALS = "sweep.json", "trials"
DRAFT = ".draft"
BEGUN = {LOG, TENSORBOARD, DRAFT, OWN}
OURS = {OWN, OWN_LOG, DRAFT}
"""Only flap makes these, so a folder with one of them may be repaired."""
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
    listed = []
    for folder in folders_in(storage):
        if mirror.pull_file(folder / MANIFEST):
            try:
                metrics = read_json(Run(folder).checked(METRICS))
                listed.append(Listed(folder.name, folder, "finished", metrics))
            except InputError as error:
                listed.append(Listed(folder.name, folder, "unreadable", problem=str(error)))
        elif BEGUN & (names := set(mirror.children(folder))) and SWEEP not in names:
            record = read_record(folder)
            if not record or record.kind == "run":
                reason = record.reason if record else None
                listed.append(Listed(folder.name, folder, "unfinished", problem=reason))
    return listed


def folders_in(storage: str | Path) -> list[Path]:
    """All in a storage folder that could be a run or a sweep."""
    root = mirror.locate(storage)
    if mirror.is_file(root):
        raise InputError(f"{storage}: storage is a folder, and this is a file")
    names = mirror.children(root)
    return [root / name for name in names if not name.startswith(".") and name != "lost+found"]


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
    if not folder.has_sound(MANIFEST, FORMAT):
        folder.refuse_if_it_has([SWEEP, TRIALS], "run")
        if not was_a_run(folder.path):
            folder.refuse_if_it_has([MANIFEST, *_RESULTS], "run")
    return folder.path


def was_a_run(folder: Path) -> bool:
    """Whether flap made a folder whose manifest is lost or damaged."""
    names = set(mirror.children(folder))
    if names & OURS:
        return True
    # The first release left no sign but a job with every setting, beside its results.
    job = mirror.read(folder / JOB) if JOB in names and names & {METRICS, REPORT} else None
    return b"\n  checkpoint_seconds: " in (job or b"")


def logs_kept(folder: Path) -> AbstractContextManager[None]:
    """While this is open, a bucket gets the log and the curves as they grow."""
    mirror.pull_if_longer(folder / LOG)
    return mirror.pushing([folder / LOG, folder / TENSORBOARD])


def is_current(folder: Path, fingerprint: str) -> bool:
    """Whether the folder holds, undamaged, the run with this fingerprint."""
    if not mirror.pull_file(folder / MANIFEST):
        return False
    try:
        manifest = Run(folder).manifest
        checksum = manifest.pop("checksum")
        if manifest["fingerprint"] != fingerprint or checksum != json_digest(manifest):
            return False
        for name in _RESULTS:
            mirror.pull(folder / name)
        return all(file_digest(folder / name) == each for name, each in manifest["files"].items())
    except (InputError, KeyError, OSError):
        return False


def new_draft(folder: Path) -> Path:
    draft = folder / DRAFT
    mirror.remove(draft, only_here=True)
    draft.mkdir(parents=True)
    return draft


def finish_draft(draft: Path) -> dict[str, str]:
    """Each file's checksum. The model gets its own too, which go wherever it is copied."""
    digests = folder_digests(draft)
    if (draft / "model").is_dir():
        written = write_checksums(draft / "model", _of_the_model(digests))
        digests[f"model/{written.name}"] = file_digest(written)
    return digests


def publish(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Put the draft in place of any earlier run. Only a whole run has a manifest."""
    draft = folder / DRAFT
    follow_umask(draft)
    mirror.save_json(draft / MANIFEST, {})  # Until the end, it shows that the folder is ours.
    mirror.remove(folder / MANIFEST)
    for name in _RESULTS:
        mirror.remove(folder / name)
        if (draft / name).exists():
            (draft / name).replace(folder / name)
            mirror.push(folder / name)
    content = {"format": FORMAT, **manifest}
    mirror.save_json(folder / MANIFEST, content | {"checksum": json_digest(content)})
    mirror.remove(draft)


def model_folder(run: str | Path) -> Path:
    """The `model/` of a run's folder, with every file checked. All tasks load their models by it.

    That folder itself, moved anywhere, will do too.
    """
    folder = mirror.locate(run)
    if mirror.pull_file(folder / MANIFEST):
        digests = _model_digests(folder)
        mirror.pull(folder / METRICS)
        folder /= "model"
        mirror.pull(folder)
    else:
        _refuse_unfinished(run, folder)
        mirror.pull(folder)
        digests = read_checksums(folder) or _digests_beside(folder)
    check_model(folder, digests)
    return folder


def task_beside(run: str | Path) -> str | None:
    """The name of the task that made `model_folder(run)`, unless the model has left its run."""
    folder = mirror.locate(run)
    if not (folder / MANIFEST).is_file():
        return None
    path = Run(folder).checked(JOB)
    job = parse_yaml(read_text(path, MAX_BYTES), shown(path))
    return str(job["task"]) if isinstance(job, dict) and "task" in job else None


def _model_digests(folder: Path) -> dict[str, str]:
    files = Run(folder).manifest.get("files")
    if not isinstance(files, dict):
        raise InputError(f"{shown(folder / MANIFEST)}: lists no files. Run its job again.")
    return _of_the_model(files)


def _of_the_model(digests: Mapping[str, str]) -> dict[str, str]:
    start = "model/"
    return {name[len(start) :]: each for name, each in digests.items() if name.startswith(start)}


def _digests_beside(model: Path) -> dict[str, str]:
    """The first release's models have checksums only while they lie in their runs."""
    with suppress(InputError):
        if model.name == "model" and mirror.pull_file(model.parent / MANIFEST):
            return _model_digests(model.parent)
    return {}


def _refuse_unfinished(run: str | Path, folder: Path) -> None:
    names = set(mirror.children(folder))
    if not names and (mirror.remote_of(folder) or not folder.is_dir()):
        raise InputError(f"{run}: no such folder. RUN is a run's folder, such as runs/quickstart.")
    if STAGES in names:
        raise InputError(f"{run} holds runs. Name one of them: `flap runs --storage {run}`.")
    if SWEEP in names:
        winner = f"{str(run).rstrip('/')}-best"
        raise InputError(f"{run} is a sweep. Once it ends, its winner's run is {winner}.")
    if names & BEGUN:
        raise InputError(f"{run}: this run hasn't finished. Run the same command again to go on.")
