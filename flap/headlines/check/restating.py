"""Whether a source gives a headline's number, in the headline's unit, scale and precision."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from flap.headlines.calculator import UNITS as SCALE_BY_LETTER
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.sources import Source
from flap.headlines.check.units import factor
from flap.headlines.numerals import format_number

LETTERS = {size: letter for letter, size in SCALE_BY_LETTER.items()}

_ABOVE = re.compile(r"\b(?:over|than|least|above|past|tops?|pass(?:es)?|exceeds?|cracks?|breaks?)$")
_NEAR = re.compile(r"\b(?:near(?:s|ly)?|almost|about|around|some|roughly|under|below)$")
_BOUND = re.compile(r"(?i)\b(more|less|fewer) than \W?$")
_EXACT = ("year", "date", "time", "ordinal", "name")
# How far a number may be from its source, as a share of that.
_ROUNDED, _CUT, _ROUNDED_TO_TENS, _HEDGED = 0.25, 0.12, 0.06, 0.25


class Restated(NamedTuple):
    value: Fraction
    calculation: str
    is_rounded: bool = False


def converted(source: Source, claimed: Quantity, scale: int) -> Restated:
    """The source in the claim's unit and in this scale, with all its digits."""
    value, term = source.size, source.term
    if claimed.kind == "year" and claimed.number.value < 100 <= value:
        century = value // 100 * 100
        return Restated(value - century, f"Subtract({term}, {century})")
    ratio = factor(source.unit, claimed.unit) or 1
    if ratio != 1:
        by = Fraction(f"{max(ratio, 1 / ratio):.4g}")
        value = value * by if ratio > 1 else value / by
        term = f"{'Multiply' if ratio > 1 else 'Divide'}({term}, {format_number(by)})"
    number = source.operands[0].number
    if source.is_stated and ratio == 1 and number.scale == scale and number.in_digits:
        term = number.spelling if number.spelling[-1].isdigit() else f"Trans({number.spelling})"
    elif scale > 1:
        term = f"Paraphrase({term}, {LETTERS[scale]})"
    return Restated(value / scale, term if "(" in term else f"Copy({term})")


def restate(source: Source, claimed: Quantity, headline: Text) -> Restated | None:
    """The calculation that gives the claimed number from this source, if there is one."""
    number = claimed.number
    if source.way == "margin" and headline.around(number)[0][-1:] != ["by"]:
        return None
    exact = converted(source, claimed, number.scale)
    if claimed.kind == "time" or claimed.label == "/":
        return exact if source.term == number.spelling else None
    if exact.value == number.value:
        return exact
    if claimed.label == "s" and exact.value // 10 * 10 == number.value:
        return rounded(exact, -1, down=True)
    if claimed.kind in _EXACT or source.kind in _EXACT or not exact.value:
        return None
    return _by_rounding(source, exact, claimed, headline)


def _by_rounding(
    source: Source, exact: Restated, claimed: Quantity, headline: Text
) -> Restated | None:
    number = claimed.number
    error = abs(exact.value - number.value) / exact.value
    if error > _HEDGED:
        return None
    if claimed.kind == "fraction":
        return rounded(exact, 2)._replace(value=number.value) if error < _ROUNDED_TO_TENS else None
    lead = " ".join(word for word in headline.around(number)[0][-2:] if word.isalpha())
    bound = _BOUND.search(headline.text, 0, number.figure[0])
    if bound and (1 if bound[1].lower() == "more" else -1) * (exact.value - number.value) < 0:
        return None
    is_above = bool(_ABOVE.search(lead)) or headline.text[number.end :].lower().startswith(
        ("+", "-plus")
    )
    is_hedged = is_above or _NEAR.search(lead)
    decimals = len(number.spelling.partition(".")[2])
    for digits in range(decimals, -len(str(int(number.value))), -1):
        for down in (False, True):
            if digits == decimals:
                allowed = _CUT if down and not is_above else _ROUNDED
            else:
                allowed = _HEDGED if (is_above if down else is_hedged) else _ROUNDED_TO_TENS
                # Twenty dead are not 21 dead.
                if (
                    not is_hedged
                    and number.size < 100
                    and source.is_stated
                    and source.unit == claimed.unit
                ):
                    continue
            found = rounded(exact, digits, down)
            if found.value == number.value and error <= allowed:
                return found
    return None


def rounded(exact: Restated, digits: int, down: bool = False) -> Restated:
    step = Fraction(10) ** -digits
    steps = exact.value / step
    if steps.denominator == 1:
        return exact
    term = re.sub(r"^Copy\((.*)\)$", r"\1", exact.calculation)
    if down:
        return Restated(math.floor(steps) * step, f"SRound({term}, {digits})", True)
    nearest = math.floor(steps + Fraction(1, 2))
    if nearest == round(steps):
        return Restated(nearest * step, f"Round({term}, {digits})", True)
    # The calculator takes this tie down to the even digit, and editors take it up.
    return Restated(nearest * step, f"Add(SRound({term}, {digits}), {format_number(step)})", True)
