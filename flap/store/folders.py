"""Folders in storage that every machine sees alike, on a shared disk or in a bucket."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.store import mirror
from flap.store.files import NewerFormatError, read_versioned, write_atomically
from flap.store.locations import shown


@dataclass(frozen=True)
class SharedFolder:
    path: Path

    def __str__(self) -> str:
        return shown(self.path)

    def names(self) -> set[str]:
        return set(mirror.children(self.path))

    def fetch(self) -> Path:
        """Its path, where all that any machine has written can now be read."""
        mirror.pull(self.path)
        return self.path

    def write(self, name: str, content: str | bytes) -> None:
        write_atomically(self.path / name, content)
        mirror.push(self.path / name)

    def write_json(self, name: str, content: Any) -> None:
        mirror.save_json(self.path / name, content)

    def share(self) -> None:
        """Let other machines have the files that were written straight to `path`."""
        mirror.push(self.path)

    def remove(self, *names: str) -> None:
        for name in names:
            mirror.remove(self.path / name)

    def remove_misfits(self, files: Collection[str], folders: Collection[str]) -> None:
        """Remove a folder that lies where we write a file, and the reverse."""
        for name in (*folders, *files):
            path = self.path / name
            fits = path.is_dir() if name in folders else path.is_file()
            if os.path.lexists(path) and not fits:
                mirror.remove(path)

    def has_sound(self, marker: str, version: int) -> bool:
        """Whether flap wrote this file, and it is whole. One of a later release is refused."""
        if not mirror.pull_file(self.path / marker):
            return False
        try:
            read_versioned(self.path / marker, version)
        except NewerFormatError:
            raise
        except InputError:
            return False
        return True

    def refuse_if_it_has(self, names: Collection[str], kind: str) -> None:
        """Results of this kind must overwrite nothing else."""
        if mirror.is_file(self.path) or self.names().intersection(names):
            raise InputError(f"{self} is in the way, and is not a {kind}. Choose another --name.")


@contextmanager
def temporary_folder(parent: Path, prefix: str) -> Iterator[SharedFolder]:
    path = parent / f"{prefix}-{uuid.uuid4().hex}"
    path.mkdir(parents=True)
    try:
        yield SharedFolder(path)
    finally:
        mirror.remove(path)
