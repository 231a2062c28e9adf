"""A team's run of wins or losses."""

import re
from collections.abc import Iterator
from functools import partial

from flap.facts.season.evidence import of_results
from flap.facts.season.future import future_from
from flap.facts.season.judging import Judge, Reading, kindest, like, run_length
from flap.facts.season.lines import Line
from flap.facts.season.timing import Timing, has_condition, timing
from flap.facts.season.wording import leading_number, pattern
from flap.facts.verdicts import Claim

_VERB = r"(?:(?P<won>{won})|(?P<lost>{lost}))"
_NOUN = r"(?:(?P<won>{win})|(?P<lost>{loss}))"
_KIND = r"(?:(?P<won>win|winning)|(?P<lost>losing))"
_COUNT = r"(?P<count>{nth}|{n})"
_PLACE = r"(?:(?P<place>home|road) )?"
_STREAKS = [
    pattern(rf" {source}(?: (?:at |on the )(?P<where>home|road))?(?= )")
    for source in (
        rf"{_VERB} (?:{{their}} |a season (?:high|best) )?{_COUNT} "
        r"(?:{running}(?! {win}| {loss})"
        r"|(?:{game} )?in a row|{game} straight)(?: (?P<place>home|road))?(?: {game})?",
        rf"{_VERB} (?:each of |all of )?{{their}} (?P<least>{{last}}) {_COUNT}"
        rf"(?: {_PLACE}{{game}})?",
        rf"{_COUNT} {{running}} {_PLACE}{_NOUN}",
        rf"{_COUNT} {_PLACE}{_NOUN} in a row",
        rf"{_PLACE}{_NOUN} (?:(?:over|against|to) (?:the )?<team> )?(?:also )?"
        r"(?:was|is|mark(?:s|ed)) "
        r"(?:{their}|(?:the )?<team> 's?) (?P<count>{nth}) (?:straight|in a row)",
        rf"{_COUNT} game {_PLACE}(?:{_KIND} (?:streak|skid|run)|skid|slide)",
        rf"{_PLACE}(?:{_KIND} streak|skid) (?:to|at|of) {_COUNT}(?: {{game}})?(?: in a row)?",
    )
]
_ANY = pattern(r"{running}|in a row|streak|skid|slide|{last}")
_HAVE = pattern(
    r"(?:<team> {record}(?:, who |, meanwhile , )?|they )(?:have|has|'ve) (?:now |also )?$"
)
_NAMED_STREAK = pattern(r" {n} game ")
_ENDED = pattern(r"(?<!ing to) (?:snap|end|halt|stop|br[oe])")
_OPPOSITES = {"won": "lost", "lost": "won", "dropped": "won"}


def streak_claims(line: Line) -> Iterator[Claim]:
    if not _ANY.search(line.text):
        return
    for match in (match for streak in _STREAKS for match in streak.finditer(line.text)):
        teams, when = line.teams_at(match.start() + 1), timing(line, match.span())
        is_direct = _HAVE.search(line.text, 0, match.start() + 1)
        if not is_direct and match.start() > future_from(line):
            when = "unclear"
        if teams and not (is_direct and len(teams) == 1):
            teams = _owners(line, match, when, teams)
        yield from kindest(teams, partial(_read, line, match, when))


def _owners(line: Line, match: re.Match[str], when: Timing, teams: list[str]) -> list[str]:
    """Only the winner can have extended a winning streak, and only the loser can have ended one."""
    winner, loser = (team.name for team in line.game.teams)
    if when == "now":
        owner = winner if match["won"] else loser
    elif when == "before" and _ENDED.search(line.text):
        owner = loser if match["won"] else winner
    else:
        owner = teams[0]
    is_written = teams == [owner] and when != "unclear"
    return [owner] if is_written else [owner, line.other_team(owner)]


def _read(line: Line, match: re.Match[str], when: Timing, team: str) -> Iterator[Claim]:
    season, won = line.around.teams[team], bool(match["won"])
    games = season.games[-season.unbroken :]
    place = match["place"] or match["where"]
    topic = f"{'WIN' if won else 'LOSS'}_STREAK"
    if place and any(game.home is None for game in games):
        yield Judge(line, team).count(match.span("count"), topic, [None])
        return
    # In "their third straight win at home" the place may be only tonight's.
    overall = run_length([game.won == won for game in games], season.is_whole)
    games = tuple(game for game in games if not place or game.home == (place == "home"))
    flags = [game.won == won for game in games]
    earlier = flags[:-1] if games and games[-1] is season.games[-1] else flags
    now, before = run_length(flags, season.is_whole), run_length(earlier, season.is_whole)
    truths = {"now": [now], "before": [before, *([now] if now != 0 else [])]}.get(when)
    truths = truths or [now, before, *(each + 1 for each in (now, before) if each)]
    truths += [overall] if match["where"] else []
    # "A three-game streak" may be the one that the team came in with.
    is_named = bool(_NAMED_STREAK.match(match[0]))
    truths += [before] if is_named else []
    stated, length = leading_number(match["count"]), truths[0]
    if match.groupdict().get("least") and any(each and each > stated for each in truths):
        truths = [stated]
    shown = max(length or 0, stated) + 1 + (when != "now")
    # A run that reaches the season's first game may have begun the season before.
    is_open = length is not None and stated > length >= len(earlier if when == "before" else flags)
    reading: Reading = "sure" if when == "now" and not (match["where"] or is_named) else "doubtful"
    if when == "unclear" or has_condition(line, match.span()) or (is_open and place):
        reading = "loose"
    elif is_open or season.games[-1].playoff:
        reading = "doubtful"
    judge = Judge(line, team, reading, of_results(games[-shown:]))
    verb = "won" if won else "lost"
    opposite = run_length([not flag for flag in flags], season.is_whole)
    if when == "now" and opposite == stated and match[verb] in _OPPOSITES:
        written = line.written(match.span(verb))
        yield judge.claim(
            match.span(verb), topic, written, False, like(written, _OPPOSITES[match[verb]])
        )
    else:
        yield judge.count(
            match.span("count"), topic + f":{place}".upper() * bool(place), truths, least=2
        )
