"""The numbers of an article or a headline, each with its place, its size and what it measures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from flap.headlines.check import counted
from flap.headlines.check.kinds import measure
from flap.headlines.check.units import UNITS, Kind, Unit
from flap.headlines.numerals import parse_numeral, parse_words
from flap.headlines.ranker.mentions import Passage, read_passage
from flap.headlines.ranker.words import TOKEN, Noun, counted_noun, stem
from flap.number_words import SCALES

SCALE_NAMES = {size: name for name, size in SCALES.items()}
WHOLE = "whole"
"""The label of the 22 in "3 of 22"."""

_CONTEXT = 14
_MULTIPLYING = re.compile(r"(?i)\b((?:doub|trip|quadrup)le)s\b")
_LONGER_PHRASE = re.compile(r"(?i)(?:[ -](?:of )?a)?[ -](?:dozen|hundred|thousand|[mb]illion)\b")
_SCALE = re.compile(
    r"(?i)(?:[ -]?(thousand|mil(?:lion)?|bil(?:lion)?|trillion|bn|mn|tn)|([kmbt]))\b"
)
_SCALE_BY_INITIAL = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_A_PART = re.compile(r"[Aa] \w+(?:rd|th)")
_CLOCK = re.compile(r":[0-9]{2}(?![0-9])")
_CURRENCIES = "$£€¥₹"
_OUT_OF = re.compile(
    r"(?i) (?:out )?of (?:the |its |his |her |their )?(?:roughly |about |nearly )?"
)
_RANGE = re.compile(r"(?i) ?[-\u2013] ?|-? (?:to|or) |-to-")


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


@dataclass(frozen=True)
class Quantity:
    number: Number
    kind: Kind
    unit: Unit | None
    label: str
    """The g of G20, a date's month, the s of a decade, or the old of an age."""
    noun: Noun
    sort: str
    """People, vehicles and the like, if the noun is a common one."""
    outcomes: frozenset[str]
    direction: str
    sentence: int
    """The dateline is sentence -1."""

    @property
    def is_bare(self) -> bool:
        """Nothing says what it counts."""
        return self.kind == "count" and not self.noun.stem and not self.outcomes


@dataclass(frozen=True)
class Text:
    text: str
    passage: Passage
    words: list[str]
    """The tokens in lower case."""
    spans: list[tuple[int, int]]
    quantities: list[Quantity]

    def around(self, number: Number) -> tuple[list[str], list[str]]:
        """The words of its sentence just before it, and just after it."""
        sentences = self.passage.sentences
        places = range(max(number.first - _CONTEXT, 0), min(number.stop + _CONTEXT, len(sentences)))
        own = [place for place in places if sentences[place] == sentences[number.first]]
        return self.words[own[0] : number.first], self.words[number.stop : own[-1] + 1]


def read_quantities(text: str) -> Text:
    # Neither change moves a character. The ranker knows "doubled" as a number, but not "doubles".
    text = re.sub(r"[^\S ]", " ", text).replace("\u2011", "-")
    passage = read_passage(_MULTIPLYING.sub(r"\1d", text))
    spans = [token.span() for token in TOKEN.finditer(text)]
    read = Text(text, passage, [token.lower() for token in passage.tokens], spans, [])
    numbers = sorted([*_numbers(read), *_implied_ones(read)])
    found = [_quantity(read, number) for number in numbers]
    for index in range(len(found) - 1, 0, -1):
        found[index - 1] = _as_start_of_range(text, found[index - 1], found[index])
    for index in range(1, len(found)):
        found[index - 1 : index + 1] = _as_part_and_whole(text, found[index - 1], found[index])
        found[index] = _as_next_age(text, found[index - 1], found[index])
    return replace(read, quantities=found)


def _numbers(read: Text) -> Iterator[Number]:
    """The ranker's mentions, joined where several make one number, as in "half a million"."""
    text, done = read.text, 0
    for mention in read.passage.mentions:
        start = read.spans[mention.start][0]
        if start < done or mention.value is None:
            continue
        spelling, value = mention.spelling, mention.value
        is_ordinal = mention.form in ("nth", "ordinal")
        ending = 2 * (mention.form == "nth")
        stop = read.spans[mention.end - 1 - (mention.scale > 1) - bool(ending)][1]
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
        while last + 1 < len(read.spans) and read.spans[last + 1][1] <= done:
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
    if not found:
        return 1, stop
    word = (found[1] or found[2]).lower()
    return SCALES.get(word) or _SCALE_BY_INITIAL[word[0]], found.end()


def _implied_ones(read: Text) -> Iterator[Number]:
    """ "A year" and "a man" are ones."""
    starts = {mention.start for mention in read.passage.mentions}
    for place, word in enumerate(read.words[:-1]):
        if word not in ("a", "an") or {place, place + 1} & starts:
            continue
        following = read.words[place + 1]
        is_a_rate = any(place - back in starts for back in (1, 2, 3))
        is_a_person = counted.sort_of(stem(following)) == "people"
        if is_a_person or (following in UNITS and not is_a_rate):
            span = read.spans[place]
            yield Number(*span, span, word, Fraction(1), 1, False, place, place + 1)


def _quantity(read: Text, number: Number) -> Quantity:
    before, after = read.around(number)
    noun, outcomes = counted_noun(after[:4]), counted.outcomes(before, after)
    start = number.figure[0]
    # In "3 Stockpiled Weapons", the weapons may be a verb's object.
    sort = "" if after and after[0].endswith("ed") else counted.sort_of(noun.stem)
    kind, unit, label = measure(
        read.text[max(start - 24, 0) : start],
        number.spelling,
        read.text[number.end : number.end + 40],
        number.size,
        is_ordinal=number.is_ordinal,
        is_scaled=number.scale > 1,
        counts_people=bool(outcomes) or (sort == "people" and noun.is_plural),
    )
    if kind not in ("count", "ordinal"):
        outcomes = frozenset()
    sentence = read.passage.sentences[number.first]
    change = counted.direction(before, after)
    return Quantity(number, kind, unit, label, noun, sort, outcomes, change, sentence)


def _as_start_of_range(text: str, first: Quantity, second: Quantity) -> Quantity:
    """In "$5 to $10 million" and "two or three days", the second number speaks for both."""
    low, high = first.number, second.number
    between, lead = text[low.end : high.start], text[max(low.start - 8, 0) : low.start].lower()
    is_pair = between == " and " and (lead == "between " or second.kind == "age")
    if not (is_pair or _RANGE.fullmatch(between)) or second.kind in ("year", "name", "ordinal"):
        return first
    if low.scale == 1 and low.value < high.value and first.kind in ("count", second.kind):
        first = replace(first, number=low._replace(scale=high.scale))
    if first.kind != "count":
        return first
    return replace(_counting_as(first, second), kind=second.kind, unit=second.unit)


def _as_part_and_whole(text: str, first: Quantity, second: Quantity) -> tuple[Quantity, Quantity]:
    """In "3 of the 22 miners died", the three are miners."""
    is_a_part = _OUT_OF.fullmatch(text, first.number.end, second.number.start)
    if not is_a_part or (first.kind, second.kind) != ("count", "count"):
        return first, second
    return _counting_as(first, second), replace(second, label=WHOLE)


def _counting_as(first: Quantity, second: Quantity) -> Quantity:
    outcomes = first.outcomes or second.outcomes
    return replace(first, noun=second.noun, sort=second.sort, outcomes=outcomes)


def _as_next_age(text: str, first: Quantity, second: Quantity) -> Quantity:
    """ "Ages 4, 7 and 9"."""
    between = text[first.number.end : second.number.start]
    is_listed = between in (", ", " and ", ", and ", " to ", "-")
    if first.kind == "age" and is_listed and second.kind == "count" and not second.noun.is_plural:
        return replace(second, kind="age", unit=first.unit, outcomes=frozenset())
    return second
