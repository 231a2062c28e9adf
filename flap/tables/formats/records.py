"""A table as one object of JSON, or one row of Parquet: `{id, title, header, rows, summary}`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from flap.errors import InputError
from flap.files.rows import cell_text, check_size
from flap.tables.formats.limits import check_shape, filled_out
from flap.tables.table import Table

FIELDS = ("id", "title", "header", "rows", "summary")


def record_tables(
    records: Iterable[tuple[str, Any]], source: object, unread: dict[str, None]
) -> Iterator[Table]:
    """`records` have their places. The names of any other fields are put in `unread`."""
    cells = 0
    for number, (place, record) in enumerate(_unwrapped(records), 1):
        where = f"{source}, {place}"
        fields = _fields(record, where)
        unread.update({name: None for name in fields if name not in FIELDS})
        table = _table(fields, where, default_id=str(number))
        cells += len(table.rows) * len(table.header)
        check_size(number, cells, source)
        yield table


def record_table(record: Any) -> Table:
    """One table, whose place the caller adds to a message."""
    try:
        return _table(_fields(record, ""), "", default_id="1")
    except InputError as error:
        raise InputError(str(error).lstrip(",: ")) from None


def is_table_record(value: Any) -> bool:
    """Whether it is meant as a table, or as an object with a list of them."""
    return isinstance(value, dict) and ("rows" in map(_field_name, value) or bool(_listed(value)))


def _unwrapped(records: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for place, record in records:
        if isinstance(record, dict) and (inner := _listed(record)):
            yield from ((f"table {number}", each) for number, each in enumerate(inner, 1))
        else:
            yield place, record


def _listed(record: Mapping[str, Any]) -> list[Any]:
    """The tables of an object such as `{"tables": [...]}`."""
    if "rows" in map(_field_name, record):
        return []
    lists = [
        part
        for part in record.values()
        if isinstance(part, list) and part and isinstance(part[0], dict)
        if "rows" in map(_field_name, part[0])
    ]
    return lists[0] if len(lists) == 1 else []


def _field_name(key: str) -> str:
    return key.strip().lower()


def _fields(record: Any, where: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{where}: expected an object with {', '.join(FIELDS)}")
    fields = {_field_name(key): value for key, value in record.items()}
    if len(fields) < len(record):
        raise InputError(f"{where}: two fields differ only in their capitals or spaces")
    if not isinstance(fields.get("rows"), list | tuple):
        problem = "missing" if fields.get("rows") is None else "expected a list of rows"
        raise InputError(f"{where}, rows: {problem}. A table has {', '.join(FIELDS)}.")
    return fields


def _table(fields: Mapping[str, Any], where: str, default_id: str) -> Table:
    header, rows = fields.get("header"), fields["rows"]
    are_objects = any(isinstance(row, dict) for row in rows)
    if not isinstance(header, list | tuple) and not (header is None and are_objects):
        problem = "missing" if header is None else "expected a list"
        raise InputError(f"{where}, header: {problem}. It has the columns' names.")
    names = [_text(name, f"{where}, header") for name in header or ()]
    if are_objects:
        if len(set(names)) < len(names):
            raise InputError(f"{where}, header: a name repeats, so the rows must be lists")
        keys = (key.strip() for row in rows if isinstance(row, dict) for key in row)
        names = list(dict.fromkeys([*names, *keys]))
    check_shape(len(rows), len(names), where)
    cells = [_row(row, names, f"{where}, rows, row {n}") for n, row in enumerate(rows, 1)]
    id, title, summary = (
        _text(fields.get(name), f"{where}, {name}") for name in ("id", "title", "summary")
    )
    return filled_out(where, id or default_id, title, names, cells, summary)


def _row(row: Any, names: list[str], where: str) -> list[str]:
    if isinstance(row, dict):
        by_name = {key.strip(): value for key, value in row.items()}
        if len(by_name) < len(row):
            raise InputError(f"{where}: two fields differ only in their spaces")
        row = [by_name.get(name) for name in names]
    if not isinstance(row, list | tuple):
        raise InputError(f"{where}: expected a list of cells, or an object")
    return [_text(cell, where) for cell in row]


def _text(value: Any, where: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{where}: expected a text or a number, not a list or an object")
    text = cell_text(value).strip()
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(f"{where}: {text[:40]!a} has half of a character") from None
    return text
