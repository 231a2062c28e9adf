"""Checkpoints that several workers write, on one shared disk or on each node's own.

Every worker of a stage makes each of these calls, in the same order.
"""

import os
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

import torch.distributed as dist

from flap.store import mirror
from flap.store.files import folder_digests, follow_umask

Value = TypeVar("Value")


def worker_rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def worker_count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def wait_for_workers() -> None:
    if dist.is_initialized():
        dist.barrier()


def gather(own: Value) -> list[Value]:
    """Every worker's value, by rank."""
    values = [own] * worker_count()
    if len(values) > 1:
        dist.all_gather_object(values, own)
    return values


def share(folder: Path) -> dict[str, str]:
    """Store what the workers have just written to a folder, and give each file's checksum."""
    wait_for_workers()
    own = {}
    if looks_after(folder):
        if folder.is_dir():
            follow_umask(folder)
        mirror.push(folder)
        own = folder_digests(folder)
    return {name: digest for share in gather(own) for name, digest in share.items()}


def receive(scratch: Path, patterns: Collection[str]) -> None:
    """Give every node the stored files and folders with such names, and no others."""
    if mirror.remote_of(scratch) and looks_after(scratch):
        for name in _matching(scratch, patterns):
            mirror.pull(scratch / name)
    wait_for_workers()


def keep_only(scratch: Path, patterns: Collection[str], kept: Collection[str]) -> None:
    """Remove the other files and folders with such names, wherever they are."""
    wait_for_workers()
    if looks_after(scratch):
        for name in _matching(scratch, patterns):
            if name not in kept:
                mirror.remove(scratch / name, only_here=worker_rank() > 0)
    wait_for_workers()


def _matching(scratch: Path, patterns: Collection[str]) -> list[str]:
    names = {*mirror.children(scratch), *(path.name for path in scratch.glob("*"))}
    return sorted(name for name in names if any(fnmatch(name, each) for each in patterns))


def looks_after(path: Path) -> bool:
    """One worker looks after each disk that has this path."""
    is_first_on_node = os.environ.get("LOCAL_RANK") == "0"
    return worker_rank() == 0 or (is_first_on_node and mirror.remote_of(path) is not None)
