"""The value of an attribute, with the cells that it comes from.

Beyond the table's own columns, an attribute can name

    a part of the game or of a team    TEAM-PTS_HALF1, TEAM-REB_BENCH
    the gap between the teams          TEAM-PTS_MARGIN, TEAM-PTS_QTR4_MARGIN
    a sum over players                 PLAYER-PTS+Ivo Crane
    a total that only players have     TEAM-STL
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flap.games.game import TEAM_ATTRIBUTES, Game, Player, Team

Cell = tuple[str, str]
"""An entity and an attribute."""

DOUBLE_FIGURES = 10
DOUBLE_COLUMNS = tuple(f"PLAYER-{column}" for column in ("PTS", "REB", "AST", "STL", "BLK"))
QUARTERS_OF = {
    "HALF1": (1, 2),
    "HALF2": (3, 4),
    "QTR1TO3": (1, 2, 3),
    "QTR2TO3": (2, 3),
    "QTR2TO4": (2, 3, 4),
    "REGULATION": (1, 2, 3, 4),
}
UNITS = ("BENCH", "STARTERS")
PARTS = (*(f"QTR{n}" for n in (1, 2, 3, 4)), *QUARTERS_OF, "OT", *UNITS)


class Measure(NamedTuple):
    value: int
    cells: tuple[Cell, ...]


def measure(game: Game, entity: str | None, attribute: str) -> Measure | None:
    """None if the table doesn't settle it."""
    if attribute.startswith("PLAYER-"):
        column, *others = attribute.split("+")
        return _sum((player_named(game, name), column) for name in (entity, *others))
    team = team_named(game, entity)
    if team is None:
        return None
    if attribute in team.stats:
        return _sum([(team, attribute)])
    if not attribute.endswith("_MARGIN"):
        return _derived(game, team, attribute)
    ours, theirs = both_sides(game, team, attribute.removesuffix("_MARGIN")) or (None, None)
    if ours is None or theirs is None:
        return None
    return Measure(abs(ours.value - theirs.value), ours.cells + theirs.cells)


def both_sides(game: Game, team: Team, attribute: str) -> tuple[Measure, Measure] | None:
    """A team's measure, then its opponent's."""
    ours, theirs = (measure(game, each.name, attribute) for each in (team, opponent(game, team)))
    return (ours, theirs) if ours and theirs else None


def leads_at_breaks(game: Game, team: Team) -> list[int]:
    """A team's lead at the start and after each quarter. Empty if the table lacks a quarter."""
    leads = [0]
    for quarter in QUARTERS_OF["REGULATION"]:
        sides = both_sides(game, team, f"TEAM-PTS_QTR{quarter}")
        if sides is None:
            return []
        leads.append(leads[-1] + sides[0].value - sides[1].value)
    return leads


def split_part(attribute: str) -> tuple[str, str]:
    """`TEAM-PTS_HALF1` gives `TEAM-PTS` and `HALF1`. The part is empty for the whole."""
    whole, _, part = attribute.rpartition("_")
    return (whole, part) if part in PARTS else (attribute, "")


def with_part(attribute: str, part: str) -> str:
    return f"{attribute}_{part}" if part else attribute


def player_named(game: Game, name: str | None) -> Player | None:
    return next((player for player in game.players if player.name == name), None)


def team_named(game: Game, name: str | None) -> Team | None:
    return next((team for team in (game.home, game.visitor) if team.name == name), None)


def team_of(game: Game, player: Player) -> Team:
    return game.home if player.home else game.visitor


def opponent(game: Game, team: Team) -> Team:
    return game.visitor if team.home else game.home


def venue_of(game: Game, team: Team) -> str | None:
    """`home` or `road`. None if the table doesn't say who was at home."""
    if not game.home_known:
        return None
    return "home" if team.home else "road"


def role_of(game: Game, player: Player) -> str | None:
    """`starter`, `bench` or `absent`. None if the table doesn't name his team's starters."""
    if not player.played:
        return "absent"
    if player.position:
        return "starter"
    return "bench" if any(p.position for p in game.players if p.home == player.home) else None


def unit(game: Game, team: Team, part: str = "") -> list[Player] | None:
    """Those of a team who played: all, or one of `UNITS`. None if their roles are unknown."""
    players = [player for player in game.players if player.home == team.home and player.played]
    if not part:
        return players
    if any(role_of(game, player) is None for player in players):
        return None
    return [player for player in players if bool(player.position) == (part == "STARTERS")]


def field_of(game: Game, player: Player, field: str) -> list[Player] | None:
    """Those whom a player is ranked among: `GAME`, `TEAM`, `BENCH` or `STARTERS`."""
    if field == "GAME":
        return [each for each in game.players if each.played]
    return unit(game, team_of(game, player), field if field in UNITS else "")


def rank_of(game: Game, player: Player, column: str, field: str) -> int | None:
    rivals = field_of(game, player, field)
    if rivals is None or any(column not in each.stats for each in (player, *rivals)):
        return None
    return 1 + sum(each.stats[column] > player.stats[column] for each in rivals)


def has_whole_roster(game: Game, team: Team) -> bool:
    """Whether the players' points add up to the team's, so that sums and counts are whole."""
    total = _sum((player, "PLAYER-PTS") for player in unit(game, team) or ())
    return total is not None and total.value == team.stats.get("TEAM-PTS")


def _derived(game: Game, team: Team, attribute: str) -> Measure | None:
    whole, part = split_part(attribute)
    if part in QUARTERS_OF:
        return _sum((team, f"{whole}_QTR{n}") for n in QUARTERS_OF[part])
    if part == "OT":
        total, played = _sum([(team, whole)]), _derived(game, team, f"{whole}_REGULATION")
        if total is None or played is None or total.value <= played.value:
            return None
        return Measure(total.value - played.value, total.cells + played.cells)
    # A team's own rebounds and turnovers include some that no player has.
    if part not in ("", *UNITS) or attribute in TEAM_ATTRIBUTES or "_PCT" in whole:
        return None
    players = unit(game, team, part)
    if not players or whole == "TEAM-MIN" or not has_whole_roster(game, team):
        return None
    if whole == "TEAM-DOUBLE_FIGURES":
        scorers = [each for each in players if each.stats["PLAYER-PTS"] >= DOUBLE_FIGURES]
        return Measure(len(scorers), cells_of(scorers, "PLAYER-PTS"))
    column = whole.replace("TEAM-", "PLAYER-").replace("TOV", "TO")
    return _sum((player, column) for player in players)


def cells_of(players: Sequence[Player], column: str) -> tuple[Cell, ...]:
    return tuple((player.name, column) for player in players if column in player.stats)


def _sum(terms: Iterable[tuple[Team | Player | None, str]]) -> Measure | None:
    total, cells = 0, []
    for row, column in terms:
        if row is None or column not in row.stats:
            return None
        total += row.stats[column]
        cells.append((row.name, column))
    return Measure(total, tuple(cells))
