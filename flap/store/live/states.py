"""The state of each run and sweep, from storage alone."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from flap.errors import InputError
from flap.store import mirror, runs
from flap.store.files import read_json, read_versioned
from flap.store.live.claims import CLAIMS, holders
from flap.store.live.records import OWN_LOG, RECORD, Kind, Record, Step, read_record
from flap.store.locations import is_uri, shown
from flap.store.space.needs import is_unrecorded_and_unfinished

State = Literal[
    "running", "stopping", "finished", "stopped", "failed", "killed", "unfinished", "unreadable"
]


@dataclass(frozen=True)
class Status:
    name: str
    folder: Path
    kind: Kind
    state: State
    """`killed`: its driver is gone, and left no reason. `unfinished`: it keeps no record."""
    last_seen: float | None = None
    """Its last sign of life, in seconds since 1970."""
    stages: tuple[Step, ...] = ()
    """Those that are running, or were when it ended."""
    reason: str | None = None
    host: str | None = None
    started: float | None = None

    @property
    def is_live(self) -> bool:
        return self.state in ("running", "stopping")


def status(run: str | Path | None = None, *, storage: str | Path = "runs") -> list[Status]:
    """Say how each run and sweep is doing. It reads only storage, and needs no Ray.

    Args:
        run: One run's or sweep's folder or URI, or its name in `storage`. Default: all.
        storage: The folder or URI that holds runs and the stage cache.

    Returns:
        Each one's `name`, `kind`, `state`, `reason` and `last_seen`, and its `stages`, each with
        its `step`, `steps`, `loss` and `seconds_left`.
    """
    if run is not None:
        return [find(run, storage)]
    return [found for folder in runs.folders_in(storage) if (found := status_of(folder))]


def find(run: str | Path, storage: str | Path) -> Status:
    # Its own name isn't resolved, since a link's claim is in the storage that has the link.
    path = Path(os.path.abspath(Path(run).expanduser()))  # noqa: PTH100
    folders = [mirror.locate(run) if is_uri(run) else mirror.locate(path.parent) / path.name]
    if str(run) == path.name:
        folders.insert(0, mirror.locate(storage) / path.name)
    for folder in folders:
        if found := status_of(folder):
            return found
    raise InputError(f"{shown(folders[0])}: no run or sweep is there. `flap status` lists them.")


def status_of(folder: Path) -> Status | None:
    """None for a folder that isn't flap's."""
    try:
        record = read_record(folder)
        while record and record.state in ("running", "stopping"):
            for holder in holders(folder.parent, folder.name):
                if holder.path.name == record.claim:
                    return replace(_recorded(folder, record), last_seen=holder.renewed)
            # A driver records its end before it gives up its claim, and may just have done both.
            if (again := read_record(folder)) == record:
                return _killed(folder, record)
            record = again
        if record and record.state != "finished":
            return _recorded(folder, record)
        return _from_results(folder, record)
    except PermissionError as error:
        return Status(folder.name, folder, "run", "unreadable", reason=error.strerror)


def _recorded(folder: Path, record: Record) -> Status:
    stages = record.stages
    if record.state not in ("running", "stopping"):
        stages = _without_times(stages)
    return Status(
        *(folder.name, folder, record.kind, record.state),
        last_seen=_newest(folder / RECORD, folder / OWN_LOG),
        stages=stages,
        reason=record.reason,
        host=record.host,
        started=record.started,
    )


def _killed(folder: Path, record: Record) -> Status:
    claim = folder.parent / CLAIMS / Path(record.claim).name
    return replace(
        _recorded(folder, record),
        state="killed",
        last_seen=_newest(folder / RECORD, claim),
        stages=_without_times(record.stages),
        reason=f"its driver on {record.host} was killed, or can't reach the storage",
    )


def _from_results(folder: Path, record: Record | None) -> Status | None:
    """For one that has finished, or has no record, as those of the first release haven't."""
    names = set(mirror.children(folder))
    kind: Kind = "sweep" if runs.SWEEP in names else record.kind if record else "run"
    marker = folder / (runs.SWEEP if kind == "sweep" else runs.MANIFEST)
    if not names & {marker.name, *runs.BEGUN}:
        return None
    if record:
        found = _recorded(folder, record)
    else:
        curves = [each.seconds for each in mirror.stamps(folder / runs.TENSORBOARD).values()]
        seen = max([*curves, _newest(marker, folder / runs.LOG) or 0]) or None
        found = Status(folder.name, folder, kind, "finished", seen)
    try:
        if not mirror.pull_file(marker):
            if not record:
                return replace(found, state="unfinished")
            raise InputError(f"{shown(marker)}: missing. Run its job again.")
        if kind == "run":
            read_json(runs.Run(folder).checked(runs.METRICS))
        is_over = kind == "run" or read_versioned(marker, runs.FORMAT).get("best") is not None
    except InputError as error:
        return replace(found, state="unreadable", reason=str(error))
    if not is_over or is_unrecorded_and_unfinished(folder):
        return replace(found, state="unfinished")
    return found


def _without_times(stages: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(replace(each, seconds_left=None) for each in stages)


def _newest(*paths: Path) -> int | None:
    return max((stamp.seconds for path in paths if (stamp := mirror.stamp(path))), default=None)
