"""Temporary folders that a later run removes, if their own run was killed."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _LOCK = "flap-", "flap.lock"


@contextmanager
def private_folder(parent: str | None = None) -> Iterator[Path]:
    """Its lock tells a folder in use from an abandoned one."""
    _clear_abandoned(Path(parent or tempfile.gettempdir()))
    with tempfile.TemporaryDirectory("", _PREFIX, parent, ignore_cleanup_errors=True) as name:
        draft = Path(name, "draft")
        with draft.open("w") as lock:
            with suppress(OSError):  # Where locks don't work, the folder is never cleared.
                fcntl.flock(lock, fcntl.LOCK_EX)
                draft.rename(draft.with_name(_LOCK))
            yield Path(name)


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / _LOCK).open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
