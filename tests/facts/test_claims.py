import dataclasses
import re
from datetime import date
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flap.facts.claims import Claim, extract_claims
from flap.facts.explaining import cells_behind, describe
from flap.facts.fixing import fix_text
from flap.facts.tokens import split_words

# `[true|false]` is a claim: supported in its first wording, and contradicted in its second.
CLAIMS = """
The [Hawks|Magic] were led by Ames.
The Hawks [defeated|lost to] the Magic 101-89.
The Magic [fell to|beat] the Hawks, 101-89, on Friday.
The Hawks beat the [Magic|Hawks] 101-89.
The Hawks beat the Magic [101|103]-89.
The Hawks ([20|21]-9) beat the Magic.
The Hawks improved to [20|22]-9.
The Magic [lost|won] 101-89.
Orlando [lost|won] the game.
With the [win|loss], the Hawks went home happy.
The [Hawks|Magic], led by Ames, played well.
The [Hawks|Magic] pulled off a 101-89 upset over their rivals.
It was loud. The Hawks beat the Magic on [Friday|Monday].
The [Hawks|Magic] held a 41-36 rebounding advantage.
The [Hawks|Magic] took a 54-47 lead into halftime.
The Hawks had [more|fewer] assists than the Magic.
[Jory|Ames] and Innes came off the bench.
[Bexley|Crane] and Ames each had a double-double.
Starting guard [Tom Ames|Pim Innes] played well.
[Bexley|Crane] notched his 10th double-double of the season.
[Ames scored 28|Bexley scored 21] points to lead the Hawks.
[Ames's 28|Bexley's 21] points were a team high.
Atlanta picked up the [win|loss].
Dunmore had 31 points in the [loss|win].
The Magic will look to [bounce back|keep rolling] on Sunday.
The Hawks beat the Magic on [Friday|Monday].
[Friday|Monday] night saw the Hawks beat the Magic.
The Hawks beat the Magic. They came into [Friday|Monday]'s game rested.
The [host|visiting] Hawks beat the Magic.
The Hawks beat the [visiting|host] Magic.
The Hawks beat the Magic 101-89 [at home|on the road].
The Hawks won [at home|on the road] on Friday.
The Magic lost to the Hawks [on the road|at home].
The Hawks [hosted|visited] the Magic.
The Hawks earned a [home|road] win.
The Hawks were the [home|visiting] team.
Playing [at home|on the road], the Hawks beat the Magic.
The Hawks beat the Magic at [Philips Arena|Amway Center].
The Hawks beat the Magic at Philips Arena in [Atlanta|Orlando].
The Hawks won by [12|14] points.
The Hawks beat the Magic by [12|nine].
The Magic suffered a [12|10]-point loss.
The Hawks led [54|56]-47 at halftime.
At halftime, the Hawks led [54|56]-47.
The Hawks [led|trailed] 54-47 at the half.
The Magic trailed by [seven|five] at the break.
The Hawks took a [seven|nine]-point lead into halftime.
The Hawks held a 30-[22|20] lead after one quarter.
The Hawks scored [54|58] points in the first half.
The Magic managed just [42|40] second-half points.
The Hawks outscored the Magic [47|49]-42 in the second half.
In the second half, the Hawks outscored the Magic 47-[42|40].
The Magic outscored the Hawks by a [26|28]-19 margin in the third quarter.
The Hawks outscored the Magic by [12|15] over the final 12 minutes.
The Hawks [were outscored by|outscored] the Magic in the third quarter.
The Hawks [out-rebounded|were out-rebounded by] the Magic 41-36.
Orlando [was outrebounded by|outrebounded] Atlanta.
The Hawks out-rebounded the Magic by [five|six].
The Hawks [won|lost] the rebounding battle.
The Hawks forced 17 turnovers while committing only [12|10] of their own.
The Hawks had [five|seven] steals.
The Hawks went [8|9]-of-20 from deep.
The Hawks' bench scored [27|30] points.
The Hawks got [27|30] points from their bench.
The Hawks' bench outscored the Magic's bench [27|29]-12.
The Magic's starters combined for [77|70] points.
The Hawks had [four|five] players in double figures.
[Three|Four] Magic players scored in double figures.
Ames and Bexley combined for [49|51] points.
Ames and Bexley combined to score [49|51] of the Hawks' 101 points.
Ames, Bexley and Crane combined for 60 points and [25|20] rebounds.
Ames combined with Bexley for [49|45] points.
Ames and Bexley starred. The duo combined for [49|44] points.
Farrow and [Marsh|Hale] had eight points apiece.
Ames had [a pair of|three] steals.
Ames scored 28 points (10-19 FG, [3|4]-7 3Pt, 5-6 FT).
[Raul|Walt] Bexley had 21 points, 12 rebounds and three assists.
[Bexley|Crane] had 21 points, 12 rebounds and three assists.
Ames led the [Hawks|Magic] with 28 points.
Ames scored 28 points for [Atlanta|Orlando].
Ames plays for the [Hawks|Magic].
For the [Magic|Hawks], Dunmore had 31 points.
[Magic|Hawks] guard Sam Dunmore had 31 points.
The [Magic|Hawks]'s Sam Dunmore had 31 points.
Ames led the Hawks with 28 points. [Bexley|Ekwall] followed with a fine game.
Innes scored 18 points [off the bench|as a starter].
Bexley [started|came off the bench] and had 21 points.
Coming off the [bench], Innes had 18 points.
Innes [came off the bench|got the start].
Crane [was in the starting lineup|was a reserve].
[Keats|Hale] did not play.
The Hawks were without [Keats|Hale].
Keats had [no|four] points.
Bexley had a [double-double|triple-double].
[Bexley|Crane] recorded a double-double.
Dunmore posted a 31-point, 10-rebound, 10-assist [triple-double].
[Bexley|Crane] had a fine game. It was his third double-double in a row.
[Crane|Farrow] scored in double figures.
[Ames|Bexley] led the Hawks in scoring.
[Bexley|Ames] led the Hawks in rebounds.
[Dunmore|Ames] led all scorers.
[Dunmore|Ames] was the game's top scorer.
The Hawks were led by [Ames|Bexley].
[Innes|Jory] led the bench.
Ames had a [team-high|game-high] 28 points.
[Bexley|Crane] grabbed a team high in rebounds.
Bexley was [second|third] on the team with 21 points.
Dunmore had 31 points[ and Ekwall had 22|]. Orme was the only other Magic player in double figures.
[Dunmore|Lunt] had a fine game. Ekwall was next with a quiet night.
The Hawks [won|lost] the fourth quarter.
The [Hawks|Magic] controlled the boards.
The Magic outscored the Hawks 26-19 in the third, and the [Hawks|Magic] won the second half.
The Magic beat the Hawks 26-19 in the third quarter to [stay close|pull away] in the second half.
The Hawks outscored the Magic [71|75]-67 over the final 36 minutes.
The Hawks had 24 assists on [40|44] made baskets.
The Hawks assisted on [24|27] of their 40 field goals.
The [Magic|Hawks] tried hard, but it wasn't enough.
The [Hawks|Magic] did not relax in front of their home fans.
The [Magic|Hawks] fought back in the second quarter.
The Hawks beat the Magic 101-89 [on Friday|in overtime].
The Hawks had four players in double figures, including [Crane|Hale].
[Crane|Bexley] had a near double-double.
[Crane|Farrow] had a near double-double.
Bexley went 4-of-4 from the [free-throw|three-point] line.
The Hawks were led by Ames and [Bexley|Ames].
The Hawks were led by [Tom Ames|Tom Bexley].
Farrow matched [Marsh|Farrow] with eight points.
The Hawks forced 17 turnovers from the [Magic|Hawks].
The Hawks beat the [Magic|Leo Ekwall] (11-18) on Friday.
Ames had 28 points. [Bexley|Ekwall] followed with a fine game.
Ames led the Hawks. [Innes added 18|Orme added 12] points.
The Hawks had four players in double figures. [Ames|Dunmore] led the way.
""".strip().splitlines()

UNVERIFIABLE = [
    "Ames is averaging 20 points and 8 rebounds.",
    "Ames has 60 points over his last two games.",
    "Ames scored 40 points against the Celtics.",
    "Ames had a triple-double last week.",
    "Ames has come off the bench in his last three games.",
    "The Magic have won five straight games.",
    "The Hawks have lost four of their last five.",
    "The Magic beat the Hawks last season.",
    "The Hawks will be on the road against the Celtics on Sunday.",
    "The Magic host the Celtics on Monday.",
    "The Hawks went on a 12-2 run.",
    "The Hawks led by 20 in the third quarter.",
    "The Hawks outscored the Magic 50-30 in the paint.",
    "Ames had 14 points in the first half.",
    "Ames made two free throws with 9 seconds left.",
    "Crane was one rebound shy of a double-double.",
    "Kowalski scored 30 points off the bench.",
    "The Hawks never trailed.",
    "Neither team led by more than five points until the end.",
    "Neither team led by more than 15 points.",
    "The Hawks led by as many as five in the third quarter.",
    "The Hawks had a narrow win last week.",
    "The Hawks will face the Hawks on Sunday.",
]

_CHOICE = re.compile(r"\[([^|\]]*)(?:\|([^\]]*))?\]")


def wording(text, true):
    return _CHOICE.sub(lambda found: found[1] if true or found[2] is None else found[2], text)


def contradicted(game, text):
    claims = extract_claims(game, text)
    return [text[claim.start : claim.end] for claim in claims if claim.verdict == "contradicted"]


@pytest.mark.parametrize("text", CLAIMS)
def test_the_true_wording_passes_and_the_false_one_is_caught(game, text):
    true, false = wording(text, True), wording(text, False)
    for style in str, lambda prose: " ".join(split_words(prose)):
        assert extract_claims(game, style(true))
        assert contradicted(game, style(true)) == []
        assert len(contradicted(game, style(false))) == (true != false)


@pytest.mark.parametrize("text", UNVERIFIABLE)
def test_other_games_and_moments_get_no_verdict(game, text):
    assert {claim.verdict for claim in extract_claims(game, text)} <= {"unverifiable"}


def test_offsets_cover_the_claimed_word(game):
    text = "The Magic defeated the Hawks 101-89 on Monday. Bexley led the Magic, as a reserve."
    wrong = [claim for claim in extract_claims(game, text) if claim.verdict == "contradicted"]
    assert [dataclasses.replace(claim, sure=True, note="") for claim in wrong] == [
        Claim(10, 18, "Magic", "TEAM-RESULT", "won", "contradicted", "lost"),
        Claim(39, 45, None, "GAME-DAY", "Monday", "contradicted", "Friday"),
        Claim(54, 57, "Raul Bexley", "PLAYER-PTS_RANK_TEAM", "first", "contradicted", "second"),
        Claim(62, 67, "Raul Bexley", "PLAYER-TEAM", "Magic", "contradicted", "Hawks"),
        Claim(74, 81, "Raul Bexley", "PLAYER-ROLE", "bench", "contradicted", "starter"),
    ]


def test_the_record_after_a_wrong_name_is_that_of_the_team_meant(game):
    assert contradicted(game, "The Hawks beat the Hawks (11-18).") == ["Hawks"]
    assert contradicted(game, "The Hawks beat the Hawks (20-9).") == ["Hawks", "20", "9"]


def test_the_next_opponent_and_a_streak_are_listed_as_unverifiable(game):
    text = "The Hawks have won five straight, and they host the Celtics next."
    claims = extract_claims(game, text)
    assert [(c.value, c.verdict) for c in claims] == [
        (5, "unverifiable"),
        ("Celtics", "unverifiable"),
    ]


def test_numbers_that_change_places_are_not_forgiven(game):
    assert contradicted(game, "Ames had 21 points, while Bexley had 28.") == ["21", "28"]
    assert contradicted(game, "Ames and Bexley had 21 and 28 points, respectively.") == ["21", "28"]
    assert contradicted(game, "The Hawks held the Magic to 54 percent shooting.") == ["54"]


def rescored(game, *home_quarters):
    stats = {f"TEAM-PTS_QTR{n}": points for n, points in enumerate(home_quarters, 1)}
    stats = {**game.home.stats, **stats, "TEAM-PTS": sum(home_quarters)}
    return dataclasses.replace(game, home=dataclasses.replace(game.home, stats=stats))


@pytest.mark.parametrize(
    ("text", "quarters", "wrong"),
    [
        ("The Hawks never trailed.", (20, 34, 19, 28), "never trailed"),
        ("The Hawks led from start to finish.", (20, 34, 19, 28), "start to finish"),
        ("The Hawks led for the whole second half.", (30, 24, 10, 37), "whole"),
        ("Neither team led by more than 12 points.", (40, 14, 19, 28), "12"),
        ("The Hawks led by as many as 14.", (40, 14, 19, 28), "14"),
        ("The Hawks escaped with a win.", (30, 24, 39, 28), "escaped"),
        ("The Hawks routed the Magic.", (30, 24, 19, 18), "routed"),
        ("The Hawks earned a double-digit victory.", (30, 24, 19, 25), "double-digit"),
    ],
)
def test_the_score_at_the_breaks_can_refute_the_course_of_a_game(game, text, quarters, wrong):
    other = rescored(game, *quarters)
    assert contradicted(game, text) == []
    assert contradicted(other, text) == [wrong]
    assert fix_text(other, text) == ""


def test_the_winner_led_in_the_statistic_that_was_the_key(game):
    home = dataclasses.replace(game.home, stats={**game.home.stats, "TEAM-REB": 30})
    for text in "Rebounding was the key for the Hawks.", "The key for Atlanta was rebounding.":
        assert contradicted(game, text) == []
        assert len(contradicted(dataclasses.replace(game, home=home), text)) == 1


def test_who_came_next_counts_ties_and_starters_ahead_of_a_reserve(game):
    assert contradicted(game, "Bexley had a fine game. Innes was next with 18 points.") == []
    assert contradicted(game, "Bexley had a fine game. Jory was next with 9 points.") == ["next"]


def test_a_trio_of_efforts_is_said_of_each(game):
    text = "The Hawks got a trio of 28-point efforts from Ames, Bexley and Crane."
    assert contradicted(game, text) == ["28", "28"]


def test_a_building_that_the_team_has_left_is_wrong_but_an_old_name_is_not(make_game):
    def played(home, year):
        return dataclasses.replace(make_game(home=home), day=date(year, 12, 1))

    kings, text = ("Sacramento", "Kings"), "It was loud at Sleep Train Arena."
    assert contradicted(played(kings, 2015), text) == []
    assert contradicted(played(kings, 2016), text) == ["Sleep Train Arena"]
    assert contradicted(played(("Atlanta", "Hawks"), 2019), "It was loud at Philips Arena.") == []


def without(game, *columns):
    def cut(row):
        stats = {key: value for key, value in row.stats.items() if not key.endswith(columns)}
        return dataclasses.replace(row, stats=stats)

    players = tuple(dataclasses.replace(cut(each), position=None) for each in game.players)
    return dataclasses.replace(
        game, home=cut(game.home), visitor=cut(game.visitor), players=players, day=None
    )


@pytest.mark.parametrize(
    "text",
    [
        "The Hawks (1-1) played on Monday.",
        "The Magic led 60-40 at halftime.",
        "The Magic outscored the Hawks by 30 in the first quarter.",
        "The Magic out-rebounded the Hawks 50-30.",
        "Ames came off the bench for a team-high 20 rebounds and a triple-double.",
        "The Hawks' bench scored 90 points.",
    ],
)
def test_what_the_table_lacks_is_unverifiable(game, text):
    bare = without(game, "QTR1", "QTR2", "QTR3", "QTR4", "WINS", "LOSSES", "REB")
    assert contradicted(game, text)
    assert {claim.verdict for claim in extract_claims(bare, text)} == {"unverifiable"}


def test_the_place_needs_a_known_home_team_or_arena(game):
    text = "The Hawks beat the host Magic at Amway Center in Orlando."
    assert contradicted(game, text) == ["host", "Amway Center", "Orlando"]
    assert contradicted(dataclasses.replace(game, home_known=False), text) == []
    moved = dataclasses.replace(game, arena="The O2")
    assert contradicted(moved, "The Hawks won at Philips Arena.") == ["Philips Arena"]


def test_a_teams_own_cell_comes_before_its_players_sum(game):
    home = dataclasses.replace(game.home, stats={**game.home.stats, "TEAM-STL": 7})
    assert contradicted(dataclasses.replace(game, home=home), "Atlanta had seven steals.") == []
    short = dataclasses.replace(game, players=game.players[1:])
    assert contradicted(short, "Atlanta had seven steals.") == []


@pytest.mark.parametrize(
    ("text", "cells", "words"),
    [
        (
            "Ames and Bexley combined for 50 points.",
            "Ames PTS, Bexley PTS",
            "Tom Ames and Raul Bexley together, points: the text says 50, but the table gives 49.",
        ),
        (
            "The Hawks scored 54 points in the first half.",
            "Hawks PTS_QTR1, Hawks PTS_QTR2",
            "Hawks, points in the first half: the text says 54, and the table agrees.",
        ),
        (
            "Orlando won.",
            "Magic PTS, Hawks PTS",
            "Magic, result: the text says won, but the table gives lost.",
        ),
        (
            "Bexley led the team in scoring.",
            "Bexley PTS, Ames PTS",
            "Raul Bexley, place in points on his team: the text says first, but the table gives"
            " second.",
        ),
        ("Keats had 4 points.", "", "Lou Keats, points: the text says 4, but he didn't play."),
    ],
)
def test_the_cells_and_the_words_behind_a_verdict(game, text, cells, words):
    [claim] = extract_claims(game, text)
    found = (
        f"{who.split()[-1]} {what.partition('-')[2]}" for who, what in cells_behind(game, claim)
    )
    assert (", ".join(found), describe(claim)) == (cells, words)


SENTENCES = [wording(text, true) for text in (*CLAIMS, *UNVERIFIABLE) for true in (True, False)]


def muddle(seed):
    """Sentences in any order, with some words swapped or lost."""
    rng = Random(seed)
    words = " ".join(rng.choices(SENTENCES, k=4)).split()
    for _ in range(rng.randrange(5)):
        words[rng.randrange(len(words))] = rng.choice(
            [*rng.choice(SENTENCES).split(), *"#<-\u2014", ""]
        )
    return " ".join(words)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.integers().map(muddle), st.sets(st.sampled_from(["REB", "QTR2", "WINS", "FGA", "AST"])))
def test_any_text_can_be_checked_explained_and_fixed_for_good(game, text, lacking):
    game = without(game, *lacking) if lacking else game
    claims = extract_claims(game, text)
    assert [claim.start for claim in claims] == sorted(claim.start for claim in claims)
    for claim in claims:
        assert 0 <= claim.start < claim.end <= len(text)
        assert describe(claim).endswith(".")
        assert set(cells_behind(game, claim)) <= {record[:2] for record in game.records()}
    fixed = fix_text(game, text)
    assert not any(c.verdict == "contradicted" and c.sure for c in extract_claims(game, fixed))
    assert fix_text(game, fixed) == fixed
    assert (fixed != text) == any(c.verdict == "contradicted" and c.sure for c in claims)
