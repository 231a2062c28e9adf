"""Every task of the training loop, on two games or articles."""

from functools import cache
from pathlib import Path

from flap.games.simulator import simulate
from flap.headlines.settings import BartBaselineSettings
from flap.models.prompts import Example, Prompt
from flap.models.seq2seq.settings import ModelSettings
from flap.summaries.generator.targets import training_targets
from flap.summaries.job import PretrainSettings, TrainSettings
from flap.summaries.plans.examples import examples_of
from flap.summaries.plans.sentences import read_summary
from flap.summaries.scores import stated_records

TASKS = ("questions", "shared questions", "text", "cells", "phrasebook", "plan", "baseline")
SEARCH = {"min_length": 2, "max_length": 5, "beams": 2, "block_ngrams": 2}


@cache
def requests():
    games = simulate({"train": 24, "valid": 3, "test": 5}, seed=3)["train"]
    return [(game, stated_records(game, game.summary)) for game in games]


@cache
def sentences():
    game, _ = requests()[0]
    return list(examples_of(game, read_summary(game, game.summary)))[:4]


def save_writer_base(folder):
    from flap.summaries.plans.base import save_new_base

    size = ModelSettings(width=32, heads=2, encoder_layers=1, decoder_layers=1, vocabulary=400)
    save_new_base(size, [each.prompt + each.sentence for each in sentences()], 1, folder)


def new_task(name, bases, **changes):
    """The task and its settings."""
    from flap.headlines.bart_baseline import BartTraining
    from flap.summaries.generator.finetuning import Finetuning
    from flap.summaries.generator.pretraining import Pretraining
    from flap.summaries.plans.training import WriterTraining

    some = requests()[:2]
    games = [game for game, _ in some]
    if name == "baseline":
        settings = BartBaselineSettings(name=bases[name], max_length=64, **changes)
        rows = [Example(Prompt("", f"It sold {n} boats.", ""), f"{n} Boats") for n in (7, 120)]
        return BartTraining(rows, rows, settings), settings
    if name == "plan":
        settings = TrainSettings(validation=SEARCH, **changes)
        return WriterTraining(Path(bases[name]), sentences(), sentences(), settings), settings
    if name.endswith("questions"):
        shared = {"questions_per_encoding": 2, "drill": 2} if name != "questions" else {}
        settings = PretrainSettings(
            questions_per_table=2, validation_questions=1, **shared | changes
        )
        return Pretraining(Path(bases["text"]), games, games, settings, 1, 4), settings
    target = "text" if name == "text" else "cells"
    steering = {"cells": {"phrase_penalty": 1}, "phrasebook": {"phrasebook": True}}
    settings = TrainSettings(validation=SEARCH | steering.get(name, {}), **changes)
    train = requests() if name == "phrasebook" else some  # Its sentences must recur.
    texts = training_targets([game for game, _ in train], target).sentences
    return Finetuning(Path(bases[target]), train, texts, some, settings, 1, 4), settings
