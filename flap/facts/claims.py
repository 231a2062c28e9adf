"""The numbers that a text states about a game, and whether the table agrees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flap.facts.actors import Cast, Party
from flap.facts.outline import Number, outlines
from flap.facts.owners import owners, sides
from flap.facts.readings import Reading, readings
from flap.facts.scope import ELSEWHERE, GAME, LOWEST_FINAL_SCORE, WEEKDAY, scopes
from flap.facts.tokens import split_words, word_offsets
from flap.games.game import Game

Verdict = Literal["supported", "contradicted", "unverifiable"]
Finding = tuple[int, Verdict, int | None]
"""The value stated, the verdict, and the value expected."""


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


class Statement(NamedTuple):
    """What a text says, before the table is consulted."""

    number: Number
    party: Party
    attribute: str
    in_this_game: bool
    """False for other games, and for a part of this game or of a team that has no cell."""


def extract_claims(game: Game, text: str) -> list[Claim]:
    """Every claim, in text order. The table's values are used for the verdicts alone."""
    starts, ends = word_offsets(text)
    return [
        Claim(starts[number.start], ends[number.stop - 1], party.entity, attribute, *finding)
        for (number, party, attribute, _), finding in judged_statements(game, split_words(text))
    ]


def judged_statements(game: Game, words: Sequence[str]) -> Iterator[tuple[Statement, Finding]]:
    """The claims without their character offsets, which take time to find."""
    players = {player.name: player.stats for player in game.players}
    teams = {team.name: team.stats for team in (game.home, game.visitor)}
    for statement in _statements(game, words):
        number, (is_team, entity), attribute, in_this_game = statement
        if number.value is not None:
            stats = (teams if is_team else players).get(entity) if entity and in_this_game else None
            yield statement, _judge(stats, attribute, number.value)


def _statements(game: Game, words: Sequence[str]) -> Iterator[Statement]:
    cast = Cast(game)
    weekday = None
    for index, outline in enumerate(outlines(game, words)):
        if index == 0 and (day := WEEKDAY.search(outline.line)):
            weekday = day[1]
        cast.read(outline)
        found = readings(outline)
        if not found:
            continue
        for reading, scope in zip(found, scopes(outline.line, found, weekday), strict=True):
            if reading.kind in ("sides", "versus"):
                yield from _one_for_each_team(cast, reading, found, scope)
                continue
            parties = owners(cast, reading, found)
            for statistic, number in reading.values:
                for party in parties:
                    yield _statement(number, party, statistic, scope)


def _one_for_each_team(
    cast: Cast, reading: Reading, found: list[Reading], scope: str
) -> Iterator[Statement]:
    (statistic, first), (_, second) = reading.values
    if reading.kind == "versus":
        owner = owners(cast, reading, found)[0]
        parties = owner, cast.opponent(owner)
    else:
        ahead, behind = sides(cast, reading)
        parties = (ahead, behind) if (first.value or 0) >= (second.value or 0) else (behind, ahead)
    yield _statement(first, parties[0], statistic, scope)
    yield _statement(second, parties[1], statistic, scope)


def _statement(number: Number, party: Party, statistic: str, scope: str) -> Statement:
    if party.is_team:
        attribute = "TEAM-TOV" if statistic == "TO" else f"TEAM-{statistic}"
    else:
        attribute = f"PLAYER-{statistic}"
    if scope not in (GAME, ELSEWHERE):
        attribute += f"_{scope}"
    too_few = attribute == "TEAM-PTS" and (number.value or 0) < LOWEST_FINAL_SCORE
    return Statement(number, party, attribute, scope != ELSEWHERE and not too_few)


def _judge(stats: Mapping[str, int] | None, attribute: str, value: int) -> Finding:
    if stats is None:
        return value, "unverifiable", None
    if attribute in stats:
        expected = stats[attribute]
        return value, "supported" if value == expected else "contradicted", expected
    # A player who didn't play has no cells, and can't have scored.
    return value, "contradicted" if value and not stats else "unverifiable", None
