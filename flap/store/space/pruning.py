"""Removing what nothing needs. It goes file by file, and only by the names that flap gives."""

import fcntl
import json
import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flap.errors import InputError
from flap.store import cache, mirror, runs
from flap.store.conversions import conversions_folder, conversions_locked
from flap.store.files import DRAFT_PREFIX
from flap.store.live import claims
from flap.store.locations import shown
from flap.store.space.needs import PRUNING, Needs, needs_of
from flap.store.space.usage import KEY, Usage, What, files_by_slot, is_slot

SECONDS_TO_LOAD = 600
"""A converted model that was asked for more lately than this may not be in memory yet."""
_MANIFEST = "manifest.json"
_IN_A_SLOT = re.compile(
    r"manifest\.json|turn|\.draft-[0-9a-f]{32}|(scratch|attempt-[0-9a-f]{12})/.*", re.DOTALL
)
_IN_A_CONVERSION = re.compile(r"model\.bin|(config|flap_checksums|\w+_vocabulary)\.json")
_BESIDE_RESULTS = re.compile(
    r"(manifest|sweep)\.json|(ray|flap)\.log|\.(flap|draft)/.*|tensorboard/[^/]+/events\.[^/]+"
    r"|trials/[0-9a-f]{20}/\d+\.json|trials\.csv|best\.yaml|scores\.(svg|pdf)|report\.html"
)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Waste:
    kind: What
    name: str
    folder: Path
    files: dict[str, int]
    """Each one's size."""
    only_here: bool = False

    def remove(self) -> None:
        # The manifest goes first, so that no reader trusts what is left.
        for names in self.files.keys() & {_MANIFEST}, self.files.keys() - {_MANIFEST}:
            if names:
                mirror.remove_files(self.folder, names, only_here=self.only_here)


def prune_cache(storage: str | Path = "runs", *, dry_run: bool = False) -> list[Usage]:
    """Remove the stages and checkpoints that no run, sweep or running job in `storage` needs.

    This machine's copies of a bucket's stages go too, as do its idle converted models. Runs,
    sweeps, data sets and a teacher's replies stay.

    Args:
        storage: The folder or URI that holds runs and the stage cache.
        dry_run: Remove nothing.

    Returns:
        The `kind`, `name` and `bytes` of what was removed, or would be.
    """
    runs.folders_in(storage)  # It refuses a file.
    root = mirror.locate(storage)
    sizes: Counter[tuple[What, str]] = Counter()

    def remove(found: Iterator[_Waste], check: Callable[[], None] = lambda: None) -> None:
        for waste in found:
            if waste.files and not dry_run:
                check()
                waste.remove()
            sizes[waste.kind, waste.name] += sum(waste.files.values())

    if mirror.remote_of(root) or (root / cache.STAGES).is_dir():
        with ExitStack() as stack:
            check = (lambda: None) if dry_run else stack.enter_context(_claimed(root))
            remove(_in_storage(root), check)
    if conversions_folder().is_dir():
        with ExitStack() as stack:
            if not dry_run:
                stack.enter_context(conversions_locked())
            remove(_conversions())
    return [Usage(kind, name, size) for (kind, name), size in sorted(sizes.items()) if size]


@contextmanager
def _claimed(storage: Path) -> Iterator[Callable[[], None]]:
    """Gives a check to make before each removal, as jobs stop waiting for a silent pruning."""
    claim, heard = claims.Claim(storage, PRUNING), [0.0]

    def check() -> None:
        if time.time() - heard[0] > claims.SECONDS_TO_EXPIRE / 2:
            raise InputError(f"{shown(storage)}: pruning was held up too long. Run it again.")

    def renew() -> None:
        check()
        now = time.time()
        if claim.renew(only_if_due=True):
            heard[0] = now

    try:
        if holder := claim.take(lambda other: log.warning("Waiting for a sign of %s.", other.who)):
            raise InputError(f"{shown(storage)} is already being pruned, by {holder.who}")
        heard[0] = time.time()
        with claims.repeating(renew):
            yield check
    finally:
        claim.release()


def _in_storage(storage: Path) -> Iterator[_Waste]:
    needs = needs_of(storage)
    if needs.unknown:
        log.warning(
            "Every stage is kept, as there is no record of which ones %s may need."
            " Run that again to its end, or delete its folder.",
            " or ".join(needs.unknown),
        )
        return
    yield from _in_slots(storage, needs, is_copy=False)
    if mirror.remote_of(storage):
        yield from _in_slots(storage, needs, is_copy=True)
        yield from _copies_of_deleted_runs(storage)


def _in_slots(storage: Path, needs: Needs, is_copy: bool) -> Iterator[_Waste]:
    """A copy can be downloaded again, so only a reservation keeps it."""
    for folder, files in files_by_slot(storage, only_here=is_copy).items():
        if not is_slot(folder) or folder.name in needs.reserved or _is_being_made(folder):
            continue
        keep_result = not is_copy and folder.name in needs.results
        unneeded = _unneeded(folder, files, keep_result, is_copy)
        if is_copy:
            yield _Waste("copies", shown(storage), folder, unneeded, only_here=True)
            continue
        scratch = {name: size for name, size in unneeded.items() if name.startswith("scratch/")}
        rest = {name: size for name, size in unneeded.items() if name not in scratch}
        yield _Waste("checkpoints", folder.parent.name, folder, scratch)
        yield _Waste("stage", folder.parent.name, folder, rest)


def _unneeded(
    slot: Path, files: dict[str, int], keep_result: bool, is_copy: bool
) -> dict[str, int]:
    ours = {name: size for name, size in files.items() if _IN_A_SLOT.fullmatch(name)}
    try:
        manifest = json.loads(mirror.read(slot / _MANIFEST, only_here=is_copy) or b"")
        if manifest["format"] > cache.FORMAT:
            return {}
        attempt = f"{manifest['attempt']}/"
        listed = {attempt + name for name in manifest["files"]}
    except (KeyError, RecursionError, TypeError, ValueError):
        return {} if keep_result else ours
    inside = {name for name in ours if name.startswith(attempt)}
    kept = {_MANIFEST, "turn", *inside} if keep_result else inside - listed
    if kept:  # By its manifest, a later pruning also knows what someone has added.
        kept.add(_MANIFEST)
    return {name: size for name, size in ours.items() if name not in kept}


def _is_being_made(slot: Path) -> bool:
    """The first release's jobs reserve nothing, but hold this lock."""
    with suppress(OSError), (slot / "turn").open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _copies_of_deleted_runs(storage: Path) -> Iterator[_Waste]:
    for folder in sorted(storage.glob("[!.]*/")):
        if claims.holders(storage, folder.name) or mirror.stamps(folder):
            continue
        listed: set[str] = set()
        with suppress(KeyError, OSError, TypeError, ValueError):
            listed = set(json.loads((folder / runs.MANIFEST).read_bytes())["files"])
        files = {name: each.size for name, each in mirror.stamps(folder, only_here=True).items()}
        ours = {n: size for n, size in files.items() if n in listed or _BESIDE_RESULTS.fullmatch(n)}
        yield _Waste("copies", shown(storage), folder, ours, only_here=True)


def _conversions() -> Iterator[_Waste]:
    for folder in sorted(conversions_folder().glob("*/")):
        is_ours = KEY.fullmatch(folder.name) or folder.name.startswith(DRAFT_PREFIX)
        is_idle = time.time() - folder.stat().st_mtime > SECONDS_TO_LOAD
        if is_ours and is_idle and not folder.is_symlink():
            found = mirror.stamps(folder).items()
            files = {name: each.size for name, each in found if _IN_A_CONVERSION.fullmatch(name)}
            yield _Waste("converted", str(conversions_folder()), folder, files)
