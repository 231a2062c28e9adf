"""The model that training starts from: a pretrained BART, or a new one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tokenizers import Tokenizer

from flap.facts.tokens import split_words
from flap.games.game import Game
from flap.models.seq2seq.mixing import MAX_POSITIONS
from flap.models.seq2seq.model import load_bart, new_bart, seeded
from flap.models.seq2seq.settings import ModelSettings, Trim
from flap.models.seq2seq.tokenizer import new_tokenizer, read_tokenizer
from flap.models.seq2seq.trimming import keep_layers, keep_pieces
from flap.summaries.cells.references import REFERENCES
from flap.summaries.generator.folder import Codec, save_codec
from flap.summaries.generator.lanes import prime_pretrained
from flap.summaries.generator.priming import prime
from flap.summaries.generator.starts import grow_embeddings
from flap.summaries.generator.table import extra_keys_of, table_rows
from flap.summaries.generator.vocabulary import add_table_tokens
from flap.summaries.job import Target

_WHOLE = Trim()


def save_pretrained_base(
    source: Path,
    target: Target,
    folder: Path,
    games: Sequence[Game] = (),
    row_names: bool = False,
    trim: Trim = _WHOLE,
    primed: bool = False,
) -> None:
    bart, plain = load_bart(source), read_tokenizer(source)
    keep_layers(bart, "encoder", trim.encoder_layers)
    keep_layers(bart, "decoder", trim.decoder_layers)
    if trim.vocabulary:
        texts = [" ".join(split_words(game.summary or "")) for game in games]
        plain = keep_pieces(bart, plain, _corpus(games, texts, target))
    tokenizer = Tokenizer.from_str(plain.to_str())
    add_table_tokens(tokenizer, target, extra_keys_of(games, target))
    grow_embeddings(bart, plain, tokenizer)
    if primed:
        with seeded(0):
            prime_pretrained(bart, tokenizer, games)
    bart.save_pretrained(folder)
    positions = bart.config.max_position_embeddings
    save_codec(Codec(tokenizer, target, positions, False, row_names=row_names), folder)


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
    with seeded(seed):
        bart = new_bart(settings, tokenizer.get_vocab_size())
        if settings.primed:
            prime(bart, tokenizer)
        bart.save_pretrained(folder)
    save_codec(Codec(tokenizer, target, MAX_POSITIONS, False, row_names=settings.row_names), folder)


def _corpus(games: Sequence[Game], texts: Sequence[str], target: Target) -> Iterator[str]:
    references = set(REFERENCES)
    tables = (
        " ".join(field.value for row in table_rows(game, target) for field in row.fields)
        for game in games
    )
    for text in (*texts, *tables):
        yield " ".join(word for word in text.split() if word not in references)
