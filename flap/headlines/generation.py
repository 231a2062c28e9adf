"""Batched decoding with a causal language model, for both subtasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch

from flap.config.headlines import GenerationSettings, Task
from flap.headlines.article import Article
from flap.headlines.completions import (
    Completion,
    Filled,
    IsDerivable,
    Written,
    choose_answer,
    choose_headline,
)
from flap.headlines.language_model import LanguageModel, plain_generation_config
from flap.headlines.prompts import Derived, Prompt, build_prompts
from flap.headlines.tokenizing import naming_row, prompt_ids

MAX_NEW_TOKENS: dict[Task, int] = {"headline": 48, "fill": 320}

Row = TypeVar("Row")
# From an article's text and a number to the calculation that gives it, as the ranker's does.
Derivation = Callable[[str, str], object | None]


@dataclass(frozen=True)
class Predictions(Generic[Row]):
    """One row per article, in order, and the number of articles that were cut to fit."""

    rows: list[Row]
    cut_articles: int


def fill_blanks(
    model: LanguageModel,
    articles: Sequence[Article],
    settings: GenerationSettings,
    derivation: Derivation,
    candidates: Sequence[Sequence[Derived]] | None = None,
) -> Predictions[Filled]:
    """Each row's `candidates` come best first. The first is the fallback."""
    prompts = build_prompts("fill", articles, candidates, model.settings.marked_candidates)
    completed = complete(model, prompts, settings, "fill")
    fallbacks = [next(iter(ranked), None) for ranked in candidates or [()] * len(articles)]
    rows = [
        choose_answer(beams, _derivable(derivation, article), settings.calculator, fallback)
        for article, beams, fallback in zip(articles, completed.rows, fallbacks, strict=True)
    ]
    return Predictions(rows, completed.cut_articles)


def write_headlines(
    model: LanguageModel,
    articles: Sequence[Article],
    settings: GenerationSettings,
    derivation: Derivation,
) -> Predictions[Written]:
    completed = complete(model, build_prompts("headline", articles), settings, "headline")
    rows = [
        choose_headline(beams, _derivable(derivation, article))
        for article, beams in zip(articles, completed.rows, strict=True)
    ]
    return Predictions(rows, completed.cut_articles)


def complete(
    model: LanguageModel, prompts: Sequence[Prompt], settings: GenerationSettings, task: Task
) -> Predictions[list[Completion]]:
    """Each prompt's completions, the likeliest first."""
    limit = settings.max_new_tokens or min(MAX_NEW_TOKENS[task], model.settings.max_length // 2)
    encoded, cuts = [], 0
    for number, prompt in enumerate(prompts, 1):
        with naming_row(number):
            ids, cut = prompt_ids(model.tokenizer, prompt, model.settings, limit)
        encoded.append(ids)
        cuts += cut
    config = plain_generation_config(
        model.tokenizer,
        max_new_tokens=limit,
        num_beams=settings.candidates,
        num_return_sequences=settings.candidates,
    )
    rows = decode(model.network, model.tokenizer, encoded, config, settings.batch_size)
    return Predictions(rows, cuts)


@torch.inference_mode()
def decode(
    network: Any, tokenizer: Any, inputs: Sequence[list[int]], config: Any, batch_size: int
) -> list[list[Completion]]:
    """Batch inputs of like length, longest first so that a lack of memory shows at once."""
    has_encoder = network.config.is_encoder_decoder
    order = sorted(range(len(inputs)), key=lambda row: -len(inputs[row]))
    completions: list[list[Completion]] = [[] for _ in inputs]
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        batch = tokenizer.pad(
            {"input_ids": [inputs[row] for row in rows]},
            padding_side="right" if has_encoder else "left",
            return_attention_mask=True,
            return_tensors="pt",
        ).to(network.device)
        output = network.generate(**batch, generation_config=config)
        written = output[:, 1 if has_encoder else batch["input_ids"].shape[1] :]
        for row, beams in zip(rows, written.chunk(len(rows)), strict=True):
            completions[row] = [_completion(tokenizer, ids) for ids in beams.tolist()]
    return completions


def _completion(tokenizer: Any, ids: list[int]) -> Completion:
    ended = tokenizer.eos_token_id in ids
    ids = ids[: ids.index(tokenizer.eos_token_id)] if ended else ids
    text = tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return Completion(text.strip(), ended)


def _derivable(derivation: Derivation, article: Article) -> IsDerivable:
    return lambda number: derivation(article.text, number) is not None
