"""A table as the generator reads it: its title, then the best cells, row by row."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby, pairwise

from flap.models.writer.sources import Piece
from flap.tables.check.index import TableIndex
from flap.tables.job import TableInput
from flap.tables.selector.features import row_name
from flap.tables.table import Cell, Table
from flap.tables.values import Amount, amounts, name_columns, spoken

VERSION = 1
_FEWEST_FOR_EXTREMES = 3


def source_of(
    table: Table, scores: Mapping[Cell, float], chosen: Collection[Cell], settings: TableInput
) -> list[Piece]:
    """`Sales | Year: Revenue in millions | 2019: 2.43 billion (2432.3), highest | 2018: ...`

    With several columns of values, each value follows its column's name. The chosen cells are
    the last to be cut, flagged or not.
    """
    worth = {cell: score + (cell in chosen) for cell, score in scores.items()}
    shown = sorted(sorted(worth, key=lambda cell: -worth[cell])[: settings.cells])
    naming, found = name_columns(table), amounts(table) if settings.hints else {}
    columns = [column for column in range(len(table.header)) if column not in naming]
    extremes = _extremes({cell: found[cell] for cell in scores if cell in found})
    changes = _changes(table, shown) if settings.changes else {}
    heading = ", ".join(filter(None, (table.header[column] for column in naming)))
    pieces = [Piece(table.title), Piece("|")]
    if heading:
        pieces.append(Piece(f"{heading}:", naming[0] + 1))
    if len(columns) == 1:
        pieces.append(Piece(table.header[columns[0]], columns[0] + 1))
    for row, cells in groupby(shown, lambda cell: cell.row):
        own = list(cells)
        best, name = max(worth[cell] for cell in own), row_name(table, row, naming)
        pieces.append(Piece("|", worth=best))
        if name:
            is_chosen = settings.flags and any(cell in chosen for cell in own)
            pieces.append(Piece(f"{name}:", naming[0] + 1, is_chosen, best))
        for cell in own:
            text = _value(table[cell], found.get(cell))
            text += extremes.get(cell, "") + changes.get(cell, "")
            if len(columns) > 1:
                text = f"{table.header[cell.column]} {text};".lstrip()
            pieces.append(
                Piece(text, cell.column + 1, settings.flags and cell in chosen, worth[cell])
            )
    return [piece._replace(text=" ".join(piece.text.split())) for piece in pieces if piece.text]


def _value(written: str, amount: Amount | None) -> str:
    """A small model can copy a rounded number long before it can round one."""
    if amount is None:
        return written
    said = spoken(amount)
    has_same_digits = _digits(said) == _digits(written)
    has_symbol = re.search(r"[^\w\s.,%*-]", written)
    return said if has_same_digits and not has_symbol else f"{said} ({written})"


def _digits(text: str) -> str:
    return re.sub(r"\.0+$", "", re.sub(r"[^\d.]", "", text))


def _extremes(found: Mapping[Cell, Amount]) -> dict[Cell, str]:
    """The model may not see a whole column. A tie has no extreme."""
    columns = defaultdict(list)
    for cell, amount in found.items():
        columns[cell.column].append((amount.value * amount.scale, cell))
    words = {}
    for column in columns.values():
        column.sort()
        for word, ordered in (", lowest", column), (", highest", column[::-1]):
            if len(column) >= _FEWEST_FOR_EXTREMES and ordered[0][0] != ordered[1][0]:
                words[ordered[0][1]] = word
    return words


def _changes(table: Table, cells: Collection[Cell]) -> dict[Cell, str]:
    """Periods may go down the rows or across the columns, in any order."""
    index = TableIndex(table)
    row_before, column_before = (
        _periods_before(index.row_times),
        _periods_before(index.column_times),
    )
    words = {}
    for cell in cells:
        earlier = Cell(cell.row, column_before.get(cell.column, -1))
        if cell.row in row_before:
            earlier = Cell(row_before[cell.row], cell.column)
        if cell in index.values and earlier in index.values and index.size(earlier) > 0:
            change = 100 * (index.size(cell) / index.size(earlier) - 1)
            if index.size(cell) > 0 and not index.values[cell].is_percent and round(change, 1):
                words[cell] = f", {'up' if change > 0 else 'down'} {abs(change):.1f}%"
    return words


def _periods_before(times: Mapping[int, float]) -> dict[int, int]:
    """It is empty if a period comes twice, as then the rows are of several things."""
    if len(set(times.values())) < len(times):
        return {}
    return {later: earlier for earlier, later in pairwise(sorted(times, key=times.__getitem__))}
