"""Tokens, stems, and the little English that the ranker is given rather than learns."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from flap.headlines.numerals import NUMERAL
from flap.number_words import CARDINALS

# Hyphens and quotes are no tokens, so "5-year-old" and "5 years old" read alike.
TOKEN = re.compile(
    rf"[0-9]{{1,2}}/[0-9]{{1,2}}(?![0-9/])|{NUMERAL}|[^\W\d_]+(?:['\u2019][a-z]{{1,2}}\b)?"
    r"|[$£€%,.:;?!()\u2014#]"
)

_STOP_WORDS = (
    "a an the of in on at to for from by with and or but as is are was were be been has have had "
    "it its he his she her they their this that who will would not no up out off over after into "
    "than more about say said just now new how why what you your we our i s , . : ; ? ! ( ) \u2014"
)
# Headlines and articles name one thing in different words: "5 Dead", "killed five people".
_TOPICS = {
    "death": "dead death die died dying kill killer slain slay murder fatal fatality toll body "
    "victim perish drown deadly massacre",
    "injury": "injure injury wound hurt hospitalize sicken sick ill",
    "person": "people person man men woman women guy mom mother dad father wife husband other",
    "child": "kid child children boy girl teen teenager student son daughter baby toddler infant",
    "police": "cop police officer deputy trooper",
    "soldier": "troop soldier marine gi force",
    "prison": "prison jail sentence bar inmate prisoner",
    "arrest": "arrest bust nab charge detain indict custody suspect",
    "rise": "rise rose gain jump climb soar surge rally increase grew grow spike hike raise",
    "fall": "fall fell drop plunge down lose lost slip slide dip decline tumble sink plummet cut",
    "pay": "pay paid cost price sell sold fetch buy bought worth spend spent auction",
    "lawsuit": "sue suit lawsuit settle settlement award damages fine",
    "job": "job worker employee layoff staff position",
    "vehicle": "car vehicle truck suv",
    "gun": "shot shoot gunman gunfire",
    "missing": "missing vanish disappear unaccounted trapped",
    "win": "win won winner victory beat defeat",
    "find": "find found discover uncover unearth",
    "rescue": "rescue save survive survivor",
    "give": "give gave given donate gift donation",
    "get": "get got receive earn",
    "crash": "crash collision collide wreck accident",
    "blast": "blast explosion explode bomb bombing",
    "fire": "fire blaze wildfire burn",
    "quake": "quake earthquake magnitude temblor",
    "home": "home house mansion apartment",
    "theft": "steal stole stolen theft heist rob robbery embezzle",
}
_SPELLINGS = {
    **dict.fromkeys(("percent", "percentage", "pct"), "%"),
    **dict.fromkeys(("£", "€", "dollars", "dollar"), "$"),
    **dict.fromkeys(("feet", "ft"), "foot"),
    **dict.fromkeys(("lb", "lbs"), "pound"),
    **dict.fromkeys(("yr", "yrs"), "year"),
    "#": "no",
}
TIME_UNITS = ("second", "minut", "hour", "day", "week", "month", "year", "decad", "centuri")
NUMBER = "<number>"
_PLURAL = re.compile(r"\w+[^siu'\u2019]s|people|(?:wo)?men|children|feet|police")


@lru_cache(maxsize=2**17)
def stem(token: str) -> str:
    """A token's lower-case stem. Every cardinal, in digits or not, has the stem NUMBER."""
    if token[0].isdigit() or token.lower() in CARDINALS:
        return NUMBER
    word = re.sub(r"['\u2019]s$", "", token.lower())
    return _SPELLINGS.get(word) or _stemmer()(word)


@cache
def stop_stems() -> frozenset[str]:
    return frozenset(map(stem, _STOP_WORDS.split()))


def topics(stems: list[str]) -> list[str]:
    """One name for the stems of one topic. Others are cut short, so "Calif." meets "California"."""
    topic_by_stem = _topic_by_stem()
    return [topic_by_stem.get(word) or word[:5] for word in stems]


class Noun(NamedTuple):
    stem: str
    topic: str
    is_plural: bool


def counted_noun(tokens: list[str]) -> Noun:
    """What a number counts, given the tokens after it: the first plural, else the first word."""
    phrase = []
    for token in tokens[:4]:
        if stem(token) in stop_stems() or stem(token) == NUMBER:
            break
        phrase.append(token)
    plurals = [token for token in phrase if _PLURAL.fullmatch(token.lower())]
    word = stem((plurals or phrase)[0]) if phrase else ""
    return Noun(word, topics([word])[0], bool(plurals))


@cache
def _topic_by_stem() -> dict[str, str]:
    return {stem(word): f"<{name}>" for name, words in _TOPICS.items() for word in words.split()}


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem
