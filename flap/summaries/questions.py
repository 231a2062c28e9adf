"""Pretraining's questions, asked of a game's players."""

from collections.abc import Mapping
from random import Random

from flap.games.game import PLAYER_ATTRIBUTES, Player
from flap.models.questions import Question, ask_of


def askable(players: Mapping[str, Player]) -> list[str]:
    """The attributes that at least two of the players have."""
    rows = [player.stats for player in players.values()]
    return [name for name in PLAYER_ATTRIBUTES if sum(name in row for row in rows) >= 2]


def sample_question(players: Mapping[str, Player], kind: str, rng: Random) -> Question:
    """`players` are keyed by what the model calls them."""
    attribute = rng.choice(askable(players))
    column = {
        name: player.stats[attribute]
        for name, player in players.items()
        if attribute in player.stats
    }
    return ask_of(column, attribute, kind, rng)
