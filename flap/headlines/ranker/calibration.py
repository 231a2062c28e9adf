"""Turns the evidence for an article's candidates into chances, with some left for none of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Evidence = NDArray[np.floating]
"""One article's: a row for each candidate, and a column for each model's logit."""

# Worth a few rows. It holds a fit on a handful of them near to where it starts.
_PULL = 2.0
_LEAST_CHANCE = 1e-7


@dataclass(frozen=True)
class Calibration:
    """A softmax over each candidate's weighted evidence and `none`, the logit of a miss."""

    weights: tuple[float, ...] = (1.0,)
    none: float = 0.0

    def chances(self, evidence: Evidence) -> Floats:
        logits = np.append(evidence @ np.array(self.weights), self.none)
        odds = np.exp(logits - logits.max())
        return odds[:-1] / odds.sum()


def logit(chances: Sequence[float] | NDArray[np.floating]) -> Floats:
    clipped = np.clip(np.asarray(chances, np.float64), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return np.log(clipped / (1 - clipped))


def fit_calibration(
    evidence: Sequence[Evidence], answers: Sequence[int | None], start: Calibration
) -> Calibration:
    """By maximum likelihood, on rows that no model trained on. `answers` index the candidates."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    if not evidence:
        return start
    # The last place is for none, whose logit is one more weight.
    places = max(map(len, evidence)) + 1
    inputs = np.zeros((len(evidence), places, len(start.weights) + 1))
    absent = np.zeros(inputs.shape[:2])
    inputs[:, -1, -1] = 1
    for row, own in enumerate(evidence):
        inputs[row, : len(own), :-1] = own
        absent[row, len(own) : -1] = -np.inf
    right = np.arange(len(evidence)), np.array([-1 if each is None else each for each in answers])
    first = np.array([*start.weights, start.none])

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(inputs @ weights + absent, axis=1)
        slope = np.einsum("rc,rcw->w", np.exp(logs), inputs) - inputs[right].sum(axis=0)
        moved = weights - first
        return _PULL * moved @ moved / 2 - logs[right].sum(), _PULL * moved + slope

    # No model's evidence may count against a candidate.
    bounds = [(1e-3, None)] * len(start.weights) + [(None, None)]
    *weights, none = minimize(loss, first, jac=True, bounds=bounds).x.round(6).tolist()
    return Calibration(tuple(weights), none)
