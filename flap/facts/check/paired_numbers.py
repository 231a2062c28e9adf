"""Judges a number for each team, as in "won 99-90" and "outscored them 30-21 in the third"."""

import re
from collections.abc import Iterator, Sequence

from flap.facts.check.number_verdicts import count
from flap.facts.check.pair_doubts import pair_doubt
from flap.facts.check.periods import period_after, period_around, period_of, periods
from flap.facts.check.sentence import Sentence
from flap.facts.extract.actors import Party
from flap.facts.extract.pairs import is_a_result
from flap.facts.extract.readings import Reading
from flap.facts.extract.rules import LOWEST_FINAL_SCORE
from flap.facts.extract.scope import GAME, scopes
from flap.facts.measures import PARTS, both_sides, measure, team_named, with_part
from flap.facts.verdicts import Claim, doubted

_OUTSCORED = re.compile(
    r" (?:out ?(?:scor|pac)\w+|w[io]n\w* the \w+ (?:quarter|period|half|# minutes)) "
)
_RESULT = re.compile(r" (?:defeated|beat|lost to|fell to) (?:the )?(?:\w+ )?<\w+> [^a-z]*$")
_NO_SCORE = re.compile(r" (?:<player>|#) \( # - # \) $")
_IS_RUNNING = re.compile(r" (?:led|leading|trailed|trailing) (?!by <|the way)(?:[^ ,]+ ){0,12}$")
_LEAD = re.compile(r" (?:lead|led|leading|trail\w+|up|down|ahead|advantage|edge|deficit|tied) ")
_RUNNING = re.compile(r" (?:lead|led|leading|trail\w+|up|down|ahead|deficit|tied?|score was) ")
_BESIDE = re.compile(r" \) (?:in|over|during) the ")
_UNIT = re.compile(r" (?:(?P<BENCH>bench|reserves|second unit)|(?P<STARTERS>starters|starting)) ")
_OF_A_POSITION = re.compile(r" (?:backcourt|frontcourt|duo|trio|guards|bigs|<player> out\w*) ")


def pair_claims(sentence: Sentence, reading: Reading, parties: Sequence[Party]) -> Iterator[Claim]:
    """Which team did better is a claim of its own, so the numbers go to the teams they fit."""
    part = pair_part(sentence, reading)
    attribute = with_part(f"TEAM-{reading.values[0][0]}", part or "")
    teams = [party.entity for party in parties]
    if part is not None and None in teams:
        teams = _unnamed_teams(sentence, reading, attribute, part) or teams
    truths = [None if part is None else _truth(sentence, team, attribute) for team in teams]
    stated = _stated(reading)
    if _fits_better_reversed(sentence, stated, truths, is_final=attribute == "TEAM-PTS"):
        teams, truths = teams[::-1], truths[::-1]
    if part == "HALF2" and stated == (longer := _with_overtime(sentence, teams, truths)):
        truths = longer
    places = [place for place in sentence.outline.numbers if place >= reading.start]
    claims = [
        sentence.claim((place, place + 1), team, attribute, value, truth)
        for place, team, value, truth in zip(places, teams, stated, truths, strict=False)
        if value is not None
    ]
    doubt = pair_doubt(sentence, reading, claims) if count(claims, "contradicted") else ""
    return (doubted(claim, doubt) for claim in claims)


def pair_part(sentence: Sentence, reading: Reading) -> str | None:
    """The part of the game that a pair covers. Empty for all of it, and None if unknown."""
    line, stated = sentence.line, _stated(reading)
    if sentence.counts_other_games(reading.start, reading.end) or None in stated:
        return None
    if _NO_SCORE.search(line, max(0, reading.start - 20), reading.end + 3):
        return None
    statistic = f"TEAM-{reading.values[0][0]}"
    outscored = statistic == "TEAM-PTS" and _OUTSCORED.search(line, 0, reading.start)
    likeliest = _likeliest_part(sentence, reading, bool(outscored))
    others = [period.part for period in periods(sentence) if period.part]
    in_brackets = line.endswith("( ", 0, reading.start)
    if (outscored or in_brackets) and not period_after(sentence, reading.end):
        others += PARTS
    for part in (likeliest, *others, ""):
        sides = part is not None and both_sides(
            sentence.game, sentence.game.home, with_part(statistic, part)
        )
        if sides and {side.value for side in sides} == set(stated):
            return part
    return _half_true_part(sentence, reading) if likeliest is None else likeliest


def _half_true_part(sentence: Sentence, reading: Reading) -> str | None:
    """The period beside a pair that is no running score, if it has one of the numbers."""
    game, line = sentence.game, sentence.line
    period = period_of(sentence, reading.start, reading.end)
    if not period or not period.part or any(each.part is None for each in periods(sentence)):
        return None
    is_running = _RUNNING.search(line, max(0, reading.start - 25), reading.end + 10)
    if is_running or _UNIT.search(line) or "<player>" in line[: reading.start]:
        return None
    sides = both_sides(game, game.home, with_part(f"TEAM-{reading.values[0][0]}", period.part))
    return period.part if any(side.value in _stated(reading) for side in sides or ()) else None


def unit_before(sentence: Sentence, place: int) -> str | None:
    """`BENCH` or `STARTERS`, if one is named in the clause up to a place."""
    found = _UNIT.search(sentence.line, sentence.clause(place, place)[0], place)
    return found.lastgroup if found else None


def _likeliest_part(sentence: Sentence, reading: Reading, outscored: bool) -> str | None:
    line = sentence.line
    is_points = reading.values[0][0] == "PTS"
    is_low = max(value or 0 for value in _stated(reading)) < LOWEST_FINAL_SCORE
    is_a_period = is_low and period_around(sentence, reading.start, reading.end)
    if is_points and _RESULT.search(line, 0, reading.start) and not is_a_period:
        is_elsewhere = sentence.is_elsewhere(reading.start, reading.end)
        return "" if sentence.is_the_news(reading.start) or not is_elsewhere else None
    if _OF_A_POSITION.search(line, 0, reading.start) and (outscored or not is_points):
        return None
    if outscored and (found := _UNIT.search(line)):
        is_plain = not any(periods(sentence)) and len(set(_UNIT.findall(line))) == 1
        return found.lastgroup if is_plain else None
    if outscored and (period := period_of(sentence, reading.start, reading.end)):
        return period.part
    period = period_around(sentence, reading.start, reading.end)
    if is_points and period and period.part:
        is_lead = _LEAD.search(line, max(0, reading.start - 25), period.end + 12)
        is_beside = _BESIDE.fullmatch(line, reading.end, period.start)
        is_won = is_low and is_a_result(line, reading.start, reading.end)
        if period.so_far or (
            (period.start == reading.end + 1 or is_beside or is_won) and not is_lead
        ):
            is_final = min(value or 0 for value in _stated(reading)) >= LOWEST_FINAL_SCORE
            return "" if is_final and period.part == "OT" else period.part
    [scope] = scopes(line, [reading], sentence.weekday)
    if is_points and _IS_RUNNING.search(line, 0, reading.start) and "<player>" not in line:
        return None
    if scope != GAME or sentence.is_elsewhere(reading.start, reading.end):
        return None
    return None if not is_points and _UNIT.search(line, 0, reading.start) else ""


def _unnamed_teams(
    sentence: Sentence, reading: Reading, attribute: str, part: str
) -> list[str | None] | None:
    """For a unit's score, or a sentence that names no team: the higher goes to the higher."""
    game = sentence.game
    sides = both_sides(game, game.home, attribute)
    if sides is None or "<other>" in sentence.line:
        return None
    if not part and not {side.value for side in sides}.intersection(_stated(reading)):
        return None
    first, second = (value or 0 for value in _stated(reading))
    teams: list[str | None] = [game.home.name, game.visitor.name]
    return teams if (sides[0].value >= sides[1].value) == (first >= second) else teams[::-1]


def _fits_better_reversed(
    sentence: Sentence, stated: list[int | None], truths: list[int | None], is_final: bool
) -> bool:
    (first, second), (ours, theirs) = stated, truths
    if first is None or second is None or ours is None or theirs is None:
        return False
    straight, crossed = (first == ours) + (second == theirs), (first == theirs) + (second == ours)
    named = [name.entity for name in sentence.outline.names.values() if name.kind == "team"]
    plays_itself = len(named) > 1 and len(set(named)) == 1
    if crossed == straight:
        return (is_final or plays_itself) and (first - second) * (ours - theirs) < 0
    return crossed > straight and (crossed == 2 or is_final or plays_itself or first <= second)


def _with_overtime(
    sentence: Sentence, teams: Sequence[str | None], halves: Sequence[int | None]
) -> list[int | None]:
    extras = [_truth(sentence, team, "TEAM-PTS_OT") or 0 for team in teams]
    return [half and half + extra for half, extra in zip(halves, extras, strict=True)]


def _truth(sentence: Sentence, team: str | None, attribute: str) -> int | None:
    found = measure(sentence.game, team, attribute) if team_named(sentence.game, team) else None
    return found.value if found else None


def _stated(reading: Reading) -> list[int | None]:
    return [number.value for _, number in reading.values]
