"""What a number measures, told from the characters on both sides of it."""

import re
from fractions import Fraction
from typing import NamedTuple

from flap.headlines.check.units import UNITS, YEARS, Kind, Unit
from flap.number_words import MONTHS

PERHAPS = "perhaps"
"""The label of an age that may be a count: "at 57"."""
OLDEST = 122

_UNIT = re.compile(
    r"(?:\+|[ -]plus|[ -]?(?:more|full|long|whole|straight|consecutive|extra|additional|metric"
    r"|nautical|us|or so"
    r"|\w{3,}est|\w{4,}-\w{4,}(?= (?:minute|hour|day|week|month|year)s))(?=[ -]))?"
    r"[ -]?(per cent|[a-z]+|[%°¢€$£])"
)
_SPEED = re.compile(r"[ -](?:(mile)s?|kilomet\w+|km)(?:[ -](?:per|an)[ -]hour|/h)\b")
_TEMPERATURE = re.compile(r" ?(?:°|degrees?) ?(c|f)(?:elsius|ahrenheit)?\b")
_SQUARE = re.compile(r"[ -](?:square|sq\.?)[ -]([a-z]+)")
_OLD = re.compile(r"[ -]+(?:olds?|of age)\b")
_AGED = re.compile(r"\b(?:age[ds]?|age of|as (?:young|old) as|turn(?:s|ed|ing)?) $")
_DIED_AT = re.compile(r"\b(?:dead|die[ds]?) at $")
_MAY_BE_AGED = re.compile(
    r"(?:[^\W\d]\.?['\u2019]?(,)['\u2019]?"
    r"|\b(?:at|was|is|now|then|s?he['\u2019]s))(?: just| only)? $"
)
_AFTER_AN_AGE = re.compile(
    r" ?(?:$|[,.;:)?!\u2014]|['\u2019](?!\w)"
    r"|(?:and|or|when|at|in|on|after|but|from|to|is|as|with|this|next|today)\b)"
)
_LETTERS_BEFORE = re.compile(r"(?:([A-Za-z]+)|\b([A-Z]+|Covid)-)$")
_CURRENCY = re.compile(r"([$£€¥₹]|\b(?:usd|eur|gbp)) ?$")
_DATING = re.compile(r"\b(?:in|since|the|a|his|her|its) $")
_RANK = re.compile(r"(?:\bno\. ?|#|\bnumber )$")


class Measure(NamedTuple):
    kind: Kind
    unit: Unit | None = None
    label: str = ""


class Surroundings(NamedTuple):
    left: str
    spelling: str
    right: str
    """What follows the number's scale or ending."""
    size: Fraction
    is_ordinal: bool
    is_scaled: bool
    is_a_headcount: bool

    @property
    def before(self) -> str:
        return self.left.lower()

    @property
    def after(self) -> str:
        return self.right.lower()

    @property
    def in_digits(self) -> bool:
        return self.spelling[0].isdigit()

    @property
    def may_be_a_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|2[01]\d\d", self.spelling)) and not self.is_scaled


def measure(number: Surroundings) -> Measure:
    """The first reading that applies, from the surest to the most doubtful."""
    readings = (_by_its_spelling, _by_its_unit, _as_a_year_or_name, _as_a_fraction_or_age)
    return next(filter(None, (read(number) for read in readings)), Measure("count"))


def _by_its_spelling(number: Surroundings) -> Measure | None:
    spelling = number.spelling
    if sign := _CURRENCY.search(number.before):
        return Measure("money", UNITS[sign[1]])
    if ":" in spelling:
        return Measure("time")
    if "/" in spelling and not (number.size < 1 and len(spelling) == 3):
        return Measure("name", label="/")
    if number.in_digits and (letters := _LETTERS_BEFORE.search(number.left)):
        return Measure("name", label=(letters[1] or letters[2]).lower())
    if spelling.lower() in UNITS and not number.is_ordinal:
        return _measured(f" {spelling.lower()}{number.after}")
    return None


def _by_its_unit(number: Surroundings) -> Measure | None:
    after = re.sub(r"^(?: of)? an?\b", "", number.after) if number.size < 1 else number.after
    measured = _measured(after)
    month = re.search(r"\b([A-Z][A-Za-z]+)\.? $", number.left)
    if month and month[1].lower() in MONTHS and number.size <= 31 and not measured:
        return Measure("date", label=month[1].lower()[:3])
    if number.is_ordinal or _RANK.search(number.before):
        return Measure("ordinal", measured.unit if measured else None)
    # "In 2012 dollars".
    is_dated = number.may_be_a_year and number.before.endswith((" in ", "since "))
    return None if is_dated and measured and measured.unit != YEARS else measured


def _as_a_year_or_name(number: Surroundings) -> Measure | None:
    after = number.after
    if not number.in_digits or number.is_scaled:
        return None
    if _DIED_AT.search(number.before) and (_AFTER_AN_AGE.match(after) or after[:4] == " of "):
        return Measure("age", YEARS)
    if re.match(r"['\u2019]?s\b", after) and number.size % 10 == 0:
        is_age = re.search(r"\b(?:their|his|her|your|over|under)[ -]$", number.before)
        return Measure("age", YEARS, "s") if is_age else Measure("year", label="s")
    if letters := re.match(r"(?!x\b)[a-z]+|-[a-z]\b(?!-)", after):
        return Measure("name", label=letters[0].lstrip("-"))
    if number.may_be_a_year and (_DATING.search(number.before) or not number.is_a_headcount):
        return Measure("year")
    # An apostrophe that opens no quotation stands for the century.
    is_cut = re.search(r"(?<!\S)['\u2018\u2019]$", number.left) and len(number.spelling) == 2
    return Measure("year") if is_cut and not re.search(r"\S['\u2019](?!\w)", after) else None


def _as_a_fraction_or_age(number: Surroundings) -> Measure | None:
    if number.size < 1 and number.size and (number.spelling[0].isalpha() or "/" in number.spelling):
        return Measure("fraction")
    if number.size > OLDEST or number.size.denominator > 1 or "toll" in number.before:
        return None
    if _AGED.search(number.before):
        return Measure("age", YEARS)
    lead = _MAY_BE_AGED.search(number.before)
    if lead and number.in_digits and _AFTER_AN_AGE.match(number.after):
        return Measure("age", YEARS, "" if lead[1] else PERHAPS)
    return None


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
    return Measure("age" if is_age else unit.kind, unit)
