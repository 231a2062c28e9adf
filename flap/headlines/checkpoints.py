"""Mid-stage checkpoints. One is trusted only if its seal, written last, matches the run."""

import json
import logging
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch.distributed as dist

from flap.store.files import folder_digests, json_digest

SEAL_FILE = "seal.json"
_LIBRARIES = ("torch", "transformers", "peft", "trl", "bitsandbytes")

logger = logging.getLogger(__name__)


def worker_rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def worker_count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def wait_for_workers() -> None:
    if dist.is_initialized():
        dist.barrier()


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
    wait_for_workers()
    if worker_rank() == 0:
        content = {"run": run, "files": _checksums(checkpoint)}
        (checkpoint / SEAL_FILE).write_text(json.dumps(content), encoding="utf-8")
        _remove_others(checkpoint.parent, checkpoint)
    wait_for_workers()


def find_checkpoint(scratch: Path, run: dict[str, Any]) -> Path | None:
    """The latest checkpoint that all workers can use, with the rest removed. Every worker calls."""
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
        _remove_others(scratch, usable)
    wait_for_workers()
    return usable


def _newest_first(scratch: Path) -> list[Path]:
    folders = (path for path in scratch.glob("checkpoint-[0-9]*") if path.is_dir())
    return sorted(folders, key=lambda path: (len(path.name), path.name), reverse=True)


def _remove_others(scratch: Path, kept: Path | None) -> None:
    for checkpoint in _newest_first(scratch):
        if checkpoint != kept:
            shutil.rmtree(checkpoint)


def _checksums(checkpoint: Path) -> dict[str, str]:
    return {
        name: digest for name, digest in folder_digests(checkpoint).items() if name != SEAL_FILE
    }


def _fault(checkpoint: Path, run: dict[str, Any]) -> str | None:
    try:
        sealed = json.loads((checkpoint / SEAL_FILE).read_text(encoding="utf-8"))
        changed = [name for name, value in run.items() if sealed["run"][name] != value]
        if changed:
            return f"the {' and '.join(changed)} changed"
        return None if sealed["files"] == _checksums(checkpoint) else "its files are damaged"
    except (OSError, ValueError, KeyError, TypeError):
        return "it was not written in full"
