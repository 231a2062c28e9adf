"""A tar archive's files, read into memory. Nothing is written to disk."""

import io
import re
import tarfile
from collections.abc import Collection
from pathlib import Path

from flap.errors import InputError
from flap.files.text import MAX_FILE_BYTES, decompressed, too_large

MAX_MEMBERS = 1_000

_ARCHIVE = re.compile(rb"(?s)BZh[1-9]|\xfd7zXZ|.{257}ustar[\0 ][0 ][0\0]")


def is_archive(content: bytes) -> bool:
    return bool(_ARCHIVE.match(content))


def unpacked(content: bytes, path: Path, suffixes: Collection[str]) -> dict[Path, bytes]:
    """The plain files with these suffixes, but for hidden ones, such as macOS adds."""
    files: dict[Path, bytes] = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(decompressed(content, path)), mode="r:") as tar:
            total = 0
            for number, member in enumerate(tar, 1):
                if number > MAX_MEMBERS:
                    raise InputError(f"{path}: holds more than the limit of {MAX_MEMBERS:,} files")
                if (total := total + max(member.size, 0)) > MAX_FILE_BYTES:
                    raise too_large(path, MAX_FILE_BYTES)
                name = Path(member.name)
                wanted = name.suffix.lower() in suffixes and not name.name.startswith(".")
                if wanted and member.isfile() and (file := tar.extractfile(member)):
                    files[name] = file.read()
    except (tarfile.TarError, ValueError) as error:
        raise InputError(f"{path}: not a whole tar archive ({error})") from None
    return files
