"""More training text for `cells`: a sentence about one player, or the teams, fits others too.

Aligned summaries are short and few, so a small model learns them by heart and ignores F. With
borrowed sentences a table has other text in every epoch, and only F says which.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from flap.summaries.cells.align import stands_alone
from flap.summaries.cells.judgements import holds
from flap.summaries.cells.references import NUMBERS, OF_THE_GAME, PLAYERS, TEAM_CELLS, Cast, rank_of

Words = list[str]


@dataclass(frozen=True)
class Choices:
    sentences: list[Words]
    cumulative_weights: list[float]


Pool = dict[str, Choices]
"""Sentences by their subject: the result, the teams, or a player of some side and rank."""

RESULT, TEAMS = "result", "teams"
_LOWEST_RANK = 4
"""From here down, players are written about in the same way."""
_FEWEST_POINTS = 6
_TEAM_SENTENCES = 4
_RAREST_WORD = 4
"""A sentence with a rarer word is likely to be about its own game only."""
_WORDINESS = 2
_TRIES = 10


def sentence_pool(summaries: Iterable[Sequence[str]]) -> Pool:
    sentences = [sentence.split() for summary in summaries for sentence in summary]
    counts = Counter(word for words in sentences for word in words)
    by_subject: dict[str, list[Words]] = defaultdict(list)
    for words in sentences:
        subject = _subject(words)
        if subject and all(counts[word] >= _RAREST_WORD or word[0] == "<" for word in words):
            by_subject[subject].append(words)
    return {
        subject: Choices(each, list(accumulate(map(_weight, each))))
        for subject, each in by_subject.items()
    }


def borrow(
    cast: Cast, sentences: Sequence[str], pool: Pool, chance: float, rng: Random
) -> list[str]:
    """With `chance` each: add the result, add team sentences, and reword or add each scorer's."""
    text = [sentence.split() for sentence in sentences]

    def add(place: int, subject: str, player: str | None = None) -> None:
        if words := _draw(pool.get(subject), player, cast, text, rng):
            text.insert(place, words)

    if rng.random() < chance:
        add(0, RESULT)
    for _ in range(_TEAM_SENTENCES):
        if rng.random() < chance:
            add(_next_break(1, text), TEAMS)
    for player, cells in cast.player_cells.items():
        if rng.random() >= chance:
            continue
        places = [index for index, words in enumerate(text) if player in words]
        if not places:
            if "<PTS>" in cells and cells["<PTS>"].value >= _FEWEST_POINTS:
                add(_place_for(player, text), subject_of(player), player)
        elif _is_his_whole_story(places, text):
            new = _draw(pool.get(subject_of(player)), player, cast, text, rng)
            text[places[0]] = new or text[places[0]]
    return [" ".join(words) for words in text]


def _subject(words: Words) -> str | None:
    """None for a sentence that can't be moved to another game."""
    players = [word for word in words if word in PLAYERS]
    team_cells = {word for word in words if word in TEAM_CELLS}
    if not stands_alone(" ".join(words)):
        return None
    if not players:
        if "<W:PTS>" in team_cells and "<L:PTS>" in team_cells:
            return RESULT
        is_a_record = any(cell.endswith((":WINS>", ":LOSSES>", ":PTS>")) for cell in team_cells)
        return TEAMS if team_cells and not is_a_record else None
    has_points = any(word in ("<PTS>", "<team-high>", "<game-high>") for word in words)
    return subject_of(players[0]) if len(players) == 1 and has_points and not team_cells else None


def _weight(words: Words) -> float:
    """Alignment keeps the tersest sentences most often, so fuller ones are drawn more."""
    return (len(words) / sum(word in NUMBERS for word in words)) ** _WORDINESS


def subject_of(player: str) -> str:
    return f"{player[1]}{min(rank_of(player), _LOWEST_RANK)}"


def _draw(
    choices: Choices | None, player: str | None, cast: Cast, text: Sequence[Words], rng: Random
) -> Words | None:
    """A sentence that is true of this game, and states no team's cell a second time."""
    if not choices:
        return None
    said = {word for words in text for word in words if word in TEAM_CELLS}
    for words in rng.choices(choices.sentences, cum_weights=choices.cumulative_weights, k=_TRIES):
        words = [player if player and word in PLAYERS else word for word in words]
        references = (word for word in words if word.startswith("<"))
        if (
            said.isdisjoint(words)
            and all(cast.has(word, None if word in OF_THE_GAME else player) for word in references)
            and holds(cast, words)
        ):
            return words
    return None


def _is_his_whole_story(places: Sequence[int], text: Sequence[Words]) -> bool:
    first = places[0]
    return (
        len(places) == 1
        and _next_break(first + 1, text) == first + 1
        and _subject(text[first]) is not None
    )


def _place_for(player: str, text: Sequence[Words]) -> int:
    """After the teammates who scored more, and after whatever goes on about them."""
    teammates = [
        (index, rank_of(word))
        for index, words in enumerate(text)
        for word in words
        if word in PLAYERS and word[1] == player[1]
    ]
    above = [index for index, rank in teammates if rank < rank_of(player)]
    place = max(above) + 1 if above else min((index for index, _ in teammates), default=len(text))
    return _next_break(place, text)


def _next_break(place: int, text: Sequence[Words]) -> int:
    while place < len(text) and not stands_alone(" ".join(text[place])):
        place += 1
    return place
