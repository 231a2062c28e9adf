import numpy as np
import pytest

from flap.report.statistics import bootstrap_intervals, estimate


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


def mean(totals):
    return {"mean": totals[0] / totals[1]}


def estimated(*seeds):
    return estimate([[[value, 1] for value in values] for values in seeds], mean)


def test_a_paired_test_agrees_with_the_t_test_where_intervals_overlap():
    from scipy.stats import ttest_rel

    rng = np.random.default_rng(0)
    first = rng.normal(size=300)
    noise = rng.normal(size=300) / 10
    second = first + noise - noise.mean() + 0.01
    score = estimated(second).score("mean", estimated(first))
    assert score.interval[0] < first.mean() < score.interval[1]
    assert score.p_value == pytest.approx(ttest_rel(first, second).pvalue, abs=0.025)
    assert 0.03 < score.p_value < 0.2


def test_too_few_examples_give_no_test():
    assert estimated([1] * 9).score("mean", estimated([0] * 9)).p_value is None
