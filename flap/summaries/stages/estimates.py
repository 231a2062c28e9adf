"""What training and decoding on games will take."""

import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from flap.games.game import Game
from flap.games.simulator import simulate
from flap.models.memory import MicroBatch
from flap.models.questions import MOST_ROWS
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.models.seq2seq.tokenizer import new_tokenizer
from flap.models.shapes import Bart, find_shape, new_shape
from flap.models.writer.sources import Example
from flap.pipelines.estimates.examples import (
    Examples,
    Lengths,
    known_tokenizer,
    refuse_unread,
    sample_of,
)
from flap.pipelines.estimates.training import (
    Decoding,
    Estimate,
    Estimator,
    Planned,
    cut_to,
    under_deepspeed,
    when_decoding,
)
from flap.pipelines.graph import Part, Recipe
from flap.store.pretrained import Pretrained
from flap.summaries.cells.references import REFERENCES
from flap.summaries.generator.table import TableEncoder, table_rows
from flap.summaries.generator.targets import target_ids, training_targets
from flap.summaries.generator.vocabulary import INPUT_TOKENS, add_table_tokens
from flap.summaries.job import Target
from flap.summaries.marked.questions import ask
from flap.summaries.marked.sources import source_of, text_of
from flap.summaries.plans.examples import examples_of
from flap.summaries.plans.search import BEAMS_AT_ONCE
from flap.summaries.plans.sentences import read_summary
from flap.summaries.stages import data as game_data
from flap.summaries.stages import decoding, generator, marked, plans
from flap.summaries.stages.data import read_splits
from flap.writers.estimates import Sample, Sampling, estimators_for

_SAMPLED_GAMES = 48
_A_PIECE_FOR_EVERY_WORD = 50_000
_QUESTION_TOKENS = {"text": 30, "cells": 20}
_NAME_TOKENS = {"text": 4, "cells": 1}
_ANSWER_TOKENS = 16
# RotoWire's size, with lengths that have the mean and the range of a part of it.
_ROTOWIRE_GAMES = 3398
_ROTOWIRE_SCORED_GAMES = 728
_ROTOWIRE = {
    "text": [Lengths(500, 200), Lengths(580, 300), Lengths(610, 360), Lengths(700, 570)],
    "cells": [Lengths(400, 30), Lengths(470, 60), Lengths(500, 70), Lengths(600, 150)],
}
_ROTOWIRE_SENTENCES_A_GAME = 5
_PLANNED_SENTENCES_A_GAME = 15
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
    settings, examples = stage.node.inputs["settings"], _tables(stage, base)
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
        validated = 0  # Its few short answers are nothing beside its training.
    else:
        beams, written = settings.validation.beams, settings.validation.max_length
        validated = beams * _validation_games(stage)
    longest = max(each.source for each in examples.sample)
    at_once = MicroBatch(stage.resources.decode_batch * beams, longest, written)
    return under_deepspeed(
        stage, found, examples, partial(_generator_shape, base), at_once, validated
    )


def _summaries(stage: Planned, found: Estimate) -> Estimate:
    base = stage.inputs_of(generator.pretrained_base, generator.new_base)
    search, games = stage.node.inputs["settings"], _games_in(stage, stage.node.inputs["games"])
    sample = cut_to(_tables(stage, base).sample, search.max_length, search.min_length)
    return when_decoding(stage, found, partial(_generator_shape, base), sample, games, search.beams)


def _tables(stage: Planned, base: Mapping[str, Any]) -> Examples:
    model = base.get("source") or base["settings"]
    return stage.examples(game_examples, stage.inputs_of(game_data.games), base["target"], model)


def _generator_shape(base: Mapping[str, Any]) -> Bart:
    plain = _base_shape(base)
    added = len(INPUT_TOKENS) + (len(REFERENCES) if base["target"] == "cells" else 0)
    return plain.model_copy(update={"vocab_size": plain.vocab_size + added})


def _plan_writer(stage: Planned, found: Estimate) -> Estimate:
    base = stage.inputs_of(plans.plan_pretrained_base, plans.plan_new_base)
    examples, search = _sentences(stage), stage.node.inputs["settings"].validation
    longest = max(each.source for each in examples.sample)
    at_once = MicroBatch(BEAMS_AT_ONCE, longest, search.max_length)
    validated = search.beams * _ROTOWIRE_SENTENCES_A_GAME * _validation_games(stage)
    return under_deepspeed(stage, found, examples, partial(_base_shape, base), at_once, validated)


def _planned_summaries(stage: Planned, found: Estimate) -> Estimate:
    base = stage.inputs_of(plans.plan_pretrained_base, plans.plan_new_base)
    search, games = stage.node.inputs["settings"], _games_in(stage, stage.node.inputs["games"])
    sample = cut_to(_sentences(stage).sample, search.max_length)
    rows, at_once = games * _PLANNED_SENTENCES_A_GAME, max(1, BEAMS_AT_ONCE // search.beams)
    shape = partial(_base_shape, base)
    return when_decoding(stage, found, shape, sample, rows, search.beams, at_once)


def _sentences(stage: Planned) -> Examples:
    most = stage.inputs_of(plans.plan_examples)["most"]
    return stage.examples(sentence_examples, stage.inputs_of(game_data.games), most)


def _games_in(stage: Planned, split: Part) -> int:
    limit = stage.inputs_of(game_data.games)["limit"] or sys.maxsize
    return stage.rows(split) or min(_ROTOWIRE_SCORED_GAMES, limit)


def _validation_games(stage: Planned) -> int:
    seen = stage.node.inputs.get("games") or stage.inputs_of(plans.plan_examples)["games"]
    most = stage.node.inputs["settings"].validation_games or sys.maxsize
    return min(_games_in(stage, seen["valid"]), most)


def _base_shape(base: Mapping[str, Any]) -> Bart:
    if "source" not in base:
        return new_shape(base["settings"])
    return _trimmed(find_shape(base["source"], Bart), base["trim"])


def _trimmed(shape: Bart, trim: Trim) -> Bart:
    """A trimmed vocabulary's size isn't known before the texts are read, so it counts whole."""
    kept = trim.model_dump(include={"encoder_layers", "decoder_layers"}, exclude_none=True)
    return shape.model_copy(update=kept)


def _marked_games(stage: Planned) -> tuple[int, list[Game], str]:
    """Without data, simulated games stand in for RotoWire's, with summaries as long as its own."""
    count, games, origin = _training_games(stage.inputs_of(game_data.games))
    if not games:
        summary = " ".join(["the"] * _ROTOWIRE["text"][2].target)
        games = [replace(game, summary=summary) for game in simulate({"train": 8}, 0)["train"]]
    return count, games, origin


def _marked_texts(stage: Planned) -> Sample:
    (count, games, origin), shown = _marked_games(stage), stage.inputs_of(marked.examples)["shown"]
    # Before there is a selector, the larger numbers stand in for its best cells.
    shown = shown.model_copy(update={"only_selected": False})
    sources = [source_of(g, {r: r.value / 1000 for r in g.records()}, (), shown) for g in games]
    return Sample(count, list(map(Example, sources, map(text_of, games))), origin)


def _marked_questions(stage: Planned) -> Sample:
    (count, games, origin), wanted = _marked_games(stage), stage.inputs_of(marked.questions)
    asked = ask(games, _SAMPLED_GAMES, wanted["cells"], 0)
    return Sample(count * wanted["a_game"], [example for _, example in asked], origin)


def _marked_rows(stage: Planned, split: str) -> int:
    if split == "train":
        return _marked_games(stage)[0]
    return _games_in(stage, Part("games", f"{split}.json"))


def _marked_basis(stage: Planned) -> object:
    recipes = game_data.games, marked.examples, marked.questions
    return [node.inputs for node in stage.ancestry.nodes if node.recipe in recipes]


ESTIMATORS: dict[Recipe, Estimator] = {
    **estimators_for(Sampling(_marked_texts, _marked_questions, _marked_rows, _marked_basis)),
    generator.pretrain: _generator,
    generator.finetune: _generator,
    plans.plan_finetune: _plan_writer,
    decoding.decode: Decoding(_summaries),
    decoding.draft: Decoding(_summaries),
    plans.plan_decode: Decoding(_planned_summaries),
}
