from dataclasses import replace

import pytest

from flap.games.inspection import oddities
from flap.games.simulator import simulate

GAMES = simulate({"games": 9}, seed=3)["games"]


def swapped(game):
    home, visitor = game.home, game.visitor
    return replace(
        game, home=replace(home, stats=visitor.stats), visitor=replace(visitor, stats=home.stats)
    )


def found(**splits):
    return [(oddity.kind, oddity.split, oddity.games) for oddity in oddities(splits)]


def test_swapped_line_scores():
    assert found(train=[GAMES[0], swapped(GAMES[1])]) == [("swapped_line_scores", "train", (2,))]


def test_numbers_that_dont_add_up():
    game = GAMES[0]
    star, *others = game.players
    typo = replace(star, stats=star.stats | {"PLAYER-FTM": star.stats["PLAYER-FTM"] + 1})
    low = replace(game.home, stats=game.home.stats | {"TEAM-PTS": 10})
    for odd in replace(game, players=(typo, *others)), replace(game, home=low):
        assert found(train=[GAMES[1], odd]) == [("wrong_sum", "train", (2,))]


def test_a_missing_row_is_not_a_swap():
    assert found(train=[replace(GAMES[0], players=GAMES[0].players[1:])]) == []


@pytest.mark.parametrize(
    "summary", ["TBD", "N/A", "A recap is coming soon .", f"{GAMES[1].home.name}: Lorem ipsum"]
)
def test_a_placeholder_summary(summary):
    games = [GAMES[0], replace(GAMES[1], summary=summary)]
    assert found(valid=games) == [("placeholder_summary", "valid", (2,))]


def test_a_short_summary_is_not_a_placeholder():
    assert found(valid=[replace(GAMES[0], summary=f"{GAMES[0].teams[0].name} win.")]) == []


def test_a_summary_is_missing_only_where_others_have_one():
    bare = replace(GAMES[0], summary=None)
    assert found(test=[bare]) == []
    assert found(test=[bare, GAMES[1]]) == [("missing_summary", "test", (1,))]


def test_a_repeat_may_differ_in_day_summary_and_rows():
    game = GAMES[0]
    copy = replace(game, day=None, summary=f"{game.summary} Again.", players=game.players[:-1])
    assert found(train=[game, GAMES[1], copy]) == [("repeated_game", "train", (3,))]


def test_a_game_is_shared_with_a_file_that_has_fewer_columns():
    def bare(team):
        return replace(team, stats={key: team.stats[key] for key in ("TEAM-PTS", "TEAM-REB")})

    copy = replace(GAMES[1], home=bare(GAMES[1].home), visitor=bare(GAMES[1].visitor))
    assert found(train=GAMES, test=[copy]) == [("shared_game", "test", (1,))]


def test_games_in_two_splits_are_one_oddity():
    [oddity] = oddities({"train": GAMES[1:], "valid": [], "test": GAMES})
    assert (oddity.kind, oddity.split, oddity.other_split) == ("shared_game", "test", "train")
    assert oddity.games == tuple(range(2, 10))
    assert oddity.message == "test, games 2, 3, 4, 5, 6, 7 and 2 more: also in train"
