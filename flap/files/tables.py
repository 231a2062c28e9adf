"""Any tabular file's tables: CSV, Markdown, a workbook or Parquet, told apart by content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flap.errors import InputError
from flap.files.delimited import MAX_TITLE_ROWS, delimited_table, find_separator, text_lines
from flap.files.markup import plain_text
from flap.files.rows import IsHeader, Line, SourceRow, Table, check_size, table_of, within_limits
from flap.files.text import MAX_FILE_BYTES, PARQUET, WORKBOOKS, decode_text, read_bytes, too_large
from flap.files.workbooks import workbook_tables

DELIMITED_SUFFIXES = (".csv", ".tsv")
BINARY_SUFFIXES = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Content = str | bytes
"""A file's text, or the bytes of a workbook or of Parquet."""

_RULE = re.compile(r"(?m)^(?=.*\|) *\|?(?: *:?-+:? *(?:\||$))+ *$")
_FENCED = re.compile(r"(?s)```(?:[ct]sv|jsonl?)(\n.*\n)```\s*")
_BAR = re.compile(r"(?<!\\)\|")
_PARQUET_BATCH = 256


def read_content(path: Path) -> Content:
    return as_content(read_bytes(path), path)


def as_content(content: bytes, source: str | Path) -> Content:
    if content.startswith((PARQUET, *WORKBOOKS)):
        return content
    text = decode_text(content, source)
    # Data pasted from a chat comes in a code fence. An empty line keeps the lines' numbers.
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def read_tables(
    content: Content, source: str, is_header: IsHeader, title_rows: int = MAX_TITLE_ROWS
) -> list[Table]:
    """The tables with a row that `is_header`. A workbook or Markdown may have several."""
    if isinstance(content, bytes):
        if not content.startswith(PARQUET):
            return workbook_tables(content, source, is_header, title_rows)
        table = table_of(parquet_rows(content, source), source)
        return [table] if is_header(table.header.cells) else []
    separator, _ = find_separator(content, is_header, title_rows) or ("|", 0)
    if separator == "|" and (tables := markdown_tables(content, source, is_header)):
        return tables
    found = delimited_table(content, source, is_header, title_rows)
    return [found] if found else []


def opening(content: Content, source: str) -> str:
    """How a file starts, for a message that says which header it lacks."""
    if isinstance(content, str):
        first = content[:10_000].strip().partition("\n")[0]
    else:
        tables = read_tables(content, source, lambda _: True)
        first = ", ".join(tables[0].header.cells) if tables else ""
    return f"The file starts with {first[:120]!r}."


@contextmanager
def within_memory(source: object) -> Iterator[None]:
    """The limits suit 4 GB, and a process may have less."""
    try:
        yield
    except MemoryError:
        raise InputError(f"{source}: too large for the memory at hand. Split the file.") from None


def parquet_rows(content: bytes, source: str) -> Iterator[SourceRow]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(content), pre_buffer=False)
        about, names = file.metadata, file.schema_arrow.names
        check_size(about.num_rows, about.num_rows * about.num_columns, source)
        sizes = (about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        if sum(sizes) > MAX_FILE_BYTES:
            raise too_large(source, MAX_FILE_BYTES)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"{source}: two columns are called {repeated[0]!r}")
        batches = file.iter_batches(_PARQUET_BATCH, use_threads=False)
        for number, row in enumerate((row for each in batches for row in each.to_pylist()), 1):
            yield SourceRow(f"row {number}", row)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: not a whole Parquet file ({error})") from None


def markdown_tables(text: str, source: str, is_header: IsHeader) -> list[Table]:
    """A table's title is the heading above it, or else the line above. Other prose is skipped."""
    if not _RULE.search(text):
        return []
    blocks: list[tuple[list[Line], list[tuple[int, str]]]] = []
    title: list[Line] = []
    has_heading = in_table = False
    for number, line in enumerate(map(str.strip, text_lines(text)), 1):
        if "|" in line and not line.startswith("# "):
            if not in_table:
                blocks.append((title, []))
                title, has_heading = [], False
            blocks[-1][1].append((number, line))
        elif line.startswith("#") or (_cell(line) and not has_heading):
            title, has_heading = [Line(f"line {number}", [_cell(line)])], line.startswith("#")
        in_table = "|" in line and not line.startswith("# ")
    tables = []
    for title, block in blocks:
        lines = (Line(f"line {n}", _cells(line)) for n, line in block if not _RULE.match(line))
        rows = [row for row in within_limits(lines, source) if any(row.cells)]
        if (
            at := next((n for n, row in enumerate(rows) if is_header(row.cells)), None)
        ) is not None:
            tables.append(Table(title + rows[:at], rows[at], rows[at + 1 :]))
    return tables


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.removeprefix("|"))
    return list(map(_cell, cells if cells[-1] else cells[:-1]))


def _cell(text: str) -> str:
    """A lone * marks a starter, and underscores are a headline's blank."""
    is_bare = "___" in text or not any(map(str.isalnum, text))
    return text.replace("\\|", "|") if is_bare else plain_text(text.strip(), stops=False).text
