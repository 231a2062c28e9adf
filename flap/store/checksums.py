"""A model's checksums, kept in its folder. Damaged weights still load, and write wrong text."""

from collections.abc import Mapping
from pathlib import Path

from flap.errors import InputError
from flap.store import mirror
from flap.store.files import file_digest, read_versioned, write_json
from flap.store.locations import shown

FORMAT = 1
CHECKSUMS = "flap_checksums.json"


def write_checksums(folder: Path, digests: Mapping[str, str]) -> Path:
    write_json(folder / CHECKSUMS, {"format": FORMAT, "files": digests})
    return folder / CHECKSUMS


def read_checksums(folder: Path) -> dict[str, str]:
    """Empty if the folder has none."""
    if not (path := folder / CHECKSUMS).exists():
        return {}
    files = read_versioned(path, FORMAT).get("files")
    if not isinstance(files, dict):
        raise InputError(f"{shown(path)}: damaged, as it lists no files")
    return files


def first_damaged(folder: Path, digests: Mapping[str, str]) -> Path | None:
    """A file that is missing or changed. A bad copy of a bucket's is first downloaded again."""
    for name, digest in digests.items():
        path = folder / name
        if Path(name).is_absolute() or ".." in Path(name).parts:
            return folder / CHECKSUMS
        if not _is_sound(path, digest) and not (
            mirror.remote_of(path) and mirror.pull_file(path) and _is_sound(path, digest)
        ):
            return path
    return None


def check_model(folder: Path, digests: Mapping[str, str]) -> None:
    if path := first_damaged(folder, digests):
        fault = "damaged, or changed since its run wrote it" if path.exists() else "missing"
        raise InputError(
            f"{shown(path)}: {fault}. Run its job again, or copy the model anew. To use a model"
            f" that you have edited, copy its folder out of the run, without {CHECKSUMS}."
        )


def _is_sound(path: Path, digest: str) -> bool:
    return path.is_file() and file_digest(path) == digest
