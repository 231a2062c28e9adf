import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.games.game import Record
from flap.summaries.cells.phrasebook import Guide, make_phrasebook
from flap.summaries.cells.references import REFERENCES, cast_of, stated

SENTENCES = {
    "result": ["<W> won <W:PTS> - <L:PTS> ."],
    "teams": [
        "<W> had <W:AST> assists .",
        "<W> had <W:AST> assists and <W:REB> rebounds .",
        "<W> had more rebounds , <W:REB> - <L:REB> .",
    ],
    "W0": [
        "<W0> led the way with <PTS> points .",
        "<W0> had <PTS> points and <STL> steals .",
        "<W0> had <PTS> points .",
        "<W0> had <PTS> points , <REB> rebounds .",
    ],
    "L0": ["<L0> led the way with <PTS> points .", "<L0> scored <PTS> ."],
}
RESULT = SENTENCES["result"][0]
WORDS = sorted({"END", *REFERENCES, *" ".join(map(" ".join, SENTENCES.values())).split()})
PLAN = [Record("Sam Dunmore", "PLAYER-PTS", 18), Record("Sam Dunmore", "PLAYER-REB", 11)]


def encode(text):
    return [WORDS.index(word) for word in text.split()]


def costs(game, text):
    book = make_phrasebook(SENTENCES, encode, WORDS.index("END"), 3)
    found = Guide(book, cast_of(game), PLAN).costs(tuple(encode(text)))
    return {WORDS[token]: cost for token, cost in found.items()}


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("", {"<W>", "END"}),
        ("<W>", {"won"}),
        (f"{RESULT} <W0> had <PTS> points", {".", ","}),
        (f"{RESULT} <W> had", {"<W:AST>"}),
        (f"{RESULT} <W> had <W:AST> assists . <W0> had <PTS> points .", {"<L0>", "END"}),
        (f"{RESULT} <L0>", {"led", "scored"}),
        (f"{RESULT} <W0> led the way with <PTS> points . <L0>", {"scored"}),
        ("points points", {".", "END"}),
    ],
)
def test_a_word_must_lead_to_a_whole_sentence_that_fits(game, text, allowed):
    assert set(costs(game, text)) == allowed


def test_missing_f_costs_before_the_sentence_is_written(game):
    openings = costs(game, RESULT)
    assert openings["<W0>"] == 0 < min(openings["<L0>"], openings["END"])
    verbs = costs(game, f"{RESULT} <W0>")
    assert verbs["had"] == 0 < verbs["led"]
    assert costs(game, f"{RESULT} {SENTENCES['W0'][3]}")["END"] == 0


@given(st.randoms(use_true_random=False))
def test_any_walk_gives_known_sentences_and_no_cell_twice(game, rng):
    words = []
    while (word := rng.choice(sorted(costs(game, " ".join(words))))) != "END" and len(words) < 60:
        words.append(word)
    written = {f"{each.strip()} ." for each in " ".join(words).split(".") if each.strip()}
    assert written <= {each for subject in SENTENCES.values() for each in subject}
    records = stated(cast_of(game), words)
    assert len(records) == len(set(records))
