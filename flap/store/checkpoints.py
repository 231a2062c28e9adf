"""Every trainer's mid-stage checkpoints. One is trusted only if its seal, written last, fits.

They are scratch, and may hold pickles. A trainer writes `checkpoint-STEP/` in its stage's scratch
folder. Every worker makes each of these calls, in the same order.
"""

import logging
import time
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from weakref import WeakSet

from flap.errors import InputError
from flap.store import exchange, mirror
from flap.store.files import folder_digests, json_digest, read_json

SEAL_FILE = "checkpoint.json"
_ALL = ["checkpoint*"]
_LIBRARIES = ("torch", "deepspeed", "transformers", "peft", "trl", "bitsandbytes")

logger = logging.getLogger(__name__)


class CheckpointTimer:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.restart()
        running_timers.add(self)

    def restart(self) -> None:
        """Call it once a checkpoint is sealed."""
        self._due_at = time.monotonic() + self._seconds

    def save_now(self) -> None:
        """For another thread: make a checkpoint due, and wait until it is sealed."""
        self._due_at = 0
        while not self._due_at:
            time.sleep(0.05)

    def is_due(self) -> bool:
        """Every worker gets the same answer."""
        return any(exchange.gather(time.monotonic() >= self._due_at))


running_timers: WeakSet[CheckpointTimer] = WeakSet()
"""Those of the trainings in this process, through which a run that is stopping has them save."""


def identify_run(settings: object = None, rows: object = None) -> dict[str, Any]:
    """What a checkpoint is tied to, under the names that a notice uses. A trainer may add more."""
    return {
        "settings": json_digest(settings),
        "rows": json_digest(rows),
        "worker count": exchange.worker_count(),
        "library versions": {n: each.version for n in _LIBRARIES for each in distributions(name=n)},
    }


def seal(checkpoint: Path, run: dict[str, Any], *also_needed: Path) -> None:
    """Mark a checkpoint as whole, with any `checkpoint-*` beside it, and only then drop others."""
    files = {folder.name: exchange.share(folder) for folder in (checkpoint, *also_needed)}
    if exchange.worker_rank() == 0:
        mirror.save_json(checkpoint.parent / SEAL_FILE, {"run": run, "files": files})
    exchange.keep_only(checkpoint.parent, _ALL, [SEAL_FILE, *files])


def find_checkpoint(
    scratch: Path, run: dict[str, Any], notify: Callable[[str], None] = logger.warning
) -> Path | None:
    """The checkpoint to go on from, if every node can use it. All others are removed."""
    exchange.receive(scratch, _ALL)
    found = exchange.gather(_examine(scratch, run) if exchange.looks_after(scratch) else ([], ""))
    fault = max(fault for _, fault in found)
    folders = [] if fault else found[0][0]
    exchange.keep_only(scratch, _ALL, [SEAL_FILE, *folders] if folders else [])
    if fault and exchange.worker_rank() == 0:
        notify(f"This stage starts again, as its checkpoint's {fault}.")
    if folders and exchange.worker_rank() == 0:
        notify(f"Going on from the checkpoint at step {folders[0].rpartition('-')[2]}.")
    return scratch / folders[0] if folders else None


def _examine(scratch: Path, run: dict[str, Any]) -> tuple[list[str], str]:
    """The sealed folders, or why they can't be used."""
    if not (scratch / SEAL_FILE).exists():
        return [], ""
    try:
        sealed = read_json(scratch / SEAL_FILE)
        if changed := [name for name, value in run.items() if sealed["run"][name] != value]:
            return [], f"{' and '.join(changed)} changed"
        if sealed["files"] == {name: folder_digests(scratch / name) for name in sealed["files"]}:
            return list(sealed["files"]), ""
    except (InputError, KeyError, TypeError):
        pass
    return [], "files are damaged"
