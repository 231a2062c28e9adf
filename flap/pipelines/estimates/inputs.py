"""Refusing a job's files and models before it runs, without torch and without a download."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.models.seq2seq.tokenizer import read_tokenizer
from flap.models.shapes import SHIPPED, local_file
from flap.pipelines.graph import Node
from flap.pipelines.registry.records import Task
from flap.store.files import read_json
from flap.store.pretrained import Pretrained

_TOKENIZERS = ("tokenizer.json", "*.model", "vocab.json", "vocab.txt")


def check_inputs(task: Task, nodes: Sequence[Node]) -> list[str]:
    """Gives a remark on each model that isn't here to be checked."""
    for path in dict.fromkeys(each for node in nodes for each in node.inputs_of_kind(Path)):
        try:
            path.open("rb").close()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
    remarks = []
    for model in dict.fromkeys(each for node in nodes for each in node.inputs_of_kind(Pretrained)):
        if folder := folder_here(model):
            _check_folder(folder)
        else:
            remarks.append(
                f"{model.name} isn't here yet, so it isn't checked. The run downloads it."
            )
    task.check(nodes)
    return remarks


def folder_here(model: Pretrained) -> Path | None:
    """None for a model that the hub may have."""
    from huggingface_hub.utils import validate_repo_id

    if Path(model.name).is_dir():
        return Path(model.name)
    if Path(model.name).exists():
        raise InputError(f"{model.name}: a model is a folder, and this is a file")
    try:
        validate_repo_id(model.name)
    except ValueError:
        raise InputError(f"{model.name}: neither a folder nor a model's name") from None
    return model.fetch() if model.fingerprint() else None


def known_config(model: Pretrained) -> dict[str, Any] | None:
    """Its config.json, if that is on this machine or the model is one that flap knows."""
    if path := local_file(model, "config.json"):
        return _config(path)
    shipped = SHIPPED.get(model.name)
    return shipped and {"is_encoder_decoder": "encoder_layers" in shipped, **shipped}


def _config(path: Path) -> dict[str, Any]:
    config = read_json(path)
    if not isinstance(config, dict) or not isinstance(config.get("model_type"), str):
        raise InputError(f"{path}: names no model_type")
    return config


def _check_folder(folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder}: there is no config.json, so it holds no model")
    _config(folder / "config.json")
    for path in _weight_files(folder):
        _check_weights(path)
    if not any(any(folder.glob(pattern)) for pattern in _TOKENIZERS):
        raise InputError(f"{folder}: has no tokenizer")
    if (folder / "tokenizer.json").exists():
        read_tokenizer(folder)


def _weight_files(folder: Path) -> list[Path]:
    whole, index = folder / "model.safetensors", folder / "model.safetensors.index.json"
    if whole.exists():
        return [whole]
    if not index.exists():
        raise InputError(f"{folder} has no safetensors weights, and flap loads no pickles")
    match read_json(index):
        case {"weight_map": dict(shards)} if shards:
            return [folder / name for name in sorted(set(map(str, shards.values())))]
    raise InputError(f"{index}: lists no weights")


def _check_weights(path: Path) -> None:
    """Opening it reads only the header, which must agree with the file's size."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as weights:
            names = weights.keys()
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: the weights can't be read ({error})") from None
    if not names:
        raise InputError(f"{path}: holds no weights")
