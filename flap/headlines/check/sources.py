"""Every quantity that an article states, or gives by one simple calculation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from flap.headlines.check.numbers import SCALE_NAMES
from flap.headlines.check.quantities import Quantity, Text
from flap.headlines.check.units import UNITS, YEARS, Kind, Unit
from flap.headlines.numerals import format_number, parse_words

_NEIGHBOURS = 3
_ADDING_UP = ("count", "money", "duration")
_CHANGING = ("count", "money", "percent", "age", "duration", "weight", "length")
_PERCENT = UNITS["%"]


@dataclass(frozen=True)
class Source:
    """`term` is a calculation that gives `size`, which is in `unit`."""

    way: str
    size: Fraction
    term: str
    kind: Kind
    unit: Unit | None
    operands: tuple[Quantity, ...]

    @property
    def is_stated(self) -> bool:
        return self.way == "stated"


def find_sources(article: Text) -> list[Source]:
    found: list[Source] = []
    quantities = article.quantities
    for index, quantity in enumerate(quantities):
        if quantity.sentence < 0:
            found += _from_the_dateline(article, quantity)
            continue
        size, term = quantity.number.size, _term(quantity)
        stated = Source("stated", size, term, quantity.kind, quantity.unit, (quantity,))
        later = quantities[index + 1 : index + 1 + _NEIGHBOURS]
        found += [stated, *_from_one(article, stated), *_sums(quantity, later)]
        for other in later:
            found += _from_two(article, quantity, other)
    return found


def _term(quantity: Quantity) -> str:
    number = quantity.number
    if number.scale > 1:
        words = f"{number.spelling} {SCALE_NAMES[number.scale]}"
    elif parse_words(number.spelling) is None or not any(map(str.isalpha, number.spelling)):
        return number.spelling
    else:
        words = number.spelling
    return f"Trans({words})" if parse_words(words) == number.size else format_number(number.size)


def _from_the_dateline(article: Text, quantity: Quantity) -> Iterator[Source]:
    size, term = quantity.number.size, _term(quantity)
    if quantity.kind in ("year", "date"):
        yield Source("dateline", size, term, quantity.kind, None, (quantity,))
    if quantity.kind == "year":
        for word, name, step in (("next", "Add", 1), ("last", "Subtract", -1)):
            if f"{word} year" in article.text.lower():
                yield Source(
                    "dateline", size + step, f"{name}({term}, 1)", "year", None, (quantity,)
                )


def _from_one(article: Text, stated: Source) -> Iterator[Source]:
    year, size, term = article.passage.year, stated.size, stated.term
    if stated.kind == "year" and year and size != year:
        later, earlier = (year, term) if size < year else (term, year)
        since = f"Subtract({later}, {earlier})"
        yield Source("years since", abs(year - size), since, "duration", YEARS, stated.operands)
    if stated.kind == "duration" and stated.unit == YEARS and year and size < 200:
        before = f"Subtract({year}, {term})"
        yield Source("year before", year - size, before, "year", None, stated.operands)
        if "ago" not in article.around(stated.operands[0].number)[1][:2]:
            after = f"Add({year}, {term})"
            yield Source("year after", year + size, after, "year", None, stated.operands)
    if stated.kind == "fraction":
        share = f"Multiply({term}, 100)"
        yield Source("share", size * 100, share, "percent", _PERCENT, stated.operands)
    if stated.kind == "percent" and size < 100:
        yield replace(stated, way="remainder", size=100 - size, term=f"Subtract(100, {term})")
        part = f"Divide({term}, 100)"
        yield Source("share", size / 100, part, "fraction", None, stated.operands)


def _sums(first: Quantity, later: list[Quantity]) -> Iterator[Source]:
    """Of like things in one sentence, or of things with one outcome in the next."""
    if first.kind not in _ADDING_UP:
        return
    operands, size, term = (first,), first.number.size, _term(first)
    for other in later:
        is_near = other.sentence == first.sentence or (
            other.sentence <= first.sentence + 2 and first.outcomes & other.outcomes
        )
        if is_near and _are_alike(first, other):
            operands, size = (*operands, other), size + other.number.size  # type: ignore[assignment]
            term = f"Add({term}, {_term(other)})"
            yield Source("sum", size, term, first.kind, first.unit, operands)


def _from_two(article: Text, first: Quantity, second: Quantity) -> Iterator[Source]:
    low, high = sorted((first, second), key=lambda each: each.number.size)
    small, large = low.number.size, high.number.size
    if not _are_alike(first, second) or not 0 < small < large:
        return
    pair, gap = (first, second), f"Subtract({_term(high)}, {_term(low)})"
    if first.kind in ("year", "age") and second.sentence <= first.sentence + 2:
        yield Source("years between", large - small, gap, "duration", first.unit or YEARS, pair)
    apart = second.sentence - first.sentence
    is_near = apart == 0 or (apart == 1 and _is_the_new_value(article, second))
    if not is_near or first.kind not in _CHANGING:
        return
    if first.kind == "count" and apart == 0:
        yield Source("margin", large - small, gap, "count", None, pair)
    between = article.words[first.number.stop : second.number.first]
    if first.kind == "count" and low is first and len(between) <= 3 and {"in", "of"} & {*between}:
        part = f"Divide({_term(low)}, {_term(high)})"
        yield Source("share", small / large, part, "fraction", None, pair)
        yield Source(
            "share", 100 * small / large, f"Multiply({part}, 100)", "percent", _PERCENT, pair
        )
    if old := _old_one(article, first, second):
        yield Source("change", large - small, gap, first.kind, first.unit, pair)
        change = f"Multiply(Divide({gap}, {_term(old)}), 100)"
        size = 100 * (large - small) / old.number.size
        yield Source("change", size, change, "percent", _PERCENT, pair)


def has_risen(article: Text, change: Source) -> bool:
    first, second = change.operands
    return (first.number.size < second.number.size) == (_old_one(article, first, second) is first)


def _old_one(article: Text, first: Quantity, second: Quantity) -> Quantity | None:
    for each in first, second:
        if {"from", "compared", "versus", "vs"}.intersection(article.around(each.number)[0][-3:]):
            return each
    return first if _is_the_new_value(article, second) else None


def _is_the_new_value(article: Text, quantity: Quantity) -> bool:
    return "now" in article.around(quantity.number)[0][-3:]


def _are_alike(first: Quantity, second: Quantity) -> bool:
    sorts = {first.sort, second.sort} - {""}
    is_one_sort = len(sorts) < 2 or first.kind != "count"
    return (first.kind, first.unit) == (second.kind, second.unit) and is_one_sort
