"""Where each NBA team has played since the 2014-15 season."""

from datetime import date
from functools import cache

from flap.facts.names import NBA_TEAMS, name_key
from flap.games.game import Game, Team

# Each name, with the year of the first season under it. 0 is before 2014.
_ARENAS: dict[str, dict[str, int]] = {
    "76ers": {"Wells Fargo Center": 0, "Xfinity Mobile Arena": 2025},
    "Bucks": {"BMO Harris Bradley Center": 0, "Fiserv Forum": 2018},
    "Bulls": {"United Center": 0},
    "Cavaliers": {
        "Quicken Loans Arena": 0,
        "Rocket Mortgage FieldHouse": 2019,
        "Rocket Arena": 2025,
    },
    "Celtics": {"TD Garden": 0},
    "Clippers": {"Staples Center": 0, "Crypto.com Arena": 2022, "Intuit Dome": 2024},
    "Grizzlies": {"FedExForum": 0},
    "Hawks": {"Philips Arena": 0, "State Farm Arena": 2018},
    "Heat": {"American Airlines Arena": 0, "FTX Arena": 2021, "Kaseya Center": 2023},
    "Hornets": {"Time Warner Cable Arena": 0, "Spectrum Center": 2016},
    "Jazz": {"EnergySolutions Arena": 0, "Vivint Smart Home Arena": 2015, "Delta Center": 2023},
    "Kings": {"Sleep Train Arena": 0, "Golden 1 Center": 2016},
    "Knicks": {"Madison Square Garden": 0},
    "Lakers": {"Staples Center": 0, "Crypto.com Arena": 2022},
    "Magic": {"Amway Center": 0, "Kia Center": 2024},
    "Mavericks": {"American Airlines Center": 0},
    "Nets": {"Barclays Center": 0},
    "Nuggets": {"Pepsi Center": 0, "Ball Arena": 2020},
    "Pacers": {"Bankers Life Fieldhouse": 0, "Gainbridge Fieldhouse": 2021},
    "Pelicans": {"Smoothie King Center": 0},
    "Pistons": {"Palace of Auburn Hills": 0, "Little Caesars Arena": 2017},
    "Raptors": {"Air Canada Centre": 0, "Scotiabank Arena": 2018},
    "Rockets": {"Toyota Center": 0},
    "Spurs": {"AT&T Center": 0, "Frost Bank Center": 2023},
    "Suns": {
        "US Airways Center": 0,
        "Talking Stick Resort Arena": 2015,
        "Footprint Center": 2021,
    },
    "Thunder": {"Chesapeake Energy Arena": 0, "Paycom Center": 2021},
    "Timberwolves": {"Target Center": 0},
    "Trail Blazers": {"Moda Center": 0},
    "Warriors": {"Oracle Arena": 0, "Chase Center": 2019},
    "Wizards": {"Verizon Center": 0, "Capital One Arena": 2017},
}
_NEW_BUILDINGS = (
    "Chase Center",
    "Fiserv Forum",
    "Golden 1 Center",
    "Intuit Dome",
    "Little Caesars Arena",
)
_SEASONS = range(2014, 2025)
_FIRST_MONTH = 10


def arena_key(name: str) -> str:
    return name_key(name).replace("centre", "center")


@cache
def known_arenas() -> dict[str, str]:
    """Each name by its key."""
    return {arena_key(name): name for names in _ARENAS.values() for name in names}


def expected_arena(game: Game, stated: str) -> str | None:
    """The game's arena: `stated` if that is any of its names. None if it isn't known."""
    given = game.arena
    names = _ARENAS[game.home.name] if game.home_known and _is_in_the_nba(game.home) else {}
    own = {arena_key(name) for name in names}
    if given:
        renamed = {arena_key(given), arena_key(stated)} <= own
        return stated if renamed or arena_key(given) == arena_key(stated) else given
    if arena_key(stated) in own and not (game.day and _had_left(names, stated, game.day)):
        return stated
    if not names or (game.day and _season(game.day) not in _SEASONS):
        return None
    season = _season(game.day) if game.day else 0
    return [name for name, since in names.items() if since <= season][-1]


def _had_left(names: dict[str, int], stated: str, day: date) -> bool:
    """Writers keep an arena's old name, but a building that the team has left is another place."""
    since = names.get(stated, 0)
    return any(since < names[new] <= _season(day) for new in _NEW_BUILDINGS if new in names)


def _is_in_the_nba(team: Team) -> bool:
    return team.name in NBA_TEAMS and team.city in ("", *NBA_TEAMS[team.name][0])


def _season(day: date) -> int:
    return day.year - (day.month < _FIRST_MONTH)
