"""Reads the number in one cell, and the unit in one heading."""

import re
from functools import lru_cache
from typing import NamedTuple

from flap.number_words import SCALES

SCALE_WORDS: dict[str, float] = {**SCALES, "lakh": 1e5, "crore": 1e7, "quadrillion": 1e15}
SHORT_SCALES: dict[str, float] = {
    "k": 1e3,
    **dict.fromkeys(("m", "mm", "mn", "mln", "mio"), 1e6),
    **dict.fromkeys(("b", "bn", "bln"), 1e9),
    **dict.fromkeys(("t", "tn", "trn"), 1e12),
}
# Without a currency these are metres, millimetres and tonnes.
ALSO_UNITS = frozenset({"m", "mm", "t", "b"})
CURRENCY = r"(?:(?:US|[ACR])?[$€£¥₹]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD)"

_WORDS = "|".join(SCALE_WORDS)
_CELL = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+\u2212\u2013])?\s?(?P<currency>{CURRENCY})?\s?
    (?P<inner>[-\u2212(])?(?P<digits>\d(?:[\d.,'\u00a0\u202f ]{{0,24}}\d)?|\.\d{{1,12}})\)?\s?
    (?P<unit>%|(?i:percent|{_WORDS}|{"|".join(SHORT_SCALES)}|st|nd|rd|th|kg|km|cm|mph|km/h|pts|x)
      |°\s?[CF]?)?
    \s?(?P<after>{CURRENCY})?\)?\s?(?:[*†‡]+|\[\w\])?""",
    re.VERBOSE,
)
_WITH_POINT = re.compile(r"(?:\d*|\d{1,3}(?:[,' ]\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:[.' ]\d{3})+)(?:,\d+)?")
# As spreadsheets and JSON write very large and very small numbers.
_WITH_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,20})?[eE][-+]\d\d?")
_HEADING_SCALE = re.compile(
    rf"""(?:\bin\s+(?:{CURRENCY}\s?|U\.?S\.?\s+)?|[(\[,]\s*|{CURRENCY}\s?|^)
        (?P<times>(?:hundred|100|ten|10)\s)?(?P<word>{_WORDS})s?\b
    | \b(?P<plural>{_WORDS})s\b
    | (?:\bin\s+|[(\[]\s*(?:x\s?)?){CURRENCY}?(?P<power>10{{0,2}}(?:,?000)+)(?![\d,])
    | (?:\bin\s+|[(\[]|{CURRENCY}\s?|(?<!\w)['\u2019])(?P<zeros>000)s?\b
    | {CURRENCY}[\s_]?(?P<short>{"|".join(SHORT_SCALES)})\b
    | (?:\bin\s+|[(\[_])(?P<plain>bn|mn|mln|bln|mio|k|m(?=\s?{CURRENCY}))\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HEADING_PERCENT = re.compile(
    r"(?<!\d)(?<!\d )%|\bin per ?cent|\(per ?cent|\bpct\b|^percent(?:age)?\b", re.IGNORECASE
)


class Written(NamedTuple):
    """A number with only what its own cell says of it."""

    value: float
    scale: float | None
    is_percent: bool


@lru_cache(maxsize=2**16)
def read_cell(text: str, decimal_comma: bool = False) -> Written | None:
    if _WITH_EXPONENT.fullmatch(text):
        return Written(float(text.replace(",", ".")), None, False)
    match = _CELL.fullmatch(text.strip())
    if not match:
        return None
    digits = _digits(match)
    has_point = _WITH_POINT.fullmatch(digits)
    if (decimal_comma or not has_point) and _WITH_COMMA.fullmatch(digits):
        value = float(re.sub(r"[.' ]", "", digits).replace(",", "."))
    elif has_point:
        value = float(re.sub(r"[,' ]", "", digits))
    else:
        return None
    unit = (match["unit"] or "").lower()
    scale = SCALE_WORDS.get(unit) or SHORT_SCALES.get(unit)
    if unit in ALSO_UNITS and not (match["currency"] or match["after"] or match["unit"].isupper()):
        scale = None
    is_negative = match["open"] or match["inner"] or match["sign"] not in (None, "+")
    return Written(-value if is_negative and value else value, scale, unit in ("%", "percent"))


def shows_decimal_comma(text: str) -> bool:
    """True of "3,5" and "1.234,5", but not of "1,234", which can be read both ways."""
    match = _CELL.fullmatch(text.strip()) if "," in text or text.count(".") > 1 else None
    digits = _digits(match) if match else ""
    is_comma_only = not _WITH_POINT.fullmatch(digits) or digits.startswith("0,")
    return is_comma_only and bool(_WITH_COMMA.fullmatch(digits))


@lru_cache(maxsize=2**14)
def scale_in(heading: str) -> float | None:
    """The scale that a title or a name announces. "Per million people" announces none."""
    match = _HEADING_SCALE.search(heading)
    if not match:
        return None
    if match["power"]:
        return float(match["power"].replace(",", ""))
    if match["zeros"]:
        return 1e3
    word = (match["word"] or match["plural"] or match["short"] or match["plain"]).lower()
    times = {"hundred": 100, "100": 100, "ten": 10, "10": 10}.get(
        (match["times"] or "").strip().lower(), 1
    )
    return float(times * (SCALE_WORDS.get(word) or SHORT_SCALES[word]))


@lru_cache(maxsize=2**14)
def announces_percent(heading: str) -> bool:
    return bool(_HEADING_PERCENT.search(heading))


def _digits(match: re.Match[str]) -> str:
    return match["digits"].replace("\u00a0", " ").replace("\u202f", " ")
