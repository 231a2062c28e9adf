"""Files of games, in whichever format their content shows."""

import json
import logging
import re
from collections.abc import Iterable
from pathlib import Path

from flap.arguments import Rows, as_json, row_dicts
from flap.errors import InputError
from flap.files.tables import BINARY_SUFFIXES, Content, as_content, read_content, within_memory
from flap.files.text import read_bytes
from flap.games.archives import is_archive, unpacked
from flap.games.game import Game
from flap.games.json_text import games_from_json
from flap.games.rotowire import game_to_json
from flap.games.sheets.games import games_from_sheet
from flap.games.splits import SPLITS, SUFFIXES, find_splits, name_splits
from flap.games.summary_files import Ids, is_summaries, summaries_beside, with_summaries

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


def read_games_and_ids(path: Path) -> tuple[list[Game], Ids]:
    """With the id that the file gives each game, by which a file of texts may name it."""
    parts, ids = _read(path, None)
    return [game for games in parts.values() for game in games], ids


def games_from_rows(rows: Rows) -> list[Game]:
    """RotoWire's objects, or the rows of a box score. They are read as their file would be."""
    return games_from_json(as_json(row_dicts(rows), "games"), "games")[0]


def games_from_text(text: str, source: str) -> list[Game]:
    """They are read as their file would be."""
    return _parse(as_content(text.encode(errors="replace"), source), source)[0]


def read_parts(path: Path, summaries: Path | None = None) -> dict[str, list[Game]]:
    """An archive's games by split, or any other file's under `WHOLE`."""
    return _read(path, summaries)[0]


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


def _read(path: Path, summaries: Path | None) -> tuple[dict[str, list[Game]], Ids]:
    with within_memory(path):
        content = read_bytes(path)
        summaries = summaries or summaries_beside(path)
        if is_archive(content):
            if summaries:
                raise InputError(f"{summaries}: the summaries of an archive's games go inside it")
            members = unpacked(content, path, (*SUFFIXES, *BINARY_SUFFIXES, ".txt"))
            del content
            return _archive_parts(members, path), ()
        decoded = as_content(content, path)
        del content  # A large file's bytes would take the room of its games.
        games, ids = _parse(decoded, str(path))
        if summaries:
            games = with_summaries(games, ids, read_content(summaries), str(summaries))
        return {WHOLE: games}, ids


def _archive_parts(members: dict[Path, bytes], path: Path) -> dict[str, list[Game]]:
    tables = [name for name in members if name.suffix.lower() != ".txt" and not is_summaries(name)]
    names = [name for name in tables if name.suffix.lower() in SUFFIXES] or tables
    parts = {}
    for part, name in ({WHOLE: names[0]} if len(names) == 1 else name_splits(tables, path)).items():
        source = f"{path}:{name}"
        parts[part], ids = _parse(as_content(members.pop(name), source), source)
        if summaries := summaries_beside(name, members.__contains__):
            source = f"{path}:{summaries}"
            text = as_content(members[summaries], source)
            parts[part] = with_summaries(parts[part], ids, text, source)
    return parts


def _parse(content: Content, source: str) -> tuple[list[Game], Ids]:
    if isinstance(content, str) and _JSON_START.match(content):
        return games_from_json(content, source)
    return games_from_sheet(content, source)
