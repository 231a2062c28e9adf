"""The games of a JSON or JSON Lines text, as objects."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from flap.errors import InputError
from flap.games.fields import FieldError, shown

_SPACE = re.compile(r"\s*")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")


def json_objects(text: str, source: str) -> list[dict[str, Any]]:
    """A list of objects, a single one, or one a line."""
    objects: list[dict[str, Any]] = []
    try:
        for value in _json_values(text):
            if not isinstance(value, dict):
                where = f"{source}, game {len(objects) + 1}"
                raise InputError(f"{where}: must be an object, but is {shown(value)}")
            objects.append(value)
    except (ValueError, RecursionError, FieldError) as error:
        raise InputError(f"{source}, game {len(objects) + 1}, {_json_problem(error)}") from None
    return objects


def _json_values(text: str) -> Iterator[Any]:
    """Decode one game at a time, so that an error in the JSON can name its game."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    position = _skip_space(text, 0)
    while position < len(text):
        if text[position] != "[":
            value, position = decoder.raw_decode(text, position)
            yield value
            position = _skip_space(text, position)
            continue
        position = _skip_space(text, position + 1)
        while not text.startswith("]", position):
            value, position = decoder.raw_decode(text, position)
            yield value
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
        raise FieldError(f"key {shown(key)}", "given twice in one object")
    return fields


def _json_problem(error: Exception) -> str:
    if isinstance(error, FieldError):
        return str(error)
    if isinstance(error, RecursionError):
        return "JSON: nested far too deeply. A game has three levels."
    if not isinstance(error, json.JSONDecodeError):
        return "JSON: a number has thousands of digits"
    where = f"line {error.lineno}, column {error.colno}"
    at_end = error.pos > 0 and _UNFINISHED_TOKEN.fullmatch(error.doc, error.pos)
    in_last_string = error.msg.startswith("Invalid control") and error.doc[error.pos :].isspace()
    if at_end or in_last_string or error.msg.startswith("Unterminated string"):
        return f"{where}: the JSON ends too soon, so the file is probably truncated"
    return f"{where}: not valid JSON ({error.msg.removesuffix(' at')})"
