from dataclasses import replace

import pytest

from flap.facts.tokens import detokenize
from flap.summaries.plans.candidates.repeats import phrases
from flap.summaries.plans.examples import choose_examples, examples_of
from flap.summaries.plans.facts import Fact, facts_of
from flap.summaries.plans.references import with_names
from flap.summaries.plans.sentences import read_summary


def labels(game, entity):
    return {fact.label for fact in facts_of(game) if fact.entity == entity}


def worded(game, text):
    _, said = read_summary(game, text)[-1]
    return said and " ".join(said.words)


def test_the_story_that_a_table_holds(game, plain_game):
    assert "overtime" in labels(game, "game") - labels(plain_game, "game")
    assert "comeback" in labels(game, "Herons") - labels(plain_game, "Herons")
    assert facts_of(game)[Fact("Herons", "in overtime")] == 10
    assert facts_of(game)[Fact("Foxes", "lead at halftime")] == 12
    assert {"triple-double", "big game", "game high"} <= labels(game, "Omar Vellowe")
    assert {"bench", "led bench"} <= labels(game, "T.J. D'Orvetti Jr.")
    assert "big game" not in labels(game, "Lars Ashby")
    assert "cold shooting" in labels(game, "Kofi Ashby")
    assert not labels(game, "Nico Tarnston")


def test_quarters_that_do_not_add_up_are_no_overtime(plain_game):
    slip = replace(plain_game.home, stats={**plain_game.home.stats, "TEAM-PTS": 112})
    assert "overtime" not in labels(replace(plain_game, home=slip), "game")


def test_a_sentence_gives_its_facts_in_order_and_hides_its_names(game):
    [(facts, said)] = read_summary(game, "Vellowe led the Herons with 31 points and 11 boards.")
    assert [fact.label for fact in facts] == ["led team", "points", "rebounds", "team"]
    assert " ".join(said.words) == "<P1> led the <W> with 31 points and 11 boards ."


@pytest.mark.parametrize(
    "text",
    [
        "Omar Vellowe had 32 points.",
        "Omar Vellowe had 31 points for the third straight game.",
        "Omar Vellowe had 31 points on a sprained ankle injury.",
        "Lars Ashby was spectacular with 22 points.",
        "Omar Vellowe struggled to 31 points.",
        "Lars Ashby had 22 points against Ivo Crane.",
        "Rebounding was key, with the Herons getting 40 rebounds.",
        "The Herons cruised past the Foxes 110-104.",
    ],
)
def test_what_the_table_does_not_back_is_no_example(game, text):
    assert worded(game, text) is None


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Omar Vellowe was spectacular with 31 points.", "<P1> was spectacular with 31 points ."),
        ("Lars Ashby had 22 points, which is his season's best.", "<P1> had 22 points ."),
        ("Lars Ashby had a season-high 22 points.", "<P1> had 22 points ."),
        (
            "The Herons are on a streak, as they shot 48 percent from the field.",
            "The <W> shot 48 percent from the field .",
        ),
    ],
)
def test_what_it_backs_is_kept(game, text, kept):
    assert worded(game, text) == kept


def test_names_are_whole_at_first_and_short_only_if_that_is_clear(game):
    def written(players, named):
        words = "<P1> 's 9 beat the <L> 's <P2> on <day> .".split()  # noqa: SIM905
        return detokenize(with_names(game, players, words, named))

    players = ["T.J. D'Orvetti Jr.", "Lars Ashby"]
    assert written(players, []) == (
        "T.J. D'Orvetti Jr.'s 9 beat the Brinemouth Foxes' Lars Ashby on Friday."
    )
    assert written(players, [*players, "Foxes"]) == (
        "D'Orvetti's 9 beat the Foxes' Lars Ashby on Friday."
    )


def test_a_prompt_has_the_wording_before_and_no_name(game):
    text = "Omar Vellowe poured in 31 points. He added 10 assists on 12-of-20 shooting."
    _, second = examples_of(game, read_summary(game, text))
    assert second.prompt == "<P1> poured in | <P1> of <W> : 10 assists 12 - 20 field goals"


def test_a_sample_favours_rare_facts(game):
    common, rare = "Lars Ashby had 22 points.", "Omar Vellowe had a triple-double with 31 points."
    readings = [read_summary(game, text) for text in [common] * 380 + [rare] * 20]
    chosen = choose_examples([game] * 400, readings, [game], 80, seed=1)
    assert len(chosen) == 80
    assert sum("triple" in each.sentence for each in chosen) > 10  # By chance, 4.


def test_phrases_are_wording_and_not_statistics():
    found = phrases("<P1> chipped in 9 points to go along with 4 rebounds .".split())  # noqa: SIM905
    assert set(found) == {("chipped", "in"), ("to", "go", "along"), ("go", "along", "with")}
