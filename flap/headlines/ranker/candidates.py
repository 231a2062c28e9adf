"""Every number that can be derived from an article, each with its calculation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from flap.headlines.calculator import UNITS, calculate
from flap.headlines.ranker.mentions import Mention, Passage
from flap.number_words import GROUPS, SCALES

_ROUNDINGS = ("round", "truncate", "round_tens")
# These give the article's own quantity in another form. The rest compute a new one.
RESTATEMENTS = ("copy", "words", "part", "plain", "scale", *_ROUNDINGS, "group")
_YEARS = ("short_year", "years_since", "year_before", "year_after", "near_year")
_FROM_ONE = ("convert", "percent", "remainder", "one_more", "one_less")
_FROM_SEVERAL = ("sum", "sum_of_three", "difference", "ratio")
LISTS = ("names", "people", "ages")
# Only `widen` gives these.
_WIDE = (
    *(*LISTS, "rise", "fall", "share", "times", "product", "one_in", "era"),
    *("months_between", "days_between"),
)
# A kind's place here is a feature of stored rankers.
KINDS = (*RESTATEMENTS, *_YEARS, *_FROM_ONE, *_FROM_SEVERAL, *_WIDE)

_PAIR_REACH = 4
_SCALE_NAMES = {scale: name for name, scale in SCALES.items()}
# From a unit's stem to the unit that a headline may prefer.
_CONVERSIONS = {
    "minut": [("hour", "Divide", 60)],
    "hour": [("day", "Divide", 24)],
    "day": [("week", "Divide", 7), ("month", "Divide", 30), ("hour", "Multiply", 24)],
    "week": [("day", "Multiply", 7)],
    "month": [("year", "Divide", 12)],
    "year": [("decad", "Divide", 10), ("month", "Multiply", 12)],
}

_calculate = lru_cache(maxsize=2**17)(calculate)


@dataclass(frozen=True, slots=True)
class Derivation:
    """`sources` index the passage's mentions. `unit` is the answer's, where it has changed."""

    answer: str
    calculation: str
    kind: str
    sources: tuple[int, ...]
    unit: str = ""


Step = tuple[str, str, str]  # Kind, calculation, unit.


def derive(passage: Passage) -> list[Derivation]:
    """All derivations. The calculator gives each answer, so the two can't disagree."""
    steps: list[tuple[Step, tuple[int, ...]]] = []
    for index, mention in enumerate(passage.mentions):
        steps += [(step, (index,)) for step in _from_one(mention, passage)]
    steps += _from_several(passage)
    return executed(steps)


def executed(steps: Iterable[tuple[Step, tuple[int, ...]]]) -> list[Derivation]:
    """Takes steps with their sources, and leaves out negative answers."""
    derivations = [
        Derivation(_calculate(calculation), calculation, kind, sources, unit)
        for (kind, calculation, unit), sources in steps
    ]
    return [found for found in derivations if not found.answer.startswith("-")]


def _from_one(mention: Mention, passage: Passage) -> Iterator[Step]:
    if mention.role == "dateline":
        if mention.value == passage.year:
            yield "copy", f"Copy({mention.spelling})", ""
            yield "near_year", f"Add({mention.spelling}, 1)", "next"
            yield "near_year", f"Subtract({mention.spelling}, 1)", "last"
            yield _short_year(mention)
        return
    yield (
        ("copy", f"Copy({mention.spelling})", "")
        if mention.in_digits
        else ("words", mention.term, "")
    )
    if mention.value and mention.value.denominator > 2 and mention.form == "words":
        # "A fifth" may be an ordinal, and "two-thirds" may become "2 in 3".
        parts = re.split(r"[- ]", mention.spelling)
        if len(parts) == 2:
            yield from (("part", f"Trans({part})", "") for part in parts if part.lower() != "a")
    if not mention.value or "/" in mention.spelling or mention.role in ("date", "time", "name"):
        return
    if mention.role == "year":
        yield _short_year(mention)
        if passage.year and mention.value != passage.year:
            earlier, later = sorted((passage.year, int(mention.value)))
            yield "years_since", f"Subtract({later}, {earlier})", "year"
        return
    yield from _restated(mention, "".join(passage.tokens[mention.end : mention.end + 1]))
    yield from _computed(mention, passage)


def _short_year(mention: Mention) -> Step:
    return "short_year", f"Subtract({mention.spelling}, {mention.spelling[:2]}00)", ""


def _restated(mention: Mention, next_word: str) -> Iterator[Step]:
    assert mention.value
    value, term = float(mention.value), mention.term
    if "," in mention.spelling:
        yield "plain", f"Round({term}, {len(term.partition('.')[2])})", ""
    if GROUPS.get(next_word.lower(), 0) >= 10 and mention.scale == 1:
        yield "group", f"Trans({mention.spelling} {next_word})", ""
    if mention.in_digits:
        yield from rounded(term, value, "")
    term = scaled_term(mention)
    for letter, size in UNITS.items():
        scaled = value * mention.scale / size
        if size != mention.scale and 0.9 <= scaled < 1000:
            yield "scale", f"Paraphrase({term}, {letter})", letter
            yield from rounded(f"Paraphrase({term}, {letter})", scaled, letter)


def scaled_term(mention: Mention) -> str:
    """The mention as an argument, with its thousands or millions."""
    if mention.scale == 1:
        return mention.term
    return f"Trans({mention.spelling} {_SCALE_NAMES[mention.scale]})"


def rounded(term: str, value: float, unit: str) -> Iterator[Step]:
    """Floats only choose which roundings differ; the calculator does them."""
    for digits in (0, 1, 2) if value < 10 else (0, 1) if value < 100 else (0,):
        rest = round(value * 10**digits, 6) % 1
        if rest and value * 10**digits >= 0.5:
            yield "round", f"Round({term}, {digits})", unit
            if rest >= 0.5:
                yield "truncate", f"SRound({term}, {digits})", unit
            if rest == 0.5 and int(round(value * 10**digits, 6)) % 2 == 0:
                # Round takes this tie down to the even digit; editors often take it up.
                yield "round", f"Add(SRound({term}, {digits}), {10**-digits})", unit
    if 15 <= value < 1000 and round(value) % 10:
        yield "round_tens", f"Round({term}, {-1 if value < 100 else -2})", unit


def _computed(mention: Mention, passage: Passage) -> Iterator[Step]:
    assert mention.value
    value, term = mention.value, mention.term
    if mention.role == "percent" and value < 100:
        yield "remainder", f"Subtract(100, {term})", "%"
    if value < 1 and not mention.in_digits:
        yield "percent", f"Round(Multiply({term}, 100), 0)", "%"
    if value.denominator > 1 or mention.scale > 1:
        return
    if mention.role == "count" and value < 1000:
        yield "one_more", f"Add({term}, 1)", ""
        if value > 2:
            yield "one_less", f"Subtract({term}, 1)", ""
    if mention.role != "duration":
        return
    unit = passage.stem_at(mention.end)
    for new_unit, operator, factor in _CONVERSIONS.get(unit, ()):
        if value >= factor if operator == "Divide" else value <= 3:
            yield "convert", f"Round({operator}({term}, {factor}), 0)", new_unit
    if unit == "year" and passage.year and value < 200:
        yield "year_before", f"Subtract({passage.year}, {term})", ""
        if value <= 30 and passage.stem_at(mention.end + 1) != "ago":
            yield "year_after", f"Add({passage.year}, {term})", ""


def _from_several(passage: Passage) -> Iterator[tuple[Step, tuple[int, ...]]]:
    """Arithmetic between like quantities that stand near each other."""
    alike: dict[tuple[str, int], list[int]] = {}
    for index, mention in enumerate(passage.mentions):
        is_quantity = mention.role in ("count", "money", "percent", "year", "age", "duration")
        if is_quantity and mention.value and "/" not in mention.spelling:
            alike.setdefault((mention.role, mention.scale), []).append(index)
    for indexes in alike.values():
        for place, index in enumerate(indexes):
            later = indexes[place + 1 : place + 1 + _PAIR_REACH]
            for other in later:
                for step in _from_two(passage.mentions[index], passage.mentions[other], passage):
                    yield step, (index, other)
            run = [passage.mentions[i] for i in (index, *later[:2])]
            if len(run) == 3 and run[0].role == "count" and run[2].start - run[0].start < 25:
                first, second, third = (mention.term for mention in run)
                calculation = f"Add(Add({first}, {second}), {third})"
                yield ("sum_of_three", calculation, ""), (index, *later[:2])


def _from_two(first: Mention, second: Mention, passage: Passage) -> Iterator[Step]:
    assert first.value and second.value
    if first.value.denominator > 100 or second.value.denominator > 100:
        return
    gap = passage.sentence_gap(first, second)
    small, large = (first, second) if first.value < second.value else (second, first)
    if first.role in ("count", "money") and gap <= 2 and "ordinal" not in (first.form, second.form):
        yield "sum", f"Add({first.term}, {second.term})", ""
    if first.value != second.value and (gap == 0 or first.role in ("year", "age")):
        unit = "year" if first.role in ("year", "age") else ""
        yield "difference", f"Subtract({large.term}, {small.term})", unit
    between = passage.between(first, second) if gap == 0 else []
    if first.role == "count" and small is first and len(between) <= 3 and {"in", "of"} & {*between}:
        yield "ratio", f"Round(Multiply(Divide({first.term}, {second.term}), 100), 0)", "%"
