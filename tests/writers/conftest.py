from functools import cache
from random import Random

import pytest

from flap.models.seq2seq.settings import StartingModel, Trim
from flap.models.writer.sources import Example, Piece

WORDS = ["amber", "birch", "cedar", "delta", "ember", "flint", "grove", "heath"]


def flagged_words(count, seed):
    """The text is the one word that is flagged, so only a model that reads flags can write it."""
    rng, examples = Random(seed), []
    for _ in range(count):
        words, chosen = rng.sample(WORDS, 4), rng.randrange(4)
        source = [Piece(word, 1 + place, place == chosen) for place, word in enumerate(words)]
        examples.append(Example(source, words[chosen], rejected=words[chosen - 1]))
    return examples


@pytest.fixture(scope="session")
def words():
    return flagged_words


@pytest.fixture(scope="session")
def untrained(tmp_path_factory, tiny_t5):
    @cache
    def make(kind):
        from flap.models.writer.base import save_new_base, save_pretrained_base

        folder = tmp_path_factory.mktemp(kind)
        if kind == "t5":
            save_pretrained_base(tiny_t5(tuple(WORDS)), [], Trim(), folder)
        else:
            size = {"width": 32, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
            model = StartingModel(pretrained=None, vocabulary=330, **size)
            save_new_base(model, flagged_words(50, 0), 1, folder)
        return folder

    return make
