"""The FLAP paper's other two selectors: a linear SVM and a random forest, one of each a label.

scikit-learn fits them. Only their arrays are stored, as safetensors, and NumPy predicts from those.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from flap.summaries.selector.record_features import Floats
from flap.summaries.selector.table_features import FEATURE_COUNT

_LEAF = -1


@dataclass(frozen=True)
class Svm:
    weights: Floats
    """By feature and label."""
    bias: Floats

    def predict(self, features: Floats) -> Floats:
        """The logistic function of the margin, so that the SVM's own boundary is at 0.5."""
        margins = features.astype(np.float64) @ self.weights + self.bias
        return (0.5 + 0.5 * np.tanh(margins / 2)).astype(np.float32)

    def is_sound(self) -> bool:
        return self.bias.ndim == 1 and self.weights.shape == (FEATURE_COUNT, len(self.bias))


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one row. A node's left child comes right after it."""

    roots: NDArray[np.int32]
    """By label and tree."""
    feature: NDArray[np.int16]
    value: Floats
    """The greatest value that goes left, or a leaf's share of mentions."""
    right: NDArray[np.int32]

    def predict(self, features: Floats) -> Floats:
        return np.stack([self._vote(features, roots) for roots in self.roots], axis=1)

    def is_sound(self) -> bool:
        """Every walk stays within the arrays, and ends."""
        size = self.value.size
        if not (
            all(each.dtype.kind == "i" for each in (self.roots, self.feature, self.right))
            and self.feature.shape == self.value.shape == self.right.shape == (size,)
            and self.roots.ndim == 2
            and self.roots.size
        ):
            return False
        inner = np.flatnonzero(self.feature != _LEAF)
        return bool(
            ((self.roots >= 0) & (self.roots < size)).all()
            and ((self.feature >= _LEAF) & (self.feature < FEATURE_COUNT)).all()
            and ((inner < self.right[inner]) & (self.right[inner] < size)).all()
        )

    def _vote(self, features: Floats, roots: NDArray[np.int32]) -> Floats:
        nodes = np.tile(roots, len(features))
        walking = np.arange(len(nodes))
        while len(walking := walking[self.feature[nodes[walking]] != _LEAF]):
            at = nodes[walking]
            goes_left = features[walking // len(roots), self.feature[at]] <= self.value[at]
            nodes[walking] = np.where(goes_left, at + 1, self.right[at])
        return self.value[nodes].reshape(len(features), len(roots)).mean(axis=1)


def fit_svm(features: Floats, label_columns: NDArray[np.uint8], cost: float, seed: int) -> bytes:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    scaler = StandardScaler()
    scaled = scaler.fit_transform(features.astype(np.float64))
    weights = np.zeros((FEATURE_COUNT, label_columns.shape[1]))
    bias = np.where(label_columns[0], 1.0, -1.0)
    for number, labels in enumerate(label_columns.T):
        if labels.min() < labels.max():
            # The intercept is penalised like a weight. Scaled up, it can follow a rare label.
            svm = LinearSVC(C=cost, intercept_scaling=10, random_state=seed)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm.fit(scaled, labels)
            weights[:, number] = svm.coef_[0] / scaler.scale_
            bias[number] = svm.intercept_[0] - scaler.mean_ @ weights[:, number]
    return save({"weights": weights.astype(np.float32), "bias": bias.astype(np.float32)})


def fit_forest(
    features: Floats, label_columns: NDArray[np.uint8], trees: int, least_leaf: int, seed: int
) -> bytes:
    from sklearn.ensemble import RandomForestRegressor

    # On labels of 0 and 1, squared error splits as Gini does, and a leaf holds its share of 1s.
    forest = RandomForestRegressor(
        trees, min_samples_leaf=least_leaf, max_features="sqrt", random_state=seed
    )
    grown = [
        each.tree_
        for labels in label_columns.T
        for each in forest.fit(features, labels).estimators_
    ]
    roots = np.cumsum([0, *(tree.node_count for tree in grown[:-1])])
    feature, value, right = map(np.concatenate, zip(*map(_nodes, grown, roots), strict=True))
    return save(
        {
            "roots": roots.reshape(-1, trees).astype(np.int32),
            "feature": feature.astype(np.int16),
            "value": value.astype(np.float32),
            "right": right.astype(np.int32),
        }
    )


def load_classifier(kind: str, content: bytes) -> Svm | Forest:
    """Raises ValueError unless the arrays are those of that kind."""
    try:
        arrays: dict[str, Any] = load(content)
        classifier = Svm(**arrays) if kind == "svm" else Forest(**arrays)
    except (SafetensorError, KeyError, TypeError) as error:
        raise ValueError(error) from None
    if not classifier.is_sound():
        raise ValueError(f"not the arrays of a {kind}")
    return classifier


def _nodes(tree: Any, root: int) -> tuple[NDArray[Any], ...]:
    inner = tree.children_left >= 0
    assert (tree.children_left[inner] == np.flatnonzero(inner) + 1).all()
    return (
        np.where(inner, tree.feature, _LEAF),
        np.where(inner, tree.threshold, tree.value[:, 0, 0]),
        tree.children_right + root,
    )
