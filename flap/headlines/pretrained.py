"""Loading from a model hub or a folder, with failures explained."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flap.errors import InputError


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failure to find the model `name` into an InputError that says what to do."""
    from huggingface_hub.errors import HFValidationError

    try:
        yield
    except (OSError, HFValidationError) as error:
        raise InputError(f"model {name!r}: {_explain(name, error)}") from error


def load_config(name: str, revision: str | None = None) -> Any:
    """Read a model's configuration: a quick check that the model can be had."""
    from transformers import AutoConfig

    if Path(name).is_dir() and not (Path(name) / "config.json").is_file():
        raise InputError(f"model {name!r}: the folder has no config.json, so it holds no model.")
    try:
        with loading(name):
            return AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
    except ValueError as error:
        raise InputError(f"model {name!r}: {str(error).splitlines()[0]}") from error


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    from transformers import AutoTokenizer

    load_config(name, revision)
    with loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def load_weights(auto_class: Any, name: str, revision: str | None = None, **options: Any) -> Any:
    """Load from safetensors only, and run no code that comes with the model."""
    load_config(name, revision)
    with loading(name):
        return auto_class.from_pretrained(
            name, revision=revision, use_safetensors=True, trust_remote_code=False, **options
        )


def _explain(name: str, error: BaseException) -> str:
    from huggingface_hub import errors

    causes: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        cause = cause.__cause__ or cause.__context__
    advice = {
        errors.GatedRepoError: "it is gated. Accept its terms on its page on the Hugging Face Hub, "
        "then run `hf auth login` or set HF_TOKEN.",
        errors.RevisionNotFoundError: "it has no such revision.",
        errors.RepositoryNotFoundError: "no such model or folder. Check the spelling. "
        "For a private model, run `hf auth login` or set HF_TOKEN.",
        errors.HFValidationError: "no such folder, and not a valid name on the Hugging Face Hub.",
        errors.LocalEntryNotFoundError: "it is not in the local cache, and the hub refused or "
        "can't be reached. Check the name, the network and HF_TOKEN, or name a folder.",
    }
    for kind, text in advice.items():
        if any(isinstance(cause, kind) for cause in causes):
            return text
    return f"can't be loaded. {str(error).strip().splitlines()[0]}"
