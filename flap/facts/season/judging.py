"""Gives a claim on other games its verdict, as firmly as its reading allows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from flap.facts.season.lines import Line, Span
from flap.facts.season.wording import leading_number, ordinal
from flap.facts.verdicts import Claim, Value

PREFIX = "SEASON-"
GAP = "The season's files may lack a game that this depends on."

Reading = Literal["sure", "doubtful", "loose"]
"""What a mismatch gives: a contradiction, one that no fix may touch, or no verdict."""


@dataclass(frozen=True)
class Judge:
    """Makes the claims of one reading of some words."""

    line: Line
    entity: str
    reading: Reading = "sure"
    evidence: Sequence[str] = ()

    def claim(
        self, span: Span, topic: str, value: Value, is_true: bool | None, expected: Value | None
    ) -> Claim:
        """`is_true` is None where a gap hides the answer."""
        start, end = self.line.offsets(span)
        claim = Claim(start, end, self.entity, PREFIX + topic, value, "unverifiable", None)
        if is_true is None:
            return replace(claim, note=GAP)
        evidence = tuple(self.evidence)
        if is_true:
            return replace(claim, verdict="supported", expected=value, evidence=evidence)
        if self.reading == "loose":
            return replace(claim, note="The text doesn't make clear which games it means.")
        sure = self.reading == "sure"
        note = "" if sure else "The words may mean other games than these."
        return replace(
            claim,
            verdict="contradicted",
            expected=expected,
            sure=sure,
            note=note,
            evidence=evidence,
        )

    def count(self, span: Span, topic: str, truths: Sequence[int | None], least: int = 1) -> Claim:
        """A number or an ordinal.

        Args:
            span: Its place in the line.
            topic: The attribute, less its prefix.
            truths: Its value in each reading that the words allow, the plainest first. None where
                a gap hides it.
            least: Below this no number would make sense, as in "won one straight".
        """
        symbol, written = self.line.text[slice(*span)], self.line.written(span)
        number, truth = leading_number(symbol), truths[0]
        is_true = True if number in truths else None if None in truths else False
        if truth is None or truth < least:
            return self.claim(span, topic, number if symbol.isdigit() else written, is_true, None)
        if symbol.isdigit():
            return self.claim(span, topic, number, is_true, truth)
        expected = like(written, ordinal(truth, spelt=not written[0].isdigit()))
        return self.claim(span, topic, written, is_true, expected)


def kindest(owners: Sequence[str], read: Callable[[str], Iterable[Claim]]) -> list[Claim]:
    """The claims for the likeliest owner, unless they are true only of another."""
    if len(owners) < 2:
        return [claim for owner in owners for claim in read(owner)]
    claims = list(read(owners[0]))
    if not all_true(claims):
        others = (list(read(owner)) for owner in owners[1:])
        # A gap in the likeliest owner's season is no reason to look for another.
        if not any(claim.note == GAP for claim in claims):
            claims = next(filter(all_true, others), claims)
    return list(map(inferred, claims))


def inferred(claim: Claim) -> Claim:
    """For a claim whose owner the words leave open."""
    if claim.verdict == "unverifiable":
        return claim
    note = f"It is inferred that this is said of {claim.entity}."
    return replace(claim, sure=claim.verdict != "contradicted", note=note)


def all_true(claims: Sequence[Claim]) -> bool:
    return bool(claims) and all(claim.verdict == "supported" for claim in claims)


def like(written: str, words: str) -> str:
    """New words in the letter case of the old."""
    if written.isupper() and len(written) > 3:
        return words.upper()
    return words[0].upper() + words[1:] if written[0].isupper() else words


def run_length(flags: Sequence[bool], is_whole: bool) -> int | None:
    """How many of the last flags are true. None if the run may go on into a gap."""
    length = next((i for i, flag in enumerate(reversed(flags)) if not flag), None)
    return len(flags) if length is None and is_whole else length
