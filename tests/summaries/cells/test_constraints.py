import pytest

from flap.games.game import Record
from flap.summaries.cells.references import cast_of
from flap.summaries.generator.vocabulary import EOS, add_table_tokens, new_tokenizer, pieces

PLAN = [Record("Sam Dunmore", "PLAYER-PTS", 18), Record("Magic", "TEAM-PTS", 104)]


@pytest.fixture(scope="module")
def next_words(game):
    """Of `words`, those that may follow `text`, and those that also follow the plan."""
    import torch

    from flap.summaries.cells.constraints import CellRules

    tokenizer = new_tokenizer(["had ( ) ."] * 3, 300)
    add_table_tokens(tokenizer, "cells")
    rules = CellRules(tokenizer, [cast_of(game)], [PLAN], 1, torch.device("cpu"))
    end = tokenizer.token_to_id(EOS)

    def next_words(text, words):
        tokens = torch.tensor([[end, *pieces(tokenizer, text)]])
        banned, off_plan = rules.banned(tokens)[0], rules.off_plan(tokens, end)[0]
        ids = {word: end if word == EOS else pieces(tokenizer, word)[-1] for word in words.split()}
        allowed = [word for word, index in ids.items() if not banned[index]]
        return " ".join(allowed), " ".join(word for word in allowed if not off_plan[ids[word]])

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
    assert next_words(text, words)[0] == allowed


def test_the_plan_has_its_cells_and_ends_after_its_players(next_words):
    assert next_words("", "<W0> <L0> <W:PTS> <L:PTS> </s>")[1] == "<W0> <W:PTS>"
    assert next_words("<W0> had", "<PTS> <REB> </s>")[1] == "<PTS> </s>"
