"""Adds the claims on other games to those on this one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from flap.facts.check.quotations import is_quoted
from flap.facts.season.averages import average_claims
from flap.facts.season.feats import feat_claims
from flap.facts.season.highs import high_claims
from flap.facts.season.lines import read_lines
from flap.facts.season.next_games import next_game_claims
from flap.facts.season.previous_games import previous_game_claims
from flap.facts.season.records import record_claims
from flap.facts.season.schedule import schedule_claims
from flap.facts.season.streaks import streak_claims
from flap.facts.verdicts import Claim
from flap.games.game import Game
from flap.games.surroundings import Surroundings

# Raise it with any change that can move a verdict or a fix.
SEASON_VERSION = 1

_FEAT = re.compile("double|triple", re.IGNORECASE)
# Where two read the same words, the first counts.
_READERS = (
    record_claims,
    streak_claims,
    feat_claims,
    average_claims,
    high_claims,
    schedule_claims,
    previous_game_claims,
    next_game_claims,
)


def with_season(
    game: Game, text: str, claims: Sequence[Claim], surroundings: Surroundings | None
) -> list[Claim]:
    """Settle what a text says of other games.

    Args:
        game: The game that the text is about.
        text: The text.
        claims: What `extract_claims` found in it.
        surroundings: From `Season.around`. With None, the claims stay as they are.

    Returns:
        The claims in text order. One of the season's shares its words with no other.
    """
    if surroundings is None:
        return list(claims)
    kept = list(claims)
    added: list[Claim] = []
    for line in read_lines(game, text, claims, surroundings):
        for claim in (claim for reader in _READERS for claim in reader(line)):
            if claim.verdict == "contradicted" and is_quoted(text, claim.start):
                claim = replace(claim, verdict="unverifiable", expected=None, sure=True)
            if any(_overlap(claim, each) for each in added):
                continue
            others = [_without_count(text, each, claim) for each in kept]
            if all(_replaces(claim, each) for each in others if _overlap(claim, each)):
                kept = [each for each in others if not _overlap(claim, each)]
                added.append(claim)
    return sorted([*kept, *added], key=lambda claim: claim.start)


def _overlap(first: Claim, second: Claim) -> bool:
    return first.start < second.end and second.start < first.end


def _without_count(text: str, own: Claim, claim: Claim) -> Claim:
    """In "his third double-double", the table settles the feat and the season its count."""
    is_a_feat = own.attribute == "PLAYER-DOUBLE" and own.verdict != "contradicted"
    if is_a_feat and _overlap(own, claim) and (feat := _FEAT.search(text, claim.end, own.end)):
        return replace(own, start=feat.start())
    return own


def _replaces(claim: Claim, rival: Claim) -> bool:
    """Words that are true of this game stand. So does a verdict that the season can't better."""
    if rival.verdict == "contradicted":
        return claim.verdict != "unverifiable"
    return rival.verdict == "unverifiable"
