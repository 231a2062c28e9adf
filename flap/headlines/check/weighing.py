"""For each number of a headline: the source that gives it, and those that suit its place."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flap.headlines.check.conflicts import conflict
from flap.headlines.check.counted import word_set
from flap.headlines.check.fit import COSTS, Slot
from flap.headlines.check.numbers import SCALE_NAMES
from flap.headlines.check.quantities import Quantity, Text, read_quantities
from flap.headlines.check.restating import Restated, restate
from flap.headlines.check.sources import Source, find_sources

MAX_CLAIMS = 20
"""A headline's later numbers get no source. A model may write such a one, so it isn't refused."""

_NOT_NUMBERS = word_set("a an single couple couples pair pairs both twin twins duo trio")
_ROUNDING_COST = 0.3
_DASHED_WORD = re.compile(r"-[^\W\d]")


class Weighed(NamedTuple):
    fit: float
    source: Source
    restated: Restated | None
    """How it gives the headline's number, if it does."""


class Misreading(NamedTuple):
    """A source with the headline's digits, which means something else."""

    source: Source
    instead: str
    """Empty if only its scale or its unit is wrong."""


@dataclass(frozen=True)
class Case:
    article: Text
    headline: Text
    claimed: Quantity
    support: Weighed | None
    rivals: list[Weighed]
    """Stated quantities of another value, the best first."""
    misreading: Misreading | None
    models_calculation: str = ""
    is_plausible_to_the_model: bool = False


def weigh(article_text: str, headline_text: str) -> list[Case]:
    article, sources = _read_article(article_text)
    headline = read_quantities(headline_text)
    slots = [
        Slot(article, headline, each) for each in headline.quantities if _is_claim(headline, each)
    ]
    weighed = [_weigh(slot, sources if n < MAX_CLAIMS else []) for n, slot in enumerate(slots)]
    supports = [next((each for each in own if each.restated), None) for own, _ in weighed]
    cases = []
    for slot, (own, misreading), support in zip(slots, weighed, supports, strict=True):
        # What another of the headline's numbers states, and suits better, is no rival.
        rivals = [
            _against(each, support)
            for each in own
            if each.source.is_stated and not each.restated
            if not any(
                s and s.source.size == each.source.size and s.fit >= each.fit for s in supports
            )
        ]
        rivals.sort(key=lambda each: -each.fit)
        cases.append(Case(article, headline, slot.claimed, support, rivals, misreading))
    return cases


def _against(rival: Weighed, support: Weighed | None) -> Weighed:
    """A sum is as good as its parts, unless the headline singles one of them out."""
    if support and rival.source.operands[0] in support.source.operands:
        return rival._replace(fit=rival.fit - COSTS[support.source.way])
    return rival


@lru_cache(maxsize=8)  # A writer asks about several headlines for one article.
def _read_article(text: str) -> tuple[Text, list[Source]]:
    article = read_quantities(text)
    return article, find_sources(article)


def _is_claim(headline: Text, quantity: Quantity) -> bool:
    """Not the words that are seldom meant as numbers: "No One", "Double-Decker", "First Lady"."""
    number = quantity.number
    word = number.spelling.lower()
    if number.in_digits or number.scale > 1:
        return True
    if word in _NOT_NUMBERS or word in ("first", "quarter", "zero"):
        return False
    before, after = headline.around(number)
    if word == "one":
        is_counting = quantity.unit or quantity.outcomes or quantity.kind == "ordinal"
        return bool(is_counting) and before[-1:] != ["no"] and after[:1] != ["of"]
    is_multiple = word.startswith(("doubl", "tripl", "half", "second"))
    return not (is_multiple and _DASHED_WORD.match(headline.text, number.end) and not quantity.unit)


def _weigh(slot: Slot, sources: list[Source]) -> tuple[list[Weighed], Misreading | None]:
    article, headline, claimed = slot.article, slot.headline, slot.claimed
    found, misreadings = [], []
    for source in sources:
        restated = restate(source, claimed, headline)
        if not (restated or source.is_stated):
            continue
        instead = conflict(article, source, headline, claimed)
        if not instead:
            cost = _ROUNDING_COST * bool(restated and restated.is_rounded)
            found.append(Weighed(slot.fit(source) - cost, source, restated))
        if restated:
            is_misread = bool(instead) and (source.is_stated or source.kind == claimed.kind)
        else:
            is_misread = not instead and _has_its_digits(source, claimed)
        if is_misread and claimed.kind != "name":
            misreadings.append(Misreading(source, instead))
    misreadings.sort(key=lambda each: (not each.source.is_stated, -slot.fit(each.source)))
    return sorted(found, key=lambda each: -each.fit), next(iter(misreadings), None)


def _has_its_digits(source: Source, claimed: Quantity) -> bool:
    """Or rounds to them in another scale, as 15,200 does to the 15 of "15M"."""
    number = claimed.number
    half = Fraction(1, 2 * 10 ** len(number.spelling.partition(".")[2]))
    return source.size == number.value or any(
        abs(source.size / scale - number.value) <= min(half, number.value / 10)
        for scale in SCALE_NAMES
    )
