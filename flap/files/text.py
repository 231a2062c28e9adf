"""A file's bytes, unpacked, and its text as editors and Windows save it."""

import io
import logging
import lzma
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

from flap.errors import InputError

MAX_FILE_BYTES = 2**29
"""The games of a file this large fit in 4 GB of memory."""

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CODECS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "xz": rb"\xfd7zXZ",
}
_PACKED = (".gz", ".bz2", ".zst", ".xz", ".zip")
_OF_A_DOCUMENT = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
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
    if content.startswith(WORKBOOKS[0]):
        return _unzipped(content, path, max_bytes)
    if not (codec := _codec(content)):
        return content
    import pyarrow as pa

    try:
        if codec == "xz":  # pyarrow lacks it.
            return _read_at_most(lzma.LZMAFile(io.BytesIO(content)), max_bytes, path)
        return _read_at_most(pa.input_stream(memoryview(content), codec), max_bytes, path)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"{path}: not a whole {codec} file ({error})") from None


def open_unpacked(path: Path) -> IO[bytes]:
    """For a file of any size. A ZIP file stays as it is. A damaged one raises as it is read."""
    with path.open("rb") as file:
        codec = _codec(file.read(16))
    if not codec:
        return path.open("rb")
    import pyarrow as pa

    return lzma.open(path) if codec == "xz" else io.BufferedReader(pa.input_stream(path, codec))


def _codec(start: bytes) -> str | None:
    return next((name for name, mark in _CODECS.items() if re.match(mark, start)), None)


def unpacked_name(path: Path) -> Path:
    """The name that tells a file's format: `train.json` for `train.json.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def decode_text(content: bytes, path: str | Path) -> str:
    if content.startswith((PARQUET, *WORKBOOKS, b"%PDF")):
        raise InputError(f"{path}: a workbook, a document or Parquet, where plain text is needed")
    if content.isascii() and b"\0" not in content:  # benchmarks/gpu.py reads JSON with no library.
        return _with_plain_newlines(content.decode())
    from charset_normalizer import from_bytes

    # With no sample to judge, valid UTF-8 is never taken for another encoding, however odd it is.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: not text in an encoding that can be told. Save it as UTF-8.")
    if match.encoding == "cp1252":
        log.warning("%s: not UTF-8, so it is read as Windows-1252", path)
    return _with_plain_newlines(text)


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def too_large(path: object, max_bytes: int) -> InputError:
    return InputError(f"{path}: larger than the limit of {max_bytes // 2**20:,} MiB")


def _unzipped(content: bytes, path: Path, max_bytes: int) -> bytes:
    """The one file of a ZIP archive. A workbook is such an archive too, and stays as it is."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if _OF_A_DOCUMENT.intersection(archive.namelist()):
                return content
            files = [each for each in archive.infolist() if not each.is_dir()]
            files = [each for each in files if not Path(each.filename).name.startswith(".")]
            if len(files) != 1:
                raise InputError(f"{path}: a ZIP file of {len(files)} files, not one. Unpack it.")
            if files[0].file_size > max_bytes:
                raise too_large(path, max_bytes)
            with archive.open(files[0]) as file:
                return _read_at_most(file, max_bytes, path)
    except ZIP_ERRORS as error:
        raise InputError(f"{path}: not a whole workbook or ZIP file ({error})") from None


def _read_at_most(stream: Any, max_bytes: int, path: Path) -> bytes:
    """In blocks: a pipe has no size to ask for, and one read would reserve the whole limit."""
    content = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        content.write(block)
        if content.tell() > max_bytes:
            raise too_large(path, max_bytes)
    return content.getvalue()
