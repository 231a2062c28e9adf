"""Sending a command to a cluster, with the code and the files that it needs."""

import json
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from flap.arguments import Overrides, override_list
from flap.config.jobs import find_job, shipped_jobs
from flap.config.settings import Job
from flap.errors import InputError
from flap.games.summary_files import summaries_beside
from flap.pipelines.jobs import load_job
from flap.pipelines.registry.loading import GROUP, code_of, installed, is_file
from flap.pipelines.registry.lookup import task_of
from flap.pipelines.tracking import wandb_runs
from flap.runtime.submission import MAX_UPLOAD_BYTES, JobServer
from flap.serving.models import reference
from flap.store.locations import absolute, is_uri
from flap.sweeps.space_files import find_space, load_space, shipped_spaces

_MAX_BYTES_TO_PACK = 10 * MAX_UPLOAD_BYTES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Submitted:
    id: str
    """For `ray job logs`, `status` and `stop`."""
    status: int | None
    """The command's exit status, if it was waited for."""


@dataclass
class _Parcel:
    """The job's working folder."""

    files: dict[str, Path] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=lambda: ["HF_TOKEN"])

    def add(self, path: Path, name: str | None = None) -> str:
        """Give its path on the cluster. A file keeps its name, which may name the run."""
        name = name or f"inputs/{len(self.files)}/{Path(os.path.normpath(path.absolute())).name}"
        self.files[name] = path
        return name

    def contents(self) -> Iterator[tuple[str, Path]]:
        for name, path in self.files.items():
            for file in _files_of(path):
                yield (Path(name) / file.relative_to(path)).as_posix(), file


def submit(
    address: str,
    command: Literal["run", "sweep", "doctor"],
    source: str | Path | None = None,
    overrides: Overrides = (),
    *,
    storage: str | Path,
    data: str | Path | None = None,
    options: Sequence[str] = (),
    wait: bool = True,
    started: Callable[[str], None] = lambda _: None,
) -> Submitted:
    """Run `flap COMMAND SOURCE` on a cluster, sending the code and any local data.

    Args:
        address: Ray's dashboard, such as `http://HOST:8265`.
        command: `run`, `sweep` or `doctor`.
        source: The job or the space.
        overrides: Settings to change, as `["a.b=1"]` or `{"a.b": 1}`.
        storage: An absolute path that every node shares, or an s3:// or gs:// URI.
        data: The data's file, folder or URI, in place of the job's own.
        options: The command's other flags, as they are typed.
        wait: Follow the job's output on standard output, until it ends.
        started: Is given the job's id, before any output.

    Returns:
        The job's `id`, and its exit `status` if it was waited for.
    """
    _refuse_unless_shared("--storage", storage)
    parcel = _code()
    arguments = []
    if command != "doctor":
        arguments = _arguments(parcel, command, str(source), override_list(overrides), data)
    if any(option.partition("=")[0] == "--wandb" for option in options):
        parcel.secrets += wandb_runs.VARIABLES
    whole = [command, *arguments, f"--storage={storage}", *options]
    return _send(address, parcel, whole, wait, started)


def submit_prediction(
    address: str,
    run: str,
    rows: str,
    output: str,
    overrides: Sequence[str],
    *,
    season: Sequence[str],
    plugins: Sequence[str],
    options: Sequence[str],
    wait: bool,
    started: Callable[[str], None],
) -> Submitted:
    """`flap predict` on a cluster. A local run and local rows go with it, if they are small."""
    _refuse_unless_shared("OUTPUT", output)
    parcel = _code()
    if any(each.startswith("endpoint") for each in overrides):
        of_model = [each for each in overrides if not each.startswith("resources")]
        parcel.secrets += reference(run, of_model, plugins=plugins).open().predictor.secrets
    places = [_reachable(parcel, run), _reachable(parcel, rows), output]
    flags = [f"--season={_reachable(parcel, str(each))}" for each in season]
    flags += [f"--plugin={_plugin(parcel, each)}" for each in plugins]
    return _send(address, parcel, ["predict", *places, *overrides, *flags, *options], wait, started)


def _refuse_unless_shared(name: str, place: str | Path) -> None:
    if not is_uri(place) and not Path(place).is_absolute():
        raise InputError(
            f"{name} {place}: a submitted job needs an absolute path that every node shares,"
            " or an s3:// or gs:// URI"
        )


def _send(
    address: str,
    parcel: _Parcel,
    arguments: Sequence[str],
    wait: bool,
    started: Callable[[str], None],
) -> Submitted:
    with tempfile.TemporaryDirectory() as folder:
        archive = _pack(parcel, Path(folder, "flap.zip"))
        server = JobServer(address)
        secrets = {name: os.environ[name] for name in parcel.secrets if os.environ.get(name)}
        if secrets and not server.can_seal:
            log.warning(
                "%s stays here: without RAY_AUTH_TOKEN, anyone who lists the jobs could read it."
                " Set it on the nodes if they need it.",
                " and ".join(secrets),
            )
        job = server.start(["python", "-m", "flap", *arguments], archive, secrets)
    started(job)
    return Submitted(job, server.follow(job, _write) if wait else None)


def _code() -> _Parcel:
    """This very flap, laid out as in a wheel."""
    parcel = _Parcel()
    parcel.add(Path(__file__).parent, "flap")
    for shipped in shipped_jobs(), shipped_spaces():
        folder = next(iter(shipped.values())).parent
        parcel.add(folder, f"flap/{folder.name}")
    return parcel


def _arguments(
    parcel: _Parcel, command: str, source: str, overrides: Sequence[str], data: str | Path | None
) -> list[str]:
    """The job is checked here first. Later overrides point it at the files that go with it."""
    added = []
    if command == "run":
        job, source = load_job(source, overrides, data), _sent(parcel, source, find_job(source))
    else:
        space, job = load_space(source, overrides, data)
        source = _sent(parcel, source, find_space(source))
        added.append(f"job={json.dumps(_sent(parcel, space.job, find_job(space.job)))}")
    task = task_of(job)
    if plugins := [_plugin(parcel, each) for each in getattr(job, "plugins", ())]:
        added.append(f"plugins={json.dumps(plugins)}")
    for keys, name in _names(job, task.model_keys):
        if Path(name).is_dir() and not Path(name).is_absolute():
            raise InputError(
                f"{'.'.join(keys)}: a model's folder is not sent with a job. Give an absolute path"
                " that every node shares, or a name on Hugging Face."
            )
    for keys, name in _names(job, task.file_keys):
        reachable = partial(_reachable, parcel)
        value: Any = list(map(reachable, name)) if isinstance(name, list) else reachable(name)
        for key in reversed(keys[1:]):
            value = {key: value}
        added.append(f"{keys[0]}={json.dumps(value, ensure_ascii=False)}")
    parcel.secrets += task.secrets(job)
    return [source, *overrides, *added]


def _plugin(parcel: _Parcel, plugin: str) -> str:
    """An installed one goes as its code and its entry point. Its own dependencies don't."""
    if is_file(plugin):
        return parcel.add(Path(plugin))
    code = code_of(plugin)
    parcel.add(code, code.name)
    folder = f"flap_plugin_{len(parcel.texts)}-0.dist-info"
    parcel.texts[f"{folder}/METADATA"] = f"Name: {folder.partition('-')[0]}\nVersion: 0\n"
    parcel.texts[f"{folder}/entry_points.txt"] = f"[{GROUP}]\n{plugin} = {installed()[plugin]}\n"
    return plugin


def _sent(parcel: _Parcel, name: str, file: Path) -> str:
    return parcel.add(file) if Path(name).is_file() else name


def _names(job: Job, keys: Sequence[str]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key in (tuple(each.split(".")) for each in keys):
        value: Any = job
        for part in key:
            value = getattr(value, part, None)
        if value and isinstance(value, str | list):
            yield key, value
        elif isinstance(value, dict):
            yield from (((*key, name), each) for name, each in value.items())


def _reachable(parcel: _Parcel, name: str) -> str:
    """A URI, or an absolute path that isn't here or is too large, is taken to be the cluster's."""
    if is_uri(name):
        return absolute(name)
    path = Path(name).expanduser()
    if not path.exists():
        if Path(name).is_absolute():
            return name
        raise InputError(f"{name}: no such file or folder. A path on the cluster must be absolute.")
    if _fits(path):
        sent = parcel.add(path)
        if path.is_file() and (beside := summaries_beside(path)):
            parcel.add(beside, str(Path(sent).with_name(beside.name)))
        return sent
    advice = f"{name} is too large to go with a job, of which Ray takes {_cap()} once compressed."
    if not Path(name).is_absolute():
        raise InputError(f"{advice} Copy it to a bucket, or to a folder that the cluster has.")
    log.warning("%s The cluster's head must have it at the same path.", advice)
    return name


def _fits(path: Path) -> bool:
    size = sum(file.stat().st_size for file in _files_of(path))
    if not MAX_UPLOAD_BYTES * 0.95 < size < _MAX_BYTES_TO_PACK:
        return size < _MAX_BYTES_TO_PACK
    with tempfile.TemporaryDirectory() as folder:
        try:
            _pack(_Parcel({"data": path}), Path(folder, "data.zip"))
        except InputError:
            return False
    return True


def _pack(parcel: _Parcel, path: Path) -> Path:
    """A zip of our own, so that no `.gitignore` decides what goes."""
    with ZipFile(path, "w") as archive:
        for name, text in parcel.texts.items():
            archive.writestr(ZipInfo(name), text)
        for name, file in dict(parcel.contents()).items():
            # Without a date, so that Ray knows a parcel that it has seen.
            entry = ZipInfo(name)
            archive.writestr(entry, file.read_bytes(), ZIP_DEFLATED, compresslevel=1)
            if path.stat().st_size > MAX_UPLOAD_BYTES:
                raise InputError(
                    f"the job's files are over the {_cap()} that Ray takes, once compressed."
                    " Copy the data to a bucket, or to a folder that the cluster has."
                )
    return path


def _files_of(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = []
    for folder, folders, files in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        found += [Path(folder, name) for name in files if name[0] != "."]
    return sorted(file for file in found if file.is_file())


def _cap() -> str:
    return f"{MAX_UPLOAD_BYTES / 2**20:g} MiB"


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
