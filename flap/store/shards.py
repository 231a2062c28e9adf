"""Data of any size, on a disk or in a bucket: files to read one at a time, and parts to write."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flap.errors import InputError
from flap.store import mirror
from flap.store.files import DRAFT_PREFIX, file_digest, write_atomically
from flap.store.live.claims import CLAIMS, Claim, repeating
from flap.store.locations import shown


@dataclass(frozen=True)
class Shard:
    path: Path
    name: str
    """Inside the folder that was named, or else its own."""

    def version(self) -> str:
        """It changes when the content does."""
        is_remote = mirror.remote_of(self.path)
        return str(mirror.stamp(self.path)) if is_remote else file_digest(self.path)

    @contextmanager
    def here(self) -> Iterator[Path]:
        """A bucket's file is downloaded, and removed afterwards."""
        if not (remote := mirror.remote_of(self.path)):
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="flap-shard-") as folder:
            remote.download(copy := Path(folder, self.path.name))
            yield copy


def shards_in(
    location: str | Path, say: Callable[[str], None] = lambda _: None
) -> tuple[list[Shard], bool]:
    """The file, or all under the folder but for the hidden ones, and whether it is a folder."""
    path = mirror.locate(location)
    if mirror.is_file(path):
        return [Shard(path, Path(location).name)], False
    names = sorted(mirror.stamps(path) if mirror.remote_of(path) else _names_under(path, say))
    if not names:
        raise InputError(f"{location}: no such file, or folder of files. A pipe won't do.")
    hidden = {name: part for name in names if (part := _hidden_part(name))}
    if marked := [name for name, part in hidden.items() if part[0] == "_" and part != "_SUCCESS"]:
        say(f"left out, as their names start with _: {len(marked):,}, first {marked[0]}")
    return [Shard(path / name, name) for name in names if name not in hidden], True


def _hidden_part(name: str) -> str | None:
    """Spark's marks and drafts start with _, and Excel's lock files with ~$."""
    parts = name.split("/")
    return next((p for p in parts if p.startswith((".", "_", "~$")) or p == "lost+found"), None)


def _names_under(root: Path, say: Callable[[str], None]) -> Iterator[str]:
    """Files, and hidden folders. Links are followed last, so that a folder keeps its own name."""
    waiting, seen = deque([root] if root.is_dir() else []), set[Path]()
    while waiting:
        folder = waiting.popleft()
        if folder.resolve() in seen:
            say(f"left out, as it is read under another name: {folder.relative_to(root)}")
            continue
        seen.add(folder.resolve())
        try:
            for path in sorted(folder.iterdir()):
                if _hidden_part(path.name) or not path.is_dir():
                    yield path.relative_to(root).as_posix()
                else:
                    (waiting.append if path.is_symlink() else waiting.appendleft)(path)
        except OSError as error:
            raise InputError(f"{folder}: can't be read: {error.strerror or error}") from None


class PartFolder:
    """Each file appears whole or not at all. Nothing of a bucket's stays on this machine."""

    def __init__(self, location: str | Path) -> None:
        self.path = mirror.locate(location)

    def __str__(self) -> str:
        return shown(self.path)

    def is_file(self) -> bool:
        return mirror.is_file(self.path)

    def names(self, folder: str = "") -> list[str]:
        names = mirror.children(self.path / folder)
        return [name for name in names if name != CLAIMS and not name.startswith(DRAFT_PREFIX)]

    def read(self, name: str) -> bytes | None:
        return mirror.read(self.path / name)

    def write(self, name: str, content: bytes) -> None:
        write_atomically(path := self.path / name, content)
        if mirror.remote_of(path):
            mirror.push(path)
            path.unlink()

    def remove(self, *names: str) -> None:
        for name in names:
            mirror.remove(self.path / name)

    @contextmanager
    def claimed(self, say: Callable[[str], None]) -> Iterator[None]:
        """For this process alone. What a killed one left half written is removed."""
        claim = Claim(self.path, "parts")
        if rival := claim.take(lambda holder: say(f"waiting to see if {holder.who} has ended")):
            raise InputError(f"{self}: {rival.who} is writing there")
        try:
            for draft in self.path.glob(f"{DRAFT_PREFIX}*"):
                draft.unlink()
            with repeating(lambda: claim.renew(only_if_due=True)):
                yield
        finally:
            claim.release()
            with suppress(OSError):
                (self.path / CLAIMS).rmdir()
