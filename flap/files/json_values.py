"""The values of a JSON or JSON Lines text, one at a time, and the rows that they hold."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.rows import IsHeader, SourceRow
from flap.files.text import unpacked_name

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_DEPTH = 32
TOO_DEEP = f"nested more than the limit of {MAX_DEPTH} deep"

_START = re.compile(r'\s*(\[\s*[{"\]]|\{\s*")')
_SPACE = re.compile(r"\s*")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")
_AS_SPELLED: dict[str, Any] = {"parse_int": str, "parse_float": str, "parse_constant": {}.get}


class SpelledInteger(str):
    """The text of what JSON had as an integer."""


def json_values(
    text: str,
    source: object,
    item: str = "row",
    numbers_as_text: bool = False,
    floats_as_text: bool = False,
    goes_on: bool = False,
) -> Iterator[tuple[str, Any]]:
    """A list's items, or values one after another, each with its place: `row 3` or `line 3`.

    With `goes_on`, a value that repeats a key is given as an `InputError`, and the next is read.
    """
    faults: list[InputError] = []
    decoder = _decoder(numbers_as_text, floats_as_text, faults if goes_on else None)
    number = 1
    try:
        for line, value in _decoded(text, decoder):
            yield f"line {line}" if line else f"{item} {number}", faults[0] if faults else value
            faults.clear()
            number += 1
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(f"{source}, {item} {number}, {_json_problem(error)}") from None


def json_value(text: str, floats_as_text: bool = False) -> Any:
    """Just one. The caller adds its place to a message."""
    try:
        return _decoder(False, floats_as_text).decode(text)
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(_json_problem(error).removeprefix("line 1, ")) from None


def json_rows(
    values: Iterable[tuple[str, Any]], source: object, is_header: IsHeader
) -> Iterator[SourceRow]:
    """Objects, or lists under a list of names, bare or in an object. A string is a `text`."""
    values = iter(values)
    first = list(islice(values, 2))
    if len(first) == 1 and first[0][0].startswith("line") and isinstance(first[0][1], dict):
        inner = _rows_inside(first[0][1], is_header)
        if inner is not None:
            first = [(f"row {number}", row) for number, row in enumerate(inner, 1)]
    names = list(map(str, first.pop(0)[1])) if first and isinstance(first[0][1], list) else None
    if names is not None and (repeated := [name for name in names if names.count(name) > 1]):
        raise InputError(f"{source}: two columns are called {repeated[0]!r}")
    for place, row in chain(first, values):
        if names is None and isinstance(row, dict | str):
            yield SourceRow(place, row if isinstance(row, dict) else {"text": row})
        elif names is not None and isinstance(row, list) and len(row) == len(names):
            yield SourceRow(place, dict(zip(names, row, strict=True)))
        else:
            wanted = "an object or a text" if names is None else f"a list of {len(names)} cells"
            raise InputError(f"{source}, {place}: expected {wanted}")


def is_json(text: str, path: Path) -> bool:
    suffix = unpacked_name(path).suffix.lower()
    return suffix in JSON_SUFFIXES or (suffix not in (".csv", ".tsv") and bool(_START.match(text)))


def is_too_deep(value: Any) -> bool:
    """What is nested far deeper can be parsed, but not sent to another process."""
    level = [value]
    for _ in range(MAX_DEPTH):
        if not (level := [each for each in level if isinstance(each, (dict, list))]):
            return False
        level = [*chain.from_iterable(e.values() if isinstance(e, dict) else e for e in level)]
    return any(isinstance(each, (dict, list)) for each in level)


def _decoder(
    numbers_as_text: bool, floats_as_text: bool, faults: list[InputError] | None = None
) -> json.JSONDecoder:
    options = _AS_SPELLED if numbers_as_text or floats_as_text else {}
    whole: dict[str, Any] = {"parse_int": SpelledInteger if numbers_as_text else None}
    hook = partial(_without_repeated_keys, faults)
    return json.JSONDecoder(object_pairs_hook=hook, **options | whole)


def _rows_inside(whole: dict[str, Any], is_header: IsHeader) -> list[Any] | None:
    """Each of pandas' orientations, or a list under some key. None if the object is one row."""
    parts = list(whole.values())
    for key in ("articles", "data"):
        if isinstance(rows := whole.get(key), list):
            is_split = isinstance(whole.get("columns"), list) and rows and isinstance(rows[0], list)
            return [whole["columns"], *rows] if is_split else rows
    are_objects = bool(parts) and all(isinstance(part, dict) for part in parts)
    lists = {key: part for key, part in whole.items() if isinstance(part, list) and part}
    tables = {key: part for key, part in lists.items() if isinstance(part[0], dict)}
    if not is_header([key for key in whole if key not in tables]):
        fitting = [rows for rows in tables.values() if is_header(list(rows[0]))]
        fitting = fitting or list((lists if len(whole) == 1 else tables).values())
        return fitting[0] if len(fitting) == 1 else parts if are_objects else None
    if are_objects:
        keys = dict.fromkeys(key for part in parts for key in part)
        return [{name: column.get(key) for name, column in whole.items()} for key in keys]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def _decoded(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int | None, Any]]:
    position, line, counted = _skip_space(text, 0), 1, 0
    while position < len(text):
        if text[position] != "[":
            line, counted = line + text.count("\n", counted, position), position
            value, position = decoder.raw_decode(text, position)
            yield line, value
            position = _skip_space(text, position)
            continue
        position = _skip_space(text, position + 1)
        while not text.startswith("]", position):
            value, position = decoder.raw_decode(text, position)
            yield None, value
            position = _skip_space(text, position)
            if text.startswith(",", position):
                position = _skip_space(text, position + 1)
            elif not text.startswith("]", position):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
        position = _skip_space(text, position + 1)


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    assert match
    return match.end()


def _without_repeated_keys(
    faults: list[InputError] | None, pairs: list[tuple[str, Any]]
) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        fault = InputError(f"key {json.dumps(key[:60])}: given twice in one object")
        if faults is None:
            raise fault
        faults.append(fault)
    return fields


def _json_problem(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, RecursionError):
        return "JSON: nested far too deeply"
    if not isinstance(error, json.JSONDecodeError):
        return "JSON: a number has thousands of digits"
    where = f"line {error.lineno}, column {error.colno}"
    at_end = error.pos > 0 and _UNFINISHED_TOKEN.fullmatch(error.doc, error.pos)
    in_last_string = error.msg.startswith("Invalid control") and error.doc[error.pos :].isspace()
    if at_end or in_last_string or error.msg.startswith("Unterminated string"):
        return f"{where}: the JSON ends too soon, so it is probably truncated"
    return f"{where}: not valid JSON ({error.msg.removesuffix(' at')})"
