"""What `import flap` takes and promises."""

import inspect
import json
import re

import numpy as np
import pandas as pd
import pytest

import flap
from flap.games.rotowire import game_to_json

FUNCTIONS = [name for name in flap.__all__ if not isinstance(getattr(flap, name), type)]
BOX = [
    {"TEAM": "Herons", "PLAYER": "Omar Vellowe", "PTS": 31, "REB": 7},
    {"TEAM": "Herons", "PLAYER": "Lars Ashby", "PTS": 40, "REB": 2},
    {"TEAM": "Herons", "PLAYER": "Nico Tarnston", "PTS": None, "REB": None},
    {"TEAM": "Foxes", "PLAYER": "Ivo Crane", "PTS": 66, "REB": 9},
]


@pytest.mark.parametrize("name", flap.__all__)
def test_a_docstring_covers_each_parameter_and_the_result(name):
    public = getattr(flap, name)
    text = inspect.getdoc(public)
    assert text and not text.startswith(f"{name}(")  # Which a dataclass makes up by itself.
    if not name.endswith("Error"):
        signature = inspect.signature(public)
        assert re.findall(r"^    (\w+): ", text, re.M) == list(signature.parameters)
        assert name not in FUNCTIONS or ("Returns:" in text) == bool(signature.return_annotation)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_type_is_an_input_error(name):
    parameters = inspect.signature(getattr(flap, name)).parameters
    with pytest.raises(flap.InputError, match=f"^{next(iter(parameters))}: must be .*, not 1.5"):
        getattr(flap, name)(**dict.fromkeys(parameters, 1.5))


def test_a_wrong_item_is_found_too(league):
    with pytest.raises(flap.InputError, match=r"texts: must be .*each item a string"):
        flap.check(league["test"][:2], ["Fine.", None])
    with pytest.raises(flap.InputError, match="games: must be"):
        flap.check(league["test"][0])
    with pytest.raises(flap.InputError, match="a row must be a dict"):
        flap.check(iter([3]))


def test_what_is_as_good_as_a_list_passes(league, tmp_path):
    games = league["test"]
    flap.write_games(tmp_path / "a.json", (game for game in games))
    texts = [game.summary for game in games]
    for alike in np.array(texts), pd.Series(texts), tuple(texts), iter(texts):
        assert flap.check(str(tmp_path / "a.json"), alike) == flap.check(games)


def test_a_path_may_be_a_string(tmp_path):
    (tmp_path / "news.jsonl").write_text('{"text": "Three were hurt."}\n')
    assert flap.read_articles(str(tmp_path / "news.jsonl")) == [flap.Article("Three were hurt.")]


@pytest.mark.parametrize(
    "overrides",
    [
        {"train.epochs": np.int64(3), "train.learning_rate": 1e-5, "data.limit": None},
        {"train": {"epochs": 3, "learning_rate": 1e-5}},
    ],
)
def test_overrides_may_be_a_dict(overrides, tmp_path):
    listed = flap.plan(
        "quickstart", ["train.epochs=3", "train.learning_rate=1e-5"], storage=tmp_path
    )
    assert flap.plan("quickstart", overrides, storage=tmp_path).job == listed.job
    assert flap.plan_sweep("selector", {"trials": 3}, storage=tmp_path).due == [1, 2, 3]


@pytest.mark.parametrize("make", [list, pd.DataFrame, lambda r: pd.DataFrame(r).convert_dtypes()])
def test_games_may_be_rows(make, league):
    assert flap.fix(make(BOX), ["Vellowe had 30 points."]) == ["Vellowe had 31 points."]
    objects = json.loads(json.dumps(list(map(game_to_json, league["test"]))))
    assert flap.check(make(objects)) == flap.check(league["test"])


@pytest.mark.parametrize("make", [list, pd.DataFrame])
def test_articles_may_be_rows(make):
    rows = [
        {"news": "Three were hurt.", "masked headline": "____ Hurt", "ans": 3},
        {"news": "It cost $1.5M.", "masked headline": "A $____M Bill", "ans": 1.5},
    ]
    assert flap.score_answers(make(rows), ["3", "2"])["accuracy"] == 50
    with pytest.raises(flap.InputError, match="articles: no column 'text'"):
        flap.score_answers(make([{"ans": 3}]), ["3"])
