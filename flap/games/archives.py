"""A tar archive's files, read into memory. Nothing is written to disk."""

import bz2
import io
import lzma
import re
import tarfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import IO, Any, cast

from flap.errors import InputError
from flap.textfiles import MAX_FILE_BYTES

MAX_MEMBERS = 1_000

_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"BZh[1-9]": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"(?s).{257}ustar[\0 ][0 ][0\0]": lambda stream: stream,
}
_MOST_HEADER_BYTES = 2**20


def is_archive(content: bytes) -> bool:
    return any(re.match(mark, content) for mark in _OPENERS)


def unpacked(content: bytes, path: Path, suffixes: Collection[str]) -> dict[Path, bytes]:
    """The plain files with these suffixes, but for hidden ones, such as macOS adds.

    `read_bytes` has already undone gzip.
    """
    opener = next(each for mark, each in _OPENERS.items() if re.match(mark, content))
    stream = _Rationed(opener(io.BytesIO(content)))
    files: dict[Path, bytes] = {}
    try:
        with tarfile.open(fileobj=cast("IO[bytes]", stream), mode="r|") as tar:
            total = 0
            for number, member in enumerate(tar, 1):
                if number > MAX_MEMBERS:
                    raise InputError(f"{path}: holds more than the limit of {MAX_MEMBERS:,} files")
                if (total := total + max(member.size, 0)) > MAX_FILE_BYTES:
                    limit = MAX_FILE_BYTES // 2**20
                    raise InputError(f"{path}: unpacks to more than the limit of {limit:,} MiB")
                stream.ration = member.size + _MOST_HEADER_BYTES
                name = Path(member.name)
                wanted = name.suffix.lower() in suffixes and not name.name.startswith(".")
                if wanted and member.isfile() and (file := tar.extractfile(member)):
                    files[name] = file.read()
        stream.read(_MOST_HEADER_BYTES // 2)  # The checksum comes last.
    except (tarfile.TarError, OSError, EOFError, ValueError, lzma.LZMAError) as error:
        raise InputError(
            f"{path}: not a whole tar archive ({error}). If it is one packed file, unpack it."
        ) from None
    return files


class _Rationed:
    """tarfile reads a header whole, whatever size it claims, before we see the member."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.ration = _MOST_HEADER_BYTES

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        self.ration -= len(block)
        if self.ration < 0:
            raise tarfile.ReadError("a header is far too long")
        return block
