"""Applies the rules to a sentence's numbers."""

import re
from functools import cache
from typing import NamedTuple

from flap.facts.extract.outline import Number, Outline
from flap.facts.extract.rules import NO_CLAIM_AFTER, PHRASES, RULES, Kind, Rule

# How far back a rule's `before` may look, in characters.
_LOOKBACK = 90
_NO_CLAIM_AFTER = tuple(f" {words} " for words in NO_CLAIM_AFTER)


class Reading(NamedTuple):
    """Numbers that one rule read together, and where they stand in the outline."""

    start: int
    end: int
    values: list[tuple[str, Number]]
    """Each statistic with its number."""
    kind: Kind


def readings(outline: Outline) -> list[Reading]:
    line = outline.line
    numbers = list(outline.numbers.values())
    found = []
    end = 0
    for index, start in enumerate(outline.numbers):
        if start < end or not (fit := _first_fit(line, start)):
            continue
        rule, end = fit
        if not rule.statistics or (
            rule.kind != "sides" and line.endswith(_NO_CLAIM_AFTER, 0, start)
        ):
            continue
        values = list(zip(rule.statistics.split(), numbers[index : index + 2], strict=False))
        if "_ " in rule.statistics:
            values = [pair for pair in values if pair[0] != "_"]
        found.append(Reading(start, end, values, rule.kind))
    return found


def _first_fit(line: str, start: int) -> tuple[Rule, int] | None:
    """The first rule that fits the number at `start`, and the end of what it read."""
    first = _any_pattern().match(line, start)
    if not first or not first.lastindex:
        return None
    index = first.lastindex - 1
    if not RULES[index].before:
        return RULES[index], first.end()
    for rule, pattern, before in _compiled()[index:]:
        match = pattern.match(line, start)
        if match and (not before or before.search(line, max(0, start - _LOOKBACK), start)):
            return rule, match.end()
    return None


@cache
def _any_pattern() -> re.Pattern[str]:
    """One group for each rule, so that one match skips the rules that can't fit."""
    return re.compile("|".join(f"{_expand(rule.pattern)}(?= )()" for rule in RULES))


@cache
def _compiled() -> list[tuple[Rule, re.Pattern[str], re.Pattern[str] | None]]:
    return [
        (
            rule,
            re.compile(f"{_expand(rule.pattern)}(?= )"),
            re.compile(f" (?:{_expand(rule.before)}) ?$") if rule.before else None,
        )
        for rule in RULES
    ]


def _expand(pattern: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: PHRASES[name[1]], pattern)
