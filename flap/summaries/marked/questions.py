"""Pretraining's questions for the shared writer, and the best guess without the table."""

from collections.abc import Sequence
from itertools import cycle
from random import Random
from statistics import fmean

from flap.games.game import Game, Player, Record
from flap.models.questions import QUESTION_TYPES, WORDING, Question
from flap.models.writer.sources import Example, Piece
from flap.summaries.guessing import guess, history_of
from flap.summaries.marked.sources import Shown, column_words, source_of
from flap.summaries.questions import askable, sample_question


def ask(games: Sequence[Game], count: int, cells: int, seed: int) -> list[tuple[Question, Example]]:
    """The six kinds in turn. A table shows the cells asked about, and more of the same players'."""
    rng, shown = Random(seed), Shown(cells=cells, flags=False, only_selected=False)
    usable = [(game, players) for game in games if askable(players := _players(game))]
    asked = []
    for _, kind in zip(range(count if usable else 0), cycle(QUESTION_TYPES)):
        game, players = rng.choice(usable)
        question = sample_question(players, kind, rng)
        needed = {Record(name, question.attribute, n) for name, n in question.values.items()}
        scores = {r: rng.random() for r in game.records() if r.entity in question.values}
        words = f"{WORDING[kind].format(question.threshold)} in {column_words(question.attribute)}"
        lead = Piece(f"{words}: {' , '.join(question.values)}?")
        source = [lead, *source_of(game, scores, needed, shown)]
        asked.append((question, Example(source, question.answer, kind)))
    return asked


def guessed_accuracy(train: Sequence[Game], questions: Sequence[Question]) -> dict[str, float]:
    history, rng = history_of(map(_players, train)), Random(0)
    return {
        kind: 100 * fmean(guess(history, q, rng) == q.answer for q in questions if q.kind == kind)
        for kind in QUESTION_TYPES
    }


def _players(game: Game) -> dict[str, Player]:
    return {player.name: player for player in game.players if player.played}
