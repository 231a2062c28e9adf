"""The numbers that a text states about a game, and whether the table agrees."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flap.facts.outline import Number, outlines
from flap.facts.owners import Discourse, Party
from flap.facts.readings import Reading, readings
from flap.facts.scope import ELSEWHERE, GAME, WEEKDAY, scope_of
from flap.games.game import Game

Verdict = Literal["supported", "contradicted", "unverifiable"]

# A pair of smaller numbers is a record, a run or a quarter's score.
LOWEST_FINAL_SCORE = 55


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    """Character offsets of the claimed value, end exclusive."""
    entity: str | None
    attribute: str
    value: int
    verdict: Verdict
    expected: int | None
    """The table's value. None if the claim is unverifiable, or the player didn't play."""


class _Statement(NamedTuple):
    number: Number
    party: Party
    statistic: str
    scope: str


def extract_claims(game: Game, text: str) -> list[Claim]:
    """Every claim, in text order. The table's values are used for the verdicts alone."""
    claims = [
        _judge(game, statement, statement.number.value)
        for statement in _statements(game, text)
        if statement.number.value is not None
    ]
    return sorted(claims, key=lambda claim: claim.start)


def _statements(game: Game, text: str) -> Iterator[_Statement]:
    discourse = Discourse(game)
    weekday = None
    for index, outline in enumerate(outlines(game, text)):
        if index == 0 and (day := WEEKDAY.search(outline.line)):
            weekday = day[1]
        discourse.read(outline)
        found = readings(outline)
        for reading in found:
            scope = scope_of(outline.line, reading, weekday)
            if reading.owner == "sides":
                yield from _both_sides(reading, discourse.sides(reading), scope)
                continue
            for party in discourse.owners(reading, found):
                for statistic, number in reading.values:
                    yield _Statement(number, party, statistic, scope)


def _both_sides(reading: Reading, sides: tuple[Party, Party], scope: str) -> Iterator[_Statement]:
    (statistic, first), (_, second) = reading.values
    lower, higher = sorted((first, second), key=lambda number: number.value or 0)
    if statistic == "PTS" and scope == GAME and (lower.value or 0) < LOWEST_FINAL_SCORE:
        return
    yield _Statement(higher, sides[0], statistic, scope)
    yield _Statement(lower, sides[1], statistic, scope)


def _judge(game: Game, statement: _Statement, value: int) -> Claim:
    number, party, statistic, scope = statement
    if party.is_team:
        attribute = "TEAM-TOV" if statistic == "TO" else f"TEAM-{statistic}"
    else:
        attribute = f"PLAYER-{statistic}"
    if scope not in (GAME, ELSEWHERE):
        attribute += f"_{scope}"
    rows = (game.home, game.visitor) if party.is_team else game.players
    stats = next((row.stats for row in rows if row.name == party.entity), None)
    verdict: Verdict = "unverifiable"
    expected = None
    if stats is not None and scope != ELSEWHERE:
        expected = stats.get(attribute)
        if expected is not None:
            verdict = "supported" if value == expected else "contradicted"
        elif not stats and value:
            verdict = "contradicted"
    return Claim(number.start, number.end, party.entity, attribute, value, verdict, expected)
