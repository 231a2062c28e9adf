"""The page that `flap check --html` writes for tables."""

from collections.abc import Sequence
from pathlib import Path

from flap.report.comparison import counted
from flap.report.content import Example, Report
from flap.report.page import write_report
from flap.report.verdicts import verdict_table
from flap.tables.check import TableClaim, trace
from flap.tables.pages.examples import (
    VERDICTS,
    marked_reference,
    marked_text,
    table_browser,
    table_example,
)
from flap.tables.table import Table


def write_check_page(path: str | Path, tables: Sequence[Table], texts: Sequence[str]) -> None:
    """One HTML file: the verdicts' counts, and every text beside its table. Texts are plain."""
    claims = list(map(trace, tables, texts))
    examples = list(map(_example, tables, texts, claims))
    report = Report(
        f"Fact check of {counted(len(texts), 'text')}",
        score_tables=[verdict_table(claims, VERDICTS)],
        browser=table_browser("Tables", examples),
    )
    write_report(Path(path), report)


def _example(table: Table, text: str, claims: Sequence[TableClaim]) -> Example:
    marked = [marked_text("Text", table, text, claims)]
    if table.summary.split() not in ([], text.split()):
        marked.append(marked_reference(table))
    return table_example(table, marked)
