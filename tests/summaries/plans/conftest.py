from dataclasses import replace
from datetime import date

import pytest

from flap.games.game import Game, Player, Team


def team(name, city, home, quarters, points=None, **more):
    stats = {f"TEAM-PTS_QTR{n}": value for n, value in enumerate(quarters, 1)}
    stats |= {"TEAM-PTS": points or sum(quarters), **{f"TEAM-{k}": v for k, v in more.items()}}
    return Team(name, city, home, stats)


def player(name, home, position, **stats):
    return Player(name, home, position, {f"PLAYER-{k}": v for k, v in stats.items()})


@pytest.fixture
def game():
    """The Herons are 12 behind at halftime, and win in overtime."""
    return Game(
        team("Herons", "Alderport", True, (20, 20, 30, 30), 110, FG_PCT=48, REB=40),
        team("Foxes", "Brinemouth", False, (26, 26, 24, 24), 104, FG_PCT=41, REB=45),
        (
            player("Omar Vellowe", True, "G", PTS=31, REB=11, AST=10, FGM=12, FGA=20),
            player("T.J. D'Orvetti Jr.", True, None, PTS=14, REB=2, AST=1, FGM=5, FGA=9),
            player("Lars Ashby", False, "F", PTS=22, REB=4, AST=3, FGM=9, FGA=17),
            player("Kofi Ashby", False, "C", PTS=9, REB=7, AST=0, FGM=3, FGA=13),
            player("Nico Tarnston", False, None),
        ),
        date(2022, 1, 7),
    )


@pytest.fixture
def plain_game(game):
    """Won from the front, in four quarters."""
    return replace(game, home=team("Herons", "Alderport", True, (30, 30, 25, 25)))
