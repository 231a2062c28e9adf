"""Judges idioms that give a count without a numeral. `idiom_cues.py` has the words."""

import re
from collections.abc import Iterator
from math import inf

from flap.facts.check.sentence import Sentence
from flap.facts.check.wording import ends_plainly, may_be_a_part
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import Judge
from flap.facts.measures import measure, team_named
from flap.facts.verdicts import Claim, Value

_COLUMNS = {
    "point": "PTS",
    "rebound": "REB",
    "board": "REB",
    "assist": "AST",
    "steal": "STL",
    "block": "BLK",
    "turnover": "TO",
    "foul": "PF",
    "minute": "MIN",
    "three": "FG3M",
}
_THREES = re.compile(r"three|triple|arc|deep|downtown|distance|long|outside|perimeter|3")
_FREE_THROWS = re.compile(r"free|foul|line|stripe|ft")
_ANY_KIND = re.compile(r"\b(?:three|arc|deep|downtown|range|free|line|stripe|field|floor|paint)")
# "Twice as many" is said of 21 against 10, and "half his shots" of 7 in 15.
_LEEWAY = 0.125


def _none(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    column, shot = hit.cue.value, _shot(sentence, hit)
    if "one" in hit.groups and sentence.outline.numbers[hit.groups["one"][0]].value != 1:
        return
    if column == "noun":
        column = _column(hit)
    elif shot:
        column = shot + ("A" if column == "A" else "M")
    elif column in ("M", "A"):
        return
    yield from _within(sentence, hit, column, 0, 0, 0)


def _rate(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    shot, percent = _shot(sentence, hit), int(hit.cue.value)
    leeway = 0 if percent == 100 else percent * _LEEWAY
    if shot:
        yield from _within(
            sentence, hit, f"{shot}_PCT", percent, percent - leeway, percent + leeway
        )


def _tries(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    shot, value = _shot(sentence, hit), sentence.outline.numbers[hit.start].value
    if shot and value:
        yield from _within(sentence, hit, f"{shot}A", value, value, value)


def _bound(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A bound of 100 or more is a milestone of a player's season or career."""
    place = hit.groups["bound"][0]
    bound, owner = sentence.outline.numbers[place].value, _owner(sentence, hit)
    if bound is None or (bound >= 100 and not team_named(sentence.game, owner)):
        return
    ranges = {"more": (bound + 1, inf), "least": (bound, inf), "fewer": (0, bound - 1)}
    hit = hit._replace(end=place + 1)
    stated = sentence.written(*hit.span)
    yield from _within(sentence, hit, _column(hit), stated, *ranges[hit.cue.value])


def _range(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    column, least, most = hit.cue.value.split()
    stated = sentence.line[hit.start : hit.end]
    yield from _within(sentence, hit, column, stated, int(least), int(most))


def _within(
    sentence: Sentence, hit: Hit, column: str, stated: Value, least: float, most: float
) -> Iterator[Claim]:
    owner = _owner(sentence, hit)
    if owner is None or sentence.is_denied(hit.start):
        return
    attribute = _attribute(sentence, owner, column)
    # A player fouls out at some moment, and the count is still the game's.
    is_whole = _is_of_the_whole_game(sentence, hit, any_moment=stated == "fouled out")
    found = measure(sentence.game, owner, attribute) if is_whole else None
    truth = found and (stated if least <= found.value <= most else found.value)
    yield sentence.claim(hit.span, owner, attribute, stated, truth)


def _versus(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    game, owner = sentence.game, _owner(sentence, hit)
    rival = sentence.outline.names[hit.groups["rival"][0]].entity
    if not owner or not rival or owner == rival or sentence.is_denied(hit.start):
        return
    is_a_team = bool(team_named(game, owner))
    # "More rebounds than the Magic" is among the teams' own cues.
    if is_a_team != bool(team_named(game, rival)) or (
        is_a_team and hit.cue.value.isalpha() and hit.cue.value != "times"
    ):
        return
    stated = sentence.written(*hit.span)
    attribute = _attribute(sentence, owner, "REB" if "rebound" in stated else _column(hit))
    ours, theirs = (measure(game, each, attribute) for each in (owner, rival))
    truth = None
    if ours and theirs and _is_of_the_whole_game(sentence, hit):
        holds = _compares_so(sentence, hit, ours.value, theirs.value)
        truth = stated if holds else f"{ours.value} against {theirs.value}"
    attribute += "_EDGE" if is_a_team else f"_VERSUS+{rival}"
    yield sentence.claim(hit.span, owner, attribute, stated, truth)


def _compares_so(sentence: Sentence, hit: Hit, ours: int, theirs: int) -> bool:
    relation = hit.cue.value
    if relation in ("more", "fewer", "1"):
        return relation == ("more" if ours > theirs else "fewer" if ours < theirs else "1")
    times = sentence.outline.numbers[hit.start].value if relation == "times" else float(relation)
    return abs(ours - (times or 0) * theirs) <= _LEEWAY * (times or 0) * theirs


def _is_of_the_whole_game(sentence: Sentence, hit: Hit, any_moment: bool = False) -> bool:
    """Idioms are as often said of a stretch ("scoreless until the third"), so any sign will do."""
    if sentence.is_elsewhere(hit.start, hit.reach):
        return False
    is_plain = ends_plainly(sentence.line, hit.reach) and not may_be_a_part(sentence, hit.start)
    return any_moment or is_plain


def _owner(sentence: Sentence, hit: Hit) -> str | None:
    if "player" in hit.groups:
        return sentence.outline.names[hit.groups["player"][0]].entity
    subject = sentence.subject_before(hit.start)
    return subject.parties[0].entity if subject and len(subject.parties) == 1 else None


def _attribute(sentence: Sentence, owner: str, column: str) -> str:
    if team_named(sentence.game, owner):
        return "TEAM-TOV" if column == "TO" else f"TEAM-{column}"
    return f"PLAYER-{column}"


def _column(hit: Hit) -> str:
    return _COLUMNS[hit.groups["noun"][1].removesuffix("s")] if "noun" in hit.groups else "PTS"


def _shot(sentence: Sentence, hit: Hit) -> str | None:
    if "shots" not in hit.groups:
        return None
    words = hit.groups["shots"][1]
    # In "at the line, he made all eight attempts" the kind was named before.
    if not _ANY_KIND.search(words) and _ANY_KIND.search(sentence.line, 0, hit.start):
        return None
    return "FG3" if _THREES.search(words) else "FT" if _FREE_THROWS.search(words) else "FG"


JUDGES: dict[str, Judge] = {
    "none": _none,
    "rate": _rate,
    "tries": _tries,
    "bound": _bound,
    "range": _range,
    "versus": _versus,
}
