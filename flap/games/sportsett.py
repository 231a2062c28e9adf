"""One game from SportSett's JSON object, in the form that the GEM benchmark gives it."""

from collections.abc import Mapping
from typing import Any

from flap.games.fields import (
    FieldError,
    as_day,
    as_flag,
    as_name,
    as_number,
    as_object,
    as_summary,
    check_sides,
    first_gap,
    is_blank,
    optional_name,
    required,
    shown,
)
from flap.games.game import PLAYER_ATTRIBUTES, STARTER, Game, Player, Team
from flap.games.totals import QUARTERS, player_stats, team_stats

_RENAMED = {"REB": "TREB", "TO": "TOV"}
_KEYS = {
    column: _RENAMED.get(column, column)
    for column in (attribute.removeprefix("PLAYER-") for attribute in PLAYER_ATTRIBUTES)
}


def is_sportsett(fields: Mapping[str, Any]) -> bool:
    return "teams" in fields and "box_score" not in fields


def game_from_sportsett(fields: Mapping[str, Any]) -> tuple[Game, int]:
    """The game with its `target` or else its first summary, and how many summaries it has."""
    teams = as_object(fields, "teams")
    (home, hosts), (visitor, guests) = (_side(teams, side) for side in ("home", "vis"))
    players = (*guests, *hosts)
    check_sides(home, visitor, players, "teams")
    about = _optional_object(fields, "game", "game")
    parts = [about.get(key) for key in ("year", "month", "day")]
    spelling = None if any(map(is_blank, parts)) else " ".join(map(str, parts))
    given = fields.get("summaries")
    summaries = list(filter(None, map(as_summary, given if isinstance(given, list) else [given])))
    game = Game(
        home,
        visitor,
        players,
        day=as_day(spelling, None, "game.year, month and day"),
        summary=as_summary(fields.get("target")) or next(iter(summaries), None),
        arena=optional_name(about.get("stadium"), "game.stadium"),
    )
    return game, len(summaries)


def _side(teams: Mapping[str, Any], side: str) -> tuple[Team, list[Player]]:
    place = f"teams.{side}"
    team = as_object(teams, side, place)
    rows = required(team, "box_score", f"{place}.box_score")
    if not isinstance(rows, list):
        raise FieldError(f"{place}.box_score", f"must be a list, but is {shown(rows)}")
    players, lines = [], []
    for number, row in enumerate(rows, 1):
        field = f"{place}.box_score, row {number}"
        if not isinstance(row, dict):
            raise FieldError(field, f"must be an object, but is {shown(row)}")
        name = as_name(required(row, "name", f"{field}, name"), f"{field}, name")
        line = _numbers(row, _KEYS, f"{field}, ")
        started = as_flag(row.get("starter"), f"{field}, starter")
        # SportSett fills the row of a player who didn't play with zeros.
        if not (any(line.values()) or started or str(row.get("+/-") or "").strip(" +-0.")):
            line = {}
        lines.append(line)
        players.append(
            Player(name, side == "home", STARTER if started else None, player_stats(line))
        )
    if gap := first_gap([player.stats for player in players]):
        field = f"{place}.box_score, row {gap[0] + 1}, {_KEYS[gap[1].removeprefix('PLAYER-')]}"
        raise FieldError(field, "no number, though the rest of the row has numbers")

    stats = team_stats(_line_score(team, place), lines)
    if "TEAM-PTS" not in stats:
        raise FieldError(f"{place}.line_score.game.PTS", "missing")
    name = as_name(required(team, "name", f"{place}.name"), f"{place}.name")
    city = optional_name(team.get("place"), f"{place}.place") or ""
    return Team(name, city, side == "home", stats), players


def _line_score(team: Mapping[str, Any], place: str) -> dict[str, int]:
    """H1 and H2 are left unread: they hold two quarters' digits side by side, as 3024."""
    line = _numbers(team, {"WINS": "wins", "LOSSES": "losses"}, f"{place}.")
    periods = _optional_object(team, "line_score", f"{place}.line_score")
    wanted = {f"Q{number}": {column: "PTS"} for number, column in enumerate(QUARTERS, 1)}
    for period, keys in {"game": _KEYS, **wanted}.items():
        field = f"{place}.line_score.{period}"
        line |= _numbers(_optional_object(periods, period, field), keys, f"{field}.")
    return line


def _numbers(cells: Mapping[str, Any], keys: Mapping[str, str], place: str) -> dict[str, int]:
    values = {column: as_number(cells.get(key), place + key) for column, key in keys.items()}
    return {column: value for column, value in values.items() if value is not None}


def _optional_object(fields: Mapping[str, Any], key: str, field: str) -> Mapping[str, Any]:
    return {} if fields.get(key) is None else as_object(fields, key, field)
