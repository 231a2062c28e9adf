"""Files of games in RotoWire's JSON, and the folder that holds a data set's splits."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.games.dates import day_comes_first
from flap.games.game import Game
from flap.games.rotowire import FieldError, game_from_json, game_to_json, shown
from flap.textfiles import read_text

SPLITS = ("train", "valid", "test")

_SPLIT_OF_STEM = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "dev", "validation"), "valid"),
    "test": "test",
}
_SUFFIXES = (".json", ".jsonl")
_SPACE = re.compile(r"\s*")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")


def read_games(path: str | Path) -> list[Game]:
    """Read a list of games, a single game, or JSON Lines. Messages count games from 1."""
    objects: list[dict[str, Any]] = []
    games: list[Game] = []
    text = read_text(Path(path))
    try:
        for value in _json_values(text):
            if not isinstance(value, dict):
                where = f"{path}, game {len(objects) + 1}"
                raise InputError(f"{where}: must be an object, but is {shown(value)}")
            objects.append(value)
    except (ValueError, RecursionError, FieldError) as error:
        raise InputError(f"{path}, game {len(objects) + 1}, {_json_problem(error)}") from None
    if not objects:
        raise InputError(f"{path}: holds no games")

    days = (fields.get("day") for fields in objects)
    day_first = day_comes_first(day for day in days if isinstance(day, str))
    try:
        for fields in objects:
            games.append(game_from_json(fields, day_first))
    except FieldError as error:
        raise InputError(f"{path}, game {len(games) + 1}, {error}") from None
    return games


def write_games(path: str | Path, games: Iterable[Game]) -> None:
    """Write RotoWire's list with one game a line, or JSON Lines if the name ends in `.jsonl`."""
    lines = [json.dumps(game_to_json(game), separators=(",", ":")) for game in games]
    path = Path(path)
    is_json_lines = path.suffix.lower() == ".jsonl"
    text = "\n".join(lines) if is_json_lines else "[\n" + ",\n".join(lines) + "\n]"
    try:
        path.write_text(text + "\n", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def find_splits(folder: Path) -> dict[str, Path]:
    """The files of `train`, `valid` and `test`, in that order."""
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror or error}") from None
    found: dict[str, Path] = {}
    for path in entries:
        split = _SPLIT_OF_STEM.get(path.stem.lower())
        if split and path.suffix.lower() in _SUFFIXES:
            if split in found:
                both = f"{found[split].name} and {path.name}"
                raise InputError(f"{folder}: {both} could each be the {split} split. Keep one.")
            found[split] = path
    if missing := [f"{split}.json" for split in SPLITS if split not in found]:
        names = ", ".join(path.name for path in entries[:10]) or "nothing"
        others = f" and {len(entries) - 10:,} more" if len(entries) > 10 else ""
        raise InputError(f"{folder}: has no {' or '.join(missing)}. It holds {names}{others}.")
    return {split: found[split] for split in SPLITS}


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
