"""Cutting a text at the ends of its marks, which may overlap."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from flap.report.content import Span, Verdict

MILDEST_FIRST: tuple[Verdict, ...] = ("supported", "unverifiable", "doubtful", "contradicted")


def cut(text: str, ranges: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int, list[int]]]:
    """The whole text in pieces: each one's start and end, and which of the ranges cover it."""
    starting: dict[int, list[int]] = {}
    for index, (start, _) in enumerate(ranges):
        starting.setdefault(start, []).append(index)
    covering: list[int] = []
    for start, end in pairwise(sorted({0, len(text), *starting, *(end for _, end in ranges)})):
        covering = [i for i in (*covering, *starting.get(start, ())) if ranges[i][1] > start]
        yield start, end, covering


def worst(spans: Iterable[Span]) -> Verdict:
    return max((span.verdict for span in spans), key=MILDEST_FIRST.index)
