"""Models in a faster engine's format, kept in the user's cache folder."""

import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from flap.errors import InputError
from flap.store.checksums import CHECKSUMS, first_damaged, read_checksums, write_checksums
from flap.store.files import DRAFT_PREFIX, folder_digests, follow_umask, user_cache

log = logging.getLogger(__name__)


def conversions_folder() -> Path:
    return user_cache() / "ctranslate2"


def converted_model(key: str, convert: Callable[[Path], None]) -> Path:
    """The checked folder that `convert` fills. It is made again if it is missing or damaged."""
    target = conversions_folder() / key
    with conversions_locked(), suppress(OSError):
        os.utime(target)  # Pruning spares what was used a moment ago.
    if _damaged_file(target) is None:
        return target
    with conversions_locked():
        if damaged := _damaged_file(target):  # Otherwise another worker was faster.
            if (target / CHECKSUMS).exists():
                log.warning("%s is damaged, so the model is converted again.", damaged)
            _make(target, convert)
    return target


@contextmanager
def conversions_locked() -> Iterator[None]:
    from filelock import FileLock

    conversions_folder().mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with suppress(OSError):  # Some shared file systems have no locks.
            stack.enter_context(FileLock(conversions_folder() / "turn", fallback_to_soft=False))
        yield


def _damaged_file(folder: Path) -> Path | None:
    with suppress(InputError):
        if digests := read_checksums(folder):
            return first_damaged(folder, digests)
    return folder / CHECKSUMS


def _make(target: Path, convert: Callable[[Path], None]) -> None:
    draft = target.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex}")
    draft.mkdir()
    try:
        convert(draft)
        write_checksums(draft, folder_digests(draft))
        follow_umask(draft)
        if _damaged_file(target):  # Without locks, another worker may have been faster.
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)
    except OSError:
        if _damaged_file(target):
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
