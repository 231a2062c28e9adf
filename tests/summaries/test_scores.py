import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from flap.errors import InputError
from flap.files.text import read_lines
from flap.games.game import Game, Player, Record, Team
from flap.games.reading import read_games
from flap.games.simulator import simulate
from flap.summaries.scores import (
    aggregate,
    bleu,
    score_summaries,
    stated_records,
    summary_counts,
)
from flap.summaries.tuples import read_tuples

LINE = {"PLAYER-PTS": 20, "PLAYER-REB": 8, "PLAYER-AST": 5, "PLAYER-STL": 2, "PLAYER-BLK": 1}
GAME = Game(
    Team("Hawks", "Atlanta", True, {"TEAM-PTS": 99, "TEAM-STL": 7}),
    Team("Magic", "Orlando", False, {"TEAM-PTS": 90}),
    (Player("Tom Ames", True, "G", LINE),),
    summary="Ames had 20 points, 8 rebounds, 5 assists and 2 steals.",
)
POINTS = Record("Tom Ames", "PLAYER-PTS", 20)
GAMES = simulate({"games": 6}, seed=0)["games"]


def test_stated_records_are_checkable_original_and_distinct():
    text = "Ames had 20 points and 9 assists. He had 20 points. He averages 3 steals. "
    text += "The Hawks had 7 steals."
    assert stated_records(GAME, text) == [POINTS, Record("Tom Ames", "PLAYER-AST", 9)]


def test_scores_of_a_worked_example():
    # Three true records of four. Two are among the reference's four, and are swapped.
    scores = score_summaries([GAME], ["Ames had 8 rebounds, 20 points, 9 assists and a block."])
    expected = {"rg_precision": 75, "rg_count": 3, "cs_precision": 200 / 3, "cs_recall": 50}
    expected |= {"cs_f1": 400 / 7, "co": 25}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_cs_is_a_mean_over_games_and_rg_is_pooled():
    scores = score_summaries([GAME, GAME], [GAME.summary, "Ames had 3 points."])
    assert (scores["cs_precision"], scores["co"], scores["rg_precision"]) == (50, 50, 80)


def test_gold_against_gold_is_exactly_100_even_with_a_summary_without_facts():
    games = [*GAMES, dataclasses.replace(GAME, summary="It rained all night.")]
    scores = score_summaries(games, [game.summary for game in games])
    assert {scores[name] for name in ("cs_precision", "cs_recall", "cs_f1", "co", "bleu")} == {100}


def test_an_empty_text_scores_nothing_and_shifts_nothing():
    texts = [game.summary for game in GAMES]
    full, gapped = summary_counts(GAMES, texts), summary_counts(GAMES, ["", *texts[1:]])
    assert (gapped[1:] == full[1:]).all()
    assert set(aggregate(gapped[0]).values()) == {0}


def test_summed_rows_score_as_the_same_games_would():
    texts = [game.summary[:200] for game in GAMES]
    rows = [4, 0, 4]
    scores = score_summaries([GAMES[i] for i in rows], [texts[i] for i in rows])
    del scores["signature"]
    assert aggregate(summary_counts(GAMES, texts)[rows].sum(axis=0)) == pytest.approx(scores)


def test_tuples_replace_the_extractor_on_either_side():
    false = POINTS._replace(value=21)
    ours = score_summaries([GAME], [GAME.summary])
    system = score_summaries([GAME], [GAME.summary], stated=[[POINTS, POINTS, false]])
    gold = score_summaries([GAME], [GAME.summary], reference=[[POINTS, false]])
    assert (system["rg_precision"], system["cs_precision"], system["cs_recall"]) == (50, 100, 25)
    assert (gold["rg_precision"], gold["cs_precision"], gold["cs_recall"]) == (100, 25, 100)
    assert len({ours["signature"], system["signature"], gold["signature"]}) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score_summaries([GAME], ["a", "b"]), "2 texts for 1 games"),
        (lambda: score_summaries([GAME], ["a"], stated=[]), "0 tuple lists for 1 games"),
        (lambda: score_summaries([GAME], ["a"], reference=[]), "0 reference tuple lists"),
        (lambda: score_summaries([], []), "no games"),
        (lambda: bleu(["a"], []), "0 texts for 1 references"),
        (
            lambda: score_summaries([GAME, dataclasses.replace(GAME, summary=None)], ["a", "b"]),
            r"game 2 \(Magic at Hawks\) has no reference summary",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_bleu_is_the_same_for_prose_and_for_tokens():
    assert (
        bleu(["James 's team ( 10 - 5 ) did n't lose ."], ["James's team (10-5) didn't lose."])
        == 100
    )


TEXTS = st.lists(st.sampled_from("ab"), max_size=25).map(" ".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_bleu_equals_sacrebleus(pairs):
    references, texts = zip(*pairs, strict=True)
    expected = BLEU(tokenize="none", smooth_method="none").corpus_score(texts, [references])
    assert bleu(references, texts) == pytest.approx(expected.score)


@pytest.fixture(scope="module")
def real_games(real_data):
    return read_games(real_data / "rotowire/test.json")


def test_the_extractor_on_real_summaries(real_data, real_games):
    tuples = read_tuples(real_data / "rotowire/tuples/test.txt", real_games)
    official = found = stated = true = 0
    for game, block in zip(real_games, tuples, strict=True):
        table, ours = set(game.records()), set(stated_records(game, game.summary))
        official += len(table & set(block))
        found += len(table & set(block) & ours)
        stated += len(ours)
        true += len(table & ours)
    assert found / official >= 0.92
    assert true / stated >= 0.93


def test_the_released_template_is_found_true(real_data, real_games):
    texts = read_lines(real_data / "rotowire/outputs/template.txt")
    scores = score_summaries(real_games, texts, reference=[[]] * len(texts))
    assert scores["rg_precision"] >= 99.5
    assert scores["rg_count"] >= 50


@pytest.mark.parametrize(
    ("system", "expected"),
    [("template", 8.46), ("ed_cc", 15.00), ("hierarchical", 16.77), ("henc", 17.96)],
)
def test_bleu_of_released_outputs(real_data, real_games, system, expected):
    texts = read_lines(real_data / f"rotowire/outputs/{system}.txt")
    assert bleu([game.summary for game in real_games], texts) == pytest.approx(expected, abs=0.05)


def test_several_processes_give_the_same_rows_in_order(league, monkeypatch):
    monkeypatch.setattr("flap.summaries.parallel._GAMES_A_PROCESS", 2)
    games = league["train"]
    texts = [game.summary[: 20 * number] for number, game in enumerate(games)]
    assert (summary_counts(games, texts, processes=2) == summary_counts(games, texts)).all()
