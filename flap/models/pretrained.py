"""Loading a pretrained model's parts. No pickle is read, and no code that comes with it is run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.models.attention import avoid_cudnn_attention
from flap.store.files import read_json
from flap.store.pretrained import Pretrained

HIDDEN_DROPOUTS = ("dropout", "dropout_rate", "hidden_dropout", "resid_pdrop", "resid_dropout")
ATTENTION_DROPOUTS = ("attention_dropout", "attn_pdrop")


@contextmanager
def loading(name: str) -> Iterator[None]:
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"model {name!r} can't be loaded: {cause}") from error


@contextmanager
def without_warnings() -> Iterator[None]:
    """For a call in which transformers would warn of the very thing that we asked for."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def keep_to(device: str) -> None:
    """A causal model takes any GPU that it sees, even in a job that asked for none."""
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def check_model(model: Pretrained, max_length: int, encoder: bool = False) -> None:
    """Refuse a model that is absent, gated, too short or of the wrong kind, without loading it."""
    check_config(model, read_json(_folder(model) / "config.json"), max_length, encoder)


def check_config(model: Pretrained, config: Any, max_length: int, encoder: bool = False) -> None:
    only_encodes = config.get("model_type") in ("bert", "roberta", "distilbert", "xlm-roberta")
    if only_encodes or bool(config.get("is_encoder_decoder")) != encoder:
        wanted = (
            "the baseline needs an encoder and a decoder"
            if encoder
            else "QLoRA needs a causal model"
        )
        raise InputError(f"model {model.name!r}: {wanted}")
    positions = config.get("max_position_embeddings")
    if positions and max_length > positions:
        raise InputError(f"max_length is {max_length}, but {model.name} has {positions} positions")


def dropouts_for(model: Pretrained, hidden: float, attention: float) -> dict[str, float]:
    """Under the names that its config has. T5 has one rate for both, and Llama only attention's."""
    rates = dict.fromkeys(HIDDEN_DROPOUTS, hidden) | dict.fromkeys(ATTENTION_DROPOUTS, attention)
    config = read_json(_folder(model) / "config.json")
    return {name: rate for name, rate in rates.items() if name in config}


def load_tokenizer(name: str, revision: str = "main") -> Any:
    from transformers import AutoTokenizer

    folder = _folder(Pretrained(name, revision))
    with loading(name):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def load_weights(auto_class: Any, name: str, revision: str = "main", **options: Any) -> Any:
    avoid_cudnn_attention()
    folder = _folder(Pretrained(name, revision))
    with loading(name):
        return auto_class.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, **options
        )


def _folder(model: Pretrained) -> Path:
    folder = model.fetch()
    if not (folder / "config.json").is_file():
        raise InputError(f"model {model.name!r}: there is no config.json, so it holds no model.")
    return folder
