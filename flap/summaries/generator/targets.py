"""What the generator learns to write: a summary's sentences, as tokens or as references."""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from flap.facts.tokens import detokenize, sentences, tokenize
from flap.games.game import Game
from flap.models.seq2seq.tokenizer import EOS, pieces, token_id
from flap.summaries.cells.align import align, common_words
from flap.summaries.cells.fill import fill
from flap.summaries.job import Target


@dataclass(frozen=True)
class Targets:
    sentences: list[list[str]]
    """For each game."""
    dropped: int


def training_targets(games: Sequence[Game], target: Target) -> Targets:
    summaries = [game.summary or "" for game in games]
    if target == "text":
        split = [sentences(tokenize(summary)) for summary in summaries]
        return Targets([[" ".join(t.text for t in tokens) for tokens in each] for each in split], 0)
    common = common_words(summaries)
    aligned = [align(game, text, common) for game, text in zip(games, summaries, strict=True)]
    return Targets([each.sentences for each in aligned], sum(each.dropped for each in aligned))


def target_ids(tokenizer: Tokenizer, text: Sequence[str], positions: int) -> tuple[list[int], int]:
    """The tokens of the sentences that fit, with the end token, and how many those are."""
    ids: list[int] = []
    kept = 0
    for sentence in text:
        more = pieces(tokenizer, sentence)
        if len(ids) + len(more) >= positions:
            break
        ids += more
        kept += 1
    return [*ids, token_id(tokenizer, EOS)], kept


def to_prose(tokenizer: Tokenizer, target: Target, game: Game, ids: Sequence[int]) -> str:
    text = tokenizer.decode(list(ids))
    return fill(game, text) if target == "cells" else detokenize(text.split())
