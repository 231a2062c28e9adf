"""Other ways to read numbers that the table contradicts.

A writer gets the benefit of the doubt where the words allow another owner, shot or period.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from flap.facts.check.number_verdicts import SHOT, count, judged, moved, unsettled
from flap.facts.check.periods import periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.wrong_words import misnamed, wrong_first_name, wrong_shot
from flap.facts.extract.actors import Actor
from flap.facts.extract.readings import Reading
from flap.facts.extract.rules import LOWEST_FINAL_SCORE
from flap.facts.measures import opponent, player_named, team_named, team_of
from flap.facts.verdicts import Claim

_SHOT_WORDS = {
    "FG3": re.compile(
        r" (?:three\w*|triples?|treys?|3pt|3s|arc|deep|downtown|long range|distance|perimeter) "
    ),
    "FT": re.compile(r" (?:free throws?|ft|stripe|(?<!point )line) "),
    "FG": re.compile(r" (?:field|floor|fg) "),
}
_A_TEAM = re.compile(r" (?:team|squad|they|their|them|its|opponents?|hosts|visitors) ")
_OPPONENTS = re.compile(r" (?:opponents?|hosts|visitors|(?:home|road) team|off(?: of)?(?= #)) ")
_SOMEONE_ELSE = re.compile(r" (?:matched|tied|as he|as many) ")
_A_PLAYER_OF = re.compile(
    r"(?:'s? )?(?:[^ ,<]+ ){0,3}?(?:guard|forward|center|star|rookie|pick|scorer|veteran|man) "
)
_NAMED_AFTER = re.compile(r"(?: [^ #,<]+){0,4}? (?:for|by|from|the) (?=<)")


class Said(NamedTuple):
    claim: Claim
    reading: Reading


def best_readings(sentence: Sentence, said: Sequence[Said]) -> list[Claim]:
    claims = [each.claim for each in said]
    if count(claims, "contradicted"):
        claims = list(_reread(sentence, said))
    return wrong_first_name(sentence, claims) or claims


def _reread(sentence: Sentence, said: Sequence[Said]) -> Iterator[Claim]:
    for (actor, _), line in groupby(said, lambda each: _speaker(sentence, each)):
        claims = []
        for _, chain in groupby(line, lambda each: _nearest(sentence, each.reading)):
            claims += _best_owners(sentence, actor, list(chain))
        yield from misnamed(sentence, actor, claims) or wrong_shot(sentence, claims)


def _speaker(sentence: Sentence, said: Said) -> tuple[Actor | None, str | None]:
    """The latest name of a number's owner before it, and the owner."""
    entity = said.claim.entity
    for actor in reversed(sentence.cast.actors):
        is_his = [party.entity for party in actor.parties] == [entity]
        if is_his and actor.start < said.reading.start and actor.start in sentence.outline.names:
            return actor, entity
    return None, entity


def _nearest(sentence: Sentence, reading: Reading) -> tuple[int, int]:
    """Numbers are one chain while this stays the same."""
    before = sum(actor.start < reading.start for actor in sentence.cast.actors)
    return before, sentence.clause(reading.start, reading.end)[0]


def _best_owners(sentence: Sentence, actor: Actor | None, chain: Sequence[Said]) -> list[Claim]:
    def as_those_of(entity: str | None) -> list[Claim]:
        return [
            claim
            for reading, said in groupby(chain, lambda each: each.reading)
            for claim in _best_owners_statistic(
                sentence, reading, [moved(game, each.claim, entity) for each in said]
            )
        ]

    game, first = sentence.game, chain[0]
    if not count([each.claim for each in chain], "contradicted"):
        return [each.claim for each in chain]
    claims = as_those_of(first.claim.entity)
    if not count(claims, "contradicted") or first.reading.kind == "record":
        return claims
    for other in _possible_owners(sentence, actor, chain):
        theirs = as_those_of(other)
        if not count(theirs, "contradicted") and count(theirs, "supported"):
            return theirs
    return list(map(unsettled, claims)) if _is_no_teams_line(sentence, actor, claims) else claims


def _is_no_teams_line(sentence: Sentence, actor: Actor | None, claims: Sequence[Claim]) -> bool:
    """As in "The Hawks' top pick had 9 points and 7 rebounds"."""
    if actor and actor.is_team and _A_PLAYER_OF.match(sentence.line, actor.end):
        return True
    points = [int(claim.value) for claim in claims if claim.attribute == "TEAM-PTS"]
    return bool(points) and points[0] < LOWEST_FINAL_SCORE


def _possible_owners(sentence: Sentence, actor: Actor | None, chain: Sequence[Said]) -> list[str]:
    game, line, names = sentence.game, sentence.line, sentence.outline.names
    entity, first, last = chain[0].claim.entity, chain[0].reading.start, chain[-1].reading.end
    lists = [each.parties for each in sentence.cast.actors if len(each.parties) > 1]
    if actor is None and any(party.entity == entity for each in lists for party in each):
        return []
    # In "he matched Ames's 16 points" they are both men's.
    start = actor.start if actor and not _SOMEONE_ELSE.search(line, 0, first) else 0
    after = _NAMED_AFTER.match(line, last)
    places = [at for at in names if start < at < first or (after and at == after.end())]
    if team := team_named(game, entity):
        # "Atlanta held them to" doesn't name the owner, yet leaves no doubt.
        places = [at for at in places if actor or at > first]
        is_unclear = not any(name.kind == "team" and at < first for at, name in names.items())
        others = [opponent(game, team).name] * bool(is_unclear or _OPPONENTS.search(line))
        return [*filter(None, (names[at].entity for at in places)), *others]
    found = [names[at].entity for at in (places if actor else names)]
    if actor is None:
        found += [each for each in sentence.named_before if player_named(game, each)][-2:]
    elif entity and names[actor.start].form != "full":
        word = sentence.written(actor.start, actor.start + 1)
        found += [player.name for player in game.players if word in player.name]
    player = player_named(game, entity)
    if player and (actor is None or _A_TEAM.search(line, start, last + 15)):
        found.append(team_of(game, player).name)
    return list(filter(None, found))


def _best_owners_statistic(
    sentence: Sentence, reading: Reading, claims: list[Claim]
) -> list[Claim]:
    """A shot or a period that the sentence names elsewhere, where none stands beside the number."""
    if not count(claims, "contradicted"):
        return claims
    line, attributes = sentence.line, [claim.attribute for claim in claims]
    choices = []
    if not any(w.search(line, reading.start, reading.end + 1) for w in _SHOT_WORDS.values()):
        # Makes and attempts that are both another shot's are no coincidence.
        is_bare = len(claims) == 2 and " shooting" not in line[reading.start : reading.end]
        shots = [
            s for s, words in _SHOT_WORDS.items() if s == "FG" or is_bare or words.search(line)
        ]
        choices += [[SHOT.sub(f"-{shot}", each) for each in attributes] for shot in shots]
    if attributes[0].startswith("TEAM-PTS"):
        parts = [period.part for period in periods(sentence) if period.part]
        choices += [[f"TEAM-PTS_{part}"] * len(claims) for part in parts]
    for choice in choices:
        others = [
            judged(sentence.game, replace(claim, attribute=attribute))
            for claim, attribute in zip(claims, choice, strict=True)
        ]
        if count(others, "supported") == len(claims):
            return others
    return claims
