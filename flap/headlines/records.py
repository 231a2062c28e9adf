"""The rows of a file of articles, before they mean anything."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.delimited import find_separator
from flap.files.json_values import is_json, json_rows, json_values
from flap.files.rows import IsHeader, SourceRow, check_size, named_rows
from flap.files.tables import DELIMITED_SUFFIXES, opening, read_content, read_tables
from flap.files.text import unpacked_name

FORMAT_VERSION = 1
MAX_TITLE_ROWS = 10


def read_records(path: Path, is_text_column: Callable[[str], bool]) -> list[SourceRow]:
    """A table's header is the first row with a text column. Bare text is in the column `text`."""
    content, source = read_content(path), str(path)
    is_header = partial(_is_header, is_text_column)
    if isinstance(content, str):
        if not content or content.isspace():
            return []
        if is_json(content, path):
            return json_records(path, content, lambda names: any(map(is_text_column, names)))
        is_named_a_table = unpacked_name(path).suffix.lower() in DELIMITED_SUFFIXES
        if not is_named_a_table and not find_header(is_text_column, content):
            check_size(content.count("\n"), 0, source)
            lines = enumerate(content.split("\n"), 1)
            return [SourceRow(f"line {n}", {"text": line}) for n, line in lines if line.strip()]
    if tables := read_tables(content, source, is_header, MAX_TITLE_ROWS):
        return [row for table in tables for row in named_rows(table, source)]
    raise InputError(
        f"{path}: no header row names the column with the articles' text."
        f" {opening(content, source)} Call that column text, or set data.columns.text=NAME."
    )


def find_header(is_text_column: Callable[[str], bool], text: str) -> tuple[str, int] | None:
    """Its separator and its line. Lines of prose are one column, so a header needs two."""
    return find_separator(
        text, lambda names: len(names) > 1 and _is_header(is_text_column, names), MAX_TITLE_ROWS
    )


def json_records(path: str | Path, content: str, is_header: IsHeader = bool) -> list[SourceRow]:
    values = list(json_values(content, path, numbers_as_text=True))
    whole = _wrapper(values, is_header)
    if (version := whole.get("format_version", str(FORMAT_VERSION))) != str(FORMAT_VERSION):
        raise InputError(f"{path}: format version {version}, but only {FORMAT_VERSION} can be read")
    return list(json_rows(values, path, is_header))


def _wrapper(values: list[tuple[str, Any]], is_header: IsHeader) -> dict[str, Any]:
    """The object around all the rows. A row's own `format_version` is just one of its columns."""
    place, value = values[0] if len(values) == 1 else ("", None)
    if place.startswith("line") and isinstance(value, dict) and not is_header(list(value)):
        return value
    return {}


def _is_header(is_text_column: Callable[[str], bool], names: list[str]) -> bool:
    """A sentence can hold ", text," too, but a header's names are all short."""
    return any(map(is_text_column, names)) and all(len(name.split()) <= 6 for name in names)
