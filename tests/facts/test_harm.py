"""A fix never spoils a true text, and still corrects what is plainly false."""

import dataclasses
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flap.facts.claims import extract_claims
from flap.facts.explaining import describe
from flap.facts.fixing import fix_text
from flap.facts.tokens import split_words


@pytest.fixture(scope="module")
def game(game):
    """With percentages, fouls and turnovers. Offensive rebounds are 12 to 10."""

    def filled(player):
        stats = dict(player.stats)
        if stats:
            stats["PLAYER-OREB"] = stats["PLAYER-REB"] // 3
            stats["PLAYER-DREB"] = stats["PLAYER-REB"] - stats["PLAYER-OREB"]
            stats["PLAYER-TO"] = stats["PLAYER-AST"] // 2
            stats["PLAYER-PF"] = 6 if player.name == "Max Lunt" else 2
        for shot in ("PLAYER-FG", "PLAYER-FG3", "PLAYER-FT"):
            if stats.get(f"{shot}A"):
                stats[f"{shot}_PCT"] = round(100 * stats[f"{shot}M"] / stats[f"{shot}A"])
        return dataclasses.replace(player, stats=stats)

    return dataclasses.replace(game, players=tuple(map(filled, game.players)))


# In `[true|false]`, a fix turns the second into the first.
FIXED = """
The Hawks controlled the glass with a [five|nine]-rebound advantage (41-36).
The Hawks finished with a [five|seven]-assist edge.
The Hawks had [five|nine] more rebounds than the Magic.
The Hawks committed [five|three] fewer turnovers than the Magic.
The Hawks had a rebounding margin of [five|ten].
The Hawks enjoyed an edge of [five|ten] rebounds.
The Hawks beat the Magic by [five|ten] on the boards.
The Hawks hurried the visitors into [17|21] turnovers.
The Hawks pressured the Magic into [17|21] turnovers.
The Magic were forced into [17|21] turnovers.
The Hawks attempted a whopping [74|84] field goals.
The Magic launched [25|29] threes.
The Magic went to the line [16|19] times.
The Hawks out-rebounded the Magic 41-36, with a [12|15]-10 edge on offensive boards.
The Hawks grabbed [12|14] rebounds on the offensive end.
The Hawks won the turnover battle, 12-[17|19].
The Hawks outscored the Magic ([47|49]-42) in the second half.
The Hawks took down the Magic, [101|104]-89, at home.
The Hawks held on for a 101-[89|101] win.
The Hawks enjoyed a [28|31]-16 edge in the fourth period.
The Hawks beat the Magic ([101|104]-89).
The Hawks led the Magic ([54|56]-47) at halftime.
The Magic beat the Hawks [26|29]-19 in the third quarter.
The Hawks dominated the Magic for rebounds [41|44] to 36.
The Magic trailed, [54|55]-47, at halftime.
The Hawks entered the final frame with a [73|75]-73 lead.
It was [73|75]-73, heading into the final frame.
Heading into the final frame, the score was 73-[73|70].
Bexley had 21 points in 34 minutes, [8|9]-for-14 and 12 rebounds.
Ames shot [10|12]/19 FG.
Ames had 28 points (10/19 FG, 3/[7|8] 3Pt, 5/6 FT).
Ames went [5|4]/6 from the line.
The Hawks shot [54.1|61.4]% from the field.
The Magic shot [45.45|47.25] per cent from the floor.
Ames hit [42.9|45.5] percent of his threes.
Dunmore had 31 points for the Magic in the [loss|win].
Dunmore was superb in the [loss|win].
Ames made all the difference with a fine game and had [28|25] points.
Ames scored [28|20] points, including 12 in the fourth quarter.
Ames finished with [28|20] points, and the Hawks pulled away late.
Ames had [28|20] points, four rebounds and 11 assists after missing two weeks.
""".strip().splitlines()

TRUE = """
The Hawks had the better free throw percentage, an advantage of 18%.
The Hawks shot nine percent better from the field.
The Hawks were five rebounds better than the Magic.
The Hawks were a plus-5 on the glass.
The Magic were five rebounds behind the Hawks.
The Hawks' edge on the glass was five boards.
The Magic faced a five-rebound deficit.
Only five rebounds separated the teams.
Ames scored seven points more than Bexley.
Ames outscored Bexley by seven points.
The Hawks led by 15 points late in the fourth quarter.
The Magic made it a two-point game before halftime.
The Hawks turned 17 turnovers into 22 points.
The Hawks scored 22 points off 17 Magic turnovers.
The Hawks capitalized on 17 turnovers.
The Hawks' defense produced 17 turnovers.
The Hawks came up with 17 forced turnovers.
The Hawks harried Orlando into 17 giveaways.
The Hawks' press was worth 17 turnovers.
Despite grabbing five steals and forcing 17 turnovers, the Hawks were nervous.
The Hawks forced them to commit 17 turnovers.
Ames scored 28 on 19 shots.
The Hawks conceded 89 points.
The Hawks shot 20 threes.
The Hawks had 15 free throws, making 13 of them.
Bexley finished seven points behind Ames.
After halftime, Ames scored 15 points.
Ames had 20 points by the end of the third.
Ames forced three turnovers.
The Hawks needed 74 field goals to get there.
The Hawks let fly 20 three-pointers.
The Hawks put up 20 threes and made eight.
The Magic missed 42 shots.
The Magic were awarded 16 free throws.
The Hawks had 12 rebounds of the offensive kind.
On the offensive glass, the Hawks had 12 rebounds.
Offensive rebounding was close, with the Hawks winning that battle, 12-10.
The Hawks outscored the Magic 40-30 in second-chance points.
The Hawks scored 60 points near the rim.
The Hawks won the second half against the Magic (47-42).
The Hawks out-rebounded the Magic (41-36).
The Hawks (30-22) took the first quarter.
The Hawks outscored the Magic (11-18) in the second half.
The Magic dominated the Hawks for points 26 to 19 in the third quarter.
The Magic dominated the Hawks in the third quarter.
In the third quarter, the Magic dominated the Hawks.
The Magic beat the Hawks in the paint.
The Magic beat the Hawks to every loose ball.
The Magic crushed the Hawks inside.
The Magic edged the Hawks 25-24 in the second quarter.
The Magic edged the Hawks by one point in the second quarter.
The Magic topped the Hawks in turnovers, 17-12.
The Magic won 26-19 in the third.
The Magic prevailed by a 26-19 margin in the third quarter.
The Magic looked like they were going to cruise to an easy win.
At the line, Bexley converted all four attempts.
The Magic dominated the Hawks for long stretches.
Bexley had 21 points, 4-for-4 and 12 rebounds.
Ames (10-for-19) had four rebounds.
Bexley was 8 of 14 and 12 rebounds made his night.
The Hawks shot 54.0% from the field.
Ames is averaging 25.5 points.
Ames scored 19 points after returning from a third-quarter ankle injury.
Ames scored 19 points after halftime.
Ames had 12 points before the break.
Ames had 12 points and five assists in the second half.
Ames scored eight points in a row.
Ames scored eight quick points.
Ames scored 10 points in the closing minutes.
Ames scored 10 points during a decisive four-minute burst.
Ames scored five points from the line.
Ames held Ekwall to 22 points.
Ames went scoreless for six minutes.
Ames didn't score until the second quarter.
Ames missed all three of his shots in the first quarter.
Ames went scoreless in the third.
The Hawks came back in March, on 3/14, with 2:15 left.
The Tall Ship had 21 points and 12 rebounds.
Big Raul had 21 points.
Elsewhere, Walt Zane had 40 points against the Celtics.
""".strip().splitlines()

# True, in words that the rules misread. They may be doubted, and must not be changed.
MISREAD = """
Ames scored 12 points with Bexley on the bench.
Ames scored 19 points once his ankle had been taped.
Ames scored nine points while the Hawks went on their run.
Ames opened the game with seven points.
Ames answered with five points of his own.
Ames assisted on 25 points.
Ames was responsible for 53 points.
Ames gave up 22 points.
Ames left with a sore ankle, came back and scored 19 points.
Dunmore hit four threes, while Ames added three of his own.
Innes had 18 of the bench's 27 points.
Despite allowing the Magic to score 89, the Hawks were pleased.
Ames's running mate finished with 21 points.
Since joining the Hawks, Ames has struggled, shooting 41 percent.
Hawks not named Ames shot 5-of-13 from deep.
Ames hit two free throws to seal it.
The fourth quarter belonged to Ames. He scored 12 points.
Ames was hot when these teams last met. He scored 40 points.
Ames, who wore out Dunmore, found the veteran had 12 points in him after dark.
Bexley led the way for the Hawks with 21 points and 12 rebounds.
Ames led the Hawks. Orme chipped in 12 points.
The score was stuck at 85-84 for three minutes.
Ames signed his contract on Monday.
Dunmore once played for the Hawks.
Dunmore was held to 31 points in the win.
Ames had 28 points, four rebounds and 11 rebounds.
""".strip().splitlines()

IDIOMS = """
Bexley had a 21-point, [12-rebound|3-assist] double-double.
Bexley had a double-double of 21 points and [12 rebounds|three assists].
[Hale|Ames] missed every three he took.
[Ekwall|Orme] missed all of his three-point attempts.
Ekwall missed all [three|five] of his threes.
Bexley made [every free throw|every shot] he took.
[Ekwall|Dunmore] went scoreless from deep.
Lunt [had nine points|went scoreless].
Lunt [scored nine points|failed to score].
The Hawks held [Ekwall to 22 points|Ekwall scoreless].
[Bexley|Ames] was perfect from the line.
[Dunmore|Ekwall] didn't miss a free throw.
[Hale|Ames] failed to hit a three.
[Hale|Ames] did not attempt a free throw.
[Hale|Ames] never got to the line.
[Crane|Ames] failed to record a steal.
[Crane|Ames] played without a turnover.
[Hale|Marsh] made half of his shots.
Ekwall had twice as many points as [Crane|Innes].
Crane had half as many points as [Ekwall|Dunmore].
Innes scored three times as many points as [Hale|Crane].
Farrow had as many points as [Marsh|Hale].
Bexley grabbed more rebounds than [Crane|Lunt].
[Dunmore|Ekwall] outscored Ames.
Farrow matched [Marsh|Hale]'s scoring total.
The Hawks had [more|twice as many] rebounds [than|as] the Magic.
Ames scored more than [20|30] points.
Ames topped [25|30] points.
[Lunt|Ekwall] was held to single digits.
The [Hawks|Magic] reached triple digits.
[Lunt|Crane] fouled out in the fourth quarter.
[Bexley|Walt Zane] added 21 points for the Hawks.
[Ames scored 28|Walt Zane scored 30] points.
The Hawks got 18 points from Innes. [Jory|Kowalski] added [nine|19] points for the Hawks.
""".strip().splitlines()

_CHOICE = re.compile(r"\[([^|\]]*)(?:\|([^\]]*))?\]")
STYLES = (str, lambda prose: " ".join(split_words(prose)))


def wordings(text):
    true = _CHOICE.sub(r"\1", text)
    return true, _CHOICE.sub(lambda found: found[2] or found[1], text)


def contradicted(game, text):
    return [claim for claim in extract_claims(game, text) if claim.verdict == "contradicted"]


@pytest.mark.parametrize("text", FIXED)
def test_the_false_wording_is_corrected_and_the_true_one_passes(game, text):
    true, false = wordings(text)
    for style in STYLES:
        assert contradicted(game, style(true)) == []
        assert fix_text(game, style(false)) == style(true)


@pytest.mark.parametrize("text", TRUE)
def test_true_prose_has_no_contradiction(game, text):
    assert contradicted(game, text) == []


@pytest.mark.parametrize("text", MISREAD)
def test_a_doubtful_reading_is_explained_and_never_fixed(game, text):
    assert fix_text(game, text) == text
    assert all(claim.note and claim.note in describe(claim) for claim in contradicted(game, text))


@pytest.mark.parametrize("text", IDIOMS)
def test_idioms_and_strangers_are_checked(game, text):
    true, false = wordings(text)
    for style in STYLES:
        assert contradicted(game, style(true)) == []
        assert contradicted(game, style(false))


def test_a_false_idiom_goes_as_no_number_can_replace_it(game):
    assert fix_text(game, "Ames starred. Lunt went scoreless.") == "Ames starred."


def test_a_stranger_is_sure_only_if_no_row_has_his_numbers(game):
    [fits], [fits_none] = (
        contradicted(game, f"Walt Zane had {n} points for Atlanta.") for n in (21, 40)
    )
    assert (fits.sure, fits_none.sure) == (False, True)
    short = dataclasses.replace(game, players=game.players[1:])
    assert contradicted(short, "Walt Zane had 40 points for Atlanta.") == []


def test_a_comma_does_not_hide_who_led(game):
    assert len(contradicted(game, "The Hawks trailed, 54-47, at halftime.")) == 1


def test_an_inferred_team_is_noted(game):
    claims = extract_claims(game, "The Hawks had 24 assists. They had 40 rebounds.")
    assert ["inferred" in claim.note for claim in claims] == [False, True]


@pytest.mark.parametrize(
    "arena", ["Talking Stick Resort Arena", "Vivint Smart Home Arena", "Time Warner Cable Arena"]
)
def test_a_long_arena_is_no_player(game, arena):
    text = "The Hawks beat the Magic at {}."
    assert fix_text(game, text.format(arena)) == text.format("Philips Arena")


def test_the_games_own_arena_is_known(game):
    own = dataclasses.replace(game, arena="Atlanta Old Grain Exchange Memorial Hall")
    claims = extract_claims(own, f"The Hawks won at {own.arena}.")
    assert ("GAME-ARENA", "supported") in [(claim.attribute, claim.verdict) for claim in claims]


SAFE = [*TRUE, *MISREAD, *(wordings(text)[0] for text in (*FIXED, *IDIOMS))]


@settings(max_examples=150, derandomize=True)
@given(st.lists(st.sampled_from(SAFE), min_size=2, max_size=4))
def test_true_sentences_stay_in_any_company(game, sentences):
    text = " ".join(["The Hawks beat the Magic 101-89 on Friday.", *sentences])
    assert fix_text(game, text) == text


WORDS = sorted({word for text in SAFE for word in text.split() if not re.search(r"\d", word)})
NUMERALS = st.sampled_from(["7", "41", "1,204", "45.5", "14/26", "9-4", "3:45", "23rd"])


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.sampled_from(WORDS) | NUMERALS, max_size=25).map(" ".join))
def test_no_number_is_invisible(game, text):
    claims = extract_claims(game, text)
    for digits in re.finditer(r"\d+", text):
        assert any(c.start <= digits.start() and digits.end() <= c.end for c in claims)
