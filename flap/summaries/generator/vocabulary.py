"""The generator's tokenizer: BART's word pieces or new ones, and the table's own tokens."""

from collections.abc import Iterable

from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, trainers

from flap.config.summaries import Target
from flap.errors import InputError
from flap.games.game import EXTRA_TEAM_ATTRIBUTES, PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES
from flap.summaries.cells.references import REFERENCES
from flap.summaries.questions import QUESTION_TYPES

BOS, PAD, EOS, UNK = "<s>", "<pad>", "</s>", "<unk>"
ROW, SELECTED, UNSELECTED, QUERY = "[ENT]", "[T]", "[F]", "[QUERY]"


def key_token(attribute: str) -> str:
    return f"[{attribute}]"


INPUT_TOKENS = (
    *(ROW, SELECTED, UNSELECTED, QUERY),
    *map(key_token, ("NAME", "CITY", "HOME", "POSITION", *PLAYER_ATTRIBUTES, *TEAM_ATTRIBUTES)),
    *map(key_token, QUESTION_TYPES),
)
EXTRA_KEYS = ("ARENA", *EXTRA_TEAM_ATTRIBUTES)
"""A model has a token for one of these only if its training games had it."""
NEVER_WRITTEN = (BOS, PAD, UNK, "<mask>", *INPUT_TOKENS, *map(key_token, EXTRA_KEYS))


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


def add_table_tokens(tokenizer: Tokenizer, target: Target, extra_keys: Iterable[str] = ()) -> None:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.add_special_tokens([*INPUT_TOKENS, *map(key_token, extra_keys)])
    if target == "cells":
        tokenizer.add_tokens(
            [AddedToken(each, lstrip=True, normalized=False) for each in REFERENCES]
        )


def pieces(tokenizer: Tokenizer, text: str) -> list[int]:
    """A word has the same pieces wherever it stands. A `</s>` in a user's text stays text."""
    tokenizer.encode_special_tokens = True
    return tokenizer.encode(f" {text}", add_special_tokens=False).ids if text else []


def token_id(tokenizer: Tokenizer, token: str) -> int:
    found = tokenizer.token_to_id(token)
    if found is None:
        raise InputError(f"the model's tokenizer has no {token}, so it is not a BART's")
    return found


def unwritable_ids(tokenizer: Tokenizer) -> list[int]:
    ids = map(tokenizer.token_to_id, NEVER_WRITTEN)
    return [each for each in ids if each is not None]
