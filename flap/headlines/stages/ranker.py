"""Stages that train the ranker and apply it. SciPy and XGBoost load only when one of them runs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from flap.headlines.reading import blanked, read_articles, write_articles
from flap.headlines.settings import RankerSettings
from flap.headlines.splits import article_key
from flap.pipelines.graph import recipe
from flap.runtime.stage import Stage
from flap.store.files import read_json, write_json

if TYPE_CHECKING:
    from flap.headlines.ranker.model import Candidate, Mask, Scores

CANDIDATES, BLANKS = "candidates.json", "blanks.json"
TABLE = "table.parquet"
# As many as a prompt can mark, so that no key here depends on that setting.
KEPT = 12


@recipe(name="blanks", version=1)
def blanks(stage: Stage, articles: Path) -> None:
    """In an order of their own, so that both subtasks share the stages that follow."""
    rows = [row for article in read_articles(articles) for row in blanked(article)]
    write_articles(stage.out / BLANKS, sorted(rows, key=article_key))


@recipe(name="features", version=2)
def features(stage: Stage, articles: Path, seed: int, made_up_share: float | None = None) -> None:
    from flap.headlines.ranker.model import fit_features
    from flap.headlines.ranker.storage import save_featurizer, save_table

    featurizer, table = fit_features(read_articles(articles), seed, made_up_share)
    save_featurizer(featurizer, stage.out)
    save_table(table, stage.out / TABLE)


@recipe(name="ranker", version=1, needs="accelerators")
def ranker(stage: Stage, features: Path, settings: RankerSettings, seed: int) -> None:
    from flap.headlines.ranker.features import feature_names
    from flap.headlines.ranker.model import Ranker, booster_params
    from flap.headlines.ranker.storage import load_featurizer, load_table, save_ranker
    from flap.runtime.boosting import boost

    table = load_table(features / TABLE)
    names, params = feature_names(table.is_wide), booster_params(settings, seed)
    booster = boost(table.features, names, table.labels, params, settings.rounds, stage)
    save_ranker(Ranker(load_featurizer(features), booster), stage.out)


@recipe(name="rank", version=2)
def rank(stage: Stage, model: Path, articles: Path) -> None:
    from flap.headlines.ranker.model import rank
    from flap.headlines.ranker.storage import load_ranker

    write_json(stage.out / CANDIDATES, rank(load_ranker(model), read_articles(articles), KEPT))


@recipe(name="rank_training", version=2, needs="cpus")
def rank_training(
    stage: Stage,
    features: Path,
    whole: Path,
    articles: dict[str, Path],
    settings: RankerSettings,
    seed: int,
) -> None:
    """Out of fold, so that a training prompt's candidates are no better than a test prompt's."""
    from flap.headlines.ranker.model import rank_out_of_fold, score_held_out
    from flap.headlines.ranker.storage import load_table
    from flap.runtime.sharding import map_batches

    # A worker takes whole folds, which spares each of them the start of xgboost_ray.
    def load(device: str, threads: int) -> Callable[["Mask"], "Scores"]:
        own = load_table(features / TABLE)
        return partial(score_held_out, own, settings, seed, threads=threads)

    rows, table = read_articles(whole), load_table(features / TABLE)
    ranked = rank_out_of_fold(rows, table, KEPT, lambda folds: map_batches(load, folds, stage))
    by_row = dict(zip(rows, ranked, strict=True))
    for split, path in articles.items():
        write_json(stage.out / f"{split}.json", [by_row[row] for row in read_articles(path)])


def read_candidates(path: Path) -> list[list["Candidate"]]:
    from flap.headlines.ranker.model import Candidate

    return [[Candidate(*candidate) for candidate in row] for row in read_json(path)]
