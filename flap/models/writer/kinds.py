"""The kinds of model that can write, told from a config.json or from a writer's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

from pydantic import ValidationError

from flap.config.settings import Settings
from flap.errors import InputError
from flap.store.files import read_versioned, write_json

FORMAT = 1
DESCRIPTION = "writer.json"

ENCODER_DECODER: Final = "encoder-decoder"
DECODER_ONLY: Final = "decoder-only"
ENDPOINT: Final = "endpoint"
Kind = Literal["encoder-decoder", "decoder-only"]
Described = TypeVar("Described", bound=Settings)


def kind_of(config: Any, name: str) -> Kind:
    if not isinstance(config, Mapping):
        raise InputError(f"model.pretrained: the config.json of {name} describes no model")
    model_type, classes = config.get("model_type"), config.get("architectures") or []
    if config.get("is_encoder_decoder", model_type in ("bart", "t5")):
        return ENCODER_DECODER
    is_causal = any(str(each).endswith(("ForCausalLM", "LMHeadModel")) for each in classes)
    if is_causal or (not classes and model_type in ("llama", "mistral")):
        return DECODER_ONLY
    raise InputError(
        f"model.pretrained: {name} is a {', '.join(map(str, classes)) or model_type}, which can't"
        " write. Name an encoder-decoder, such as google/flan-t5-small, or a decoder-only model,"
        " such as HuggingFaceTB/SmolLM2-135M-Instruct."
    )


def stored_kind(folder: Path) -> str:
    kind = read_versioned(folder / DESCRIPTION, FORMAT).get("kind")
    if kind not in (ENCODER_DECODER, DECODER_ONLY, ENDPOINT):
        raise damaged(folder)
    return kind


def describe(folder: Path, kind: str, described: Settings) -> None:
    content = {"format": FORMAT, "kind": kind, "settings": described.model_dump(mode="json")}
    write_json(folder / DESCRIPTION, content)


def read_description(folder: Path, schema: type[Described]) -> Described:
    try:
        return schema.model_validate(read_versioned(folder / DESCRIPTION, FORMAT).get("settings"))
    except ValidationError:
        raise damaged(folder) from None


def damaged(folder: Path) -> InputError:
    return InputError(f"{folder / DESCRIPTION}: damaged. Train the model again.")
