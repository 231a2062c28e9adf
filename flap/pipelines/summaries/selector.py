"""Stages that train the content selector and apply it."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from flap.config.summaries import SelectorSettings
from flap.errors import InputError
from flap.games.game import Game, Record
from flap.games.reading import read_games
from flap.pipelines.graph import recipe
from flap.pipelines.summaries.data import read_records
from flap.runtime.stage import Stage
from flap.store.files import write_json
from flap.summaries.selector import model as selectors
from flap.summaries.selector.record_features import cell_labels, record_features
from flap.summaries.selector.table_features import (
    fit_block,
    label_blocks,
    table_features,
    table_labels,
)

# Not the number of workers, which must not change the result.
_LABEL_BLOCKS = 16


@recipe(version=1, needs="cpus")
def selector(
    stage: Stage,
    games: dict[str, Path],
    labels: dict[str, Path],
    settings: SelectorSettings,
    seed: int,
) -> None:
    from flap.runtime.boosting import boost

    train, train_labels = read_games(games["train"]), read_records(labels["train"])
    positives = cell_labels(train, train_labels)
    if not positives.any():
        raise InputError("no training summary states a cell of its table, so nothing can be learnt")
    params = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": settings.depth,
        "eta": settings.learning_rate,
        "min_child_weight": settings.min_child_weight,
        "colsample_bytree": settings.column_share,
        "seed": seed,
    }
    if settings.kind == "record":
        booster = boost(*record_features(train), positives, params, settings.rounds, stage)
        trained = selectors.record_selector(booster)
        save = partial(selectors.save_record_selector, stage.out, booster)
    else:
        blocks, boosters = _fit_table(train, train_labels, params, settings.rounds, stage)
        trained = selectors.table_selector(blocks, boosters)
        save = partial(selectors.save_table_selector, stage.out, blocks, boosters)
    threshold = settings.threshold
    if threshold is None:
        valid = read_games(games["valid"])
        threshold = selectors.choose_threshold(
            selectors.cell_scores(trained, valid), cell_labels(valid, read_records(labels["valid"]))
        )
        stage.note(f"The threshold with the best F1 on valid is {threshold:.3f}.")
    save(threshold)


@recipe(version=1)
def select(stage: Stage, model: Path, games: Path, labels: Path) -> None:
    trained, split = selectors.load_selector(model), read_games(games)
    lines = [json.dumps(selection_json(each)) + "\n" for each in selectors.select(trained, split)]
    (stage.out / "records.jsonl").write_text("".join(lines), encoding="utf-8")
    scores = selectors.selector_scores(trained, split, read_records(labels))
    write_json(stage.out / "scores.json", scores)


def selection_json(selection: Sequence[tuple[Record, float]]) -> dict[str, Any]:
    """One game's line of `flap select --json`."""
    records = [{**record._asdict(), "score": round(100 * score, 2)} for record, score in selection]
    return {"records": records}


def _fit_table(
    games: Sequence[Game],
    labels: Sequence[Sequence[Record]],
    params: dict[str, Any],
    rounds: int,
    stage: Stage,
) -> tuple[list[list[int]], list[bytes]]:
    """xgboost_ray has no multi-label targets, so the labels are spread instead of the rows."""
    from flap.runtime.sharding import map_batches

    features, matrix = table_features(games), table_labels(games, labels)
    blocks = label_blocks(matrix, _LABEL_BLOCKS)

    def load(_device: str, threads: int) -> Any:
        return partial(fit_block, features, params={**params, "nthread": threads}, rounds=rounds)

    return blocks, map_batches(load, [matrix[:, block] for block in blocks], stage)
