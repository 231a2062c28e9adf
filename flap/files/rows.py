"""A table's rows, whichever format they came in. Every cell is text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from flap.errors import InputError
from flap.files.text import MAX_FILE_BYTES, too_large

MAX_ROWS = 1_000_000
MAX_CELLS = 30_000_000

IsHeader = Callable[[list[str]], bool]

# The fields of these objects need no prefix to be understood.
_GROUPS = frozenset({"stats", "statistics"})
_DEEPEST_FIELD = 3
_SPREADSHEET_EPOCH = datetime(1899, 12, 31)


class Line(NamedTuple):
    place: str  # Such as "line 3", for messages.
    cells: list[str]


class SourceRow(NamedTuple):
    place: str
    cells: dict[str, Any]


class Table(NamedTuple):
    titles: list[Line]
    header: Line
    rows: list[Line]
    separator: str = ","


def named_rows(table: Table, source: object, strict: bool = True) -> Iterator[SourceRow]:
    """Cells by their columns' names. If `strict`, no name repeats and no row ends early."""
    names = table.header.cells
    if strict and (repeated := [name for name in names if name and names.count(name) > 1]):
        raise InputError(f"{source}, {table.header.place}: two columns are called {repeated[0]!r}")
    for place, cells in table.rows:
        if problem := misfit(names, cells, table.separator, strict):
            raise InputError(f"{source}, {place}: {problem}")
        if cells != names:
            yield SourceRow(place, dict(zip(names, cells, strict=False)))


def misfit(names: list[str], cells: list[str], separator: str, strict: bool = True) -> str | None:
    """Why these cells can't be a row under that header."""
    if any(cells[len(names) :]):
        return (
            f"{len(cells)} fields, but the header has {len(names)}. "
            f"Put quotes around text that holds {separator!r}."
        )
    if strict and (lacking := [name for name in names[len(cells) :] if name]):
        return f"the row ends before the field {lacking[0]!r}"
    return None


def table_of(records: Iterable[SourceRow], source: object) -> Table:
    """The header has every record's fields. An inner object's are named as in `team.name`."""
    names: dict[str, None] = {}

    def lines() -> Iterator[Line]:
        for place, record in records:
            cells = dict(_flattened(record))
            names.update(dict.fromkeys(cells))
            yield Line(place, [cell_text(cells.get(name)) for name in names])

    rows = within_limits(lines(), source)
    check_size(len(rows), len(rows) * len(names), source)
    for row in rows:
        row.cells.extend([""] * (len(names) - len(row.cells)))
    return Table([], Line("the fields' names", [name.strip() for name in names]), rows)


def within_limits(lines: Iterable[Line], source: object) -> list[Line]:
    """The lines, with their cells stripped. Equal cells share one string, to save memory."""
    kept: list[Line] = []
    cells = characters = 0
    for place, row in lines:
        kept.append(Line(place, list(map(sys.intern, map(str.strip, row)))))
        cells += len(row)
        check_size(len(kept), cells, source)
        if (characters := characters + sum(map(len, row))) > MAX_FILE_BYTES:
            raise too_large(source, MAX_FILE_BYTES)
    return kept


def check_size(rows: int, cells: int, source: object) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{source}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
    if cells > MAX_CELLS:
        raise InputError(
            f"{source}: more than the limit of {MAX_CELLS:,} cells, counting empty ones."
            " Remove stray cells and unused columns, or split the file."
        )


def cell_text(value: object) -> str:
    """A typed cell, as a CSV would spell it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, datetime) and value.year == 1900:  # A spreadsheet's 38:12, shown as 14:12.
        value = value.replace(tzinfo=None) - _SPREADSHEET_EPOCH
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, timedelta):
        seconds = round(value.total_seconds())
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, bytes):  # Some writers of Parquet don't mark their strings as text.
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def _flattened(
    record: Mapping[str, Any], prefix: str = "", depth: int = 1
) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST_FIELD:
            inner = prefix if name.lower() in _GROUPS else f"{prefix}{name}."
            yield from _flattened(value, inner, depth + 1)
        else:
            yield prefix + name, value
