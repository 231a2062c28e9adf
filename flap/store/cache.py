"""The stage cache: `STORAGE/.stages/STAGE/KEY/`.

Each attempt writes a folder of its own. A manifest, written last, names one attempt and its
checksums. So nothing half-written is ever trusted, and reading needs no lock.
"""

import logging
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flap.errors import InputError, StageError
from flap.store import mirror
from flap.store.files import folder_digests, follow_umask, json_digest, read_versioned
from flap.store.locations import shown

FORMAT = 1
STAGES, CURVES = ".stages", "curves.jsonl"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """A finished stage."""

    key: str
    folder: Path
    files: dict[str, str]
    """Each file's checksum."""
    seconds: float
    notes: tuple[str, ...]
    curves: dict[str, list[tuple[int, float]]]
    cached: bool

    def digest(self, part: str = "") -> str:
        """Of the content of one file or subfolder, or of everything. Later stages' keys hash it."""
        return json_digest(self.files_of(part))

    def files_of(self, part: str) -> dict[str, str]:
        start = f"{part}/" if part else ""
        return {name: digest for name, digest in self.files.items() if f"{name}/".startswith(start)}


@dataclass(frozen=True)
class Slot:
    """The place of one stage with one set of settings and inputs."""

    folder: Path

    @property
    def scratch(self) -> Path:
        """Survives a crash, for mid-stage checkpoints. Removed when the stage finishes."""
        return self.folder / "scratch"

    def load(self, quiet: bool = False) -> Result | None:
        path = self.folder / "manifest.json"
        if not mirror.pull_file(path):
            return None
        result = None
        with suppress(InputError, AttributeError, KeyError, TypeError, ValueError):
            result = self._result(read_versioned(path, FORMAT), cached=True)
        if result and result.folder.parent == self.folder:
            try:
                mirror.pull(result.folder)
            except (InputError, OSError):
                if path.exists() and mirror.is_file(path):
                    raise
                return None  # It was pruned meanwhile.
            with suppress(InputError):
                if folder_digests(result.folder) == result.files:
                    return result
        if not quiet:
            place = shown(self.folder)
            log.warning("%s doesn't match its manifest, so that stage runs again.", place)
        return None

    @contextmanager
    def turn(
        self, on_wait: Callable[[], None], check: Callable[[], Any] | None = None
    ) -> Iterator[None]:
        """Attempts share `scratch`, so they take turns. `check` may raise, to end the wait."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "turn", fallback_to_soft=False)
        with ExitStack() as stack:
            with suppress(OSError):  # Some shared file systems have no locks.
                try:
                    stack.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    on_wait()
                    stack.enter_context(lock.acquire(poll_interval=0.2, cancel_check=check))
            yield

    def clear_scratch(self) -> None:
        mirror.remove(self.scratch)

    def new_attempt(self) -> Path:
        attempt = self.folder / f"attempt-{uuid.uuid4().hex[:12]}"
        attempt.mkdir(parents=True)
        return attempt

    @contextmanager
    def attempting(self, seconds_between_saves: float) -> Iterator[Path]:
        """A new attempt, which goes if the stage fails. Meanwhile `CURVES` is kept in storage."""
        attempt = self.new_attempt()
        try:
            mirror.pull_file(self.scratch / CURVES)
            with mirror.pushing([self.scratch / CURVES], seconds_between_saves):
                yield attempt
        except Exception:
            with suppress(InputError):  # The bucket may be what failed.
                mirror.remove(attempt)
            raise

    def commit(
        self,
        attempt: Path,
        seconds: float,
        notes: list[str],
        curves: dict[str, list[tuple[int, float]]],
    ) -> Result:
        follow_umask(attempt)
        manifest = {
            "format": FORMAT,
            "attempt": attempt.name,
            "files": folder_digests(attempt),
            "seconds": round(seconds, 2),
            "notes": notes,
            "curves": curves,
        }
        mirror.push(attempt)
        mirror.save_json(self.folder / "manifest.json", manifest)
        self.clear_scratch()
        return self._result(manifest, cached=False)

    def _result(self, manifest: dict[str, Any], cached: bool) -> Result:
        return Result(
            key=self.folder.name,
            folder=self.folder / manifest["attempt"],
            files=manifest["files"],
            seconds=manifest["seconds"],
            notes=tuple(manifest["notes"]),
            curves={
                name: [(step, value) for step, value in points]
                for name, points in manifest["curves"].items()
            },
            cached=cached,
        )


def fetch_inputs(digests: Mapping[Path, str]) -> None:
    """Bring earlier stages' files to this node."""
    if damaged := mirror.pull_checked(digests):
        raise StageError(
            f"{shown(damaged[0])} doesn't match its manifest."
            " Run the same command again, to make it anew."
        )


def lasting_folder(scratch: Path) -> Path:
    """Outlives the stage with this scratch folder, and is shared by all of that stage's keys."""
    return scratch.parent.parent / "kept"


def find_slot(storage: Path, stage: str, version: object, inputs: Any) -> Slot:
    key = json_digest({"version": version, "inputs": inputs})[:20]
    return Slot(storage / STAGES / stage / key)
