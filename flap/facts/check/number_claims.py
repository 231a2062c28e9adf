"""Judges the numbers that the statements read, and those that they leave unsettled."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from flap.facts.check.number_doubts import ANOTHER_GAME, bear_witness, weighed
from flap.facts.check.number_verdicts import count, judged, stated_value, unsettled
from flap.facts.check.paired_numbers import pair_claims
from flap.facts.check.periods import period_around, periods
from flap.facts.check.second_readings import Said, best_readings
from flap.facts.check.sentence import Sentence
from flap.facts.check.strangers import stranger_claims
from flap.facts.check.wording import stat_line
from flap.facts.extract.actors import NOBODY, Actor, Party
from flap.facts.extract.outline import Number
from flap.facts.extract.owners import owners_of_each
from flap.facts.extract.readings import Reading
from flap.facts.extract.scope import ELSEWHERE, GAME, scopes
from flap.facts.extract.statements import statement_of
from flap.facts.measures import player_named, with_part
from flap.facts.verdicts import Claim, doubted

# With these words before or after it, a number is no total: it is a gap, a play or a milestone.
_NO_TOTAL_AFTER = re.compile(
    r" (?:(?:lead|deficit|gap|margin|advantage)(?: \w+){0,3} to(?: as \w+ as)?|(?:up|down) by"
    r"|(?<=^ )(?:down|up)|tied?(?: the game)? at|crack\w+|reach\w*|surpass\w+|eclips\w+|topp\w+"
    r"|(?:first|only) \w+ to \w+|assist\w+ on(?: \w+)?|started out \w+"
    r"|pass(?:ed|es|ing)|(?:sat|sit\w*|rest\w*|benched|scoreless|delayed)(?: out)?(?: for)?"
    r"|played over|nba leading)(?: just| only)? $"
)
_NO_TOTAL_BEFORE = re.compile(
    r"# (?:point (?:field goal|shot|bucket|basket|jumper|attempt)|(?:- )?# punch|point game ,"
    r"|minutes (?:less|more|fewer)|points? allowed"
    r"|(?:\w+ )?of which|percent (?:from inside|on # point)|of his # three)|# point in the "
)
# After these words, a number is one that wasn't reached.
_NOT_REACHED = re.compile(
    r" (?:(?:shy|short) of|away from|(?:not|n't|never|fail\w+ to|unable to|without)(?: even)?"
    r" (?:scor|record|reach|get|got|ha[vd]|mak|made|hit|grab|commit|regist|tall|post|manag)\w*)"
    r"(?: a| even)? $"
)
_A_MOMENT = re.compile(
    r" (?:(?:seconds?|minutes?|\d+:\d+) (?:left|remaining|to go(?! along))|to tie the game"
    r"|possession|midway) "
)
_TOGETHER = re.compile(r" (?:combin\w+|together|between them|collectively) ")
_UNIT = re.compile(
    r" (?<!off the )(?<!other )(?:(?P<BENCH>bench|reserves|second unit)"
    r"|(?P<STARTERS>starters|starting (?:#|unit|lineup))) "
)
_UNIT_HAD = re.compile(
    r"(?:\w+ly |also )?(?:combined (?:for|to \w+)|scored|had|added|contributed|provided|totaled"
    r"|managed|produced|chipped in(?: with)?|accounted for|finished with|put up) (?:just |only )?"
)
_FROM_UNIT = re.compile(
    r" (?:from|out of|off) (?:the|their|its) (?P<BENCH>bench|reserves) (?!from)"
)
_AVERAGES = re.compile(r" (?:averag\w+|per|games|contests|outings|<other>) ")
_ONE_EACH = re.compile(r" (pair|trio) of $")
_THE_TWO = re.compile(r" (?:the (?:duo|pair|tandem|trio|#)|they) ")
_COMBINED_WITH = re.compile(r"(?:combined|teamed up) with (?=<player> (?:for|to) )")


def number_claims(sentence: Sentence) -> Iterator[Claim]:
    found = sentence.readings
    if not found:
        return
    said = []
    owners = owners_of_each(sentence.cast, found)
    in_scope = scopes(sentence.line, found, sentence.weekday)
    for reading, parties, scope in zip(found, owners, in_scope, strict=True):
        if reading.kind == "sides":
            yield from pair_claims(sentence, reading, parties)
            continue
        if parties == (NOBODY,) and (each := _ONE_EACH.search(sentence.line, 0, reading.start)):
            size = 2 if each[1] == "pair" else 3
            lists = (a.parties for a in sentence.cast.actors if len(a.parties) == size)
            parties = next(lists, parties)
        for index, (statistic, number) in enumerate(reading.values):
            for party in (parties[index],) if reading.kind == "versus" else parties:
                claim = _claim(sentence, reading, number, party, statistic, scope)
                said.append(Said(claim, reading))
    claims = best_readings(sentence, said)
    if count(claims, "contradicted"):
        claims = list(weighed(sentence, claims))
    yield from _with_odd_ones_out(sentence, said, claims)
    if any(claim.entity is None for claim in claims):
        yield from stranger_claims(sentence, claims)


def _with_odd_ones_out(
    sentence: Sentence, said: Sequence[Said], claims: list[Claim]
) -> list[Claim]:
    """A line that seemed another game's is this one's if it is true of it, but for one number."""
    passed_over = [
        each for each in said if each.claim.verdict == "unverifiable" and each.claim.entity
    ]
    if len(passed_over) < 2 or _AVERAGES.search(sentence.line) or any(periods(sentence)):
        return claims
    odd = {}
    for _, line in groupby(passed_over, lambda each: stat_line(sentence, each.reading)):
        as_tonight = [judged(sentence.game, each.claim) for each in line]
        wrong = [claim for claim in as_tonight if claim.verdict == "contradicted"]
        if len(wrong) == 1 and bear_witness(as_tonight):
            odd[unsettled(wrong[0])] = doubted(wrong[0], ANOTHER_GAME)
    return [odd.get(claim, claim) for claim in claims]


def _claim(
    sentence: Sentence, reading: Reading, number: Number, party: Party, statistic: str, scope: str
) -> Claim:
    _, _, attribute, is_settled = statement_of(number, party, statistic, scope)
    entity = party.entity
    if scope == GAME and (group := _group(sentence, reading, party, statistic)):
        (entity, attribute), is_settled = group, True
    elif scope == ELSEWHERE and attribute == "TEAM-PTS":
        period = period_around(sentence, reading.start, reading.end)
        is_own = (
            sentence.subject_before(reading.start)
            and " by " not in sentence.line[max(0, reading.start - 10) : reading.start]
        )
        if period and period.part and is_own:
            attribute = with_part(attribute, period.part)
            is_settled = not sentence.counts_other_games(reading.start, reading.end)
    span = number.span(sentence.starts, sentence.ends)
    claim = Claim(*span, entity, attribute, stated_value(sentence, number), "unverifiable", None)
    if not is_settled or _NOT_REACHED.search(sentence.line, 0, reading.start):
        return claim
    claim = judged(sentence.game, claim)
    is_doubtful = claim.verdict == "contradicted" and _may_be_no_total(sentence, reading, claim)
    return unsettled(claim) if is_doubtful else claim


def _may_be_no_total(sentence: Sentence, reading: Reading, claim: Claim) -> bool:
    line = sentence.line
    if reading.kind == "record":
        return line.startswith((" at ", " outside ", " away "), reading.end)
    first, last = sentence.clause(reading.start, reading.end)
    is_a_sum = "+" in claim.attribute
    return bool(
        _NO_TOTAL_AFTER.search(line, 0, reading.start)
        or _NO_TOTAL_BEFORE.match(line, reading.start)
        or _A_MOMENT.search(line, 0 if "-FT" in claim.attribute else first, last)
        or (is_a_sum and (reading.kind != "plain" or any(periods(sentence))))
        or sentence.is_elsewhere(reading.start, reading.end)
    )


def _group(
    sentence: Sentence, reading: Reading, party: Party, statistic: str
) -> tuple[str, str] | None:
    """The entity and the attribute of a number that several players have together."""
    line = sentence.line
    if reading.kind != "plain" or "PCT" in statistic or (party.entity and not party.is_team):
        return None
    if party.is_team:
        unit = _FROM_UNIT.match(line, reading.end)
        return (party.entity, f"TEAM-{statistic}_BENCH") if unit and party.entity else None
    subject = sentence.subject_before(reading.start)
    if names := _summed_players(sentence, subject, reading):
        return names[0], "+".join([f"PLAYER-{statistic}", *names[1:]])
    unit = _UNIT.search(line, sentence.clause(reading.start, reading.end)[0], reading.start)
    is_total = unit and (had := _UNIT_HAD.match(line, unit.end())) and had.end() <= reading.start
    if not is_total or "<player>" in line[: reading.start]:
        unit = _FROM_UNIT.match(line, reading.end)
    teams = [a for a in sentence.cast.actors if a.is_team and a.start < reading.start]
    team = teams[0].parties[0].entity if len(teams) == 1 else None
    if not teams and line.startswith(
        (" the bench ", " their ", " the starters ", " the reserves ")
    ):
        team = sentence.cast.team.entity
    if unit and team and unit.lastgroup:
        return team, with_part(f"TEAM-{statistic.replace('TO', 'TOV')}", unit.lastgroup)
    return None


def _summed_players(sentence: Sentence, subject: Actor | None, reading: Reading) -> list[str]:
    line = sentence.line
    if subject is None or not _TOGETHER.search(line, 0, reading.end + 14):
        return []
    players = sentence.players_of(subject)
    if partner := _COMBINED_WITH.match(line, subject.end):
        players += sentence.players_of(sentence.actor_at(partner.end()))
    elif subject.parties == (NOBODY,) and _THE_TWO.match(line, max(0, subject.start - 5)):
        lists = [a for a in sentence.cast.actors if len(a.parties) > 1 and a.start < subject.start]
        parties = lists[-1].parties if lists else sentence.cast.listed
        found = [player_named(sentence.game, party.entity) for party in parties]
        players = [player for player in found if player and all(found)]
    return [player.name for player in players] if len(players) > 1 else []
