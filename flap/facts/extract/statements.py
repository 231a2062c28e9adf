"""The numbers that a text states about a game, read from the text alone.

They feed RG, CS, CO, the labels and the `cells` targets. The checker is a layer on top of them.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from flap.facts.extract.actors import Cast, Party
from flap.facts.extract.outline import Number, outlines
from flap.facts.extract.owners import owners_of_each
from flap.facts.extract.readings import readings
from flap.facts.extract.rules import LOWEST_FINAL_SCORE
from flap.facts.extract.scope import ELSEWHERE, GAME, own_weekday, scopes
from flap.facts.tokens import split_words, word_offsets
from flap.facts.verdicts import Claim, Verdict
from flap.games.game import Game

Finding = tuple[int, Verdict, int | None]
"""The value stated, the verdict, and the value expected."""


class Statement(NamedTuple):
    """What a text says, before the table is consulted."""

    number: Number
    party: Party
    attribute: str
    in_this_game: bool
    """False for other games, and for a part of this game or of a team that has no cell."""


def stated_claims(game: Game, text: str) -> list[Claim]:
    """The statements as claims, in text order. The table's values are for the verdicts alone."""
    starts, ends = word_offsets(text)
    return [
        Claim(*number.span(starts, ends), party.entity, attribute, *finding)
        for (number, party, attribute, _), finding in judged_statements(game, text)
    ]


def judged_statements(game: Game, text: str) -> Iterator[tuple[Statement, Finding]]:
    """The claims without their character offsets, which take time to find."""
    players = {player.name: player.stats for player in game.players}
    teams = {team.name: team.stats for team in (game.home, game.visitor)}
    for statement in _statements(game, text):
        number, (is_team, entity), attribute, in_this_game = statement
        if number.value is not None:
            stats = (teams if is_team else players).get(entity) if entity and in_this_game else None
            yield statement, _judge(stats, attribute, number.value)


def _statements(game: Game, text: str) -> Iterator[Statement]:
    cast = Cast(game)
    weekday = None
    unread = []
    for index, outline in enumerate(outlines(game, split_words(text))):
        if index == 0 and (day := own_weekday(outline.line)):
            weekday = day[1]
        # A sentence without a claim matters only to the pronouns of a later one that has any.
        unread.append(outline)
        if not (found := readings(outline)):
            continue
        for sentence in unread:
            cast.read(sentence)
        unread.clear()
        in_scope = scopes(outline.line, found, weekday)
        for reading, parties, scope in zip(
            found, owners_of_each(cast, found), in_scope, strict=True
        ):
            one_each = reading.kind in ("sides", "versus")
            for i, (statistic, number) in enumerate(reading.values):
                for party in (parties[i],) if one_each else parties:
                    yield statement_of(number, party, statistic, scope)


def statement_of(number: Number, party: Party, statistic: str, scope: str) -> Statement:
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
