"""What takes the space, in storage and in the user's cache folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from flap.store import mirror, runs
from flap.store.cache import STAGES
from flap.store.conversions import conversions_folder
from flap.store.files import user_cache
from flap.store.live.states import status_of
from flap.store.locations import shown
from flap.store.space.needs import Needs, needs_of

KEY = re.compile("[0-9a-f]{20}")
What = Literal[
    "stage", "checkpoints", "replies", "run", "sweep", "other", "converted", "data", "copies"
]


@dataclass(frozen=True)
class Usage:
    kind: What
    """`replies` are a teacher's, `converted` is models, and `copies` are of a bucket's files."""
    name: str
    bytes: int
    used_by: tuple[str, ...] = ()
    """The runs and sweeps that are known to need a stage or its checkpoints."""


def cache_usage(storage: str | Path = "runs") -> list[Usage]:
    """Measure what is in storage, and in this user's cache folder.

    Args:
        storage: The folder or URI that holds runs and the stage cache.

    Returns:
        Each part's `kind`, `name` and `bytes`, and for stages the runs that they are `used_by`.
    """
    folders, root = runs.folders_in(storage), mirror.locate(storage)
    found = list(_stages(root, needs_of(root)))
    for folder in folders:
        if status := status_of(folder):
            found.append(Usage(status.kind, folder.name, _size(folder)))
    return [each for each in (*found, *_in_user_cache()) if each.bytes]


def files_by_slot(storage: Path, *, only_here: bool = False) -> dict[Path, dict[str, int]]:
    """The size of each file in the stage cache, under `STAGE/KEY` or whatever else is there."""
    slots: dict[Path, dict[str, int]] = defaultdict(dict)
    for name, stamp in mirror.stamps(storage / STAGES, only_here=only_here).items():
        *folders, file = name.split("/", 2)
        slots[storage.joinpath(STAGES, *folders)][file] = stamp.size
    return slots


def is_slot(folder: Path) -> bool:
    return folder.parent.parent.name == STAGES and bool(KEY.fullmatch(folder.name))


def _stages(storage: Path, needs: Needs) -> Iterator[Usage]:
    sizes: Counter[tuple[What, str, tuple[str, ...]]] = Counter()
    for folder, files in files_by_slot(storage).items():
        stage, key = folder.parent.name, folder.name
        for name, size in files.items():
            if not is_slot(folder):
                sizes[("replies", stage, ()) if key == "kept" else ("other", STAGES, ())] += size
            elif name.startswith("scratch/"):
                sizes["checkpoints", stage, tuple(sorted(needs.reserved.get(key, ())))] += size
            else:
                sizes["stage", stage, needs.users(key)] += size
    return (Usage(kind, name, size, users) for (kind, name, users), size in sorted(sizes.items()))


def _in_user_cache() -> Iterator[Usage]:
    yield Usage("converted", str(conversions_folder()), _size(conversions_folder()))
    for folder in sorted((user_cache() / "data").glob("*")):
        yield Usage("data", str(folder), _size(folder))
    for copy in mirror.copied_storages():
        yield Usage("copies", shown(copy), _size(copy, only_here=True))


def _size(folder: Path, *, only_here: bool = False) -> int:
    return sum(stamp.size for stamp in mirror.stamps(folder, only_here=only_here).values())
