"""The folder that `flap predict` fills. A part's name says which rows it has, so none is twice."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from flap.errors import InputError
from flap.serving.answering import Result, json_bytes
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

    def add(self, results: Sequence[Result]) -> None:
        errors = [result["error"] for result in results if "error" in result]
        self.rows, self.errors = self.rows + len(results), self.errors + len(errors)
        self.first_error = self.first_error or next(iter(errors), None)


class Output:
    def __init__(self, folder: PartFolder, made_from: Mapping[str, Any], part_rows: int) -> None:
        """It goes on with what the folder has, if that was made from the same."""
        self._folder, self._is_parquet = folder, made_from["format"] == "parquet"
        self._parts = _UNTYPED if self._is_parquet else "."
        self._record: dict[str, Any] = {"made_from": made_from, "part_rows": part_rows}
        earlier = self._earlier(made_from)
        self._record |= earlier
        self.part_rows: int = self._record["part_rows"]
        self.is_finished = "tally" in self._record
        self.tally, self.done = Tally(**self._record.get("tally", {})), set[Key]()
        if not earlier:
            self._save()
        for key, results in () if self.is_finished else self._stored():
            self.done.add(key)
            self.tally.add(results)

    def add(self, key: Key, results: Sequence[Result]) -> None:
        if key not in self.done:  # A reader that died has sent some chunks twice.
            lines = b"".join(json_bytes(result) + b"\n" for result in results)
            self._folder.write(f"{self._parts}/{_name(key)}.jsonl", lines)
            self.done.add(key)
            self.tally.add(results)

    def finish(self) -> None:
        if not self.is_finished:
            if self._is_parquet:
                self._write_parquet()
            self._record["tally"] = asdict(self.tally)
            self._save()
        self._folder.remove(_UNTYPED, LOG)
        if self.tally.errors < self.tally.rows:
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

    def _stored(self) -> Iterator[tuple[Key, list[Result]]]:
        for found in filter(None, map(_PART.fullmatch, self._folder.names(self._parts))):
            content = self._folder.read(f"{self._parts}/{found[0]}") or b""
            try:
                results = [dict(json.loads(line)) for line in content.splitlines()]
            except (ValueError, TypeError):
                continue  # It is made again.
            if content.endswith(b"\n"):
                yield (int(found[1]), int(found[2])), results

    def _write_parquet(self) -> None:
        """Every file has the same columns. One whose values share no type has them as text."""
        import pyarrow as pa
        from pyarrow import parquet

        types: dict[str, Any] = {"id": pa.null()}
        for _, results in self._stored():
            for name in dict.fromkeys(name for result in results for name in result):
                types[name] = _widened(types.get(name, pa.null()), _column(results, name))
        types["error"] = types.pop("error", pa.string())
        for key, results in self._stored():
            columns = {name: _typed(_column(results, name), kind) for name, kind in types.items()}
            parquet.write_table(pa.table(columns), content := io.BytesIO())
            self._folder.write(f"{_name(key)}.parquet", content.getvalue())


def refuse_if_taken(folder: PartFolder) -> None:
    if folder.is_file() or (RECORD not in (names := folder.names()) and names):
        raise InputError(f"{folder}: already exists. OUTPUT is a new or empty folder.")


def _name(key: Key) -> str:
    return "part-{:05}-{:07}".format(*key)


def _column(results: Sequence[Result], name: str) -> list[Any]:
    return [result.get(name) for result in results]


def _widened(kind: Any, values: list[Any]) -> Any:
    """None if they share no type."""
    import pyarrow as pa

    if kind is None:
        return None
    try:
        both = [pa.schema({"own": each}) for each in (kind, pa.array(values).type)]
        return pa.unify_schemas(both, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None


def _typed(values: list[Any], kind: Any) -> Any:
    import pyarrow as pa

    def as_text(value: Any) -> bytes:
        is_text = isinstance(value, str)
        return value.encode(errors="backslashreplace") if is_text else json_bytes(value)

    if kind is not None:
        return pa.array(values, kind)
    return pa.array([None if each is None else as_text(each) for each in values], pa.string())
