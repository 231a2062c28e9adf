"""A generator's folder: a Hugging Face BART, its tokenizer, and `generator.json`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tokenizers import Tokenizer

from flap.config.summaries import Target
from flap.errors import InputError
from flap.games.game import Record
from flap.store.files import read_versioned, write_json
from flap.summaries.generator.table import Streams, Table, TableEncoder

FORMAT = 1
DESCRIPTION = "generator.json"


@dataclass(frozen=True)
class Codec:
    """All of a generator but its weights. It needs no torch."""

    tokenizer: Tokenizer
    target: Target
    positions: int
    indication: bool
    """Whether F is part of the input."""
    sentences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For `cells`, the training sentences that fit other games too, by subject."""
    records_only: bool = False
    """Whether the input is cut down to the selected records, as for the paper's BART-pipe."""

    @cached_property
    def encoder(self) -> TableEncoder:
        return TableEncoder(self.tokenizer, self.target, self.positions)

    def streams(self, table: Table, selected: Collection[Record]) -> Streams:
        if self.records_only:
            table = self.encoder.reduced(table, selected)
        return self.encoder.streams(table, selected if self.indication else None)


def save_codec(codec: Codec, folder: Path) -> None:
    description = {
        "format": FORMAT,
        "target": codec.target,
        "positions": codec.positions,
        "indication": codec.indication,
        "sentences": codec.sentences,
        "records_only": codec.records_only,
    }
    write_json(folder / DESCRIPTION, description)
    codec.tokenizer.save(str(folder / "tokenizer.json"))


def load_codec(folder: Path) -> Codec:
    match read_versioned(folder / DESCRIPTION, FORMAT):
        case {
            "target": "text" | "cells" as target,
            "positions": int(positions),
            "indication": bool(indication),
            "sentences": dict(sentences),
            "records_only": bool(records_only),
        }:
            return Codec(
                read_tokenizer(folder), target, positions, indication, sentences, records_only
            )
    raise InputError(f"{folder / DESCRIPTION}: a field is missing or damaged")


def read_tokenizer(folder: Path) -> Tokenizer:
    path = folder / "tokenizer.json"
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing more specific.
        raise InputError(f"{path}: not a tokenizer ({error})") from None
