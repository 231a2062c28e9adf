"""One game, to and from RotoWire's JSON object. RW-FG's is the same, with longer line scores."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, cast

from flap.errors import InputError
from flap.games.dates import spell_day
from flap.games.fields import (
    MAX_ROSTER,
    USUAL_CELLS,
    FieldError,
    as_day,
    as_flag,
    as_name,
    as_number,
    as_object,
    as_position,
    as_summary,
    check_sides,
    first_gap,
    optional_name,
    required,
    shown,
)
from flap.games.game import (
    EXTRA_TEAM_ATTRIBUTES,
    PLAYER_ATTRIBUTES,
    TEAM_ATTRIBUTES,
    Game,
    Player,
    Team,
)

_COLUMNS = {attribute: attribute.removeprefix("PLAYER-") for attribute in PLAYER_ATTRIBUTES}
_CITY_ALIASES = {"la": "los angeles", "l.a.": "los angeles", "los_angeles": "los angeles"}
_DID_NOT_PLAY = (None,) * len(PLAYER_ATTRIBUTES)
_NEEDED_COLUMNS = ("PTS", "TEAM_CITY")


def game_from_json(fields: Mapping[str, Any], day_first: bool | None = None) -> Game:
    home, visitor = _team(fields, "home"), _team(fields, "vis")
    if home.name == visitor.name:
        raise FieldError("vis_name", f"both teams are named {shown(home.name)}")
    return Game(
        home=home,
        visitor=visitor,
        players=_players(as_object(fields, "box_score"), home, visitor),
        day=as_day(fields.get("day"), day_first),
        summary=as_summary(fields.get("summary")),
        arena=optional_name(fields["home_line"].get("TEAM-ARENA"), "home_line.TEAM-ARENA"),
        home_known=as_flag(fields.get("home_known", True), "home_known"),
    )


def game_to_json(game: Game) -> dict[str, Any]:
    _check_attributes(game)
    fields: dict[str, Any] = {"day": spell_day(game.day) if game.day else None}
    for side, team in (("home", game.home), ("vis", game.visitor)):
        line = {name: str(team.stats.get(name, "N/A")) for name in TEAM_ATTRIBUTES}
        extras = filter(team.stats.__contains__, EXTRA_TEAM_ATTRIBUTES)
        line |= {name: str(team.stats[name]) for name in extras}
        if team.alias:
            line["TEAM-ALIAS"] = team.alias
        fields[f"{side}_name"], fields[f"{side}_city"] = team.name, team.city
        fields[f"{side}_line"] = {"TEAM-NAME": team.name, "TEAM-CITY": team.city, **line}
    if game.arena:
        fields["home_line"]["TEAM-ARENA"] = game.arena
    if not game.home_known:
        fields["home_known"] = False
    rows = [_row_to_json(game, player) for player in game.players]
    fields["box_score"] = {
        column: {str(number): row[column] for number, row in enumerate(rows)}
        for column in (rows[0] if rows else ())
    }
    if game.summary is not None:
        fields["summary"] = game.summary.split()
    return fields


def _check_attributes(game: Game) -> None:
    """The file has no place for any other, so it would be lost."""
    of_a_team = TEAM_ATTRIBUTES + EXTRA_TEAM_ATTRIBUTES
    owners = [(team.name, team.stats, of_a_team) for team in (game.home, game.visitor)]
    owners += [(player.name, player.stats, PLAYER_ATTRIBUTES) for player in game.players]
    for name, stats, known in owners:
        if unknown := [each for each in stats if each not in known]:
            raise InputError(f"{name}: the statistic {unknown[0]!r} is none of {', '.join(known)}")


def _row_to_json(game: Game, player: Player) -> dict[str, str]:
    team = game.home if player.home else game.visitor
    first_name, second_name, *_ = [*player.name.split(), "N/A"]
    row = {
        "PLAYER_NAME": player.name,
        "FIRST_NAME": first_name,
        "SECOND_NAME": second_name,
        "TEAM_CITY": team.city,
        "START_POSITION": player.position or "N/A",
    }
    if not _cities_differ(game.home, game.visitor):
        row["TEAM_NAME"] = team.name
    return row | {column: str(player.stats.get(name, "N/A")) for name, column in _COLUMNS.items()}


def _cities_differ(home: Team, visitor: Team) -> bool:
    return bool(home.city and visitor.city) and home.city.casefold() != visitor.city.casefold()


def _team(fields: Mapping[str, Any], side: str) -> Team:
    line = as_object(fields, f"{side}_line")
    required(line, "TEAM-PTS", f"{side}_line.TEAM-PTS")
    stats = {}
    for attribute in (*TEAM_ATTRIBUTES, *filter(line.__contains__, EXTRA_TEAM_ATTRIBUTES)):
        field = f"{side}_line.{attribute}"
        value = as_number(line.get(attribute), field)
        if value is not None:
            stats[attribute] = value
        elif attribute == "TEAM-PTS":
            raise FieldError(field, f"{shown(line[attribute])} is not a number")
    return Team(
        name=as_name(required(fields, f"{side}_name", f"{side}_name"), f"{side}_name"),
        city=optional_name(fields.get(f"{side}_city"), f"{side}_city") or "",
        home=side == "home",
        stats=stats,
        alias=optional_name(line.get("TEAM-ALIAS"), f"{side}_line.TEAM-ALIAS"),
    )


def _players(box: Mapping[str, Any], home: Team, visitor: Team) -> tuple[Player, ...]:
    rows = _row_keys(box)
    names = _names(box, "PLAYER_NAME", rows)
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise FieldError("box_score.PLAYER_NAME", f"two players are named {shown(repeated)}")
    columns = [_numbers(box, column, rows, names) for column in _COLUMNS.values()]
    stats = list(map(_stats, zip(*columns, strict=True)))
    if gap := first_gap(stats):
        field = f"box_score.{_COLUMNS[gap[1]]} of {names[gap[0]]}"
        raise FieldError(field, "no number, though the rest of the row has numbers")
    positions = list(map(as_position, _column(box, "START_POSITION", rows), names))

    if "TEAM_NAME" in box:
        at_home = _sides(box, "TEAM_NAME", rows, home.name, visitor.name)
    elif _cities_differ(home, visitor):
        at_home = _sides(box, "TEAM_CITY", rows, home.city, visitor.city)
    elif not home.city or not visitor.city:
        field = "vis_city" if home.city else "home_city"
        raise FieldError(field, "missing. Give it, or add a TEAM_NAME column to box_score.")
    else:
        first_home_row = _first_home_row(positions, stats, home, visitor)
        at_home = [row >= first_home_row for row in range(len(rows))]
    players = tuple(map(Player, names, at_home, positions, stats))
    check_sides(home, visitor, players, "box_score.TEAM_CITY")
    return players


def _row_keys(box: Mapping[str, Any]) -> list[str]:
    field = "box_score.PLAYER_NAME"
    rows = list(as_object(box, "PLAYER_NAME", field))
    if len(rows) > 2 * MAX_ROSTER:
        raise FieldError(field, f"{len(rows):,} players, and the limit is {MAX_ROSTER} a team")
    # The official files hold their rows in no order, and as text "10" sorts before "2".
    return sorted(rows, key=lambda row: (len(row), row))


def _column(box: Mapping[str, Any], column: str, rows: Sequence[str]) -> Sequence[Any]:
    if column not in box and column not in _NEEDED_COLUMNS:
        return [None] * len(rows)
    field = f"box_score.{column}"
    cells = as_object(box, column, field)
    if len(cells) > len(rows):
        extra = min(cells.keys() - set(rows))
        raise FieldError("box_score.PLAYER_NAME", f"row {shown(extra)} is missing; {column} has it")
    try:
        return itemgetter(*rows)(cells) if len(rows) > 1 else [cells[row] for row in rows]
    except KeyError as error:
        raise FieldError(field, f"row {shown(error.args[0])} is missing") from None


def _names(box: Mapping[str, Any], column: str, rows: Sequence[str]) -> list[str]:
    cells = _column(box, column, rows)
    try:
        return list(map(_known_name, cells))
    except (FieldError, TypeError):
        named = zip(rows, cells, strict=True)
        return [as_name(cell, f"box_score.{column}, row {row}") for row, cell in named]


@lru_cache(maxsize=2**13)
def _known_name(cell: Any) -> str:
    """A season repeats a few hundred names."""
    return as_name(cell, "")


def _numbers(
    box: Mapping[str, Any], column: str, rows: Sequence[str], names: Sequence[str]
) -> Sequence[int | None]:
    cells = _column(box, column, rows)
    try:
        return (
            itemgetter(*cells)(USUAL_CELLS) if len(cells) > 1 else [USUAL_CELLS[c] for c in cells]
        )
    except (KeyError, TypeError):
        named = zip(names, cells, strict=True)
        return [as_number(cell, f"box_score.{column} of {name}") for name, cell in named]


def _stats(row: Sequence[int | None]) -> dict[str, int]:
    if row == _DID_NOT_PLAY:
        return {}
    cells = zip(PLAYER_ATTRIBUTES, row, strict=True)
    if None not in row:
        return cast("dict[str, int]", dict(cells))
    return {attribute: value for attribute, value in cells if value is not None}


def _sides(
    box: Mapping[str, Any], column: str, rows: Sequence[str], home: str, visitor: str
) -> list[bool]:
    """Whether each row is the home team's, by a column of cities or of team names."""
    sides = {home.casefold(): True, visitor.casefold(): False}
    # An alias is only a second try: "LA" may be playing "Los Angeles".
    by_alias = {_CITY_ALIASES.get(label, label): side for label, side in sides.items()}
    names, at_home = _names(box, column, rows), {}
    for name in dict.fromkeys(names):
        label = name.casefold()
        side = sides.get(label, by_alias.get(_CITY_ALIASES.get(label, label)))
        if side is None:
            problem = f"{shown(name)} is neither {shown(home)} nor {shown(visitor)}"
            raise FieldError(f"box_score.{column}, row {rows[names.index(name)]}", problem)
        at_home[name] = side
    return [at_home[name] for name in names]


def _first_home_row(
    positions: Sequence[str | None], stats: Sequence[Mapping[str, int]], home: Team, visitor: Team
) -> int:
    """Part two rosters from one city. The visitors come first, and each starts with starters."""
    rows = range(1, len(positions))
    boundaries = [row for row in rows if positions[row] and not positions[row - 1]]
    if len(boundaries) != 1:
        points = [row.get("PLAYER-PTS", 0) for row in stats]
        score = (visitor.stats["TEAM-PTS"], home.stats["TEAM-PTS"])
        boundaries = [row for row in rows if (sum(points[:row]), sum(points[row:])) == score]
    if len(boundaries) != 1:
        raise FieldError(
            "box_score.TEAM_CITY",
            f"both teams are from {home.city}, and neither the starters nor the points show "
            "where the visitors' rows end. Add a TEAM_NAME column.",
        )
    return boundaries[0]
