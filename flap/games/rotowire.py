"""One game, to and from RotoWire's JSON object."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, cast

from flap.games.dates import parse_day, spell_day
from flap.games.game import PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES, Game, Player, Team

MAX_ROSTER = 30
MAX_VALUE = 9999
MAX_NAME_CHARACTERS = 200
MAX_SUMMARY_CHARACTERS = 100_000

_COLUMNS = {attribute: attribute.removeprefix("PLAYER-") for attribute in PLAYER_ATTRIBUTES}
_BLANKS = frozenset({"n/a", "na", "", "-"})
_POSITIONS = {"F": "F", "SF": "F", "PF": "F", "C": "C", "G": "G", "PG": "G", "SG": "G"}
_CITY_ALIASES = {"la": "los angeles", "l.a.": "los angeles"}
_WHOLE_NUMBER = re.compile(r"\+?(\d{1,12})(?:\.0{1,20})?")
# Control characters that aren't white space, and lone halves of surrogate pairs.
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
# Nearly every cell of a real file is one of these, and a look-up is faster than parsing.
_USUAL_CELLS: dict[str, int | None] = {"N/A": None} | {str(value): value for value in range(200)}


class FieldError(Exception):
    """A field that can't be used. The reader adds the file and the game."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")


def game_from_json(fields: Mapping[str, Any], day_first: bool | None = None) -> Game:
    home, visitor = _team(fields, "home"), _team(fields, "vis")
    if home.name == visitor.name:
        raise FieldError("vis_name", f"both teams are named {shown(home.name)}")
    return Game(
        home=home,
        visitor=visitor,
        players=_players(_object(fields, "box_score"), home, visitor),
        day=_day(fields.get("day"), day_first),
        summary=_summary(fields.get("summary")),
    )


def game_to_json(game: Game) -> dict[str, Any]:
    fields: dict[str, Any] = {"day": spell_day(game.day) if game.day else None}
    for side, team in (("home", game.home), ("vis", game.visitor)):
        line = {name: str(team.stats.get(name, "N/A")) for name in TEAM_ATTRIBUTES}
        fields[f"{side}_name"], fields[f"{side}_city"] = team.name, team.city
        fields[f"{side}_line"] = {"TEAM-NAME": team.name, "TEAM-CITY": team.city, **line}
    rows = [_row_to_json(game, player) for player in game.players]
    fields["box_score"] = {
        column: {str(number): row[column] for number, row in enumerate(rows)}
        for column in (rows[0] if rows else ())
    }
    if game.summary is not None:
        fields["summary"] = game.summary.split()
    return fields


def shown(value: object) -> str:
    """A value as a message quotes it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = _NOT_TEXT.sub("?", json.dumps(value, ensure_ascii=False))
    return text if len(text) <= 60 else f"{text[:57]}..."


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
    if game.home.city.casefold() == game.visitor.city.casefold():
        row["TEAM_NAME"] = team.name
    return row | {column: str(player.stats.get(name, "N/A")) for name, column in _COLUMNS.items()}


def _team(fields: Mapping[str, Any], side: str) -> Team:
    line = _object(fields, f"{side}_line")
    stats = {}
    for attribute in TEAM_ATTRIBUTES:
        field = f"{side}_line.{attribute}"
        value = _number(_required(line, attribute, field), field)
        if value is not None:
            stats[attribute] = value
        elif not attribute.endswith("_PCT"):
            raise FieldError(field, f"{shown(line[attribute])} is not a number")
    name, city = (
        _name(_required(fields, field, field), field) for field in (f"{side}_name", f"{side}_city")
    )
    return Team(name=name, city=city, home=side == "home", stats=stats)


def _players(box: Mapping[str, Any], home: Team, visitor: Team) -> tuple[Player, ...]:
    rows = _row_keys(box)
    names = _names(box, "PLAYER_NAME", rows)
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise FieldError("box_score.PLAYER_NAME", f"two players are named {shown(repeated)}")
    columns = [_numbers(box, column, rows, names) for column in _COLUMNS.values()]
    stats = [_stats(name, row) for name, row in zip(names, zip(*columns, strict=True), strict=True)]
    positions = list(map(_position, _column(box, "START_POSITION", rows), names))

    if "TEAM_NAME" in box:
        at_home = _sides(box, "TEAM_NAME", rows, home.name, visitor.name)
    elif home.city.casefold() != visitor.city.casefold():
        at_home = _sides(box, "TEAM_CITY", rows, home.city, visitor.city)
    else:
        first_home_row = _first_home_row(positions, stats, home, visitor)
        at_home = [row >= first_home_row for row in range(len(rows))]
    for team in (home, visitor):
        if not 1 <= (size := at_home.count(team.home)) <= MAX_ROSTER:
            problem = f"the {team.name} have {size} players, and must have 1 to {MAX_ROSTER}"
            raise FieldError("box_score.TEAM_CITY", problem)
    return tuple(map(Player, names, at_home, positions, stats))


def _row_keys(box: Mapping[str, Any]) -> list[str]:
    field = "box_score.PLAYER_NAME"
    rows = list(_object(box, "PLAYER_NAME", field))
    if len(rows) > 2 * MAX_ROSTER:
        raise FieldError(field, f"{len(rows):,} players, and the limit is {MAX_ROSTER} a team")
    # The official files hold their rows in no order, and as text "10" sorts before "2".
    return sorted(rows, key=lambda row: (len(row), row))


def _column(box: Mapping[str, Any], column: str, rows: Sequence[str]) -> list[Any]:
    field = f"box_score.{column}"
    cells = _object(box, column, field)
    if len(cells) > len(rows):
        extra = min(cells.keys() - set(rows))
        raise FieldError("box_score.PLAYER_NAME", f"row {shown(extra)} is missing; {column} has it")
    try:
        return [cells[row] for row in rows]
    except KeyError as error:
        raise FieldError(field, f"row {shown(error.args[0])} is missing") from None


def _names(box: Mapping[str, Any], column: str, rows: Sequence[str]) -> list[str]:
    cells = zip(rows, _column(box, column, rows), strict=True)
    return [_name(cell, f"box_score.{column}, row {row}") for row, cell in cells]


def _numbers(
    box: Mapping[str, Any], column: str, rows: Sequence[str], names: Sequence[str]
) -> list[int | None]:
    cells = _column(box, column, rows)
    try:
        return [_USUAL_CELLS[cell] for cell in cells]
    except (KeyError, TypeError):
        named = zip(names, cells, strict=True)
        return [_number(cell, f"box_score.{column} of {name}") for name, cell in named]


def _stats(name: str, row: Sequence[int | None]) -> dict[str, int]:
    cells = zip(PLAYER_ATTRIBUTES, row, strict=True)
    if None not in row:
        return cast("dict[str, int]", dict(cells))
    stats = {attribute: value for attribute, value in cells if value is not None}
    if stats:
        for attribute, column in _COLUMNS.items():
            if attribute not in stats and not attribute.endswith("_PCT"):
                problem = "no number, though the rest of the row has numbers"
                raise FieldError(f"box_score.{column} of {name}", problem)
    return stats


def _sides(
    box: Mapping[str, Any], column: str, rows: Sequence[str], home: str, visitor: str
) -> list[bool]:
    """Whether each row is the home team's, by a column of cities or of team names."""
    sides = {home.casefold(): True, visitor.casefold(): False}
    # An alias is only a second try: "LA" may be playing "Los Angeles".
    by_alias = {_CITY_ALIASES.get(label, label): side for label, side in sides.items()}
    at_home = []
    for row, name in zip(rows, _names(box, column, rows), strict=True):
        label = name.casefold()
        side = sides.get(label, by_alias.get(_CITY_ALIASES.get(label, label)))
        if side is None:
            problem = f"{shown(name)} is neither {shown(home)} nor {shown(visitor)}"
            raise FieldError(f"box_score.{column}, row {row}", problem)
        at_home.append(side)
    return at_home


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


def _required(fields: Mapping[str, Any], key: str, field: str) -> Any:
    if key not in fields:
        raise FieldError(field, "missing")
    return fields[key]


def _object(fields: Mapping[str, Any], key: str, field: str | None = None) -> dict[str, Any]:
    value = _required(fields, key, field or key)
    if not isinstance(value, dict):
        raise FieldError(field or key, f"must be an object, but is {shown(value)}")
    return value


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _BLANKS)


def _number(cell: object, field: str) -> int | None:
    if isinstance(cell, str) and cell in _USUAL_CELLS:
        return _USUAL_CELLS[cell]
    if _is_blank(cell):
        return None
    text = str(cell).strip() if isinstance(cell, str | int | float) else ""
    match = _WHOLE_NUMBER.fullmatch(text.removesuffix("%").rstrip() if "_PCT" in field else text)
    if not match or int(match[1]) > MAX_VALUE:
        raise FieldError(field, f"{shown(cell)} is not a whole number from 0 to {MAX_VALUE}")
    return int(match[1])


def _text(text: str, field: str, limit: int) -> str:
    if len(text) > limit:
        raise FieldError(field, f"longer than the limit of {limit:,} characters")
    if not text.isprintable() and (match := _NOT_TEXT.search(text)):
        raise FieldError(field, f"holds the character U+{ord(match[0]):04X}, which is not text")
    return " ".join(unicodedata.normalize("NFC", text).split())


def _name(cell: object, field: str) -> str:
    if not isinstance(cell, str) or not cell.strip():
        raise FieldError(field, f"{shown(cell)} is not a name")
    return _text(cell, field, MAX_NAME_CHARACTERS)


def _position(cell: object, name: str) -> str | None:
    if _is_blank(cell):
        return None
    if isinstance(cell, str) and (position := _POSITIONS.get(cell.strip().upper())):
        return position
    raise FieldError(f"box_score.START_POSITION of {name}", f"{shown(cell)} is not F, C, G or N/A")


def _day(cell: object, day_first: bool | None) -> date | None:
    if _is_blank(cell):
        return None
    try:
        return parse_day(str(cell) if isinstance(cell, str | int) else "", day_first)
    except ValueError as error:
        raise FieldError("day", f"{shown(cell)} {error}") from None


def _summary(value: object) -> str | None:
    if value is None:
        return None
    tokens = value if isinstance(value, list) else [value]
    for token in tokens:
        # A tool that turns every numeral into a JSON number does so in a token list too.
        if type(token) is not str and (type(token) not in (int, float) or token is value):
            raise FieldError("summary", f"must be text or a list of tokens: found {shown(token)}")
    return _text(" ".join(map(str, tokens)), "summary", MAX_SUMMARY_CHARACTERS) or None
