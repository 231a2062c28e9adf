"""The checker: all that a text claims about a game, and whether the table agrees."""

from flap.facts.aliases import Aliases
from flap.facts.check.number_claims import number_claims
from flap.facts.check.number_verdicts import unsettled
from flap.facts.check.quotations import is_quoted
from flap.facts.check.sentence import Sentence, read_sentences
from flap.facts.check.sentence_doubts import with_sentence_doubts
from flap.facts.check.unplaced import unplaced_claims
from flap.facts.check.words import (
    flow_claims,
    idiom_claims,
    name_claims,
    player_claims,
    setting_claims,
    team_claims,
)
from flap.facts.check.words.doubts import word_doubt
from flap.facts.check.words.matching import hits
from flap.facts.check.wrong_words import with_records_moved
from flap.facts.extract.statements import Finding, Statement, judged_statements
from flap.facts.verdicts import Claim, Verdict, doubted, noted
from flap.games.game import Game

__all__ = [
    "CHECKER_VERSION",
    "Claim",
    "Finding",
    "Statement",
    "Verdict",
    "claims_of",
    "count_contradicted",
    "extract_claims",
    "judged_statements",
]

# Raise it with any change that can move a verdict or a fix.
CHECKER_VERSION = 2

_INFERRED = "The team is inferred: the sentence doesn't name it."
_JUDGES = {
    **team_claims.JUDGES,
    **setting_claims.JUDGES,
    **flow_claims.JUDGES,
    **player_claims.JUDGES,
    **name_claims.JUDGES,
    **idiom_claims.JUDGES,
}


def extract_claims(game: Game, text: str, aliases: Aliases | None = None) -> list[Claim]:
    """Every claim, in text order. Each number that nothing reads is an unverifiable one.

    Args:
        game: The table to ask.
        text: Prose, or tokens with spaces between them.
        aliases: Nicknames, each with the name that the table has.
    """
    claims: list[Claim] = []
    for sentence in read_sentences(game, text, aliases):
        placed = claims_of(sentence)
        claims += sorted([*placed, *unplaced_claims(sentence, placed)], key=lambda each: each.start)
    return claims


def count_contradicted(game: Game, text: str) -> int:
    return sum(claim.verdict == "contradicted" for claim in extract_claims(game, text))


def claims_of(sentence: Sentence) -> list[Claim]:
    """Words carry one claim, except for a number that is said of several players."""
    numbers = list(number_claims(sentence))
    settled = {claim.start for claim in numbers if claim.verdict != "unverifiable"}
    words: dict[int, Claim] = {}
    for hit in hits(sentence.line):
        for claim in _JUDGES[hit.cue.kind](sentence, hit):
            earlier = words.get(claim.start)
            if claim.start not in settled and (not earlier or _weight(claim) > _weight(earlier)):
                is_wrong = claim.verdict == "contradicted"
                words[claim.start] = doubted(
                    claim, word_doubt(sentence, hit, claim) if is_wrong else ""
                )
    claims = [*(claim for claim in numbers if claim.start not in words), *words.values()]
    claims = [
        unsettled(claim)
        if claim.verdict == "contradicted" and is_quoted(sentence.text, claim.start)
        else _with_its_team_noted(sentence, claim)
        for claim in with_records_moved(sentence, claims)
    ]
    return sorted(with_sentence_doubts(sentence, claims), key=lambda claim: claim.start)


def _with_its_team_noted(sentence: Sentence, claim: Claim) -> Claim:
    is_a_teams = (
        claim.entity and claim.attribute.startswith("TEAM-") and claim.attribute != "TEAM-NAME"
    )
    if not is_a_teams or claim.verdict == "unverifiable":
        return claim
    is_written = any(name.entity == claim.entity for name in sentence.outline.names.values())
    return claim if is_written else noted(claim, _INFERRED)


def _weight(claim: Claim) -> int:
    return ("unverifiable", "supported", "contradicted").index(claim.verdict)
