"""A table prepared for looking up numbers and names."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from flap.number_words import MONTHS
from flap.tables.check.naming import Names
from flap.tables.check.terms import heading_terms, name_terms, year_in
from flap.tables.table import Cell, Table
from flap.tables.values import amounts, name_columns, sides

_TOTAL = re.compile(r"\W*(?:grand )?(?:total|overall|all|world(?:wide)?|global)\b", re.IGNORECASE)
_RATE = re.compile(r"percent|%|\b(?:share|rate|ratio|growth|change|margin|proportion)", re.I)
_ASIDE = re.compile(r"(?<=\w)\s*[(\[][^()\[\]]*[)\]]")
_MONTH_AND_NUMBER = re.compile(rf"((?i:{'|'.join(MONTHS)})) (\d\d)\**")
_SLASHED = re.compile(r"(\d\d?)[/.](\d\d?)[/.](\d{4}|\d\d)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}


class TableIndex:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.name_columns = name_columns(table)
        self.sides = sides(table, self.name_columns)
        self.values = {c: a for c, a in amounts(table).items() if c.column not in self.name_columns}
        self.in_column: dict[int, list[Cell]] = defaultdict(list)
        for cell in self.values:
            self.in_column[cell.column].append(cell)
        self.columns = sorted(self.in_column)
        self._by_size = sorted(self.values, key=lambda cell: abs(self.values[cell].size))
        self._sizes = [abs(self.values[cell].size) for cell in self._by_size]

        self.title_terms = frozenset(name_terms(table.title))
        self.heading_terms = frozenset(t for each in table.header for t in heading_terms(each))
        named: dict[tuple[str, ...], list[Cell]] = defaultdict(list)
        self.name_terms: dict[str, Cell] = {}
        """Each term of a row's name, with the first cell that has it."""
        for row in range(len(table.rows)):
            for column in self.name_columns:
                cell = Cell(row, column)
                named[self._terms(cell)].append(cell)
                for term in name_terms(self._with_its_month(cell)):
                    self.name_terms.setdefault(term, cell)
        self.named_cells = list(named.values())
        self.row_names = Names(list(named), self.title_terms)
        self.column_names = Names(
            [_without_asides(table.header[column], is_heading=True) for column in self.columns],
            frozenset(),
        )

    def between(self, low: float, high: float) -> list[Cell]:
        """The value cells whose size, sign aside, is in this range."""
        return self._by_size[bisect_left(self._sizes, low) : bisect_right(self._sizes, high)]

    def size(self, cell: Cell) -> float:
        return self.values[cell].size

    def row_name(self, row: int) -> str:
        names = [self.table.rows[row][column] for column in self.name_columns]
        return ", ".join(filter(None, names)) or f"row {row + 1}"

    def describe(self, cell: Cell) -> str:
        return f"{self.row_name(cell.row)}, {self.table.header[cell.column]}: {self.table[cell]}"

    def is_total(self, row: int) -> bool:
        return bool(_TOTAL.match(self.row_name(row)))

    def may_be_percent(self, cell: Cell) -> bool:
        """Tables often leave the percent sign out of a rate."""
        amount = self.values[cell]
        words = f"{self.table.title} {self.table.header[cell.column]} {self.row_name(cell.row)}"
        return amount.is_percent or (amount.scale == 1 and bool(_RATE.search(words)))

    def owner(self, column: int) -> int | None:
        """The side whose column this is: that of the home teams, for "Home goals"."""
        for side, other in zip(self.sides, self.sides[::-1], strict=True):
            own = {*heading_terms(self.table.header[side])} - {
                *heading_terms(self.table.header[other])
            }
            if own.intersection(heading_terms(self.table.header[column])):
                return side
        return None

    @cached_property
    def row_times(self) -> dict[int, float]:
        return _times(
            {
                row: " ".join(self._with_its_month(Cell(row, c)) for c in self.name_columns)
                for row in range(len(self.table.rows))
            }
        )

    @cached_property
    def column_times(self) -> dict[int, float]:
        return _times({column: self.table.header[column] for column in self.columns})

    def _terms(self, cell: Cell) -> tuple[str, ...]:
        terms = _without_asides(self._with_its_month(cell))
        if len(terms) == 1 and terms[0][0] == "#" and not year_in(terms[0]):
            # A bare 3 names no row, but "week 3" does.
            return (*name_terms(self.table.header[cell.column]), *terms)
        return terms

    def _with_its_month(self, cell: Cell) -> str:
        """A name, with a date such as "16/03/2024" or "May 20" made plain by the other rows."""
        name = self.table[cell]
        if _MONTH_AND_NUMBER.fullmatch(name) and self._goes_by_months:
            return name.replace(" ", " '")
        date = _SLASHED.fullmatch(name)
        if not date or len(self._day_places) != 1:
            return name
        day, month = (date[1], date[2]) if 1 in self._day_places else (date[2], date[1])
        return f"{date[3] if len(date[3]) == 4 else '20' + date[3]}-{month:0>2}-{day:0>2}"

    @cached_property
    def _day_places(self) -> set[int]:
        names = [row[column] for row in self.table.rows for column in self.name_columns]
        dates = filter(None, map(_SLASHED.fullmatch, names))
        return {place for date in dates for place in (1, 2) if int(date[place]) > 12}

    @cached_property
    def _goes_by_months(self) -> bool:
        """Whether "May 20" is a month of 2020, and not a day."""
        names = [row[self.name_columns[0]] for row in self.table.rows]
        dates = [match for name in names if (match := _MONTH_AND_NUMBER.fullmatch(name))]
        years = {term[-2:] for term in self.title_terms if year_in(term)}
        is_daily = any(a[1] == b[1] and a[2] != b[2] for a, b in pairwise(dates))
        ends = {date[2] for date in dates[:1] + dates[-1:]}
        return ends <= years or (not is_daily and bool(ends & years))


def _without_asides(name: str, is_heading: bool = False) -> tuple[str, ...]:
    read = heading_terms if is_heading else name_terms
    return read(_ASIDE.sub("", name)) or read(name)


def _times(names: dict[int, str]) -> dict[int, float]:
    """For each name that is a date, a number of months that puts it in order."""
    times = {}
    for place, name in names.items():
        terms = name_terms(name)
        year = next(filter(None, map(year_in, terms)), 0)
        month = next((int(t[2:]) * _MONTHS_IN[t[1]] for t in terms if _is_period(t)), 0)
        day = next((int(t[1:]) for t in terms if month and re.fullmatch(r"#\d\d?", t)), 0)
        if year or month:
            times[place] = 12 * year + month + day / 100
    return times


def _is_period(term: str) -> bool:
    return term[0] == "@" and term[2:].isdecimal()
