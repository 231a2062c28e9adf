"""Back-to-backs, road trips and home stands."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from flap.facts.season.evidence import of_fixtures, of_results
from flap.facts.season.future import outlooks
from flap.facts.season.judging import Judge, Reading, kindest
from flap.facts.season.lines import Line
from flap.facts.season.wording import pattern
from flap.facts.verdicts import Claim

_BACK_TO_BACK = pattern(
    r" (?:(?P<second>2nd|back|tail|latter)|1st|front) (?:night|half|game|leg|end|day|part) of "
    r"(?:an?|the|their|its) (?:[a-z]+ ){0,2}(?P<words>back to back)(?= )"
)
_TRIP = pattern(
    r" (?:(?P<position>{nth}) (?:{game}|leg|stop) (?:of|on|in) (?:an?|the|their|its) (?:[a-z]+ )?)?"
    r"(?P<length>{n}) game (?:(?P<home>home ?stand)|(?:[a-z]+ ){0,2}(?:trip|swing))(?= )"
)
_ELSEWHEN = pattern(r" (?:after|before|following|off|recent|last|then|later|upcoming|prior) ")


def schedule_claims(line: Line) -> Iterator[Claim]:
    for finder, read in ((_BACK_TO_BACK, _back_to_back), (_TRIP, _trip)):
        for match in finder.finditer(line.text):
            ahead = [each for each in outlooks(line) if each.start <= match.start() < each.end]
            teams = ahead[0].teams if ahead else line.teams_at(match.start() + 1)
            if len(teams) == 1 and not ahead:  # As in "beat a team on its second night".
                teams = [*teams, line.other_team(teams[0])]
            reading: Reading = (
                "loose" if _ELSEWHEN.search(line.text, 0, match.end()) else "doubtful"
            )
            yield from kindest(teams, partial(read, line, match, bool(ahead), reading))


def _back_to_back(
    line: Line, match: re.Match[str], is_ahead: bool, reading: Reading, team: str
) -> Iterator[Claim]:
    season = line.around.teams[team]
    past, fixtures = season.last(2) or season.games[-1:], season.fixtures[:2]
    days = dict(
        enumerate([*(game.day for game in past), *(each.day for each in fixtures)], 1 - len(past))
    )
    # Tonight's game is 0. The pair starts at the game spoken of, or at the one before it.
    first = is_ahead - bool(match["second"])
    is_true = (days[first + 1] - days[first]).days == 1 if {first, first + 1} <= set(days) else None
    if first < 0 and season.is_whole and len(season.games) == 1:
        is_true = False
    judge = Judge(line, team, reading, [*of_results(past), *of_fixtures(fixtures[: first + 1])])
    span = match.span("words")
    yield judge.claim(span, "BACK_TO_BACK", line.written(span), is_true, None)


def _trip(
    line: Line, match: re.Match[str], is_ahead: bool, reading: Reading, team: str
) -> Iterator[Claim]:
    """The run meant is that of the game spoken of, or else one right beside it."""
    season, at_home = line.around.teams[team], bool(match["home"])
    past = season.games[-season.unbroken :]
    places = [*(game.home for game in past), *(fixture.home for fixture in season.fixtures)]
    spoken = len(past) - 1 + is_ahead
    runs = [list(run) for _, run in groupby(range(len(places)), places.__getitem__)]
    near = [
        run for run in runs if places[run[0]] == at_home and run[0] - 1 <= spoken <= run[-1] + 1
    ]
    near.sort(key=lambda run: spoken not in run)
    topic = "HOME_STAND" if at_home else "ROAD_TRIP"
    lengths: list[int | None] = [
        len(run) if (run[0] or season.is_whole) and run[-1] + 1 < len(places) else None
        for run in near
    ]
    if None in places or spoken >= len(places):
        lengths = [None]
    stated = int(match["length"])
    shown = near[lengths.index(stated)] if stated in lengths else near[0] if near else [spoken]
    evidence = of_results(past[shown[0] : shown[-1] + 1])
    evidence += of_fixtures(
        season.fixtures[max(shown[0] - len(past), 0) : max(shown[-1] + 1 - len(past), 0)]
    )
    judge = Judge(line, team, reading, evidence)
    yield judge.count(match.span("length"), topic, lengths or [0], least=2)
    if match["position"] and stated in lengths and spoken in shown:
        yield judge.count(match.span("position"), f"{topic}_GAME", [shown.index(spoken) + 1])
