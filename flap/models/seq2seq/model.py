"""BART whose encoder reads the mean of several sequences' embeddings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import BartConfig, BartForConditionalGeneration, GenerationConfig
from transformers.utils import logging

from flap.config.settings import Optimization
from flap.errors import InputError
from flap.models.attention import avoid_cudnn_attention
from flap.models.seq2seq.mixing import MAX_POSITIONS, Streams
from flap.models.seq2seq.settings import StartingModel, TableTraining
from flap.models.seq2seq.unpadded import COMMON, PADDING, Layout, mixed, unpadded_logits
from flap.store.files import read_json

IGNORED_LABEL = nn.CrossEntropyLoss().ignore_index
# Stages run as threads, which share torch's random generator.
_SEEDED = Lock()

logging.disable_progress_bar()


class TableToText(nn.Module):
    def __init__(self, bart: Any, label_smoothing: float = 0.0) -> None:
        super().__init__()
        self.bart = bart
        self.label_smoothing = label_smoothing

    def encode(self, streams: Tensor, mask: Tensor) -> Any:
        """`streams` is batch by stream by position: (K+V)/2 for two, and (K+V+F)/3 for three."""
        encoder = self.bart.get_encoder()
        return encoder(inputs_embeds=mixed(encoder.embed_tokens(streams)), attention_mask=mask)

    def logits(self, streams: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        return self.bart(
            encoder_outputs=self.encode(streams, mask),
            attention_mask=mask,
            decoder_input_ids=self.bart.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits

    def forward(
        self,
        streams: Tensor,
        mask: Tensor,
        labels: Tensor,
        source_parts: Tensor | None = None,
        target_parts: Tensor | None = None,
        previous: Tensor | None = None,
    ) -> Tensor:
        """The loss, summed over the labelled tokens. `Layout` says what parts are."""
        config = self.bart.config
        drops_layers = config.encoder_layerdrop or config.decoder_layerdrop
        if source_parts is None and streams.device.type == "cpu" and not drops_layers:
            ahead = (labels != IGNORED_LABEL).flip(1).cumsum(dim=1).flip(1)
            ahead[:, 0] = 1  # A row without labels must still give every weight a gradient.
            source_parts = torch.where(mask.bool(), COMMON, PADDING)
            target_parts = torch.where(ahead > 0, COMMON, PADDING)
        if source_parts is None or target_parts is None:
            logits, labels = self.logits(streams, mask, labels).flatten(end_dim=1), labels.flatten()
        else:
            source, target = Layout(source_parts), Layout(target_parts)
            logits = unpadded_logits(self.bart, streams, source, labels, target, previous)
            labels = labels[target.real]
        return nn.functional.cross_entropy(
            logits.float(), labels, reduction="sum", label_smoothing=self.label_smoothing
        )


def load_for_training(folder: Path, settings: TableTraining) -> TableToText:
    bart = load_bart(folder, settings)
    if settings.freeze_feed_forward:
        for layer in (*bart.get_encoder().layers, *bart.get_decoder().layers):
            layer.fc1.requires_grad_(False)
            layer.fc2.requires_grad_(False)
    if settings.freeze_encoder_layers:
        bart.get_encoder().layers[: settings.freeze_encoder_layers].requires_grad_(False)
        for stack in bart.get_encoder(), bart.get_decoder():
            for module in stack.embed_tokens, stack.embed_positions, stack.layernorm_embedding:
                module.requires_grad_(False)
    return TableToText(bart, settings.label_smoothing)


def input_tensors(inputs: Sequence[Streams], pad: int) -> dict[str, Tensor]:
    by_position = [torch.tensor(streams).T for streams in inputs]
    padded = nn.utils.rnn.pad_sequence(by_position, batch_first=True, padding_value=pad)
    return {"streams": padded.transpose(1, 2), "mask": padded[:, :, 0] != pad}


def label_tensor(targets: Sequence[Sequence[int]], padding: int = IGNORED_LABEL) -> Tensor:
    rows = [torch.tensor(target) for target in targets]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with _SEEDED, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def new_bart(settings: StartingModel, vocabulary: int) -> Any:
    config = BartConfig(
        vocab_size=vocabulary,
        d_model=settings.width,
        encoder_layers=settings.encoder_layers,
        decoder_layers=settings.decoder_layers,
        encoder_attention_heads=settings.heads,
        decoder_attention_heads=settings.heads,
        encoder_ffn_dim=4 * settings.width,
        decoder_ffn_dim=4 * settings.width,
        max_position_embeddings=MAX_POSITIONS,
        # BART's 0.02 suits a width of 768 and more. A narrow model learns slowly from it.
        init_std=max(0.02, 0.5 * settings.width**-0.5),
    )
    return BartForConditionalGeneration(config)


def load_bart(folder: Path, training: Optimization | None = None) -> Any:
    avoid_cudnn_attention()
    config = read_json(folder / "config.json")
    if not isinstance(config, dict) or config.get("model_type") != "bart":
        raise InputError(f"{folder}: not a BART model")
    dropouts: dict[str, Any] = {}
    if training:
        dropouts = {
            "dropout": training.dropout,
            "attention_dropout": training.attention_dropout,
            "activation_dropout": 0.0,
        }
    try:
        loaded: Any = BartForConditionalGeneration.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **dropouts
        )
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{folder}: the weights can't be read ({error})") from None
    bart, outcome = loaded
    if missing := sorted(outcome["missing_keys"]):
        raise InputError(f"{folder}: {len(missing)} weights are missing, such as {missing[0]}")
    # A checkpoint brings decoding defaults of its own: beams, a trigram ban, a forced first token.
    bart.generation_config = GenerationConfig(
        decoder_start_token_id=bart.config.decoder_start_token_id,
        eos_token_id=bart.config.eos_token_id,
        pad_token_id=bart.config.pad_token_id,
    )
    return bart.eval()


def load_for_decoding(folder: Path, device: str, threads: int) -> TableToText:
    torch.set_num_threads(threads)
    return TableToText(load_bart(folder)).to(device).eval()
