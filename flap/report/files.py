"""A report's tables and figures as files of their own."""

from pathlib import Path

from flap.report.content import Report
from flap.report.formats import (
    as_csv,
    as_latex,
    as_markdown,
    differences_as_csv,
    differences_as_latex,
    differences_as_markdown,
)
from flap.report.page import write_report
from flap.report.plots import write_figure

_FORMATS = {"md": as_markdown, "csv": as_csv, "tex": as_latex}
_OF_DIFFERENCES = {
    "md": differences_as_markdown,
    "csv": differences_as_csv,
    "tex": differences_as_latex,
}


def write_tables(folder: Path, report: Report) -> None:
    """Write the tables, curves and examples that name a file. Without any, there is no folder."""
    tables = [table for table in report.score_tables if table.file]
    figures = dict.fromkeys(curve.file for curve in report.curves if curve.file)
    pages = dict.fromkeys(example.file for example in report.examples if example.file)
    if tables or figures or pages or report.differences:
        folder.mkdir(parents=True, exist_ok=True)
    for table in tables:
        write_report(folder / f"{table.file}.html", Report(report.title, score_tables=[table]))
        for suffix, render in _FORMATS.items():
            (folder / f"{table.file}.{suffix}").write_text(render(table), "utf-8", "replace", "\n")
    if differing := report.differences:
        write_report(folder / f"{differing.file}.html", Report(report.title, differences=differing))
        for suffix, show in _OF_DIFFERENCES.items():
            path = folder / f"{differing.file}.{suffix}"
            path.write_text(show(differing), "utf-8", "replace", "\n")
    for file in figures:
        write_figure(folder / file, [curve for curve in report.curves if curve.file == file])
    for file in pages:
        examples = [example for example in report.examples if example.file == file]
        write_report(folder / f"{file}.html", Report(report.title, examples=examples))
