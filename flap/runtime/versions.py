"""The versions of the code on this machine."""

import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from flap.store.files import file_digest, json_digest

_LIBRARIES = (
    *("flap", "ray", "torch", "transformers", "deepspeed", "xgboost", "ctranslate2", "peft"),
    *("trl", "bitsandbytes"),
)


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def code_digest() -> str:
    """Tells apart two checkouts of one version."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return json_digest([file_digest(path) for path in sources])[:20]
