"""A warm function that fills blanks, with the best model for it that a run has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.filler import model as filler
from flap.headlines.filler.encoder import Encoder, EncoderInfo
from flap.headlines.kept import FILLER, RANKER
from flap.headlines.ranker.model import Candidate, rank
from flap.headlines.ranker.storage import load_ranker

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
    name = FILLER if (model_folder / FILLER).is_dir() else RANKER
    return filling_from(model_folder / name, _read_here)


def filling_from(folder: Path, reading_with: Callable[[EncoderInfo], filler.Reading]) -> Filling:
    """From the folder of a filler, or of a ranker. A filler without an encoder is a ranker."""
    if not (folder / filler.FILE).is_file():
        return partial(rank, load_ranker(folder))
    model = filler.load_filler(folder)
    return partial(filler.fill, model, reading_with(model.weighing.encoder))


def _read_here(info: EncoderInfo) -> filler.Reading:
    import torch
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    encoder = Encoder(info, "cuda" if torch.cuda.is_available() else "cpu")
    return partial(map, encoder.read)
