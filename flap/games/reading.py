"""Files of games, in whichever format their content shows."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from flap.arguments import Rows, as_json, row_dicts
from flap.errors import InputError
from flap.files.json_values import json_objects
from flap.files.text import decode_text, read_bytes, read_text
from flap.games.archives import is_archive, unpacked
from flap.games.dates import day_comes_first, doubt_about
from flap.games.fields import FieldError
from flap.games.game import Game
from flap.games.rotowire import game_from_json, game_to_json
from flap.games.sheets.games import games_from_sheet
from flap.games.splits import SPLITS, SUFFIXES, find_splits, name_splits
from flap.games.sportsett import game_from_sportsett, is_sportsett
from flap.games.summary_files import is_summaries, summaries_beside, with_summaries

__all__ = ["SPLITS", "WHOLE", "find_splits", "read_games", "read_parts", "write_games"]

WHOLE = "games"
"""The name of the one part of a file that has no splits."""

_JSON_START = re.compile(r'\s*(?:\{|\[\s*(?:[\[\]{"\d]|$)|$)')

log = logging.getLogger(__name__)


def read_games(path: str | Path, summaries: str | Path | None = None) -> list[Game]:
    """Read games, in any format in docs/data.md.

    Args:
        path: The file. An archive gives its train, valid and test games in turn.
        summaries: A file of the games' summaries. Default: NAME.summaries.txt or .csv beside the
            games, if there is one.

    Returns:
        The games, in the file's order.
    """
    parts = read_parts(Path(path), Path(summaries) if summaries else None)
    return [game for games in parts.values() for game in games]


def games_from_rows(rows: Rows) -> list[Game]:
    """RotoWire's objects, or the rows of a CSV box score. They are read as their file would be."""
    listed = row_dicts(rows)
    if any(isinstance(value, dict) for row in listed for value in row.values()):
        return _parse(as_json(listed, "games"), "games")[0]
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in listed for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(listed)
    return _parse(text.getvalue(), "games")[0]


def read_parts(path: Path, summaries: Path | None = None) -> dict[str, list[Game]]:
    """An archive's games by split, or any other file's under `WHOLE`."""
    content = read_bytes(path)
    summaries = summaries or summaries_beside(path)
    if is_archive(content):
        if summaries:
            raise InputError(f"{summaries}: the summaries of an archive's games go inside it")
        return _archive_parts(content, path)
    games, ids = _parse(decode_text(content, path), str(path))
    if summaries:
        games = with_summaries(games, ids, read_text(summaries), str(summaries))
    return {WHOLE: games}


def write_games(path: str | Path, games: Iterable[Game]) -> None:
    """Write games as RotoWire's JSON, with one game a line.

    Args:
        path: The file. If its name ends in `.jsonl`, it gets JSON Lines.
        games: The games to write.
    """
    lines = [json.dumps(game_to_json(game), separators=(",", ":")) for game in games]
    path = Path(path)
    is_json_lines = path.suffix.lower() == ".jsonl"
    text = "\n".join(lines) if is_json_lines else "[\n" + ",\n".join(lines) + "\n]"
    try:
        path.write_text(text + "\n", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _archive_parts(content: bytes, path: Path) -> dict[str, list[Game]]:
    members = unpacked(content, path, (*SUFFIXES, ".txt"))
    names = [name for name in members if name.suffix.lower() in SUFFIXES and not is_summaries(name)]
    parts = {}
    for part, name in ({WHOLE: names[0]} if len(names) == 1 else name_splits(names, path)).items():
        source = f"{path}:{name}"
        parts[part], ids = _parse(decode_text(members.pop(name), source), source)
        if summaries := summaries_beside(name, members.__contains__):
            source = f"{path}:{summaries}"
            text = decode_text(members[summaries], source)
            parts[part] = with_summaries(parts[part], ids, text, source)
    return parts


def _parse(text: str, source: str) -> tuple[list[Game], Sequence[str | None]]:
    """The games, and the id that the file gives each. Messages count games from 1."""
    if not _JSON_START.match(text):
        return games_from_sheet(text, source)
    objects = json_objects(text, source)
    if not objects:
        raise InputError(f"{source}: holds no games")
    days = [day for fields in objects if isinstance(day := fields.get("day"), str)]
    day_first = day_comes_first(days)
    if doubt := doubt_about(days):
        log.warning("%s: %s", source, doubt)
    games: list[Game] = []
    several = 0
    try:
        for fields in objects:
            if is_sportsett(fields):
                game, summaries = game_from_sportsett(fields)
                several += summaries > 1
            else:
                game = game_from_json(fields, day_first)
            games.append(game)
    except FieldError as error:
        raise InputError(f"{source}, game {len(games) + 1}, {error}") from None
    if several:
        log.warning("%s: games with several summaries, of which one is used: %d", source, several)
    return games, [None] * len(games)
