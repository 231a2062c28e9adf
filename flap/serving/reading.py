"""A file's rows, one at a time. A fault in one row costs no other, where the format allows."""

import codecs
import csv
import io
import lzma
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from flap.errors import InputError
from flap.files.delimited import find_separator
from flap.files.json_values import is_json, json_value, json_values
from flap.files.tables import read_content
from flap.files.text import PARQUET, WORKBOOKS, open_unpacked, unpacked_name
from flap.pipelines.predictors import Inputs

MAX_LINE_BYTES = 2**24
_FIRST_ROWS = 20
"""Among these, one must look like the task's for a file to be read row by row."""
_HEAD_BYTES, _PARQUET_BATCH = 2**16, 256
_TOO_LONG = f"longer than the limit of {MAX_LINE_BYTES // 2**20} MiB a line"

_Lines = Iterator[str | None]
"""None stands for a line that is too long."""


class Row(NamedTuple):
    place: str
    """For messages, such as `news.jsonl, line 3`."""
    content: Any
    """An `InputError` if it couldn't be read."""


def rows_of(path: Path, name: str, inputs: Inputs) -> Iterator[Row]:
    """If the rest of the file can't be read, the last row says so."""
    count = 0
    try:
        for place, content in _contents(path, inputs):
            count += 1
            yield Row(f"{name}, {place}", content)
    except (InputError, OSError, EOFError, lzma.LZMAError) as error:
        if getattr(error, "errno", None):  # The machine's fault, and not the file's.
            raise
        cause = str(error).replace(str(path), name).removeprefix(name).lstrip(",: ")
        yield Row(name, InputError(cause + ". The rest of the file is unread." * bool(count)))


def _contents(path: Path, inputs: Inputs) -> Iterator[tuple[str, Any]]:
    with open_unpacked(path) as file:
        head = file.read(4)
    if head == PARQUET and path == unpacked_name(path):
        streamed = _if_rows(_parquet_rows(path), inputs)
    elif head.startswith((PARQUET, *WORKBOOKS)) or b"\0" in head:  # ZIP, UTF-16 and such.
        content = read_content(path)
        whole = io.BytesIO(content.encode()) if isinstance(content, str) else None
        streamed = _text_rows(whole, path, inputs) if whole else None
    else:
        streamed = _text_rows(open_unpacked(path), path, inputs)
    if streamed:
        yield from streamed
    elif inputs.read:
        yield from ((f"row {number}", row) for number, row in enumerate(inputs.read(path), 1))
    else:
        raise InputError("holds no rows as JSON, JSON Lines, CSV or Parquet")


def _text_rows(file: IO[bytes], path: Path, inputs: Inputs) -> Iterator[tuple[str, Any]] | None:
    lines, first, size = _lines(file), [], 0
    for line in lines:
        first.append(line)
        if (size := size + len(line or "") + 1) > _HEAD_BYTES and len(first) > _FIRST_ROWS:
            break
    head = "".join(line[:_HEAD_BYTES] for line in first if line)
    if not head.strip() and None not in first:
        return iter(())
    if not is_json(head, path):
        return _delimited_rows(chain(first, lines), head, inputs)
    # In a file that is laid out over many lines, a later line may be JSON by itself.
    is_lines = unpacked_name(path).suffix.lower() in (".jsonl", ".ndjson")
    looked_at = _FIRST_ROWS if is_lines and not head.lstrip().startswith("[") else 1
    if streamed := _if_rows(_json_lines(chain(first, lines), inputs), inputs, looked_at):
        return streamed
    values = json_values(str(read_content(path)), path, floats_as_text=inputs.floats_as_text)
    return _if_rows(values, inputs)


def _if_rows(
    rows: Iterator[tuple[str, Any]], inputs: Inputs, looked_at: int = _FIRST_ROWS
) -> Iterator[tuple[str, Any]] | None:
    first = []
    for row in islice(rows, looked_at):
        first.append(row)
        if isinstance(row[1], Mapping) and ("pasted" in row[1] or inputs.is_row(row[1])):
            return chain(first, rows)
    return None


def _lines(file: IO[bytes]) -> _Lines:
    with io.TextIOWrapper(file, "latin-1") as lines:  # It finds any line ending, and keeps bytes.
        while line := lines.readline(MAX_LINE_BYTES):
            if len(line) < MAX_LINE_BYTES or line.endswith("\n"):
                yield _decoded(line.encode("latin-1").removeprefix(codecs.BOM_UTF8))
                continue
            while line and not line.endswith("\n"):
                line = lines.readline(MAX_LINE_BYTES)
            yield None


def _decoded(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")


def _json_lines(lines: _Lines, inputs: Inputs) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        try:
            if line is None:
                raise InputError(_TOO_LONG)
            if line.strip():
                yield f"line {number}", json_value(line.rstrip(), inputs.floats_as_text)
        except InputError as error:
            yield f"line {number}", error


def _delimited_rows(lines: _Lines, head: str, inputs: Inputs) -> Iterator[tuple[str, Any]] | None:
    def is_header(names: list[str]) -> bool:
        is_wide = len(names) > 1 or not inputs.read  # Lines of prose are one column too.
        return is_wide and inputs.is_row(dict.fromkeys(names, ""))

    if not (found := find_separator(head, is_header)):
        return None
    separator, start = found
    records = _records(islice(lines, start - 1, None), separator, start)
    _, names = next(records)
    if isinstance(names, InputError):
        raise InputError(f"line {start}: {names}")
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"line {start}: two columns are called {repeated[0]!r}")
    return ((place, _named(names, cells, separator)) for place, cells in records if cells != names)


def _records(lines: Iterable[str | None], separator: str, start: int) -> Iterator[tuple[str, Any]]:
    taken: list[str] = []

    def taking() -> Iterator[str]:
        size = 0
        for line in lines:
            size = size * bool(taken) + len(line or "")
            if line is None or size > MAX_LINE_BYTES:
                raise InputError(f"line {start}: a row is {_TOO_LONG}, or a quote is unclosed")
            taken.append(line)
            yield line

    reader = csv.reader(taking(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            found = [(start, next(reader))]
        except StopIteration:
            return
        except csv.Error:
            found = []
            if separator == "\t":  # Many writers of TSV never quote.
                found = [(n, line.split("\t")) for n, line in enumerate(taken, start)]
            else:
                lost = f", which costs the lines up to {start + len(taken) - 1}" * (len(taken) > 1)
                yield (
                    f"line {start}",
                    InputError(f"a quotation mark is unclosed or misplaced{lost}"),
                )
        for number, cells in found:
            if any(map(str.strip, cells)):
                yield f"line {number}", [cell.strip() for cell in cells]
        start += len(taken)
        taken.clear()


def _named(names: list[str], cells: Any, separator: str) -> Any:
    if isinstance(cells, InputError):
        return cells
    if any(cells[len(names) :]):
        return InputError(
            f"{len(cells)} fields, but the header has {len(names)}."
            f" Put quotes around text that holds {separator!r}."
        )
    if lacking := [name for name in names[len(cells) :] if name]:
        return InputError(f"the row ends before the field {lacking[0]!r}")
    return dict(zip(names, cells, strict=False))


def _parquet_rows(path: Path) -> Iterator[tuple[str, Any]]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(_PARQUET_BATCH, use_threads=False)
            for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
                yield f"row {number}", row
    except (pa.ArrowInvalid, ValueError, OverflowError) as error:
        raise InputError(f"not a whole Parquet file ({error})") from None
