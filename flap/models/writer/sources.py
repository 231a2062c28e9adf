"""What a writer reads: pieces of text, each with its key, its flag and its worth."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

KEYS = 64


class Piece(NamedTuple):
    """FLAP's value, with its key and its flag."""

    text: str
    key: int = 0
    """Its column, from 1. Titles and punctuation have 0."""
    selected: bool = False
    worth: float | None = None
    """The least worthy go first, where the model has no room. None goes last."""


Source = Sequence[Piece]


class Example(NamedTuple):
    source: Source
    text: str = ""
    kind: str = ""
    """A question's type."""
    rejected: str = ""
    """For DPO, the text that is worse than `text`."""


Scorer = Callable[[Sequence[Example], Sequence[str]], dict[str, float]]
"""From the validation examples and what was written for them, to scores."""


def fitted(source: Source, size: Callable[[Piece], int], room: int) -> tuple[list[Piece], bool]:
    """The pieces that fit, and whether any were cut. Those of equal worth go together.

    The pieces without a worth all stay, even if there is no room for them.
    """
    sizes = list(map(size, source))
    excess = sum(sizes) - room
    if excess <= 0:
        return list(source), False
    least = float("-inf")
    pairs = zip(source, sizes, strict=True)
    for worth, freed in sorted((p.worth, n) for p, n in pairs if p.worth is not None):
        if excess <= 0:
            break
        least, excess = worth, excess - freed
    return [piece for piece in source if piece.worth is None or piece.worth > least], True


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    path.write_text("".join(json.dumps(example) + "\n" for example in examples), "utf-8")


def read_examples(path: Path) -> list[Example]:
    with path.open(encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [Example([Piece(*piece) for piece in source], *rest) for source, *rest in rows]
