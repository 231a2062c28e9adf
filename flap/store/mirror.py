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


def pull_file(path: Path) -> bool:
    """Whether the file exists. A copy is always downloaded anew."""
    if not (remote := remote_of(path)):
        return path.is_file()
    if stamp := remote.stamp():
        _download(remote, path, stamp)
    return stamp is not None


def pull(path: Path) -> bool:
    """Make a copy equal to the bucket's file or folder, and say whether there is any."""
    if not (remote := remote_of(path)):
        return path.exists()
    if stamp := remote.stamp():
        if not _is_in_step(path, stamp):
            _download(remote, path, stamp)
        return True
    if not (stamps := remote.files()):
        remove(path, only_here=True)
    for name in set(_local_files(path)) - set(stamps):
        (path / name).unlink(missing_ok=True)
    stale = [name for name, stamp in stamps.items() if not _is_in_step(path / name, stamp)]
    _each(lambda name: _download(remote / name, path / name, stamps[name]), stale)
    return bool(stamps)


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
    stamps = remote.files()
    new = [name for name in _local_files(path) if not _is_in_step(path / name, stamps.get(name))]
    _each(lambda name: _upload(path / name, remote / name), new)


def save_json(path: Path, content: Any) -> None:
    write_json(path, content)
    push(path)


def remove(path: Path, *, only_here: bool = False) -> None:
    """Remove a file or a folder, if it exists."""
    if (remote := remote_of(path)) and not only_here:
        remote.delete()
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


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


def _download(remote: Remote, path: Path, stamp: Stamp) -> None:
    with draft_of(path) as draft:
        remote.download(draft)
        _mark(draft, stamp)


def _upload(path: Path, remote: Remote) -> None:
    before = path.stat().st_mtime_ns
    remote.upload(path)
    if (stamp := remote.stamp()) and path.stat().st_mtime_ns == before:
        _mark(path, stamp)


def _mark(path: Path, stamp: Stamp) -> None:
    """A copy takes its object's time, so that a later change on either side shows."""
    os.utime(path, (stamp.seconds, stamp.seconds))


def _is_in_step(path: Path, stamp: Stamp | None) -> bool:
    if stamp is None or not path.is_file():
        return False
    status = path.stat()
    return (status.st_size, status.st_mtime_ns) == (stamp.size, stamp.seconds * 10**9)


def _local_files(folder: Path) -> list[str]:
    files = (p for p in folder.rglob("*") if p.is_file() and not p.name.startswith(DRAFT_PREFIX))
    return [path.relative_to(folder).as_posix() for path in files]


def _each(function: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    with ThreadPoolExecutor(_TRANSFERS) as pool:
        return list(pool.map(function, items))
