"""Text files as editors and Windows save them."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from flap.errors import InputError

MAX_FILE_BYTES = 2**30
SEPARATORS = ",\t;|"

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"
_BLOCK_BYTES = 2**20


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read UTF-8, or what a byte-order mark names, with every line ending as a newline."""
    return decode_text(read_bytes(path, max_bytes), path)


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unpacked if it is gzip's. The limit holds before and after unpacking."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size > max_bytes:
                raise _too_large(path, max_bytes)
            content = _read_at_most(file, max_bytes, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    return _gunzipped(content, path, max_bytes)


def _gunzipped(content: bytes, path: Path, max_bytes: int) -> bytes:
    if not content.startswith(_GZIP):
        return content
    try:
        return _read_at_most(gzip.GzipFile(fileobj=io.BytesIO(content)), max_bytes, path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: not a whole gzip file ({error})") from None


def without_gz(path: Path) -> Path:
    """The name that tells a file's format: `train.json` for `train.json.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _read_at_most(stream: io.BufferedIOBase, max_bytes: int, path: Path) -> bytes:
    """In blocks: a pipe has no size to ask for, and one read would reserve the whole limit."""
    content = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        content.write(block)
        if content.tell() > max_bytes:
            raise _too_large(path, max_bytes)
    return content.getvalue()


def _too_large(path: Path, max_bytes: int) -> InputError:
    return InputError(f"{path}: larger than the limit of {max_bytes // 2**20:,} MiB")


def decode_text(content: bytes, path: str | Path) -> str:
    if content.startswith(_ZIP):
        raise InputError(f"{path}: a workbook or a ZIP file. Save it as CSV UTF-8, or unpack it.")
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path}: holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def read_lines(path: Path) -> list[str]:
    """Read one item a line. An empty line stays, so that later items keep their place."""
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def csv_rows(
    text: str,
    path: str | Path,
    separator: str,
    after_line: int = 0,
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL,
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the line on which it starts."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = islice(io.StringIO(text), after_line, None)
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = after_line + 1
    try:
        for cells in reader:
            yield line, cells
            line = after_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is unclosed or misplaced ({error})"
        ) from None
