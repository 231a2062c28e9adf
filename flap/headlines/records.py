"""The rows of a file of articles, before they mean anything."""

import re
from collections.abc import Callable
from pathlib import Path

from flap.errors import InputError
from flap.files.delimited import delimited_table, find_separator
from flap.files.json_values import json_values
from flap.files.rows import SourceRow, named_rows
from flap.files.text import read_text, unpacked_name

FORMAT_VERSION = 1
MAX_TITLE_ROWS = 10

_JSON_START = re.compile(r'\s*(\[\s*[{"\]]|\{\s*")')


def read_records(path: Path, is_text_column: Callable[[str], bool]) -> list[SourceRow]:
    """A table's header is the first row with a text column. Bare text is in the column `text`."""

    def is_header(names: list[str]) -> bool:
        # A sentence can hold ", text," too, but a header's names are all short.
        return any(map(is_text_column, names)) and all(len(name.split()) <= 6 for name in names)

    content, suffix = read_text(path), unpacked_name(path).suffix.lower()
    if not content.strip():
        return []
    is_table = suffix in (".csv", ".tsv")
    if suffix in (".json", ".jsonl", ".ndjson") or (not is_table and _JSON_START.match(content)):
        return json_records(path, content)
    if is_table or find_separator(content, lambda n: len(n) > 1 and is_header(n), MAX_TITLE_ROWS):
        if table := delimited_table(content, str(path), is_header, MAX_TITLE_ROWS):
            return list(named_rows(table, path))
        first_line = content.strip().partition("\n")[0]
        raise InputError(
            f"{path}: no header row names the column with the articles' text. The file starts "
            f"with {first_line[:80]!r}. Call that column text, or set data.columns.text=NAME."
        )
    lines = enumerate(content.split("\n"), 1)
    return [SourceRow(f"line {number}", {"text": line}) for number, line in lines if line.strip()]


def json_records(path: str | Path, content: str) -> list[SourceRow]:
    values = list(json_values(content, path, numbers_as_text=True))
    whole = values[0][1] if len(values) == 1 and values[0][0].startswith("line") else None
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
