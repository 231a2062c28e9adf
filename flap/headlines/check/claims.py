"""A claim about an article."""

from dataclasses import dataclass
from typing import NamedTuple

from flap.facts.verdicts import Claim


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class HeadlineClaim(Claim):
    """`attribute` is the kind of number, such as money, and `entity` its unit or what it counts.

    Values have their scale in them. `evidence` has the article's words around each passage.
    """

    calculation: str = ""
    """How the article gives the number as it is written, or else the one that is `expected`."""
    passages: tuple[tuple[int, int], ...] = ()
    """Where the article states the numbers behind the verdict."""
    correction: Edit | None = None
    """What makes a contradicted claim true, in the writer's format."""
