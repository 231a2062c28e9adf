"""Judges what words claim of the teams. `team_cues.py` has the words."""

import re
from collections.abc import Iterator

from flap.facts.check.number_doubts import ONE_END
from flap.facts.check.paired_numbers import pair_part, unit_before
from flap.facts.check.periods import period_around, period_of
from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import (
    Judge,
    is_elsewhere,
    is_loosely_tied,
    is_of_a_part,
    team_meant,
)
from flap.facts.extract.actors import Actor
from flap.facts.measures import (
    Measure,
    both_sides,
    measure,
    opponent,
    with_part,
)
from flap.facts.verdicts import Claim
from flap.games.game import Team

_OBJECT = re.compile(r" (?:by )?(?:the )?(?:host |visiting )?(?=<team> )")
_AFTER_THE_VERB = re.compile(r"(?: by)?(?: the)?(?: <team>| them)?(?: \( # - # \))?")
_ANOTHER_SHOT = re.compile(r" (?:three|arc|deep|range|line|stripe|free) ")
_SCORED = re.compile(r"(?:scored|managed|had|put up|mustered|posted) (?:just |only )?")


def _result(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    team = team_meant(sentence, hit)
    if team is None or sentence.is_denied(hit.start) or is_of_a_part(sentence, hit):
        return
    truth = None if is_elsewhere(sentence, hit) else _outcome(sentence, team)
    if truth == hit.cue.value or not is_loosely_tied(sentence, hit):
        yield from _between_teams(sentence, hit, team, "TEAM-RESULT", hit.cue.value, truth)


def _outcome(sentence: Sentence, team: Team) -> str | None:
    sides = both_sides(sentence.game, team, "TEAM-PTS")
    return _compare(sides[0].value, sides[1].value, ("won", "tied", "lost")) if sides else None


def _edge(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    statistic, side = hit.cue.value.split()
    subject, team = sentence.subject_before(hit.start), sentence.team_at(hit.start)
    if team is None or subject is None or not subject.is_team or sentence.is_denied(hit.start):
        return
    part = None if is_elsewhere(sentence, hit) else _compared_part(sentence, hit, statistic)
    attribute = with_part(f"TEAM-{statistic}", part or "")
    sides = None if part is None else both_sides(sentence.game, team, attribute)
    truth = sides and _compare(sides[0].value, sides[1].value, ("more", "level", "less"))
    if truth == "level" and "PCT" in statistic:  # Rounding may hide the gap.
        truth = None
    is_reversed = sides and part and truth != side and _states(sentence, sides)
    if is_reversed and (swapped := _swapped_names(sentence, hit, subject)):
        yield from swapped
    elif truth == side or not is_loosely_tied(sentence, hit):
        yield from _between_teams(sentence, hit, team, f"{attribute}_EDGE", side, truth)


def _states(sentence: Sentence, sides: tuple[Measure, Measure]) -> bool:
    values = {side.value for side in sides}
    pairs = ({number.value for _, number in reading.values} for reading in sentence.readings)
    return len(values) == 2 and any(pair == values for pair in pairs)


def _swapped_names(sentence: Sentence, hit: Hit, subject: Actor) -> list[Claim]:
    """Where a period's score is right but for its direction, the two names have changed places."""
    found, names = _OBJECT.match(sentence.line, hit.end), sentence.outline.names
    if not found or subject.start not in names:
        return []
    one, other = names[subject.start].entity, names[found.end()].entity
    if not one or not other or one == other:
        return []
    return [
        sentence.claim((place, place + 1), true, "TEAM-NAME", stated, true)
        for place, stated, true in ((subject.start, one, other), (found.end(), other, one))
    ]


def _compared_part(sentence: Sentence, hit: Hit, statistic: str) -> str | None:
    last = sentence.clause(*hit.span)[1]
    for reading in sentence.readings:
        is_ours = reading.kind == "sides" and reading.values[0][0] == statistic
        if is_ours and (hit.end <= reading.start <= last + 2 or 0 < hit.start - reading.end < 15):
            return pair_part(sentence, reading)
    after = _AFTER_THE_VERB.match(sentence.line, hit.end)
    gap = sentence.line.find(" by # ", hit.end, last)
    end = gap + len(" by #") if gap >= 0 else after.end() if after else hit.end
    period = period_around(sentence, hit.start, hit.end if "period" in hit.groups else end)
    if hit.cue.kind == "lead":
        return period.part if period and period.so_far else None
    if unit_before(sentence, hit.start) or _ANOTHER_SHOT.search(sentence.line, hit.end, last):
        return None
    if statistic == "PTS":
        return period.part if period else None
    return None if period or ONE_END.search(sentence.line) else ""


def _between_teams(
    sentence: Sentence, hit: Hit, team: Team, attribute: str, value: str, truth: str | None
) -> Iterator[Claim]:
    """The comparison. Where a team meets itself, one of its two names is the mistake."""
    names = sentence.outline.names
    found = _OBJECT.match(sentence.line, hit.end)
    subject = sentence.subject_before(hit.start)
    if truth and found and subject and names[found.end()].entity == team.name:
        if subject.start not in names or not subject.is_team:  # "They" were the other team.
            return
        other = opponent(sentence.game, team).name
        place = found.end() if truth == value else subject.start
        yield sentence.claim((place, place + 1), other, "TEAM-NAME", team.name, other)
    else:
        yield sentence.claim(hit.span, team.name, attribute, value, truth)


def _margin(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    statistic, kind = hit.cue.value.split()
    value = sentence.outline.numbers[hit.start].value
    if value is None:
        return
    period = period_around(sentence, *hit.span)
    part: str | None = ""
    if kind == "so_far":
        part = period.part if period and period.so_far else None
    elif kind == "stretch":
        period = period_of(sentence, *hit.span) if statistic == "PTS" else period
        part = period.part if period else None if statistic == "PTS" else ""
        part = None if unit_before(sentence, hit.start) else part
    elif period and period.part != "OT" and " by " in sentence.line[hit.start - 10 : hit.start]:
        part = period.part
    if statistic == "REB" and ONE_END.search(sentence.line):
        part = None
    subject = sentence.subject_before(hit.start)
    if is_elsewhere(sentence, hit) or (kind == "stretch" and subject and not subject.is_team):
        part = None
    team = sentence.team_at(hit.start) or sentence.game.home
    attribute = with_part(f"TEAM-{statistic}", part or "") + "_MARGIN"
    truth = None if part is None else measure(sentence.game, team.name, attribute)
    yield sentence.claim(hit.span, team.name, attribute, value, truth.value if truth else None)


def _scorers(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    value, game = sentence.outline.numbers[hit.start].value, sentence.game
    if value is None:
        return
    attribute = with_part("TEAM-DOUBLE_FIGURES", hit.cue.value.replace("all", ""))
    named = team_meant(sentence, hit)
    teams = [named] if named else [game.home, game.visitor]
    is_partial = re.search(r" (?:bench|reserves?|half|both|combined|other) ", sentence.line)
    truths = {
        team.name: found.value
        for team in teams
        if not (is_partial or is_elsewhere(sentence, hit))
        and (found := measure(game, team.name, attribute))
    }
    fitting = next((name for name, truth in truths.items() if truth == value), None)
    entity = named.name if named else fitting or sentence.cast.team.entity
    yield sentence.claim(hit.span, entity, attribute, value, truths.get(entity or ""))


def _opponent(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    if sentence.is_future(hit.start):
        team, written = sentence.team_at(hit.start), sentence.written(*hit.span)
        yield sentence.claim(
            hit.span, team.name if team else None, "TEAM-NEXT_OPPONENT", written, None
        )


def _mood(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """Only a team that has just lost can bounce back."""
    subject, team = sentence.subject_before(hit.start), sentence.team_at(hit.start)
    if team and subject and subject.is_team and subject.start in sentence.outline.names:
        yield sentence.claim(
            hit.span, team.name, "TEAM-RESULT", hit.cue.value, _outcome(sentence, team)
        )


def _record(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A record improves only with a win."""
    team = sentence.team_at(hit.start)
    if team and not is_elsewhere(sentence, hit):
        truth = _outcome(sentence, team)
        yield sentence.claim(hit.span, team.name, "TEAM-RESULT", hit.cue.value, truth)


def _fate(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """An effort that "wasn't enough" is the loser's, if the sentence is about one team."""
    teams = {sentence.cast.team_of(a.parties[0]).entity for a in sentence.cast.actors}
    team = sentence.team_at(hit.start)
    if team and len(teams) == 1 and not is_elsewhere(sentence, hit):
        truth = _outcome(sentence, team)
        yield sentence.claim(hit.span, team.name, "TEAM-RESULT", hit.cue.value, truth)


def _key(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A statistic that was the key for the winner is one that it led in."""
    team, attribute = team_meant(sentence, hit), f"TEAM-{hit.cue.value}"
    sides = team and both_sides(sentence.game, team, attribute)
    if team and sides and _outcome(sentence, team) == "won" and not is_elsewhere(sentence, hit):
        truth = _compare(sides[0].value, sides[1].value, ("more", "level", "less"))
        yield sentence.claim(hit.span, team.name, f"{attribute}_EDGE", "more", truth)


def _own(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    value, team = sentence.outline.numbers[hit.start].value, sentence.team_at(hit.start)
    subject = sentence.subject_before(hit.start)
    if team and value is not None and subject and subject.is_team:
        is_whole = not (is_elsewhere(sentence, hit) or period_around(sentence, *hit.span))
        truth = measure(sentence.game, team.name, hit.cue.value) if is_whole else None
        yield sentence.claim(hit.span, team.name, hit.cue.value, value, truth and truth.value)


def _half(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    value, subject = sentence.outline.numbers[hit.start].value, sentence.subject_before(hit.start)
    period = period_around(sentence, *hit.span)
    if value is not None and subject and subject.is_team and period and period.part:
        team, attribute = subject.parties[0].entity, f"TEAM-PTS_{period.part}"
        is_ours = _SCORED.fullmatch(sentence.line, subject.end, hit.start)
        is_settled = is_ours and not is_elsewhere(sentence, hit)
        truth = measure(sentence.game, team, attribute) if is_settled else None
        yield sentence.claim(hit.span, team, attribute, value, truth and truth.value)


def _streak(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    value, subject = sentence.outline.numbers[hit.start].value, sentence.subject_before(hit.start)
    if value is not None:
        party = subject.parties[0] if subject else sentence.cast.team
        attribute = "TEAM-STREAK" if party.is_team else "PLAYER-STREAK"
        yield sentence.claim(hit.span, party.entity, attribute, value, None)


def _compare(ours: int, theirs: int, words: tuple[str, str, str]) -> str:
    return words[0 if ours > theirs else 1 if ours == theirs else 2]


JUDGES: dict[str, Judge] = {
    "result": _result,
    "edge": _edge,
    "lead": _edge,
    "margin": _margin,
    "scorers": _scorers,
    "opponent": _opponent,
    "mood": _mood,
    "record": _record,
    "fate": _fate,
    "key": _key,
    "half": _half,
    "own": _own,
    "streak": _streak,
}
