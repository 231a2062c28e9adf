"""Numbers as people write them, in digits and in English words, as exact fractions."""

import re
from decimal import Decimal
from fractions import Fraction

from flap.number_words import CARDINALS, COUNT_WORDS, GROUPS, MONTHS, ORDINALS, SCALES

MAX_DIGITS = 60
REPEATING_DECIMAL_PLACES = 10

# An integer with or without thousands separators, or a decimal.
NUMERAL = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?"

_DENOMINATORS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4} | {
    word + plural: value for word, value in ORDINALS.items() if value > 2 for plural in ("", "s")
}
_SIGNED_NUMERAL = re.compile(rf"([-+]?)[$€£]?({NUMERAL}|\.[0-9]+)(?:/([0-9]+))?\s*(%?)")


def parse_numeral(text: str) -> Fraction | None:
    """The value of `1,300`, `-2.5`, `$4`, `3/4` or `80%`; None for anything else."""
    match = _SIGNED_NUMERAL.fullmatch(text) if len(text) <= MAX_DIGITS else None
    if not match:
        return None
    sign, digits, denominator, percent = match.groups()
    whole, _, decimals = digits.replace(",", "").partition(".")
    divisor = 10 ** len(decimals) * int(denominator or 1) * (100 if percent else 1)
    return Fraction(int(sign + whole + decimals), divisor) if divisor else None


def parse_words(text: str) -> Fraction | None:
    """The value of `sixty-six`, `third`, `April`, `two dozen` or `1.5 million`; else None."""
    words = re.sub(r"(?<=\w)-|-?fold\b", " ", text.lower()).strip().removesuffix(".").split()
    if words[:1] == ["the"]:
        words = words[1:]
    if words[-1:] == ["of"]:
        words = words[:-1]
    if words[:1] == ["a"] and len(words) == 2 and words[1] in (*COUNT_WORDS, "first", "second"):
        words = words[1:]
    name = " ".join(words)
    if name in COUNT_WORDS or name in MONTHS:
        return Fraction(COUNT_WORDS[name] if name in COUNT_WORDS else MONTHS[name])
    return _quantity(words) if 0 < len(words) <= MAX_DIGITS else None


def format_number(value: Fraction) -> str:
    """Plain digits with no trailing zeros. Only a repeating decimal is rounded."""
    if value.denominator == 1:
        return str(value.numerator)
    places = decimal_places(value)
    places = REPEATING_DECIMAL_PLACES if places is None else places
    sign, digits, _ = Decimal(round(value * 10**places)).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0").removesuffix(".")


def decimal_places(value: Fraction) -> int | None:
    """How many decimals write the value exactly; None if they repeat."""
    enough = value.denominator.bit_length()
    return next((n for n in range(enough) if pow(10, n, value.denominator) == 0), None)


def _quantity(words: list[str]) -> Fraction | None:
    if words in (["a"], ["an"]):
        return Fraction(1)
    if words[-3:] == ["and", "a", "half"] and len(words) > 3:
        whole = _quantity(words[:-3])
        unit = GROUPS.get(words[-4]) or SCALES.get(words[-4], 1)
        return None if whole is None else whole + Fraction(unit, 2)
    if (value := _fraction(words)) is not None or (value := _whole_number(words)) is not None:
        return value
    unit = GROUPS.get(words[-1]) or SCALES.get(words[-1], 0)
    if not unit:
        return None
    count = words[:-1]
    while len(count) > 1 and count[-1] in ("a", "of"):
        count = count[:-1]
    value = _quantity(count) if count else Fraction(1)
    return None if value is None else value * unit


def _fraction(words: list[str]) -> Fraction | None:
    *numerator, last = words
    if last not in _DENOMINATORS or len(numerator) > 1:
        return None
    denominator = _DENOMINATORS[last]
    if not numerator:
        # Alone, "third" is an ordinal, and "fifths" is the 5 of "three fifths".
        if last in ("half", "quarter"):
            return Fraction(1, denominator)
        return Fraction(denominator)
    count = 1 if numerator[0] in ("a", "an") else CARDINALS.get(numerator[0])
    is_ordinal = last in ORDINALS and count is not None and count >= 20
    return None if count is None or is_ordinal else Fraction(count, denominator)


def _whole_number(words: list[str]) -> Fraction | None:
    """`two hundred and six thousand`, in which each part is smaller than the one before."""
    if len(words) == 1:
        value = parse_numeral(re.sub(r"(?<=[0-9])(st|nd|rd|th|s)$", "", words[0]))
        if value is not None:
            return value
    total, group, room, last_scale = 0, 0, 100, 10**15
    for place, word in enumerate(words):
        scale = word.removesuffix("th")
        small = 1 if word == "a" and place == 0 else CARDINALS.get(word, ORDINALS.get(word))
        if small is not None and small < room:
            group, room = group + small, 10 if small >= 20 else 0
        elif scale == "hundred" and group < 100 and (group or place == 0):
            group, room = (group or 1) * 100, 100
        elif SCALES.get(scale, last_scale) < last_scale and (group or place == 0):
            last_scale = SCALES[scale]
            total, group, room = total + (group or 1) * last_scale, 0, 100
        elif not (word == "and" and room == 100 and 0 < place < len(words) - 1):
            return None
    return Fraction(total + group)
