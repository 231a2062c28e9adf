"""A table with a title, and perhaps a text about it."""

from dataclasses import dataclass
from typing import NamedTuple


class Cell(NamedTuple):
    """A place in `Table.rows`, counted from zero."""

    row: int
    column: int


@dataclass(frozen=True)
class Table:
    """Cells are kept as they were written.

    Args:
        id: Its name in messages and outputs.
        title: What it shows, with any unit, as in "Revenue (in million euros)".
        header: The columns' names.
        rows: Each is as long as the header.
        summary: A text about it, to learn from or to score against.
    """

    id: str
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    summary: str = ""

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell.row][cell.column]

    def cells(self) -> list[Cell]:
        """Those that aren't empty, row by row."""
        return [
            Cell(row, column)
            for row, texts in enumerate(self.rows)
            for column, text in enumerate(texts)
            if text
        ]
