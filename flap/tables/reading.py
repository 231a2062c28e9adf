"""Tables from a file or a folder, and the one form in which flap stores them."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.grids import read_grids
from flap.files.json_values import is_json, json_values
from flap.files.markup import plain_text
from flap.files.tables import Content, as_content, parquet_rows, read_content, within_memory
from flap.files.text import PARQUET, read_text, unpacked_name
from flap.store.files import write_atomically
from flap.tables.formats.folders import left_out, table_files, text_beside
from flap.tables.formats.grids import grid_table, is_a_note
from flap.tables.formats.limits import check_text
from flap.tables.formats.records import FIELDS, is_table_record, record_tables
from flap.tables.table import Table

log = logging.getLogger(__name__)


def read_tables(path: str | Path) -> list[Table]:
    """Read general tables.

    Args:
        path: JSON Lines, JSON or Parquet with `id`, `title`, `header`, `rows` and `summary`; a
            CSV file or a workbook, whose text is beside it in NAME.txt or NAME.md; or a folder
            of any of those.

    Returns:
        The tables, in the order of their files' names.
    """
    path = Path(path).expanduser()
    files = table_files(path)
    if path.is_dir() and (others := left_out(path, files)):
        log.warning("%s: left out, as neither a table nor a table's text: %s", path, some(others))
    return [table for file in files for table in tables_in(read_content(file), file)]


def tables_in(content: Content, path: Path) -> list[Table]:
    """The tables of a file that has been read."""
    with within_memory(path):
        records = table_records(content, path)
        if records is None:
            return _with_texts(_grid_tables(content, path), path)
        unread: dict[str, None] = {}
        tables = list(record_tables(records, path, unread))
    if not tables:
        raise InputError(f"{path}: has no tables")
    if unread:
        log.warning("%s: fields left out: %s. A table has %s.", path, some(unread), some(FIELDS))
    return tables


def tables_in_text(text: str, source: str) -> list[Table]:
    """Pasted text, which has no name for a title, and no file beside it."""
    content = as_content(text.encode(errors="replace"), source)
    if (records := table_records(content, Path(source))) is not None:
        return list(record_tables(records, source, {}))
    return [grid_table(grid.lines, source, "1", "") for grid in read_grids(content, source)]


def table_records(content: Content, path: Path) -> Iterable[tuple[str, Any]] | None:
    """The objects of JSON, or the rows of Parquet with a table in each. None for other files."""
    if isinstance(content, str):
        return json_values(content, path, "table", True) if is_json(content, path) else None
    if not content.startswith(PARQUET):
        return None
    rows = parquet_rows(content, str(path))
    first = list(islice(rows, 1))
    return chain(first, rows) if first and is_table_record(first[0].cells) else None


def has_table_records(path: Path) -> bool:
    """Whether it is JSON or Parquet whose first record is meant as a table."""
    try:
        records = table_records(read_content(path), path) or ()
        return any(is_table_record(record) for _, record in islice(records, 1))
    except InputError:
        return False


def write_tables(path: str | Path, tables: Iterable[Table]) -> None:
    """Write tables as JSON Lines. Equal tables give equal bytes.

    Args:
        path: The file.
        tables: The tables to write.
    """
    records = []
    for table in tables:
        if not isinstance(table, Table):
            raise InputError(f"expected a flap.Table, not {type(table).__name__}")
        records.append({name: getattr(table, name) for name in FIELDS} | {"id": str(table.id)})
    lines = (json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)
    write_atomically(Path(path).expanduser(), "".join(lines))


def read_whole_text(path: Path) -> str:
    """One table's text, without Markdown's marks."""
    text = read_text(path)
    check_text(text, path)
    return (plain_text(text).text if path.suffix.lower() == ".md" else text).strip()


def some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + f" and {len(listed) - most:,} more" * (len(listed) > most)


def _grid_tables(content: Content, path: Path) -> list[Table]:
    stem = unpacked_name(path).stem.encode(errors="replace").decode()
    grids = read_grids(content, str(path))
    if not grids:
        raise InputError(f"{path}: is empty")
    notes = [grid for grid in grids if is_a_note(grid.lines)]
    if 0 < len(notes) < len(grids):
        names = some(repr(grid.name) for grid in notes)
        log.warning("%s: left out, as they hold notes and no table: %s", path, names)
        grids = [grid for grid in grids if grid not in notes]
    title = " ".join(stem.replace("_", " ").split())
    if len(grids) == 1:
        return [grid_table(grids[0].lines, str(path), stem, title)]
    return [
        grid_table(lines, f"{path}, {name!r}", f"{stem}/{name}", f"{title}, {name}")
        for name, lines in grids
    ]


def _with_texts(tables: Sequence[Table], path: Path) -> list[Table]:
    if not (file := text_beside(path)):
        return list(tables)
    texts = [read_whole_text(file)]
    if len(tables) > 1:
        texts = [line.strip() for line in texts[0].split("\n") if line.strip()]
    if len(texts) != len(tables):
        raise InputError(
            f"{file}: {len(texts):,} lines for the {len(tables):,} tables of {path.name}."
            " Write each table's text on one line."
        )
    return [replace(table, summary=text) for table, text in zip(tables, texts, strict=True)]
