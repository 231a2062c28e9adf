"""From a table's rows to games."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from flap.errors import InputError
from flap.files.rows import Table
from flap.files.tables import Content
from flap.games.dates import day_comes_first, doubt_about
from flap.games.fields import (
    MAX_VALUE,
    POSITIONS,
    FieldError,
    as_day,
    as_flag,
    as_name,
    as_summary,
    check_sides,
    first_gap,
    shown,
)
from flap.games.game import STARTER, Game, Player, Team
from flap.games.sheets import teams
from flap.games.sheets.columns import game_id, plain
from flap.games.sheets.gaps import ON_COURT, warn_of_gaps
from flap.games.sheets.leagues import has_nicknames, is_nba
from flap.games.sheets.numbers import Habits, habits_of, own_numbers, team_numbers
from flap.games.sheets.rows import TEAM_COLUMNS, Row, box_score_tables, rows_of
from flap.games.totals import player_stats, team_stats

_ROLES = {"starter": True, "starters": True, "bench": False, "reserve": False, "reserves": False}
# Basketball-Reference's older exports put the player's id after a backslash.
_SITES_ID = re.compile(r"(?<=\S)\\\w+$")
_SURNAME_FIRST = re.compile(r"(.+?) ?, ?(?![JS]r\b|I+\b|IV\b)([^, ][^,]*)")

Value = TypeVar("Value")

log = logging.getLogger(__name__)


def games_from_sheet(text: Content, source: str) -> tuple[list[Game], list[str | None]]:
    return games_from_tables(box_score_tables(text, source), source)


def games_from_tables(tables: list[Table], source: str) -> tuple[list[Game], list[str | None]]:
    """The games in the order of their first rows, and their ids."""
    try:
        rows = rows_of(tables, source)
        tables.clear()  # To free their cells before the games take their place.
        if not rows:
            raise InputError(f"{source}: holds no games")
        for row in rows:
            teams.read_title(row)
        teams.read_rematches(rows)
        _tidy_names([row for row in rows if not row.is_totals])
        habits = habits_of(rows)
        days = [row.cells["DATE"] for row in rows if "DATE" in row.cells]
        day_first = day_comes_first(days)
        groups = _by_game(rows)
        nba = is_nba(groups, habits, day_first, source)
        labels = {row.cells.get("TEAM_NAME") or row.cells.get("TEAM", "") for row in rows}
        identify = partial(teams.identities, nba=nba, nicknames=has_nicknames(labels))
        games = [_game(group, habits, day_first, identify) for group in groups]
    except FieldError as error:
        raise InputError(f"{source}, {error}") from None
    if doubt := doubt_about(days):
        log.warning("%s: %s", source, doubt)
    warn_of_gaps(games, source, any("TEAM_CITY" in row.cells for row in rows))
    return games, [game_id(group[0].cells.get("GAME_ID", "")) or None for group in groups]


def _by_game(rows: Sequence[Row]) -> list[list[Row]]:
    groups: dict[Hashable, list[Row]] = defaultdict(list)
    column = next((each for each in ("GAME_ID", "DATE") if any(each in r.cells for r in rows)), "")
    if len({row.cells[column] for row in rows if column in row.cells}) > 1:
        for row in rows:
            if column not in row.cells:
                raise row.error(column, "blank. In a file of several games, every row needs it.")
    else:
        column = ""
    for row in rows:
        if column == "GAME_ID":
            groups[game_id(row.cells[column])].append(row)
        else:
            groups[row.cells.get(column)].append(row)
    if column == "GAME_ID":
        return list(groups.values())
    games = [game for day in groups.values() for game in _by_pairing(day)]
    return sorted(games, key=lambda game: game[0].line)


def _by_pairing(rows: list[Row]) -> Iterable[list[Row]]:
    """One day's games, if the rows say who played whom."""
    labels = {teams.team_label(row): row for row in rows}
    if len(labels) <= 2:
        return [rows]
    team_called = {
        plain(row.cells[column]): label
        for label, row in labels.items()
        for column in reversed(TEAM_COLUMNS)
        if column in row.cells
    }
    games: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        other = team_called.get(plain(teams.opponent(row)))
        pair = other and frozenset((teams.team_label(row), other))
        games[teams.pairing(row) or pair or None].append(row)
    return games.values()


def _game(
    rows: Sequence[Row],
    habits: Habits,
    day_first: bool | None,
    identify: Callable[[Sequence[Row]], list[teams.Identity]],
) -> Game:
    by_team: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        by_team[teams.team_label(row)].append(row)
    sides = list(by_team.values())
    place = f"the game from {rows[0].where}"
    if len(sides) != 2:
        names = ", ".join(
            shown(" ".join(filter(None, map(side[0].cells.get, TEAM_COLUMNS))))
            for side in sides[:4]
        )
        advice = "Give both teams' rows, with a column TEAM."
        if len(sides) > 2:
            advice = "Spell each team in one way, and tell games apart with a column GAME_ID."
        raise FieldError(place, f"needs 2 teams, and has {len(sides)}: {names}. {advice}")
    who = identify([side[0] for side in sides])
    first_at_home = _first_at_home(sides, who)
    at_home = [bool(first_at_home), not first_at_home]
    made = [_side(*each, habits) for each in zip(sides, who, at_home, strict=True)]
    home, visitor = (team for team, _ in (made if first_at_home else made[::-1]))
    in_order = sorted((pair for _, pairs in made for pair in pairs), key=lambda pair: pair[0].line)
    players = _without_half_known_starters([player for _, player in in_order])
    _check_players(in_order)
    check_sides(home, visitor, players, place)
    return Game(
        home,
        visitor,
        players,
        day=_agreed(rows, "DATE", lambda r: as_day(r.cells["DATE"], day_first, r.place("DATE"))),
        summary=_agreed(rows, "SUMMARY", _summary),
        arena=next(filter(None, map(teams.arena, rows)), None),
        home_known=first_at_home is not None,
    )


def _without_half_known_starters(players: Sequence[Player]) -> tuple[Player, ...]:
    """If only one team's starters are marked, the other's would all pass for reserves."""
    for home in (True, False):
        played = [player for player in players if player.home == home and player.played]
        if len(played) >= ON_COURT and not any(player.position for player in played):
            return tuple(replace(player, position=None) for player in players)
    return tuple(players)


def _first_at_home(sides: Sequence[Sequence[Row]], who: Sequence[teams.Identity]) -> bool | None:
    said: dict[bool, tuple[Row, str]] = {}
    for index, side in enumerate(sides):
        for row in side:
            for column, at_home in teams.says_at_home(row, who[index], who[1 - index]):
                said.setdefault(at_home == (index == 0), (row, column))
    if len(said) < 2:
        return next(iter(said), None)
    (first, _), (second, column) = said.values()
    if column in ("MATCHUP", "OPPONENT"):  # This is how sites mark a neutral court.
        return None
    problem = f"disagrees with {first.where} on who was at home. If neither was, write neutral."
    raise second.error(column, problem)


def _side(
    rows: Sequence[Row], who: teams.Identity, home: bool, habits: Habits
) -> tuple[Team, list[tuple[Row, Player]]]:
    _mark_totals_named_as_the_team(rows, who, habits)
    own = [row for row in rows if not row.is_totals]
    lines = [own_numbers(row, habits) for row in own]
    players = [
        Player(row.cells["PLAYER"], home, position, player_stats(line))
        for row, position, line in zip(own, _positions(own), lines, strict=True)
    ]
    points = sum(player.stats.get("PLAYER-PTS", 0) for player in players)
    given: dict[str, tuple[Row, int]] = {}
    for row in rows:
        totals = own_numbers(row, habits) if row.is_totals else {}
        # A row TEAM without points holds the rebounds and turnovers that are no player's.
        if plain(row.cells["PLAYER"]) == "team" and not totals.get("PTS"):
            totals = {}
        if row.team_from_above and totals.get("PTS", points) != points:
            problem = f"blank, and the players of the {who.name} don't add up to this row's points"
            raise row.error("TEAM", f"{problem}. Give the team, or remove the row.")
        for column, value in (*totals.items(), *team_numbers(row, habits).items()):
            first, known = given.setdefault(column, (row, value))
            if known != value:
                problem = f"{value} for the team, but {first.where} has {known}"
                raise row.error(column if row.is_totals else f"TEAM-{column}", problem)
    stats = team_stats({column: value for column, (_, value) in given.items()}, lines)
    pairs = list(zip(own, players, strict=True))
    _check_players(pairs)
    if "TEAM-PTS" not in stats:
        raise rows[0].error("PTS", f"no player of the {who.name} has a number")
    if max(stats.values()) > MAX_VALUE:
        raise rows[0].error("TEAM", f"a total of the {who.name} is over the limit of {MAX_VALUE}")
    return Team(who.name, who.city, home, stats, who.alias), pairs


def _mark_totals_named_as_the_team(
    rows: Sequence[Row], who: teams.Identity, habits: Habits
) -> None:
    """A player may be called Washington too, so the row must also hold the others' points."""
    for row in rows:
        if not row.is_totals and who.is_called(row.cells["PLAYER"]):
            others = [each for each in rows if each is not row and not each.is_totals]
            own, *rest = (own_numbers(each, habits).get("PTS", 0) for each in (row, *others))
            row.is_totals = bool(rest) and own >= sum(rest)


def _tidy_names(rows: Sequence[Row]) -> None:
    """Turn `Vellowe, Omar` round, if most names in the file are spelled so."""
    names = [_SITES_ID.sub("", as_name(row.cells["PLAYER"], row.place("PLAYER"))) for row in rows]
    matches = list(map(_SURNAME_FIRST.fullmatch, names))
    turn = 2 * sum(map(bool, matches)) > len(rows)
    for row, name, match in zip(rows, names, matches, strict=True):
        row.cells["PLAYER"] = f"{match[2]} {match[1]}" if turn and match else name


def _check_players(pairs: Sequence[tuple[Row, Player]]) -> None:
    seen: dict[str, Row] = {}
    for row, player in pairs:
        if (first := seen.setdefault(player.name, row)) is not row:
            raise row.error(
                "PLAYER",
                f"{shown(player.name)} is on {first.where} too. If these are two games, tell"
                " them apart with a column GAME_ID.",
            )
    if gap := first_gap([player.stats for _, player in pairs]):
        problem = "blank, though the player played. Write 0, or leave the whole column empty."
        raise pairs[gap[0]][0].error(gap[1].removeprefix("PLAYER-"), problem)


def _positions(rows: Sequence[Row]) -> list[str | None]:
    """Each starter's position. All are None if nothing shows who started."""
    named = [row.cells.get("START_POSITION") or row.cells.get("POSITION") for row in rows]
    if any("STARTER" in row.cells for row in rows):
        started = list(map(_started, rows))
    elif any("START_POSITION" in row.cells for row in rows):
        started = ["START_POSITION" in row.cells for row in rows]
    elif {True, False} <= {row.section for row in rows}:
        started = [bool(row.section) for row in rows]
    else:
        # A column of positions shows the starters only if it is blank for all the others.
        shows = sum(map(bool, named)) == ON_COURT < len(rows)
        started = [shows and bool(position) for position in named]
    return [
        POSITIONS.get((position or "").upper(), STARTER) if starts else None
        for position, starts in zip(named, started, strict=True)
    ]


def _started(row: Row) -> bool:
    cell = row.cells.get("STARTER", "")
    return _ROLES[plain(cell)] if plain(cell) in _ROLES else as_flag(cell, row.place("STARTER"))


def _summary(row: Row) -> str | None:
    try:
        return as_summary(row.cells["SUMMARY"])
    except FieldError as error:
        raise FieldError(row.where, str(error)) from None


def _agreed(rows: Sequence[Row], column: str, read: Callable[[Row], Value]) -> Value | None:
    """A value of the whole game, which may stand on any of its rows."""
    spellings = {row.cells[column]: row for row in reversed(rows) if column in row.cells}
    found = [(row, read(row)) for row in sorted(spellings.values(), key=lambda row: row.line)]
    for row, value in found:
        if value != found[0][1]:
            raise row.error(column, f"differs from {found[0][0].where}, of the same game")
    return found[0][1] if found else None
