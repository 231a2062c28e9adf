"""What a season tells of one game: its past, and of the future only fixtures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from flap.games.game import Team


class Fixture(NamedTuple):
    """A game to come.

    Attributes:
        day: Its date.
        opponent: The other team's name, without its city.
        opponent_city: Empty if the files don't give it.
        home: Whether the team is at home. None if the files don't say.
    """

    day: date
    opponent: str
    opponent_city: str
    home: bool | None


class Result(NamedTuple):
    """A game that a team has played.

    Attributes:
        day: Its date.
        team: The team's line score.
        opponent: The other team's.
        home: Whether the team was at home. None if the files don't say.
        has_players: Whether the files have the team's box score.
        playoff: Whether it is a play-off game, whose records are those of the series.
    """

    day: date
    team: Team
    opponent: Team
    home: bool | None
    has_players: bool
    playoff: bool = False

    @property
    def won(self) -> bool:
        return self.team.stats["TEAM-PTS"] > self.opponent.stats["TEAM-PTS"]


class Appearance(NamedTuple):
    """A game in which a player took the floor, with his name and his team's as it gives them."""

    day: date
    name: str
    team: str
    opponent: str
    stats: Mapping[str, int]


class Streak(NamedTuple):
    won: bool
    length: int


@dataclass(frozen=True)
class TeamSeason:
    """A team's season up to a game.

    Attributes:
        games: Oldest first. The game itself is the last.
        unbroken: How many of the latest games are known to have none missing between them.
        is_whole: Whether these are known to be all of its games this season.
        fixtures: Its next games, as far as none can be missing. They stop where being played at
            all would give away a result: before the play-offs, and in them after one game.
    """

    games: tuple[Result, ...]
    unbroken: int
    is_whole: bool
    fixtures: tuple[Fixture, ...]

    def last(self, count: int) -> Sequence[Result] | None:
        """The latest games, this one included. None if there are too few, or a gap."""
        return self.games[-count:] if 0 < count <= self.unbroken else None

    @property
    def streak(self) -> Streak | None:
        """The run of wins or losses that includes this game. None if it reaches a gap."""
        won = self.games[-1].won
        for length in range(1, self.unbroken):
            if self.games[-1 - length].won != won:
                return Streak(won, length)
        return Streak(won, self.unbroken) if self.is_whole else None


@dataclass(frozen=True)
class PlayerSeason:
    """A player's season up to a game, for any team.

    Attributes:
        games: Those that he played in, oldest first. The game itself is the last, if he played.
        unbroken: How many of the latest games are known to have none missing between or since.
        is_whole: Whether these are known to be all of his games this season.
    """

    games: tuple[Appearance, ...]
    unbroken: int
    is_whole: bool

    def last(self, count: int) -> Sequence[Appearance] | None:
        """His latest games. None if there are too few, or a gap."""
        return self.games[-count:] if 0 < count <= self.unbroken else None


@dataclass(frozen=True)
class Surroundings:
    """A game's place in its season. It holds no later result, and no summary.

    Attributes:
        day: The game's date, which the season gives if the game doesn't.
        teams: Both teams' seasons, by their names in the game.
        players: The season of each row of its box score, by his name there.
        league: The name and the city of each team in the files.
    """

    day: date
    teams: Mapping[str, TeamSeason]
    players: Mapping[str, PlayerSeason]
    league: tuple[tuple[str, str], ...]
