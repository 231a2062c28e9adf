"""The words of a text or a name, in a form in which the two can be compared."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from flap.number_words import MONTHS
from flap.tables.check.numbers import Number, find_numbers

_WORD = re.compile(
    r"(?:U\.?S\.?|[A-Z]\w+) (?=dollar|pound)\w+|U\.S\.?|U\.K\.?|FY(?=\d)|[^\W\d_][^\W_]*"
)
_PERIOD = re.compile(r"[\s-](?:fiscal\s)?(quarter|half)\b", re.IGNORECASE)
_SMALL_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the of in on at to by for from with and or as is are was were be been being has had
        have it its this that these those their they he she his her s than which who there per fy
        i my we our you your do did does will would but while also only just into about""",
    )
)
_MEANINGS = {
    **dict.fromkeys(("U.S.", "U.S", "US", "USA"), "united states"),
    **dict.fromkeys(("U.K.", "U.K", "UK"), "united kingdom"),
    **dict.fromkeys(("won", "victory", "victories", "winning"), "win"),
    **dict.fromkeys(("lost", "defeats", "losing", "losses"), "loss"),
    **dict.fromkeys(("drew", "drawn"), "draw"),
    **dict.fromkeys(("women", "woman"), "female"),
    **dict.fromkeys(("men", "man"), "male"),
    **dict.fromkeys(("conceded", "conceding"), "against"),
    **dict.fromkeys(("max", "maximum"), "high"),
    **dict.fromkeys(("min", "minimum"), "low"),
    **dict.fromkeys(("rainfall", "precipitation"), "rain"),
    **dict.fromkeys(("games", "matches", "match", "appearances", "apps"), "game"),
    "temp": "temperature",
    "pts": "points",
    "eps": "earnings share",
}
# These are abbreviations only where they are a column's whole name.
_HEADINGS = {
    **dict.fromkeys(("p", "pld", "mp", "gp", "played"), "played games"),
    **dict.fromkeys(("gf", "f", "for", "goals for", "goals"), "goals scored"),
    "ga": "goals against",
    "gd": "goal difference",
    "w": "wins",
    "d": "draws",
    "l": "losses",
    **dict.fromkeys(("hg", "fthg"), "home goals"),
    **dict.fromkeys(("ag", "ftag"), "away goals"),
}
_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?\b(?<!\d{4}-\d\d)|\b(\d{4})-(\d\d)\b")
_SHORT_YEAR = re.compile(r"(?:['\u2019]|\b(?:FY|[QH][1-4]) ?)(\d\d)\b")
_MONTH_NAMES = list(MONTHS)[:12]


class Term(NamedTuple):
    """A word's stem. A number starts with "#", and a month, quarter or half with "@"."""

    text: str
    start: int
    end: int


def terms_of(text: str, numbers: Sequence[Number], start: int, end: int) -> list[Term]:
    """Those of one stretch of a text, whose numbers are given. Small words are left out."""
    found: list[Term] = []
    for number in numbers:
        found += _words(text, start, number.start)
        start = number.end
        period = _PERIOD.match(text, number.end) if number.kind == "ordinal" else None
        if period:
            start = period.end()
            found.append(Term(f"@{period[1][0].lower()}{number.value:g}", number.start, start))
        else:
            found.append(Term(number_term(number), number.start, number.end))
    return found + _words(text, start, end)


def number_term(number: Number) -> str:
    return f"#{abs(number.size):.12g}{'%' * number.is_percent}"


@lru_cache(maxsize=2**16)
def name_terms(name: str) -> tuple[str, ...]:
    """The terms of a title or a name, each once, with its dates in full."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3})|_", " ", name) if " " not in name else name
    name = _SHORT_YEAR.sub(_full_year, _DATE.sub(_date_in_words, name))
    terms = terms_of(name, find_numbers(name), 0, len(name))
    return tuple(dict.fromkeys(term.text for term in terms))


def heading_terms(heading: str) -> tuple[str, ...]:
    return name_terms(_HEADINGS.get(heading.lower(), heading))


def year_in(term: str) -> int | None:
    is_year = len(term) == 5 and term[0] == "#" and term[1:].isdecimal()
    return int(term[1:]) if is_year and "#1500" <= term < "#2200" else None


def _words(text: str, start: int, end: int) -> list[Term]:
    return [
        Term(stem, *match.span())
        for match in _WORD.finditer(text, start, end)
        for stem in _stems(match[0])
    ]


@lru_cache(maxsize=2**16)
def _stems(word: str) -> tuple[str, ...]:
    lower = word.lower().split()[-1]  # The country of a currency names no row.
    if lower in MONTHS and word[0].isupper():
        return (f"@m{MONTHS[lower]}",)
    if re.fullmatch(r"[qh][1-4]", lower):
        return (f"@{lower}",)
    if lower in _SMALL_WORDS and not (len(word) == 1 and word in "BS"):
        return ()
    meaning = _MEANINGS.get(word) or _MEANINGS.get(lower, lower)
    plain = "".join(c for c in unicodedata.normalize("NFKD", meaning) if c.isalnum() or c == " ")
    return tuple(
        re.sub(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", each) for each in plain.split()
    )


def _full_year(match: re.Match[str]) -> str:
    century = "20" if match[1] < "50" else "19"
    return f"{match[0][:-2].strip(chr(39) + chr(0x2019))} {century}{match[1]}"


def _date_in_words(match: re.Match[str]) -> str:
    year, month = match[1] or match[4], int(match[2] or match[5])
    is_a_season = not match[3] and month == (int(year) + 1) % 100
    if is_a_season or not 1 <= month <= 12:
        return match[0]
    return f"{match[3] or ''} {_MONTH_NAMES[month - 1].title()} {year}"
