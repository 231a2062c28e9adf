"""A table's rows of players and of totals, less its titles and its repeated headers."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flap.errors import InputError
from flap.files.rows import Line, Table
from flap.files.tables import Content, opening, read_tables
from flap.games.fields import FieldError, is_blank, shown
from flap.games.sheets.columns import STATS, TWOS, column_of, columns_of, plain

MAX_COLUMNS = 1_000

TEAM_COLUMNS = ("TEAM_NAME", "TEAM", "TEAM_CITY", "TEAM_ALIAS")

_SECTIONS = {"starters": True, "reserves": False, "bench": False}
_TOTALS = frozenset({"team", "total", "totals", "teamtotal", "teamtotals"})
_SITES_NOTE = re.compile(
    r"(?i)^(?:(?:basic|advanced) box score stats$|-additional$|sep="
    r"|-* ?(?:provided by|when using sr))"
)
_OTHER_NAMES = ("PLAYER", "FIRST_NAME")
_NAMES_TOTALS = re.compile(r"(?i)\btotals?\b")
# A second choice of each: read only if the table lacks the first.
_STAND_INS = {"NAME": "PLAYER", "GAME": "GAME_ID", "DAY": "DATE"}
_NAMES_SHOWN = 40
# With goals, and nothing that only basketball counts, a table is of another sport.
_GOALS = frozenset({"goal", "goals", "gls", "goalsscored", "goalsfor"})
_OF_ANY_SPORT = frozenset({"MIN", "PTS", "AST", "PF", "BLK"})
# What pandas and Basketball-Reference call a column that has no name.
_NO_NAME = re.compile(r"|Unnamed: \d+|__index_level_\d+__|-9999")

log = logging.getLogger(__name__)


class NoBoxScoreError(InputError):
    """A file that can be read, but holds something else."""


@dataclass(frozen=True)
class Header:
    places: dict[str, int]
    """Where each column that we read is."""
    names: list[str]

    @property
    def unread(self) -> list[str]:
        """The names that mean nothing to us. Two-pointers beside all field goals add nothing."""
        read = set(self.places.values())
        names = (name for place, name in enumerate(self.names) if place not in read)
        return [n for n in names if not _NO_NAME.fullmatch(n) and column_of(n) not in TWOS]


@dataclass(slots=True)
class Row:
    line: int
    """Its rank among the file's rows."""
    where: str
    header: Header
    cells: dict[str, str]
    """By column, without the blank ones."""
    titles: Sequence[str]
    """The rows of one text above the table, of which one may name the team."""
    is_totals: bool = False
    team_from_above: bool = False
    """Whether the row names no team, and was given that of the row before."""
    section: bool | None = None
    """True under Starters, and False under Reserves or Bench."""

    def error(self, column: str, problem: str) -> FieldError:
        return FieldError(self.place(column), problem)

    def place(self, column: str) -> str:
        index = self.header.places.get(column)
        name = "" if index is None else self.header.names[index]
        return f"{self.where}, {name or column}"


def read_rows(text: Content, source: str) -> list[Row]:
    return rows_of(box_score_tables(text, source), source)


def box_score_tables(content: Content, source: str) -> list[Table]:
    if tables := read_tables(content, source, is_header):
        return tables
    problem = ", line 1: not JSON, and no" if isinstance(content, str) else ": no"
    raise NoBoxScoreError(
        f"{source}{problem} header row names a box score's columns, such as PLAYER, TEAM and PTS."
        f" {opening(content, source)}"
    )


def rows_of(tables: Sequence[Table], source: str) -> list[Row]:
    rows = [row for each in tables for row in _rows([*each.titles, each.header, *each.rows])]
    for rank, row in enumerate(rows):
        row.line = rank
    headers = {id(row.header): row.header for row in rows}.values()
    unread = dict.fromkeys(name for header in headers for name in header.unread)
    if unread:
        names = ", ".join(map(shown, list(unread)[:_NAMES_SHOWN]))
        others = f" and {len(unread) - _NAMES_SHOWN} more" * (len(unread) > _NAMES_SHOWN)
        log.warning(
            "%s: columns that aren't understood, and are left out: %s", source, names + others
        )
    return rows


def _rows(lines: Sequence[Line]) -> Iterator[Row]:
    header, section, previous = None, None, None
    titles: list[str] = []
    lone: list[tuple[str, str]] = []
    for line, cells in lines:
        texts = [cell for cell in dict.fromkeys(cells) if cell]
        sections = [_SECTIONS[word] for word in map(plain, texts) if word in _SECTIONS]
        if is_header(cells) or (sections and len(texts) == 1):
            if len(texts) > 1 and not (header and _repeats(header, cells)):
                header = _header(cells, line)
            section = sections[0] if sections else section
            titles, lone = [text for _, text in lone] or titles, []
        elif any(map(_SITES_NOTE.search, texts[:3])):
            continue
        elif len(texts) == 1:
            lone.append((line, texts[0]))
        elif header:
            _refuse_lone(lone)
            if row := _row(header, cells, line, previous, titles):
                row.section, previous = section, row
                yield row
    _refuse_lone(lone)


def _refuse_lone(lone: Sequence[tuple[str, str]]) -> None:
    """A row of one text is a title only above a header. Elsewhere it may be a note or a player."""
    for line, text in lone:
        problem = "stands alone. Remove the row, or if it is a player's, write DNP beside the name."
        raise FieldError(line, f"{shown(text)} {problem}")


def is_header(cells: Sequence[str]) -> bool:
    columns = set(map(column_of, cells))
    if may_be_of_any_sport(cells) and not _GOALS.isdisjoint(map(plain, cells)):
        return False
    has_names = not columns.isdisjoint(("PLAYER", "NAME", "LAST_NAME"))
    # A player's own row can have two: his position may be PF, and his team MIN.
    return (has_names and "PTS" in columns) or len(columns.intersection(STATS)) >= 3


def may_be_of_any_sport(header: Sequence[str]) -> bool:
    return set(map(column_of, header)).intersection(STATS) <= _OF_ANY_SPORT


def _repeats(header: Header, cells: Sequence[str]) -> bool:
    """A column that was added by hand, such as TEAM, may have a value in a repeated header."""
    columns = columns_of(cells)
    stats = {column: place for place, column in enumerate(columns) if column in STATS}
    same = {column: place for column, place in header.places.items() if column in STATS}
    labels = (columns.index(each) == at for each, at in header.places.items() if each in columns)
    return stats == same and all(labels)


def _header(names: list[str], line: str) -> Header:
    if len(names) > MAX_COLUMNS:
        raise FieldError(line, f"more columns than the limit of {MAX_COLUMNS:,}")
    places: dict[str, int] = {}
    for place, column in enumerate(columns_of(names)):
        if column and places.setdefault(column, place) != place:
            both = f"{shown(names[places[column]])} and {shown(names[place])}"
            raise FieldError(line, f"{both} could each be {column}. Rename one.")
    if "LAST_NAME" in places and "NAME" in places and places.keys().isdisjoint(_OTHER_NAMES):
        places["FIRST_NAME"] = places.pop("NAME")
    for second, first in _STAND_INS.items():
        if second in places:
            places.setdefault(first, places.pop(second))
    # Basketball-Reference marks an away game with @, in a nameless column before the opponent's.
    if (before := places.get("OPPONENT", 0) - 1) >= 0 and not names[before]:
        places["AT"] = before
    if "PLAYER" not in places and "LAST_NAME" not in places:
        raise FieldError(line, "no column has the players' names. Call it PLAYER.")
    has_shots = {"FG3M", "FTM"} <= places.keys() and not places.keys().isdisjoint(("FGM", "FG2M"))
    if "PTS" not in places and not has_shots:
        raise FieldError(line, "no column has the players' points. Add a column PTS.")
    return Header(places, names)


def _row(
    header: Header, cells: list[str], line: str, previous: Row | None, titles: Sequence[str]
) -> Row | None:
    if any(cells[len(header.names) :]):
        raise FieldError(
            line,
            f"{len(cells)} fields, but the header has {len(header.names)}."
            " Put quotes around text that holds the separator.",
        )
    given = {column: cells[at] for column, at in header.places.items() if at < len(cells)}
    # #DIV/0! is a spreadsheet's percentage of no attempts.
    filled = {key: cell for key, cell in given.items() if not is_blank(cell) and cell != "#DIV/0!"}
    row = Row(0, line, header, filled, titles)
    first, last = (row.cells.get(column, "") for column in ("FIRST_NAME", "LAST_NAME"))
    # Beside Surname, a column Name may hold the first name or the whole.
    is_whole = " " in first and f" {last} " in f" {first.replace(',', ' ')} "
    name = row.cells.setdefault("PLAYER", first if is_whole else f"{first} {last}".strip())
    stats = [cell for column, cell in row.cells.items() if column in STATS]
    if not name:
        # ESPN puts a row of percentages under the totals.
        if previous and previous.is_totals and all(cell.endswith("%") for cell in stats):
            return None
        # Some sources keep a row for a player who was absent, without the name.
        if "SUMMARY" not in row.cells and not re.search("[1-9]", "".join(stats)):
            return None
        raise row.error("PLAYER", "blank. Give the player's name, or Totals for the team's row.")
    row.is_totals = plain(name) in _TOTALS or bool(_NAMES_TOTALS.search(name))
    if row.is_totals and previous and not any(column in row.cells for column in TEAM_COLUMNS):
        same = (*TEAM_COLUMNS, "GAME_ID", "DATE", "OPPONENT", "MATCHUP", "HOME_TEAM", "AWAY_TEAM")
        row.cells = {key: previous.cells[key] for key in same if key in previous.cells} | row.cells
        row.team_from_above = any(column in previous.cells for column in TEAM_COLUMNS)
    lacking = [column for column in header.places if column in STATS and column not in given]
    if lacking and any(character.isdigit() for cell in stats for character in cell):
        raise row.error(lacking[0], "the row ends before this field")
    return row
