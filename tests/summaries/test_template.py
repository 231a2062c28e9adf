from dataclasses import replace

from flap.facts.claims import extract_claims
from flap.games.game import Game, Player, Team
from flap.games.simulator import simulate
from flap.summaries.template import template_summary


def team(name, city, home, points):
    return Team(name, city, home, {"TEAM-PTS": points, "TEAM-WINS": 3, "TEAM-LOSSES": 4})


LINE = {"PTS": 9, "FGM": 3, "FGA": 7, "FG3M": 1, "FG3A": 2, "FTM": 2, "FTA": 4, "REB": 1}
GAME = Game(
    home=team("Foxes", "Eskerby", True, 90),
    visitor=team("Herons", "Jorvale", False, 99),
    players=(
        Player("Omar Vellowe", True, "G", {f"PLAYER-{name}": n for name, n in LINE.items()}),
        Player("Lars Doveby", False, None, {}),
    ),
)


def test_the_winner_comes_first_and_only_those_who_played_get_a_line():
    assert template_summary(GAME) == (
        "The Jorvale Herons (3-4) defeated the Eskerby Foxes (3-4) 99-90. "
        "Omar Vellowe scored 9 points (3-7 FG, 1-2 3Pt, 2-4 FT) and had 1 rebound."
    )


def test_a_tie_has_no_winner():
    tie = replace(GAME, home=team("Foxes", "Eskerby", True, 99))
    assert "tied the Jorvale Herons (3-4) 99-99." in template_summary(tie)


def test_it_states_the_six_highest_scores_and_only_facts():
    for game in simulate({"games": 20}, seed=4)["games"]:
        claims = extract_claims(game, template_summary(game))
        assert [claim.verdict for claim in claims] == ["supported"] * (7 + 6 * 8)
        points = sorted((p.stats["PLAYER-PTS"] for p in game.players if p.played), reverse=True)
        assert [claim.value for claim in claims if claim.attribute == "PLAYER-PTS"] == points[:6]
