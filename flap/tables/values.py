"""What a table's cells mean: which are numbers, in what scale, and which name a row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import combinations

from flap.number_words import SCALES
from flap.tables.cell_numbers import announces_percent, read_cell, scale_in, shows_decimal_comma
from flap.tables.table import Cell, Table

SCORE = re.compile(r"(\d{1,3})\s?[-\u2013:]\s?(\d{1,3})")
RANK_HEADING = re.compile(r"#|(?:rank(?:ing)?|pos(?:ition)?|place|no)\.?", re.IGNORECASE)

_BLANKS = frozenset({"", "-", "--", "\u2013", "\u2014", "n/a", "na", "n.a.", "nan", "null", "?"})
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d\**")
_KEY_HEADING = re.compile(
    r"(?:fiscal )?(?:year|season|quarter|month|week|day|date|hour|age|round|match ?day|id)", re.I
)
_YEAR_HEADING = re.compile(r"year|founded|opened|born|established", re.IGNORECASE)
# A title's "in millions" is not meant for these, unless the title itself speaks of them.
_UNSCALED = re.compile(
    r"\b(?:per \w+|eps|margin|ratio|rate|rating|rank|price|employees|headcount|staff|stores)\b",
    re.IGNORECASE,
)
_THOUSANDS_BY_POINTS = re.compile(r"[^\d.,]*[1-9]\d{0,2}(?:\.\d{3})+[^\d.,]*")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Amount:
    value: float
    """As it is written in the cell."""
    scale: float = 1.0
    """What the cell, its column's name, its row's name or the title multiplies it by."""
    is_percent: bool = False
    is_label: bool = False
    """True for a year, or a number that names its row. It has no scale."""

    @property
    def size(self) -> float:
        return self.value * self.scale


def amounts(table: Table) -> Mapping[Cell, Amount]:
    """The numeric cells, row by row. Those in the name columns have `is_label`."""
    names = name_columns(table)
    row_names = [" ".join(row[column] for column in names) for row in table.rows]
    found = {}
    values = (text for row in table.rows for c, text in enumerate(row) if c not in names)
    has_decimal_commas = any(map(shows_decimal_comma, values))
    for column, heading in enumerate(table.header):
        texts = [row[column] for row in table.rows]
        # "12.500" could be either, so it follows the table's other columns.
        is_open = all(_THOUSANDS_BY_POINTS.fullmatch(text) for text in texts if {*".,"} & {*text})
        decimal_comma = any(map(shows_decimal_comma, texts)) or (has_decimal_commas and is_open)
        is_label = column in names or bool(_YEAR_HEADING.fullmatch(heading) and _are_years(texts))
        for row, text in enumerate(texts):
            written = read_cell(text, decimal_comma)
            if written is None:
                continue
            if is_label or written.is_percent or written.scale:
                amount = Amount(written.value, written.scale or 1.0, written.is_percent, is_label)
            else:
                amount = Amount(written.value, *_unit(table.title, heading, row_names[row]))
            found[Cell(row, column)] = amount
    return dict(sorted(found.items()))


def name_columns(table: Table) -> tuple[int, ...]:
    """The columns that name a row: as many as tell the rows apart, and both sides of a match."""
    if not table.rows or not table.header:
        return ()
    columns = list(zip(*table.rows, strict=True))
    texts = [c for c, cells in enumerate(columns) if _holds_names(cells, is_first=c == 0)]
    keys = [
        c
        for c, cells in enumerate(columns)
        if c in texts
        or (_KEY_HEADING.fullmatch(table.header[c]) and (c == 0 or _are_years(cells)))
        or (c == 0 and (_are_years(cells) or (not texts and _counts_rows(table))))
    ]
    chosen: list[int] = []
    told_apart = 0
    for column in keys[:4]:
        distinct = len(set(zip(*(columns[c] for c in (*chosen, column)), strict=True)))
        if distinct > told_apart:
            chosen.append(column)
            told_apart = distinct
    return tuple(sorted({*chosen, *sides(table, texts)}))


def sides(table: Table, columns: Sequence[int]) -> tuple[int, ...]:
    """The two of these columns that hold opponents, such as home and away teams, or none."""
    for left, right in combinations(columns[:6], 2):
        headings = f"{table.header[left]}|{table.header[right]}".lower()
        ours, theirs = ({row[c] for row in table.rows if row[c]} for c in (left, right))
        are_mixed = 2 * len(ours & theirs) > len(ours) > 2
        if re.match(r"home.*\|(?:away|visit)|(?:away|visit).*\|home|.*\|opponent", headings) or (
            are_mixed and all(row[left] != row[right] for row in table.rows)
        ):
            return left, right
    return ()


def spoken(amount: Amount) -> str:
    """The amount as a writer would put it: "2.43 billion", "5,763", "11 percent"."""
    if amount.is_label and amount.scale == 1 and not amount.is_percent:
        return in_digits(amount.value, 6).replace(",", "")
    if amount.is_percent:
        return f"{_short(amount.value)} percent"
    for word, scale in reversed(SCALES.items()):
        if scale >= 1e6 and abs(amount.size) >= scale:
            return f"{_short(amount.size / scale)} {word}"
    return _short(amount.size)


def in_digits(value: float, decimals: int, keep_zeros: bool = False) -> str:
    """With commas between thousands. A half is rounded up, as people do."""
    rounded = Decimal(f"{value:.15g}").quantize(
        Decimal(10) ** -decimals, ROUND_HALF_UP, Context(prec=400)
    )
    digits = f"{rounded:,f}"
    return digits.rstrip("0").rstrip(".") if decimals and not keep_zeros else digits


def _short(value: float) -> str:
    return in_digits(value, 2 if abs(value) >= 1 else 4 if abs(value) >= 0.01 else 12)


def _unit(title: str, heading: str, row_name: str) -> tuple[float, bool]:
    """The scale, and whether it is a percentage. The nearest heading that says so decides."""
    if announces_percent(heading) or (announces_percent(row_name) and not scale_in(heading)):
        return 1.0, True
    if scale := scale_in(row_name) if "(" in row_name or " in " in row_name else None:
        return scale, False
    if scale := scale_in(heading):
        return scale, False
    if scale := scale_in(title):
        other = _UNSCALED.search(f"{heading} {row_name}")
        is_exempt = other and not re.search(rf"(?<!except ){other[0]}", title, re.IGNORECASE)
        return 1.0 if is_exempt or RANK_HEADING.fullmatch(heading) else scale, False
    return 1.0, announces_percent(title)


def _filled(cells: Sequence[str]) -> list[str]:
    return [text for text in cells if text.strip().lower() not in _BLANKS]


def _holds_names(cells: Sequence[str], is_first: bool) -> bool:
    filled = _filled(cells)
    words = [text for text in filled if read_cell(text) is None]
    if is_first:
        # "1", "2", "3 or more" are names, and so are bands such as "18-24".
        return 2 * len(words) > len(filled) or any(re.search(r"\d", text) for text in words)
    words = [text for text in words if not SCORE.fullmatch(text) and len(text) <= _LONGEST_NAME]
    return 2 * len(words) > len(cells)


def _are_years(cells: Sequence[str]) -> bool:
    filled = _filled(cells)
    return 2 * sum(bool(_YEAR.fullmatch(text)) for text in filled) > len(filled)


def _counts_rows(table: Table) -> bool:
    """Whether the first column has whole numbers in order, with other columns to name."""
    texts = [row[0].strip("*") for row in table.rows]
    if len(table.header) < 2 or not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    numbers = list(map(int, texts))
    return len(numbers) > 2 and sorted(set(numbers)) in (numbers, numbers[::-1])
