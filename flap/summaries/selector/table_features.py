"""The `table` selector of the FLAP paper (section 3.1): a whole game in, one label per cell out.

Every game has the same slots: two line scores, then `MAX_ROSTER` rows for each team, in the order
of `Game.records`. The vector holds the cells, then each row's side and starting position.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flap.errors import InputError
from flap.games.game import PLAYER_ATTRIBUTES, STARTER, TEAM_ATTRIBUTES, Game, Record
from flap.games.rotowire import MAX_ROSTER
from flap.summaries.selector.record_features import Floats, cell_labels, stat_matrix

PADDING = -1
LABEL_COUNT = 2 * (len(TEAM_ATTRIBUTES) + MAX_ROSTER * len(PLAYER_ATTRIBUTES))
FEATURE_COUNT = LABEL_COUNT + 2 * (1 + 2 * MAX_ROSTER)

_POSITIONS = {"C": 0, "F": 1, "G": 2, None: 3, STARTER: 1}


def table_features(games: Sequence[Game]) -> Floats:
    """One row a game. An empty slot, and a cell of a player who didn't play, is -1."""
    features = np.empty((len(games), FEATURE_COUNT), np.float32)
    for row, game in zip(features, games, strict=True):
        row[:] = np.concatenate([_cell_values(game), _categories(game)])
    return np.nan_to_num(features, copy=False, nan=PADDING)


def filled_slots(features: Floats) -> NDArray[np.bool_]:
    """Which labels have a cell. Indexing by it gives the games' cells in their records' order."""
    return features[:, :LABEL_COUNT] != PADDING


def table_labels(games: Sequence[Game], labels: Sequence[Sequence[Record]]) -> NDArray[np.uint8]:
    """One row a game: 1 for a cell that its summary states, 0 for any other and for padding."""
    matrix = np.zeros((len(games), LABEL_COUNT), np.uint8)
    matrix[filled_slots(table_features(games))] = cell_labels(games, labels)
    return matrix


def label_blocks(label_matrix: NDArray[np.uint8], block_count: int) -> list[list[int]]:
    """Deal the labels that are ever positive into at most `block_count` blocks of like cost."""
    columns = np.flatnonzero(label_matrix.any(axis=0)).tolist()
    return [columns[start::block_count] for start in range(min(block_count, len(columns)))]


def fit_block(
    features: Floats, label_columns: NDArray[np.uint8], params: Mapping[str, Any], rounds: int
) -> bytes:
    """Fit one multi-label booster to `label_matrix[:, block]`, and return it as UBJSON."""
    import xgboost

    # XGBoost would estimate one starting score from all of a block's labels, which would make
    # a label's model depend on how the labels were dealt.
    settings = {"objective": "binary:logistic", "tree_method": "hist", "base_score": 0.1, **params}
    data = xgboost.DMatrix(features, label=label_columns, nthread=settings.get("nthread"))
    return bytes(xgboost.train(settings, data, rounds).save_raw("ubj"))


def _cell_values(game: Game) -> Floats:
    rosters = np.full((2, MAX_ROSTER, len(PLAYER_ATTRIBUTES)), np.nan, np.float32)
    for slots, team in zip(rosters, game.teams, strict=True):
        players = game.roster(team)
        if len(players) > MAX_ROSTER:
            raise InputError(
                f"the {team.name} have {len(players)} players, "
                f"and the table selector has slots for {MAX_ROSTER}"
            )
        slots[: len(players)] = stat_matrix(players, PLAYER_ATTRIBUTES)
    return np.concatenate([stat_matrix(game.teams, TEAM_ATTRIBUTES).ravel(), rosters.ravel()])


def _categories(game: Game) -> list[int]:
    """As in the paper, 0 is the home side and 1 the visitors'."""
    values = []
    for team in game.teams:
        side, players = int(not team.home), game.roster(team)
        values.append(side)
        for player in players:
            values += [side, _POSITIONS[player.position]]
        values += [PADDING, PADDING] * (MAX_ROSTER - len(players))
    return values
