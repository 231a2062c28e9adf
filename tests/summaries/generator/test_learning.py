"""One tiny `text` model, trained for real, and judged on games that it has never seen."""

from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from flap.games.game import Record
from flap.games.simulator import simulate
from flap.models.seq2seq.settings import ModelSettings
from flap.runtime.batches import learning_rate, plan_steps
from flap.summaries.generator.asking import guessed_accuracy
from flap.summaries.generator.folder import load_codec
from flap.summaries.generator.targets import training_targets
from flap.summaries.generator.writing import load_writer
from flap.summaries.job import DecodeSettings, PretrainSettings, TrainSettings
from flap.summaries.scores import score_summaries, stated_records

pytestmark = pytest.mark.slow

COLUMNS = ("PLAYER-PTS", "PLAYER-REB", "PLAYER-AST", "TEAM-PTS", "TEAM-WINS", "TEAM-LOSSES")
MODEL = ModelSettings(
    pretrained=None,
    width=64,
    heads=2,
    encoder_layers=2,
    decoder_layers=2,
    vocabulary=1200,
    primed=True,
    row_names=True,
)
QUICK = {
    "epochs": 10,
    "learning_rate": 3e-3,
    "warmup_steps": 20,
    "schedule": "linear",
    "weight_decay": 0.01,
    "clip_norm": 1,
    "dropout": 0,
    "attention_dropout": 0,
    "growth": 0.5,
    "drill": 8,
}
PRETRAIN = PretrainSettings(
    **QUICK,
    max_steps=330,
    batch_tokens=700,
    questions_per_table=40,
    questions_per_encoding=40,
    brief_questions=True,
    validation_questions=50,
)
TRAIN = TrainSettings(**QUICK, max_steps=450, batch_tokens=400, backed_only=True)
GREEDY = DecodeSettings(beams=1, min_length=0, max_length=120, block_ngrams=0)


def shortened(game):
    """Four players a side in three columns, so that a minute's training is enough."""

    def narrow(row):
        return replace(row, stats={key: row.stats[key] for key in COLUMNS if key in row.stats})

    players = tuple(narrow(player) for team in game.teams for player in game.roster(team)[:4])
    return replace(game, home=narrow(game.home), visitor=narrow(game.visitor), players=players)


def train(task, settings, folder):
    """The updates of `flap.runtime.loop`, without the time that Ray takes to start."""
    import torch

    steps, model = plan_steps(task.sizes, settings, 1), task.model.train()
    optimizer = torch.optim.AdamW(
        model.parameters(), weight_decay=settings.weight_decay, fused=True
    )
    for number, step in enumerate(steps):
        optimizer.param_groups[0]["lr"] = learning_rate(settings, number, len(steps))
        task.pace(number / len(steps))
        batch = task.batch(step.examples, step.epoch)
        (model(**batch) / (batch["labels"] >= 0).sum()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), settings.clip_norm)
        optimizer.step()
        optimizer.zero_grad()
    task.save(model.eval(), folder)


@pytest.fixture(scope="module")
def games():
    splits = simulate({"train": 600, "valid": 40}, seed=5)
    return {split: list(map(shortened, each)) for split, each in splits.items()}


@pytest.fixture(scope="module")
def pretrained(games, tmp_path_factory):
    """The folder, the summaries' sentences, and the accuracy by type."""
    import torch

    from flap.summaries.generator.base import save_new_base
    from flap.summaries.generator.pretraining import Pretraining

    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("learning")
    texts = training_targets(games["train"], "text").sentences
    save_new_base(MODEL, "text", games["train"], list(map(" ".join, texts)), 1, folder / "base")
    task = Pretraining(folder / "base", games["train"], games["valid"], PRETRAIN, 1, 60)
    train(task, PRETRAIN, folder / "pretrained")
    accuracy = task.evaluate(task.predict(task.model, range(task.validation_rows)))
    return folder / "pretrained", texts, accuracy


@pytest.fixture(scope="module")
def write(games, pretrained):
    from flap.summaries.generator.finetuning import Finetuning

    start, texts, _ = pretrained
    folder = start.with_name("finetuned")
    train(Finetuning(start, labelled(games["train"]), texts, [], TRAIN, 1, 1), TRAIN, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(start.with_name("cache")))
        return load_writer(folder, GREEDY, "cpu", 1)


def labelled(games):
    return [(game, stated_records(game, game.summary)) for game in games]


def test_pretraining_beats_guessing(games, pretrained):
    folder, _, accuracy = pretrained
    encoder, count = load_codec(folder).encoder, PRETRAIN.validation_questions
    guessed = guessed_accuracy(encoder, games["train"], games["valid"], count)
    assert fmean(accuracy.values()) > fmean(guessed.values()) + 10


def test_it_copies_the_right_numbers_and_not_from_a_shuffled_table(games, write):
    def shuffled(game, labels, rng):
        """Every row keeps its name, place and flags. Its values come from another game."""

        def swap(row, other):
            return replace(row, stats=other.stats)

        other = rng.choice(games["train"])
        home, visitor = (
            swap(t, other.teams[game.teams.index(t)]) for t in (game.home, game.visitor)
        )
        players = tuple(map(swap, game.players, other.players))
        false = replace(game, home=home, visitor=visitor, players=players)
        flagged = {(each.entity, each.attribute) for each in labels}
        return false, [each for each in false.records() if each[:2] in flagged]

    requests, rng = labelled(games["valid"]), Random(0)
    true = score_summaries(games["valid"], write(requests))
    false = score_summaries(games["valid"], write([shuffled(*each, rng) for each in requests]))
    assert true["rg_precision"] > 70 and true["rg_count"] > 6
    assert false["rg_precision"] < 25


def test_f_changes_what_is_said(games, write):
    """The winner's best scorer has his rebounds flagged, or else his assists."""

    def share_that_states(wanted, flagged):
        requests, cells = [], []
        for game, labels in labelled(games["valid"]):
            star = game.roster(game.teams[0])[0]
            cell = {key: Record(star.name, key, value) for key, value in star.stats.items()}
            others = [each for each in labels if each.entity != star.name]
            requests.append((game, [*others, cell["PLAYER-PTS"], cell[flagged]]))
            cells.append(cell[wanted])
        stated = map(stated_records, games["valid"], write(requests))
        return fmean(cell in records for cell, records in zip(cells, stated, strict=True))

    rebounds, assists = "PLAYER-REB", "PLAYER-AST"
    for wanted, other in (rebounds, assists), (assists, rebounds):
        assert share_that_states(wanted, wanted) > share_that_states(wanted, other) + 0.3
