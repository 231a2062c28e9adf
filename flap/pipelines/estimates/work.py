"""The arithmetic of training and of decoding, from a model's shape and its examples' lengths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from flap.models.shapes import Bart, Causal
from flap.pipelines.estimates.examples import Lengths

WITH_GRADIENTS = 3
"""A backward pass costs two forward passes. With frozen weights it costs one."""


@dataclass(frozen=True)
class Work:
    """Summed over a stage's workers."""

    flops: float = 0
    passes: float = 0
    """Of a batch through a layer. They decide the time of small models, and of decoding."""

    def __add__(self, other: "Work") -> "Work":
        return Work(self.flops + other.flops, self.passes + other.passes)


def training_work(
    shape: Bart | Causal,
    sample: Sequence[Lengths],
    examples: float,
    micro_batches: float,
    cost: float = WITH_GRADIENTS,
) -> Work:
    """`examples` counts each once an epoch. `cost` is that of an example, in forward passes."""
    forward = fmean(sum(forward_flops(shape, each)) for each in sample)
    is_causal = isinstance(shape, Causal)
    layers = _writing_layers(shape) + (0 if is_causal else getattr(shape, "encoder_layers", 0))
    return Work(cost * forward * examples, cost * layers * micro_batches)


def decoding_work(
    shape: Bart | Causal, sample: Sequence[Lengths], rows: float, beams: int, at_once: int
) -> Work:
    """The sample's targets are what is written. A batch has `at_once` rows."""
    flops = [forward_flops(shape, each) for each in sample]
    a_row = fmean(reading + beams * writing for reading, writing in flops)
    steps = math.ceil(rows / max(at_once, 1)) * fmean(each.target for each in sample)
    return Work(a_row * rows, steps * _writing_layers(shape))


def forward_flops(shape: Bart | Causal, lengths: Lengths) -> tuple[float, float]:
    """To read the source, and to write the target. A weight costs two operations a token."""
    source, target = lengths.source + lengths.instruction, lengths.target
    seen = source + target / 2
    if isinstance(shape, Causal):
        attention = 4 * shape.num_hidden_layers * shape.query_width
        logits = 2 * shape.hidden_size * shape.vocab_size
        return (
            source * (2 * shape.linear_weights + attention * source / 2),
            target * (2 * shape.linear_weights + attention * seen + logits),
        )
    width = shape.d_model
    encoder = 4 * width * (2 * width + shape.encoder_ffn_dim + source)
    keys_and_values = 4 * width * width
    decoder = 4 * width * (3 * width + shape.decoder_ffn_dim + seen)
    return (
        source * (shape.encoder_layers * encoder + shape.decoder_layers * keys_and_values),
        target * (shape.decoder_layers * decoder + 2 * width * shape.vocab_size),
    )


def _writing_layers(shape: Bart | Causal) -> int:
    return shape.num_hidden_layers if isinstance(shape, Causal) else shape.decoder_layers
