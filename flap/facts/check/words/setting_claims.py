"""Judges what words claim of where and when the game was. `team_cues.py` has the words."""

from collections.abc import Iterator

from flap.facts.arenas import arena_key, expected_arena, known_arenas
from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import Judge, is_elsewhere, is_loosely_tied, team_meant
from flap.facts.extract.scope import WEEKDAYS
from flap.facts.measures import (
    team_named,
    venue_of,
)
from flap.facts.names import NBA_TEAMS
from flap.facts.verdicts import Claim
from flap.games.game import Team

_LONGEST_ARENA = 8


def _venue(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    team = team_meant(sentence, hit)
    # A team that fails to win before its home crowd is still at home.
    is_kept = sentence.line.endswith(" front of their ", 0, hit.start)
    if team is None or (sentence.is_denied(hit.start) and not is_kept):
        return
    truth = None if is_elsewhere(sentence, hit) else venue_of(sentence.game, team)
    if truth == hit.cue.value or not is_loosely_tied(sentence, hit):
        yield sentence.claim(hit.span, team.name, "TEAM-VENUE", hit.cue.value, truth)


def _city(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    name, home = sentence.outline.names[hit.start], sentence.game.home
    team = team_named(sentence.game, name.entity)
    if team and name.form == "city" and sentence.is_opening and not is_elsewhere(sentence, hit):
        truth = home.city if home.city and venue_of(sentence.game, home) else None
        truth = team.city if truth and _is_same_city(team, home) else truth
        yield sentence.claim(hit.span, home.name, "GAME-CITY", team.city, truth)


def _is_same_city(one: Team, other: Team) -> bool:
    return one.city == other.city or one.city in NBA_TEAMS.get(other.name, [()])[0]


def _arena(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    line = sentence.line
    start = hit.end + (len(" the ") if line.startswith(" the ", hit.end) else 1)
    key, end = "", start - 1
    names = sentence.outline.names
    for word in line[start:].split(" ", _LONGEST_ARENA)[:_LONGEST_ARENA]:
        number = sentence.outline.numbers.get(end + 1)
        if end + 1 in names:
            word_as_written = sentence.written(end + 1, end + 2)
        else:
            word_as_written = str(number.value) if number else word
        key += arena_key(word_as_written)
        end += len(word) + 1
        own = sentence.game.arena
        if stated := own if own and arena_key(own) == key else known_arenas().get(key):
            is_here = not is_elsewhere(sentence, hit)
            truth = expected_arena(sentence.game, stated) if is_here else None
            yield sentence.claim((start, end), sentence.game.home.name, "GAME-ARENA", stated, truth)
            return


def _day(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A later weekday is the game's if it is the true one, or repeats the opening's."""
    stated, day = sentence.line[hit.start : hit.end], sentence.game.day
    true = WEEKDAYS[day.weekday()] if day else None
    is_here = hit.cue.value == "game" or (
        stated in (true, sentence.stated_day) and not is_elsewhere(sentence, hit)
    )
    truth = true.title() if true and is_here and not sentence.is_future(hit.start) else None
    yield sentence.claim(hit.span, None, "GAME-DAY", stated.title(), truth)


JUDGES: dict[str, Judge] = {
    "venue": _venue,
    "city": _city,
    "arena": _arena,
    "day": _day,
}
