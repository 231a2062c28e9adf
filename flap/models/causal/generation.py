"""Batched decoding with a causal language model, for both subtasks."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from transformers import NoRepeatNGramLogitsProcessor

from flap.models.causal.language_model import LanguageModel, plain_generation_config
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.prompts import Completed, Completion, Prompt
from flap.models.settings import GenerationSettings, Subtask
from flap.models.tokenizing import naming_row, prompt_ids

MAX_NEW_TOKENS: dict[Subtask, int] = {"headline": 48, "fill": 320}


def complete(
    model: LanguageModel, settings: GenerationSettings, task: Subtask, batch: Mapping[int, Prompt]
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


def decode(
    network: Any, tokenizer: Any, inputs: Sequence[list[int]], config: Any, block_ngrams: int = 0
) -> list[list[Completion]]:
    lengths = max(map(len, inputs)), config.max_new_tokens or config.max_length or 0
    beams = config.num_beams or 1
    row_bytes = decoding_bytes(network.config, *lengths, beams, network.dtype.itemsize)
    decode_batch = partial(_decode_batch, network, tokenizer, config, block_ngrams)
    return decode_in_batches(decode_batch, inputs, network.device, row_bytes)


@torch.inference_mode()
def _decode_batch(
    network: Any, tokenizer: Any, config: Any, block_ngrams: int, inputs: Sequence[list[int]]
) -> list[list[Completion]]:
    has_encoder = network.config.is_encoder_decoder
    batch = tokenizer.pad(
        {"input_ids": list(inputs)},
        padding_side="right" if has_encoder else "left",
        return_attention_mask=True,
        return_tensors="pt",
    ).to(network.device)
    shared: dict[str, Any] = {}
    if (config.num_beams or 1) > 1 and not has_encoder:
        shared["cache"] = _read_prompts(network, batch, config.num_beams)
    start = 1 if has_encoder else batch["input_ids"].shape[1]
    if block_ngrams:
        # transformers' own setting would also ban the copying of the prompt's n-grams.
        ban = NoRepeatNGramLogitsProcessor(block_ngrams)
        shared["logits_processor"] = [lambda ids, scores: ban(ids[:, start:], scores)]
    written = network.generate(**batch, **shared, generation_config=config)[:, start:]
    return [
        [_completion(tokenizer, ids) for ids in beams.tolist()]
        for beams in written.chunk(len(inputs))
    ]


def _read_prompts(network: Any, batch: Mapping[str, torch.Tensor], beams: int) -> Any:
    """A cache of all but the last token. Left alone, `generate` reads a prompt once a beam."""
    ids, mask = batch["input_ids"][:, :-1], batch["attention_mask"][:, :-1]
    positions = (mask.cumsum(-1) - 1).clamp(min=0)
    cache = network(
        input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=True, logits_to_keep=1
    ).cache
    cache.batch_repeat_interleave(beams)
    return cache


def _completion(tokenizer: Any, ids: list[int]) -> Completion:
    ended = tokenizer.eos_token_id in ids
    ids = ids[: ids.index(tokenizer.eos_token_id)] if ended else ids
    text = tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return Completion(text.strip(), ended)
