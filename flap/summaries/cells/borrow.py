"""More training text for `cells`: a sentence about one player fits others like him.

Aligned summaries are short and few, so a small model learns them by heart and ignores F. With
borrowed sentences a table has other text in every epoch, and only F says which.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from flap.summaries.cells.align import stands_alone
from flap.summaries.cells.references import OF_THE_GAME, PLAYERS, TEAM_CELLS, Cast

Pool = dict[tuple[str, int], list[list[str]]]
"""Sentences by the side and rank of their one player."""

_LOWEST_RANK = 4
"""From here down, players are written about in the same way."""
_FEWEST_POINTS = 6
_TRIES = 10


def sentence_pool(summaries: Iterable[Sequence[str]]) -> Pool:
    pool: Pool = defaultdict(list)
    for sentences in summaries:
        for words in map(str.split, sentences):
            player = _only_player(words)
            if player:
                pool[_kind(player)].append(words)
    return dict(pool)


def borrow(
    cast: Cast, sentences: Sequence[str], pool: Pool, chance: float, rng: Random
) -> list[str]:
    """With `chance` each, reword a player's sentence, or add one for a scorer who has none."""
    text = [sentence.split() for sentence in sentences]
    for player, cells in cast.player_cells.items():
        if rng.random() >= chance:
            continue
        places = [index for index, words in enumerate(text) if player in words]
        if places:
            after = text[places[0] + 1 : places[0] + 2]
            goes_on = len(places) > 1 or not all(stands_alone(" ".join(each)) for each in after)
            if not goes_on and _only_player(text[places[0]]):
                text[places[0]] = _sentence_for(player, cast, pool, rng) or text[places[0]]
        elif "<PTS>" in cells and cells["<PTS>"].value >= _FEWEST_POINTS:
            words = _sentence_for(player, cast, pool, rng)
            if words:
                text.insert(_place_for(player, text), words)
    return [" ".join(words) for words in text]


def _only_player(words: Sequence[str]) -> str | None:
    """The player of a sentence that gives his points, and no other row's numbers."""
    players = [word for word in words if word in PLAYERS]
    has_points = any(word in ("<PTS>", "<team-high>", "<game-high>") for word in words)
    alone = len(players) == 1 and not any(word in TEAM_CELLS for word in words)
    return players[0] if alone and has_points and stands_alone(" ".join(words)) else None


def _kind(player: str) -> tuple[str, int]:
    return player[1], min(_rank(player), _LOWEST_RANK)


def _rank(player: str) -> int:
    return int(player[2:-1])


def _sentence_for(player: str, cast: Cast, pool: Pool, rng: Random) -> list[str] | None:
    choices = pool.get(_kind(player), [])
    for words in rng.choices(choices, k=_TRIES) if choices else ():
        words = [player if word in PLAYERS else word for word in words]
        references = (word for word in words if word.startswith("<"))
        if all(cast.has(word, None if word in OF_THE_GAME else player) for word in references):
            return words
    return None


def _place_for(player: str, text: Sequence[Sequence[str]]) -> int:
    """After the teammates who scored more, and after whatever goes on about them."""
    teammates = [
        (index, _rank(word))
        for index, words in enumerate(text)
        for word in words
        if word in PLAYERS and word[1] == player[1]
    ]
    above = [index for index, rank in teammates if rank < _rank(player)]
    place = max(above) + 1 if above else min((index for index, _ in teammates), default=len(text))
    while place < len(text) and not stands_alone(" ".join(text[place])):
        place += 1
    return place
