"""FLAP's six questions, asked of any numeric column, and the best guess without the table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from random import Random
from statistics import fmean

from flap.models.questions import NOBODY, QUESTION_TYPES, WORDING, Question, ask_of
from flap.models.writer.sources import Example, Piece
from flap.tables.job import TableInput
from flap.tables.selector.features import row_name
from flap.tables.sources import source_of
from flap.tables.table import Cell, Table
from flap.tables.values import amounts, name_columns

_GUESSES: tuple[Callable[[list[str]], list[str]], ...] = (
    lambda names: [NOBODY],
    lambda names: names[:1],
    lambda names: [min(names)],
    lambda names: [max(names)],
    list,
    sorted,
    lambda names: sorted(names, reverse=True),
)


@dataclass(frozen=True, order=True)
class Figure:
    value: float
    written: str = field(compare=False)
    cell: Cell = field(compare=False)

    def __str__(self) -> str:
        return self.written


Asked = tuple[Question, Example]


def ask(tables: Sequence[Table], count: int, cells: int, seed: int) -> list[Asked]:
    """The six kinds in turn. It is empty if no table has two named rows with numbers."""
    rng = Random(seed)
    sample = rng.sample(list(tables), min(len(tables), 4 * count))
    askable = [(table, columns) for table in sample if (columns := _numeric_columns(table))]
    asked = []
    for _, kind in zip(range(count if askable else 0), cycle(QUESTION_TYPES)):
        table, columns = rng.choice(askable)
        column = rng.choice(list(columns))
        question = ask_of(columns[column], table.header[column], kind, rng)
        scores = {
            figure.cell: rng.random() for each in columns.values() for figure in each.values()
        }
        needed = {figure.cell for figure in question.values.values()}
        shown = source_of(table, scores, needed, TableInput(cells=cells, flags=False, hints=False))
        of = f" in {question.attribute}" if len(columns) > 1 else ""
        words = f"{WORDING[kind].format(question.threshold)}{of}: {' , '.join(question.values)}?"
        asked.append(
            (question, Example([Piece(words), *shown[bool(table.title) :]], question.answer, kind))
        )
    return asked


def guessed_accuracy(train: Sequence[Question], valid: Sequence[Question]) -> dict[str, float]:
    """For each kind, the rule that does best on `train`. Names can tell: later years are higher."""
    accuracy = {}
    for kind in QUESTION_TYPES:
        seen, unseen = ([each for each in split if each.kind == kind] for split in (train, valid))
        commonest = [answer for answer, _ in Counter(each.answer for each in seen).most_common(1)]
        rules = [*_GUESSES, lambda names, commonest=commonest: commonest]
        best = max(rules, key=lambda rule, seen=seen: sum(_hits(rule, seen)))  # type: ignore[misc]
        accuracy[kind] = 100 * fmean(_hits(best, unseen))
    return accuracy


def _hits(rule: Callable[[list[str]], list[str]], questions: Sequence[Question]) -> list[bool]:
    return [" , ".join(rule(list(each.values))) == each.answer for each in questions]


def _numeric_columns(table: Table) -> dict[int, dict[str, Figure]]:
    """By column, the figures of the rows whose names are their own."""
    naming = name_columns(table)
    names = [" ".join(row_name(table, row, naming).split()) for row in range(len(table.rows))]
    uses = Counter(names)
    columns: dict[int, dict[str, Figure]] = defaultdict(dict)
    for cell, amount in amounts(table).items():
        if cell.column not in naming and names[cell.row] and uses[names[cell.row]] == 1:
            figure = Figure(amount.value * amount.scale, table[cell], cell)
            columns[cell.column][names[cell.row]] = figure
    return {column: figures for column, figures in columns.items() if len(figures) >= 2}
