"""A row of features for each cell: its ranks and extremes, its place, and its names."""

import math
import re
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flap.models.selecting import Floats
from flap.tables.table import Cell, Table
from flap.tables.values import amounts, name_columns

_OF_A_LINE = (
    *("first", "last", "share_of_way", "count", "name_code", "title_words", "is_total"),
    *("has_footnote", "later", "later_facts", "earlier", "years_to_title", "year"),
)
_OF_A_RANK = ("above", "below", "share_above", "share_of_top")
FEATURE_NAMES = (
    *(f"{line}_{name}" for line in ("row", "column") for name in _OF_A_LINE),
    *(f"{name}_in_{where}" for where in ("row", "column", "table") for name in _OF_A_RANK),
    *("magnitude", "is_percent", "characters", "change_to_next_row"),
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|(?<=')\d\d\b")
_WORD = re.compile(r"\w{3,}")
_TOTAL = re.compile(r"\b(?:total|all|overall|average|world\w*|net)\b", re.IGNORECASE)
_NAME_CODES = 251


class Features(NamedTuple):
    cells: list[Cell]
    """All that aren't empty and don't name their row."""
    rows: Floats


def features_of(table: Table) -> Features:
    naming, found = name_columns(table), amounts(table)
    cells = [cell for cell in table.cells() if cell.column not in naming]
    columns = [column for column in range(len(table.header)) if column not in naming]
    of_row = _lines([row_name(table, row, naming) for row in range(len(table.rows))], table.title)
    of_column = dict(
        zip(columns, _lines([table.header[c] for c in columns], table.title), strict=True)
    )
    values = {cell: found[cell].value * found[cell].scale for cell in cells if cell in found}
    groups: dict[tuple[str, int], list[float]] = defaultdict(list)
    for cell, value in sorted(values.items(), key=lambda each: each[1]):
        for group in _groups(cell):
            groups[group].append(value)
    rows = np.full((len(cells), len(FEATURE_NAMES)), np.nan, np.float32)
    for index, cell in enumerate(cells):
        own = [*of_row[cell.row], *of_column[cell.column]]
        if (value := values.get(cell)) is not None:
            below = values.get(Cell(cell.row + 1, cell.column))
            own += [each for group in _groups(cell) for each in _rank(value, groups[group])]
            own += [math.log10(abs(value) + 1e-9), found[cell].is_percent, len(table[cell])]
            own.append(max(-1e6, min(1e6, (value - below) / abs(below))) if below else math.nan)
        rows[index, : len(own)] = own
    return Features(cells, rows)


def row_name(table: Table, row: int, naming: Sequence[int]) -> str:
    return ", ".join(filter(None, (table.rows[row][column] for column in naming)))


def _groups(cell: Cell) -> tuple[tuple[str, int], ...]:
    return ("row", cell.row), ("column", cell.column), ("table", 0)


def _rank(value: float, ascending: Sequence[float]) -> tuple[float, ...]:
    above = len(ascending) - bisect_right(ascending, value)
    largest = max(abs(ascending[0]), abs(ascending[-1]))
    return above, bisect_left(ascending, value), above / len(ascending), value / (largest or 1)


def _lines(names: Sequence[str], title: str) -> list[list[float]]:
    """The features of rows, or of columns, from their names."""
    title_words, title_year = set(_WORD.findall(title.lower())), _last_year(title)
    years = list(map(_last_year, names))
    dated = sorted(year for year in years if year)
    # A footnote often marks a forecast, and the last year without one is the present.
    facts = sorted(
        year for year, name in zip(years, names, strict=True) if year and "*" not in name
    )
    lines = []
    for place, (name, year) in enumerate(zip(names, years, strict=True)):
        words, count = set(_WORD.findall(name.lower())), len(names)
        line = [place, count - 1 - place, place / count, count]
        line.append(zlib.crc32(name.lower().encode()) % _NAME_CODES)
        line.append(len(words & title_words) / len(words) if words else math.nan)
        line += [bool(_TOTAL.search(name)), "*" in name]
        if year:
            line += [len(each) - bisect_right(each, year) for each in (dated, facts)]
            line += [bisect_left(dated, year), title_year - year if title_year else math.nan, year]
        lines.append(line + [math.nan] * (len(_OF_A_LINE) - len(line)))
    return lines


def _last_year(text: str) -> int | None:
    years = (int(year) for year in _YEAR.findall(text))
    return max(
        (year if year > 99 else year + (2000 if year < 50 else 1900) for year in years),
        default=None,
    )
