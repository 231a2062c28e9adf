"""The values of a game's fields, checked in the same way for every format."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from flap.games.dates import parse_day
from flap.games.game import PLAYER_ATTRIBUTES, STARTER, Player, Team

MAX_ROSTER = 30
MAX_VALUE = 9999
MAX_NAME_CHARACTERS = 200
MAX_SUMMARY_CHARACTERS = 100_000

_BLANKS = frozenset(
    {"n/a", "na", "", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "nan", "#n/a"}
)
POSITIONS = {"F": "F", "SF": "F", "PF": "F", "C": "C", "G": "G", "PG": "G", "SG": "G"}
POSITIONS[STARTER.upper()] = STARTER
YES = frozenset({"true", "t", "yes", "y", "1", "1.0", "x", "*"})
NO = frozenset({"false", "f", "no", "n", "0", "0.0"})
_WHOLE_NUMBER = re.compile(r"\+?(\d{1,12})(?:\.0{1,20})?")
# Control characters that aren't white space, and lone halves of surrogate pairs.
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
# Nearly every cell of a real file is one of these, and a look-up is faster than parsing.
USUAL_CELLS: dict[str, int | None] = {"N/A": None} | {str(value): value for value in range(200)}


class FieldError(Exception):
    """A field that can't be used. The reader adds the file and the game."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")


def shown(value: object) -> str:
    """A value as a message quotes it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = _NOT_TEXT.sub("?", json.dumps(value, ensure_ascii=False))
    return text if len(text) <= 60 else f"{text[:57]}..."


def required(fields: Mapping[str, Any], key: str, field: str) -> Any:
    if key not in fields:
        raise FieldError(field, "missing")
    return fields[key]


def as_object(fields: Mapping[str, Any], key: str, field: str | None = None) -> dict[str, Any]:
    value = required(fields, key, field or key)
    if not isinstance(value, dict):
        raise FieldError(field or key, f"must be an object, but is {shown(value)}")
    return value


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _BLANKS)


def as_number(cell: object, field: str) -> int | None:
    if isinstance(cell, str) and cell in USUAL_CELLS:
        return USUAL_CELLS[cell]
    if is_blank(cell):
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


def as_name(cell: object, field: str) -> str:
    if not isinstance(cell, str) or not cell.strip():
        raise FieldError(field, f"{shown(cell)} is not a name")
    return _text(cell, field, MAX_NAME_CHARACTERS)


def as_position(cell: object, name: str) -> str | None:
    if cell == "N/A" or is_blank(cell):
        return None
    if isinstance(cell, str) and (position := POSITIONS.get(cell.strip().upper())):
        return position
    raise FieldError(f"box_score.START_POSITION of {name}", f"{shown(cell)} is not F, C, G or N/A")


def as_day(cell: object, day_first: bool | None, field: str = "day") -> date | None:
    if is_blank(cell):
        return None
    try:
        return parse_day(str(cell) if isinstance(cell, str | int) else "", day_first)
    except ValueError as error:
        raise FieldError(field, f"{shown(cell)} {error}") from None


def as_summary(value: object) -> str | None:
    if value is None:
        return None
    tokens = value if isinstance(value, list) else [value]
    for token in tokens:
        # A tool that turns every numeral into a JSON number does so in a token list too.
        if type(token) is not str and (type(token) not in (int, float) or token is value):
            raise FieldError("summary", f"must be text or a list of tokens: found {shown(token)}")
    return _text(" ".join(map(str, tokens)), "summary", MAX_SUMMARY_CHARACTERS) or None


def optional_name(cell: object, field: str) -> str | None:
    return None if is_blank(cell) else as_name(cell, field)


def as_flag(cell: object, field: str) -> bool:
    word = str(cell).strip().lower()
    if word in YES or word in NO or is_blank(cell):
        return word in YES
    raise FieldError(field, f"{shown(cell)} is neither yes nor no")


def check_sides(home: Team, visitor: Team, players: Sequence[Player], field: str) -> None:
    """Records name their team or player, so no two may share a name."""
    if home.name == visitor.name:
        raise FieldError(field, f"both teams are named {shown(home.name)}")
    for team in (home, visitor):
        if not 1 <= (size := sum(player.home == team.home for player in players)) <= MAX_ROSTER:
            problem = f"the {team.name} have {size:,} players, and must have 1 to {MAX_ROSTER}"
            raise FieldError(field, problem)
    names = [player.name for player in players]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise FieldError(field, f"two players are named {shown(repeated[0])}")


def first_gap(rows: Sequence[Mapping[str, int]]) -> tuple[int, str] | None:
    """A row and an attribute that is blank there, though the player played and others have it."""
    given = {"PLAYER-PTS"}.union(*rows)
    for number, stats in enumerate(rows):
        if 0 < len(stats) < len(given):
            for attribute in PLAYER_ATTRIBUTES:
                if attribute in given and attribute not in stats and not attribute.endswith("_PCT"):
                    return number, attribute
    return None
