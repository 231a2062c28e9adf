"""Which cells a number should be of, by the rows and columns that are named around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from flap.tables.check.naming import Mention
from flap.tables.check.numbers import Number
from flap.tables.check.rounding import WIDEST, is_fair
from flap.tables.check.sentences import Sentence
from flap.tables.check.terms import name_terms, year_in
from flap.tables.check.wording import COMPARED_WITH, INDIRECT, PLAIN
from flap.tables.table import Cell

_LINK = re.compile(r" (?:of |was |were )?")
_CONCEDED = re.compile(r"\b(?:conced|allow|let in)")
_GAMES = name_terms("games")
_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_IN_SCALE = re.compile(r"\bin (?:thousand|million|billion|1,000)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """An empty set means that none is named."""

    rows: set[int]
    columns: set[int]
    cell: Cell | None
    """The one cell that is clearly named."""
    opponents: set[Cell]
    """In a table of matches, the cells of the other side."""

    def allows(self, cell: Cell) -> bool:
        has_row = not self.rows or cell.row in self.rows
        has_column = not self.columns or cell.column in self.columns
        return has_row and has_column and cell not in self.opponents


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
    column_mentions = _beside(sentence, column_mentions, number) or column_mentions
    rows, columns = sentence.rows(row_mentions), sentence.columns(column_mentions)
    if len(index.name_columns) > 1:
        rows = rows & sentence.rows(sentence.row_mentions) or rows
    opponents = _opponents_cells(sentence, row_mentions, number)
    only_rows = rows or ({0} if len(index.table.rows) == 1 else set())
    cells = [
        cell
        for row in (only_rows if len(only_rows) == 1 else ())
        for column in columns or index.columns
        if (cell := Cell(row, column)) in index.values and cell not in opponents
        if has_unit(sentence, number, cell)
    ]
    is_clear = len(cells) == 1 and (not rows or any(each.is_clear for each in row_mentions))
    return Place(rows, columns, cells[0] if is_clear else None, opponents)


def strangeness(sentence: Sentence, number: Number, others: Sequence[Number]) -> int:
    """How many signs there are that the number is of something that the table doesn't hold."""
    index = sentence.index
    start, end = sentence.clause(number.start)
    earlier = [sentence.clause(n.start)[1] for n in others if n.end <= start]
    start = max(earlier, default=sentence.start)
    count = 2 * len(INDIRECT.findall(sentence.text, start, end))
    count += any(not mention.terms for mention in sentence.row_mentions)  # A pronoun.
    amounts = {each.start for each in others}
    rows = sentence.rows(sentence.row_mentions)
    cells = index.table.rows[min(rows)] if len(rows) == 1 else ()
    quoted = {term for text in cells if text[:1].isalpha() for term in name_terms(text)}
    for term in sentence.terms:
        is_known = (
            term.text in quoted
            or term.text in index.title_terms
            or term.text in index.heading_terms
            or term.text in index.name_terms
        )
        if is_known or term.text in PLAIN or term.start in amounts:
            continue
        if start <= term.start < end:
            is_a_name = term.start > sentence.start and sentence.text[term.start].isupper()
            count += 4 if year_in(term.text) else 2 if is_a_name else 1
    return count


def _is_compared_with(sentence: Sentence, mention: Mention) -> bool:
    """Also true of a decade, which names no one year."""
    if sum(term.text[0] == "#" for term in mention.terms) > 1 and not year_in(
        mention.terms[0].text
    ):
        return False  # A band, as in "aged between 18 and 24".
    is_a_decade = sentence.text.startswith("0s", mention.end - 1)
    return is_a_decade or bool(
        COMPARED_WITH.search(sentence.text, max(0, mention.start - 30), mention.start)
    )


def _nearest(
    sentence: Sentence, mentions: Sequence[Mention], number: Number, others: Sequence[Number]
) -> list[Mention]:
    start, end = sentence.clause(number.start)
    mentions = [each for each in mentions if not _is_compared_with(sentence, each)]
    mentions = [each for each in mentions if each.is_clear] or mentions
    if own := [each for each in mentions if each.end > start and each.start < end]:
        return own
    earlier = [each for each in mentions if each.start < start]
    if not earlier:
        start, stop = sentence.clause(end)
        is_free = not any(start <= n.start < stop for n in others if n != number)
        return [each for each in mentions if each.start < stop and is_free]
    # Names back to the last number before them: "In 2019, Ashby and Corvale had 3 and 5".
    since = max((n.end for n in others if n.end <= earlier[-1].start), default=sentence.start)
    return [each for each in earlier if each.start >= since]


def _beside(sentence: Sentence, mentions: Sequence[Mention], number: Number) -> list[Mention]:
    """The names of columns next to the number: "3 goals", "revenue of 5"."""
    before = [
        mention
        for mention in mentions
        if any(_LINK.fullmatch(sentence.text, term.end, number.start) for term in mention.terms)
    ]
    after = [
        mention
        for mention in mentions
        for term in mention.terms
        # In "won 12 games" it is the verb that tells the column.
        if 0 <= term.start - number.end <= 1 and not (before and term.text in _GAMES)
    ]
    return before + after


def _opponents_cells(sentence: Sentence, mentions: Sequence[Mention], number: Number) -> set[Cell]:
    """In a table of matches, a number after one team's name is not of the other side's columns."""
    index = sentence.index
    teams = [
        cells
        for mention in mentions
        if mention.start < number.start
        and (cells := [c for c in sentence.name_cells(mention) if c.column in index.sides])
    ]
    if len(teams) != 1:
        return set()
    start, end = sentence.clause(number.start)
    is_conceded = bool(_CONCEDED.search(sentence.text, start, end))
    owners = {column: index.owner(column) for column in index.columns}
    return {
        Cell(team.row, column)
        for team in teams[0]
        for column, owner in owners.items()
        if owner is not None and (owner == team.column) == is_conceded
    }
