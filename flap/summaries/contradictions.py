"""Contradicted claims a summary: the checker's score. It is apart from RG, CS, CO and BLEU."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.facts.claims import CHECKER_VERSION, count_contradicted
from flap.games.game import Game
from flap.summaries.parallel import map_games

CONTRADICTED = "contradicted"
CHECKER_SIGNATURE = f"checker:flap|version:{CHECKER_VERSION}"


def contradiction_counts(
    games: Sequence[Game], texts: Sequence[str], processes: int = 1
) -> NDArray[np.float64]:
    """For each game: 1, and the number of its text's contradicted claims."""
    counts = map_games(count_contradicted, games, texts, processes=processes)
    return np.array([[1, count] for count in counts], np.float64).reshape(len(games), 2)


def aggregate_contradictions(counts: ArrayLike) -> dict[str, float]:
    """The score for a sum of rows of `contradiction_counts`."""
    games, contradicted = np.asarray(counts, dtype=float).tolist()
    return {CONTRADICTED: contradicted / games if games else 0.0}
