"""What a pair such as "47-38" counts, by the words around it."""

import re

from flap.facts.extract.rules import LOWEST_FINAL_SCORE

NO_CELL = "NO_CELL"
"""A statistic that box scores lack, such as points in the paint."""

_GAMES_A_SEASON = 82
_BOARDS = r"(?:rebound\w*|boards|glass)"
_STATISTICS = {
    NO_CELL: r"(?:points (?:in the|off|from) \w+|paint|fast ?break|second chance|transition"
    r"|off (?:of )?turnovers?|percent|out ?shot|free throws?|(?:foul |charity )?(?:line|stripe)"
    r"|threes|three point\w*|arc|field goals?|shots|fouls)(?: points)?",
    "OREB": rf"offensive {_BOARDS}",
    "DREB": rf"defensive {_BOARDS}",
    "REB": r"\w*rebound\w*|boards|glass",
    "AST": r"\w*assist(?:s|ed|ing)?",
    "TOV": r"turnovers?",
    "STL": r"steals",
    "BLK": r"blocks|blocked shots",
    "PTS": r"out ?scor\w+|points|scoring",
}
STATISTIC = "(?:{})".format("|".join(_STATISTICS.values()))
_NAMED = "(?:{})".format("|".join(f"(?P<{name}>{words})" for name, words in _STATISTICS.items()))
_MENTION = re.compile(rf" (?P<count># (?:\w+ )?)?{_NAMED}(?= )")
_THEM = r"(?:(?:the )?(?:\w+ )?<team> (?:\( [^()]* \) )?|them )?"
_BY = r"(?:[,(] )?(?:by )?(?:an? (?:\w+ )?(?:(?:margin|score|count) of )?)?"
_EDGE = r"(?:battle|margin|edge|advantage|differential|count)"
_TIED_BEFORE = re.compile(
    rf" (?:(?=out)|out |(?:in|on|for) (?:the |total )?|(?=(?:\w+ ){{1,2}}{_EDGE} ))"
    rf"{_NAMED} (?:{_EDGE} (?:of |was )?)?(?:by )?{_THEM}{_BY}$"
)
_TIED_AFTER = re.compile(
    rf" (?:[,)] (?=on|in))?(?:(?:{_EDGE}|lead|win) )?"
    rf"(?:(?:on|in|at|from|for) (?:the |total |made )?|beyond the |from beyond the )?{_NAMED} "
)
_RESULT_BEFORE = re.compile(
    r" (?:beat\w*|defeat\w*|topp\w+|edg\w+|down\w+|took down|rout\w+|won|win\w*|victory|prevail\w+"
    rf"|lost|los\w+|f[ae]ll\w*|past|over|off|outlast\w+|final(?: score)?(?: was| of| :)?) (?:to )?"
    rf"{_THEM}{_BY}$"
)
_RESULT_AFTER = re.compile(r" (?:\w+ )?(?:win|victory|loss|defeat|rout|triumph|upset) ")
_PERIOD_AFTER = re.compile(r" (?:, )?(?:[^ #,]+ ){0,4}?(?:half\w*|break|quarters?|period|frame) ")
_LEAD_BEFORE = re.compile(rf" (?:led|lead\w*|trail\w+|up|down|ahead) {_THEM}(?:, )?$")
_EDGE_AFTER = re.compile(rf" (?:\w+ )?{_EDGE} ")
_COMPARED = re.compile(r" (?:out ?(?:scor|rebound|assist)\w+|led|trailed) (?:the )?<team> \( $")


def pair_statistic(line: str, start: int, end: int, lower: int) -> str:
    """The statistic of the pair between two places, whose lower number is given."""
    if tied := _TIED_AFTER.match(line, end):
        return str(tied.lastgroup)
    if _RESULT_AFTER.match(line, end):
        return "PTS"
    mentions = list(_MENTION.finditer(line, 0, start))
    if not mentions:
        return "PTS"
    if tied := _TIED_BEFORE.search(line, 0, start):
        return str(tied.lastgroup)
    is_a_lead = _LEAD_BEFORE.search(line, 0, start) and _PERIOD_AFTER.match(line, end)
    if lower >= LOWEST_FINAL_SCORE or is_a_lead:
        return "PTS"
    # A noun that has a number of its own doesn't reach on to the pair.
    free = [each for each in mentions if not each["count"] or _EDGE_AFTER.match(line, end)]
    return str(free[-1].lastgroup) if free else "PTS"


def statistics_named(line: str) -> set[str]:
    return {str(mention.lastgroup) for mention in _MENTION.finditer(line)}


def is_a_result(line: str, start: int, end: int) -> bool:
    """Whether the words beside a pair call it a win or a loss."""
    return bool(_RESULT_BEFORE.search(line, 0, start) or _RESULT_AFTER.match(line, end))


def is_no_record(line: str, start: int, first: int, second: int) -> bool:
    """Whether brackets after a team hold a score, as in "outscored the Magic (50-38)"."""
    if max(first, second) > _GAMES_A_SEASON or min(first, second) >= LOWEST_FINAL_SCORE:
        return True
    return first > second and line.count("# - #") == 1 and bool(_COMPARED.search(line, 0, start))
