"""Summaries that come in a second file, and which game each text of a file is about."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from flap.errors import InputError
from flap.files.json_values import JSON_SUFFIXES, json_rows, json_values
from flap.files.rows import SourceRow, cell_text, named_rows
from flap.files.tables import DELIMITED_SUFFIXES, Content, opening, read_tables
from flap.files.text import unpacked_name
from flap.games.dates import day_comes_first, parse_day
from flap.games.fields import FieldError, as_summary, shown
from flap.games.game import Game
from flap.games.sheets.columns import column_of, game_id

Ids = Sequence[str | None]
"""The id that the games' file gives each game."""

_MARK = ".summaries"
# A later group counts only if there is no file of an earlier one.
_BESIDE = ((".txt", ".csv", ".tsv"), (".txt.gz", ".csv.gz", ".tsv.gz"), (".jsonl", ".xlsx"))

log = logging.getLogger(__name__)


def is_summaries(path: Path) -> bool:
    return unpacked_name(path).stem.lower().endswith(_MARK)


def summaries_beside(games: Path, exists: Callable[[Path], bool] = Path.is_file) -> Path | None:
    """A plain NAME.txt isn't taken: it could as well be a system's output."""
    stem = unpacked_name(games).stem
    groups = ([games.parent / f"{stem}{_MARK}{suffix}" for suffix in each] for each in _BESIDE)
    found = next(filter(None, (list(filter(exists, names)) for names in groups)), [])
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1].name} could each be the summaries. Keep one.")
    return found[0] if found else None


def with_summaries(games: Sequence[Game], ids: Ids, text: Content, source: str) -> list[Game]:
    """The games with the file's summaries in place of their own. An empty one is none."""
    suffix = unpacked_name(Path(source)).suffix.lower()
    if isinstance(text, str) and suffix in JSON_SUFFIXES:
        rows = list(json_rows(json_values(text, source), source, _is_header))
    elif isinstance(text, str) and suffix not in DELIMITED_SUFFIXES:
        lines = enumerate(text.removesuffix("\n").split("\n"), 1)
        rows = [SourceRow(f"line {number}", {"text": line}) for number, line in lines]
    elif tables := read_tables(text, source, _is_header):
        for table in tables:
            text_column(table.header.cells, _is_summary, f"{source}, {table.header.place}")
        rows = [row for table in tables for row in named_rows(table, source, strict=False)]
    else:
        raise InputError(f"{source}: no header row names a column SUMMARY. {opening(text, source)}")
    if rows and not any(_is_header(list(row.cells)) for row in rows):
        raise InputError(f"{source}: no row has a field SUMMARY")
    columns = [text_column(list(row.cells), _is_summary, f"{source}, {row.place}") for row in rows]
    texts = [cell_text(row.cells.get(name or "")) for row, name in zip(rows, columns, strict=True)]
    completed = []
    for game, index in zip(games, rows_of_games(rows, texts, games, ids, source), strict=True):
        try:
            summary = None if index is None else as_summary(texts[index])
        except FieldError as error:
            raise InputError(f"{source}, {rows[index or 0].place}, {error}") from None
        completed.append(replace(game, summary=summary))
    return completed


def text_column(names: Sequence[str], is_text: Callable[[str], bool], place: str) -> str | None:
    found = list(filter(is_text, names))
    if len(found) > 1:
        both = f"{shown(found[0])} and {shown(found[1])}"
        raise InputError(f"{place}: two columns could be the summary, {both}. Rename one.")
    return found[0] if found else None


def rows_of_games(
    rows: Sequence[SourceRow], texts: Sequence[str], games: Sequence[Game], ids: Ids, source: str
) -> list[int | None]:
    """The index of each game's row: by GAME_ID if both files have it, else by date or in order."""
    keys, dates = _cells(rows, "GAME_ID"), _cells(rows, "DATE")
    if any(keys) and any(ids):
        return _by_id(rows, list(map(game_id, keys)), ids, source)
    if any(dates) and any(game.day for game in games):
        return _by_date(rows, dates, games, source)
    if len(rows) < len(games) or any(text.strip() for text in texts[len(games) :]):
        raise InputError(
            f"{source}: {len(rows):,} summaries for {len(games):,} games. Each needs one."
        )
    if any(keys) and len(games) > 1:
        log.warning("%s: the games have no ids, so the texts are taken in order", source)
    return list(range(len(games)))


def _is_summary(name: str) -> bool:
    return column_of(name) == "SUMMARY"


def _is_header(names: list[str]) -> bool:
    return any(map(_is_summary, names))


def _cells(rows: Sequence[SourceRow], column: str) -> list[str]:
    found = (
        (cell for name, cell in row.cells.items() if column_of(name) == column) for row in rows
    )
    return [cell_text(next(cells, None)).strip() for cells in found]


def _by_id(
    rows: Sequence[SourceRow], keys: Sequence[str], ids: Ids, source: str
) -> list[int | None]:
    known, found = set(ids), dict[str | None, int]()
    for index, (row, key) in enumerate(zip(rows, keys, strict=True)):
        if key not in known:
            raise InputError(f"{source}, {row.place}: no game has the GAME_ID {shown(key)}")
        if found.setdefault(key, index) != index:
            raise InputError(f"{source}, {row.place}: a second summary of game {shown(key)}")
    return list(map(found.get, ids))


def _by_date(
    rows: Sequence[SourceRow], dates: Sequence[str], games: Sequence[Game], source: str
) -> list[int | None]:
    """Games on one day are told apart only by an order that both files keep."""
    day_first, game_days = day_comes_first(dates), [game.day for game in games]
    days = []
    for row, spelling in zip(rows, dates, strict=True):
        try:
            days.append(parse_day(spelling, day_first))
        except ValueError as error:
            raise InputError(f"{source}, {row.place}: {shown(spelling)} {error}") from None
    if days == game_days:
        return list(range(len(games)))
    games_on, found = Counter(game_days), dict[date | None, int]()
    for index, (row, day) in enumerate(zip(rows, days, strict=True)):
        if not games_on[day]:
            raise InputError(f"{source}, {row.place}: no game was played on {day}")
        if games_on[day] > 1 or day in found:
            raise InputError(
                f"{source}, {row.place}: {day} has several games or summaries."
                " Give both files a GAME_ID, or the same order."
            )
        found[day] = index
    return list(map(found.get, game_days))
