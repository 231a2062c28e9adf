"""A generator's folder: a Hugging Face BART, its tokenizer, and `generator.json`."""

from collections.abc import Collection
from dataclasses import dataclass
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
        "records_only": codec.records_only,
    }
    write_json(folder / DESCRIPTION, description)
    codec.tokenizer.save(str(folder / "tokenizer.json"))


def load_codec(folder: Path) -> Codec:
    match description := read_versioned(folder / DESCRIPTION, FORMAT):
        case {"target": "text" | "cells" as target, "positions": int(size), "indication": bool(on)}:
            records_only = description.get("records_only") is True
            return Codec(read_tokenizer(folder), target, size, on, records_only)
    raise InputError(f"{folder / DESCRIPTION}: a field is missing or damaged")


def read_tokenizer(folder: Path) -> Tokenizer:
    path = folder / "tokenizer.json"
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing more specific.
        raise InputError(f"{path}: not a tokenizer ({error})") from None
