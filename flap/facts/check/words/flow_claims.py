"""Judges what words claim of the course of a game. `flow_cues.py` has the words.

The table holds the score only at the breaks. That can refute such a claim, but seldom proves it.
"""

from collections.abc import Iterator
from math import inf

from flap.facts.check.periods import period_after, periods
from flap.facts.check.sentence import Sentence
from flap.facts.check.words.matching import Hit
from flap.facts.check.words.subjects import Judge, is_of_a_part
from flap.facts.measures import QUARTERS_OF, leads_at_breaks, measure, opponent
from flap.facts.verdicts import Claim

_QUARTERS = {**QUARTERS_OF, **{f"QTR{n}": (n,) for n in (1, 2, 3, 4)}}
# A smaller lead is easily lost and regained between two breaks.
_CLEAR_LEAD = 5
# The final margins that each word allows. They overlap, so that only a plain misfit is caught.
_WIDTHS = {"narrow": (1, 14), "wide": (5, inf), "double digits": (10, inf)}


def _throughout(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    team = sentence.team_at(hit.start)
    if team is None or sentence.is_denied(hit.start):
        return
    leads = _leads_around(leads_at_breaks(sentence.game, team), hit.cue.value)
    is_false = min(leads, default=0) < 0 and not sentence.is_elsewhere(*hit.span)
    truth = "behind at a break" if is_false else None
    yield sentence.claim(hit.span, team.name, "TEAM-LEAD", "never behind", truth)


def _comeback(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """A team that is well ahead before, during and after a period has not come back in it."""
    team, period = sentence.team_at(hit.start), period_after(sentence, hit.end)
    if team is None or period is None or period.part not in _QUARTERS:
        return
    leads = _leads_around(leads_at_breaks(sentence.game, team), period.part)
    truth = None
    if leads and not sentence.is_elsewhere(*hit.span):
        truth = "ahead at each break" if min(leads) >= _CLEAR_LEAD else None
        truth = "behind" if leads[0] < 0 else truth
    yield sentence.claim(hit.span, team.name, "TEAM-LEAD", "behind", truth)


def _leads_around(leads: list[int], part: str) -> list[int]:
    """From the start of a part of the game to its end."""
    quarters = _QUARTERS[part]
    return leads[quarters[0] - 1 : quarters[-1] + 1]


def _largest(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    game, value = sentence.game, sentence.outline.numbers[hit.start].value
    team = sentence.team_at(hit.start) if hit.cue.value == "TEAM" else game.home
    if team is None or value is None:
        return
    teams = [team] if hit.cue.value == "TEAM" else [team, opponent(game, team)]
    lead, name = max((max(leads_at_breaks(game, each), default=0), each.name) for each in teams)
    # "As many as" is itself among the stretches that no cell holds.
    is_partial = any(not 0 < hit.start - each.end < 2 for each in periods(sentence))
    is_partial = is_partial or " until " in sentence.line[hit.end :]
    is_false = lead > value and not is_partial and not sentence.is_elsewhere(*hit.span)
    truth = f"at least {lead}" if is_false else None
    yield sentence.claim(hit.span, name, "TEAM-LARGEST_LEAD", value, truth)


def _width(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    game, stated, truth = sentence.game, hit.cue.value, None
    if is_of_a_part(sentence, hit):
        return
    margin = measure(game, game.home.name, "TEAM-PTS_MARGIN")
    if margin and not sentence.is_elsewhere(*hit.span) and not sentence.is_denied(hit.start):
        least, most = _WIDTHS[stated]
        truth = stated if least <= margin.value <= most else f"a margin of {margin.value}"
    yield sentence.claim(hit.span, None, "GAME-MARGIN", stated, truth)


def _overtime(sentence: Sentence, hit: Hit) -> Iterator[Claim]:
    """Later sentences often recall another game's overtime without a sign."""
    game, truth = sentence.game, None
    margin = measure(game, game.home.name, "TEAM-PTS_REGULATION_MARGIN")
    if margin and sentence.is_opening and not sentence.is_elsewhere(*hit.span):
        truth = "four quarters" if margin.value else "overtime"
    yield sentence.claim(hit.span, None, "GAME-LENGTH", "overtime", truth)


JUDGES: dict[str, Judge] = {
    "throughout": _throughout,
    "comeback": _comeback,
    "largest": _largest,
    "width": _width,
    "overtime": _overtime,
}
