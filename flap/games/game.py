"""A basketball game: two line scores, a box score, and perhaps a summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

PLAYER_ATTRIBUTES = tuple(
    f"PLAYER-{column}"
    for column in (
        *("MIN", "PTS", "FGM", "FGA", "FG_PCT", "FG3M", "FG3A", "FG3_PCT", "FTM", "FTA", "FT_PCT"),
        *("OREB", "DREB", "REB", "AST", "TO", "STL", "BLK", "PF"),
    )
)
TEAM_ATTRIBUTES = tuple(
    f"TEAM-{column}"
    for column in (
        *("PTS", "PTS_QTR1", "PTS_QTR2", "PTS_QTR3", "PTS_QTR4", "FG_PCT", "FG3_PCT", "FT_PCT"),
        *("REB", "AST", "TOV", "WINS", "LOSSES"),
    )
)
EXTRA_TEAM_ATTRIBUTES = tuple(
    f"TEAM-{column}"
    for column in (
        *("BLK", "STL", "OREB", "DREB", "FGA", "FGM", "FG3A", "FG3M", "FTA", "FTM"),
        *("PTS_HALF-FIRST", "PTS_HALF-SECOND", "PTS_QTR-1to3", "PTS_QTR-2to4"),
        *("PTS_HALF_DIFF-FIRST", "PTS_HALF_DIFF-SECOND"),
        *(f"PTS_QTR_DIFF-{quarter}" for quarter in ("FIRST", "SECOND", "THIRD", "FOURTH")),
        *("PTS_TOTAL_DIFF", "PTS_SUM-START", "PTS_SUM-BENCH"),
    )
)
"""RW-FG's additions to a line score. They are in `Team.stats`, but are no records."""

STARTER = "starter"
"""The position of a starter, where the file doesn't say which it was."""


class Record(NamedTuple):
    """One numeric cell.

    Attributes:
        entity: A player's full name, or a team's name without its city.
        attribute: Its column, such as `PLAYER-PTS` or `TEAM-REB`.
        value: Its number.
    """

    entity: str
    attribute: str
    value: int


@dataclass(frozen=True)
class Team:
    """One team's line score.

    Attributes:
        name: Without the city, such as `Herons`.
        city: Empty if the file doesn't give it.
        home: Whether it is the game's `home`.
        stats: By attribute. It always has `TEAM-PTS`. What the file doesn't give is absent.
        alias: An abbreviation, such as BOS.
    """

    name: str
    city: str
    home: bool
    stats: Mapping[str, int]
    alias: str | None = None

    @property
    def full_name(self) -> str:
        return f"{self.city} {self.name}".strip()


@dataclass(frozen=True)
class Player:
    """One row of a box score.

    Attributes:
        name: His full name.
        home: Whether he plays for the game's `home`.
        position: A starter's `F`, `C`, `G` or `STARTER`. None for the bench, or if unknown.
        stats: By attribute. Empty if he didn't play. Otherwise it has at least `PLAYER-PTS`.
    """

    name: str
    home: bool
    position: str | None
    stats: Mapping[str, int]

    @property
    def played(self) -> bool:
        return bool(self.stats)


@dataclass(frozen=True)
class Game:
    """A basketball game.

    Attributes:
        home: The home team's line score.
        visitor: The other team's.
        players: The rows of both teams.
        day: The date, if known.
        summary: A person's text about it, to learn from or to score against.
        arena: Where it was played, if the file says.
        home_known: If False, `home` and `visitor` only tell the sides apart.
    """

    home: Team
    visitor: Team
    players: tuple[Player, ...]
    day: date | None = None
    summary: str | None = None
    arena: str | None = None
    home_known: bool = True

    @property
    def starters_known(self) -> bool:
        """If False, a player without a position may have started."""
        return any(player.position for player in self.players)

    @property
    def teams(self) -> tuple[Team, Team]:
        """The winner, then the loser. The home team is first in a tie."""
        if self.visitor.stats["TEAM-PTS"] > self.home.stats["TEAM-PTS"]:
            return self.visitor, self.home
        return self.home, self.visitor

    def roster(self, team: Team) -> list[Player]:
        """A team's players by points, then minutes, with those who didn't play last."""
        return sorted(
            (player for player in self.players if player.home == team.home),
            key=lambda player: (
                -player.stats.get("PLAYER-PTS", -1),
                -player.stats.get("PLAYER-MIN", -1),
                player.name,
            ),
        )

    def records(self) -> list[Record]:
        """Every numeric cell: both line scores, then each roster, the winner's first."""
        rows: list[Team | Player] = [*self.teams]
        rows += [player for team in self.teams for player in self.roster(team)]
        return [
            Record(row.name, attribute, row.stats[attribute])
            for row in rows
            for attribute in (TEAM_ATTRIBUTES if isinstance(row, Team) else PLAYER_ATTRIBUTES)
            if attribute in row.stats
        ]
