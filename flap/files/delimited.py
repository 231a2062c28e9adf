"""CSV and its kin: finds the separator and the header, under any title rows."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from flap.errors import InputError
from flap.files.rows import IsHeader, Line, Table, within_limits
from flap.files.text import MAX_FILE_BYTES

SEPARATORS = ",\t;|"
MAX_TITLE_ROWS = 20

_LONGEST_HEADER = 100_000

log = logging.getLogger(__name__)


def delimited_table(text: str, source: str, is_header: IsHeader, title_rows: int) -> Table | None:
    if not (found := find_separator(text, is_header, title_rows)):
        return None
    separator, first = found
    # Where Excel separates by semicolons, it leaves the commas of a lone column unquoted.
    if separator == "," and _overflows_one_column(text, source, first):
        separator = "\t"
    # What stands above the header needn't be valid CSV.
    above = csv.reader(islice(text_lines(text), first - 1), delimiter=separator)
    titles = filled_lines(enumerate(above, 1), source)
    try:
        header, *rows = filled_lines(csv_rows(text, source, separator, first - 1), source)
    except InputError:
        if separator != "\t":
            raise
        # Many TSV writers never quote, so a quotation mark is just text.
        unquoted = csv_rows(text, source, separator, first - 1, csv.QUOTE_NONE)
        header, *rows = filled_lines(unquoted, source)
    return Table(titles, header, rows, separator)


def find_separator(
    text: str, is_header: IsHeader, title_rows: int = MAX_TITLE_ROWS
) -> tuple[str, int] | None:
    """The separator and the line of the first header. Of two readings, the wider one wins."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = (pair for pair in enumerate(text_lines(text), 1) if pair[1].strip(SEPARATORS + " \n"))
    alone = None
    for number, line in islice(lines, title_rows + 1):
        start = [line[:_LONGEST_HEADER]]
        readings = {
            each: list(
                map(str.strip, next(csv.reader(start, delimiter=each, skipinitialspace=True)))
            )
            for each in SEPARATORS
        }
        if fitting := [each for each, cells in readings.items() if is_header(cells)]:
            separator = max(fitting, key=lambda each: len(readings[each]))
            # A title such as "News" is no header when a wider one follows.
            if sum(map(bool, readings[separator])) > 1:
                return separator, number
            alone = alone or (separator, number)
    return alone


def csv_rows(
    text: str,
    path: str | Path,
    separator: str,
    after_line: int = 0,
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL,
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the line on which it starts."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = islice(text_lines(text), after_line, None)
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, width = after_line + 1, 0
    try:
        for cells in reader:
            if separator == "\t" and after_line + reader.line_num > line:
                refuse_merged_rows(cells, width, f"{path}, line {line}")
            yield line, cells
            width = width or len(cells)
            line = after_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is unclosed or misplaced ({error})"
        ) from None


def refuse_merged_rows(cells: list[str], width: int, place: str) -> None:
    """In an unquoted TSV, a text that opens with a quotation mark runs on to one that ends with it.

    Each line of such a record is a whole row. A true quoted text seldom has tabs in just those
    places, and the quotation marks inside it were doubled.
    """
    text, width = "\t".join(cells), max(width, len(cells))
    rows = [line.split("\t") for line in text.split("\n") if line.strip()]
    are_whole = all(len(row) == width and row[0].strip() for row in rows)
    if are_whole and width > 1 and len(rows) > 1 and '"' not in text:
        log.warning("%s: its quotation mark is read as text, as it would join whole rows", place)
        raise csv.Error("it would join whole rows")


def text_lines(text: str) -> Iterator[str]:
    """StringIO would copy the text, at four bytes a character."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def _overflows_one_column(text: str, source: str, header_line: int) -> bool:
    rows = (cells for _, cells in csv_rows(text, source, ",", header_line - 1))
    return len(next(rows)) == 1 and any(any(cells[1:]) for cells in rows)


def filled_lines(rows: Iterable[tuple[int, list[str]]], source: str) -> list[Line]:
    lines = (Line(f"line {number}", cells) for number, cells in rows if any(map(str.strip, cells)))
    return within_limits(lines, source)
