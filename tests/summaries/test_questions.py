from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.models.questions import QUESTION_TYPES, Question
from flap.summaries.questions import sample_question

VALUES = {"Ames": 12, "Bexley": 30, "Crane": 7, "Dunmore": 30}


@pytest.mark.parametrize(
    ("kind", "threshold", "answer"),
    [
        ("MAX", None, "Bexley"),
        ("MAX_NUM", None, "30"),
        ("EXCEED", 12, "Bexley , Dunmore"),
        ("EXCEED", 30, "none"),
        ("EXCEED_NUM", 7, "12 , 30 , 30"),
        ("SORT", None, "Crane , Ames , Bexley , Dunmore"),
        ("SORT_NUM", None, "7 , 12 , 30 , 30"),
    ],
)
def test_answers(kind, threshold, answer):
    assert Question(kind, "PLAYER-PTS", VALUES, threshold).answer == answer


@given(st.sampled_from(QUESTION_TYPES), st.integers(0, 999))
def test_a_question_follows_from_its_seed_and_asks_about_real_cells(league, kind, seed):
    players = {player.name: player for player in league["train"][0].players}
    question = sample_question(players, kind, Random(seed))
    assert question == sample_question(players, kind, Random(seed))
    assert len(question.values) >= 2
    for name, value in question.values.items():
        assert players[name].stats[question.attribute] == value
