"""The JSON of the NBA's own services, as nba_api gives it, turned into a box score's rows."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from flap.files.rows import SourceRow
from flap.games.fields import FieldError, as_object, shown
from flap.games.sheets.columns import STATS, column_of
from flap.games.sheets.gaps import ON_COURT

_SIDES = {"awayTeam": "away", "homeTeam": "home"}
_RESULTS = ("resultSets", "resultSet", "PlayerStats", "LeagueGameLog", "PlayerGameLogs")
_FINAL = 3

log = logging.getLogger(__name__)

Fields = Mapping[str, Any]


def is_nba_api(fields: Fields) -> bool:
    return any(key in fields for key in _RESULTS) or _game(fields) is not None


def rows_of_response(fields: Fields, number: int, source: str) -> Iterator[SourceRow]:
    """The players' rows and the teams' totals, with only the columns that are read."""
    game = _game(fields)
    if game and game.get("gameStatus", _FINAL) != _FINAL:
        log.warning("%s, game %d: not over yet, so its numbers aren't final", source, number)
    for place, row in _nested_rows(game) if game else _result_rows(fields):
        cells = {column: cell for name, cell in row.items() if (column := column_of(name))}
        if not cells.keys() & {"GAME_ID", "DATE"}:
            cells["GAME_ID"] = f"game {number}"
        yield SourceRow(f"game {number}, {place}", cells)


def _game(fields: Fields) -> Fields | None:
    """V3's and the live service's box score, in its envelope or not."""
    found = (fields.get("boxScoreTraditional"), fields.get("game"), fields)
    games = (each for each in found if isinstance(each, dict))
    return next((each for each in games if isinstance(each.get("homeTeam"), dict)), None)


def _nested_rows(game: Fields) -> Iterator[tuple[str, Fields]]:
    # The day in UTC is often the next one.
    start = game.get("gameTimeLocal") or game.get("gameTimeHome") or game.get("gameEt")
    about = {
        "gameId": game.get("gameId"),
        "date": start and str(start).partition("T")[0],
        "arena": _optional(game, "arena").get("arenaName"),
    }
    about = {name: value for name, value in about.items() if value}
    for key, side in _SIDES.items():
        team = as_object(game, key)
        names = {name: team.get(name) for name in ("teamCity", "teamName", "teamTricode")}
        shared = about | names | {"home": side}
        players = _objects(team.get("players"), f"{key}.players")
        # V3 shows the starters by giving only them a position.
        by_position = sum(bool(player.get("position")) for player in players) <= ON_COURT
        for number, player in enumerate(players, 1):
            whole = " ".join(str(player.get(part) or "") for part in ("firstName", "familyName"))
            row = {
                "player": player.get("name") or whole,
                "starter": player.get("starter", by_position and bool(player.get("position"))),
                "position": player.get("position"),
            }
            stats = {} if str(player.get("played")) == "0" else _statistics(player)
            yield f"{key}.players, row {number}", shared | row | stats
        yield f"{key}.statistics", shared | {"player": "Totals"} | _totals(team, key)


def _totals(team: Fields, key: str) -> dict[str, Any]:
    totals = _statistics(team)
    if team.get("score") is not None:
        totals["points"] = team["score"]
    # The live total has the rebounds that are no player's, which the official one leaves out.
    if (rebounds := _optional(team, "statistics").get("reboundsPersonal")) is not None:
        totals["reboundsTotal"] = rebounds
    periods = _objects(team.get("periods") or [], f"{key}.periods")
    return totals | {f"Q{each.get('period')}": each.get("score") for each in periods}


def _statistics(owner: Fields) -> dict[str, Any]:
    given = _optional(owner, "statistics")
    return {name: cell for name, cell in given.items() if column_of(name) in STATS}


def _result_rows(fields: Fields) -> Iterator[tuple[str, Fields]]:
    """V2's box score or a game log. Only the teams' rows have their names."""
    results = _result_sets(fields)
    name = next((name for name, rows in results.items() if rows and _has_players(rows[0])), None)
    if name is None:
        raise FieldError(
            "resultSets",
            "none has rows with PLAYER_NAME and PTS. Use BoxScoreTraditionalV3, or a log of"
            " players' games.",
        )
    teams = {_team_key(row): row for row in results.get("TeamStats", [])}
    for number, row in enumerate(results[name], 1):
        team = teams.get(_team_key(row), {})
        yield f"{name}, row {number}", {"TEAM_NAME": team.get("TEAM_NAME")} | row
    labels = {_team_key(row): row for row in results[name]}
    for number, (key, row) in enumerate(teams.items(), 1):
        own = {c: cell for c, cell in labels.get(key, {}).items() if c.startswith(("TEAM", "GAME"))}
        numbers = {c: cell for c, cell in row.items() if c == "TEAM_NAME" or column_of(c) in STATS}
        if own:
            yield f"TeamStats, row {number}", numbers | own | {"PLAYER_NAME": "Totals"}


def _result_sets(fields: Fields) -> dict[str, list[dict[str, Any]]]:
    given = fields.get("resultSets", fields.get("resultSet"))
    if given is None:  # As get_normalized_dict() has them.
        return {
            name: _objects(rows, name) for name, rows in fields.items() if isinstance(rows, list)
        }
    results: dict[str, list[dict[str, Any]]] = {}
    for each in _objects([given] if isinstance(given, dict) else given, "resultSets"):
        name, headers, rows = str(each.get("name")), each.get("headers"), each.get("rowSet")
        if not isinstance(headers, list) or not isinstance(rows, list):
            raise FieldError(name, "needs the lists headers and rowSet")
        for number, row in enumerate(rows, 1):
            if not isinstance(row, list) or len(row) != len(headers):
                raise FieldError(f"{name}, row {number}", f"needs {len(headers)} cells")
        results[name] = [dict(zip(map(str, headers), row, strict=True)) for row in rows]
    return results


def _has_players(row: Fields) -> bool:
    columns = set(map(column_of, row))
    return "PTS" in columns and not columns.isdisjoint(("PLAYER", "LAST_NAME"))


def _team_key(row: Fields) -> tuple[str, str]:
    return str(row.get("GAME_ID")), str(row.get("TEAM_ID") or row.get("TEAM_ABBREVIATION"))


def _optional(fields: Fields, key: str) -> Fields:
    return value if isinstance(value := fields.get(key), dict) else {}


def _objects(value: Any, field: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise FieldError(field, f"must be a list of objects, but is {shown(value)}")
    return value
