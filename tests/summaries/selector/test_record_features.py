from dataclasses import replace

import numpy as np

from flap.games.simulator import simulate
from flap.summaries.selector.record_features import cell_labels, record_features

GAMES = simulate({"games": 4}, seed=6)["games"]


def column(games, name):
    features, names = record_features(games)
    assert features.dtype == np.float32 and features.shape[1] == len(set(names))
    return features[:, names.index(name)].tolist()


def test_rows_follow_the_records_even_around_absent_cells():
    first, *others = GAMES[0].players
    stats = {name: value for name, value in first.stats.items() if name != "PLAYER-FG_PCT"}
    games = [replace(GAMES[0], players=(replace(first, stats=stats), *others)), *GAMES[1:]]
    records = [record for game in games for record in game.records()]
    assert column(games, "value") == [record.value for record in records]
    codes = set(zip(column(games, "attribute"), (r.attribute for r in records), strict=True))
    assert len(codes) == len(dict(codes)) == 32


def test_a_rank_counts_those_who_have_more():
    game = GAMES[0]
    players = {player.name: player for player in game.players}
    ranks = zip(column([game], "rank_in_team"), column([game], "rank_in_game"), strict=True)
    for (entity, attribute, value), (in_team, in_game) in zip(game.records(), ranks, strict=True):
        if entity in players:
            ahead = [p for p in game.players if p.stats.get(attribute, 0) > value]
            assert in_game == len(ahead)
            assert in_team == sum(p.home == players[entity].home for p in ahead)


def test_no_games_and_a_game_in_which_nobody_played():
    assert column([], "value") == []
    idle = replace(GAMES[0], players=tuple(replace(p, stats={}) for p in GAMES[0].players))
    assert column([idle], "value") == [record.value for record in idle.records()]


def test_only_a_true_record_of_the_same_game_is_positive():
    first, second = (game.records() for game in GAMES[:2])
    false = first[1]._replace(value=999)
    labels = cell_labels(GAMES[:2], [[first[0], false, second[30]], [second[31], second[31]]])
    assert np.flatnonzero(labels).tolist() == [0, len(first) + 31]
