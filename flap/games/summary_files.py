"""Summaries that come in a second file: one a line, or in a table's column."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from flap.errors import InputError
from flap.files.delimited import MAX_TITLE_ROWS, delimited_table
from flap.files.rows import named_rows
from flap.files.text import unpacked_name
from flap.games.dates import day_comes_first, parse_day
from flap.games.fields import FieldError, as_summary, shown
from flap.games.game import Game
from flap.games.sheets.columns import column_of, game_id

_MARK = ".summaries"
_TABLES = (".csv", ".tsv")


def is_summaries(path: Path) -> bool:
    return unpacked_name(path).stem.lower().endswith(_MARK)


def summaries_beside(games: Path, exists: Callable[[Path], bool] = Path.is_file) -> Path | None:
    """A plain NAME.txt isn't taken: it could as well be a system's output."""
    stem = unpacked_name(games).stem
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
        texts = [
            (f"line {n}", each) for n, each in enumerate(text.removesuffix("\n").split("\n"), 1)
        ]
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
            raise InputError(f"{source}, {line}, {error}") from None
    return completed


def _is_header(names: list[str]) -> bool:
    return "SUMMARY" in map(column_of, names)


def _from_table(
    text: str, source: str, games: Sequence[Game], ids: Sequence[str | None]
) -> list[tuple[str, str]]:
    """Each game's line and text: by GAME_ID if the table has one, else by date, else in order."""
    table = delimited_table(text, source, _is_header, MAX_TITLE_ROWS)
    if not table:
        raise InputError(f"{source}: no header row names a column SUMMARY")
    columns = list(map(column_of, table.header.cells))
    if columns.count("SUMMARY") > 1:
        raise InputError(f"{source}, {table.header.place}: two columns could be the summary")
    texts: dict[str, tuple[str, str]] = {}
    dates: list[str] = []
    for line, cells in named_rows(table, source, strict=False):
        row = {column_of(name): cell for name, cell in cells.items()}
        key = game_id(row.get("GAME_ID", "")) if "GAME_ID" in columns else line
        if key in texts:
            raise InputError(f"{source}, {line}: a second summary of game {shown(key)}")
        texts[key] = line, row.get("SUMMARY", "")
        dates.append(row.get("DATE", ""))
    if "GAME_ID" not in columns:
        in_order = list(texts.values())
        dated = any(dates) and any(game.day for game in games)
        return _by_date(in_order, dates, games, source) if dated else in_order
    known = set(ids)
    for key, (line, _) in texts.items():
        if key not in known:
            raise InputError(f"{source}, {line}: no game has the GAME_ID {shown(key)}")
    return [texts.get(key or "", ("", "")) for key in ids]


def _by_date(
    texts: list[tuple[str, str]], dates: Sequence[str], games: Sequence[Game], source: str
) -> list[tuple[str, str]]:
    """Games on one day are told apart only by an order that both files keep."""
    day_first, game_days = day_comes_first(dates), [game.day for game in games]
    days = []
    for (line, _), spelling in zip(texts, dates, strict=True):
        try:
            days.append(parse_day(spelling, day_first))
        except ValueError as error:
            raise InputError(f"{source}, {line}: {shown(spelling)} {error}") from None
    if days == game_days:
        return texts
    games_on, found = Counter(game_days), dict[date | None, tuple[str, str]]()
    for (line, summary), day in zip(texts, days, strict=True):
        if not games_on[day]:
            raise InputError(f"{source}, {line}: no game was played on {day}")
        if games_on[day] > 1 or day in found:
            raise InputError(
                f"{source}, {line}: {day} has several games or summaries."
                " Give both files a GAME_ID, or the same order."
            )
        found[day] = line, summary
    return [found.get(day, ("", "")) for day in game_days]
