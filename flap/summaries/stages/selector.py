"""Stages that train the content selector and apply it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.games.reading import read_games
from flap.models.selecting import choose_threshold
from flap.pipelines.counts import COUNTS, write_counts
from flap.pipelines.graph import Recipe, recipe
from flap.report.overlap import aggregate_selections
from flap.runtime.stage import Stage
from flap.store.files import file_digest, json_digest, write_json
from flap.summaries.job import SelectorSettings
from flap.summaries.selector import model as selectors
from flap.summaries.selector.classifiers import fit_forest, fit_svm
from flap.summaries.selector.folds import deal_folds
from flap.summaries.selector.record_features import cell_labels, record_features
from flap.summaries.selector.table_features import (
    fit_block,
    label_blocks,
    table_features,
    table_labels,
)
from flap.summaries.stages.data import read_records

# Not the number of workers, which must not change the result.
_LABEL_BLOCKS = 16

Labels = Sequence[Sequence[Record]]


def placed(training: Recipe, settings: SelectorSettings) -> Recipe:
    """Only the `record` kind has rows enough for a GPU. The stage's key is the same."""
    return replace(training, needs="accelerators") if settings.kind == "record" else training


@recipe(name="selector", version=1, needs="cpus")
def selector(
    stage: Stage,
    games: dict[str, Path],
    labels: dict[str, Path],
    settings: SelectorSettings,
    seed: int,
) -> None:
    train, train_labels = read_games(games["train"]), read_records(labels["train"])
    trained, save = _fit(train, train_labels, settings, seed, stage)
    threshold = settings.threshold
    if threshold is None:
        valid = read_games(games["valid"])
        threshold = choose_threshold(
            selectors.cell_scores(trained, valid), cell_labels(valid, read_records(labels["valid"]))
        )
        stage.note(f"The threshold with the best F1 on valid is {threshold:.3f}.")
    save(threshold)


@recipe(name="cross_validate", version=1, needs="cpus")
def cross_validate(
    stage: Stage,
    model: Path,
    games: dict[str, Path],
    labels: Path,
    settings: SelectorSettings,
    threshold: float | None,
    folds: int,
    seed: int,
) -> None:
    """Predicted records for train and valid, each game's from a selector that never saw it."""
    final = selectors.load_selector(model)
    threshold = threshold or final.threshold

    def predict(trained: selectors.Selector, split: Sequence[Game]) -> list[list[Record]]:
        selections = selectors.select(replace(trained, threshold=threshold), split)
        return [[record for record, _ in selection] for selection in selections]

    train, stated = read_games(games["train"]), read_records(labels)
    fold_of = deal_folds(train, folds, seed)
    predicted: dict[int, list[Record]] = {}
    for fold in range(folds):
        stage.report(fold, folds, {})
        seen = [index for index, own in enumerate(fold_of) if own != fold]
        held = [index for index, own in enumerate(fold_of) if own == fold]
        quiet = replace(stage, report=lambda *_: None)
        trained, _ = _fit(
            [train[i] for i in seen], [stated[i] for i in seen], settings, seed, quiet
        )
        predicted |= zip(held, predict(trained, [train[index] for index in held]), strict=True)
    write_json(stage.out / "train.json", [predicted[index] for index in range(len(train))])
    write_json(stage.out / "valid.json", predict(final, read_games(games["valid"])))


@recipe(name="select", version=2)
def select(stage: Stage, model: Path, games: Path, labels: Path) -> None:
    trained, split = selectors.load_selector(model), read_games(games)
    lines = [json.dumps(selection_json(each)) + "\n" for each in selectors.select(trained, split)]
    (stage.out / "records.jsonl").write_text("".join(lines), encoding="utf-8")
    counts = selectors.selection_counts(trained, split, read_records(labels))
    write_json(stage.out / "scores.json", aggregate_selections(counts.sum(axis=0)))
    write_counts(stage.out / COUNTS, json_digest([file_digest(games), file_digest(labels)]), counts)


def selection_json(selection: Sequence[tuple[Record, float]]) -> dict[str, Any]:
    """One game's line of `flap select --json`."""
    records = [{**record._asdict(), "score": round(100 * score, 2)} for record, score in selection]
    return {"records": records}


def _fit(
    games: Sequence[Game], labels: Labels, settings: SelectorSettings, seed: int, stage: Stage
) -> tuple[selectors.Selector, Callable[[float], None]]:
    """The selector, and a function that saves it with a threshold."""
    from flap.runtime.boosting import boost
    from flap.runtime.sharding import map_batches

    positives, params = cell_labels(games, labels), boosting_parameters(settings, seed)
    if not positives.any():
        raise InputError("no training summary states a cell of its table, so nothing can be learnt")
    if settings.kind == "record":
        cells, names = record_features(games, settings.dated)
        booster = boost(cells, names, positives, params, settings.rounds, stage)
        save = partial(selectors.save_record_selector, stage.out, booster)
        return selectors.record_selector(booster), save

    features, matrix = table_features(games), table_labels(games, labels)

    def load(_device: str, threads: int) -> Any:
        if settings.kind == "svm":
            return partial(fit_svm, features, cost=settings.cost, seed=seed)
        if settings.kind == "forest":
            trees, leaf = settings.trees, settings.min_leaf
            return partial(fit_forest, features, trees=trees, least_leaf=leaf, seed=seed)
        own = {**params, "nthread": threads}
        return partial(fit_block, features, params=own, rounds=settings.rounds)

    # xgboost_ray has no multi-label targets, so the labels are spread instead of the rows.
    blocks = label_blocks(matrix, _LABEL_BLOCKS)
    fitted = map_batches(load, [matrix[:, block] for block in blocks], stage)
    save = partial(selectors.save_table_selector, stage.out, blocks, fitted, kind=settings.kind)
    return selectors.table_selector(blocks, fitted, kind=settings.kind), save


def boosting_parameters(settings: SelectorSettings, seed: int) -> dict[str, Any]:
    return {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": settings.depth,
        "eta": settings.learning_rate,
        "min_child_weight": settings.min_child_weight,
        "colsample_bytree": settings.column_share,
        "seed": seed,
    }
