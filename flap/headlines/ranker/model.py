"""The ranker: boosted trees over each article's candidate numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flap.errors import InputError
from flap.headlines.article import Article
from flap.headlines.ranker.made_up.rows import make_up
from flap.headlines.ranker.table import FeatureTable, Featurizer, featurize, fit_featurizer
from flap.headlines.settings import RankerSettings
from flap.headlines.splits import article_key

if TYPE_CHECKING:
    import xgboost

Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]

_DEFAULT = RankerSettings()


class Candidate(NamedTuple):
    answer: str
    calculation: str
    score: float  # The trees' estimate, from 0 to 1, that this is the answer.


@dataclass(frozen=True)
class Ranker:
    featurizer: Featurizer
    booster: "xgboost.Booster"


def booster_params(settings: RankerSettings, seed: int) -> dict[str, str | float]:
    return {
        # A pointwise objective sums over rows, so workers can hold any share of them.
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_bin": 64,
        "eta": settings.learning_rate,
        "max_depth": settings.depth,
        "min_child_weight": settings.min_child_weight,
        "subsample": 0.8,
        "colsample_bytree": settings.column_share,
        "seed": seed,
    }


def made_up_share(settings: RankerSettings) -> float | None:
    return settings.made_up_share if settings.wide else None


def fit_features(
    articles: Sequence[Article], seed: int, made_up_share: float | None
) -> tuple[Featurizer, FeatureTable]:
    """With a share of made-up rows, even 0, they are the wide ranker's."""
    if made_up_share is None:
        return fit_featurizer(articles, seed)
    made_up = make_up(articles, round(made_up_share * len(articles)), seed)
    return fit_featurizer(articles, seed, wide=True, made_up=made_up)


def train_ranker(
    articles: Sequence[Article], seed: int = 0, settings: RankerSettings = _DEFAULT
) -> Ranker:
    """Fit the featurizer and the trees in this process."""
    featurizer, table = fit_features(articles, seed, made_up_share(settings))
    return Ranker(featurizer, train_booster(table.features, table.labels, settings, seed))


def train_booster(
    features: NDArray[np.float32],
    labels: NDArray[np.float32],
    settings: RankerSettings = _DEFAULT,
    seed: int = 0,
    threads: int = 0,
) -> "xgboost.Booster":
    """With 0 threads, on every core."""
    import xgboost

    matrix = xgboost.DMatrix(features, label=labels, nthread=threads)
    params = booster_params(settings, seed) | {"nthread": threads}
    return xgboost.train(params, matrix, settings.rounds)


def rank(ranker: Ranker, articles: Sequence[Article], top: int = 1) -> list[list[Candidate]]:
    """Each article's best candidates, the best first. An article with no number has none."""
    table = featurize(ranker.featurizer, articles)
    return best_candidates(table, score_table(ranker, table), top)


def score_table(ranker: Ranker, table: FeatureTable) -> Scores:
    """The trees score each row alone. A wide ranker's are cut to add up to at most 1 a blank."""
    scores = _predict(ranker.booster, table.features)
    if ranker.featurizer.wide:
        scores /= np.bincount(table.query_ids, scores).clip(min=1)[table.query_ids]
    return scores


def rank_table(
    booster: "xgboost.Booster", table: FeatureTable, top: int = 1
) -> list[list[Candidate]]:
    return best_candidates(table, _predict(booster, table.features), top)


def score_held_out(
    table: FeatureTable, settings: RankerSettings, seed: int, held_out: Mask, threads: int = 0
) -> Scores:
    """The scores of some rows, by trees that train on the others."""
    booster = train_booster(
        table.features[~held_out], table.labels[~held_out], settings, seed, threads
    )
    return _predict(booster, table.features[held_out])


def rank_out_of_fold(
    articles: Sequence[Article],
    table: FeatureTable,
    top: int,
    score_folds: Callable[[list[Mask]], Iterable[Scores]],
    folds: int = 4,
) -> list[list[Candidate]]:
    """Rank the training articles, given their table. `score_folds` maps `score_held_out`."""
    masks = fold_masks(articles, table, folds)
    scores = np.zeros(len(table.labels), np.float32)
    for held_out, found in zip(masks, score_folds(masks), strict=True):
        scores[held_out] = found
    return best_candidates(table, scores, top)[: len(articles)]


def fold_masks(articles: Sequence[Article], table: FeatureTable, folds: int = 4) -> list[Mask]:
    """Each fold's rows. A made-up row goes with the article that it was made from."""
    of_query = [article_key(article) % folds for article in articles]
    of_row = np.array(of_query + [of_query[origin] for origin in table.origins])[table.query_ids]
    masks = [of_row == fold for fold in np.unique(of_row)]
    if len(masks) < 2:
        raise InputError("too few articles to rank them out of fold")
    return masks


def _predict(booster: "xgboost.Booster", features: NDArray[np.float32]) -> NDArray[np.float32]:
    import xgboost

    if not len(features):
        return np.empty(0, np.float32)
    # A booster trained from Parquet shards knows its columns by name.
    return booster.predict(xgboost.DMatrix(features, feature_names=booster.feature_names))


def best_candidates(
    table: FeatureTable, scores: NDArray[np.float32], top: int
) -> list[list[Candidate]]:
    if top < 1:
        raise InputError(f"the number of candidates is at least 1, not {top}")
    ranked: list[list[Candidate]] = [[] for _ in range(table.queries)]
    # A stable sort leaves ties in the lexicon's order.
    for row in np.argsort(-scores, kind="stable").tolist():
        own = ranked[table.query_ids[row]]
        if len(own) < top:
            own.append(Candidate(table.answers[row], table.calculations[row], float(scores[row])))
    return ranked
