"""What can be done with tables without a model: each takes files, or tables and texts."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from flap.arguments import File
from flap.errors import InputError
from flap.files.markup import PlainText, plain_text
from flap.files.rewriting import rewritten
from flap.tables import check as checker
from flap.tables.check import TableClaim
from flap.tables.formats.records import record_tables
from flap.tables.reading import read_tables
from flap.tables.table import Table
from flap.tables.text_files import texts_for

if TYPE_CHECKING:
    from flap.report.statistics import Floats

Tables = File | Sequence[Table]


def check(tables: Tables, texts: File | Sequence[str] | None = None) -> list[list[TableClaim]]:
    """Each text's numbers, traced to its table. Their offsets count any markup."""
    return [
        [_in_source(claim, plain) for claim in checker.trace(table, plain.text)]
        for table, plain in _pairs(tables, texts)
    ]


def fix(tables: Tables, texts: File | Sequence[str] | None = None) -> list[str]:
    """The corrected texts, with their paragraphs and markup."""
    pairs = _pairs(tables, texts)
    return [rewritten(plain, checker.fix(table, plain.text)) for table, plain in pairs]


def score_texts(tables: Tables, texts: File | Sequence[str]) -> dict[str, float | str]:
    """Score a text for each table, against the table and its own summary.

    Args:
        tables: `Table`s, or a file or folder of them.
        texts: A list in the tables' order, or a file or folder of texts.

    Returns:
        `bleu`, `rouge1`, `rouge2`, `rougeL`, `number_precision`, the `numbers` that a text states
        on average, and `signature`.
    """
    from flap.tables.scores import aggregate, signature

    return {**aggregate(count_texts(tables, texts).sum(axis=0)), "signature": signature()}


def count_texts(tables: Tables, texts: File | Sequence[str]) -> "Floats":
    """A text of one line is scored as it is, and a longer one without its markup."""
    from flap.tables.scores import text_counts

    read = given_tables(tables)
    lines = [plain_text(t).text if "\n" in t else t for t in texts_for(read, texts).texts]
    return text_counts(read, lines)


def given_tables(tables: Tables) -> list[Table]:
    """A program's own tables are held to the same rules as a file's."""
    if isinstance(tables, str | PathLike):
        return read_tables(tables)
    records = []
    for number, table in enumerate(tables, 1):
        if not isinstance(table, Table):
            raise InputError(f"table {number}: expected a flap.Table, not {type(table).__name__}")
        records.append((f"table {number}", vars(table)))
    if not records:
        raise InputError("there are no tables")
    return list(record_tables(records, "tables", {}))


def _pairs(tables: Tables, texts: File | Sequence[str] | None) -> list[tuple[Table, PlainText]]:
    read = given_tables(tables)
    return list(zip(read, map(plain_text, texts_for(read, texts).texts), strict=True))


def _in_source(claim: TableClaim, plain: PlainText) -> TableClaim:
    start, end = plain.span(claim.start, claim.end)
    edit = claim.correction
    if edit:
        first, stop = plain.span(edit.start, edit.end)
        edit = edit._replace(start=first, end=stop)
    return replace(claim, start=start, end=end, correction=edit)
