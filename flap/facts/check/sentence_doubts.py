"""Doubts on a whole sentence: it denies what it lists, or it dates itself to another day."""

import re
from collections.abc import Sequence

from flap.facts.check.number_doubts import ANOTHER_GAME
from flap.facts.check.sentence import Sentence
from flap.facts.verdicts import Claim, doubted
from flap.number_words import MONTHS

_DENIED = "The sentence may deny this."
_DENIES = re.compile(r" (?:nor|none of|nobody|no one) ")
_MONTH = re.compile(rf" (?:in|on|last|early|late|mid|from) ({'|'.join(MONTHS)})\b")
_EARLIER = re.compile(
    r" (?:last (?:week|month|season|year|time)|ago|earlier this|(?:teams|sides|they|two|last) met) "
)


def with_sentence_doubts(sentence: Sentence, claims: Sequence[Claim]) -> list[Claim]:
    reason = _doubt(sentence, claims) if any(c.verdict == "contradicted" for c in claims) else ""
    # A wrong weekday that stands alone is still only a wrong weekday.
    is_alone = sum(claim.verdict == "contradicted" for claim in claims) == 1
    return [
        doubted(claim, reason)
        if claim.sure and not (is_alone and claim.attribute == "GAME-DAY" and reason != _DENIED)
        else claim
        for claim in claims
    ]


def _doubt(sentence: Sentence, claims: Sequence[Claim]) -> str:
    if _DENIES.search(sentence.line):
        return _DENIED
    verdicts = {(claim.attribute, claim.verdict) for claim in claims}
    if ("TEAM-PTS", "supported") in verdicts:  # Tonight's score says which game is meant.
        return ""
    day, words = sentence.game.day, f" {sentence.text[slice(*sentence.span)].lower()}"
    months = {MONTHS[month] for month in _MONTH.findall(words)} - {day.month if day else None}
    is_dated = months or _EARLIER.search(sentence.line) or ("GAME-DAY", "contradicted") in verdicts
    return ANOTHER_GAME if is_dated else ""
