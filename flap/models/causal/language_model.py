"""A causal language model in 4 bits, its adapter, and the folder that holds the adapter."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, GenerationConfig

from flap.config.processor import cpu_has_bf16
from flap.errors import InputError
from flap.models.pretrained import (
    check_model,
    load_tokenizer,
    load_weights,
    loading,
    without_warnings,
)
from flap.models.settings import LanguageModelSettings, LoraSettings, Subtask
from flap.models.tokenizing import chat_for
from flap.store.files import read_json
from flap.store.pretrained import Pretrained

FORMAT_VERSION = 1
INFO_FILE = "flap_adapter.json"
WEIGHTS_FILE = "adapter_model.safetensors"


class AdapterInfo(BaseModel):
    """What an adapter was trained for, and on which model."""

    format_version: int = FORMAT_VERSION
    task: Subtask | Literal["writer"]
    model: LanguageModelSettings
    stages: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class LanguageModel:
    """A network that is ready to generate."""

    network: Any
    tokenizer: Any
    settings: LanguageModelSettings


def device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


def compute_dtype(precision: str = "auto") -> torch.dtype:
    """bfloat16 where a GPU has it, and for `fastest` where a CPU has."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = precision == "fastest" and cpu_has_bf16()
    return torch.bfloat16 if native else torch.float32


def load_base(settings: LanguageModelSettings, precision: str = "auto", **config: Any) -> Any:
    check_model(Pretrained(settings.name, settings.revision), settings.max_length)
    dtype = compute_dtype(precision)
    options: dict[str, Any] = {"dtype": dtype, "device_map": {"": device()}, **config}
    if settings.quantize:
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
    return load_weights(AutoModelForCausalLM, settings.name, settings.revision, **options)


def new_adapter(base: Any, lora: LoraSettings, revision: str) -> Any:
    adapter = LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=lora.rank,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
    )
    return get_peft_model(base, adapter, revision=revision)


def attach_adapter(base: Any, folder: Path, trainable: bool = False) -> Any:
    try:
        return PeftModel.from_pretrained(
            base, folder, is_trainable=trainable, torch_device=str(device())
        )
    except SafetensorError as error:
        raise InputError(f"{folder / WEIGHTS_FILE}: damaged ({error})") from None


def load_merged(settings: LanguageModelSettings, adapter: Path | None) -> Any:
    """Plain weights that compute what the 4-bit model with its adapter does.

    The adapter was trained against the rounded weights, so it is added to those. Merging it into
    the original weights, or rounding the sum to 4 bits again, would give another model.
    """
    network = load_base(settings)
    if settings.quantize:
        with without_warnings():
            network = network.dequantize(dtype=compute_dtype())
    return attach_adapter(network, adapter).merge_and_unload() if adapter else network


def load_untuned(settings: LanguageModelSettings) -> LanguageModel:
    """The base model, quantised as it is in training."""
    return _for_generation(settings, base_tokenizer(settings), None)


def load_tuned(adapter: Path) -> LanguageModel:
    return _for_generation(read_adapter_info(adapter).model, adapter_tokenizer(adapter), adapter)


def base_tokenizer(settings: LanguageModelSettings) -> Any:
    """With a chat template, what ends a turn takes the place of EOS."""
    tokenizer = load_tokenizer(settings.name, settings.revision)
    if chat := chat_for(tokenizer, settings):
        tokenizer.eos_token = chat.end
    return tokenizer


def adapter_tokenizer(adapter: Path) -> Any:
    with loading(str(adapter)):
        return AutoTokenizer.from_pretrained(adapter, trust_remote_code=False)


def save_adapter(network: Any, tokenizer: Any, info: AdapterInfo, folder: Path) -> None:
    # Left alone, peft would name the base model by its place in this machine's cache.
    network.peft_config["default"].base_model_name_or_path = info.model.name
    # DPO's frozen reference is a second adapter, which stays behind.
    network.save_pretrained(folder, selected_adapters=["default"], save_embedding_layers=False)
    tokenizer.save_pretrained(folder)
    (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card
    (folder / INFO_FILE).write_text(info.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_adapter_info(folder: Path) -> AdapterInfo:
    for name in (INFO_FILE, WEIGHTS_FILE, "adapter_config.json"):
        if not (folder / name).is_file():
            raise InputError(f"{folder}: not a trained adapter, as it has no {name}")
    path = folder / INFO_FILE
    try:
        content = read_json(path)
        if not isinstance(content, dict) or content.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{path}: not format version {FORMAT_VERSION}")
        return AdapterInfo.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def plain_generation_config(tokenizer: Any, **options: Any) -> GenerationConfig:
    """Replaces a checkpoint's own defaults, such as sampling or a ban on repeats."""
    return GenerationConfig(
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        **options,
    )


def _for_generation(
    settings: LanguageModelSettings, tokenizer: Any, adapter: Path | None
) -> LanguageModel:
    if device().type == "cpu":
        # On a CPU bitsandbytes would unpack every weight again for every token.
        network = base = load_merged(settings, adapter)
    else:
        base = load_base(settings)
        network = attach_adapter(base, adapter) if adapter else base
    base.generation_config = plain_generation_config(tokenizer)
    return LanguageModel(network.eval(), tokenizer, settings)
