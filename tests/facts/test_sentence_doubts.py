"""Sentences that deny what they list, or tell of another day."""

from datetime import date

import pytest

import flap
from flap.games.game import Game
from tests.summaries.plans.conftest import player, team

GAME = Game(
    team("Hawks", "Riverton", True, (), 78),
    team("Owls", "Lakeside", False, (), 71),
    (
        player("Dana Wolcott", True, "G", PTS=28, REB=6, FGM=10, FGA=20, FG3M=4, FG3A=9),
        player("Jo Park", True, None, PTS=11, REB=2, FGM=4, FGA=7, FG3M=3, FG3A=5),
        player("Cara Niles", False, "F", PTS=24, REB=4),
    ),
    date(2024, 1, 9),
)
OPENING = "The Hawks beat the Owls 78-71 on Tuesday. "


@pytest.mark.parametrize(
    "text",
    [
        OPENING + "Neither Wolcott nor Niles had a double-double.",
        OPENING + "Neither Park nor Niles had 25 points.",
        OPENING + "In November, Wolcott had 35 points and nine rebounds.",
        OPENING + "The Owls won 80-70 when the teams met in November.",
        "Wolcott scored 37 points on Saturday.",
        "The Owls beat the Hawks 80-70 last month.",
    ],
)
def test_a_fix_leaves_it_alone(text):
    assert flap.fix([GAME], [text]) == [text]


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (OPENING.strip(), "Monday", "Tuesday"),
        (OPENING + "Park hit three triples.", "four triples", "three triples"),
        (OPENING + "On January 9, Wolcott had 28 points.", "35", "28"),
    ],
)
def test_a_mistake_about_tonight_is_still_fixed(text, wrong, right):
    assert flap.fix([GAME], [text.replace(right, wrong)]) == [text]
