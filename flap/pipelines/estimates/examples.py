"""How many examples a stage trains on, and how many tokens a sample of them has."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

from flap.errors import InputError
from flap.games.game import Game
from flap.games.simulator import simulate
from flap.headlines.prompts import fill_examples, headline_examples
from flap.headlines.rationales import word_calculation
from flap.headlines.reading import read_articles
from flap.headlines.splits import HELD_OUT_SHARE
from flap.models.prompts import Example
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.settings import ModelSettings
from flap.models.seq2seq.tokenizer import new_tokenizer, pieces, read_tokenizer
from flap.models.shapes import local_file
from flap.store.pretrained import Pretrained
from flap.summaries.generator.table import TableEncoder, table_rows
from flap.summaries.generator.targets import target_ids, training_targets
from flap.summaries.generator.vocabulary import add_table_tokens
from flap.summaries.job import Target
from flap.summaries.plans.examples import examples_of
from flap.summaries.plans.sentences import read_summary
from flap.summaries.stages.data import read_splits

T = TypeVar("T")

_SAMPLED_GAMES, _SAMPLED_ARTICLES = 48, 512
_CHARACTERS_A_TOKEN = 4
_A_PIECE_FOR_EVERY_WORD = 50_000


class Lengths(NamedTuple):
    """An example's tokens. `source` is the table or the article, which is cut to fit."""

    source: int
    target: int
    instruction: int = 0


@dataclass(frozen=True)
class Examples:
    count: int
    sample: Sequence[Lengths]
    origin: str
    held_out: int = 0
    """The rows that are searched for mistakes."""


# The data sets' sizes, with lengths that have the mean and the range of a part of each.
_ROTOWIRE_GAMES = 3398
_ROTOWIRE = {
    "text": [Lengths(500, 200), Lengths(580, 300), Lengths(610, 360), Lengths(700, 570)],
    "cells": [Lengths(400, 30), Lengths(470, 60), Lengths(500, 70), Lengths(600, 150)],
}
_ROTOWIRE_SENTENCES_A_GAME = 5
_ROTOWIRE_SENTENCES = [Lengths(12, 12), Lengths(20, 18), Lengths(26, 24), Lengths(45, 45)]
_SEMEVAL_ROWS = 21157
_NUMHG_ARTICLES = (140, 180, 200, 220, 240, 260, 300, 520)
_NUMHG_TARGET_AND_INSTRUCTION = {"headline": (15, 16), "fill": (32, 27)}


def game_examples(
    data: Mapping[str, Any], target: Target, model: Pretrained | ModelSettings
) -> Examples:
    """`data` is the inputs of the stage that reads the games."""
    count, games, origin = _training_games(data)
    if not games:
        return Examples(count, _ROTOWIRE[target], origin)
    texts = training_targets(games, target).sentences
    tokenizer = _tokenizer(model) if isinstance(model, Pretrained) else None
    if tokenizer is None:
        rows = (row for game in games for row in table_rows(game, target))
        corpus = [*map(" ".join, texts), *(" ".join(f.value for f in row.fields) for row in rows)]
        size = model.vocabulary if isinstance(model, ModelSettings) else _A_PIECE_FOR_EVERY_WORD
        tokenizer = new_tokenizer(corpus, size)
    add_table_tokens(tokenizer, target)
    encoder = TableEncoder(tokenizer, target)
    sample = [
        Lengths(encoder.table(game).length, len(target_ids(tokenizer, text, MAX_POSITIONS)[0]))
        for game, text in zip(games, texts, strict=True)
    ]
    return Examples(count, sample, origin)


def sentence_examples(data: Mapping[str, Any], most: int | None) -> Examples:
    """The examples of a plan's writer. With names hidden, a word is nearly always one token."""
    count, games, origin = _training_games(data)
    found = [each for g in games for each in examples_of(g, read_summary(g, g.summary or ""))]
    sample = [Lengths(len(e.prompt.split()) + 1, len(e.sentence.split()) + 1) for e in found]
    total = round(count * (len(found) / len(games) if found else _ROTOWIRE_SENTENCES_A_GAME))
    return Examples(min(total, most or total), sample or _ROTOWIRE_SENTENCES, origin)


def _training_games(data: Mapping[str, Any]) -> tuple[int, list[Game], str]:
    """Their number, a sample of them, and where they are from."""
    limit = data["limit"] or sys.maxsize
    if data["simulation"]:
        count = min(data["simulation"].train, limit)
        games = simulate({"train": min(count, _SAMPLED_GAMES)}, data["seed"])["train"]
        return count, games, "simulated games"
    if not data["files"]:
        return min(_ROTOWIRE_GAMES, limit), [], "RotoWire's published size, as there is no --data"
    part, path = next(iter(data["files"].items()))  # `train`, or the one file.
    games = read_splits({part: path}, data["summary_files"], data["seed"] or 0)["train"][:limit]
    return len(games), _sample(games, _SAMPLED_GAMES), str(path)


def article_examples(data: Mapping[str, Any], model: Pretrained) -> Examples:
    """`data` is the inputs of the stage that reads the articles."""
    files = data["files"]
    if files:
        path = files["train"][0]
        rows, examples = _read_examples(path, data["columns"], data["subtask"])
        sample, origin = _lengths(examples, _tokenizer(model)), str(path)
    else:
        rows, origin = _SEMEVAL_ROWS, "SemEval's published size, as there is no --data"
        rest = _NUMHG_TARGET_AND_INSTRUCTION[data["subtask"]]
        sample = [Lengths(article, *rest) for article in _NUMHG_ARTICLES]
    # Splitting for real hashes every article several times, which takes too long here.
    absent_splits = max(0, 3 - len(files)) if files else 1
    rows -= absent_splits * max(round(rows * HELD_OUT_SHARE), 1)
    mine = max(round(rows * data["mine_share"]), 1)
    if rows <= mine:
        raise InputError(f"{origin}: too few articles to split")
    limit = data["limit"]
    return Examples(
        min(rows - mine, limit.train or rows), sample, origin, min(mine, limit.mine or mine)
    )


def _read_examples(
    path: Path, columns: Mapping[str, str], subtask: str
) -> tuple[int, list[Example]]:
    articles = read_articles(path, columns)
    if subtask == "headline":
        usable = [each for each in articles if each.headline]
        return len(usable), headline_examples(_sample(usable, _SAMPLED_ARTICLES))
    usable = [each for each in articles if each.answer and each.masked_headline]
    sample = _sample(usable, _SAMPLED_ARTICLES)
    return len(usable), fill_examples(sample, list(map(word_calculation, sample)))


def _lengths(examples: Sequence[Example], tokenizer: Any) -> list[Lengths]:
    def count(text: str) -> int:
        if tokenizer is None:
            return math.ceil(len(text) / _CHARACTERS_A_TOKEN)
        return len(pieces(tokenizer, text))

    # One more each, for the end token and the start token.
    return [
        Lengths(
            count(each.prompt.article),
            count(each.completion) + 1,
            count(each.prompt.before + each.prompt.after) + 1,
        )
        for each in examples
    ]


def _tokenizer(model: Pretrained) -> Any:
    path = local_file(model, "tokenizer.json")
    if path is None:
        return None
    tokenizer = read_tokenizer(path.parent)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _sample(items: Sequence[T], most: int) -> list[T]:
    return Random(0).sample(items, min(len(items), most))
