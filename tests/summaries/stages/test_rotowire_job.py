"""The paper's job, on a tiny BART that stands in for the pretrained one."""

import json

import pytest

import flap
from flap.config.settings import Resources
from flap.errors import InputError
from flap.models.seq2seq.tokenizer import new_tokenizer
from flap.pipelines.catalog import experiment_of
from flap.pipelines.executor import Executor
from flap.pipelines.graph import ancestry
from flap.pipelines.jobs import load_job
from flap.pipelines.progress import Progress
from flap.runtime.cluster import connect


@pytest.fixture
def data(league, tmp_path):
    (tmp_path / "data").mkdir()
    for split, games in league.items():
        flap.write_games(tmp_path / "data" / f"{split}.json", games[:6])
    return tmp_path / "data"


@pytest.mark.slow
@pytest.mark.long
def test_it_is_refused_without_its_gpus_and_runs_on_cpu(data, league, tmp_path, monkeypatch):
    from flap.models.seq2seq.model import new_bart
    from flap.models.seq2seq.settings import ModelSettings

    tokenizer = new_tokenizer([game.summary for game in league["train"]], 600)
    size = ModelSettings(width=16, heads=2, encoder_layers=1, decoder_layers=1)
    new_bart(size, tokenizer.get_vocab_size()).save_pretrained(tmp_path / "bart")
    tokenizer.save(str(tmp_path / "bart/tokenizer.json"))
    overrides = [
        f"model.pretrained={tmp_path / 'bart'}",
        "selector.min_child_weight=0",
        "pretrain.epochs=0",
        "train={max_steps: 2, validation: {min_length: 0, max_length: 5}}",
        "decode={min_length: 8, max_length: 12}",
        "resources={workers: 1, threads: 1}",
    ]
    places = {"data": data, "storage": tmp_path / "runs", "quiet": True}
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with connect(None, tmp_path / "ray.log"):
        with pytest.raises(InputError, match=r"resources\.gpus is 400, but Ray found"):
            flap.run("rotowire", [*overrides, "resources.gpus=400"], **places)
        assert not (tmp_path / "runs/.stages").exists()
        run = flap.run("rotowire", [*overrides, "resources.gpus=0"], **places)
    texts = (run.folder / "predictions/test.txt").read_bytes().splitlines()
    assert len(texts) == 5
    assert run.metrics["test"]["selector_f1"] > 0
    assert len(list(tmp_path.glob("cache/flap/ctranslate2/*/model.bin"))) == 1


@pytest.mark.parametrize(("job", "kept"), [("rotowire-cpu", 4), ("rotowire", 6)])
def test_our_jobs_train_on_no_scored_game(job, kept, data, league, tmp_path):
    flap.write_games(str(data / "test.json"), [*league["test"], *league["train"][4:6]])
    graph = ancestry(experiment_of(load_job(job, data=data)).graph, ["games"])
    results = Executor(tmp_path, tmp_path, Resources(), Progress(True)).run(graph)
    train = flap.read_games(str(results["games"].folder / "train.json"))
    assert [game.home for game in train] == [game.home for game in league["train"][:kept]]


def without_points(text):
    games = json.loads(text)
    del games[1]["home_line"]["TEAM-PTS"]
    return json.dumps(games)


def with_a_word(text):
    games = json.loads(text)
    games[2]["box_score"]["PTS"]["0"] = "lots"
    return json.dumps(games)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:2000], r"test\.json.*(ends|cut|truncated)"),
        (without_points, r"test\.json, game 2.*TEAM-PTS"),
        (with_a_word, r"test\.json, game 3.*PTS.*lots"),
        (lambda _: "[]", r"test\.json.*no games"),
    ],
)
def test_bad_data_is_named_before_any_training(data, damage, message, tmp_path):
    (data / "test.json").write_text(damage((data / "test.json").read_text()))
    with pytest.raises(InputError, match=message):
        flap.run("rotowire-cpu", data=data, storage=tmp_path / "runs", quiet=True)
    assert [path.name for path in (tmp_path / "runs/.stages").iterdir()] == ["games"]


def test_without_data_it_can_be_planned_but_not_run(tmp_path):
    plan = flap.plan("rotowire", ["model.pretrained=nobody/nothing"], storage=tmp_path / "runs")
    assert set(plan.cached.values()) == {False}
    assert not (tmp_path / "runs").exists()
    with pytest.raises(InputError, match="needs games"):
        flap.run("rotowire-cpu", storage=tmp_path / "runs")
