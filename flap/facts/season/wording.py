"""The words that several readers share, and the pattern language that they are written in."""

import re

from flap.facts.extract.scope import WEEKDAYS
from flap.facts.numbers import ORDINALS, TENS, in_words

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
STATISTICS = {
    "PTS": "points?",
    "OREB": "offensive (?:rebound|board)s?",
    "REB": "rebounds?|boards?",
    "AST": "assists?|dimes?",
    "STL": "steals?",
    "BLK": "blocks?|blocked shots?",
    "TO": "turnovers?",
    "MIN": "minutes?",
    "FG3M": "(?:made )?(?:threes|three pointers?|triples|treys)",
}

_PHRASES = {
    "n": r"\d{1,4}",
    "nth": r"\d{1,4}(?:st|nd|rd|th)",
    "day": "|".join(WEEKDAYS),
    "month": "|".join(month for month in MONTHS if month != "may") + "|(?<=in )may|(?<=of )may",
    "stat": "|".join(STATISTICS.values()),
    "game": "games?|contests?|outings?|matchups?|appearances?|tries",
    "last": "last|past|previous|prior",
    "their": "their|its|the|his|her|the team 's",
    "running": "straight|consecutive|successive",
    "won": "won|winning|wins?|taken|winners of",
    "lost": "lost|losers of|losing|loses?|dropped|dropping|drops?",
    "win": "wins?|victory|victories|triumphs?",
    "loss": "loss|losses|defeats?|setbacks?",
    "season": "(?:of|on|for) the (?:young )?(?:season|year|campaign)|this (?:season|year)",
    "record": r"(?:\( \d+ - \d+ \) )?",
    "club": "<team>|<other>",
}
_TEENTHS = ("eleventh", "twelfth", *(f"{in_words(n)}th" for n in range(13, 20)))
_ORDINAL_WORDS = {
    **dict(enumerate((*ORDINALS, *_TEENTHS), 1)),
    **{10 * tens: f"{word[:-1]}ieth" for tens, word in enumerate(TENS, 2)},
}
ORDINAL_VALUES = {word: value for value, word in _ORDINAL_WORDS.items()}


def pattern(source: str) -> re.Pattern[str]:
    """A regular expression in which `{name}` stands for one of the shared phrases."""
    return re.compile(re.sub(r"\{([a-z]+)\}", lambda name: f"(?:{_PHRASES[name[1]]})", source))


_ANY_STATISTIC = re.compile("|".join(f"(?P<{key}>{words})" for key, words in STATISTICS.items()))


def statistic_of(words: str) -> str:
    """The column that a match of `{stat}` names."""
    match = _ANY_STATISTIC.fullmatch(words)
    assert match and match.lastgroup
    return match.lastgroup


def ordinal(value: int, spelt: bool = False) -> str:
    if spelt and value in _ORDINAL_WORDS:
        return _ORDINAL_WORDS[value]
    ending = "th" if 11 <= value % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"


def leading_number(symbol: str) -> int:
    """The value of a match of `{n}` or `{nth}`."""
    return int(symbol.rstrip("stndrh"))
