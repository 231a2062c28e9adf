"""Tells a number that is surely wrong from one that may only have been misread."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flap.facts.check.number_verdicts import SHOT, count, judged
from flap.facts.check.periods import period_around, periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.wording import (
    ends_plainly,
    is_clearly_about,
    may_be_a_part,
    may_be_another_game,
    starts_plainly,
    stat_line,
)
from flap.facts.extract.readings import Reading
from flap.facts.measures import (
    DOUBLE_COLUMNS,
    DOUBLE_FIGURES,
    UNITS,
    opponent,
    player_named,
    split_part,
    team_named,
)
from flap.facts.verdicts import Claim, doubted

A_PART = "It may cover only a part of the game."
ANOTHER_GAME = "It may be about another game."
ANOTHER_OWNER = "It may be said of someone else."
ANOTHER_MEANING = "The wording may mean something else."
_WRONG_NOUN = "The number may be right, and count something else."
_TWICE = "The sentence gives the true number too, so this one may count something else."

_LONGEST_SERIES = 7
_PLAY_OFF_MONTHS = (4, 5, 6)
_DEFENDED = re.compile(
    r" (?:(?<!was )(?<!were )forc\w+|(?:h[eo]ld|limit)\w* (?:the )?(?:<team>|them) to"
    r"|(?:<team>|them|visitors|hosts) into) [^#,]*$"
)
# With another verb, a team's turnovers may be those that it forced.
_WHOSE_TURNOVERS = re.compile(r" (?:commit\w*|had|with|over|forc\w+|into|[,(]|and) (?:\w+ ){0,2}$")
_LETS_THEM = re.compile(r" (?:allow|let|watch|saw|see)\w* [^,#]*$")
# These words say that shots went in, or whose turnovers they were.
_NO_OTHER_READING = re.compile(
    r" (?:(?:hit|ma[dk]|s[ai]nk|drain|bur[iy]|nail|convert|connect|knock|drill|includ|commit)\w*"
    r"|assists to|<team> into) (?:\w+ ){0,3}$"
)
_FROM_HIM = re.compile(r" (?:from|by) (?:\w+ ){0,2}(?=<player> )")
ONE_END = re.compile(r" (?:offensive|defensive) ")
_PERIOD_ENDS = re.compile(r" (?:\) )?(?:, )?(?:(?:lead|advantage|edge|margin) )?(?:\w+ )?(?:the )?")


def weighed(sentence: Sentence, claims: Sequence[Claim]) -> Iterator[Claim]:
    """The claims of a sentence's counts, with each contradiction sure, doubtful or withdrawn."""
    readings = {
        number.span(sentence.starts, sentence.ends)[0]: reading
        for reading in sentence.readings
        for _, number in reading.values
    }
    for claim in claims:
        if claim.verdict != "contradicted" or claim.start not in readings:
            yield claim
            continue
        reading = readings[claim.start]
        line = stat_line(sentence, reading)
        own = [each for each in claims if each.entity == claim.entity]
        listed = [each for each in own if readings.get(each.start) in line]
        doubt = _doubt(sentence, claim, line, listed, own)
        is_alone = len(reading.values) == 1
        other = _true_neighbour(sentence, claim, reading.start, bool(doubt)) if is_alone else None
        yield other or doubted(claim, doubt)


def _doubt(
    sentence: Sentence,
    claim: Claim,
    line: Sequence[Reading],
    listed: Sequence[Claim],
    own: Sequence[Claim],
) -> str:
    start, end = line[0].start, line[-1].end
    if any(each.verdict == "supported" and each.attribute == claim.attribute for each in own):
        return _TWICE
    if _may_have_the_wrong_noun(sentence, claim, line, listed):
        return _WRONG_NOUN
    if line[0].kind == "record":
        return _record_doubt(sentence, listed)
    if bear_witness(listed):
        return ""
    if _may_be_dealt_out_otherwise(sentence, claim, line):
        return ANOTHER_OWNER
    if not (bear_witness(own) or _has_a_clear_owner(sentence, claim, start, end)):
        return ANOTHER_OWNER
    is_a_score_line = len(sentence.line.split()) < 10 and sentence.line.endswith("> ", 0, start)
    if not (starts_plainly(sentence.line, start) or is_a_score_line):
        return ANOTHER_MEANING
    if claim.attribute == "TEAM-TOV" and not _WHOSE_TURNOVERS.search(sentence.line, 0, start):
        return ANOTHER_OWNER
    if may_be_another_game(sentence, start):
        return ANOTHER_GAME
    return _part_doubt(sentence, claim, listed, start, end)


def _part_doubt(
    sentence: Sentence, claim: Claim, listed: Sequence[Claim], start: int, end: int
) -> str:
    if split_part(claim.attribute)[1] not in ("", *UNITS):
        return "" if has_one_period(sentence, start, end) else A_PART
    if not ends_plainly(sentence.line, end):
        return A_PART if _is_lower(claim) else ANOTHER_MEANING
    # Shots have percentages of any size in a part of the game, but counts are lower.
    if (_is_lower(claim) or "_PCT" in claim.attribute) and may_be_a_part(sentence, start):
        return A_PART
    shots = [each for each in listed if SHOT.search(each.attribute) and _is_lower(each, by=3)]
    is_tiny = claim.attribute.startswith("TEAM-") and _is_lower(claim, by=max(10, int(claim.value)))
    return A_PART if len(shots) > 1 or is_tiny else ""


def _may_have_the_wrong_noun(
    sentence: Sentence, claim: Claim, line: Sequence[Reading], listed: Sequence[Claim]
) -> bool:
    """A noun that comes twice, that is left out, or that spoils a true double-double."""
    if sum(each.attribute == claim.attribute for each in listed) > 1:
        return True
    earlier = {each.values[0][0] for each in sentence.readings if each.start < line[0].start}
    if line[0].end == line[0].start + 1 and earlier and line[0].values[0][0] not in earlier:
        return True
    player = player_named(sentence.game, claim.entity)
    if (
        not player
        or " double double " not in sentence.line
        or claim.attribute not in DOUBLE_COLUMNS
    ):
        return False
    unsaid = set(DOUBLE_COLUMNS).difference(each.attribute for each in listed)
    return float(claim.value) >= DOUBLE_FIGURES and claim.value in map(player.stats.get, unsaid)


def bear_witness(claims: Sequence[Claim]) -> bool:
    """Whether enough of these numbers are true to show that they were read rightly."""
    true = [float(each.value) for each in claims if each.verdict == "supported"]
    is_telling = len(true) > 1 or max(true, default=0) >= 10
    return is_telling and len(true) >= count(claims, "contradicted")


def _may_be_dealt_out_otherwise(sentence: Sentence, claim: Claim, line: Sequence[Reading]) -> bool:
    """A sum over players who aren't just listed, or "14 assists and 13 rebounds, respectively"."""
    if "+" in claim.attribute:
        subject = sentence.subject_before(line[0].start)
        is_listed = subject and subject.start in sentence.outline.names
        return not is_listed or bool(SHOT.search(claim.attribute.partition("+")[0]))
    statistics = [reading.values[0][0] for reading in line]
    return " respectively " in sentence.line[line[-1].end :] and len(set(statistics)) == len(line)


def _is_lower(claim: Claim, by: int = 1) -> bool:
    return isinstance(claim.expected, int | float) and float(claim.value) + by <= claim.expected


def _record_doubt(sentence: Sentence, record: Sequence[Claim]) -> str:
    day = sentence.game.day
    games = sum(float(each.expected or 0) for each in record)
    if games <= _LONGEST_SERIES and day and day.month in _PLAY_OFF_MONTHS:
        return "In the play-offs, a table's record may be that of the series."
    is_far = all(abs(float(each.value) - float(each.expected or 0)) > 10 for each in record)
    return ANOTHER_MEANING if is_far else ""


def _has_a_clear_owner(sentence: Sentence, claim: Claim, start: int, end: int) -> bool:
    if follows := _FROM_HIM.match(sentence.line, end):
        return sentence.outline.names[follows.end()].entity == claim.entity
    team = team_named(sentence.game, claim.entity)
    if team and (defended := _DEFENDED.search(sentence.line, 0, start)):
        verb = start - len(defended[0])
        return is_clearly_about(sentence, opponent(sentence.game, team).name, verb)
    if team and _LETS_THEM.search(sentence.line, 0, start):
        return False
    return is_clearly_about(sentence, claim.entity, start)


def has_one_period(sentence: Sentence, start: int, end: int) -> bool:
    """Whether the period stands right beside the numbers, and nothing narrows it."""
    period = period_around(sentence, start, end)
    if period is None or any(each.part is None for each in periods(sentence)):
        return False
    if period.start < start:
        return ends_plainly(sentence.line, end)
    return bool(_PERIOD_ENDS.fullmatch(sentence.line, end, period.start))


def _true_neighbour(
    sentence: Sentence, claim: Claim, place: int, is_doubtful: bool
) -> Claim | None:
    """The claim as that of a related value that makes it true, where the words leave room."""
    attribute, team = claim.attribute, team_named(sentence.game, claim.entity)
    others = []
    if attribute.endswith("-REB") and ONE_END.search(sentence.line):
        others += [replace(claim, attribute=attribute.replace("-", f"-{end}")) for end in "OD"]
    is_explicit = _NO_OTHER_READING.search(sentence.line, 0, place)
    if SHOT.search(attribute) and attribute[-1] == "M" and not is_explicit:
        others.append(replace(claim, attribute=f"{attribute[:-1]}A"))
    if is_doubtful and team:
        others.append(replace(claim, attribute=f"{attribute}_MARGIN"))
    if is_doubtful and team and attribute == "TEAM-TOV" and not is_explicit:
        others.append(replace(claim, entity=opponent(sentence.game, team).name))
    judgements = (judged(sentence.game, other) for other in others)
    return next((each for each in judgements if each.verdict == "supported"), None)
