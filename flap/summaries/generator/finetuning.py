"""Fine-tuning: (K+V+F)/3 in, with gold F, and the summary out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from torch import Tensor

from flap.config.summaries import TrainSettings
from flap.errors import InputError
from flap.games.game import Game, Record
from flap.summaries.cells.borrow import borrow, sentence_pool
from flap.summaries.cells.references import cast_of, stated
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.model import TableToText, input_tensors, label_tensor, load_bart
from flap.summaries.generator.table import Streams
from flap.summaries.generator.targets import target_ids
from flap.summaries.generator.vocabulary import PAD, token_id
from flap.summaries.generator.writing import Request, describe_dropped_rows, write
from flap.summaries.scores import bleu


class Finetuning:
    goal = "bleu"

    def __init__(
        self,
        start: Path,
        train: Sequence[Request],
        targets: Sequence[Sequence[str]],
        valid: Sequence[Request],
        settings: TrainSettings,
        seed: int,
        decode_batch: int,
    ) -> None:
        codec = load_codec(start)
        self._pool = sentence_pool(targets) if codec.target == "cells" else {}
        sentences = {
            subject: sorted({" ".join(words) for words in choices.sentences})
            for subject, choices in self._pool.items()
        }
        self._codec = replace(
            codec,
            indication=settings.indication,
            sentences=sentences,
            records_only=settings.input == "records",
        )
        self._settings, self._seed, self._decode_batch = settings, seed, decode_batch
        self._train = [
            (game, labels, text)
            for (game, labels), text in zip(train, targets, strict=True)
            if text
        ]
        if not self._train:
            raise InputError("no training summary has a sentence that its table backs")
        self._valid = valid[: settings.validation_games]
        self._tables = [self._codec.encoder.table(game) for game, _, _ in self._train]
        fitted = [self._target(text) for _, _, text in self._train]
        self._cut = [
            len(text) - kept for (*_, text), (_, kept) in zip(self._train, fitted, strict=True)
        ]
        self.model = TableToText(load_bart(start, settings), settings.label_smoothing)
        # As in fairseq, an example counts with its longer side. A table counts whole even if only
        # its records are read, so that both kinds of model get the same batches.
        self.sizes = [
            max(table.length, len(ids))
            for table, (ids, _) in zip(self._tables, fitted, strict=True)
        ]
        self.validation_rows = len(self._valid)

    def notes(self) -> list[str]:
        """What didn't fit the model."""
        rows = describe_dropped_rows(self._codec, [game for game, _, _ in self._train])
        sentences = (
            f"{sum(map(bool, self._cut))} training summaries exceed {self._codec.positions:,}"
            f" positions. They lost their last sentences, {sum(self._cut)} in all."
        )
        return [*([rows] if rows else []), *([sentences] if any(self._cut) else [])]

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        inputs, targets = zip(*(self._example(index, epoch) for index in examples), strict=True)
        pad = token_id(self._codec.tokenizer, PAD)
        return {**input_tensors(inputs, pad), "labels": label_tensor(targets)}

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[str]:
        requests = [self._valid[row] for row in rows]
        size, settings = self._decode_batch, self._settings.validation
        return [
            text
            for start in range(0, len(requests), size)
            for text in write(model, self._codec, settings, requests[start : start + size])
        ]

    def evaluate(self, predictions: Sequence[str]) -> dict[str, float]:
        return {"bleu": bleu([game.summary or "" for game, _ in self._valid], predictions)}

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_codec(self._codec, folder)

    def _example(self, index: int, epoch: int) -> tuple[Streams, list[int]]:
        game, labels, text = self._train[index]
        if self._codec.target == "cells":
            text, gold = self._cells_text(game, text, Random(f"{self._seed} {epoch} {index}"))
            labels = gold if self._settings.records == "gold" else labels
        return self._codec.streams(self._tables[index], labels), self._target(text)[0]

    def _cells_text(
        self, game: Game, text: Sequence[str], rng: Random
    ) -> tuple[Sequence[str], list[Record]]:
        """Gold F is what the target states, which is less than the whole summary did."""
        cast = cast_of(game)
        if self._settings.borrow:
            text = borrow(cast, text, self._pool, self._settings.borrow, rng)
        return text, stated(cast, " ".join(text).split())

    def _target(self, text: Sequence[str]) -> tuple[list[int], int]:
        return target_ids(self._codec.tokenizer, text, self._codec.positions)
