"""Examples in which several outputs share one encoding of a table. `Layout` says who sees what."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from flap.models.seq2seq.mixing import Streams
from flap.models.seq2seq.model import input_tensors, label_tensor
from flap.models.seq2seq.unpadded import COMMON, PADDING


class Part(NamedTuple):
    """One output: a summary, an answer or a line of the drill."""

    previous: list[int]
    """What the decoder is given at each step."""
    labels: list[int]
    query: Streams | None = None
    """What the encoder is given for this output alone."""


def written(start: int, ids: Sequence[int], query: Streams | None = None) -> Part:
    """An output that the model writes all by itself."""
    return Part([start, *ids[:-1]], list(ids), query)


def part_tensors(examples: Sequence[tuple[Streams, Sequence[Part]]], pad: int) -> dict[str, Tensor]:
    """Each table once, followed by its queries. The outputs follow one another too."""
    inputs, sources, targets = [], [], []
    for table, parts in examples:
        streams, source = [list(stream) for stream in table], [COMMON] * len(table[0])
        for number, part in enumerate(parts, 1):
            if part.query:
                source += [number] * len(part.query[0])
                for stream, more in zip(streams, part.query, strict=True):
                    stream += more
        inputs.append(streams)
        sources.append(source)
        targets.append([number for number, part in enumerate(parts, 1) for _ in part.labels])
    previous = [[each for part in parts for each in part.previous] for _, parts in examples]
    labels = [[each for part in parts for each in part.labels] for _, parts in examples]
    return {
        **input_tensors(inputs, pad),
        "previous": label_tensor(previous, pad),
        "labels": label_tensor(labels),
        "source_parts": label_tensor(sources, PADDING),
        "target_parts": label_tensor(targets, PADDING),
    }


def without_parts(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """For one output a table, which sees its query. BART's own forward pass can run this."""
    return {name: batch[name] for name in ("streams", "mask", "labels")}
