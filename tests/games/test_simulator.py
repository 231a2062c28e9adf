from collections import Counter

import pytest

from flap.errors import InputError
from flap.games.inspection import oddities
from flap.games.simulator import simulate

SPLITS = simulate({"train": 100, "valid": 20}, seed=0)
GAMES = SPLITS["train"] + SPLITS["valid"]


def total(game, team, column):
    return sum(player.stats.get(f"PLAYER-{column}", 0) for player in game.roster(team))


def test_the_seed_decides_the_league():
    assert {split: len(games) for split, games in SPLITS.items()} == {"train": 100, "valid": 20}
    assert simulate({"some": 3}, seed=0)["some"] == GAMES[:3]
    assert simulate({"some": 3}, seed=1)["some"] != GAMES[:3]


def test_nothing_is_odd():
    assert oddities(SPLITS) == []


@pytest.mark.parametrize("size", [-1, 10**9])
def test_an_absurd_count_is_refused(size):
    with pytest.raises(InputError, match="train: can simulate 0 to"):
        simulate({"train": size}, seed=0)


def test_each_players_line_adds_up():
    players = [player for game in GAMES for player in game.players]
    assert not all(player.played for player in players)
    for player in (player for player in players if player.played):
        line = {name.removeprefix("PLAYER-"): value for name, value in player.stats.items()}
        assert line["PTS"] == 2 * line["FGM"] + line["FG3M"] + line["FTM"]
        assert line["REB"] == line["OREB"] + line["DREB"]
        assert line["FG3M"] <= line["FGM"] and line["FG3A"] <= line["FGA"]
        assert 1 <= line["MIN"] <= 48 and line["PF"] <= 6
        for shot in ("FG", "FG3", "FT"):
            made, attempts = line[f"{shot}M"], line[f"{shot}A"]
            assert made <= attempts
            assert abs(line[f"{shot}_PCT"] - 100 * made / max(attempts, 1)) <= 0.5


def test_each_line_score_is_the_sum_of_its_players():
    for game in GAMES:
        for team, opponent in (game.teams, game.teams[::-1]):
            quarters = sum(team.stats[f"TEAM-PTS_QTR{number}"] for number in range(1, 5))
            assert team.stats["TEAM-PTS"] == quarters != opponent.stats["TEAM-PTS"]
            for name, column in (("PTS", "PTS"), ("REB", "REB"), ("AST", "AST"), ("TOV", "TO")):
                assert team.stats[f"TEAM-{name}"] == total(game, team, column)
            accuracy = 100 * total(game, team, "FGM") / total(game, team, "FGA")
            assert abs(team.stats["TEAM-FG_PCT"] - accuracy) <= 0.5
            assert total(game, team, "MIN") == 240
            assert total(game, team, "STL") <= opponent.stats["TEAM-TOV"]
            assert sum(player.position is not None for player in game.roster(team)) == 5


def test_records_follow_the_results_and_no_team_plays_twice_a_day():
    wins, losses = Counter(), Counter()
    for game in GAMES:
        winner, loser = game.teams
        wins[winner.name] += 1
        losses[loser.name] += 1
        for team in game.teams:
            assert team.stats["TEAM-WINS"] == wins[team.name]
            assert team.stats["TEAM-LOSSES"] == losses[team.name]
    assert len({(game.day, team.name) for game in GAMES for team in game.teams}) == 2 * len(GAMES)
