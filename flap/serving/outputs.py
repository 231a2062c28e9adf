"""The folder that `flap predict` fills. A part's name says which rows it has, so none is twice."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from flap.errors import InputError
from flap.serving.answering import UNREAD, Result, json_bytes
from flap.serving.parquet import write_parquet
from flap.store.shards import PartFolder

FORMAT = 1
RECORD, LOG, SUCCESS = ".flap-predict.json", ".ray.log", "_SUCCESS"
_UNTYPED = ".parts"
"""Parquet's parts wait here as JSON Lines, until the types of all their columns are known."""
_PART = re.compile(r"part-(\d+)-(\d+)\.jsonl")

Key = tuple[int, int]
"""A file's number, and the part's among that file's."""


@dataclass
class Tally:
    rows: int = 0
    errors: int = 0
    first_error: str | None = None
    unread: list[str] = field(default_factory=list)
    """The errors that stand for a stretch of a file."""

    def add(self, results: Sequence[Result]) -> None:
        errors = [result["error"] for result in results if "error" in result]
        self.rows, self.errors = self.rows + len(results), self.errors + len(errors)
        self.first_error = self.first_error or next(iter(errors), None)
        self.unread += [each["error"] for each in results if "error" in each and UNREAD in each]


class Output:
    def __init__(self, folder: PartFolder, made_from: Mapping[str, Any], part_rows: int) -> None:
        """It goes on with what the folder has, if that was made from the same."""
        self._folder, self._is_parquet = folder, made_from["format"] == "parquet"
        self._parts = _UNTYPED if self._is_parquet else "."
        self._record: dict[str, Any] = {"made_from": made_from, "part_rows": part_rows}
        earlier = self._earlier(made_from)
        self._record |= earlier
        self.part_rows: int = self._record["part_rows"]
        was_finished = "tally" in earlier and bool(earlier["files"])
        self.damaged = self._damaged() if was_finished else []
        self.is_finished = was_finished and not self.damaged
        self.tally = Tally(**earlier["tally"]) if self.is_finished else Tally()
        self.done, self._digests = set[Key](), dict[str, str]()
        if not self.is_finished:
            self._go_on()

    def _go_on(self) -> None:
        names = self._folder.names()
        self._folder.remove(*(name for name in (SUCCESS, *self.damaged) if name in names))
        self._record = {name: self._record[name] for name in ("made_from", "part_rows")}
        self._save()
        for key, results, content in self._stored():
            self._count(key, results, content)

    def _count(self, key: Key, results: Sequence[Result], content: bytes) -> None:
        self.done.add(key)
        self.tally.add(results)
        if not self._is_parquet:
            self._digests[f"{_name(key)}.jsonl"] = _digest(content)

    def add(self, key: Key, results: Sequence[Result]) -> None:
        if key not in self.done:  # A reader that died has sent some chunks twice.
            lines = b"".join(json_bytes(result) + b"\n" for result in results)
            self._folder.write(f"{self._parts}/{_name(key)}.jsonl", lines)
            self._count(key, results, lines)

    def finish(self) -> None:
        if not self.is_finished:
            if self._is_parquet:
                write_parquet(
                    lambda: ((f"{_name(key)}.parquet", own) for key, own, _ in self._stored()),
                    self._write,
                )
            self._record |= {
                "tally": asdict(self.tally),
                "files": dict(sorted(self._digests.items())),
            }
            self._save()
        self._folder.remove(_UNTYPED, LOG)
        if self.tally.errors < self.tally.rows and not self.tally.unread:
            self._folder.write(SUCCESS, b"")

    def _earlier(self, made_from: Mapping[str, Any]) -> dict[str, Any]:
        folder = self._folder
        if (stored := folder.read(RECORD)) is None:
            return {}
        try:
            record: dict[str, Any] = json.loads(stored)
            if record["format"] > FORMAT:
                raise InputError(f"{folder}: a newer flap wrote it. Upgrade flap.")
            changed = [name for name, own in made_from.items() if record["made_from"][name] != own]
            tally = Tally(**record["tally"]) if "tally" in record else None
            record["files"] = dict(record.get("files", {}))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{folder}/{RECORD}: damaged. Name a new folder.") from None
        has_parts = any(n.startswith("part-") for f in ("", _UNTYPED) for n in folder.names(f))
        if not has_parts or (tally and tally.errors == tally.rows):  # There is nothing to keep.
            folder.remove(_UNTYPED, *(name for name in folder.names() if name.startswith("part-")))
            return {}
        if changed:
            raise InputError(
                f"{folder}: holds predictions that differ in their {' and '.join(changed)}."
                " Name a new folder, or remove this one."
            )
        return record

    def _save(self) -> None:
        self._folder.write(RECORD, json_bytes({"format": FORMAT, **self._record}))

    def _stored(self) -> Iterator[tuple[Key, list[Result], bytes]]:
        for found in filter(None, map(_PART.fullmatch, self._folder.names(self._parts))):
            content = self._folder.read(f"{self._parts}/{found[0]}") or b""
            try:
                results = [dict(json.loads(line)) for line in content.splitlines()]
            except (ValueError, TypeError):
                continue  # It is made again.
            if content.endswith(b"\n"):
                yield (int(found[1]), int(found[2])), results, content

    def _write(self, name: str, content: bytes) -> None:
        self._folder.write(name, content)
        self._digests[name] = _digest(content)

    def _damaged(self) -> list[str]:
        """The files of a finished folder that are missing, or no longer as they were written."""
        digests = self._record["files"].items()
        return [name for name, own in digests if _digest(self._folder.read(name) or b"") != own]


def refuse_if_taken(folder: PartFolder) -> None:
    if folder.is_file() or (RECORD not in (names := folder.names()) and names):
        raise InputError(f"{folder}: already exists. OUTPUT is a new or empty folder.")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _name(key: Key) -> str:
    return "part-{:05}-{:07}".format(*key)
