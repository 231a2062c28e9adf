"""The encoder-decoder that training starts from: a pretrained one, or a new BART."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from flap.errors import InputError
from flap.models.pretrained import load_tokenizer
from flap.models.seq2seq.model import new_bart, seeded
from flap.models.seq2seq.settings import StartingModel, Trim
from flap.models.seq2seq.tokenizer import BOS, EOS, PAD, new_tokenizer, token_id
from flap.models.seq2seq.trimming import keep_layers, keep_pieces
from flap.models.writer.codec import Codec, Frame
from flap.models.writer.network import Writer, first_marks, load_network
from flap.models.writer.sources import Example

_WITHOUT_POSITIONS = 2**16


def save_pretrained_base(
    source: Path, examples: Sequence[Example], trim: Trim, folder: Path
) -> None:
    network, wrapped = load_network(source), load_tokenizer(str(source))
    if not hasattr(wrapped, "backend_tokenizer"):
        raise InputError("model.pretrained: its tokenizer can't be saved as a tokenizer.json")
    tokenizer = Tokenizer.from_str(wrapped.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if trim != Trim():
        if network.config.model_type != "bart":
            raise InputError("model.trim: only a BART can be trimmed, so turn it off")
        keep_layers(network, "encoder", trim.encoder_layers)
        keep_layers(network, "decoder", trim.decoder_layers)
    framed = tokenizer.encode("a")
    word = framed.special_tokens_mask.index(0)
    around = [
        t
        for t, is_special in zip(framed.tokens, framed.special_tokens_mask, strict=True)
        if is_special
    ]
    if trim.vocabulary:
        tokenizer = keep_pieces(network, tokenizer, _texts(examples))
    ids = [token_id(tokenizer, token) for token in (*around, wrapped.eos_token, wrapped.pad_token)]
    _save(network, tokenizer, ids[:word], ids[word:-2], ids[-2], ids[-1], folder)


def save_new_base(
    settings: StartingModel, examples: Sequence[Example], seed: int, folder: Path
) -> None:
    tokenizer = new_tokenizer(_texts(examples), settings.vocabulary)
    with seeded(seed):
        network = new_bart(settings, tokenizer.get_vocab_size())
    first, end, pad = (token_id(tokenizer, token) for token in (BOS, EOS, PAD))
    _save(network, tokenizer, [first], [end], end, pad, folder)


def _save(
    network: Any,
    tokenizer: Tokenizer,
    before: list[int],
    after: list[int],
    end: int,
    pad: int,
    folder: Path,
) -> None:
    start = network.generation_config.decoder_start_token_id
    positions = getattr(network.config, "max_position_embeddings", None) or _WITHOUT_POSITIONS
    frame = Frame(
        before, after, pad if start is None else start, end, pad, positions, positions - 1
    )
    Writer(network, frame, first_marks(network)).save(folder)
    Codec(tokenizer, frame).save(folder)


def _texts(examples: Sequence[Example]) -> Iterator[str]:
    for example in examples:
        yield " ".join(piece.text for piece in example.source)
        yield example.text
