"""The references that a `cells` text can make, and what they stand for in one game.

`<W>` and `<L>` are the winner and the loser, and `<W0>` is the winner's top scorer. A team's cell
names its team, as in `<W:PTS>`. A player's cell, such as `<PTS>`, belongs to the player named last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flap.games.dates import WEEKDAYS
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Record, Team
from flap.games.rotowire import MAX_ROSTER

SIDES = ("W", "L")

DAY = "<day>"
TRAITS = {
    "<bench>": "off the bench",
    "<double-double>": "double - double",
    "<triple-double>": "triple - double",
}
BEST_POINTS = {"<team-high>": "team - high", "<game-high>": "game - high"}
"""Other ways to state `<PTS>`, for the players of whom they are true."""

_COUNTS = tuple(f"PLAYER-{column}" for column in ("PTS", "REB", "AST", "STL", "BLK"))
# A zero is worth stating only as part of a shooting line with attempts.
_ATTEMPTS = {
    f"PLAYER-{shot}{suffix}": f"PLAYER-{shot}A"
    for shot in ("FG", "FG3", "FT")
    for suffix in ("M", "_PCT")
}


def cell_reference(attribute: str, side: str | None = None) -> str:
    column = attribute.partition("-")[2]
    return f"<{side}:{column}>" if side else f"<{column}>"


PLAYERS = tuple(f"<{side}{rank}>" for side in SIDES for rank in range(MAX_ROSTER))
TEAMS = tuple(f"<{side}{form}>" for side in SIDES for form in ("", ":name", ":city"))
PLAYER_CELLS = tuple(map(cell_reference, PLAYER_ATTRIBUTES))
TEAM_CELLS = tuple(cell_reference(name, side) for side in SIDES for name in TEAM_ATTRIBUTES)
OF_A_PLAYER = (*PLAYER_CELLS, *BEST_POINTS, *TRAITS)
OF_THE_GAME = (*PLAYERS, *TEAMS, *TEAM_CELLS, DAY)
NUMBERS = frozenset((*PLAYER_CELLS, *BEST_POINTS, *TEAM_CELLS))
REFERENCES = (*OF_THE_GAME, *OF_A_PLAYER)


@dataclass(frozen=True)
class Cast:
    """What can be referred to in one game. A reference that isn't here is absent."""

    names: dict[str, str]
    """The teams' forms, the players and the day."""
    team_cells: dict[str, Record]
    player_cells: dict[str, dict[str, Record]]
    traits: dict[str, set[str]]

    def has(self, reference: str, player: str | None) -> bool:
        if reference in OF_A_PLAYER:
            return player is not None and (
                reference in self.player_cells[player] or reference in self.traits[player]
            )
        return reference in self.names or reference in self.team_cells

    def record(self, reference: str, player: str | None) -> Record | None:
        return self.team_cells.get(reference) or self.player_cells.get(player or "", {}).get(
            reference
        )


def cast_of(game: Game) -> Cast:
    cast = Cast({}, {}, {}, {})
    if game.day:
        cast.names[DAY] = WEEKDAYS[game.day.weekday()]
    cities = {team.city.replace("LA", "Los Angeles") for team in game.teams}
    for side, team in zip(SIDES, game.teams, strict=True):
        cast.names[f"<{side}>"] = team.full_name
        cast.names[f"<{side}:name>"] = team.name
        if team.city and len(cities) == len(SIDES):
            cast.names[f"<{side}:city>"] = team.city
        for attribute, value in team.stats.items():
            if attribute in TEAM_ATTRIBUTES:
                record = Record(team.name, attribute, value)
                cast.team_cells[cell_reference(attribute, side)] = record
        for reference, player in lineup(game, side, team):
            cast.names[reference] = player.name
            cast.player_cells[reference] = _cells(game, player)
            cast.traits[reference] = _traits(game, player)
    return cast


def lineup(game: Game, side: str, team: Team) -> list[tuple[str, Player]]:
    played = [player for player in game.roster(team) if player.played]
    return [(f"<{side}{rank}>", player) for rank, player in enumerate(played)]


def rank_of(player: str) -> int:
    return int(player[2:-1])


def with_owners(words: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each word, with the player named last."""
    player = None
    for word in words:
        if word in PLAYERS:
            player = word
        yield word, player


def stated(cast: Cast, words: Sequence[str]) -> list[Record]:
    records = (cast.record(word, player) for word, player in with_owners(words))
    return [record for record in records if record]


def _cells(game: Game, player: Player) -> dict[str, Record]:
    cells = {
        cell_reference(attribute): Record(player.name, attribute, value)
        for attribute, value in player.stats.items()
        if value or player.stats.get(_ATTEMPTS.get(attribute, attribute))
    }
    if "<PTS>" in cells:
        points = cells["<PTS>"]
        better = [
            other for other in game.players if other.stats.get("PLAYER-PTS", 0) > points.value
        ]
        if not any(other.home == player.home for other in better):
            cells["<team-high>"] = points
        if not better:
            cells["<game-high>"] = points
    return cells


def _traits(game: Game, player: Player) -> set[str]:
    double_figures = sum(player.stats.get(attribute, 0) >= 10 for attribute in _COUNTS)
    holds = {
        # A table without positions doesn't say who started.
        "<bench>": player.position is None and any(other.position for other in game.players),
        "<double-double>": double_figures == 2,
        "<triple-double>": double_figures >= 3,
    }
    return {trait for trait, true in holds.items() if true}
