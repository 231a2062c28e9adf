"""How large a table and its text may be."""

from collections.abc import Sequence

from flap.errors import InputError
from flap.tables.table import Table

MAX_TABLE_CELLS = 100_000
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 10_000
MAX_TEXT_CHARACTERS = 100_000
MAX_FILES = 100_000


def filled_out(
    where: str,
    id: str,
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    summary: str = "",
) -> Table:
    """A table whose header and short rows are filled with empty cells."""
    width = max(map(len, [header, *rows]))
    check_shape(len(rows), width, where)
    if not any(map(any, rows)):
        raise InputError(f"{where}, rows: the table has no cells under its header")
    for number, row in enumerate([(title, *header), *rows]):
        if max(map(len, row), default=0) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"{where}, {f'row {number}' if number else 'title or header'}: a cell is longer"
                f" than the limit of {MAX_CELL_CHARACTERS:,} characters"
            )
    check_text(summary, f"{where}, summary")
    names, *filled = ((*row, *[""] * (width - len(row))) for row in [header, *rows])
    return Table(id, title, names, tuple(filled), summary)


def check_shape(rows: int, columns: int, where: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{where}: {columns:,} columns, over the limit of {MAX_COLUMNS:,}")
    if rows * columns > MAX_TABLE_CELLS:
        raise InputError(
            f"{where}: {rows:,} rows of {columns:,} columns, over the limit of"
            f" {MAX_TABLE_CELLS:,} cells a table. Keep the part that the text is about."
        )


def check_text(text: str, where: object) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{where}: longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
