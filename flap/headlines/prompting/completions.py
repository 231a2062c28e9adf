"""From what a model wrote to an answer or a headline."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from flap.errors import InputError
from flap.headlines.calculator import calculate
from flap.headlines.prompting.prompts import Derived, one_line
from flap.headlines.scores import numbers_in
from flap.models.prompts import Completion

NUMBER = r"[0-9]+(?:[,./:-][0-9]+)*"
_CALCULATION = re.compile(r"^[ \t]*CALCULATION[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)
_ANSWER = re.compile(rf"^[ \t]*ANSWER[ \t]*:[ \t*$]*(-?{NUMBER})?", re.IGNORECASE | re.MULTILINE)

Source = Literal["calculator", "model", "fallback", "ranker", "filler", "none"]
IsDerivable = Callable[[str], bool]


@dataclass(frozen=True)
class Alternative:
    answer: str
    calculation: str
    confidence: float


@dataclass(frozen=True)
class Filled:
    """`stated` is the answer as the model wrote it, before any calculator or fallback."""

    answer: str | None
    calculation: str | None
    source: Source
    stated: str | None
    completion: Completion
    calculation_error: str | None = None
    flagged: bool = False
    confidence: float | None = None
    """The chance that the answer is right. A language model gives none."""
    alternatives: tuple[Alternative, ...] = ()
    """The next likeliest answers, the likeliest first."""
    id: object = None
    """The row's own, if it has one."""


@dataclass(frozen=True)
class Written:
    """`first` is the model's own favourite, and `headline` the one preferred for its numbers."""

    headline: str
    first: str
    underivable: tuple[str, ...]
    completion: Completion
    corrections: tuple[tuple[str, str], ...] = ()
    """Each number that the filler replaced, and its own."""
    vetoed: tuple[str, ...] = ()
    """Numbers that the filler finds unlikely, where no beam had better."""

    @property
    def flagged(self) -> bool:
        return bool(self.underivable or self.vetoed)


def read_answer(
    completion: Completion, calculator: bool = False, fallback: Derived | None = None
) -> Filled:
    """The calculation's result if asked for, else the stated answer, else the fallback."""
    answer_line = _ANSWER.search(completion.text)
    stated = answer_line[1] if answer_line else None
    # What follows the first answer is a model running on.
    working = _CALCULATION.search(completion.text[: answer_line.start() if answer_line else None])
    calculation = (working[1].strip() or None) if working else None
    problem = None
    if calculator and calculation:
        try:
            return Filled(calculate(calculation), calculation, "calculator", stated, completion)
        except InputError as error:
            calculation, problem = None, str(error)
    if stated:
        return Filled(stated, calculation, "model", stated, completion, problem)
    if fallback:
        return Filled(fallback.answer, fallback.calculation, "fallback", None, completion, problem)
    return Filled(None, None, "none", None, completion, problem)


def choose_answer(
    completions: Sequence[Completion],
    is_derivable: IsDerivable,
    calculator: bool = False,
    fallback: Derived | None = None,
) -> Filled:
    """The first derivable answer; else the first that parses, flagged; else the fallback."""
    read = (read_answer(completion, calculator) for completion in completions)
    parsed = [filled for filled in read if filled.answer]
    for filled in parsed:
        if is_derivable(filled.answer or ""):
            return filled
    if parsed:
        return replace(parsed[0], flagged=True)
    return read_answer(completions[0], calculator, fallback)


def read_headline(completion: Completion) -> str:
    return one_line(completion.text.strip().partition("\n")[0])


def choose_headline(completions: Sequence[Completion], is_derivable: IsDerivable) -> Written:
    """As `choose_sound_headline`, where a number is judged apart from its headline."""
    return choose_sound_headline(
        completions, lambda headline: tuple(n for n in numbers_in(headline) if not is_derivable(n))
    )


def choose_sound_headline(
    completions: Sequence[Completion], underivable: Callable[[str], tuple[str, ...]]
) -> Written:
    """The first headline with numbers that can all be derived, or else the first headline."""
    headlines = [read_headline(completion) for completion in completions]
    sound = (i for i, text in enumerate(headlines) if numbers_in(text) and not underivable(text))
    best = next(sound, 0)
    return Written(headlines[best], headlines[0], underivable(headlines[best]), completions[best])
