from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save

from flap.errors import InputError
from flap.summaries.selector.classifiers import fit_forest, fit_svm, load_classifier
from flap.summaries.selector.folds import deal_folds
from flap.summaries.selector.model import load_selector, save_table_selector, select
from flap.summaries.selector.table_features import table_features


@pytest.fixture(scope="module")
def features(league):
    return table_features(league["train"] + league["test"])


@pytest.fixture(scope="module")
def labels(features):
    """A high score, and a label that is always on."""
    points = features[:24, 0]
    return np.stack([points > np.median(points), points > 0], axis=1).astype(np.uint8)


def test_the_stored_forest_predicts_as_scikit_learn_does(features, labels):
    from sklearn.ensemble import RandomForestRegressor

    stored = load_classifier("forest", fit_forest(features[:24], labels, 5, 1, seed=3))
    theirs = RandomForestRegressor(5, max_features="sqrt", random_state=3)
    expected = theirs.fit(features[:24], labels[:, 0]).predict(features)
    assert stored.predict(features) == pytest.approx(np.stack([expected, np.ones(29)], axis=1))


def test_the_stored_svm_needs_no_scaling_and_selects_what_it_was_taught(
    league, features, labels, tmp_path
):
    save_table_selector(tmp_path, [[0, 1]], [fit_svm(features[:24], labels, 1, 0)], 0.5, "svm")
    selected = select(load_selector(tmp_path), league["train"])
    assert list(map(len, selected)) == labels.sum(axis=1).tolist()


def test_a_forest_whose_walk_would_never_end_is_refused(features, labels, tmp_path):
    arrays = load(fit_forest(features[:24], labels, 1, 1, seed=3))
    arrays["right"] = np.zeros_like(arrays["right"])
    save_table_selector(tmp_path, [[0, 1]], [save(arrays)], 0.5, "forest")
    with pytest.raises(InputError, match="forest model that can't be read"):
        load_selector(tmp_path)


def test_folds_are_even_and_keep_a_games_copies_together(league):
    games = league["train"]
    folds = deal_folds([*games, *(replace(game, summary="Again.") for game in games)], 4, seed=1)
    assert folds[:24] == folds[24:]
    assert np.bincount(folds).tolist() == [12] * 4
    with pytest.raises(InputError, match="3 distinct games"):
        deal_folds(games[:3] * 2, 4, seed=1)
