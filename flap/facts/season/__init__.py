"""The checker's pass over what a text says of other games, given the season around this one."""

from flap.facts.season.claims import SEASON_VERSION, with_season
from flap.facts.season.explaining import describe_season_claim, is_season_claim

__all__ = ["SEASON_VERSION", "describe_season_claim", "is_season_claim", "with_season"]
