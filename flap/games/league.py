"""The invented clubs and players of the simulated league."""

from dataclasses import dataclass
from itertools import product
from random import Random

_CITIES = (
    *("Alderport", "Brinemouth", "Cindervale", "Dunmarrow", "Eskerby", "Fennwick", "Gullhaven"),
    *("Harrowmere", "Istlebury", "Jorvale", "Kelpford", "Lornstead", "Mossgate", "Norhollow"),
    *("Port Quillon", "Rushmoor Bay"),
)
_NICKNAMES = (
    *("Herons", "Foxes", "Comets", "Otters", "Lanterns", "Badgers", "Anvils", "Kestrels"),
    *("Mariners", "Cyclones", "Wardens", "Stags", "Voyagers", "Ravens", "Glaciers", "Pilots"),
)
_FIRST_NAMES = (
    *("Abel", "Anton", "Bruno", "Caleb", "Cyrus", "Dario", "Desmond", "Elias", "Emeka", "Felix"),
    *("Gideon", "Hugo", "Idris", "Ivan", "Jonas", "Kenji", "Kofi", "Lars", "Lucian", "Malik"),
    *("Mateo", "Nico", "Omar", "Oskar", "Pavel", "Quentin", "Rafael", "Ruben", "Silas", "Tariq"),
    *("Tomas", "Umar", "Viktor", "Wendell", "Yusuf", "Zane"),
)
_SURNAME_STARTS = (
    *("Ash", "Bram", "Cald", "Dov", "Elm", "Farr", "Gald", "Holl", "Ing", "Jask"),
    *("Korr", "Lind", "Marl", "Nesk", "Orv", "Pell", "Quar", "Rusk", "Tarn", "Vell"),
)
_SURNAME_ENDS = ("ander", "eby", "enko", "etti", "idge", "ovic", "owe", "quist", "ston", "umba")

STARTERS = 5
# The starters, then the bench in the coach's order.
_POSITIONS = "FFCGGGFCGFFG"
_REBOUNDING = {"C": 2.2, "F": 1.3, "G": 0.6}
_PASSING = {"C": 0.5, "F": 0.8, "G": 2.0}
_THREE_POINT_SHARE = {"C": 0.04, "F": 0.27, "G": 0.4}


@dataclass(frozen=True)
class Athlete:
    """A player's habits. `scoring`, `rebounding` and `passing` are relative rates a minute."""

    name: str
    position: str
    scoring: float
    rebounding: float
    passing: float
    accuracy: float
    three_point_share: float


@dataclass(frozen=True)
class Club:
    name: str
    city: str
    athletes: tuple[Athlete, ...]


def invent_clubs(rng: Random) -> list[Club]:
    """Sixteen clubs of twelve. No two players share a surname."""
    surnames = ["".join(parts) for parts in product(_SURNAME_STARTS, _SURNAME_ENDS)]
    rng.shuffle(surnames)
    clubs = []
    for city, nickname in zip(_CITIES, rng.sample(_NICKNAMES, len(_CITIES)), strict=True):
        first_names = rng.sample(_FIRST_NAMES, len(_POSITIONS))
        athletes = (
            _invent_athlete(rng, f"{first_name} {surnames.pop()}", position, depth < STARTERS)
            for depth, (first_name, position) in enumerate(
                zip(first_names, _POSITIONS, strict=True)
            )
        )
        clubs.append(Club(nickname, city, tuple(athletes)))
    return clubs


def _invent_athlete(rng: Random, name: str, position: str, starter: bool) -> Athlete:
    return Athlete(
        name=name,
        position=position,
        scoring=rng.uniform(0.7, 1.7) if starter else rng.uniform(0.6, 1.3),
        rebounding=_REBOUNDING[position] * rng.uniform(0.7, 1.3),
        passing=_PASSING[position] * rng.uniform(0.5, 1.5),
        accuracy=rng.uniform(0.9, 1.1),
        three_point_share=_THREE_POINT_SHARE[position] * rng.uniform(0.5, 1.4),
    )
