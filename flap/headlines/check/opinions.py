"""A trained model's opinion of a number, asked by masking it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Protocol

from flap.headlines.article import BLANK, Article
from flap.headlines.check.restating import converted
from flap.headlines.check.weighing import Case, Weighed
from flap.headlines.numerals import parse_numeral


class Answer(Protocol):
    @property
    def answer(self) -> str: ...
    @property
    def calculation(self) -> str: ...
    @property
    def score(self) -> float: ...


Filling = Callable[[Sequence[Article], int], Sequence[Sequence[Answer]]]
"""Gives that many answers for each article's blank, the likeliest first."""

_ANSWERS = 12
# An answer with the neutral probability moves no fit, and none counts as less than the least.
_WEIGHT, _NEUTRAL, _LEAST = 0.75, 0.3, 0.01
_PLAUSIBLE, _TRUSTED = 0.02, 0.5
_ARITHMETIC = ("Add(", "Subtract(", "Multiply(", "Divide(")


def with_opinions(cases: Sequence[Case], filling: Filling) -> list[Case]:
    asked = {index: question for index, case in enumerate(cases) if (question := _masked(case))}
    answers = dict(
        zip(asked, filling(list(asked.values()), _ANSWERS) if asked else (), strict=True)
    )
    return [_advised(case, answers[i]) if answers.get(i) else case for i, case in enumerate(cases)]


def _masked(case: Case) -> Article | None:
    """Models learn on digits, so "Half" and "Third" aren't asked about."""
    number, text = case.claimed.number, case.headline.text
    is_plain = number.in_digits or number.is_cardinal_word
    if not is_plain or "___" in text or case.claimed.kind == "time":
        return None
    start, end = number.figure
    return Article(case.article.text, masked_headline=text[:start] + BLANK + text[end:])


def _advised(case: Case, answers: Sequence[Answer]) -> Case:
    number = case.claimed.number
    valued = [
        (value, each) for each in answers if (value := parse_numeral(each.answer)) is not None
    ]

    def moved(weighed: Weighed) -> Weighed:
        exact = converted(weighed.source, case.claimed, number.scale).value
        probability = sum(
            each.score
            for value, each in valued
            if _is_rounded(exact, each.answer, value)
            or (weighed.restated and value == number.value)
        )
        shift = _WEIGHT * math.log((min(probability, 1) + _LEAST) / _NEUTRAL)
        return weighed._replace(fit=weighed.fit + shift)

    rivals = sorted(map(moved, case.rivals), key=lambda each: -each.fit)
    is_plausible = sum(each.score for value, each in valued if value == number.value) >= _PLAUSIBLE
    support = case.support and moved(case.support)
    advised = replace(case, support=support, rivals=rivals, is_plausible_to_the_model=is_plausible)
    value, best = valued[0] if valued else (None, answers[0])
    # The model knows more arithmetic than the rules, but doesn't overrule them on a meaning.
    is_calculated = any(name in best.calculation for name in _ARITHMETIC)
    is_trusted = value == number.value and best.score >= _TRUSTED and is_calculated
    if is_trusted and not case.support and not case.misreading:
        return replace(advised, models_calculation=best.calculation)
    return advised


def _is_rounded(exact: Fraction, answer: str, value: Fraction) -> bool:
    return abs(exact - value) < Fraction(1, 10 ** len(answer.partition(".")[2]))
