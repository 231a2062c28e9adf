"""What a writer's training and decoding will take, for any task that can sample its examples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from flap.errors import InputError
from flap.models.memory import MicroBatch, lora_footprint
from flap.models.seq2seq.tokenizer import pieces
from flap.models.settings import DpoSettings, LanguageModelSettings, SftSettings
from flap.models.shapes import Bart, Causal, find_shape, new_shape, t5_shape
from flap.models.writer.kinds import DECODER_ONLY, kind_of
from flap.models.writer.marking import prompt_text
from flap.models.writer.settings import Adapting
from flap.models.writer.sources import Example
from flap.pipelines.estimates.examples import Examples, Lengths, known_tokenizer
from flap.pipelines.estimates.inputs import known_config
from flap.pipelines.estimates.training import (
    Decoding,
    Estimate,
    Estimator,
    Planned,
    cut_to,
    under_deepspeed,
    when_decoding,
    with_footprint,
    with_work,
)
from flap.pipelines.estimates.work import decoding_work, training_work
from flap.pipelines.graph import Recipe
from flap.store.pretrained import Pretrained
from flap.writers import decoding, training

_CHARACTERS_A_TOKEN = 3.5
_VALIDATED_AT_ONCE = 32


class Sample(NamedTuple):
    total: int
    examples: Sequence[Example]
    origin: str


@dataclass(frozen=True)
class Sampling:
    """What a task knows of its data, before its selector is trained."""

    texts: Callable[[Planned], Sample]
    questions: Callable[[Planned], Sample]
    rows: Callable[[Planned, str], int]
    """A split's size."""
    basis: Callable[[Planned], object]
    """All that the samples depend on, so that stages and trials can share them."""


def estimators_for(sampling: Sampling) -> dict[Recipe, Estimator]:
    learning = partial(_learning, sampling)
    stages = training.pretrain, training.finetune, training.dpo
    writing = Decoding(partial(_writing, sampling))
    return {**dict.fromkeys(stages, learning), decoding.decode: writing}


def _learning(sampling: Sampling, stage: Planned, found: Estimate) -> Estimate:
    settings, asks = stage.node.inputs["settings"], stage.node.recipe is training.pretrain
    examples = _lengths(sampling, stage, asks)
    sample = [
        Lengths(min(each.source, settings.max_source), min(each.target, settings.max_text))
        for each in examples.sample
    ]
    examples, validated = replace(examples, sample=sample), 0
    if is_dpo := stage.node.recipe is training.dpo:  # Each example may give a pair of rows.
        examples = replace(examples, count=2 * min(examples.count, settings.examples))
    elif not asks:
        validated = min(sampling.rows(stage, "valid"), settings.validation_examples or math.inf)
    if _is_decoder_only(stage):
        found = _by_qlora(stage, found, examples, validated)
    else:
        longest = (max(lengths) for lengths in list(zip(*sample, strict=True))[:2])
        at_once = MicroBatch(min(validated, _VALIDATED_AT_ONCE), *longest)
        found = under_deepspeed(stage, found, examples, partial(_shape, stage), at_once, validated)
    if not is_dpo:
        return found
    reason = f"its steps depend on the model's mistakes, and are at most {found.steps:,}"
    return replace(found, steps=None, unknown=(*found.unknown, reason))


def _by_qlora(stage: Planned, found: Estimate, examples: Examples, validated: int) -> Estimate:
    settings, base = stage.node.inputs["settings"], _base(stage)
    adapting, sample = base.get("adapting") or Adapting(), examples.sample
    sizes = [each.source + each.target for each in sample]
    rows = min(examples.count, max(1, settings.batch_tokens // round(fmean(sizes))))
    every = math.ceil(examples.count / rows) * settings.epochs
    steps = min(every, settings.max_steps or every)
    share = math.ceil(rows / stage.workers)
    held = min(share, max(1, stage.resources.micro_batch_tokens // max(sizes)))
    is_dpo = stage.node.recipe is training.dpo
    longest = max(each.source for each in sample), max(each.target for each in sample)
    batch = MicroBatch(math.ceil(held / (1 + is_dpo)), *longest)
    shape = partial(find_shape, base["source"], Causal)
    trained = LanguageModelSettings(quantize=adapting.quantize), adapting.lora
    trainer = DpoSettings() if is_dpo else SftSettings()
    found = with_footprint(
        replace(found, steps=steps, examples_from=examples.origin),
        lambda: lora_footprint(shape(), batch, *trained, trainer, found.gpu, stage.workers),
    )
    # Forward, backward through frozen weights, forward again on a GPU, and DPO's reference.
    cost, seen = 2 + found.gpu + is_dpo, steps * rows
    written = validated * math.ceil(settings.epochs * steps / every / settings.validate_every)
    return with_work(
        found,
        lambda: (
            training_work(shape(), sample, seen, seen / held, cost)
            + decoding_work(shape(), sample, written, 1, _VALIDATED_AT_ONCE)
        ),
    )


def _writing(sampling: Sampling, stage: Planned, found: Estimate) -> Estimate:
    inputs, limit = stage.node.inputs, stage.inputs_of(training.finetune)["settings"].max_source
    search, split = inputs["settings"], inputs["examples"].stage.rpartition("-")[2]
    rows = min(sampling.rows(stage, split), inputs.get("most") or math.inf)
    read = [
        each._replace(source=min(each.source, limit))
        for each in _lengths(sampling, stage, False).sample
    ]
    sample = cut_to(read, search.max_length, search.min_length)

    def shape() -> Bart | Causal:
        is_causal = _is_decoder_only(stage)
        return find_shape(_base(stage)["source"], Causal) if is_causal else _shape(stage)

    return when_decoding(stage, found, shape, sample, rows, search.beams)


def _lengths(sampling: Sampling, stage: Planned, asks: bool) -> Examples:
    base = _base(stage)
    prompt = (base.get("adapting") or Adapting()).prompt if _is_decoder_only(stage) else None

    def measure(*_: object) -> Examples:
        total, examples, origin = (sampling.questions if asks else sampling.texts)(stage)
        if not examples:
            raise InputError(f"{origin}: has nothing to ask a question about")
        tokenizer = known_tokenizer(base["source"]) if "source" in base else None

        def count(text: str) -> int:
            if tokenizer is None:
                return 1 + round(len(text) / _CHARACTERS_A_TOKEN)
            return 1 + len(pieces(tokenizer, text))

        def read(example: Example) -> str:
            plain = " ".join(piece.text for piece in example.source)
            return prompt_text(example.source, prompt, asks) if prompt else plain

        return Examples(total, [Lengths(count(read(e)), count(e.text)) for e in examples], origin)

    return stage.examples(measure, sampling.basis(stage), asks, base.get("source"), prompt)


def _base(stage: Planned) -> Any:
    return stage.inputs_of(training.pretrained_base, training.new_base)


def _is_decoder_only(stage: Planned) -> bool:
    """A model that isn't here yet counts as an encoder-decoder of unknown size."""
    source: Pretrained | None = _base(stage).get("source")
    config = source and known_config(source)
    return bool(source and config and kind_of(config, source.name) == DECODER_ONLY)


def _shape(stage: Planned) -> Bart:
    base = _base(stage)
    if "source" not in base:
        return new_shape(base["settings"])
    config = known_config(base["source"]) or {}
    if config.get("model_type") == "t5":
        return t5_shape(config)
    kept = base["trim"].model_dump(include={"encoder_layers", "decoder_layers"}, exclude_none=True)
    return find_shape(base["source"], Bart).model_copy(update=kept)
