"""Slips of wording that the checker's kind reading of a sentence lets through."""

import re
from collections.abc import Sequence

from flap.games.game import Game
from flap.summaries.plans.cues import PRAISE
from flap.summaries.plans.facts import Facts, Part, edge_of
from flap.summaries.plans.references import CITIES, TEAMS, players_of

_SLIPS = re.compile(
    # "A 20-point" must go on to its noun, and "a double-double" is no item of a list.
    r" - (?:point|rebound|assist|steal|block) (?:\(|, (?!\S+ - )|and|\.)"
    r"|, (?:an? )?(?:double|triple) - double|points , \S+ \w+ on \d|, in \d+ minutes and"
    # Brackets hold a record or shots, and nothing else.
    r"|\((?! \d+ - \d+(?: (?:FG|3Pt|3PT|FT))?(?: , \d+ - \d+ (?:FG|3Pt|3PT|FT))* \))"
    r"|\b[Aa]ll \S+ (?!(?:<\S+> )?starters)|\b(?!three )(\w+) \1\b|\balso\b.*\b(?:as well|also)\b"
    r"|\bone (?:\w+ )?(?:points|rebounds|boards|assists|steals|blocks|minutes|turnovers)\b"
    r"|\b(?:[2-9]|\d\d|two|three|four|five|six|seven|eight|nine)"
    r" (?:rebound|board|assist|steal|block|minute|turnover)\b"
    r"|\ban (?!8|1[18]\b|[aeiouAEIOU])|\ba (?:8|1[18]\b|eight|[aeiu])"
)
# Of one player, each is said once.
_ONCE = ("bench", "points", "rebounds", "assists", "steals", "minutes", "FG", "3Pt", "FT", "double")
# Without its period, a score would pass for the final one.
_PERIOD_WORDS = {
    "first quarter": r"first|opening|one quarter",
    "second quarter": r"second (?:- )?(?:quarter|period)",
    "halftime": r"half|break|intermission",
    "third quarter": r"third",
    "three quarters": r"three quarters|(?:into|entering) the (?:fourth|final)",
    "fourth quarter": r"(?:fourth|final) (?:- )?(?:quarter|period|frame)",
    "second half": r"second (?:- )?half",
    "overtime": r"overtime|extra",
}
_DECIDED = re.compile(r"\b(?:key|difference|factor|critical|crucial|decisive)\b")
_DECIDING_EDGE = 6


def has_slip(game: Game, true: Facts, part: Part, words: Sequence[str]) -> bool:
    line, players = " ".join(words), len(players_of(game, part))
    once = re.sub(
        "second unit|reserves", "bench", line.replace("double - double", "double")
    ).split()
    periods = (
        cue for period, cue in _PERIOD_WORDS.items() for f in part if f.label.endswith(f" {period}")
    )
    return (
        bool(_SLIPS.search(line))
        or (players == 1 and any(once.count(word) > 1 for word in _ONCE))
        or not all(re.search(cue, line) for cue in periods)
        or _is_overblown(game, true, part, line)
        or (_names_a_team_both_ways(words) and all(fact.label != "city" for fact in part))
    )


def _is_overblown(game: Game, true: Facts, part: Part, line: str) -> bool:
    if players := players_of(game, part):
        best = game.roster(game.teams[0])[0].name
        return "player of the game" in line and players != [best]
    edges = [abs(edge_of(game, true, fact) or 0) for fact in part]
    return max(edges) < _DECIDING_EDGE and bool(
        PRAISE.search(line.lower()) or _DECIDED.search(line)
    )


def _names_a_team_both_ways(words: Sequence[str]) -> bool:
    return any(team in words and city in words for team, city in zip(TEAMS, CITIES, strict=True))
