"""A metric: how varied a summary's wording is. variety.yaml is a job that uses it."""

from flap import Game
from flap.plugins import Metric


def phrases(game: Game, text: str) -> tuple[int, int]:
    """The different phrases of three words, and all of them."""
    words = text.lower().split()
    found = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(found)), len(found)


VARIETY = Metric(
    "variety",
    count=phrases,
    aggregate=lambda different, total: 100 * different / max(total, 1),
    heading="Variety",
    description="The percentage of a summary's three-word phrases that it hasn't used before.",
)
