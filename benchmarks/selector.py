"""The `record` selector, beside the paper's whole-table XGBoost, from games to a trained model.

Both have their shipped jobs' settings, and choose their threshold on `valid`. Ours trains only for
the fewest rounds that match the peer's F1 there. `full` trains for all of its job's.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import xgboost
from harness import Options, Turn, compare, ratio, take_turns
from inputs import games, labelled

from flap.pipelines.jobs import load_job
from flap.summaries.selector import model as selectors
from flap.summaries.selector.record_features import cell_labels, record_features
from flap.summaries.selector.table_features import (
    fit_block,
    label_blocks,
    table_features,
    table_labels,
)
from flap.summaries.stages.selector import boosting_parameters

OURS, PEER = load_job("rotowire-selector").selector, load_job("rotowire").selector


def measure(options: Options) -> dict[str, Any]:
    peer(options, goal := Turn())
    full = _boost(OURS.rounds, options)
    scores = (
        (rounds, _scores(selectors.record_selector(full[:rounds]), ["valid"])["valid"])
        for rounds in range(1, OURS.rounds + 1)
    )
    rounds = next((each for each, f1 in scores if f1 >= goal.results["valid"]), OURS.rounds)
    sides = {"ours": partial(ours, rounds), "full": partial(ours, OURS.rounds), "peer": peer}
    turns = take_turns(sides, options, as_workers=False)
    f1 = {name: own[0].results for name, own in turns.items()}
    return compare(turns) | {
        "full_ratio": ratio(turns["peer"], turns["full"]),
        "agree": f1["ours"]["valid"] >= f1["peer"]["valid"],
        "f1": f1,
        "boosting_rounds": rounds,
    }


def ours(rounds: int, options: Options, turn: Turn) -> None:
    labelled("train", options.size)
    turn.start()
    booster = _boost(rounds, options)
    turn.stop()
    turn.results = _scores(selectors.record_selector(booster), ["valid", "test"])


def peer(options: Options, turn: Turn) -> None:
    train, labels = zip(*labelled("train", options.size), strict=True)
    params = boosting_parameters(PEER, 1) | {"nthread": options.threads}
    turn.start()
    features, matrix = table_features(train), table_labels(train, labels)
    [block] = label_blocks(matrix, 1)
    fitted = fit_block(features, matrix[:, block], params, PEER.rounds)
    turn.stop()
    turn.results = _scores(selectors.table_selector([block], [fitted]), ["valid", "test"])


def _boost(rounds: int, options: Options) -> xgboost.Booster:
    train, labels = zip(*labelled("train", options.size), strict=True)
    data = xgboost.DMatrix(record_features(train)[0], cell_labels(train, labels))
    return xgboost.train(boosting_parameters(OURS, 1) | {"nthread": options.threads}, data, rounds)


def _scores(selector: selectors.Selector, splits: list[str]) -> dict[str, float]:
    stated = {split: [records for _, records in labelled(split)] for split in splits}
    valid = games("valid")
    from flap.models.selecting import choose_threshold

    threshold = choose_threshold(
        selectors.cell_scores(selector, valid), cell_labels(valid, stated["valid"])
    )
    chosen = replace(selector, threshold=threshold)
    return {
        split: round(selectors.selector_scores(chosen, games(split), labels)["selector_f1"], 2)
        for split, labels in stated.items()
    }
