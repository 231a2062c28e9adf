"""The tables that pretraining asks about, and the questions that measure it. It needs no torch."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from flap.errors import InputError
from flap.games.game import Game
from flap.models.questions import MOST_ROWS, QUESTION_TYPES, Question
from flap.summaries.generator.table import Table, TableEncoder
from flap.summaries.guessing import guess, history_of
from flap.summaries.questions import askable, sample_question

# A question's row mark, type, attribute and threshold, and a comma after each name.
_QUERY_BESIDE_NAMES = 8 + 2 * MOST_ROWS


def question_tables(encoder: TableEncoder, games: Sequence[Game], split: str) -> list[Table]:
    tables = [encoder.table(game, query_room(encoder, encoder.table(game))) for game in games]
    tables = [table for table in tables if askable(table.players)]
    if not tables:
        raise InputError(f"no game in {split} has two players to ask a question about")
    return tables


def query_room(encoder: TableEncoder, table: Table) -> int:
    """The most positions that a question about the table can take."""
    names = sorted(len(encoder.pieces(name)) for name in table.players)
    return (1 if encoder.row_names else _QUERY_BESIDE_NAMES) + sum(names[-MOST_ROWS:])


def validation_question(tables: Sequence[Table], row: int) -> tuple[Table, Question]:
    """The types take turns. No seed changes these, so all runs on the same games compare."""
    number, kind = divmod(row, len(QUESTION_TYPES))
    table, rng = tables[number % len(tables)], Random(f"validation {row}")
    return table, sample_question(table.players, QUESTION_TYPES[kind], rng)


def accuracy_by_type(right: Sequence[bool]) -> dict[str, float]:
    """`right` is in the order of the validation questions."""
    return {
        kind: 100 * fmean(right[number :: len(QUESTION_TYPES)])
        for number, kind in enumerate(QUESTION_TYPES)
    }


def guessed_accuracy(
    encoder: TableEncoder, train: Sequence[Game], valid: Sequence[Game], count: int
) -> dict[str, float]:
    """What guessing scores on the same `count` questions of each type that the model is asked."""
    history = history_of(encoder.table(game).players for game in train)
    tables, rng = question_tables(encoder, valid, "valid"), Random(0)
    asked = [validation_question(tables, row)[1] for row in range(count * len(QUESTION_TYPES))]
    return accuracy_by_type([guess(history, each, rng) == each.answer for each in asked])
