import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.summaries.plans.facts import Fact, facts_of
from flap.summaries.plans.plan_text import parse_plans, plan_text


@given(data=st.data())
def test_a_printed_plan_reads_back(league, data):
    game = data.draw(st.sampled_from(league["test"]))
    part = st.lists(st.sampled_from(list(facts_of(game))), min_size=1, max_size=3, unique=True)
    plan = [sorted(each) for each in data.draw(st.lists(part, min_size=1, max_size=5))]
    assert parse_plans(plan_text(1, game, plan), [game], "plans") == {0: plan}


@given(st.text("game 1:|,\nHerons won", max_size=60))
def test_any_text_is_a_plan_or_an_input_error(league, text):
    try:
        assert set(parse_plans(f"game 1\n{text}", league["test"][:1], "plans")) == {0}
    except InputError as error:
        assert str(error).startswith(("plans, line ", "plans: the plan of game 1 has no"))


def test_a_plan_as_people_type_it(game):
    text = "# mine\n\nGame 2\n omar vellowe : Triple Double;  points, 10 assists, |\n"
    labels = "triple-double", "points", "assists"
    expected = [[Fact("Omar Vellowe", label) for label in labels]]
    assert parse_plans(text, [game, game], "plans") == {1: expected}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no plan"),
        ("Herons: won", "line 1: a plan starts with"),
        ("game 1", "the plan of game 1 has no line"),
        ("game 2", "there is no game 2"),
        ("game 1\ngame 1", "line 2: a second plan"),
        ("game 1: Owls at Herons", "game 1 is Foxes at Herons"),
        ("game 1\nFoxes: won", 'doesn\'t back "won" for Foxes. It has: lost'),
        ("game 1\nLars Ashby: big game", 'doesn\'t back "big game"'),
        ("game 1\nOmar Vellowe: 30 points", "the table gives 31, not 30"),
        ("game 1\nOmar Velowe: points", "Did you mean Omar Vellowe"),
        ("game 1\nHerons won", "needs a name and a colon"),
        ("game 1\nHerons:", "1 to 30 facts"),
        ("game 1" + "\nHerons: won" * 201, "at most 200 lines"),
    ],
)
def test_a_faulty_plan_is_refused(game, text, message):
    with pytest.raises(InputError, match=message):
        parse_plans(text, [game], "plans")
