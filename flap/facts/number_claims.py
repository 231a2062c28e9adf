"""Judges the numbers that the statements read, and those that they leave unsettled.

Unlike the statements, this may use the table to choose among the readings of an unclear sentence.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from flap.facts.actors import NOBODY, Actor, Party
from flap.facts.measures import measure, opponent, player_named, team_named, with_part
from flap.facts.outline import Number
from flap.facts.owners import owners_of_each
from flap.facts.pairs import pair_claims
from flap.facts.periods import period_after, periods
from flap.facts.readings import Reading
from flap.facts.scope import ELSEWHERE, GAME, scopes
from flap.facts.sentence import Sentence
from flap.facts.statements import statement_of
from flap.facts.verdicts import Claim

# A name is the mistake, and not its numbers, if another row makes this many more of them true.
_FEWEST_GAINED = {"PLAYER": 3, "TEAM": 2}

_TOGETHER = re.compile(r" (?:combin\w+|together|between them|collectively) ")
_UNIT = re.compile(
    r" (?<!off the )(?:(?P<BENCH>bench|reserves|second unit)"
    r"|(?P<STARTERS>starters|starting (?:#|unit|lineup))) "
)
_UNIT_HAD = re.compile(
    r"(?:\w+ly |also )?(?:combined (?:for|to \w+)|scored|had|added|contributed|provided|totaled"
    r"|managed|produced|chipped in(?: with)?|accounted for|finished with|put up) (?:just |only )?"
)
_FROM_UNIT = re.compile(r" (?:from|out of|off) (?:the|their|its) (?P<BENCH>bench|reserves) (?!from)")
_THE_TWO = re.compile(r" (?:the (?:duo|pair|tandem|trio|#)|they) ")
_COMBINED_WITH = re.compile(r"(?:combined|teamed up) with (?=<player> (?:for|to) )")


class _Said(NamedTuple):
    claim: Claim
    reading: Reading


def number_claims(sentence: Sentence) -> Iterator[Claim]:
    found = sentence.readings
    if not found:
        return
    said = []
    owners = owners_of_each(sentence.cast, found)
    in_scope = scopes(sentence.line, found, sentence.weekday)
    for reading, parties, scope in zip(found, owners, in_scope, strict=True):
        if reading.kind == "sides":
            yield from pair_claims(sentence, reading, parties)
            continue
        for index, (statistic, number) in enumerate(reading.values):
            for party in (parties[index],) if reading.kind == "versus" else parties:
                if number.value is not None:
                    claim = _claim(sentence, reading, number, party, statistic, scope)
                    said.append(_Said(claim, reading))
    for actor, line in groupby(said, lambda each: _speaker(sentence, each)):
        yield from _best_reading(sentence, actor, list(line))


def _claim(
    sentence: Sentence, reading: Reading, number: Number, party: Party, statistic: str, scope: str
) -> Claim:
    _, _, attribute, is_settled = statement_of(number, party, statistic, scope)
    entity = party.entity
    if reading.kind != "record" and sentence.counts_other_games(reading.start, reading.end):
        is_settled = False
    elif scope == GAME and (group := _group(sentence, reading, party, statistic)):
        (entity, attribute), is_settled = group, True
    elif scope == ELSEWHERE and attribute == "TEAM-PTS":
        period = period_after(sentence, reading.end)
        if period and period.part:
            attribute, is_settled = with_part(attribute, period.part), True
    span = sentence.starts[number.start], sentence.ends[number.stop - 1]
    claim = Claim(*span, entity, attribute, number.value or 0, "unverifiable", None)
    return _judged(sentence, claim, entity) if is_settled else claim


def _judged(sentence: Sentence, claim: Claim, entity: str | None) -> Claim:
    if truth := measure(sentence.game, entity, claim.attribute):
        agrees = truth.value == claim.value
        verdict = "supported" if agrees else "contradicted"
        return replace(claim, entity=entity, verdict=verdict, expected=truth.value)
    # A player who didn't play has no cells, and can't have scored.
    player = player_named(sentence.game, entity)
    is_absent = player and not player.played and claim.value and "_QTR" not in claim.attribute
    verdict = "contradicted" if is_absent else "unverifiable"
    return replace(claim, entity=entity, verdict=verdict, expected=None)


def _group(
    sentence: Sentence, reading: Reading, party: Party, statistic: str
) -> tuple[str, str] | None:
    """The entity and the attribute of a number that several players have together."""
    line = sentence.line
    if reading.kind != "plain" or "PCT" in statistic or (party.entity and not party.is_team):
        return None
    if party.is_team:
        unit = _FROM_UNIT.match(line, reading.end)
        return (party.entity, f"TEAM-{statistic}_BENCH") if unit and party.entity else None
    subject = sentence.subject_before(reading.start)
    if names := _summed_players(sentence, subject, reading):
        return names[0], "+".join([f"PLAYER-{statistic}", *names[1:]])
    unit = _UNIT.search(line, 0, reading.start)
    is_total = unit and (had := _UNIT_HAD.match(line, unit.end())) and had.end() <= reading.start
    if not is_total or "<player>" in line[: reading.start]:
        unit = _FROM_UNIT.match(line, reading.end)
    teams = [a for a in sentence.cast.actors if a.is_team and a.start < reading.start]
    team = teams[0].parties[0].entity if len(teams) == 1 else None
    if unit and team and unit.lastgroup:
        return team, with_part(f"TEAM-{statistic.replace('TO', 'TOV')}", unit.lastgroup)
    return None


def _summed_players(sentence: Sentence, subject: Actor | None, reading: Reading) -> list[str]:
    line = sentence.line
    if subject is None or not _TOGETHER.search(line, 0, reading.end + 14):
        return []
    players = sentence.players_of(subject)
    if partner := _COMBINED_WITH.match(line, subject.end):
        players += sentence.players_of(sentence.actor_at(partner.end()))
    elif subject.parties == (NOBODY,) and _THE_TWO.match(line, max(0, subject.start - 5)):
        lists = [a for a in sentence.cast.actors if len(a.parties) > 1 and a.start < subject.start]
        parties = lists[-1].parties if lists else sentence.cast.listed
        found = [player_named(sentence.game, party.entity) for party in parties]
        players = [player for player in found if player and all(found)]
    return [player.name for player in players] if len(players) > 1 else []


def _speaker(sentence: Sentence, said: _Said) -> Actor | None:
    """The latest words before a number that name its owner alone."""
    for actor in reversed(sentence.cast.actors):
        owners = [party.entity for party in actor.parties]
        if actor.start < said.reading.start and owners == [said.claim.entity]:
            return actor
    return None


def _best_reading(sentence: Sentence, actor: Actor | None, line: Sequence[_Said]) -> list[Claim]:
    """One owner's numbers: as they were read, or as another's if those fit far better."""
    claims = [each.claim for each in line]
    wrong = _count(claims, "contradicted")
    if not wrong:
        return claims
    claims = [_in_other_period(sentence, claim) for claim in claims]
    entity = claims[0].entity
    if any(claim.entity != entity for claim in claims):
        return claims
    level = claims[0].attribute.partition("-")[0]
    name = sentence.outline.names.get(actor.start) if actor else None
    for other, is_plausible in _other_owners(sentence, actor, entity, line[0].reading):
        theirs = [
            claim if claim.verdict == "unverifiable" else _judged(sentence, claim, other)
            for claim in claims
        ]
        gained = _count(theirs, "supported") - _count(claims, "supported")
        left = _count(theirs, "contradicted")
        if is_plausible and gained > 0 and not left:
            return theirs
        if actor and name and entity and gained >= _FEWEST_GAINED[level] + 2 * left:
            span = actor.start, sentence.line.index(" ", actor.start)
            return [sentence.claim(span, other, f"{level}-NAME", entity, other), *theirs]
    return claims


def _other_owners(
    sentence: Sentence, actor: Actor | None, entity: str | None, reading: Reading
) -> Iterator[tuple[str, bool]]:
    """Every other row of the same kind, and whether the words could mean it."""
    game, names = sentence.game, sentence.outline.names
    is_named = actor is not None and actor.start in names
    if team := team_named(game, entity):
        # "Held them to" has no actor, yet leaves no doubt.
        unclear = not any(name.kind == "team" and at < reading.start for at, name in names.items())
        yield opponent(game, team).name, unclear
        return
    start = actor.start if actor else 0
    plausible = [name.entity for at, name in names.items() if start < at < reading.start]
    if not is_named:
        plausible += [name.entity for name in names.values()]
        plausible += [each for each in sentence.named_before if player_named(game, each)][-2:]
    elif actor and names[actor.start].form != "full" and entity:
        parts = {entity.split()[0], entity.split()[-1]}
        plausible += [each.name for each in game.players if parts.intersection(each.name.split())]
    for player in sorted(game.players, key=lambda player: player.name not in plausible):
        if player.name != entity and player.played:
            yield player.name, player.name in plausible


def _in_other_period(sentence: Sentence, claim: Claim) -> Claim:
    """A team's points may be those of any period that the sentence names."""
    if claim.verdict == "contradicted" and claim.attribute.startswith("TEAM-PTS"):
        for part in filter(None, (period.part for period in periods(sentence))):
            other = _judged(sentence, replace(claim, attribute=f"TEAM-PTS_{part}"), claim.entity)
            if other.verdict == "supported":
                return other
    return claim


def _count(claims: Sequence[Claim], verdict: str) -> int:
    return sum(claim.verdict == verdict for claim in claims)
