from datetime import date

import pytest

from flap.games.game import Game, Player, Team


@pytest.fixture(scope="session")
def game():
    def player(name, home, position, **stats):
        return Player(name, home, position, {f"PLAYER-{k}": v for k, v in stats.items()})

    def team(city, name, home, **stats):
        return Team(name, city, home, {f"TEAM-{k}": v for k, v in stats.items()})

    return Game(
        team("Atlanta", "Hawks", True, PTS=95, REB=50, AST=18, WINS=3, LOSSES=8),
        team("Orlando", "Magic", False, PTS=104, REB=41, AST=27, WINS=10, LOSSES=5),
        (
            player("Tom Ames", True, "G", PTS=31, REB=4, AST=6, MIN=36),
            player("Raul Bexley", True, None, PTS=8, REB=2, AST=0, MIN=17),
            player("Sam Dunmore", False, "C", PTS=18, REB=11, AST=1, MIN=33),
            player("Leo Ekwall", False, None, PTS=9, REB=3, AST=5, MIN=20),
            player("Ivo Crane", False, None),
        ),
        date(2024, 1, 5),
    )
