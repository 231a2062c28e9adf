"""Summaries that come in a second file: one a line, or in a table's column."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from flap.errors import InputError
from flap.games.dates import day_comes_first, parse_day
from flap.games.fields import FieldError, as_summary, shown
from flap.games.game import Game
from flap.games.sheets.columns import column_of, game_id
from flap.games.sheets.rows import find_separator
from flap.textfiles import csv_rows, without_gz

_MARK = ".summaries"
_TABLES = (".csv", ".tsv")


def is_summaries(path: Path) -> bool:
    return without_gz(path).stem.lower().endswith(_MARK)


def summaries_beside(games: Path, exists: Callable[[Path], bool] = Path.is_file) -> Path | None:
    """A plain NAME.txt isn't taken: it could as well be a system's output."""
    stem = without_gz(games).stem
    names = [games.parent / f"{stem}{_MARK}{suffix}" for suffix in (".txt", *_TABLES)]
    found = list(filter(exists, names)) or list(filter(exists, (Path(f"{n}.gz") for n in names)))
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1].name} could each be the summaries. Keep one.")
    return found[0] if found else None


def with_summaries(
    games: Sequence[Game], ids: Sequence[str | None], text: str, source: str
) -> list[Game]:
    """The games with the file's summaries in place of their own. An empty one is none."""
    if source.lower().removesuffix(".gz").endswith(_TABLES):
        texts = _from_table(text, source, games, ids)
    else:
        texts = list(enumerate(text.removesuffix("\n").split("\n"), 1))
    while len(texts) > len(games) and not texts[-1][1].strip():
        texts.pop()
    if len(texts) != len(games):
        raise InputError(
            f"{source}: {len(texts):,} summaries for {len(games):,} games. Each needs one line."
        )
    completed = []
    for game, (line, summary) in zip(games, texts, strict=True):
        try:
            completed.append(replace(game, summary=as_summary(summary)))
        except FieldError as error:
            raise InputError(f"{source}, line {line}, {error}") from None
    return completed


def _from_table(
    text: str, source: str, games: Sequence[Game], ids: Sequence[str | None]
) -> list[tuple[int, str]]:
    """Each game's line and text: by GAME_ID if the table has one, else by date, else in order."""
    found = find_separator(text, lambda cells: "SUMMARY" in map(column_of, cells))
    if not found:
        raise InputError(f"{source}: no header row names a column SUMMARY")
    separator, header_line = found
    (_, header), *rows = csv_rows(text, source, separator, header_line - 1)
    columns = list(map(column_of, header))
    if columns.count("SUMMARY") > 1:
        raise InputError(f"{source}, line {header_line}: two columns could be the summary")
    texts: dict[str, tuple[int, str]] = {}
    dates: list[str] = []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{source}, line {line}: more fields than the header has. Add quotes.")
        if any(cell.strip() for cell in cells) and cells != header:
            row = dict(zip(columns, cells, strict=False))
            key = game_id(row.get("GAME_ID", "")) if "GAME_ID" in columns else str(line)
            if key in texts:
                raise InputError(f"{source}, line {line}: a second summary of game {shown(key)}")
            texts[key] = line, row.get("SUMMARY", "")
            dates.append(row.get("DATE", "").strip())
    if "GAME_ID" not in columns:
        in_order = list(texts.values())
        dated = any(dates) and any(game.day for game in games)
        return _by_date(in_order, dates, games, source) if dated else in_order
    known = set(ids)
    for key, (line, _) in texts.items():
        if key not in known:
            raise InputError(f"{source}, line {line}: no game has the GAME_ID {shown(key)}")
    return [texts.get(key or "", (0, "")) for key in ids]


def _by_date(
    texts: list[tuple[int, str]], dates: Sequence[str], games: Sequence[Game], source: str
) -> list[tuple[int, str]]:
    """Games on one day are told apart only by an order that both files keep."""
    day_first, game_days = day_comes_first(dates), [game.day for game in games]
    days = []
    for (line, _), spelling in zip(texts, dates, strict=True):
        try:
            days.append(parse_day(spelling, day_first))
        except ValueError as error:
            raise InputError(f"{source}, line {line}: {shown(spelling)} {error}") from None
    if days == game_days:
        return texts
    games_on, found = Counter(game_days), dict[date | None, tuple[int, str]]()
    for (line, summary), day in zip(texts, days, strict=True):
        if not games_on[day]:
            raise InputError(f"{source}, line {line}: no game was played on {day}")
        if games_on[day] > 1 or day in found:
            raise InputError(
                f"{source}, line {line}: {day} has several games or summaries."
                " Give both files a GAME_ID, or the same order."
            )
        found[day] = line, summary
    return [found.get(day, (0, "")) for day in game_days]
