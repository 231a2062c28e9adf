"""The counts behind `number_precision`. A score must stay put, so this reads no context."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from flap.tables.check.numbers import Number, find_numbers
from flap.tables.check.rounding import is_fair, is_rounded
from flap.tables.table import Cell, Table
from flap.tables.values import amounts

SCORER_VERSION = 1
"""Goes up with any change to the counts, also one in `values`, `numbers` or `rounding`."""

_MOST_STATED = 8


def number_counts(table: Table, text: str) -> tuple[int, int]:
    """How many of the text's numbers the table gives, and how many numbers the text has.

    A number is given if it is a cell's amount, rounded or hedged, sign aside; if it is written in
    the title, the header or a cell; or if it is the rounded result of a simple calculation: a
    column's sum or mean, the number of rows, or the sum, difference, ratio, share or change of two
    cells of one row or column that the text states. Ordinals in words are not counted.
    """
    numbers = [n for n in find_numbers(text) if n.kind != "ordinal" or n.digits]
    if not numbers:
        return 0, 0
    found = amounts(table)
    sizes = {cell: amount.size for cell, amount in found.items() if not amount.is_label}
    written = {abs(amount.size) for amount in found.values() if amount.is_label}
    for words in {table.title, *table.header, *(table[c] for c in table.cells() if c not in found)}:
        for each in find_numbers(words):
            written.add(abs(each.size))
            if f"'{each.value:02.0f}" in words:
                written.add(each.value + (2000 if each.value < 50 else 1900))
    stated: dict[Cell, float] = {}
    missing = []
    for number in numbers:
        if abs(number.size) in written:
            continue
        cells = [cell for cell, size in sizes.items() if _says(number, size)]
        if cells:
            cell = min(cells, key=lambda cell: abs(abs(sizes[cell]) - abs(number.size)))
            stated[cell] = sizes[cell]
        else:
            missing.append(number)
    if missing:
        results = [*_of_columns(table, sizes), *_of_pairs(list(stated.items()))]
        missing = [
            number
            for number in missing
            if number.kind == "year"
            or not any(
                is_percent in (None, number.is_percent) and is_rounded(number, value)
                for value, is_percent in results
            )
        ]
    return len(numbers) - len(missing), len(numbers)


def _says(number: Number, size: float) -> bool:
    return size == number.size if number.kind == "year" else is_fair(number, size)


def _of_columns(table: Table, sizes: dict[Cell, float]) -> Iterator[tuple[float, bool | None]]:
    """Each result, and whether it is a percentage. None where it may be either."""
    yield len(table.rows), False
    columns: dict[int, list[float]] = {}
    for cell, size in sizes.items():
        columns.setdefault(cell.column, []).append(size)
    for column in columns.values():
        yield sum(column), None
        yield sum(column) / len(column), None


def _of_pairs(stated: Sequence[tuple[Cell, float]]) -> Iterator[tuple[float, bool | None]]:
    # In a text of many numbers, only neighbours are paired.
    pairs = combinations(stated, 2) if len(stated) <= _MOST_STATED else pairwise(stated)
    for (first, a), (second, b) in pairs:
        if first.row == second.row or first.column == second.column:
            yield a + b, None
            yield a - b, None
            for part, whole in ((a, b), (b, a)):
                if whole:
                    yield part / whole, False
                    yield 100 * part / whole, True
                    yield 100 * (part - whole) / whole, True
