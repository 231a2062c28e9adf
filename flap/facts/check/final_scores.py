"""Scores that the statements misread or pass over.

They give the pair in "12 rebounds in a 99-90 win" to the rebounds, skip "Hawks 99, Magic 90", and
take "improved to 20-9 with the win" for a score.
"""

import re

from flap.facts.extract.outline import Outline
from flap.facts.extract.readings import Reading, readings
from flap.facts.extract.scope import LOWEST_FINAL_SCORE
from flap.facts.measures import both_sides
from flap.games.game import Game

_PAIR = re.compile(r"# - #|(?:(?<=<team> )|(?<=score of ))# to #")
_SCORE_LINE = re.compile(r" (?:final (?:score )?: )?<team> (#) , <team> (#) (?=[.:;(]|--|$)")
_STATISTIC = r"(?:\w*rebound\w*|boards|glass|\w*assist\w*|paint|fast ?break|off turnovers?)"
_MENTION = re.compile(rf" (?P<count># (?:\w+ )?)?{_STATISTIC}(?= )")
_THEM = r"(?:(?:the )?(?:\w+ )?<team> (?:\( [^()]* \) )?|them )?(?:, )?"
_BY = r"(?:by )?(?:an? (?:\w+ )?(?:(?:margin|score|count) of )?)?"
# These tie a pair to a statistic, whatever its size.
_STATISTIC_BEFORE = re.compile(
    rf" (?:out ?(?:rebound|assist)\w+ (?:by )?{_THEM}|{_STATISTIC} (?:battle|margin|edge) (?:, )?)"
    rf"{_BY}$"
)
_STATISTIC_AFTER = re.compile(
    rf" (?:(?:edge|advantage|margin|lead|win) )?(?:(?:on|in) (?:the |total )?)?{_STATISTIC} "
)
_RESULT_BEFORE = re.compile(
    r" (?:beat\w*|defeat\w*|topp\w+|edg\w+|down\w+|rout\w+|won|win\w*|victory|prevail\w+|lost"
    rf"|los\w+|f[ae]ll\w*|past|over|off) (?:to )?{_THEM}{_BY}$"
)
_RESULT_AFTER = re.compile(r" (?:\w+ )?(?:win|victory|loss|defeat|rout|triumph|upset) ")
_PERIOD_AFTER = re.compile(r" (?:[^ #,]+ ){0,4}?(?:half\w*|break|quarters?|period|run|spurt) ")
_LEAD_BEFORE = re.compile(rf" (?:led|lead\w*|trail\w+|up|down|ahead) {_THEM}$")
_NEW_RECORD = re.compile(
    r" (?:improv\w+|mov\w+|f[ae]ll\w*|drop\w*|slip\w*) to (# - #) with (?:the|a|this) (?:\w+ )?"
    r"(?:win|victory|loss|defeat) "
)
_EDGE_AFTER = re.compile(r" (?:\w+ )?(?:edge|advantage|margin) ")


def checked_readings(game: Game, outline: Outline) -> list[Reading]:
    """The statements' readings, but with each score read as points."""
    found = readings(outline)
    if score_line := _SCORE_LINE.match(outline.line):
        places = {score_line.start(1), score_line.start(2)} - {each.start for each in found}
        found += [Reading(at, at + 1, [("PTS", outline.numbers[at])], "plain") for at in places]
    for pair in _PAIR.finditer(outline.line):
        start, end = pair.span()
        old = next((each for each in found if each.start < end and start < each.end), None)
        if old and (old.start != start or old.kind != "sides" or old.values[0][0] == "PTS"):
            continue
        values = [("PTS", outline.numbers[place]) for place in (start, end - 1)]
        score = Reading(start, end, values, "sides")
        if _is_a_score(game, outline.line, score, old):
            found = [*(each for each in found if each is not old), score]
    for record in _NEW_RECORD.finditer(outline.line):
        start, end = record.span(1)
        values = [("WINS", outline.numbers[start]), ("LOSSES", outline.numbers[end - 1])]
        found = [each for each in found if not start <= each.start < end]
        found.append(Reading(start, end, values, "record"))
    return sorted(found, key=lambda reading: reading.start)


def _is_a_score(game: Game, line: str, pair: Reading, old: Reading | None) -> bool:
    start, end = pair.start, pair.end
    stated = {number.value or 0 for _, number in pair.values}
    if _STATISTIC_BEFORE.search(line, 0, start) or _STATISTIC_AFTER.match(line, end):
        return False
    is_a_result = bool(_RESULT_BEFORE.search(line, 0, start) or _RESULT_AFTER.match(line, end))
    finals = _of_both_teams(game, "PTS")
    # Youth games end far below a professional score.
    is_high = min(stated) >= min([LOWEST_FINAL_SCORE, *(0.8 * points for points in finals)])
    if old is None:
        return is_a_result and is_high and bool(_MENTION.search(line, 0, start))
    if stated == _of_both_teams(game, old.values[0][0]):
        return False
    if min(stated) >= LOWEST_FINAL_SCORE or (is_a_result and is_high):
        return True
    if _LEAD_BEFORE.search(line, 0, start) and _PERIOD_AFTER.match(line, end):
        return True
    # A noun that has a number of its own doesn't reach on to the pair.
    are_counted = all(each["count"] for each in _MENTION.finditer(line, 0, old.end + 1))
    return are_counted and not _EDGE_AFTER.match(line, end)


def _of_both_teams(game: Game, statistic: str) -> set[int]:
    return {side.value for side in both_sides(game, game.home, f"TEAM-{statistic}") or ()}
