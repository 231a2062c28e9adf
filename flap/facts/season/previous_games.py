"""An earlier game: its opponent, its day, its result and its score."""

import re
from collections.abc import Iterator
from functools import partial

from flap.facts.extract.scope import WEEKDAYS
from flap.facts.names import name_key
from flap.facts.season.evidence import of_results
from flap.facts.season.future import future_from
from flap.facts.season.judging import Judge, Reading, all_true, kindest, like
from flap.facts.season.lines import Line
from flap.facts.season.team_names import in_form
from flap.facts.season.wording import pattern
from flap.facts.verdicts import Claim
from flap.games.surroundings import Result

_GAME = pattern(
    r" (?:(?P<early>{day}) (?:night )?(?:'s )?)?(?:(?P<high>{n}) - (?P<low>{n}) )?"
    r"(?:(?:overtime|road|home|blowout) )?"
    r"(?:(?P<won>win|victory|beating|defeating|beat|defeated)|"
    r"(?P<lost>loss|losing|falling|lost|fell))"
    r" (?:(?:at home|on the road|in overtime) )?(?:(?:over|to|against|at the hands of) )?"
    r"(?:the (?:\w+ )?)?(?P<opponent><other>)"
    r"(?: (?:at home |on the road |in overtime )?(?:on |last |this past )?(?P<late>{day}))?(?= )"
)
_JUST_BEFORE = pattern(
    r" (?:(?:com(?:ing|es?)|came|fresh) off(?: of)?|(?:day|night) after|(?P<vague>after|following))"
    r"(?: (?:an?|their|its)(?: [a-z]+){0,2})?$"
)
_NOT_PLAYED = pattern(r" (?:will|'ll|would|could|if|to|of|for|with|need\w*)(?: an?)?$")
_OPPOSITES = {"beating": "losing to", "defeating": "losing to"}


def previous_game_claims(line: Line) -> Iterator[Claim]:
    if "<other>" not in line.text:
        return
    for match in _GAME.finditer(line.text):
        if not _NOT_PLAYED.search(line.text, 0, match.start()) or match["high"] or match["early"]:
            claims = kindest(line.teams_at(match.start() + 1), partial(_read, line, match))
            # "Will try for a second win against Utah" is about the next game.
            if match.start() < future_from(line) or (
                all_true(claims) and " against " not in match[0]
            ):
                yield from claims


def _read(line: Line, match: re.Match[str], team: str) -> list[Claim]:
    """Any game that fits will do. Failing that, words like "coming off" mean the last one."""
    season = line.around.teams[team]
    name = line.name_at(match.start("opponent"))
    opponents = set(map(name_key, name.teams))
    for result in reversed(season.games[:-1]):
        if name_key(result.opponent.name) in opponents:
            claims = list(_claims(Judge(line, team, "sure", of_results([result])), match, result))
            if all_true(claims):
                return claims
    latest = season.last(2)
    if latest is None:
        return list(_claims(Judge(line, team), match, None))
    cue, previous = _JUST_BEFORE.search(line.text, 0, match.start()), latest[0]
    has_a_day = match["early"] or match["late"]
    reading: Reading = "loose"
    if cue and (has_a_day or not cue["vague"]):
        is_that_game = name.fits(previous.opponent.name) and previous.won == bool(match["won"])
        reading = "sure" if is_that_game else "doubtful"
    return list(_claims(Judge(line, team, reading, of_results([previous])), match, previous))


def _claims(judge: Judge, match: re.Match[str], result: Result | None) -> Iterator[Claim]:
    line = judge.line
    truths = _truths(line, match, result) if result else {}
    parts = {"early": "DAY", "late": "DAY", "won": "RESULT", "lost": "RESULT"}
    for group, part in {**parts, "opponent": "OPPONENT"}.items():
        if match[group]:
            written = line.written(match.span(group))
            is_true, words = truths.get(part, (None, None))
            expected = like(written, words) if words else None
            yield judge.claim(match.span(group), f"PREVIOUS_{part}", written, is_true, expected)
    if match["high"]:
        sides = (result.team, result.opponent) if result else ()
        points = [team.stats["TEAM-PTS"] for team in sides]
        points.sort(reverse=int(match["high"]) >= int(match["low"]))
        for index, group in enumerate(("high", "low")):
            yield judge.count(
                match.span(group), "PREVIOUS_SCORE", [points[index] if points else None]
            )


def _truths(line: Line, match: re.Match[str], result: Result) -> dict[str, tuple[bool, str | None]]:
    day, name = WEEKDAYS[result.day.weekday()], line.name_at(match.start("opponent"))
    opponent = result.opponent
    return {
        "DAY": ((match["early"] or match["late"]) == day, day),
        "RESULT": (result.won == bool(match["won"]), _OPPOSITES.get(match["won"])),
        "OPPONENT": (name.fits(opponent.name), in_form(name.form, opponent.name, opponent.city)),
    }
