"""One real operation for each library, on `cpu` or `cuda`. Each says what it did, or raises."""

import json
import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _torch(device: str) -> str:
    import torch

    from flap.runtime.engine import choose_precision

    places = (
        [f"cuda:{n}" for n in range(torch.cuda.device_count())] if device == "cuda" else ["cpu"]
    )
    if not places:
        raise RuntimeError(f"Ray counts GPUs here, but torch {torch.__version__} finds none")
    precision = choose_precision("auto", device)
    dtype = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision]
    for place in places:
        ones = torch.ones(64, 64, dtype=dtype, device=place)
        _expect(bool((ones @ ones == 64).all()), f"a matrix product on {place}")
    if device == "cpu":
        return f"multiplies in {precision} on the CPU"
    gpu = torch.cuda.get_device_properties(0)
    memory = gpu.total_memory / 2**30
    return f"multiplies in {precision} on {len(places)} x {gpu.name}, {memory:.0f} GiB each"


def _deepspeed(device: str) -> str:
    os.environ |= {"DS_ACCELERATOR": device, "RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
    os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    import torch

    from flap.config.settings import Optimization
    from flap.runtime.engine import copy_weights, start_engine

    backend = "nccl" if device == "cuda" else "gloo"
    with tempfile.TemporaryDirectory() as folder:
        torch.distributed.init_process_group(backend, f"file://{folder}/m", rank=0, world_size=1)
        try:
            model, trained = torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)
            before = model.weight.detach().clone()
            engine = start_engine(model, Optimization(learning_rate=0.1), 1, device, zero_stage=2)
            engine.backward(engine(torch.ones(8).to(model.weight)).mean())
            engine.step()
            copy_weights(engine, trained)
        finally:
            torch.distributed.destroy_process_group()
    _expect(bool((trained.weight < before - 0.01).all()), "an update")
    return f"takes a ZeRO 2 step, over {backend}"


def _bitsandbytes(device: str) -> str:
    import torch
    from bitsandbytes.functional import dequantize_4bit, quantize_4bit

    weights = torch.linspace(-1, 1, 4096, device=device).reshape(64, 64)
    restored = dequantize_4bit(*quantize_4bit(weights, quant_type="nf4"))
    _expect(float((restored - weights).abs().max()) < 0.2, "NF4")
    return "quantises to NF4 and back"


def _trl(device: str) -> str:
    """On a GPU its loss is a Triton kernel, with no fallback, which is compiled at first use."""
    import torch
    from trl.kernels import ChunkedLogProbFunction

    states, labels = torch.eye(16, device=device), torch.arange(16, device=device)
    try:
        found = ChunkedLogProbFunction.apply(states, states, None, labels, 1.0, 1024)[0]
    except Exception as error:  # Triton passes on whatever its compiler raised.
        raise RuntimeError(
            f"TRL's loss can't run ({error}). On a GPU it uses Triton, which needs a C compiler and"
            " Python.h: on Debian, gcc and python3-dev."
        ) from error
    _expect(torch.allclose(found, states.log_softmax(dim=1).diagonal(), atol=1e-2), "TRL's loss")
    return "computes its loss"


def _ctranslate2(device: str) -> str:
    """It loads cuBLAS only at its first product, so this runs an encoder of one layer."""
    import ctranslate2
    import numpy as np
    import torch  # noqa: F401  # As in decoding, it loads the cuBLAS of its wheel.
    from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec

    encoder = TransformerEncoderSpec(num_layers=1, num_heads=1)
    layer: Any = encoder.layer[0]
    encoder.embeddings[0].weight = np.eye(8, dtype=np.float32)
    linears = [*layer.self_attention.linear, layer.ffn.linear_0, layer.ffn.linear_1]
    for linear, rows in zip(linears, (24, 8, 8, 8), strict=True):
        linear.weight = np.eye(rows, 8, dtype=np.float32)
    for norm in encoder.layer_norm, layer.self_attention.layer_norm, layer.ffn.layer_norm:
        norm.gamma, norm.beta = np.ones(8, np.float32), np.zeros(8, np.float32)
    model = TransformerEncoderModelSpec(encoder)
    model.register_vocabulary(["<unk>", *"abcdefg"])
    model.validate()
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        states = ctranslate2.Encoder(folder, device).forward_batch([["a", "b"]]).last_hidden_state
    _expect(states.shape == [1, 2, 8], "an encoder")
    return "runs an encoder"


def _xgboost(device: str) -> str:
    if device == "cuda" and not (fault := xgboost_cuda_fault()):
        return "grows a tree on a GPU"
    _grow_a_tree("cpu")
    return f"grows a tree on the CPU{f' only, as {fault}' if device == 'cuda' else ''}"


def xgboost_cuda_fault() -> str | None:
    """Why XGBoost can't use this process's GPU. Left alone, it would quietly take the CPU."""
    import xgboost

    if not xgboost.build_info().get("USE_CUDA"):
        return "this build of XGBoost has no CUDA"
    try:
        with warnings.catch_warnings(action="ignore"):
            used = _grow_a_tree("cuda")
    except (xgboost.core.XGBoostError, RuntimeError) as error:
        return f"XGBoost fails on this GPU ({str(error).strip().splitlines()[0]})"
    return None if used.startswith("cuda") else "XGBoost finds no GPU"


def _grow_a_tree(device: str) -> str:
    """The device that it really used."""
    import xgboost

    rows = xgboost.DMatrix([[0.0], [1.0]] * 8, label=[0, 1] * 8)
    booster = xgboost.train({"objective": "binary:logistic", "device": device}, rows, 2)
    low, high, *_ = booster.predict(rows)
    _expect(low < high, "boosting")
    return json.loads(booster.save_config())["learner"]["generic_param"]["device"]


def compile_a_program() -> str:
    compiler = shutil.which(os.environ.get("CXX", "c++"))
    if not compiler:
        raise RuntimeError("there is no C++ compiler, which DeepSpeed and Triton want on a GPU")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "main.cpp")
        source.write_text("int main() { return 0; }\n")
        subprocess.run([compiler, source, "-o", f"{folder}/main"], check=True, capture_output=True)
    return f"{compiler} builds a program"


def _expect(is_right: bool, what: str) -> None:
    if not is_right:
        raise RuntimeError(f"{what} gave a wrong result")


LIBRARY_CHECKS: dict[str, Callable[[str], str]] = {
    "torch": _torch,
    "deepspeed": _deepspeed,
    "bitsandbytes": _bitsandbytes,
    "trl": _trl,
    "ctranslate2": _ctranslate2,
    "xgboost": _xgboost,
}
