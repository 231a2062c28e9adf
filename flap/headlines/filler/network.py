"""The encoder. One pass over an excerpt scores every candidate, as a span at each of its places."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForTokenClassification

from flap.headlines.filler.excerpts import HEADS, Excerpt
from flap.headlines.ranker.calibration import Floats
from flap.headlines.settings import FillerSettings
from flap.models.pretrained import dropouts_for, load_weights, without_warnings
from flap.store.pretrained import Pretrained

# The encoder adds to this share of the trees' logit. With all of it, too few rows would have a loss.
_TREES_SHARE = 0.5
# A model that answers questions is too sure of itself on a headline.
_ANSWER_HEAD_SHARE = 0.25
_ABSENT = -1e4
_BATCH = 16


@dataclass(frozen=True)
class Doubt:
    """A blank that the trees are unsure of, with their logit for each candidate in the excerpt."""

    excerpt: Excerpt
    logits: Floats


class Reader(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, labels: Tensor, **inputs: Tensor) -> Tensor:
        """The loss of choosing among each row's candidates, summed over the rows."""
        return nn.functional.nll_loss(self.log_chances(**inputs), labels, reduction="sum")

    def log_chances(self, spans: Tensor, logits: Tensor, **text: Tensor) -> Tensor:
        if getattr(self.encoder.config, "type_vocab_size", 0) < 2:
            del text["token_type_ids"]
        edges = self.encoder(**text).logits.float().unflatten(-1, (len(HEADS), 2))
        head, first, last = spans.clamp(min=0).unbind(-1)
        row = torch.arange(len(spans), device=spans.device)[:, None, None]
        scores = edges[row, first, head, 0] + edges[row, last, head, 1]
        best = scores.masked_fill(spans[..., 0] < 0, _ABSENT).logsumexp(-1)
        return (best + _TREES_SHARE * logits.float()).log_softmax(-1)

    def tensors(self, doubts: Sequence[Doubt]) -> dict[str, Tensor]:
        def padded(rows: Sequence[Any], value: int = 0) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], True, value)

        excerpts = [each.excerpt for each in doubts]
        logits = padded([each.logits.astype(np.float32) for each in doubts])
        most = max(len(own) for each in excerpts for own in each.spans)
        spans = torch.full((*logits.shape, most, 3), -1, device=logits.device)
        for row, each in enumerate(excerpts):
            for candidate, own in enumerate(each.spans):
                spans[row, candidate, : len(own)] = torch.tensor(own)
        return {
            "input_ids": padded([each.ids for each in excerpts], self.encoder.config.pad_token_id),
            "token_type_ids": padded([each.segments for each in excerpts]),
            "attention_mask": padded([[1] * len(each.ids) for each in excerpts]),
            "spans": spans,
            "logits": logits,
        }

    @torch.no_grad()
    def evidence(self, doubts: Sequence[Doubt]) -> list[Floats]:
        """For each candidate, the trees' logit and the encoder's."""
        found = []
        for start in range(0, len(doubts), _BATCH):
            batch = doubts[start : start + _BATCH]
            inputs = {name: each.to(self.encoder.device) for name, each in self.tensors(batch).items()}
            for doubt, own in zip(batch, self.log_chances(**inputs).tolist(), strict=True):
                found.append(np.column_stack([doubt.logits, own[: len(doubt.logits)]]))
        return found


def new_reader(settings: FillerSettings, seed: int) -> Reader:
    source = Pretrained(settings.name, settings.revision)
    options: dict[str, Any] = dropouts_for(source, settings.dropout, settings.attention_dropout)
    options |= {"num_labels": 2 * len(HEADS), "ignore_mismatched_sizes": True}
    torch.manual_seed(seed)
    with without_warnings():  # Of the new head.
        encoder = load_weights(AutoModelForTokenClassification, source.name, source.revision, **options)
    if not settings.pretrained:
        encoder = AutoModelForTokenClassification.from_config(encoder.config)
    elif (answering := _answer_head(source.fetch())) is not None:
        encoder.classifier.weight.data = _ANSWER_HEAD_SHARE * answering.repeat(len(HEADS), 1)
    # Half of a small model's weights, of which a few thousand rows would move very few.
    encoder.base_model.embeddings.requires_grad_(False)
    return Reader(encoder.float())


def _answer_head(folder: Path) -> Tensor | None:
    """The weights with which a model that answers questions marks an answer's start and end."""
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as stored:
            if "qa_outputs.weight" in stored.keys():  # noqa: SIM118
                return stored.get_tensor("qa_outputs.weight")
    return None
