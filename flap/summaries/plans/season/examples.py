"""The writer's examples of sentences on other games."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from flap.facts.names import surname
from flap.facts.tokens import split_words
from flap.games.game import Game
from flap.summaries.plans.examples import Example, weight_by_date
from flap.summaries.plans.season.sentences import season_sentences
from flap.summaries.seasons import surroundings_of

_MOST_REPEATS = 3
_STREAK = re.compile(
    r"(?:now )?(won|lost|dropped) \w+ (?:(?:straight|consecutive)(?: games)?|(?:games )?in a row)"
)
_AVERAGES = re.compile(
    r"(?:now )?averaging \d.{5,70}? (?:last|past) \w+ (?:games|outings|contests)"
)


def choose_season_examples(
    games: Sequence[Game], valid: Sequence[Game], most: int | None, seed: int
) -> list[Example]:
    """`most` of each kind, in favour of games of `valid`'s time. A rare kind's are repeated."""
    rng, weight = Random(seed), weight_by_date(valid)
    by_kind: dict[tuple[str, ...], list[tuple[float, Example]]] = defaultdict(list)
    for game in filter(surroundings_of, games):
        text = " ".join(split_words(game.summary or ""))
        found = (
            each for own in (text, *_clauses(game, text)) for each in season_sentences(game, own)
        )
        for example in dict.fromkeys(example for _, example in found):
            by_kind[example.kinds].append((rng.expovariate(weight(game) ** 2), example))
    ranked = ([example for _, example in sorted(drawn)] for drawn in by_kind.values())
    return [example for own in ranked for example in (own * _MOST_REPEATS)[: most or len(own)]]


def _clauses(game: Game, text: str) -> Iterator[str]:
    """Form is mostly told in part of a sentence. Each such part gets a subject, to stand alone."""
    for match in _STREAK.finditer(text):
        yield f"The {game.teams[match[1] != 'won'].name} have {match[0]} ."
    for match in _AVERAGES.finditer(text) if game.players else ():
        player = max(game.players, key=lambda p: text.rfind(surname(p.name), 0, match.start()))
        yield f"{player.name} is {match[0]} ."
