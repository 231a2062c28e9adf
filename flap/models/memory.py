"""The bytes that a worker holds, and that a stage writes. docs/running.md says what counts."""

from dataclasses import dataclass

from flap.config.settings import Optimization, Resources
from flap.models.settings import DpoSettings, LanguageModelSettings, LoraSettings, SftSettings
from flap.models.shapes import Bart, Causal

_FLOAT, _HALF = 4, 2
_ADAM = 2 * _FLOAT
_NF4 = 1 / 2 + 1 / 64 + _FLOAT / (64 * 256)
"""Four bits, a byte of scale for 64 weights, and a float for 256 scales."""
_LOGIT = 3 * _FLOAT
"""The log-probability, its gradient and the logit's gradient."""
_LOGIT_TILE = 4096, 32768
"""TRL scores at most this many tokens and words at once."""
_LARGEST_BUCKET = 10**8
_LIBRARIES = 10**9
"""CUDA's context and workspaces, or on CPU the imported libraries."""


@dataclass(frozen=True)
class MicroBatch:
    """With its padding."""

    rows: int
    source: int
    target: int


@dataclass(frozen=True)
class Footprint:
    weights: int
    """Those that are trained."""
    memory: float
    peak_disk: float
    kept_disk: float


def bart_footprint(
    shape: Bart,
    batch: MicroBatch,
    decoding: MicroBatch,
    settings: Optimization,
    resources: Resources,
    workers: int,
) -> Footprint:
    """Under DeepSpeed. `decoding` is what validation decodes at once."""
    on_gpu, stage, weights = resources.gpus > 0, resources.zero_stage, shape.weights
    is_half = settings.precision != "fp32" if on_gpu else settings.precision == "bf16"
    size = _HALF if is_half else _FLOAT
    # The optimiser works on a float32 copy, unless it can take the weights themselves.
    master = _FLOAT if is_half or stage else 0

    def share(from_stage: int) -> float:
        return weights / workers if stage >= from_stage else weights

    state = size * share(3) + size * share(2) + (master + _ADAM) * share(1)
    bucket = size * min(2 * weights, _LARGEST_BUCKET) if stage else 0
    plain_copy = _FLOAT * weights
    cached = decoding.rows * (decoding.source + decoding.target) * shape.decoder_layers
    validation = _FLOAT * 2 * shape.d_model * cached
    # A CPU has no fused attention with dropout, and keeps every head's weights.
    keeps_attention = not on_gpu and settings.attention_dropout > 0
    logits = _LOGIT * batch.rows * batch.target * shape.vocab_size
    backward = bart_activations(shape, batch, size, keeps_attention) + logits + bucket
    update = master * share(1)
    if on_gpu:  # The copy visits the GPU for validation only.
        passing = max(backward, update, validation + plain_copy)
    else:
        passing = max(backward, update, validation) + plain_copy
    checkpoint = (size * (stage < 3) + master + _ADAM) * weights
    # A new checkpoint is whole before the old one goes, and each has its best model.
    return Footprint(
        weights, _LIBRARIES + state + passing, 2 * (checkpoint + plain_copy), plain_copy
    )


def bart_activations(shape: Bart, batch: MicroBatch, size: int, keeps_attention: bool) -> int:
    """What the forward pass keeps for the backward pass, without the logits."""
    width, source, target = shape.d_model, batch.source, batch.target
    encoder = size * source * (10 * width + 2 * shape.encoder_ffn_dim)
    decoder = size * (target * (15 * width + 2 * shape.decoder_ffn_dim) + source * 2 * width)
    if keeps_attention:  # Before dropout, its mask, and after.
        encoder += 3 * _FLOAT * shape.encoder_attention_heads * source * source
        decoder += 3 * _FLOAT * shape.decoder_attention_heads * target * (source + target)
    embeddings = size * 3 * width * (source + target)
    layers = shape.encoder_layers * encoder + shape.decoder_layers * decoder
    return batch.rows * (embeddings + layers)


def lora_footprint(
    shape: Causal,
    batch: MicroBatch,
    model: LanguageModelSettings,
    lora: LoraSettings,
    settings: SftSettings,
    on_gpu: bool,
    workers: int,
) -> Footprint:
    """Under TRL, where each worker holds the whole model. A GPU is taken to have bf16."""
    size, is_dpo = _HALF if on_gpu else _FLOAT, isinstance(settings, DpoSettings)
    frozen: float = size * shape.weights
    if model.quantize:
        unpacked = size * max(inputs * outputs for inputs, outputs in shape.linears)
        frozen += (_NF4 - size) * shape.linear_weights + unpacked
    weights = shape.adapter_weights(lora.rank)
    adapter = weights * _FLOAT
    optimizer = weights * _ADAM
    # The adapter and its gradients, DPO's reference, and the buckets that workers exchange.
    adapters = adapter * (2 + is_dpo + (workers > 1))

    rows = batch.rows * (2 if is_dpo else 1)
    tokens = rows * (batch.source + batch.target)
    # TRL turns dropout off for DPO.
    block = tokens * block_activations(shape, lora.rank, lora.dropout > 0 and not is_dpo, size)
    recompute = settings.activation_checkpointing
    if on_gpu if recompute is None else recompute:
        activations = shape.num_hidden_layers * tokens * size * shape.hidden_size + block
    else:
        activations = shape.num_hidden_layers * block
    tile = min(rows * batch.target, _LOGIT_TILE[0]) * min(shape.vocab_size, _LOGIT_TILE[1])
    memory = _LIBRARIES + frozen + adapters + optimizer + activations + _LOGIT * tile
    checkpoint = adapter * (1 + is_dpo) + optimizer
    return Footprint(weights, memory, 2 * checkpoint, adapter)


def block_activations(shape: Causal, rank: int, dropout: bool, size: int) -> int:
    """What one block keeps of one token for the backward pass."""
    width, inner = shape.hidden_size, shape.intermediate_size
    norms = 2 * _FLOAT * width
    attention = 2 * shape.query_width + 2 * shape.key_width
    # Without dropout, adapters share their inputs. With it, each has its own, and a mask.
    inputs = 2 * sum(each for each, _ in shape.linears) if dropout else 2 * width + inner
    return norms + size * (attention + 3 * inner + inputs + rank * len(shape.linears))
