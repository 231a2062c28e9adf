from collections import Counter
from datetime import date, timedelta

import pytest

from flap.facts.claims import extract_claims
from flap.facts.season import is_season_claim, with_season
from flap.games.game import Game, Player, Team
from flap.games.season import Season

_CITIES = {
    "Herons": "Alderport",
    "Foxes": "Brinemouth",
    "Otters": "Cindervale",
    "Stags": "Port Quillon",
    "Ravens": "Eskerby",
}
_A_MONDAY = date(2031, 1, 6)
# The day, the home team and its points, the visitor and its points, and Ames's points and rebounds.
_GAMES = (
    (0, "Herons", 90, "Otters", 95, 31, 4),
    (1, "Foxes", 99, "Stags", 90),
    (2, "Stags", 88, "Herons", 101, 12, 11),
    (3, "Foxes", 97, "Ravens", 91),
    (4, "Herons", 80, "Ravens", 99, 9, 3),
    (5, "Otters", 85, "Foxes", 93),
    (7, "Ravens", 92, "Herons", 104, 20, 10),
    (10, "Otters", 97, "Herons", 103, 25, 12),
    (11, "Foxes", 100, "Herons", 110, 22, 14),  # Tonight, a Friday.
    (12, "Ravens", 96, "Foxes", 94),
    (13, "Stags", 90, "Herons", 80, 40, 20),
    (15, "Herons", 99, "Otters", 98, 2, 2),
    (16, "Foxes", 91, "Stags", 90),
    (19, "Herons", 87, "Ravens", 98, 5, 5),
    (20, "Foxes", 91, "Otters", 90),
)


@pytest.fixture(scope="session")
def league():
    played, games = Counter(), []
    for day, home, home_points, visitor, visitor_points, *ames in _GAMES:
        teams, players = [], []
        for name, points in ((home, home_points), (visitor, visitor_points)):
            played[name, points == max(home_points, visitor_points)] += 1
            stats = {"TEAM-WINS": played[name, True], "TEAM-LOSSES": played[name, False]}
            teams.append(Team(name, _CITIES[name], name == home, {"TEAM-PTS": points, **stats}))
            rows = {f"Sam {_CITIES[name].split()[-1]}son": (15, 5)}
            if name == "Herons":
                rows = {"Tom Ames": ames, "Ivo Crane": (8, 2)}
            for player, (scored, rebounds) in rows.items():
                line = {"PTS": scored, "REB": rebounds, "AST": 1, "STL": 0, "BLK": 0}
                line |= {"FGM": scored // 2, "FGA": 20, "TO": day // 2}
                stats = {f"PLAYER-{column}": value for column, value in line.items()}
                players.append(Player(player, name == home, None, stats))
        games.append(Game(*teams, tuple(players), _A_MONDAY + timedelta(day)))
    return games


@pytest.fixture(scope="session")
def tonight(league):
    return league[8]


@pytest.fixture(scope="session")
def check(league, tonight):
    """The season's claims on a sentence that follows an opening, each with its words."""

    def run(sentence, games=league):
        text = f"The Herons beat the Foxes 110-100 on Friday. {sentence}"
        around = Season(games).around(tonight)
        claims = with_season(tonight, text, extract_claims(tonight, text), around)
        return [(text[c.start : c.end], c) for c in claims if is_season_claim(c)]

    return run
