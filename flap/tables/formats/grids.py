"""A table as a CSV file or a sheet: any title rows, the header, then the rows."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from flap.errors import InputError
from flap.files.delimited import MAX_TITLE_ROWS
from flap.files.rows import Line
from flap.tables.formats.limits import filled_out
from flap.tables.table import Table

_NUMBER = re.compile(r"[^\w]{0,3}\d[\d.,' ]*[^\w]{0,2}")
_MISSING = re.compile(r"(?i)nan|none|null|unknown|missing|not \w+|no data|tb[acd]|.*\d.*")
_YEAR = re.compile(r"(?:19|20)\d\d")

log = logging.getLogger(__name__)


def grid_table(lines: Sequence[Line], source: str, id: str, default_title: str) -> Table:
    """`lines` are those that aren't empty."""
    if len(lines) < 2:
        raise InputError(f"{source}: a table needs a header and at least one row under it")
    rows = _without_margins([line.cells for line in lines])
    at = _header_row(rows)
    title = " ".join(", ".join(filter(None, row)) for row in rows[:at]).removeprefix("#").strip()
    header, *body = rows[at:]
    if {"header", "rows"} <= {name.lower() for name in header}:
        raise InputError(
            f"{source}: has a table in each row. Save those as JSON Lines or Parquet, since a"
            " CSV file or a sheet is one table."
        )
    places = [line.place for line in lines[at + 1 :]]
    longer = [place for place, row in zip(places, body, strict=True) if len(row) > len(header)]
    if longer:
        log.warning(
            "%s, %s: more cells than the header has names, so a column has no name. If a cell"
            " such as 1,250 was split, put quotes around it.",
            source,
            longer[0],
        )
    # A printed table repeats its header on each page.
    body = [row for row in body if row != header]
    return filled_out(source, id, title or default_title, header, body)


def is_a_note(lines: Sequence[Line]) -> bool:
    """A cover sheet, say: a single line, or lines of words in one column."""
    filled = [list(filter(None, line.cells)) for line in lines]
    return len(lines) < 2 or all(len(row) == 1 and _are_names(row) for row in filled)


def _without_margins(rows: list[list[str]]) -> list[list[str]]:
    """Without the empty columns on the left, or the empty cells that end a row."""
    filled = [[column for column, cell in enumerate(row) if cell] for row in rows]
    # A title may stand in the corner, beside a table that starts further right.
    left = min((each[0] for each in filled if len(each) > 1), default=None)
    if left is None:
        left = min(each[0] for each in filled)
    return [row[min(left, each[0]) : each[-1] + 1] for row, each in zip(rows, filled, strict=True)]


def _header_row(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    usual = max(widths, key=lambda width: (widths[width], width))
    top = rows[: min(MAX_TITLE_ROWS + 1, len(rows) - 1)]
    first = next((n for n, row in enumerate(top) if len(row) > 1), 0)
    if _is_full(rows[first], usual):
        return first + _is_a_split_title(rows[first:])
    # A title with a comma, or a note such as "Currency: EUR", looks like a short row.
    full = next((n for n, row in enumerate(top) if _is_full(row, usual)), None)
    return full if full is not None and _are_names(rows[full]) else first


def _is_a_split_title(rows: Sequence[Sequence[str]]) -> bool:
    """Above two columns, a title with one comma is as wide as the header that follows it."""
    if len(rows) < 4 or any(len(row) != 2 for row in rows):
        return False
    is_a_heading = re.search(r"[^\W\d]{3}", rows[1][1]) and not _MISSING.fullmatch(rows[1][1])
    return bool(is_a_heading) and all(_NUMBER.fullmatch(row[1]) for row in rows[2:])


def _is_full(row: Sequence[str], width: int) -> bool:
    """The header's corner may be empty."""
    return len(row) >= width and 2 * sum(map(bool, row)) >= width


def _are_names(row: Sequence[str]) -> bool:
    return all(_YEAR.fullmatch(cell) or not _NUMBER.fullmatch(cell) for cell in row)
