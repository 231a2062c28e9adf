from random import Random

from flap.games.game import Player
from flap.models.questions import Question
from flap.summaries.guessing import guess, history_of

POINTS = "PLAYER-PTS"
HISTORY = history_of(
    {name: Player(name, True, None, {POINTS: value}) for name, value in game.items()}
    for game in [{"Star": 30, "Sub": 2, "Other": 2}] * 40
)


def guessed(kind, values, threshold=None):
    return guess(HISTORY, Question(kind, POINTS, values, threshold), Random(0))


def test_it_knows_the_players_and_not_the_game():
    upset = {"Sub": 50, "Star": 0}
    assert (guessed("MAX", upset), guessed("SORT_NUM", upset)) == ("Star", "2 , 30")
    assert (guessed("EXCEED", upset, 10), guessed("EXCEED", upset, 30)) == ("Star", "none")


def test_a_stranger_is_taken_for_anyone():
    assert guessed("SORT_NUM", {"Star": 0, "Stranger": 9}) == "2 , 30"
