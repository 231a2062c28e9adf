"""The rows of a file of any size, one at a time. A bad one is given as an `InputError`."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from flap.errors import InputError
from flap.files.delimited import refuse_merged_rows
from flap.files.json_values import json_value
from flap.files.rows import misfit

MAX_LINE_BYTES = 2**24
_PARQUET_BATCH = 256
_TOO_LONG = f"longer than the limit of {MAX_LINE_BYTES // 2**20} MiB a line"

Lines = Iterator[str | None]
"""None stands for a line that is too long."""
Placed = Iterator[tuple[str, Any]]
"""Rows, each after its place, such as `line 3`."""


class UnreadError(InputError):
    """It stands for a stretch of a file, which may hold any number of rows."""


def lines_of(file: IO[bytes]) -> Lines:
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


def json_lines(lines: Lines, floats_as_text: bool) -> Placed:
    for number, line in enumerate(lines, 1):
        try:
            if line is None:
                raise InputError(_TOO_LONG)
            if line.strip():
                yield f"line {number}", json_value(line.rstrip(), floats_as_text)
        except InputError as error:
            yield f"line {number}", error


def delimited_rows(lines: Lines, source: str, separator: str, header_line: int) -> Placed:
    records = _records(islice(lines, header_line - 1, None), source, separator, header_line)
    _, names = next(records)
    if isinstance(names, InputError):
        raise InputError(f"line {header_line}: {names}")
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"line {header_line}: two columns are called {repeated[0]!r}")
    for place, cells in records:
        if isinstance(cells, InputError):
            yield place, cells
        elif problem := misfit(names, cells, separator):
            yield place, InputError(problem)
        elif cells != names:
            yield place, dict(zip(names, cells, strict=False))


def _records(lines: Iterable[str | None], source: str, separator: str, start: int) -> Placed:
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
    width = 0
    while True:
        try:
            found = [(start, cells := next(reader))]
            if separator == "\t" and len(taken) > 1:
                refuse_merged_rows(cells, width, f"{source}, line {start}")
            width = width or len(cells)
        except StopIteration:
            return
        except csv.Error:
            found = []
            if separator == "\t":  # Many writers of TSV never quote.
                found = [(n, line.split("\t")) for n, line in enumerate(taken, start)]
            else:
                yield f"line {start}", _misquoted(start, start + len(taken) - 1)
        for number, cells in found:
            if any(map(str.strip, cells)):
                yield f"line {number}", [cell.strip() for cell in cells]
        start += len(taken)
        taken.clear()


def _misquoted(first: int, last: int) -> InputError:
    problem = "a quotation mark is unclosed or misplaced"
    if first == last:
        return InputError(problem)
    return UnreadError(f"{problem}, which costs the lines up to {last}")


def parquet_file_rows(path: Path) -> Placed:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(_PARQUET_BATCH, use_threads=False)
            for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
                yield f"row {number}", row
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, ValueError, OverflowError) as error:
        raise InputError(f"not a whole Parquet file ({error})") from None
