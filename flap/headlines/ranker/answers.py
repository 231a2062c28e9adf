"""Properties of an answer's spelling."""

import math
from functools import lru_cache

from flap.headlines.numerals import parse_numeral


@lru_cache(maxsize=2**16)
def magnitude(answer: str) -> float:
    value = parse_numeral(answer)
    return math.nan if value is None else float(value)


@lru_cache(maxsize=2**16)
def shape(answer: str) -> str:
    """A class of answers that headlines use alike."""
    if "/" in answer:
        return "slash"
    whole, _, decimals = answer.partition(".")
    if decimals or "," in whole:
        return f"{min(len(whole), 7)}.{min(len(decimals), 3)}{',' * (',' in whole)}"
    value = int(whole)
    limits = (1, 2, 3, 5, 10, 13, 20, 40, 65, 100, 101, 1000, 1500, 1990, 2040, 10000)
    return next((f"<{limit}" for limit in limits if value < limit), "large")


def ordinal_ending(answer: str) -> str:
    if not answer.replace(",", "").isdigit():
        return ""
    return "th" if answer[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(answer[-1], "th")
