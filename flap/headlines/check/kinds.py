"""What a number measures, told from the characters on both sides of it."""

import re
from fractions import Fraction
from typing import NamedTuple

from flap.headlines.check.units import UNITS, YEARS, Kind, Unit
from flap.number_words import MONTHS

PERHAPS = "perhaps"
"""The label of an age that may be a count: "at 57"."""

_UNIT = re.compile(
    r"(?:\+|[ -]plus|[ -]?(?:more|full|long|whole|straight|consecutive|extra|additional|metric"
    r"|nautical|us|or so)(?=[ -]))?[ -]?(per cent|[a-z]+|[%°¢€$£])"
)
_SPEED = re.compile(r"[ -](?:(mile)s?|kilomet\w+|km)(?:[ -](?:per|an)[ -]hour|/h)\b")
_TEMPERATURE = re.compile(r" ?(?:°|degrees?) ?(c|f)(?:elsius|ahrenheit)?\b")
_SQUARE = re.compile(r"[ -](?:square|sq\.?)[ -]([a-z]+)")
_OLD = re.compile(r"[ -]+(?:olds?|of age)\b")
_AGED = re.compile(r"\b(?:age[ds]?|age of|turn(?:s|ed|ing)?) $")
_MAY_BE_AGED = re.compile(
    r"(?:[^\W\d]\.?['\u2019]?(,)|\b(?:at|was|is|now|then|s?he['\u2019]s))(?: just| only)? $"
)
_AFTER_AN_AGE = re.compile(
    r" ?(?:$|[,.;:)?!'\u2019\u2014]|(?:and|when|at|in|on|after|but|from|to|is|as|with|this|next)\b)"
)
_LETTERS_BEFORE = re.compile(r"(?:([A-Za-z]+)|\b([A-Z]+|Covid)-)$")
_RANK = re.compile(r"(?:\bno\. ?|#|\bnumber )$")
_OLDEST = 122


class Measure(NamedTuple):
    kind: Kind
    unit: Unit | None = None
    label: str = ""


def measure(
    left: str,
    spelling: str,
    right: str,
    size: Fraction,
    *,
    is_ordinal: bool,
    is_scaled: bool,
    counts_people: bool,
) -> Measure:
    """`right` follows the number's scale or ending."""
    before, after = left.lower(), right.lower()
    if sign := re.search(r"([$£€¥₹]|\b(?:usd|eur|gbp)) ?$", before):
        return Measure("money", UNITS[sign[1]])
    if ":" in spelling:
        return Measure("time")
    if "/" in spelling and not (size < 1 and len(spelling) == 3):
        return Measure("name", label="/")
    in_digits = spelling[0].isdigit()
    if in_digits and (letters := _LETTERS_BEFORE.search(left)):
        return Measure("name", label=(letters[1] or letters[2]).lower())
    if spelling.lower() in UNITS and not is_ordinal:
        return _measured(f" {spelling.lower()}{after}") or Measure("count")
    month = re.search(r"\b([A-Z][A-Za-z]+)\.? $", left)
    measured = _measured(re.sub(r"^(?: of)? an?\b", "", after) if size < 1 else after)
    if month and month[1].lower() in MONTHS and size <= 31 and not measured:
        return Measure("date", label=month[1].lower()[:3])
    if is_ordinal or _RANK.search(before):
        return Measure("ordinal", measured.unit if measured else None)
    is_year = re.fullmatch(r"1\d{3}|2[01]\d\d", spelling) and not is_scaled
    if measured and not (is_year and re.search(r"\b(?:in|since) $", before)):
        return measured
    if in_digits and not is_scaled and re.match(r"['\u2019]?s\b", after) and size % 10 == 0:
        return Measure("year", label="s")
    if in_digits and (letters := re.match(r"[a-z]+|-[a-z]\b(?!-)", after)):
        return Measure("name", label=letters[0].lstrip("-"))
    is_a_crowd = counts_people and (size % 100 == 0 or size < 1800)
    if is_year and (not is_a_crowd or re.search(r"\b(?:in|since|the|a|his|her) $", before)):
        return Measure("year")
    is_opened = re.search(r"(?<!\S)['\u2018\u2019]$", left) and not re.search(r"\S'(?!\w)", right)
    if is_opened and re.fullmatch(r"\d\d", spelling) and not is_scaled:
        return Measure("year")
    if size < 1 and (spelling[0].isalpha() or "/" in spelling):
        return Measure("fraction")
    if size > _OLDEST or size.denominator > 1 or "toll" in before:
        return Measure("count")
    if _AGED.search(before):
        return Measure("age", YEARS)
    if in_digits and (lead := _MAY_BE_AGED.search(before)) and _AFTER_AN_AGE.match(after):
        return Measure("age", YEARS, "" if lead[1] else PERHAPS)
    return Measure("count")


def _measured(after: str) -> Measure | None:
    if speed := _SPEED.match(after):
        return Measure("speed", UNITS["mph" if speed[1] else "kph"])
    if scale := _TEMPERATURE.match(after):
        return Measure("temperature", UNITS["celsius" if scale[1] == "c" else "fahrenheit"])
    if (square := _SQUARE.match(after)) and (side := UNITS.get(square[1])):
        acres = side.size**2 / 4047
        return Measure("area", Unit("area", f"square {side.name}", acres, "acre"))
    word = _UNIT.match(after.replace("a.m.", "am").replace("p.m.", "pm"))
    if not word or not (unit := UNITS.get(word[1].replace(" ", ""))):
        return None
    is_age = unit.kind == "duration" and _OLD.match(after, word.end())
    return Measure("age", unit, "old") if is_age else Measure(unit.kind, unit)
