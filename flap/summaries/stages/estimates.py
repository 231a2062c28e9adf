"""What training on games will take."""

import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flap.games.game import Game
from flap.games.simulator import simulate
from flap.models.memory import MicroBatch
from flap.models.questions import MOST_ROWS
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.models.seq2seq.tokenizer import new_tokenizer
from flap.models.shapes import Bart, find_shape, new_shape
from flap.pipelines.estimates.examples import (
    Examples,
    Lengths,
    known_tokenizer,
    refuse_unread,
    sample_of,
)
from flap.pipelines.estimates.training import (
    Estimate,
    Estimator,
    Planned,
    under_deepspeed,
)
from flap.pipelines.graph import Recipe
from flap.store.pretrained import Pretrained
from flap.summaries.cells.references import REFERENCES
from flap.summaries.generator.table import TableEncoder, table_rows
from flap.summaries.generator.targets import target_ids, training_targets
from flap.summaries.generator.vocabulary import INPUT_TOKENS, add_table_tokens
from flap.summaries.job import Target
from flap.summaries.plans.examples import examples_of
from flap.summaries.plans.search import BEAMS_AT_ONCE
from flap.summaries.plans.sentences import read_summary
from flap.summaries.stages import data as game_data
from flap.summaries.stages import generator, plans
from flap.summaries.stages.data import read_splits

_SAMPLED_GAMES = 48
_A_PIECE_FOR_EVERY_WORD = 50_000
_QUESTION_TOKENS = {"text": 30, "cells": 20}
_NAME_TOKENS = {"text": 4, "cells": 1}
_ANSWER_TOKENS = 16
# RotoWire's size, with lengths that have the mean and the range of a part of it.
_ROTOWIRE_GAMES = 3398
_ROTOWIRE = {
    "text": [Lengths(500, 200), Lengths(580, 300), Lengths(610, 360), Lengths(700, 570)],
    "cells": [Lengths(400, 30), Lengths(470, 60), Lengths(500, 70), Lengths(600, 150)],
}
_ROTOWIRE_SENTENCES_A_GAME = 5
_ROTOWIRE_SENTENCES = [Lengths(12, 12), Lengths(20, 18), Lengths(26, 24), Lengths(45, 45)]


def game_examples(
    data: Mapping[str, Any], target: Target, model: Pretrained | ModelSettings
) -> Examples:
    """`data` is the inputs of the stage that reads the games."""
    count, games, origin = _training_games(data)
    if not games:
        return Examples(count, _ROTOWIRE[target], origin)
    texts = training_targets(games, target).sentences
    tokenizer = known_tokenizer(model) if isinstance(model, Pretrained) else None
    if tokenizer is None:
        rows = (row for game in games for row in table_rows(game, target))
        corpus = [*map(" ".join, texts), *(" ".join(f.value for f in row.fields) for row in rows)]
        size = model.vocabulary if isinstance(model, ModelSettings) else _A_PIECE_FOR_EVERY_WORD
        tokenizer = new_tokenizer(corpus, size)
    add_table_tokens(tokenizer, target)
    encoder = TableEncoder(tokenizer, target)
    sample = [
        Lengths(encoder.table(game).length, len(target_ids(tokenizer, text, MAX_POSITIONS)[0]))
        for game, text in zip(games, texts, strict=True)
    ]
    return Examples(count, sample, origin)


def sentence_examples(data: Mapping[str, Any], most: int | None) -> Examples:
    """The examples of a plan's writer. With names hidden, a word is nearly always one token."""
    count, games, origin = _training_games(data)
    found = [each for g in games for each in examples_of(g, read_summary(g, g.summary or ""))]
    sample = [Lengths(len(e.prompt.split()) + 1, len(e.sentence.split()) + 1) for e in found]
    total = round(count * (len(found) / len(games) if found else _ROTOWIRE_SENTENCES_A_GAME))
    return Examples(min(total, most or total), sample or _ROTOWIRE_SENTENCES, origin)


def _training_games(data: Mapping[str, Any]) -> tuple[int, list[Game], str]:
    """Their number, a sample of them, and where they are from."""
    limit = data["limit"] or sys.maxsize
    if data["simulation"]:
        count = min(data["simulation"].train, limit)
        games = simulate({"train": min(count, _SAMPLED_GAMES)}, data["seed"])["train"]
        return count, games, "simulated games"
    if not data["files"]:
        return min(_ROTOWIRE_GAMES, limit), [], "RotoWire's published size, as there is no --data"
    part, path = next(iter(data["files"].items()))  # `train`, or the one file.
    refuse_unread(path)
    games = read_splits({part: path}, data["summary_files"], data["seed"] or 0)["train"][:limit]
    return len(games), sample_of(games, _SAMPLED_GAMES), str(path)


def _generator(stage: Planned, found: Estimate) -> Estimate:
    base = stage.inputs_of(generator.pretrained_base, generator.new_base)
    model, target = base.get("source") or base["settings"], base["target"]
    settings = stage.node.inputs["settings"]
    examples = stage.examples(game_examples, stage.inputs_of(game_data.games), target, model)
    if stage.node.recipe is generator.pretrain:
        shared = min(settings.questions_per_encoding, settings.questions_per_table)
        beside = _QUESTION_TOKENS[target]
        if base.get("row_names") or (isinstance(model, ModelSettings) and model.row_names):
            beside = 1 + MOST_ROWS * (1 if settings.brief_questions else _NAME_TOKENS[target])
        asked = [
            Lengths(
                min(each.source + beside, MAX_POSITIONS) + (shared - 1) * beside,
                shared * _ANSWER_TOKENS,
            )
            for each in examples.sample
        ]
        count = examples.count * math.ceil(settings.questions_per_table / shared)
        examples, beams, written = replace(examples, count=count, sample=asked), 1, _ANSWER_TOKENS
    else:
        beams, written = settings.validation.beams, settings.validation.max_length
    longest = max(each.source for each in examples.sample)

    def shape() -> Bart:
        plain = find_shape(model, Bart) if isinstance(model, Pretrained) else new_shape(model)
        added = len(INPUT_TOKENS) + (len(REFERENCES) if target == "cells" else 0)
        trim = base.get("trim", Trim()).model_dump(exclude={"vocabulary"}, exclude_none=True)
        return plain.model_copy(update={"vocab_size": plain.vocab_size + added, **trim})

    decoding = MicroBatch(stage.resources.decode_batch * beams, longest, written)
    return under_deepspeed(stage, found, examples, shape, decoding)


def _plan_writer(stage: Planned, found: Estimate) -> Estimate:
    base = stage.inputs_of(plans.plan_pretrained_base, plans.plan_new_base)
    most = stage.inputs_of(plans.plan_examples)["most"]
    examples = stage.examples(sentence_examples, stage.inputs_of(game_data.games), most)

    def shape() -> Bart:
        if "source" not in base:
            return new_shape(base["settings"])
        return _trimmed(find_shape(base["source"], Bart), base["trim"])

    search = stage.node.inputs["settings"].validation
    longest = max(each.source for each in examples.sample)
    decoding = MicroBatch(BEAMS_AT_ONCE, longest, search.max_length)
    return under_deepspeed(stage, found, examples, shape, decoding)


def _trimmed(shape: Bart, trim: Trim) -> Bart:
    """A trimmed vocabulary's size isn't known before the texts are read, so it counts whole."""
    kept = trim.model_dump(include={"encoder_layers", "decoder_layers"}, exclude_none=True)
    return shape.model_copy(update=kept)


ESTIMATORS: dict[Recipe, Estimator] = {
    generator.pretrain: _generator,
    generator.finetune: _generator,
    plans.plan_finetune: _plan_writer,
}
