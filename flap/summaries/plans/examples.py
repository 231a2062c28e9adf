"""The writer's examples: a prompt, and the sentence that a person wrote for it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from flap.games.game import Game
from flap.summaries.plans.facts import Part, facts_of
from flap.summaries.plans.prompts import prompt
from flap.summaries.plans.references import PLAYERS, players_of
from flap.summaries.plans.sentences import Said

Reading = Sequence[tuple[Part, Said | None]]
"""A summary, as `read_summary` gives it."""

_DAYS_APART = 120
_OTHER_TIMES = 0.2
_MOST_REPEATS = 3


class Example(NamedTuple):
    prompt: str
    sentence: str
    kinds: tuple[str, ...]
    """Its facts' labels, marked as a player's or not."""


def examples_of(game: Game, reading: Reading) -> Iterator[Example]:
    true, last = facts_of(game), Said([], [])
    for _, said in reading:
        if said is None or not said.words:
            continue
        players = players_of(game, said.facts)
        # "He" needs its player in the sentence before.
        is_clear = PLAYERS[0] in said.words or players in ([], players_of(game, last.facts))
        if is_clear:
            kinds = {f"{fact.entity in players} {fact.label}" for fact in said.facts}
            source = prompt(game, true, said.facts, last.facts, last.words or [])
            yield Example(source, " ".join(said.words), tuple(sorted(kinds)))
            last = said


def weight_by_date(valid: Sequence[Game]) -> Callable[[Game], float]:
    """Writers change over the years, and `valid` shows whose style is wanted."""
    days = [game.day.toordinal() for game in valid if game.day]

    def weight(game: Game) -> float:
        day = game.day.toordinal() if game.day else None
        near = not day or not days or min(days) - _DAYS_APART <= day <= max(days) + _DAYS_APART
        return 1 if near else _OTHER_TIMES

    return weight


def choose_examples(
    games: Sequence[Game],
    readings: Sequence[Reading],
    valid: Sequence[Game],
    most: int | None,
    seed: int,
) -> list[Example]:
    """`most` examples, in favour of rare facts, full sentences, and games of `valid`'s time.

    A sentence with a very rare fact may be taken up to three times.
    """
    weight = weight_by_date(valid)
    pool, weights = [], []
    for game, reading in zip(games, readings, strict=True):
        for example in examples_of(game, reading):
            pool.append(example)
            weights.append(weight(game) * len(example.kinds) ** 0.5)
    if most is None or len(pool) <= most:
        return pool
    counts = Counter(kind for example in pool for kind in example.kinds)
    rng, draws = Random(seed), []
    for index, example in enumerate(pool):
        rarity = len(pool) / min(counts[kind] for kind in example.kinds)
        repeats = min(_MOST_REPEATS, 1 + int(rarity / 100))
        draws += [(rng.expovariate(weights[index] * rarity**0.6), index) for _ in range(repeats)]
    return [pool[index] for _, index in sorted(draws)[:most]]
