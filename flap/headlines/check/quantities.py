"""The numbers of an article or a headline, each with its place, its size and what it measures."""

import re
from dataclasses import dataclass, replace

from flap.headlines.check import counted
from flap.headlines.check.kinds import Surroundings, measure
from flap.headlines.check.numbers import Number, find_numbers
from flap.headlines.check.units import Kind, Unit
from flap.headlines.ranker.mentions import Passage, read_passage
from flap.headlines.ranker.words import TOKEN, Noun, counted_noun

WHOLE = "whole"
"""The label of the 22 in "3 of 22"."""

_CONTEXT = 14
_MULTIPLYING = re.compile(r"(?i)\b((?:doub|trip|quadrup)le)s\b")
_OUT_OF = re.compile(
    r"(?i) (?:out )?of (?:the |its |his |her |their )?(?:roughly |about |nearly )?"
)
_IN_A_LIST = re.compile(r"(?: \w+)?(?: in [A-Z]\w+)?(?:,| and|, and) ")
_END_OF_AN_ITEM = re.compile(r"(?: \w+)?(?:[.,;]|$| (?:and|on|in|at|when|after)\b)")
_RANGE = re.compile(r"(?i) ?[-\u2013] ?|-? (?:to|or) |-to-")


@dataclass(frozen=True)
class Quantity:
    number: Number
    kind: Kind
    unit: Unit | None
    label: str
    """The g of G20, a date's month, the s of a decade, WHOLE or PERHAPS."""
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
    found = [_quantity(read, number) for number in find_numbers(text, passage, spans)]
    for index in range(len(found) - 1, 0, -1):
        found[index - 1] = _as_start_of_range(text, found[index - 1], found[index])
    for index in range(1, len(found)):
        found[index - 1 : index + 1] = _as_part_and_whole(text, found[index - 1], found[index])
        found[index - 1] = _with_shared_fate(text, found[index - 1], found[index])
        found[index] = _with_the_fate_before(text, found[index - 1], found[index])
        found[index] = _as_next_in_list(text, found[index - 1], found[index])
    return replace(read, quantities=found)


def _quantity(read: Text, number: Number) -> Quantity:
    before, after = read.around(number)
    noun, outcomes = counted_noun(after[:4]), counted.outcomes(before, after)
    start = number.figure[0]
    # In "3 Stockpiled Weapons", the weapons may be a verb's object.
    sort = "" if after and after[0].endswith("ed") else counted.sort_of(noun.stem)
    if after[1:2] == ["old"]:
        sort = counted.sort_of(counted_noun(after[2:4]).stem)
    surroundings = Surroundings(
        read.text[max(start - 24, 0) : start],
        number.spelling,
        read.text[number.end : number.end + 40],
        number.size,
        is_ordinal=number.is_ordinal,
        is_scaled=number.scale > 1,
        is_a_headcount=counted.is_a_headcount(before, after),
    )
    kind, unit, label = measure(surroundings)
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


def _with_shared_fate(text: str, first: Quantity, second: Quantity) -> Quantity:
    """In "a woman and two men were killed", so was the woman."""
    is_listed = re.fullmatch(r" \w+,? and ", text[first.number.end : second.number.start])
    if is_listed and first.sort == second.sort == "people" and not first.outcomes:
        return replace(first, outcomes=second.outcomes)
    return first


def _with_the_fate_before(text: str, first: Quantity, second: Quantity) -> Quantity:
    """In "killed 14 adults and 5 children" or "12 in Texas and 7 in Ohio", all were killed."""
    is_listed = _IN_A_LIST.fullmatch(text, first.number.end, second.number.start)
    is_last = _END_OF_AN_ITEM.match(text, second.number.end)
    is_alike = second.kind == "count" and (second.is_bare or second.sort == "people")
    if is_listed and is_last and is_alike and not second.outcomes:
        return replace(second, outcomes=first.outcomes)
    return second


def _counting_as(first: Quantity, second: Quantity) -> Quantity:
    outcomes = first.outcomes or second.outcomes
    return replace(first, noun=second.noun, sort=second.sort, outcomes=outcomes)


def _as_next_in_list(text: str, first: Quantity, second: Quantity) -> Quantity:
    """In "ages 4, 7 and 9" and "$200-300", the first number speaks for the rest."""
    between = text[first.number.end : second.number.start]
    is_listed = first.kind == "age" and between in (", ", " and ", ", and ", " to ", "-")
    is_ranged = first.kind == "money" and between in ("-", "\u2013")
    if (is_listed or is_ranged) and second.kind == "count" and not second.noun.is_plural:
        return replace(second, kind=first.kind, unit=first.unit, outcomes=frozenset())
    return second
