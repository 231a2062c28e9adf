"""The model that training starts from: a pretrained BART, or a new one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import torch

from flap.config.summaries import ModelSettings, Target
from flap.games.game import Game
from flap.summaries.cells.references import REFERENCES
from flap.summaries.generator.folder import Codec, read_tokenizer, save_codec
from flap.summaries.generator.model import grow_embeddings, load_bart, new_bart
from flap.summaries.generator.table import MAX_POSITIONS, extra_keys_of, table_rows
from flap.summaries.generator.vocabulary import add_table_tokens, new_tokenizer

# Stages run as threads, which share torch's random generator.
_SEEDED = Lock()


def save_pretrained_base(
    source: Path, target: Target, folder: Path, games: Sequence[Game] = ()
) -> None:
    bart, tokenizer = load_bart(source), read_tokenizer(source)
    add_table_tokens(tokenizer, target, extra_keys_of(games, target))
    grow_embeddings(bart, read_tokenizer(source), tokenizer)
    bart.save_pretrained(folder)
    save_codec(Codec(tokenizer, target, bart.config.max_position_embeddings, False), folder)


def save_new_base(
    settings: ModelSettings,
    target: Target,
    games: Sequence[Game],
    texts: Sequence[str],
    seed: int,
    folder: Path,
) -> None:
    tokenizer = new_tokenizer(_corpus(games, texts, target), settings.vocabulary)
    add_table_tokens(tokenizer, target, extra_keys_of(games, target))
    with _SEEDED, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        new_bart(settings, tokenizer.get_vocab_size()).save_pretrained(folder)
    save_codec(Codec(tokenizer, target, MAX_POSITIONS, False), folder)


def _corpus(games: Sequence[Game], texts: Sequence[str], target: Target) -> Iterator[str]:
    references = set(REFERENCES)
    tables = (
        " ".join(field.value for row in table_rows(game, target) for field in row.fields)
        for game in games
    )
    for text in (*texts, *tables):
        yield " ".join(word for word in text.split() if word not in references)
