"""JSON files, atomic writes and checksums."""

import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.text import read_text

DRAFT_PREFIX = ".draft-"


class NewerFormatError(InputError):
    """Unlike a damaged file, this one must not be replaced."""


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flap"


def is_full(folder: Path) -> bool:
    """Whether its disk is. Torch's errors for a failed write don't say so."""
    return folder.exists() and shutil.disk_usage(folder).free < 2**16


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write in this one's place. A reader sees the old file or the new one, whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def follow_umask(folder: Path) -> None:
    """Give all in a folder the modes of new files. safetensors and tempfile make theirs private."""
    # Python can read the umask only by changing it, for every thread. This obeys ACLs too.
    probe = folder.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}")
    probe.mkdir()
    allowed = probe.stat().st_mode & 0o777
    probe.rmdir()
    for path in (folder, *folder.rglob("*")):
        with suppress(OSError):  # Some file systems have no modes.
            mode = path.lstat().st_mode
            wanted = allowed if mode & stat.S_IXUSR else allowed & 0o666
            if mode & 0o777 != wanted and not stat.S_ISLNK(mode):
                path.chmod(mode & 0o7000 | wanted)


def write_atomically(path: Path, text: str | bytes) -> None:
    with draft_of(path) as draft, draft.open("wb") as file:
        file.write(text.encode() if isinstance(text, str) else text)
        file.flush()
        os.fsync(file.fileno())


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged JSON ({error})") from None


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """Read a JSON object whose `format` this release knows."""
    content = read_json(path)
    found = content.get("format") if isinstance(content, dict) else None
    if not isinstance(found, int):
        raise InputError(f"{path}: has no format version, so flap didn't write it")
    if found > version:
        raise NewerFormatError(
            f"{path}: format {found} is newer than this flap reads. Upgrade flap."
        )
    return content


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def folder_digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def json_digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
