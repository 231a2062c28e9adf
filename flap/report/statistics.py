"""Confidence intervals for any score that is computed from counts that add up."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
CONFIDENCE = 95


def bootstrap_intervals(
    counts: ArrayLike,
    aggregate: Callable[[NDArray[np.float64]], Mapping[str, float]],
    seed: int,
    resamples: int = RESAMPLES,
) -> dict[str, tuple[float, float]]:
    """Each score's 95% percentile interval, from resampling the examples with replacement.

    `counts` has one row an example, and `aggregate` turns a sum of rows into scores. A resample in
    which a score is absent or NaN, for want of an example of its kind, doesn't count towards it.
    """
    rows = np.asarray(counts, np.float64)
    if len(rows) == 0:
        return {}
    rng = np.random.default_rng(seed)
    samples: dict[str, list[float]] = defaultdict(list)
    for _ in range(resamples):
        times_drawn = np.bincount(rng.integers(len(rows), size=len(rows)), minlength=len(rows))
        for name, score in aggregate(times_drawn @ rows).items():
            if np.isfinite(score):
                samples[name].append(score)
    tail = (100 - CONFIDENCE) / 2
    return {
        name: (float(np.percentile(scores, tail)), float(np.percentile(scores, 100 - tail)))
        for name, scores in samples.items()
    }
