"""Turns the evidence for a blank's candidates into chances, with some left for none of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Worth a few rows. It holds a fit on a handful of them near to where it starts.
_PULL = 2.0


@dataclass(frozen=True)
class Calibration:
    """A softmax over each candidate's weighted evidence and `none`, the logit of a miss."""

    weights: tuple[float, ...]
    none: float = 0.0

    def chances(self, evidence: Floats) -> Floats:
        """`evidence` has a row for each candidate, and a column for each weight."""
        logits = np.append(evidence @ np.array(self.weights), self.none)
        odds = np.exp(logits - logits.max())
        return odds[:-1] / odds.sum()


def fit_calibration(
    evidence: Sequence[Floats],
    answers: Sequence[int | None],
    importance: Sequence[float],
    start: Calibration,
) -> Calibration:
    """By maximum likelihood. Each blank has the index of its answer, and counts by `importance`."""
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
    first, counts = np.array([*start.weights, start.none]), np.array(importance)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(inputs @ weights + absent, axis=1)
        slope = counts @ (np.einsum("rc,rcw->rw", np.exp(logs), inputs) - inputs[right])
        moved = weights - first
        return _PULL * moved @ moved / 2 - counts @ logs[right], _PULL * moved + slope

    *weights, none = minimize(loss, first, jac=True).x.round(6).tolist()
    return Calibration(tuple(weights), none)
