"""The `record` selector's input: one row of features per cell, in the order of `Game.records`.

A feature that doesn't apply to a cell, such as a team's minutes, is NaN: missing, to XGBoost.
"""

from collections.abc import Sequence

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
_FEATURE_COLUMN = {name: column for column, name in enumerate(FEATURE_NAMES)}


def record_features(games: Sequence[Game]) -> tuple[Floats, list[str]]:
    """The matrix of all the games' cells, and the names of its columns."""
    parts = [np.empty((0, len(FEATURE_NAMES)), np.float32)]
    for game in games:
        parts += [_team_cells(game), _player_cells(game)]
    return np.concatenate(parts), list(FEATURE_NAMES)


def cell_labels(games: Sequence[Game], labels: Sequence[Sequence[Record]]) -> NDArray[np.uint8]:
    """1 for each cell that its game's summary states. A record that is no cell counts for none."""
    stated = zip(games, map(set, labels), strict=True)
    flags = (record in records for game, records in stated for record in game.records())
    return np.fromiter(flags, np.uint8)


def stat_matrix(rows: Sequence[Team | Player], attributes: Sequence[str]) -> Floats:
    """A row per team or player and a column per attribute, with NaN for an absent cell."""
    values = [[row.stats.get(attribute, np.nan) for attribute in attributes] for row in rows]
    return np.array(values, np.float32).reshape(len(rows), len(attributes))


def _team_cells(game: Game) -> Floats:
    values = stat_matrix(game.teams, TEAM_ATTRIBUTES)
    features: dict[str, ArrayLike] = {
        "attribute": _TEAM_CODES,
        "value": values,
        "over_opponent": values - values[::-1],
        "over_opponent_size": abs(values - values[::-1]),
    }
    return _cells(values, features | _team_context(game, game.teams))


def _player_cells(game: Game) -> Floats:
    players = [player for team in game.teams for player in game.roster(team) if player.played]
    values = stat_matrix(players, PLAYER_ATTRIBUTES)
    own = {
        attribute.removeprefix("PLAYER-"): values[:, [column]]
        for column, attribute in enumerate(PLAYER_ATTRIBUTES)
    }
    teams = [game.home if player.home else game.visitor for player in players]
    home = _per_row([player.home for player in players])
    position = _per_row([_POSITIONS[player.position] for player in players])

    teammates = home == home.T
    everyone = np.ones_like(teammates)
    same_unit = teammates & ((position > 0) == (position.T > 0))
    points = own["PTS"]
    impact = points + 0.7 * own["REB"] + own["AST"] + own["STL"] + own["BLK"]
    features: dict[str, ArrayLike] = {
        "attribute": _PLAYER_CODES,
        "value": values,
        "rank_in_team": _rank(values, teammates),
        "rank_in_game": _rank(values, everyone),
        "behind_team_best": _best(values, teammates) - values,
        **{f"own_{column.lower()}": own[column] for column in _OWN_COLUMNS},
        "position": position,
        "double_figures": np.sum([own[column] >= 10 for column in ("PTS", "REB", "AST")], axis=0),
        "points_rank_in_team": _rank(points, teammates),
        "points_rank_in_game": _rank(points, everyone),
        "points_rank_in_unit": _rank(points, same_unit),
        "points_behind_team_best": _best(points, teammates) - points,
        "impact": impact,
        "impact_rank_in_team": _rank(impact, teammates),
        "impact_rank_in_game": _rank(impact, everyone),
    }
    return _cells(values, features | _team_context(game, teams))


def _team_context(game: Game, teams: Sequence[Team]) -> dict[str, ArrayLike]:
    """The result and the season so far, as seen by each row's team."""
    points, wins, losses = (
        _per_row([team.stats.get(f"TEAM-{column}", np.nan) for team in teams])
        for column in ("PTS", "WINS", "LOSSES")
    )
    margin = 2 * points - sum(team.stats["TEAM-PTS"] for team in game.teams)
    return {
        "home": _per_row([team.home for team in teams]),
        "margin": margin,
        "margin_size": abs(margin),
        "win_share": wins / np.maximum(wins + losses, 1),
        "games_played": wins + losses,
    }


def _per_row(values: Sequence[float]) -> Floats:
    return np.array(values, np.float32).reshape(-1, 1)


def _rank(values: Floats, peers: NDArray[np.bool_]) -> NDArray[np.int_]:
    """For each cell, how many of its row's peers have more. Ties share a rank."""
    return ((values[None, :] > values[:, None]) & peers[:, :, None]).sum(axis=1)


def _best(values: Floats, peers: NDArray[np.bool_]) -> Floats:
    return np.fmax.reduce(values[None, :] * peers[:, :, None], axis=1, initial=0)


def _cells(values: Floats, features: dict[str, ArrayLike]) -> Floats:
    """Spread features of rows, columns and cells over the table, and keep the cells it has."""
    table = np.full((*values.shape, len(FEATURE_NAMES)), np.nan, np.float32)
    for name, feature in features.items():
        table[:, :, _FEATURE_COLUMN[name]] = feature
    return table[~np.isnan(values)]
