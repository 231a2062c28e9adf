"""Who the two teams of a table are, and which was at home."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flap.files.delimited import MAX_TITLE_ROWS
from flap.games.fields import NO, YES, FieldError, as_name, shown
from flap.games.game import Team
from flap.games.sheets.columns import plain
from flap.games.sheets.leagues import (
    BY_ALIAS,
    BY_FULL_NAME,
    WHOLE_NAMES,
    alias_of,
    city_and_name,
    is_alias,
)
from flap.games.sheets.rows import TEAM_COLUMNS, Row

_TITLE = re.compile(r"(?i)(.+?)(?: \((\d+-\d+)\))?(?: basic and advanced stats(?: table)?)?")
_MATCHUP = re.compile(r"(?i)(.{1,200}?) ?(@| at | vs?\.? ) ?(.{1,200})")
_OPPONENT = re.compile(r"(?i)(@|at |vs\b\.?)? ?(.*)", re.DOTALL)
_HOME = frozenset({"home", "h", "host", "vs"})
_AWAY = frozenset({"away", "a", "road", "r", "visitor", "visitors", "visiting", "vis", "v", "@"})
_NEUTRAL = frozenset({"neutral", "unknown", "?"})


class Identity(NamedTuple):
    city: str
    name: str
    alias: str | None

    def is_called(self, label: str) -> bool:
        forms = (self.name, self.city + self.name, self.city, self.alias or "")
        nba = BY_ALIAS.get(label.upper()) or BY_FULL_NAME.get(plain(label))
        return plain(label) in map(plain, filter(None, forms)) or self.name in (nba or ())


def read_title(row: Row) -> None:
    """Take the team and its record from a title such as `Alderport Herons (10-5)`."""
    if not row.titles or any(column in row.header.places for column in TEAM_COLUMNS):
        return
    place = f"the titles above {row.where}"
    found = [
        match
        for each in row.titles[:MAX_TITLE_ROWS]
        if (match := _TITLE.fullmatch(as_name(each, place)))
    ]
    found = [each for each in found if each[2] or plain(each[1]) in BY_FULL_NAME] or found
    if len(found) > 1:
        either = f"{shown(found[0][0])} or {shown(found[1][0])}"
        raise FieldError(place, f"the team could be {either}. Keep one, or add a column TEAM.")
    row.cells["TEAM"] = found[0][1]
    if found[0][2]:
        row.cells.setdefault("RECORD", found[0][2])


def team_label(row: Row) -> tuple[str, ...]:
    """What tells a row's team from the other."""
    label = tuple(plain(row.cells.get(column, "")) for column in TEAM_COLUMNS)
    if not any(label):
        column = next((each for each in TEAM_COLUMNS if each in row.header.places), None)
        if column:
            raise row.error(column, "blank. Give the team on every row.")
        raise row.error("TEAM", "nothing says which team this player is on. Add a column TEAM.")
    return label


def pairing(row: Row) -> frozenset[str]:
    """Both teams as a row names them, if it does: this tells one day's games apart."""
    cells = row.cells
    if match := _MATCHUP.fullmatch(cells.get("MATCHUP", "")):
        return frozenset((plain(match[1]), plain(match[3])))
    if "HOME_TEAM" in cells and "AWAY_TEAM" in cells:
        return frozenset((plain(cells["HOME_TEAM"]), plain(cells["AWAY_TEAM"])))
    return frozenset()


def read_rematches(rows: Sequence[Row]) -> None:
    """A column Game with "Foxes at Herons" on two dates names the teams, and is no id."""
    named = [row for row in rows if _MATCHUP.fullmatch(row.cells.get("GAME_ID", ""))]
    meetings = {(row.cells["GAME_ID"], row.cells["DATE"]) for row in named if "DATE" in row.cells}
    if len(meetings) > len({name for name, _ in meetings}):
        for row in named:
            row.cells.setdefault("MATCHUP", row.cells.pop("GAME_ID"))


def opponent(row: Row) -> str:
    match = _OPPONENT.fullmatch(row.cells.get("OPPONENT", ""))
    assert match
    return match[2]


def identities(rows: Sequence[Row], nba: bool = True, nicknames: bool = True) -> list[Identity]:
    """The teams of these rows. Abbreviations are taken for the NBA's only if both are.

    `nba` says that the file may be the NBA's, and `nicknames` that its teams have them.
    """
    given = [
        {key: as_name(row.cells[key], row.place(key)) for key in TEAM_COLUMNS if key in row.cells}
        for row in rows
    ]
    labels = [each.get("TEAM_NAME") or each.get("TEAM") for each in given]
    aliases = list(map(alias_of, rows))
    in_nba = nba and all(alias and alias.upper() in BY_ALIAS for alias in aliases)
    found = []
    for cells, label, alias in zip(given, labels, aliases, strict=True):
        city = cells.get("TEAM_CITY") or _city_beside_name(cells)
        if in_nba and alias and label in (None, alias):
            found.append(
                Identity(city or BY_ALIAS[alias.upper()][0], BY_ALIAS[alias.upper()][1], alias)
            )
        elif label and city:
            found.append(Identity(city, label.removeprefix(f"{city} "), alias))
        elif label:
            found.append(Identity(*city_and_name(label, nicknames), alias))
        else:
            found.append(Identity("", city or alias or "", alias))
    if len({each.name for each in found}) < len(found):
        return [Identity("", f"{city} {name}".strip(), alias) for city, name, alias in found]
    return found


def says_at_home(row: Row, own: Identity, other: Identity) -> Iterator[tuple[str, bool]]:
    """Each column that says whether the row's team was at home, with what it says."""
    cells = row.cells
    for column in ("HOME", "AWAY", "HOME_TEAM", "AWAY_TEAM", "VENUE"):
        word = cells.get(column, "").casefold().rstrip(".")
        if not word or word in _NEUTRAL:
            continue
        if word in _HOME or word in _AWAY:
            yield column, word in _HOME
        elif column == "VENUE":
            continue
        elif own.is_called(word) != other.is_called(word):
            yield column, own.is_called(word) == column.startswith("HOME")
        elif word in YES or word in NO:
            yield column, (word in YES) == column.startswith("HOME")
        else:
            raise row.error(column, f"{shown(cells[column])} is not home, away or one of the teams")
    if cells.get("AT") == "@":
        yield "AT", False
    if opponent(row) != cells.get("OPPONENT", ""):
        yield "OPPONENT", cells["OPPONENT"].lower().startswith("vs")
    for column in ("MATCHUP", "GAME_ID"):
        match = _MATCHUP.fullmatch(cells.get(column, ""))
        # "A vs. B" is a home game of A's to the NBA, but to most people says nothing of the place.
        if match and "v" not in match[2].lower():
            guest, host = match[1], match[3]
            if own.is_called(guest) != own.is_called(host):
                yield column, own.is_called(host)


def arena(row: Row) -> str | None:
    for column in ("ARENA", "VENUE"):
        cell = row.cells.get(column)
        if cell and cell.casefold() not in _HOME | _AWAY | _NEUTRAL:
            return as_name(cell, row.place(column))
    return None


def is_guessed(team: Team) -> bool:
    """Whether a name of three words or more, outside the NBA, could have been split elsewhere."""
    return " " in team.city and plain(f"{team.city} {team.name}") not in BY_FULL_NAME


def _city_beside_name(cells: dict[str, str]) -> str:
    """Beside TEAM_NAME, a column TEAM may hold the city, or the whole name."""
    team, name = cells.get("TEAM", ""), cells.get("TEAM_NAME", "")
    if not name or plain(team) in plain(name) or is_alias(team):
        return ""
    if team.endswith(f" {name}"):
        return team.removesuffix(f" {name}")
    is_a_label = team.casefold() in _HOME | _AWAY or any(map(str.isdigit, team))
    return "" if is_a_label or (" " in name and plain(name) not in WHOLE_NAMES) else team
