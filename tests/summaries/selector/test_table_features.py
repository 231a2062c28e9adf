from dataclasses import replace

import numpy as np
import pytest

from flap.errors import InputError
from flap.games.rotowire import MAX_ROSTER
from flap.games.simulator import simulate
from flap.summaries.selector.table_features import (
    LABEL_COUNT,
    label_blocks,
    table_features,
    table_labels,
)

[GAME] = simulate({"games": 1}, seed=7)["games"]


def with_roster(size):
    extras = (replace(GAME.players[0], name=f"Extra {n}") for n in range(size))
    return replace(GAME, players=(*extras, *GAME.roster(GAME.home)))


@pytest.mark.parametrize("game", [GAME, with_roster(1), with_roster(MAX_ROSTER)])
def test_cells_keep_their_order_and_the_rest_is_padding(game):
    [cells] = table_features([game])[:, :LABEL_COUNT]
    assert cells[cells != -1].tolist() == [record.value for record in game.records()]
    [labels] = table_labels([game], [game.records()])
    assert labels.tolist() == (cells != -1).tolist()


def test_the_losers_top_scorer_has_one_slot_whatever_the_rosters():
    for game in (GAME, with_roster(1), with_roster(MAX_ROSTER)):
        scorer = game.roster(game.teams[1])[0].name
        stated = [r for r in game.records() if r[:2] == (scorer, "PLAYER-PTS")]
        assert np.flatnonzero(table_labels([game], [stated])).tolist() == [26 + MAX_ROSTER * 19 + 1]


def test_a_roster_without_slots_is_refused():
    with pytest.raises(InputError, match=f"has slots for {MAX_ROSTER}"):
        table_features([with_roster(MAX_ROSTER + 1)])


def test_blocks_hold_each_label_that_is_ever_positive_once():
    labels = np.array([[1, 0, 0, 1, 0], [0, 0, 1, 1, 0]], np.uint8)
    assert label_blocks(labels, 2) == [[0, 3], [2]]
    assert label_blocks(labels, 9) == [[0], [2], [3]]
    assert label_blocks(np.zeros_like(labels), 2) == []
