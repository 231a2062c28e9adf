"""Numerical pretraining: (K+V)/2 of a table and a question in, and the answer out."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean

from torch import Tensor

from flap.config.settings import Search
from flap.config.summaries import PretrainSettings
from flap.errors import InputError
from flap.games.game import Game
from flap.summaries.generator.folder import load_codec, save_codec
from flap.summaries.generator.model import TableToText, input_tensors, label_tensor, load_bart
from flap.summaries.generator.search import search
from flap.summaries.generator.table import Streams, Table
from flap.summaries.generator.vocabulary import EOS, PAD, pieces, token_id
from flap.summaries.questions import MOST_PLAYERS, QUESTION_TYPES, askable, sample_question

# A question's row mark, type, attribute and threshold, and a comma after each name.
_QUERY_BESIDE_NAMES = 8 + 2 * MOST_PLAYERS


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
        sizes = [table.length + self._query_room(table) for table in self._train]
        self.sizes = sizes * settings.questions_per_table
        self.validation_rows = settings.validation_questions * len(QUESTION_TYPES)

    def notes(self) -> list[str]:
        dropped = sum(table.dropped_rows for table in self._train)
        return [f"{dropped} rows were dropped to make room for questions."] if dropped else []

    def batch(self, examples: Sequence[int], epoch: int) -> dict[str, Tensor]:
        inputs, answers = [], []
        for index in examples:
            rng = Random(f"{self._seed} {epoch} {index}")
            table = self._train[index % len(self._train)]
            streams, answer = self._ask(table, rng.choice(QUESTION_TYPES), rng)
            inputs.append(streams)
            answers.append([*answer, token_id(self._codec.tokenizer, EOS)])
        pad = token_id(self._codec.tokenizer, PAD)
        return {**input_tensors(inputs, pad), "labels": label_tensor(answers)}

    def predict(self, model: TableToText, rows: Sequence[int]) -> list[bool]:
        """Whether each answer is exactly right."""
        right = []
        for start in range(0, len(rows), self._decode_batch):
            asked = map(self._validation_question, rows[start : start + self._decode_batch])
            inputs, answers = zip(*asked, strict=True)
            greedy = Search(min_length=0, max_length=max(map(len, answers)) + 1, block_ngrams=0)
            outputs = search(model, self._codec, inputs, greedy)
            right += [output == answer for output, answer in zip(outputs, answers, strict=True)]
        return right

    def evaluate(self, predictions: Sequence[bool]) -> dict[str, float]:
        return {
            kind: 100 * fmean(predictions[number :: len(QUESTION_TYPES)])
            for number, kind in enumerate(QUESTION_TYPES)
        }

    def save(self, model: TableToText, folder: Path) -> None:
        model.bart.save_pretrained(folder)
        save_codec(self._codec, folder)

    def _validation_question(self, row: int) -> tuple[Streams, list[int]]:
        number, kind = divmod(row, len(QUESTION_TYPES))
        table = self._valid[number % len(self._valid)]
        return self._ask(table, QUESTION_TYPES[kind], Random(f"validation {row}"))

    def _ask(self, table: Table, kind: str, rng: Random) -> tuple[Streams, list[int]]:
        question = sample_question(table.players, kind, rng)
        answer = pieces(self._codec.tokenizer, question.answer)
        return self._codec.encoder.with_question(table, question), answer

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
