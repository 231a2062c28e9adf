"""Growing tables: training starts on a few rows and columns, and ends on whole tables.

A look-up is found far sooner among four cells than among five hundred, and costs far less.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Record
from flap.summaries.generator.table import Row

_FEWEST_ROWS, _FEWEST_COLUMNS = 3, 3


def grown_at(done: float, growth: float) -> float:
    """From 0 to 1, once the share `done` of the steps is over. At 1, tables are whole."""
    return min(1.0, done / growth) ** 2 if growth else 1.0


def grown_count(least: int, most: int, grown: float) -> int:
    """Equal steps of `grown` multiply it by equal factors."""
    return min(most, round(least * (most / least) ** grown))


def some_cells(
    rows: Sequence[Row], grown: float, rng: Random, needed: Collection[Record] = ()
) -> list[Row]:
    """Both teams and some players, in some columns, with every cell that is `needed`."""
    played = [row.name for row in rows if row.player and row.player.played]
    count = grown_count(_FEWEST_ROWS, sum(bool(row.player) for row in rows), grown)
    names = {*rng.sample(played, min(count, len(played))), *(each.entity for each in needed)}
    columns = {"NAME"}
    for attributes in PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES:
        present = [key for key in attributes if any(key in row.stats for row in rows)]
        columns.update(rng.sample(present, grown_count(_FEWEST_COLUMNS, len(present), grown)))
    # A text draws on the cities and positions. Questions and the drill don't.
    columns |= {field.key for row in rows for field in row.fields if needed and not field.record}
    # A text tells the winner from the loser by position, so the teams' rows keep their length.
    columns.update(TEAM_ATTRIBUTES if needed else ())
    return [
        _in_columns(row, columns | {each.attribute for each in needed if each.entity == row.name})
        for row in rows
        if row.name in names or not row.player
    ]


def _in_columns(row: Row, columns: Collection[str]) -> Row:
    fields = [field for field in row.fields if field.key in columns]
    stats = {key: value for key, value in row.stats.items() if key in columns}
    return Row(row.name, fields, row.player and replace(row.player, stats=stats))
