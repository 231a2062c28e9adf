"""A row's numbers, as sites and spreadsheets spell them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from flap.games.fields import MAX_VALUE, USUAL_CELLS, as_number, shown
from flap.games.sheets.columns import STATS, TEAM_STATS
from flap.games.sheets.rows import Row
from flap.games.totals import SHOTS

PAIR = re.compile(r"(\d{1,4}) ?(?:[-/\N{EN DASH}]|-?of-?|-?for-?) ?(\d{1,4})")

_ABSENT = re.compile(
    r"(?i)(?:dn[pd]|nwt|did not|not with|inactive|out\b|injur|(?:player )?suspended|has not).*"
)
_AS_A_DATE = re.compile(r"(?i)\d+[- ][a-z]{3}.*|[a-z]{3}[- ]\d+|\d+[-/.]\d+[-/.]\d+.*")
_DECIMAL = re.compile(r"(\d{1,4}(?:[.,]\d{0,20})?|[.,]\d{1,20}) ?(%?)")
_CLOCK = re.compile(r"(\d{1,3})(?:\.0+)?:(\d\d?)(?::(\d\d))?(?:\.\d+)?")
_ISO_DURATION = re.compile(r"PT(\d{1,3})M(\d\d?)(?:\.\d+)?S")
_MADE = {f"{prefix}{shot}M" for shot in SHOTS for prefix in ("", "TEAM-")} | {"FG2M"}


@dataclass(frozen=True)
class Habits:
    """What one cell can't show, but a whole file does."""

    fractions: frozenset[str]
    """The columns of percentages that run to 1."""
    hours_first: bool
    """Whether 0:34:00 is 34 minutes. A spreadsheet also makes it of 0:34, which is 34 seconds."""
    marks_absence: bool
    """Whether some player's row has no numbers. If none does, a row of zeros stands for that."""


def habits_of(rows: Sequence[Row]) -> Habits:
    fractions = set()
    for column in (each for each in (*STATS, *TEAM_STATS) if each.endswith("_PCT")):
        cells = {row.cells[column] for row in rows if column in row.cells}
        found = filter(None, map(_DECIMAL.fullmatch, cells))
        if all(_decimal(match) <= 1 for match in found if not match[2]):
            fractions.add(column)
    clocks = filter(None, map(_CLOCK.fullmatch, {row.cells.get("MIN", "") for row in rows}))
    hours = [int(clock[1]) for clock in clocks if clock[3]]
    points = (row.cells.get("PTS", "") for row in rows if "PTS" in row.header.places)
    return Habits(
        frozenset(fractions),
        hours_first=max(hours, default=0) <= 5,
        marks_absence=not all(cell[:1].isdigit() for cell in points),
    )


def own_numbers(row: Row, habits: Habits) -> dict[str, int]:
    """A player's or a totals row's numbers by column. Empty for a player who didn't play."""
    cells = {column: cell for column, cell in row.cells.items() if column in STATS}
    absent = [column for column, cell in cells.items() if _ABSENT.fullmatch(cell)]
    line = _numbers(row, [column for column in cells if column not in absent], habits)
    if row.is_totals and not absent:
        return line
    if absent and any(line.values()):
        raise row.error(absent[0], f"{shown(cells[absent[0]])}, though the row has numbers")
    # Some files fill such a row with zeros. A few seconds round to 0 minutes, but count.
    time = re.search(r"\d" if habits.marks_absence else "[1-9]", cells.get("MIN", ""))
    no_time = "MIN" in row.header.places and not time
    return {} if absent or (no_time and not any(line.values())) else line


def team_numbers(row: Row, habits: Habits) -> dict[str, int]:
    """The numbers that a row gives for the whole team, by the same names as `own_numbers`."""
    line = _numbers(row, [column for column in row.cells if column in TEAM_STATS], habits)
    if "RECORD" in row.cells:
        record = _pair(row, "RECORD", row.cells["RECORD"].strip("()"))
        if not record:
            raise row.error("RECORD", f"{shown(row.cells['RECORD'])} is not a record, as 10-5 is")
        line["WINS"], line["LOSSES"] = record
    return {column.removeprefix("TEAM-"): value for column, value in line.items()}


def _numbers(row: Row, columns: Sequence[str], habits: Habits) -> dict[str, int]:
    line: dict[str, int] = {}
    for column in columns:
        cell = row.cells[column]
        if column.endswith("_PCT"):
            line[column] = _percentage(row, column, habits)
        elif (usual := USUAL_CELLS.get(cell)) is not None:
            line[column] = usual
        elif column == "MIN":
            line[column] = _minutes(row, habits)
        elif column in _MADE and (pair := _pair(row, column, cell)):
            line[column] = pair[0]
            line.setdefault(f"{column[:-1]}A", pair[1])
        else:
            line[column] = as_number(re.sub(r",0{1,2}$", "", cell), row.place(column)) or 0
    for column in _MADE.intersection(line):
        shot, made = column[:-1], line[column]
        if (attempts := line.get(f"{shot}A")) is not None:
            if made > attempts:
                raise row.error(column, f"{made} made is more than the {attempts} attempted")
            # The counts are exact. Rounding .455 again would make 46 of 5 in 11.
            given = row.cells.get(f"{shot}_PCT", "").rstrip("%")
            if not given.isdecimal() or abs(int(given) - 100 * made / max(attempts, 1)) > 0.5:
                line.pop(f"{shot}_PCT", None)
    return line


def _pair(row: Row, column: str, cell: str) -> tuple[int, int] | None:
    # '8-15 and ="8-15" are the usual ways to keep a spreadsheet from making it a date.
    if match := PAIR.fullmatch(cell.strip("='\"")):
        return int(match[1]), int(match[2])
    if _AS_A_DATE.fullmatch(cell):
        raise row.error(
            column,
            f"{shown(cell)} is a date. A spreadsheet makes one of 8-15: import the column as text.",
        )
    return None


def _minutes(row: Row, habits: Habits) -> int:
    cell = row.cells["MIN"]
    if (match := _DECIMAL.fullmatch(cell)) and not match[2]:
        minutes = _decimal(match)
    elif match := _CLOCK.fullmatch(cell) or _ISO_DURATION.fullmatch(cell):
        first, second, *third = (int(each) for each in match.groups() if each)
        if third and (habits.hours_first or third[0]):
            minutes = 60 * first + second + third[0] / 60
        else:
            minutes = first + second / 60
    else:
        raise row.error("MIN", f"{shown(cell)} is not minutes, as 34, 34.2 and 34:12 are")
    if minutes > MAX_VALUE:
        raise row.error("MIN", f"{shown(cell)} is more than the limit of {MAX_VALUE} minutes")
    return int(minutes + 0.5)


def _percentage(row: Row, column: str, habits: Habits) -> int:
    match = _DECIMAL.fullmatch(row.cells[column])
    if not match or _decimal(match) > 100:
        problem = "is not a percentage, as 45.5, 45.5% and .455 are"
        raise row.error(column, f"{shown(row.cells[column])} {problem}")
    scale = 100 if column in habits.fractions and not match[2] else 1
    return int(round(scale * _decimal(match), 6) + 0.5)


def _decimal(match: re.Match[str]) -> float:
    return float(match[1].replace(",", "."))
