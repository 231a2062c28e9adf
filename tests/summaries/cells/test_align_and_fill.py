from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.facts.claims import extract_claims
from flap.summaries.cells.align import align
from flap.summaries.cells.borrow import borrow, sentence_pool
from flap.summaries.cells.fill import fill
from flap.summaries.cells.references import REFERENCES, cast_of, stated, with_owners
from flap.summaries.generator.targets import training_targets

COMMON = {"the", "he"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The Orlando Magic (10-5) beat the Hawks 104-95 on Friday at Lakeside Arena.",
            ["The <W> ( <W:WINS> - <W:LOSSES> ) beat the <L:name> <W:PTS> - <L:PTS> on <day> ."],
        ),
        (
            "Sam Dunmore had 18 points and one assist. He added 11 rebounds.",
            ["<W0> had <PTS> points and <AST> assists .", "He added <REB> rebounds ."],
        ),
        ("Leo Ekwall had nine points off the bench.", ["<W1> had <PTS> points <bench> ."]),
        ("Tom Ames had 31 points, his third big night in a row.", ["<L0> had <PTS> points ."]),
        ("Tom Ames also scored just 31 points.", ["<L0> scored <PTS> points ."]),
        ("Tom Ames led the Hawks with 31 points.", ["<L0> led the <L:name> with <PTS> points ."]),
        ("Tom Ames led the Magic with 31 points.", []),
        ("Raul Bexley led the Hawks with eight points.", []),
        ("Tom Ames had 30 points.", []),
        ("Tom Ames had 31 points off the bench.", []),
        ("Tom Ames is averaging 31 points over his last five games.", []),
        ("Tom Ames had 31 points. Ames had 31 points.", ["<L0> had <PTS> points ."]),
        ("Tom Ames had 30 points. He added four rebounds.", []),
    ],
)
def test_alignment_keeps_only_what_the_table_backs(game, text, expected):
    assert align(game, text, COMMON).sentences == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<W0> had <PTS> points and <AST> assists .", "Sam Dunmore had 18 points and one assist."),
        ("<W0> had a <PTS> - point night .", "Sam Dunmore had an 18-point night."),
        ("<L0> had a <game-high> points .", "Tom Ames had a game-high 31 points."),
        ("<L0> had <PTS> points . <W0> had <PTS>", "Tom Ames had 31 points."),
        ("It was a good game . <L0> had <AST> assists .", "Tom Ames had six assists."),
        ("The <W:name> out - rebounded the <L:name> <W:REB> - <L:REB> .", ""),
        (
            "The <W:name> had more assists , <W:AST> - <L:AST> .",
            "The Magic had more assists, 27-18.",
        ),
        ("The <W:name> ' <W0> had <PTS> .", "The Magic's Sam Dunmore had 18."),
        ("The <L:name> ' <L0> had <PTS> .", "The Hawks' Tom Ames had 31."),
        ("", ""),
    ],
)
def test_filling(game, text, expected):
    assert fill(game, text) == expected


def test_a_tie_has_no_winner(game):
    tie = replace(game, visitor=replace(game.visitor, stats=game.home.stats))
    text = "<W:city> won <W:PTS> - <L:PTS> ."
    assert (fill(game, text), fill(tie, text)) == ("Orlando won 104-95.", "")


def test_a_shared_city_names_neither_team(game):
    derby = replace(game, visitor=replace(game.visitor, city="Atlanta"))
    assert cast_of(game).has("<W:city>", None)
    assert not cast_of(derby).has("<W:city>", None)


@pytest.fixture(scope="module")
def targets(league):
    return training_targets(league["train"], "cells").sentences


@given(st.integers(0, 23), st.integers(0, 999))
def test_borrowed_text_is_true_of_its_own_game(league, targets, index, seed):
    game, own = league["train"][index], targets[index]
    cast = cast_of(game)
    text = " ".join(borrow(cast, own, sentence_pool(targets), 1, Random(seed)))
    assert text != " ".join(own)
    assert all(cast.has(*each) for each in with_owners(text.split()) if each[0] in REFERENCES)
    records = stated(cast, text.split())
    assert len(records) == len(set(records))
    assert {claim.verdict for claim in extract_claims(game, fill(game, text))} == {"supported"}
