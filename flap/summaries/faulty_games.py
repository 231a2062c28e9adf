"""A file's games, where a fault in one game of a box score costs no other."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from flap.errors import InputError
from flap.files.rows import Line, Table
from flap.files.tables import read_content, within_memory
from flap.games.game import Game
from flap.games.reading import read_games_and_ids
from flap.games.sheets.columns import columns_of, game_id
from flap.games.sheets.games import games_from_tables
from flap.games.sheets.rows import box_score_tables, is_header
from flap.games.summary_files import summaries_beside

_Found = list[tuple[Game | str, str | None]]


def games_or_faults(path: Path) -> _Found:
    """Each game, or what is wrong with it, and its id. A fault that is no one game's is raised."""
    try:
        return list(zip_longest(*read_games_and_ids(path)))
    except InputError:
        with suppress(InputError), within_memory(path):
            if not summaries_beside(path) and (found := _game_by_game(path)):
                return found
        raise


def _game_by_game(path: Path) -> _Found | None:
    table, *others = box_score_tables(read_content(path), str(path))
    if others or not (lines := _lines_by_game(table)):
        return None

    def read(ids: Sequence[str]) -> Mapping[str | None, Game]:
        own = table._replace(rows=[line for id in ids for line in lines[id]])
        games, found = games_from_tables([own], str(path))
        return dict(zip(found, games, strict=True))

    def faults_among(ids: Sequence[str]) -> dict[str, str]:
        try:
            read(ids)
        except InputError as error:
            if half := len(ids) // 2:
                return faults_among(ids[:half]) | faults_among(ids[half:])
            return {ids[0]: str(error).removeprefix(str(path)).lstrip(",: ")}
        return {}

    with _without_warnings():
        faults = faults_among(list(lines))
    # A lone line has strayed from some game, which would be written without that player.
    if not faults or any(len(lines[id]) == 1 for id in faults):
        return None
    # Together, as the whole file shows how its dates and names are spelt.
    games = read([id for id in lines if id not in faults])
    if {*games, *faults} != set(lines):
        return None
    return [(faults.get(id) or games[id], id) for id in lines]


def _lines_by_game(table: Table) -> dict[str, list[Line]]:
    """By GAME_ID, if there is one. A title joins the game below it, and totals that above."""
    columns = columns_of(table.header.cells)
    if "GAME_ID" not in columns:
        return {}
    at, id = columns.index("GAME_ID"), ""
    lines: dict[str, list[Line]] = {}
    waiting: list[Line] = []
    for line in table.rows:
        waiting.append(line)
        if not is_header(line.cells) and len(set(filter(None, line.cells))) > 1:
            id = game_id("".join(line.cells[at : at + 1])) or id
            lines.setdefault(id, []).extend(waiting)
            waiting.clear()
    lines.setdefault(id, []).extend(waiting)
    return {} if "" in lines else lines


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Each trial reading would repeat the file's."""
    log = logging.getLogger("flap.games")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
