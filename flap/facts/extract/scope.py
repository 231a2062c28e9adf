"""What stretch of play a number covers: this game, one of its quarters, or something else."""

import re
from collections.abc import Callable

from flap.facts.extract.pairs import is_a_result
from flap.facts.extract.readings import Reading
from flap.facts.extract.rules import LOWEST_FINAL_SCORE

GAME = "game"
ELSEWHERE = "elsewhere"
"""Other games, or a part of this one that has no cell."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAY = re.compile(rf" ({'|'.join(WEEKDAYS)})(?= )")
# A weekday after these words is that of the game before.
_GAME_BEFORE = re.compile(
    r" (?:(?:after|following|coming off|fresh off|aveng\w+) (?:\S+ ){0,4}?"
    r"(?:los\w+|w[io]n\w*|victory|defeat\w*|beat\w*|fall\w*|play\w*) (?:(?!<team>)[^ ,]+ ){0,6}"
    r"|(?:after|following|coming off|fresh off|aveng\w+) (?:of |last )?"
    r"|(?:bounc|rebound|recover)\w* (?:back )?from (?:(?!<team>|with |to beat )[^ ,]+ ){0,6})$"
)
_QUARTERS = {
    **dict.fromkeys(("first", "1st", "opening"), 1),
    **dict.fromkeys(("second", "2nd"), 2),
    **dict.fromkeys(("third", "3rd"), 3),
    **dict.fromkeys(("fourth", "4th", "final", "last"), 4),
}
_ORDINAL = "|".join(_QUARTERS)

# These put the numbers after them in other games, until the text returns to this one.
_OTHER_GAMES_AHEAD = re.compile(
    r" (?:(?P<average>averag(?:e[sd]?|ing)"
    r"|(?:is|are|'re|he 's) (?:now |\w+ly )?(?:shooting|scoring))"
    r"|com(?:ing|es) off(?! (?:of )?the bench)|c[ao]m\w+ into"
    r"|enter\w+ (?:the (?:game|night)|\w+day)"
    r"|(?:last|past|previous|first) (?:# (?:games|contests|outings)|few|several|couple)"
    r"|(?:last|previous) (?:game|season|week|month|year|meeting)|(?:that|this) (?:span|stretch)"
    r"|(?:has|have|had|'s|'ve) (?:now |also )?(?:scored|posted|recorded|shot|totaled|tallied)"
    r"|since|fresh off|follow up to|(?:game|meeting|matchup) of the season)(?= )"
)
_BACK_FROM_AVERAGES = re.compile(r" (?:but|however|;|tonight|<player>|finish\w+|, he \w+ed) ")
_BACK_TO_THIS_GAME = re.compile(
    r" (?:but|however|;|tonight|here|this (?:#|game)|<player>|<team>|finish\w+|(?:and|as) he"
    r"|\w+day|(?<!has )(?<!'s )(?<!and )\w+ed|,(?! (?:he 's|he has|including|combining))) "
)
# These put the numbers just before them in other games.
_OTHER_GAMES_BEHIND = re.compile(
    r" (?:per (?:game|contest|night)|a game(?! high| best)|(?:on|for) the (?:season|year)"
    r"|(?:over|in|during|through|across) (?:his|their|the|its) (?:last|past|previous)(?! # min)"
    r"|in (?:each of|# of (?:\w+ )?(?:last|past|#)|# straight|# consecutive|# games"
    r"|back to back)|this season"
    r"|(?:that|this) (?:span|stretch)|(?:against|over|to|versus) (?:the )?<other>"
    r"|last (?:season|year|week|game))(?= )"
)
_REACH_BEHIND = re.compile(
    r" (?:[,;(]|but|while|as|(?:al)?though|before|after|which|for (?:his|the \w+ (?:time|straight))"
    r"|and (?:is|has|he|\w+ed)|to (?!go |<|the <)\w+) "
)

_QUARTER = re.compile(
    rf" ({_ORDINAL}) (?:quarter|period|frame|stanza)(?= )"
    rf"| in the ({_ORDINAL})(?= (?:[,.]|to|and|alone|as|while) )"
)
_PART = re.compile(
    r" (?:half|halftime|intermission|the break|quarters?|periods?|stretch|run"
    r"|(?:overtime|ot)(?! (?:win|victory|loss|defeat|thriller))"
    r"|(?:first|final|last|opening) # \w+|in the paint|rest of the way|down the stretch"
    r"|with (?:\S+ ){1,4}(?:left|remaining))(?= )"
)
# A count with these words straight after it is a part of the whole.
_PART_FOLLOWS = re.compile(
    r" (?:(?:after|before|by|at|following) (?:the )?(?:half\w*|break|intermission|interval|restart)"
    r"|(?:after|before|through|by) (?:the (?:end of the )?)?(?:\S+ ){1,2}(?:quarters?|periods?)"
    r"|(?:after|upon|since) (?:he )?(?:return(?:ing|ed)|(?:coming|came|checking) back|re ?enter\w+)"
    r"|(?:by|at) the end of the|through #(?= \W)|from there|(?:in|over) the next|at the time"
    r"|in a row|(?:early|late) (?:in|on)|in (?:crunch|garbage) time|in (?:transition|the clutch)"
    r"|(?:in|over|during|inside) the (?:opening|closing|final|first|last|waning|dying) (?:few )?"
    r"(?:minutes?|seconds|moments|stages|possessions|\d+:\d+)"
    r"|(?:in|over|during) (?:an?|that|the) (?:\S+ ){0,4}?(?:span|spurt|surge|burst|flurry)"
    r"|(?<=points )(?:from|at|near|around) (?:the )?(?:\w+ ){0,2}?(?:line|stripe|rim|basket|arc"
    r"|deep)|(?<=points )(?:inside|down low|on the (?:fast )?break))(?= )"
)
_SAME_STRETCH = (" and ", " on ", " , ", " , and ")
_NEXT_FEW_WORDS = re.compile(
    r"(?: on # \S+ # shooting)?(?: (?!(?:and|to|with|including|despite|before|after|but|while|as"
    r"|through) )[^ ,()#]+){0,6}(?: # \w+| with (?:\S+ ){1,4}(?:left|remaining))? "
)
_CLAUSE_BREAK = re.compile(r" (?:but|while|(?:al)?though|however|before|;|, and|as) ")
_OPENING_PERIOD = re.compile(
    r" (?:(?:in|during|through|over|down) the|after(?= half| the break)|before(?= half)) [^#,]+(?:# \w+ )?, "
)
_RUNNING_BEFORE = re.compile(
    r" (?:lead|led|leading|trail\w*|up|(?<!took )(?<!take )(?<!takes )down|ahead|tied?|tying"
    r"|deficit|within|score (?:at|to)"
    r"|within #(?: ,)?|game at|made it|making it|as close as)"
    r"(?: (?:by|of|to|at|just|only|the game at|(?:the )?<team>))?(?: [,(])? $"
)
_RUNNING_AFTER = re.compile(
    r"(?: [,)]| \w+)? (?:lead|deficit|advantage|edge|cushion|halftime|(?:at|by) (?:the )?(?:half"
    r"|break|end)"
    r"|with (?:\S+ ){1,5}(?:left|remaining|to go|to play)|entering|heading|going into|through)"
)
# Without a word for the result, these make a high score a running one.
_SO_FAR = re.compile(
    rf" (?:(?:into|enter\w+|start\w*|open\w*|beg[ai]n|after|through|end of) the (?:{_ORDINAL})"
    r"|(?:at|by|into) (?:the )?(?:half\w*|break|intermission)|(?:after|through) # (?:quarters"
    r"|periods)"
    r"|(?:left|remaining|on the clock)(?= [,.]| in )|as close as|(?:cut|trimm)\w*) "
)
_RESULT = re.compile(
    r" (?:defeat\w*|beat\w*|topp\w+|edged|downed|took down|w[io]n|victory|los[st]|fell|final score)"
    r"(?= )"
)
_OUTSCORED = re.compile(r" (?:out ?(?:scor|pac)\w+|w[io]n\w* the \w+ (?:quarter|period)) ")


def scopes(line: str, found: list[Reading], weekday: str | None) -> list[str]:
    """For each reading: `GAME`, `ELSEWHERE`, or a quarter such as `QTR3`.

    `weekday` is the one that the text gives this game.
    """
    is_elsewhere = other_games(line, weekday)
    names_a_period = bool(_PART.search(line) or _QUARTER.search(line))

    def scope(reading: Reading) -> str:
        if reading.kind == "record":
            return GAME
        if is_elsewhere(reading.start, reading.end):
            return ELSEWHERE
        if reading.kind == "sides":
            return _score_period(line, reading)
        if reading.kind != "whole_game" and _PART_FOLLOWS.match(line, reading.end):
            return ELSEWHERE
        return _count_period(line, reading) if names_a_period else GAME

    each = [scope(reading) for reading in found]
    # In "12 points and 5 assists in the third quarter", the quarter is that of both.
    for i in reversed(range(len(found) - 1)):
        if each[i] == GAME != each[i + 1] and _share_a_stretch(line, found, i):
            each[i] = GAME if is_elsewhere(found[i + 1].start, found[i + 1].end) else each[i + 1]
    return each


def _share_a_stretch(line: str, found: list[Reading], index: int) -> bool:
    """Not if a statistic comes twice, as the first is then the total."""
    one, other = found[index : index + 2]
    statistics = [each.values[0][0] for each in found]
    are_counts = one.kind == other.kind == "plain" and statistics.count(statistics[index + 1]) == 1
    return are_counts and line[one.end : other.start] in _SAME_STRETCH


def own_weekday(line: str) -> re.Match[str] | None:
    """The first weekday in a sentence that isn't that of the game before."""
    days = WEEKDAY.finditer(line)
    return next((day for day in days if not _GAME_BEFORE.search(line, 0, day.start(1))), None)


def other_games(line: str, weekday: str | None) -> Callable[[int, int], bool]:
    """A test of whether the words from one place to another are about other games."""
    ahead = list(_OTHER_GAMES_AHEAD.finditer(line))
    behind = [cue.start() for cue in _OTHER_GAMES_BEHIND.finditer(line)]
    behind += [day.start() for day in WEEKDAY.finditer(line) if weekday and day[1] != weekday]
    return lambda start, end: _follows_cue(line, start, ahead) or _precedes_cue(line, end, behind)


def _follows_cue(line: str, start: int, cues: list[re.Match[str]]) -> bool:
    for cue in cues:
        back = _BACK_FROM_AVERAGES if cue["average"] else _BACK_TO_THIS_GAME
        if cue.end() < start and not back.search(line, cue.end(), start):
            return True
    return False


def _precedes_cue(line: str, end: int, cues: list[int]) -> bool:
    for cue in cues:
        if cue >= end:
            stop = _REACH_BEHIND.search(line, end)
            if not stop or cue <= stop.start():
                return True
    return False


def _count_period(line: str, reading: Reading) -> str:
    """A period belongs to the number that it follows, or to all if it opens the sentence."""
    if reading.kind == "whole_game":
        return GAME
    following = _NEXT_FEW_WORDS.match(line, reading.end)
    period = _period(following[0]) if following else GAME
    if period == GAME and (opening := _OPENING_PERIOD.match(line, 0, reading.start)):
        return _period(opening[0])
    return period


def _score_period(line: str, reading: Reading) -> str:
    """The period of a pair such as "30-21", which may be a running score."""
    start, end = _clause(line, reading)
    if reading.values[0][0] != "PTS":
        return _count_period(line, reading)
    running = _RUNNING_BEFORE.search(line, max(0, reading.start - 30), reading.start)
    running = running or _RUNNING_AFTER.match(line, reading.end)
    outscored = _OUTSCORED.search(line, start, reading.start)
    following = _NEXT_FEW_WORDS.match(line, reading.end)
    nearby = _period(following[0]) if following else GAME
    if min(number.value or 0 for _, number in reading.values) >= LOWEST_FINAL_SCORE:
        overtime = re.search(r" (?:overtime|ot) ", line[reading.end : end])
        tied = reading.values[0][1].value == reading.values[1][1].value
        tied = tied and not is_a_result(line, reading.start, reading.end)
        partial = tied or (nearby != GAME and not overtime) or (outscored and _PART.search(line))
        running = running or (_SO_FAR.search(line) and not _RESULT.search(line, start, end))
        return ELSEWHERE if running or partial else GAME
    if outscored:
        period = nearby if nearby != GAME else _period(line[start : reading.start], last=True)
    elif _QUARTER.match(line, reading.end) or line.startswith(" after the ", reading.end):
        period = _period(line[reading.end : end])
        period = ELSEWHERE if running and period != "QTR1" else period
    else:
        period = ELSEWHERE
    return ELSEWHERE if period == GAME else period


def _period(text: str, last: bool = False) -> str:
    if quarters := _QUARTER.findall(text):
        return f"QTR{_QUARTERS[''.join(quarters[-1 if last else 0])]}"
    return ELSEWHERE if _PART.search(text) else GAME


def _clause(line: str, reading: Reading) -> tuple[int, int]:
    start = 0
    for cut in _CLAUSE_BREAK.finditer(line):
        if cut.start() >= reading.end:
            return start, cut.start() + 1
        start = cut.start()
    return start, len(line)
