"""Folders and URIs as users name them. The rest of flap sees only paths."""

from pathlib import Path

from flap.errors import InputError
from flap.store import mirror
from flap.store.buckets import parse_uri
from flap.store.files import user_cache


def is_uri(location: str | Path) -> bool:
    return parse_uri(location) is not None


def fetched(location: str | Path) -> Path:
    """The path of a user's file or folder, which is brought up to date if it is in a bucket."""
    # Apart from the storage's copies, which the same prefix may hold while they are being written.
    path = mirror.locate(location, user_cache() / "data")
    if is_uri(location) and not mirror.pull(path):
        raise InputError(f"{shown(path)}: nothing is there")
    return path


def try_fetch(path: Path) -> bool:
    """Fetch an optional file that lies beside a fetched one, and say whether it exists."""
    return mirror.pull_file(path)


def absolute(location: str | Path) -> str:
    """A name that means the same from any folder, and for a URI on any machine."""
    return shown(mirror.locate(location))


def shown(path: Path) -> str:
    """What the user calls it: the URI of a working copy, else the path."""
    return str(mirror.remote_of(path) or path)
