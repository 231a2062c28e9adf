"""Folds for cross-validation."""

from collections.abc import Sequence
from random import Random

from flap.errors import InputError
from flap.games.game import Game


def deal_folds(games: Sequence[Game], folds: int, seed: int) -> list[int]:
    """Each game's fold. RotoWire has some games twice, and one copy would give the other away."""
    keys = [tuple(frozenset(team.stats.items()) for team in game.teams) for game in games]
    distinct = list(dict.fromkeys(keys))
    if len(distinct) < folds:
        raise InputError(f"train.folds is {folds}, but train has {len(distinct)} distinct games")
    Random(seed).shuffle(distinct)
    fold_of = {key: position % folds for position, key in enumerate(distinct)}
    return [fold_of[key] for key in keys]
