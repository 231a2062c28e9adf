"""Claims on a name in storage: `STORAGE/.claims/`. They work alike on a disk and in a bucket.

Buckets have no locks. So a process writes a file of its own, then lists the folder, and holds the
name only if it sees no other live claim. Of two that try at once, at least one sees the other.
A claim is live while its process is, or, seen from another machine, while it is being renewed.
"""

import json
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flap.errors import InputError
from flap.store import mirror
from flap.store.files import json_digest

FORMAT = 1
CLAIMS = ".claims"
SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_RENEWALS, SECONDS_TO_EXPIRE = 1.0, 5.0, 60.0
_held_here: set[Path] = set()


@dataclass(frozen=True)
class Holder:
    path: Path
    renewed: int
    """By the storage's clock."""
    who: str
    is_running: bool | None
    """None unless its process is on this machine."""

    def is_live(self, now: float) -> bool:
        if self.is_running is None:
            return now - self.renewed < SECONDS_TO_EXPIRE
        return self.is_running


def stop_request(claim: Path) -> Path:
    """The file that asks a claim's holder to stop. No later holder heeds it."""
    return claim.with_suffix(".stop")


def holders(storage: Path, name: str, now: float | None = None) -> list[Holder]:
    """The live claims on a name. `now` is best read from the storage's clock."""
    return [each for each in _claims(storage, name) if each.is_live(now or time.time())]


class Claim:
    def __init__(self, storage: Path, name: str) -> None:
        self._storage, self._name = storage, name
        self._renewed_at, self._lock = 0.0, threading.Lock()
        self.path = self._new_path()
        self.taken_by: Holder | None = None
        """Who took over, while this process was suspended or cut off."""

    def take(self, on_wait: Callable[[Holder], None]) -> Holder | None:
        """Hold the name, or say who does. A holder that may be dead is watched until that shows."""
        first_seen: dict[Path, int] = {}
        has_waited = False
        while rivals := self._contend():
            self.release()
            self.path = self._new_path()  # So a claim that is seen twice isn't one that backs off.
            for rival in rivals:
                if rival.path not in first_seen:
                    first_seen[rival.path] = rival.renewed
                elif rival.is_running or rival.renewed > first_seen[rival.path]:
                    return rival
                elif not has_waited:
                    has_waited = True
                    on_wait(rival)
            time.sleep(random.uniform(0.05, 0.25) + has_waited * SECONDS_BETWEEN_LOOKS)
        return None

    def renew(self, *, only_if_due: bool = False) -> bool:
        """Whether the name is still ours."""
        with self._lock:
            age = time.time() - self._renewed_at  # A monotonic clock would leave out a suspension.
            if self.taken_by or (only_if_due and 0 <= age < SECONDS_BETWEEN_RENEWALS):
                return not self.taken_by
            if age < SECONDS_TO_EXPIRE / 2 and mirror.is_file(self.path):
                self._write()
            elif rivals := self._contend():
                self.taken_by = rivals[0]
                mirror.remove(self.path)
            return not self.taken_by

    def release(self) -> None:
        _held_here.discard(self.path)
        _remove(self.path)

    def _new_path(self) -> Path:
        return self._storage / CLAIMS / f"{_prefix(self._name)}{uuid.uuid4().hex[:16]}.json"

    def _contend(self) -> list[Holder]:
        """The other live claims, once ours is written. Dead ones are removed."""
        renewed_at = self._renewed_at
        self._write()
        written_at, self._renewed_at = self._renewed_at, renewed_at  # In case the listing fails.
        found = _claims(self._storage, self._name)
        now = next((each.renewed for each in found if each.path == self.path), time.time())
        for dead in (each for each in found if not each.is_live(now)):
            _remove(dead.path)
        self._renewed_at = written_at
        return [each for each in found if each.path != self.path and each.is_live(now)]

    def _write(self) -> None:
        _held_here.add(self.path)
        now, process = time.time(), os.getpid()
        where = {"host": socket.gethostname(), "machine": _machine()}
        who = {"process": process, "born": _birth(process)}
        mirror.save_json(self.path, {"format": FORMAT, "name": self._name, **where, **who})
        self._renewed_at = now


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    """Do this in a thread, about once a second. Storage that fails for a while ends no run."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            with suppress(InputError, OSError):
                work()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def watched(request: Path | None, stopping: threading.Event) -> Iterator[None]:
    """Set `stopping` once this request is in storage."""

    def look() -> None:
        if request and mirror.is_file(request):
            stopping.set()

    look()
    with repeating(look):
        yield


def _prefix(name: str) -> str:
    return f"{json_digest(name)[:16]}-"


def _remove(claim: Path) -> None:
    for path in claim, stop_request(claim):
        with suppress(InputError, OSError):  # It will expire.
            mirror.remove(path)


def _claims(storage: Path, name: str) -> list[Holder]:
    return [
        _holder(storage / CLAIMS / file, stamp.seconds)
        for file, stamp in mirror.stamps(storage / CLAIMS).items()
        if file.startswith(_prefix(name)) and file.endswith(".json")
    ]


def _holder(path: Path, renewed: int) -> Holder:
    try:
        found = json.loads(mirror.read(path) or b"")
        who, process = f"process {found['process']} on {found['host']}", int(found["process"])
        if not found["machine"] or found["machine"] != _machine():
            return Holder(path, renewed, who, None)
        if process == os.getpid():
            return Holder(path, renewed, who, path in _held_here)
        return Holder(path, renewed, who, _birth(process) == found["born"])
    except (KeyError, PermissionError, TypeError, ValueError):
        return Holder(path, renewed, "another process", None)


def _machine() -> str | None:
    """The same for processes that can see each other: of one boot, container and user."""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        container = Path("/proc/self/ns/pid").readlink().name
        return json_digest([boot, container, socket.gethostname(), os.getuid()])[:16]
    return None


def _birth(process: int) -> str | None:
    """When a live process began, which tells it from a later one with its number."""
    with suppress(OSError):
        fields = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()
        state, threads, born = fields[0], int(fields[17]), fields[19].decode()
        # The state is its first thread's. Its files and locks are held until its last one ends.
        return None if state in (b"Z", b"X") and threads <= 1 else born
    return None
