"""The wide ranker's further candidates. They are many, so only those that suit the blank."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from flap.headlines.calculator import UNITS
from flap.headlines.ranker.blank import Blank
from flap.headlines.ranker.candidates import Derivation, Step, executed, rounded, scaled_term
from flap.headlines.ranker.lists import find_lists
from flap.headlines.ranker.mentions import Mention, Passage, stand_in
from flap.number_words import MONTHS

_REACH = 4
_MOST_MONTHS = 12
_LARGEST_CHANGE = 20
# The roles whose sums and differences can fill a blank of each role.
_OPERANDS = {
    "money": ("money",),
    "percent": ("percent",),
    "open": ("count", "percent"),
    "ordinal": ("count",),
    "duration": ("duration", "age"),
    "age": ("duration", "age"),
}

Steps = Iterator[tuple[Step, tuple[int, ...]]]


def widen(
    passage: Passage, blank: Blank, known: list[Derivation]
) -> tuple[list[Mention], list[Derivation]]:
    """Stand-ins to put after the passage's mentions, and the derivations that `known` lacks."""
    steps = [*_totals(passage, blank), *_comparisons(passage, blank), *_eras(passage, blank, known)]
    steps += _days(passage) if blank.stem_after() == "day" else ()
    stand_ins: list[Mention] = []
    for kind, calculation, mention in _unstated(passage, blank):
        steps.append(((kind, calculation, ""), (len(passage.mentions) + len(stand_ins),)))
        stand_ins.append(mention)
    seen = {(each.calculation, each.sources) for each in known}
    return stand_ins, executed(step for step in steps if (step[0][1], step[1]) not in seen)


def _unstated(passage: Passage, blank: Blank) -> Iterator[tuple[str, str, Mention]]:
    if blank.role in ("open", "ordinal") and blank.ending not in UNITS:
        yield from find_lists(passage)
    if blank.stem_after() != "month" or not passage.year:
        return
    named = [
        (place, word)
        for place, word in enumerate(passage.tokens)
        if word.lower() in MONTHS and word[0].isupper()
    ]
    for place, word in named[1:_MOST_MONTHS]:
        now = named[0][1]  # The dateline's.
        for late, early in ((now, word), (word, now)):
            end = f"Trans({late})"
            if MONTHS[late.lower()] <= MONTHS[early.lower()]:
                end = f"Add({end}, 12)"
            month = stand_in(passage, place, place + 1, MONTHS[word.lower()])
            yield "months_between", f"Subtract({end}, Trans({early}))", month


def _days(passage: Passage) -> Steps:
    """From the dateline to a date of the same month, or of the one before or after."""
    if not passage.year:
        return
    dates = []
    for index, each in enumerate(passage.mentions):
        words = [word.lower() for word in passage.tokens[max(each.start - 2, 0) : each.start]]
        months = [MONTHS[word] for word in words if word in MONTHS]
        if months and each.role in ("date", "dateline") and 1 <= (each.value or 0) <= 31:
            dates.append((months[-1], _size(each), each.term, index))
    for date in dates[1:]:
        (month, day, start, _), (last_month, last_day, end, _) = sorted((dates[0], date))
        if last_month == month + 1:
            end = f"Add({end}, {monthrange(passage.year, month)[1]})"
        if last_month == month + 1 or (last_month == month and day < last_day):
            yield ("days_between", f"Subtract({end}, {start})", "day"), (date[-1],)


def _quantities(passage: Passage, *roles: str) -> list[int]:
    return [
        index
        for index, each in enumerate(passage.mentions)
        if each.role in roles and each.form in ("digits", "words") and "/" not in each.spelling
        if each.value and each.value.denominator in (1, 2, 4, 5, 10, 20, 25, 50, 100)
    ]


def _pairs(passage: Passage, indexes: list[int]) -> Iterator[tuple[int, int]]:
    """Those that stand near each other, or count the same thing."""
    for place, index in enumerate(indexes):
        for other in indexes[place + 1 : place + 1 + _REACH]:
            first, second = passage.mentions[index], passage.mentions[other]
            is_alike = first.noun.topic and first.noun.topic == second.noun.topic
            if is_alike or passage.sentence_gap(first, second) <= 2:
                yield index, other


def _runs(passage: Passage, indexes: list[int]) -> Iterator[tuple[int, ...]]:
    """Three in a row within two sentences, or four within one."""
    for length in (3, 4):
        for run in zip(*(indexes[start:] for start in range(length)), strict=False):
            first, last = passage.mentions[run[0]], passage.mentions[run[-1]]
            if passage.sentence_gap(first, last) <= 4 - length:
                yield run


def _size(mention: Mention) -> Fraction:
    return (mention.value or Fraction()) * mention.scale


def _totals(passage: Passage, blank: Blank) -> Steps:
    """Sums, differences and products, in the thousands or millions that the headline supplies."""
    unit = blank.ending if blank.ending in UNITS else ""
    size, mentions = UNITS.get(unit, 1), passage.mentions

    def term(index: int) -> str:
        own = mentions[index]
        return own.term if own.scale == size else f"Paraphrase({scaled_term(own)}, {unit})"

    def results(kind: str, calculation: str, value: Fraction, *sources: int) -> Steps:
        if not unit or 0.9 <= value / size < 1000:
            if not unit or (100 * value / size).denominator == 1:
                yield (kind, calculation, unit), sources
            for name, whole, _ in rounded(calculation, float(value / size), unit):
                if name == "round":
                    yield (kind, whole, unit), sources

    roles = _OPERANDS.get(blank.role, ())
    for group in [roles] if "age" in roles else [(role,) for role in roles]:
        indexes = [
            index
            for index in _quantities(passage, *group)
            if (_size(mentions[index]) >= size / 100 if unit else mentions[index].scale == 1)
        ]
        for pair in _pairs(passage, indexes):
            small, large = sorted(pair, key=lambda index: _size(mentions[index]))
            low, high = _size(mentions[small]), _size(mentions[large])
            yield from results("sum", f"Add({term(pair[0])}, {term(pair[1])})", low + high, *pair)
            if low < high:
                calculation = f"Subtract({term(large)}, {term(small)})"
                yield from results("difference", calculation, high - low, *pair)
        for run in _runs(passage, indexes):
            added = reduce(lambda total, each: f"Add({total}, {each})", map(term, run))
            value = sum((_size(mentions[index]) for index in run), Fraction())
            yield from results("sum_of_three", added, value, *run)
        for price, count in _priced(passage, indexes) if blank.role == "money" else ():
            calculation = f"Multiply({term(price)}, {scaled_term(mentions[count])})"
            value = _size(mentions[price]) * _size(mentions[count])
            yield from results("product", calculation, value, *sorted((price, count)))


def _priced(passage: Passage, prices: list[int]) -> Iterator[tuple[int, int]]:
    counts = _quantities(passage, "count")
    for price in prices:
        own = passage.mentions[price]
        if {"each", "apiec", "per"} & {*passage.stems[max(own.start - 4, 0) : own.end + 3]}:
            yield from ((price, count) for count in counts if abs(count - price) <= 2)


def _comparisons(passage: Passage, blank: Blank) -> Steps:
    """One quantity in percent of another, or as its multiple."""
    if blank.before[:2] == ["in", "<number>"]:
        for index in _quantities(passage, "percent"):
            calculation = f"Round(Divide(100, {passage.mentions[index].term}), 0)"
            yield ("one_in", calculation, ""), (index,)
    is_multiple = blank.stem_after() in ("time", "fold", "x")
    if blank.role != "percent" and not is_multiple:
        return
    for roles in (("money",), ("count", "age"), ("duration",)):
        for pair in _pairs(passage, _quantities(passage, *roles)):
            first, second = (passage.mentions[index] for index in pair)
            if first.scale == 1 and passage.between(first, second) in (["to"], ["to", "$"]):
                # "From 2 to 3 million", but not "from 900,000 to 3 million".
                first = replace(first, scale=second.scale) if _size(first) < 1000 else first
            small, large = sorted((first, second), key=_size)
            low, high = scaled_term(small), scaled_term(large)
            if _size(small) == _size(large):
                continue
            if is_multiple:
                yield ("times", f"Round(Divide({high}, {low}), 0)", "time"), pair
            elif _size(large) <= _LARGEST_CHANGE * _size(small):
                change = f"Subtract({high}, {low})"
                parts = {"rise": (change, low), "fall": (change, high), "share": (low, high)}
                for kind, (part, whole) in parts.items():
                    yield (kind, f"Round(Multiply(Divide({part}, {whole}), 100), 0)", "%"), pair


def _eras(passage: Passage, blank: Blank, known: list[Derivation]) -> Steps:
    """A year as `'08`, `1960s` or `19th Century`, and an age as `20s`."""
    for way in known:
        is_year = len(way.answer) == 4 and way.answer.isdigit() and "15" <= way.answer < "21"
        is_age = way.kind == "copy" and passage.mentions[way.sources[0]].role == "age"
        calculations = []
        if is_year and blank.is_short_year and way.answer[2] != "0" and way.kind != "copy":
            calculations.append(f"Subtract({way.calculation}, {way.answer[:2]}00)")
        if is_year and blank.is_short_year and way.answer[2] == "0" and way.kind == "copy":
            calculations.append(f"Copy({way.answer[2:]})")  # No arithmetic keeps the zero.
        if (is_year or is_age) and blank.ending == "s" and not way.answer.endswith("0"):
            decade = f"SRound({way.calculation}, -1)"
            is_short = is_year and blank.is_short_year
            calculations.append(f"Subtract({decade}, {way.answer[:2]}00)" if is_short else decade)
        if is_year and blank.stem_after() == "centuri":
            calculations.append(f"Add(SRound(Divide({way.calculation}, 100), 0), 1)")
        yield from ((("era", each, ""), way.sources) for each in calculations)
