"""Which stages the runs and sweeps of a storage folder need.

A finished one names its stages' keys in its manifest or its trials' records. Until then, it
reserves each key before it looks at the stage, and then waits for any pruning to end. Pruning
claims the storage first, and then reads the reservations. So one of the two always sees the other.
"""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flap.store import mirror, runs
from flap.store.cache import Slot
from flap.store.live import claims
from flap.store.live.records import OWN
from flap.store.locations import shown

RESERVED = f"{OWN}/stages"
PRUNING = ".prune"
"""The name that pruning claims, which no run can have."""
_ANY = "any"
_SECONDS_TO_END = 60
log = logging.getLogger(__name__)


@dataclass
class Needs:
    results: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each key, the runs and sweeps that were made from its result."""
    reserved: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each key, those that are running or may go on, and so need its checkpoints too."""
    unknown: list[str] = field(default_factory=list)
    """Those that may need any stage: damaged, or left unfinished by the first release."""

    def users(self, key: str) -> tuple[str, ...]:
        return tuple(sorted({*self.results.get(key, ()), *self.reserved.get(key, ())}))


def reserve(folder: Path, slot: Slot, check: Callable[[], None] = lambda: None) -> None:
    """Keep a stage from being pruned until this run has finished. `check` may end a wait."""
    wait_for_pruning(folder.parent, _mark(folder, slot.folder.name), check)


def reserve_if_unrecorded(folder: Path) -> None:
    """What the first release's attempt needed is still needed, as a later one goes on with it."""
    if is_unrecorded_and_unfinished(folder):
        _mark(folder, _ANY)


def end_reservations(folder: Path) -> None:
    mirror.remove(folder / RESERVED)


def wait_for_pruning(
    storage: Path, written: Path, check: Callable[[], None] = lambda: None
) -> None:
    """`written` is a file that was just stored, which tells the time by the storage's clock."""
    stamp, began = mirror.stamp(written), time.monotonic()
    now, is_told = stamp.seconds if stamp else time.time(), False
    while claims.holders(storage, PRUNING, now + time.monotonic() - began):
        if not is_told:
            is_told = True
            log.warning("Waiting for `flap cache prune` to end.")
        check()
        time.sleep(claims.SECONDS_BETWEEN_LOOKS / 2)


def is_unrecorded_and_unfinished(folder: Path) -> bool:
    """Whether the first release began something here that it hasn't ended."""
    names = set(mirror.children(folder))
    if OWN in names or not names & runs.BEGUN:
        return False
    marker = folder / (runs.SWEEP if runs.SWEEP in names else runs.MANIFEST)
    ended, logged = mirror.stamp(marker), mirror.stamp(folder / runs.LOG)
    if ended is None or (logged and logged.seconds > ended.seconds + _SECONDS_TO_END):
        return True
    return runs.SWEEP in names and runs.REPORT not in names


def needs_of(storage: Path) -> Needs:
    needs = Needs()
    for folder in runs.folders_in(shown(storage)):
        try:
            # Reservations end only after the results are written, so they are read first.
            reserved = mirror.children(folder / RESERVED)
            for key in reserved:
                needs.reserved[key].add(folder.name)
            for key in _keys_of_results(folder, bool(reserved)):
                needs.results[key].add(folder.name)
            is_known = _ANY not in reserved and not is_unrecorded_and_unfinished(folder)
        except (AttributeError, KeyError, PermissionError, RecursionError, TypeError, ValueError):
            is_known = False
        if not is_known:
            needs.unknown.append(folder.name)
    return needs


def _keys_of_results(folder: Path, has_reservations: bool) -> list[str]:
    """It raises if they should be there, and can't be read."""
    names = set(mirror.children(folder))
    if runs.SWEEP in names or (runs.TRIALS in names and names & runs.BEGUN):
        files = [name for name in mirror.stamps(folder / runs.TRIALS) if name.endswith(".json")]
        trials = [_read(folder / runs.TRIALS / name) for name in files]
        if OWN not in names and any(trial["state"] == "running" for trial in trials):
            raise ValueError("an interrupted trial's record names no stages")
        return [key for trial in trials for key in trial["stages"].values()]
    if runs.MANIFEST in names and names & {runs.JOB, runs.METRICS, *runs.BEGUN}:
        return [stage["key"] for stage in _read(folder / runs.MANIFEST)["stages"].values()]
    if runs.JOB in names and not has_reservations and runs.was_a_run(folder):
        raise ValueError("its manifest is lost")
    return []


def _read(path: Path) -> dict[str, Any]:
    content = json.loads(mirror.read(path) or b"")
    if content["format"] > runs.FORMAT:
        raise ValueError("a later release wrote it")
    return content


def _mark(folder: Path, key: str) -> Path:
    path = folder / RESERVED / key
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    mirror.push(path)
    return path
