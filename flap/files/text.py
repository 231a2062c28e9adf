"""A file's bytes, unpacked, and its text as editors and Windows save it."""

import io
import logging
import lzma
import re
from pathlib import Path
from typing import Any

from flap.errors import InputError

MAX_FILE_BYTES = 2**30

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CODECS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "xz": rb"\xfd7zXZ",
}
_PACKED = (".gz", ".bz2", ".zst", ".xz")
_ZIP = b"PK\x03\x04"
_BLOCK_BYTES = 2**20

log = logging.getLogger(__name__)


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending as a newline."""
    return decode_text(read_bytes(path, max_bytes), path)


def read_lines(path: Path) -> list[str]:
    """Read one item a line. An empty line stays, so that later items keep their place."""
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unpacked. The limit holds before and after unpacking."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size > max_bytes:
                raise too_large(path, max_bytes)
            content = _read_at_most(file, max_bytes, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    return decompressed(content, path, max_bytes)


def decompressed(content: bytes, path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    codec = next((name for name, mark in _CODECS.items() if re.match(mark, content)), None)
    if not codec:
        return content
    import pyarrow as pa

    try:
        if codec == "xz":  # pyarrow lacks it.
            return _read_at_most(lzma.LZMAFile(io.BytesIO(content)), max_bytes, path)
        return _read_at_most(pa.input_stream(memoryview(content), codec), max_bytes, path)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"{path}: not a whole {codec} file ({error})") from None


def unpacked_name(path: Path) -> Path:
    """The name that tells a file's format: `train.json` for `train.json.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def decode_text(content: bytes, path: str | Path) -> str:
    from charset_normalizer import from_bytes

    if content.startswith(_ZIP):
        raise InputError(f"{path}: a workbook or a ZIP file. Save it as CSV UTF-8, or unpack it.")
    # With no sample to judge, valid UTF-8 is never taken for another encoding, however odd it is.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: not text in an encoding that can be told. Save it as UTF-8.")
    if match.encoding == "cp1252":
        log.warning("%s: not UTF-8, so it is read as Windows-1252", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def too_large(path: str | Path, max_bytes: int) -> InputError:
    return InputError(f"{path}: larger than the limit of {max_bytes // 2**20:,} MiB")


def _read_at_most(stream: Any, max_bytes: int, path: Path) -> bytes:
    """In blocks: a pipe has no size to ask for, and one read would reserve the whole limit."""
    content = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        content.write(block)
        if content.tell() > max_bytes:
            raise too_large(path, max_bytes)
    return content.getvalue()
