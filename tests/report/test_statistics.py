import numpy as np
import pytest

from flap.report.statistics import bootstrap_intervals


def accuracy(totals):
    right, examples = totals
    return {"accuracy": 100 * right / examples if examples else np.nan}


def test_a_proportion_gets_the_textbook_interval():
    counts = [[1, 1]] * 300 + [[0, 1]] * 700
    half_width = 100 * 1.96 * np.sqrt(0.3 * 0.7 / 1000)
    interval = bootstrap_intervals(counts, accuracy, seed=0)["accuracy"]
    assert interval == pytest.approx((30 - half_width, 30 + half_width), abs=0.35)


def test_the_seed_decides_the_interval():
    counts = [[right, 50] for right in range(50)]
    first, again, other = (bootstrap_intervals(counts, accuracy, seed) for seed in (0, 0, 1))
    assert first == again != other


def test_resamples_without_a_score_are_left_out():
    assert bootstrap_intervals([[1, 2], [0, 0]], accuracy, seed=0) == {"accuracy": (50, 50)}
    assert bootstrap_intervals([[0, 0]], accuracy, seed=0) == {}
    assert bootstrap_intervals([], accuracy, seed=0) == {}
