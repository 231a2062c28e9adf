"""What stands behind a verdict: the table's cells, and a sentence for people."""

import re

from flap.facts.measures import (
    DOUBLE_COLUMNS,
    DOUBLE_FIGURES,
    Cell,
    both_sides,
    cells_of,
    field_of,
    measure,
    player_named,
    split_part,
    team_named,
)
from flap.facts.season import describe_season_claim, is_season_claim
from flap.facts.verdicts import SOMEONE_ELSE, UNPLACED, Claim
from flap.games.game import Game

_OF_A_PLAYER = re.compile(
    r"(?P<column>PLAYER-\w+?)_(?P<kind>RANK|OTHERS|FIGURES|ORDER|VERSUS)_?(?P<rest>.*)"
)

_STATISTICS = {
    "PTS": "points",
    "REB": "rebounds",
    "AST": "assists",
    "STL": "steals",
    "BLK": "blocks",
    "TO": "turnovers",
    "TOV": "turnovers",
    "MIN": "minutes",
    "PF": "fouls",
    "OREB": "offensive rebounds",
    "DREB": "defensive rebounds",
    "FGM": "field goals",
    "FGA": "field-goal attempts",
    "FG_PCT": "field-goal percentage",
    "FG3M": "threes",
    "FG3A": "three-point attempts",
    "FG3_PCT": "three-point percentage",
    "FTM": "free throws",
    "FTA": "free-throw attempts",
    "FT_PCT": "free-throw percentage",
    "WINS": "wins",
    "LOSSES": "losses",
    "DOUBLE_FIGURES": "players in double figures",
    "RESULT": "result",
    "VENUE": "place of play",
    "TEAM": "team",
    "ROLE": "role",
    "DOUBLE": "double-double or triple-double",
    "STREAK": "run of games",
    "NEXT_OPPONENT": "next opponent",
    "SHOT": "kind of shot",
    "LEAD": "place in the score",
    "LARGEST_LEAD": "largest lead",
    "MARGIN": "outcome",
    "LENGTH": "length",
    "DAY": "day",
    "ARENA": "arena",
    "CITY": "city",
}
_PARTS = {
    "": "",
    **{
        f"QTR{n}": f" in the {nth} quarter" for n, nth in enumerate(("1st", "2nd", "3rd", "4th"), 1)
    },
    "HALF1": " in the first half",
    "HALF2": " in the second half",
    "OT": " in overtime",
    "QTR1TO3": " after three quarters",
    "QTR2TO3": " in the middle quarters",
    "QTR2TO4": " in the last three quarters",
    "REGULATION": " in regulation",
    "BENCH": " from the bench",
    "STARTERS": " from the starters",
}
_SETTLED_BY = {
    "GAME-MARGIN": "TEAM-PTS_MARGIN",
    **dict.fromkeys(
        ("GAME-LENGTH", "TEAM-LEAD", "TEAM-LARGEST_LEAD"), "TEAM-PTS_REGULATION_MARGIN"
    ),
}
_FIELDS = {
    "GAME": "in the game",
    "TEAM": "on his team",
    "BENCH": "among his team's reserves",
    "STARTERS": "among his team's starters",
}


def cells_behind(game: Game, claim: Claim) -> list[Cell]:
    """The (entity, attribute) cells that settle a claim. Empty where no numeric cell does."""
    attribute = claim.attribute
    team, player = team_named(game, claim.entity), player_named(game, claim.entity)
    if claim.verdict == "unverifiable":
        return []
    if team and (attribute == "TEAM-RESULT" or attribute.endswith("_EDGE")):
        compared = attribute.replace("RESULT", "PTS").removesuffix("_EDGE")
        return [cell for side in both_sides(game, team, compared) or () for cell in side.cells]
    if attribute in _SETTLED_BY:
        found = measure(game, game.home.name, _SETTLED_BY[attribute])
        return list(found.cells) if found else []
    if player and attribute == "PLAYER-DOUBLE":
        high = [each for each in DOUBLE_COLUMNS if player.stats.get(each, 0) >= DOUBLE_FIGURES]
        columns = dict.fromkeys([*DOUBLE_COLUMNS[:3], *high])
        return [cell for column in columns for cell in cells_of([player], column)]
    if player and (match := _OF_A_PLAYER.fullmatch(attribute)):
        column, kind, rest = match.groups()
        others = [each for each in game.players if f"+{each.name}" == rest]
        if kind in ("RANK", "OTHERS"):
            least = DOUBLE_FIGURES if kind == "OTHERS" else player.stats.get(column, 0)
            rivals = field_of(game, player, rest) or []
            others = [p for p in rivals if p is not player and p.stats.get(column, 0) >= least]
        return list(cells_of([player, *others], column))
    if isinstance(claim.value, float):
        shots = (measure(game, claim.entity, attribute.replace("_PCT", each)) for each in "MA")
        if cells := [cell for shot in shots if shot for cell in shot.cells]:
            return cells
    found = measure(game, claim.entity, attribute)
    return list(found.cells) if found else []


def describe(claim: Claim) -> str:
    """The claim and its verdict as one sentence, then any doubt and its note."""
    doubt = "" if claim.sure else "This is doubtful."
    return " ".join(filter(None, (_verdict(claim), doubt, claim.note)))


def _verdict(claim: Claim) -> str:
    if is_season_claim(claim):
        return describe_season_claim(claim)
    if claim.attribute == UNPLACED:
        return f"The text says {claim.value}, but the checker can't tell what that counts."
    if claim.expected == SOMEONE_ELSE:
        return f"The text names {claim.value}, but it must mean someone else."
    if claim.attribute.endswith("-NAME"):
        return f"The text names {claim.value}, but what it says is true of {claim.expected}."
    said = f"{_topic(claim)}: the text says {claim.value}"
    if claim.verdict == "supported":
        return f"{said}, and the table agrees."
    if claim.verdict == "unverifiable":
        return f"{said}, which the table can't settle."
    if claim.expected is None:
        return f"{said}, but he didn't play."
    return f"{said}, but the table gives {claim.expected}."


def _topic(claim: Claim) -> str:
    attribute, *partners = claim.attribute.split("+")
    level, _, statistic = attribute.partition("-")
    if level == "GAME":
        return f"The game's {_STATISTICS.get(statistic, statistic)}"
    who = claim.entity or f"An unknown {level.lower()}"
    if match := _OF_A_PLAYER.fullmatch(attribute):
        counted, field = _counted(match["column"]), _FIELDS.get(match["rest"], "")
        topics = {
            "RANK": f"place in {counted} {field}",
            "OTHERS": f"others in double figures {field}",
            "FIGURES": counted,
            "VERSUS": f"{counted} against those of {' and '.join(partners)}",
            "ORDER": f"place after {' and '.join(partners)} in {counted}",
        }
        return f"{who}, {topics[match['kind']]}"
    if partners:
        return f"{' and '.join([who, *partners])} together, {_counted(attribute)}"
    if attribute.endswith("_MARGIN"):
        return f"{who}, margin in {_counted(attribute.removesuffix('_MARGIN'))}"
    if attribute.endswith("_EDGE"):
        return f"{who}, {_counted(attribute.removesuffix('_EDGE'))} against the other team's"
    return f"{who}, {_counted(attribute)}"


def _counted(attribute: str) -> str:
    whole, part = split_part(attribute)
    statistic = whole.partition("-")[2]
    return _STATISTICS.get(statistic, statistic) + _PARTS[part]
