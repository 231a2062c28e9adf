"""A writer's folder: a Hugging Face BART, its tokenizer, and `writer.json`."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from flap.models.seq2seq.tokenizer import EOS, pieces, read_tokenizer, token_id
from flap.store.files import read_versioned, write_json
from flap.summaries.plans.references import REFERENCES

FORMAT = 1
DESCRIPTION = "writer.json"

# To the model, each reference is an ordinary name of one piece, which BART knows how to copy.
_NAMES = ("Hawks", "Bulls", "Atlanta", "Chicago", "Johnson", "Williams", "Davis", "Smith")
_NEXT_GAMES = ("Kings", "Heat", "Sacramento", "Miami", "Monday", "Saturday")
_STAND_INS = dict(zip(REFERENCES, (*_NAMES, "Friday", "Arena", *_NEXT_GAMES), strict=True))
_REFERENCE_OF = {name: reference for reference, name in _STAND_INS.items()}


def with_stand_ins(text: str) -> str:
    return " ".join(_STAND_INS.get(word, word) for word in text.split())


def encode(tokenizer: Tokenizer, text: str) -> list[int]:
    """With the end token."""
    return [*pieces(tokenizer, with_stand_ins(text)), token_id(tokenizer, EOS)]


def decode(tokenizer: Tokenizer, ids: Sequence[int]) -> list[str]:
    return [_REFERENCE_OF.get(word, word) for word in tokenizer.decode(list(ids)).split()]


def save_tokenizer(tokenizer: Tokenizer, folder: Path, season: bool = False) -> None:
    write_json(folder / DESCRIPTION, {"format": FORMAT, "season": season})
    tokenizer.save(str(folder / "tokenizer.json"))


def knows_seasons(folder: Path) -> bool:
    """Whether the writer has learnt sentences on other games."""
    return bool(read_versioned(folder / DESCRIPTION, FORMAT).get("season"))


def load_tokenizer(folder: Path) -> Tokenizer:
    read_versioned(folder / DESCRIPTION, FORMAT)
    return read_tokenizer(folder)
