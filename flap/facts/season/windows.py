"""Which games an average or a total covers."""

from collections.abc import Sequence
from typing import NamedTuple

from flap.facts.season.evidence import Row
from flap.facts.season.histories import History
from flap.facts.season.judging import Reading
from flap.facts.season.lines import Line, Span
from flap.facts.season.timing import has_condition
from flap.facts.season.wording import MONTHS, leading_number, pattern

_WINDOW = pattern(
    r" (?:{last} (?P<last>{n})(?= (?:{game}|[,.]|as|and|with|while|after|to|\w+ing) )"
    r"|(?:those|these) (?P<those>{n}) {game}|(?:in|of|throughout|during|for) (?P<month>{month})"
    r"|(?P<this>this month)|(?P<season>{season}|season (?:\w+ )?averages?)"
    r"|(?P<span>(?:that|this|the|an?|those|these) (?:{n} game )?(?:stretch|span|streak|run|games)))"
    r"(?= )"
)
_RUN = pattern(
    r" (?:{last} ({n})|({n}) game (?:stretch|span)|(?:stretch|span) of ({n}) {game}"
    r"|({nth}|{n}) {running}"
    r"|({nth}|{n}) (?:[a-z]+ ){0,3}in a row)(?= )"
)
_NEW_CLAUSE = pattern(
    r" (?:but|while(?! \w+ing)|though|although|so(?! far)|;|as(?! well)|which|after|and "
    r"(?:he|is|has|was)) "
)
# A window before the numbers is surely theirs only in "Over his last five games, he is averaging".
_OPENING = pattern(
    r" (?:over|in|across|through) {their} {last} {n} (?:{game} )?(?:, )?"
    r"(?:he|<player>|they|the <team>)"
    r" (?:(?:is|'s|has|are|have|now) )*$"
)
_LINK = pattern(r"(?: (?:over|in|across|during|through|for|so far|thus far|the month|{their}))*")
_CONDITION = pattern(
    r" (?:last (?:season|year|month|week)|career(?! high| best)|since|without|with <player>|as a"
    r"|against|versus|at home|on the road|in (?:wins|losses)|series|playoffs?|postseason|per "
    r"(?:36|48)"
    r"|starts|starter|starting|when|team 's|<team> '|meetings|1st {n}|off the bench|outside"
    r"|prior to"
    r"|before|will|would|need\w*|if|quarter|half|all star|in which|opponents?|a year ago"
    r"|rookie year) "
)


class Window(NamedTuple):
    name: str
    """`SEASON`, `LAST5` or a month, as in the attribute."""
    reading: Reading

    def stretches(self, history: History) -> list[Sequence[Row] | None]:
        """Each set of games that it may mean. None for one that has a gap."""
        if self.name == "SEASON":
            return history.seasons()
        if self.name.startswith("LAST"):
            return [history.last(int(self.name.removeprefix("LAST")))]
        return [history.month(MONTHS.index(self.name.lower()) + 1)]


def window_of(line: Line, span: Span) -> Window | None:
    """The window named after the numbers in their clause, or else the nearest before them."""
    text = line.text
    cut = _NEW_CLAUSE.search(text, span[1])
    end = cut.start() + 1 if cut else len(text)
    after = _WINDOW.search(text, max(span[0] - 16, 0), end)
    after = after if after and after.end() > span[0] else _WINDOW.search(text, span[0], end)
    before = [*_WINDOW.finditer(text, 0, span[0] + 1)]
    runs = [*_RUN.finditer(text, 0, end)]
    found = after or (before[-1] if before else None)
    reading: Reading = "sure"
    if not after and found and not _OPENING.match(text, 0, span[0] + 1):
        reading = "doubtful"
    is_apart = (
        after and after.start() > span[1] and not _LINK.fullmatch(text, span[1], after.start())
    )
    last = span[0], max(span[1], after.end() if after else 0)
    if is_apart or has_condition(line, last) or _CONDITION.search(text, 0, end):
        reading = "loose"
    if found is None or found["span"] or (not after and runs and runs[-1].start() > found.end()):
        if not runs:
            return None
        count = leading_number(next(filter(None, runs[-1].groups())))
        return Window(f"LAST{count}", "loose" if reading == "loose" else "doubtful")
    if stated := found["last"] or found["those"]:
        return Window(f"LAST{int(stated)}", reading)
    if found["season"]:
        # In "his best game of the season, averaging", the season isn't the window.
        return Window("SEASON", reading if after or found.start() < 4 else "loose")
    return Window((found["month"] or MONTHS[line.around.day.month - 1]).upper(), reading)
