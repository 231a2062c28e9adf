"""Holding a `cells` decoder to the sentences that it was trained on.

A ban comes after the word that leads up to it, as in "and <BLK>", and a small model that is denied
its next word loses the thread. Here a word is allowed only if it goes on to a whole sentence that
fits the game. For the same reason, the cost of leaving F is known before the sentence is written.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from flap.games.game import Record
from flap.summaries.cells.borrow import RESULT, TEAMS, subject_of
from flap.summaries.cells.judgements import holds
from flap.summaries.cells.references import OF_A_PLAYER, PLAYERS, REFERENCES, TEAM_CELLS, Cast

Tokens = tuple[int, ...]

_WORTH_OF_A_TOKEN = 0.1
"""In cells. Alignment keeps the tersest sentences most often, so fuller ones get a start."""


@dataclass(frozen=True)
class Wording:
    words: list[str]
    tokens: Tokens
    references: frozenset[str]
    """All but its player."""
    once: frozenset[str | Tokens]
    """What no second sentence may have: its teams' cells, and the n-grams that read the same."""


@dataclass(frozen=True)
class Phrasebook:
    by_subject: Mapping[str, Sequence[Wording]]
    players: Mapping[str, int]
    stop: int
    end: int


class _Sentence(NamedTuple):
    tokens: Tokens
    once: frozenset[str | Tokens]
    gain: int
    """Its cells in F, less its other cells."""


class _State(NamedTuple):
    unused: list[_Sentence]
    begun: list[_Sentence]
    length: int
    """Of the unfinished sentence."""


def make_phrasebook(
    sentences: Mapping[str, Sequence[str]], encode: Callable[[str], list[int]], end: int, n: int
) -> Phrasebook:
    """`sentences` are by subject. No two in one text will share an n-gram, unless `n` is 0."""
    [stop] = encode(".")
    personal = set(encode(" ".join((*PLAYERS, *OF_A_PLAYER))))

    def wordings(texts: Sequence[str]) -> Iterator[Wording]:
        for text in texts:
            words, tokens = text.split(), tuple(encode(text))
            ngrams = zip(*(tokens[start:] for start in range(n)), strict=False)
            references = frozenset(words).intersection(REFERENCES).difference(PLAYERS)
            once = references.intersection(TEAM_CELLS).union(filter(personal.isdisjoint, ngrams))
            if set(words[1:]).isdisjoint(PLAYERS) and stop not in tokens[:-1]:
                yield Wording(words, tokens, references, once)

    by_subject = {subject: list(wordings(texts)) for subject, texts in sentences.items()}
    return Phrasebook(by_subject, {each: encode(each)[0] for each in PLAYERS}, stop, end)


class Guide:
    """The phrasebook, for one game and its F."""

    def __init__(self, book: Phrasebook, cast: Cast, selection: Collection[Record]) -> None:
        self._book = book
        fitting = partial(_fitting, book, cast, set(selection))
        sentences = list(fitting(TEAMS, None))
        for player in cast.player_cells:
            sentences += fitting(subject_of(player), player)
        openings = list(fitting(RESULT, None)) or sentences
        self._known: dict[Tokens, _State] = {(): _State(sentences, openings, 0)}

    def costs(self, text: Tokens) -> dict[int, float]:
        """The tokens that may follow, each with the cells by which it must miss F."""
        _, begun, length = self._state(text)
        gains: dict[int, float] = {}
        for sentence in begun:
            token = sentence.tokens[length]
            gain = sentence.gain + (_WORTH_OF_A_TOKEN * len(sentence.tokens) if length else 0)
            gains[token] = max(gain, gains.get(token, gain))
        if not gains:  # Below a minimum length, bare full stops fill the rest, and are dropped.
            return {self._book.end: 0, self._book.stop: 1}
        best = max(gains.values())
        if length:
            return {token: best - gain for token, gain in gains.items()}
        # After the result, the order of the sentences is the model's own.
        openings = {token: max(0, 1 - gain) for token, gain in gains.items()}
        return {**openings, self._book.end: max(0, best)}

    def _state(self, text: Tokens) -> _State:
        if text not in self._known:
            unused, begun, length = self._state(text[:-1])
            begun = [each for each in begun if each.tokens[length] == text[-1]]
            length += 1
            if begun and text[-1] == self._book.stop:
                unused = [each for each in unused if each.once.isdisjoint(begun[0].once)]
                begun, length = unused, 0
            self._known[text] = _State(unused, begun, length)
        return self._known[text]


def _fitting(
    book: Phrasebook, cast: Cast, selected: set[Record], subject: str, player: str | None
) -> Iterator[_Sentence]:
    present = {each for each in REFERENCES if cast.has(each, player)}
    records = {each: cast.record(each, player) for each in present}
    worth = {each: 1 if record in selected else -1 for each, record in records.items() if record}
    for wording in book.by_subject.get(subject, ()):
        if wording.references <= present:
            gain = sum(worth.get(each, 0) for each in wording.references)
            if player:
                tokens = (book.players[player], *wording.tokens[1:])
                yield _Sentence(tokens, wording.once | {player}, gain)
            elif holds(cast, wording.words):
                yield _Sentence(wording.tokens, wording.once, gain)
