"""Averages and totals over several games, of a player or of a team."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from flap.facts.season.evidence import Row, of_rows
from flap.facts.season.histories import history_of
from flap.facts.season.judging import Judge, kindest
from flap.facts.season.lines import Line, Span
from flap.facts.season.timing import timing
from flap.facts.season.windows import Window, window_of
from flap.facts.season.wording import pattern, statistic_of
from flap.facts.verdicts import Claim

_CUE = pattern(
    r" (?:(?P<average>averag(?:es?|ed|ing))|"
    r"(?P<total>combin(?:ed|ing) (?:for|to \w+)|total(?:ed|ing))"
    r"|(?P<rate>scoring|allow(?:s|ed|ing)?|giving up|posting|putting up|up to|at|shooting)"
    r"|(?P<scored>(?:has|'s) (?:now )?(?:scored|posted|recorded|tallied|racked up|put up|gone"
    r"|shot)))"
    r"(?: (?:of|to|up|at|now|just|only|is|are|an? [a-z]+(?: high| best| leading)?))*(?= )"
)
_SHOT = (
    r"(?:shooting )?(?:from|on) (?:the )?(?:(?P<FG>field|floor)|(?P<FT>(?:free throw |foul )?line"
    r"|(?:charity )?stripe)|(?P<FG3>three(?: point (?:range|line|land))?|deep|"
    r"(?:beyond|behind) the arc"
    r"|long range|downtown))"
)
_ITEM = pattern(
    r" (?:(?P<above>over|more than|at least|better than|above|just over)"
    r" |(?P<below>under|less than|fewer than|just under|nearly|almost) |"
    r"(?P<near>about|around|roughly) )?"
    r"(?P<number>{n}(?:\.\d{1,3})?|\.\d) (?:(?P<stat>{stat})|(?:percent|(?:for|of) (?P<tries>{n})) "
    rf"{_SHOT})(?P<each> (?:per|a) (?:game|contest|night|outing))?(?= )"
)
_AND = pattern(
    r"(?: ,)?(?: and| to go(?: along)? with| along with| in| on| while shooting)?(?: just)?"
)
_ALLOWED = pattern(r" (?:allow\w*|giv\w+ up|surrender\w*|hold\w*|held) ")
_ANY = pattern(r"averag|combin|total| per | {last} |{season}")
_HALF = Fraction(1, 2)


class _Figure(NamedTuple):
    span: Span
    column: str
    """A column, or a shot's percentage such as `FG_PCT`."""
    bound: str | None = None


def average_claims(line: Line) -> Iterator[Claim]:
    if not _ANY.search(line.text):
        return
    for cue in _CUE.finditer(line.text):
        items = list(_items(line.text, cue.end()))
        if not items:
            continue
        span = cue.start(), items[-1].end()
        is_average = bool(cue["average"] or any(item["each"] for item in items))
        window = window_of(line, span)
        if not is_average:
            is_of_games = window and (window.name.startswith("LAST") or " percent " in items[0][0])
            if not window or not is_of_games or (cue["rate"] and cue["rate"] != "shooting"):
                continue
            # "Has scored 20 in his last three" may mean in each.
            if not cue["total"] or (cue["total"].startswith("total") and window.reading != "sure"):
                window = window._replace(reading="loose")
        figures = [figure for item in items for figure in _figures(item)]
        read = partial(_read, line, span, figures, window or Window("SEASON", "loose"), is_average)
        owners = line.players_at(cue.start() + 1)
        subject = line.subject_before(cue.start() + 1)
        if not owners and is_average and subject and subject.is_team:
            owners = line.teams_at(cue.start() + 1)
        yield from kindest(owners, read)


def _items(text: str, place: int) -> Iterator[re.Match[str]]:
    while item := _ITEM.match(text, place):
        yield item
        joint = _AND.match(text, item.end())
        place = joint.end() if joint else item.end()


def _figures(item: re.Match[str]) -> Iterator[_Figure]:
    bound = next((each for each in ("above", "below", "near") if item[each]), None)
    shot = next((each for each in ("FG", "FG3", "FT") if item[each]), None)
    if item["stat"]:
        yield _Figure(item.span("number"), statistic_of(item["stat"]), bound)
    elif item["tries"]:
        yield _Figure(item.span("number"), f"{shot}M")
        yield _Figure(item.span("tries"), f"{shot}A")
    else:
        yield _Figure(item.span("number"), f"{shot}_PCT", bound)


def _read(
    line: Line, span: Span, figures: Sequence[_Figure], window: Window, is_average: bool, owner: str
) -> list[Claim]:
    """The claims with tonight's game or without it, whichever fits more of the numbers."""
    is_allowed = bool(_ALLOWED.search(line.text, max(0, span[0] - 30), span[1]))
    history = history_of(line.around, owner, is_allowed)
    histories = [history, history.before_tonight()]
    if timing(line, span) == "before" or line.text.endswith((" was", " were"), 0, span[0]):
        histories.reverse()
    if history.playoffs_from and window.name == "SEASON":
        window = window._replace(reading="loose")
    elif window.reading == "sure" and _may_mean_the_teams_games(line, owner, window):
        window = window._replace(reading="doubtful")
    stretches = [rows for each in histories for rows in window.stretches(each)]
    kind = "AVERAGE" if is_average else "TOTAL"
    best = max(
        stretches,
        key=lambda rows: sum(bool(_agrees(line, f, _truth(rows, f, is_average))) for f in figures),
    )
    # With a gap in one reading, a mismatch in the other shows nothing.
    has_gap = None in stretches and not history.is_whole
    claims = []
    for figure in figures:
        truth, written = _truth(best, figure, is_average), line.text[slice(*figure.span)]
        is_true = _agrees(line, figure, truth)
        topic = f"{kind}:{figure.column}{'_ALLOWED' * is_allowed}:{window.name}"
        expected = None if truth is None or figure.bound else _rounded(truth, written)
        evidence = of_rows(best or (), _columns(figure.column))
        claims.append(
            Judge(line, owner, window.reading, evidence).claim(
                figure.span,
                topic,
                int(written) if written.isdigit() else written,
                None if has_gap and not is_true else is_true,
                expected,
            )
        )
    return claims


def _may_mean_the_teams_games(line: Line, owner: str, window: Window) -> bool:
    """Whether a player's own games differ from those that he played for his team."""
    if owner not in line.around.players or not (games := line.around.players[owner].games):
        return False
    if not window.name.startswith("LAST"):
        return games[0].team != games[-1].team
    count, team = int(window.name.removeprefix("LAST")), line.around.teams[line.team_of(owner)]
    is_his = " his last " in line.text or " his past " in line.text
    return not is_his and [g.day for g in games[-count:]] != [g.day for g in team.games[-count:]]


def _columns(column: str) -> list[str]:
    shot = column.removesuffix("_PCT")
    return [column] if shot == column else [f"{shot}M", f"{shot}A"]


def _truth(rows: Sequence[Row] | None, figure: _Figure, is_average: bool) -> Fraction | None:
    if not rows:
        return None
    sums = []
    for column in _columns(figure.column):
        values = [value for row in rows if (value := row.value(column)) is not None]
        if len(values) < len(rows):
            return None
        sums.append(sum(values))
    if len(sums) == 2:
        return Fraction(100 * sums[0], sums[1]) if sums[1] else None
    return Fraction(sums[0], len(rows) if is_average else 1)


def _agrees(line: Line, figure: _Figure, truth: Fraction | None) -> bool | None:
    """A figure may be rounded or cut off at its last digit."""
    if truth is None:
        return None
    written = line.text[slice(*figure.span)]
    stated, unit = Fraction(written), Fraction(1, 10 ** len(written.partition(".")[2]))
    # The table's minutes are themselves rounded.
    slack = _HALF if figure.column == "MIN" else 0
    if figure.bound == "above":
        return truth + slack >= stated
    if figure.bound == "below":
        return truth < stated + _HALF + slack
    if figure.bound == "near":
        return abs(truth - stated) <= max(unit, stated / 10)
    return stated - unit / 2 - slack <= truth < stated + unit + slack


def _rounded(truth: Fraction, written: str) -> int | str:
    digits = len(written.partition(".")[2])
    units = math.floor(truth * 10**digits + _HALF)
    return f"{units / 10**digits:.{digits}f}" if digits else units
