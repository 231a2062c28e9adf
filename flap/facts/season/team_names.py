"""The names of a league's teams, and where a sentence has them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from flap.facts.names import NBA_TEAMS, name_key

Form = Literal["full", "name", "city"]

_LONGEST_NAME = 4
# Writers place these teams in a larger city too.
_ALSO_IN = {"Brooklyn": "New York"}


class TeamName(NamedTuple):
    teams: tuple[str, ...]
    """Two for a city that has two."""
    form: Form

    def fits(self, team: str) -> bool:
        return name_key(team) in map(name_key, self.teams)


@lru_cache(maxsize=8)
def team_names(league: tuple[tuple[str, str], ...]) -> dict[str, TeamName]:
    """Each way to name a team, by its key. `league` has each team's name and city."""
    names: dict[str, TeamName] = {}
    for team, city in league:
        for key, form in _forms(team, city):
            others = names[key].teams if key in names else ()
            names[key] = TeamName(tuple(dict.fromkeys((*others, team))), form)
    return names


def team_name_at(
    words: Sequence[str], start: int, names: Mapping[str, TeamName]
) -> tuple[TeamName, int] | None:
    """The longest name that starts at a word, and where it stops."""
    key, found = "", None
    for stop, word in enumerate(words[start : start + _LONGEST_NAME], start + 1):
        if not (word[0].isupper() or word[0].isdigit()):
            break
        key += name_key(word)
        if key in names:
            found = names[key], stop
    return found


def is_city_of(name: TeamName, team: str, city: str, names: Mapping[str, TeamName]) -> bool:
    return name.fits(team) or names.get(name_key(_ALSO_IN.get(city, ""))) == name


def in_form(form: Form, team: str, city: str) -> str:
    return {"full": f"{city} {team}".strip(), "name": team, "city": city or f"the {team}"}[form]


def _forms(team: str, city: str) -> Iterator[tuple[str, Form]]:
    places, nicknames = NBA_TEAMS.get(team.replace("_", " "), ((), ()))
    # Another league's team may share a name with the NBA's, but not its city.
    if city and city.replace("_", " ") not in places:
        places, nicknames = (city,), ()
    for place in places:
        yield name_key(place), "city"
    for name in (team, *nicknames):
        yield name_key(name), "name"
        for place in places:
            yield name_key(place + name), "full"
