"""Pretraining with many questions to one encoding of a table, beside one each, as in the paper."""

from typing import Any

from harness import Options, Turn, compare, take_turns, throughput
from inputs import games, save_base
from training import SEED, timed_fit

from flap.summaries.generator.pretraining import Pretraining
from flap.summaries.job import PretrainSettings

SHARED = 30


def measure(options: Options) -> dict[str, Any]:
    save_base(options)
    turns = take_turns({"ours": ours, "peer": peer}, options)
    rates = {name: own[0].results["questions"] for name, own in turns.items()}
    figures = compare(turns, peer_share=rates["peer"] / rates["ours"])
    for name, questions in rates.items():
        figures[f"{name}_questions"] = questions
    gap = _sharing_gap(options)
    agreement = {"agree": gap < 1e-3, "loss_gap": float(f"{gap:.1e}")}
    return figures | agreement | throughput(turns["ours"], options)


def ours(options: Options, turn: Turn) -> None:
    _train(
        PretrainSettings(questions_per_table=SHARED, questions_per_encoding=SHARED), options, turn
    )


def peer(options: Options, turn: Turn) -> None:
    """Twice the tables fill about the same batch."""
    _train(PretrainSettings(questions_per_table=2), options, turn)


def _train(settings: PretrainSettings, options: Options, turn: Turn) -> None:
    timed_fit(_task(settings, options), settings, options, turn)
    turn.results["questions"] = settings.questions_per_table * options.size


def _task(settings: PretrainSettings, options: Options) -> Pretraining:
    train = games("train", options.size)
    return Pretraining(options.folder / "base", train, train, settings, SEED, 1)


def _sharing_gap(options: Options) -> float:
    """How far the loss of questions that share a table is from their losses one at a time."""
    from random import Random

    import torch

    from flap.models.questions import QUESTION_TYPES
    from flap.summaries.generator.folder import load_codec
    from flap.summaries.questions import sample_question

    task = _task(PretrainSettings(questions_per_encoding=SHARED), options)
    table = load_codec(options.folder / "base").encoder.table(games("train", 1)[0], spare=50)
    questions = [sample_question(table.players, kind, Random(kind)) for kind in QUESTION_TYPES[::2]]
    with torch.no_grad():
        together = task.model(**task.tensors([(table, questions)]))
        apart = task.model(**task.tensors([(table, [question]) for question in questions]))
    return abs(float(together / apart) - 1)
