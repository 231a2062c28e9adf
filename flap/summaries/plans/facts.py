"""All that a plan can say of a game: its cells, and the story that they hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from flap.facts.arenas import expected_arena
from flap.facts.measures import (
    DOUBLE_COLUMNS,
    DOUBLE_FIGURES,
    both_sides,
    leads_at_breaks,
    measure,
    rank_of,
    role_of,
    venue_of,
)
from flap.games.game import Game, Player, Team

GAME = "game"
"""The entity of a fact that is no team's or player's."""


class Fact(NamedTuple):
    entity: str
    label: str


Facts = Mapping[Fact, int | None]
"""Each with its number, if it has one."""
Part = Sequence[Fact]
"""What one sentence is to say."""
Plan = Sequence[Part]

# The label of each of the checker's attributes that has a number.
PLAYER_NUMBERS = {
    "PLAYER-PTS": "points",
    "PLAYER-REB": "rebounds",
    "PLAYER-AST": "assists",
    "PLAYER-STL": "steals",
    "PLAYER-BLK": "blocks",
    "PLAYER-MIN": "minutes",
    "PLAYER-FGM": "field goals",
    "PLAYER-FGA": "field goal attempts",
    "PLAYER-FG3M": "threes",
    "PLAYER-FG3A": "three attempts",
    "PLAYER-FTM": "free throws",
    "PLAYER-FTA": "free throw attempts",
    "PLAYER-TO": "turnovers",
    "PLAYER-OREB": "offensive rebounds",
    "PLAYER-PF": "fouls",
}
PERIODS = {
    "TEAM-PTS_QTR1": "in first quarter",
    "TEAM-PTS_QTR2": "in second quarter",
    "TEAM-PTS_HALF1": "at halftime",
    "TEAM-PTS_QTR3": "in third quarter",
    "TEAM-PTS_QTR1TO3": "after three quarters",
    "TEAM-PTS_QTR4": "in fourth quarter",
    "TEAM-PTS_HALF2": "in second half",
    "TEAM-PTS_OT": "in overtime",
}
TEAM_NUMBERS = {
    "TEAM-PTS": "points",
    "TEAM-WINS": "wins",
    "TEAM-LOSSES": "losses",
    "TEAM-FG_PCT": "percent field",
    "TEAM-FG3_PCT": "percent three",
    "TEAM-FT_PCT": "percent free throw",
    "TEAM-TOV": "turnovers",
    **{
        f"TEAM-{column}": PLAYER_NUMBERS[f"PLAYER-{column}"]
        for column in ("REB", "AST", "STL", "BLK", "FGM", "FGA", "FG3M", "FG3A", "FTM", "FTA")
    },
    **PERIODS,
    "TEAM-PTS_BENCH": "bench points",
    "TEAM-DOUBLE_FIGURES": "players in double figures",
    "TEAM-DOUBLE_FIGURES_STARTERS": "starters in double figures",
}
# These belong to the team that was ahead.
LEADS = {
    "TEAM-PTS_QTR1_MARGIN": "lead after first quarter",
    "TEAM-PTS_HALF1_MARGIN": "lead at halftime",
    "TEAM-PTS_QTR1TO3_MARGIN": "lead after three quarters",
    "TEAM-PTS_MARGIN": "margin of victory",
}
# A player's column, among whom, and his place.
RANKS = {
    ("PTS", "TEAM", 1): "led team",
    ("PTS", "TEAM", 2): "second on team",
    ("PTS", "GAME", 1): "game high",
    ("PTS", "BENCH", 1): "led bench",
    ("PTS", "STARTERS", 1): "led starters",
    ("REB", "TEAM", 1): "most rebounds",
    ("AST", "TEAM", 1): "most assists",
}
ATTEMPTS = {
    "field goals": "field goal attempts",
    "threes": "three attempts",
    "free throws": "free throw attempts",
}
PAIRS = {**ATTEMPTS, "wins": "losses"}
"""Numbers that are written as one, such as 7-of-11."""
NUMBER_LABELS = tuple(dict.fromkeys((PLAYER_NUMBERS | TEAM_NUMBERS | LEADS).values()))
WORD_LABELS = (
    *("day", "arena", "city", "overtime", "close game", "easy win"),
    *("won", "lost", "home", "road", "comeback"),
    *("team", "starter", "bench", "double-double", "triple-double", "big game", "cold shooting"),
    *RANKS.values(),
)
LABELS = NUMBER_LABELS + WORD_LABELS

_CLOSE_MARGIN, _EASY_MARGIN = 5, 15
# The deficits that make a win a comeback: at halftime, and after three quarters.
_COMEBACK_FROM = {2: 5, 3: 3}
_BIG_POINTS, _BIG_POINTS_IN_A_DOUBLE = 25, 20
_COLD_ATTEMPTS, _COLD_SHARE = 8, 1 / 3


def facts_of(game: Game) -> dict[Fact, int | None]:
    facts: dict[Fact, int | None] = {Fact(GAME, label): None for label in _setting(game)}
    for team in game.teams:
        facts |= {Fact(team.name, label): value for label, value in _of_team(game, team)}
    for player in (each for team in game.teams for each in game.roster(team) if each.played):
        facts |= {
            Fact(player.name, label): player.stats[attribute]
            for attribute, label in PLAYER_NUMBERS.items()
            if attribute in player.stats
        }
        facts |= {Fact(player.name, label): None for label in _of_player(game, player)}
    return facts


def cell_fact(entity: str, attribute: str) -> Fact | None:
    """None for the few cells that no plan states, such as a player's percentages."""
    label = PLAYER_NUMBERS.get(attribute) or TEAM_NUMBERS.get(attribute)
    return Fact(entity, label) if label else None


def edge_of(game: Game, true: Facts, fact: Fact) -> int | None:
    """By how much a team did better than its opponent."""
    if fact.entity not in (game.home.name, game.visitor.name):
        return None
    other = game.visitor.name if fact.entity == game.home.name else game.home.name
    own, theirs = true.get(fact), true.get(Fact(other, fact.label))
    if own is None or theirs is None:
        return None
    return theirs - own if fact.label in ("turnovers", "losses") else own - theirs


def arena_of(game: Game) -> str | None:
    return game.arena or (expected_arena(game, "") if game.day else None)


def city_of(game: Game, team: Team) -> str | None:
    """None if it doesn't tell the team from its opponent."""
    return team.city if team.city and not same_city(game.home.city, game.visitor.city) else None


def same_city(one: str, other: str) -> bool:
    return one.replace("LA", "Los Angeles") == other.replace("LA", "Los Angeles")


def comeback_break(game: Game) -> int | None:
    """The quarter after which the winner was furthest behind, if that makes a comeback."""
    leads = leads_at_breaks(game, game.teams[0])
    behind = [quarter for quarter, by in _COMEBACK_FROM.items() if leads and leads[quarter] <= -by]
    return min(behind, key=leads.__getitem__) if behind and _margin(game) else None


def _margin(game: Game) -> int:
    winner, loser = game.teams
    return winner.stats["TEAM-PTS"] - loser.stats["TEAM-PTS"]


def _setting(game: Game) -> list[str]:
    # The table has no field for overtime. A level score after four quarters tells it from a slip.
    overtime = leads_at_breaks(game, game.home)[-1:] == [0] and _margin(game) > 0
    holds = {
        "day": game.day,
        "arena": arena_of(game),
        "city": game.home_known and city_of(game, game.home),
        "overtime": overtime,
        "close game": 0 < _margin(game) <= _CLOSE_MARGIN,
        "easy win": _margin(game) >= _EASY_MARGIN and not overtime,
    }
    return [label for label, true in holds.items() if true]


def _of_team(game: Game, team: Team) -> Iterator[tuple[str, int | None]]:
    won = team is game.teams[0]
    if _margin(game):
        yield "won" if won else "lost", None
    if venue := venue_of(game, team):
        yield venue, None
    if won and comeback_break(game):
        yield "comeback", None
    for attribute, label in TEAM_NUMBERS.items():
        if attribute == "TEAM-PTS_OT" and "overtime" not in _setting(game):
            continue
        if found := measure(game, team.name, attribute):
            yield label, found.value
    for attribute, label in LEADS.items():
        sides = both_sides(game, team, attribute.removesuffix("_MARGIN"))
        if sides and sides[0].value > sides[1].value:
            yield label, sides[0].value - sides[1].value


def _of_player(game: Game, player: Player) -> Iterator[str]:
    stats = player.stats
    yield "team"
    if role := role_of(game, player):
        yield role
    doubles = sum(stats.get(column, 0) >= DOUBLE_FIGURES for column in DOUBLE_COLUMNS)
    if doubles > 1:
        yield "triple-double" if doubles > 2 else "double-double"
    least = (_BIG_POINTS, _BIG_POINTS, _BIG_POINTS_IN_A_DOUBLE, 0)[min(doubles, 3)]
    attempts = stats.get("PLAYER-FGA", 0)
    if attempts >= _COLD_ATTEMPTS and stats.get("PLAYER-FGM", attempts) <= _COLD_SHARE * attempts:
        yield "cold shooting"
    elif stats["PLAYER-PTS"] >= least:
        yield "big game"
    if stats["PLAYER-PTS"] < DOUBLE_FIGURES - 2 and not doubles:
        return  # Too little for a rank to be news.
    units = {"BENCH": role == "bench", "STARTERS": role == "starter"}
    for (column, field, place), label in RANKS.items():
        if units.get(field, True) and rank_of(game, player, f"PLAYER-{column}", field) == place:
            yield label
