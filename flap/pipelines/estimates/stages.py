"""An estimate for each training stage in a job's graph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from typing import Any

from flap.config.settings import Job, Optimization, Resources
from flap.errors import InputError
from flap.headlines.stages import data as article_data
from flap.headlines.stages import models
from flap.models.causal.batch_plan import plan_batches
from flap.models.memory import Footprint, MicroBatch, bart_footprint, lora_footprint
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.models.shapes import Bart, Causal, find_shape, new_shape
from flap.pipelines.catalog import experiment_of
from flap.pipelines.estimates.examples import (
    Examples,
    Lengths,
    article_examples,
    game_examples,
    sentence_examples,
)
from flap.pipelines.graph import Graph, Node, Recipe, ancestry
from flap.runtime.batches import count_micro_steps, deal, plan_steps
from flap.runtime.placement import Machine, place
from flap.store.pretrained import Pretrained
from flap.summaries.cells.references import REFERENCES
from flap.summaries.generator.vocabulary import INPUT_TOKENS
from flap.summaries.plans.search import BEAMS_AT_ONCE
from flap.summaries.questions import MOST_PLAYERS
from flap.summaries.stages import data as game_data
from flap.summaries.stages import generator, plans

_PLANNED_EXAMPLES = 4000
_QUESTION_TOKENS = {"text": 30, "cells": 20}
_NAME_TOKENS = {"text": 4, "cells": 1}
_ANSWER_TOKENS = 16
_TOKENS_A_CANDIDATE = 16


@dataclass(frozen=True)
class Estimate:
    """One training stage. Sizes are in bytes, and `unknown` says why any figure is None."""

    stage: str
    workers: int
    gpu: bool
    steps: int | None = None
    weights: int | None = None
    """Those that are trained."""
    memory: int | None = None
    """A worker's peak: on its GPU, or else in RAM."""
    disk: int | None = None
    """The most that its checkpoints take at one time."""
    kept_disk: int | None = None
    """Its result, which stays in the stage cache."""
    examples_from: str | None = None
    unknown: tuple[str, ...] = ()


def estimate(job: Job) -> list[Estimate]:
    """It needs no Ray or torch, and downloads nothing. Bad data is a reason, not an error."""
    graph = experiment_of(job).graph
    # Any machine that is large enough gives the same number of workers.
    workers = place("accelerators", job.resources, [Machine(2**16, 2**16)]).workers
    read: dict[str, Examples] = {}
    estimates = []
    for node in graph.nodes:
        if method := _METHODS.get(node.recipe):
            found = Estimate(node.name, workers, job.resources.gpus > 0)
            stage = _Stage(node, ancestry(graph, [node.name]), job.resources, workers, read)
            try:
                estimates.append(method(stage, found))
            except (InputError, OSError) as error:
                estimates.append(replace(found, unknown=(str(error),)))
    return estimates


@dataclass(frozen=True)
class _Stage:
    node: Node
    ancestry: Graph
    resources: Resources
    workers: int
    read: dict[str, Examples]
    """Shared by a job's stages, which mostly have the same data."""

    def inputs_of(self, *recipes: Recipe) -> Any:
        return next(node.inputs for node in self.ancestry.nodes if node.recipe in recipes)

    def examples(self, function: Callable[..., Examples], *arguments: Any) -> Examples:
        key = repr(arguments)
        if key not in self.read:
            self.read[key] = function(*arguments)
        return self.read[key]


def _generator(stage: _Stage, found: Estimate) -> Estimate:
    base = stage.inputs_of(generator.pretrained_base, generator.new_base)
    model, target = base.get("source") or base["settings"], base["target"]
    settings = stage.node.inputs["settings"]
    examples = stage.examples(game_examples, stage.inputs_of(game_data.games), target, model)
    if stage.node.recipe is generator.pretrain:
        shared = min(settings.questions_per_encoding, settings.questions_per_table)
        beside = _QUESTION_TOKENS[target]
        if base.get("row_names") or (isinstance(model, ModelSettings) and model.row_names):
            beside = 1 + MOST_PLAYERS * (1 if settings.brief_questions else _NAME_TOKENS[target])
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
    return _under_deepspeed(stage, found, examples, shape, decoding)


def _plan_writer(stage: _Stage, found: Estimate) -> Estimate:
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
    return _under_deepspeed(stage, found, examples, shape, decoding)


def _trimmed(shape: Bart, trim: Trim) -> Bart:
    """A trimmed vocabulary's size isn't known before the texts are read, so it counts whole."""
    kept = trim.model_dump(include={"encoder_layers", "decoder_layers"}, exclude_none=True)
    return shape.model_copy(update=kept)


def _bart_baseline(stage: _Stage, found: Estimate) -> Estimate:
    source, settings = stage.node.inputs["source"], stage.node.inputs["settings"]
    examples = stage.examples(article_examples, stage.inputs_of(article_data.articles), source)
    sample = [
        Lengths(min(each.source + each.instruction, settings.max_length), each.target)
        for each in _as_prompted(stage, examples.sample)
    ]
    shape = partial(find_shape, source, Bart)
    nothing = MicroBatch(0, 0, 0)
    return _under_deepspeed(stage, found, replace(examples, sample=sample), shape, nothing)


def _under_deepspeed(
    stage: _Stage,
    found: Estimate,
    examples: Examples,
    shape: Callable[[], Bart],
    decoding: MicroBatch,
) -> Estimate:
    settings = stage.node.inputs["settings"]
    steps, batch = _plan(examples, settings, stage.resources, stage.workers)
    return _with_footprint(
        replace(found, steps=steps, examples_from=examples.origin),
        lambda: bart_footprint(shape(), batch, decoding, settings, stage.resources, stage.workers),
    )


def _plan(
    examples: Examples, settings: Optimization, resources: Resources, workers: int
) -> tuple[int, MicroBatch]:
    """The steps and the largest micro-batch, from the real plan of one epoch, or of its start."""
    lengths = list(islice(cycle(examples.sample), min(examples.count, _PLANNED_EXAMPLES)))
    sizes = [max(each.source, each.target) for each in lengths]
    steps = plan_steps(sizes, settings.model_copy(update={"epochs": 1, "max_steps": None}), seed=0)
    total = math.ceil(len(steps) * examples.count / len(sizes)) * settings.epochs
    micro_steps = count_micro_steps(steps, sizes, workers, resources.micro_batch_tokens)
    batches = [
        MicroBatch(
            len(share),
            max(lengths[index].source for index in share),
            max(lengths[index].target for index in share),
        )
        for step in steps
        for rank in range(workers)
        for share in deal(step.examples, workers, micro_steps, rank)
        if share
    ]
    largest = max(batches, key=lambda each: each.rows * (each.source + each.target))
    return min(total, settings.max_steps or total), largest


def _lora(stage: _Stage, found: Estimate) -> Estimate:
    sft, settings = stage.inputs_of(models.sft), stage.node.inputs["settings"]
    source, model = sft["source"], sft["model"]
    examples = stage.examples(article_examples, stage.inputs_of(article_data.articles), source)

    def steps(rows: int) -> int:
        return math.ceil(math.ceil(rows * settings.epochs) / settings.batch_size)

    found = replace(found, examples_from=examples.origin)
    if stage.node.recipe is models.sft:
        found = replace(found, steps=steps(examples.count))
    else:
        reason = f"its steps depend on SFT's mistakes, and are at most {steps(examples.held_out):,}"
        found = replace(found, unknown=(reason,))
    sample = _as_prompted(stage, examples.sample)
    prompt = max(
        min(each.source, model.max_article_tokens or each.source) + each.instruction
        for each in sample
    )
    completion = min(max(each.target for each in sample), model.max_length)
    rows = plan_batches(1, settings, stage.workers, seed=0).micro_batch_size
    batch = MicroBatch(rows, min(prompt, model.max_length - completion), completion)
    return _with_footprint(
        found,
        lambda: lora_footprint(
            find_shape(source, Causal),
            batch,
            model,
            sft["lora"],
            settings,
            found.gpu,
            stage.workers,
        ),
    )


def _as_prompted(stage: _Stage, sample: Sequence[Lengths]) -> list[Lengths]:
    """With room for what isn't known yet: the ranker's candidates, and a teacher's rationale."""
    inputs = stage.inputs_of(article_data.examples)
    listed, taught = inputs["marked"] * _TOKENS_A_CANDIDATE, 0
    if inputs["rationales"]:
        teacher = stage.inputs_of(article_data.rationales)["settings"]
        taught = teacher.max_tokens if teacher.url else 0
    return [
        Lengths(each.source, each.target + taught, each.instruction + listed) for each in sample
    ]


def _with_footprint(found: Estimate, compute: Callable[[], Footprint]) -> Estimate:
    try:
        footprint = compute()
    except InputError as error:  # The steps are known even if the model isn't.
        return replace(found, unknown=(*found.unknown, str(error)))
    return replace(
        found,
        weights=footprint.weights,
        memory=round(footprint.memory),
        disk=round(footprint.peak_disk),
        kept_disk=round(footprint.kept_disk),
    )


_METHODS: dict[Recipe, Callable[[_Stage, Estimate], Estimate]] = {
    generator.pretrain: _generator,
    generator.finetune: _generator,
    plans.plan_finetune: _plan_writer,
    models.bart: _bart_baseline,
    models.sft: _lora,
    models.dpo: _lora,
}
