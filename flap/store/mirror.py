"""Working copies of what is in a bucket.

`s3://BUCKET/KEY` has the path `CACHE/bucket-copies/s3/BUCKET/KEY` on every node, and the functions
here keep the two in step. For any other path they do nothing, or just what `pathlib` would.
"""

import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from stat import S_ISDIR
from typing import Any

from flap.errors import InputError
from flap.store.buckets import SCHEMES, Remote, Stamp, parse_uri
from flap.store.files import DRAFT_PREFIX, draft_of, file_digest, user_cache, write_json

# A path shows by itself that it is a copy, so it means the same in a worker as in the driver.
_MARK = "bucket-copies"
_TRANSFERS = 8


def locate(location: str | Path, cache: Path | None = None) -> Path:
    """The absolute path of a folder, or of a URI's working copy. Nothing is downloaded."""
    if remote := parse_uri(location):
        return (cache or user_cache()).resolve() / _MARK / remote.scheme / remote.key
    return Path(location).expanduser().resolve()


def remote_of(path: Path) -> Remote | None:
    for index, (mark, scheme) in enumerate(pairwise(path.parts[:-1])):
        if mark == _MARK and scheme in SCHEMES:
            return Remote(scheme, "/".join(path.parts[index + 2 :]))
    return None


def children(folder: Path) -> list[str]:
    if remote := remote_of(folder):
        return remote.children()
    return sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []


def is_file(path: Path) -> bool:
    remote = remote_of(path)
    return remote.stamp() is not None if remote else path.is_file()


def stamp(path: Path) -> Stamp | None:
    """A stored file's size and time, by the storage's clock."""
    remote = remote_of(path)
    return remote.stamp() if remote else _stamp_here(path)


def stamps(folder: Path, *, only_here: bool = False) -> dict[str, Stamp]:
    """Every file under a folder, by its relative name. Links to folders are not followed."""
    if (remote := remote_of(folder)) and not only_here:
        return remote.files()
    walk = os.walk(folder, onerror=_raise_unless_out_of_sight)
    paths = (Path(parent, name) for parent, _, names in walk for name in names)
    found = ((path.relative_to(folder).as_posix(), _stamp_here(path)) for path in paths)
    return {name: each for name, each in found if each}


def read(path: Path, start: int = 0, *, only_here: bool = False) -> bytes | None:
    """A stored file from this offset. Its copy is left alone, as a job here may be writing it."""
    if (remote := remote_of(path)) and not only_here:
        return remote.read(start)
    with (
        suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError),
        path.open("rb") as file,
    ):
        file.seek(start)
        return file.read()
    return None


def pull_if_longer(path: Path) -> None:
    """Get a log ready to be added to, on whichever machine it was last written."""
    there, here = stamp(path), _stamp_here(path)
    if there and (here is None or there.size > here.size):
        pull_file(path)


def pull_file(path: Path) -> bool:
    """Whether the file exists. A copy is always downloaded anew."""
    if not (remote := remote_of(path)):
        return path.is_file()
    if stored := remote.stamp():
        _download(remote, path, stored)
    return stored is not None


def pull(path: Path) -> bool:
    """Make a copy equal to the bucket's file or folder, and say whether there is any."""
    if not (remote := remote_of(path)):
        return path.exists()
    if stored := remote.stamp():
        if not _is_in_step(path, stored):
            _download(remote, path, stored)
        return True
    if not (listed := remote.files()):
        remove(path, only_here=True)
    for name in set(_local_files(path)) - set(listed):
        (path / name).unlink(missing_ok=True)
    stale = [name for name, stored in listed.items() if not _is_in_step(path / name, stored)]
    _each(lambda name: _download(remote / name, path / name, listed[name]), stale)
    return bool(listed)


def pull_checked(digests: Mapping[Path, str]) -> list[Path]:
    """Download the copies that lack their checksum, and give those that still do."""

    def is_sound(path: Path) -> bool:
        return path.is_file() and file_digest(path) == digests[path]

    def repair(path: Path) -> bool:
        return is_sound(path) or (pull_file(path) and is_sound(path))

    copies = [path for path in digests if remote_of(path)]
    return [path for path, sound in zip(copies, _each(repair, copies), strict=True) if not sound]


def push(path: Path) -> None:
    """Upload a file, or the files of a folder that the bucket doesn't have as they are."""
    if not (remote := remote_of(path)):
        return
    if path.is_file():
        _upload(path, remote)
        return
    listed = remote.files()
    new = [name for name in _local_files(path) if not _is_in_step(path / name, listed.get(name))]
    _each(lambda name: _upload(path / name, remote / name), new)


def save_json(path: Path, content: Any) -> None:
    write_json(path, content)
    push(path)


def remove(path: Path, *, only_here: bool = False) -> None:
    """Remove a file or a folder, if it exists."""
    if (remote := remote_of(path)) and not only_here:
        remote.delete()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_files(folder: Path, names: Iterable[str], *, only_here: bool = False) -> None:
    """Remove just these files, from the bucket or else from this disk, and any emptied folders."""
    if (remote := remote_of(folder)) and not only_here:
        _each(lambda name: (remote / name).delete(), list(names))
        if not remote.files():
            remote.delete()
        return
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents:
                (folder / parent).rmdir()
    if not stamps(folder, only_here=True):
        for parent_name, _, _ in os.walk(folder, topdown=False):
            with suppress(OSError):
                Path(parent_name).rmdir()


def copied_storages() -> list[Path]:
    """This machine's copies of buckets: each storage folder, or the bucket if it has none."""
    found = []
    for bucket in sorted((user_cache().resolve() / _MARK).glob("*/*")):
        found += sorted(path.parent for path in bucket.rglob(".stages")) or [bucket]
    return found


@contextmanager
def pushing(paths: Iterable[Path], seconds: float = 30) -> Iterator[None]:
    """Upload growing logs now and then, and at the end. A failure here ends no run."""
    copies, ended = [path for path in paths if remote_of(path)], threading.Event()

    def push_all() -> None:
        for path in copies:
            with suppress(InputError, OSError):
                push(path)

    def keep_pushing() -> None:
        while copies and not ended.wait(seconds):
            push_all()

    thread = threading.Thread(target=keep_pushing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        push_all()


def _download(remote: Remote, path: Path, stored: Stamp) -> None:
    with draft_of(path) as draft:
        remote.download(draft)
        _mark(draft, stored)


def _upload(path: Path, remote: Remote) -> None:
    before = path.stat().st_mtime_ns
    remote.upload(path)
    if (stored := remote.stamp()) and path.stat().st_mtime_ns == before:
        _mark(path, stored)


def _mark(path: Path, stored: Stamp) -> None:
    """A copy takes its object's time, so that a later change on either side shows."""
    os.utime(path, (stored.seconds, stored.seconds))


def _is_in_step(path: Path, stored: Stamp | None) -> bool:
    if stored is None or not path.is_file():
        return False
    status = path.stat()
    return (status.st_size, status.st_mtime_ns) == (stored.size, stored.seconds * 10**9)


def _raise_unless_out_of_sight(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError | PermissionError):
        raise error


def _stamp_here(path: Path) -> Stamp | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        return None if S_ISDIR(status.st_mode) else Stamp(status.st_size, int(status.st_mtime))
    return None


def _local_files(folder: Path) -> list[str]:
    files = (p for p in folder.rglob("*") if p.is_file() and not p.name.startswith(DRAFT_PREFIX))
    return [path.relative_to(folder).as_posix() for path in files]


def _each(function: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    with ThreadPoolExecutor(_TRANSFERS) as pool:
        return list(pool.map(function, items))
