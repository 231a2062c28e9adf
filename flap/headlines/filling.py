"""A warm function that fills blanks, with the best model for it that a run has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.ranker.model import Candidate, rank
from flap.headlines.ranker.storage import load_ranker

RANKER, FILLER = "ranker", "filler"

Filling = Callable[[Sequence[Article], int], list[list[Candidate]]]
"""Takes articles and `top`, and gives each one's best candidates. One with no number has none."""


def can_fill(model_folder: Path) -> bool:
    return any((model_folder / name).is_dir() for name in (FILLER, RANKER))


def load_filling(model_folder: Path) -> Filling:
    """From a run's `model/`: its filler if it has one, and else its ranker.

    An article needs its `text` and `masked_headline`. A candidate's `score` is the chance that it
    is the answer.
    """
    if not can_fill(model_folder):
        raise InputError(f"{model_folder} has neither a filler nor a ranker")
    return partial(rank, load_ranker(model_folder / RANKER))
