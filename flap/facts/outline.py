"""A sentence reduced to the form that the rules read.

Words are in lower case, each number is `#`, and each name is `<player>`, `<team>` or `<other>` (a
team that is not in this game). Hyphens go, except between two numbers:

    Ames hit 7-of-11 free-throws in a 99-90 win.  ->  <player> hit # of # free throws in a # - # win .
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flap.facts.mentions import Name, NameFinder
from flap.facts.numbers import CARDINALS, names_a_three, read_number
from flap.facts.tokens import Token, sentences, tokenize
from flap.games.game import Game

# Longer stretches without a full stop are read in pieces, which keeps the time linear.
MAX_SENTENCE_TOKENS = 300

_COUNTED = r"(steal|block|assist|rebound|board|turnover)"
# Words that give a count, when one of these phrases starts with them.
_QUANTITIES = tuple(
    (re.compile(phrase), value)
    for phrase, value in (
        (rf"(an?(?: single| lone)?) ({_COUNTED}|blocked shot)\b(?! - | shy| short| away| of )", 1),
        (rf"(a (?:pair|couple) of|a couple) ({_COUNTED}s|blocked|threes|three (- )?pointers)", 2),
        (rf"(a trio of) ({_COUNTED}s|blocked|threes|three (- )?pointers)", 3),
        (r"(a half (?:- )?dozen) ", 6),
        (r"(a dozen) ", 12),
        (rf"(no) ({_COUNTED}s|points)", 0),
    )
)
_NOTABLE = frozenset({"a", "an", "no", "-", *CARDINALS})
_DECIMAL = re.compile(r"[0-9]*\.[0-9]+")


class Number(NamedTuple):
    value: int | None
    """None for a decimal, which no cell holds."""
    start: int
    end: int


class Outline(NamedTuple):
    line: str
    """The words, each with a space before it, and a space at the end."""
    numbers: dict[int, Number]
    """By the place of their `#` in the line."""
    names: dict[int, Name]
    """By the place of their `<` in the line."""


def outlines(game: Game, text: str) -> Iterator[Outline]:
    finder = NameFinder(game)
    for sentence in sentences(tokenize(text)):
        for start in range(0, len(sentence), MAX_SENTENCE_TOKENS):
            tokens = sentence[start : start + MAX_SENTENCE_TOKENS]
            words = [token.text for token in tokens]
            yield _outline(tokens, [word.lower() for word in words], finder.find(words))


def _outline(tokens: Sequence[Token], words: list[str], found: Sequence[Name]) -> Outline:
    starts = {name.start: name for name in found}
    numbers: dict[int, Number] = {}
    names: dict[int, Name] = {}
    line = " "
    done = 0
    for i in [i for i, w in enumerate(words) if w in _NOTABLE or w[-1] <= "9" or i in starts]:
        if i < done:
            continue
        if i > done:
            line += " ".join(words[done:i]) + " "
        done = i + 1
        if name := starts.get(i):
            names[len(line)] = name
            line += f"<{name.kind}> "
            done = name.stop
        elif words[i] == "-":
            if line.endswith("# ") and done < len(words) and _number_at(words, done):
                line += "- "
        elif number := _number_at(words, i):
            value, done = number
            numbers[len(line)] = Number(value, tokens[i].start, tokens[done - 1].end)
            line += "# "
        else:
            line += {"3": "three ", "%": "percent ", "#": "no. "}.get(words[i]) or words[i] + " "
    if done < len(words):
        line += " ".join(words[done:]) + " "
    return Outline(line, numbers, names)


def _number_at(words: Sequence[str], start: int) -> tuple[int | None, int] | None:
    word = words[start]
    if word in ("a", "an", "no"):
        phrase = " ".join(words[start : start + 7])
        for pattern, value in _QUANTITIES:
            if match := pattern.match(phrase):
                return value, start + match[1].count(" ") + 1
        return None
    if len(word) == 1 and not word.isdigit() or names_a_three(words, start):
        return None
    return read_number(words, start) or ((None, start + 1) if _DECIMAL.fullmatch(word) else None)
