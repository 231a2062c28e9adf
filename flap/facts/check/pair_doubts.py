"""Tells a score that is surely wrong from one that may only have been misread."""

import re
from collections.abc import Sequence

from flap.facts.check.number_doubts import (
    A_PART,
    ANOTHER_GAME,
    ANOTHER_MEANING,
    ANOTHER_OWNER,
    ONE_END,
    has_one_period,
)
from flap.facts.check.periods import period_around, period_of, periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.wording import ends_plainly, may_be_a_part, may_be_another_game
from flap.facts.extract.pairs import is_a_result, statistics_named
from flap.facts.extract.readings import Reading
from flap.facts.measures import UNITS, split_part
from flap.facts.verdicts import Claim

_TIED_TO_A_PAIR = re.compile(r"(?: [^ #,]+){0,4}(?: ,)? [.;]")


def pair_doubt(sentence: Sentence, reading: Reading, claims: Sequence[Claim]) -> str:
    """Why a wrong pair such as "30-21" may have been misread. Empty if it is surely wrong."""
    line, start, end = sentence.line, reading.start, reading.end
    one, other = claims
    half_true = "supported" in (one.verdict, other.verdict)
    if one.attribute == "TEAM-PTS":
        names = {name.entity for name in sentence.outline.names.values() if name.kind == "team"}
        is_the_news = sentence.is_the_news(start) and len(names) == 2
        if not (is_a_result(line, start, end) or (is_the_news and ends_plainly(line, end))):
            return "" if half_true and sentence.is_the_news(start) else A_PART
        if half_true or is_the_news:
            return ""
        if may_be_another_game(sentence, start):
            return ANOTHER_GAME
        return "" if ends_plainly(line, end) or line.startswith(" win ", end) else A_PART
    if one.expected != other.expected and (
        other.expected == one.value or one.expected == other.value
    ):
        return ANOTHER_OWNER
    part = split_part(one.attribute)[1]
    if half_true:
        period = period_around(sentence, start, end) or period_of(sentence, start, end)
        return "" if part in ("", *UNITS) or (period and period.part == part) else A_PART
    if len(statistics_named(line)) > 1 or ONE_END.search(line) or len(list(periods(sentence))) > 1:
        return ANOTHER_MEANING
    if part not in ("", *UNITS):
        return "" if has_one_period(sentence, start, end) else A_PART
    is_plain = ends_plainly(line, end) and not may_be_a_part(sentence, start)
    return "" if is_plain and _TIED_TO_A_PAIR.match(line, end) else ANOTHER_MEANING
