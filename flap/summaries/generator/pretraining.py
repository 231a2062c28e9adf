"""Numerical pretraining: (K+V)/2 of a table and a question in, and the answer out.

The table takes nearly all the time, so several questions can share one encoding of it. The table
then sees none of them, and each question and its answer see only the table and each other.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from flap.config.settings import Search
from flap.config.summaries import PretrainSettings
from flap.errors import InputError
from flap.games.game import Game
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.model import TableToText, input_tensors, label_tensor, load_bart
from flap.summaries.generator.search import search
from flap.summaries.generator.table import Table
from flap.summaries.generator.unpadded import COMMON, PADDING, Layout, unpadded_logits
from flap.summaries.generator.vocabulary import EOS, PAD, pieces, token_id, unwritable_ids
from flap.summaries.questions import (
    MOST_PLAYERS,
    QUESTION_TYPES,
    Question,
    askable,
    sample_question,
)

# A question's row mark, type, attribute and threshold, and a comma after each name.
_QUERY_BESIDE_NAMES = 8 + 2 * MOST_PLAYERS
_NO_TABLE = Table([], 0, 0)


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
        self._seed, self._decode_batch = seed, decode_batch
        self._train, self._valid = self._tables(train, "train"), self._tables(valid, "valid")
        self.model = TableToText(load_bart(start, settings), settings.label_smoothing)
        self._shared = settings.questions_per_encoding > 1
        full, rest = divmod(settings.questions_per_table, settings.questions_per_encoding)
        self._counts = [settings.questions_per_encoding] * full + [rest] * bool(rest)
        rooms = [(table.length, self._query_room(table)) for table in self._train]
        self.sizes = [length + count * room for count in self._counts for length, room in rooms]
        self.validation_rows = settings.validation_questions * len(QUESTION_TYPES)

    def notes(self) -> list[str]:
        dropped = sum(table.dropped_rows for table in self._train)
        return [f"{dropped} rows were dropped to make room for questions."] if dropped else []

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        asked = []
        for index in examples:
            rng = Random(f"{self._seed} {epoch} {index}")
            turn, number = divmod(index, len(self._train))
            table = self._train[number]
            questions = [
                sample_question(table.players, rng.choice(QUESTION_TYPES), rng)
                for _ in range(self._counts[turn])
            ]
            asked.append((table, questions))
        return self.tensors(asked)

    def tensors(self, asked: Sequence[tuple[Table, Sequence[Question]]]) -> dict[str, Tensor]:
        """Each table once, followed by its questions. The answers follow one another too."""
        tokenizer, encoder = self._codec.tokenizer, self._codec.encoder
        inputs, labels, source_parts, target_parts = [], [], [], []
        for table, questions in asked:
            streams, source = encoder.streams(table, None), [COMMON] * table.length
            answers: list[int] = []
            target: list[int] = []
            for part, question in enumerate(questions, 1):
                query = encoder.with_question(_NO_TABLE, question)
                streams = [own + more for own, more in zip(streams, query, strict=True)]
                answer = [*pieces(tokenizer, question.answer), token_id(tokenizer, EOS)]
                answers += answer
                source += [part] * len(query[0])
                target += [part] * len(answer)
            inputs.append(streams)
            labels.append(answers)
            source_parts.append(source)
            target_parts.append(target)
        batch = {**input_tensors(inputs, token_id(tokenizer, PAD)), "labels": label_tensor(labels)}
        if self._shared:
            batch["source_parts"] = label_tensor(source_parts, PADDING)
            batch["target_parts"] = label_tensor(target_parts, PADDING)
        return batch

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[bool]:
        """Whether each answer is exactly right."""
        check, size = self._check_shared if self._shared else self._check, self._decode_batch
        asked = list(map(self._validation_question, rows))
        return [
            right
            for start in range(0, len(asked), size)
            for right in check(model, asked[start : start + size])
        ]

    def evaluate(self, predictions: Sequence[bool]) -> dict[str, float]:
        return {
            kind: 100 * fmean(predictions[number :: len(QUESTION_TYPES)])
            for number, kind in enumerate(QUESTION_TYPES)
        }

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_codec(self._codec, folder)

    def _validation_question(self, row: int) -> tuple[Table, Question]:
        number, kind = divmod(row, len(QUESTION_TYPES))
        table, rng = self._valid[number % len(self._valid)], Random(f"validation {row}")
        return table, sample_question(table.players, QUESTION_TYPES[kind], rng)

    def _check(self, model: TableToText, asked: Sequence[tuple[Table, Question]]) -> list[bool]:
        inputs = [self._codec.encoder.with_question(*each) for each in asked]
        answers = [pieces(self._codec.tokenizer, question.answer) for _, question in asked]
        greedy = Search(min_length=0, max_length=max(map(len, answers)) + 1, block_ngrams=0)
        outputs = search(model, self._codec, inputs, greedy)
        return [output == answer for output, answer in zip(outputs, answers, strict=True)]

    @torch.no_grad()
    def _check_shared(
        self, model: TableToText, asked: Sequence[tuple[Table, Question]]
    ) -> list[bool]:
        """Greedy search writes an answer exactly if each of its tokens wins after those before."""
        tensors = self.tensors([(table, [question]) for table, question in asked])
        batch = {name: tensor.to(model.bart.device) for name, tensor in tensors.items()}
        source, target = Layout(batch["source_parts"]), Layout(batch["target_parts"])
        logits = unpadded_logits(model.bart, batch["streams"], source, batch["labels"], target)
        logits[:, unwritable_ids(self._codec.tokenizer)] = -torch.inf
        wins = logits.argmax(dim=1) == batch["labels"][target.real]
        return [bool(each.all()) for each in wins.split(target.lengths)]

    def _tables(self, games: Sequence[Game], split: str) -> list[Table]:
        encoder = self._codec.encoder
        tables = [encoder.table(game, self._query_room(encoder.table(game))) for game in games]
        tables = [table for table in tables if askable(table.players)]
        if not tables:
            raise InputError(f"no game in {split} has two players to ask a question about")
        return tables

    def _query_room(self, table: Table) -> int:
        names = sorted(len(pieces(self._codec.tokenizer, name)) for name in table.players)
        return _QUERY_BESIDE_NAMES + sum(names[-MOST_PLAYERS:])
