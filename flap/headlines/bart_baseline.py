"""The paper's baseline: BART, or another encoder-decoder, on the same prompts and completions."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM

from flap.errors import InputError
from flap.headlines.settings import BartBaselineSettings
from flap.models.causal.generation import MAX_NEW_TOKENS, as_completions, beam_options, decode
from flap.models.causal.language_model import plain_generation_config
from flap.models.fast_decoding import load_fast_decoder
from flap.models.pretrained import check_model, dropouts_for, load_tokenizer, load_weights
from flap.models.prompts import Completed, Completion, Example, Prompt
from flap.models.settings import GenerationSettings, Subtask
from flap.models.tokenizing import (
    NO_LABEL,
    Tokenized,
    describe_cuts,
    fit_prompt,
    naming_row,
    text_ids,
)
from flap.store.pretrained import Pretrained

Row = Mapping[str, list[int]]


def load_bart(settings: BartBaselineSettings) -> tuple[Any, Any]:
    """The network and its tokenizer, without the checkpoint's decoding defaults."""
    model = Pretrained(settings.name, settings.revision)
    check_model(model, settings.max_length, encoder=True)
    tokenizer = load_tokenizer(settings.name, settings.revision)
    dropout = dropouts_for(model, settings.dropout, settings.attention_dropout)
    network = load_weights(AutoModelForSeq2SeqLM, settings.name, settings.revision, **dropout)
    network.generation_config = _generation_config(network, tokenizer)
    return network, tokenizer


def tokenize_bart(
    tokenizer: Any, examples: Sequence[Example], settings: BartBaselineSettings
) -> Tokenized:
    """Rows of `input_ids` for the encoder and `labels` for the decoder."""
    prompts = {number: example.prompt for number, example in enumerate(examples, 1)}
    inputs, cuts = _encoder_inputs(tokenizer, prompts, settings)
    rows = []
    for number, (ids, example) in enumerate(zip(inputs, examples, strict=True), 1):
        labels = _framed(tokenizer, text_ids(tokenizer, example.completion))
        if len(labels) > settings.max_length:
            raise InputError(f"row {number}: the completion is longer than max_length")
        rows.append({"input_ids": ids, "labels": labels})
    return Tokenized(rows, cuts)


class SummedLoss(nn.Module):
    """BART's cross-entropy as a sum, so that the loop can average over all workers' tokens."""

    def __init__(self, network: Any, label_smoothing: float) -> None:
        super().__init__()
        self.network, self.label_smoothing = network, label_smoothing

    def forward(self, labels: Tensor, **inputs: Tensor) -> Tensor:
        return nn.functional.cross_entropy(
            self.network(**inputs, use_cache=False).logits.flatten(0, 1).float(),
            labels.flatten(),
            reduction="sum",
            label_smoothing=self.label_smoothing if self.training else 0,
        )


class BartTraining:
    """The baseline as a task of the training loop. As in SFT, the last step is kept."""

    goal = None

    def __init__(
        self, train: Sequence[Example], held_out: Sequence[Example], settings: BartBaselineSettings
    ) -> None:
        network, self.tokenizer = load_bart(settings)
        if settings.frozen_layers is not None:
            _freeze(network, settings.frozen_layers)
        self.model = SummedLoss(network, settings.label_smoothing)
        self._config = network.config
        self._train = tokenize_bart(self.tokenizer, train, settings)
        self._held_out = tokenize_bart(self.tokenizer, held_out, settings).rows
        self.sizes = [max(map(len, row.values())) for row in self._train.rows]
        self.validation_rows = len(self._held_out)

    def notes(self) -> list[str]:
        cuts = self._train.cut_articles
        return [describe_cuts(cuts, len(self.sizes))] if cuts else []

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        return self._tensors([self._train.rows[index] for index in examples])

    @torch.no_grad()
    def predict(self, model: SummedLoss, rows: Sequence[int]) -> list[tuple[float, int]]:
        """Each held-out row's loss and number of labels."""
        losses = []
        for row in rows:
            tensors = self._tensors([self._held_out[row]])
            loss = model(**{name: ids.to(model.network.device) for name, ids in tensors.items()})
            losses.append((loss.item(), tensors["labels"].numel()))
        return losses

    def evaluate(self, predictions: Sequence[tuple[float, int]]) -> dict[str, float]:
        losses, labels = zip(*predictions, strict=True)
        return {"loss": sum(losses) / sum(labels)}

    def save(self, model: SummedLoss, folder: Path) -> None:
        model.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _tensors(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        def padded(sequences: list[list[int]], value: int) -> Tensor:
            tensors = [torch.tensor(sequence) for sequence in sequences]
            return pad_sequence(tensors, batch_first=True, padding_value=value)

        inputs, labels = [row["input_ids"] for row in rows], [row["labels"] for row in rows]
        shifted = [[self._config.decoder_start_token_id, *row[:-1]] for row in labels]
        return {
            "input_ids": padded(inputs, self._config.pad_token_id),
            "attention_mask": padded([[1] * len(row) for row in inputs], 0),
            "decoder_input_ids": padded(shifted, self._config.pad_token_id),
            "labels": padded(labels, NO_LABEL),
        }


def complete_bart(
    network: Any,
    tokenizer: Any,
    model: BartBaselineSettings,
    settings: GenerationSettings,
    task: Subtask,
    batch: Mapping[int, Prompt],
) -> Completed:
    inputs, cuts = _encoder_inputs(tokenizer, batch, model)
    limit = _most_new_tokens(model, settings, task)
    config = _generation_config(network, tokenizer, max_new_tokens=limit, **beam_options(settings))
    written = decode(network.eval(), tokenizer, inputs, config)
    return Completed(_on_lines(tokenizer, task, written), cuts)


def load_fast_bart(
    model: BartBaselineSettings, settings: GenerationSettings, task: Subtask
) -> Callable[[Mapping[int, Prompt]], Completed]:
    """`complete_bart` on CTranslate2, for a model in a folder."""
    source, tokenizer = Pretrained(model.name), load_tokenizer(model.name)
    end = tokenizer.eos_token_id
    decode_ids = load_fast_decoder(source, None, lambda: load_bart(model)[0], end, settings)

    def complete_batch(batch: Mapping[int, Prompt]) -> Completed:
        inputs, cuts = _encoder_inputs(tokenizer, batch, model)
        written = decode_ids(inputs, _most_new_tokens(model, settings, task))
        return Completed(_on_lines(tokenizer, task, as_completions(tokenizer, written)), cuts)

    return complete_batch


def _freeze(network: Any, count: int) -> None:
    """All that lies below the encoder's other layers, so that no gradient has to go there."""
    encoder = network.get_encoder()
    layers = next(each for each in encoder.modules() if isinstance(each, nn.ModuleList))
    if count > len(layers):
        raise InputError(f"bart.frozen_layers: the encoder has only {len(layers)}")
    for part in encoder, network.get_input_embeddings(), network.get_output_embeddings():
        part.requires_grad_(False)
    layers[count:].requires_grad_(True)


def _most_new_tokens(
    model: BartBaselineSettings, settings: GenerationSettings, task: Subtask
) -> int:
    return min(settings.max_new_tokens or MAX_NEW_TOKENS[task], model.max_length - 1)


def _on_lines(
    tokenizer: Any, task: Subtask, rows: list[list[Completion]]
) -> list[list[Completion]]:
    """T5 has no line break, and an answer is read from the start of a line."""
    if task != "fill" or "\n" in tokenizer.decode(text_ids(tokenizer, "a\nb")):
        return rows
    starts = re.compile(r" (?=(CALCULATION|ANSWER):)")
    return [[replace(each, text=starts.sub("\n", each.text)) for each in beams] for beams in rows]


def _generation_config(network: Any, tokenizer: Any, **options: Any) -> Any:
    start = network.config.decoder_start_token_id
    return plain_generation_config(tokenizer, decoder_start_token_id=start, **options)


def _encoder_inputs(
    tokenizer: Any, prompts: Mapping[int, Prompt], settings: BartBaselineSettings
) -> tuple[list[list[int]], int]:
    inputs, cuts = [], 0
    for number, prompt in prompts.items():
        with naming_row(number):
            ids, cut = fit_prompt(tokenizer, prompt, settings.max_length - 2)
        inputs.append(_framed(tokenizer, ids))
        cuts += cut
    return inputs, cuts


def _framed(tokenizer: Any, ids: list[int]) -> list[int]:
    """T5 has no first token, and spells its last among its ordinary pieces too."""
    first, last = tokenizer.bos_token_id, tokenizer.eos_token_id
    return [first] * (first is not None) + [each for each in ids if each != last] + [last]
