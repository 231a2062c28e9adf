"""Pretrained models, on Hugging Face or in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flap.errors import InputError
from flap.store.files import file_digest, json_digest

# Never `*.bin`: those weights are pickles.
_PATTERNS = ("*.json", "*.txt", "*.model", "*.jinja", "*.safetensors")
_NAME_A_REVISION = (
    ". Another revision may have them: look for a pull request that adds safetensors, at"
    " https://huggingface.co/{}/discussions. Then give its number N, as in"
    " model.revision=refs/pr/N, or bart.revision=refs/pr/N for the headlines' baseline."
)


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str = "main"

    @classmethod
    def at(cls, folder: Path) -> "Pretrained":
        """The model that `fetch` put there, by a name that means the same on every node."""
        repository = folder.parent.parent.name
        if folder.parent.name == "snapshots" and repository.startswith("models--"):
            return cls(repository.removeprefix("models--").replace("--", "/"), folder.name)
        return cls(str(folder))

    def fingerprint(self) -> str | None:
        """The commit, or a folder's content. None for a model that isn't on this machine yet."""
        folder = self._local_folder()
        if folder is None:
            return None
        if Path(self.name).is_dir():
            files = [path for pattern in _PATTERNS for path in folder.glob(pattern)]
            return json_digest({path.name: file_digest(path) for path in files})
        return folder.name

    def fetch(self) -> Path:
        """The model's folder. A copy on this machine is used as it is, without the network."""
        folder = self._local_folder() or self._download()
        if not any(folder.glob("*.safetensors")):
            advice = "" if Path(self.name).is_dir() else _NAME_A_REVISION.format(self.name)
            raise InputError(
                f"{self.name} has no safetensors weights, and flap loads no pickles{advice}"
            )
        return folder

    def fetch_config(self) -> None:
        """Download config.json alone, unless it is on this machine."""
        if Path(self.name).is_dir():
            return
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        with self._explained():
            found = try_to_load_from_cache(self.name, "config.json", revision=self.revision)
            if not isinstance(found, str):
                hf_hub_download(self.name, "config.json", revision=self.revision)

    def from_anywhere(self) -> "Pretrained":
        """The same model, named so that the working folder doesn't matter."""
        return Pretrained(str(Path(self.name).resolve())) if Path(self.name).is_dir() else self

    def check_access(self) -> str:
        """Say how this machine would get the model. No weights are downloaded."""
        if Path(self.name).is_absolute() and not Path(self.name).is_dir():
            raise InputError(f"{self.name} is not here. A model's folder must be on every node.")
        if self._local_folder():
            return f"has {self.name}"
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        with self._explained():
            get_hf_file_metadata(hf_hub_url(self.name, "config.json", revision=self.revision))
        return f"can download {self.name}"

    def _local_folder(self) -> Path | None:
        if Path(self.name).is_dir():
            return Path(self.name).resolve()
        from huggingface_hub import try_to_load_from_cache

        for weights in ("model.safetensors", "model.safetensors.index.json"):
            try:
                found = try_to_load_from_cache(self.name, weights, revision=self.revision)
            except ValueError:
                raise InputError(f"{self.name}: neither a folder nor a model's name") from None
            if isinstance(found, str) and not _is_partial(Path(found).parent):
                return Path(found).parent
        return None

    def _download(self) -> Path:
        from huggingface_hub import snapshot_download

        with self._explained():
            return Path(
                snapshot_download(self.name, revision=self.revision, allow_patterns=list(_PATTERNS))
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The hub's errors, and its HTTP client's, share no base class.
            raise InputError(
                f"{self.name} is not a folder, and can't be downloaded from Hugging Face"
                f" ({type(error).__name__}). {_advice(error)}"
            ) from None


def _advice(error: Exception) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "It is gated: accept its licence on its page, then set HF_TOKEN."
    if isinstance(error, errors.RevisionNotFoundError):
        return "It has no such revision."
    return (
        "Check the name and the network; a gated model needs its licence accepted and HF_TOKEN set."
    )


def _is_partial(folder: Path) -> bool:
    """Whether a download stopped before it had every shard, the configuration and a tokenizer."""
    shards = list(folder.glob("model-*-of-*.safetensors"))
    expected = int(shards[0].stem.rpartition("-")[2]) if shards else 0
    return (
        len(shards) < expected
        or not any(folder.glob("*.safetensors"))
        or not all((folder / name).exists() for name in ("config.json", "tokenizer.json"))
    )
