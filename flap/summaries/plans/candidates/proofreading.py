"""Slips of wording that the checker's kind reading of a sentence lets through."""

import re
from collections.abc import Sequence

from flap.facts.measures import player_named, team_of
from flap.games.game import Game
from flap.summaries.plans.cues import PRAISE
from flap.summaries.plans.facts import LEADS, Fact, Facts, Part, edge_of
from flap.summaries.plans.references import CITIES, TEAMS, players_of

_SLIPS = re.compile(
    # "A 20-point" must go on to its noun, and "a double-double" is no item of a list.
    r" - (?:point|rebound|assist|steal|block) (?:\(|and|\.)"
    r"| - (?:point|rebound|assist|steal|block) , (?!\S+ - (?:rebound|board|assist|steal|block) )"
    r"|, (?:an? )?(?:double|triple) - double|points , \S+ \w+ on \d|, in \d+ minutes and"
    # Shots are told once, and "including" brings in no other statistic.
    r"|FT.*free|free.*FT|3Pt.*(?:range|arc|deep)|including .*(?:rebounds|boards|assists|steals)"
    # Shots are no item of a list, and a list doesn't go on after them. Nobody shoots points.
    r"|s , \d+ - (?:of|for) - \d+ |and \S+ \w+ on \d+ - \w+ - \d+ shooting (?:and|, (?!in|to))"
    r"|\bshot (?:just |only )?\S+ points"
    # Brackets hold a record or shots, and nothing else.
    r"|\((?! \d+ - \d+(?: (?:FG|3Pt|3PT|FT))?(?: , \d+ - \d+ (?:FG|3Pt|3PT|FT))* \))"
    r"|\b[Aa]ll \S+ (?!(?:<\S+> )?starters)|\b(?!three )(\w+) \1\b|\balso\b.*\b(?:as well|also)\b"
    r"|\bone (?:\w+ )?(?:points|rebounds|boards|assists|steals|blocks|minutes|turnovers)\b"
    r"|(?<!- )\bone (?:made )?(?:(?:three|3) - pointers|threes|triples|free throws|shots)\b"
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
_BEHIND = re.compile(r"\b(?:trail\w+|deficit|(?:was|were) (?:down|out ?(?:- )?\w+ed))\b")
_AHEAD = re.compile(r"\b(?:led|lead|advantage|edge|ahead|won|out ?(?:- )?(?:scor|reb|assist|sho))")
_RESULTS = {
    "won": re.compile(r"\b(?:in|for|to|with) (?:the|a|their) (?:\w+ )?(?:win|victory)\b"),
    "lost": re.compile(r"\bin (?:the |a |their )?(?:loss|defeat|losing)\b"),
}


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
        or _takes_the_wrong_side(game, true, part, words)
        or _is_overblown(game, true, part, line)
        or (_names_a_team_both_ways(words) and all(fact.label != "city" for fact in part))
    )


def _takes_the_wrong_side(game: Game, true: Facts, part: Part, words: Sequence[str]) -> bool:
    """ "Led", "trailed" and "in the win" must be true of the first team or player named."""
    line, players = " ".join(words), players_of(game, part)
    sides = ((TEAMS + CITIES).index(word) % 2 for word in words if word in TEAMS + CITIES)
    player = player_named(game, players[0]) if players else None
    team = (team_of(game, player) if player else game.teams[next(sides, 0)]).name
    if any(cue.search(line) and Fact(team, label) not in true for label, cue in _RESULTS.items()):
        return True
    wanted = -1 if _BEHIND.search(line) else 1 if _AHEAD.search(line) else 0
    edges = [
        (1 if fact.entity == team else -1)
        if fact.label in LEADS.values()
        else edge_of(game, true, Fact(team, fact.label))
        for fact in part
    ]
    known = [edge for edge in edges if edge is not None]
    return bool(wanted and known and not player) and all(wanted * edge <= 0 for edge in known)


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
