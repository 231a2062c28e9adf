"""An encoder-decoder as a task of the training loop: learning texts, then preferences."""

import copy
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from flap.models.seq2seq.model import IGNORED_LABEL, label_tensor
from flap.models.writer.codec import load_codec
from flap.models.writer.network import Writer, load_writer, source_tensors
from flap.models.writer.search import search_with_transformers
from flap.models.writer.settings import Preference, WriterSearch, WriterTraining
from flap.models.writer.sources import Example, Scorer

_VALIDATED_AT_ONCE = 32


class Supervised:
    def __init__(
        self,
        start: Path,
        train: Sequence[Example],
        valid: Sequence[Example],
        settings: WriterTraining,
        score: Scorer,
        goal: str | None,
    ) -> None:
        self._whole = load_codec(start)
        self.codec = codec = self._whole.limited(settings.max_source, settings.max_text)
        self.writer = load_writer(start, codec.frame, settings)
        self.writer.label_smoothing = settings.label_smoothing
        if settings.freeze_embeddings:
            network = self.writer.network
            for words in network.get_input_embeddings(), network.get_output_embeddings():
                words.requires_grad_(False)
        self.model: nn.Module = self.writer
        self.sources = [codec.source(example.source) for example in train]
        self.targets = [codec.target(example.text) for example in train]
        pairs = zip(self.sources, self.targets, strict=True)
        self.sizes = [max(len(source.values), len(target)) for source, target in pairs]
        self._valid, self._score, self.goal = valid, score, goal
        self.validation_rows = len(valid)

    def notes(self) -> list[str]:
        frame, count = self.codec.frame, len(self.sizes)
        cut = {
            f"Inputs cut to {frame.max_source:,} tokens, by the selector's scores": sum(
                source.was_cut for source in self.sources
            ),
            f"Texts cut to {frame.max_text:,} tokens": sum(
                target[-1] != frame.end for target in self.targets
            ),
        }
        return [f"{what}: {number:,} of {count:,}." for what, number in cut.items() if number]

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        inputs = source_tensors([self.sources[index] for index in examples], self.codec.frame.pad)
        return {**inputs, "labels": label_tensor([self.targets[index] for index in examples])}

    def predict(self, model: Writer, rows: Sequence[int]) -> list[str]:
        longest = max(len(self.codec.target(example.text)) for example in self._valid)
        greedy = WriterSearch(beams=1, max_length=min(longest + 8, self.codec.frame.max_text))
        sources = [self.codec.source(self._valid[row].source) for row in rows]
        return [
            found[0].text
            for start in range(0, len(rows), _VALIDATED_AT_ONCE)
            for found in search_with_transformers(
                model, self.codec, sources[start : start + _VALIDATED_AT_ONCE], greedy
            )
        ]

    def evaluate(self, predictions: Sequence[str]) -> dict[str, float]:
        return self._score(self._valid, predictions)

    def save(self, model: Writer, folder: Path) -> None:
        model.save(folder)
        # Only a model that is picked by a score is written with, and so held to its limits.
        (self.codec if self.goal else self._whole).save(folder)


class PreferenceLoss(nn.Module):
    """DPO's loss, summed over the pairs. A batch has the chosen rows, then the rejected ones."""

    def __init__(self, writer: Writer, beta: float) -> None:
        super().__init__()
        self.writer, self.beta = writer, beta

    def forward(self, labels: Tensor, **batch: Tensor) -> Tensor:
        """`labels` has one a pair, so that the loop averages over pairs."""
        losses = -nn.functional.logsigmoid(self.margins(**batch))
        return (losses * (labels != IGNORED_LABEL)).sum()

    def margins(self, texts: Tensor, reference: Tensor, **sources: Tensor) -> Tensor:
        chosen, rejected = (reference - self.writer.losses(**sources, labels=texts)).chunk(2)
        return self.beta * (chosen - rejected)


class Preferring:
    """The last step is kept. Its score is the share of training pairs that it ranks rightly."""

    goal = None

    def __init__(
        self, start: Path, pairs: Sequence[Example], settings: Preference, device: str
    ) -> None:
        both = [*pairs, *(pair._replace(text=pair.rejected) for pair in pairs)]
        self._texts = Supervised(start, both, (), settings, lambda *_: {}, None)
        self._texts.writer.label_smoothing = 0
        self._reference = copy.deepcopy(self._texts.writer).requires_grad_(False).to(device)
        self._device, self._count = device, len(pairs)
        self.model = PreferenceLoss(self._texts.writer, settings.beta)
        self.sizes = [2 * size for size in self._texts.sizes[: len(pairs)]]
        self.validation_rows = min(len(pairs), settings.validation_examples or len(pairs))

    def notes(self) -> list[str]:
        return []

    @torch.no_grad()
    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        rows = self._texts.batch([*examples, *(index + self._count for index in examples)], epoch)
        rows = {name: tensor.to(self._device) for name, tensor in rows.items()}
        reference = self._reference.losses(**rows)
        texts = rows.pop("labels")
        return {
            **rows,
            "texts": texts,
            "reference": reference,
            "labels": texts.new_zeros(len(examples)),
        }

    @torch.no_grad()
    def predict(self, model: PreferenceLoss, rows: Sequence[int]) -> list[bool]:
        batches = (self.batch([row], 0) for row in rows)
        return [
            bool(model.margins(**{k: v for k, v in batch.items() if k != "labels"}) > 0)
            for batch in batches
        ]

    def evaluate(self, predictions: Sequence[bool]) -> dict[str, float]:
        return {"reward_accuracy": fmean(predictions)}

    def save(self, model: PreferenceLoss, folder: Path) -> None:
        self._texts.save(model.writer, folder)
