"""Mid-stage checkpoints. They are scratch: pickled, and tied to versions and the worker count."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from flap.errors import InputError
from flap.runtime.engine import Engine
from flap.runtime.stage import Worker
from flap.store import exchange, mirror
from flap.store.files import folder_digests, read_json

_MARKER = "checkpoint.json"
_ALL = (_MARKER, "step-*", "best-*")


@dataclass(frozen=True)
class Position:
    """How far training has come."""

    step: int = 0
    best_step: int | None = None
    best_score: float | None = None


def best_folder(worker: Worker, step: int | None) -> Path:
    return worker.stage.scratch / f"best-{step}"


def save_checkpoint(engine: Engine, position: Position, worker: Worker) -> None:
    scratch, tag = worker.stage.scratch, f"step-{position.step}"
    engine.save_checkpoint(scratch, tag, save_latest=False)
    files = [exchange.share(folder) for folder in _folders(position, worker)]
    if worker.rank == 0:
        marker = {"layout": _layout(engine, worker), "position": asdict(position), "files": files}
        mirror.save_json(scratch / _MARKER, marker)
    _keep_only(position, worker)


def resume(engine: Engine, worker: Worker) -> Position:
    """Load the last checkpoint. Without a usable one, training starts again with a notice."""
    exchange.receive(worker.stage.scratch, _ALL)
    found = [_usable_position(engine, worker) if worker.rank == 0 else None]
    dist.broadcast_object_list(found)
    _keep_only(found[0], worker)
    if found[0] is None:
        return Position()
    engine.load_checkpoint(worker.stage.scratch, f"step-{found[0].step}")
    worker.stage.notice(f"Going on from the checkpoint at step {found[0].step}.")
    return found[0]


def _usable_position(engine: Engine, worker: Worker) -> Position | None:
    path = worker.stage.scratch / _MARKER
    if not path.exists():
        return None
    reason = "is damaged"
    try:
        marker = read_json(path)
        position = Position(**marker["position"])
        if marker["layout"] != _layout(engine, worker):
            reason = "is from other workers, precision or library versions"
        elif marker["files"] == list(map(folder_digests, _folders(position, worker))):
            return position
    except (InputError, KeyError, TypeError):
        pass
    worker.stage.notice(f"The last checkpoint {reason}, so this stage starts again.")
    return None


def _folders(position: Position, worker: Worker) -> list[Path]:
    return [worker.stage.scratch / f"step-{position.step}", best_folder(worker, position.best_step)]


def _keep_only(position: Position | None, worker: Worker) -> None:
    kept = [_MARKER, *(each.name for each in _folders(position, worker))] if position else []
    exchange.keep_only(worker.stage.scratch, _ALL, kept)


def _layout(engine: Engine, worker: Worker) -> dict[str, Any]:
    import deepspeed

    return {
        "workers": worker.count,
        "device": torch.device(worker.device).type,
        "zero_stage": worker.stage.resources.zero_stage,
        "dtype": str(next(engine.module.parameters()).dtype),
        "torch": str(torch.__version__),
        "deepspeed": deepspeed.__version__,
    }
