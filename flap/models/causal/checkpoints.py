"""Mid-stage checkpoints. One is trusted only if its seal, written last, matches the run."""

import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch.distributed as dist

from flap.store import exchange, mirror
from flap.store.exchange import worker_count, worker_rank
from flap.store.files import folder_digests, json_digest

SEAL_FILE = "seal.json"
_FOLDERS = "checkpoint-[0-9]*"
_LIBRARIES = ("torch", "transformers", "peft", "trl", "bitsandbytes")

logger = logging.getLogger(__name__)


def identify_run(settings: object, rows: object) -> dict[str, Any]:
    """All that a checkpoint is tied to, under the names that a notice uses."""
    return {
        "settings": json_digest(settings),
        "rows": json_digest(rows),
        "worker count": worker_count(),
        "library versions": {name: version(name) for name in _LIBRARIES},
    }


def seal(checkpoint: Path, run: dict[str, Any]) -> None:
    """Mark a checkpoint as whole, and only then drop the others. Every worker calls this."""
    files = exchange.share(checkpoint)
    if worker_rank() == 0:
        mirror.save_json(checkpoint / SEAL_FILE, {"run": run, "files": _without_seal(files)})
    exchange.keep_only(checkpoint.parent, [_FOLDERS], [checkpoint.name])


def find_checkpoint(scratch: Path, run: dict[str, Any]) -> Path | None:
    """The latest checkpoint that all workers can use, with the rest removed. Every worker calls."""
    exchange.receive(scratch, [_FOLDERS])
    usable, faults = None, []
    for checkpoint in _newest_first(scratch):
        fault = _fault(checkpoint, run)
        if fault is None:
            usable = checkpoint
            break
        faults.append(f"{checkpoint.name} can't be used, as {fault}")
    if dist.is_initialized():
        names: list[str | None] = [None] * worker_count()
        dist.all_gather_object(names, usable and usable.name)
        if len(set(names)) > 1:
            usable, faults = None, ["the workers don't see the same checkpoint"]
    if worker_rank() == 0:
        if faults:
            outcome = f"Resuming from {usable.name}" if usable else "Restarting the stage"
            logger.warning("%s: %s.", outcome, "; ".join(faults))
        elif usable:
            logger.info("Resuming from %s.", usable.name)
    exchange.keep_only(scratch, [_FOLDERS], [usable.name] if usable else [])
    return usable


def _newest_first(scratch: Path) -> list[Path]:
    folders = (path for path in scratch.glob(_FOLDERS) if path.is_dir())
    return sorted(folders, key=lambda path: (len(path.name), path.name), reverse=True)


def _without_seal(digests: dict[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in digests.items() if name != SEAL_FILE}


def _fault(checkpoint: Path, run: dict[str, Any]) -> str | None:
    try:
        sealed = json.loads((checkpoint / SEAL_FILE).read_text(encoding="utf-8"))
        changed = [name for name, value in run.items() if sealed["run"][name] != value]
        if changed:
            return f"the {' and '.join(changed)} changed"
        found = _without_seal(folder_digests(checkpoint))
        return None if sealed["files"] == found else "its files are damaged"
    except (OSError, ValueError, KeyError, TypeError):
        return "it was not written in full"
