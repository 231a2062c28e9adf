"""A claim on other games, as a sentence for people."""

import re

from flap.facts.season.evidence import NOUNS
from flap.facts.season.judging import PREFIX
from flap.facts.verdicts import Claim

_TOPICS = {
    "NEXT_OPPONENT": "next opponent",
    "NEXT_DAY": "day of the next game",
    "NEXT_CITY": "city of the next game",
    "NEXT_VENUE": "home or road in the next game",
    "PREVIOUS_OPPONENT": "earlier opponent",
    "PREVIOUS_DAY": "day of an earlier game",
    "PREVIOUS_RESULT": "result of an earlier game",
    "PREVIOUS_SCORE": "score of an earlier game",
    "WIN_STREAK": "wins in a row",
    "LOSS_STREAK": "losses in a row",
    "WINS": "wins",
    "LOSSES": "losses",
    "GAMES": "games played",
    "AVERAGE": "average",
    "TOTAL": "total",
    "STREAK": "run of",
    "COUNT": "number of",
    "HIGH": "season's most",
    "LOW": "season's fewest",
    "CAREER_HIGH": "career's most",
    "CAREER_LOW": "career's fewest",
    "BACK_TO_BACK": "games on two days running",
    "ROAD_TRIP": "games in the road trip",
    "HOME_STAND": "games in the home stand",
    "ROAD_TRIP_GAME": "game of the road trip",
    "HOME_STAND_GAME": "game of the home stand",
}
_DETAILS = {
    **NOUNS,
    "FG_PCT": "field-goal percentage",
    "FG3_PCT": "three-point percentage",
    "FT_PCT": "free-throw percentage",
    "DOUBLE_DOUBLES": "double-doubles",
    "TRIPLE_DOUBLES": "triple-doubles",
    "SEASON": "this season",
    "HOME": "at home",
    "ROAD": "on the road",
}
_WITH_A_NUMBER = re.compile(rf"(LAST|{'|'.join(NOUNS)})(\d+)")


def is_season_claim(claim: Claim) -> bool:
    return claim.attribute.startswith(PREFIX)


def describe_season_claim(claim: Claim) -> str:
    """The claim and its verdict, as one sentence. Its note and its evidence are left out."""
    kind, *details = claim.attribute.removeprefix(PREFIX).split(":")
    topic = " ".join([_TOPICS[kind], *map(_detail, details)])
    said = f"{claim.entity}, {topic}: the text says {claim.value}"
    if claim.verdict == "supported":
        return f"{said}, and the season agrees."
    if claim.verdict == "unverifiable":
        return f"{said}, which the season can't settle."
    if claim.expected is None:
        return f"{said}, but the season shows otherwise."
    return f"{said}, but the season gives {claim.expected}."


def _detail(part: str) -> str:
    if part.endswith("_ALLOWED"):
        return f"{_detail(part.removesuffix('_ALLOWED'))} allowed"
    if match := _WITH_A_NUMBER.fullmatch(part):
        if match[1] == "LAST":
            return f"in the last {match[2]} games"
        return f"games with at least {match[2]} {NOUNS[match[1]]}"
    return _DETAILS.get(part, f"in {part.title()}")
