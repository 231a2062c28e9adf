"""What the public functions take from Python, and an `InputError` for anything else."""

import inspect
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from functools import wraps
from numbers import Integral
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Protocol, TypeVar, Union, get_args, get_origin, runtime_checkable

from flap.errors import InputError

Output = TypeVar("Output")


@runtime_checkable
class DataFrame(Protocol):
    """pandas' own, which flap needn't import."""

    def to_dict(self, orient: Literal["records"]) -> list[dict[str, Any]]: ...


File = str | Path
Overrides = str | Sequence[str] | Mapping[str, Any]
"""`["train.epochs=3"]`, `{"train.epochs": 3}` or `{"train": {"epochs": 3}}`."""
Rows = Sequence[Mapping[str, Any]] | DataFrame

# Released programs pass 0 for False, NumPy's integers, and other libraries' paths.
_AS_GOOD_AS: dict[Any, Any] = {bool: (Integral, NoneType), int: Integral, Path: os.PathLike}
_CALLED = {str: "a string", int: "a whole number", bool: "True or False", NoneType: "None"}


def override_list(overrides: Overrides) -> list[str]:
    if not isinstance(overrides, Mapping):
        return [overrides] if isinstance(overrides, str) else list(overrides)
    return [f"{key}={as_json(value, f'overrides, {key}')}" for key, value in overrides.items()]


def row_dicts(rows: Rows) -> list[dict[str, Any]]:
    """With None for an empty cell, and 12 for the 12.0 that pandas makes of it beside one."""

    def plain(value: Any) -> Any:
        if type(value).__name__ in ("NAType", "NaTType") or str(value) == "nan":
            return None
        return int(value) if isinstance(value, float) and value.is_integer() else value

    listed = rows.to_dict("records") if isinstance(rows, DataFrame) else rows
    if strangers := [row for row in listed if not isinstance(row, Mapping)]:
        raise InputError(f"a row must be a dict, not {strangers[0]!r:.80}")
    return [{str(name): plain(value) for name, value in row.items()} for row in listed]


def as_json(value: Any, source: str) -> str:
    def plain(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else str(item)  # NumPy's; paths and dates.

    try:
        return json.dumps(value, ensure_ascii=False, default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: {error}") from None


def checked(function: Callable[..., Output]) -> Callable[..., Output]:
    """The function, refusing any argument that doesn't fit its annotation."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Output:
        for name, value in signature.bind(*arguments, **named).arguments.items():
            kind = signature.parameters[name].annotation
            if not _fits(value, kind):
                raise InputError(f"{name}: must be {_described(kind)}, not {value!r:.80}")
        return function(*arguments, **named)

    return call


def _fits(value: Any, kind: Any) -> bool:
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if origin is Literal:
        return value in inner
    if origin is Callable:
        return callable(value)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(
            _fits(key, inner[0]) and _fits(item, inner[1]) for key, item in value.items()
        )
    if origin:
        if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
            return False
        if hasattr(value, "columns"):  # A DataFrame would pass for a list of its columns' names.
            return False
        # A generator can be read only once, so its items go unchecked.
        return not isinstance(value, Sized) or all(_fits(item, inner[0]) for item in value)
    if kind is DataFrame:
        return isinstance(value, DataFrame) and hasattr(value, "columns")
    return kind is Any or isinstance(value, _AS_GOOD_AS.get(kind, kind))


def _described(kind: Any) -> str:
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(map(_described, inner)))
    if origin is Literal:
        return " or ".join(map(repr, inner))
    if origin is Callable:
        return "a function"
    if origin is Mapping:
        return "a dict" if inner[1] is Any else f"a dict, each value {_described(inner[1])}"
    if origin:
        return f"a list, each item {_described(inner[0])}"
    return _CALLED.get(kind) or f"{'an' if kind.__name__[0] in 'AEIOU' else 'a'} {kind.__name__}"
