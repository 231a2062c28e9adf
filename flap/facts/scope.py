"""What stretch of play a number covers: this game, one of its quarters, or something else."""

import re

from flap.facts.readings import Reading

GAME = "game"
ELSEWHERE = "elsewhere"
"""Other games, or a part of this one that has no cell."""

WEEKDAY = re.compile(r" ((?:mon|tues|wednes|thurs|fri|satur|sun)day) ")
_QUARTERS = {"first": 1, "opening": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_QUARTERS |= {"fourth": 4, "final": 4, "4th": 4, "last": 4}
_ORDINAL = "|".join(_QUARTERS)

# What ends the reach of a cue.
_CLAUSE_BREAK = re.compile(r" (?:but|while|as|though|although|however|before|after|;|, and|which) ")
# These put the numbers after them in other games, until the text returns to this one.
_OTHER_GAMES_AHEAD = re.compile(
    r" (?:averag\w+|coming off|came into|coming into|enter\w+ (?:the|this|\w+day)|(?:last|past|previous)"
    r" (?:#|few|several|couple|game|season|week|month|year|meeting)|(?:that|this) (?:span|stretch)) "
)
_BACK_TO_THIS_GAME = re.compile(r" (?:but|however|;|tonight|<player>|finish\w+) ")
# These put the numbers just before them in other games.
_OTHER_GAMES_BEHIND = re.compile(
    r" (?:per (?:game|contest|night)|a game|(?:on|for) the (?:season|year)|(?:over|in|during|through)"
    r" (?:his|their|the|its) (?:last|past|previous) (?!# minutes)\S+|in (?:each of|# of|# straight|# consecutive"
    r"|# games|back to back)|(?:that|this) (?:span|stretch)|(?:against|over|to|versus) (?:the )?<other>"
    r"|last (?:season|year|week|game)) "
)
_QUARTER = re.compile(
    rf" (?:(?:in|during|for) the |an? (?:\S+ )?# point |# point )?({_ORDINAL}) (?:quarter|period|frame|stanza|# minutes) "
    rf"| in the ({_ORDINAL}) (?=[,.]|to |and |alone )"
)
_PART = re.compile(
    r" (?:half|halftime|intermission|the break|overtime|ot|quarters?|periods?|stretch|run"
    r"|(?:first|final|last|opening) # \S+|in the paint|fast ?break|second chance) "
)
_RUNNING_SCORE = re.compile(
    r" (?:lead|led|trail\w*|up|down|ahead|tied?|deficit|after|through|entering|into) "
)


def scope_of(line: str, reading: Reading, weekday: str | None) -> str:
    """`GAME`, `ELSEWHERE`, or a quarter such as `QTR3`. `weekday` is this game's, by the text."""
    if _in_other_games(line, reading, weekday):
        return ELSEWHERE
    if reading.owner == "team":
        return GAME
    start, end = _clause(line, reading)
    after = line[reading.end : end]
    if reading.owner == "sides":
        return _period(line[start:end], running_score=True)
    # A period belongs to the number that it follows, unless it opens the clause.
    near = re.match(r"(?: [^ #,]+){0,6} ?(?:# \S+ )?", after)
    scope = _period(_until_next_fact(near[0] if near else ""))
    if scope == GAME and re.match(r" (?:in|during|through) the [^#]*$", line[: reading.start]):
        return _period(line[: reading.start])
    return scope


def _until_next_fact(text: str) -> str:
    return re.split(r"(?<= )(?:and|to|with|including|despite) ", text, maxsplit=1)[0]


def _period(text: str, running_score: bool = False) -> str:
    if quarter := _QUARTER.search(text):
        number = _QUARTERS[quarter[1] or quarter[2]]
        if running_score and number > 1 and _RUNNING_SCORE.search(text):
            return ELSEWHERE
        return f"QTR{number}"
    return ELSEWHERE if _PART.search(text) else GAME


def _clause(line: str, reading: Reading) -> tuple[int, int]:
    start = 0
    for cut in _CLAUSE_BREAK.finditer(line):
        if cut.start() >= reading.end:
            return start, cut.start() + 1
        start = cut.start()
    return start, len(line)


def _in_other_games(line: str, reading: Reading, weekday: str | None) -> bool:
    for cue in _OTHER_GAMES_AHEAD.finditer(line, 0, reading.start):
        if not _BACK_TO_THIS_GAME.search(line, cue.end() - 1, reading.start):
            return reading.owner != "team"
    if reading.owner == "team":
        return False
    _, end = _clause(line, reading)
    comma = line.find(" , ", reading.end, end)
    end = end if comma < 0 else comma + 1
    if _OTHER_GAMES_BEHIND.search(line, reading.end, end):
        return True
    day = WEEKDAY.search(line, reading.end, end)
    return bool(day and weekday and day[1] != weekday)
