"""The games of a JSON text, in whichever form its first object shows."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from flap.errors import InputError
from flap.files.delimited import MAX_TITLE_ROWS
from flap.files.json_values import json_rows, json_values
from flap.files.rows import SourceRow, table_of
from flap.games.dates import day_comes_first, doubt_about
from flap.games.fields import FieldError, as_day, shown
from flap.games.game import Game
from flap.games.nba_api import is_nba_api, rows_of_response
from flap.games.rotowire import game_from_json
from flap.games.sheets.games import games_from_tables
from flap.games.sheets.rows import NoBoxScoreError, is_header
from flap.games.sportsett import game_from_sportsett, is_sportsett

_OF_A_WHOLE_GAME = frozenset({"box_score", "home_line", "vis_line", "teams"})

log = logging.getLogger(__name__)


def games_from_json(text: str, source: str) -> tuple[list[Game], Sequence[str | None]]:
    """The games, and the id that the file gives each. Messages count games from 1."""
    values = json_values(text, source, "game")
    if not (first := next(values, None)):
        raise InputError(f"{source}: holds no games")
    values, fields = chain([first], values), first[1] if isinstance(first[1], dict) else {}
    if is_nba_api(fields):
        table = table_of(_responses(_objects(values, source), source), source)
    elif is_whole_game(fields):
        games = _whole_games(_objects(values, source), source)
        return games, [None] * len(games)
    else:
        del first, fields, values
        table = table_of(json_rows(json_values(text, source), source, is_header), source)
    # A DataFrame that was read from a file with a title has its header among its rows.
    if not any(is_header(line.cells) for line in (table.header, *table.rows[:MAX_TITLE_ROWS])):
        raise NoBoxScoreError(
            f"{source}: neither RotoWire's JSON (home_line, vis_line, box_score), SportSett's,"
            " nba_api's, nor rows with fields such as PLAYER, TEAM and PTS. Its fields are"
            f" {shown(', '.join(table.header.cells))}."
        )
    return games_from_tables([table], source)


def is_whole_game(fields: Mapping[str, Any]) -> bool:
    return bool(_OF_A_WHOLE_GAME & fields.keys()) and not is_header(list(fields))


def json_objects(text: str, source: str) -> list[dict[str, Any]]:
    """A list of objects, a single one, or one a line."""
    return list(_objects(json_values(text, source, "game"), source))


def _objects(values: Iterable[tuple[str, Any]], source: str) -> Iterator[dict[str, Any]]:
    for number, (_, value) in enumerate(values, 1):
        if not isinstance(value, dict):
            raise InputError(f"{source}, game {number}: must be an object, but is {shown(value)}")
        yield value


def _responses(objects: Iterable[dict[str, Any]], source: str) -> Iterator[SourceRow]:
    for number, fields in enumerate(objects, 1):
        try:
            yield from rows_of_response(fields, number, source)
        except FieldError as error:
            raise InputError(f"{source}, game {number}, {error}") from None


def _whole_games(objects: Iterable[dict[str, Any]], source: str) -> list[Game]:
    """One object is held at a time, as it takes several times the memory of its game."""
    games: list[Game] = []
    days: dict[int, str] = {}
    number = several = 0
    try:
        for number, fields in enumerate(objects):
            if is_sportsett(fields):
                game, summaries = game_from_sportsett(fields)
                several += summaries > 1
            else:
                # A later date may be the one that shows whether days or months come first.
                if isinstance(fields.get("day"), str):
                    days[number] = fields.pop("day")
                game = game_from_json(fields)
            games.append(game)
        day_first = day_comes_first(days.values())
        for number, day in days.items():
            games[number] = replace(games[number], day=as_day(day, day_first))
    except FieldError as error:
        raise InputError(f"{source}, game {number + 1}, {error}") from None
    if doubt := doubt_about(days.values()):
        log.warning("%s: %s", source, doubt)
    if several:
        log.warning("%s: games with several summaries, of which one is used: %d", source, several)
    return games
