"""Units of measure, and how one converts to another."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal[
    "count",
    "money",
    "percent",
    "fraction",
    "age",
    "duration",
    "length",
    "area",
    "volume",
    "weight",
    "speed",
    "temperature",
    "year",
    "date",
    "time",
    "ordinal",
    "name",
]


class Unit(NamedTuple):
    kind: Kind
    name: str
    size: float
    base: str
    """What `size` counts. Only units with the same base convert, so currencies don't."""


_YEAR = 365 * 86400
# Under each kind and base: a unit's size, and its spellings. Plurals in s need no listing.
_SIZES: dict[tuple[Kind, str], dict[str, float]] = {
    ("money", "dollar"): {"dollar $ buck usd": 1, "cent ¢": 0.01},
    ("money", "euro"): {"euro € eur": 1},
    ("money", "sterling"): {"£ gbp quid": 1},
    ("money", "yen"): {"yen ¥": 1},
    ("money", "rupee"): {"rupee ₹": 1},
    **{("money", name): {name: 1} for name in ("yuan", "peso", "franc", "ruble", "bitcoin")},
    ("percent", "percent"): {"percent % pct percentage percenter": 1},
    ("duration", "second"): {
        "second sec": 1,
        "minute min": 60,
        "hour hr": 3600,
        "day night": 86400,
        "week": 7 * 86400,
        "month": _YEAR / 12,
        "year yr": _YEAR,
        "decade": 10 * _YEAR,
        "century centuries": 100 * _YEAR,
        "millennium millennia": 1000 * _YEAR,
    },
    ("length", "meter"): {
        "millimeter millimetre mm": 0.001,
        "centimeter centimetre cm": 0.01,
        "inch inches": 0.0254,
        "foot feet ft footer": 0.3048,
        "yard": 0.9144,
        "meter metre m": 1,
        "kilometer kilometre km": 1000,
        "mile": 1609.344,
    },
    ("area", "acre"): {"acre": 1, "hectare": 2.471},
    ("volume", "liter"): {"liter litre": 1, "gallon": 3.785, "barrel": 158.97},
    ("weight", "pound"): {
        "milligram mg": 1 / 453600,
        "gram": 1 / 453.6,
        "ounce oz": 1 / 16,
        "pound lb pounder": 1,
        "kilogram kilo kg": 2.205,
        "ton": 2000,
        "tonne": 2205,
    },
    ("weight", "carat"): {"carat karat": 1},
    ("speed", "mph"): {"mph": 1, "kph kmh": 0.6214, "knot": 1.151},
    ("length", "mpg"): {"mpg mpge": 1},
    ("temperature", "degree"): {"degree °": 1},
    ("temperature", "Celsius"): {"celsius": 1},
    ("temperature", "Fahrenheit"): {"fahrenheit": 1},
    ("time", "am"): {"am": 1},
    ("time", "pm"): {"pm": 1},
}


def _spellings() -> Iterator[tuple[str, Unit]]:
    for (kind, base), sizes in _SIZES.items():
        for words, size in sizes.items():
            unit = Unit(kind, words.split()[0], size, base)
            yield from ((word + ending, unit) for word in words.split() for ending in ("", "s"))


UNITS = dict(_spellings())
YEARS = UNITS["year"]


def factor(source: Unit | None, wanted: Unit | None) -> float | None:
    """How many of `wanted` make one of `source`, to four digits. None if they don't convert."""
    if not source or not wanted or source == wanted:
        return 1
    if source.base != wanted.base:
        # Plain degrees are of whichever scale the other names.
        return 1 if source.kind == wanted.kind and "degree" in (source.base, wanted.base) else None
    ratio = source.size / wanted.size
    return float(f"{ratio:.4g}") if ratio > 1 else 1 / float(f"{1 / ratio:.4g}")
