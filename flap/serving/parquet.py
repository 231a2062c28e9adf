"""Parts of results as Parquet files that all have the same columns."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from flap.serving.answering import Result, json_bytes

Parts = Callable[[], Iterable[tuple[str, list[Result]]]]
"""Each call goes through them anew, with their files' names."""


def write_parquet(parts: Parts, write: Callable[[str, bytes], None]) -> None:
    """A column whose values share no type that Parquet can hold has them as text."""
    import pyarrow as pa

    types: dict[str, Any] = {"id": pa.null()}
    for _, results in parts():
        for name in dict.fromkeys(name for result in results for name in result):
            types[name] = _widened(types.get(name, pa.null()), _column(results, name))
    types["error"] = types.pop("error", pa.string())
    while unfit := _write_all(parts, types, write):
        types |= dict.fromkeys(unfit)


def _write_all(
    parts: Parts, types: Mapping[str, Any], write: Callable[[str, bytes], None]
) -> list[str]:
    """It stops at columns that don't fit their type: 2**60 + 1 is no double, and {} no struct."""
    import pyarrow as pa

    def fits(results: Sequence[Result], name: str) -> bool:
        try:
            return bool(_file(results, {name: types[name]}))
        except (pa.ArrowException, OverflowError):
            return False

    for file, results in parts():
        try:
            content = _file(results, types)
        except (pa.ArrowException, OverflowError):
            if unfit := [n for n in types if types[n] is not None and not fits(results, n)]:
                return unfit
            raise
        write(file, content)
    return []


def _file(results: Sequence[Result], types: Mapping[str, Any]) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    columns = {name: _typed(_column(results, name), kind) for name, kind in types.items()}
    parquet.write_table(pa.table(columns), content := io.BytesIO())
    return content.getvalue()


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
