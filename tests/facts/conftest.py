from datetime import date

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


_COLUMNS = ("PTS", "REB", "AST", "STL", "BLK", "FGM", "FGA", "FG3M", "FG3A", "FTM", "FTA", "MIN")
_HAWKS = {
    "Tom Ames": ("G", 28, 4, 11, 2, 0, 10, 19, 3, 7, 5, 6, 36),
    "Raul Bexley": ("F", 21, 12, 3, 1, 1, 8, 14, 1, 2, 4, 4, 34),
    "Ivo Crane": ("C", 11, 9, 1, 0, 3, 5, 8, 0, 0, 1, 2, 30),
    "Ned Farrow": ("G", 8, 2, 4, 1, 0, 3, 9, 2, 5, 0, 0, 28),
    "Gus Hale": ("F", 6, 5, 2, 0, 0, 3, 6, 0, 1, 0, 0, 25),
    "Pim Innes": (None, 18, 3, 2, 1, 0, 7, 11, 2, 4, 2, 2, 24),
    "Kit Jory": (None, 9, 6, 1, 0, 1, 4, 7, 0, 1, 1, 1, 18),
    "Lou Keats": (None,),
}
_MAGIC = {
    "Sam Dunmore": ("G", 31, 10, 10, 1, 0, 11, 24, 4, 9, 5, 5, 39),
    "Leo Ekwall": ("F", 22, 7, 2, 0, 2, 9, 17, 0, 3, 4, 7, 35),
    "Max Lunt": ("C", 9, 13, 0, 0, 1, 4, 9, 0, 0, 1, 3, 31),
    "Ole Marsh": ("G", 8, 1, 5, 2, 0, 3, 10, 1, 6, 1, 1, 29),
    "Abe Noakes": ("F", 7, 3, 1, 1, 0, 3, 7, 1, 2, 0, 0, 22),
    "Cy Orme": (None, 12, 2, 1, 0, 0, 5, 10, 2, 5, 0, 0, 20),
}


@pytest.fixture(scope="session")
def game():
    """On a Friday, the Hawks beat the Magic 101-89 in Atlanta."""

    def team(name, city, home, *values):
        return Team(name, city, home, dict(zip(TEAM_ATTRIBUTES, values, strict=True)))

    players = [
        Player(name, rows is _HAWKS, position, dict(zip(columns, values, strict=False)))
        for columns in [[f"PLAYER-{column}" for column in _COLUMNS]]
        for rows in (_HAWKS, _MAGIC)
        for name, (position, *values) in rows.items()
    ]
    return Game(
        team("Hawks", "Atlanta", True, 101, 30, 24, 19, 28, 54, 40, 87, 41, 24, 12, 20, 9),
        team("Magic", "Orlando", False, 89, 22, 25, 26, 16, 45, 32, 69, 36, 19, 17, 11, 18),
        tuple(players),
        date(2015, 12, 18),
    )
