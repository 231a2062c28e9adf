"""A table of scores as Markdown, CSV and LaTeX. Its text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from flap.report.content import Differences, Score, ScoreRow, ScoreTable
from flap.report.statistics import CONFIDENCE

SIGNIFICANCE = 0.05
FIELDS = ("group", "system", "source", "score", "value", "low", "high", "spread", "p_value")

_SHRINK = (
    r"\ifdefined\resizebox\ifdim\wd0>\linewidth"
    r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "\N{EN DASH}": "--",
}


def mean_text(score: Score) -> str:
    spread = "" if score.spread is None else f" ± {_number(score.spread)}"
    return _number(score.value) + spread


def interval_text(interval: tuple[float, float]) -> str:
    # A dash would read as a minus.
    return (" to " if interval[0] < 0 else "\N{EN DASH}").join(map(_number, interval))


def is_significant(score: Score) -> bool:
    return score.p_value is not None and score.p_value < SIGNIFICANCE


def as_markdown(table: ScoreTable) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(score: Score | None) -> str:
        if score is None:
            return "n/a"
        interval = f" ({interval_text(score.interval)})" if score.interval else ""
        return mean_text(score) + r"\*" * is_significant(score) + interval

    width = len(table.columns)
    lines = [f"**{_markdown(table.caption)}**", "", line(["", *map(_markdown, table.columns)])]
    lines.append(line([":--", *["--:"] * width]))
    for group, rows in table.groups:
        lines += [line([f"**{_markdown(group)}**", *[""] * width])] if group else []
        for row in rows:
            cells = [_markdown(row.label), *map(cell, row.values)]
            lines.append(line([f"*{each}*" for each in cells] if row.published else cells))
    return "\n".join([*lines, "", _markdown(_footnote(table))]).rstrip() + "\n"


def as_latex(table: ScoreTable) -> str:
    """A `table*` that needs no package. With graphicx, a wide one shrinks to fit the page."""
    lines = [_latex_line(["", *map(_latex, table.columns)])]
    for group, rows in table.groups:
        lines.append(r"\hline")
        if group:
            span = len(table.columns) + 1
            lines.append(rf"\multicolumn{{{span}}}{{l}}{{\textbf{{{_latex(group)}}}}} \\")
        lines += [line for row in rows for line in _latex_row(row)]
    return _latex_table(
        f"l{'r' * len(table.columns)}", lines, f"{table.caption}. {_footnote(table)}"
    )


def as_csv(table: ScoreTable) -> str:
    """One line a score."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(FIELDS)
    writer.writerows([map(_csv_cell, record.values()) for record in as_records(table)])
    return buffer.getvalue()


def as_records(table: ScoreTable) -> Iterator[dict[str, Any]]:
    for row in table.rows:
        for column, score in zip(table.columns, row.values, strict=True):
            if score is not None:
                about = (row.group, row.name, "paper" if row.published else "ours", column)
                low, high = score.interval or (None, None)
                figures = (score.value, low, high, score.spread, score.p_value)
                yield dict(zip(FIELDS, (*about, *figures), strict=True))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def cell(text: str) -> str:
        """An underscore inside a word is plain, and keys are easier to read without a backslash."""
        return re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", _markdown(text))

    lines = [map(cell, header), [":--"] * len(header), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def differences_as_markdown(table: Differences) -> str:
    return f"**{table.caption}**\n\n{markdown_table(['', *table.runs], table.rows)}\n"


def differences_as_csv(table: Differences) -> str:
    def cell(text: str) -> str:
        return text if re.fullmatch(r"-\d[\d.]*(e-?\d+)?", text) else _csv_cell(text)

    buffer = io.StringIO()
    rows = [["setting", *table.runs], *table.rows]
    csv.writer(buffer, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return buffer.getvalue()


def differences_as_latex(table: Differences) -> str:
    header, *rows = (
        _latex_line([f"{{{_latex(cell)}}}" for cell in row])
        for row in (["", *table.runs], *table.rows)
    )
    return _latex_table("l" * (1 + len(table.runs)), [header, r"\hline", *rows], table.caption)


def _latex_table(columns: str, body: Sequence[str], caption: str) -> str:
    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        r"\sbox0{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}}",
        _SHRINK,
        r"\usebox0",
        rf"\caption{{{_latex(caption)}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _footnote(table: ScoreTable) -> str:
    scores = [score for row in table.rows for score in row.values if score]
    legend = {
        f"Ranges are {CONFIDENCE}% bootstrap intervals.": any(each.interval for each in scores),
        f"* marks p < {SIGNIFICANCE}.": any(map(is_significant, scores)),
    }
    return " ".join([*table.notes, *(text for text, applies in legend.items() if applies)])


def _number(value: float) -> str:
    return f"{value:z,.2f}" if math.isfinite(value) else "n/a"


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def _latex_row(row: ScoreRow) -> Iterator[str]:
    def figure(text: str) -> str:
        return _latex(text.replace("-", "\0")).replace("\0", "$-$")

    # In braces, as a name that starts with [ or * would be read by the line before it.
    cells = [f"{{{_latex(row.label)}}}"]
    for score in row.values:
        cells.append(figure(mean_text(score)) + "$^*$" * is_significant(score) if score else "n/a")
    yield _latex_line([rf"\textit{{{cell}}}" for cell in cells] if row.published else cells)
    intervals = [score.interval if score else None for score in row.values]
    if any(intervals):
        small = (rf"{{\tiny {figure(interval_text(each))}}}" if each else "" for each in intervals)
        yield _latex_line(["", *small])


def _latex_line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _csv_cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(round(value, 4))
    # A spreadsheet would run it as a formula.
    text = " ".join(value.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
