"""How many examples a stage trains on, and how many tokens a sample of them has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

from flap.errors import InputError
from flap.models.seq2seq.tokenizer import read_tokenizer
from flap.models.shapes import local_file
from flap.store.pretrained import Pretrained

T = TypeVar("T")


class Lengths(NamedTuple):
    """An example's tokens. `source` is the table or the article, which is cut to fit."""

    source: int
    target: int
    instruction: int = 0


@dataclass(frozen=True)
class Examples:
    count: int
    sample: Sequence[Lengths]
    origin: str
    held_out: int = 0
    """The rows that are searched for mistakes."""


def refuse_unread(file: object) -> None:
    if not isinstance(file, Path):
        raise InputError("a plug-in reads the data, so its size isn't known yet")


def known_tokenizer(model: Pretrained) -> Any:
    path = local_file(model, "tokenizer.json")
    if path is None:
        return None
    tokenizer = read_tokenizer(path.parent)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def sample_of(items: Sequence[T], most: int) -> list[T]:
    return Random(0).sample(items, min(len(items), most))
