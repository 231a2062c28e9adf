"""A claim, and the table's verdict on it."""

from dataclasses import dataclass, replace
from typing import Literal

Verdict = Literal["supported", "contradicted", "unverifiable"]
Value = int | float | str

SOMEONE_ELSE = "someone else"
"""Expected of a name that can't be right, where the table doesn't say which is."""

UNPLACED = "NUMBER"
"""The attribute of a number of which the checker can't tell what it counts."""


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    """Character offsets of the claimed value, end exclusive."""
    entity: str | None
    attribute: str
    value: Value
    verdict: Verdict
    expected: Value | None
    """The table's value. None if the claim is unverifiable, or the player didn't play."""
    sure: bool = True
    """False for a contradiction that rests on a doubtful reading. A fix leaves it alone."""
    note: str = ""
    """What the reader should know of how it was read, such as that its team was inferred."""
    evidence: tuple[str, ...] = ()
    """The other games behind the verdict, each in one line."""


def noted(claim: Claim, note: str) -> Claim:
    return replace(claim, note=f"{claim.note} {note}".strip())


def doubted(claim: Claim, reason: str) -> Claim:
    """A contradiction as a doubtful one. Any claim stays as it is without a reason."""
    if not reason or claim.verdict != "contradicted":
        return claim
    return noted(replace(claim, sure=False), reason)
