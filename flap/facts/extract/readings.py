"""Applies the rules to a sentence's numbers."""

import re
from functools import cache
from typing import NamedTuple

from flap.facts.extract.outline import Number, Outline
from flap.facts.extract.pairs import NO_CELL, is_no_record, pair_statistic
from flap.facts.extract.rules import GAP_BEFORE, NO_CLAIM_AFTER, PHRASES, RULES, Kind, Rule

# How far back a rule's `before` may look, in characters.
_LOOKBACK = 90
_NO_CLAIM_AFTER = tuple(f" {words} " for words in NO_CLAIM_AFTER)
_BEFORE_A_GAP = re.compile(r" (?:of|was|to|at|reached|by|plus) ")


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
        if not rule.statistics or (rule.kind != "sides" and _is_no_count(line, start)):
            continue
        values = list(zip(rule.statistics.split(), numbers[index : index + 2], strict=False))
        if "_ " in rule.statistics:
            values = [pair for pair in values if pair[0] != "_"]
        reading = Reading(start, end, values, rule.kind)
        if rule.kind in ("sides", "record"):
            reading = _pair(line, reading)
        if reading.values[0][0] != NO_CELL:
            found.append(reading)
    return found


def _is_no_count(line: str, start: int) -> bool:
    if line.endswith(_NO_CLAIM_AFTER, 0, start):
        return True
    # Most numbers follow none of these words, and are spared the search.
    may_be_a_gap = _BEFORE_A_GAP.search(line, max(0, start - 20), start)
    return bool(may_be_a_gap and _gap_before().search(line, max(0, start - _LOOKBACK), start))


def _pair(line: str, reading: Reading) -> Reading:
    first, second = (number.value or 0 for _, number in reading.values)
    if reading.kind == "record" and not is_no_record(line, reading.start, first, second):
        return reading
    statistic = pair_statistic(line, reading.start, reading.end, min(first, second))
    return reading._replace(values=[(statistic, n) for _, n in reading.values], kind="sides")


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


@cache
def _gap_before() -> re.Pattern[str]:
    return re.compile(_expand(GAP_BEFORE))


def _expand(pattern: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: _expand(PHRASES[name[1]]), pattern)
