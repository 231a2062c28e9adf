"""Numerical pretraining: (K+V)/2 of a table and a question in, and the answer out.

The table takes nearly all the time, so several questions can share one encoding of it. The table
then sees none of them, and each question and its answer see only the table and each other.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from flap.config.settings import Search
from flap.games.game import Game
from flap.models.decode_batches import decode_in_batches, decoding_bytes
from flap.models.questions import MOST_ROWS, QUESTION_TYPES, Question
from flap.models.seq2seq.model import TableToText, load_for_training
from flap.models.seq2seq.tokenizer import EOS, PAD
from flap.models.seq2seq.unpadded import Layout, unpadded_logits
from flap.summaries.generator.asking import (
    accuracy_by_type,
    query_room,
    question_tables,
    validation_question,
)
from flap.summaries.generator.drill import drill_lines
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.growth import grown_at, grown_count, some_cells
from flap.summaries.generator.parts import Part, part_tensors, without_parts, written
from flap.summaries.generator.search import search
from flap.summaries.generator.table import Table
from flap.summaries.generator.vocabulary import key_token, unwritable_ids
from flap.summaries.job import PretrainSettings
from flap.summaries.questions import askable, sample_question

# The smallest table gets this many times fewer questions than a whole one.
_FEWER_QUESTIONS = 5


class Pretraining:
    """Questions are sampled from the seed when they are needed, and never stored."""

    goal = None

    def __init__(
        self,
        start: Path,
        train: Sequence[Game],
        valid: Sequence[Game],
        settings: PretrainSettings,
        seed: int,
        decode_batch: int,
    ) -> None:
        self._codec = load_codec(start)
        self._encoder = encoder = self._codec.encoder
        self._settings, self._seed, self._decode_batch = settings, seed, decode_batch
        self._train = question_tables(encoder, train, "train")
        self._valid = question_tables(encoder, valid, "valid")
        self.model = load_for_training(start, settings)
        self._start = self.model.bart.config.decoder_start_token_id
        self._shared = settings.questions_per_encoding > 1 or settings.drill or encoder.row_names
        self._grown = 1.0
        full, rest = divmod(settings.questions_per_table, settings.questions_per_encoding)
        self._counts = [settings.questions_per_encoding] * full + [rest] * bool(rest)
        rooms = [(table.length, self._room(table)) for table in self._train]
        self.sizes = [length + count * room for count in self._counts for length, room in rooms]
        self.validation_rows = settings.validation_questions * len(QUESTION_TYPES)

    def notes(self) -> list[str]:
        dropped = sum(table.dropped_rows for table in self._train)
        return [f"{dropped} rows were dropped to make room for questions."] if dropped else []

    def pace(self, done: float) -> None:
        self._grown = grown_at(done, self._settings.growth)

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        filled = []
        for index in examples:
            rng = Random(f"{self._seed} {epoch} {index}")
            for table, count in self._tables(index, rng):
                players = table.players
                parts = [
                    self._part(sample_question(players, rng.choice(QUESTION_TYPES), rng))
                    for _ in range(count)
                ]
                drill = drill_lines(self._encoder, table, self._settings.drill, self._start, rng)
                filled.append((table, parts + drill))
        return self._tensors(filled)

    def tensors(self, asked: Sequence[tuple[Table, Sequence[Question]]]) -> dict[str, Tensor]:
        """Each table once, followed by its questions. The answers follow one another too."""
        return self._tensors([(table, list(map(self._part, each))) for table, each in asked])

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[bool]:
        """Whether each answer is exactly right."""
        check = partial(self._check_shared if self._shared else self._check, model)
        asked = [validation_question(self._valid, row) for row in rows]
        row_bytes = decoding_bytes(model.bart.config, self._codec.positions, written=0, beams=1)
        return decode_in_batches(check, asked, model.bart.device, row_bytes, self._decode_batch)

    def evaluate(self, predictions: Sequence[bool]) -> dict[str, float]:
        return accuracy_by_type(predictions)

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_codec(self._codec, folder)

    def _tables(self, index: int, rng: Random) -> Iterator[tuple[Table, int]]:
        """An example's table and its number of questions, or small ones that take the same room."""
        turn, number = divmod(index, len(self._train))
        table, count = self._train[number], self._counts[turn]
        if self._grown == 1:
            yield table, count
            return
        count = grown_count(math.ceil(count / _FEWER_QUESTIONS), count, self._grown)
        room = min(self.sizes[index], self._settings.batch_tokens)
        while room > 0:
            small = self._encoder.of_rows(some_cells(table.rows, self._grown, rng))
            # In a table with gaps, the cells that were drawn may allow no question.
            small = small if askable(small.players) else table
            yield small, count
            room -= small.length + count * self._room(small)
            table = rng.choice(self._train)

    def _room(self, table: Table) -> int:
        brief = self._settings.brief_questions
        return 1 + MOST_ROWS if brief else query_room(self._encoder, table)

    def _part(self, question: Question) -> Part:
        encoder = self._encoder
        # A question in cells has no token for its type alone, so the answer starts from that.
        start = encoder.token(key_token(question.kind)) if encoder.row_names else self._start
        answer = [*encoder.pieces(question.answer), encoder.token(EOS)]
        return written(start, answer, encoder.question(question, self._settings.brief_questions))

    def _tensors(self, filled: Sequence[tuple[Table, Sequence[Part]]]) -> dict[str, Tensor]:
        examples = [(self._encoder.streams(table, None), parts) for table, parts in filled]
        batch = part_tensors(examples, self._encoder.token(PAD))
        return batch if self._shared else without_parts(batch)

    def _check(self, model: TableToText, asked: Sequence[tuple[Table, Question]]) -> list[bool]:
        inputs = [self._encoder.with_question(*each) for each in asked]
        answers = [self._encoder.pieces(question.answer) for _, question in asked]
        greedy = Search(min_length=0, max_length=max(map(len, answers)) + 1, block_ngrams=0)
        outputs = search(model, self._codec, inputs, greedy)
        return [output == answer for output, answer in zip(outputs, answers, strict=True)]

    @torch.no_grad()
    def _check_shared(
        self, model: TableToText, asked: Sequence[tuple[Table, Question]]
    ) -> list[bool]:
        """Greedy search writes an answer exactly if each of its tokens wins after those before."""
        groups = [list(group) for _, group in groupby(asked, key=lambda each: id(each[0]))]
        tensors = self.tensors([(group[0][0], [each for _, each in group]) for group in groups])
        batch = {name: tensor.to(model.bart.device) for name, tensor in tensors.items()}
        source, target = Layout(batch["source_parts"]), Layout(batch["target_parts"])
        labels = batch["labels"]
        logits = unpadded_logits(
            model.bart, batch["streams"], source, labels, target, batch["previous"]
        )
        logits[:, unwritable_ids(self._codec.tokenizer)] = -torch.inf
        wins = logits.argmax(dim=1) == labels[target.real]
        lengths = [len(self._part(question).labels) for _, question in asked]
        return [bool(each.all()) for each in wins.split(lengths)]
