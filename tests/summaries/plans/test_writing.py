"""The choice among candidates, with the candidates given."""

from dataclasses import replace

import pytest

from flap.summaries.job import DecodeSettings
from flap.summaries.plans.arranging import with_teams_named
from flap.summaries.plans.candidates.proofreading import has_slip
from flap.summaries.plans.facts import Fact, facts_of
from flap.summaries.plans.search import Candidate
from flap.summaries.plans.writing import write

SETTINGS = DecodeSettings(beams=2, min_length=0, phrase_penalty=1)


def offering(*sentences):
    """The first is the likeliest. `#` is the prompt's points."""

    def search(prompts, beams, banned):
        allowed = [each for each in sentences if not any(phrase in each for phrase in banned)]

        def own(prompt):
            points = prompt.rpartition(":")[2].partition(" points")[0].split()[-1]
            words = (each.replace("#", points).split() for each in allowed[:beams])
            return [Candidate(each, -0.1 * rank) for rank, each in enumerate(words)]

        return list(map(own, prompts))

    return search


def points_of(*players):
    return [[Fact(player, "points")] for player in players]


def test_the_checker_passes_over_false_numbers_and_praise_without_a_reason(game):
    search = offering(
        "<P1> had 23 points .", "<P1> was huge with # points .", "<P1> had # points ."
    )
    [written] = write(search, SETTINGS, [(game, points_of("Lars Ashby"))], both=True)
    assert written[:3] == ("Lars Ashby had 22 points.", "Lars Ashby had 23 points.", [])


def test_praise_needs_its_reason_in_the_plan_and_not_only_in_the_table(game):
    search = offering("<P1> was huge with # points .", "<P1> had # points .")
    [part] = points_of("Omar Vellowe")
    plans = [(game, [part]), (game, [[*part, Fact("Omar Vellowe", "big game")]])]
    assert ["huge" in each.text for each in write(search, SETTINGS, plans)] == [False, True]


def test_a_part_without_a_true_candidate_is_left_out_and_reported(game):
    plan = points_of("Lars Ashby", "Omar Vellowe")
    [written] = write(offering("<P1> had 31 points ."), SETTINGS, [(game, plan)])
    assert (written.text, written.left_out) == ("Omar Vellowe had 31 points.", [0])


def test_he_is_only_the_player_before(game):
    search = offering("He had # points .", "<P1> scored # points .")
    [written] = write(search, SETTINGS, [(game, points_of("Lars Ashby", "Kofi Ashby"))])
    assert written.text == "Lars Ashby scored 22 points. Kofi Ashby scored nine points."


def test_no_phrase_comes_three_times(game):
    search = offering("<P1> had # points .", "<P1> scored # points .", "<P1> posted # points .")
    plan = points_of("Omar Vellowe", "Lars Ashby", "Kofi Ashby") * 2
    [written] = write(search, SETTINGS.model_copy(update={"beams": 1}), [(game, plan)])
    assert [written.text.count(verb) for verb in ("had", "scored", "posted")] == [2, 2, 2]


def test_at_once_one_search_serves_all_parts(game):
    offer = offering("<P1> had # points .", "<P1> had # points for the <L> .")
    asked = []

    def search(prompts, beams, banned):
        asked.append(len(prompts))
        return offer(prompts, beams, banned)

    batch = [(game, with_teams_named(game, points_of("Lars Ashby", "Kofi Ashby")))]
    plan = SETTINGS.plan.model_copy(update={"at_once": True})
    at_once = write(search, SETTINGS.model_copy(update={"plan": plan}), batch)
    assert asked == [2] and at_once == write(offer, SETTINGS, batch)


def test_a_change_of_team_is_told_in_an_edited_plan_too(game):
    search = offering("<P1> had # points .", "<P1> had # points for the <L> .")
    [written] = write(search, SETTINGS, [(game, points_of("Lars Ashby", "Kofi Ashby"))])
    assert written.text == (
        "Lars Ashby had 22 points for the Brinemouth Foxes. Kofi Ashby had nine points."
    )


def test_an_arena_keeps_its_spelling(game):
    game = replace(game, arena="B&Q Old Harbour Hall")
    part = [Fact("Herons", "won"), Fact("game", "arena")]
    [written] = write(offering("The <W> beat the <L> at <arena> ."), SETTINGS, [(game, [part])])
    assert written.text.endswith(" at B&Q Old Harbour Hall.")


HALFTIME = [Fact("Foxes", "at halftime"), Fact("Herons", "at halftime")]
LINE = [Fact("Lars Ashby", label) for label in ("points", "rebounds")]


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        (
            HALFTIME,
            "The <L> led , 52 - 40 , at the half .",
            "The <L> trailed , 52 - 40 , at the half .",
        ),
        (
            HALFTIME,
            "The <W> trailed 52 - 40 at the half .",
            "The <W> led , 52 - 40 , at the half .",
        ),
        (HALFTIME, "The <L> led 52 - 40 at the half .", "The <L> led 52 - 40 ."),
        (LINE, "<P1> had 22 points in the loss .", "<P1> had 22 points in the win ."),
        (LINE, "<P1> had a 22 - point night .", "<P1> had a 22 - point , four rebounds ."),
        (
            LINE,
            "<P1> had a 22 - point , four - rebound night .",
            "<P1> had a 22 - point , 9 - of - 17 night .",
        ),
        (LINE, "<P1> hit one three - pointer .", "<P1> hit one three - pointers ."),
        (LINE, "<P1> scored just 22 points .", "<P1> shot just 22 points ."),
        (
            LINE,
            "<P1> had 22 points on 9 - of - 17 shooting .",
            "<P1> had 22 points , 9 - of - 17 shooting and four rebounds .",
        ),
        (LINE, "<P1> had four rebounds .", "<P1> had four rebound ."),
        (LINE, "<P1> had 22 points .", "<P1> was the player of the game with 22 points ."),
    ],
)
def test_slips_that_the_checker_would_pass(game, part, right, wrong):
    slips = [has_slip(game, facts_of(game), part, each.split()) for each in (right, wrong)]
    assert slips == [False, True]
