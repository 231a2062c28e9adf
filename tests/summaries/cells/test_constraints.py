import pytest

from flap.models.seq2seq.tokenizer import EOS, new_tokenizer, pieces
from flap.summaries.cells.references import cast_of
from flap.summaries.generator.vocabulary import add_table_tokens


@pytest.fixture(scope="module")
def next_words(game):
    """Of `words`, those that may follow `text`."""
    import torch

    from flap.summaries.cells.constraints import CellRules

    tokenizer = new_tokenizer(["had ( ) ."] * 3, 300)
    add_table_tokens(tokenizer, "cells")
    rules = CellRules(tokenizer, [cast_of(game)], 1, torch.device("cpu"))
    end = tokenizer.token_to_id(EOS)

    def next_words(text, words):
        tokens = torch.tensor([[end, *pieces(tokenizer, text)]])
        banned = rules.banned(tokens)[0]
        return " ".join(word for word in words.split() if not banned[pieces(tokenizer, word)[-1]])

    return next_words


@pytest.mark.parametrize(
    ("text", "words", "allowed"),
    [
        ("", "<PTS> <W0> <W1> <W2> <W:PTS> <W:TOV>", "<W0> <W1> <W:PTS>"),
        ("<W:PTS>", "<W:PTS> <L:PTS>", "<L:PTS>"),
        ("<W0> had", "<team-high> <game-high> <STL> <bench>", "<team-high>"),
        ("<W0> had <team-high>", "<PTS> <REB> <double-double>", "<REB> <double-double>"),
        ("<W0> had <PTS> . <L1> had", "<W0> <PTS> <AST> <bench>", "<PTS> <bench>"),
        ("<W0> had", "( ) .", "( ."),
        ("<W0> had (", "( ) .", ")"),
    ],
)
def test_what_may_follow(next_words, text, words, allowed):
    assert next_words(text, words) == allowed
