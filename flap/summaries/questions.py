"""The six kinds of question that teach a model to compare a table's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from flap.games.game import PLAYER_ATTRIBUTES, Player

QUESTION_TYPES = ("MAX", "MAX_NUM", "EXCEED", "EXCEED_NUM", "SORT", "SORT_NUM")
NOBODY = "none"
MOST_PLAYERS = 4


@dataclass(frozen=True)
class Question:
    kind: str
    attribute: str
    values: Mapping[str, int]
    """The players asked about, in the question's order, with their values."""
    threshold: int | None = None

    @property
    def answer(self) -> str:
        """EXCEED is strictly greater, SORT ascends, and ties keep the question's order."""
        names = list(self.values)
        if self.kind.startswith("MAX"):
            names = [max(names, key=self.values.__getitem__)]
        elif self.kind.startswith("SORT"):
            names.sort(key=self.values.__getitem__)
        else:
            assert self.threshold is not None
            names = [name for name in names if self.values[name] > self.threshold]
        if self.kind.endswith("_NUM"):
            names = [str(self.values[name]) for name in names]
        return " , ".join(names) or NOBODY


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
    names = rng.sample(list(column), rng.randint(2, min(MOST_PLAYERS, len(column))))
    threshold = rng.choice(list(column.values())) if kind.startswith("EXCEED") else None
    return Question(kind, attribute, {name: column[name] for name in names}, threshold)
