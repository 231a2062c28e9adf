"""Holding a `cells` decoder to the sentences that it was trained on.

A ban comes after the word that leads up to it, as in "and <BLK>", and a small model that is denied
its next word loses the thread. Here a word is allowed only if it goes on to a whole sentence that
fits the game. For the same reason, the cost of leaving F is known before the sentence is written.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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

    @cached_property
    def uses(self) -> dict[str, tuple[list[str], NDArray[np.int64]]]:
        """For each subject, its references, and which of them each wording has."""
        found = {}
        for subject, wordings in self.by_subject.items():
            references = sorted({each for wording in wordings for each in wording.references})
            rows = [[each in wording.references for each in references] for wording in wordings]
            found[subject] = references, np.array(rows, np.int64)
        return found


_Sentence = tuple[int, Wording]
"""Its gain, which is its cells in F less its other cells, and its wording."""


class _State(NamedTuple):
    used: frozenset[object]
    """The tokens of the players who had their sentence, and each sentence's `once`."""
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
        self._later = _by_first_token(cast, fitting(TEAMS, None))
        for player in cast.player_cells:
            self._later[book.players[player]] = fitting(subject_of(player), player)
        self._first = _by_first_token(cast, fitting(RESULT, None)) or self._later
        self._known: dict[Tokens, _State] = {(): _State(frozenset(), [], 0)}

    def costs(self, text: Tokens) -> dict[int, float]:
        """The tokens that may follow, each with the cells by which it must miss F."""
        used, begun, length = self._state(text)
        gains: dict[int, float] = {}
        for gain, wording in begun:
            token, worth = wording.tokens[length], gain + _WORTH_OF_A_TOKEN * len(wording.tokens)
            if worth > gains.get(token, -math.inf):
                gains[token] = worth
        for token in () if length else self._later if text else self._first:
            if first := next(self._unused(token, used, not text), None):
                gains[token] = first[0]
        if not gains:  # Below a minimum length, bare full stops fill the rest, and are dropped.
            return {self._book.end: 0, self._book.stop: 1}
        best = max(gains.values())
        if length:
            return {token: best - gain for token, gain in gains.items()}
        # After the result, the order of the sentences is the model's own.
        openings = {token: max(0, 1 - gain) for token, gain in gains.items()}
        return {**openings, self._book.end: max(0, best)}

    def _unused(self, token: int, used: frozenset[object], is_first: bool) -> Iterator[_Sentence]:
        sentences = () if token in used else (self._first if is_first else self._later).get(token)
        return (each for each in sentences or () if used.isdisjoint(each[1].once))

    def _state(self, text: Tokens) -> _State:
        if (state := self._known.get(text)) is None:
            (used, begun, length), token = self._state(text[:-1]), text[-1]
            if length:
                begun = [each for each in begun if each[1].tokens[length] == token]
            else:
                begun = list(self._unused(token, used, len(text) == 1))
                used |= {token}.intersection(self._book.players.values())
            state = _State(used, begun, length + 1)
            if begun and token == self._book.stop:
                state = _State(used | begun[0][1].once, [], 0)
            self._known[text] = state
        return state


def _fitting(
    book: Phrasebook, cast: Cast, selected: set[Record], subject: str, player: str | None
) -> list[_Sentence]:
    """Those whose references the game has, the highest gain first."""
    if not (wordings := book.by_subject.get(subject)):
        return []
    references, uses = book.uses[subject]
    records = (cast.record(each, player) for each in references)
    gains = uses @ [(1 if record in selected else -1) if record else 0 for record in records]
    fit = np.flatnonzero(uses @ [not cast.has(each, player) for each in references] == 0)
    order = fit[np.argsort(-gains[fit], kind="stable")]
    return list(zip(gains[order].tolist(), map(wordings.__getitem__, order.tolist()), strict=True))


def _by_first_token(cast: Cast, sentences: Sequence[_Sentence]) -> dict[int, list[_Sentence]]:
    found: dict[int, list[_Sentence]] = {}
    for gain, wording in sentences:
        if holds(cast, wording.words):
            found.setdefault(wording.tokens[0], []).append((gain, wording))
    return found
