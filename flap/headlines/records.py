"""The rows of a CSV, TSV, JSON, JSON Lines or plain text file, before they mean anything."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from flap.errors import InputError
from flap.textfiles import MAX_FILE_BYTES, SEPARATORS, csv_rows, read_text, without_gz

FORMAT_VERSION = 1
MAX_TITLE_ROWS = 10

_JSON_START = re.compile(r'\s*(\[\s*[{"\]]|\{\s*")')


class SourceRow(NamedTuple):
    place: str  # Such as "line 3", for messages.
    cells: dict[str, object]


def read_records(path: Path, is_text_column: Callable[[str], bool]) -> list[SourceRow]:
    """A table's header is the first row with a text column. Bare text is in the column `text`."""
    content, suffix = read_text(path), without_gz(path).suffix.lower()
    if not content.strip():
        return []
    is_table = suffix in (".csv", ".tsv")
    if suffix in (".json", ".jsonl", ".ndjson") or (not is_table and _JSON_START.match(content)):
        return json_records(path, content)
    csv.field_size_limit(MAX_FILE_BYTES)
    header = _find_header(content, is_text_column)
    if header and (is_table or len(header.names) > 1):
        return _table_records(path, content, header)
    if is_table:
        first_line = content.strip().partition("\n")[0]
        raise InputError(
            f"{path}: no header row names the column with the articles' text. The file starts "
            f"with {first_line[:80]!r}. Call that column text, or set data.columns.text=NAME."
        )
    lines = enumerate(content.split("\n"), 1)
    return [SourceRow(f"line {number}", {"text": line}) for number, line in lines if line.strip()]


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _find_header(content: str, is_text_column: Callable[[str], bool]) -> _Header | None:
    lines = (pair for pair in enumerate(io.StringIO(content), 1) if pair[1].strip())
    headers = []
    for number, line in islice(lines, MAX_TITLE_ROWS + 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip() for cell in cells]
            # A sentence can hold ", text," too, but a header's names are all short.
            if any(map(is_text_column, names)) and all(len(name.split()) <= 6 for name in names):
                headers.append(_Header(number, separator, names))
    # A title such as "News" is no header when a wider one follows.
    return next((h for h in headers if sum(map(bool, h.names)) > 1), next(iter(headers), None))


def _table_records(path: Path, content: str, header: _Header) -> list[SourceRow]:
    names = header.names
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, line {header.line}: two columns are called {repeated[0]!r}")
    try:
        rows = list(csv_rows(content, path, header.separator, header.line))
    except InputError:
        if header.separator != "\t":
            raise
        # Many TSV writers never quote, so a quotation mark is just text.
        rows = list(csv_rows(content, path, header.separator, header.line, csv.QUOTE_NONE))
    records = []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} fields, but the header has {len(names)}. "
                f"Put quotes around text that holds {header.separator!r}."
            )
        if not any(cell.strip() for cell in cells) or [cell.strip() for cell in cells] == names:
            continue
        if lacking := [name for name in names[len(cells) :] if name]:
            raise InputError(f"{path}, line {line}: the row ends before the field {lacking[0]!r}")
        records.append(SourceRow(f"line {line}", dict(zip(names, cells, strict=False))))
    return records


def json_records(path: str | Path, content: str) -> list[SourceRow]:
    values = list(_json_values(path, content))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict):
        if whole.get("format_version", str(FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise InputError(
                f"{path}: format version {whole['format_version']}, "
                f"but only {FORMAT_VERSION} can be read"
            )
        whole = next((whole[key] for key in ("articles", "data") if key in whole), None)
    if isinstance(whole, list):
        values = [(f"row {number}", item) for number, item in enumerate(whole, 1)]
    records = []
    for place, item in values:
        if not isinstance(item, dict | str):
            raise InputError(f"{path}, {place}: expected an object or an article's text")
        records.append(SourceRow(place, item if isinstance(item, dict) else {"text": item}))
    return records


def _json_values(path: str | Path, content: str) -> Iterator[tuple[str, object]]:
    """The file's one value, or its values one after another. Numbers keep their spelling."""

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        cells = dict(pairs)
        if len(cells) < len(pairs):
            name = Counter(name for name, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{path}: an object has the field {name!r} twice")
        return cells

    decoder = json.JSONDecoder(
        parse_int=str,
        parse_float=str,
        parse_constant=lambda _: None,
        object_pairs_hook=without_repeats,
    )
    visible = re.compile(r"\S")
    start, end, line = 0, 0, 1
    while found := visible.search(content, end):
        line += content.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {error.lineno}, column {error.colno}: not JSON ({error.msg})"
            ) from None
        except RecursionError:
            raise InputError(f"{path}, line {line}: JSON nested too deeply") from None
        yield f"line {line}", value
