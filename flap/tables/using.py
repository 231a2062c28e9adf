"""A run on general tables, and their checker, for `load`, `predict` and `serve`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from flap.errors import InputError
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
from flap.tables.formats.records import record_table
from flap.tables.reading import read_tables, tables_in_text
from flap.tables.selector.model import is_selector_of_tables
from flap.tables.table import Table
from flap.tables.writing import TableWriter


def load(model: Path, loading: Loading) -> Predictor | None:
    if not is_selector_of_tables(model / "selector"):
        return None
    refuse_options(loading, "season")
    write = TableWriter(model, loading.overrides, loading.verified, note)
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


def _pasted(text: str, title: str) -> Table:
    tables = tables_in_text(text, "pasted")
    if len(tables) != 1:
        raise InputError(f"pasted: holds {len(tables):,} tables, and a row is one")
    return replace(tables[0], title=title or tables[0].title)


INPUTS = Inputs(
    lambda row: record_table(vars(row) if isinstance(row, Table) else row),
    _is_table,
    read_tables,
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
