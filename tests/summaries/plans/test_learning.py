"""A tiny planner and writer learn from simulated games, and are scored on games they never saw."""

from dataclasses import replace
from random import Random

import pytest

import flap
from flap.models.seq2seq.settings import ModelSettings
from flap.summaries.job import DecodeSettings, TrainSettings
from flap.summaries.plans import planner
from flap.summaries.plans.examples import choose_examples
from flap.summaries.plans.sentences import read_summary
from flap.summaries.scores import score_summaries, stated_records
from flap.summaries.selector.model import save_record_selector
from flap.summaries.selector.record_features import cell_labels, record_features
from flap.summaries.summarizer import save_decode_settings

pytestmark = pytest.mark.slow

DECODE = DecodeSettings(beams=2, min_length=0, max_length=50, block_ngrams=0, threshold=0.4)
UNCHECKED = ["decode.plan.check=false"]


@pytest.fixture(scope="module")
def games():
    return flap.simulate({"train": 200, "test": 12}, seed=5)


def boosted(features, labels, **objective):
    import xgboost

    return xgboost.train({"nthread": 1, **objective}, xgboost.DMatrix(features, labels), 30)


def train_writer(start, examples, folder):
    import torch

    from flap.summaries.plans.training import WriterTraining

    task = WriterTraining(start, examples, [], TrainSettings(dropout=0, attention_dropout=0))
    optimizer, rng, steps = torch.optim.AdamW(task.model.parameters()), Random(0), 450
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 30, 1 - step / steps)
        batch = task.batch(rng.sample(range(len(examples)), 16), 0)
        batch = (task.model.logits(**batch).flatten(end_dim=1), batch["labels"].flatten())
        torch.nn.functional.cross_entropy(*batch).backward()
        torch.nn.utils.clip_grad_norm_(task.model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    task.save(task.model, folder)


@pytest.fixture(scope="module")
def models(games, tmp_path_factory):
    """The `model/` of a run, and one that differs in having an untrained writer."""
    from flap.summaries.plans.base import save_new_base

    train = games["train"]
    readings = [read_summary(game, game.summary) for game in train]
    plans = [[facts for facts, _ in reading] for reading in readings]
    labels = cell_labels(train, [stated_records(game, game.summary) for game in train])
    selector = boosted(record_features(train)[0], labels, objective="binary:logistic")
    story = boosted(*planner.story_rows(train, plans), objective="binary:logistic")
    layout = boosted(*planner.layout_rows(train, plans, 0), objective="multi:softprob", num_class=4)
    trained, untrained = folders = [tmp_path_factory.mktemp("model") for _ in range(2)]
    for folder in folders:
        (folder / "planner").mkdir()
        save_record_selector(folder / "selector", selector, 0.5)
        planner.save_planner(planner.Planner(story, layout), folder / "planner")
        save_decode_settings(DECODE, folder / "decode.json")
    examples = choose_examples(train, readings, [], None, 0)
    size = ModelSettings(pretrained=None, width=64, heads=4, encoder_layers=2, decoder_layers=2)
    save_new_base(size, [text for each in examples for text in each[:2]], 0, untrained / "writer")
    train_writer(untrained / "writer", examples, trained / "writer")
    return trained, untrained


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))


def test_the_writer_alone_gets_its_numbers_right_and_an_untrained_one_does_not(games, models):
    trained, untrained = (
        score_summaries(games["test"], flap.summarize(model, games["test"], UNCHECKED))
        for model in models
    )
    assert trained["rg_precision"] > 45 and trained["bleu"] > 25
    assert untrained["rg_count"] < 1 and untrained["bleu"] < 3


def test_the_planner_learns_the_recaps_order(games, models):
    """A recap has the result, then a team's figures, the winners, and the losers."""
    for game, text in zip(
        games["test"], flap.plan_summaries(models[0], games["test"]), strict=True
    ):
        _, result, *lines = text.splitlines()
        assert all(word in result for word in ("won", "wins", "points", "day"))
        assert "quarter" not in text and "halftime" not in text  # No recap tells of those.
        side = {player.name: player.home == game.teams[0].home for player in game.players}
        winners = [side[name] for line in lines if (name := line.partition(":")[0]) in side]
        assert winners == sorted(winners, reverse=True) and winners[0] and not winners[-1]
        first_loser = [line for line in lines if side.get(line.partition(":")[0]) is False][0]  # noqa: RUF015
        assert "team" in first_loser.split(", ")


def test_checked_texts_are_true_and_spell_any_name(games, models):
    def renamed(game):
        players = (replace(each, name=f"Zöe-{each.name}ł") for each in game.players)
        return replace(game, players=tuple(players))

    strangers = list(map(renamed, games["test"]))
    texts = flap.summarize(models[0], strangers)
    assert flap.score_summaries(strangers, texts)["contradicted"] == 0
    best = [game.roster(game.teams[0])[0].name for game in strangers]
    assert sum(name in text for name, text in zip(best, texts, strict=True)) >= 6


def test_both_engines_write_the_same(games, models):
    greedy = [*UNCHECKED, "decode.beams=1"]
    fast, plain = (
        flap.summarize(models[0], games["test"][:3], [*greedy, f"decode.engine={engine}"])
        for engine in ("ctranslate2", "transformers")
    )
    assert fast == plain


def test_an_edited_plan_is_written(games, models, cli, tmp_path):
    game, file, plans = games["test"][0], tmp_path / "games.json", tmp_path / "plans.txt"
    flap.write_games(file, games["test"][:2])
    plans.write_text(cli("plan", models[0], file).out)
    usual = cli("summarize", models[0], file).out.splitlines()
    assert cli("summarize", models[0], file, "--plans", plans).out.splitlines() == usual
    listed = flap.plan_summaries(models[0], file, {"decode": {"plan": {"stories": 4}}})
    assert flap.summarize(models[0], file, plans=listed) == usual
    player = game.roster(game.teams[1])[1].name
    plans.write_text(f"game 1\n{player}: points\n")
    edited = cli("summarize", models[0], file, "--plans", plans, *UNCHECKED).out.splitlines()
    assert player in edited[0] and edited[0].count(".") == 1 and len(edited) == 2


def test_a_damaged_planner_is_refused(games, models):
    (models[1] / "planner/story.ubj").write_bytes(b"{")
    with pytest.raises(flap.InputError, match=r"planner.*damaged"):
        flap.plan_summaries(models[1], games["test"])
