"""One short line for each game behind a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from flap.facts.season.wording import WEEKDAYS
from flap.games.surroundings import Fixture, Result

NOUNS = {
    "PTS": "points",
    "OREB": "offensive rebounds",
    "REB": "rebounds",
    "AST": "assists",
    "STL": "steals",
    "BLK": "blocks",
    "TO": "turnovers",
    "MIN": "minutes",
    "FGM": "field goals",
    "FGA": "field-goal attempts",
    "FG3M": "threes",
    "FG3A": "three-point attempts",
    "FTM": "free throws",
    "FTA": "free-throw attempts",
}
_PLACES = {True: "at home to", False: "away to", None: "against"}


class Row(NamedTuple):
    """A player's or a team's numbers in one game."""

    day: date
    opponent: str
    stats: Mapping[str, int]
    prefix: str

    def value(self, column: str) -> int | None:
        key = self.prefix + column
        return self.stats.get("TEAM-TOV" if key == "TEAM-TO" else key)


def of_fixtures(fixtures: Iterable[Fixture]) -> list[str]:
    return [f"{_day(each.day)}, {_PLACES[each.home]} the {each.opponent}" for each in fixtures]


def of_results(results: Iterable[Result]) -> list[str]:
    return [
        f"{_day(each.day)}, {_PLACES[each.home]} the {each.opponent.name}: "
        f"{'won' if each.won else 'lost'} "
        f"{each.team.stats['TEAM-PTS']}-{each.opponent.stats['TEAM-PTS']}"
        for each in results
    ]


def of_rows(rows: Iterable[Row], columns: Sequence[str]) -> list[str]:
    return [
        f"{_day(row.day)}, against the {row.opponent}: "
        + ", ".join(f"{NOUNS[c]} {value}" for c in columns if (value := row.value(c)) is not None)
        for row in rows
    ]


def _day(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()][:3].title()} {day}"
