import dataclasses
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.facts.extract.statements import stated_claims
from flap.facts.verdicts import Claim
from flap.games.game import Player
from flap.games.reading import read_games
from flap.games.simulator import simulate

# Each text, and its checkable claims as "surname statistic value".
STATED = {
    "Ames scored 21 points ( 10 - 16 FG , 0 - 0 3PT , 1 - 2 FT ) to go with 4 rebounds .":
        "Ames PTS 21, Ames FGM 10, Ames FGA 16, Ames FG3M 0, Ames FG3A 0, Ames FTM 1, Ames FTA 2, "
        "Ames REB 4",
    "Ames went 5-for-9 from the field and 3-for-3 from the three-point line for 13 points.":
        "Ames FGM 5, Ames FGA 9, Ames FG3M 3, Ames FG3A 3, Ames PTS 13",
    "Ames had a 12-point, 11-rebound night with three 3-pointers and no turnovers in 30 minutes.":
        "Ames PTS 12, Ames REB 11, Ames FG3M 3, Ames TO 0, Ames MIN 30",
    "Ames scored 9 of his 20 points in the third quarter.": "Ames PTS 20",
    "Ames led the Hawks with 20 points, while Crane added 12.": "Ames PTS 20, Crane PTS 12",
    "Ames started in place of Crane and had 8 points. He added two assists.":
        "Ames PTS 8, Ames AST 2",
    "Crane sat, and the Hawks rode Ames's 30 points and 9 boards.": "Ames PTS 30, Ames REB 9",
    "Ames outplayed Dunmore with 8 points.": "Ames PTS 8",
    "The Hawks got 30 points and 9 boards from Ames.": "Ames PTS 30, Ames REB 9",
    "Ames (17) and Crane (14) scored in double figures.": "Ames PTS 17, Crane PTS 14",
    "Ames and Crane had 11 points apiece.": "Ames PTS 11, Crane PTS 11",
    "Ames, Bexley and Crane had 14, 12 and 10 points, respectively.":
        "Ames PTS 14, Bexley PTS 12, Crane PTS 10",
    "Ames and Crane had a pair of 9-point efforts to lead the bench, the latter adding a steal.":
        "Ames PTS 9, Crane PTS 9, Crane STL 1",
    "Ames, who is averaging 9 points, finished with 30 points.": "Ames PTS 30",
    "The visiting Orlando Magic (19-41) defeated the Atlanta Hawks (46-12) 95-88 in overtime.":
        "Magic WINS 19, Magic LOSSES 41, Hawks WINS 46, Hawks LOSSES 12, "
        "Magic PTS 95, Hawks PTS 88",
    "The Hawks fell to the Magic, 95-88.": "Magic PTS 95, Hawks PTS 88",
    "The Hawks lost 88-95.": "Hawks PTS 88, Magic PTS 95",
    "The Hawks were out-rebounded 50-41.": "Magic REB 50, Hawks REB 41",
    "Orlando outscored Atlanta 31-20 in the third quarter.": "Magic PTS_QTR3 31, Hawks PTS_QTR3 20",
    "Atlanta shot 51 percent from the floor and 40% from deep. They forced 18 turnovers.":
        "Hawks FG_PCT 51, Hawks FG3_PCT 40, Magic TOV 18",
    "The Hawks held the Magic to 38 percent shooting.": "Magic FG_PCT 38",
    "The Hawks were held to 38 percent shooting.": "Hawks FG_PCT 38",
    "The Hawks shot 50 percent to Orlando's 44 percent.": "Hawks FG_PCT 50, Magic FG_PCT 44",
}  # fmt: skip

NOT_CHECKABLE = [
    "Ames is averaging 20 points and 8 rebounds.",
    "Ames has 60 points over his last five games.",
    "Ames scored 30 points against the Celtics.",
    "The Hawks won on Friday. Ames had 30 points on Tuesday.",
    "Ames and Crane combined for 40 points and 12 assists.",
    "Ames sat. The bench scored 40 points.",
    "The Hawks' starters had 70 points.",
    "Ames had 14 points in the first half.",
    "Ames had 14 points in the fourth quarter.",
    "Ames had at least 20 points.",
    "The Hawks led 61-58 at halftime and won by 12 points.",
    "The Hawks went on a 12-2 run to erase a 15-point deficit.",
    "The Hawks have won 7 of their last 9 games.",
    "The Hawks host the Celtics (30-20) next.",
    "Ames sat. Walt Zane scored 30 points.",
    "He scored 30 points.",
    "Ames had 7.5 rebounds.",
]


def checkable(game, text):
    return ", ".join(
        f"{claim.entity.split()[-1]} {claim.attribute.partition('-')[2]} {claim.value}"
        for claim in stated_claims(game, text)
        if claim.verdict != "unverifiable"
    )


@pytest.mark.parametrize("text", STATED)
def test_what_a_sentence_states(make_game, text):
    assert checkable(make_game(), text) == STATED[text]


@pytest.mark.parametrize("text", NOT_CHECKABLE)
def test_what_the_table_cannot_settle_gets_no_verdict(make_game, text):
    assert checkable(make_game(), text) == ""


def test_offsets_verdicts_and_expected_values(make_game):
    text = "Ames had ten points, 9 assists and 4 points in the first half."
    assert stated_claims(make_game(), text) == [
        Claim(9, 12, "Tom Ames", "PLAYER-PTS", 10, "supported", 10),
        Claim(21, 22, "Tom Ames", "PLAYER-AST", 9, "contradicted", 10),
        Claim(35, 36, "Tom Ames", "PLAYER-PTS", 4, "unverifiable", None),
    ]


def test_absent_players_are_contradicted_and_absent_columns_are_not(make_game):
    players = Player("Tom Ames", True, None, {}), Player("Ivo Crane", True, None, {"PLAYER-PTS": 2})
    game = dataclasses.replace(make_game(), players=players)
    claims = stated_claims(game, "Ames had 4 assists. Crane had 4 assists.")
    assert [(c.verdict, c.expected) for c in claims] == [
        ("contradicted", None),
        ("unverifiable", None),
    ]


def test_number_words_and_the_three_point_line(make_game):
    text = (
        "Al Horford had seven rebounds and twenty one points from beyond the three - point line ."
    )
    game = make_game(home_players=["Al Horford"])
    assert checkable(game, text) == "Horford REB 7, Horford PTS 21"
    assert [text[c.start : c.end] for c in stated_claims(game, text)] == ["seven", "twenty one"]


def test_articles_pairs_and_loose_names(make_game):
    game = make_game(("Philadelphia", "76ers"), home_players=["J.J. Redick"])
    text = "JJ Redick added a steal and a pair of blocks"
    assert checkable(game, text) == "Redick STL 1, Redick BLK 2"
    assert checkable(game, "He led to the Sixers\u2019 101 points") == "76ers PTS 101"


def test_an_ambiguous_name_is_unverifiable_even_if_one_row_fits(make_game):
    game = make_game(("Los Angeles", "Lakers"), ("LA", "Clippers"), ["Ike Morris", "Abe Morris"])
    claims = stated_claims(game, "Morris had 10 points. Los Angeles had 10 assists.")
    assert [(claim.entity, claim.verdict) for claim in claims] == [(None, "unverifiable")] * 2


def with_other_numbers(game, rng):
    def scramble(row):
        return dataclasses.replace(row, stats={key: rng.randrange(130) for key in row.stats})

    players = rng.sample([scramble(player) for player in game.players], len(game.players))
    return dataclasses.replace(
        game, home=scramble(game.home), visitor=scramble(game.visitor), players=tuple(players)
    )


def as_read(game, text):
    return [
        (
            claim.start,
            claim.end,
            claim.entity,
            claim.attribute,
            claim.value,
            claim.verdict == "unverifiable",
        )
        for claim in stated_claims(game, text)
    ]


@given(st.sampled_from(simulate({"games": 10}, seed=0)["games"]), st.integers())
def test_the_tables_numbers_and_order_never_change_the_reading(game, seed):
    claims = as_read(game, game.summary)
    assert claims
    assert as_read(with_other_numbers(game, Random(seed)), game.summary) == claims


def test_real_summaries_read_the_same_with_other_numbers(real_data):
    rng = Random(0)
    for game in read_games(real_data / "rotowire/valid.json"):
        assert as_read(with_other_numbers(game, rng), game.summary) == as_read(game, game.summary)


WORDS = sorted({word for text in (*STATED, *NOT_CHECKABLE) for word in text.split()} | set("#<>-"))


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=80).map(" ".join))
def test_any_text_gives_ordered_claims_within_it(make_game, text):
    claims = stated_claims(make_game(), text)
    assert [claim.start for claim in claims] == sorted(claim.start for claim in claims)
    assert all(0 <= claim.start < claim.end <= len(text) for claim in claims)


def test_a_text_without_full_stops_is_read_to_its_end(make_game):
    assert len(stated_claims(make_game(), "Ames had 10 points and " * 600)) == 600
