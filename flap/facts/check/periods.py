"""Which part of a game a score, a margin or a comparison covers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from flap.facts.check.sentence import Sentence

_QUARTER = r"(?:quarter|period|frame|stanza)"
_ORDINALS = ("first|1st|opening", "second|2nd", "third|3rd", "fourth|4th|final|last")
_FIRST, _SECOND, _THIRD, _FOURTH = (
    rf"(?:(?:{words}) {_QUARTER}|(?<=the )(?:{words})(?= (?:[,.]|to|alone|as|while|but|with|by) ))"
    for words in _ORDINALS
)
_BREAK = r"(?:the )?(?:half ?time(?: break)?|half|break|intermission|locker rooms?)"
_ENTERING = r"(?:enter(?:ed|ing)?|into|to (?:start|begin|open)|start of)"

# A pattern's part. With a `#`, the part depends on that number.
Parts = Mapping[str, str | Mapping[int, str]]

# The score so far.
_MOMENTS: Parts = {
    rf"(?:after|through) (?:the first )?#(?: {_QUARTER}s?| minutes)?(?= (?:\W|of play|and|but))": {
        1: "QTR1",
        2: "HALF1",
        3: "QTR1TO3",
        12: "QTR1",
        24: "HALF1",
        36: "QTR1TO3",
    },
    rf"(?:after|through|end of) the {_FIRST}|{_ENTERING} the {_SECOND}": "QTR1",
    rf"(?:at|by|into|entering|to) {_BREAK}|half ?time(?= (?:lead|deficit|advantage|edge))"
    rf"|(?:after|end of) the (?:first half|{_SECOND})|{_ENTERING} the (?:second half|{_THIRD})": (
        "HALF1"
    ),
    rf"(?:after|end of) the {_THIRD}|{_ENTERING} the {_FOURTH}": "QTR1TO3",
    rf"{_ENTERING} the (?:final|last) # minutes": {12: "QTR1TO3", 24: "HALF1"},
    r"end of regulation": "REGULATION",
}
# The points of a stretch alone.
_STRETCHES: Parts = {
    rf"second and third {_QUARTER}s|middle (?:# )?{_QUARTER}s": "QTR2TO3",
    rf"(?:first|1st|opening) half|first and second {_QUARTER}s|before {_BREAK}": "HALF1",
    rf"(?:second|2nd|final) half|third and fourth {_QUARTER}s|(?:after|following) {_BREAK}": (
        "HALF2"
    ),
    rf"(?:first|opening) # {_QUARTER}s": {2: "HALF1", 3: "QTR1TO3"},
    rf"(?:final|last) # {_QUARTER}s": {2: "HALF2", 3: "QTR2TO4"},
    r"(?:first|opening) # minutes(?! of (?!play|the game|action))": {
        12: "QTR1",
        24: "HALF1",
        36: "QTR1TO3",
    },
    r"(?:final|last) # minutes(?! of (?!play|the game|action|regulation))": {
        12: "QTR4",
        24: "HALF2",
        36: "QTR2TO4",
    },
    _FIRST: "QTR1",
    _SECOND: "QTR2",
    _THIRD: "QTR3",
    _FOURTH: "QTR4",
    r"(?<!first )(?<!second )(?:overtime|ot|extra (?:period|session|frame))": "OT",
}
# Stretches that no cell holds. They end the search for a period.
_VAGUE = (
    r"paint|fast ?break|transition|off (?:of )?turnovers|second chance|run|spurt|stretch|span"
    r"|rest of|remainder|from (?:there|that point|then|the|beyond|behind|three|deep|long)"
    r"|(?:early|late|midway|halfway|point) (?:in|through|into|of)|at # point|as (?:many|much) as"
    r"|(?:minutes?|seconds?) (?:of|into|left|remaining|to)|left|remaining|to (?:go|play)(?! along)"
    r"|(?:start|begin|open|close|end|finish)(?: out)? the|at the (?:\w+ ){0,2}line"
    r"|(?:next|other|remaining|those|both|each|every) (?:# )?(?:quarter|period|minute|hal)\w*"
    r"|\d+:\d+|(?:first|second) and (?:third|fourth)|(?:second|first) (?:overtime|extra)"
)
_PATTERNS = [*_MOMENTS.items(), *_STRETCHES.items(), (_VAGUE, {})]
_PERIOD = re.compile(f"(?<= )(?:{'|'.join(f'({pattern})' for pattern, _ in _PATTERNS)})(?= )")
_BETWEEN = re.compile(
    r"(?: ,(?= (?:in|over|during|at|by|after|through|heading|going|entering) ))?"
    r"(?: (?!(?:and|but|while|before|after|to(?= (?!<|the <))|;|as|despite|which|with) )[^ #,]+)"
    r"{0,7} "
)
_OPENS = re.compile(r" (?:(?:in|at|by|during|head(?:ing|ed)|going) )?(?:the )?")
_TO_THE_VERB = re.compile(r" (?:, )?(?:(?!(?:and|but|while|before|as) )[^ #,]+ ){1,7}")
_WITH_A_SCORE = re.compile(r" (?:with an?|up|down|ahead|leading|trailing|holding an?)(?: by)? ")


class Period(NamedTuple):
    start: int
    end: int
    part: str | None
    """None for a stretch that no cell holds."""
    so_far: bool
    """The score up to a moment, and not that of one stretch."""


def periods(sentence: Sentence) -> Iterator[Period]:
    for match in _matches(sentence.line):
        index = (match.lastindex or 0) - 1
        parts = _PATTERNS[index][1]
        number = sentence.outline.numbers.get(match.start() + match[0].find("#"))
        part = parts if isinstance(parts, str) else parts.get((number and number.value) or 0)
        yield Period(*match.span(), part, index < len(_MOMENTS))


def period_after(sentence: Sentence, end: int) -> Period | None:
    """The period that directly follows some words."""
    following = next((each for each in periods(sentence) if each.start >= end), None)
    if following and following.so_far and sentence.line[end : following.start] == " , ":
        return following
    if following and _BETWEEN.fullmatch(sentence.line, end, following.start):
        return following
    return None


def period_around(sentence: Sentence, start: int, end: int) -> Period | None:
    """The period that directly follows some words, or else one that opens their clause."""
    first = next(periods(sentence), None)
    opens = first and _OPENS.fullmatch(sentence.line, 0, first.start) and first.end < start
    is_near = opens and first and _TO_THE_VERB.fullmatch(sentence.line, first.end, start)
    # "They entered the fourth with a 73-70 lead"
    moments = (each for each in periods(sentence) if each.so_far)
    reached = (each for each in moments if _WITH_A_SCORE.fullmatch(sentence.line, each.end, start))
    return period_after(sentence, end) or next(reached, first if is_near else None)


def period_of(sentence: Sentence, start: int, end: int) -> Period | None:
    """The period that directly follows some words, or else the last stretch before them."""
    earlier = [each for each in periods(sentence) if each.end <= start]
    is_a_stretch = earlier and not earlier[-1].so_far
    return period_after(sentence, end) or (earlier[-1] if is_a_stretch else None)


@lru_cache(maxsize=1)
def _matches(line: str) -> list[re.Match[str]]:
    """The claims of one sentence ask again and again."""
    return list(_PERIOD.finditer(line))
