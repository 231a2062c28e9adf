"""A sentence reduced to the form that the rules read.

Words are in lower case, each number is `#`, and each name is `<player>`, `<team>` or `<other>` (a
team that is not in this game). Hyphens go, except between two numbers:

    Ames hit 7-of-11 free-throws in a 99-90 win.
    <player> hit # of # free throws in a # - # win .
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from flap.facts.aliases import Aliases
from flap.facts.extract.lone_names import LoneNameFinder
from flap.facts.extract.mentions import Name, NameFinder
from flap.facts.numbers import TENS, is_number, names_a_three, parse_number, read_number
from flap.facts.tokens import sentence_spans
from flap.games.game import Game

# Longer stretches without a full stop are read in pieces, which keeps the time linear.
MAX_SENTENCE_TOKENS = 300

_COUNTED = r"(?:steal|block|assist|rebound|board|turnover)"
_SEVERAL = rf"(?:{_COUNTED}s|blocked|threes|three (?:- )?pointers|free (?:- )?throws)"
# Words that give a count, in the phrases where they do.
_QUANTITIES = {
    rf"(an?(?: single| lone)?) (?:{_COUNTED}|blocked shot)\b(?! (?:-|shy|short|away|of|party) )": 1,
    rf"(a (?:pair|couple) of|a couple) {_SEVERAL}": 2,
    rf"(a trio of) {_SEVERAL}": 3,
    r"(a half (?:- )?dozen) ": 6,
    r"(a dozen) ": 12,
    rf"(no) (?:{_COUNTED}s|points)": 0,
}
_QUANTITY = re.compile("|".join(_QUANTITIES))
_QUANTITY_VALUES = tuple(_QUANTITIES.values())
_ARTICLES = ("a", "an", "no")
_SLASHED = re.compile(r"[0-9]{1,3}/[0-9]{1,3}")
_TWO_NUMBERS = "# / #"
_MAY_COUNT = frozenset({"#", _TWO_NUMBERS, "three", *_ARTICLES, *TENS})
_NEEDLESS_HYPHEN = re.compile(r" -(?= )(?:(?<!# -)|(?! #))")
_DECIMAL = re.compile(r"[0-9]*\.[0-9]+")
# The outline's own marks can't be left in a text's words.
_RESPELT = {"3": "three", "%": "percent", "pct": "percent", "#": "no.", "<": "(", "\u2014": "--"}

_Item = TypeVar("_Item")


class Number(NamedTuple):
    value: int | None
    """None for a decimal, which no cell holds."""
    start: int
    stop: int
    """Its place among the text's words."""
    within: tuple[int, int] | None = None
    """Its characters, if it shares a word with another number, as in "14/26"."""

    def span(self, starts: Sequence[int], ends: Sequence[int]) -> tuple[int, int]:
        """Its character offsets, given those of the text's words."""
        if self.within:
            return starts[self.start] + self.within[0], starts[self.start] + self.within[1]
        return starts[self.start], ends[self.stop - 1]


class Outline(NamedTuple):
    line: str
    """The words, with a space on both sides of each."""
    numbers: dict[int, Number]
    """By the place of their `#` in the line."""
    names: dict[int, Name]
    """By the place of their `<` in the line."""
    symbols: Sequence[str] = ()
    """How each word is written in the line. Empty for the later words of a name or a number."""
    offset: int = 0
    """The first word's place among the text's words."""


def outlines(
    game: Game,
    words: Sequence[str],
    finder_type: type[NameFinder] = LoneNameFinder,
    aliases: Aliases | None = None,
) -> Iterator[Outline]:
    finder = finder_type(game, aliases) if aliases else finder_type(game)
    for first, last in sentence_spans(words):
        for start in range(first, last, MAX_SENTENCE_TOKENS):
            sentence = words[start : min(last, start + MAX_SENTENCE_TOKENS)]
            yield _outline(sentence, start, finder.find(sentence))


def _outline(words: Sequence[str], offset: int, names: Sequence[Name]) -> Outline:
    symbols = list(map(_symbol, words))
    for name in names:
        symbols[name.start : name.stop] = f"<{name.kind}>", *[""] * (name.stop - name.start - 1)
    numbers = []
    for i in [i for i, symbol in enumerate(symbols) if symbol in _MAY_COUNT]:
        if symbols[i] == "#":
            numbers.append(Number(parse_number(words[i]), offset + i, offset + i + 1))
        elif symbols[i] == _TWO_NUMBERS:
            numbers += [
                Number(int(digits[0]), offset + i, offset + i + 1, digits.span())
                for digits in re.finditer("[0-9]+", words[i])
            ]
        elif symbols[i] and (number := _number_in_context(words, i)):
            value, stop = number
            numbers.append(Number(value, offset + i, offset + stop))
            symbols[i:stop] = "#", *[""] * (stop - i - 1)
    line = f" {' '.join(filter(None, symbols))} ".replace(" per cent ", " percent ")
    if " - " in line:
        line = _NEEDLESS_HYPHEN.sub("", line.replace(" - - ", " -- "))
    places = _by_place(line, "#", numbers), _by_place(line, "<", names)
    return Outline(line, *places, symbols, offset)


@lru_cache(maxsize=2**15)
def _symbol(word: str) -> str:
    """How the outline writes a word, as far as the word alone can tell."""
    word = word.lower()
    if word in _MAY_COUNT or word in _RESPELT:
        return _RESPELT.get(word, word)
    if is_number(word) or _DECIMAL.fullmatch(word):
        return "#"
    if _SLASHED.fullmatch(word):
        return _TWO_NUMBERS
    return word if word == "-" else word.replace("-", " ")


def _number_in_context(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """The value and the end of a number whose first word does not settle them."""
    if words[start].lower() not in _ARTICLES:
        return None if names_a_three(words, start) else read_number(words, start)
    match = _QUANTITY.match(" ".join(words[start : start + 6]).lower() + " ")
    if not match or not match.lastindex:
        return None
    length = match[match.lastindex].count(" ") + 1
    return _QUANTITY_VALUES[match.lastindex - 1], start + length


def _by_place(line: str, mark: str, items: Sequence[_Item]) -> dict[int, _Item]:
    place = -1
    return {(place := line.index(mark, place + 1)): item for item in items}
