import pytest

from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Team


@pytest.fixture(scope="session")
def make_game():
    """Builds a game from names alone. Every cell holds `value`."""

    def make(
        home=("Atlanta", "Hawks"),
        visitor=("Orlando", "Magic"),
        home_players=("Tom Ames", "Raul Bexley", "Ivo Crane"),
        visiting_players=("Sam Dunmore", "Leo Ekwall"),
        value=10,
    ):
        line, box = dict.fromkeys(TEAM_ATTRIBUTES, value), dict.fromkeys(PLAYER_ATTRIBUTES, value)
        players = [Player(name, True, None, box) for name in home_players]
        players += [Player(name, False, None, box) for name in visiting_players]
        teams = Team(home[1], home[0], True, line), Team(visitor[1], visitor[0], False, line)
        return Game(*teams, tuple(players))

    return make
