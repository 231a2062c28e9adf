"""One greedy output that holds the outputs for all shorter minimum lengths.

A minimum length only bans the end token. So two greedy searches agree up to the first step at which
the end token wins and only one of them bans it.
"""

from typing import NamedTuple


class Draft(NamedTuple):
    tokens: list[int]
    ends: list[int]
    """The lengths at which the end token would have won, ascending."""

    def cut(self, minimum: int) -> list[int]:
        """The output for any minimum length up to the draft's own."""
        return self.tokens[: next((end for end in self.ends if end >= minimum), None)]
