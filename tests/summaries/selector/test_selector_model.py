import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.games.simulator import simulate
from flap.models.selecting import choose_threshold
from flap.summaries.selector.model import (
    cell_scores,
    load_selector,
    record_selector,
    save_record_selector,
    save_table_selector,
    select,
    selector_scores,
    table_selector,
)
from flap.summaries.selector.record_features import cell_labels, record_features
from flap.summaries.selector.table_features import (
    fit_block,
    label_blocks,
    table_features,
    table_labels,
)

TRAIN, TEST = simulate({"train": 40, "test": 10}, seed=8).values()
PARAMS = {"objective": "binary:logistic", "eta": 0.8, "min_child_weight": 0, "nthread": 1}


def stated(games):
    """A style that both selectors can learn: the score, and the winner's top scorer's points."""
    return [
        [
            record
            for record in game.records()
            if record.attribute == "TEAM-PTS"
            or record[:2] == (game.roster(game.teams[0])[0].name, "PLAYER-PTS")
        ]
        for game in games
    ]


def fit_records(column_order):
    features, names = record_features(TRAIN)
    ordered = column_order(names)
    data = xgboost.DMatrix(
        features[:, [names.index(name) for name in ordered]],
        cell_labels(TRAIN, stated(TRAIN)),
        feature_names=ordered,
    )
    return xgboost.train(PARAMS, data, 10)


def fit_table(block_count):
    features, labels = table_features(TRAIN), table_labels(TRAIN, stated(TRAIN))
    blocks = label_blocks(labels, block_count)
    return blocks, [fit_block(features, labels[:, block], PARAMS, 3) for block in blocks]


@pytest.fixture(scope="module")
def booster():
    return fit_records(list)


@pytest.fixture(scope="module")
def table():
    return fit_table(2)


@pytest.fixture(params=["record", "table"])
def folder(request, tmp_path, booster, table):
    if request.param == "record":
        save_record_selector(tmp_path, booster, 0.4)
    else:
        save_table_selector(tmp_path, *table, 0.4)
    return tmp_path


def edit(folder, **fields):
    path = folder / "selector.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_a_stored_selector_selects_what_it_was_taught(folder):
    selector = load_selector(folder)
    assert selector.threshold == 0.4
    assert selector_scores(selector, TEST, stated(TEST))["selector_f1"] > 90
    assert [[record for record, _ in cells] for cells in select(selector, TRAIN)] == stated(TRAIN)
    assert select(selector, []) == []


def test_a_games_scores_do_not_depend_on_the_other_games(folder):
    selector = load_selector(folder)
    together = cell_scores(selector, TEST)
    assert list(map(len, together)) == [len(game.records()) for game in TEST]
    assert cell_scores(selector, TEST[3:4]) == together[3:4]


def test_a_booster_may_name_its_columns_in_any_order():
    selector = record_selector(fit_records(sorted))
    assert selector_scores(selector, TEST, stated(TEST))["selector_f1"] > 90


def test_the_number_of_blocks_changes_no_score():
    features = table_features(TRAIN)
    labels = table_labels(TRAIN, [[r for r in g.records()[:4] if r.value % 2] for g in TRAIN])
    scores = []
    for blocks in (label_blocks(labels, 1), label_blocks(labels, 3)):
        boosters = [fit_block(features, labels[:, block], PARAMS, 3) for block in blocks]
        scores.append(cell_scores(table_selector(blocks, boosters), TEST))
    assert scores[0] == scores[1]


def test_a_score_equal_to_the_threshold_is_selected(booster):
    selector = record_selector(booster)
    best = max(cell_scores(selector, TEST[:1])[0])
    assert {score for _, score in select(replace(selector, threshold=best), TEST[:1])[0]} == {best}


def test_scores_pool_the_cells_of_all_games(table):
    first, second = stated(TEST[:2])
    labels = [first[:1], second + TEST[1].records()[1:5]]
    assert selector_scores(table_selector(*table), TEST[:2], labels) == pytest.approx(
        {"selector_precision": 400 / 6, "selector_recall": 50, "selector_f1": 800 / 14}
    )
    assert set(selector_scores(table_selector([], []), TEST[:1], [[]]).values()) == {0}


@given(st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=1))
def test_no_threshold_has_a_better_f1_than_the_chosen_one(cells):
    scores, labels = np.array(cells).T / [[10], [1]]

    def f1(threshold):
        selected = scores >= threshold
        return 2 * labels[selected].sum() / max(selected.sum() + labels.sum(), 1)

    assert f1(choose_threshold([scores.tolist()], labels)) == max(map(f1, scores))


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit(folder, format_version=3, kind="unheard of")
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        load_selector(folder)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": None}, "format_version: missing or damaged"),
        ({"kind": []}, "kind: missing or damaged"),
        ({"threshold": float("nan")}, "threshold: missing or damaged"),
        ({"booster_sha256": []}, "booster_sha256: missing or damaged"),
        ({"kind": "record", "feature_names": ["value"]}, "feature_names: missing or damaged"),
        ({"kind": "table", "blocks": [[10**6]]}, "blocks: missing or damaged"),
    ],
)
def test_a_damaged_field_is_named(folder, fields, message):
    edit(folder, **fields)
    with pytest.raises(InputError, match=message):
        load_selector(folder)


@pytest.mark.parametrize("name", ["selector.json", "booster-0.ubj"])
def test_a_cut_or_lost_file_is_named(folder, name):
    path = folder / name
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=f"{name}.*damaged"):
        load_selector(folder)
    path.unlink()
    with pytest.raises(InputError, match=f"{name}: No such file"):
        load_selector(folder)


def test_boosters_must_match_their_blocks(tmp_path, table):
    blocks, boosters = table
    save_table_selector(tmp_path, blocks[::-1], boosters, 0.5)
    with pytest.raises(InputError, match="boosters don't match"):
        load_selector(tmp_path)


def test_a_dated_selector_learns_that_the_style_changed(league, tmp_path):
    """Summaries state points until a day, and rebounds from then on."""
    switch = date(2030, 1, 1)
    games = [*league["test"], *(replace(game, day=switch) for game in league["test"])]

    def stated(game):
        wanted = "PLAYER-PTS" if game.day < switch else "PLAYER-REB"
        return [record for record in game.records() if record.attribute == wanted]

    scores, labels = {}, list(map(stated, games))
    for dated, version in (False, 1), (True, 2):
        rows = xgboost.DMatrix(record_features(games, dated)[0], cell_labels(games, labels))
        booster = xgboost.train({"objective": "binary:logistic", "max_depth": 5}, rows, 30)
        save_record_selector(tmp_path, booster, 0.5)
        assert json.loads((tmp_path / "selector.json").read_text())["format_version"] == version
        scores[dated] = selector_scores(load_selector(tmp_path), games, labels)["selector_f1"]
    assert scores[True] > 98 and scores[False] < 90
