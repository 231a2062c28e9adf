"""How many rows are decoded together: a set number on a CPU, and what fits on a GPU."""

import gc
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Row = TypeVar("Row")
Output = TypeVar("Output")

MOST_ROWS_ON_A_GPU = 256
# The rest is for the copies that a cache makes as it grows, and for gaps between tensors.
_SHARE_OF_FREE_MEMORY = 0.5
_BYTES_A_LOGIT = 32
"""A search holds several copies of a step's scores, and our bans count in 64 bits."""


def decode_in_batches(
    decode: Callable[[Sequence[Row]], Sequence[Output]],
    rows: Sequence[Row],
    device: Any,
    row_bytes: int,
    cpu_batch: int | None = None,
) -> list[Output]:
    """One output a row, in order. A batch that runs out of memory is halved and tried again.

    On a GPU, batches are sized from the free memory and `row_bytes`, as `decoding_bytes` gives it.
    On a CPU they have `cpu_batch` rows, or else all. `decode` must keep no state between calls.
    """
    size = cpu_batch or len(rows)
    if (free := free_bytes(device)) is not None:
        fitting = max(1, int(_SHARE_OF_FREE_MEMORY * free / row_bytes))
        # A power of two, so that a little more or less free memory gives the same batches.
        size = min(2 ** int(math.log2(fitting)), MOST_ROWS_ON_A_GPU)
    outputs: list[Output] = []
    start = 0
    while batch := rows[start : start + size]:
        try:
            outputs += decode(batch)
            start += len(batch)
            continue
        except RuntimeError as error:
            if len(batch) == 1 or not _is_out_of_memory(error):
                raise
        # Only here has the error let go of the failed batch's tensors.
        size = len(batch) // 2
        _release_memory()
    return outputs


def rows_for_a_worker(rows: int, workers: int, decode_batch: int, on_gpu: bool) -> int:
    """How many rows to hand over at a time: fewer than a full batch if a worker would be idle."""
    return max(1, min(MOST_ROWS_ON_A_GPU if on_gpu else decode_batch, math.ceil(rows / workers)))


def decoding_bytes(config: Any, source: int, written: int, beams: int, itemsize: int = 4) -> int:
    """About what one row takes. `config` has the attributes of a model's config.json."""

    def size_of(*names: str, default: int = 1) -> int:
        return next(filter(None, (getattr(config, name, None) for name in names)), default)

    width = size_of("d_model", "hidden_size")
    heads = size_of("decoder_attention_heads", "num_attention_heads", "num_heads")
    key_width = size_of("head_dim", default=width // heads) * size_of(
        "num_key_value_heads", default=heads
    )
    layers = size_of("decoder_layers", "num_hidden_layers", "num_layers")
    cache = 2 * layers * key_width * (source + written)
    inner = size_of("encoder_ffn_dim", "intermediate_size", default=4 * width)
    reading = source * (3 * inner + 4 * width + source)
    return itemsize * (beams * cache + reading) + beams * _BYTES_A_LOGIT * size_of("vocab_size")


def free_bytes(device: Any) -> int | None:
    """On a GPU, with what torch holds for reuse. None on a CPU."""
    if not str(device).startswith("cuda"):
        return None
    import torch  # This also loads the cuBLAS of torch's wheel, which CTranslate2 then finds.

    held = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + held


def _is_out_of_memory(error: RuntimeError) -> bool:
    """CTranslate2 and cuBLAS have no class of error for it."""
    return "out of memory" in str(error) or "ALLOC_FAILED" in str(error)


def _release_memory() -> None:
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
