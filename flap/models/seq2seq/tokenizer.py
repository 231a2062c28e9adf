"""BART's word pieces, or new ones. It needs no torch."""

from collections.abc import Iterable
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from flap.errors import InputError

BOS, PAD, EOS, UNK = "<s>", "<pad>", "</s>", "<unk>"


def new_tokenizer(texts: Iterable[str], size: int) -> Tokenizer:
    """Byte-level pieces, as BART's are, so that any name can be spelled."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=[BOS, PAD, EOS, UNK],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator((f" {text}" for text in texts), trainer)
    return tokenizer


def pieces(tokenizer: Tokenizer, text: str) -> list[int]:
    """A word has the same pieces wherever it stands. A `</s>` in a user's text stays text."""
    tokenizer.encode_special_tokens = True
    return tokenizer.encode(f" {text}", add_special_tokens=False).ids if text else []


def token_id(tokenizer: Tokenizer, token: str) -> int:
    found = tokenizer.token_to_id(token)
    if found is None:
        raise InputError(f"the model's tokenizer has no {token}, so it is not a BART's")
    return found


def read_tokenizer(folder: Path) -> Tokenizer:
    path = folder / "tokenizer.json"
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing more specific.
        raise InputError(f"{path}: not a tokenizer ({error})") from None
