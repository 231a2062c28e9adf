"""Finds the cues in a sentence."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from flap.facts.check.words.cues import PHRASES, Cue
from flap.facts.check.words.flow_cues import FLOW_CUES
from flap.facts.check.words.idiom_cues import IDIOM_CUES
from flap.facts.check.words.name_cues import NAME_CUES
from flap.facts.check.words.player_cues import PLAYER_CUES
from flap.facts.check.words.team_cues import TEAM_CUES

# How far back a cue's `before` may look, in characters.
_LOOKBACK = 80


class Hit(NamedTuple):
    cue: Cue
    start: int
    end: int
    groups: dict[str, tuple[int, str]]
    """The place and the text of each named group that matched."""
    reach: int = 0
    """Where the cue's `after` ends."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def hits(line: str) -> Iterator[Hit]:
    by_first_word = _by_first_word()
    start = 0
    for word in line.split(" "):
        settled = set()
        for phrase, cue in by_first_word.get(word, ()):
            if cue.kind not in settled and (hit := _fit(line, start, phrase, cue)):
                settled.add(cue.kind)
                if cue.value:
                    yield hit
        start += len(word) + 1


def _fit(line: str, start: int, phrase: str, cue: Cue) -> Hit | None:
    if not line.startswith(phrase, start):
        return None
    after = _compiled(cue.after).match(line, start + len(phrase))
    if not after:
        return None
    matches = [after]
    if cue.before:
        before = _compiled(cue.before, True).search(line, max(0, start - _LOOKBACK), start)
        if not before:
            return None
        matches.append(before)
    groups = {
        name: (match.start(name), text)
        for match in matches
        for name, text in match.groupdict().items()
        if text
    }
    return Hit(cue, start, start + len(phrase) - 1, groups, after.end() - 1)


@cache
def _by_first_word() -> dict[str, list[tuple[str, Cue]]]:
    index: dict[str, list[tuple[str, Cue]]] = {}
    for cue in (*TEAM_CUES, *PLAYER_CUES, *FLOW_CUES, *NAME_CUES, *IDIOM_CUES):
        for phrase in sorted(cue.words.split("|"), key=len, reverse=True):
            index.setdefault(phrase.split()[0], []).append((f"{phrase} ", cue))
    return index


@cache
def _compiled(pattern: str, is_before: bool = False) -> re.Pattern[str]:
    """Patterns compile at their first use, as one text needs few of them."""
    pattern = re.sub(r"\{([a-z_]+)\}", lambda name: PHRASES[name[1]], pattern)
    if is_before:
        # A line starts with a space, and `^` stands for the place after it.
        pattern = "(?<= )(?:{})$".format(re.sub(r"(?<!\[)\^", "(?<=^ )", pattern))
    return re.compile(pattern)
