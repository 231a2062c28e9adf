"""A file's rows where no column's name is known, so that only their shape tells the separator."""

import csv
import logging
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flap.errors import InputError
from flap.files.delimited import csv_rows, filled_lines, text_lines
from flap.files.rows import Line
from flap.files.tables import Content, markdown_tables, read_tables
from flap.files.text import MAX_FILE_BYTES, PARQUET
from flap.files.workbooks import sheets

# Of two that fit alike, the earlier wins: a comma is the likeliest to be part of a cell.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 60
_LONGEST_SAMPLE = 100_000
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\n')

log = logging.getLogger(__name__)


class Grid(NamedTuple):
    name: str
    lines: list[Line]
    """Those that aren't empty."""


def read_grids(content: Content, source: str) -> list[Grid]:
    """One for a CSV or Parquet file, and one for each visible sheet or Markdown table."""
    if isinstance(content, bytes) and not content.startswith(PARQUET):
        found = [sheet for sheet in sheets(content, source) if sheet[2]]
        if hidden := [repr(name) for name, visible, _ in found if not visible]:
            log.warning("%s: hidden sheets left out: %s", source, ", ".join(hidden))
        return [Grid(name, lines) for name, visible, lines in found if visible]
    if isinstance(content, bytes):
        tables = read_tables(content, source, any)
    elif not (tables := markdown_tables(content, source, any)):
        lines = _delimited_lines(content, source)
        return [Grid("", lines)] if lines else []
    return [
        Grid(f"table {number}", [line for line in (*titles, header, *rows) if any(line.cells)])
        for number, (titles, header, rows, _) in enumerate(tables, 1)
    ]


def _delimited_lines(text: str, source: str) -> list[Line]:
    hint = _EXCELS_HINT.match(text)
    separator, skipped = (hint[1], 1) if hint else (_separator(text), 0)
    try:
        return filled_lines(csv_rows(text, source, separator, skipped), source)
    except InputError:
        if separator != "\t":
            raise
        # Many TSV writers never quote, so a quotation mark is just text.
        return filled_lines(csv_rows(text, source, separator, skipped, csv.QUOTE_NONE), source)


def _separator(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    csv.field_size_limit(MAX_FILE_BYTES)
    filled = (line[:_LONGEST_SAMPLE] for line in text_lines(text) if line.strip())
    sample = list(islice(filled, _SAMPLE_LINES))

    def rows_alike(separator: str) -> int:
        strict, widths = separator != "\t", Counter[int]()
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True, strict=strict)
        with suppress(csv.Error):  # The rows before a misplaced quotation mark count.
            widths.update(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=rows_alike)
    return best if rows_alike(best) else ","
