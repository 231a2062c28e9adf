"""Batched decoding with a causal language model, for both subtasks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import NoRepeatNGramLogitsProcessor

from flap.models.causal.language_model import (
    LanguageModel,
    adapter_tokenizer,
    base_tokenizer,
    load_merged,
    plain_generation_config,
    read_adapter_info,
)
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.fast_decoding import load_fast_decoder
from flap.models.pretrained import check_model
from flap.models.prompts import Completed, Completion, Prompt
from flap.models.settings import GenerationSettings, LanguageModelSettings, Subtask
from flap.models.tokenizing import naming_row, prompt_ids
from flap.store.files import folder_digests
from flap.store.pretrained import Pretrained

MAX_NEW_TOKENS: dict[Subtask, int] = {"headline": 48, "fill": 320}


def complete(
    model: LanguageModel, settings: GenerationSettings, task: Subtask, batch: Mapping[int, Prompt]
) -> Completed:
    """Complete one batch of prompts, each under its row's number."""
    limit = _most_new_tokens(model.settings, settings, task)
    encoded, cuts = _encode(model.tokenizer, model.settings, batch, limit)
    config = plain_generation_config(
        model.tokenizer, max_new_tokens=limit, **beam_options(settings)
    )
    return Completed(decode(model.network, model.tokenizer, encoded, config), cuts)


def load_fast_completer(
    source: LanguageModelSettings | Path, settings: GenerationSettings, task: Subtask
) -> Callable[[Mapping[int, Prompt]], Completed]:
    """`complete` on CTranslate2, for an untuned model or an adapter, which is merged into it."""
    if isinstance(source, Path):
        model, tokenizer, adapter = (
            read_adapter_info(source).model,
            adapter_tokenizer(source),
            source,
        )
    else:
        model, tokenizer, adapter = source, base_tokenizer(source), None
    base = Pretrained(model.name, model.revision)
    check_model(base, model.max_length)
    changes = [model.quantize, folder_digests(adapter) if adapter else None]
    merged = partial(load_merged, model, adapter)
    decode_ids = load_fast_decoder(base, changes, merged, tokenizer.eos_token_id, settings)
    limit = _most_new_tokens(model, settings, task)

    def complete_batch(batch: Mapping[int, Prompt]) -> Completed:
        encoded, cuts = _encode(tokenizer, model, batch, limit)
        return Completed(as_completions(tokenizer, decode_ids(encoded, limit)), cuts)

    return complete_batch


def beam_options(settings: GenerationSettings) -> dict[str, Any]:
    beams = settings.candidates
    penalty = {"length_penalty": settings.length_penalty} if beams > 1 else {}
    return {"num_beams": beams, "num_return_sequences": beams, **penalty}


def as_completions(tokenizer: Any, rows: Iterable[list[list[int]]]) -> list[list[Completion]]:
    return [[_completion(tokenizer, ids) for ids in beams] for beams in rows]


def _most_new_tokens(
    model: LanguageModelSettings, settings: GenerationSettings, task: Subtask
) -> int:
    return settings.max_new_tokens or min(MAX_NEW_TOKENS[task], model.max_length // 2)


def _encode(
    tokenizer: Any, model: LanguageModelSettings, batch: Mapping[int, Prompt], limit: int
) -> tuple[list[list[int]], int]:
    encoded, cuts = [], 0
    for number, prompt in batch.items():
        with naming_row(number):
            ids, cut = prompt_ids(tokenizer, prompt, model, limit)
        encoded.append(ids)
        cuts += cut
    return encoded, cuts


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
    return as_completions(tokenizer, (beams.tolist() for beams in written.chunk(len(inputs))))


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
