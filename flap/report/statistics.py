"""Intervals and paired tests for any score that is computed from counts that add up."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flap.report.content import Score

RESAMPLES = 1000
CONFIDENCE = 95
# With fewer, resamples hardly differ, and any difference would pass for a sure one.
FEWEST_FOR_A_TEST = 10

Floats = NDArray[np.float64]
Aggregate = Callable[[Floats], Mapping[str, float]]


def bootstrap_intervals(
    counts: ArrayLike, aggregate: Aggregate, seed: int, resamples: int = RESAMPLES
) -> dict[str, tuple[float, float]]:
    """Each score's 95% percentile interval, from resampling the examples with replacement.

    `counts` has one row an example, and `aggregate` turns a sum of rows into scores. A resample in
    which a score is absent or NaN, for want of an example of its kind, doesn't count towards it.
    """
    samples = _resampled(np.asarray(counts, np.float64), aggregate, seed, resamples)
    return {name: interval for name, each in samples.items() if (interval := _interval(each))}


def with_intervals(counts: Floats, scores_of: Aggregate) -> dict[str, Any]:
    intervals = bootstrap_intervals(counts, scores_of, seed=0)
    return {"scores": scores_of(counts.sum(axis=0)), "intervals": intervals}


@dataclass(frozen=True)
class Resampled:
    """One system's scores. All estimates on the same examples share their resamples."""

    values: Mapping[str, Floats]
    """Each score, by training seed."""
    samples: Mapping[str, Floats]
    """Each score, by training seed and resample."""
    examples: int

    def score(self, name: str, baseline: "Resampled | None" = None) -> Score | None:
        """The mean over seeds. Its interval and test allow for the choice of examples alone."""
        values = self.values.get(name)
        if values is None or not np.isfinite(values).all():
            return None
        return Score(
            float(values.mean()),
            _interval(self.samples[name].mean(axis=0)),
            float(values.std(ddof=1)) if len(values) > 1 else None,
            self._p_value(name, baseline) if baseline else None,
        )

    def change_from(self, before: "Resampled") -> "Resampled":
        """Each score's change in percent, seed by seed."""

        def percent(new: Mapping[str, Floats], old: Mapping[str, Floats]) -> dict[str, Floats]:
            with np.errstate(divide="ignore", invalid="ignore"):
                ratios = {name: new[name] / old[name] for name in new}
            return {k: np.where(np.isfinite(v), 100 * (v - 1), np.nan) for k, v in ratios.items()}

        values, samples = percent(self.values, before.values), percent(self.samples, before.samples)
        return Resampled(values, samples, self.examples)

    def _p_value(self, name: str, baseline: "Resampled") -> float | None:
        """Two-sided: how often a resample's difference is as far from ours as ours is from 0."""
        assert self.examples == baseline.examples
        if baseline is self or self.examples < FEWEST_FOR_A_TEST or not baseline.score(name):
            return None
        observed = self.values[name].mean() - baseline.values[name].mean()
        differences = self.samples[name].mean(axis=0) - baseline.samples[name].mean(axis=0)
        differences = differences[np.isfinite(differences)]
        # Accuracies tie exactly, and rounding must not decide on which side a tie falls.
        as_far = abs(differences - observed) >= abs(observed) - 1e-9
        return float((1 + as_far.sum()) / (1 + len(differences)))


def estimate(counts_by_seed: Sequence[ArrayLike], aggregate: Aggregate) -> Resampled:
    tables = [np.asarray(counts, np.float64) for counts in counts_by_seed]
    assert len({len(rows) for rows in tables}) == 1
    scores = [aggregate(rows.sum(axis=0)) for rows in tables]
    samples = [_resampled(rows, aggregate, 0, RESAMPLES) for rows in tables]
    return Resampled(
        {name: np.array([each[name] for each in scores]) for name in scores[0]},
        {name: np.array([each[name] for each in samples]) for name in scores[0]},
        len(tables[0]),
    )


def _resampled(rows: Floats, aggregate: Aggregate, seed: int, resamples: int) -> dict[str, Floats]:
    rng = np.random.default_rng(seed)
    samples: dict[str, Floats] = defaultdict(lambda: np.full(resamples, np.nan))
    for number in range(resamples if len(rows) else 0):
        times_drawn = np.bincount(rng.integers(len(rows), size=len(rows)), minlength=len(rows))
        for name, score in aggregate(times_drawn @ rows).items():
            samples[name][number] = score
    return samples


def _interval(samples: Floats) -> tuple[float, float] | None:
    samples = samples[np.isfinite(samples)]
    if not len(samples):
        return None
    tail = (100 - CONFIDENCE) / 2
    return float(np.percentile(samples, tail)), float(np.percentile(samples, 100 - tail))
