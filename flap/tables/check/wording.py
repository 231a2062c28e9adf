"""The words that tell how a number is meant."""

import re

from flap.tables.check.terms import name_terms


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


OPPOSITES = {
    "rose": "fell",
    "rise": "fall",
    "rises": "falls",
    "risen": "fallen",
    "rising": "falling",
    "up": "down",
    "higher": "lower",
    "increased": "decreased",
    "increases": "decreases",
    "increasing": "decreasing",
}
OPPOSITES |= {down: up for up, down in OPPOSITES.items()}
OPPOSITES |= dict.fromkeys(("grew", "climbed", "jumped"), "fell")
OPPOSITES |= dict.fromkeys(("dropped", "declined", "shrank", "slipped"), "rose")

_RISE = r"r[io]se[ns]?|rising|up|increas\w+|gr[eo]w(?:s|n|th|ing)?|climb\w*|jump\w*|gain\w*|surg\w+"
_FALL = (
    r"f[ae]ll(?:s|en|ing)?|down|decreas\w+|declin\w+|drop\w*|shr[aiu]nk\w*|slip\w*"
    r"|contract(?:ed|ion)|reduc\w+|plung\w+|dip(?:ped)?"
)
DIRECTION = _words(rf"(?P<rise>{_RISE})|{_FALL}")
NEGATIVE = _words(rf"{_FALL}|los[st]\w*|deficit|negative|minus|below|less|lower|deflation|outflow")
HEDGES = (
    r"(?:(?:about|around|approximately|roughly|some|nearly|almost|over|just|only|more than) ){0,2}"
)
# What stands around a number that is a change or a gap, and not a level.
CHANGE_BEFORE = re.compile(
    r"\b(?<!making )(?<!made )(?<!make )(?<!makes )"
    rf"(?:by|(?:{_RISE}|{_FALL}|change|gap|difference|lead)(?: of| was)?)\s{HEDGES}$",
    re.IGNORECASE,
)
CHANGE_AFTER = re.compile(
    r"\s?(?:(?!(?:were|was|are|is|or|and) )[\w.°]+ ){0,3}?"
    r"(?:more|fewer|less|higher|lower|ahead|behind|clear|adrift|above|below|warmer|colder)\b"
    r"|[ -](?:\w+ )?(?:increase|decrease|rise|fall|drop|decline|growth|gain|jump|lead|gap)\b",
    re.IGNORECASE,
)
RATIO_AFTER = re.compile(r" times\b|-?fold\b|x\b")
SUM = _words(
    r"shared|total\w*|combined|together|altogether|in all|overall|sum|between them|collectively"
)
MEAN = _words(r"averag\w+|mean")
SHARE = _words(r"share|account\w*|ma[dk]e up|makes up|represent\w*|margin|contribut\w+|of (?:\w+)")
PREVIOUS = _words(
    r"previous|prior|preceding|earlier|before|last (?:year|quarter|month|season)|ago"
    r"|(?:year|quarter|month).o(?:n|ver).(?:year|quarter|month)"
)
_LAST = r"(?:previous|prior|preceding|last) (?:{0})|({0}) (?:earlier|ago|before|o(?:n|ver) \1)"
YEAR_BEFORE = _words(_LAST.format("year").replace(" ", "[ -]"))
PERIOD_BEFORE = _words(_LAST.format("quarter|month").replace(" ", "[ -]"))
COMPARISON = _words(
    r"(?P<more>more|higher|warmer|ahead|leads?|led)|fewer|less|lower|colder|behind|trail\w*"
)
# Where a smaller number is the better one, "ahead" and "higher" may mean either.
LOW_IS_GOOD = re.compile(r"rank|\bpos|place|time|strokes|\bpar\b", re.IGNORECASE)
LOSS_BEFORE = re.compile(rf"\b(?:loss|deficit) of {HEDGES}$", re.IGNORECASE)
GAIN_HEADING = _words(r"profits?|income|earnings|surplus")
# Around a rate, a bound or one of several things, which no one cell has.
RANGE_BEFORE = re.compile(r"\bbetween \S+(?: \w+)? and $|\w or \w+ $", re.IGNORECASE)
RANGE_AFTER = re.compile(r"\+| or \w|(?: \w+)? or (?:more|fewer|less)\b", re.IGNORECASE)
RATE_AFTER = re.compile(r"(?: \w+)? (?:per \w|an? (?:game|match|day|week|month|year)\b)")
WHOLE_PERIOD = _words(r"period|since|overall|decade|timeline")
REFERS_BACK = _words(r"(?:that|this|same) (?:year|season|month|quarter|day)|they|he|she|their")
# A name after these words is what a number is compared with, not what it is of.
COMPARED_WITH = re.compile(
    r"\b(?:since|than|from|between|until|till|through|after|before|behind|ahead of|against|unlike"
    r"|compared (?:to|with)|versus|over|followed by|except|excluding|outside(?: of)?|beat"
    r"|between \d{4} and|from \d{4} to)"
    r"\s(?:the\s|in\s|that\sof\s)?(?:year\s)?$",
    re.IGNORECASE,
)
# With these, a number may be of something else than the one cell that is named.
INDIRECT = _words(
    r"not|never|if|would|could|should|target\w*|respectively|each|every|both|other|another|rest"
    r"|remaining|additional|extra|former|latter|previous|prior|earlier|later|next|following|ago"
    r"|before|last|those|these|them|which|whom"
)
PLACING_BEFORE = re.compile(
    r"\b(?:rank\w*|finish\w*|placed?|came|comes?|sit|sits|sat|lie|are|were|is|was|in|the)\s$", re.I
)
PLACING_AFTER = re.compile(
    r"[ -](?:place|position|spot|\w+est|most|leading|least|best|worst|with|on|in the (?:tab|lea|r))"
    r"|\s?[,.]"
)
LOWEST = re.compile(r"[ -](?:lowest|smallest|least|fewest|worst|coldest|driest|cheapest)")

PLAIN = frozenset(
    name_terms(
        """amounted amounting reached reaching stood standing recorded reported generated made came
        had posted totaled totalled total value valued number figure level approximately around
        roughly nearly almost over under more less some estimated expected projected forecast
        forecasted year fiscal financial season period month quarter day according source
        statistic survey shows found U.S. dollars euros pounds British percent million billion
        thousand scored netted goals points finished ended earned took collected saw got degrees
        Celsius Fahrenheit mm C F rose fell increased decreased grew dropped up down high low
        highest lowest largest top led leading ranked people worldwide global accounted company
        team club game all time times stated said respondents during end fallen risen peaked peak"""
    )
)
"""Terms that bring no new subject into a sentence."""
