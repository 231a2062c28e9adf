"""The `record` selector's input: one row of features per cell, in the order of `Game.records`.

A feature that doesn't apply to a cell, such as a team's minutes, is NaN: missing, to XGBoost.
"""

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.games.game import PLAYER_ATTRIBUTES, STARTER, TEAM_ATTRIBUTES, Game, Player, Record, Team

Floats = NDArray[np.float32]

# Attributes that get mentioned together have neighbouring numbers, so one split can part them.
_ATTRIBUTE_ORDER = (
    *(f"PLAYER-{column}" for column in ("PTS", "REB", "AST", "STL", "BLK", "MIN", "FGM", "FGA")),
    *(f"PLAYER-{column}" for column in ("FG3M", "FG3A", "FTM", "FTA", "TO", "OREB", "DREB", "PF")),
    *(f"PLAYER-{column}" for column in ("FG_PCT", "FG3_PCT", "FT_PCT")),
    *(f"TEAM-{column}" for column in ("FT_PCT", "PTS_QTR2", "PTS_QTR3", "PTS_QTR4", "PTS_QTR1")),
    *(f"TEAM-{column}" for column in ("AST", "TOV", "REB", "FG3_PCT", "FG_PCT")),
    *(f"TEAM-{column}" for column in ("WINS", "LOSSES", "PTS")),
)
_PLAYER_CODES = [_ATTRIBUTE_ORDER.index(attribute) for attribute in PLAYER_ATTRIBUTES]
_TEAM_CODES = [_ATTRIBUTE_ORDER.index(attribute) for attribute in TEAM_ATTRIBUTES]
_OWN_COLUMNS = (
    *("MIN", "PTS", "FGM", "FGA", "FG_PCT", "FG3M", "FG3A", "FTM", "FTA"),
    *("REB", "AST", "TO", "STL", "BLK"),
)
_POSITIONS = {None: 0, "G": 1, "F": 2, "C": 3, STARTER: 2}

FEATURE_NAMES = (
    *("attribute", "value", "rank_in_team", "rank_in_game", "behind_team_best", "over_opponent"),
    *("over_opponent_size", "home", "margin", "margin_size", "win_share", "games_played"),
    *(f"own_{column.lower()}" for column in _OWN_COLUMNS),
    *("position", "double_figures", "points_rank_in_team", "points_rank_in_game"),
    *("points_rank_in_unit", "points_behind_team_best"),
    *("impact", "impact_rank_in_team", "impact_rank_in_game"),
)
DATE_FEATURES = ("day", "weekday")
"""What is worth a mention depends on who writes, and that changes by the year and by the shift."""
_FEATURE_COLUMN = {name: column for column, name in enumerate(FEATURE_NAMES)}
_GAMES_AT_ONCE = 64
_NOBODY = Player("", False, None, {})

Features = dict[str, ArrayLike]
"""Each is by game, row and attribute, or can be broadcast to that."""


def record_features(games: Sequence[Game], dated: bool = False) -> tuple[Floats, list[str]]:
    """The matrix of all the games' cells, and the names of its columns."""
    parts = [np.empty((0, len(FEATURE_NAMES)), np.float32)]
    for start in range(0, len(games), _GAMES_AT_ONCE):
        some = games[start : start + _GAMES_AT_ONCE]
        parts += chain.from_iterable(zip(_team_cells(some), _player_cells(some), strict=True))
    if not dated:
        return np.concatenate(parts), list(FEATURE_NAMES)
    days = np.array(list(map(date_features, games)), np.float32).reshape(-1, len(DATE_FEATURES))
    cells = [len(teams) + len(rest) for teams, rest in zip(parts[1::2], parts[2::2], strict=True)]
    features = np.hstack([np.concatenate(parts), days.repeat(cells, axis=0)])
    return features, [*FEATURE_NAMES, *DATE_FEATURES]


def date_features(game: Game) -> tuple[float, float]:
    return (game.day.toordinal(), game.day.weekday()) if game.day else (np.nan, np.nan)


def cell_labels(games: Sequence[Game], labels: Sequence[Sequence[Record]]) -> NDArray[np.uint8]:
    """1 for each cell that its game's summary states. A record that is no cell counts for none."""
    flags: list[bool] = []
    for game, records in zip(games, map(set, labels), strict=True):
        for rows, attributes in (game.teams, TEAM_ATTRIBUTES), (_lineup(game), PLAYER_ATTRIBUTES):
            # A plain tuple equals its Record, and is several times faster to make.
            flags += [
                (row.name, attribute, row.stats[attribute]) in records
                for row in rows
                for attribute in attributes
                if attribute in row.stats
            ]
    return np.array(flags, np.uint8)


def stat_matrix(rows: Sequence[Team | Player], attributes: Sequence[str]) -> Floats:
    """A row per team or player and a column per attribute, with NaN for an absent cell."""
    values = chain.from_iterable(map(row.stats.get, attributes, repeat(np.nan)) for row in rows)
    return np.fromiter(values, np.float32).reshape(len(rows), len(attributes))


def _lineup(game: Game) -> list[Player]:
    return [player for team in game.teams for player in game.roster(team) if player.played]


def _team_cells(games: Sequence[Game]) -> list[Floats]:
    teams = [team for game in games for team in game.teams]
    values = _by_game(games, stat_matrix(teams, TEAM_ATTRIBUTES))
    features: Features = {
        "attribute": _TEAM_CODES,
        "value": values,
        "over_opponent": values - values[:, ::-1],
        "over_opponent_size": abs(values - values[:, ::-1]),
    }
    home = _by_game(games, [[team.home] for team in teams])
    return _cells(values, features, _team_context(games, home))


def _player_cells(games: Sequence[Game]) -> list[Floats]:
    lineups = list(map(_lineup, games))
    most = max(1, *map(len, lineups))
    players = [player for each in lineups for player in each + [_NOBODY] * (most - len(each))]
    values = _by_game(games, stat_matrix(players, PLAYER_ATTRIBUTES))
    own = {
        attribute.removeprefix("PLAYER-"): values[:, :, [column]]
        for column, attribute in enumerate(PLAYER_ATTRIBUTES)
    }
    home = _by_game(games, [[player.home] for player in players])
    position = _by_game(games, [[_POSITIONS[player.position]] for player in players])

    everyone, unit = np.zeros_like(home), 2 * home + (position > 0)
    points = own["PTS"]
    impact = points + 0.7 * own["REB"] + own["AST"] + own["STL"] + own["BLK"]
    of_cells: Features = {
        "attribute": _PLAYER_CODES,
        "value": values,
        "rank_in_team": _rank(values, home),
        "rank_in_game": _rank(values, everyone),
        "behind_team_best": _team_best(values, home) - values,
    }
    of_rows: Features = {
        **{f"own_{column.lower()}": own[column] for column in _OWN_COLUMNS},
        "position": position,
        "double_figures": np.sum([own[column] >= 10 for column in ("PTS", "REB", "AST")], axis=0),
        "points_rank_in_team": _rank(points, home),
        "points_rank_in_game": _rank(points, everyone),
        "points_rank_in_unit": _rank(points, unit),
        "points_behind_team_best": _team_best(points, home) - points,
        "impact": impact,
        "impact_rank_in_team": _rank(impact, home),
        "impact_rank_in_game": _rank(impact, everyone),
    }
    return _cells(values, of_cells, of_rows | _team_context(games, home))


def _team_context(games: Sequence[Game], home: Floats) -> Features:
    """The result and the season so far, as seen by each row's team."""
    columns = "TEAM-PTS", "TEAM-WINS", "TEAM-LOSSES"
    hosts = stat_matrix([game.home for game in games], columns)[:, None]
    visitors = stat_matrix([game.visitor for game in games], columns)[:, None]
    points, wins, losses = np.split(np.where(home, hosts, visitors), 3, axis=2)
    margin = 2 * points - (hosts + visitors)[:, :, :1]
    return {
        "home": home,
        "margin": margin,
        "margin_size": abs(margin),
        "win_share": wins / np.maximum(wins + losses, 1),
        "games_played": wins + losses,
    }


def _by_game(games: Sequence[Game], rows: ArrayLike) -> Floats:
    matrix = np.asarray(rows, np.float32)
    return matrix.reshape(len(games), -1, matrix.shape[1])


def _rank(values: Floats, groups: Floats) -> NDArray[np.uint16]:
    """For each cell, how many rows of its group have more. Ties share a rank."""
    # With the games last, NumPy's inner loops are long.
    values, groups = (np.ascontiguousarray(each.transpose(1, 2, 0)) for each in (values, groups))
    ranks = np.zeros(values.shape, np.uint16)
    for other, group in zip(values, groups, strict=True):
        ranks += (other > values) & (group == groups)
    return ranks.transpose(2, 0, 1)


def _team_best(values: Floats, home: Floats) -> Floats:
    hosts, visitors = (
        np.fmax.reduce(values * side, axis=1, initial=0, keepdims=True) for side in (home, 1 - home)
    )
    return np.where(home, hosts, visitors)


def _cells(values: Floats, of_cells: Features, of_rows: Features) -> list[Floats]:
    """For each game, the features of the cells that it has."""
    present = ~np.isnan(values)
    rows = np.full((*values.shape[:2], 1, len(FEATURE_NAMES)), np.nan, np.float32)
    for name, feature in of_rows.items():
        rows[..., _FEATURE_COLUMN[name]] = feature
    cells = rows.reshape(-1, len(FEATURE_NAMES)).repeat(present.sum(axis=2).ravel(), axis=0)
    for name, feature in of_cells.items():
        cells[:, _FEATURE_COLUMN[name]] = np.broadcast_to(feature, values.shape)[present]
    return np.split(cells, present.sum(axis=(1, 2)).cumsum()[:-1])
