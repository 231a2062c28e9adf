"""The generator's tokenizer: BART's word pieces or new ones, and the table's own tokens."""

from collections.abc import Iterable

from tokenizers import AddedToken, Tokenizer

from flap.games.game import EXTRA_TEAM_ATTRIBUTES, PLAYER_ATTRIBUTES, TEAM_ATTRIBUTES
from flap.models.questions import QUESTION_TYPES
from flap.models.seq2seq.tokenizer import BOS, PAD, UNK
from flap.summaries.cells.references import REFERENCES
from flap.summaries.job import Target

ROW, SELECTED, UNSELECTED, QUERY = "[ENT]", "[T]", "[F]", "[QUERY]"


def key_token(attribute: str) -> str:
    return f"[{attribute}]"


_KEYS = ("NAME", "CITY", "HOME", "POSITION", *PLAYER_ATTRIBUTES, *TEAM_ATTRIBUTES)
INPUT_TOKENS = (ROW, SELECTED, UNSELECTED, QUERY, *map(key_token, (*_KEYS, *QUESTION_TYPES)))
EXTRA_KEYS = ("ARENA", *EXTRA_TEAM_ATTRIBUTES)
"""A model has a token for one of these only if its training games had it."""
KEY_TOKENS = tuple(map(key_token, (*_KEYS, *EXTRA_KEYS)))
NEVER_WRITTEN = (BOS, PAD, UNK, "<mask>", *INPUT_TOKENS, *map(key_token, EXTRA_KEYS))


def add_table_tokens(tokenizer: Tokenizer, target: Target, extra_keys: Iterable[str] = ()) -> None:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.add_special_tokens([*INPUT_TOKENS, *map(key_token, extra_keys)])
    if target == "cells":
        tokenizer.add_tokens(
            [AddedToken(each, lstrip=True, normalized=False) for each in REFERENCES]
        )


def unwritable_ids(tokenizer: Tokenizer) -> list[int]:
    ids = map(tokenizer.token_to_id, NEVER_WRITTEN)
    return [each for each in ids if each is not None]
