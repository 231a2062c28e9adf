"""Models that transformers or peft can use without flap. They are told by their files."""

from pathlib import Path

from flap.store.files import read_json

_ADAPTER = "adapter_config.json"


def standard_model(model: Path) -> Path | None:
    """The folder in a run's `model/` that holds one, if just one does.

    A network that needs flap's own encoding of its input has no tokenizer of transformers'.
    """
    found = [
        folder
        for folder in (path.parent for path in model.rglob("tokenizer_config.json"))
        if any(folder.glob("*.safetensors"))
        and (is_adapter(folder) or (folder / "config.json").is_file())
    ]
    return found[0] if len(found) == 1 else None


def is_adapter(folder: Path) -> bool:
    return (folder / _ADAPTER).is_file()


def base_model(adapter: Path) -> str:
    config = read_json(adapter / _ADAPTER)
    return str(config.get("base_model_name_or_path") or "") if isinstance(config, dict) else ""


def save_merged(adapter: Path, folder: Path) -> None:
    from flap.models.causal import language_model

    tokenizer = language_model.adapter_tokenizer(adapter)
    network = language_model.load_merged(language_model.read_adapter_info(adapter).model, adapter)
    network.generation_config = language_model.plain_generation_config(tokenizer)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
