"""Fine-tuning: (K+V+F)/3 in, with gold F, and the summary out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from torch import Tensor

from flap.errors import InputError
from flap.games.game import Game, Record
from flap.models.seq2seq.model import TableToText, load_for_training
from flap.models.seq2seq.tokenizer import PAD
from flap.summaries.cells.borrow import borrow, sentence_pool
from flap.summaries.cells.references import cast_of, stated
from flap.summaries.generator.drill import drill_lines
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.growth import grown_at, some_cells
from flap.summaries.generator.parts import part_tensors, without_parts, written
from flap.summaries.generator.passages import (
    Sentence,
    backed_sentences,
    in_digits,
    read_sentences,
    records_of,
    some_sentences,
    still_stated,
)
from flap.summaries.generator.table import Table
from flap.summaries.generator.targets import target_ids
from flap.summaries.generator.writing import Request, describe_dropped_rows, write
from flap.summaries.job import TrainSettings
from flap.summaries.scores import bleu

_Example = tuple[Table, Collection[Record], Sequence[str]]
"""A table, what F marks in it, and the sentences to write."""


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
        digits = settings.digits and codec.target == "text"
        self._train = [
            (game, labels, in_digits(game, text) if digits else text)
            for (game, labels), text in zip(train, targets, strict=True)
            if text
        ]
        self._sentences: list[list[Sentence]] = []
        if codec.target == "text" and (settings.backed_only or settings.growth):
            self._read_sentences()
        if not self._train:
            raise InputError("no training summary has a sentence that its table backs")
        self._valid = valid[: settings.validation_games]
        self._tables = [self._codec.encoder.table(game) for game, _, _ in self._train]
        fitted = [self._target(text) for _, _, text in self._train]
        self._cut = [
            len(text) - kept for (*_, text), (_, kept) in zip(self._train, fitted, strict=True)
        ]
        self.model = load_for_training(start, settings)
        # As in fairseq, an example counts with its longer side. A table counts whole even if only
        # its records are read, so that both kinds of model get the same batches.
        self.sizes = [
            max(table.length, len(ids))
            for table, (ids, _) in zip(self._tables, fitted, strict=True)
        ]
        self.validation_rows = len(self._valid)
        self._start, self._grown = self.model.bart.config.decoder_start_token_id, 1.0

    def notes(self) -> list[str]:
        """What didn't fit the model."""
        rows = describe_dropped_rows(self._codec, [game for game, _, _ in self._train])
        sentences = (
            f"{sum(map(bool, self._cut))} training summaries exceed {self._codec.positions:,}"
            f" positions. They lost their last sentences, {sum(self._cut)} in all."
        )
        return [*([rows] if rows else []), *([sentences] if any(self._cut) else [])]

    def pace(self, done: float) -> None:
        self._grown = grown_at(done, self._settings.growth)

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        encoder, filled = self._codec.encoder, []
        for index in examples:
            rng = Random(f"{self._seed} {epoch} {index}")
            for table, labels, text in self._examples(index, rng):
                shown = self._codec.shown(table, labels)
                drill = drill_lines(encoder, shown, self._settings.drill, self._start, rng)
                summary = written(self._start, self._target(text)[0])
                filled.append((self._codec.streams(table, labels), [summary, *drill]))
        batch = part_tensors(filled, encoder.token(PAD))
        return batch if self._settings.drill else without_parts(batch)

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[str]:
        requests = [self._valid[row] for row in rows]
        return write(model, self._codec, self._settings.validation, requests, self._decode_batch)

    def evaluate(self, predictions: Sequence[str]) -> dict[str, float]:
        return {"bleu": bleu([game.summary or "" for game, _ in self._valid], predictions)}

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_codec(self._codec, folder)

    def _read_sentences(self) -> None:
        """Note what each sentence states. With `backed_only`, gold F loses what the text loses."""
        train, self._train = self._train, []
        for game, labels, text in train:
            kept = every = read_sentences(game, text)
            if self._settings.backed_only:
                kept = backed_sentences(game, every, self._settings.words_per_record)
            if kept:
                gold = self._settings.records == "gold"
                labels = still_stated(labels, every, kept) if gold else labels
                self._train.append((game, labels, [each.text for each in kept]))
                self._sentences.append(kept)

    def _examples(self, index: int, rng: Random) -> Iterator[_Example]:
        """A game, or passages with small tables that take the same room."""
        if self._grown < 1:
            room = min(self.sizes[index], self._settings.batch_tokens)
            while room > 0:
                example = self._passage(index, rng)
                yield example
                room -= example[0].length
                index = rng.randrange(len(self._train))
            return
        game, labels, text = self._train[index]
        if self._codec.target == "cells":
            text, gold = self._cells_text(game, text, rng)
            labels = gold if self._settings.records == "gold" else labels
        yield self._tables[index], labels, text

    def _passage(self, index: int, rng: Random) -> _Example:
        every, (_, labels, _) = self._sentences[index], self._train[index]
        some = every if self._settings.whole_summaries else some_sentences(every, self._grown, rng)
        rows = some_cells(self._tables[index].rows, self._grown, rng, records_of(some))
        table = self._codec.encoder.of_rows(rows)
        return table, still_stated(labels, every, some), [each.text for each in some]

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
