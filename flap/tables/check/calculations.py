"""The calculations that a number's wording asks for, over the cells that its sentence names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from flap.tables.check import wording
from flap.tables.check.index import TableIndex
from flap.tables.check.numbers import Number
from flap.tables.check.sentences import Sentence
from flap.tables.check.terms import name_terms
from flap.tables.table import Cell

# With more cells than these in view, some pair would give almost any number.
_MOST_CELLS = 8
_TOP = re.compile(r"\btop (\d\d?|two|three|four|five|ten)\b", re.IGNORECASE)


class Result(NamedTuple):
    value: float
    cells: tuple[Cell, ...]
    words: str
    is_change: bool = False
    """Whether the sign tells a rise from a fall."""


def is_a_ratio(sentence: Sentence, number: Number) -> bool:
    is_twice = sentence.text[number.start : number.end].lower() == "twice"
    return is_twice or bool(wording.RATIO_AFTER.match(sentence.after(number)))


def is_a_change(sentence: Sentence, number: Number) -> bool:
    is_a_part = number.is_percent and sentence.after(number).startswith(" of ")
    if is_a_part or is_a_ratio(sentence, number):
        return False
    return bool(
        wording.CHANGE_BEFORE.search(sentence.before(number))
        or wording.CHANGE_AFTER.match(sentence.after(number))
    )


def calculations(
    sentence: Sentence, number: Number, stated: Sequence[Cell], earlier: Sequence[Cell]
) -> Iterator[Result]:
    """Every result that the wording allows, whether or not it is the number.

    Args:
        stated: The cells that the sentence's other numbers state.
        earlier: Those of the sentence before.
    """
    index = sentence.index
    rows = sentence.rows([each for each in sentence.row_mentions if each.is_clear])
    columns = sentence.columns(sentence.column_mentions)
    named = _named_cells(index, rows, columns, [*stated] or [*earlier])
    in_view = list(dict.fromkeys([*stated, *named]))
    if len(in_view) < 2:
        in_view = list(dict.fromkeys([*in_view, *earlier]))
    if len(in_view) > _MOST_CELLS:
        in_view = list(stated[:_MOST_CELLS])
    if is_a_change(sentence, number):
        start = sentence.clause(number.start)[0]
        said = [
            m for m in sentence.column_mentions if m.is_clear and start <= m.start < number.start
        ]
        own = sentence.columns(said) or set(index.columns)
        for a, b in _pairs(sentence, in_view):
            if a.column in own or b.column in own:
                yield from _changes(index, number, a, b)
        return
    if is_a_ratio(sentence, number):
        for a, b in permutations(in_view, 2):
            if index.size(b) and _in_line(a, b) and index.size(a) > index.size(b):
                yield Result(index.size(a) / index.size(b), (a, b), _of(index, "the ratio", a, b))
    if number.is_percent and sentence.says(wording.SHARE):
        yield from _shares(index, in_view)
    yield from _totals(sentence, number, rows, columns, named)
    yield from _counts(sentence, number, rows)


def _named_cells(
    index: TableIndex, rows: set[int], columns: set[int], stated: Sequence[Cell]
) -> list[Cell]:
    if not rows and not columns:
        return []
    rows = rows or {cell.row for cell in stated} or ({0} if len(index.table.rows) == 1 else set())
    columns = columns or {cell.column for cell in stated} or set(index.columns)
    cells = (Cell(row, column) for row in sorted(rows) for column in sorted(columns))
    return [cell for cell in cells if cell in index.values]


def _in_line(a: Cell, b: Cell) -> bool:
    return a.row == b.row or a.column == b.column


def _pairs(sentence: Sentence, cells: Sequence[Cell]) -> list[tuple[Cell, Cell]]:
    index = sentence.index
    pairs = [(a, b) for a, b in combinations(cells, 2) if _in_line(a, b)]
    is_dated = any(_time(index, *pair) for pair in pairs)
    if sentence.says(wording.PREVIOUS) or not is_dated:
        pairs += [(before, cell) for cell in cells for before in _previous(sentence, cell)]
    if not is_dated and sentence.says(wording.WHOLE_PERIOD) and len(index.columns) == 1:
        dated = [c for c in index.in_column[index.columns[0]] if c.row in index.row_times]
        dated.sort(key=lambda cell: index.row_times[cell.row])
        pairs += [(dated[0], dated[-1])] if len(dated) > 1 else []
    if len(cells) == 1 and re.search(r"\bsince\b", sentence.text[sentence.start : sentence.end]):
        latest = max(index.row_times, key=index.row_times.__getitem__, default=cells[0].row)
        last = Cell(latest, cells[0].column)
        pairs += [(cells[0], last)] if last in index.values and last != cells[0] else []
    return pairs


def _previous(sentence: Sentence, cell: Cell) -> list[Cell]:
    """The same measure one period earlier and one year earlier, unless the words say which."""
    index = sentence.index
    across = cell.row not in index.row_times
    times, own = (index.column_times, cell.column) if across else (index.row_times, cell.row)
    if own not in times:
        return []
    before = max((time for time in times.values() if time < times[own]), default=None)
    meant = {wording.PERIOD_BEFORE: before, wording.YEAR_BEFORE: times[own] - 12}
    wanted = [time for words, time in meant.items() if sentence.says(words)] or [*meant.values()]
    places = [place for place, time in times.items() if time in wanted]
    cells = [Cell(cell.row, place) if across else Cell(place, cell.column) for place in places]
    return [each for each in cells if each in index.values] if len(cells) <= 2 else []


def _time(index: TableIndex, a: Cell, b: Cell) -> float:
    """How much later the second is. Zero if the table doesn't say."""
    times, first, second = (
        (index.row_times, a.row, b.row)
        if a.column == b.column
        else (index.column_times, a.column, b.column)
    )
    return times[second] - times[first] if first in times and second in times else 0


def _changes(index: TableIndex, number: Number, a: Cell, b: Cell) -> Iterator[Result]:
    if index.values[a].is_percent != index.values[b].is_percent:
        return
    time = _time(index, a, b)
    a, b = (b, a) if time < 0 else (a, b)
    gap = index.size(b) - index.size(a)
    if index.may_be_percent(a) if number.is_percent else True:
        if time:
            yield Result(gap, (a, b), _from(index, "the change", a, b), is_change=True)
        else:
            yield Result(abs(gap), (a, b), _of(index, "the difference", a, b))
    if number.is_percent:
        for base, other in [(a, b)] if time else [(a, b), (b, a)]:
            if index.size(base):
                change = 100 * (gap if time else abs(gap)) / abs(index.size(base))
                words = _from(index, "the change in percent", base, other)
                yield Result(change, (base, other), words, is_change=bool(time))


def _shares(index: TableIndex, cells: Sequence[Cell]) -> Iterator[Result]:
    cells = [cell for cell in cells if not index.values[cell].is_percent]
    for cell in cells:
        column = index.in_column[cell.column]
        row = [c for k in index.columns if (c := Cell(cell.row, k)) in index.values]
        wholes = [[other] for other in cells if _in_line(cell, other)]
        wholes += [[c] for c in row if re.match(r"(?i)total|revenue", index.table.header[c.column])]
        wholes += [[c] for c in column if index.is_total(c.row)][:1] or [column]
        if not index.column_times:
            wholes.append(row)
        for whole in wholes:
            total = sum(map(index.size, whole))
            if 0 < index.size(cell) < total:
                of = index.table[whole[0]] if len(whole) == 1 else f"the sum of {len(whole)} cells"
                words = f"{index.table[cell]} as a share of {of}"
                behind = (cell, *(other for other in whole if other != cell))
                yield Result(100 * index.size(cell) / total, behind, words)


def _totals(
    sentence: Sentence, number: Number, rows: set[int], columns: set[int], named: Sequence[Cell]
) -> Iterator[Result]:
    index = sentence.index
    is_mean = sentence.says(wording.MEAN)
    # A name that several rows share stands for them all: "in 2019", of a table of months.
    is_sum = sentence.says(wording.SUM) or any(
        len(sentence.name_cells(mention)) > 1 for mention in sentence.row_mentions
    )
    is_sum = is_sum or sentence.joins(sentence.row_mentions)
    if not (is_sum or is_mean):
        return
    for group in _groups(sentence, rows, columns, named):
        units = {index.values[cell].is_percent for cell in group}
        if len(group) < 2 or units != {number.is_percent}:
            continue
        total = sum(map(index.size, group))
        if is_sum:
            yield Result(total, tuple(group), f"the sum of {len(group)} cells")
        if is_mean:
            yield Result(total / len(group), tuple(group), f"the mean of {len(group)} cells")


def _groups(
    sentence: Sentence, rows: set[int], columns: set[int], named: Sequence[Cell]
) -> Iterator[list[Cell]]:
    index = sentence.index
    loosely = rows or sentence.rows(sentence.row_mentions)
    lines: dict[tuple[str, int], list[Cell]] = defaultdict(list)
    is_explicit = sentence.says(wording.SUM) or sentence.says(wording.MEAN)
    teams = [m for m in sentence.row_mentions if sentence.name_cells(m)[0].column in index.sides]
    if len(teams) == 1:
        sides = {cell.row: cell.column for cell in sentence.name_cells(teams[0])}
        yield [cell for cell in named if index.owner(cell.column) == sides.get(cell.row, -1)]
        return
    if index.sides and not rows:
        owned = [
            column for column in sorted(columns) or index.columns if index.owner(column) is not None
        ]
        yield [cell for column in owned for cell in index.in_column[column]]
    for cell in named if rows else _named_cells(index, loosely, columns, ()):
        lines["column", cell.column].append(cell)
        if len(rows) == 1 and is_explicit:
            lines["row", cell.row].append(cell)
    yield from lines.values()
    yield from _down_columns(sentence, rows, columns)


def _down_columns(sentence: Sentence, rows: set[int], columns: set[int]) -> Iterator[list[Cell]]:
    """A whole column, its largest cells, or those between two dates."""
    index = sentence.index
    times = [index.row_times[row] for row in rows if row in index.row_times]
    top = _TOP.search(sentence.text, sentence.start, sentence.end)
    for column in sorted(columns) or index.columns[:_MOST_CELLS]:
        cells = [cell for cell in index.in_column[column] if not index.is_total(cell.row)]
        if top:
            count = int(name_terms(top[1])[0][1:])
            yield sorted(cells, key=index.size, reverse=True)[:count]
        elif not rows:
            yield cells
        elif len(times) == 2:
            yield [c for c in cells if min(times) <= index.row_times.get(c.row, -1) <= max(times)]


def _counts(sentence: Sentence, number: Number, rows: set[int]) -> Iterator[Result]:
    """ "The five boroughs", where the rows are boroughs."""
    index = sentence.index
    if number.is_percent or number.scale > 1 or number.decimals or not index.name_columns:
        return
    column = index.name_columns[0]
    kinds = {*name_terms(index.table.header[column]), *(["gam"] if index.sides else [])}
    following = [term.text for term in sentence.terms if term.start >= number.end][:2]
    is_top = sentence.before(number).lower().endswith(("top ", "leading "))
    if is_top or kinds.intersection(following):
        everyone = [row for row in range(len(index.table.rows)) if not index.is_total(row)]
        for group in (everyone, sorted(rows)):
            if len(group) > 1:
                yield Result(len(group), tuple(Cell(r, column) for r in group), "a count of rows")


def _of(index: TableIndex, what: str, a: Cell, b: Cell) -> str:
    return f"{what} of {index.table[a]} and {index.table[b]}"


def _from(index: TableIndex, what: str, a: Cell, b: Cell) -> str:
    return f"{what} from {index.table[a]} to {index.table[b]}"
