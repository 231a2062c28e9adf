"""Batched decoding with a causal language model, for both subtasks."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from flap.config.headlines import GenerationSettings, Task
from flap.headlines.completions import Completed, Completion
from flap.headlines.language_model import LanguageModel, plain_generation_config
from flap.headlines.prompts import Prompt
from flap.headlines.tokenizing import naming_row, prompt_ids

MAX_NEW_TOKENS: dict[Task, int] = {"headline": 48, "fill": 320}


def complete(
    model: LanguageModel, settings: GenerationSettings, task: Task, batch: Mapping[int, Prompt]
) -> Completed:
    """Complete one batch of prompts, each under its row's number."""
    limit = settings.max_new_tokens or min(MAX_NEW_TOKENS[task], model.settings.max_length // 2)
    encoded, cuts = [], 0
    for number, prompt in batch.items():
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
    return Completed(decode(model.network, model.tokenizer, encoded, config), cuts)


@torch.inference_mode()
def decode(
    network: Any, tokenizer: Any, inputs: Sequence[list[int]], config: Any
) -> list[list[Completion]]:
    has_encoder = network.config.is_encoder_decoder
    batch = tokenizer.pad(
        {"input_ids": list(inputs)},
        padding_side="right" if has_encoder else "left",
        return_attention_mask=True,
        return_tensors="pt",
    ).to(network.device)
    output = network.generate(**batch, generation_config=config)
    written = output[:, 1 if has_encoder else batch["input_ids"].shape[1] :]
    return [
        [_completion(tokenizer, ids) for ids in beams.tolist()]
        for beams in written.chunk(len(inputs))
    ]


def _completion(tokenizer: Any, ids: list[int]) -> Completion:
    ended = tokenizer.eos_token_id in ids
    ids = ids[: ids.index(tokenizer.eos_token_id)] if ended else ids
    text = tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return Completion(text.strip(), ended)
