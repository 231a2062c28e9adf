"""Applies the rules to a sentence's numbers."""

import re
from functools import lru_cache
from typing import NamedTuple

from flap.facts.outline import Number, Outline
from flap.facts.rules import PHRASES, RULES, Owner

# How far back a rule's `before` may look, in characters.
_LOOKBACK = 70
_PHRASE = re.compile("|".join(sorted(PHRASES, key=len, reverse=True)))


class Reading(NamedTuple):
    """Numbers that one rule read together, and where they stand in the outline."""

    start: int
    end: int
    values: tuple[tuple[str, Number], ...]
    owner: Owner


class _Compiled(NamedTuple):
    pattern: re.Pattern[str]
    before: re.Pattern[str] | None
    statistics: tuple[str, ...]
    owner: Owner


def readings(outline: Outline) -> list[Reading]:
    line = outline.line
    found = []
    end = 0
    for start in outline.numbers:
        if start < end:
            continue
        for rule, length in _fitting_rules(line[start : start + _LOOKBACK]):
            if rule.before and not rule.before.search(line, max(0, start - _LOOKBACK), start):
                continue
            end = start + length
            numbers = [number for at, number in outline.numbers.items() if start <= at < end]
            if rule.statistics:
                values = tuple(zip(rule.statistics, numbers, strict=False))
                found.append(Reading(start, end, values, rule.owner))
            break
    return found


@lru_cache(maxsize=2**14)
def _fitting_rules(following: str) -> list[tuple[_Compiled, int]]:
    fitting = []
    for rule in _compiled():
        if match := rule.pattern.match(following):
            fitting.append((rule, match.end()))
            if not rule.before:
                break
    return fitting


@lru_cache(maxsize=1)
def _compiled() -> list[_Compiled]:
    return [
        _Compiled(
            re.compile(f"(?:{_expand(rule.pattern)})(?= )"),
            re.compile(f" (?:{_expand(rule.before)}) ?$") if rule.before else None,
            tuple(rule.statistics.split()),
            rule.owner,
        )
        for rule in RULES
    ]


def _expand(pattern: str) -> str:
    return _PHRASE.sub(lambda name: PHRASES[name[0]], pattern)
