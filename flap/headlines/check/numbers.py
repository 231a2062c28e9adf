"""Where a text's numbers are, in digits or in words, and how large each is."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from flap.errors import InputError
from flap.headlines.check import counted
from flap.headlines.check.units import UNITS
from flap.headlines.numerals import parse_numeral, parse_words
from flap.headlines.ranker.mentions import MAX_MENTIONS, Passage
from flap.headlines.ranker.words import stem
from flap.number_words import CARDINALS, SCALES

SCALE_NAMES = {size: name for name, size in SCALES.items()}

Spans = Sequence[tuple[int, int]]
"""The characters of each token."""

_LONGER_PHRASE = re.compile(r"(?i)(?:[ -](?:of )?a)?[ -](?:dozen|hundred|thousand|[mb]illion)\b")
_SCALE = re.compile(
    r"(?i)(?:[ -]?(thousand|mil(?:lion)?|bil(?:lion)?|trillion|bn|mn|tn)(?:th)?|([kmbt]))\b"
)
_METERS = re.compile(
    r"(?i)m[ -](?:tall|long|high|deep|wide|dash|sprint|race|final|relay|hurdles|freestyle"
    r"|butterfly|backstroke|breaststroke|medley)\b"
)
_SCALE_BY_INITIAL = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_A_PART = re.compile(r"[Aa] \w+(?:rd|th)")
_CLOCK = re.compile(r":[0-9]{2}(?![0-9])")
_CURRENCIES = "$£€¥₹"


class Number(NamedTuple):
    """As it is written. `start` to `end` has its currency sign, its scale and its ending too."""

    start: int
    end: int
    figure: tuple[int, int]
    """The place of `spelling`, which is without them."""
    spelling: str
    value: Fraction
    scale: int
    is_ordinal: bool
    first: int
    stop: int
    """Its tokens."""

    @property
    def size(self) -> Fraction:
        return self.value * self.scale

    @property
    def in_digits(self) -> bool:
        return not self.spelling[0].isalpha()

    @property
    def is_cardinal_word(self) -> bool:
        return all(word in CARDINALS for word in re.split("[- ]", self.spelling.lower()))


def find_numbers(text: str, passage: Passage, spans: Spans) -> list[Number]:
    found = sorted([*_stated(text, passage, spans), *_implied_ones(passage, spans)])
    if len(found) > 2 * MAX_MENTIONS:
        raise InputError(
            f'the text has more than the limit of {MAX_MENTIONS:,} ones such as "a man"'
        )
    return found


def _stated(text: str, passage: Passage, spans: Spans) -> Iterator[Number]:
    """The ranker's mentions, joined where several make one number, as in "half a million"."""
    done = 0
    for mention in passage.mentions:
        start = spans[mention.start][0]
        if start < done or mention.value is None:
            continue
        spelling, value = mention.spelling, mention.value
        is_ordinal = mention.form in ("nth", "ordinal")
        ending = 2 * (mention.form == "nth")
        stop = spans[mention.end - 1 - (mention.scale > 1) - bool(ending)][1]
        if spelling.lower() == "top" or (
            spelling.lower() == "second" and _follows(text, start, done)
        ):
            continue
        longer = _LONGER_PHRASE.match(text, stop)
        if mention.scale == 1 and longer and (whole := parse_words(spelling + longer[0])):
            spelling, value, stop = spelling + longer[0], whole, longer.end()
        elif mention.in_digits and (clock := _CLOCK.match(text, stop)) and spelling.isdigit():
            spelling, stop = spelling + clock[0], clock.end()
        elif spelling.isdigit() and re.search(r"(?<![\w.])\.$", text[max(start - 2, 0) : start]):
            start, spelling = start - 1, f".{spelling}"
            value = parse_numeral(spelling) or Fraction(0)
        elif _A_PART.fullmatch(spelling) and not _is_a_share(text, start, stop):
            start, spelling, value, is_ordinal = start + 2, spelling[2:], 1 / value, True
        elif spelling.lower() in UNITS and mention.form == "words":
            value = Fraction(1)  # A decade is one of its unit.
            if _follows(text, start, done):
                continue
        scale, done = _scale(text, stop) if not ending else (1, stop + ending)
        sign = re.search(rf"[{_CURRENCIES}] ?$", text[max(start - 2, 0) : start])
        last = mention.start
        while last + 1 < len(spans) and spans[last + 1][1] <= done:
            last += 1
        first = start - (len(sign[0]) if sign else 0)
        yield Number(
            first, done, (start, stop), spelling, value, scale, is_ordinal, mention.start, last + 1
        )


def _follows(text: str, start: int, last_end: int) -> bool:
    """Whether the word is the unit of the number before it: "10-second", "17th century"."""
    return last_end > 0 and text[last_end:start] in (" ", "-", " a ")


def _is_a_share(text: str, start: int, stop: int) -> bool:
    """ "A third of them" and "by a third", but not "a third day"."""
    lead = r"(?i)\b(?:by|than|nearly|almost|about|over|only|just|roughly|up|down|fell|rose) $"
    is_led = re.search(lead, text[max(start - 9, 0) : start])
    return bool(is_led) or text[stop : stop + 4].lower() == " of "


def _scale(text: str, stop: int) -> tuple[int, int]:
    found = _SCALE.match(text, stop)
    is_money = re.search(rf"[{_CURRENCIES}] ?[0-9.,]+$", text[max(stop - 12, 0) : stop])
    if not found or (_METERS.match(text, stop) and not is_money):
        return 1, stop
    word = (found[1] or found[2]).lower()
    return SCALES.get(word) or _SCALE_BY_INITIAL[word[0]], found.end()


def _implied_ones(passage: Passage, spans: Spans) -> Iterator[Number]:
    """ "A year" and "a man" are ones."""
    words = [token.lower() for token in passage.tokens]
    starts = {mention.start for mention in passage.mentions}
    for place, word in enumerate(words[:-1]):
        if word not in ("a", "an") or {place, place + 1} & starts:
            continue
        following = words[place + 1]
        is_a_rate = any(place - back in starts for back in (1, 2, 3))
        is_a_person = counted.sort_of(stem(following)) == "people"
        if not following.isalpha():
            continue
        if is_a_person or (following in UNITS and not is_a_rate):
            span = spans[place]
            yield Number(*span, span, word, Fraction(1), 1, False, place, place + 1)
