"""The checker's part in writing: what is learnt from, and what is kept of the candidates."""

import re
from collections.abc import Sequence
from itertools import pairwise

from flap.models.prompts import Completion
from flap.tables.check import fix, trace
from flap.tables.table import Table

# Not after an initial or an abbreviation such as "U.S." or "St.".
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)\s+(?=[^a-z\d\s])")


def backed_text(table: Table, text: str) -> str:
    """The sentences whose every number the table gives."""
    unbacked = [claim.start for claim in trace(table, text) if claim.verdict != "supported"]
    starts = [0, *(gap.end() for gap in _BETWEEN_SENTENCES.finditer(text)), len(text)]
    spans = pairwise(starts)
    kept = (text[a:b] for a, b in spans if not any(a <= place < b for place in unbacked))
    return " ".join("".join(kept).split())


def verified_text(table: Table, candidates: Sequence[Completion]) -> str:
    """The likeliest candidate with only supported numbers. Else the first, corrected and cut."""
    for candidate in candidates:
        if candidate.ended and all(c.verdict == "supported" for c in trace(table, candidate.text)):
            return candidate.text
    return backed_text(table, fix(table, candidates[0].text))
