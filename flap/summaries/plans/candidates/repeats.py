"""The turns of phrase in a sentence, so that a text doesn't keep using the same ones."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from flap.facts.numbers import is_number
from flap.summaries.plans.references import REFERENCES

# A box score can't be told without these, however often they come.
_PLAIN = re.compile(
    r"\W+|'s|and|an?|(?:point|rebound|board|assist|steal|block|minute|turnover)s?|percent"
    r"|fg|ft|3pt"
)
_JOINTS = frozenset(
    {"the", "of", "for", "in", "on", "to", "with", "at", "he", "as", "while", "team", "game"}
)
_LENGTH = 3


def phrases(words: Sequence[str]) -> Counter[tuple[str, ...]]:
    """Each run of wording between names, numbers and statistics, and its runs of three words."""
    found = []
    for is_plain, group in groupby(words, _is_plain):
        run = tuple(word.lower() for word in group)
        if not is_plain:
            starts = range(max(1, len(run) - _LENGTH + 1))
            found += [run[start : start + _LENGTH] for start in starts]
            if run[0].endswith("ed") and len(run) > 2:
                found.append(run[:2])  # "Finished with just" is "finished with" too.
    return Counter(each for each in found if len(each) == _LENGTH or not _JOINTS.issuperset(each))


def _is_plain(word: str) -> bool:
    return word in REFERENCES or is_number(word) or bool(_PLAIN.fullmatch(word.lower()))
