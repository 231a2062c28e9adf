"""The values of a JSON or JSON Lines text, one at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from flap.errors import InputError

_SPACE = re.compile(r"\s*")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")
_AS_SPELLED: dict[str, Any] = {"parse_int": str, "parse_float": str, "parse_constant": {}.get}


def json_values(
    text: str, source: object, item: str = "row", numbers_as_text: bool = False
) -> Iterator[tuple[str, Any]]:
    """A list's items, or values one after another, each with its place: `row 3` or `line 3`."""
    options = _AS_SPELLED if numbers_as_text else {}
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys, **options)
    number = 1
    try:
        for line, value in _decoded(text, decoder):
            yield f"line {line}" if line else f"{item} {number}", value
            number += 1
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(f"{source}, {item} {number}, {_json_problem(error)}") from None


def json_objects(text: str, source: str) -> list[dict[str, Any]]:
    """A list of games, a single one, or one a line."""
    objects = [value for _, value in json_values(text, source, "game")]
    for number, value in enumerate(objects, 1):
        if not isinstance(value, dict):
            raise InputError(f"{source}, game {number}: must be an object, but is {value!r:.60}")
    return objects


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


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"key {json.dumps(key[:60])}: given twice in one object")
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
        return f"{where}: the JSON ends too soon, so the file is probably truncated"
    return f"{where}: not valid JSON ({error.msg.removesuffix(' at')})"
