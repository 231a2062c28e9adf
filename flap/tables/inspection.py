"""What a set of tables holds, and what is odd about it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from statistics import median_low

from flap.tables.reading import some
from flap.tables.table import Table
from flap.tables.values import amounts


def census(tables: Sequence[Table]) -> dict[str, int]:
    rows, columns = [len(each.rows) for each in tables], [len(each.header) for each in tables]
    numbers = [len(amounts(table)) for table in tables]
    return {
        "tables": len(tables),
        "median_rows": median_low(rows),
        "most_rows": max(rows),
        "median_columns": median_low(columns),
        "most_columns": max(columns),
        "cells_with_a_number": sum(numbers),
        "empty_cells": sum(row.count("") for table in tables for row in table.rows),
        "without_numbers": numbers.count(0),
        "without_title": sum(not table.title for table in tables),
        "without_text": sum(not table.summary for table in tables),
        "repeated": len(tables) - len(set(map(content_of, tables))),
        "repeated_ids": len(tables) - len({table.id for table in tables}),
    }


def content_of(table: Table) -> object:
    """Equal for a table's copies. Not the title, which may be only its file's name."""
    return table.header, table.rows


def shared_notes(splits: Mapping[str, Sequence[Table]], split: str) -> Iterator[str]:
    """On the tables that one split shares with those before it."""
    for earlier in takewhile(split.__ne__, splits):
        known = set(map(content_of, splits[earlier]))
        if shared := [table.id for table in splits[split] if content_of(table) in known]:
            yield (
                f"Tables of {split} whose header and cells {earlier} has too: {len(shared):,}"
                f" ({some(shared, 3)})."
            )
