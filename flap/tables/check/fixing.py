"""Writes a true value in the way that the wrong one was written."""

import re

from flap.facts.numbers import ordinal
from flap.number_words import CARDINALS, SCALES
from flap.tables.check.claims import Edit
from flap.tables.check.numbers import Number, find_numbers
from flap.tables.check.rounding import is_rounded
from flap.tables.check.wording import OPPOSITES
from flap.tables.values import in_digits

_WORDS = {value: word for word, value in CARDINALS.items()}
_SCALE = re.compile(r"(?:\s?(?:thousand|[mb]illion|trillion|lakh|crore|bn|mn|tn)|[kmb])\b", re.I)
_NOUN = re.compile(r" (goal|point|assist|win|draw|game|degree|day|dollar|euro|unit|card)s?\b")
_SHORT = {"thousand": "k", "million": "m", "billion": "bn", "trillion": "tn"}


def correction(text: str, number: Number, truth: float) -> Edit | None:
    """None where no number can simply take the place of the wrong one."""
    is_an_idiom = not number.digits and re.match(
        r"(?i)twice|brace|hat", text[number.start : number.end]
    )
    if is_an_idiom or number.kind == "fraction" or (truth < 0) != (number.value < 0):
        return None
    words = in_the_format_of(text, number, abs(truth))
    again = find_numbers(words)
    # A number that borrows its scale from the next can't be given another.
    if len(again) != 1 or not is_rounded(again[0], truth):
        return None
    noun = _NOUN.match(text, number.end)
    if noun and 1 in (truth, number.size) and not number.is_percent:
        plural = noun[1] + "s" * (truth != 1)
        return Edit(number.start, noun.end(), f"{words} {plural}")
    return Edit(number.start, number.end, words)


def in_the_format_of(text: str, number: Number, truth: float) -> str:
    """Keeps the sign, the currency, the kind of scale, and words or digits."""
    written = text[number.start : number.end]
    if number.kind == "ordinal":
        return ordinal(max(1, int(truth)), in_digits=bool(number.digits) or truth > 19)
    if number.digits:
        head, tail = text[number.start : number.digits[0]], text[number.digits[1] : number.end]
    else:
        unit = re.search(r"\s(?:thousand|[mb]illion|trillion|per)", written)
        head, tail = "", written[unit.start() :] if unit else ""
    scale, tail = _rescaled(number.scale, tail, truth)
    value = truth / scale
    if not number.digits and value in _WORDS:
        word = _WORDS[int(value)]
        return (word.capitalize() if written[0].isupper() else word) + tail
    decimals = number.decimals
    # More digits, where the writer's would be far from the truth.
    while decimals < 6 and abs(round(value, decimals) - value) > 0.02 * value:
        decimals += 1
    digits = in_digits(value, decimals, keep_zeros=True)
    if re.search(r",\d\d?\b", written):
        return head + digits.replace(",", "").replace(".", ",") + tail
    has_no_commas = abs(number.value) >= 1000 and "," not in written
    return head + (digits.replace(",", "") if has_no_commas else digits) + tail


def opposite(text: str, start: int, end: int) -> Edit | None:
    word = OPPOSITES.get(text[start:end].lower())
    return Edit(start, end, word.capitalize() if text[start].isupper() else word) if word else None


def _rescaled(scale: float, tail: str, truth: float) -> tuple[float, str]:
    """The writer's scale if it suits the truth, and else the one that does."""
    written = _SCALE.match(tail)
    if not written or scale == 1:
        return 1.0, tail
    if 0.1 <= truth / scale < 1000 or (1000 <= truth / scale < 10_000 and scale >= 1e9):
        return scale, tail
    rest = tail[written.end() :]
    for word, size in reversed(SCALES.items()):
        if truth >= size:
            return size, (f" {word}" if len(written[0]) > 3 else _SHORT[word]) + rest
    return 1.0, rest
