"""Whether a table is the NBA's, and how its teams' names divide into city and name."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date

from flap.games.dates import parse_day
from flap.games.sheets.columns import plain
from flap.games.sheets.numbers import Habits, own_numbers
from flap.games.sheets.rows import Row

# Each NBA team's abbreviations: the league's, then Basketball-Reference's and ESPN's.
_NBA = {
    ("Atlanta", "Hawks"): "ATL",
    ("Boston", "Celtics"): "BOS",
    ("Brooklyn", "Nets"): "BKN BRK",
    ("Charlotte", "Hornets"): "CHA CHO",
    ("Chicago", "Bulls"): "CHI",
    ("Cleveland", "Cavaliers"): "CLE",
    ("Dallas", "Mavericks"): "DAL",
    ("Denver", "Nuggets"): "DEN",
    ("Detroit", "Pistons"): "DET",
    ("Golden State", "Warriors"): "GSW GS",
    ("Houston", "Rockets"): "HOU",
    ("Indiana", "Pacers"): "IND",
    ("Los Angeles", "Clippers"): "LAC",
    ("Los Angeles", "Lakers"): "LAL",
    ("Memphis", "Grizzlies"): "MEM",
    ("Miami", "Heat"): "MIA",
    ("Milwaukee", "Bucks"): "MIL",
    ("Minnesota", "Timberwolves"): "MIN",
    ("New Orleans", "Pelicans"): "NOP NO",
    ("New York", "Knicks"): "NYK NY",
    ("Oklahoma City", "Thunder"): "OKC",
    ("Orlando", "Magic"): "ORL",
    ("Philadelphia", "76ers"): "PHI",
    ("Phoenix", "Suns"): "PHX PHO",
    ("Portland", "Trail Blazers"): "POR",
    ("Sacramento", "Kings"): "SAC",
    ("San Antonio", "Spurs"): "SAS SA",
    ("Toronto", "Raptors"): "TOR",
    ("Utah", "Jazz"): "UTA UTAH",
    ("Washington", "Wizards"): "WAS WSH",
}
BY_ALIAS = {alias: team for team, aliases in _NBA.items() for alias in aliases.split()}
BY_FULL_NAME = {plain(" ".join(team)): team for team in _NBA}
WHOLE_NAMES = {plain(part) for team in _NBA for part in team}

_FORMER_ALIASES = frozenset({"NJN", "NJ", "NOH", "NOK", "CHH", "VAN", "WSB"})
_ALSO_WNBA = {"ATL", "CHI", "DAL", "GS", "IND", "MIN", "NY", "PHO", "PHX", "WAS", "WSH"}
# No other league shares so many abbreviations, so any strangers are guests or former teams.
_MOST_OF_THE_NBA = 20
_NBA_NAME = re.compile(r"(?i)\bnba\b(?!.*g.league)|^national basketball|^0+$")
_NBA_ID = re.compile(r"00[1-6]\d{7}")
_WNBA_ID = re.compile(r"10[1-5]\d\d00\d{3}")
# Five players for 40 minutes, each rounded. The NBA plays 48.
_SHORTER_GAME = range(196, 205)

_PLURAL = re.compile(r"(?i)[^'\u2019sui]s$")
_SINGULAR_NAMES = re.compile(
    r"(?i)heat|magic|jazz|thunder|storm|sky|sun|fever|dream|liberty|mercury|lynx|lightning|fire"
    r"|tempo|shock|sting|fury|force|blaze|charge|hustle|pride|tide|wave|wolfpack|\w+men"
)
_ONE_NAME = re.compile(
    r"(?i)(?:san|santa|santo|s[aã]o|saint|st\.?|los|las|new|fort|ft\.?|port|mount|mt\.?) \S+"
    r"|(?:(?:north|south|east|west)(?:ern)?|central|la|el|le|real|team|[bfk][ck])"
    r" \S*(?:[^s]|[aiosu]s)"
    r"|.* (?:of \S+|state|st\.?|college|university|tech|academy|high|school|hs|prep|city|united"
    r"|basket|basketball|club|[bf]c|\S+['\u2019]s)"
)

log = logging.getLogger(__name__)


def is_alias(label: str) -> bool:
    return label in BY_ALIAS or (label.isupper() and len(label) <= 3)


def alias_of(row: Row) -> str | None:
    team = row.cells.get("TEAM", "")
    return row.cells.get("TEAM_ALIAS", "").rstrip(".") or (team if is_alias(team) else None)


def is_nba(
    games: Sequence[Sequence[Row]], habits: Habits, day_first: bool | None, source: str
) -> bool:
    """Whether a file's abbreviations are the NBA's. DAL and MIN are the WNBA's too."""
    rows = [row for game in games for row in game]
    aliases = {alias.upper() for row in rows if (alias := alias_of(row))}
    teams = {BY_ALIAS[alias] for alias in aliases & BY_ALIAS.keys()}
    if not teams or all("TEAM_NAME" in row.cells and "TEAM_CITY" in row.cells for row in rows):
        return bool(teams)
    leagues, ids = _values(rows, "LEAGUE"), _values(rows, "GAME_ID")
    days = list(_days(_values(rows, "DATE"), day_first))
    signs = [f"its league is {each}" for each in leagues if not _NBA_NAME.search(each)]
    signs += [f"{each} is the id of a WNBA game" for each in ids if _WNBA_ID.fullmatch(each)]
    is_sure = leagues or any(map(_NBA_ID.fullmatch, ids)) or len(teams) >= _MOST_OF_THE_NBA
    if not signs and not is_sure:
        signs += [f"{each} is no NBA team" for each in aliases - BY_ALIAS.keys() - _FORMER_ALIASES]
        signs += [f"{city} has no NBA team" for city in _other_cities(rows)]
        signs += [f"the NBA didn't play on {day}" for day in days if _is_off_season(day)]
        if not signs and all(_lasted_40_minutes(game, habits) for game in games):
            signs.append("its games last 40 minutes")
    if signs:
        log.warning(
            "%s: abbreviations aren't taken for the NBA's teams, as %s. To name the teams, add"
            " TEAM_CITY and TEAM_NAME.",
            source,
            min(signs),
        )
    elif not is_sure and aliases <= _ALSO_WNBA and days and all(5 <= d.month <= 10 for d in days):
        log.warning("%s: taken for the NBA's. If it is the WNBA's, add a column LEAGUE.", source)
    return not signs


def has_nicknames(labels: Iterable[str]) -> bool:
    """Whether any team is named as the Eskerby Foxes are, and not all as Notre Dame is."""
    last_words = (
        each.split()[-1] for each in labels if " " in each and not _ONE_NAME.fullmatch(each)
    )
    return any(_PLURAL.search(word) or _SINGULAR_NAMES.fullmatch(word) for word in last_words)


def city_and_name(label: str, nicknames: bool) -> tuple[str, str]:
    if plain(label) in BY_FULL_NAME:
        return BY_FULL_NAME[plain(label)]
    if plain(label) in WHOLE_NAMES or not nicknames or _ONE_NAME.fullmatch(label):
        return "", label
    city, _, name = label.rpartition(" ")
    return city, name


def _values(rows: Sequence[Row], column: str) -> list[str]:
    return sorted({row.cells[column] for row in rows if column in row.cells})


def _other_cities(rows: Sequence[Row]) -> set[str]:
    known = WHOLE_NAMES | {
        "la",
        "ny",
        "sanfrancisco",
        "indianapolis",
        "minneapolis",
        "saltlakecity",
    }
    cities = {row.cells.get("TEAM_CITY", "") for row in rows if alias_of(row) in BY_ALIAS}
    return {city for city in cities if city and plain(city) not in known}


def _days(spellings: Iterable[str], day_first: bool | None) -> Iterator[date]:
    for spelling in spellings:
        with suppress(ValueError):  # It is reported with its game.
            yield parse_day(spelling, day_first)


def _is_off_season(day: date) -> bool:
    """The pandemic moved the ends of two seasons into the summer."""
    was_late = day.year == 2020 or (day.year, day.month) == (2021, 7)
    return (6, 26) <= (day.month, day.day) <= (9, 26) and not was_late


def _lasted_40_minutes(game: Sequence[Row], habits: Habits) -> bool:
    minutes: dict[str | None, int] = {}
    for row in game:
        if not row.is_totals:
            team = alias_of(row)
            minutes[team] = minutes.get(team, 0) + own_numbers(row, habits).get("MIN", 0)
    return bool(minutes) and all(total in _SHORTER_GAME for total in minutes.values())
