"""Tells from a team's records where its season starts, and whether a game is missing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from flap.games.surroundings import Fixture, Result, TeamSeason

# After so many days without a game, a team is in its next season.
SUMMER_DAYS = 100
MOST_FIXTURES = 10

_SERIES_WINS = 4
_LONGEST_SERIES = 2 * _SERIES_WINS - 1
# A longer rest before a series would leave room for a whole round.
_DAYS_BETWEEN_ROUNDS = 11
# A team that meets one opponent so many times running is in a series.
_SURELY_A_SERIES = 3


def games_played(result: Result) -> int | None:
    """Wins plus losses after a game, if the files give them."""
    wins, losses = result.team.stats.get("TEAM-WINS"), result.team.stats.get("TEAM-LOSSES")
    return None if wins is None or losses is None else (wins + losses) or None


def seasons_of(results: Sequence[Result]) -> list[list[Result]]:
    """One team's games in order of date, parted into seasons, with the play-offs marked."""
    seasons: list[list[Result]] = []
    count = 0
    for index, result in enumerate(results):
        number = games_played(result)
        if not seasons or (result.day - seasons[-1][-1].day).days >= SUMMER_DAYS:
            seasons.append([])
            playoff = _opens_with_a_series(results[index : index + _SURELY_A_SERIES])
        elif seasons[-1][-1].playoff:
            playoff = number is None or number <= _LONGEST_SERIES
        else:
            playoff = number is not None and number <= _LONGEST_SERIES < count
            if number == 1 and 0 < count <= _LONGEST_SERIES:  # The games so far were friendlies.
                seasons.append([])
        seasons[-1].append(result._replace(playoff=True) if playoff else result)
        count = number or (count if len(seasons[-1]) > 1 else 0)
    return seasons


def links(season: Sequence[Result], regular_games: int | None) -> list[bool]:
    """For each game, whether none is missing just before it.

    Args:
        season: One team's games of one season.
        regular_games: The length of the regular season, if it is known.
    """
    # No team plays twice in a day.
    linked = [False, *((b.day - a.day).days == 1 for a, b in pairwise(season))]
    anchor, count = -1, 0
    for index, result in enumerate(season):
        if (number := games_played(result)) is None:
            continue
        before = season[anchor] if anchor >= 0 else None
        if result.playoff and not (before and before.playoff and _same_opponent(before, result)):
            is_next = number == 1 and anchor == index - 1
            linked[index] = bool(is_next and before and _ends_round(before, result, regular_games))
        elif number - count == index - anchor:
            # Two records also vouch for the games between them that have none.
            linked[anchor + 1 : index + 1] = [True] * (index - anchor)
        anchor, count = index, number
    return linked


def team_season(season: Sequence[Result], index: int, regular_games: int | None) -> TeamSeason:
    """A season as it stood after the game at an index."""
    linked = links(season, regular_games)
    breaks = [place for place in range(index + 1) if not linked[place]]
    unbroken = index + 1 - max(breaks, default=0)
    fixtures = tuple(_fixtures(season[index], season[index + 1 :], linked[index + 1 :]))
    return TeamSeason(tuple(season[: index + 1]), unbroken, not breaks, fixtures)


def _fixtures(today: Result, later: Sequence[Result], linked: Sequence[bool]) -> Iterator[Fixture]:
    for result, follows in zip(
        later[: 1 if today.playoff else MOST_FIXTURES], linked, strict=False
    ):
        if not follows or (
            result.playoff and not (today.playoff and _same_opponent(today, result))
        ):
            return
        yield Fixture(result.day, result.opponent.name, result.opponent.city, result.home)


def _same_opponent(first: Result, second: Result) -> bool:
    return first.opponent.name == second.opponent.name


def _opens_with_a_series(first: Sequence[Result]) -> bool:
    return (
        len(first) == _SURELY_A_SERIES
        and all(_same_opponent(first[0], result) for result in first)
        and (games_played(first[0]) or 0) <= _LONGEST_SERIES
    )


def _ends_round(before: Result, opener: Result, regular_games: int | None) -> bool:
    if (opener.day - before.day).days > _DAYS_BETWEEN_ROUNDS:
        return False
    if before.playoff:
        return before.team.stats["TEAM-WINS"] == _SERIES_WINS
    return games_played(before) == regular_games
