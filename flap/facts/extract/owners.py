"""Whose number it is. Only the text and the rosters decide, never the table's values."""

import re
from collections.abc import Iterator, Sequence

from flap.facts.extract.actors import NO_TEAM, NOBODY, Actor, Cast, Party
from flap.facts.extract.readings import Reading

# Numbers joined by one of these have the same owner: "20 points (8-15 FG), 9 boards and a steal".
_STAT_LINE_JOINTS = frozenset(
    f" {joint} " for joint in (",", "and", ", and", "(", ") ,", ") and", "on", "in", ", in")
)
_POSSESSION = re.compile(r"(?:'s? |\( )(?:(?:\w+ high|just|only) )?")
_EACH = re.compile(r" (?:each|apiece|a piece|both|all|pair of|matching|identical|tied) ")
_TOGETHER = re.compile(r" (?:combin\w+|(?<!put )(?<!ing )together|between them|collectively) ")
# "got 20 points and 9 rebounds from Ames", "a 40-point night by the bench"
_OWNER_FOLLOWS = re.compile(
    r"(?: (?:,|and|#|points?|rebounds?|assists?|steals|blocks|boards|double|triple|effort|outing"
    r"|performance|night|outburst|contribution|apiece|each|off the bench|efforts|game))*"
    r" (?:from|by|out of) (?!the f|the line|beyond|behind|three|deep|long|down|distance)"
    r"(?:[^ #,<]+ ){0,4}?(?:<team> (?:'s? )?)?(?:(?P<player><player>)|bench|reserves|starters)"
)
# A team that does these has its opponent's numbers after it.
_DEFENDS = re.compile(
    r" (?<!was )(?<!were )(?<!being )(?:h[eo]ld(?:ing)?(?! (?:an?(?! (?:\w+ )?<)|on|off) )"
    r"|limit(?:ed|ing)?(?! themselves)"
    r"|allow(?:ed|ing)?|forc(?:ed?|ing)|let(?:ting)?(?! fly)|surrender\w+|conced\w+"
    r"|caus\w+|elicit\w+"
    r"|induc\w+"
    r"|g[ai]v\w+ up(?! (?:\w+ ){0,2}# turnovers)) "
)
_ATTACKS_AGAIN = re.compile(
    r" (?:while|but|and|,) (?:also )?(?:\w+ing|\w+ed|shot|went|had|hit) (?!them )"
)
_OBJECT_OF_DEFENCE = re.compile(r"(?:\( # - # \) )?(?:to|into|shoot) ")
# Turnovers after these words are the other team's.
_FORCED = re.compile(
    r" (?:(?<!was )(?<!were )(?<!being )(?:(?:forc|caus|creat|generat|induc|coax|elicit|exploit"
    r"|convert|harass|hurr|pressur|hound|rush|goad|bait|badger|pester)\w+|drew|drawing)"
    r"(?: (?:[^ #,]+ ){1,3}(?:into|to commit))?|(?:<team>|them|visitors|hosts|opponents?"
    r"|guests) into"
    r"|(?:capitaliz|pounc|feast|cash|thriv)\w+ (?:in )?(?:on|off)|advantage of|benefit\w+ from"
    r"|points (?:off(?: of)?|from)|turn(?:ed|ing))(?: an?(?: \w+){1,2}(?: of)?| just| only)? $"
)
_HELD_TO = re.compile(r" (?:h[eo]ld|limit|restrict)\w* <player> to (?:just |only )?$")
_BEHIND = (
    r"f[ae]ll(?:ing|s)?|los[et]s?|losing|loss|dropp\w+|trail\w*|succumb\w+|deficit|disadvantage"
    r"|(?:were|was|got|been|being|getting) (?:\w+ly |also )?"
    r"(?:out ?\w+ed|defeated|beaten|blown|routed|dominated|\w+(?<! l)ed by)"
)
_AHEAD = (
    r"defeat\w*|beat\w*|w[io]n(?:s|ning)?|victory|out ?(?:scor|rebound|last|assist)\w+|topp\w+"
    r"|edg\w+|took down|downed|h[eo]ld\w* off|rout(?:ed)?|advantage|blew|prevail\w+|dominat\w+"
)
_OUTCOME = re.compile(rf" (?:(?P<behind>{_BEHIND})|{_AHEAD})(?= )")
_OUTCOME_NOUN = re.compile(r"(?: \w+){0,2}? (?:(?P<behind>loss|defeat|deficit)|win|victory) ")


def owners_of_each(cast: Cast, readings: Sequence[Reading]) -> Iterator[tuple[Party, ...]]:
    """For each reading of a sentence: everyone of whom it is said, or both teams in its order."""
    has_list = any(len(actor.parties) > 1 for actor in cast.actors)
    parties: tuple[Party, ...] = ()
    stat_line_end = 0
    for reading in readings:
        if reading.kind == "sides":
            first, second = (number.value or 0 for _, number in reading.values)
            parties = _sides(cast, reading)[:: 1 if first >= second else -1]
        elif reading.kind == "versus":
            owner = _owners(cast, reading, readings)[0]
            parties = owner, cast.opponent(owner)
        elif reading.values[0][0] == "TO" and (team := _forced_to_err(cast, reading)):
            parties = (team,)
        elif not stat_line_end or cast.line[stat_line_end : reading.start] not in _STAT_LINE_JOINTS:
            parties = _owners(cast, reading, readings)
        yield parties
        stat_line_end = reading.end if reading.kind == "plain" and not has_list else 0


def _owners(cast: Cast, reading: Reading, others: Sequence[Reading]) -> tuple[Party, ...]:
    line = cast.line
    before = [actor for actor in cast.actors if actor.start < reading.start]
    if reading.kind == "record":
        return (_record_holder(cast, reading, before),)
    if before and _POSSESSION.fullmatch(line, before[-1].end, reading.start):
        return before[-1].parties[-1:]
    if before and _HELD_TO.search(line, 0, reading.start):
        return before[-1].parties[-1:]
    if follows := _OWNER_FOLLOWS.match(line, reading.end):
        named = [actor for actor in cast.actors if actor.start == follows.start("player")]
        return _share(cast, named[0], reading, others) if named else (NOBODY,)
    actor = _last_subject(before)
    if _TOGETHER.search(line, actor.end - 1 if actor else 0, reading.end + 10):
        return (NOBODY,)
    if actor is None:
        return (_unnamed_subject(cast, reading),)
    if actor.is_team:
        return (_team_in_question(cast, actor, before[-1], reading),)
    return _share(cast, actor, reading, others)


def _forced_to_err(cast: Cast, reading: Reading) -> Party | None:
    """Whose turnovers they are in "forced 20 turnovers" and in "20 Magic turnovers"."""
    if named := [a for a in cast.actors if reading.start < a.start < reading.end]:
        return named[0].parties[0]
    is_forced = cast.line.startswith("# forced ", reading.start)
    if not (is_forced or _FORCED.search(cast.line, 0, reading.start)):
        return None
    subject = _last_subject([actor for actor in cast.actors if actor.start < reading.start])
    forcer = subject.parties[0] if subject else _unnamed_subject(cast, reading)
    return cast.opponent(forcer) if forcer.is_team else NOBODY


def _sides(cast: Cast, reading: Reading) -> tuple[Party, Party]:
    """The team that the text puts ahead in a pair such as "99-90", then the other."""
    if reading.values[0][0] == "TOV":
        return NO_TEAM, NO_TEAM  # To be ahead in turnovers can mean either.
    before = [actor for actor in cast.actors if actor.start < reading.start]
    teams = [actor for actor in before if actor.is_team]
    subject = _last_subject(teams) or _last_subject(before)
    if subject and subject.end in [actor.start for actor in before if actor.parties == (NOBODY,)]:
        return NO_TEAM, NO_TEAM  # "The Hawks starters outscored"
    if subject:
        team = cast.team_of(subject.parties[0])
    else:
        team = cast.opponent(teams[0].parties[0]) if teams else cast.team
    if team.entity is None or any(actor.parties[0].entity is None for actor in teams[-1:]):
        return NO_TEAM, NO_TEAM
    outcomes = list(_OUTCOME.finditer(cast.line, subject.end - 1 if subject else 0, reading.start))
    outcome = _OUTCOME_NOUN.match(cast.line, reading.end) or (outcomes[-1] if outcomes else None)
    if outcome and outcome["behind"]:
        return cast.opponent(team), team
    return team, cast.opponent(team)


def _last_subject(actors: Sequence[Actor]) -> Actor | None:
    for actor in reversed(actors):
        if actor.is_subject:
            return actor
    return None


def _record_holder(cast: Cast, reading: Reading, before: Sequence[Actor]) -> Party:
    if before and cast.line.endswith("( ", 0, reading.start):
        return before[-1].parties[0]
    subject = _last_subject([actor for actor in before if actor.is_team])
    return subject.parties[0] if subject else cast.team


def _team_in_question(cast: Cast, subject: Actor, nearest: Actor, reading: Reading) -> Party:
    """The subject, or its opponent in "held them to 40 percent" and "forced 20 turnovers"."""
    team = subject.parties[0]
    verbs = _DEFENDS.finditer(cast.line, subject.end - 1)
    defences = [verb for verb in verbs if verb.end() <= reading.start]
    if not defences or _ATTACKS_AGAIN.search(cast.line, defences[-1].end() - 1, reading.start):
        return team
    if nearest.start >= defences[-1].end() and _OBJECT_OF_DEFENCE.match(cast.line, nearest.end):
        return nearest.parties[0]
    return cast.opponent(team)


def _unnamed_subject(cast: Cast, reading: Reading) -> Party:
    """For "With 12 points, Ames led", and for "The big man had 12 points"."""
    if cast.line.startswith(" the "):
        return cast.player if not cast.subject.is_team else NOBODY
    later = [actor for actor in cast.actors if actor.is_subject and actor.start > reading.start]
    if later:
        return later[0].parties[0] if len(later[0].parties) == 1 else NOBODY
    return cast.subject


def _share(
    cast: Cast, actor: Actor, reading: Reading, others: Sequence[Reading]
) -> tuple[Party, ...]:
    """Deal a number out to a list of players."""
    if len(actor.parties) == 1:
        return actor.parties
    later = (
        a.start for a in cast.actors if a.is_subject and a.start > max(reading.start, actor.start)
    )
    end = next(later, len(cast.line))
    statistic = reading.values[0][0]
    alike = [r for r in others if actor.end <= r.start < end and r.values[0][0] == statistic]
    if len(alike) == len(actor.parties) and reading in alike:
        return (actor.parties[alike.index(reading)],)
    if _EACH.search(cast.line, max(0, min(actor.start, reading.start) - 6), end):
        return actor.parties
    if cast.line.startswith((", who ", "who "), actor.end):
        return actor.parties[-1:]
    return (NOBODY,)
