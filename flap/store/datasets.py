"""The public data sets: downloaded from pinned commits, and checked against git's ids."""

import hashlib
import os
import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from flap.errors import InputError
from flap.store.files import draft_of, user_cache

MAX_BYTES = 2**30
_HOST = "https://raw.githubusercontent.com"
_SECONDS_TO_WAIT = 60


@dataclass(frozen=True)
class DataSet:
    repository: str
    commit: str
    blobs: Mapping[str, str]
    """Each file's path in the repository, and its git blob id."""
    members: tuple[str, ...] = ()
    """If the one file is an archive, the paths to take from it."""


DATA_SETS = {
    "rotowire": DataSet(
        "harvardnlp/boxscore-data",
        "1d9c8873b43c90200a285d8e135c19d88c603320",
        {"rotowire.tar.bz2": "695f3be8269528b5b401836ff091203872185846"},
        members=("rotowire/train.json", "rotowire/valid.json", "rotowire/test.json"),
    ),
    "numhg": DataSet(
        "ArrowHuang/NumHG",
        "8af1da4f92bfc62bc7edf937f6546d2633d383c7",
        {
            "Dataset/fold-1/train.csv": "ea44c2b2e929c57a1358f4062f3abd70df9f0116",
            "Dataset/fold-1/val.csv": "2abe903ca9d0ff071a0e4284be352f901b243d34",
            "Dataset/fold-1/test.csv": "b89b710adac22852719e4ee30776bbc6f8ba3273",
        },
    ),
    "numeval": DataSet(
        "clulab/numeval-2024",
        "a8d7cc4160b32c7a8ddb9f75959d246e86ea00fd",
        {
            "data/Train_Numerical_Reasoning.json": "e8d75e8a8544033f05086bc807a572aa03c03fe0",
            "data/Train_Headline_Generation.json": "dc36de4395576584c63e3620e3d13ac1d0805816",
            "data/Dev_Numerical_Reasoning.json": "da0f9a4e8b253d16aa4c003420bb95773d0e3ebb",
            "data/Dev_Headline_Generation.json": "ccb4d1e575605b080f4c052f37228b2b6fd7c7d6",
        },
    ),
}


def fetch(
    name: str, folder: str | Path | None = None, *, say: Callable[[str], None] = lambda _: None
) -> Path:
    """Download a public data set. Files that are already there are checked and kept.

    Args:
        name: `rotowire`, `numhg` or `numeval`.
        folder: Where to put it. Default: `~/.cache/flap/data/NAME`.
        say: Is given each line of progress.

    Returns:
        The folder, for `data=`.
    """
    if name not in DATA_SETS:
        raise InputError(f"{name}: no such data set. There are {', '.join(DATA_SETS)}.")
    data_set = DATA_SETS[name]
    target = Path(folder).expanduser() if folder else default_folder(name)
    target.mkdir(parents=True, exist_ok=True)
    host = os.environ.get("FLAP_DATA_MIRROR", _HOST).rstrip("/")
    urls = {
        path: f"{host}/{data_set.repository}/{data_set.commit}/{path}" for path in data_set.blobs
    }
    files = {path: target / PurePosixPath(path).name for path in data_set.blobs}
    for path, file in files.items():
        if file.exists():
            _check(file, data_set.blobs[path], f"{file} is another file", "Remove it.")
            continue
        say(f"Downloading {urls[path]}")
        try:
            _download(urls[path], file, data_set.blobs[path])
        except (OSError, HTTPException, ValueError) as error:
            missing = [urls[each] for each in files if not files[each].exists()]
            advice = f"Put these files in {target}, and run this again:"
            raise InputError("\n  ".join([f"{name}: {error}. {advice}", *missing])) from None
    if data_set.members:
        [archive] = files.values()
        _unpack(archive, data_set.members)
    return target


def default_folder(name: str) -> Path:
    return user_cache() / "data" / name


def is_fetched(name: str) -> bool:
    data_set = DATA_SETS[name]
    files = [PurePosixPath(each).name for each in data_set.members or data_set.blobs]
    return all((default_folder(name) / file).is_file() for file in files)


def blob_id(path: Path) -> str:
    digest = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()


def _check(file: Path, expected: str, fault: str, advice: str) -> None:
    if (found := blob_id(file)) != expected:
        raise InputError(f"{fault}: its git id is {found}, and not {expected}. {advice}")


def _download(url: str, file: Path, expected: str) -> None:
    with draft_of(file) as draft:
        with urlopen(url, timeout=_SECONDS_TO_WAIT) as reply, draft.open("wb") as output:
            while block := reply.read(2**20):
                if output.tell() + output.write(block) > MAX_BYTES:
                    raise InputError(f"{url}: larger than the limit of {MAX_BYTES:,} bytes")
        _check(draft, expected, f"{url} sent another file, or a part", "Try again.")


def _unpack(archive: Path, members: tuple[str, ...]) -> None:
    """Only the named plain files are taken, and the archive's own paths are never written to."""
    wanted = {each: archive.with_name(PurePosixPath(each).name) for each in members}
    with tarfile.open(archive) as tar:
        for member in tar:
            file = wanted.pop(str(PurePosixPath(member.name)), None) if member.isfile() else None
            if file and (content := tar.extractfile(member)):
                with draft_of(file) as draft:
                    draft.write_bytes(content.read())
                    if file.exists():
                        _check(file, blob_id(draft), f"{file} is another file", "Remove it.")
    if wanted:
        raise InputError(f"{archive}: has no {' or '.join(wanted)}")
