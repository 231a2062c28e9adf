"""The sheets of a workbook: Excel's formats and OpenDocument's."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from flap.errors import InputError
from flap.files.rows import IsHeader, Line, Table, cell_text, check_size, within_limits
from flap.files.text import ZIP_ERRORS

MAX_WORKBOOK_BYTES = 2**28
"""Once unpacked."""

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_BLOCK_BYTES = 2**20

log = logging.getLogger(__name__)


def workbook_tables(
    content: bytes, source: str, is_header: IsHeader, title_rows: int
) -> list[Table]:
    """A table for each visible sheet that has the header. A warning names the other sheets."""
    tables: list[tuple[str, Table]] = []
    unread = []
    rows = cells = 0
    for name, visible, lines in sheets(content, source):
        rows, cells = rows + len(lines), cells + sum(len(line.cells) for line in lines)
        check_size(rows, cells, source)
        headers = [n for n, line in enumerate(lines[: title_rows + 1]) if is_header(line.cells)]
        if headers and visible:
            at = next((n for n in headers if sum(map(bool, lines[n].cells)) > 1), headers[0])
            tables.append((name, Table(lines[:at], lines[at], lines[at + 1 :])))
        elif lines:
            unread.append(repr(name))
    if tables and unread:
        names = ", ".join(unread)
        log.warning("%s: sheets left out, as they are hidden or lack the header: %s", source, names)
    for name, table in tables:
        # With a sheet for each team, the sheet's name is all that says which.
        if len(tables) > 1 and not table.titles:
            table.titles.append(Line(f"sheet {name!r}", [name]))
    return [table for _, table in tables]


def sheets(content: bytes, source: str) -> Iterator[tuple[str, bool, list[Line]]]:
    """Each one's name, whether it is visible, and its rows that aren't empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(b"PK"):
            _check_unpacked_size(content, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                lines = _lines(book.get_sheet_by_name(about.name), source)
                visible = about.visible == SheetVisibleEnum.Visible
                yield about.name, visible, within_limits(lines, source)
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{source}: not a workbook that can be read ({error}). Save it again as .xlsx or CSV,"
            " without a password."
        ) from None


def _lines(sheet: Any, source: str) -> Iterator[Line]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_size(0, height * width, source)
    rows = sheet.to_python(skip_empty_area=False)
    # A team's name may be merged down beside its players.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left < width else ():
            if any(cell != "" for cell in row):
                row[left] = rows[top][left]
    for number, row in enumerate(rows, 1):
        cells = list(map(cell_text, row))
        if any(map(str.strip, cells)):
            yield Line(f"sheet {sheet.name!r}, row {number}", cells)


def _check_unpacked_size(content: bytes, source: str) -> None:
    """calamine reserves every cell up to the farthest, and ends the process if it can't."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = [each for each in book.infolist() if each.filename.endswith((".xml", ".bin"))]
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{source}: a workbook may unpack to {MAX_WORKBOOK_BYTES // 2**20} MiB, and this"
                " one is over that limit. Save it as CSV."
            )
        for part in parts:
            if "worksheets/" in part.filename:
                with book.open(part) as sheet:
                    check_size(0, _area(sheet), source)


def _area(sheet: IO[bytes]) -> int:
    height = width = 0
    tail = b""
    while block := sheet.read(_BLOCK_BYTES):
        if found := _FILLED_CELL.findall(tail + block):
            columns, rows = map(set, zip(*found, strict=True))
            height, width = max(height, *map(int, rows)), max(width, *map(_column_number, columns))
        tail = block[-200:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
