"""How the training articles use words and numbers. It takes no answers to learn.

Articles hold a dozen numbers for each one in a headline, so they teach much more about which
numbers go with which words: "1987 murder", "Boeing 737", "at age 90".
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from flap.headlines.numerals import format_number
from flap.headlines.ranker.answers import shape
from flap.headlines.ranker.blank import Blank
from flap.headlines.ranker.mentions import Passage

CONTEXTS = ("left", "right", "noun", "around")


@dataclass(frozen=True)
class Usage:
    articles: int
    word_counts: dict[str, int]  # Articles that hold each stem.
    number_counts: dict[str, int]  # Mentions by context, by number or shape, and by both.

    def rarity(self, word: str, is_training: bool) -> float:
        """Inverse document frequency, from 0 to 1."""
        others = max(self.word_counts.get(word, 0) - is_training, 0)
        return 1 - math.log(others + 1) / math.log(self.articles + 2)


class Expectation:
    """How much likelier the words around one blank make a number."""

    def __init__(self, usage: Usage, blank: Blank, own: Passage | None) -> None:
        """`own` is the question's article if `usage` counted it. It is then left out."""
        self._counts = usage.number_counts
        self._own = _number_keys(own) if own else Counter()
        self._contexts = _contexts(blank.stem_before(), blank.stem_after(), blank.noun.stem)
        self._total = usage.articles + 1
        self._lifts: dict[str, list[float]] = {}

    def of(self, answer: str) -> list[float]:
        """Log ratios, for each of CONTEXTS: of the answer's shape, then of the answer itself."""
        return self._lift(shape(answer)) + self._lift(f"={answer}")

    def _lift(self, number: str) -> list[float]:
        if number not in self._lifts:
            prior = (self._count(number) + 1) / (self._count("") + self._total)
            self._lifts[number] = [
                math.log(
                    (self._count(f"{context} {number}") + 0.5)
                    / (self._count(context) * prior + 0.5)
                )
                for context in self._contexts
            ]
        return self._lifts[number]

    def _count(self, key: str) -> int:
        return max(self._counts.get(key, 0) - self._own.get(key, 0), 0)


def fit_usage(passages: Iterable[Passage]) -> Usage:
    words: Counter[str] = Counter()
    numbers: Counter[str] = Counter()
    articles = 0
    for passage in passages:
        articles += 1
        words.update(set(passage.stems))
        numbers.update(_number_keys(passage))
    return Usage(articles, dict(sorted(words.items())), dict(numbers))


def _contexts(left: str, right: str, noun: str) -> list[str]:
    return [f"left:{left}", f"right:{right}", f"noun:{noun}", f"around:{left}_{right}"]


def _number_keys(passage: Passage) -> Counter[str]:
    keys = []
    for mention in passage.mentions:
        if mention.role != "dateline":
            answer = (
                mention.spelling
                if mention.in_digits
                else format_number(mention.value or Fraction())
            )
            numbers = (shape(answer), f"={answer}")
            contexts = _contexts(
                passage.stem_at(mention.start - 1), passage.stem_at(mention.end), mention.noun.stem
            )
            keys += ["", *numbers, *contexts]
            keys += [f"{context} {number}" for context in contexts for number in numbers]
    return Counter(keys)
