"""The best guess at a question's answer without its table: what pretraining has to beat.

It knows what a model could have learnt by heart: how each column's values are spread in the
training games, for all players and for each by name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from random import Random

from flap.games.game import Player
from flap.models.questions import Question

_DRAWS = 300
# A player seen in few games is mostly taken for anyone.
_GAMES_AS_ANYONE = 3

History = Mapping[tuple[str | None, str], list[int]]
"""The values seen, by name and attribute. The name None has everybody's."""


def history_of(tables: Iterable[Mapping[str, Player]]) -> History:
    history = defaultdict(list)
    for players in tables:
        for name, player in players.items():
            for attribute, value in player.stats.items():
                for whose in name, None:
                    history[whose, attribute].append(value)
    return dict(history)


def guess(history: History, question: Question, rng: Random) -> str:
    """The commonest answer over tables drawn from the history. It reads no value of this game."""
    anyone = history.get((None, question.attribute), [0])

    def draw(name: str) -> int:
        own = history.get((name, question.attribute), [])
        return rng.choice(own if rng.randrange(len(own) + _GAMES_AS_ANYONE) < len(own) else anyone)

    drawn = ({name: draw(name) for name in question.values} for _ in range(_DRAWS))
    answers = Counter(
        Question(question.kind, question.attribute, values, question.threshold).answer
        for values in drawn
    )
    return answers.most_common(1)[0][0]
