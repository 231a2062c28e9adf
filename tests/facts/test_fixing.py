import dataclasses
import re

import pytest

from flap.facts.claims import Claim, extract_claims
from flap.facts.fixing import fix_text

FIXES = {
    "Ames had 30 points and five rebounds.": "Ames had 28 points and four rebounds.",
    "Ames  had 30 points ,\tand 5 rebounds . ": "Ames  had 28 points ,\tand 4 rebounds . ",
    "Ames had twenty points.": "Ames had twenty-eight points.",
    "Ames had twenty points .": "Ames had twenty - eight points .",
    "Five Hawks scored in double figures.": "Four Hawks scored in double figures.",
    "Ames had FIVE rebounds and Crane had TWO assists.": (
        "Ames had FOUR rebounds and Crane had ONE assist."
    ),
    "Ames had a steal and a block.": "Ames had two steals and zero blocks.",
    "Bexley had a pair of steals and 3 blocked shots.": "Bexley had one steal and 1 blocked shot.",
    "Bexley hit two three-pointers.": "Bexley hit one three-pointer.",
    "Innes had a 15-point night.": "Innes had an 18-point night.",
    "Ames had an 18-point, 11-assist night.": "Ames had a 28-point, 11-assist night.",
    "Jory made 1-of-2 free throws.": "Jory made 1-of-1 free throws.",
    "The Hawks beat the Magic 99-89 on Monday.": "The Hawks beat the Magic 101-89 on Friday.",
    "The Magic beat the Hawks 101-89.": "The Magic lost to the Hawks 101-89.",
    "Orlando outscored the Hawks 28-16 in the fourth.": (
        "Atlanta outscored the Magic 28-16 in the fourth."
    ),
    "The Hawks beat the Hawks.": "The Hawks beat the Magic.",
    "The Hawks beat the host Magic at Amway Center.": (
        "The Hawks beat the visiting Magic at Philips Arena."
    ),
    "Dunmore scored 31 points for Atlanta.": "Dunmore scored 31 points for Orlando.",
    "Dunmore led the Atlanta Hawks.": "Dunmore led the Orlando Magic.",
    "Crane had 21 points, 12 rebounds and 3 assists.": (
        "Bexley had 21 points, 12 rebounds and 3 assists."
    ),
    "Ames had a game-high 28 points.": "Ames had a team-high 28 points.",
    "Ames had a triple-double.": "Ames had a double-double.",
    "Innes was second on the team.": "Innes was third on the team.",
    "Bexley had a team-high 21 points.": "Bexley had 21 points.",
    "Bexley had 21 points, a team high, and sat.": "Bexley had 21 points, and sat.",
    "Crane sat, and ____Ames had 20 points.": "Crane sat, and ____Ames had 28 points.",
    "Ames had 28 points. Keats had 4 points.\n\nHale sat.": "Ames had 28 points.\n\nHale sat.",
    "Bexley went 4-of-4 from the field.": "Bexley went 4-of-4 from the free-throw line.",
    "The Hawks beat the Leo Ekwall (11-18).": "The Hawks beat the Orlando Magic (11-18).",
    "The Hawks beat the Hawks (20-9).": "The Hawks beat the Magic (11-18).",
    "Walt Bexley had 21 points, 12 rebounds and 3 assists, while Ames had 30 points.": (
        "Raul Bexley had 21 points, 12 rebounds and 3 assists, while Ames had 28 points."
    ),
    # The table has no one answer to these.
    "Ames had 28 points. Crane had a double-double. Hale had 6 points.": (
        "Ames had 28 points. Hale had 6 points."
    ),
    "Ames had 28 points. Keats had 4 points.": "Ames had 28 points.",
    "All five Hawks starters scored in double figures.": "",
    "Ames and Bexley had 21 points apiece.": "",
    "Ames had 28 points. Crane came off the bench. He had nine rebounds.": (
        "Ames had 28 points. Ivo Crane had nine rebounds."
    ),
}


@pytest.mark.parametrize("text", FIXES)
def test_a_fix_keeps_the_style_and_is_final(game, text):
    assert fix_text(game, text) == FIXES[text]
    assert fix_text(game, FIXES[text]) == FIXES[text]


@pytest.mark.parametrize("visitor", [("", "Corvale"), ("Port", "Corvale")])
def test_a_school_keeps_its_whole_name(make_game, visitor):
    game = make_game(("Santa", "Ilda"), visitor)
    assert fix_text(game, "Ames had 10 points for Corvale.") == "Ames had 10 points for Santa Ilda."


@pytest.mark.parametrize(
    ("written", "expected", "fixed"),
    [
        ("five", 3, "three"),
        ("fifth", 2, "second"),
        ("5th", 22, "22nd"),
        ("21.5", 19.3, "19.3"),
        ("Celtics", "Trail Blazers", "Trail Blazers"),
        ("Monday", "Sunday", "Sunday"),
    ],
)
def test_the_claims_of_another_reader_are_fixed_if_sure(game, written, expected, fixed):
    def claims_in(game, text, sure=True):
        spans = [found.span() for found in re.finditer(re.escape(written), text)]
        wrong = [
            Claim(*at, "Hawks", "TEAM-STREAK", written, "contradicted", expected) for at in spans
        ]
        return [*extract_claims(game, text), *(dataclasses.replace(c, sure=sure) for c in wrong)]

    text = "Ames had {} points. The word is {} today."
    wrong = text.format(30, written)
    assert fix_text(game, wrong, claims_in=claims_in) == text.format(28, fixed)
    doubted = fix_text(game, wrong, claims_in=lambda game, text: claims_in(game, text, False))
    assert doubted == text.format(28, written)
