"""Gives a number its verdict, as it stands or as that of another owner or shot."""

import re
from collections.abc import Sequence
from dataclasses import replace

from flap.facts.check.sentence import Sentence
from flap.facts.extract.outline import Number
from flap.facts.measures import measure, player_named, team_named
from flap.facts.verdicts import Claim
from flap.games.game import Game

SHOT = re.compile(r"-(FG3|FG|FT)(?=[MA]$|_PCT$)")


def judged(game: Game, claim: Claim) -> Claim:
    """A number's claim, with the table's verdict."""
    if isinstance(claim.value, float):
        return _judged_decimal(game, claim, claim.value)
    if truth := measure(game, claim.entity, claim.attribute):
        agrees = truth.value == claim.value
        return replace(
            claim, verdict="supported" if agrees else "contradicted", expected=truth.value
        )
    # A player who didn't play has no cells, and can't have scored.
    player = player_named(game, claim.entity)
    if player and not player.played and claim.value:
        return replace(claim, verdict="contradicted", expected=None)
    return unsettled(claim)


def _judged_decimal(game: Game, claim: Claim, value: float) -> Claim:
    """Of one game, only a percentage has decimals. They may be rounded or cut off."""
    cell = measure(game, claim.entity, claim.attribute)
    if cell is None or not claim.attribute.endswith("_PCT"):
        return unsettled(claim)
    shot = claim.attribute.removesuffix("_PCT")
    made, tried = (measure(game, claim.entity, shot + each) for each in "MA")
    exact = 100 * made.value / tried.value if made and tried and tried.value else None
    expected: float
    if exact is None or abs(exact - cell.value) > 1:
        expected, agrees = cell.value, abs(value - cell.value) <= 0.5
    else:
        places = len(str(value).partition(".")[2])
        expected, agrees = round(exact, places), -0.501 <= (exact - value) * 10**places < 0.999
    return replace(claim, verdict="supported" if agrees else "contradicted", expected=expected)


def stated_value(sentence: Sentence, number: Number) -> int | float:
    if number.value is not None:
        return number.value
    return float(sentence.text[slice(*number.span(sentence.starts, sentence.ends))])


def unsettled(claim: Claim) -> Claim:
    return replace(claim, verdict="unverifiable", expected=None)


def moved(game: Game, claim: Claim, entity: str | None) -> Claim:
    if entity == claim.entity:
        return claim
    statistic = claim.attribute.partition("-")[2]
    if team_named(game, entity):
        attribute = f"TEAM-{'TOV' if statistic == 'TO' else statistic}"
    else:
        attribute = f"PLAYER-{'TO' if statistic == 'TOV' else statistic}"
    moved = replace(claim, entity=entity, attribute=attribute)
    return moved if claim.verdict == "unverifiable" else judged(game, moved)


def count(claims: Sequence[Claim], verdict: str) -> int:
    return sum(claim.verdict == verdict for claim in claims)


def as_shot(game: Game, claim: Claim, shot: str) -> Claim:
    return judged(game, replace(claim, attribute=SHOT.sub(f"-{shot}", claim.attribute)))
