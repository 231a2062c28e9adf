"""An encoder-decoder's sources and texts as token ids. It needs no torch."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from flap.models.seq2seq.tokenizer import pieces, read_tokenizer
from flap.models.writer.kinds import DESCRIPTION, ENCODER_DECODER, FORMAT, damaged
from flap.models.writer.sources import KEYS, Piece, Source, fitted
from flap.store.files import read_versioned, write_json


@dataclass(frozen=True)
class Frame:
    """What a model's tokenizer and configuration say of its sequences."""

    before: list[int]
    after: list[int]
    """The tokens around a source. A text opens so too: BART copies only after its `<s>`."""
    start: int
    end: int
    """The decoder's first and last tokens."""
    pad: int
    max_source: int
    max_text: int


class Encoded(NamedTuple):
    values: list[int]
    keys: list[int]
    flags: list[int]
    was_cut: bool


@dataclass(frozen=True)
class Codec:
    tokenizer: Tokenizer
    frame: Frame
    _special: set[int] = field(init=False, default_factory=set)
    _known: dict[str, list[int]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        added = self.tokenizer.get_added_tokens_decoder()
        self._special.update(index for index, token in added.items() if token.special)

    def limited(self, max_source: int, max_text: int) -> "Codec":
        frame = self.frame
        limits = min(frame.max_source, max_source), min(frame.max_text, max_text)
        return Codec(self.tokenizer, replace(frame, max_source=limits[0], max_text=limits[1]))

    def source(self, source: Source) -> Encoded:
        before, after = self.frame.before, self.frame.after
        room = self.frame.max_source - len(before) - len(after)
        kept, was_cut = fitted(source, lambda piece: len(self._ids(piece)), room)
        read = [
            (value, piece.key and 1 + (piece.key - 1) % (KEYS - 1), int(piece.selected))
            for piece in kept
            for value in self._ids(piece)
        ]
        framed = [*((v, 0, 0) for v in before), *read[:room], *((v, 0, 0) for v in after)]
        values, keys, flags = map(list, zip(*framed, strict=True))
        return Encoded(values, keys, flags, was_cut)

    def target(self, text: str) -> list[int]:
        """A text that is too long has no end token, lest the model learn to stop there."""
        return [*self.frame.before, *self._plain(text), self.frame.end][: self.frame.max_text]

    def text(self, ids: list[int]) -> str:
        return " ".join(self.tokenizer.decode(ids, skip_special_tokens=True).split())

    def unwritable(self, vocabulary: int) -> list[int]:
        """Special tokens, and the spare rows of the model's embeddings."""
        spare = range(self.tokenizer.get_vocab_size(), vocabulary)
        return sorted(
            each for each in {*self._special, *spare} - {self.frame.end} if each < vocabulary
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.tokenizer.save(str(folder / "tokenizer.json"))
        described = {"format": FORMAT, "kind": ENCODER_DECODER, "frame": asdict(self.frame)}
        write_json(folder / DESCRIPTION, described)

    def _ids(self, piece: Piece) -> list[int]:
        if len(self._known) > 100_000:
            self._known.clear()
        if piece.text not in self._known:
            self._known[piece.text] = self._plain(piece.text)
        return self._known[piece.text]

    def _plain(self, text: str) -> list[int]:
        """T5 has special tokens among its ordinary pieces, and a user's `</s>` must end nothing."""
        ends = self.frame.end, self.frame.pad
        return [each for each in pieces(self.tokenizer, text) if each not in ends]


def load_codec(folder: Path) -> Codec:
    try:
        frame = Frame(**read_versioned(folder / DESCRIPTION, FORMAT)["frame"])
    except (KeyError, TypeError):
        raise damaged(folder) from None
    return Codec(read_tokenizer(folder), frame)
