"""Whole numbers, in digits and in words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from flap import number_words

_UNITS, _ROUND = number_words.ONES, number_words.TENS
_SMALL = tuple(number_words.CARDINALS)[:21]
TENS = tuple(_ROUND)
ORDINALS = tuple(number_words.ORDINALS)[:10]
CARDINALS = number_words.CARDINALS | {
    f"{ten}-{unit}": _ROUND[ten] + _UNITS[unit] for ten in _ROUND for unit in _UNITS
}
_DIGITS = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4}")
_THREE_POINT = re.compile(r"(- )?(pointers?|pt|balls?|point(?! (, |effort|outing|performance)))\b")
_AFTER_A_THREE = re.compile(r"(?:[.,;]|and|at|to|with|in|on|from|that|as|but|all|for|he)? ")


def spell(n: int) -> str:
    """The word for a number from 0 to 20."""
    if not 0 <= n < len(_SMALL):
        raise ValueError(f"only 0 to 20 are spelled out, not {n}")
    return _SMALL[n]


def in_words(n: int) -> str:
    """The word for a number from 0 to 99."""
    return next(word for word, value in CARDINALS.items() if value == n)


def ordinal(rank: int, in_digits: bool = False) -> str:
    if rank <= len(ORDINALS) and not in_digits:
        return ORDINALS[rank - 1]
    is_a_teen = rank % 100 in (11, 12, 13)
    return f"{rank}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(0 if is_a_teen else rank % 10, 'th') }"


@lru_cache(maxsize=2**15)
def parse_number(word: str) -> int | None:
    """The value of digits or of a cardinal word, in any letter case."""
    if _DIGITS.fullmatch(word):
        return int(word.replace(",", ""))
    return CARDINALS.get(word.lower())


def is_number(word: str) -> bool:
    return parse_number(word) is not None


def read_number(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """The value and the end of the number at `start`, which may take several words."""
    value = parse_number(words[start])
    if value is None:
        return None
    stop = start + 1
    if words[start].lower() in _ROUND:
        unit = stop + 1 if stop < len(words) and words[stop] == "-" else stop
        # In "twenty three-pointers" the unit belongs to the noun.
        if unit < len(words) and words[unit] in _UNITS and not names_a_three(words, unit):
            return value + _UNITS[words[unit]], unit + 1
    return value, stop


def names_a_three(words: Sequence[str], index: int) -> bool:
    """Whether "three" names the shot here, as in "three-point line", and counts nothing."""
    if words[index].lower() not in ("three", "3"):
        return False
    following = " ".join(words[index + 1 : index + 4])
    if _THREE_POINT.match(following):
        return True
    previous = words[index - 1] if index else ""
    if previous in ("a", "corner", "single", "every") and _AFTER_A_THREE.match(f"{following} "):
        return True
    return previous in ("from", "the", "beyond") and not re.match(r"- |\d|of ", following)
