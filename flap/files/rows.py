"""A table's rows, whichever format they came in."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from flap.errors import InputError

IsHeader = Callable[[list[str]], bool]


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
        if any(cells[len(names) :]):
            raise InputError(
                f"{source}, {place}: {len(cells)} fields, but the header has {len(names)}. "
                f"Put quotes around text that holds {table.separator!r}."
            )
        if strict and (lacking := [name for name in names[len(cells) :] if name]):
            raise InputError(f"{source}, {place}: the row ends before the field {lacking[0]!r}")
        if cells != names:
            yield SourceRow(place, dict(zip(names, cells, strict=False)))
