"""Objects in S3 and GCS. Credentials and endpoints come from each library's usual environment."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flap.errors import InputError

SCHEMES = ("s3", "gs")
# One slash will do, as that is what pathlib leaves of two.
_URI = re.compile(r"([a-z][a-z0-9+]+):/+(.*)", re.IGNORECASE | re.DOTALL)


class Stamp(NamedTuple):
    size: int
    seconds: int
    """When it was written, since 1970."""


@dataclass(frozen=True)
class Remote:
    """An object, or the prefix of several."""

    scheme: str
    key: str
    """It starts with the bucket."""

    def __str__(self) -> str:
        return f"{self.scheme}://{self.key}"

    def __truediv__(self, name: str) -> "Remote":
        return Remote(self.scheme, f"{self.key}/{name}")

    @property
    def file_system(self) -> Any:
        return _file_system(self.scheme, os.environ.get("AWS_ENDPOINT_URL"), self.key.split("/")[0])

    def stamp(self) -> Stamp | None:
        """None unless it is one object."""
        with self._explained():
            info = self.file_system.get_file_info(self.key)
        return _stamp(info) if info.is_file else None

    def children(self) -> list[str]:
        return sorted(info.base_name for info in self._list(recursive=False))

    def files(self) -> dict[str, Stamp]:
        """Every object under this prefix, by its relative name."""
        found = {
            info.path.removeprefix(f"{self.key}/"): _stamp(info)
            for info in self._list(recursive=True)
            if info.is_file
        }
        for name in found:
            if {"", ".", ".."} & set(name.split("/")):
                raise InputError(f"{self / name}: no file can have this name. Remove it.")
        return found

    def download(self, path: Path) -> None:
        with self._explained():
            _copy(self.key, path, source_filesystem=self.file_system)

    def read(self, start: int = 0) -> bytes | None:
        """The object from this offset, or None if there is none."""
        with self._explained(), suppress(FileNotFoundError):
            for _ in range(2):
                with suppress(OSError):  # It may be replaced as it is read.
                    return self._read(start)
            return self._read(start)
        return None

    def upload(self, path: Path) -> None:
        with self._explained():
            _copy(path, self.key, destination_filesystem=self.file_system)

    def delete(self) -> None:
        """The object, or all under the prefix."""
        with self._explained(), suppress(FileNotFoundError):
            info = self.file_system.get_file_info(self.key)
            if info.is_file:
                self.file_system.delete_file(self.key)
            elif info.type.name == "Directory":
                self.file_system.delete_dir(self.key)

    def _read(self, start: int) -> bytes:
        with self.file_system.open_input_file(self.key) as file:
            return file.read_at(file.size() - start, start) if start < file.size() else b""

    def _list(self, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        selector = FileSelector(self.key, allow_not_found=True, recursive=recursive)
        with self._explained():
            return list(self.file_system.get_file_info(selector))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) == errno.ENOSPC:  # This machine's fault.
                raise
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"{self}: {cause}\nCheck the bucket's name, the credentials and the network."
            ) from None


def parse_uri(location: str | Path) -> Remote | None:
    """None for a path."""
    if not (found := _URI.fullmatch(str(location))):
        return None
    scheme, key = found[1].lower().replace("gcs", "gs"), found[2].rstrip("/")
    if scheme not in SCHEMES:
        raise InputError(f"{scheme}://…: give a folder, or a URI that starts with s3:// or gs://")
    if re.search(r"[?#]|^[^/]*@", key):  # Not repeated, as it may hold a secret.
        raise InputError(
            f"{scheme}://…: give only the bucket and a path. Keys and endpoints go in the"
            " environment, such as AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL."
        )
    if {"", ".", ".."} & set(key.split("/")):
        raise InputError(f"{location}: a URI is {scheme}://BUCKET/PATH, without . or .. or //")
    return Remote(scheme, key)


@cache
def _file_system(scheme: str, _endpoint: str | None, bucket: str) -> Any:
    from pyarrow import fs

    if scheme == "gs":
        # Google's own variable for a stand-in server, which asks for no credentials.
        protocol, _, host = os.environ.get("STORAGE_EMULATOR_HOST", "").rpartition("://")
        stand_in = {"anonymous": True, "endpoint_override": host, "scheme": protocol or "http"}
        patience = timedelta(seconds=60)
        return fs.GcsFileSystem(retry_time_limit=patience, **(stand_in if host else {}))
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or _endpoint
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=5),
        request_timeout=60,
        connect_timeout=10,
    )


def _copy(source: str | Path, target: str | Path, **file_systems: Any) -> None:
    from pyarrow.fs import copy_files

    copy_files(source, target, **file_systems, chunk_size=8 * 2**20, use_threads=False)


def _stamp(info: Any) -> Stamp:
    return Stamp(info.size, info.mtime_ns // 10**9)
