"""A run on general tables, and their checker, for `load`, `predict` and `serve`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.errors import InputError
from flap.files.tables import read_content, within_memory
from flap.pipelines.predictors import (
    Checker,
    Inputs,
    Loading,
    Predictor,
    note,
    refuse_options,
    summary_json,
)
from flap.tables import commands
from flap.tables.explaining import describe_fully
from flap.tables.formats.records import is_table_record, record_table
from flap.tables.reading import table_records, tables_in, tables_in_text
from flap.tables.selector.model import is_selector_of_tables
from flap.tables.table import Table
from flap.tables.writing import TableWriter


def load(model: Path, loading: Loading) -> Predictor | None:
    if not is_selector_of_tables(model / "selector"):
        return None
    refuse_options(loading, "season")
    write = TableWriter(model, loading.overrides, loading.verified, note)
    write.writer.by_row = True
    return Predictor(
        write,
        summary_json,
        INPUTS,
        write.warm,
        text=lambda table, text: text,
        rows_at_once=4 * write.batch,
        secrets=write.writer.secrets,
    )


def _is_table(fields: Mapping[str, Any]) -> bool:
    return any(key.strip().lower() == "rows" and isinstance(v, list) for key, v in fields.items())


def _read(path: Path) -> list[Any]:
    """Without the ids that `read_tables` makes up, which repeat from file to file."""
    content = read_content(path)
    with within_memory(path):
        found = [each for _, own in table_records(content, path) or () for each in _unwrapped(own)]
    if any(map(is_table_record, found)):
        return found
    return [vars(table) | {"id": None} for table in tables_in(content, path)]


def _unwrapped(record: Any) -> Iterator[Any]:
    """The tables of an object such as `{"tables": [...]}`, or else the record itself."""
    parts = record.values() if is_table_record(record) and not _is_table(record) else ()
    lists = (part for part in parts if isinstance(part, list) and part)
    yield from next((part for part in lists if is_table_record(part[0])), [record])


def _pasted(text: str, title: str) -> Table:
    tables = tables_in_text(text, "pasted")
    if len(tables) != 1:
        raise InputError(f"pasted: holds {len(tables):,} tables, and a row is one")
    return replace(tables[0], title=title or tables[0].title)


INPUTS = Inputs(
    lambda row: record_table(vars(row) if isinstance(row, Table) else row),
    _is_table,
    _read,
    floats_as_text=True,
    pasted=_pasted,
    labels=("Table, from a spreadsheet or as CSV or Markdown", "Title, with any unit"),
)
CHECKER = Checker(
    INPUTS,
    lambda table, text: commands.check([table], [text])[0],
    lambda table: table.summary,
    describe_fully,
)
