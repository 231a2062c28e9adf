"""What a set of tables holds, and what is odd about it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from flap.tables.reading import some
from flap.tables.table import Table


def content_of(table: Table) -> object:
    """Equal for a table's copies. Not the title, which may be only its file's name."""
    return table.header, table.rows


def shared_notes(splits: Mapping[str, Sequence[Table]]) -> Iterator[str]:
    for earlier, later in combinations(splits, 2):
        known = set(map(content_of, splits[earlier]))
        if shared := [table.id for table in splits[later] if content_of(table) in known]:
            yield (
                f"Tables of {later} whose header and cells {earlier} has too: {len(shared):,}"
                f" ({some(shared, 3)})."
            )
