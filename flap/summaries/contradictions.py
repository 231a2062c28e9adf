"""Contradicted claims a summary: the checker's score. It is apart from RG, CS, CO and BLEU."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.facts.claims import CHECKER_VERSION, count_contradicted
from flap.games.game import Game

CONTRADICTED = "contradicted"
CHECKER_SIGNATURE = f"checker:flap|version:{CHECKER_VERSION}"

_GAMES_A_PROCESS = 100


def contradiction_counts(
    games: Sequence[Game], texts: Sequence[str], processes: int = 1
) -> NDArray[np.float64]:
    """For each game: 1, and the number of its text's contradicted claims."""
    processes = min(processes, len(games) // _GAMES_A_PROCESS)
    if processes > 1:
        with ProcessPoolExecutor(processes) as pool:
            counts = list(pool.map(count_contradicted, games, texts, chunksize=16))
    else:
        counts = list(map(count_contradicted, games, texts))
    return np.array([[1, count] for count in counts], np.float64).reshape(len(games), 2)


def aggregate_contradictions(counts: ArrayLike) -> dict[str, float]:
    """The score for a sum of rows of `contradiction_counts`."""
    games, contradicted = np.asarray(counts, dtype=float).tolist()
    return {CONTRADICTED: contradicted / games if games else 0.0}
