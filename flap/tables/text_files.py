"""A text for each table, from lines, a document, JSON, a column or a folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from flap.arguments import File
from flap.errors import InputError
from flap.files.rows import SourceRow, cell_text
from flap.files.text import unpacked_name
from flap.games.text_files import (
    DOCUMENTS,
    Texts,
    one_a_line,
    read_text_file,
    texts_file,
    texts_of_files,
)
from flap.tables.formats.limits import check_text
from flap.tables.table import Table


def texts_for(tables: Sequence[Table], texts: File | Sequence[str] | None) -> Texts:
    """A file or a folder, a list in the tables' order, or None for their own summaries."""
    if path := texts_file(texts):
        pair = partial(_rows_of_tables, tables, path)
        found = (
            _from_folder(path, tables)
            if path.is_dir()
            else read_text_file(path, len(tables), "table", pair)
        )
    else:
        listed = _own_texts(tables) if texts is None else list(texts)  # type: ignore[arg-type]
        found = one_a_line(listed, len(tables), "texts", "table")
    for number, text in enumerate(found.texts, 1):
        check_text(text, f"{path or 'texts'}, text {number}")
    return found


def _own_texts(tables: Sequence[Table]) -> list[str]:
    for number, table in enumerate(tables, 1):
        if not table.summary:
            raise InputError(
                f"table {number} ({table.id}) has no text. Give a file of texts, or put NAME.txt"
                " beside NAME.csv."
            )
    return [table.summary for table in tables]


def _rows_of_tables(
    tables: Sequence[Table], path: Path, rows: Sequence[SourceRow], texts: Sequence[str]
) -> list[int | None]:
    """By `id` if the rows have one, and else in order."""
    named = ({name.strip().lower(): cell for name, cell in row.cells.items()} for row in rows)
    ids = [cell_text(cells.get("id")).strip() for cells in named]
    if any(ids) and ids != [table.id for table in tables]:
        return _by_id(tables, ids, [f"{path}, {row.place}" for row in rows])
    if len(rows) != len(tables):
        raise InputError(f"{path}: {len(rows):,} texts for {len(tables):,} tables. Each needs one.")
    return list(range(len(tables)))


def _from_folder(folder: Path, tables: Sequence[Table]) -> Texts:
    """Each file is named after its table."""
    files = [
        file
        for file in sorted(folder.iterdir())
        if unpacked_name(file).suffix.lower() in DOCUMENTS and not file.name.startswith(".")
        if file.stem.lower() != "readme"
    ]
    if not files:
        raise InputError(f"{folder}: has no .txt, .md or .html files")
    indexes = _by_id(tables, [unpacked_name(file).stem for file in files], files)
    return texts_of_files(files, indexes, folder, "table")


def _by_id(
    tables: Sequence[Table], ids: Sequence[str], places: Sequence[object]
) -> list[int | None]:
    known, found = {table.id for table in tables}, dict[str, int]()
    if len(known) < len(tables):
        raise InputError("two tables have the same id. Give the texts one a line, in their order.")
    for index, (key, place) in enumerate(zip(ids, places, strict=True)):
        if key not in known:
            raise InputError(f"{place}: no table has the id {key!r:.80}")
        if found.setdefault(key, index) != index:
            raise InputError(f"{place}: a second text for the table {key!r:.80}")
    return [found.get(table.id) for table in tables]
