"""The paper's baseline: BART on the same prompts and completions."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM

from flap.config.headlines import BartBaselineSettings, GenerationSettings, Task
from flap.errors import InputError
from flap.headlines.completions import Completion
from flap.headlines.generation import MAX_NEW_TOKENS, Predictions, decode
from flap.headlines.language_model import plain_generation_config
from flap.headlines.pretrained import load_config, load_tokenizer, load_weights
from flap.headlines.prompts import Example, Prompt
from flap.headlines.tokenizing import NO_LABEL, Tokenized, fit_prompt, naming_row, text_ids


def load_bart(settings: BartBaselineSettings) -> tuple[Any, Any]:
    """The network and its tokenizer, without the checkpoint's decoding defaults."""
    config = load_config(settings.name, settings.revision)
    if not config.is_encoder_decoder:
        raise InputError(f"model {settings.name!r}: the baseline needs an encoder and a decoder")
    if settings.max_length > config.max_position_embeddings:
        raise InputError(
            f"max_length is {settings.max_length}, "
            f"but {settings.name} has {config.max_position_embeddings} positions"
        )
    tokenizer = load_tokenizer(settings.name, settings.revision)
    network = load_weights(AutoModelForSeq2SeqLM, settings.name, settings.revision)
    network.generation_config = _generation_config(network, tokenizer)
    return network, tokenizer


def tokenize_bart(
    tokenizer: Any, examples: Sequence[Example], settings: BartBaselineSettings
) -> Tokenized:
    """Rows of `input_ids` for the encoder and `labels` for the decoder."""
    inputs, cuts = _encoder_inputs(tokenizer, [example.prompt for example in examples], settings)
    rows = []
    for number, (ids, example) in enumerate(zip(inputs, examples, strict=True), 1):
        labels = _framed(tokenizer, text_ids(tokenizer, example.completion))
        if len(labels) > settings.max_length:
            raise InputError(f"row {number}: the completion is longer than max_length")
        rows.append({"input_ids": ids, "labels": labels})
    return Tokenized(rows, cuts)


def bart_loss(network: Any, rows: Sequence[Mapping[str, list[int]]]) -> tuple[torch.Tensor, int]:
    """The summed cross-entropy and the number of labels, for a mean over all workers' tokens."""

    def padded(sequences: list[list[int]], value: int) -> torch.Tensor:
        tensors = [torch.tensor(sequence) for sequence in sequences]
        return pad_sequence(tensors, batch_first=True, padding_value=value).to(device)

    device = next(network.parameters()).device
    config = getattr(network, "module", network).config
    inputs, labels = [row["input_ids"] for row in rows], [row["labels"] for row in rows]
    shifted = [[config.decoder_start_token_id, *row[:-1]] for row in labels]
    logits = network(
        input_ids=padded(inputs, config.pad_token_id),
        attention_mask=padded([[1] * len(row) for row in inputs], 0),
        decoder_input_ids=padded(shifted, config.pad_token_id),
        use_cache=False,
    ).logits
    loss = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1).float(), padded(labels, NO_LABEL).flatten(), reduction="sum"
    )
    return loss, sum(map(len, labels))


def complete_bart(
    network: Any,
    tokenizer: Any,
    prompts: Sequence[Prompt],
    model: BartBaselineSettings,
    settings: GenerationSettings,
    task: Task,
) -> Predictions[list[Completion]]:
    """Each prompt's completions, the likeliest first."""
    inputs, cuts = _encoder_inputs(tokenizer, prompts, model)
    config = _generation_config(
        network,
        tokenizer,
        max_new_tokens=min(settings.max_new_tokens or MAX_NEW_TOKENS[task], model.max_length - 1),
        num_beams=settings.candidates,
        num_return_sequences=settings.candidates,
    )
    return Predictions(decode(network.eval(), tokenizer, inputs, config, settings.batch_size), cuts)


def _generation_config(network: Any, tokenizer: Any, **options: Any) -> Any:
    start = network.config.decoder_start_token_id
    return plain_generation_config(tokenizer, decoder_start_token_id=start, **options)


def _encoder_inputs(
    tokenizer: Any, prompts: Sequence[Prompt], settings: BartBaselineSettings
) -> tuple[list[list[int]], int]:
    inputs, cuts = [], 0
    for number, prompt in enumerate(prompts, 1):
        with naming_row(number):
            ids, cut = fit_prompt(tokenizer, prompt, settings.max_length - 2)
        inputs.append(_framed(tokenizer, ids))
        cuts += cut
    return inputs, cuts


def _framed(tokenizer: Any, ids: list[int]) -> list[int]:
    return [tokenizer.bos_token_id, *ids, tokenizer.eos_token_id]
