"""Sentences on form and on the next games: what is planned, learnt from, and accepted."""

from dataclasses import replace
from datetime import timedelta

import pytest

from flap.errors import InputError
from flap.games.reading import write_games
from flap.summaries.job import DecodeSettings
from flap.summaries.plans.facts import Fact
from flap.summaries.plans.plan_text import parse_plans, plan_text
from flap.summaries.plans.search import Candidate
from flap.summaries.plans.season.examples import choose_season_examples
from flap.summaries.plans.season.facts import all_facts, with_season_parts
from flap.summaries.plans.writing import write
from flap.summaries.seasons import in_season, not_found
from tests.summaries.plans.conftest import player, team

RESULT, LINE = [Fact("Herons", "won")], [Fact("Omar Vellowe", "points")]
NEXT = [Fact("Herons", "next game")]
AVERAGES = [Fact("Omar Vellowe", f"average {name}") for name in ("points", "rebounds")]


def placed(game, folder, next_score=100):
    """It is the Herons' fifth game and fifth win. On Sunday they visit the Otters."""

    def match(number, days, at_home=True):
        points = 90 if days < 0 else next_score
        ours = team("Herons", "Alderport", at_home, (), points, WINS=number, LOSSES=0)
        theirs = team(
            *[("Otters", "Caldmere"), ("Wrens", "Dunlow")][number % 2],
            not at_home,
            (),
            80,
            WINS=0,
            LOSSES=number,
        )
        rows = (
            player("Omar Vellowe", at_home, "G", PTS=21, REB=6, AST=1),
            player("Ivo Penn", not at_home, "G", PTS=9, REB=1, AST=1),
        )
        home, visitor = (ours, theirs) if at_home else (theirs, ours)
        return replace(
            game, home=home, visitor=visitor, players=rows, day=game.day + timedelta(days)
        )

    record = {"TEAM-WINS": 5, "TEAM-LOSSES": 0}
    game = replace(game, home=replace(game.home, stats=game.home.stats | record))
    others = [*(match(n, 2 * (n - 5)) for n in range(1, 5)), match(6, 2, at_home=False)]
    write_games(folder / "season.json", others)
    return in_season([game], [folder / "season.json"])[0]


@pytest.fixture
def tonight(game, tmp_path):
    return placed(game, tmp_path)


def test_the_plan_gains_a_streak_averages_and_the_next_game(tonight, game):
    plan = with_season_parts(tonight, [RESULT, LINE], players=2)
    assert plan == [RESULT, [Fact("Herons", "wins in a row")], LINE, AVERAGES, NEXT]
    printed = plan_text(1, tonight, plan)
    assert "5 wins in a row" in printed and "23 average points, 7 average rebounds" in printed
    assert parse_plans(printed, [tonight], "plans") == {0: plan}
    assert with_season_parts(game, [RESULT, LINE], players=2) == [RESULT, LINE]
    with pytest.raises(InputError, match="own line"):
        parse_plans("game 1\nHerons: won, next game", [tonight], "plans")


def test_no_later_result_reaches_a_plan(game, tmp_path):
    assert all_facts(placed(game, tmp_path, 100)) == all_facts(placed(game, tmp_path, 81))


def test_a_game_that_the_season_lacks_is_reported(tonight, game, tmp_path):
    games = in_season([tonight, replace(game, day=None)], [tmp_path / "season.json"])
    assert "1 of 2 games, first game 2" in not_found(games)


def test_only_true_sentences_and_clauses_are_learnt_from(tonight):
    summary = (
        "The Herons won. Vellowe is on fire, averaging 23 points over his last five games."
        " They look good, having won five straight, and the Foxes have lost nine straight."
        " The Herons will host the Otters on Monday. Up next, the Herons visit Caldmere on Sunday."
    )
    examples = choose_season_examples([replace(tonight, summary=summary)], [], None, seed=0)
    assert {example.sentence for example in examples} == {
        "<P1> is averaging 23 points over his last five games .",
        "The <W> have won five straight .",
        "Up next , the <W> visit <W:foe-city> on <W:day> .",
    }


def test_a_team_does_not_travel_to_its_own_city(tonight):
    summary = "The Herons won. The Herons will travel to Caldmere to play the Otters on Sunday."
    neighbours = replace(tonight, home=replace(tonight.home, city="Caldmere"))
    games = ([replace(game, summary=summary)] for game in (tonight, neighbours))
    assert [len(choose_season_examples(each, [], None, 0)) for each in games] == [1, 0]


@pytest.mark.parametrize(
    ("part", "wrong", "right", "text"),
    [
        (
            NEXT,
            "The <W> will host the <W:foe> on <W:day> .",
            "The <W> will visit the <W:foe-city> <W:foe> on <W:day> .",
            "The Herons will visit the Caldmere Otters on Sunday.",
        ),
        (
            NEXT,
            "The <W> will crush the <W:foe> on <W:day> .",
            "The <W> play the <W:foe> on <W:day> .",
            "The Herons play the Otters on Sunday.",
        ),
        (
            [Fact("Herons", "wins in a row")],
            "The <W> have won four straight .",
            "The <W> have won five straight .",
            "The Herons have won five straight.",
        ),
        (
            AVERAGES,
            "<P1> is averaging 23 points over his last five games .",
            "<P1> is averaging 23 points and seven rebounds over his last five games .",
            "Omar Vellowe is averaging 23 points and seven rebounds over his last five games.",
        ),
    ],
)
def test_the_checker_chooses_by_the_season(tonight, part, wrong, right, text):
    def search(prompts, beams, banned):
        offered = ["The <W> beat the <L> ."] if "<W> won" in prompts[0][:9] else [wrong, right]
        return [[Candidate(each.split(), -rank) for rank, each in enumerate(offered)]]

    settings = DecodeSettings(beams=2, min_length=0)
    [written] = write(search, settings, [(tonight, [RESULT, part])])
    assert written.seasonless == "The Alderport Herons beat the Brinemouth Foxes."
    assert written.text == f"{written.seasonless} {text}"
