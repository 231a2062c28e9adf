"""Uploading an export to the Hugging Face Hub, or to the server at `HF_ENDPOINT`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flap.errors import InputError
from flap.pipelines.exporting.card import CARD
from flap.store import runs

_OF_A_NEW_REPOSITORY = {".gitattributes", CARD}
# An earlier export's files of these kinds would be taken for part of the new model.
_REPLACED = ["model/*", "*.safetensors", "*.safetensors.index.json", "config.json", "adapter_*"]


def open_repository(name: str, public: bool) -> str:
    """Make it, or check that it may be written over. Gives its whole name."""
    from huggingface_hub import HfApi

    api = HfApi()
    with _explained(name):
        name = api.create_repo(name, private=not public, exist_ok=True).repo_id
        found = api.model_info(name)
    if found.private == public:
        state, flag = ("private", "leave out") if public else ("public", "add")
        raise InputError(
            f"--push {name}: it is {state}. Change that on the Hub, or {flag} --public."
        )
    files = {each.rfilename for each in found.siblings or ()}
    if files - _OF_A_NEW_REPOSITORY and not {runs.MANIFEST, runs.JOB} <= files:
        raise InputError(f"--push {name}: it holds something else than an export. Name another.")
    return name


def upload(folder: Path, repository: str) -> str:
    from huggingface_hub import HfApi

    api = HfApi()
    with _explained(repository):
        api.upload_folder(
            repo_id=repository,
            folder_path=folder,
            commit_message="Export from flap",
            delete_patterns=_REPLACED,
        )
    return f"{api.endpoint}/{repository}"


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's errors, and its HTTP client's, share no base class.
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            reason = "the Hub refused. Set HF_TOKEN to a token that may write there."
        raise InputError(f"--push {repository}: {reason}") from None
