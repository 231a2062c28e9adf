"""What training and decoding on articles will take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.headlines.prompting.prompts import fill_examples, headline_examples
from flap.headlines.prompting.rationales import word_calculation
from flap.headlines.reading import read_articles
from flap.headlines.splits import HELD_OUT_SHARE
from flap.headlines.stages import data as article_data
from flap.headlines.stages import models
from flap.models.causal.batch_plan import plan_batches
from flap.models.memory import MicroBatch, lora_footprint
from flap.models.prompts import Example
from flap.models.seq2seq.tokenizer import pieces
from flap.models.shapes import Bart, Causal, find_shape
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
    with_footprint,
    with_work,
)
from flap.pipelines.estimates.work import Work, training_work
from flap.pipelines.graph import Recipe
from flap.store.pretrained import Pretrained

_SAMPLED_ARTICLES = 512
_CHARACTERS_A_TOKEN = 4
_TOKENS_A_CANDIDATE = 16
_TOKENS_A_RATIONALE = 200
# SemEval's size, with lengths that have the mean and the range of a part of NumHG.
_SEMEVAL_ROWS = 21157
_NUMHG_ARTICLES = (140, 180, 200, 220, 240, 260, 300, 520)
_NUMHG_TARGET_AND_INSTRUCTION = {"headline": (15, 16), "fill": (32, 27)}


def article_examples(data: Mapping[str, Any], model: Pretrained) -> Examples:
    """`data` is the inputs of the stage that reads the articles."""
    files = data["files"]
    if files:
        path = files["train"][0]
        refuse_unread(path)
        rows, examples = _read_examples(path, data["columns"], data["subtask"])
        for extra in files.get("extra", ()):
            rows += _read_examples(extra, data["columns"], data["subtask"])[0]
        sample, origin = _lengths(examples, known_tokenizer(model)), str(path)
    else:
        rows, origin = _SEMEVAL_ROWS, "SemEval's published size, as there is no --data"
        rest = _NUMHG_TARGET_AND_INSTRUCTION[data["subtask"]]
        sample = [Lengths(article, *rest) for article in _NUMHG_ARTICLES]
    # Splitting for real hashes every article several times, which takes too long here.
    absent_splits = max(0, 3 - len(files.keys() - {"extra"})) if files else 1
    rows -= absent_splits * max(round(rows * HELD_OUT_SHARE), 1)
    mine = max(round(rows * data["mine_share"]), 1)
    if rows <= mine:
        raise InputError(f"{origin}: too few articles to split")
    limit = data["limit"]
    return Examples(
        min(rows - mine, limit.train or rows), sample, origin, min(mine, limit.mine or mine)
    )


def _read_examples(
    path: Path, columns: Mapping[str, str], subtask: str
) -> tuple[int, list[Example]]:
    articles = read_articles(path, columns)
    if subtask == "headline":
        usable = [each for each in articles if each.headline]
        return len(usable), headline_examples(sample_of(usable, _SAMPLED_ARTICLES))
    usable = [each for each in articles if each.answer and each.masked_headline]
    sample = sample_of(usable, _SAMPLED_ARTICLES)
    return len(usable), fill_examples(sample, list(map(word_calculation, sample)))


def _lengths(examples: Sequence[Example], tokenizer: Any) -> list[Lengths]:
    def count(text: str) -> int:
        if tokenizer is None:
            return math.ceil(len(text) / _CHARACTERS_A_TOKEN)
        return len(pieces(tokenizer, text))

    # One more each, for the end token and the start token.
    return [
        Lengths(
            count(each.prompt.article),
            count(each.completion) + 1,
            count(each.prompt.before + each.prompt.after) + 1,
        )
        for each in examples
    ]


def _bart_baseline(stage: Planned, found: Estimate) -> Estimate:
    source, settings = stage.node.inputs["source"], stage.node.inputs["settings"]
    examples = stage.examples(article_examples, stage.inputs_of(article_data.articles), source)
    sample = [
        Lengths(min(each.source + each.instruction, settings.max_length), each.target)
        for each in _as_prompted(stage, examples.sample)
    ]
    shape = partial(find_shape, source, Bart)
    nothing = MicroBatch(0, 0, 0)
    return under_deepspeed(stage, found, replace(examples, sample=sample), shape, nothing)


def _lora(stage: Planned, found: Estimate) -> Estimate:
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

    def work() -> Work:
        is_dpo = stage.node.recipe is models.dpo
        recompute = settings.activation_checkpointing
        # Forward, backward through frozen weights, forward again, and DPO's reference.
        cost = 2 + (found.gpu if recompute is None else recompute) + is_dpo
        seen = settings.epochs * (examples.held_out if is_dpo else examples.count)
        fitted = [each._replace(source=min(each.source, batch.source)) for each in sample]
        shape = find_shape(source, Causal)
        return training_work(shape, fitted, seen * (1 + is_dpo), seen / rows, cost)

    found = with_footprint(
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
    return with_work(found, work)


def _completions(stage: Planned, found: Estimate) -> Estimate:
    inputs, data = stage.node.inputs, stage.inputs_of(article_data.articles)
    is_bart, search = "bart_length" in inputs, inputs.get("settings")
    if "untuned" in inputs:
        source = inputs["model"]
    else:
        source = stage.inputs_of(models.bart if is_bart else models.sft)["source"]
    examples = stage.examples(article_examples, data, source)
    sample = examples.sample if "untuned" in inputs else _as_prompted(stage, examples.sample)
    if most := search.max_new_tokens if search else inputs["max_new_tokens"]:
        sample = cut_to(sample, most)
    limit = getattr(data["limit"], Path(inputs["articles"].path).stem) or _SEMEVAL_ROWS
    rows = stage.rows(inputs["articles"]) or min(round(_SEMEVAL_ROWS * HELD_OUT_SHARE), limit)

    def shape() -> Bart | Causal:
        return find_shape(source, Bart) if is_bart else find_shape(source, Causal)

    return when_decoding(stage, found, shape, sample, rows, search.candidates if search else 1)


def _as_prompted(stage: Planned, sample: Sequence[Lengths]) -> list[Lengths]:
    """With room for what isn't known yet: the ranker's candidates, and a teacher's rationale."""
    inputs = stage.inputs_of(article_data.examples)
    listed, taught = inputs["marked"] * _TOKENS_A_CANDIDATE, 0
    if inputs["rationales"]:
        teacher = stage.inputs_of(article_data.rationales)["settings"]
        taught = (teacher.max_tokens or _TOKENS_A_RATIONALE) if teacher.url else 0
    return [
        Lengths(each.source, each.target + taught, each.instruction + listed) for each in sample
    ]


ESTIMATORS: dict[Recipe, Estimator] = {
    models.bart: _bart_baseline,
    models.sft: _lora,
    models.dpo: _lora,
    models.mistakes: Decoding(_completions),
    models.predict: Decoding(_completions),
}
