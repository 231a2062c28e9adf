"""The names that writers use for players and teams."""

import re
import unicodedata
from functools import lru_cache

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})

# Each NBA team's places, then its nicknames. A game's own names need no entry.
NBA_TEAMS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "76ers": (("Philadelphia", "Philly"), ("Sixers", "76er")),
    "Bucks": (("Milwaukee",), ()),
    "Bulls": (("Chicago",), ()),
    "Cavaliers": (("Cleveland",), ("Cavs",)),
    "Celtics": (("Boston",), ("Celts",)),
    "Clippers": (("Los Angeles", "LA"), ("Clips",)),
    "Grizzlies": (("Memphis",), ("Grizz",)),
    "Hawks": (("Atlanta",), ()),
    "Heat": (("Miami",), ()),
    "Hornets": (("Charlotte",), ()),
    "Jazz": (("Utah",), ()),
    "Kings": (("Sacramento",), ()),
    "Knicks": (("New York", "NY"), ()),
    "Lakers": (("Los Angeles", "LA"), ()),
    "Magic": (("Orlando",), ()),
    "Mavericks": (("Dallas",), ("Mavs",)),
    "Nets": (("Brooklyn",), ()),
    "Nuggets": (("Denver",), ("Nugs",)),
    "Pacers": (("Indiana", "Indy"), ()),
    "Pelicans": (("New Orleans",), ("Pels",)),
    "Pistons": (("Detroit",), ()),
    "Raptors": (("Toronto",), ("Raps",)),
    "Rockets": (("Houston",), ()),
    "Spurs": (("San Antonio",), ()),
    "Suns": (("Phoenix",), ()),
    "Thunder": (("Oklahoma City", "Oklahoma", "OKC"), ()),
    "Timberwolves": (("Minnesota",), ("Wolves", "T-Wolves")),
    "Trail Blazers": (("Portland",), ("Blazers",)),
    "Warriors": (("Golden State",), ("Dubs",)),
    "Wizards": (("Washington",), ("Wiz",)),
}

# Short first names that are not simply the start of the long one.
_SHORT_NAMES = {
    "bill": "william",
    "bob": "robert",
    "jim": "james",
    "jimmy": "james",
    "joe": "joseph",
    "mike": "michael",
    "mo": "maurice",
    "moe": "maurice",
    "patty": "patrick",
    "tony": "anthony",
}


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation, so that "JJ" equals "J.J."."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).casefold()


@lru_cache(maxsize=2**12)
def name_parts(player_name: str) -> tuple[str, ...]:
    """A name's words, less a suffix such as "Jr."."""
    parts = re.findall(r"[^\s,_]+", player_name) or [player_name]
    return tuple(parts[:-1] if len(parts) > 1 and name_key(parts[-1]) in SUFFIXES else parts)


def surname(player_name: str) -> str:
    """The last name, with its particles ("Mbah a Moute", "van Exel"). A lone name is its own."""
    parts = name_parts(player_name)
    particle = next((i for i, part in enumerate(parts) if i and part.islower()), None)
    if particle is None:
        return parts[-1]
    return " ".join(parts[max(1, particle - 1) :])


def misspells(written: str, key: str) -> bool:
    """Whether one name key is a slip of the pen for another."""
    from rapidfuzz.distance import OSA  # benchmarks/gpu.py imports this module without it.

    allowed = 0 if len(key) < 4 else 1 if len(key) < 7 else 2
    return written[:1] == key[:1] and OSA.distance(written, key, score_cutoff=allowed) <= allowed


def same_first_name(written: str, key: str) -> bool:
    """Whether two keys are forms of one first name, such as "steph" and "stephen"."""
    return (
        written.startswith(key)
        or key.startswith(written)
        or _SHORT_NAMES.get(written, written) == _SHORT_NAMES.get(key, key)
        or misspells(written, key)
    )
