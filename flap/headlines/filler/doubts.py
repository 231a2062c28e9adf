"""The blanks that the trees are unsure of, which are all that the encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flap.headlines.article import Article
from flap.headlines.filler.calibration import Floats
from flap.headlines.ranker.candidates import KINDS, RESTATEMENTS
from flap.headlines.ranker.features import FEATURE_NAMES, Place
from flap.headlines.ranker.model import Scores, fold_masks, score_held_out
from flap.headlines.ranker.table import FeatureTable
from flap.headlines.settings import RankerSettings

RANKERS_EVIDENCE = ("trees", "lexicon", "calculated")
_LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class Doubt:
    """Each list has an item for each of the blank's candidates."""

    article: Article
    answers: list[str]
    places: list[list[Place]]
    shares: list[float]
    """The trees' scores, scaled to add up to 1."""
    evidence: list[list[float]]
    """The values of RANKERS_EVIDENCE."""
    right: int | None
    """The index of the article's own answer."""

    @property
    def needs_arithmetic(self) -> bool:
        column = RANKERS_EVIDENCE.index("calculated")
        return self.right is not None and bool(self.evidence[self.right][column])


def rows_by_query(table: FeatureTable) -> list[slice]:
    bounds = np.searchsorted(table.query_ids, np.arange(table.queries + 1)).tolist()
    return list(map(slice, bounds, bounds[1:]))


def doubt_of(
    article: Article, table: FeatureTable, rows: slice, scores: Scores, sure: float
) -> Doubt | None:
    """None if one candidate has the share `sure` of the trees' scores, or there is no candidate."""
    own = np.clip(scores[rows].astype(np.float64), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    if not len(own) or own.max() > sure * own.sum():
        return None
    lexicon, kinds = (
        table.features[rows, FEATURE_NAMES.index(name)] for name in ("log_probability", "kind")
    )
    evidence: Floats = np.column_stack(
        [
            np.log(own / (1 - own)),
            np.maximum(lexicon, np.log(_LEAST_CHANCE)),
            [KINDS[int(kind)] not in RESTATEMENTS for kind in kinds],
        ]
    )
    right = int(table.labels[rows].argmax()) if table.labels[rows].any() else None
    shares = (own / own.sum()).tolist()
    return Doubt(article, table.answers[rows], table.places[rows], shares, evidence.tolist(), right)


def training_doubts(
    articles: Sequence[Article],
    table: FeatureTable,
    trees: RankerSettings,
    sure: float,
    most: int,
    seed: int,
    threads: int = 0,
) -> list[Doubt]:
    """Real rows, scored by trees that never saw them. Only as many folds are grown as it takes."""
    doubts: list[Doubt] = []
    scores, rows = np.zeros(len(table.labels), np.float32), rows_by_query(table)
    for held_out in fold_masks(articles, table):
        scores[held_out] = score_held_out(table, trees, seed, held_out, threads)
        found = (
            doubt_of(article, table, own, scores, sure)
            for article, own in zip(articles, rows, strict=False)
            if held_out[own].any()
        )
        doubts += filter(None, found)
        if len(doubts) >= most:
            break
    return doubts[:most]
