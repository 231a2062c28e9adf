"""Finds the numbers of a text. `number_precision` depends on this: see `SCORER_VERSION`."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from flap.number_words import CARDINALS, ONES, ORDINALS, TENS
from flap.tables.cell_numbers import ALSO_UNITS, SCALE_WORDS, SHORT_SCALES

Kind = Literal["amount", "year", "ordinal", "fraction"]
Hedge = Literal["", "about", "over", "under"]

_IDIOMS = {"a": 1, "twice": 2, "brace": 2, "hat-trick": 3}

_PARTS = {"half": 2, "quarter": 4} | {word: n for word, n in ORDINALS.items() if 3 <= n <= 10}
_SMALL = "|".join([*ONES, "ten"])
_NUMBER = re.compile(
    rf"""(?<![\w.])(?:
      (?P<sign>(?<![\w%)*])[-\u2212+]|minus\s|negative\s)?
      (?P<currency>(?:US|[ACR])?[$€£¥₹]\s?|(?:USD|EUR|GBP)\s?)?(?P<inner>(?<=[$€£¥₹])[-\u2212])?
      (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,2}}(?:,\d\d){{1,4}},\d{{3}}|\d{{1,24}})
         (?:\.\d{{1,18}}|(?<!\d{{4}}),\d\d?(?!,?\d))?|\.\d{{1,18}})
      (?:(?P<th>st|nd|rd|th)\b|(?P<short>{"|".join(SHORT_SCALES)})\b|\s(?P<spaced>bn|mn|mln)\b)?
    | (?=[abefhnostz])(?:
      (?P<some>{_SMALL})\s(?:in|out\sof)\s(?:every\s)?(?P<every>{_SMALL})\b
      | (?P<parts>a|{_SMALL})[-\s](?P<part>{"|".join(_PARTS)})s?\b
          (?=\sof\b(?!\sa\s)|\s?[,.(])
      | (?P<half>half)(?=\s(?:of|the|all)\b)(?<!first\shalf)(?<!second\shalf)
      | (?:(?P<tens>{"|".join(TENS)})[-\s](?=(?:{"|".join([*ONES, *list(ORDINALS)[:9]])})\b))?
        (?P<word>{"|".join([*CARDINALS, *ORDINALS])}|twice|brace|hat[-\s]trick
          |a(?=\s(?:hundred|thousand|[mb]illion)))\b
    ))
    (?P<hundred>\shundred\b)?(?:[\s-]?(?P<scale>{"|".join(SCALE_WORDS)})s?\b)?
    (?P<percent>\s?%|[\s-]per\s?cent(?:s|age[\s-]points?)?\b|\spct\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_HEDGE = re.compile(
    r"""\b(?:(?P<over>over|above|(?:more|higher|greater)\sthan|at\sleast|exceed\w*|surpass\w*
        |upwards\sof|excess\sof)
    | (?P<under>nearly|almost|under|below|(?:less|fewer|lower)\sthan|up\sto|(?:shy|short)\sof)
    | (?P<about>about|around|approx\w*\.?|roughly|some|close\sto|estimated(?:\sat)?|circa|near)
    )\s(?:an?\s)?$""",
    re.VERBOSE | re.IGNORECASE,
)
_IN_A_NAME = re.compile(r"(?:\b[A-Z]\w*[A-Z]|\b[Cc]ovid|\b[A-Z])-$")
_ONE_AS_A_PRONOUN = re.compile(
    r"(?:\b(?:the|this|that|no|each|any|every|which) one|one (?:of|another|can|might|that|who)"
    r"|one (?:year|month|week) (?:earlier|before|later|prior|ago)|(?:per|a|one) second)\b",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\s?(?:[-\u2013]|to|and|or)\s?")


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    """With its sign, currency, scale and percent sign."""
    value: float
    kind: Kind = "amount"
    scale: float = 1.0
    decimals: int = 0
    is_percent: bool = False
    hedge: Hedge = ""
    digits: tuple[int, int] | None = None
    """Where its digits are. None for a number in words."""

    @property
    def size(self) -> float:
        return self.value * self.scale


def find_numbers(text: str) -> list[Number]:
    """In order. Names such as "COVID-19" and "5G", and the pronoun "one", are not numbers."""
    found: list[Number] = []
    for match in _NUMBER.finditer(text):
        number = _in_digits(match) if match["digits"] else _in_words(match)
        if number is None:
            continue
        if hedge := _HEDGE.search(text, max(0, number.start - 20), number.start):
            kind: Hedge = "over" if hedge["over"] else "under" if hedge["under"] else "about"
            number = replace(number, hedge=kind)
        if found and _RANGE.fullmatch(text, found[-1].end, number.start):
            found[-1], number = _as_a_range(found[-1], number)
        elif found and text[found[-1].end : number.start] == "/":
            number = _season_end(found[-1], number)
        found.append(number)
    return found


def _scale(match: re.Match[str]) -> float:
    short = match["short"] or match["spaced"] or ""
    if short.lower() in ALSO_UNITS and not (match["currency"] or short.isupper()):
        short = ""
    word = (match["scale"] or "").lower()
    scale = SCALE_WORDS.get(word) or SHORT_SCALES.get(short.lower(), 1.0)
    return scale * (100 if match["hundred"] else 1)


def _in_digits(match: re.Match[str]) -> Number | None:
    text, digits, (start, end) = match.string, match["digits"], match.span()
    if _IN_A_NAME.search(text, max(0, start - 12), start) or re.match(
        r"[GD]\b", text[end : end + 2]
    ):
        return None
    is_negative = match["inner"] or match["sign"] not in (None, "+")
    digits = re.sub(r",(?=\d\d?$)", ".", digits)  # A decimal comma.
    value = float(digits.replace(",", "")) * (-1 if is_negative else 1)
    is_year = match[0] == digits and len(digits) == 4 and 1500 <= value < 2200
    return Number(
        start,
        end,
        value,
        "ordinal" if match["th"] else "year" if is_year else "amount",
        _scale(match),
        len(digits.partition(".")[2]),
        bool(match["percent"]),
        digits=match.span("digits"),
    )


def _in_words(match: re.Match[str]) -> Number | None:
    start, end = match.span()
    if not match[0].isascii():
        return None
    if not match["word"]:
        some = CARDINALS.get((match["some"] or match["parts"] or "").lower(), 1)
        whole = (match["every"] or match["part"] or "half").lower()
        share = 100 * some / (_PARTS.get(whole) or CARDINALS[whole])
        if match["scale"]:
            return None
        return Number(start, end, share, "fraction", is_percent=True)
    word = match["word"].lower()
    if word in ("one", "second") and end == match.end("word"):
        nearby = _ONE_AS_A_PRONOUN.finditer(match.string, max(0, start - 7), end + 16)
        if any(each.start() <= start < each.end() for each in nearby):
            return None
    value = _IDIOMS.get(re.sub(r"\s", "-", word)) or ORDINALS.get(word) or CARDINALS[word]
    value += TENS.get((match["tens"] or "").lower(), 0)
    kind: Kind = "ordinal" if word in ORDINALS else "amount"
    return Number(start, end, value, kind, _scale(match), is_percent=bool(match["percent"]))


def _as_a_range(first: Number, last: Number) -> tuple[Number, Number]:
    """In "from 2.1 to 2.4 billion" both are billions, and "2018-19" ends in 2019."""
    if first.kind == "year" and last.start - first.end == 1:
        return first, _season_end(first, last)
    is_bare = first.kind == last.kind == "amount" and first.scale == 1 and not first.is_percent
    is_alike = last.is_percent or abs(first.value) < 20 * abs(last.value)
    if is_bare and is_alike:
        first = replace(first, scale=last.scale, is_percent=last.is_percent)
    return first, last


def _season_end(first: Number, last: Number) -> Number:
    if (
        first.kind == "year"
        and last.end - last.start == 2
        and last.value == (first.value + 1) % 100
    ):
        return replace(last, value=first.value + 1, kind="year")
    return last
