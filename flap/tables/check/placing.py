"""Which cells a number should be of, by the rows and columns that are named around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from flap.tables.check.naming import Mention
from flap.tables.check.numbers import Number
from flap.tables.check.rounding import WIDEST, is_fair
from flap.tables.check.sentences import Sentence
from flap.tables.check.terms import year_in
from flap.tables.check.wording import COMPARED_WITH, INDIRECT, PLAIN
from flap.tables.table import Cell

_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_IN_SCALE = re.compile(r"\bin (?:thousand|million|billion|1,000)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """An empty set means that none is named."""

    rows: set[int]
    columns: set[int]
    cell: Cell | None
    """The one cell that is clearly named."""

    def allows(self, cell: Cell) -> bool:
        return (not self.rows or cell.row in self.rows) and (
            not self.columns or cell.column in self.columns
        )


def cells_saying(sentence: Sentence, number: Number) -> list[Cell]:
    """The cells for which the number is a fair one, signs aside."""
    index, said = sentence.index, abs(number.size)
    near = index.between(said * (1 - WIDEST) * 0.999, said * (1 + WIDEST) * 1.001)
    cells = [c for c in near if is_fair(number, index.size(c)) and has_unit(sentence, number, c)]
    if number.is_percent:
        cells += [
            cell
            for cell in index.between(said / 200, min(1, said / 50))
            if not index.values[cell].is_percent
            and index.may_be_percent(cell)
            and is_fair(number, 100 * index.size(cell))
        ]
    elif number.scale == 1 and sentence.says(_IN_SCALE):
        cells += [c for c, a in index.values.items() if a.scale > 1 and is_fair(number, a.value)]
    return cells


def has_unit(sentence: Sentence, number: Number, cell: Cell) -> bool:
    """Whether both are percentages, or neither is."""
    if number.is_percent:
        return sentence.index.may_be_percent(cell)
    if sentence.index.values[cell].is_percent:
        return number.scale == 1 and (number.decimals > 0 or sentence.says(_PERCENT))
    return True


def place_of(sentence: Sentence, number: Number, others: Sequence[Number]) -> Place:
    """The names in the number's own clause count first, then those that the clause goes on from.

    Args:
        others: The sentence's numbers that are no part of a name.
    """
    index = sentence.index
    row_mentions = _nearest(sentence, sentence.row_mentions, number, others)
    column_mentions = _nearest(sentence, sentence.column_mentions, number, others)
    column_mentions = _as_its_unit(sentence, column_mentions, number) or column_mentions
    rows, columns = sentence.rows(row_mentions), sentence.columns(column_mentions)
    if len(index.name_columns) > 1:
        rows = rows & sentence.rows(sentence.row_mentions) or rows
    only_rows = rows or ({0} if len(index.table.rows) == 1 else set())
    if len(only_rows) != 1:
        return Place(rows, columns, None)
    (row,) = only_rows
    columns = _of_its_side(sentence, row_mentions, row, number, columns)
    cells = [
        cell
        for column in columns or index.columns
        if (cell := Cell(row, column)) in index.values and has_unit(sentence, number, cell)
    ]
    is_clear = len(cells) == 1 and (not rows or any(each.is_clear for each in row_mentions))
    return Place(rows, columns, cells[0] if is_clear else None)


def strangeness(sentence: Sentence, number: Number, others: Sequence[Number]) -> int:
    """How many signs there are that the number is of something that the table doesn't hold."""
    index = sentence.index
    start, end = sentence.clause(number.start)
    earlier = [sentence.clause(n.start)[1] for n in others if n.end <= start]
    start = max(earlier, default=sentence.start)
    count = 2 * len(INDIRECT.findall(sentence.text, start, end))
    amounts = {each.start for each in others}
    for term in sentence.terms:
        is_known = (
            term.text in index.title_terms
            or term.text in index.heading_terms
            or term.text in index.name_terms
        )
        if is_known or term.text in PLAIN or term.start in amounts:
            continue
        if start <= term.start < end:
            is_a_name = term.start > sentence.start and sentence.text[term.start].isupper()
            count += 4 if year_in(term.text) else 2 if is_a_name else 1
    return count


def is_compared_with(sentence: Sentence, mention: Mention) -> bool:
    return bool(COMPARED_WITH.search(sentence.text, max(0, mention.start - 30), mention.start))


def _nearest(
    sentence: Sentence, mentions: Sequence[Mention], number: Number, others: Sequence[Number]
) -> list[Mention]:
    start, end = sentence.clause(number.start)
    mentions = [each for each in mentions if not is_compared_with(sentence, each)]
    mentions = [each for each in mentions if each.is_clear] or mentions
    if own := [each for each in mentions if each.end > start and each.start < end]:
        return own
    earlier = [each for each in mentions if each.start < start]
    if not earlier:
        stop = min((sentence.clause(n.start)[0] for n in others if n.start >= end), default=None)
        return [each for each in mentions if stop is None or each.start < stop]
    # Names back to the last number before them: "In 2019, Ashby and Corvale had 3 and 5".
    since = max((n.end for n in others if n.end <= earlier[-1].start), default=sentence.start)
    return [each for each in earlier if each.start >= since]


def _as_its_unit(sentence: Sentence, mentions: Sequence[Mention], number: Number) -> list[Mention]:
    """The name of a column right after the number, as in "3 goals"."""
    return [
        mention
        for mention in mentions
        if any(0 <= term.start - number.end <= 1 for term in mention.terms)
    ]


def _of_its_side(
    sentence: Sentence, mentions: Sequence[Mention], row: int, number: Number, columns: set[int]
) -> set[int]:
    """In a match, a number after the home team's name is of the home team's columns."""
    index = sentence.index
    named = [
        cell.column
        for mention in mentions
        if mention.start < number.start
        for cell in sentence.name_cells(mention)
        if cell.row == row and cell.column in index.sides
    ]
    if len(set(named)) != 1:
        return columns
    return {c for c in columns if index.owner(c) in (named[0], None)} or columns
