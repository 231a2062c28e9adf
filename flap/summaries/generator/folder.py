"""A generator's folder: a Hugging Face BART, its tokenizer, and `generator.json`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from tokenizers import Tokenizer

from flap.errors import InputError
from flap.games.game import Record
from flap.models.seq2seq.mixing import NAME_STREAMS, Streams
from flap.models.seq2seq.tokenizer import EOS, pieces, read_tokenizer, token_id
from flap.store.files import read_versioned, write_json
from flap.summaries.cells.phrasebook import Phrasebook, make_phrasebook
from flap.summaries.generator.table import Table, TableEncoder
from flap.summaries.job import Target

FORMAT = 2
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
    row_names: bool = False
    """Whether each cell carries its row's name."""

    @property
    def stream_count(self) -> int:
        return 2 + self.indication + NAME_STREAMS * self.row_names

    @cached_property
    def encoder(self) -> TableEncoder:
        return TableEncoder(self.tokenizer, self.target, self.positions, self.row_names)

    @cached_property
    def _phrasebooks(self) -> dict[int, Phrasebook]:
        return {}

    def phrasebook(self, block_ngrams: int) -> Phrasebook:
        if block_ngrams not in self._phrasebooks:
            encode, end = partial(pieces, self.tokenizer), token_id(self.tokenizer, EOS)
            book = make_phrasebook(self.sentences, encode, end, block_ngrams)
            self._phrasebooks[block_ngrams] = book
        return self._phrasebooks[block_ngrams]

    def shown(self, table: Table, selected: Collection[Record]) -> Table:
        """As much of the table as the model reads."""
        return self.encoder.reduced(table, selected) if self.records_only else table

    def streams(self, table: Table, selected: Collection[Record]) -> Streams:
        flagged = selected if self.indication else None
        return self.encoder.streams(self.shown(table, selected), flagged)


def save_codec(codec: Codec, folder: Path) -> None:
    description = {
        "format": 1,
        "target": codec.target,
        "positions": codec.positions,
        "indication": codec.indication,
        "sentences": codec.sentences,
        "records_only": codec.records_only,
    }
    if codec.row_names:  # Only such a model would be misread by a release that knows format 1.
        description |= {"format": FORMAT, "row_names": True}
    write_json(folder / DESCRIPTION, description)
    codec.tokenizer.save(str(folder / "tokenizer.json"))


def load_codec(folder: Path) -> Codec:
    description = read_versioned(folder / DESCRIPTION, FORMAT)
    match {"row_names": False if description["format"] == 1 else None} | description:
        case {
            "target": "text" | "cells" as target,
            "positions": int(positions),
            "indication": bool(indication),
            "sentences": dict(sentences),
            "records_only": bool(records_only),
            "row_names": bool(row_names),
        }:
            tokenizer = read_tokenizer(folder)
            return Codec(
                tokenizer, target, positions, indication, sentences, records_only, row_names
            )
    raise InputError(f"{folder / DESCRIPTION}: a field is missing or damaged")
