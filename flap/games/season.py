"""Files of games as a season, which gives each game its past and its fixtures."""

import logging
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from flap.errors import InputError
from flap.games.game import Game, Player, Team
from flap.games.gaps import SUMMER_DAYS, games_played, links, seasons_of, team_season
from flap.games.reading import read_games
from flap.games.surroundings import (
    Appearance,
    Fixture,
    PlayerSeason,
    Result,
    Streak,
    Surroundings,
    TeamSeason,
)

__all__ = [
    "Appearance",
    "Fixture",
    "PlayerSeason",
    "Result",
    "Season",
    "Streak",
    "Surroundings",
    "TeamSeason",
    "read_season",
]

_DAY = attrgetter("day")
_SUFFIX = re.compile(r"[\s,_]+(?:jr|sr|ii|iii|iv)\.?$")
_RECORD = ("TEAM-WINS", "TEAM-LOSSES")
# Teams open a season within this time of each other.
_OPENING = timedelta(days=30)
# A name that changes teams more often than this belongs to two players.
_MOST_MOVES = 4

_Dated = TypeVar("_Dated", Result, Appearance)

log = logging.getLogger(__name__)


def read_season(files: Sequence[Path]) -> "Season":
    """Read the games of one season or of several, from files in any format in docs/data.md.

    A game may be in several files. One without a date can't be placed, and so leaves a gap.
    """
    games: list[Game] = []
    undated = {}
    for file in files:
        read = read_games(file)
        games += read
        undated[file] = sum(game.day is None for game in read)
    if files and not any(game.day for game in games):
        raise InputError(f"{', '.join(map(str, files))}: no game has a date, which a season needs")
    for file, count in undated.items():
        if count:
            log.warning("%s: games without a date, which the season leaves out: %d", file, count)
    return Season(games)


class Season:
    """Dated games, of any number of seasons. Of two copies of a game, the fuller counts."""

    def __init__(self, games: Iterable[Game]) -> None:
        self._games: dict[tuple[date, frozenset[str]], Game] = {}
        for game in games:
            if game.day:
                place = game.day, _teams(game)
                self._games[place] = max(self._games.get(place, game), game, key=_fullness)
        self._days: dict[frozenset[tuple[str, int]], list[date]] = defaultdict(list)
        self._results: dict[str, list[Result]] = defaultdict(list)
        self._appearances: dict[str, list[Appearance]] = defaultdict(list)
        league = {}
        for (day, _), game in sorted(self._games.items(), key=lambda item: item[0][0]):
            self._days[_score(game)].append(day)
            for team in (game.home, game.visitor):
                league[_key(team.name)] = team.name, team.city
                self._results[_key(team.name)].append(_result(day, game, team))
            for player in game.players:
                if player.played:
                    self._appearances[_key(player.name)].append(_appearance(day, game, player))
        self._league = tuple(sorted(league.values()))
        seasons = [each for results in self._results.values() for each in seasons_of(results)]
        self._lengths = [_regular_length(season) for season in seasons if not season[0].playoff]
        self._gaps = sorted(
            (result.day, _key(result.team.name))
            for season in seasons
            for result, linked in zip(season, links(season, self._length(season)), strict=True)
            if not (linked and result.has_players)
        )

    def around(self, game: Game) -> Surroundings | None:
        """A game's past and fixtures. Its own table counts before the files' copy of it.

        Returns:
            None if the game has no date and its teams and score fit no one game, or if the files
            have no game of either team in that season.
        """
        day = self._day_of(game)
        if day is None:
            return None
        copy = self._games.get((day, _teams(game)))
        teams = {team.name: self._team(day, game, team, copy) for team in (game.home, game.visitor)}
        if not copy and not any(len(each.games) > 1 or each.fixtures for each in teams.values()):
            return None
        players = {
            player.name: self._player(game, player, teams[_sides(game, player.home)[0].name])
            for player in game.players
        }
        return Surroundings(day, teams, players, self._league)

    def _day_of(self, game: Game) -> date | None:
        if game.day and (game.day, _teams(game)) in self._games:
            return game.day
        days = self._days.get(_score(game), [])
        if game.day:
            # Another time zone can move a game by a day, and it must not be its own past.
            return next((day for day in days if abs((day - game.day).days) == 1), game.day)
        if len(days) > 1:
            days = [
                day for day in days if _standing(self._games[day, _teams(game)]) == _standing(game)
            ]
        return days[0] if len(days) == 1 else None

    def _team(self, day: date, game: Game, team: Team, copy: Game | None) -> TeamSeason:
        today = _result(day, game, team)
        if copy:
            (listed,) = (each for each in copy.teams if _key(each.name) == _key(team.name))
            today = _filled(today, _result(day, copy, listed))
        others = self._results.get(_key(team.name), [])
        year = timedelta(days=365)
        nearby = _between(others, day - year, day), _between(others, day + timedelta(1), day + year)
        seasons = seasons_of([*nearby[0], today, *nearby[1]])
        season = next(season for season in seasons if season[-1].day >= day)
        return team_season(season, bisect_left(season, day, key=_DAY), self._length(season))

    def _length(self, season: Sequence[Result]) -> int | None:
        """How many games most teams had played when the regular season ended."""
        if not season[-1].playoff:
            return None
        end = next(result.day for result in season if result.playoff)
        counts = [count for day, count in self._lengths if 0 < (end - day).days < SUMMER_DAYS]
        common = Counter(counts).most_common(1)
        return common[0][0] if common and 2 * common[0][1] > len(counts) > 1 else None

    def _player(self, game: Game, player: Player, team: TeamSeason) -> PlayerSeason:
        day, ours = team.games[-1].day, _key(team.games[-1].team.name)
        start = team.games[0].day - _OPENING
        games = _between(self._appearances.get(_key(player.name), []), start, day)
        clubs = [_key(each.team) for each in games]
        moves = sum(a != b for a, b in pairwise(clubs))
        has_namesake = moves > _MOST_MOVES or len(set(map(_DAY, games))) < len(games)
        if has_namesake:
            games = [each for each in games if (each.name, _key(each.team)) == (player.name, ours)]
        known = team.games[-team.unbroken :]
        blank = max((i for i, result in enumerate(known) if not result.has_players), default=-1)
        is_whole = team.is_whole and blank < 0 and not has_namesake
        # Unless he has been here from the start, he may have played in any game that is missing.
        if is_whole and (set(clubs) != {ours} or games[0].day != known[0].day):
            gaps = self._gaps[bisect_left(self._gaps, (start,)) : bisect_left(self._gaps, (day,))]
            is_whole = not gaps
        if player.played:
            games.append(_appearance(day, game, player))
        unbroken = len(games)
        if not is_whole:
            since = known[min(blank + 1, len(known) - 1)].day
            doubtful = (i for i, g in enumerate(games, 1) if g.day < since or _key(g.team) != ours)
            unbroken -= max(doubtful, default=0)
        return PlayerSeason(tuple(games), unbroken, is_whole)


@lru_cache(maxsize=2**14)
def _key(name: str) -> str:
    """A name without case, accents, punctuation or a suffix such as "Jr."."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKD", _SUFFIX.sub("", name.lower())))
    )


def _between(dated: list[_Dated], start: date, stop: date) -> list[_Dated]:
    return dated[bisect_left(dated, start, key=_DAY) : bisect_left(dated, stop, key=_DAY)]


def _teams(game: Game) -> frozenset[str]:
    return frozenset((_key(game.home.name), _key(game.visitor.name)))


def _score(game: Game) -> frozenset[tuple[str, int]]:
    return frozenset((_key(team.name), team.stats["TEAM-PTS"]) for team in game.teams)


def _standing(game: Game) -> list[int | None]:
    return [team.stats.get(column) for team in game.teams for column in _RECORD]


def _fullness(game: Game) -> tuple[bool, bool, bool, int]:
    return None not in _standing(game), bool(game.players), game.home_known, len(game.players)


def _sides(game: Game, home: bool) -> tuple[Team, Team]:
    return (game.home, game.visitor) if home else (game.visitor, game.home)


def _result(day: date, game: Game, team: Team) -> Result:
    has_players = any(player.home == team.home for player in game.players)
    return Result(
        day, *_sides(game, team.home), team.home if game.home_known else None, has_players
    )


def _appearance(day: date, game: Game, player: Player) -> Appearance:
    team, opponent = _sides(game, player.home)
    return Appearance(day, player.name, team.name, opponent.name, player.stats)


def _filled(own: Result, listed: Result) -> Result:
    """A game's own line, with what only the files' copy has, such as the record."""
    return own._replace(
        team=replace(own.team, stats={**listed.team.stats, **own.team.stats}),
        opponent=replace(listed.opponent, stats={**listed.opponent.stats, **own.opponent.stats}),
        home=listed.home if own.home is None else own.home,
    )


def _regular_length(season: Sequence[Result]) -> tuple[date, int | None]:
    last = next(result for result in reversed(season) if not result.playoff)
    return last.day, games_played(last)
