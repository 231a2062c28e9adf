"""DeepSpeed's engine: starting it, and reading whole weights back out of its shards."""

from typing import Any

import torch
from torch import nn

from flap.config.processor import cpu_has_bf16
from flap.config.settings import Optimization
from flap.errors import InputError
from flap.runtime.private_apis import skip_deepspeed_operators

Engine = Any


def choose_precision(setting: str, device: str) -> str:
    if device == "cpu":
        if setting == "fp16":
            raise InputError("precision fp16 needs a GPU. On CPU, use fp32 or bf16.")
        if setting == "fastest":
            return "bf16" if cpu_has_bf16() else "fp32"
        return "fp32" if setting == "auto" else setting
    has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    if setting == "bf16" and not has_bf16:
        raise InputError(f"{torch.cuda.get_device_name()} has no bf16. Use precision auto or fp16.")
    if setting in ("auto", "fastest"):
        return "bf16" if has_bf16 else "fp16"
    return setting


def start_engine(
    model: nn.Module, settings: Optimization, micro_steps: int, device: str, zero_stage: int
) -> Engine:
    import deepspeed

    if device == "cpu":
        skip_deepspeed_operators()
    precision = choose_precision(settings.precision, device)
    weights = sum(parameter.numel() for parameter in model.parameters())
    # The default buckets take gigabytes, however small the model is.
    bucket = min(2 * weights, 10**8)
    config = {
        # Batches go by tokens, so the micro-batch size only has to be consistent.
        "train_micro_batch_size_per_gpu": 1,
        "gradient_accumulation_steps": micro_steps,
        "gradient_clipping": settings.clip_norm,
        "zero_optimization": {
            "stage": zero_stage,
            "reduce_bucket_size": bucket,
            "allgather_bucket_size": bucket,
        },
        "bf16": {"enabled": precision == "bf16"},
        "fp16": {"enabled": precision == "fp16", "initial_scale_power": 10},
    }
    model.to(device)
    optimizer = torch.optim.AdamW(
        model.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    engine = deepspeed.initialize(model=model, optimizer=optimizer, config=config)[0]
    if engine.world_size == 1 and not zero_stage and precision == "fp32":
        engine.enable_backward_allreduce = False  # It would copy every gradient twice, for nobody.
    return engine


def copy_weights(engine: Engine, plain_model: nn.Module) -> None:
    """Fill an ordinary model with the float32 master weights. Every worker must call this."""
    from deepspeed.utils import safe_get_full_fp32_param

    trained = dict(engine.module.named_parameters())
    with torch.no_grad():
        for name, parameter in plain_model.named_parameters():
            whole = safe_get_full_fp32_param(trained[name])
            parameter.copy_(trained[name] if whole is None else whole)
