"""A file's rows, one at a time. A fault in one row costs no other, where the format allows."""

import io
import logging
import lzma
from collections.abc import Iterator, Mapping
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

from flap.errors import InputError
from flap.files.delimited import find_separator
from flap.files.ids import id_of
from flap.files.json_values import TOO_DEEP, is_json, is_too_deep, json_values
from flap.files.streams import (
    Lines,
    Placed,
    UnreadError,
    delimited_rows,
    json_lines,
    lines_of,
    parquet_file_rows,
)
from flap.files.tables import DELIMITED_SUFFIXES, read_content
from flap.files.text import PARQUET, WORKBOOKS, open_unpacked, unpacked_name
from flap.pipelines.predictors import BadRowError, Inputs

_FIRST_ROWS = 20
"""Among these, one must look like the task's for a file to be read row by row."""
_HEAD_BYTES = 2**16

log = logging.getLogger(__name__)


class Row(NamedTuple):
    place: str
    """For messages, such as `news.jsonl, line 3`."""
    content: Any
    """An `InputError` if it couldn't be read."""


def rows_of(path: Path, name: str, inputs: Inputs) -> Iterator[Row]:
    """If the rest of the file can't be read, the last row is an `UnreadError`."""
    count = 0
    try:
        for place, content in _contents(path, name, inputs):
            count += 1
            yield Row(f"{name}, {place}", _unless_too_deep(content))
    except (InputError, OSError, EOFError, lzma.LZMAError) as error:
        if getattr(error, "errno", None):  # The machine's fault, and not the file's.
            raise
        cause = str(error).replace(str(path), name).removeprefix(name).lstrip(",: ")
        yield Row(name, UnreadError(cause + ". The rest of the file is unread." * bool(count)))


def _unless_too_deep(content: Any) -> Any:
    if not is_too_deep(content):
        return content
    own = id_of(content)
    return BadRowError(TOO_DEEP, None if isinstance(own, dict | list) else own)


def _contents(path: Path, name: str, inputs: Inputs) -> Placed:
    with open_unpacked(path) as file:
        head = file.read(4)
    if head == PARQUET and path == unpacked_name(path):
        streamed = _if_rows(parquet_file_rows(path), inputs)
    elif head.startswith((PARQUET, *WORKBOOKS)) or b"\0" in head:  # ZIP, UTF-16 and such.
        content = read_content(path)
        whole = io.BytesIO(content.encode()) if isinstance(content, str) else None
        streamed = _text_rows(whole, path, name, inputs) if whole else None
    else:
        streamed = _text_rows(open_unpacked(path), path, name, inputs)
    if streamed:
        yield from streamed
    elif inputs.read:
        yield from ((f"row {number}", row) for number, row in enumerate(inputs.read(path), 1))
    else:
        raise InputError("holds no rows as JSON, JSON Lines, CSV or Parquet")


def _text_rows(file: IO[bytes], path: Path, name: str, inputs: Inputs) -> Placed | None:
    lines, first, size = lines_of(file), [], 0
    for line in lines:
        first.append(line)
        if (size := size + len(line or "") + 1) > _HEAD_BYTES and len(first) > _FIRST_ROWS:
            break
    head = "".join(line[:_HEAD_BYTES] for line in first if line)
    if not head.strip() and None not in first:
        return iter(())
    if is_json(head, path):
        return _json_rows(chain(first, lines), head, path, inputs)
    if not (header := _header(head, inputs)):
        return None
    if header[1] > 1 and unpacked_name(path).suffix.lower() not in DELIMITED_SUFFIXES:
        log.warning("%s: line %d is read as a header, and all above it as titles", name, header[1])
    return delimited_rows(chain(first, lines), name, *header)


def _header(head: str, inputs: Inputs) -> tuple[str, int] | None:
    def is_header(names: list[str]) -> bool:
        is_wide = len(names) > 1 or not inputs.read  # Lines of prose are one column too.
        return is_wide and inputs.is_row(dict.fromkeys(names, ""))

    return inputs.find_header(head) if inputs.find_header else find_separator(head, is_header)


def _json_rows(lines: Lines, head: str, path: Path, inputs: Inputs) -> Placed | None:
    rows = json_lines(lines, inputs.floats_as_text)
    first = list(islice(rows, _FIRST_ROWS))
    values = [value for _, value in first]
    is_named_lines = unpacked_name(path).suffix.lower() in (".jsonl", ".ndjson")
    if _are_lines(values) or (is_named_lines and not head.lstrip().startswith("[")):
        # In an object that is laid out over many lines, a text may be alone on its line.
        looked_at = values if _are_lines(values) else [v for v in values if isinstance(v, dict)]
        if any(_is_row(value, inputs) for value in looked_at):
            return chain(first, rows)
    del first, values  # One line may be the whole file.
    text = str(read_content(path))
    return _if_rows(
        json_values(text, path, floats_as_text=inputs.floats_as_text, goes_on=True), inputs
    )


def _are_lines(values: list[Any]) -> bool:
    """JSON that is laid out has no whole first line, and no two whole lines in a row."""
    whole = [isinstance(value, dict | str) for value in values]
    return any(map(all, pairwise([True, *whole])))


def _if_rows(rows: Placed, inputs: Inputs) -> Placed | None:
    first = []
    for row in islice(rows, _FIRST_ROWS):
        first.append(row)
        if _is_row(row[1], inputs):
            return chain(first, rows)
    return None


def _is_row(value: Any, inputs: Inputs) -> bool:
    fields = {"text": value} if isinstance(value, str) else value
    return isinstance(fields, Mapping) and ("pasted" in fields or inputs.is_row(fields))
